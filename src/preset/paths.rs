//! The paths in a preset, and which files they may lead to.

use std::path::{Component, Path, PathBuf};

use super::Preset;
use crate::load::Recipe;
use crate::source::scope::resolve;
use crate::source::windows_paths::share;
use crate::source::{Diagnostic, Diagnostics, ReadScope, SourceOrigin};

/// The extension of the folder that holds a technique's named presets, as in `glow.presets`.
pub(super) const FOLDER_EXTENSION: &str = "presets";

impl Preset {
    /// Reads a preset that may have been downloaded. The files that it names must lie in its own project, in that of
    /// the recipe's technique, or in a folder that the recipe allows. One that does not is an error when it is used.
    pub fn open(path: &Path, recipe: &Recipe) -> Result<Self, Diagnostics> {
        let mut preset = Self::read(path)?;
        let mut scope = project(path.parent().unwrap_or(Path::new("")));
        recipe.source.path().filter(|path| path.is_file()).inspect(|script| scope.allow_project_of(script));
        recipe.allow_read.iter().for_each(|folder| scope.allow(folder));
        for note in &mut preset.notes {
            if let Some(error) = note.file.as_ref().ok().and_then(|file| refusal(&scope, file.as_ref(), &note.origin)) {
                note.file = Err(error);
            }
        }
        let scene = preset.staging.as_ref().and_then(|staging| staging.path.as_ref());
        preset.scene_refusal = scene.and_then(|file| refusal(&scope, file, &preset.scene_origin));
        Ok(preset)
    }
}

fn refusal(scope: &ReadScope, file: &Path, origin: &Option<SourceOrigin>) -> Option<Diagnostic> {
    let error = scope.check(file).err()?;
    let folder = file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let folder = folder.to_string_lossy();
    let help = format!("if you trust this preset, add --allow-read {}", shell_words::quote(&folder));
    Some(error.with_help(help).at(origin.clone()))
}

/// The project of the presets in a folder. A technique's folder of presets is a part of the project that it lies in.
fn project(folder: &Path) -> ReadScope {
    let (mut scope, folder) = (ReadScope::default(), resolve(folder));
    scope.allow_project_of(&folder.join("preset.toml"));
    if folder.extension().is_some_and(|extension| extension == FOLDER_EXTENSION) {
        scope.allow_project_of(&folder);
    }
    scope
}

/// Where a path that a preset in `folder` gives leads, from the working folder if it lies below that.
pub(super) fn follow(folder: &Path, written: &str) -> PathBuf {
    let mut path = folder.join(written);
    // Nothing may be asked of another machine before the path has been checked against the scope.
    if share(&path).is_some_and(|other| Some(other) != share(folder)) {
        return path;
    }
    if written.contains('\\') && !path.exists() {
        path = folder.join(written.replace('\\', "/"));
    }
    let path = settled(&path);
    path.strip_prefix(resolve(Path::new(""))).map_or_else(|_| path.clone(), Path::to_owned)
}

/// How a preset in `folder` names a file. A file of the same project gets a relative path, so that the two can be
/// moved together. Any other gets an absolute one.
pub(super) fn spell(folder: &Path, file: &Path) -> String {
    let (folder, file) = (resolve(folder), settled(file));
    if !project(&folder).contains(&file) {
        return file.to_string_lossy().into_owned();
    }
    let shared = folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
    let ups = folder.components().skip(shared).map(|_| Component::ParentDir);
    let parts: Vec<_> =
        ups.chain(file.components().skip(shared)).map(|part| part.as_os_str().to_string_lossy()).collect();
    parts.join("/")
}

/// An absolute path with no `..` in it. If the file is a link, it keeps its own name.
fn settled(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => resolve(folder).join(name),
        _ => resolve(path),
    }
}

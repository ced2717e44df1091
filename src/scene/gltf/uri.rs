//! What a URI names: the data that it holds, or a file that the model may read.
//!
//! Whether a file outside the model's reach exists makes no difference to anything here.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::faults::{Result, invalid};
use crate::source::scope::holds_home;
use crate::source::{Code, Diagnostic, ReadScope};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// A model may take images from a folder beside its own that has one of these names, in any letter case.
const TEXTURE_FOLDERS: [&str; 6] = ["textures", "texture", "tex", "maps", "materials", "images"];

/// What a URI is read as. Any file at all can be read as a buffer, so buffers have the narrower reach.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Buffer,
    Image,
}

pub(super) fn is_data(uri: &str) -> bool {
    after_prefix(uri, "data:").is_some()
}

/// What a `data:` URI holds.
pub(super) fn decode_data(uri: &str) -> Result<Vec<u8>> {
    let (kind, payload) = uri.split_once(',').ok_or_else(|| invalid("its data URI has no comma"))?;
    let mut payload = Cow::from(percent_decode_str(payload));
    if !kind.to_lowercase().ends_with(";base64") {
        return Ok(payload.into_owned());
    }
    // Some encoders break their output into lines.
    if payload.contains(&b'\n') {
        payload.to_mut().retain(|byte| !byte.is_ascii_whitespace());
    }
    BASE64.decode(payload).map_err(|error| invalid(format!("its data URI is not base64 ({error})")))
}

/// The files around a model that it may read.
pub(super) struct Neighborhood<'a> {
    folder: &'a Path,
    project: ReadScope,
    /// Is searched for only when an image lies outside the project.
    texture_folders: OnceLock<ReadScope>,
}

impl<'a> Neighborhood<'a> {
    pub fn of(model: &'a Path, also_allowed: &[PathBuf]) -> Self {
        let mut project = ReadScope::default();
        project.allow_project_of(model);
        also_allowed.iter().for_each(|folder| project.allow(folder));
        Self { folder: model.parent().unwrap_or(Path::new("")), project, texture_folders: OnceLock::new() }
    }

    /// The surroundings of a model that a script names. It reaches no further than the script does.
    pub fn within(model: &'a Path, scope: &ReadScope) -> Self {
        let folder = model.parent().unwrap_or(Path::new(""));
        Self { folder, project: scope.clone(), texture_folders: ReadScope::default().into() }
    }

    /// The path of the file that a URI names, if the model may read it. The file may be missing.
    pub fn locate(&self, uri: &str, content: Content) -> Result<PathBuf> {
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
        let proper = path_of(&decoded(uri))?;
        // Exporters also write a file's name with no escapes, and web servers ignore a query.
        let without_query = uri.split(['?', '#']).next().unwrap_or(uri);
        let spellings = [Some(proper.clone()), path_of(uri).ok(), path_of(&decoded(without_query)).ok()];

        let as_written = spellings.iter().flatten().map(|path| self.folder.join(path));
        let in_any_case = spellings.iter().flatten().filter_map(|path| find_ignoring_case(self.folder, path));
        let found = as_written.chain(in_any_case).find(|path| self.allows(path, content) && path.exists());
        let path = found.unwrap_or_else(|| self.folder.join(proper));
        if !self.allows(&path, content) {
            self.project.check(&path)?;
        }
        Ok(path)
    }

    fn allows(&self, path: &Path, content: Content) -> bool {
        let texture_folders = || self.texture_folders.get_or_init(|| texture_folders_beside(self.folder));
        self.project.contains(path) || (content == Content::Image && texture_folders().contains(path))
    }
}

/// A download often keeps `models/` beside `textures/`, with nothing to mark the two as one project.
///
/// The folders in the user's home are the user's own, whatever their names. A link is no such folder either, since it
/// may have come with the download, and lead anywhere.
fn texture_folders_beside(folder: &Path) -> ReadScope {
    let mut scope = ReadScope::default();
    let parent = Path::new(".").join(folder).join("..");
    if holds_home(&parent) {
        return scope;
    }
    for entry in parent.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if TEXTURE_FOLDERS.contains(&name.as_str()) && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            scope.allow(&entry.path());
        }
    }
    scope
}

/// The path that a relative, absolute or `file:` URI stands for. As in any URI, `..` undoes the name before it
/// whether or not a folder has that name.
fn path_of(uri: &str) -> Result<PathBuf> {
    let slashed = uri.replace('\\', "/");
    let local = ["file://localhost/", "file:///", "file:/"].iter().find_map(|prefix| after_prefix(&slashed, prefix));
    let text = match local {
        // On Windows, the path of a `file:` URI starts with its drive.
        Some(rest) if Path::new(rest).is_absolute() && !rest.starts_with('/') => rest.to_owned(),
        Some(rest) => format!("/{rest}"),
        None => slashed.clone(),
    };
    if text.starts_with("//") || text.contains("://") {
        let message = format!("cannot read {uri}: only data URIs and paths to files are supported");
        return Err(Diagnostic::error(Code::CannotRead, message));
    }
    let mut path = PathBuf::new();
    for component in Path::new(&text).components() {
        if component == Component::ParentDir && path.file_name().is_some() {
            path.pop();
        } else if component != Component::CurDir {
            path.push(component);
        }
    }
    Ok(path)
}

/// Finds a file as Windows and macOS would. A model made there may spell its files in another letter case.
fn find_ignoring_case(folder: &Path, path: &Path) -> Option<PathBuf> {
    let mut found = folder.to_owned();
    for component in path.components() {
        if found.join(component).exists() {
            found.push(component);
            continue;
        }
        let wanted = component.as_os_str().to_string_lossy().to_lowercase();
        let names = Path::new(".").join(&found).read_dir().ok()?.flatten().map(|entry| entry.file_name());
        found.push(names.filter(|name| name.to_string_lossy().to_lowercase() == wanted).min()?);
    }
    Some(found)
}

/// What follows a prefix, which may be in any letter case.
fn after_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

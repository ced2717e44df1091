//! `jess new`

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::{Outcome, print};
use crate::lua::builtin_modules;
use crate::source::{Code, Diagnostic};

/// These only work together, so none is written if one is there already.
const SCRIPTS: [(&str, &str); 3] = [
    ("main.jsl", include_str!("template/main.jsl")),
    ("lighting.luau", include_str!("template/lighting.luau")),
    ("tests/main.jsl", include_str!("template/tests/main.jsl")),
];

/// The folder for copies of the `@jess` modules. Editors read them; jess uses its own.
const DECLARATIONS: &str = ".jess";

/// Each of these is written unless the project has one already.
const SETTINGS: [(&str, &str); 3] = [
    (".luaurc", include_str!("template/luaurc.json")),
    (".vscode/settings.json", include_str!("template/vscode.json")),
    (".gitignore", "*.actual.png\n*.actual.exr\n*.diff.png\n"),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// The project's folder, which is made if need be
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Write only the editor's settings and types, for a project that exists
    #[arg(long)]
    editor_only: bool,
}

pub fn run(Arguments { folder, editor_only }: Arguments) -> Outcome {
    let mut made = Made::default();
    let outcome = write_project(&folder, editor_only, &mut made).map_err(Into::into).and_then(print::line);
    if outcome.is_err() {
        made.undo();
    }
    outcome
}

/// Writes the files, and gives the text that tells the user of them.
fn write_project(folder: &Path, editor_only: bool, made: &mut Made) -> Result<String, Diagnostic> {
    let scripts = if editor_only { &[][..] } else { &SCRIPTS };
    if let Some(path) = scripts.iter().map(|(name, _)| folder.join(name)).find(|path| path.symlink_metadata().is_ok()) {
        let message = format!("{} already exists, and jess new never overwrites", path.display());
        return Err(Diagnostic::error(Code::WouldOverwrite, message)
            .with_help("choose another folder, or add only the editor's set-up with --editor-only"));
    }
    let mut lines = Vec::new();
    for (name, text) in scripts.iter().chain(&SETTINGS) {
        let path = folder.join(name);
        let verb = if made.create(&path, text)? { "wrote" } else { "kept" };
        lines.push(format!("{verb} {}", path.display()));
    }
    let declarations = folder.join(DECLARATIONS);
    let mut all_are_new = true;
    for (name, text) in builtin_modules() {
        all_are_new &= made.create(&declarations.join(name), &text)?;
    }
    let (verb, advice) = if all_are_new { ("wrote", "") } else { ("kept", " (delete it first to renew it)") };
    lines.push(format!("{verb} {}{advice}", declarations.display()));
    if !editor_only {
        lines.push("\nIn that folder, open it with `jess view main.jsl` and test it with `jess test`.".into());
    }
    Ok(lines.join("\n"))
}

/// The files and folders that did not exist before this run, in the order that it made them.
#[derive(Default)]
struct Made {
    files: Vec<PathBuf>,
    folders: Vec<PathBuf>,
}

impl Made {
    /// Writes a file unless there is one already, and says whether it did.
    fn create(&mut self, path: &Path, text: &str) -> Result<bool, Diagnostic> {
        self.try_create(path, text)
            .map_err(|error| Diagnostic::error(Code::CannotWrite, format!("cannot write {}: {error}", path.display())))
    }

    fn try_create(&mut self, path: &Path, text: &str) -> io::Result<bool> {
        let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
        let missing: Vec<_> = path.ancestors().skip(1).take_while(is_missing).collect();
        for folder in missing.into_iter().rev() {
            // A path through `..` can name a folder that exists, once the folders before it do.
            if unless_it_exists(fs::create_dir(folder))?.is_some() {
                self.folders.push(folder.to_owned());
            }
        }
        let Some(mut file) = unless_it_exists(File::create_new(path))? else { return Ok(false) };
        self.files.push(path.to_owned());
        file.write_all(text.as_bytes())?;
        Ok(true)
    }

    /// Removes all of it. A folder into which another program has put something meanwhile stays.
    fn undo(self) {
        for file in self.files {
            fs::remove_file(file).ok();
        }
        for folder in self.folders.into_iter().rev() {
            fs::remove_dir(folder).ok();
        }
    }
}

/// Turns the error for something that exists already into `None`.
fn unless_it_exists<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(None),
        result => result.map(Some),
    }
}

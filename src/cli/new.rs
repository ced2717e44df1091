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
const SETTINGS: [(&str, &str); 4] = [
    (".luaurc", include_str!("template/luaurc.json")),
    (".vscode/settings.json", include_str!("template/vscode.json")),
    (".vscode/tasks.json", include_str!("template/tasks.json")),
    (".gitignore", "*.actual.png\n*.actual.exr\n*.diff.png\n"),
];

/// A push would start this, so it is written only for a new project or when asked for.
const WORKFLOW: (&str, &str) = (".github/workflows/test.yml", include_str!("template/workflow.yml"));

#[derive(clap::Args)]
pub struct Arguments {
    /// The project's folder, which is made if need be
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Write only the editor's settings and types, for a project that exists
    #[arg(long)]
    editor_only: bool,
    /// Write only the CI workflow, for a project that exists
    #[arg(long, conflicts_with = "editor_only")]
    ci_only: bool,
}

pub fn run(arguments: Arguments) -> Outcome {
    let mut made = Made::default();
    let outcome = write_project(&arguments, &mut made).map_err(Into::into).and_then(print::line);
    if outcome.is_err() {
        made.undo();
    }
    outcome
}

/// Writes the files, and gives the text that tells the user of them.
fn write_project(arguments: &Arguments, made: &mut Made) -> Result<String, Diagnostic> {
    let &Arguments { ref folder, editor_only, ci_only } = arguments;
    let is_whole = !editor_only && !ci_only;
    let mut lines = Vec::new();
    if is_whole {
        refuse_to_replace_scripts(folder)?;
        for script in SCRIPTS {
            lines.push(write_file(folder, script, "", made)?);
        }
    }
    if !ci_only {
        for settings in SETTINGS {
            lines.push(write_file(folder, settings, "", made)?);
        }
        lines.push(write_declarations(folder, made)?);
    }
    if !editor_only {
        lines.push(write_file(folder, WORKFLOW, " (set JESS_SOURCE in it before you push)", made)?);
    }
    if is_whole {
        lines.push("\nIn that folder, open it with `jess view main.jsl` and test it with `jess test`.".into());
    }
    Ok(lines.join("\n"))
}

fn refuse_to_replace_scripts(folder: &Path) -> Result<(), Diagnostic> {
    let mut paths = SCRIPTS.iter().map(|(name, _)| folder.join(name));
    let Some(path) = paths.find(|path| path.symlink_metadata().is_ok()) else { return Ok(()) };
    let message = format!("{} already exists, and jess new never overwrites", path.display());
    Err(Diagnostic::error(Code::WouldOverwrite, message)
        .with_help("choose another folder, or add only a part with --editor-only or --ci-only"))
}

/// Gives the line that says what was done. `advice` ends it if the file is new.
fn write_file(folder: &Path, (name, text): (&str, &str), advice: &str, made: &mut Made) -> Result<String, Diagnostic> {
    let path = folder.join(name);
    let (verb, advice) = if made.create(&path, text)? { ("wrote", advice) } else { ("kept", "") };
    Ok(format!("{verb} {}{advice}", path.display()))
}

fn write_declarations(folder: &Path, made: &mut Made) -> Result<String, Diagnostic> {
    let declarations = folder.join(DECLARATIONS);
    let mut all_are_new = true;
    for (name, text) in builtin_modules() {
        all_are_new &= made.create(&declarations.join(name), &text)?;
    }
    let (verb, advice) = if all_are_new { ("wrote", "") } else { ("kept", " (delete it first to renew it)") };
    Ok(format!("{verb} {}{advice}", declarations.display()))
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

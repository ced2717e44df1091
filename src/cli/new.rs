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

const SETTINGS: [(&str, &str); 3] = [
    (".luaurc", include_str!("template/luaurc.json")),
    (".vscode/settings.json", include_str!("template/vscode.json")),
    (".gitignore", "*.actual.png\n*.diff.png\n"),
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
    let scripts = if editor_only { &[][..] } else { &SCRIPTS };
    if let Some(path) = scripts.iter().map(|(name, _)| folder.join(name)).find(|path| path.symlink_metadata().is_ok()) {
        let error = Diagnostic::error(
            Code::WouldOverwrite,
            format!("{} already exists, and jess new never overwrites", path.display()),
        );
        return Err(error
            .with_help("choose another folder, or add only the editor's set-up with --editor-only")
            .into());
    }
    for (name, text) in scripts.iter().chain(&SETTINGS) {
        let path = folder.join(name);
        let verb = if create(&path, text)? { "wrote" } else { "kept" };
        print::line(format!("{verb} {}", path.display()))?;
    }
    let (declarations, mut kept) = (folder.join(DECLARATIONS), false);
    for (name, text) in builtin_modules() {
        kept |= !create(&declarations.join(name), &text)?;
    }
    let (verb, advice) = if kept { ("kept", " (delete it first to renew it)") } else { ("wrote", "") };
    print::line(format!("{verb} {}{advice}", declarations.display()))?;
    if !editor_only {
        print::line("\nIn that folder, open it with `jess view main.jsl` and test it with `jess test`.")?;
    }
    Ok(())
}

/// Whether the file was new.
fn create(path: &Path, text: &str) -> Result<bool, Diagnostic> {
    let failed =
        |error: io::Error| Diagnostic::error(Code::CannotWrite, format!("cannot write {}: {error}", path.display()));
    fs::create_dir_all(path.parent().unwrap_or(path)).map_err(failed)?;
    match File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        file => file.and_then(|mut file| file.write_all(text.as_bytes())).map(|()| true).map_err(failed),
    }
}

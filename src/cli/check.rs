//! `jess check`: reports every error and warning, with no GPU.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use walkdir::{DirEntry, WalkDir};

use super::shared::{SceneFlags, TechniqueFlags};
use super::{Failure, Outcome, print};
use crate::host::Staging;
use crate::load::{Loader, Recipe, Source};
use crate::plan::Capabilities;
use crate::source::{Code, Diagnostic, Diagnostics, Report};

#[derive(Args)]
pub struct Arguments {
    /// Scripts, built-ins or built files, and folders to search for .jsl files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print diagnostics
    #[arg(long, default_value = "human")]
    format: Format,
    #[command(flatten)]
    technique: TechniqueFlags,
    #[command(flatten)]
    scene: SceneFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// With the source lines, on stderr
    Human,
    /// One line each, on stderr
    Short,
    /// One object a line, on stdout
    Json,
}

pub fn run(arguments: Arguments) -> Outcome {
    let mut missing = Diagnostics::default();
    let files: Vec<_> = arguments.paths.iter().flat_map(|path| files(path, &mut missing)).collect();
    let first = files.first().unwrap_or(&arguments.paths[0]);
    let mut found = check_scene(&arguments, first).unwrap_or_else(|errors| errors);
    found.extend(missing);
    // The files share one `Scripts`, so that a module which several of them require is parsed once.
    let scripts = arguments.technique.reads.scripts();
    let mut loader = Loader::new(Capabilities::default());
    for file in &files {
        let source = Source::file(file).with_scripts(scripts.clone());
        let recipe = arguments.technique.recipe(file);
        found.extend(recipe.map_or_else(|errors| errors, |recipe| loader.check(&Recipe { source, ..recipe })));
        loader.take_printed().iter().for_each(print::note);
    }
    match arguments.format {
        Format::Human => {
            print::diagnostics(&found);
            print::note(summary(files.len(), &found));
        }
        Format::Short => found.iter().for_each(|diagnostic| print::note(Report::Short.format(diagnostic))),
        Format::Json => found.iter().try_for_each(|diagnostic| print::line(Report::Json.format(diagnostic)))?,
    }
    if found.has_errors() { Err(Failure::Reported) } else { Ok(()) }
}

/// A preset's scene may lie in the project of the technique in `file`.
fn check_scene(arguments: &Arguments, file: &Path) -> Result<Diagnostics, Diagnostics> {
    let staging = arguments.scene.staging(&arguments.technique.recipe(file)?)?;
    Ok(if staging == Staging::default() { Diagnostics::default() } else { staging.check() })
}

/// The path itself or, for a folder, the `.jsl` files in it that are not hidden.
pub(super) fn files(path: &Path, errors: &mut Diagnostics) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.to_owned()];
    }
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown) {
        match entry.map(DirEntry::into_path) {
            Ok(file)
                if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jsl"))
                    && !file.is_dir() =>
            {
                files.push(file)
            }
            Ok(_) => {}
            Err(error) => {
                errors.push(Diagnostic::error(Code::CannotRead, format!("cannot search {}: {error}", path.display())))
            }
        }
    }
    if files.is_empty() {
        errors.push(Diagnostic::error(Code::Usage, format!("there is no .jsl file in {}", path.display())));
    }
    files
}

fn summary(files: usize, found: &Diagnostics) -> String {
    let errors = found.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let warnings = print::count(found.len() - errors, "warning");
    let errors = print::count(errors, "error");
    let files = print::count(files, "file");
    format!("checked {files}: {errors}, {warnings}")
}

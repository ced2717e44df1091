//! The files that tell of a run, and the flags that ask for them.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::suite::Summary;
use super::{junit, page};
use crate::cli::outputs::OutputGuard;
use crate::cli::print;
use crate::inspect::write_atomically;
use crate::source::{Code, Diagnostic, Diagnostics};

#[derive(Args)]
pub(super) struct Reports {
    /// Write a page with each failure's pictures, as index.html in this folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    report: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    junit: Option<PathBuf>,
}

#[derive(Clone, Copy)]
enum Kind {
    Page,
    Junit,
}

impl Reports {
    pub fn shows_differences(&self) -> bool {
        self.report.is_some()
    }

    /// Fails if writing a report would destroy something, so that this is known before the tests run.
    pub fn claim(&self, outputs: &mut OutputGuard) -> Result<(), Diagnostic> {
        if let Some(folder) = self.report.as_ref().filter(|folder| folder.exists() && !folder.is_dir()) {
            let message = format!("cannot write a report into {}: it is not a folder", folder.display());
            return Err(Diagnostic::error(Code::WouldOverwrite, message).with_help("give --report another name"));
        }
        self.files().try_for_each(|(kind, path)| {
            outputs.claim_report(kind.flag(), &path)?;
            kind.refuse_to_replace_other_files(&path)
        })
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.files().map(|(_, path)| path)
    }

    /// Writes every report that it can.
    pub fn write(&self, summary: &Summary) -> Result<(), Diagnostics> {
        let errors: Diagnostics = self.files().filter_map(|(kind, path)| kind.write(&path, summary).err()).collect();
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    fn files(&self) -> impl Iterator<Item = (Kind, PathBuf)> {
        let page = self.report.as_ref().map(|folder| folder.join("index.html"));
        let files = [(Kind::Page, page), (Kind::Junit, self.junit.clone())];
        files.into_iter().filter_map(|(kind, path)| Some((kind, path?)))
    }
}

impl Kind {
    fn flag(self) -> &'static str {
        match self {
            Self::Page => "--report",
            Self::Junit => "--junit",
        }
    }

    fn write(self, path: &Path, summary: &Summary) -> Result<(), Diagnostic> {
        let text = match self {
            Self::Page => page::write(summary),
            Self::Junit => junit::report(&summary.verdicts().collect::<Vec<_>>())?,
        };
        // A watch may have run for hours since this was first checked.
        self.refuse_to_replace_other_files(path)?;
        write_atomically(path, text.as_bytes())?;
        if let Self::Page = self {
            print::note(format_args!("wrote the report {}", path.display()));
        }
        Ok(())
    }

    /// Lets a report replace only an empty file or one of its own kind. Nothing that a case reads is of those kinds,
    /// so this also protects the files that cannot be told by their names, such as a model's buffers.
    fn refuse_to_replace_other_files(self, path: &Path) -> Result<(), Diagnostic> {
        let mut start = Vec::new();
        if path.is_file() {
            File::open(path).and_then(|file| file.take(256).read_to_end(&mut start)).map_err(|error| {
                Diagnostic::error(Code::CannotWrite, format!("cannot write {}: {error}", path.display()))
            })?;
        }
        let text = encoding_rs::UTF_8.decode(&start).0;
        let is_own = match self {
            Self::Page => text.contains(page::MARK),
            Self::Junit => text.starts_with("<?xml") || text.starts_with("<testsuite"),
        };
        if is_own || text.is_empty() {
            return Ok(());
        }
        let message = format!("cannot write {}: a file of that name exists, and is not a report", path.display());
        Err(Diagnostic::error(Code::WouldOverwrite, message).with_help(format!("give {} another name", self.flag())))
    }
}

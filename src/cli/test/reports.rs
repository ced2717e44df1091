//! The files that tell of a run, and the flags that ask for them.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::suite::Summary;
use super::{junit, page};
use crate::cli::outputs::OutputGuard;
use crate::cli::print;
use crate::corpus::Coverage;
use crate::inspect::write_atomically;
use crate::source::scope::resolve;
use crate::source::{Code, Diagnostic, Diagnostics};

#[derive(Args)]
pub(super) struct Reports {
    /// Write a page with each failure's pictures, as index.html in this folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    report: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    junit: Option<PathBuf>,
    /// Write which lines ran, in Luau and on the GPU, as LCOV
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    coverage: Option<PathBuf>,
    /// Count the @jess modules too, and name them as files in this folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, requires = "coverage")]
    coverage_builtins: Option<PathBuf>,
}

#[derive(Clone, Copy)]
enum Kind {
    Page,
    Junit,
    Lcov,
}

impl Reports {
    pub fn shows_differences(&self) -> bool {
        self.report.is_some()
    }

    pub fn shows_coverage(&self) -> bool {
        self.coverage.is_some()
    }

    /// What the cases cover, if that was asked for.
    pub fn coverage(&self, summary: &Summary) -> Option<Coverage> {
        self.shows_coverage().then(|| summary.coverage(self.coverage_builtins.as_deref()))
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
    pub fn write(&self, summary: &Summary, coverage: Option<&Coverage>) -> Result<(), Diagnostics> {
        let errors: Diagnostics =
            self.files().filter_map(|(kind, path)| kind.write(&path, summary, coverage).err()).collect();
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    fn files(&self) -> impl Iterator<Item = (Kind, PathBuf)> {
        let page = self.report.as_ref().map(|folder| folder.join("index.html"));
        let files = [(Kind::Page, page), (Kind::Junit, self.junit.clone()), (Kind::Lcov, self.coverage.clone())];
        files.into_iter().filter_map(|(kind, path)| Some((kind, path?)))
    }
}

impl Kind {
    fn flag(self) -> &'static str {
        match self {
            Self::Page => "--report",
            Self::Junit => "--junit",
            Self::Lcov => "--coverage",
        }
    }

    fn write(self, path: &Path, summary: &Summary, coverage: Option<&Coverage>) -> Result<(), Diagnostic> {
        let here = resolve(Path::new("."));
        let text = match self {
            Self::Page => page::write(summary, coverage, &here),
            Self::Lcov => coverage.map(|coverage| coverage.lcov(&here)).unwrap_or_default(),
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
            Self::Lcov => text.starts_with("TN:") || text.starts_with("SF:"),
        };
        if is_own || text.is_empty() {
            return Ok(());
        }
        let message = format!("cannot write {}: a file of that name exists, and is not a report", path.display());
        Err(Diagnostic::error(Code::WouldOverwrite, message).with_help(format!("give {} another name", self.flag())))
    }
}

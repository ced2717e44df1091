//! Which cases the command runs, and what all their results come to.

use std::path::{Path, PathBuf};

use super::terminal;
use crate::cli::watch::Results;
use crate::cli::{Outcome, print, search};
use crate::corpus::{CaseResult, Coverage, Runner, Shard, Status, Verdict, is_named_after, unused_goldens};
use crate::source::{Diagnostic, Diagnostics, ReadScope};

const GOLDEN_EXTENSIONS: [&str; 4] = ["png", "exr", "wgsl", "graph"];

pub(super) struct Suite {
    pub runner: Runner,
    /// The cases and folders that the command names.
    pub paths: Vec<PathBuf>,
    pub shard: Option<Shard>,
    pub jobs: usize,
    pub results: Results<CaseResult>,
}

/// The latest results of all the cases.
pub(super) struct Summary<'a> {
    pub cases: Vec<(&'a Path, &'a CaseResult)>,
    pub unused_goldens: Vec<PathBuf>,
}

impl Suite {
    /// Every case, in one order however they were named, so that shards divide them without overlap.
    pub fn find_cases(&self, errors: &mut Diagnostics) -> Vec<PathBuf> {
        let mut cases = Vec::new();
        for path in &self.paths {
            for file in search::scripts(path, errors) {
                let case = without_dot(&file);
                match check_link(&case, &self.runner.allow_read) {
                    Err(error) if file != *path => errors.push(error),
                    _ => cases.push(case),
                }
            }
        }
        cases.sort();
        cases.dedup();
        cases
    }

    pub fn own_share(&self, cases: Vec<PathBuf>) -> Vec<PathBuf> {
        match self.shard {
            Some(shard) => shard.select(cases),
            None => cases,
        }
    }

    /// Runs cases, and prints each result as it comes. `note` sees it first.
    pub fn run(&mut self, cases: &[PathBuf], mut note: impl FnMut(&CaseResult)) -> Outcome {
        let (width, mut printed) = (cases.len().to_string().len(), Ok(()));
        self.runner.run(cases, self.jobs, |index, result| {
            note(&result);
            let progress = format!("[{:>width$}/{}]", index + 1, cases.len());
            if printed.is_ok() {
                printed = result.verdicts.iter().try_for_each(|verdict| terminal::show(&progress, verdict));
            }
            self.results.insert(&cases[index], &result.files | &result.goldens, result);
        });
        print::diagnostics(self.runner.adapter_warning().as_slice());
        printed
    }

    pub fn summary<'a>(&'a self, cases: &'a [PathBuf]) -> Summary<'a> {
        let cases: Vec<_> = cases.iter().filter_map(|case| Some((&**case, self.results.get(case)?))).collect();
        // Any golden could be for a test that such a run has left out.
        let is_partial = self.shard.is_some() || !self.runner.filters.is_empty();
        let unused_goldens = if is_partial { Vec::new() } else { unused_goldens(&self.possible_goldens(), &cases) };
        Summary { cases, unused_goldens }
    }

    /// The files in the named folders, and those beside a named case that start with its name.
    fn possible_goldens(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for path in &self.paths {
            if path.is_dir() {
                let entries = search::walk(path).flatten().filter(|entry| !entry.file_type().is_dir());
                files.extend(entries.map(|entry| without_dot(entry.path())));
            } else {
                let entries = Path::new(".").join(path).with_file_name("").read_dir().into_iter().flatten().flatten();
                let beside = entries.map(|entry| without_dot(&path.with_file_name(entry.file_name())));
                files.extend(beside.filter(|file| is_named_after(file, path)));
            }
        }
        files.retain(|file| {
            file.extension().is_some_and(|extension| GOLDEN_EXTENSIONS.iter().any(|it| extension == *it))
        });
        files.sort();
        files.dedup();
        files
    }
}

impl<'a> Summary<'a> {
    pub fn verdicts(&self) -> impl Iterator<Item = &'a Verdict> {
        self.cases.iter().flat_map(|(_, result)| &result.verdicts)
    }

    pub fn with(&self, status: Status) -> impl Iterator<Item = &'a Verdict> {
        self.verdicts().filter(move |verdict| verdict.status() == status)
    }

    /// `2 passed, 1 failed`.
    pub fn totals(&self) -> String {
        let [passed, failed, skipped] =
            [Status::Passed, Status::Failed, Status::Skipped].map(|status| self.with(status).count());
        let skipped = if skipped > 0 { format!(", {skipped} skipped") } else { String::new() };
        format!("{passed} passed, {failed} failed{skipped}")
    }

    /// What all the cases cover together. `builtins` is the folder that stands for `@jess`, if that counts.
    pub fn coverage(&self, builtins: Option<&Path>) -> Coverage {
        let mut coverage = Coverage::default();
        self.cases.iter().for_each(|(_, result)| coverage.merge(result.coverage.clone()));
        coverage.place_builtins(builtins);
        coverage
    }
}

/// `2 of 3 lines (66.6%)`. It rounds down, so that 100% means every line.
pub(super) fn share_of_lines((covered, all): (usize, usize)) -> String {
    let tenths = (covered * 1000).checked_div(all).unwrap_or(1000);
    format!("{covered} of {} ({}.{}%)", print::count(all, "line"), tenths / 10, tenths % 10)
}

fn without_dot(path: &Path) -> PathBuf {
    path.strip_prefix(".").unwrap_or(path).to_owned()
}

/// Refuses a case that is a link out of its project. It is for one found in a folder: the user did not name the file
/// that it leads to, and a syntax error would quote that file.
fn check_link(case: &Path, allow_read: &[PathBuf]) -> Result<(), Diagnostic> {
    if !case.is_symlink() {
        return Ok(());
    }
    let mut scope = ReadScope::default();
    scope.allow_project_of(case);
    for folder in allow_read {
        scope.allow(folder);
    }
    scope.check(case)
}

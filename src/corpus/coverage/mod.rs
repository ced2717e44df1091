//! Which lines of Luau a run of tests has covered.
//!
//! A case's VM counts what runs at load time, and puts marks in the code that the GPU may leave out. Each draw is
//! made once more, after its verdict is settled, to see which of those it reaches.

mod collect;
mod lcov;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(super) use collect::{Reached, of_case};

use crate::lua::{builtin_modules, statement_lines};
use crate::source::Diagnostic;

const BUILTIN: &str = "@jess";
/// These files hold only the types of modules that are written in Rust. They never run.
const NATIVE: [&str; 4] = ["input.luau", "render.luau", "shader.luau", "test.luau"];

#[derive(Clone, Default)]
pub(crate) struct Coverage {
    /// By real path. A built-in module is `@jess/NAME.luau` until [`Coverage::place_builtins`] moves it.
    pub files: BTreeMap<PathBuf, FileCoverage>,
    /// Warnings of the draws whose lines on the GPU could not be counted.
    pub gaps: Vec<Diagnostic>,
}

#[derive(Clone)]
pub(crate) struct FileCoverage {
    /// The text that ran.
    pub text: String,
    /// The lines that hold code, from 1.
    pub lines: BTreeMap<u32, LineCoverage>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct LineCoverage {
    /// How often Luau ran it under no GPU condition, plus how many frames ran it under one.
    pub hits: u64,
    /// Whether it was built into a GPU branch, loop or func.
    pub is_on_gpu: bool,
}

impl Coverage {
    pub fn merge(&mut self, other: Self) {
        other.files.into_iter().for_each(|(path, file)| self.add_file(path, file));
        for gap in other.gaps {
            if !self.gaps.contains(&gap) {
                self.gaps.push(gap);
            }
        }
    }

    fn add_file(&mut self, path: PathBuf, file: FileCoverage) {
        // A file that was saved during the run has other lines, which cannot be added to the old ones.
        let Some(known) = self.files.get_mut(&path).filter(|known| known.text == file.text) else {
            self.files.insert(path, file);
            return;
        };
        for (number, line) in file.lines {
            let sum = known.lines.entry(number).or_default();
            *sum = LineCoverage { hits: sum.hits + line.hits, is_on_gpu: sum.is_on_gpu || line.is_on_gpu };
        }
    }

    /// Drops the built-in modules or, given a folder, lists them all as its files, even those that no test has loaded.
    pub fn place_builtins(&mut self, folder: Option<&Path>) {
        let mut loaded: BTreeMap<_, _> = self.files.extract_if(.., |path, _| path.starts_with(BUILTIN)).collect();
        let Some(folder) = folder else { return };
        for (name, text) in builtin_modules().filter(|(name, _)| !NATIVE.contains(&name.as_str())) {
            let file = loaded.remove(&Path::new(BUILTIN).join(&name)).unwrap_or_else(|| {
                let lines = statement_lines(&text).into_iter().map(|line| (line, LineCoverage::default())).collect();
                FileCoverage { text, lines }
            });
            self.add_file(real_path(&folder.join(name)), file);
        }
    }

    /// How many lines are covered, and how many there are.
    pub fn totals(&self) -> (usize, usize) {
        self.files.values().map(FileCoverage::totals).fold((0, 0), |sum, file| (sum.0 + file.0, sum.1 + file.1))
    }
}

impl FileCoverage {
    /// How many lines are covered, and how many there are.
    pub fn totals(&self) -> (usize, usize) {
        (self.lines.values().filter(|line| line.hits > 0).count(), self.lines.len())
    }
}

/// The one name of a file, however the cases spell it.
fn real_path(path: &Path) -> PathBuf {
    if path.starts_with(BUILTIN) {
        return path.to_owned();
    }
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}

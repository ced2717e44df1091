//! Finds the goldens that no case uses.
//!
//! Users delete what is listed, so a golden is left out whenever a test that might use it has not run to its end.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::failure::is_failure_picture;
use super::format::Format;
use crate::corpus::verdict::{CaseResult, Status};
use crate::lua::Limits;
use crate::source::scope::resolve;

/// Every format has its mark near the start, so a large texture need not be read whole.
const HEAD_BYTES: u64 = 64 << 10;

/// Those of `files` that `jess test` wrote and that no case uses. The cases must have run with no filter.
pub(crate) fn unused_goldens(files: &[PathBuf], cases: &[(&Path, &CaseResult)]) -> Vec<PathBuf> {
    let (links, files): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.is_symlink());
    let read: BTreeSet<_> = cases.iter().flat_map(|(_, case)| case.goldens.iter().chain(&case.files)).collect();
    let used: BTreeSet<_> = read.into_iter().chain(links).map(|file| resolve(file)).collect();
    let is_used = |file: &Path| used.contains(&resolve(file)) || used.contains(&resolve(&without_family(file)));
    let is_candidate = |file: &&PathBuf| !is_failure_picture(file) && !is_used(file) && is_marked(file);
    let mut doubts = Doubts::new(cases);
    files.into_iter().filter(is_candidate).filter(|golden| !doubts.cover(golden)).cloned().collect()
}

/// Whether a file has a name that one of a case's goldens could have.
pub(crate) fn is_named_after(file: &Path, case: &Path) -> bool {
    let rest = lowercase(file.file_name()).strip_prefix(&lowercase(case.file_stem())).map(str::to_owned);
    rest.is_some_and(|rest| rest.starts_with(['.', '@']))
}

/// What the scripts that have not run to their end might have used.
struct Doubts {
    /// The cases in which every test passed, with their links resolved.
    finished: BTreeSet<PathBuf>,
    /// The scripts that the other cases have read.
    unfinished: BTreeSet<PathBuf>,
    /// Scripts' texts in lower case, read when they are first needed.
    texts: BTreeMap<PathBuf, String>,
}

impl Doubts {
    fn new(cases: &[(&Path, &CaseResult)]) -> Self {
        let (finished, unfinished): (Vec<_>, Vec<_>) =
            cases.iter().partition(|(_, case)| case.verdicts.iter().all(|verdict| verdict.status() == Status::Passed));
        let read = unfinished.into_iter().flat_map(|(_, case): &(_, &CaseResult)| &case.files);
        Self {
            finished: finished.into_iter().map(|(path, _)| place(path)).collect(),
            unfinished: read.filter(|file| is_script(file)).cloned().collect(),
            texts: BTreeMap::new(),
        }
    }

    /// Whether such a script might compare with this golden, or names it, as it would to sample it as a texture.
    fn cover(&mut self, golden: &Path) -> bool {
        let folder = place(golden).with_file_name("");
        let Ok(entries) = fs::read_dir(folder) else { return true };
        let scripts: Vec<_> = entries.flatten().map(|entry| entry.path()).filter(|file| is_script(file)).collect();
        // A `.luau` file is a case only if the command names it. Beside a `.jsl` of its name, it is a helper.
        let (cases, helpers): (Vec<_>, Vec<_>) =
            scripts.iter().filter(|script| is_named_after(golden, script)).partition(|script| is_case(script));
        let owners = if cases.is_empty() { helpers } else { cases };
        if owners.into_iter().any(|owner| !self.finished.contains(owner)) {
            return true;
        }
        let name = lowercase(golden.file_name());
        let others = scripts.iter().filter(|script| !self.finished.contains(*script));
        others.chain(&self.unfinished).any(|script| {
            let text = || String::from_utf8_lossy(&head(script, Limits::default().source_bytes as u64)).to_lowercase();
            self.texts.entry(script.clone()).or_insert_with(text).contains(&name)
        })
    }
}

/// A file's absolute path. Only its folder is resolved, since the goldens of a case that is a link lie beside the link.
fn place(file: &Path) -> PathBuf {
    resolve(&file.with_file_name("")).join(file.file_name().unwrap_or_default())
}

/// `glow.png` for `glow@nvidia.png`. Every adapter family's golden counts as used if the plain one is.
fn without_family(file: &Path) -> PathBuf {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let plain = stem.rsplit_once('@').map_or(&*stem, |(plain, _)| plain);
    file.with_file_name(plain).with_added_extension(file.extension().unwrap_or_default())
}

fn is_marked(file: &Path) -> bool {
    let format = [Format::Wgsl, Format::Graph, Format::Png, Format::Exr]
        .into_iter()
        .find(|format| file.extension() == Some(format.extension().as_ref()));
    format.is_some_and(|format| format.is_marked(&head(file, HEAD_BYTES)))
}

/// The start of an ordinary file, or nothing. Opening a pipe would wait for its writer.
fn head(file: &Path, most_bytes: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    if file.is_file() {
        File::open(file).and_then(|file| file.take(most_bytes).read_to_end(&mut bytes)).ok();
    }
    bytes
}

fn is_case(file: &Path) -> bool {
    lowercase(file.extension()) == "jsl"
}

fn is_script(file: &Path) -> bool {
    ["jsl", "luau", "lua"].contains(&&*lowercase(file.extension()))
}

fn lowercase(name: Option<&OsStr>) -> String {
    name.unwrap_or_default().to_string_lossy().to_lowercase()
}

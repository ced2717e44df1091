//! Finds the techniques and tests that may require an open module, without running any.
//!
//! It goes by the strings in each script that look like paths. That finds too many rather than too few, and only a run
//! tells which files really are required.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::lsp::documents::{Role, is_script};
use crate::lsp::job::Job;
use crate::lsp::text::Tokens;
use crate::lua::observer::Stamp;
use crate::source::ReadScope;
use crate::source::scope::{holds_home, resolve};

/// How many files and folders a search looks at.
const MOST_ENTRIES: usize = 50_000;
/// How many bytes of scripts it reads.
const MOST_BYTES: usize = 64 << 20;
/// How many entry files a module is checked through.
const MOST_DEPENDENTS: usize = 16;

/// What the last search learnt of each script on the disk.
#[derive(Default)]
pub(in crate::lsp) struct Index(HashMap<PathBuf, (Option<Stamp>, Summary)>);

#[derive(Default)]
pub(in crate::lsp) struct Found {
    /// For the key of each open script, the keys of the entry files that may require it, nearest first.
    pub dependents: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// The limits that the search ran into.
    pub warnings: Vec<String>,
}

#[derive(Clone)]
struct Summary {
    is_entry: bool,
    bytes: usize,
    mentions: BTreeSet<Mention>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Mention {
    /// A module's path, without its extension.
    Module(PathBuf),
    /// Any module in a folder, for a path whose end is computed.
    Folder(PathBuf),
    /// Any module of this name, for a path that starts with an alias.
    Named(OsString),
    /// Any module at all, for a bare alias.
    Any,
}

impl Index {
    /// `folders` are the editor's workspace folders.
    pub fn search(&mut self, job: &Job, folders: &[PathBuf]) -> Found {
        let mut found = Found::default();
        let (scripts, is_whole) = list_scripts(&starts(job, folders));
        let open: Vec<_> = job.documents.all().filter(|document| is_script(&document.path)).collect();
        let keys = open.iter().map(|document| document.key.clone()).chain(scripts);
        if !self.update(job, keys) || !is_whole {
            found
                .warnings
                .push("the workspace is too large to search in full for the files that require a module".into());
        }
        let mut mentioners: HashMap<&Mention, Vec<&Path>> = HashMap::new();
        for (key, (_, summary)) in &self.0 {
            summary.mentions.iter().for_each(|mention| mentioners.entry(mention).or_default().push(key));
        }
        for document in open {
            let mut entries = self.entries_above(&document.key, &mentioners);
            if entries.len() > MOST_DEPENDENTS {
                let name = document.path.display();
                found
                    .warnings
                    .push(format!("{name} is checked through only the nearest {MOST_DEPENDENTS} of its users"));
                entries.truncate(MOST_DEPENDENTS);
            }
            found.dependents.insert(document.key.clone(), entries);
        }
        found
    }

    /// Reads the scripts that have changed, and forgets those that have gone. Gives whether all were read.
    fn update(&mut self, job: &Job, keys: impl Iterator<Item = PathBuf>) -> bool {
        let (mut old, mut bytes) = (std::mem::take(&mut self.0), 0);
        for key in keys {
            if self.0.contains_key(&key) {
                continue;
            }
            // An open document has no stamp, and is always read again.
            let stamp = Stamp::of(&key).filter(|_| job.documents.with_key(&key).is_none());
            let known = old.remove(&key).filter(|known| stamp.is_some() && known.0 == stamp).map(|known| known.1);
            let Some(summary) = known.or_else(|| Some(summarize(&key, &job.text(&key)?.content))) else { continue };
            bytes += summary.bytes;
            self.0.insert(key, (stamp, summary));
            if bytes > MOST_BYTES {
                return false;
            }
        }
        true
    }

    /// The entry files that mention a module, directly or through others. Those that surely do come first.
    fn entries_above(&self, key: &Path, mentioners: &HashMap<&Mention, Vec<&Path>>) -> Vec<PathBuf> {
        let (mut seen, mut pending, mut entries) = (HashSet::from([key]), VecDeque::from([(key, false)]), Vec::new());
        let mut asked = HashSet::new();
        while let Some((file, is_guess)) = pending.pop_front() {
            let module = module_path(file);
            let named = Mention::Named(module.file_name().unwrap_or_default().to_owned());
            let folders = module.ancestors().skip(1).map(|folder| Mention::Folder(folder.to_owned()));
            for mention in [Mention::Module(module.clone()), named].into_iter().chain(folders).chain([Mention::Any]) {
                let is_guess = is_guess || matches!(mention, Mention::Folder(_) | Mention::Any);
                let users = mentioners.get(&mention).filter(|_| asked.insert(mention.clone()));
                for &user in users.into_iter().flatten().filter(|&&user| seen.insert(user)) {
                    pending.push_back((user, is_guess));
                    entries.extend(self.0[user].1.is_entry.then_some((is_guess, distance(key, user), user)));
                }
            }
        }
        entries.sort();
        entries.into_iter().map(|(_, _, entry)| entry.to_owned()).collect()
    }
}

/// How many folders lie on the way from one file to another.
fn distance(from: &Path, to: &Path) -> usize {
    let shared = from.iter().zip(to).take_while(|(first, second)| first == second).count();
    from.iter().count() + to.iter().count() - 2 * shared
}

/// A module's path as `require` sees it: with no extension, and its folder's for an `init` file.
fn module_path(file: &Path) -> PathBuf {
    let path = if is_script(file) { file.with_extension("") } else { file.to_owned() };
    if path.ends_with("init") { path.parent().unwrap_or(&path).to_owned() } else { path }
}

fn summarize(key: &Path, text: &str) -> Summary {
    let tokens = Tokens::new(text);
    let strings = (0..tokens.count()).filter_map(|index| Some((index, &text[tokens.inside(index)?.0])));
    let mentions = strings.filter_map(|(index, string)| {
        let written = string.split('{').next().unwrap_or(string).replace('\\', "/");
        mention(key, &written, written.len() < string.len() || tokens.word(index + 1) == "..")
    });
    Summary { is_entry: Role::of(key, text) == Role::Entry, bytes: text.len(), mentions: mentions.collect() }
}

/// What a string in the file `from` may name. If its end is computed, `written` is only its start.
fn mention(from: &Path, written: &str, is_computed: bool) -> Option<Mention> {
    let (module, first) = (module_path(from), written.split('/').next()?);
    let (start, rest) = match first {
        "." | ".." if written.contains('/') => (module.parent()?, written),
        "@self" => (&*module, written[first.len()..].trim_start_matches('/')),
        "@jess" => return None,
        _ if first.len() > 1 && first.starts_with('@') => {
            let name = module_path(Path::new(written)).file_name()?.to_owned();
            return Some(if is_computed || first == written { Mention::Any } else { Mention::Named(name) });
        }
        _ => return is_script(Path::new(written)).then(|| Mention::Module(module_path(&from.with_file_name(written)))),
    };
    if is_computed {
        return Some(Mention::Folder(resolve(&start.join(rest.rsplit_once('/').map_or("", |(folder, _)| folder)))));
    }
    Some(Mention::Module(module_path(&resolve(&start.join(rest)))))
}

/// The folders to search, nearest first: that of each document, those above it in its project or workspace, and the
/// rest of the workspace.
fn starts(job: &Job, folders: &[PathBuf]) -> Vec<PathBuf> {
    let folders: Vec<_> = folders.iter().map(|folder| resolve(folder)).collect();
    let mut starts = Vec::new();
    for document in job.documents.all().filter(|document| is_script(&document.path)) {
        let mut project = ReadScope::default();
        project.allow_project_of(&document.key);
        let is_inside = |folder: &&Path| project.contains(folder) || folders.iter().any(|top| folder.starts_with(top));
        starts.extend(document.key.ancestors().skip(1).take_while(is_inside).map(Path::to_owned).enumerate());
    }
    starts.sort();
    starts.into_iter().map(|(_, folder)| folder).chain(folders).collect()
}

/// The scripts below some folders, and whether those are all. Links to folders are not followed.
fn list_scripts(starts: &[PathBuf]) -> (Vec<PathBuf>, bool) {
    let (mut scripts, mut listed, mut count) = (Vec::new(), HashSet::new(), 0);
    let mut pending: VecDeque<_> = starts.iter().cloned().collect();
    while let Some(folder) = pending.pop_front() {
        // Build tools leave this tag in their output folders.
        if !listed.insert(folder.clone()) || folder.join("CACHEDIR.TAG").exists() {
            continue;
        }
        let descends = !starts.contains(&folder) || !holds_home(&folder);
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            count += 1;
            if count > MOST_ENTRIES {
                return (scripts, false);
            }
            let (name, path) = (entry.file_name(), entry.path());
            if name.as_encoded_bytes().starts_with(b".") || name == "node_modules" {
                continue;
            }
            match entry.file_type() {
                Ok(kind) if kind.is_dir() && descends => pending.push_back(path),
                Ok(kind) if kind.is_file() && is_script(&path) => scripts.push(path),
                _ => {}
            }
        }
    }
    (scripts, true)
}

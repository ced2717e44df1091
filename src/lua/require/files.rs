//! Reads scripts from the binary, from memory and from disk, and remembers where it looked.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::paths::{BUILTIN, absolute, builtin_name};
use super::scripts::Scripts;
use crate::lua::limits::size_text;
use crate::source::{Code, Diagnostic, ReadScope, scope};

/// With this much room, most scripts are read in one call. Otherwise the first reads take 32 bytes each.
const USUAL_BYTES: usize = 16 << 10;

#[derive(rust_embed::Embed)]
#[folder = "lua/"]
struct Builtins;

/// Every built-in module's path below `@jess`, and its text.
#[cfg(feature = "cli")]
pub(crate) fn builtin_modules() -> impl Iterator<Item = (String, String)> {
    Builtins::iter().filter_map(|name| Some((name.to_string(), decode(&Builtins::get(&name)?.data))))
}

pub(crate) struct Files {
    pub scripts: Scripts,
    /// Where on disk the script may read. It grows as extensions are loaded and aliases are found.
    pub scope: RefCell<ReadScope>,
    /// The files that were read, or looked for and not found. A change to any of them may change the run.
    pub looked_at: RefCell<BTreeSet<PathBuf>>,
    /// What `looked_at` has grown by since the script was last charged for it.
    pub uncharged_bytes: Cell<usize>,
}

impl Files {
    pub fn new(scripts: &Scripts, allow_read: &[PathBuf]) -> Self {
        let mut scope = ReadScope::default();
        allow_read.iter().for_each(|folder| scope.allow(folder));
        let (looked_at, uncharged_bytes) = Default::default();
        Self { scripts: scripts.clone(), scope: scope.into(), looked_at, uncharged_bytes }
    }

    /// Whether a path names a built-in or a script held in memory, so that the disk is not asked about it.
    pub fn is_virtual(&self, path: &Path) -> bool {
        let memory = &self.scripts.memory;
        path.starts_with(BUILTIN) || !memory.is_empty() && memory.contains_key(&absolute(path))
    }

    pub fn is_in_scope(&self, path: &Path) -> bool {
        self.is_virtual(path) || self.scope.borrow().contains(path)
    }

    /// Whether a file is there, in or out of the scope. Only a regular file counts, since reading a pipe or a device
    /// might never end.
    pub fn exists(&self, path: &Path) -> bool {
        match builtin_name(path) {
            Some(name) => Builtins::get(&name).is_some(),
            None => self.is_virtual(path) || path.is_file() || self.unsaved(path).is_some(),
        }
    }

    fn unsaved(&self, path: &Path) -> Option<&Arc<str>> {
        let unsaved = &self.scripts.unsaved;
        if unsaved.is_empty() { None } else { unsaved.get(&scope::resolve(path)) }
    }

    /// Notes that the run depends on whether a file is there, and on what it holds.
    pub fn depend_on(&self, path: &Path) {
        if self.is_virtual(path) {
            return;
        }
        let absolute = absolute(path);
        if let Some(observer) = &self.scripts.observer {
            observer.notes().depend_on(&absolute);
        }
        let bytes = size_of::<PathBuf>() + absolute.capacity();
        if self.looked_at.borrow_mut().insert(absolute) {
            self.uncharged_bytes.update(|uncharged| uncharged + bytes);
        }
    }

    /// A file's text. The caller has checked that the script may read it.
    pub fn read(&self, path: &Path) -> Result<String, Diagnostic> {
        let limit = self.scripts.limits.source_bytes;
        let mut bytes = Vec::with_capacity(USUAL_BYTES);
        if let Some(file) = builtin_name(path).and_then(|name| Builtins::get(&name)) {
            return Ok(decode(&file.data));
        } else if let Some(text) = self.scripts.memory.get(&absolute(path)).or_else(|| self.unsaved(path)) {
            bytes.extend(text.as_bytes());
        } else {
            File::open(path)
                .and_then(|file| file.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes))
                .map_err(|error| {
                    Diagnostic::error(Code::CannotRead, format!("cannot read {}: {error}", path.display()))
                })?;
        }
        if bytes.len() > limit {
            let (name, limit) = (path.display(), size_text(limit));
            return Err(Diagnostic::error(
                Code::SizeLimit,
                format!("{name} is larger than the limit of {limit} for a source file"),
            ));
        }
        Ok(decode(&bytes))
    }

    /// The names of the files and folders in a folder, for suggestions. A folder outside the scope is not listed.
    pub fn names_in(&self, folder: &Path) -> Vec<PathBuf> {
        let below = |path: &Path, folder: &Path| Some(PathBuf::from(path.strip_prefix(folder).ok()?.iter().next()?));
        if builtin_name(folder).is_some() {
            return Builtins::iter().filter_map(|name| below(&Path::new(BUILTIN).join(&*name), folder)).collect();
        }
        let folder = absolute(folder);
        let listing = self.scope.borrow().contains(&folder).then(|| folder.read_dir().ok()).flatten();
        let on_disk = listing.into_iter().flatten().flatten().map(|entry| entry.file_name().into());
        self.scripts.memory.keys().filter_map(|path| below(path, &folder)).chain(on_disk).collect()
    }
}

fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Whether a path names one of the modules that are embedded in the binary.
pub(super) fn is_embedded(path: &Path) -> bool {
    builtin_name(path).is_some_and(|name| Builtins::get(&name).is_some())
}

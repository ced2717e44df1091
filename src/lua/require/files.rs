//! Reads scripts from the binary, from memory and from disk, and remembers where it looked.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::paths::{BUILTIN, absolute, builtin_name};
use super::scripts::Scripts;
use crate::lua::limits::size_text;
use crate::source::{Code, Diagnostic};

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
    pub looked_at: RefCell<BTreeSet<PathBuf>>,
    /// What `looked_at` has grown by since the script was last charged for it.
    pub uncharged_bytes: Cell<usize>,
}

impl Files {
    /// Only a regular file counts: reading a pipe or a device might never end.
    pub fn exists(&self, path: &Path) -> bool {
        if let Some(name) = builtin_name(path) {
            return Builtins::get(&name).is_some();
        }
        let absolute = absolute(path);
        if self.scripts.memory.contains_key(&absolute) {
            return true;
        }
        let bytes = size_of::<PathBuf>() + absolute.capacity();
        if self.looked_at.borrow_mut().insert(absolute) {
            self.uncharged_bytes.update(|uncharged| uncharged + bytes);
        }
        path.is_file()
    }

    pub fn read(&self, path: &Path) -> Result<String, Diagnostic> {
        let limit = self.scripts.limits.source_bytes;
        let mut bytes = Vec::new();
        if let Some(file) = builtin_name(path).and_then(|name| Builtins::get(&name)) {
            return Ok(decode(&file.data));
        } else if let Some(text) = self.scripts.memory.get(&absolute(path)) {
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

    /// The names of the files and folders in a folder, for suggestions.
    pub fn names_in(&self, folder: &Path) -> Vec<PathBuf> {
        let below = |path: &Path, folder: &Path| Some(PathBuf::from(path.strip_prefix(folder).ok()?.iter().next()?));
        if builtin_name(folder).is_some() {
            return Builtins::iter().filter_map(|name| below(&Path::new(BUILTIN).join(&*name), folder)).collect();
        }
        let folder = absolute(folder);
        let on_disk = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name().into());
        self.scripts.memory.keys().filter_map(|path| below(path, &folder)).chain(on_disk).collect()
    }
}

fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

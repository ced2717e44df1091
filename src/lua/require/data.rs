//! Reads the data files that a script asks for.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use mlua::{Buffer, Lua, Result};

use super::files::Files;
use crate::lua::binding::{charge, fail_as};
use crate::lua::limits::size_text;
use crate::lua::runtime::{Budget, state};
use crate::source::{Code, did_you_mean, scope};

/// Luau makes no larger buffer.
const LARGEST_BUFFER: usize = 1 << 30;

/// How much more memory a script may use for each byte of its files. It holds the file, and perhaps a copy that it has
/// laid out for the GPU. The graph takes a copy of that, and a technique's function may run twice.
const MEMORY_PER_BYTE: usize = 4;

/// The length of each file that a run has read, by the path that it leads to.
#[derive(Default)]
pub(super) struct DataFiles(RefCell<HashMap<PathBuf, usize>>);

impl DataFiles {
    /// A file's bytes. The caller has checked that the script may read it.
    pub fn read(&self, lua: &Lua, files: &Files, path: &Path) -> Result<Buffer> {
        files.depend_on(path);
        charge(lua, files.uncharged_bytes.take())?;
        let unreadable =
            |reason: String| fail_as(lua, Code::CannotRead, format!("cannot read {}: {reason}", path.display()));
        // Opening a pipe or a device might never end, so the kind of file is asked for first.
        let length = match path.metadata() {
            Ok(found) if found.is_file() => usize::try_from(found.len()).unwrap_or(usize::MAX),
            Ok(found) if found.is_dir() => return Err(unreadable("it is a folder".into())),
            Ok(_) => return Err(unreadable("it is not a regular file".into())),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let names = files.names_in(path.parent().unwrap_or(path));
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                // A broken link has the very name that was asked for.
                let names = names.iter().map(|other| other.to_string_lossy()).filter(|other| *other != name);
                return Err(unreadable(format!("no such file{}", did_you_mean(&name, names))));
            }
            Err(error) => return Err(unreadable(error.to_string())),
        };
        self.count(lua, files, path, length)?;
        let buffer = lua.create_buffer_with_capacity(length)?;
        let copy = |file: File| io::copy(&mut file.take(length as u64), &mut buffer.clone().cursor());
        match File::open(path).and_then(copy) {
            Ok(copied) if copied == length as u64 => Ok(buffer),
            Ok(_) => Err(unreadable("it was cut short while it was being read".into())),
            Err(error) => Err(unreadable(error.to_string())),
        }
    }

    /// Holds the run to its limit. A file that is read again is counted once.
    fn count(&self, lua: &Lua, files: &Files, path: &Path, length: usize) -> Result<()> {
        let (mut lengths, limit) = (self.0.borrow_mut(), files.scripts.limits.data_bytes.min(LARGEST_BUFFER));
        let (total, place) = (lengths.values().sum::<usize>(), scope::resolve(path));
        let added = length.saturating_sub(lengths.get(&place).copied().unwrap_or(0));
        if total.saturating_add(added) > limit {
            let with = if length > limit { "" } else { ", with those read before it," };
            let (name, limit) = (path.display(), size_text(limit));
            let message = format!("{name}{with} is larger than the limit of {limit} for a script's data files");
            return Err(fail_as(lua, Code::SizeLimit, message));
        }
        *lengths.entry(place).or_default() += added;
        state::<Budget>(lua).allow_memory(lua, added.saturating_mul(MEMORY_PER_BYTE))
    }
}

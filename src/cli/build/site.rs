//! Writes the folder of `--web`: the player's files, and the built file beside them.
//!
//! The folder may be the user's own site. So each export leaves a record of the player's files with their checksums,
//! and the next replaces or removes only a file that is still as the record has it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::player::{ESSENTIALS, MOST_BYTES, Player, TECHNIQUE};
use crate::cli::outputs::OutputGuard;
use crate::inspect::{cannot_write, write_atomically};
use crate::source::{Code, Diagnostic};

const RECORD: &str = ".jess-export";
const RECORD_HEADING: &str = "# `jess build --web` wrote these files, and may replace any that is unchanged.\n";

/// An export that is known to lose nothing.
pub struct Site {
    folder: PathBuf,
    player: Player,
    /// The lines of the record that an earlier export left, if there was one.
    earlier: Option<BTreeSet<String>>,
    /// The files of an earlier player that this one lacks.
    stale: Vec<PathBuf>,
}

impl Site {
    /// Fails if the folder holds a file of the user's that the export would replace. `outputs` gains the files that will
    /// be written or removed.
    pub fn plan(folder: PathBuf, player: Player, outputs: &mut OutputGuard) -> Result<Self, Diagnostic> {
        if folder.exists() && !folder.is_dir() {
            return Err(refusal(&folder, "it is not a folder"));
        }
        if same_file::is_same_file(&folder, &player.folder).unwrap_or(false) {
            return Err(refusal(&folder, "it is the player's own folder"));
        }
        let record = read_plain(&folder.join(RECORD)).and_then(|bytes| String::from_utf8(bytes).ok());
        let earlier =
            record.and_then(|text| Some(text.strip_prefix(RECORD_HEADING)?.lines().map(Into::into).collect()));
        let mut site = Self { folder, player, earlier, stale: Vec::new() };
        site.stale = site.stale_files();

        outputs.protect(site.player.files.keys().map(|name| site.player.folder.join(name)))?;
        for name in site.player.files.keys().map(String::as_str).chain([TECHNIQUE, RECORD]) {
            let path = site.folder.join(name);
            if path.symlink_metadata().is_ok() && !site.may_replace(name) {
                let was_exported = site.recorded_names().any(|recorded| recorded == name);
                let fault =
                    if was_exported { "has been changed since it was exported" } else { "is not from an export" };
                return Err(refusal(&site.folder, &format!("its {name} {fault}")));
            }
            outputs.claim("--web", &path)?;
        }
        site.stale.iter().try_for_each(|path| outputs.claim("--web", path))?;
        Ok(site)
    }

    /// Writes the files, and returns a line that says so.
    pub fn write(self, technique: &[u8]) -> Result<String, Diagnostic> {
        let lines: BTreeSet<_> = self.player.files.iter().map(|(name, bytes)| record_line(name, bytes)).collect();
        // An export that is cut short leaves files of both players, so the record lists both until the end.
        self.write_record(&(&lines | &self.earlier.clone().unwrap_or_default()))?;
        write_atomically(&self.folder.join(TECHNIQUE), technique)?;
        for (name, bytes) in &self.player.files {
            write_atomically(&self.folder.join(name), bytes)?;
        }
        for path in &self.stale {
            std::fs::remove_file(path).map_err(|error| cannot_write(path, &error))?;
        }
        self.write_record(&lines)?;
        let (folder, player) = (self.folder.display(), self.player.files.values().map(Vec::len).sum::<usize>());
        Ok(format!("wrote {folder}: {TECHNIQUE} of {} bytes, and the player of {player} bytes", technique.len()))
    }

    fn write_record(&self, lines: &BTreeSet<String>) -> Result<(), Diagnostic> {
        let text = lines.iter().fold(RECORD_HEADING.to_owned(), |text, line| text + line + "\n");
        write_atomically(&self.folder.join(RECORD), text.as_bytes())
    }

    fn may_replace(&self, name: &str) -> bool {
        match name {
            RECORD => self.earlier.is_some(),
            // A copy of an exported folder may have lost its hidden record.
            TECHNIQUE => {
                let is_export = self.earlier.is_some() || ESSENTIALS.iter().all(|name| self.may_replace(name));
                is_export && is_plain(&self.folder.join(name))
            }
            _ => read_plain(&self.folder.join(name))
                .is_some_and(|bytes| self.player.files.get(name) == Some(&bytes) || self.is_recorded(name, &bytes)),
        }
    }

    fn is_recorded(&self, name: &str, bytes: &[u8]) -> bool {
        self.earlier.as_ref().is_some_and(|lines| lines.contains(&record_line(name, bytes)))
    }

    fn recorded_names(&self) -> impl Iterator<Item = &str> {
        self.earlier.iter().flatten().filter_map(|line| Some(line.split_once(' ')?.1))
    }

    /// The names come from the folder and not from the record, so no record can lead outside it.
    fn stale_files(&self) -> Vec<PathBuf> {
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.retain(|name| !self.player.files.contains_key(name) && self.recorded_names().any(|it| it == name));
        names.retain(|name| read_plain(&self.folder.join(name)).is_some_and(|bytes| self.is_recorded(name, &bytes)));
        names.iter().map(|name| self.folder.join(name)).collect()
    }
}

fn record_line(name: &str, bytes: &[u8]) -> String {
    format!("{:08x} {name}", crc32fast::hash(bytes))
}

/// Whether it is a file and no link. An export makes no links, and writing through one would change another file.
fn is_plain(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|entry| entry.is_file())
}

/// The contents of a file that an export could have written.
fn read_plain(path: &Path) -> Option<Vec<u8>> {
    let could_be_ours = is_plain(path) && path.metadata().ok()?.len() <= MOST_BYTES;
    could_be_ours.then(|| std::fs::read(path).ok()).flatten()
}

fn refusal(folder: &Path, reason: &str) -> Diagnostic {
    Diagnostic::error(Code::WouldOverwrite, format!("cannot export to {}: {reason}", folder.display()))
        .with_help("give --web a new folder, or one that it has exported to before")
}

//! Finds and reads the built web player, which is a flat folder of static files.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::source::{Code, Diagnostic};

/// A folder is a player if it has these.
pub const ESSENTIALS: [&str; 2] = ["index.html", "player_bg.wasm"];
/// The built file that the page fetches.
pub const TECHNIQUE: &str = "technique.jess";

const VARIABLE: &str = "JESS_PLAYER";
const MOST_FILES: usize = 256;
pub const MOST_BYTES: u64 = 1 << 30;
const HOW_TO_GET: &str = "the release archive has one, in the folder `player` beside jess. In a checkout, \
    `examples/web/build-player DIR` builds one. Name it with --player DIR, or set JESS_PLAYER";

pub struct Player {
    pub folder: PathBuf,
    /// The contents of its files, by their names.
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Player {
    /// The one that `--player` names, or else the variable, or else the one beside the binary.
    pub fn find(flag: Option<PathBuf>) -> Result<Self, Diagnostic> {
        let variable = || std::env::var_os(VARIABLE).filter(|value| !value.is_empty());
        let named = flag.map(|folder| ("--player", folder)).or_else(|| Some((VARIABLE, variable()?.into())));
        let missing = |message: String| Diagnostic::error(Code::CannotRead, message).with_help(HOW_TO_GET);
        let (whose, folder) = named
            .or_else(|| Some(("the folder", beside_binary().filter(|folder| folder.exists())?)))
            .ok_or_else(|| missing("--web needs the web player, and none was found".into()))?;
        if let Some(name) = ESSENTIALS.iter().find(|name| !folder.join(name).is_file()) {
            let fault = if folder.is_dir() { format!("it has no {name}") } else { "there is no such folder".into() };
            return Err(missing(format!("{whose} {} is not a web player: {fault}", folder.display())));
        }
        Self::read(folder)
    }

    fn read(folder: PathBuf) -> Result<Self, Diagnostic> {
        let names = names(&folder).map_err(|error| cannot_read(&folder, &error))?;
        let size = |name: &String| folder.join(name).metadata().map_or(0, |file| file.len());
        if names.len() > MOST_FILES || names.iter().map(size).sum::<u64>() > MOST_BYTES {
            let limit = format!("the limit of {MOST_FILES} files and {} GiB", MOST_BYTES >> 30);
            let message = format!("the web player in {} is past {limit}", folder.display());
            return Err(Diagnostic::error(Code::SizeLimit, message));
        }
        let read = |name: String| {
            let path = folder.join(&name);
            Ok((name, std::fs::read(&path).map_err(|error| cannot_read(&path, &error))?))
        };
        Ok(Self { files: names.into_iter().map(read).collect::<Result<_, Diagnostic>>()?, folder })
    }
}

/// The binary may have been reached through a link, as from a folder on the `PATH`.
fn beside_binary() -> Option<PathBuf> {
    let binary = std::env::current_exe().ok()?;
    Some(binary.canonicalize().unwrap_or(binary).with_file_name("player"))
}

/// The files of a player. An exported folder may serve as one, so its technique and its hidden record are left out.
fn names(folder: &Path) -> io::Result<Vec<String>> {
    let entries = folder.read_dir()?.collect::<io::Result<Vec<_>>>()?;
    let names = entries.into_iter().filter_map(|entry| entry.file_name().into_string().ok());
    Ok(names.filter(|name| !name.starts_with('.') && name != TECHNIQUE && folder.join(name).is_file()).collect())
}

fn cannot_read(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(Code::CannotRead, format!("cannot read {}: {error}", path.display()))
}

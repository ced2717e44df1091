//! Where a technique's named presets are kept.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::paths::FOLDER_EXTENSION;
use crate::source::{Code, Diagnostic};

const MOST_LISTED: usize = 1000;
const LONGEST_NAME: usize = 60;
/// Windows refuses these in a file's name, and presets are shared between systems.
const FORBIDDEN: &str = r#"/\:*?"<>|"#;

/// The folder of one technique's presets. It need not exist.
#[derive(Debug)]
pub struct Shelf {
    pub folder: PathBuf,
}

impl Shelf {
    /// `glow.jsl` has `glow.presets` beside it. A built-in has a folder among the user's own configuration.
    pub fn of(technique: &Path) -> Option<Self> {
        let Ok(builtin) = technique.strip_prefix("@jess") else {
            return Some(Self { folder: technique.with_extension(FOLDER_EXTENSION) });
        };
        let module = builtin.with_extension("");
        let name = module.iter().rfind(|part| *part != "init")?;
        Some(Self { folder: etcetera::choose_base_strategy().ok()?.config_dir().join("jess/presets").join(name) })
    }

    /// The files of its presets, by name.
    pub fn list(&self) -> Vec<PathBuf> {
        let is_preset = |path: &PathBuf| is_toml(path) && !name_of(path).starts_with('.') && path.is_file();
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).filter(is_preset).take(MOST_LISTED).collect();
        paths.sort_by_cached_key(|path| name_of(path).to_lowercase());
        paths
    }

    /// The file for the preset of this name, whether or not there is one.
    pub fn path(&self, name: &str) -> Result<PathBuf, Diagnostic> {
        let name = name.trim();
        let name = name.strip_suffix(".toml").unwrap_or(name);
        let fault = if name.is_empty() || name.starts_with('.') {
            "cannot be empty, or start with a dot".to_owned()
        } else if name.chars().count() > LONGEST_NAME {
            format!("may have at most {LONGEST_NAME} letters")
        } else if name.contains(|letter: char| letter.is_control() || FORBIDDEN.contains(letter)) {
            format!("is its file's too, so it cannot have any of {FORBIDDEN}")
        } else {
            let known = self.list().into_iter().find(|path| name_of(path) == name);
            return Ok(known.unwrap_or_else(|| self.folder.join(format!("{name}.toml"))));
        };
        Err(Diagnostic::error(Code::Preset, format!("a preset's name {fault}")))
    }
}

/// What the preset in a file is called.
pub fn name_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether a file has the extension of a preset.
pub fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

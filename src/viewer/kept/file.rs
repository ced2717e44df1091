//! The file that keeps one technique's state. Every later release has to read what this one writes.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};

use crate::inspect::write_atomically;
use crate::load::Recipe;
use crate::source::Diagnostic;
use crate::source::scope::resolve;

const VERSION: u64 = 1;
const LARGEST_FILE: u64 = 16 << 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct State {
    /// The technique and its extensions. They tell a person whose file it is.
    pub technique: Vec<String>,
    /// What has been set, by its full name.
    pub settings: BTreeMap<String, Setting>,
    /// How each scene was looked at, the latest first.
    pub scenes: Vec<Stage>,
    pub panels: Layout,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Setting {
    /// The value, as `--set` takes it.
    pub value: String,
    /// A parameter's type. An option or a texture has none.
    #[serde(rename = "type")]
    pub ty: Option<String>,
    pub default: Option<SeenDefault>,
    /// Whether a preset gave an option this value. A path that the user typed lets the script read that file, and
    /// one from a preset must not come to count as typed by being kept.
    #[serde(default, rename = "fromPreset")]
    pub is_from_preset: bool,
}

/// A default as it was last seen. One that differs has been edited, unless its file is the same and the
/// circumstances are not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SeenDefault {
    pub value: String,
    /// The options that were set, and what the script was told of the device and the viewport.
    pub circumstances: String,
    /// A checksum of the text of the file that declares it.
    pub source: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Stage {
    /// The model's whole path, or none for the built-in scene.
    pub file: Option<String>,
    /// It is `None` while the camera frames the scene as it does at first.
    pub camera: Option<Camera>,
    pub hidden: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Camera {
    pub eye: [f64; 3],
    pub look_at: [f64; 3],
    pub fov: f32,
}

/// How the panels are arranged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    #[serde(rename = "shown")]
    pub is_shown: bool,
    pub tab: String,
    /// The width of the tabs, in points.
    pub width: f32,
    /// How much larger than usual the panels are drawn.
    pub scale: f32,
    /// Whether the camera flies, and how fast.
    pub flies: bool,
    pub speed: f32,
}

impl Default for Layout {
    fn default() -> Self {
        Self { is_shown: true, tab: "Parameters".to_owned(), width: 400.0, scale: 1.0, flies: false, speed: 1.0 }
    }
}

/// Why a file could not be used.
#[derive(Debug, PartialEq)]
pub(super) enum Unusable {
    /// It says what is wrong with the contents.
    Damaged(String),
    /// It may be good, so it is left alone.
    Unreadable(String),
}

/// The folder where `jess view` keeps each technique's state for this user, if the user has a home.
pub fn user_state_folder() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    Some(folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("jess").join("viewer"))
}

/// The names that tell a technique from any other, wherever the viewer was started and however they were spelled.
pub(super) fn identity(recipe: &Recipe) -> Option<Vec<String>> {
    let name = |path: &Path| match path.starts_with("@jess") {
        true => path.to_string_lossy().replace('\\', "/"),
        false => resolve(path).to_string_lossy().into_owned(),
    };
    let extensions = recipe.extensions.iter().map(PathBuf::as_path);
    Some([recipe.source.path()?].into_iter().chain(extensions).map(name).collect())
}

pub(super) fn file_name(identity: &[String]) -> String {
    let stem = Path::new(&identity[0]).file_stem().unwrap_or_default().to_string_lossy();
    let plain: String = stem.chars().filter(char::is_ascii_alphanumeric).take(40).collect();
    format!("{plain}-{:08x}.json", crc32fast::hash(identity.join("\n").as_bytes()))
}

impl State {
    /// A file that does not exist is an empty state.
    pub fn read(path: &Path) -> Result<Self, Unusable> {
        let mut bytes = Vec::new();
        match std::fs::File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(Unusable::Unreadable(error.to_string())),
            Ok(length) if length as u64 > LARGEST_FILE => Err(Unusable::Damaged("it is over 16 MiB".to_owned())),
            Ok(_) => Self::parse(&encoding_rs::UTF_8.decode(&bytes).0),
        }
    }

    fn parse(text: &str) -> Result<Self, Unusable> {
        #[derive(Deserialize)]
        struct Header {
            version: u64,
        }
        let damaged = |error: serde_json::Error| Unusable::Damaged(error.to_string());
        let Header { version } = serde_json::from_str(text).map_err(damaged)?;
        if version > VERSION {
            return Err(Unusable::Unreadable(format!("a newer jess wrote it, in version {version} of the format")));
        }
        let state: Self = serde_json::from_str(text).map_err(damaged)?;
        let Layout { width, scale, speed, .. } = state.panels;
        // The scale has egui's own range.
        let is_sane = (1.0..=1e5).contains(&width) && (0.2..=5.0).contains(&scale) && (1e-3..=1e3).contains(&speed);
        if is_sane { Ok(state) } else { Err(Unusable::Damaged("a number under \"panels\" is out of range".to_owned())) }
    }

    pub fn write(&self, path: &Path) -> Result<(), Diagnostic> {
        #[derive(Serialize)]
        struct Versioned<'a> {
            version: u64,
            #[serde(flatten)]
            state: &'a State,
        }
        let json = serde_json::to_vec_pretty(&Versioned { version: VERSION, state: self });
        write_atomically(path, &json.map_err(|error| Diagnostic::bug(error.to_string()))?)
    }
}

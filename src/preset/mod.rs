//! Presets: settings, a scene and a camera, kept in a TOML file.
//!
//! A preset says what the flags of a command would, and holds nothing of the technique. So a name in it is checked
//! only when a technique is built with it, and each setting keeps its place in the file for that error.
//!
//! `script` keeps a tuned value in the other way: it writes the value into its script, as the default.
//!
//! Users keep their presets. Whatever a version 1 file means, it has to mean in every later release.

// The viewer uses only a part of this folder. The commands use the rest.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

mod combine;
mod paths;
mod read;
mod script;
mod shelf;
mod trial;
mod write;

use std::collections::{BTreeMap, BTreeSet};

pub use script::write_default;
pub use shelf::{Shelf, is_toml, name_of};
pub use trial::Trial;

use crate::host::{Host, Staging};
use crate::load::note::Note;
use crate::load::settings::Kind;
use crate::source::{Diagnostic, SourceOrigin};

/// The newest version of the format, which is the one that is written.
const VERSION: i64 = 1;

/// What `file` in `[scene]` calls the built-in scene.
const BUILTIN_SCENE: &str = "@jess/scene";

/// Settings, a scene and a camera.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Preset {
    /// Names and values as `--set` takes them. In a preset that was read, a texture's path starts from its folder.
    pub settings: Vec<(String, String)>,
    /// The scene and the camera, unless it says nothing of either.
    pub staging: Option<Staging>,
    /// The names of the settings that are known to be paths from the working folder.
    pub(crate) textures: BTreeSet<String>,
    /// The shorter names that are known to stand for its settings, each with the full name.
    pub(crate) tails: BTreeMap<String, String>,
    /// One for each setting that was read from a file.
    pub(crate) notes: Vec<Note>,
    pub(crate) unsaid: Unsaid,
    /// Where the scene's file is named.
    pub(crate) scene_origin: Option<SourceOrigin>,
    /// Why the scene's file may not be read. That matters only if no flag names another.
    pub(crate) scene_refusal: Option<Diagnostic>,
}

/// The parts of the staging that a file leaves out, and that therefore stay as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Unsaid {
    /// The model.
    file: bool,
    /// The whole of `[scene]`.
    scene: bool,
    camera: bool,
}

impl Preset {
    /// What is set in a host, with its scene and its camera as they stand now.
    pub fn of(host: &Host) -> Self {
        let mut settings = host.settings();
        settings.sort_by(|a, b| a.0.cmp(&b.0));
        let staging = host.staging();
        // A built file's own scene has no path to name it by.
        let unsaid = Unsaid { file: staging.follows_technique(), ..Unsaid::default() };
        let mut preset = Self { staging: Some(staging), unsaid, ..Self::default() };
        for (name, kind) in settings.iter().filter_map(|(name, _)| host.find_setting(name)) {
            preset.textures.extend((kind == Kind::Texture).then(|| name.to_owned()));
            let tails = name.match_indices('/').map(|(slash, _)| &name[slash + 1..]);
            let own = tails.filter(|tail| host.find_setting(tail).is_some_and(|(found, _)| found == name));
            preset.tails.extend(own.map(|tail| (tail.to_owned(), name.to_owned())));
        }
        Self { settings, ..preset }
    }
}

use std::path::PathBuf;

use super::Source;
use super::note::Note;
use crate::render::TargetFormat;
use crate::technique::{Capture, CompileOptions};

/// Everything that decides which plan runs, apart from the device.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recipe {
    /// The technique.
    pub source: Source,
    /// Scripts to include after it, as `--with` names them.
    pub extensions: Vec<PathBuf>,
    /// Names and values of parameters, options and texture slots, as `--set` takes them.
    pub settings: Vec<(String, String)>,
    /// The viewport, which answers `graph:viewportAtLeast`. A host's frames update it.
    pub size: [u32; 2],
    /// The format of `output`. With `None`, a host follows the texture of each frame.
    pub output: Option<TargetFormat>,
    /// Turns aliasing and fusion off.
    pub plain: bool,
    /// Whether fullscreen passes run as compute where they can. With `None`, a host measures the
    /// adapter, and a loader leaves them as they are.
    pub compute: Option<bool>,
    /// Lets the last pass run as compute too. Output textures then need the `STORAGE_BINDING` usage
    /// or, if their format is sRGB, `COPY_DST`. The host's own has them.
    pub storage_output: bool,
    /// The resources to keep for reading once a frame has ended.
    pub captures: Vec<Capture>,
    /// Folders outside its project that the script may read from, as `--allow-read` names them.
    pub allow_read: Vec<PathBuf>,
    /// The file that `--preset` named.
    pub(crate) preset: Option<PathBuf>,
    /// What is known of the settings that come from a preset.
    pub(crate) notes: Vec<Note>,
}

impl Recipe {
    /// A source as its author wrote it, at 1280x720.
    pub fn new(source: impl Into<Source>) -> Self {
        Self {
            source: source.into(),
            extensions: Vec::new(),
            settings: Vec::new(),
            size: [1280, 720],
            output: None,
            plain: false,
            compute: None,
            storage_output: false,
            captures: Vec::new(),
            allow_read: Vec::new(),
            preset: None,
            notes: Vec::new(),
        }
    }

    /// The note on a setting, if it comes from a preset.
    pub(crate) fn note(&self, setting: &(String, String)) -> Option<&Note> {
        self.notes.iter().find(|note| note.setting == *setting)
    }

    pub(crate) fn compile_options(&self) -> CompileOptions {
        let Self { plain, compute, storage_output, .. } = *self;
        CompileOptions { plain, compute: compute.unwrap_or(false), storage_output, captures: self.captures.clone() }
    }
}

impl<S: Into<Source>> From<S> for Recipe {
    fn from(source: S) -> Self {
        Self::new(source)
    }
}

//! What a recipe knows of a setting that comes from a preset.

use crate::source::{Diagnostic, SourceOrigin};

/// Where a setting was written, and how it is to be taken.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Note {
    /// The name and the value, as they stand in the recipe.
    pub setting: (String, String),
    pub origin: Option<SourceOrigin>,
    /// The value as a path from the working folder, or why that file may not be read. Only the technique can tell a
    /// texture from an option that takes text, so this is used only if the name turns out to be a texture's.
    pub file: Result<String, Diagnostic>,
    pub unknown: Unknown,
}

/// What becomes of a setting that names nothing in the technique, or whose value does not suit its parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "viewer"), allow(dead_code))]
pub enum Unknown {
    /// It is an error.
    Refuse,
    /// It is left out, with a warning.
    Skip,
    /// It is left out silently.
    Ignore,
}

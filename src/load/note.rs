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
    /// Whether it is left out with a warning if it names nothing, or if its value does not suit its parameter.
    pub is_optional: bool,
}

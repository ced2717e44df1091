//! What a technique asks while it is built. The answers decide which passes it has, so plans are cached by them.

use std::fmt;

use super::request::Request;
use crate::source::{SourceOrigin, did_you_mean, has_tail};

/// Something that a script asked, with the answer it got.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Question {
    /// `graph:option`.
    Option(ScriptOption),
    /// `graph:supports`.
    Supports {
        /// The feature's WebGPU name.
        feature: String,
        /// Whether the device has it.
        answer: bool,
    },
    /// `graph:viewportAtLeast`.
    ViewportAtLeast {
        /// The height in pixels.
        height: u32,
        /// Whether the viewport is that tall.
        answer: bool,
    },
    /// `render.sceneUses`.
    SceneUses {
        /// The feature's name.
        feature: String,
        /// Whether the scene uses it.
        answer: bool,
    },
}

impl Question {
    /// Whether `request` gives the same answer. If that is so for all of a run's questions, the script need not run
    /// again for that request.
    pub fn holds(&self, request: &Request) -> bool {
        match self {
            Self::Option(option) => option.answer(request).is_ok_and(|value| value == option.value),
            Self::Supports { feature, answer } => request.capabilities.features.contains(feature) == *answer,
            Self::ViewportAtLeast { height, answer } => (request.viewport_height >= *height) == *answer,
            Self::SceneUses { feature, answer } => request.scene.has(feature) == *answer,
        }
    }

    pub(super) fn option(&self) -> Option<&ScriptOption> {
        if let Self::Option(option) = self { Some(option) } else { None }
    }
}

/// An option that a script declared.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScriptOption {
    /// Its full name, with its scopes.
    pub name: String,
    /// Its value where nothing sets it. Every value it takes has this one's type.
    pub default: OptionValue,
    /// The values it can take. With none, it can take any.
    pub choices: Vec<OptionValue>,
    /// The value it had in this run.
    pub value: OptionValue,
    /// Where it was declared.
    #[doc(hidden)]
    pub origin: SourceOrigin,
    /// A setting may name an option by a tail of its name, such as `radius` for `bloom/radius`. These tails are the
    /// whole names of other options, so a setting with one of them is not for this option.
    pub(super) taken_tails: Vec<String>,
}

impl ScriptOption {
    /// The value that a request gives it: that of the last setting to name it, or else its default.
    pub(super) fn answer(&self, request: &Request) -> Result<OptionValue, String> {
        let Some((_, text)) = request.settings.iter().rfind(|(tail, _)| self.is_named(tail)) else {
            return Ok(self.default.clone());
        };
        let value =
            self.default.parse_like(text).filter(|value| self.choices.is_empty() || self.choices.contains(value));
        value.ok_or_else(|| {
            let choices: Vec<_> = self.choices.iter().map(OptionValue::to_string).collect();
            let expected = match self.default {
                OptionValue::Bool(_) => "true or false".to_owned(),
                _ if choices.is_empty() => "a number".to_owned(),
                _ => format!("one of {}", choices.join(", ")),
            };
            format!("option \"{}\" must be {expected}, not \"{text}\"{}", self.name, did_you_mean(text, choices))
        })
    }

    /// Where the setting that answers it was written, if that was in a file.
    pub(super) fn setting_origin(&self, request: &Request) -> Option<SourceOrigin> {
        let position = request.settings.iter().rposition(|(tail, _)| self.is_named(tail))?;
        request.setting_origins.get(position)?.clone()
    }

    /// Gives up each tail of its name that is the whole name of another option. `names` holds all options, sorted.
    pub(super) fn yield_tails_to(&mut self, names: &[String]) {
        let tails = self.name.match_indices('/').map(|(slash, _)| self.name[slash + 1..].to_owned());
        self.taken_tails = tails.filter(|tail| names.binary_search(tail).is_ok()).collect();
    }

    /// Whether a setting with the name `tail` is for this option.
    pub(super) fn is_named(&self, tail: &str) -> bool {
        has_tail(&self.name, tail) && !self.taken_tails.iter().any(|taken| taken == tail)
    }
}

/// The value of an option. It prints as `--set` takes it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum OptionValue {
    /// A Luau boolean.
    Bool(bool),
    /// A finite Luau number.
    Number(f64),
    /// A Luau string.
    Text(String),
}

impl OptionValue {
    /// Reads a value of this one's type.
    pub(crate) fn parse_like(&self, text: &str) -> Option<Self> {
        match (self, text) {
            (Self::Bool(_), "true" | "on" | "1") => Some(Self::Bool(true)),
            (Self::Bool(_), "false" | "off" | "0") => Some(Self::Bool(false)),
            (Self::Bool(_), _) => None,
            (Self::Number(_), _) => text.parse().ok().filter(|number: &f64| number.is_finite()).map(Self::Number),
            (Self::Text(_), _) => Some(Self::Text(text.to_owned())),
        }
    }
}

impl fmt::Display for OptionValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Number(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
        }
    }
}

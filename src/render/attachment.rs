use std::fmt;
use std::hash::{Hash, Hasher};

use super::TargetFormat;

/// What an attachment is cleared to. It has to fit the target's format.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClearValue {
    /// For float and normalised formats.
    Color([f32; 4]),
    /// For integer formats; every channel gets it.
    Uint(u32),
    /// For depth formats, within `0.0..=1.0`. Stencil clears to zero with it.
    Depth(f32),
}

impl ClearValue {
    /// Zero, or the far plane for a depth format.
    pub fn default_for(format: TargetFormat) -> Self {
        match format {
            _ if format.is_depth() => Self::Depth(1.0),
            _ if format.is_uint() => Self::Uint(0),
            _ => Self::Color([0.0; 4]),
        }
    }

    /// Whether a target of that format can be cleared to it.
    pub(crate) fn fits(self, format: TargetFormat) -> bool {
        match self {
            Self::Color(color) => !format.is_depth() && !format.is_uint() && color.iter().all(|c| c.is_finite()),
            Self::Uint(_) => format.is_uint(),
            Self::Depth(depth) => format.is_depth() && (0.0..=1.0).contains(&depth),
        }
    }
}

impl Hash for ClearValue {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Color(color) => color.map(f32::to_bits).hash(state),
            Self::Uint(value) => value.hash(state),
            Self::Depth(depth) => depth.to_bits().hash(state),
        }
    }
}

impl fmt::Display for ClearValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Color([red, green, blue, alpha]) => write!(f, "the colour {red}, {green}, {blue}, {alpha}"),
            Self::Uint(value) => write!(f, "the integer {value}"),
            Self::Depth(depth) => write!(f, "the depth {depth}"),
        }
    }
}

/// What an attachment holds when its pass starts.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum LoadOp {
    /// One value everywhere.
    Clear(ClearValue),
    /// What the previous writer stored.
    Load,
    /// Anything: the pass replaces it.
    DontCare,
}

/// What becomes of an attachment when its pass ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum StoreOp {
    /// Later passes may read or load it.
    #[default]
    Store,
    /// Nothing may read or load it.
    Discard,
}

/// How texels, and mips, are blended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// By distance.
    #[default]
    Linear,
    /// Not at all.
    Nearest,
}

/// What lies outside `0..1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The edge texel.
    #[default]
    Clamp,
    /// The texture again.
    Repeat,
    /// The texture again, flipped each time.
    Mirror,
}

/// A test of a new value against a stored one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Compare {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

/// How a texture is sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// Between texels and between mips.
    pub filter: Filter,
    /// For each axis.
    pub wrap: [Wrap; 3],
    /// Makes it a comparison sampler, for depth textures.
    pub compare: Option<Compare>,
    /// From 1 to 16. Above 1 it needs a linear filter.
    pub anisotropy: u16,
}

impl Sampler {
    /// The same, with no filtering.
    pub(crate) fn nearest(self) -> Self {
        Self { filter: Filter::Nearest, anisotropy: 1, ..self }
    }
}

impl Default for Sampler {
    fn default() -> Self {
        Self { filter: Filter::Linear, wrap: [Wrap::Clamp; 3], compare: None, anisotropy: 1 }
    }
}

//! The fixed-function choices of a raster pass.

use std::hash::{Hash, Hasher};

use crate::shader::{Compare, Formula};

/// How a fragment's colour joins what its target holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Blend {
    /// Over, by the fragment's alpha.
    Alpha,
    /// Over, for a colour already multiplied by its alpha.
    Premultiplied,
    /// The sum, in all four channels.
    Add,
    /// The product, in all four channels.
    Multiply,
    /// The lesser, in each of the four channels.
    Min,
    /// The greater, in each of the four channels.
    Max,
    /// Any other.
    Equations {
        /// For red, green and blue.
        color: BlendEquation,
        /// For alpha.
        alpha: BlendEquation,
    },
}

impl Blend {
    /// Its equations, for colour and for alpha.
    pub(crate) fn equations(self) -> (BlendEquation, BlendEquation) {
        use BlendFactor::{Destination, One, OneMinusSourceAlpha, SourceAlpha, Zero};
        let sum = |source, destination| BlendEquation { source, destination, operation: BlendOperation::Add };
        let both = |equation| (equation, equation);
        match self {
            Self::Alpha => (sum(SourceAlpha, OneMinusSourceAlpha), sum(One, OneMinusSourceAlpha)),
            Self::Premultiplied => both(sum(One, OneMinusSourceAlpha)),
            Self::Add => both(sum(One, One)),
            Self::Multiply => both(sum(Destination, Zero)),
            Self::Min => both(BlendEquation { operation: BlendOperation::Min, ..sum(One, One) }),
            Self::Max => both(BlendEquation { operation: BlendOperation::Max, ..sum(One, One) }),
            Self::Equations { color, alpha } => (color, alpha),
        }
    }

    /// Whether a fragment's colour depends on its alpha, which it then needs even for a target that has none.
    pub(crate) fn reads_alpha(self) -> bool {
        use BlendFactor::{OneMinusSourceAlpha, SourceAlpha, SourceAlphaSaturated};
        match self {
            Self::Alpha | Self::Premultiplied => true,
            Self::Add | Self::Multiply | Self::Min | Self::Max => false,
            Self::Equations { color, .. } => [color.source, color.destination]
                .iter()
                .any(|factor| matches!(factor, SourceAlpha | OneMinusSourceAlpha | SourceAlphaSaturated)),
        }
    }
}

/// Joins the fragment, times one factor, with what the target holds, times another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BlendEquation {
    /// What the fragment is multiplied by.
    pub source: BlendFactor,
    /// What the target's value is multiplied by.
    pub destination: BlendFactor,
    /// How the two products join.
    pub operation: BlendOperation,
}

/// A factor of a [`BlendEquation`]. The source is the fragment, and the destination is what the target holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum BlendFactor {
    Zero,
    #[default]
    One,
    Source,
    OneMinusSource,
    SourceAlpha,
    OneMinusSourceAlpha,
    Destination,
    OneMinusDestination,
    DestinationAlpha,
    OneMinusDestinationAlpha,
    SourceAlphaSaturated,
}

/// How the two sides of a [`BlendEquation`] join.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlendOperation {
    /// Their sum.
    #[default]
    Add,
    /// The source minus the destination.
    Subtract,
    /// The destination minus the source.
    ReverseSubtract,
    /// The lesser. The factors do not apply.
    Min,
    /// The greater. The factors do not apply.
    Max,
}

impl BlendOperation {
    /// Whether an equation's factors apply.
    #[cfg(any(feature = "lua", feature = "gpu"))]
    pub(crate) fn has_factors(self) -> bool {
        !matches!(self, Self::Min | Self::Max)
    }
}

/// Which faces are dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cull {
    /// Back faces, unless the material is double-sided. Outside mesh passes, none.
    #[default]
    Material,
    /// Back faces.
    Back,
    /// Front faces.
    Front,
    /// None.
    None,
}

/// Which of the scene's objects a mesh pass draws.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DrawSet {
    /// Those with opaque and masked materials.
    #[default]
    Opaque,
    /// Those with blended materials, back to front.
    Blend,
    /// The selected ones.
    Selected,
    /// The opaque ones, then the blended ones.
    All,
}

/// How vertices join into primitives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Topology {
    #[default]
    Triangles,
    TriangleStrip,
    Lines,
    LineStrip,
    Points,
}

/// What happens to a stencil value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum StencilOp {
    #[default]
    Keep,
    Zero,
    Replace,
    Invert,
    Increment,
    Decrement,
    IncrementWrap,
    DecrementWrap,
}

/// The stencil test and its updates, for both faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Stencil {
    /// Tests `reference` against the stored value.
    pub compare: Compare,
    /// What is compared, and what `Replace` writes.
    pub reference: u8,
    /// When both tests pass.
    pub pass: StencilOp,
    /// When the stencil test fails.
    pub fail: StencilOp,
    /// When only the depth test fails.
    pub depth_fail: StencilOp,
    /// The bits compared.
    pub read_mask: u8,
    /// The bits written.
    pub write_mask: u8,
}

impl Default for Stencil {
    fn default() -> Self {
        let keep = StencilOp::Keep;
        Self {
            compare: Compare::Always,
            reference: 0,
            pass: keep,
            fail: keep,
            depth_fail: keep,
            read_mask: 255,
            write_mask: 255,
        }
    }
}

impl Stencil {
    /// Whether it can change a stored value.
    pub fn writes(&self) -> bool {
        self.write_mask != 0 && [self.pass, self.fail, self.depth_fail] != [StencilOp::Keep; 3]
    }
}

/// What a raster pass chooses beside its attachments.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RasterState {
    /// Which faces are dropped.
    pub cull: Cull,
    /// Whether fragments that pass the depth test write their depth.
    pub depth_write: bool,
    /// The depth test.
    pub depth_compare: Compare,
    /// Added to depth, in units of the format's precision.
    pub depth_bias: i32,
    /// Added to depth, times the triangle's slope.
    pub depth_slope_bias: f32,
    /// The stencil test, for a depth target that has stencil bits.
    pub stencil: Option<Stencil>,
    /// Whether the first output's alpha decides how many samples are covered.
    pub alpha_to_coverage: bool,
    /// Whether triangles are drawn as their edges.
    pub wireframe: bool,
}

impl Hash for RasterState {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self {
            cull,
            depth_write,
            depth_compare,
            depth_bias,
            depth_slope_bias,
            stencil,
            alpha_to_coverage,
            wireframe,
        } = self;
        (cull, depth_write, depth_compare, depth_bias, depth_slope_bias.to_bits()).hash(state);
        (stencil, alpha_to_coverage, wireframe).hash(state);
    }
}

impl Default for RasterState {
    fn default() -> Self {
        Self {
            cull: Cull::Material,
            depth_write: true,
            depth_compare: Compare::LessEqual,
            depth_bias: 0,
            depth_slope_bias: 0.0,
            stencil: None,
            alpha_to_coverage: false,
            wireframe: false,
        }
    }
}

/// A camera of a pass's own. The CPU evaluates it once a frame, so the pass is culled against it.
#[derive(Clone, Debug, PartialEq)]
pub struct PassCamera {
    /// A Mat4f from world space to view space.
    pub view: Formula,
    /// A Mat4f from view space to clip space.
    pub projection: Formula,
}

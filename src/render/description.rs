//! Descriptions of targets and buffers.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::TargetFormat;

/// The mips of a full chain that follows the viewport. They reach one texel from any side under 32,768.
const VIEWPORT_MIPS: u32 = 15;

/// The width and height of a target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum TargetSize {
    /// The viewport times a scale.
    Viewport(f32),
    /// A width and a height in pixels.
    Absolute(u32, u32),
    /// One texel for each square of this many pixels, whole or not, in the viewport times a scale.
    Tiles(f32, u32),
    /// The size of one mip of a target that follows the viewport: its scale, its tile and the mip. Halving rounds down.
    Mip(f32, u32, u32),
}

impl TargetSize {
    /// The size in pixels: rounded to the nearest, and never below one.
    pub fn resolve(self, viewport: [u32; 2]) -> [u32; 2] {
        match self {
            // One f32 product, so that a shader can work out the same size from the viewport's.
            Self::Viewport(scale) => viewport.map(|side| ((side as f32 * scale).round() as u32).max(1)),
            Self::Absolute(width, height) => [width, height],
            Self::Tiles(scale, tile) => Self::Viewport(scale).resolve(viewport).map(|side| side.div_ceil(tile.max(1))),
            Self::Mip(scale, tile, mip) => {
                Self::Tiles(scale, tile).resolve(viewport).map(|side| side.checked_shr(mip).unwrap_or(0).max(1))
            }
        }
    }

    /// The size that has one texel for each square of `tile` texels of this one, rounded up.
    #[must_use]
    pub fn in_tiles(self, tile: u32) -> Self {
        match self {
            _ if tile <= 1 => self,
            Self::Viewport(scale) => Self::Tiles(scale, tile),
            Self::Absolute(width, height) => Self::Absolute(width.div_ceil(tile), height.div_ceil(tile)),
            Self::Tiles(scale, inner) => Self::Tiles(scale, inner.saturating_mul(tile)),
            // This may be a texel larger than it need be, but it covers the mip.
            Self::Mip(scale, inner, mip) => Self::Tiles(scale, inner).in_tiles(1 << mip.min(31)).in_tiles(tile),
        }
    }

    /// Whether it changes with the viewport.
    pub fn follows_viewport(self) -> bool {
        !matches!(self, Self::Absolute(..))
    }
}

impl Hash for TargetSize {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Viewport(scale) => scale.to_bits().hash(state),
            Self::Absolute(width, height) => (width, height).hash(state),
            Self::Tiles(scale, tile) => (scale.to_bits(), tile).hash(state),
            Self::Mip(scale, tile, mip) => (scale.to_bits(), tile, mip).hash(state),
        }
    }
}

impl fmt::Display for TargetSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Viewport(1.0) => f.pad("viewport"),
            Self::Viewport(scale) => f.pad(&format!("viewport*{scale}")),
            Self::Absolute(width, height) => f.pad(&format!("{width}x{height}")),
            Self::Tiles(scale, tile) => f.pad(&format!("{}/{tile}", Self::Viewport(scale))),
            Self::Mip(scale, tile, mip) => f.pad(&format!("{}>>{mip}", Self::Viewport(scale).in_tiles(tile))),
        }
    }
}

/// What a target has beyond width and height.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TargetShape {
    /// One image.
    #[default]
    Flat,
    /// This many layers.
    Array(u32),
    /// Six square layers: +X, -X, +Y, -Y, +Z, -Z.
    Cube,
    /// A 3D texture this deep.
    Volume(u32),
}

impl TargetShape {
    /// The number of layers, or a volume's depth.
    pub fn depth(self) -> u32 {
        match self {
            Self::Flat => 1,
            Self::Cube => 6,
            Self::Array(depth) | Self::Volume(depth) => depth,
        }
    }
}

/// All that decides a target's memory. Only equal descriptions share it.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
#[non_exhaustive]
pub struct TargetDescription {
    /// The pixel format.
    pub format: TargetFormat,
    /// The size of mip 0.
    pub size: TargetSize,
    /// Layers, faces or depth.
    pub shape: TargetShape,
    /// The number of mips, from 1.
    pub mips: u32,
    /// Samples a pixel, from 1.
    pub samples: u32,
    /// The most mips of any target that is attached beside it, whose least size it has to share.
    pub(crate) neighbor_mips: u32,
    /// Whether its mips go down to one texel. If it follows the viewport, `mips` is then enough for any viewport. Those
    /// that a viewport has no room for are single texels, which only a part that names them reaches.
    pub(crate) full_mips: bool,
}

impl TargetDescription {
    /// A flat target with one mip and one sample.
    pub fn new(format: TargetFormat, size: TargetSize) -> Self {
        Self { format, size, shape: TargetShape::Flat, mips: 1, samples: 1, neighbor_mips: 1, full_mips: false }
    }

    /// The same, with mips down to one texel at whatever size it has.
    #[must_use]
    pub fn with_full_mips(self) -> Self {
        let depth = if let TargetShape::Volume(depth) = self.shape { depth } else { 1 };
        let mips = match self.size {
            TargetSize::Absolute(width, height) => width.max(height).max(depth).max(1).ilog2() + 1,
            _ => VIEWPORT_MIPS,
        };
        Self { mips, full_mips: true, ..self }
    }

    /// The same, with this many mips.
    #[must_use]
    pub fn with_mips(self, mips: u32) -> Self {
        Self { mips, full_mips: false, ..self }
    }

    /// Whether the viewport decides how many mips a shader sees of it.
    pub(crate) fn has_varying_mips(&self) -> bool {
        self.full_mips && self.size.follows_viewport()
    }

    /// The mips that it grows to make room for, if it follows the viewport.
    pub(crate) fn least_mips(&self) -> u32 {
        if self.full_mips { 1 } else { self.mips }
    }

    /// Width, height and layers (or depth) of a mip. A target that follows the viewport never
    /// shrinks below what its mips need.
    pub fn extent(&self, viewport: [u32; 2], mip: u32) -> [u32; 3] {
        let [mut width, height] = self.size.resolve(viewport);
        let needed = self.least_side();
        if self.size.follows_viewport() && width.max(height) < needed {
            width = needed;
        }
        let halve = |side: u32| side.checked_shr(mip).unwrap_or(0).max(1);
        let depth = match self.shape {
            TargetShape::Volume(depth) => halve(depth),
            shape => shape.depth(),
        };
        [halve(width), halve(height), depth]
    }

    /// The same, with the linear format that has the same bytes.
    pub(crate) fn without_srgb(self) -> Self {
        let format = match self.format {
            TargetFormat::Rgba8UnormSrgb => TargetFormat::Rgba8Unorm,
            TargetFormat::Bgra8UnormSrgb => TargetFormat::Bgra8Unorm,
            linear => linear,
        };
        Self { format, ..self }
    }

    /// The least that the longer side shrinks to, if it follows the viewport.
    pub(crate) fn least_side(&self) -> u32 {
        1u32.checked_shl(self.least_mips().max(self.neighbor_mips).saturating_sub(1)).unwrap_or(u32::MAX)
    }

    /// The number of layers, or of a volume's slices, in a mip.
    pub fn layers(&self, mip: u32) -> u32 {
        self.extent([1, 1], mip)[2]
    }

    /// Whether it has that mip and layer.
    pub(super) fn contains(&self, part: Part) -> bool {
        let mip = part.mip.unwrap_or(0);
        mip < self.mips && part.layer.is_none_or(|layer| layer < self.layers(mip))
    }

    /// Whether its mip is as wide and high as another target's, at every viewport that has room
    /// for their mips.
    pub(crate) fn matches_size(&self, mip: u32, other: &Self, other_mip: u32) -> bool {
        match (self.size, other.size) {
            (TargetSize::Absolute(..), TargetSize::Absolute(..)) => {
                self.extent([1, 1], mip)[..2] == other.extent([1, 1], other_mip)[..2]
            }
            (size, other_size) => size == other_size && mip == other_mip,
        }
    }

    /// The bytes of all its texels.
    pub fn bytes(&self, viewport: [u32; 2]) -> u64 {
        let texel = u64::from(self.format.bytes()) * u64::from(self.samples);
        let mip = |mip| self.extent(viewport, mip).into_iter().map(u64::from).fold(texel, u64::saturating_mul);
        (0..self.mips).map(mip).fold(0, u64::saturating_add)
    }
}

/// How many elements a buffer has.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
#[non_exhaustive]
pub enum BufferCount {
    /// This many.
    Fixed(u32),
    /// A number of elements for each texel of a target.
    PerTexel {
        /// The target.
        target: TargetDescription,
        /// The mip whose texels count.
        mip: u32,
        /// Elements for each texel.
        times: u32,
    },
    /// A number of elements for each of the scene's objects, materials or lights.
    #[non_exhaustive]
    PerRow {
        /// What is counted.
        rows: SceneRows,
        /// Elements for each.
        times: u32,
        /// How many rows there are. It is 1 until a renderer sets it for its scene, and never 0.
        found: u32,
    },
}

impl BufferCount {
    /// `times` elements for each row of any scene.
    pub fn per_row(rows: SceneRows, times: u32) -> Self {
        Self::PerRow { rows, times, found: 1 }
    }
}

/// One of the scene's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum SceneRows {
    Objects,
    Materials,
    Lights,
}

impl SceneRows {
    /// What one of them is called.
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Objects => "object",
            Self::Materials => "material",
            Self::Lights => "light",
        }
    }
}

/// All that decides a buffer's memory.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
#[non_exhaustive]
pub struct BufferDescription {
    /// Bytes from one element to the next.
    pub stride: u32,
    /// The number of elements.
    pub count: BufferCount,
}

impl BufferDescription {
    /// A buffer of `count` elements, `stride` bytes apart.
    pub fn new(stride: u32, count: BufferCount) -> Self {
        Self { stride, count }
    }

    /// The number of elements at a viewport size.
    pub fn elements(&self, viewport: [u32; 2]) -> u64 {
        match self.count {
            BufferCount::Fixed(count) => count.into(),
            BufferCount::PerRow { times, found, .. } => u64::from(times) * u64::from(found),
            BufferCount::PerTexel { target, mip, times } => {
                target.extent(viewport, mip).into_iter().map(u64::from).fold(times.into(), u64::saturating_mul)
            }
        }
    }

    /// Whether its bytes are a multiple of four at every size, as a GPU needs. Only Halves can leave it short of that.
    pub(crate) fn has_whole_words(&self) -> bool {
        let (BufferCount::Fixed(times) | BufferCount::PerRow { times, .. } | BufferCount::PerTexel { times, .. }) =
            self.count;
        self.stride.wrapping_mul(times).is_multiple_of(4)
    }

    /// The bytes of all its elements.
    pub fn bytes(&self, viewport: [u32; 2]) -> u64 {
        self.elements(viewport).saturating_mul(self.stride.into())
    }
}

/// Who owns a resource's memory, and how long its contents last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Residency {
    /// The graph's, from first write to last use in a frame. Only these share memory.
    Transient,
    /// The graph's, from frame to frame.
    Persistent,
    /// Last frame's contents of another resource.
    History,
    /// The host's, like the window's backbuffer.
    Imported,
    /// The renderer's, which fills it from the scene. Passes only read it.
    Scene,
}

impl fmt::Display for Residency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Transient => "transient",
            Self::Persistent => "persistent",
            Self::History => "history",
            Self::Imported => "imported",
            Self::Scene => "scene",
        })
    }
}

/// A mip, a layer, or both, of a target. `None` means all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Part {
    /// The mip, from 0.
    pub mip: Option<u32>,
    /// The layer, cube face or slice of a volume, from 0.
    pub layer: Option<u32>,
}

impl Part {
    /// Whether some mip and layer lies in both.
    pub(crate) fn overlaps(self, other: Self) -> bool {
        let meet = |a: Option<u32>, b: Option<u32>| a.zip(b).is_none_or(|(a, b)| a == b);
        meet(self.mip, other.mip) && meet(self.layer, other.layer)
    }
}

/// As a script narrows a target: `:mip(1):layer(2)`, or nothing for the whole.
impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.mip.map_or(Ok(()), |mip| write!(f, ":mip({mip})"))?;
        self.layer.map_or(Ok(()), |layer| write!(f, ":layer({layer})"))
    }
}

/// The ways in which a piece of memory is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Usages {
    /// Sampled or loaded as a texture.
    pub sampled: bool,
    /// A colour, depth or resolve attachment, or cleared.
    pub attachment: bool,
    /// A storage texture or buffer.
    pub storage: bool,
    /// The arguments of an indirect pass.
    pub indirect: bool,
    /// The indices of a draw pass.
    pub indices: bool,
    /// Copied from.
    pub copy_source: bool,
    /// Copied to.
    pub copy_destination: bool,
}

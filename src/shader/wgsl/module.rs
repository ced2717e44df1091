//! What a lowering reports: all that a renderer has to match.

use std::borrow::Cow;

use super::proof::Proof;
use crate::shader::{Constant, Element, Feature, Sampler, Semantic, Tag, TextureType, Type};

/// The name of the vertex entry point.
pub const VERTEX_ENTRY: &str = "vertex_main";
/// The name of the fragment entry point.
pub const FRAGMENT_ENTRY: &str = "fragment_main";
/// The name of the compute entry point.
pub const COMPUTE_ENTRY: &str = "compute_main";

/// How the fragment stage takes its row of the material table. A backend looks for this text, in built files too.
pub(crate) const FRAGMENT_MATERIAL: &str = "draw = materials[input.material];";

/// The bytes of one element of the object array. It holds `model` (Mat4f) at 0, `previousModel`
/// (Mat4f) at 64, `normalMatrix` (Mat3f, columns padded) at 128 and `objectId` (UInt) at 176. With a material table, it
/// also holds the object's row in that table (UInt) at 180.
pub const OBJECT_STRIDE: u32 = 192;

/// The most workgroups that every device can dispatch along one axis.
pub const WORKGROUPS_AN_AXIS: u32 = 65535;

/// One WGSL module, with its interface.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct WgslModule {
    /// The text.
    pub source: String,
    /// The entry points that it has. A program with no vertex stage of its own gets one that
    /// covers the target with three vertices.
    pub stages: Stages,
    /// The bindings that it uses, by group and then binding. A group may be empty.
    pub bindings: Vec<Binding>,
    /// The vertex inputs that it reads.
    pub attributes: Vec<Attribute>,
    /// With an object array, the location of the per-instance UInt input that indexes it.
    pub object_location: Option<u32>,
    /// The type of each colour output.
    pub outputs: Vec<Type>,
    /// How many locations pass from the vertex stage to the fragment stage.
    pub varyings: u32,
    /// The workgroup's size, for a compute program.
    pub workgroup: Option<[u32; 3]>,
    /// The bytes of workgroup memory.
    pub workgroup_bytes: u32,
    /// Whether its fragment stage can discard.
    #[doc(hidden)]
    pub discards: bool,
    /// Whether its fragment stage replaces the depth.
    #[doc(hidden)]
    pub writes_depth: bool,
    /// Whether it was lowered with [`Options::fold_workgroups`](super::Options::fold_workgroups).
    #[doc(hidden)]
    pub folds_workgroups: bool,
    /// Whether it reads `previousModel`.
    #[doc(hidden)]
    pub reads_previous_model: bool,
    /// The most turns that all the loops of one thread can take together. It is `u64::MAX` where a count is no constant.
    #[doc(hidden)]
    pub most_turns: u64,
    /// What its lowering knew of the text. A module from a built file has none.
    pub(crate) proof: Option<Proof>,
}

impl WgslModule {
    /// The text for naga, and so for wgpu. It has subgroups, but refuses the directive by which WGSL enables them.
    pub fn naga_source(&self) -> Cow<'_, str> {
        if self.features().any(|feature| feature == Feature::Subgroups) {
            self.source.replacen(Feature::Subgroups.directive(), "", 1).into()
        } else {
            self.source.as_str().into()
        }
    }

    /// The optional features that it enables.
    pub(crate) fn features(&self) -> impl Iterator<Item = Feature> {
        let lines = self.source.lines().filter(|line| !line.is_empty());
        lines.map_while(|line| Feature::ALL.into_iter().find(|feature| feature.directive() == line))
    }

    /// The workgroups to dispatch for some threads, if it is a compute program.
    pub fn workgroups(&self, threads: [u32; 3]) -> Option<[u32; 3]> {
        let workgroup = self.workgroup?;
        let [x, y, z] = [0, 1, 2].map(|axis| threads[axis].div_ceil(workgroup[axis].max(1)));
        if !self.folds_workgroups || x <= WORKGROUPS_AN_AXIS {
            return Some([x, y, z]);
        }
        let slices = x.div_ceil(WORKGROUPS_AN_AXIS);
        Some([x.div_ceil(slices), y, slices.saturating_mul(z)])
    }
}

/// A set of shader stages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Stages {
    pub vertex: bool,
    pub fragment: bool,
    pub compute: bool,
}

/// A bind group. They are numbered in this order, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum BindGroup {
    /// The semantics block and the pass inputs.
    Frame,
    /// The parameter block, textures, samplers and buffers.
    Pass,
    /// The object array.
    Objects,
    /// What changes for each draw.
    Material,
}

impl BindGroup {
    /// Every group, by number.
    pub const ALL: [Self; 4] = [Self::Frame, Self::Pass, Self::Objects, Self::Material];

    /// Its number in the WGSL.
    pub fn number(self) -> u32 {
        self as u32
    }
}

/// One binding.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Binding {
    /// The bind group.
    pub group: BindGroup,
    /// The number within the group.
    pub binding: u32,
    /// The name it was declared with, or the block's or semantic's.
    pub name: String,
    /// The tag it was declared with, by which the program's builder knows what belongs here.
    pub tag: Option<Tag>,
    /// The stages that use it.
    pub stages: Stages,
    /// What it takes.
    pub kind: BindingKind,
}

/// What a binding takes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BindingKind {
    /// A uniform buffer.
    Uniforms(UniformBlock),
    /// A sampled texture.
    Texture(TextureType),
    /// A storage texture.
    StorageTexture {
        /// Its dimension and texel type. A cube is stored to as an array of six layers.
        ty: TextureType,
        /// The WGSL texel format.
        format: String,
        /// Whether it is loaded as well as stored to.
        reads: bool,
    },
    /// A sampler.
    Sampler {
        /// What the program asked for. `None` leaves it to the texture: a material's own, or
        /// else the default.
        state: Option<Sampler>,
        /// The bindings, as group and number, of the textures that it samples.
        textures: Vec<(BindGroup, u32)>,
    },
    /// A storage buffer.
    Buffer {
        /// What it holds at each index.
        element: Element,
        /// Whether it is stored to.
        writes: bool,
    },
    /// The read-only object array. See [`OBJECT_STRIDE`].
    Objects,
    /// A read-only storage buffer with one block for each material, end to end.
    MaterialTable(UniformBlock),
}

impl BindingKind {
    /// Whether a device counts it among its storage buffers.
    pub(crate) fn is_storage_buffer(&self) -> bool {
        matches!(self, Self::Buffer { .. } | Self::Objects | Self::MaterialTable(_))
    }

    /// Whether the program stores to it.
    pub fn is_stored_to(&self) -> bool {
        matches!(self, Self::StorageTexture { .. } | Self::Buffer { writes: true, .. })
    }
}

/// The layout of a uniform buffer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct UniformBlock {
    /// Its size in bytes.
    pub size: u32,
    /// Its members, by offset.
    pub members: Vec<UniformMember>,
}

/// One member of a uniform buffer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct UniformMember {
    /// The parameter's or semantic's name.
    pub name: String,
    /// The semantic, unless it is a parameter.
    pub semantic: Option<Semantic>,
    /// Its type. A semantic that is a Bool is held as a UInt of 0 or 1.
    pub ty: Type,
    /// Bytes from the start of the block.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u32,
    /// Its value, where passes share their WGSL and this is a constant in which they differ.
    #[doc(hidden)]
    pub constant: Option<Constant>,
}

/// One vertex input.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Attribute {
    /// The name it was declared with.
    pub name: String,
    /// Its location.
    pub location: u32,
    /// A numeric scalar or vector.
    pub ty: Type,
}

use super::{Constant, Element, Sampler, TextureType, Type};
use crate::source::SourceOrigin;

/// Names a declaration of one program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DeclarationId {
    pub(super) index: u32,
    pub(super) program: u32,
}

/// Something that a program takes from outside.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Declaration {
    /// Any text but the empty one. Untagged declarations of one kind have different names.
    pub name: String,
    /// What it is.
    pub kind: DeclarationKind,
    /// What it stands for, where its name is not enough to tell. The lowering reports it with the binding.
    pub tag: Option<Tag>,
    /// Whether it changes for each draw, and so binds with the material.
    pub per_draw: bool,
    /// Where it was declared.
    pub origin: Option<SourceOrigin>,
}

/// What a declaration stands for. Declarations with different tags may have the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tag {
    /// A technique's resource, by the number of its handle.
    Resource(u32),
    /// The semantic of the same name, such as `sceneColor`.
    PassInput,
    /// The scene's table of the same name, such as `scene.objects`.
    Scene,
    /// What a pass binds, by its position among the pass's slots.
    Slot(usize),
    /// Something that the compiler added. The number tells apart those of one name.
    Generated(usize),
}

impl Tag {
    /// The position among the pass's slots, if that is what the tag gives.
    pub(crate) fn slot(self) -> Option<usize> {
        match self {
            Self::Slot(position) => Some(position),
            _ => None,
        }
    }
}

/// What a declaration is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum DeclarationKind {
    /// A uniform value.
    Parameter {
        /// Its type, and its value until the host sets one.
        default: Constant,
        /// Where a slider starts.
        min: Option<f64>,
        /// Where a slider ends.
        max: Option<f64>,
        /// Whether it is a linear colour.
        color: bool,
    },
    /// A texture.
    Texture {
        /// Its type.
        ty: TextureType,
        /// The colour it has when nothing is bound.
        default: Option<[f32; 4]>,
        /// Its WGSL texel format, should the program store to it. Without one, that is
        /// `rgba16float` or `rgba32uint`.
        storage_format: Option<String>,
        /// Whether it has mips to choose between.
        mipmapped: bool,
        /// Whether an 8- or 16-bit file that the host puts in it holds linear data, not sRGB colours.
        linear: bool,
    },
    /// A sampler. `None` leaves its state to the texture.
    Sampler(Option<Sampler>),
    /// A storage buffer.
    Buffer(Element),
    /// This many zeroed elements of workgroup memory.
    Shared(Element, u32),
    /// A vertex attribute.
    VertexInput(Type),
    /// A value that the vertex stage hands to the fragment stage. Integers are not interpolated.
    Varying(Type),
}

impl Declaration {
    /// An untagged declaration with no origin.
    pub fn new(name: impl Into<String>, kind: DeclarationKind) -> Self {
        Self { name: name.into(), kind, tag: None, per_draw: false, origin: None }
    }

    /// A parameter with no range.
    pub fn parameter(name: impl Into<String>, default: impl Into<Constant>) -> Self {
        Self::new(name, DeclarationKind::Parameter { default: default.into(), min: None, max: None, color: false })
    }

    /// A texture with one mip and no default.
    pub fn texture(name: impl Into<String>, ty: TextureType) -> Self {
        Self::new(
            name,
            DeclarationKind::Texture { ty, default: None, storage_format: None, mipmapped: false, linear: false },
        )
    }

    /// The same, declared at `origin`.
    #[must_use]
    pub fn at(self, origin: impl Into<Option<SourceOrigin>>) -> Self {
        Self { origin: origin.into(), ..self }
    }

    /// The type of an expression that reads it.
    pub fn ty(&self) -> Type {
        match &self.kind {
            DeclarationKind::Parameter { default, .. } => default.ty(),
            DeclarationKind::Texture { ty, .. } => Type::Texture(*ty),
            DeclarationKind::Sampler(_) => Type::Sampler,
            DeclarationKind::Buffer(_) | DeclarationKind::Shared(..) => Type::Buffer,
            DeclarationKind::VertexInput(ty) | DeclarationKind::Varying(ty) => *ty,
        }
    }

    /// What a buffer or workgroup memory holds at each index.
    pub fn element(&self) -> Option<&Element> {
        match &self.kind {
            DeclarationKind::Buffer(element) | DeclarationKind::Shared(element, _) => Some(element),
            _ => None,
        }
    }

    /// What messages call its kind.
    pub(crate) fn noun(&self) -> &'static str {
        match self.kind {
            DeclarationKind::Parameter { .. } => "parameter",
            DeclarationKind::Texture { .. } => "texture",
            DeclarationKind::Sampler(_) => "sampler",
            DeclarationKind::Buffer(_) => "buffer",
            DeclarationKind::Shared(..) => "workgroup memory",
            DeclarationKind::VertexInput(_) => "vertex input",
            DeclarationKind::Varying(_) => "varying",
        }
    }
}

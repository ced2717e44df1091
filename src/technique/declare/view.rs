//! Handles: a resource, narrowed to a version, a mip and a layer, or seen as vectors.

use super::{BufferSpec, Declared, DeclaredResource, Reference, Technique};
use crate::render::{BufferCount, Part, TargetDescription, TargetShape, TargetSize};
use crate::shader::{Declaration, DeclarationKind, Dimension, Element, SampleKind, Tag, TextureType, Type};
use crate::source::{Code, Diagnostic};

/// A resource of one technique, or a view of one. Equal views are equal handles. The technique's
/// methods may panic on another technique's handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle(pub(in crate::technique) u32);

/// Which contents a view means.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::technique) enum Version {
    #[default]
    Final,
    After(Reference),
    Previous,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::technique) struct View {
    /// A position among the technique's resources.
    pub resource: usize,
    pub version: Version,
    pub part: Part,
    /// Whether a buffer's scalars are seen four at a time.
    pub as_vectors: bool,
}

impl View {
    pub fn whole(resource: usize) -> Self {
        Self { resource, version: Version::Final, part: Part::default(), as_vectors: false }
    }
}

impl Technique {
    /// The version that a pass wrote. The pass may be declared later.
    pub fn after(&mut self, handle: Handle, pass: Reference) -> Result<Handle, Diagnostic> {
        self.with_version(handle, Version::After(pass))
    }

    /// Last frame's contents, which are zero at first.
    pub fn previous(&mut self, handle: Handle) -> Result<Handle, Diagnostic> {
        self.with_version(handle, Version::Previous)
    }

    /// One mip of a target.
    pub fn mip(&mut self, handle: Handle, mip: u32) -> Result<Handle, Diagnostic> {
        let part = self.part(handle);
        self.with_part(handle, "mip", part.mip, Part { mip: Some(mip), ..part })
    }

    /// One layer, cube face or slice of a target.
    pub fn layer(&mut self, handle: Handle, layer: u32) -> Result<Handle, Diagnostic> {
        let part = self.part(handle);
        self.with_part(handle, "layer", part.layer, Part { layer: Some(layer), ..part })
    }

    /// A buffer of Floats, Ints or UInts as one of vectors of four. The last scalars are left out if they fill none.
    pub fn vectors(&mut self, handle: Handle) -> Result<Handle, Diagnostic> {
        let fault = match self.buffer(handle) {
            None => "it is not a buffer",
            Some(spec) if vector_of(&spec.element).is_none() => "its element is not a Float, Int or UInt",
            Some(BufferSpec { count: BufferCount::Fixed(4..), .. }) => {
                return Ok(self.intern(View { as_vectors: true, ..self.view(handle).clone() }));
            }
            Some(_) => "its count is not a number of at least 4",
        };
        let message = format!("\"{}\" cannot be seen as vectors: {fault}", self.view_name(handle));
        Err(Diagnostic::error(Code::Access, message))
    }

    /// What a buffer would be declared with to hold just what the handle sees.
    pub fn buffer(&self, handle: Handle) -> Option<BufferSpec> {
        let Declared::Buffer(spec) = &self.resource(handle).kind else { return None };
        Some(match spec.count {
            BufferCount::Fixed(count) if self.view(handle).as_vectors => {
                BufferSpec { element: vector_of(&spec.element)?, count: BufferCount::Fixed(count / 4), ..spec.clone() }
            }
            _ => spec.clone(),
        })
    }

    /// The resource that a handle is a view of.
    pub fn resource(&self, handle: Handle) -> &DeclaredResource {
        &self.resources[self.view(handle).resource]
    }

    /// The mip and layer that a handle is narrowed to.
    pub fn part(&self, handle: Handle) -> Part {
        self.view(handle).part
    }

    /// The description of a target that would hold just what the handle sees.
    pub fn description(&self, handle: Handle) -> Option<TargetDescription> {
        let (mut description, part) = (*self.resource(handle).target()?, self.part(handle));
        if let Some(mip) = part.mip {
            let [width, height, depth] = description.extent([1, 1], mip);
            description = description.with_mips(1);
            description.size = match description.size {
                size if mip == 0 => size,
                TargetSize::Viewport(scale) => TargetSize::Mip(scale, 1, mip),
                TargetSize::Tiles(scale, tile) => TargetSize::Mip(scale, tile, mip),
                TargetSize::Mip(scale, tile, above) => TargetSize::Mip(scale, tile, above + mip),
                TargetSize::Absolute(..) => TargetSize::Absolute(width, height),
            };
            if let TargetShape::Volume(_) = description.shape {
                description.shape = TargetShape::Volume(depth);
            }
        }
        if part.layer.is_some() {
            description.shape = TargetShape::Flat;
        }
        Some(description)
    }

    /// The resource's name with its narrowings, such as `bloom:mip(2)`.
    #[doc(hidden)]
    pub fn view_name(&self, handle: Handle) -> String {
        let View { version, part, as_vectors, .. } = self.view(handle);
        let version = match version {
            Version::Final => String::new(),
            Version::After(pass) => format!(":after({})", pass.name),
            Version::Previous => ":previous()".to_owned(),
        };
        format!("{}{version}{part}{}", self.resource(handle).name, if *as_vectors { ":vectors()" } else { "" })
    }

    /// What a program declares in order to use a handle. A multisampled target is declared as its
    /// resolve; to load its samples, mark the declaration's type as multisampled.
    pub fn declaration(&self, handle: Handle) -> Declaration {
        let resource = self.resource(handle);
        let texture = |ty, mipmapped| DeclarationKind::Texture {
            ty,
            default: None,
            storage_format: None,
            mipmapped,
            linear: false,
        };
        let kind = match &resource.kind {
            Declared::Target(spec) => {
                let (description, part) = (&spec.description, self.part(handle));
                texture(texture_type(description, part), description.mips > 1 && part.mip.is_none())
            }
            Declared::Image { .. } => texture(TextureType::new(Dimension::D2, SampleKind::Float), true),
            Declared::Buffer(spec) => {
                let vector = vector_of(&spec.element).filter(|_| self.view(handle).as_vectors);
                DeclarationKind::Buffer(vector.unwrap_or_else(|| spec.element.clone()))
            }
        };
        let mut declaration = Declaration::new(self.view_name(handle), kind).at(resource.origin.clone());
        declaration.tag = Some(Tag::Resource(handle.0));
        declaration
    }

    pub(in crate::technique) fn view(&self, handle: Handle) -> &View {
        &self.views[handle.0 as usize]
    }

    pub(in crate::technique) fn intern(&mut self, view: View) -> Handle {
        *self.handles.entry(view).or_insert_with_key(|view| {
            self.views.push(view.clone());
            Handle(self.views.len() as u32 - 1)
        })
    }

    fn with_version(&mut self, handle: Handle, version: Version) -> Result<Handle, Diagnostic> {
        let (view, resource) = (self.view(handle), self.resource(handle));
        if let Declared::Image { .. } = resource.kind {
            return Err(Diagnostic::error(
                Code::Access,
                format!("{} never changes, so it has no versions", resource.label()),
            ));
        }
        if view.version != Version::Final {
            return Err(Diagnostic::error(
                Code::Access,
                format!("\"{}\" already names a version", self.view_name(handle)),
            ));
        }
        Ok(self.intern(View { version, ..view.clone() }))
    }

    fn with_part(&mut self, handle: Handle, noun: &str, old: Option<u32>, part: Part) -> Result<Handle, Diagnostic> {
        let resource = self.resource(handle);
        let Some(description) = resource.target() else {
            return Err(Diagnostic::error(
                Code::Access,
                format!("only a target has a {noun} to choose, not {}", resource.label()),
            ));
        };
        if old.is_some() {
            return Err(Diagnostic::error(
                Code::Access,
                format!("\"{}\" already names a {noun}", self.view_name(handle)),
            ));
        }
        check_part(&resource.name, description, part)?;
        Ok(self.intern(View { part, ..self.view(handle).clone() }))
    }
}

/// The element that holds four of a 32-bit scalar.
fn vector_of(element: &Element) -> Option<Element> {
    match element.fields()[0].ty {
        ty @ Type::Scalar(scalar) if element.is_plain() && !ty.has_halves() => Element::plain(Type::Vector(scalar, 4)),
        _ => None,
    }
}

/// Refuses a mip or layer that a target does not have.
pub(in crate::technique) fn check_part(
    name: &str,
    description: &TargetDescription,
    part: Part,
) -> Result<(), Diagnostic> {
    let (mip, layer) = (part.mip.unwrap_or(0), part.layer.unwrap_or(0));
    let counts = [("mip", mip, description.mips), ("layer", layer, description.layers(mip))];
    match counts.into_iter().find(|(_, index, count)| index >= count) {
        Some((noun, index, count)) => Err(Diagnostic::error(
            Code::Access,
            format!("target \"{name}\" has no {noun} {index}: its last is {}", count - 1),
        )),
        None => Ok(()),
    }
}

/// The type that a program sees a part of a target as.
pub(in crate::technique) fn texture_type(description: &TargetDescription, part: Part) -> TextureType {
    let dimension = match description.shape {
        _ if part.layer.is_some() => Dimension::D2,
        TargetShape::Flat => Dimension::D2,
        TargetShape::Array(_) => Dimension::D2Array,
        TargetShape::Cube => Dimension::Cube,
        TargetShape::Volume(_) => Dimension::D3,
    };
    let kind = match description.format {
        format if format.is_depth() => SampleKind::Depth,
        format if format.is_uint() => SampleKind::UInt,
        _ => SampleKind::Float,
    };
    TextureType::new(dimension, kind)
}

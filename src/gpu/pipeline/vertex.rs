//! The vertex inputs that a mesh can fill.

use wgpu::VertexFormat;

use crate::shader::Scalar;
use crate::shader::wgsl::Attribute;

/// An attribute, as the kind of number that a shader reads it as.
#[derive(Clone, PartialEq)]
pub(crate) struct StreamKey {
    pub source: AttributeSource,
    pub scalar: Scalar,
}

#[derive(Clone, PartialEq)]
pub(crate) enum AttributeSource {
    Position,
    PreviousPosition,
    Normal,
    Tangent,
    Uv(usize),
    Color,
    /// One of a mesh's extra attributes, in lower case and with no leading underscore.
    Extra(String),
}

impl StreamKey {
    pub fn of(attribute: &Attribute) -> Self {
        let source = match attribute.name.as_str() {
            "position" => AttributeSource::Position,
            "previousPosition" => AttributeSource::PreviousPosition,
            "normal" => AttributeSource::Normal,
            "tangent" => AttributeSource::Tangent,
            "uv" => AttributeSource::Uv(0),
            "uv1" => AttributeSource::Uv(1),
            "color" => AttributeSource::Color,
            name => AttributeSource::Extra(plain_name(name)),
        };
        Self { source, scalar: attribute.ty.scalar().unwrap_or(Scalar::Float) }
    }

    pub fn width(&self) -> usize {
        match self.source {
            AttributeSource::Uv(_) => 2,
            AttributeSource::Position | AttributeSource::PreviousPosition | AttributeSource::Normal => 3,
            AttributeSource::Tangent | AttributeSource::Color | AttributeSource::Extra(_) => 4,
        }
    }

    /// A shader may read more or fewer components than this has.
    pub fn format(&self) -> VertexFormat {
        let by_width = match self.scalar {
            Scalar::Float | Scalar::Half => [VertexFormat::Float32x2, VertexFormat::Float32x3, VertexFormat::Float32x4],
            Scalar::Int => [VertexFormat::Sint32x2, VertexFormat::Sint32x3, VertexFormat::Sint32x4],
            Scalar::UInt | Scalar::Bool => [VertexFormat::Uint32x2, VertexFormat::Uint32x3, VertexFormat::Uint32x4],
        };
        by_width[self.width() - 2]
    }
}

pub(crate) fn plain_name(name: &str) -> String {
    name.strip_prefix('_').unwrap_or(name).to_lowercase()
}

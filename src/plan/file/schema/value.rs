//! Types, constants and origins.

use std::path::Path;

use serde_json::{Value, json};

use crate::plan::file::stored::{Opened, Stored, choice, field, items, named, record, unknown, variant};
use crate::shader::{
    Button, Compare, Constant, Dimension, Element, Field, Filter, InputSemantic, SampleKind, Sampler, Scalar, Semantic,
    TextureType, Type, Wrap,
};
use crate::source::SourceOrigin;

choice! { Scalar { "Bool" => Bool, "Int" => Int, "UInt" => UInt, "Float" => Float, "Half" => Half } }
choice! { Dimension { "D2" => D2, "D2Array" => D2Array, "Cube" => Cube, "D3" => D3 } }
choice! { SampleKind { "Float" => Float, "Depth" => Depth, "UInt" => UInt } }
record! { TextureType { "dimension" => dimension, "kind" => kind, "multisampled" => multisampled } }
choice! { Type {
    "Scalar" => Scalar(scalar), "Vector" => Vector(scalar, width), "Matrix" => Matrix(width),
    "Array" => Array { "scalar" => scalar, "rows" => rows, "columns" => columns, "length" => length },
    "Texture" => Texture(texture), "Sampler" => Sampler, "Buffer" => Buffer, "Void" => Void
} }

choice! { Filter { "Linear" => Linear, "Nearest" => Nearest } }
choice! { Wrap { "Clamp" => Clamp, "Repeat" => Repeat, "Mirror" => Mirror } }
choice! { Compare {
    "Never" => Never, "Less" => Less, "Equal" => Equal, "LessEqual" => LessEqual, "Greater" => Greater,
    "NotEqual" => NotEqual, "GreaterEqual" => GreaterEqual, "Always" => Always
} }
record! { Sampler { "filter" => filter, "wrap" => wrap, "compare" => compare, "anisotropy" => anisotropy } }

choice! { Semantic {
    "Model" => Model, "View" => View, "Projection" => Projection, "ViewProjection" => ViewProjection,
    "InverseView" => InverseView, "InverseProjection" => InverseProjection, "PreviousModel" => PreviousModel,
    "PreviousViewProjection" => PreviousViewProjection, "NormalMatrix" => NormalMatrix,
    "CameraPosition" => CameraPosition, "SceneCenter" => SceneCenter, "ViewportSize" => ViewportSize,
    "TargetSize" => TargetSize, "Mouse" => Mouse, "Jitter" => Jitter, "Time" => Time, "DeltaTime" => DeltaTime,
    "Near" => Near, "Far" => Far, "SceneRadius" => SceneRadius, "FrameIndex" => FrameIndex,
    "StillFrames" => StillFrames, "ObjectId" => ObjectId, "ThreadCount" => ThreadCount, "VertexIndex" => VertexIndex,
    "InstanceIndex" => InstanceIndex, "FragCoord" => FragCoord, "FrontFacing" => FrontFacing, "GlobalId" => GlobalId,
    "LocalId" => LocalId, "WorkgroupId" => WorkgroupId, "InBounds" => InBounds, "SceneColor" => SceneColor,
    "SceneDepth" => SceneDepth, "PreviousPass" => PreviousPass, "PrimitiveIndex" => PrimitiveIndex,
    "SceneOrigin" => SceneOrigin, "SubgroupSize" => SubgroupSize, "SubgroupInvocationId" => SubgroupInvocationId,
    "SubgroupId" => SubgroupId, "NumSubgroups" => NumSubgroups, "@jess/input" => Input(input)
} }
choice! { InputSemantic {
    "MouseDelta" => MouseDelta, "ClickPosition" => ClickPosition, "Wheel" => Wheel, "Down" => Down(button),
    "Pressed" => Pressed(button)
} }

/// Scripts hold a button's name too, so it never changes.
impl Stored for Button {
    fn store(&self) -> Value {
        self.name().into()
    }

    fn open(value: &Value) -> Opened<Self> {
        let name = String::open(value)?;
        Self::from_name(&name).ok_or_else(|| unknown(&name))
    }
}

record! { Field { "name" => name, "ty" => ty, "offset" => offset } }

impl Stored for Element {
    fn store(&self) -> Value {
        json!({ "fields": self.fields().to_vec().store(), "stride": self.stride() })
    }

    fn open(value: &Value) -> Opened<Self> {
        let (fields, stride): (Vec<Field>, u32) = (field(value, "fields")?, field(value, "stride")?);
        let element = Self::structure(fields.iter().map(|field| (field.name.clone(), field.ty)));
        element
            .filter(|element| element.fields() == fields && element.stride() == stride)
            .ok_or_else(|| "the element is impossible".into())
    }
}

impl Stored for Constant {
    fn store(&self) -> Value {
        json!({ "ty": self.ty().store(), "bits": self.bits() })
    }

    fn open(value: &Value) -> Opened<Self> {
        Ok(Self::from_bits(field(value, "ty")?, field::<Vec<u32>>(value, "bits")?))
    }
}

/// A file that is shipped should not tell where it was built, nor differ because of it. So an origin keeps neither
/// its folder nor its callers.
impl Stored for SourceOrigin {
    fn store(&self) -> Value {
        let name = &self.file.name;
        let alone = Path::new(name).file_name().filter(|_| !name.starts_with('@'));
        let name = alone.map_or(name.into(), |alone| alone.to_string_lossy());
        json!({ "file": { "owner": self.file.owner, "name": name }, "line": self.line, "column": self.column })
    }

    fn open(value: &Value) -> Opened<Self> {
        let [owner, name] = ["owner", "name"].map(|key| field::<String>(&value["file"], key));
        Ok(Self::new(owner?, name?, field(value, "line")?, field(value, "column")?))
    }
}

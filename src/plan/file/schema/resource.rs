//! Targets and buffers.

use serde_json::{Value, json};

use crate::plan::file::stored::{Opened, Stored, choice, field, items, named, record, unknown, variant};
use crate::plan::{PlanResource, ResourceKind, ResourcePart};
use crate::render::{
    BufferCount, BufferDescription, ClearValue, Part, Residency, SceneRows, TargetDescription, TargetFormat,
    TargetShape, TargetSize, Usages,
};

record! { PlanResource {
    "name" => name, "kind" => kind, "residency" => residency, "allocation" => allocation, "usages" => usages,
    "origin" => origin
} }
choice! { Residency {
    "Transient" => Transient, "Persistent" => Persistent, "History" => History, "Imported" => Imported,
    "Scene" => Scene
} }
record! { Usages {
    "sampled" => sampled, "attachment" => attachment, "storage" => storage, "indirect" => indirect,
    "copy_source" => copy_source, "copy_destination" => copy_destination, "indices" => indices = false
} }
record! { ResourcePart { "resource" => resource, "part" => part } }
record! { Part { "mip" => mip, "layer" => layer } }

record! { TargetDescription {
    "format" => format, "size" => size, "shape" => shape, "mips" => mips, "samples" => samples,
    "neighbor_mips" => neighbor_mips, "full_mips" => full_mips = false
} }
choice! { TargetFormat {
    "Rgba8Unorm" => Rgba8Unorm, "Rgba8UnormSrgb" => Rgba8UnormSrgb, "Bgra8Unorm" => Bgra8Unorm,
    "Bgra8UnormSrgb" => Bgra8UnormSrgb, "Rgb10a2Unorm" => Rgb10a2Unorm, "R8Unorm" => R8Unorm, "Rg8Unorm" => Rg8Unorm,
    "R16Float" => R16Float, "Rg16Float" => Rg16Float, "Rgba16Float" => Rgba16Float, "Rg11b10Ufloat" => Rg11b10Ufloat,
    "R32Float" => R32Float, "Rg32Float" => Rg32Float, "Rgba32Float" => Rgba32Float, "R32Uint" => R32Uint,
    "Rg32Uint" => Rg32Uint, "Rgba32Uint" => Rgba32Uint, "Depth24Plus" => Depth24Plus,
    "Depth24PlusStencil8" => Depth24PlusStencil8, "Depth32Float" => Depth32Float
} }
choice! { TargetSize {
    "Viewport" => Viewport(scale), "Absolute" => Absolute(width, height), "Tiles" => Tiles(scale, tile),
    "Mip" => Mip(scale, tile, mip)
} }
choice! { TargetShape { "Flat" => Flat, "Array" => Array(layers), "Cube" => Cube, "Volume" => Volume(depth) } }
choice! { ClearValue { "Color" => Color(color), "Uint" => Uint(value), "Depth" => Depth(depth) } }

record! { BufferDescription { "stride" => stride, "count" => count } }
choice! { BufferCount {
    "Fixed" => Fixed(count), "PerTexel" => PerTexel { "target" => target, "mip" => mip, "times" => times },
    "PerRow" => PerRow { "rows" => rows, "times" => times, "found" => found }
} }
choice! { SceneRows { "Objects" => Objects, "Materials" => Materials, "Lights" => Lights } }

/// The data of a buffer or a target is a blob, and no part of the JSON.
impl Stored for ResourceKind {
    fn store(&self) -> Value {
        match self {
            Self::Target { description, clear, .. } => {
                json!({ "Target": { "description": description.store(), "clear": clear.store() } })
            }
            Self::Buffer { description, element, .. } => {
                json!({ "Buffer": { "description": description.store(), "element": element.store() } })
            }
        }
    }

    fn open(value: &Value) -> Opened<Self> {
        Ok(match variant(value)? {
            ("Target", target) => Self::Target {
                description: field(target, "description")?,
                clear: field(target, "clear")?,
                data: Default::default(),
            },
            ("Buffer", buffer) => Self::Buffer {
                description: field(buffer, "description")?,
                element: field(buffer, "element")?,
                data: Default::default(),
            },
            (name, _) => return Err(unknown(name)),
        })
    }
}

//! A WGSL module with its interface, and what fills its bindings.

use serde_json::Value;

use crate::plan::file::stored::{Opened, Stored, choice, field, items, named, record, unknown, variant};
use crate::plan::{Input, Shader};
use crate::shader::wgsl::{
    Attribute, BindGroup, Binding, BindingKind, Stages, UniformBlock, UniformMember, WgslModule,
};

record! { Shader { "module" => module, "inputs" => inputs } }
choice! { Input {
    "Uniforms" => Uniforms, "Resource" => Resource(part), "Image" => Image(position), "Solid" => Solid(color),
    "Checker" => Checker, "Sampler" => Sampler(sampler), "Objects" => Objects, "Material" => Material
} }

record! { WgslModule {
    "source" => source, "stages" => stages, "bindings" => bindings, "attributes" => attributes,
    "object_location" => object_location, "outputs" => outputs, "varyings" => varyings, "workgroup" => workgroup,
    "workgroup_bytes" => workgroup_bytes, "folds_workgroups" => folds_workgroups = false,
    "discards" => discards = true, "writes_depth" => writes_depth = true,
    "reads_previous_model" => reads_previous_model = true, "most_turns" => most_turns = u64::MAX; proof: None
} }
record! { Stages { "vertex" => vertex, "fragment" => fragment, "compute" => compute } }
record! { Attribute { "name" => name, "location" => location, "ty" => ty } }

record! { Binding {
    "group" => group, "binding" => binding, "name" => name, "stages" => stages, "kind" => kind; tag: None
} }
choice! { BindingKind {
    "Uniforms" => Uniforms(block), "Texture" => Texture(ty),
    "StorageTexture" => StorageTexture { "ty" => ty, "format" => format, "reads" => reads },
    "Sampler" => Sampler { "state" => state, "textures" => textures },
    "Buffer" => Buffer { "element" => element, "writes" => writes }, "Objects" => Objects,
    "MaterialTable" => MaterialTable(row)
} }
record! { UniformBlock { "size" => size, "members" => members } }
record! { UniformMember {
    "name" => name, "semantic" => semantic, "ty" => ty, "offset" => offset, "size" => size,
    "constant" => constant = None
} }

impl Stored for BindGroup {
    fn store(&self) -> Value {
        self.number().into()
    }

    fn open(value: &Value) -> Opened<Self> {
        Self::ALL.get(usize::open(value)?).copied().ok_or_else(|| "a binding is misnumbered".into())
    }
}

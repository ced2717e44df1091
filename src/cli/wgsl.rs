//! `jess wgsl`: prints the WGSL of each pass, or its layout.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};

use super::shared::{self, SceneFlags, TechniqueFlags};
use super::{Outcome, print};
use crate::inspect::{all_modules, one_module, wgsl_text};
use crate::shader::Type;
use crate::shader::wgsl::{Binding, BindingKind, Stages, WgslModule};

#[derive(Args)]
pub struct Arguments {
    /// The technique
    file: PathBuf,
    /// Print only this pass, even if it is culled
    #[arg(long, value_name = "NAME")]
    pass: Option<String>,
    /// Print bindings, offsets and locations as JSON instead
    #[arg(long)]
    layout: bool,
    /// Print what really runs, after fusion, instead of what was declared
    #[arg(long)]
    optimized: bool,
    #[command(flatten)]
    technique: TechniqueFlags,
    #[command(flatten)]
    scene: SceneFlags,
}

pub fn run(arguments: Arguments) -> Outcome {
    let loaded = shared::load(&arguments.technique.headless_recipe(&arguments.file)?, &arguments.scene)?;
    let modules = match &arguments.pass {
        Some(tail) => vec![one_module(&loaded, tail, arguments.optimized)?],
        None => all_modules(&loaded, arguments.optimized),
    };
    if arguments.layout {
        let passes: Vec<_> = modules.iter().map(|(name, module)| layout(name, module)).collect();
        return print::line(format!("{:#}", json!({ "passes": passes })));
    }
    print::line(wgsl_text(&modules).trim_end())
}

fn layout(name: &str, module: &WgslModule) -> Value {
    let attributes = module.attributes.iter();
    let attributes =
        attributes.map(|input| json!({ "name": input.name, "location": input.location, "type": input.ty.to_string() }));
    json!({
        "name": name,
        "stages": stage_names(module.stages),
        "bindings": module.bindings.iter().map(binding).collect::<Value>(),
        "attributes": attributes.collect::<Value>(),
        "objectLocation": module.object_location,
        "outputs": module.outputs.iter().map(Type::to_string).collect::<Value>(),
        "workgroup": module.workgroup,
    })
}

fn binding(binding: &Binding) -> Value {
    let details = match &binding.kind {
        BindingKind::Uniforms(block) => {
            let members: Value = block.members.iter().map(|each| member(&each.name, each.ty, each.offset)).collect();
            json!({ "kind": "uniforms", "size": block.size, "members": members })
        }
        BindingKind::Texture(ty) => json!({ "kind": "texture", "type": Type::Texture(*ty).to_string() }),
        BindingKind::StorageTexture { ty, format, reads } => {
            json!({ "kind": "storageTexture", "type": Type::Texture(*ty).to_string(), "format": format, "reads": reads })
        }
        BindingKind::Sampler { .. } => json!({ "kind": "sampler" }),
        BindingKind::Buffer { element, writes } => {
            let members: Value = element.fields().iter().map(|each| member(&each.name, each.ty, each.offset)).collect();
            json!({ "kind": "buffer", "writes": writes, "stride": element.stride(), "members": members })
        }
        BindingKind::MaterialTable(row) => {
            let members: Value = row.members.iter().map(|each| member(&each.name, each.ty, each.offset)).collect();
            json!({ "kind": "materials", "stride": row.size, "members": members })
        }
        BindingKind::Objects => json!({ "kind": "objects", "stride": crate::shader::wgsl::OBJECT_STRIDE }),
    };
    let Binding { group, binding: number, name, stages, .. } = binding;
    let common = json!({ "group": group.number(), "binding": number, "name": name, "stages": stage_names(*stages) });
    // The keys of both objects go into one.
    [common, details].iter().filter_map(Value::as_object).flat_map(Clone::clone).collect()
}

fn member(name: &str, ty: Type, offset: u32) -> Value {
    // A Bool has no layout of its own. It is stored as a 32-bit word.
    let size = ty.layout().map_or(4 * ty.components() as u32, |(_, size)| size);
    json!({ "name": name, "type": ty.to_string(), "offset": offset, "size": size })
}

fn stage_names(stages: Stages) -> Vec<&'static str> {
    let all = [(stages.vertex, "vertex"), (stages.fragment, "fragment"), (stages.compute, "compute")];
    all.into_iter().filter_map(|(used, name)| used.then_some(name)).collect()
}

//! Reading a material table for each pixel adds a sixth to the time that an H100 takes to shade it, and doubles
//! lavapipe's. So a scene with few materials has each bound as a uniform block, and pays with a few more draws instead.

use std::sync::Arc;

use crate::gpu::device::Device;
use crate::plan::{Plan, Shader};
use crate::shader::wgsl::{BindingKind, WgslModule};

/// Beyond these, the draws would be what takes the time.
const FEW: usize = 64;
const FEW_ON_LAVAPIPE: usize = 256;

/// Whether a device draws this many materials faster without a table.
pub(crate) fn are_few(device: &Device, materials: usize) -> bool {
    materials <= if device.is_lavapipe { FEW_ON_LAVAPIPE } else { FEW }
}

/// Replaces every material table of a plan by a uniform block, and says whether it had any.
pub(crate) fn drop_tables(plan: &mut Arc<Plan>) -> bool {
    let has_table = |shader: &Shader| {
        shader.module.bindings.iter().any(|binding| matches!(binding.kind, BindingKind::MaterialTable(_)))
    };
    let has_any = plan.passes.iter().flat_map(|pass| pass.shaders()).any(has_table);
    if has_any {
        for pass in &mut Arc::make_mut(plan).passes {
            let shaders = std::iter::once(&mut pass.shader).chain(&mut pass.masked);
            shaders.filter(|shader| has_table(shader)).for_each(|shader| drop_table(Arc::make_mut(&mut shader.module)));
        }
    }
    has_any
}

/// Built files hold this text too, so the lowering has to go on writing it.
fn drop_table(module: &mut WgslModule) {
    let copies_row =
        |line: &str| line == "var<private> draw: Draw;" || line.trim_start().starts_with("draw = materials[");
    let source = Vec::from_iter(module.source.lines().filter(|line| !copies_row(line))).join("\n");
    module.simplify_source(source.replace("var<storage, read> materials: array<Draw>;", "var<uniform> draw: Draw;"));
    for binding in &mut module.bindings {
        if let BindingKind::MaterialTable(row) = &binding.kind {
            binding.kind = BindingKind::Uniforms(row.clone());
        }
    }
}

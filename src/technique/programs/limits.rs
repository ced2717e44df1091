//! Holds a lowered program against the device's limits.

use crate::plan::{Capabilities, Threads, Topology, Work};
use crate::render::BufferCount;
use crate::shader::wgsl::{Binding, BindingKind, WORKGROUPS_AN_AXIS, WgslModule};
use crate::shader::{Leaf, Semantic, Stage};
use crate::source::Diagnostic;
use crate::technique::resolved::ResolvedPass;

/// How much of something a pass needs, what that is, and the most that the device has.
type Need = (u64, &'static str, u64);

/// Whether a limit counts a binding.
type Counts = fn(&BindingKind) -> bool;

pub(super) fn check(pass: &ResolvedPass, module: &WgslModule, capabilities: &Capabilities) -> Vec<Diagnostic> {
    let mut needs = binding_needs(module, capabilities);
    let inputs = module.attributes.len() + module.object_location.iter().len();
    needs.push((inputs as u64, "vertex inputs", capabilities.vertex_inputs.into()));
    needs.push(((module.varyings + hidden_varyings(pass)).into(), "varyings", capabilities.varyings.into()));
    needs.extend(
        module.workgroup.into_iter().flat_map(|workgroup| compute_needs(pass, module, workgroup, capabilities)),
    );
    let excesses = needs.into_iter().filter(|(needed, _, most)| needed > most);
    excesses
        .map(|(needed, what, most)| pass.error(format!("needs {needed} {what}, but this device's limit is {most}")))
        .collect()
}

/// Whether a compute pass can need more workgroups along x than every device allows, and leaves z free for them.
pub(super) fn may_overflow_x(pass: &ResolvedPass) -> bool {
    let (Some(Work::Compute(threads)), Some([width, _, depth])) = (pass.work, pass.program.workgroup()) else {
        return false;
    };
    let [across, _, through] = threads.count([1, 1]);
    let follows_viewport =
        matches!(threads, Threads::Elements(buffer) if !matches!(buffer.count, BufferCount::Fixed(_)));
    through <= depth && (follows_viewport || across.div_ceil(width.max(1)) > WORKGROUPS_AN_AXIS)
}

/// A device counts `frontFacing` and `primitiveIndex` among the varyings, and the size of a point too.
fn hidden_varyings(pass: &ResolvedPass) -> u32 {
    let draws_points =
        matches!(pass.work, Some(Work::Draw { topology: Topology::Points, .. } | Work::DrawIndirect(Topology::Points)));
    let usage = pass.program.usage();
    let reads = |semantic| u32::from(usage.sources.contains_key(&Leaf::Semantic(semantic)));
    (reads(Semantic::FrontFacing) + reads(Semantic::PrimitiveIndex)).max(draws_points.into())
}

fn binding_needs(module: &WgslModule, capabilities: &Capabilities) -> Vec<Need> {
    let in_a_stage = |counts: Counts| {
        let count = |stage| {
            module.bindings.iter().filter(|b| counts(&b.kind) && b.stages.iter().any(|used| used == stage)).count()
        };
        [Stage::Vertex, Stage::Fragment, Stage::Compute].map(count).into_iter().max().unwrap_or(0) as u64
    };
    let block_bytes = |binding: &Binding| if let BindingKind::Uniforms(block) = &binding.kind { block.size } else { 0 };
    let stage_limits: [(Counts, _, _); 4] = [
        (|kind| matches!(kind, BindingKind::Texture(_)), "textures in one stage", capabilities.sampled_textures),
        (|kind| matches!(kind, BindingKind::Sampler { .. }), "samplers in one stage", capabilities.samplers),
        (|kind| matches!(kind, BindingKind::StorageTexture { .. }), "storage textures", capabilities.storage_textures),
        (BindingKind::is_storage_buffer, "buffers in one stage", capabilities.storage_buffers),
    ];
    let uniforms = module.bindings.iter().map(block_bytes).max().unwrap_or(0);
    let needs = stage_limits.into_iter().map(|(counts, what, most)| (in_a_stage(counts), what, most.into()));
    needs.chain([(uniforms.into(), "bytes of parameters", capabilities.uniform_bytes)]).collect()
}

fn compute_needs(
    pass: &ResolvedPass,
    module: &WgslModule,
    workgroup: [u32; 3],
    capabilities: &Capabilities,
) -> Vec<Need> {
    // What follows the viewport is checked again at each size.
    let threads = match pass.work {
        Some(Work::Compute(threads)) => threads.count([1, 1]),
        _ => [1; 3],
    };
    let sides = ["threads across a workgroup", "threads down a workgroup", "threads through a workgroup"];
    let lowered = pass.program.lowered_workgroup();
    let sides = (0..3).map(|axis| (lowered[axis].into(), sides[axis], capabilities.workgroup_size[axis].into()));
    let groups = module.workgroups(threads).into_iter().flatten().max().unwrap_or(0).into();
    let totals = [
        (
            workgroup.into_iter().map(u64::from).fold(1, u64::saturating_mul),
            "threads in a workgroup",
            capabilities.workgroup_threads.into(),
        ),
        (module.workgroup_bytes.into(), "bytes of workgroup memory", capabilities.workgroup_bytes.into()),
        (groups, "workgroups on one axis", capabilities.workgroups.into()),
    ];
    let sides: Vec<Need> = sides.filter(|_| totals[0].0 <= totals[0].2).collect();
    sides.into_iter().chain(totals).collect()
}

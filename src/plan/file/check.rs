//! What a backend may assume of a plan, checked for one that no compiler of ours has just made.
//!
//! A checksum catches accidents. These catch a plan that is wrong in itself: every position must
//! lead somewhere, and every size must be one that could exist. wgpu checks the WGSL.

use crate::plan::scene::SceneTable;
use crate::plan::{
    Input, MOST_CONVERGING_FRAMES, MOST_INSTANCES, Plan, PlanPass, PlanResource, ResourceKind, ResourcePart, Shader,
    Threads, Transfer, Work, target_data,
};
use crate::render::{BufferCount, BufferDescription, Part, Residency, TargetDescription, TargetShape, TargetSize};
use crate::shader::wgsl::{BindGroup, Binding, BindingKind, UniformBlock};

/// Far above any device's, and low enough that no arithmetic on them overflows.
const LONGEST_SIDE: u32 = 1 << 20;
const LARGEST_BLOCK: u32 = 1 << 20;

type Checked = Result<(), String>;

pub(super) fn plan(plan: &Plan) -> Checked {
    let output = plan.resources.first().filter(|output| output.residency == Residency::Imported);
    require(output.is_some() && !target(plan, 0)?.format.is_depth(), "it has no output")?;
    for resource in &plan.resources {
        self::resource(plan, resource).map_err(|cause| format!("in \"{}\", {cause}", resource.name))?;
    }
    for pass in &plan.passes {
        self::pass(plan, pass).map_err(|cause| format!("in pass \"{}\", {cause}", pass.name))?;
    }
    plan.start.iter().chain(&plan.finish).try_for_each(|each| transfer(plan, each))?;
    scene_tables(plan)?;
    require((1..=MOST_CONVERGING_FRAMES).contains(&plan.converges), "it converges in an impossible number of frames")?;
    plan.captures.iter().try_for_each(|&capture| part(plan, capture))?;
    let has_values = plan.parameters.iter().all(|parameter| parameter.default.ty().shape().is_some());
    require(has_values, "a parameter has an impossible type")
}

/// The renderer has to know each table. It alone writes them, and only it knows the size of most.
fn scene_tables(plan: &Plan) -> Checked {
    let tables = plan.resources.iter().enumerate().filter(|(_, resource)| resource.residency == Residency::Scene);
    let written = plan.written();
    for (index, resource) in tables {
        let name = &resource.name;
        let table = SceneTable::of(resource).filter(|table| table.can_fill(&resource.kind));
        require(table.is_some(), &format!("this jess cannot fill \"{name}\""))?;
        let is_copied = plan.transfers().any(|each| matches!(each, Transfer::Copy { from, .. } if *from == index));
        let is_whole = matches!(table, Some(SceneTable::Rows(_))) || !is_copied;
        require(!written[index] && is_whole, &format!("\"{name}\" can only be read"))?;
    }
    Ok(())
}

fn require(holds: bool, cause: &str) -> Checked {
    if holds { Ok(()) } else { Err(cause.to_owned()) }
}

fn resource(plan: &Plan, resource: &PlanResource) -> Checked {
    let tenant = |allocation| plan.resources.iter().find(|other| other.allocation == allocation);
    let is_dense = resource.allocation.checked_sub(1).is_none_or(|before| tenant(before).is_some());
    require(is_dense, "the allocation does not exist")?;
    let first = tenant(resource.allocation).unwrap_or(resource);
    let may_share = [first, resource].iter().all(|each| each.residency == Residency::Transient);
    require(std::ptr::eq(first, resource) || may_share && alike(first, resource), "the memory cannot be shared")?;
    match &resource.kind {
        ResourceKind::Target { description, data, .. } => {
            target_description(description)?;
            require(target_data::fault(description, data.len()).is_none(), "the data does not fit the target")
        }
        ResourceKind::Buffer { description, element, data } => {
            require(element.stride() == description.stride, "the element is impossible")?;
            require(data.len().is_multiple_of(4), "the data is cut short")?;
            buffer_description(description)
        }
    }
}

fn alike(a: &PlanResource, b: &PlanResource) -> bool {
    match (&a.kind, &b.kind) {
        (ResourceKind::Target { description: a, .. }, ResourceKind::Target { description: b, .. }) => a == b,
        (ResourceKind::Buffer { description: a, .. }, ResourceKind::Buffer { description: b, .. }) => a == b,
        _ => false,
    }
}

fn target_description(description: &TargetDescription) -> Checked {
    let is_side = |side| (1..=LONGEST_SIDE).contains(&side);
    let has_size = match description.size {
        TargetSize::Viewport(scale) => scale.is_finite() && scale > 0.0,
        TargetSize::Tiles(scale, tile) | TargetSize::Mip(scale, tile, _) => {
            scale.is_finite() && scale > 0.0 && tile > 0
        }
        TargetSize::Absolute(width, height) => is_side(width) && is_side(height),
    };
    let has_samples = description.samples.is_power_of_two() && description.samples <= 64;
    let is_flat = description.shape == TargetShape::Flat && description.mips == 1;
    let has_mips = (1..=LONGEST_SIDE.ilog2()).contains(&description.mips);
    let is_possible = has_size && is_side(description.shape.depth()) && has_mips && has_samples;
    require(is_possible && (is_flat || description.samples == 1), "a target's size is impossible")
}

fn buffer_description(description: &BufferDescription) -> Checked {
    let has_stride = (2..=LARGEST_BLOCK).contains(&description.stride) && description.has_whole_words();
    let count = match description.count {
        BufferCount::Fixed(count) => count,
        BufferCount::PerRow { times, found, .. } => require(found == 1, "a scene is assumed").map(|()| times)?,
        BufferCount::PerTexel { target, times, .. } => target_description(&target).map(|()| times)?,
    };
    require(has_stride && count > 0, "a buffer's size is impossible")
}

fn target(plan: &Plan, index: usize) -> Result<&TargetDescription, String> {
    match plan.resources.get(index).map(|resource| &resource.kind) {
        Some(ResourceKind::Target { description, .. }) => Ok(description),
        _ => Err(format!("resource {index} is not a target")),
    }
}

fn buffer(plan: &Plan, index: usize) -> Checked {
    let is_buffer =
        matches!(plan.resources.get(index).map(|resource| &resource.kind), Some(ResourceKind::Buffer { .. }));
    require(is_buffer, &format!("resource {index} is not a buffer"))
}

/// A whole buffer, or some of a target.
fn part(plan: &Plan, whole: ResourcePart) -> Checked {
    if whole.part == Part::default() && buffer(plan, whole.resource).is_ok() {
        Ok(())
    } else {
        target_part(plan, whole)
    }
}

fn target_part(plan: &Plan, ResourcePart { resource, part }: ResourcePart) -> Checked {
    let description = target(plan, resource)?;
    let exists = part.mip.unwrap_or(0) < description.mips && part.layer.unwrap_or(0) < description.shape.depth();
    require(exists, "a mip or layer does not exist")
}

fn transfer(plan: &Plan, transfer: &Transfer) -> Checked {
    match *transfer {
        Transfer::Clear { target, .. } => target_part(plan, target),
        Transfer::Fill { buffer: index } if target(plan, index).is_ok() => {
            require(plan.resources[index].residency == Residency::Persistent, "a target that does not last is filled")
        }
        Transfer::Fill { buffer: index } => buffer(plan, index),
        Transfer::Copy { from, to, part: some } => {
            [from, to].into_iter().try_for_each(|resource| part(plan, ResourcePart { resource, part: some }))?;
            let fits = alike(&plan.resources[from], &plan.resources[to]) || to == 0 && is_encoded_output(plan, from);
            require(from != to && fits, "a copy's ends differ")
        }
    }
}

/// A compute pass stores an sRGB output's bytes in a linear twin, which is then copied to it.
fn is_encoded_output(plan: &Plan, index: usize) -> bool {
    let (Ok(twin), Ok(&output)) = (target(plan, index), target(plan, 0)) else { return false };
    *twin == output.without_srgb()
}

fn pass(plan: &Plan, pass: &PlanPass) -> Checked {
    pass.before.iter().chain(&pass.after).try_for_each(|each| transfer(plan, each))?;
    shader(plan, &pass.shader)?;
    pass.masked.iter().try_for_each(|masked| shader(plan, masked))?;
    pass.counts.into_iter().try_for_each(|counts| buffer(plan, counts))?;
    if !pass.work.is_compute() {
        return raster(plan, pass);
    }
    require(pass.shader.module.workgroup.is_some_and(|size| !size.contains(&0)), "the workgroup is empty")?;
    match &pass.work {
        Work::Compute(Threads::Texels(description, _)) => target_description(description),
        Work::Compute(Threads::Elements(description)) => buffer_description(description),
        _ => Ok(()),
    }
}

fn raster(plan: &Plan, pass: &PlanPass) -> Checked {
    require(pass.attachments().next().is_some(), "nothing is attached")?;
    pass.indices.into_iter().try_for_each(|indices| buffer(plan, indices))?;
    let is_draw = matches!(pass.work, Work::Draw { .. } | Work::DrawIndirect(_));
    require(pass.indices.is_none() || is_draw, "only a draw pass has indices")?;
    require(pass.model.is_none_or(|model| model < plan.models.len()), "a model does not exist")?;
    require(pass.instances <= MOST_INSTANCES, "it has too many instances")?;
    let colors = pass.colors.iter().flat_map(|color| color.resolve.into_iter().chain([color.target]));
    let depth = pass.depth.map(|depth| (depth.target, true));
    for (attachment, is_depth) in colors.map(|color| (color, false)).chain(depth) {
        target_part(plan, attachment)?;
        let fits = target(plan, attachment.resource)?.format.is_depth() == is_depth;
        require(fits, "an attachment has the wrong format")?;
    }
    let reads_scene = pass.binds(|input| matches!(input, Input::Objects | Input::Material))
        || !pass.shader.module.attributes.is_empty();
    require(!reads_scene || pass.work.draw_set().is_some(), "a pass with no meshes reads them")
}

fn shader(plan: &Plan, Shader { module, inputs }: &Shader) -> Checked {
    require(module.bindings.len() == inputs.len(), "the bindings and inputs differ")?;
    let in_order = module.bindings.is_sorted_by(|a, b| (a.group, a.binding) < (b.group, b.binding));
    require(in_order, "a binding is misnumbered")?;
    require(module.attributes.iter().all(|attribute| attribute.ty.lanes().is_some()), "a vertex input is impossible")?;
    module.bindings.iter().zip(inputs).try_for_each(|(binding, each)| input(plan, binding, each))
}

fn input(plan: &Plan, binding: &Binding, input: &Input) -> Checked {
    use BindingKind::*;
    require((binding.group == BindGroup::Material) == (*input == Input::Material), "a material is in the wrong group")?;
    match (&binding.kind, input) {
        (Uniforms(block), Input::Uniforms | Input::Material) => uniform_block(block),
        (MaterialTable(row), Input::Material) => uniform_block(row),
        (Texture(_) | StorageTexture { .. }, Input::Resource(resource)) => target_part(plan, *resource),
        (Texture(_), Input::Image(index)) => require(*index < plan.images.len(), "an image does not exist"),
        (Buffer { .. }, Input::Resource(resource)) => buffer(plan, resource.resource),
        (Texture(_), Input::Solid(_) | Input::Checker | Input::Material)
        | (Sampler { .. }, Input::Sampler(_) | Input::Material)
        | (Objects, Input::Objects) => Ok(()),
        _ => Err(format!("\"{}\" is given the wrong kind of input", binding.name)),
    }
}

fn uniform_block(block: &UniformBlock) -> Checked {
    let fits = |member: &crate::shader::wgsl::UniformMember| {
        let size = member.ty.layout().map_or(4 * member.ty.components() as u32, |(_, size)| size);
        let is_typed = member.semantic.is_none_or(|semantic| semantic.member_type() == member.ty)
            && member.constant.is_none_or(|constant| constant.ty() == member.ty && member.ty.shape().is_some());
        is_typed && size > 0 && member.offset.saturating_add(size.max(member.size)) <= block.size
    };
    let has_size = (4..=LARGEST_BLOCK).contains(&block.size) && block.size.is_multiple_of(4);
    require(has_size && block.members.iter().all(fits), "a uniform block is impossible")
}

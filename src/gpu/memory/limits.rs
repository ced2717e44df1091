//! The limits that only the viewport's size, or the scene, can break.

use super::Bytes;
use crate::gpu::device::Device;
use crate::plan::{Capabilities, Plan, PlanPass, PlanResource, ResourceKind};
use crate::render::TargetShape;
use crate::source::{Code, Diagnostic, Diagnostics};

/// Checks every resource and dispatch of a plan at a viewport size.
pub(crate) fn check_sizes(capabilities: &Capabilities, plan: &Plan, viewport: [u32; 2]) -> Result<(), Diagnostics> {
    let ([width, height], limit) = (viewport, capabilities.texture_size);
    if width.min(height) == 0 || width.max(height) > limit {
        let message = format!("the output is {width}x{height}, and this device's limit is 1 to {limit} on a side");
        return Err(Diagnostic::error(Code::DeviceLimit, message).into());
    }
    let resources = plan.resources.iter().filter_map(|resource| oversized(capabilities, resource, viewport));
    let dispatches = plan.passes.iter().filter_map(|pass| overlong(capabilities, pass, viewport));
    let errors: Diagnostics = resources.chain(dispatches).collect();
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

fn oversized(capabilities: &Capabilities, resource: &PlanResource, viewport: [u32; 2]) -> Option<Diagnostic> {
    let name = &resource.name;
    let message = match &resource.kind {
        ResourceKind::Target { description, .. } => {
            let [width, height, depth] = description.extent(viewport, 0);
            let is_volume = matches!(description.shape, TargetShape::Volume(_));
            let limit = if is_volume { capabilities.volume_size } else { capabilities.texture_size };
            let depth_limit = if is_volume { limit } else { capabilities.layers };
            if width.max(height) > limit {
                format!("target \"{name}\" is {width}x{height}, and this device's limit is {limit} on a side")
            } else if depth > depth_limit {
                format!("target \"{name}\" has {depth} layers, and this device's limit is {depth_limit}")
            } else {
                return None;
            }
        }
        ResourceKind::Buffer { description, .. } => {
            let (bytes, limit) = (Bytes(description.bytes(viewport)), Bytes(capabilities.buffer_bytes));
            (bytes > limit).then(|| format!("buffer \"{name}\" takes {bytes}, and this device's limit is {limit}"))?
        }
    };
    Some(Diagnostic::error(Code::DeviceLimit, message).at(resource.origin.clone()))
}

fn overlong(capabilities: &Capabilities, pass: &PlanPass, viewport: [u32; 2]) -> Option<Diagnostic> {
    let (name, limit) = (&pass.name, capabilities.workgroups);
    let count = pass.workgroups(viewport)?.into_iter().find(|&count| count > limit)?;
    let message = format!("pass \"{name}\" needs {count} workgroups on one axis, and this device's limit is {limit}");
    Some(Diagnostic::error(Code::DeviceLimit, message).at(pass.origin.clone()).with_help("use a larger `workgroup`"))
}

/// Checks all that a plan and scene take together. The message points at the largest resource.
pub(crate) fn check_memory(device: &Device, plan: &Plan, viewport: [u32; 2], total: u64) -> Result<(), Diagnostic> {
    let (total, limit) = (Bytes(total), Bytes(device.memory_limit()));
    if total <= limit {
        return Ok(());
    }
    let message =
        format!("technique \"{}\" and its scene need {total} of GPU memory, and the limit is {limit}", plan.name);
    Err(match plan.resources.iter().max_by_key(|resource| resource.kind.storage().bytes(viewport)) {
        Some(PlanResource { name, kind, origin, .. }) => {
            let bytes = Bytes(kind.storage().bytes(viewport));
            Diagnostic::error(Code::DeviceLimit, format!("{message}; the largest resource is \"{name}\", at {bytes}"))
                .at(origin.clone())
        }
        None => Diagnostic::error(Code::DeviceLimit, message),
    })
}

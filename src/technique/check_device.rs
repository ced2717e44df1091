//! Holds memory, attachments and fixed-function state against what the device can do.

use super::resolved::{ResolvedPass, ResolvedResource, ResolvedTechnique, SlotAccess};
use crate::plan::{Capabilities, ResourceKind, Topology, Work};
use crate::render::{ClearValue, LoadOp, TargetDescription, TargetFormat, TargetShape};
use crate::source::{Code, Diagnostic, Diagnostics};

pub(super) fn check(resolved: &ResolvedTechnique, capabilities: &Capabilities, errors: &mut Diagnostics) {
    for resource in &resolved.resources {
        errors.extend(
            resource_fault(resource, capabilities)
                .map(|fault| Diagnostic::error(Code::DeviceLimit, fault).at(resource.origin.clone())),
        );
    }
    for pass in &resolved.passes {
        let faults = format_faults(resolved, pass, capabilities).into_iter().chain(bound_slices(resolved, pass));
        let faults =
            faults.chain(state_faults(resolved, pass, capabilities).into_iter().map(|fault| pass.error(fault)));
        errors.extend(faults.map(|fault| fault.at(pass.origin.clone())));
    }
}

/// What follows the viewport is checked at its smallest here, and by the backend at each size.
fn resource_fault(
    ResolvedResource { name, kind, .. }: &ResolvedResource,
    capabilities: &Capabilities,
) -> Option<String> {
    let target = match kind {
        ResourceKind::Target { description, .. } => description,
        ResourceKind::Buffer { description, .. } => {
            let (bytes, most) = (description.bytes([1, 1]), capabilities.buffer_bytes);
            return (bytes > most)
                .then(|| format!("buffer \"{name}\" has {bytes} bytes, but this device's limit is {most}"));
        }
    };
    let [width, height, depth] = target.extent([1, 1], 0);
    let (side, layers) = match target.shape {
        TargetShape::Volume(_) => (capabilities.volume_size, capabilities.volume_size),
        _ => (capabilities.texture_size, capabilities.layers),
    };
    let extents = [(width, "pixels wide", side), (height, "pixels high", side), (depth, "layers deep", layers)];
    if let Some((size, unit, most)) = extents.into_iter().find(|(size, _, most)| size > most) {
        return Some(format!("target \"{name}\" is {size} {unit}, but this device's limit is {most}"));
    }
    let counts = &capabilities.format(target.format).samples;
    (target.samples > 1 && !counts.contains(&target.samples)).then(|| {
        let counts: Vec<_> = [1].iter().chain(counts).map(u32::to_string).collect();
        format!(
            "target \"{name}\" has {} samples, but on this device {} can have {}",
            target.samples,
            target.format,
            counts.join(" or ")
        )
    })
}

fn format_faults(resolved: &ResolvedTechnique, pass: &ResolvedPass, capabilities: &Capabilities) -> Vec<Diagnostic> {
    let drawn = pass.attachments().map(|attached| (&attached.target, "draws to", attached.blend.is_some()));
    // A clear to anything but zero is a draw.
    let is_drawn =
        |access| matches!(access, SlotAccess::Store(LoadOp::Clear(ClearValue::Color(color))) if color != [0.0; 4]);
    let cleared = pass
        .slots
        .iter()
        .filter(|slot| is_drawn(slot.access))
        .filter_map(|slot| Some((slot.location()?, "clears", false)));
    let faults = drawn.chain(cleared).filter_map(|(at, verb, blends)| {
        let (resource, format) = (&resolved.resources[at.resource], resolved.target(at)?.format);
        let support = capabilities.format(format);
        let (verb, ability) = match (support.render, support.blend) {
            (false, _) => (verb, "draw to"),
            (true, false) if blends && !format.is_depth() => ("blends into", "blend"),
            _ => return None,
        };
        let error = pass.error(format!("{verb} \"{}\", but this device cannot {ability} {format}", resource.name));
        Some(error.with_related(resource.origin.clone(), "declared here"))
    });
    faults.collect()
}

/// A slice of a volume can be drawn to and copied, but no device binds one alone.
fn bound_slices(resolved: &ResolvedTechnique, pass: &ResolvedPass) -> Vec<Diagnostic> {
    let bound = pass.slots.iter().filter(|slot| !pass.is_copy() && slot.access != SlotAccess::Measure);
    let faults = bound.filter_map(|slot| {
        let at = slot.location().filter(|at| at.part.layer.is_some())?;
        resolved.target(at).filter(|target| matches!(target.shape, TargetShape::Volume(_)))?;
        let fault = format!("uses \"{}\", but one slice of a 3D target can only be drawn to", resolved.label(at));
        Some(pass.error(fault).at(slot.origin.clone()).with_help("use the whole target, with a third coordinate"))
    });
    faults.collect()
}

fn state_faults(resolved: &ResolvedTechnique, pass: &ResolvedPass, capabilities: &Capabilities) -> Vec<String> {
    let colors: Vec<&TargetDescription> =
        pass.colors.iter().filter_map(|color| resolved.target(&color.target)).collect();
    let depth = pass.depth.as_ref().and_then(|depth| resolved.target(&depth.target));
    if colors.is_empty() && depth.is_none() {
        return Vec::new();
    }
    let (state, count, bytes) =
        (&pass.state, colors.len() as u32, sample_bytes(colors.iter().map(|color| color.format)));
    let (most, most_bytes) = (capabilities.color_attachments, capabilities.color_attachment_bytes);
    let is_biased = state.depth_bias != 0 || state.depth_slope_bias != 0.0;
    let has_no_faces = matches!(pass.work, Some(Work::Draw { topology, .. } | Work::DrawIndirect(topology))
        if !matches!(topology, Topology::Triangles | Topology::TriangleStrip));
    let covers_by_alpha = colors.first().is_some_and(|first| {
        first.samples > 1 && first.format.channels() == 4 && capabilities.format(first.format).blend
    });
    let rules: [(bool, &dyn Fn() -> String); 8] = [
        (count > most, &|| format!("has {count} colour targets, but this device's limit is {most}")),
        (count <= most && bytes > most_bytes, &|| {
            format!("draws {bytes} bytes a pixel to its colour targets, but this device's limit is {most_bytes}")
        }),
        (state.stencil.is_some() && !depth.is_some_and(|depth| depth.format.has_stencil()), &|| {
            "tests stencil, which needs a depth target of format Depth24PlusStencil8".into()
        }),
        (is_biased && depth.is_none(), &|| "has a depth bias, but no depth target".into()),
        (is_biased && has_no_faces, &|| "has a depth bias, which only triangles can have".into()),
        (!state.depth_slope_bias.is_finite(), &|| "has a depth bias that is not finite".into()),
        (state.alpha_to_coverage && !covers_by_alpha, &|| {
            "turns alpha to coverage, so its first colour target has to be multisampled, and blendable with an alpha channel".into()
        }),
        (state.wireframe && !capabilities.features.contains("polygon-mode-line"), &|| {
            "draws a wireframe, which this device cannot: ask graph:supports(\"polygon-mode-line\") first".into()
        }),
    ];
    rules.into_iter().filter(|rule| rule.0).map(|rule| rule.1()).collect()
}

/// What colour attachments cost together, by WebGPU's rules.
fn sample_bytes(formats: impl Iterator<Item = TargetFormat>) -> u32 {
    formats.fold(0, |total, format| {
        let is_packed = matches!(format, TargetFormat::Rgb10a2Unorm | TargetFormat::Rg11b10Ufloat);
        let alignment = if is_packed { 4 } else { format.bytes() / format.channels() };
        let cost = if format.channels() > 2 { format.bytes().max(8) } else { format.bytes() };
        total.next_multiple_of(alignment) + cost
    })
}

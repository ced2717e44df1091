//! Gives a pass that only stores something to draw to, since WebGPU takes a pass's size from its attachments.

use crate::plan::{Attachment, ResourceKind};
use crate::render::{ClearValue, LoadOp, TargetDescription, TargetFormat};
use crate::shader::Compare;
use crate::technique::declare::Technique;
use crate::technique::resolved::{Location, ResolvedResource, ResolvedTechnique};

/// The stand-in is a depth target that every fragment passes and none writes, so the program needs no change.
pub(super) fn attach_stand_ins(technique: &Technique, resolved: &mut ResolvedTechnique) {
    for position in 0..resolved.passes.len() {
        let pass = &resolved.passes[position];
        if pass.work.is_none_or(|work| work.is_compute()) || pass.attachments().next().is_some() {
            continue;
        }
        // Such a pass needs a real depth target, and a later check says so.
        if pass.program.usage().writes_depth {
            continue;
        }
        let Some(declared) = technique.find_pass(&pass.name.as_str().into()) else { continue };
        let TargetDescription { size, samples, .. } = declared.spec.area;
        let description = TargetDescription { samples, ..TargetDescription::new(TargetFormat::Depth32Float, size) };
        let clear = ClearValue::default_for(description.format);
        let kind = ResourceKind::blank_target(description);
        let stand_in = ResolvedResource::generated(format!("{}:area", pass.name), kind, pass.origin.clone());
        let stand_in = Location::whole(resolved.add_resource(stand_in));

        let pass = &mut resolved.passes[position];
        pass.depth = Some(Attachment { load: Some(LoadOp::Clear(clear)), ..Attachment::new(stand_in) });
        (pass.state.depth_write, pass.state.depth_compare) = (false, Compare::Always);
    }
}

//! Fits a plan's samplers to a device. A plan asks for filtering wherever some device has it, so that one plan
//! draws on each device what its script would draw there.

use std::sync::Arc;

use super::{Capabilities, Input, Plan, PlanResource, Shader};
use crate::shader::Filter;
use crate::shader::wgsl::BindingKind;
use crate::source::{Code, Diagnostic, Diagnostics};

/// Makes a sampler nearest where the device cannot filter its target, and warns of each. A plan that needs no
/// change is left shared.
pub(crate) fn fit(plan: &mut Arc<Plan>, capabilities: &Capabilities) -> Diagnostics {
    let (original, mut warnings) = (Arc::clone(plan), Diagnostics::default());
    for (position, pass) in original.passes.iter().enumerate() {
        for (index, shader) in pass.shaders().enumerate() {
            for (binding, target) in unfilterable(&original, shader, capabilities) {
                let changed = &mut Arc::make_mut(plan).passes[position];
                let shader = changed.masked.as_mut().filter(|_| index > 0).unwrap_or(&mut changed.shader);
                if let Input::Sampler(sampler) = &mut shader.inputs[binding] {
                    *sampler = sampler.nearest();
                }
                let message = format!(
                    "pass \"{}\" samples \"{}\" with no filtering, since this device cannot filter 32-bit floats",
                    pass.name, target.name
                );
                let help = "use a 16-bit format, or ask graph:supports(\"float32-filterable\") first";
                warnings.push(Diagnostic::warning(Code::DeviceLimit, message).at(pass.origin.clone()).with_help(help));
            }
        }
    }
    warnings
}

/// The position of each linear sampler that samples a target which the device cannot filter, with that target.
fn unfilterable<'a>(plan: &'a Plan, shader: &Shader, capabilities: &Capabilities) -> Vec<(usize, &'a PlanResource)> {
    let mut found = Vec::new();
    for (position, (binding, input)) in shader.bindings().enumerate() {
        let (BindingKind::Sampler { textures, .. }, Input::Sampler(sampler)) = (&binding.kind, input) else { continue };
        if sampler.filter == Filter::Nearest || sampler.compare.is_some() {
            continue;
        }
        for (_, input) in shader.bindings().filter(|(texture, _)| textures.contains(&(texture.group, texture.binding)))
        {
            if let Input::Resource(sampled) = input
                && let resource = &plan.resources[sampled.resource]
                && resource.kind.target().is_some_and(|target| !capabilities.format(target.format).filter)
            {
                found.push((position, resource));
            }
        }
    }
    found
}

//! Holds what a program takes and gives against its pass.

use crate::plan::{Blend, Capabilities, MaterialSlot, Work};
use crate::shader::wgsl::{BindingKind, WgslModule};
use crate::shader::{DeclarationKind, ExpressionKind, Feature, Leaf, Scalar, Stage, Type};
use crate::source::{Code, Diagnostic, did_you_mean};
use crate::technique::resolved::{ResolvedPass, ResolvedResource};

pub(super) fn check(
    pass: &ResolvedPass,
    module: &WgslModule,
    resources: &[ResolvedResource],
    capabilities: &Capabilities,
) -> Vec<Diagnostic> {
    let mut faults = outputs(pass, module, resources);
    faults.extend(depth_output(pass));
    faults.extend(missing_features(pass, module, capabilities));
    faults.extend(storage(pass, module, resources, capabilities));
    faults.extend(scene_inputs(pass));
    faults
}

fn outputs(pass: &ResolvedPass, module: &WgslModule, resources: &[ResolvedResource]) -> Vec<Diagnostic> {
    let (given, needed) = (module.outputs.len(), pass.colors.len());
    if given != needed {
        let plural = |count: usize| if count == 1 { "" } else { "s" };
        let fault = format!(
            "has {needed} colour target{}, but its program returns {given} colour{}",
            plural(needed),
            plural(given)
        );
        return vec![pass.error(fault)];
    }
    let results = pass.program.results(Stage::Fragment);
    let mismatch = |index: usize| {
        let (color, found) = (&pass.colors[index], module.outputs[index]);
        let resource = &resources[color.target.resource];
        let format = resource.target()?.format;
        let scalar = if format.is_uint() { Scalar::UInt } else { Scalar::Float };
        let blends_by_alpha = color.blend.is_some_and(Blend::reads_alpha);
        let width = if blends_by_alpha { 4 } else { format.channels().next_power_of_two() as u8 };
        found.lanes().filter(|lanes| lanes.0 != scalar || lanes.1 < width)?;
        let error = Diagnostic::error(
            Code::ShaderInterface,
            format!("fragment output {index} is {found}: expected {}", Type::of(scalar, width)),
        );
        let error = error.at(pass.program.origin(results[index]).cloned());
        Some(error.with_related(
            pass.origin.clone(),
            format!("pass \"{}\" draws it to \"{}\", which is {format}", pass.name, resource.name),
        ))
    };
    (0..needed).filter_map(mismatch).collect()
}

fn depth_output(pass: &ResolvedPass) -> Option<Diagnostic> {
    let program = Some(&pass.program).filter(|_| pass.depth.is_none() && pass.program.usage().writes_depth)?;
    let write = program.live().into_iter().find(|&id| program[id].kind == ExpressionKind::WriteDepth)?;
    Some(pass.error("writes depth, but has no depth target").at(program.origin(write).cloned()))
}

fn missing_features(pass: &ResolvedPass, module: &WgslModule, capabilities: &Capabilities) -> Vec<Diagnostic> {
    let fault = |feature: Feature| {
        let first_use = pass.program.usage().features.get(&feature).and_then(|&id| pass.program.origin(id).cloned());
        let (what, place) = match feature {
            Feature::PrimitiveIndex => ("reads primitiveIndex", None),
            Feature::Subgroups => ("uses subgroups", first_use),
            Feature::Halves => ("uses Halves", first_use),
        };
        let declared = place.as_ref().and(pass.origin.clone());
        pass.error(format!("{what}, which this device cannot: ask graph:supports(\"{}\") first", feature.name()))
            .at(place)
            .with_related(declared, "the pass is declared here")
    };
    module.features().filter(|feature| !capabilities.features.contains(feature.name())).map(fault).collect()
}

fn storage(
    pass: &ResolvedPass,
    module: &WgslModule,
    resources: &[ResolvedResource],
    capabilities: &Capabilities,
) -> Vec<Diagnostic> {
    let faults = module.bindings.iter().filter_map(|binding| {
        let BindingKind::StorageTexture { reads, .. } = binding.kind else { return None };
        let slot = pass.slot(binding.tag)?;
        let resource = &resources[slot.location()?.resource];
        let (name, target) = (&resource.name, resource.target()?);
        let (format, support) = (target.format, capabilities.format(target.format));
        let (fault, help) = if target.samples > 1 {
            (format!("stores to \"{name}\", which is multisampled"), "draw to it instead")
        } else if !support.store || format.storage_name().is_none() {
            (
                format!("stores to \"{name}\", but this device cannot store to {format}"),
                "every device can store to Rgba8Unorm, Rgba16Float and the 32-bit formats",
            )
        } else if reads && !support.load_and_store {
            let help = "load an earlier version, through :after() or :previous(), or use R32Float or R32Uint";
            (format!("loads and stores \"{name}\", but this device cannot do both with {format}"), help)
        } else {
            return None;
        };
        Some(
            pass.error(fault)
                .at(slot.origin.clone())
                .with_related(resource.origin.clone(), "declared here")
                .with_help(help),
        )
    });
    faults.collect()
}

/// Vertex inputs and material slots, which only a mesh pass has.
fn scene_inputs(pass: &ResolvedPass) -> Vec<Diagnostic> {
    let program = &pass.program;
    let from_scene = |kind: &DeclarationKind, per_draw| per_draw || matches!(kind, DeclarationKind::VertexInput(_));
    if !program.declarations().any(|(_, declaration)| from_scene(&declaration.kind, declaration.per_draw)) {
        return Vec::new();
    }
    let mut faults: Vec<_> = program
        .usage()
        .sources
        .iter()
        .filter_map(|(&source, used)| {
            let Leaf::Declared(id) = source else { return None };
            let (declaration, name) = (&program[id], &program[id].name);
            let fault = match MaterialSlot::from_name(name) {
                _ if !from_scene(&declaration.kind, declaration.per_draw) || declaration.ty() == Type::Sampler => {
                    return None;
                }
                _ if !matches!(pass.work, Some(Work::Mesh(_))) => {
                    let noun = if declaration.per_draw { "the material's" } else { "vertex input" };
                    format!("reads {noun} \"{name}\", which only a mesh pass has")
                }
                _ if !declaration.per_draw => return None,
                None => format!(
                    "reads \"{name}\", which no material has{}",
                    did_you_mean(name, MaterialSlot::all().map(|slot| slot.1))
                ),
                Some((_, ty)) if ty != declaration.ty() => {
                    format!("reads the material's \"{name}\" as {}: expected {ty}", declaration.ty())
                }
                Some(_) if used.stored.is_some() => {
                    format!("stores to the material's \"{name}\", which can only be read")
                }
                Some(_) => return None,
            };
            let place = used.leaf.and_then(|leaf| program.origin(leaf)).or(declaration.origin.as_ref());
            Some(
                pass.error(fault)
                    .at(place.cloned())
                    .with_related(place.and(pass.origin.clone()), "the pass is declared here"),
            )
        })
        .collect();
    // Where the pass is of the wrong kind, that is one mistake, however many of its inputs show it.
    faults.truncate(if matches!(pass.work, Some(Work::Mesh(_))) { usize::MAX } else { 1 });
    faults
}

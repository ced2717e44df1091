//! A technique's images and texture slots, with what fills each.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::load::Loaded;
use crate::plan::{ImageSource, Input};
use crate::scene::Image;
use crate::shader::Type;
use crate::source::SourceOrigin;

pub(super) struct Slot<'a> {
    pub name: String,
    pub origin: Option<&'a SourceOrigin>,
    pub filling: Filling<'a>,
}

pub(super) enum Filling<'a> {
    Image(&'a ImageSource, &'a Arc<Image>),
    Solid([f32; 4]),
    Checker,
    /// The target with this name, which a pass binds to the slot.
    Target(&'a str),
    /// No pass that runs reads it.
    Unused,
}

/// Those that a file can fill, by name.
pub(super) fn slots(loaded: &Loaded) -> Vec<Slot<'_>> {
    let plan = loaded.plan();
    let declared = loaded.technique().into_iter().flat_map(|technique| technique.texture_slots());
    let declared: BTreeMap<_, _> = declared.map(|slot| (&slot.name, slot)).collect();
    let names = match loaded.technique() {
        Some(technique) => technique.texture_names(),
        None => plan.images.iter().map(|image| image.name.clone()).collect(),
    };
    let slot = |name: String| {
        let origin = match declared.get(&name) {
            Some(slot) if slot.ty() != Type::TEXTURE_2D => return None,
            Some(slot) => slot.origin.as_ref(),
            None => plan.images.iter().find(|image| image.name == name).and_then(|image| image.origin.as_ref()),
        };
        Some(Slot { filling: filling(loaded, &name), origin, name })
    };
    names.into_iter().filter_map(slot).collect()
}

fn filling<'a>(loaded: &'a Loaded, name: &str) -> Filling<'a> {
    let plan = loaded.plan();
    let own = plan.images.iter().position(|image| image.name == name).map(Input::Image);
    let bound = || {
        let shaders = plan.passes.iter().map(|pass| &pass.shader);
        let inputs = shaders.flat_map(|shader| shader.module.bindings.iter().zip(&shader.inputs));
        let mut textures = inputs.filter(|(_, input)| !matches!(input, Input::Sampler(_) | Input::Material));
        textures.find(|(binding, _)| binding.name == name).map(|(_, input)| input.clone())
    };
    match own.or_else(bound) {
        Some(Input::Image(index)) => Filling::Image(&plan.images[index], &loaded.images()[index]),
        Some(Input::Solid(color)) => Filling::Solid(color),
        Some(Input::Checker) => Filling::Checker,
        Some(Input::Resource(part)) => Filling::Target(&plan.resources[part.resource].name),
        _ => Filling::Unused,
    }
}

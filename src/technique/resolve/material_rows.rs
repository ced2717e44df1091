//! Leaves out of `scene.materials` the extensions' fields that no pass reads. They would make each row five times as long.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::plan::ResourceKind;
use crate::plan::scene::{MaterialField, SceneTable};
use crate::render::{Residency, SceneRows};
use crate::shader::{DeclarationId, Element};
use crate::technique::resolved::{ResolvedPass, ResolvedResource, ResolvedTechnique, Slot};

pub(super) fn narrow(resolved: &mut ResolvedTechnique) {
    let name = SceneTable::Rows(SceneRows::Materials).name();
    let is_table = |resource: &ResolvedResource| resource.residency == Residency::Scene && resource.name == name;
    let Some(table) = resolved.resources.iter().position(is_table) else { return };
    // A copy's destination has whole rows.
    if resolved.passes.iter().any(|pass| pass.is_copy() && pass.slots.iter().any(|slot| binds(slot, table))) {
        return;
    }
    let mut read = BTreeSet::new();
    for pass in &resolved.passes {
        read.extend(readers(pass, table).into_iter().flat_map(|buffer| pass.program.loaded_fields(buffer)));
    }
    let kept = MaterialField::all().filter(|(field, name, _)| field.is_core() || read.contains(name));
    let Some(narrow) = Element::structure(kept.map(|(_, name, ty)| (name, ty))) else { return };
    for pass in &mut resolved.passes {
        for buffer in readers(pass, table) {
            Arc::make_mut(&mut pass.program).replace_element(buffer, &narrow);
        }
    }
    if let ResourceKind::Buffer { description, element, .. } = &mut resolved.resources[table].kind {
        (description.stride, *element) = (narrow.stride(), narrow);
    }
}

fn binds(slot: &Slot, resource: usize) -> bool {
    slot.location().is_some_and(|at| at.resource == resource)
}

/// The declarations through which a pass reads a resource.
fn readers(pass: &ResolvedPass, resource: usize) -> Vec<DeclarationId> {
    let declarations = pass.program.declarations();
    declarations
        .filter(|(_, it)| pass.slot(it.tag).is_some_and(|slot| binds(slot, resource)))
        .map(|(id, _)| id)
        .collect()
}

//! Narrows a mesh pass's objects by name or material, and repeats each for its `instances`.

use std::ops::Range;

use super::GpuScene;
use super::runs::{self, Runs};
use crate::plan::{DrawSet, MOST_INSTANCES, ObjectNames, PlanPass};
use crate::source::{Code, Diagnostic};

/// What a pass with a filter or with instances draws, for one structure of the scene.
pub(super) struct Choice {
    /// By rank, whether the filter lets the object through.
    passes_filter: Vec<bool>,
    /// How many times each object is drawn.
    pub copies: u32,
    /// The most instances that it draws, from any camera.
    pub most_instances: usize,
}

impl Choice {
    /// Whether a pass has any choice to make.
    pub fn is_needed(pass: &PlanPass) -> bool {
        !pass.filter.is_empty() || pass.instances != 1
    }

    pub fn new(pass: &PlanPass, set: DrawSet, scene: &GpuScene) -> Result<Self, Diagnostic> {
        let (order, filter) = (&scene.order, &pass.filter);
        let (included, excluded) =
            (filter.include.as_ref().map(|names| named(scene, names)), named(scene, &filter.exclude));
        let material = |object: usize| &scene.materials[scene.objects.placed[object].material as usize];
        let passes = |object: usize| {
            included.as_ref().is_none_or(|included| included[object])
                && !excluded[object]
                && filter.transmissive.is_none_or(|wanted| material(object).is_transmissive() == wanted)
        };
        let passes_filter: Vec<_> = order.objects.iter().map(|&object| passes(object as usize)).collect();

        let ranks: Vec<u32> = match set {
            DrawSet::Opaque => order.opaque().collect(),
            DrawSet::Blend => order.blended().collect(),
            DrawSet::Selected => order.selected.clone(),
            DrawSet::All => order.opaque().chain(order.blended()).collect(),
        };
        let (objects, copies) =
            (ranks.into_iter().filter(|&rank| passes_filter[rank as usize]).count(), pass.instances);
        if copies > 1 && objects as u64 * u64::from(copies) > MOST_INSTANCES.into() {
            let message = format!(
                "pass \"{}\" draws {objects} objects {copies} times each, but the limit is {MOST_INSTANCES} copies in all",
                pass.name
            );
            let error = Diagnostic::error(Code::SizeLimit, message).at(pass.origin.clone());
            return Err(error.with_help("give it fewer instances, or choose fewer objects with `draw`"));
        }
        Ok(Self { passes_filter, copies, most_instances: objects * copies as usize })
    }

    /// The ranks of `runs` that are drawn, in the same order.
    pub fn narrow(&self, runs: &[Range<u32>]) -> Runs {
        let mut kept = Runs::new();
        let ranks = runs.iter().cloned().flatten().filter(|&rank| self.copies > 0 && self.passes_filter[rank as usize]);
        ranks.for_each(|rank| runs::extend(&mut kept, rank..rank + 1));
        kept
    }
}

/// For each object, whether any of the names means it.
fn named(scene: &GpuScene, names: &ObjectNames) -> Vec<bool> {
    let mut materials = vec![false; scene.materials.len()];
    mark(&mut materials, names.materials.iter().flat_map(|name| scene.names().materials(name)));
    let mut objects: Vec<_> = scene.objects.placed.iter().map(|object| materials[object.material as usize]).collect();
    mark(&mut objects, names.nodes.iter().flat_map(|name| scene.names().objects(name)));
    objects
}

/// A program may have removed some of what the scene's file named, so a position may lie past the end.
fn mark(marks: &mut [bool], positions: impl Iterator<Item = usize>) {
    for position in positions {
        if let Some(mark) = marks.get_mut(position) {
            *mark = true;
        }
    }
}

//! The order that objects are drawn in: by pipeline, then material, then mesh.

use std::ops::Range;
use std::sync::Arc;

use super::bounds::Bounds;
use super::objects::Placed;
use super::variant::{Coverage, Variant};
use crate::scene::{Material, Mesh};

/// Objects that one instanced draw can cover.
#[derive(Clone)]
pub(super) struct Batch {
    pub variant: Variant,
    pub material: usize,
    pub mesh: usize,
    /// The rank after its last.
    pub end: u32,
}

/// An object's *rank* is its position in this order.
#[derive(Clone, Default)]
pub(super) struct Order {
    /// The object at each rank.
    pub objects: Vec<u32>,
    pub batches: Vec<Batch>,
    /// The ranks of the selected objects.
    pub selected: Vec<u32>,
    pub bounds: Bounds,
    ranks: Vec<u32>,
    first_blended: u32,
}

impl Order {
    pub fn new(placed: &[Placed], meshes: &[Arc<Mesh>], materials: &[Material]) -> Self {
        let key = |(index, object): (u32, &Placed)| {
            let (material, mesh) = (object.material as usize, object.mesh as usize);
            ((Variant::new(&meshes[mesh], &materials[material], object.mirrored), object.material, object.mesh), index)
        };
        let mut keys: Vec<_> = (0..).zip(placed).map(key).collect();
        keys.sort_unstable();

        let mut order = Self { ranks: vec![0; placed.len()], ..Self::default() };
        for run in keys.chunk_by(|a, b| a.0 == b.0) {
            order.objects.extend(run.iter().map(|(_, index)| index));
            let ((variant, material, mesh), end) = (run[0].0, order.objects.len() as u32);
            order.batches.push(Batch { variant, material: material as usize, mesh: mesh as usize, end });
        }
        for (rank, &object) in (0..).zip(&order.objects) {
            order.ranks[object as usize] = rank;
            order.selected.extend(placed[object as usize].selected.then_some(rank));
        }
        order.first_blended = keys.partition_point(|((variant, ..), _)| variant.coverage != Coverage::Blended) as u32;
        order
    }

    pub fn opaque(&self) -> Range<u32> {
        0..self.first_blended
    }

    pub fn blended(&self) -> Range<u32> {
        self.first_blended..self.objects.len() as u32
    }

    pub fn variants(&self) -> Vec<Variant> {
        let mut variants: Vec<_> = self.batches.iter().map(|batch| batch.variant).collect();
        variants.dedup();
        variants
    }

    /// Outdates the bounds of these objects.
    pub fn note_moves(&mut self, objects: &[u32]) {
        objects.iter().for_each(|&object| self.bounds.invalidate(self.ranks[object as usize]));
    }
}

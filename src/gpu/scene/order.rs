//! The order that objects are drawn in: by pipeline, textures, material, mesh, and then place, so that the
//! objects of a cluster are near each other. Hidden objects come last.

use std::ops::Range;
use std::sync::Arc;

use glam::{Mat4, Vec3A};

use super::bounds::Bounds;
use super::objects::{Objects, Placed};
use crate::gpu::pipeline::{Coverage, Variant};
use crate::scene::{Material, Mesh};

/// The most indices of a mesh that makes a crowd.
const LIGHT_MESH: usize = 256;

/// The objects that have one mesh and one material.
#[derive(Clone)]
pub(super) struct Batch {
    pub variant: Variant,
    /// The first material that has the same textures.
    pub leader: usize,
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
    first_hidden: u32,
}

impl Order {
    /// `leaders` is as [`super::materials::leaders`] gives it.
    pub fn new(objects: &Objects, meshes: &[Arc<Mesh>], materials: &[Material], leaders: &[u32]) -> Self {
        let Objects { placed, transforms, mirrored, .. } = objects;
        let curve = Curve::through(transforms);
        let key = |(index, object): (u32, &Placed)| {
            let (material, mesh) = (object.material as usize, object.mesh as usize);
            (
                (
                    object.hidden,
                    Variant::new(&meshes[mesh], &materials[material], mirrored[index as usize]),
                    leaders[material],
                    object.material,
                    object.mesh,
                ),
                curve.position(&transforms[index as usize]),
                index,
            )
        };
        let mut keys: Vec<_> = (0..).zip(placed).map(key).collect();
        keys.sort_unstable();

        let mut order = Self { ranks: vec![0; placed.len()], ..Self::default() };
        for run in keys.chunk_by(|a, b| a.0 == b.0) {
            order.objects.extend(run.iter().map(|(.., index)| index));
            let (_, variant, leader, material, mesh) = run[0].0;
            let [leader, material, mesh] = [leader, material, mesh].map(|position| position as usize);
            order.batches.push(Batch { variant, leader, material, mesh, end: order.objects.len() as u32 });
        }
        for (rank, &object) in (0..).zip(&order.objects) {
            order.ranks[object as usize] = rank;
            order.selected.extend(placed[object as usize].selected.then_some(rank));
        }
        let shown = &keys[..keys.partition_point(|((is_hidden, ..), ..)| !is_hidden)];
        order.first_hidden = shown.len() as u32;
        order.first_blended =
            shown.partition_point(|((_, variant, ..), ..)| variant.coverage != Coverage::Blended) as u32;
        order.bounds = Bounds::new(placed.len(), order.crowds(meshes));
        order
    }

    /// The batches whose objects cost the GPU less to clip than the CPU to cull one by one.
    fn crowds(&self, meshes: &[Arc<Mesh>]) -> impl Iterator<Item = Range<u32>> {
        let starts = std::iter::once(0).chain(self.batches.iter().map(|batch| batch.end));
        let is_light =
            |batch: &Batch| batch.end <= self.first_blended && meshes[batch.mesh].indices.len() <= LIGHT_MESH;
        starts.zip(&self.batches).filter(move |(_, batch)| is_light(batch)).map(|(start, batch)| start..batch.end)
    }

    pub fn opaque(&self) -> Range<u32> {
        0..self.first_blended
    }

    pub fn blended(&self) -> Range<u32> {
        self.first_blended..self.first_hidden
    }

    pub fn variants(&self) -> Vec<Variant> {
        let mut variants: Vec<_> = self.batches.iter().map(|batch| batch.variant).collect();
        variants.dedup();
        variants
    }

    /// Outdates the bounds of these objects.
    pub fn note_moves(&mut self, objects: &[Range<u32>]) {
        if objects.iter().any(|run| run.len() == self.objects.len()) {
            return self.bounds.note_all_moved();
        }
        objects.iter().cloned().flatten().for_each(|object| self.bounds.note_move(self.ranks[object as usize]));
    }
}

/// A Morton curve through a cube that holds every object's origin.
struct Curve {
    corner: Vec3A,
    scale: f32,
}

impl Curve {
    const BITS: u32 = 10;

    fn through(transforms: &[Mat4]) -> Self {
        let origins = || transforms.iter().map(|transform| Vec3A::from_vec4(transform.w_axis));
        let corner = origins().fold(Vec3A::INFINITY, Vec3A::min);
        let side = (origins().fold(Vec3A::NEG_INFINITY, Vec3A::max) - corner).max_element();
        Self { corner, scale: ((1 << Self::BITS) - 1) as f32 / side }
    }

    fn position(&self, transform: &Mat4) -> u32 {
        let cell = ((Vec3A::from_vec4(transform.w_axis) - self.corner) * self.scale).as_uvec3();
        (0..Self::BITS).map(|bit| ((cell >> bit) & 1u32).dot([1, 2, 4].into()) << (3 * bit)).sum()
    }
}

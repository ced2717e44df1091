//! The tree that rays descend: one over the objects, whose leaves lead into those of the meshes.
//!
//! All of it is one buffer of records, so that tracing takes one binding. A *link* is four times the position of a
//! record, plus its kind. `docs/scene-data.md` has the layout, which `lua/scene.luau` and built files know.

use std::sync::Arc;

use glam::{DMat4, Mat4, Vec3A};
use rayon::prelude::*;

use super::geometry::{self, Written, triangle_count, used_meshes};
use super::rows::flags;
use super::store::Store;
use crate::gpu::device::Device;
use crate::gpu::scene::GpuScene;
use crate::scene::Mesh;
use crate::scene::tree::{Aabb, Child, Fit, MeshTree, Tree, corners};
use crate::source::Diagnostic;

/// Four vectors, each with a word after it.
type Record = [[u32; 4]; 4];

/// It is zero so that a ray ends wherever a load gives zeros, as lavapipe's do beside the edge of a triangle.
const NOTHING: u32 = 0;
const NODE: u32 = 1;
const TRIANGLE: u32 = 2;
const OBJECT: u32 = 3;

/// With the depth of a mesh's tree, this must fit the stack in `lua/scene.luau` and in built files.
const DEPTH: u32 = 24;
/// The objects are grouped again once their moving has made rays this many times dearer.
const WORST_DECAY: f32 = 1.5;

#[derive(Default)]
pub(super) struct TreeTable {
    written: Written,
    /// The tree of each used mesh, with the shape that it is fitted to.
    meshes: Vec<(Arc<Mesh>, MeshTree)>,
    /// The tree of the objects, the objects that it numbers, and its cost when it was built.
    top: Option<(Tree, Vec<usize>, f32)>,
}

/// An object that rays can hit.
struct Instance {
    object: usize,
    bounds: Aabb,
    record: Record,
}

/// The first record, and room for the objects with their nodes. Hiding an object then moves no mesh.
fn top_records(scene: &GpuScene) -> u64 {
    1 + 2 * scene.objects.placed.len() as u64
}

/// A tree has fewer nodes than triangles.
pub(super) fn most_bytes(scene: &GpuScene) -> u64 {
    let triangles: u64 = used_meshes(scene).into_iter().map(|it| u64::from(triangle_count(&scene.meshes[it]))).sum();
    (top_records(scene) + 2 * triangles) * size_of::<Record>() as u64
}

impl TreeTable {
    pub fn fill(&mut self, device: &Device, scene: &GpuScene, store: &mut Store) -> Result<(), Diagnostic> {
        let used = used_meshes(scene);
        let fit = |(position, mesh): (usize, Arc<Mesh>)| match self.meshes.get(position) {
            Some(known) if Arc::ptr_eq(&known.0, &mesh) => known.clone(),
            _ => (mesh.clone(), MeshTree::of(&mesh)),
        };
        self.meshes = geometry::posed(scene, &used).into_par_iter().enumerate().map(fit).collect();

        let (mut placed, mut end) = (Vec::new(), top_records(scene));
        let mut roots = vec![None; scene.meshes.len()];
        for (&position, (mesh, MeshTree { tree, fit })) in used.iter().zip(&self.meshes) {
            // A buffer too long for such an address is refused below.
            let start = end as u32;
            roots[position] = Some((link(tree, &tree.root, start, TRIANGLE), fit.root));
            placed.push((start, mesh.clone()));
            end += (tree.nodes.len() + tree.order.len()) as u64;
        }
        if store.reserve_buffer(device, end * size_of::<Record>() as u64)? {
            self.written = Written::default();
            MeshTree::forget_dropped();
        }
        let trees = &self.meshes;
        self.written.update(device, store, placed, |position, start, mesh| of_mesh(mesh, &trees[position].1, start));
        store.write(device, 0, &self.of_objects(&instances(scene, &roots)));
        Ok(())
    }

    fn of_objects(&mut self, instances: &[Instance]) -> Vec<Record> {
        let objects: Vec<_> = instances.iter().map(|instance| instance.object).collect();
        let fit = |tree: &Tree| tree.fit(|item| instances[item as usize].bounds);
        let refitted = self.top.take().filter(|(_, known, _)| *known == objects).and_then(|(tree, _, cost)| {
            let fit = fit(&tree);
            (fit.cost() <= cost * WORST_DECAY).then_some((tree, fit, cost))
        });
        let (tree, fit, cost) = refitted.unwrap_or_else(|| {
            let tree = Tree::new(&instances.iter().map(|instance| instance.bounds).collect::<Vec<_>>(), 1, DEPTH);
            let fit = fit(&tree);
            let cost = fit.cost();
            (tree, fit, cost)
        });
        let first = record([Vec3A::ZERO; 4], [link(&tree, &tree.root, 1, OBJECT), 0, 0, 0]);
        let leaves = tree.order.iter().map(|&item| instances[item as usize].record);
        let records = std::iter::once(first).chain(nodes(&tree, &fit, 1, OBJECT)).chain(leaves).collect();
        self.top = Some((tree, objects, cost));
        records
    }
}

/// `roots` has the link to each mesh's tree, and its box.
fn instances(scene: &GpuScene, roots: &[Option<(u32, Aabb)>]) -> Vec<Instance> {
    let first_triangles = geometry::starts(scene);
    let shown = scene.objects.placed.iter().enumerate().filter(|(_, placed)| !placed.hidden);
    let instances = shown.filter_map(|(object, placed)| {
        let (mesh, transform) = (placed.mesh as usize, &scene.objects.transforms[object]);
        let (root, bounds) = roots[mesh]?;
        let inverse = inverse(transform)?;
        let columns = [inverse.x_axis, inverse.y_axis, inverse.z_axis, inverse.w_axis].map(Vec3A::from_vec4);
        let words = [root, object as u32 + 1, first_triangles[mesh], (placed.material << 8) | flags(scene, placed)];
        Some(Instance { object, bounds: in_world(bounds, transform)?, record: record(columns, words) })
    });
    instances.collect()
}

/// World space to model space. An object that is scaled flat is still drawn, so it is given a little thickness.
fn inverse(transform: &Mat4) -> Option<Mat4> {
    let mut columns = [0, 1, 2, 3].map(|column| transform.col(column).as_dvec4());
    if let Some(flat) = (0..3).find(|&axis| columns[axis] == glam::DVec4::ZERO) {
        let normal = columns[(flat + 1) % 3].truncate().cross(columns[(flat + 2) % 3].truncate());
        columns[flat] = (normal * 1e-5 / normal.length().sqrt()).extend(0.0);
    }
    let [x, y, z, w] = columns;
    Some(DMat4::from_cols(x, y, z, w).try_inverse()?.as_mat4()).filter(|inverse| inverse.is_finite())
}

/// With a margin, since a ray is rounded on its way into model space.
fn in_world(bounds: Aabb, transform: &Mat4) -> Option<Aabb> {
    let center = transform.transform_point3a(bounds.center());
    let extent = transform.abs().transform_vector3a(bounds.diagonal() / 2.0);
    let extent = extent + (center.abs() + extent).max_element() * 1e-5;
    Some(Aabb::new(center - extent, center + extent)).filter(|bounds| bounds.min.is_finite() && bounds.max.is_finite())
}

fn of_mesh(mesh: &Mesh, MeshTree { tree, fit }: &MeshTree, start: u32) -> Vec<Record> {
    let first_triangle = start + tree.nodes.len() as u32;
    // Each triangle links to the next one of its leaf.
    let mut next: Vec<_> = (1..=tree.order.len() as u32).map(|after| (first_triangle + after) * 4 + TRIANGLE).collect();
    for child in tree.nodes.as_flattened().iter().chain([&tree.root]) {
        if let Child::Leaf(leaf) = child {
            next[leaf.end as usize - 1] = NOTHING;
        }
    }
    let triangles = tree.order.iter().zip(next).map(|(&triangle, next)| {
        let [a, b, c] = corners(mesh, triangle);
        record([a, b, c, Vec3A::ZERO], [next, triangle, 0, 0])
    });
    nodes(tree, fit, start, TRIANGLE).chain(triangles).collect()
}

fn nodes(tree: &Tree, fit: &Fit, start: u32, leaf_kind: u32) -> impl Iterator<Item = Record> {
    tree.nodes.iter().zip(&fit.boxes).map(move |(children, [left, right])| {
        let [to_left, to_right] = children.each_ref().map(|child| link(tree, child, start, leaf_kind));
        record([left.min, left.max, right.min, right.max], [to_left, to_right, 0, 0])
    })
}

/// The link to a child, in a tree whose nodes lie from `start` with its items after them.
fn link(tree: &Tree, child: &Child, start: u32, leaf_kind: u32) -> u32 {
    let (offset, kind) = match child {
        Child::Leaf(leaf) if leaf.is_empty() => return NOTHING,
        Child::Leaf(leaf) => (tree.nodes.len() as u32 + leaf.start, leaf_kind),
        Child::Node(node) => (*node, NODE),
    };
    (start.wrapping_add(offset) << 2) | kind
}

fn record(vectors: [Vec3A; 4], words: [u32; 4]) -> Record {
    std::array::from_fn(|part| {
        let [x, y, z] = vectors[part].to_array().map(f32::to_bits);
        [x, y, z, words[part]]
    })
}

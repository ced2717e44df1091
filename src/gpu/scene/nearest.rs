//! Finds how close to a perspective camera the scene comes, among what is in view.
//!
//! Only a short stretch of the view is searched. Objects' spheres rule out most of the scene, and a box around each
//! run of a mesh's indices most of the rest. Those boxes take one pass over a mesh, where a tree for rays would hold
//! up the first frame.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use glam::{DMat4, DVec3, Mat4, Vec3, Vec3A, Vec4Swizzles};
use rayon::prelude::*;

use super::frustum::{Aabb, Frustum, Sight};
use super::{GpuScene, bounds};
use crate::scene::{Mesh, Primitive, View};

/// The indices in one box. They make whole triangles and whole lines.
const RUN: usize = 192;
/// Testing fewer than this takes less time than waking a thread.
const OBJECTS_TO_A_THREAD: usize = 4096;
/// How much wider than the picture the search is, which covers jitter.
const MARGIN: f32 = 0.1;

/// The part of a view from the eye up to some depth. It shrinks as surfaces are found in it.
pub(super) struct Search {
    view: View,
    within: f32,
    /// The search is over once it has shrunk to this.
    least: f32,
    /// A triangle whose plane passes this close to the eye is seen edge-on, and covers nothing.
    edge_on: f64,
}

/// The boxes of the meshes that have been searched, by each mesh's address. The weak reference reserves that address.
#[derive(Default)]
pub(super) struct RunBoxes(HashMap<usize, (Weak<Mesh>, Vec<Aabb>)>);

impl GpuScene {
    /// The least depth of anything in the search, rounded down to a power of two or to the view's near plane. If there
    /// is nothing, it is the depth at which the search ends.
    pub(super) fn nearest_depth(&mut self, mut search: Search) -> f32 {
        let mut frustum = search.frustum(Mat4::IDENTITY);
        for object in self.objects_around(&frustum) {
            let (index, model) = (self.objects.placed[object].mesh as usize, self.objects.transforms[object]);
            let sphere = self.mesh_bounds(index).transformed(model);
            if search.is_over() || frustum.hides(sphere.center.extend(sphere.radius)) {
                continue;
            }
            if self.poses.of(index).is_some() {
                // Only the GPU has its vertices, and mere bounds are no reason to bring the near plane in.
                let depth = -search.view.view.transform_point3(sphere.center).z - sphere.radius;
                search.shrink(depth.max(search.view.near));
            } else {
                search.visit(&self.meshes[index], self.run_boxes.of(&self.meshes[index]), model);
            }
            frustum = search.frustum(Mat4::IDENTITY);
        }
        search.within
    }

    /// The shown objects that may be in a frustum. The tree that culls them is kept only for mesh passes, and it lets
    /// the whole of a moving crowd through, so long runs are tested on several threads.
    fn objects_around(&mut self, frustum: &Frustum) -> Vec<usize> {
        if !self.is_drawn {
            return (0..self.objects.placed.len()).filter(|&object| !self.objects.placed[object].hidden).collect();
        }
        self.refresh_bounds();
        let mut ranks = Vec::new();
        self.order.bounds.cull(frustum, 0..self.order.blended().end, &mut ranks);
        let is_near = |&object: &usize| {
            let local = self.mesh_bounds(self.objects.placed[object].mesh as usize);
            !frustum.hides(bounds::transformed(&self.objects.transforms[object], local))
        };
        let mut near = Vec::new();
        for run in ranks {
            let objects = self.order.objects[run.start as usize..run.end as usize].par_iter();
            near.par_extend(objects.with_min_len(OBJECTS_TO_A_THREAD).map(|&object| object as usize).filter(is_near));
        }
        near
    }
}

impl Search {
    pub fn new(view: View, eye: Vec3, least: f32, within: f32) -> Self {
        Self { view, within, least, edge_on: f64::from((eye.length() * 1e-6).max(view.near * 1e-4)) }
    }

    fn is_over(&self) -> bool {
        self.within <= self.least
    }

    /// Takes note of a surface. Rounding down keeps the near plane still for most frames of a move, and spares the
    /// search all the triangles that are about as near.
    fn shrink(&mut self, depth: f32) {
        if depth < self.within {
            let floor = if depth < self.view.near { 0.0 } else { self.view.near };
            self.within = power_of_two_below(depth).max(floor);
        }
    }

    /// In the model space of an object.
    fn frustum(&self, model: Mat4) -> Frustum {
        Frustum::up_to(self.view.projection * self.view.view * model, MARGIN, self.within)
    }

    fn visit(&mut self, mesh: &Mesh, boxes: &[Aabb], model: Mat4) {
        let (mut frustum, to_view) = (self.frustum(model), self.view.view.as_dmat4() * model.as_dmat4());
        // Lines and points may pass right through the eye, so they do not bring the near plane in.
        let (corners, floor) = match mesh.primitive {
            Primitive::Triangles => (3, 0.0),
            Primitive::Lines => (2, self.view.near),
            Primitive::Points => (1, self.view.near),
        };
        for (run, &bounds) in mesh.indices.chunks(RUN).zip(boxes) {
            if self.is_over() || matches!(frustum.sight(bounds), Sight::Hidden) {
                continue;
            }
            let depths = run.chunks_exact(corners).filter_map(|indices| self.depth_of(mesh, indices, &to_view));
            if let Some(depth) = depths.reduce(f32::min) {
                self.shrink(depth.max(floor));
                frustum = self.frustum(model);
            }
        }
    }

    /// The least depth of the part of a triangle, line or point that is in view, if the search reaches it.
    fn depth_of(&self, mesh: &Mesh, indices: &[u32], to_view: &DMat4) -> Option<f32> {
        let mut corners = [DVec3::ZERO; 3];
        for (corner, &index) in corners.iter_mut().zip(indices.iter().cycle()) {
            *corner = to_view.transform_point3(Vec3::from(*mesh.positions.get(index as usize)?).as_dvec3());
        }
        let [a, b, c] = corners;
        if -a.z.max(b.z).max(c.z) >= f64::from(self.within) {
            return None;
        }
        let normal = (b - a).cross(c - a);
        if indices.len() == 3 && normal.dot(a).abs() <= self.edge_on * normal.length() {
            return None;
        }
        let [x, y, w] = [0, 1, 3].map(|row| self.view.projection.row(row).xyz());
        let edge = w * (1.0 + MARGIN);
        let sides = [edge + x, edge - x, edge + y, edge - y].map(|side| side.as_dvec3());
        if sides.iter().any(|side| corners.iter().all(|corner| side.dot(*corner) < 0.0)) {
            return None;
        }
        let seen = sides.into_iter().fold(corners.to_vec(), clip);
        seen.into_iter().map(|corner| -corner.z as f32).reduce(f32::min)
    }
}

/// The largest that is no more than a positive number.
pub(super) fn power_of_two_below(number: f32) -> f32 {
    const EXPONENT: u32 = 0x7f80_0000;
    f32::from_bits(number.max(f32::MIN_POSITIVE).to_bits() & EXPONENT)
}

/// The part of a polygon on the side that `normal` faces, of a plane through the origin.
fn clip(polygon: Vec<DVec3>, normal: DVec3) -> Vec<DVec3> {
    let mut kept = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (start, end) = (normal.dot(from), normal.dot(to));
        if start >= 0.0 {
            kept.push(from);
        }
        if (start >= 0.0) != (end >= 0.0) {
            kept.push(from.lerp(to, start / (start - end)));
        }
    }
    kept
}

impl RunBoxes {
    fn of(&mut self, mesh: &Arc<Mesh>) -> &[Aabb] {
        // Dropped meshes are forgotten only when the map would have to grow, so that this is cheap for each mesh.
        if self.0.len() == self.0.capacity() {
            self.0.retain(|_, (mesh, _)| mesh.strong_count() > 0);
            self.0.reserve(self.0.len() + 1);
        }
        let around = |indices: &[u32]| {
            let positions = indices.iter().filter_map(|&index| mesh.positions.get(index as usize));
            Aabb::enclosing(positions.map(|&position| Aabb { center: position.into(), extent: Vec3A::ZERO }))
        };
        let measure = || (Arc::downgrade(mesh), mesh.indices.par_chunks(RUN).with_min_len(256).map(around).collect());
        &self.0.entry(Arc::as_ptr(mesh).addr()).or_insert_with(measure).1
    }
}

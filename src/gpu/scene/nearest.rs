//! Finds how close to a perspective camera the scene comes, among what is in view.
//!
//! Only a short stretch of the view is searched. Objects' spheres rule out most of the scene, and a box around each
//! run of a mesh's indices most of the rest. Those boxes take one pass over a mesh, where a tree for rays would hold
//! up the first frame.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use glam::{DMat4, DVec3, Mat4, Vec3, Vec3A, Vec4Swizzles};
use rayon::prelude::*;

use super::GpuScene;
use super::frustum::{Aabb, Frustum, Sight};
use crate::scene::{Mesh, Primitive, View};

/// The indices in one box. They make whole triangles and whole lines.
const RUN: usize = 192;
/// How much wider than the picture the search is, which covers jitter.
const MARGIN: f32 = 0.1;

/// The part of a view from the eye up to some depth.
pub(super) struct Search {
    view: View,
    within: f32,
    /// A triangle whose plane passes this close to the eye is seen edge-on, and covers nothing.
    edge_on: f64,
}

/// The boxes of the meshes that have been searched, by each mesh's address. The weak reference reserves that address.
#[derive(Default)]
pub(super) struct RunBoxes(HashMap<usize, (Weak<Mesh>, Vec<Aabb>)>);

impl GpuScene {
    /// The least depth of anything in the search, or else the depth at which the search ends.
    ///
    /// Only a triangle at rest can give less than the view's own near plane. Lines and points may pass right through
    /// the eye, and of a skinned or morphed mesh only the bounds are known.
    pub(super) fn nearest_depth(&mut self, search: &Search) -> f32 {
        let (frustum, mut nearest) = (search.frustum(Mat4::IDENTITY), search.within);
        for object in self.objects_around(&frustum) {
            let (index, model) = (self.objects.placed[object].mesh as usize, self.objects.transforms[object]);
            let sphere = self.mesh_bounds(index).transformed(model);
            if frustum.hides(sphere.center.extend(sphere.radius)) {
                continue;
            }
            let (mesh, is_posed) = (&self.meshes[index], self.poses.of(index).is_some());
            let depth = match is_posed {
                true => -search.view.view.transform_point3(sphere.center).z - sphere.radius,
                false => search.nearest_in(mesh, self.run_boxes.of(mesh), model),
            };
            let is_exact = !is_posed && mesh.primitive == Primitive::Triangles;
            nearest = nearest.min(if is_exact { depth } else { depth.max(search.view.near) });
        }
        nearest
    }

    /// The shown objects that may be in a frustum. The tree that culls them is kept only for mesh passes.
    fn objects_around(&mut self, frustum: &Frustum) -> Vec<usize> {
        if !self.is_drawn {
            return (0..self.objects.placed.len()).filter(|&object| !self.objects.placed[object].hidden).collect();
        }
        self.refresh_bounds();
        let mut ranks = Vec::new();
        self.order.bounds.cull(frustum, 0..self.order.blended().end, &mut ranks);
        ranks.into_iter().flatten().map(|rank| self.order.objects[rank as usize] as usize).collect()
    }
}

impl Search {
    pub fn new(view: View, eye: Vec3, within: f32) -> Self {
        Self { view, within, edge_on: f64::from((eye.length() * 1e-6).max(view.near * 1e-4)) }
    }

    /// In the model space of an object.
    fn frustum(&self, model: Mat4) -> Frustum {
        Frustum::up_to(self.view.projection * self.view.view * model, MARGIN, self.within)
    }

    fn nearest_in(&self, mesh: &Mesh, boxes: &[Aabb], model: Mat4) -> f32 {
        let (frustum, to_view) = (self.frustum(model), self.view.view.as_dmat4() * model.as_dmat4());
        let corners = match mesh.primitive {
            Primitive::Triangles => 3,
            Primitive::Lines => 2,
            Primitive::Points => 1,
        };
        let runs = mesh.indices.chunks(RUN).zip(boxes).filter(|(_, it)| !matches!(frustum.sight(**it), Sight::Hidden));
        let shapes = runs.flat_map(|(indices, _)| indices.chunks_exact(corners));
        shapes.filter_map(|indices| self.depth_of(mesh, indices, &to_view)).fold(self.within, f32::min)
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

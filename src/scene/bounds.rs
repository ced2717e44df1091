//! Bounding spheres.

use std::cell::OnceCell;

use glam::{Mat4, Vec3};

use super::{Mesh, Object, Primitive, Scene, Sphere};

/// Up to this many drawn vertices, a scene's bounds are measured on the vertices themselves.
const EXACT_VERTICES: usize = 1 << 20;

impl Sphere {
    /// A sphere that holds the points, centred on their box.
    pub fn around(points: &[[f32; 3]]) -> Self {
        Self::enclosing(points.iter().map(|&point| Self::point(point.into())))
    }

    /// A sphere that holds what this one holds, once that is transformed.
    #[must_use]
    pub(crate) fn transformed(self, transform: Mat4) -> Self {
        let [x, y, z] = [transform.x_axis, transform.y_axis, transform.z_axis].map(|axis| axis.truncate());
        // Gershgorin's theorem bounds the square of the largest stretch. The bound is exact unless the transform shears.
        let stretch = |axis: Vec3| axis.dot(x).abs() + axis.dot(y).abs() + axis.dot(z).abs();
        let scale = stretch(x).max(stretch(y)).max(stretch(z)).sqrt();
        Self { center: transform.transform_point3(self.center), radius: self.radius * scale }
    }

    /// The smallest sphere that holds both.
    pub(super) fn union(self, other: Self) -> Self {
        let distance = self.center.distance(other.center);
        if distance + other.radius <= self.radius {
            return self;
        }
        if distance + self.radius <= other.radius {
            return other;
        }
        let radius = (distance + self.radius + other.radius) / 2.0;
        Self { center: self.center.lerp(other.center, (radius - self.radius) / distance), radius }
    }

    /// This sphere, or a stand-in where it is too small, large or remote for a camera to work with.
    pub(crate) fn usable(self) -> Self {
        let in_range = self.center.abs().cmplt(Vec3::splat(1e15)).all() && self.radius < 1e15;
        if !in_range {
            return Self { center: Vec3::ZERO, radius: 1.0 };
        }
        let radius = if self.radius > 1e-12 { self.radius } else { 1.0 };
        Self { center: self.center, radius: radius.max(self.center.length() * 1e-5) }
    }

    fn point(center: Vec3) -> Self {
        Self { center, radius: 0.0 }
    }

    /// A sphere that holds all of these, centred on their box.
    pub(super) fn enclosing(spheres: impl Iterator<Item = Self> + Clone) -> Self {
        let (low, high) = spheres.clone().fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(low, high), sphere| {
            (low.min(sphere.center - sphere.radius), high.max(sphere.center + sphere.radius))
        });
        let center = low.midpoint(high);
        if !center.is_finite() {
            return Self::default();
        }
        let radius = spheres.map(|sphere| center.distance(sphere.center) + sphere.radius).fold(0.0, f32::max);
        Self { center, radius }
    }
}

impl Scene {
    /// Fits [`Scene::bounds`] to the objects as they stand. An object that a scale of zero hides does not count.
    pub fn fit_bounds(&mut self) {
        self.bounds = self.visible_bounds().unwrap_or_default().usable();
    }

    /// A sphere around all that shows, if anything does. Models hide a part by scaling it to nothing, often far away.
    pub(super) fn visible_bounds(&self) -> Option<Sphere> {
        let shows =
            |object: &&Object| self.meshes.get(object.mesh).is_some_and(|mesh| !is_collapsed(mesh, object.transform));
        let objects = self.objects.iter().filter(shows).filter(|object| !self.is_stray(object));
        let vertices: usize = objects.clone().map(|object| self.meshes[object.mesh].positions.len()).sum();
        if vertices > EXACT_VERTICES {
            return Some(Sphere::enclosing(
                objects.map(|object| self.meshes[object.mesh].bounds.transformed(object.transform)),
            ));
        }
        let of_meshes = vec![OnceCell::new(); self.meshes.len()];
        let points = objects.flat_map(|object| {
            let positions = of_meshes[object.mesh].get_or_init(|| visible_positions(&self.meshes[object.mesh]));
            positions.iter().map(|&position| Sphere::point(object.transform.transform_point3(position)))
        });
        points.clone().next().map(|_| Sphere::enclosing(points))
    }
}

/// Whether a transform leaves a mesh's triangles with no area, or its lines with no length.
fn is_collapsed(mesh: &Mesh, transform: Mat4) -> bool {
    let [x, y, z] = [transform.x_axis, transform.y_axis, transform.z_axis].map(|axis| axis.truncate());
    match mesh.primitive {
        Primitive::Triangles => [x.cross(y), y.cross(z), z.cross(x)] == [Vec3::ZERO; 3],
        Primitive::Lines => [x, y, z] == [Vec3::ZERO; 3],
        Primitive::Points => false,
    }
}

/// The positions that are drawn. A joint of scale zero shrinks each of its triangles to a point, which is not.
fn visible_positions(mesh: &Mesh) -> Vec<Vec3> {
    let mut shows = vec![mesh.primitive != Primitive::Triangles; mesh.positions.len()];
    if mesh.primitive == Primitive::Triangles {
        for triangle in mesh.indices.as_chunks::<3>().0 {
            if let [Some(a), Some(b), Some(c)] = triangle.map(|index| mesh.positions.get(index as usize))
                && (a != b || b != c)
            {
                triangle.iter().for_each(|&index| shows[index as usize] = true);
            }
        }
    }
    mesh.positions.iter().zip(shows).filter(|&(_, shows)| shows).map(|(&position, _)| position.into()).collect()
}

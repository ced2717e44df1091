//! Bounding spheres.

use glam::{Mat4, Vec3};

use super::{Scene, Sphere};

/// Up to this many drawn vertices, a scene's bounds are measured on the vertices themselves.
const EXACT_VERTICES: usize = 1 << 20;

impl Sphere {
    /// A sphere that holds the points, centred on their box.
    pub fn around(points: &[[f32; 3]]) -> Self {
        Self::enclosing(points.iter().map(|&point| Self::point(point.into())))
    }

    /// A sphere that holds what this one holds, once that is transformed.
    #[must_use]
    pub fn transformed(self, transform: Mat4) -> Self {
        let [x, y, z] = [transform.x_axis, transform.y_axis, transform.z_axis].map(|axis| axis.truncate());
        // Gershgorin's bound on the largest stretch. It is exact unless the transform shears.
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
    pub(super) fn usable(self) -> Self {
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

    fn enclosing(spheres: impl Iterator<Item = Self> + Clone) -> Self {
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
    /// Fits [`Scene::bounds`] to the objects as they stand.
    pub fn fit_bounds(&mut self) {
        let placed = self.objects.iter().filter_map(|object| Some((self.meshes.get(object.mesh)?, object.transform)));
        let vertices: usize = placed.clone().map(|(mesh, _)| mesh.positions.len()).sum();
        let bounds = if vertices <= EXACT_VERTICES {
            Sphere::enclosing(placed.flat_map(|(mesh, transform)| {
                mesh.positions.iter().map(move |&position| Sphere::point(transform.transform_point3(position.into())))
            }))
        } else {
            Sphere::enclosing(placed.map(|(mesh, transform)| mesh.bounds.transformed(transform)))
        };
        self.bounds = bounds.usable();
    }
}

//! Finding what lies under a cursor.

use glam::Vec3;

use super::{Object, Primitive, Scene, Sphere};

/// A half-line in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Where it goes. Distances along the ray are multiples of this.
    pub direction: Vec3,
}

/// Where a ray meets an object.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// A position in [`Scene::objects`].
    pub object: usize,
    /// The point, in world space.
    pub position: Vec3,
    /// How far along the ray it is.
    pub distance: f32,
}

impl Scene {
    /// The nearest triangle along a ray, of those that face it or are double-sided.
    pub fn pick(&self, ray: Ray) -> Option<Hit> {
        let hits =
            self.objects.iter().enumerate().filter(|(_, object)| !object.hidden).filter_map(|(index, object)| {
                let distance = self.distance_to(object, ray)?;
                Some(Hit { object: index, position: ray.origin + ray.direction * distance, distance })
            });
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    fn distance_to(&self, object: &Object, ray: Ray) -> Option<f32> {
        let mesh = self.meshes.get(object.mesh).filter(|mesh| mesh.primitive == Primitive::Triangles)?;
        let double_sided = self.materials.get(object.material)?.double_sided;
        let to_model = object.transform.try_inverse()?;
        let ray =
            Ray { origin: to_model.transform_point3(ray.origin), direction: to_model.transform_vector3(ray.direction) };
        if ray.misses(mesh.bounds) {
            return None;
        }
        let corner = |index: u32| mesh.positions.get(index as usize).copied().map(Vec3::from);
        let triangles = mesh.indices.as_chunks().0.iter();
        triangles
            .filter_map(|&[a, b, c]| ray.distance_to([corner(a)?, corner(b)?, corner(c)?], double_sided))
            .min_by(f32::total_cmp)
    }
}

impl Ray {
    /// Whether the ray's whole line passes outside a sphere.
    fn misses(self, sphere: Sphere) -> bool {
        (sphere.center - self.origin).reject_from(self.direction).length() > sphere.radius * 1.001
    }

    /// How far along the ray a triangle lies, by Möller and Trumbore's test.
    fn distance_to(self, [a, b, c]: [Vec3; 3], double_sided: bool) -> Option<f32> {
        let (first, second, offset) = (b - a, c - a, self.origin - a);
        let (p, q) = (self.direction.cross(second), offset.cross(first));
        let facing = first.dot(p);
        let [u, v, distance] = [offset.dot(p), self.direction.dot(q), second.dot(q)].map(|term| term / facing);
        let inside = u >= 0.0 && v >= 0.0 && u + v <= 1.0;
        (inside && distance >= 0.0 && (double_sided || facing > 0.0)).then_some(distance)
    }
}

//! Tests boxes and spheres against a camera's frustum.

use glam::{Mat4, Vec3A, Vec4};

/// A box along the world's axes.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Aabb {
    pub center: Vec3A,
    /// Half its sides.
    pub extent: Vec3A,
}

impl Aabb {
    /// No frustum hides or holds it. It is finite, since a plane's zero times infinity is NaN.
    pub const EVERYWHERE: Self = Self { center: Vec3A::ZERO, extent: Vec3A::splat(1e37) };

    pub fn enclosing(boxes: impl Iterator<Item = Self>) -> Self {
        let (mut low, mut high) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        for Self { center, extent } in boxes {
            if !(center.abs() + extent).cmplt(Self::EVERYWHERE.extent).all() {
                return Self::EVERYWHERE;
            }
            (low, high) = (low.min(center - extent), high.max(center + extent));
        }
        Self { center: (low + high) / 2.0, extent: (high - low) / 2.0 }
    }
}

/// The six planes of a view-projection, facing inward, as the rows of two matrices.
pub(super) struct Frustum {
    planes: [Mat4; 2],
    /// The same without signs, which takes a box's extent to its reach across each plane.
    reaches: [Mat4; 2],
}

pub(super) enum Sight {
    Hidden,
    Partial,
    Whole,
}

impl Frustum {
    /// `margin` widens it, in units of half its width and height.
    pub fn new(view_projection: Mat4, margin: f32) -> Self {
        let [z, w] = [2, 3].map(|row| view_projection.row(row));
        Self::between(view_projection, margin, z, w - z)
    }

    /// The part of a perspective view from the eye up to a depth.
    pub fn up_to(view_projection: Mat4, margin: f32, depth: f32) -> Self {
        let w = view_projection.row(3);
        Self::between(view_projection, margin, w, Vec4::W * depth - w)
    }

    fn between(view_projection: Mat4, margin: f32, near: Vec4, far: Vec4) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| view_projection.row(row));
        // A plane at infinity has no normal, and culls nothing.
        let unit = |plane: Vec4| {
            Some(plane / plane.truncate().length()).filter(|it| it.is_finite()).unwrap_or(Vec4::W * f32::MAX)
        };
        let rows =
            |planes: [Vec4; 4]| Mat4::from_cols_array_2d(&planes.map(|plane| unit(plane).to_array())).transpose();
        let edge = w * (1.0 + margin);
        let planes = [rows([edge + x, edge - x, edge + y, edge - y]), rows([near, far, near, far])];
        Self { planes, reaches: planes.map(|planes| planes.abs()) }
    }

    pub fn sight(&self, Aabb { center, extent }: Aabb) -> Sight {
        let [a, b] = self.planes.map(|planes| planes * center.extend(1.0));
        let [a_reach, b_reach] = self.reaches.map(|reaches| reaches * extent.extend(0.0));
        if (a + a_reach).min(b + b_reach).min_element() < 0.0 {
            Sight::Hidden
        } else if (a - a_reach).min(b - b_reach).min_element() >= 0.0 {
            Sight::Whole
        } else {
            Sight::Partial
        }
    }

    /// `sphere` is a centre and a radius.
    pub fn hides(&self, sphere: Vec4) -> bool {
        let [a, b] = self.planes.map(|planes| planes * sphere.with_w(1.0));
        a.min(b).min_element() < -sphere.w
    }
}

//! What a scene is seen through.

use glam::camera::rh::proj::directx::{orthographic, perspective};
use glam::camera::rh::view::look_to_mat4;
use glam::{Mat4, Vec2, Vec3};

use super::{OrbitCamera, Ray, Sphere};

/// A far plane that is this many times further than the scene needs stands for infinity, and is brought in.
const ENDLESS: f32 = 1e6;
/// An orthographic camera stands at most this many radii from the scene. Further back, positions in view space would
/// be badly rounded, and the picture would be the same.
const FARTHEST_ORTHOGRAPHIC: f32 = 1000.0;

/// What one frame is seen through. Clip depth runs from 0 at `near` to 1 at `far`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// World space to view space.
    pub view: Mat4,
    /// View space to clip space.
    pub projection: Mat4,
    /// The distance to the near plane.
    pub near: f32,
    /// The distance to the far plane.
    pub far: f32,
}

impl View {
    pub(crate) fn is_perspective(&self) -> bool {
        self.projection.w_axis.w == 0.0
    }

    /// The same perspective view with another near plane.
    pub(crate) fn with_near(mut self, near: f32) -> Self {
        let scale = self.far / (near - self.far);
        (self.projection.z_axis.z, self.projection.w_axis.z) = (scale, scale * near);
        Self { near, ..self }
    }

    /// The ray from the near plane through a point of the picture, given from (0, 0) at the top left to (1, 1).
    pub fn ray(&self, uv: Vec2) -> Ray {
        let (to_view, to_world) = (self.projection.as_dmat4().inverse(), self.view.inverse());
        let clip = Vec2::new(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0);
        let [near, beyond] = [0.0, 0.5].map(|depth| to_view.project_point3(clip.extend(depth).as_dvec3()));
        let direction = to_world.transform_vector3((beyond - near).normalize_or_zero().as_vec3());
        Ray { origin: to_world.transform_point3(near.as_vec3()), direction: direction.normalize_or(Vec3::NEG_Z) }
    }
}

/// A camera that a model's file places.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    /// The name of its node, or else its own name, or else its position among the model's cameras.
    pub name: String,
    pub(super) lens: Lens,
    pub(super) transform: Mat4,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Lens {
    Perspective { fov: f32, near: f32, far: Option<f32> },
    Orthographic { half_height: f32, near: f32, far: f32 },
}

impl Camera {
    /// What it sees. The picture's aspect replaces the file's, so that nothing is stretched.
    /// `scene` places the far plane where the file leaves it at infinity.
    pub fn view(&self, aspect: f32, scene: Sphere) -> View {
        let (eye, forward, aspect) = (self.eye(), self.forward(), usable_aspect(aspect));
        let up = self.transform.y_axis.truncate().reject_from_normalized(forward);
        let from = |eye| look_to_mat4(eye, forward, up.normalize_or(forward.any_orthonormal_vector()));
        let scene = scene.usable();
        match self.lens {
            Lens::Perspective { fov, near, far } => {
                let enough = far_plane(eye, scene).max(near * 2.0);
                let far = far.map_or(enough, |far| far.min(enough * ENDLESS));
                View { view: from(eye), projection: perspective(fov, aspect, near, far), near, far }
            }
            Lens::Orthographic { half_height, near, far } => {
                let excess = (scene.center - eye).dot(forward) - scene.radius * FARTHEST_ORTHOGRAPHIC;
                let advance = if excess < far { excess.max(0.0) } else { 0.0 };
                let (eye, near) = (eye + forward * advance, (near - advance).max(0.0));
                let far = (far - advance).min(far_plane(eye, scene).max(near) * ENDLESS);
                let half_width = half_height * aspect;
                let projection = orthographic(-half_width, half_width, -half_height, half_height, near, far);
                View { view: from(eye), projection, near, far }
            }
        }
    }

    /// An upright perspective camera in the same place. It turns about the point ahead that is nearest the scene's centre.
    pub fn orbit(&self, scene: Sphere) -> OrbitCamera {
        let scene = scene.usable();
        let distance = (scene.center - self.eye()).dot(self.forward()).max(scene.radius * 0.1);
        let fov = match self.lens {
            Lens::Perspective { fov, .. } => fov,
            Lens::Orthographic { half_height, .. } => 2.0 * (half_height.abs() / distance).atan(),
        };
        OrbitCamera::between(self.eye(), self.eye() + self.forward() * distance, fov)
    }

    fn eye(&self) -> Vec3 {
        self.transform.w_axis.truncate()
    }

    fn forward(&self) -> Vec3 {
        -self.transform.z_axis.truncate().normalize_or(Vec3::Z)
    }
}

/// The distance to a far plane that lies well past the scene, since a technique may draw more than the scene.
pub(super) fn far_plane(eye: Vec3, scene: Sphere) -> f32 {
    (eye.distance(scene.center) + scene.radius) * 4.0
}

/// An aspect that a projection can take. A minimised window has a width or height of zero, so its own will not do.
pub(super) fn usable_aspect(aspect: f32) -> f32 {
    if aspect.is_finite() && aspect > 0.0 { aspect.clamp(1e-4, 1e4) } else { 1.0 }
}

//! The camera that a hand moves.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::camera::rh::proj::directx::perspective;
use glam::{Mat4, Quat, Vec2, Vec3};

use super::camera::{far_plane, usable_aspect};
use super::{Sphere, View};
use crate::source::{Code, Diagnostic};

/// How much wider than the bounds a framed picture is.
const MARGIN: f32 = 1.02;
/// Squaring a distance much larger than this overflows.
const FARTHEST: f32 = 1e17;

/// An upright perspective camera that turns about a point.
///
/// Drags are measured in picture heights, with x to the right and y down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrbitCamera {
    target: Vec3,
    yaw: f32,
    pitch: f32,
    distance: f32,
    fov: f32,
    /// Whether it backs away in a picture that is taller than it is wide, so that what it framed still fits.
    fits_width: bool,
}

impl OrbitCamera {
    /// A view from the front, a little to the right and above, that shows all of `bounds` at any aspect.
    pub fn framing(bounds: Sphere) -> Self {
        let (yaw, pitch, fov) = (22_f32.to_radians(), 20_f32.to_radians(), 36_f32.to_radians());
        let mut camera = Self { target: Vec3::ZERO, yaw, pitch, distance: 1.0, fov, fits_width: true };
        camera.frame(bounds);
        camera
    }

    pub(super) fn between(eye: Vec3, target: Vec3, fov: f32) -> Self {
        let offset = eye - target;
        let (yaw, pitch) = (offset.x.atan2(offset.z), offset.y.atan2(offset.x.hypot(offset.z)));
        Self { target, yaw, pitch, distance: offset.length().max(1e-12), fov, fits_width: false }
    }

    /// Moves to show all of `bounds`, from the same direction.
    pub fn frame(&mut self, bounds: Sphere) {
        let Sphere { center, radius } = bounds.usable();
        (self.target, self.fits_width) = (center, true);
        self.distance = radius * MARGIN / (self.fov / 2.0).sin();
    }

    /// Sets any of the eye, the point looked at and the vertical field of view.
    /// With no `eye`, the camera keeps its direction, and what it framed stays the same size.
    pub fn aim(
        &mut self,
        eye: Option<Vec3>,
        look_at: Option<Vec3>,
        fov_degrees: Option<f32>,
    ) -> Result<(), Diagnostic> {
        if let Some(degrees) = fov_degrees.filter(|degrees| !(0.01..180.0).contains(degrees)) {
            return Err(Diagnostic::error(
                Code::Camera,
                format!("the field of view must be between 0 and 180 degrees, not {degrees}"),
            ));
        }
        if let Some(point) = eye.into_iter().chain(look_at).find(|point| !point.abs().cmplt(Vec3::splat(1e15)).all()) {
            return Err(Diagnostic::error(Code::Camera, format!("the camera cannot reach the point {point}")));
        }
        let (target, fov) = (look_at.unwrap_or(self.target), fov_degrees.map_or(self.fov, f32::to_radians));
        *self = match eye {
            Some(eye) if eye == target => {
                return Err(Diagnostic::error(
                    Code::Camera,
                    format!("the eye and the point it looks at are both {eye}"),
                ));
            }
            Some(eye) => Self::between(eye, target, fov),
            None => Self { target, fov, distance: self.distance * (self.fov / 2.0).sin() / (fov / 2.0).sin(), ..*self },
        };
        Ok(())
    }

    /// Turns the scene with a drag: half a turn for the picture's height.
    pub fn orbit(&mut self, drag: Vec2) {
        self.yaw -= drag.x * PI;
        self.pitch = (self.pitch + drag.y * PI).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Turns the view about the eye with a drag: the field of view for the picture's height, twice over.
    pub fn look(&mut self, drag: Vec2, aspect: f32) {
        let eye = self.eye(aspect);
        (self.distance, self.fits_width) = (eye.distance(self.target).max(1e-12), false);
        self.orbit(drag * 2.0 * self.fov / PI);
        self.target = eye - self.rotation() * Vec3::Z * self.distance;
    }

    /// Moves the eye and the point looked at. In `way`, x is to the right, y is the world's up, and z is ahead.
    pub fn fly(&mut self, way: Vec3) {
        self.target += self.rotation() * Vec3::new(way.x, 0.0, -way.z) + Vec3::Y * way.y;
    }

    /// Moves the eye and the point looked at along the world's axes.
    pub(crate) fn translate(&mut self, offset: Vec3) {
        self.target += offset;
    }

    /// Slides the scene with a drag, so that the point looked at follows the cursor.
    pub fn pan(&mut self, drag: Vec2) {
        let height = 2.0 * self.distance * (self.fov / 2.0).tan();
        self.target += self.rotation() * Vec3::new(-drag.x, drag.y, 0.0) * height;
    }

    /// Moves closer by a number of wheel notches, or away if it is negative.
    pub fn zoom(&mut self, steps: f32) {
        let closest = (self.target.length() * 1e-5).clamp(1e-12, 1e15);
        self.distance = (self.distance * 0.88_f32.powf(steps)).clamp(closest, FARTHEST);
    }

    /// Where the camera stands for a picture of this aspect.
    pub fn eye(&self, aspect: f32) -> Vec3 {
        let half_fov = self.fov / 2.0;
        // The camera stands where the framed sphere just fits in the narrower of the picture's two half angles.
        let narrowest =
            if self.fits_width { (half_fov.tan() * usable_aspect(aspect).min(1.0)).atan() } else { half_fov };
        self.target + self.rotation() * Vec3::Z * (self.distance * half_fov.sin() / narrowest.sin()).min(FARTHEST)
    }

    /// The point it turns about.
    pub fn target(&self) -> Vec3 {
        self.target
    }

    /// The vertical field of view.
    pub fn fov_degrees(&self) -> f32 {
        self.fov.to_degrees()
    }

    /// What it sees, with near and far planes that suit the scene's bounds.
    pub fn view(&self, aspect: f32, scene: Sphere) -> View {
        let (scene, eye) = (scene.usable(), self.eye(aspect));
        let far = far_plane(eye, scene);
        // Depth is most precise with the near plane far out. It stays well short of the scene and of the target.
        let clearance = eye.distance(scene.center) - scene.radius;
        let near = (clearance * 0.1).max(self.distance.min(scene.radius) * 0.01).max(far * 1e-6);
        let view = Mat4::from_quat(self.rotation().conjugate()) * Mat4::from_translation(-eye);
        View { view, projection: perspective(self.fov, usable_aspect(aspect), near, far), near, far }
    }

    fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch)
    }
}

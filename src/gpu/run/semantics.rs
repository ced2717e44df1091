//! The value of each semantic, for one pass of one frame.

use std::collections::BTreeMap;

use glam::{Mat3, Mat4, Vec3};

use super::frame::Frame;
use crate::gpu::scene::Camera;
use crate::plan::PassCamera;
use crate::scene::{Sphere, View};
use crate::shader::{Constant, Semantic, Uniforms};

/// All that uniforms and formulas can read.
#[derive(Clone, Copy)]
pub(crate) struct Semantics<'a> {
    pub frame: &'a Frame<'a>,
    pub parameters: &'a BTreeMap<String, Constant>,
    pub camera: &'a Camera,
    pub scene: Sphere,
    pub origin: Vec3,
    pub frame_index: u32,
    pub still_frames: u32,
    pub jitter: Constant,
    pub target_size: [u32; 2],
    pub thread_count: [u32; 3],
}

impl Semantics<'_> {
    /// A pass's own camera. Its formulas see the main one.
    pub fn pass_camera(&self, camera: &PassCamera, previous: Option<Mat4>) -> Camera {
        let [view, projection] = [&camera.view, &camera.projection].map(|formula| {
            let mut columns = [0.0; 16];
            columns.iter_mut().zip(formula.evaluate(self).numbers()).for_each(|(slot, number)| *slot = number as f32);
            Mat4::from_cols_array(&columns)
        });
        let inverse = projection.inverse();
        let [near, far] = [0.0, 1.0].map(|depth| -inverse.project_point3(Vec3::Z * depth).z);
        Camera::new(View { view, projection, near, far }, previous)
    }

    /// How far past the frustum jitter can reach, in clip space, for targets down to a quarter of the
    /// viewport. It is the same for any jitter within a pixel, so a still camera is culled once.
    pub fn jitter_margin(&self) -> f32 {
        let pixels = self.jitter.numbers().map(f64::abs).fold(1.0, f64::max) as f32;
        8.0 * pixels / self.frame.size[0].min(self.frame.size[1]) as f32
    }
}

impl Uniforms for Semantics<'_> {
    fn parameter(&self, name: &str) -> Option<Constant> {
        self.parameters.get(name).copied()
    }

    fn semantic(&self, semantic: Semantic) -> Constant {
        let Self { frame, camera, .. } = self;
        let matrix = |matrix: Mat4| Constant::from(matrix.to_cols_array_2d());
        let pixels = |size: [u32; 2]| Constant::from(size.map(|side| side as f32));
        match semantic {
            Semantic::Model | Semantic::PreviousModel => matrix(Mat4::IDENTITY),
            Semantic::NormalMatrix => Mat3::IDENTITY.to_cols_array_2d().into(),
            Semantic::View => matrix(camera.view.view),
            Semantic::Projection => matrix(camera.view.projection),
            Semantic::ViewProjection => matrix(camera.view_projection),
            Semantic::InverseView => matrix(camera.inverse_view),
            Semantic::InverseProjection => matrix(camera.inverse_projection),
            Semantic::PreviousViewProjection => matrix(camera.previous_view_projection),
            Semantic::CameraPosition => camera.inverse_view.w_axis.truncate().to_array().into(),
            Semantic::Near => camera.view.near.into(),
            Semantic::Far => camera.view.far.into(),
            Semantic::SceneCenter => self.scene.center.to_array().into(),
            Semantic::SceneOrigin => self.origin.to_array().into(),
            Semantic::SceneRadius => self.scene.radius.into(),
            Semantic::ViewportSize => pixels(frame.size),
            Semantic::TargetSize => pixels(self.target_size),
            Semantic::ThreadCount => Constant::from_bits(semantic.ty(), self.thread_count),
            Semantic::Mouse => frame.mouse.into(),
            Semantic::Input(input) => frame.input.value(input),
            Semantic::Jitter => self.jitter,
            Semantic::Time => frame.time.into(),
            Semantic::DeltaTime => frame.delta_time.into(),
            Semantic::FrameIndex => self.frame_index.into(),
            Semantic::StillFrames => self.still_frames.into(),
            _ => Constant::zero(semantic.ty()),
        }
    }
}

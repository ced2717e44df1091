//! What a pass sees the scene through.

use glam::{Mat2, Mat3, Mat4};

use crate::gpu::pipeline::is_mirrored;
use crate::scene::View;

/// A view, with the matrices that follow from it.
#[derive(Clone, Copy)]
pub(crate) struct Camera {
    pub view: View,
    pub view_projection: Mat4,
    pub inverse_view: Mat4,
    pub inverse_projection: Mat4,
    pub previous_view_projection: Mat4,
    /// Whether it shows a mirror image, in which every triangle winds the other way.
    pub is_mirrored: bool,
}

impl Camera {
    /// `previous` is last frame's view-projection, if there was a frame.
    pub fn new(view: View, previous: Option<Mat4>) -> Self {
        let view_projection = view.projection * view.view;
        Self {
            view,
            view_projection,
            inverse_view: view.view.inverse(),
            inverse_projection: view.projection.inverse(),
            previous_view_projection: previous.unwrap_or(view_projection),
            // Only x and y of the projection count: reversing its depth mirrors nothing.
            is_mirrored: is_mirrored(&view.view)
                != (Mat2::from_mat3(Mat3::from_mat4(view.projection)).determinant() < 0.0),
        }
    }
}

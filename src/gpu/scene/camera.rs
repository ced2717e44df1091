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
            inverse_projection: inverse_projection(view.projection),
            previous_view_projection: previous.unwrap_or(view_projection),
            // Only x and y of the projection count: reversing its depth mirrors nothing.
            is_mirrored: is_mirrored(&view.view)
                != (Mat2::from_mat3(Mat3::from_mat4(view.projection)).determinant() < 0.0),
        }
    }
}

/// It is inverted in 64 bits, since a distance rebuilt from depth is the small difference of two of its entries.
fn inverse_projection(projection: Mat4) -> Mat4 {
    let mut inverse = projection.as_dmat4().inverse().as_mat4();
    // With no far plane, or one too far to tell from none, a depth of 1 would divide by zero, and the background would
    // have no position. One step of rounding puts it at a great but finite distance.
    let (slope, at_near) = (inverse.z_axis.w, inverse.w_axis.w);
    if at_near > 0.0 && slope == -at_near {
        inverse.z_axis.w = slope.next_up();
    }
    inverse
}

use glam::Mat4;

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

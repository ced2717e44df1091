//! What a caller says about one frame.

use super::input::Input;
use crate::scene::View;

/// What one frame is drawn into, and when.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The viewport's width and height.
    pub size: [u32; 2],
    /// A texture of that size with the `RENDER_ATTACHMENT` usage. With `None`, jess draws into one of
    /// its own, which `read_output` reads.
    pub output: Option<&'a wgpu::Texture>,
    /// With `None`, a host uses its own camera, and a renderer one that frames the scene.
    pub view: Option<View>,
    /// If it is set, the renderer fits the view's planes to the scene, and brings the near one no closer than this.
    pub(crate) least_near: Option<f32>,
    /// Seconds, for `shader.time` and the scene's animation.
    pub time: f32,
    /// Seconds since the frame before.
    pub delta_time: f32,
    /// Pixels from the top left.
    pub mouse: [f32; 2],
    /// The buttons, keys and wheel, for `@jess/input`.
    pub input: Input,
    /// The textures for `graph:import`, by name. One that is not given reads as zero.
    pub imports: &'a [(&'a str, &'a wgpu::Texture)],
    /// The buffers for `graph:importBuffer`, by name. One that is not given reads as zero.
    pub buffers: &'a [(&'a str, &'a wgpu::Buffer)],
}

impl<'a> Frame<'a> {
    /// A frame with no window, at time zero.
    pub fn new(size: [u32; 2]) -> Self {
        Self {
            size,
            output: None,
            view: None,
            least_near: None,
            time: 0.0,
            delta_time: 1.0 / 60.0,
            mouse: [0.0; 2],
            input: Input::default(),
            imports: &[],
            buffers: &[],
        }
    }

    /// A frame that fills a texture, at time zero.
    pub fn onto(output: &'a wgpu::Texture) -> Self {
        Self { output: Some(output), ..Self::new([output.width(), output.height()]) }
    }

    /// The same frame at another time.
    #[must_use]
    pub fn at(self, seconds: f32) -> Self {
        Self { time: seconds, ..self }
    }

    /// The same frame through another camera, whose near and far planes are used as they are.
    #[must_use]
    pub fn through(self, view: View) -> Self {
        Self { view: Some(view), least_near: None, ..self }
    }
}

//! Runs the body of a technique on a renderer, with nothing of the host between them.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Mat4, Vec3};
use jess::gpu::{Frame, Gpu, Pixels, Prepared, Renderer, wgpu};
use jess::lua::{Request, Scripts};
use jess::plan::Plan;
use jess::scene::{Image, Scene, View};
use jess::shader::Constant;
use jess::source::Diagnostics;
use jess::technique::{Capture, CompileOptions};

/// It stays on line 1, so that a body's lines count from its own start.
const PRELUDE: &str = r#"local shader, gltf = require("@jess/shader"), require("@jess/gltf") return require("@jess/render").technique("test", function(graph) "#;

pub struct Rig {
    pub gpu: Gpu,
    pub renderer: Renderer,
    pub size: [u32; 2],
    /// At first it looks down -Z at the square from -4 to 4, with no perspective.
    pub view: View,
    pub time: f32,
    pub parameters: BTreeMap<String, Constant>,
    pub scene: Scene,
    pub images: Vec<Arc<Image>>,
    pub options: CompileOptions,
}

impl Rig {
    pub fn new() -> Option<Self> {
        super::device::gpu().map(Self::on)
    }

    /// A rig on a device of its own, which has these limits and as many of these features as the adapter has.
    pub fn limited(features: wgpu::Features, required_limits: wgpu::Limits) -> Option<Self> {
        let adapter = super::device::gpu()?.adapter().clone();
        let required_features = features & adapter.features();
        let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        Some(Self::on(Gpu::wrap(adapter, device, queue)))
    }

    pub fn on(gpu: Gpu) -> Self {
        Self {
            renderer: Renderer::new(&gpu),
            gpu,
            size: [32, 32],
            view: view_from(Vec3::ZERO),
            time: 0.0,
            parameters: BTreeMap::new(),
            scene: Scene::default(),
            images: Vec::new(),
            options: CompileOptions::default(),
        }
    }

    /// Has the plans that follow capture these resources.
    pub fn capture(&mut self, names: &[&str]) -> &mut Self {
        self.options.captures = names.iter().map(|name| Capture::new(*name)).collect();
        self
    }

    #[track_caller]
    pub fn compile(&self, body: &str) -> Arc<Plan> {
        let mut scripts = Scripts::default();
        scripts.insert("test.jsl", format!("{PRELUDE}{body}\nend)"));
        let mut request = Request::new("test.jsl");
        request.capabilities = self.gpu.capabilities().clone();
        let run = scripts.run(&request);
        let Some(technique) = run.technique else { panic!("{}", run.diagnostics) };
        ok(technique.compile(self.gpu.capabilities(), &self.options)).plan
    }

    #[track_caller]
    pub fn prepare(&self, body: &str) -> Prepared {
        ok(self.gpu.prepare(self.compile(body), &self.images, &self.scene))
    }

    #[track_caller]
    pub fn load(&mut self, body: &str) -> &mut Self {
        ok(self.renderer.install(&self.prepare(body), self.size));
        self
    }

    /// Runs `work` with the renderer and the next frame.
    pub fn with_frame<T>(&mut self, work: impl FnOnce(&mut Renderer, Frame<'_>) -> T) -> T {
        self.renderer.set_scene(&self.scene).unwrap();
        let mut frame = Frame::new(self.size).through(self.view);
        frame.time = self.time;
        self.renderer.set_parameters(&self.parameters);
        work(&mut self.renderer, frame)
    }

    pub fn try_draw(&mut self) -> Result<(), Diagnostics> {
        self.with_frame(|renderer, frame| renderer.render(&frame))
    }

    #[track_caller]
    pub fn draw(&mut self) -> &mut Self {
        ok(self.try_draw());
        self
    }

    pub fn output(&self) -> Pixels {
        self.renderer.read_output().unwrap()
    }

    pub fn captured(&self, index: usize) -> Pixels {
        self.renderer.read(self.renderer.plan().unwrap().captures[index]).unwrap()
    }

    /// The top left pixel of the first capture.
    pub fn value(&self) -> [f64; 4] {
        self.captured(0).get(0, 0).unwrap()
    }
}

/// The first view, moved by `offset`.
pub fn view_from(offset: Vec3) -> View {
    let projection = Mat4::from_translation(Vec3::Z * -0.05) * Mat4::from_scale(Vec3::new(0.25, 0.25, -0.05));
    View { view: Mat4::from_translation(-offset - Vec3::Z * 10.0), projection, near: 1.0, far: 21.0 }
}

#[track_caller]
pub fn ok<T>(outcome: Result<T, Diagnostics>) -> T {
    match outcome {
        Ok(value) => value,
        Err(errors) => panic!("{errors}"),
    }
}

#[track_caller]
pub fn assert_near(actual: [f64; 4], expected: [f64; 4], tolerance: f64) {
    let is_near = actual.iter().zip(expected).all(|(actual, expected)| (actual - expected).abs() <= tolerance);
    assert!(is_near, "{actual:?} is not within {tolerance} of {expected:?}");
}

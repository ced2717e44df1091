//! jess's side of each comparison.

use std::sync::Arc;

use jess::gpu::{Frame, Gpu, Pixels, Renderer, wgpu};
use jess::lua::{Request, Scripts};
use jess::plan::Plan;
use jess::render::TargetFormat;
use jess::scene::{OrbitCamera, Scene, View};
use jess::technique::{CompileOptions, Technique};

use crate::Outcome;
use crate::measure::Subject;

/// A script, with all that it is compiled and drawn with.
#[derive(Clone)]
pub struct Script {
    pub text: &'static str,
    pub settings: Vec<(String, String)>,
    pub output: TargetFormat,
    pub options: CompileOptions,
}

impl Script {
    /// With the options that the commands use by default.
    pub fn new(gpu: &Gpu, text: &'static str) -> Self {
        let mut options = CompileOptions::default();
        options.compute = gpu.prefers_compute();
        Self { text, settings: Vec::new(), output: TargetFormat::Bgra8UnormSrgb, options }
    }

    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.settings.push((name.to_owned(), value.to_string()));
        self
    }

    pub fn plain(mut self) -> Self {
        self.options.plain = true;
        self
    }

    /// Runs it with nothing cached.
    pub fn run(&self, gpu: &Gpu) -> Outcome<Technique> {
        let mut scripts = Scripts::default();
        scripts.insert("bench.jsl", self.text);
        scripts.insert("scene.luau", include_str!("scripts/scene.luau"));
        let mut request = Request::new("bench.jsl");
        (request.settings, request.output) = (self.settings.clone(), self.output);
        request.capabilities = gpu.capabilities().clone();
        let run = scripts.run(&request);
        Ok(run.technique.ok_or(run.diagnostics)?)
    }

    pub fn compile(&self, gpu: &Gpu) -> Outcome<Arc<Plan>> {
        Ok(self.run(gpu)?.compile(gpu.capabilities(), &self.options)?.plan)
    }

    pub fn load(&self, gpu: &Gpu, size: [u32; 2], scene: &Scene) -> Outcome<Ours> {
        let mut renderer = Renderer::new(gpu);
        renderer.set_scene(scene)?;
        renderer.install(&gpu.prepare(self.compile(gpu)?, &[], scene)?, size)?;
        let view = OrbitCamera::framing(scene.bounds).view(size[0] as f32 / size[1] as f32, scene.bounds);
        Ok(Ours { renderer, size, view })
    }
}

pub struct Ours {
    pub renderer: Renderer,
    pub size: [u32; 2],
    pub view: View,
}

impl Subject for Ours {
    fn record(&mut self, encoder: &mut wgpu::CommandEncoder, frame: usize) -> Outcome {
        let mut inputs = Frame::new(self.size).through(self.view);
        inputs.time = time(frame);
        Ok(self.renderer.record(encoder, &inputs)?)
    }

    fn picture(&self) -> Outcome<Pixels> {
        Ok(self.renderer.read_output()?)
    }
}

/// The clock of every contender.
pub fn time(frame: usize) -> f32 {
    frame as f32 / 60.0
}

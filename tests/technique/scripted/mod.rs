//! Techniques written in Luau, which is far shorter than building them by hand.

mod errors;
mod fusion;
mod inspection;
mod model;
mod pictures;
mod resolution;

use std::sync::Arc;

use jess::gpu::{Frame, Gpu, Pixels, Renderer};
use jess::lua::{Request, Scripts};
use jess::plan::{Plan, PlanPass};
use jess::render::TargetFormat;
use jess::scene::{Scene, View};
use jess::source::Diagnostics;
use jess::technique::*;

/// Helpers for a technique's body, all on line 1 so that the body's lines count from its own start.
/// `fill` draws one colour, `copy` samples a texture, and `show` does that to the output.
const PRELUDE: &str = r#"local shader, gltf = require("@jess/shader"), require("@jess/gltf")
local vec4 = shader.vec4
local function white() return vec4(1) end
local function triangle()
    local corner = shader.vec2(shader.float(shader.vertexIndex % 2), shader.float(shader.vertexIndex / 2))
    return vec4(corner * 4 - 1, 0.5, 1)
end
return require("@jess/render").technique("test", function(graph)
local function pass(name, spec, fragment) spec = spec or {} spec.fragment = fragment return graph:fullscreen(name, spec) end
local function fill(name, spec, color) return pass(name, spec, function() return color or vec4(1) end) end
local function copy(name, source, spec) return pass(name, spec, function(pixel) return vec4(source:sample(pixel.uv)) end) end
local function show(source) return copy("show", source, { color = graph.output }) end
"#;

fn declare_for(output: TargetFormat, body: &str, capabilities: &Capabilities) -> Result<Technique, Diagnostics> {
    let mut scripts = Scripts::default();
    scripts.insert("test.jsl", format!("{} {body}\nend)", PRELUDE.replace('\n', " ")));
    let mut request = Request::new("test.jsl");
    (request.capabilities, request.output) = (capabilities.clone(), output);
    let run = scripts.run(&request);
    run.technique.ok_or(run.diagnostics)
}

fn try_compile(body: &str, capabilities: &Capabilities, options: &CompileOptions) -> Result<Compiled, Diagnostics> {
    declare_for(TargetFormat::Rgba16Float, body, capabilities)?.compile(capabilities, options)
}

#[track_caller]
fn compile_with(body: &str, options: &CompileOptions) -> Compiled {
    try_compile(body, &Capabilities::default(), options).unwrap_or_else(|errors| panic!("{errors}\n{body}"))
}

#[track_caller]
fn compile(body: &str) -> Compiled {
    compile_with(body, &CompileOptions::default())
}

#[derive(Clone, Copy, Debug)]
enum Mode {
    Plain,
    Fused,
    Compute,
}

const MODES: [Mode; 3] = [Mode::Plain, Mode::Fused, Mode::Compute];

impl Mode {
    fn options(self, captures: impl IntoIterator<Item = Capture>) -> CompileOptions {
        let mut options = CompileOptions::default();
        (options.plain, options.compute) = (matches!(self, Self::Plain), matches!(self, Self::Compute));
        (options.storage_output, options.captures) = (true, captures.into_iter().collect());
        options
    }
}

/// The passes of a plan, each after those fused into it: `a+b c`.
fn running(plan: &Plan) -> String {
    let names = |pass: &PlanPass| pass.fused.iter().chain([&pass.name]).cloned().collect::<Vec<_>>().join("+");
    plan.passes.iter().map(names).collect::<Vec<_>>().join(" ")
}

/// A technique on the GPU. The camera's matrices are the identity.
struct Running {
    renderer: Renderer,
    plan: Arc<Plan>,
}

impl Running {
    #[track_caller]
    fn new(gpu: &Gpu, body: &str, options: &CompileOptions) -> Self {
        Self::over(gpu, body, options, &Scene::default())
    }

    #[track_caller]
    fn over(gpu: &Gpu, body: &str, options: &CompileOptions, scene: &Scene) -> Self {
        let plan =
            try_compile(body, gpu.capabilities(), options).unwrap_or_else(|errors| panic!("{errors}\n{body}")).plan;
        Self::of(gpu, plan, scene)
    }

    #[track_caller]
    fn of(gpu: &Gpu, plan: Arc<Plan>, scene: &Scene) -> Self {
        let prepared = gpu.prepare(plan.clone(), &[], scene).unwrap_or_else(|errors| panic!("{errors}"));
        let mut renderer = Renderer::new(gpu);
        renderer.install(&prepared, [1, 1]).unwrap();
        renderer.set_scene(scene).unwrap();
        Self { renderer, plan }
    }

    #[track_caller]
    fn draw(&mut self, size: [u32; 2]) -> Pixels {
        let view = View { view: glam::Mat4::IDENTITY, projection: glam::Mat4::IDENTITY, near: 0.1, far: 1.0 };
        self.renderer.render(&Frame::new(size).through(view)).unwrap_or_else(|errors| panic!("{errors}"));
        self.renderer.read_output().unwrap()
    }

    fn captured(&self, index: usize) -> Pixels {
        self.renderer.read(self.plan.captures[index]).unwrap()
    }
}

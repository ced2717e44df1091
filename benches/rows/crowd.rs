//! CPU time for a frame of `pbr` with many animated meshes, and with many materials. It counts posing.

mod files;

use std::path::Path;

use jess::gpu::{Gpu, Pixels, wgpu};
use jess::host::{Frame, Host, Source};
use jess::scene::glam::Vec3;
use jess::scene::glam::camera::rh::proj::directx::perspective;
use jess::scene::glam::camera::rh::view::look_at_mat4;
use jess::scene::{Model, OrbitCamera, View};

use crate::measure::{self, Subject, Target};
use crate::peers::three;
use crate::{Outcome, ours};

const FOXES: usize = 1000;
const FOXES_MS: f64 = 8.0;
const MATERIALS: usize = 10_000;
const MATERIALS_MS: f64 = 1.5;
/// The size does not change the CPU's work, and a software adapter would take long over more.
const SIZE: [u32; 2] = [320, 180];
/// The frame at which both sides have to show the same foxes.
const CHECKED_FRAME: usize = 20;

const SILHOUETTE: &str = r#"
    local shader = require("@jess/shader")
    return require("@jess/render").technique("silhouette", function(graph)
        local function white() return shader.vec4(1) end
        local color = { target = graph.output, clear = { 0, 0, 0, 1 } }
        graph:mesh("scene", { color = color, vertex = require("@jess/gltf").vertex, fragment = white })
    end)
"#;

pub fn run(gpu: &Gpu) -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("crowd.glb");
    std::fs::write(&path, files::materials(MATERIALS))?;
    materials(gpu, Model::load(&path)?)?;

    let Some(assets) = std::env::var_os("JESS_ASSETS") else {
        println!("  the foxes are skipped: JESS_ASSETS does not name a folder of sample models");
        return Ok(());
    };
    let fox = Path::new(&assets).join("Fox/Fox.glb");
    let fox = std::fs::read(&fox).map_err(|error| format!("cannot read {}: {error}", fox.display()))?;
    std::fs::write(&path, files::copies(&fox, FOXES)?)?;
    foxes(gpu, &path)
}

fn materials(gpu: &Gpu, model: Model) -> Outcome {
    let bounds = model.scene().bounds;
    // From this near, each frame has other objects to cull.
    let panning = move |frame: usize| {
        let eye = bounds.center + Vec3::new((frame as f32 * 0.3).sin() * 0.3, 0.0, 1.2) * bounds.radius;
        looking(eye, eye - Vec3::Z, aspect(), 4.0 * bounds.radius)
    };
    let still = OrbitCamera::framing(bounds).view(aspect(), bounds);
    for (camera, view) in [("still", Box::new(move |_| still) as Camera), ("panning", Box::new(panning))] {
        time(gpu, &format!("{MATERIALS} materials, {camera} camera"), model.clone(), view, MATERIALS_MS)?;
    }
    Ok(())
}

fn foxes(gpu: &Gpu, path: &Path) -> Outcome {
    let mut model = Model::load(path)?;
    model.play(Some("run"))?;
    let bounds = model.scene().bounds;
    let whole = looking(bounds.center + Vec3::new(0.0, 1.5, 1.5) * bounds.radius, bounds.center, aspect(), 2e4);
    let work = format!("{FOXES} foxes");
    let ours = time(gpu, &work, model.clone(), Box::new(move |_| whole), FOXES_MS)?;

    // The two shade differently, so what is compared is the outline of the nearest foxes.
    let near = looking(Vec3::new(-150.0, 60.0, 0.0), Vec3::new(0.0, 40.0, 0.0), 1.0, 190.0);
    let mut host = Host::load(gpu, Source::script("silhouette.jsl", SILHOUETTE))?;
    host.set_scene(model);
    host.render(&Frame::new([64, 64]).through(near).at(ours::time(CHECKED_FRAME)))?;
    let matrices = |view: View| [view.view, view.projection].map(|matrix| matrix.to_cols_array());
    let given = serde_json::json!({
        "path": path, "size": SIZE, "whole": matrices(whole), "near": matrices(near), "checkedFrame": CHECKED_FRAME,
        "center": bounds.center.to_array(), "radius": bounds.radius,
    });
    let script = format!("const GIVEN = {given};\n{}", include_str!("../peers/three/crowd.mjs"));
    if let Some((name, theirs)) = three::run(&script, &host.read_output()?)? {
        measure::report(&work, ours, (&name, theirs), Target::Faster(3.0));
    }
    Ok(())
}

/// Reports the median frame against a target, and gives it.
fn time(gpu: &Gpu, work: &str, model: Model, camera: Camera, most: f64) -> Outcome<f64> {
    let mut host = Host::load(gpu, "@jess/techniques/pbr")?;
    host.set_scene(model);
    let mut staged = Staged { host, camera };
    let picture = measure::check_pictures(gpu, &mut [&mut staged], 0)?.to_rgba8();
    measure::check_equal(&picture, &picture)?;
    let [time] = measure::interleaved(|_, frame| measure::cpu_time(gpu, &mut staged, frame))?;
    let (drawn, verdict) = (staged.host.renderer().drawn(), measure::verdict(time <= most));
    println!(
        "  {work}: {time:.3} ms, {} objects in {} draws (target {most} ms: {verdict})",
        drawn.objects, drawn.draws
    );
    Ok(time)
}

fn aspect() -> f32 {
    SIZE[0] as f32 / SIZE[1] as f32
}

fn looking(eye: Vec3, at: Vec3, aspect: f32, far: f32) -> View {
    let near = far / 1000.0;
    let projection = perspective(0.8, aspect, near, far);
    View { view: look_at_mat4(eye, at, Vec3::Y), projection, near, far }
}

/// The view of each frame.
type Camera = Box<dyn Fn(usize) -> View>;

struct Staged {
    host: Host,
    camera: Camera,
}

impl Subject for Staged {
    fn record(&mut self, encoder: &mut wgpu::CommandEncoder, frame: usize) -> Outcome {
        Ok(self.host.record(encoder, &Frame::new(SIZE).through((self.camera)(frame)).at(ours::time(frame)))?)
    }

    fn picture(&self) -> Outcome<Pixels> {
        Ok(self.host.read_output()?)
    }
}

//! GPU and CPU time for a whole frame of `pbr`, beside three.js with the same passes, sizes and sample counts.

use std::path::Path;

use image::RgbaImage;
use image::imageops::thumbnail;
use jess::gpu::{Gpu, Pixels, wgpu};
use jess::host::{Frame, Host, Recipe};
use jess::render::TargetFormat;
use jess::scene::glam::Vec2;
use jess::scene::{Model, OrbitCamera, Scene, Sphere};

use super::FULL_HD;
use crate::Outcome;
use crate::measure::{self, Subject, Target};
use crate::ours::Script;
use crate::peers::three;

/// The camera swings to and fro over this many frames, so that neither side can keep its shadows or its culling.
const SWING: usize = 60;
const MOST_STEPS: usize = 32;
const SKY_SIZE: [u32; 2] = [1024, 512];
/// The two filter shadows and occlusion in their own ways, so the pictures are compared as this many patches.
const PATCHES: [u32; 2] = [32, 18];
/// How far the mean patch may be from the peer's, of 255.
const TOLERANCE: f64 = 6.0;

/// `JESS_FRAME_MODELS` lists glTF files as `PATH` lists folders. The pictures go to `JESS_PICTURES`, if that is set.
pub fn run(gpu: &Gpu) -> Outcome {
    let Some(paths) = std::env::var_os("JESS_FRAME_MODELS") else {
        println!("  it is skipped: JESS_FRAME_MODELS is not set");
        return Ok(());
    };
    std::env::split_paths(&paths).try_for_each(|path| compare(gpu, &std::path::absolute(path)?))
}

fn compare(gpu: &Gpu, path: &Path) -> Outcome {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut ours = Swinging::new(gpu, Model::load(path)?);
    let [width, height] = ours.size;
    let as_image = |bytes| RgbaImage::from_raw(width, height, bytes).ok_or("a picture has the wrong size");
    let picture = as_image(measure::check_pictures(gpu, &mut [&mut ours], 0)?.to_rgba8())?;
    measure::check_equal(&picture, &picture)?;
    save(&picture, &format!("{name}-jess"))?;

    let [cpu] = measure::interleaved(|_, frame| measure::cpu_time(gpu, &mut ours, frame))?;
    let [on_gpu] = measure::interleaved(|_, _| measure::gpu_time(gpu, &mut ours))?;
    println!("  {name} at {width}x{height}: {on_gpu:.3} ms on the GPU, {cpu:.3} ms on the CPU");

    let folder = tempfile::tempdir()?;
    let given = write_inputs(gpu, &ours, path, folder.path())?;
    let script = format!("const GIVEN = {given};\n{}", include_str!("../peers/three/whole.mjs"));
    let Some((peer, times)) = three::ask::<[Vec<f64>; 2]>(&script)? else { return Ok(()) };
    let theirs = as_image(std::fs::read(folder.path().join("picture.rgba"))?)?;
    save(&theirs, &format!("{name}-three"))?;
    check_alike(&picture, &theirs)?;
    let [their_cpu, their_gpu] = times.map(measure::median);
    measure::report(&format!("{name}, GPU"), on_gpu, (&peer, their_gpu), Target::AtMost(0.5));
    measure::report(&format!("{name}, CPU"), cpu, (&peer, their_cpu), Target::AtMost(0.1));
    Ok(())
}

/// Puts the files that `whole.mjs` reads in `folder`, and gives its `GIVEN`.
fn write_inputs(gpu: &Gpu, ours: &Swinging, path: &Path, folder: &Path) -> Outcome<serde_json::Value> {
    let script =
        Script { output: TargetFormat::Rgba16Float, ..Script::new(gpu, include_str!("../scripts/sky.jsl")).plain() };
    let mut sky = script.load(gpu, SKY_SIZE, &Scene::default())?;
    std::fs::write(folder.join("sky.rgba16f"), measure::check_pictures(gpu, &mut [&mut sky], 0)?.bytes)?;

    let mut images = Vec::new();
    for listed in gltf::Gltf::from_slice_without_validation(&std::fs::read(path)?)?.images() {
        let gltf::image::Source::Uri { uri, .. } = listed.source() else {
            return Err("the model's images have to be files of their own".into());
        };
        let decoded = image::open(path.with_file_name(uri))?.into_rgba8();
        std::fs::write(folder.join(format!("{}.rgba", listed.index())), decoded.as_raw())?;
        images.push(decoded.dimensions());
    }
    let eyes: Vec<_> = (0..SWING).map(|frame| ours.camera(frame).eye(ours.aspect()).to_array()).collect();
    // jess filters without anisotropy on a software adapter. Elsewhere, V8 needs some hundreds of frames to warm up.
    let (anisotropy, frames) = if measure::is_software(gpu) { (1, 15) } else { (8, 300) };
    Ok(serde_json::json!({
        "path": path, "folder": folder, "images": images, "anisotropy": anisotropy, "skySize": SKY_SIZE,
        "size": ours.size, "eyes": eyes, "fov": ours.camera(0).fov_degrees(), "frames": frames,
        "center": ours.bounds.center.to_array(), "radius": ours.bounds.radius,
    }))
}

fn check_alike(ours: &RgbaImage, theirs: &RgbaImage) -> Outcome {
    let [ours, theirs] = [ours, theirs].map(|picture| thumbnail(picture, PATCHES[0], PATCHES[1]));
    let channels = ours.pixels().zip(theirs.pixels()).flat_map(|(a, b)| (0..3).map(|at| a[at].abs_diff(b[at])));
    let mean = channels.map(f64::from).sum::<f64>() / f64::from(PATCHES[0] * PATCHES[1] * 3);
    println!("    the pictures differ by {mean:.1} of 255");
    if mean > TOLERANCE { Err("the pictures are not alike".into()) } else { Ok(()) }
}

fn save(picture: &RgbaImage, name: &str) -> Outcome {
    let Some(folder) = std::env::var_os("JESS_PICTURES") else { return Ok(()) };
    let opaque = image::DynamicImage::from(picture.clone()).into_rgb8();
    Ok(opaque.save(Path::new(&folder).join(format!("{name}.png")))?)
}

/// A view from above, which comes closer until the scene no longer fits the picture's height.
fn close_up(scene: &Scene) -> OrbitCamera {
    let fits = |camera: &OrbitCamera| {
        let view = camera.view(1.0, scene.bounds);
        scene.objects.iter().all(|object| {
            let to_clip = view.projection * view.view * object.transform;
            scene.meshes[object.mesh].positions.iter().all(|&at| to_clip.project_point3(at.into()).y.abs() < 1.0)
        })
    };
    let mut camera = OrbitCamera::framing(scene.bounds);
    camera.orbit(Vec2::Y * 0.1);
    for _ in 0..MOST_STEPS {
        if fits(&camera) {
            camera.zoom(0.25);
        }
    }
    camera
}

struct Swinging {
    host: Host,
    size: [u32; 2],
    bounds: Sphere,
    /// The camera in the middle of its swing.
    middle: OrbitCamera,
}

impl Swinging {
    /// With `pbr` as `jess render` runs it.
    fn new(gpu: &Gpu, model: Model) -> Self {
        let size = if measure::is_software(gpu) { FULL_HD.map(|side| side / 3) } else { FULL_HD };
        let mut recipe = Recipe::new("@jess/techniques/pbr");
        (recipe.size, recipe.storage_output) = (size, true);
        let (mut host, bounds) = (Host::new(gpu, recipe), model.scene().bounds);
        let middle = close_up(model.scene());
        host.set_scene(model);
        Self { host, size, bounds, middle }
    }

    fn aspect(&self) -> f32 {
        self.size[0] as f32 / self.size[1] as f32
    }

    fn camera(&self, frame: usize) -> OrbitCamera {
        let mut camera = self.middle;
        camera.orbit(Vec2::X * (frame as f32 / SWING as f32 * std::f32::consts::TAU).sin() * 0.02);
        camera
    }
}

impl Subject for Swinging {
    fn record(&mut self, encoder: &mut wgpu::CommandEncoder, frame: usize) -> Outcome {
        *self.host.camera_mut() = self.camera(frame);
        Ok(self.host.record(encoder, &Frame::new(self.size))?)
    }

    fn picture(&self) -> Outcome<Pixels> {
        Ok(self.host.read_output()?)
    }
}

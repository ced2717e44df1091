//! The built file: the same pixels with no script, and a clear refusal of anything else.

use std::sync::Arc;

use jess::gpu::{Gpu, wgpu};
use jess::host::{Frame, Host, Loader, Recipe, Source};
use jess::technique::Capabilities;
use serde_json::Value;

use super::embedding::{red_onto, texture};
use super::fixtures::*;
use crate::gpu::device::gpu;
use crate::support::Project;

/// `everything.jsl`, as the first release built it. Never build it again: users have such files.
const VERSION_1: &[u8] = include_bytes!("version-1.jess");
const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/host/built/everything.jsl");
const HEADER: usize = 24;

fn after_two_frames(host: &mut Host) -> [f64; 4] {
    red(host);
    red(host);
    host.read_output().unwrap().get(0, 0).unwrap()
}

fn refusal(bytes: &[u8]) -> Option<String> {
    Loader::new(Capabilities::default()).load(&Recipe::new(Source::built(bytes))).err().map(|errors| errors.to_string())
}

/// The file with its manifest edited, and a checksum that hides it.
fn edited(edit: impl FnOnce(&mut Value)) -> Vec<u8> {
    let length = u64::from_le_bytes(VERSION_1[16..HEADER].try_into().unwrap()) as usize;
    let (manifest, blobs) = VERSION_1[HEADER..].split_at(length);
    let mut manifest = serde_json::from_slice(manifest).unwrap();
    edit(&mut manifest);
    let manifest = manifest.to_string();
    let contents = [&(manifest.len() as u64).to_le_bytes(), manifest.as_bytes(), blobs].concat();
    [&VERSION_1[..12], &crc32fast::hash(&contents).to_le_bytes(), &contents].concat()
}

#[test]
fn a_version_1_file_still_runs() {
    let Some(gpu) = gpu() else { return };
    let mut host = Host::load(&gpu, recipe(Source::built(VERSION_1))).unwrap();
    host.set("level", 0.75).unwrap();
    assert_eq!(after_two_frames(&mut host), [0.75, 0.25, 0.25, 1.0]);
}

#[test]
fn a_section_is_encoded_once_and_draws_what_its_host_draws() {
    let Some(gpu) = gpu() else { return };
    let mut host = Host::load(&gpu, recipe(SCRIPT)).unwrap();
    let first = host.section().unwrap();
    red(&mut host);
    assert!(Arc::ptr_eq(&first, &host.section().unwrap()));
    assert!(!String::from_utf8_lossy(&first).contains("tests/host"), "it names a folder");

    host.set("level", 0.125).unwrap();
    host.reset_history();
    let mut shipped = Host::load(&gpu, recipe(Source::built(&*host.section().unwrap()))).unwrap();
    assert_eq!(after_two_frames(&mut host), [0.125, 0.25, 0.25, 1.0]);
    after_two_frames(&mut shipped);
    assert_eq!(shipped.read_output().unwrap().bytes, host.read_output().unwrap().bytes);
    assert_eq!(shipped.section(), host.section());
}

#[test]
fn a_section_whose_last_pass_is_compute_loads() {
    let (Some(gpu), mut recipe) = (gpu(), Recipe::new(Source::script("test.jsl", solid(1)))) else { return };
    (recipe.compute, recipe.storage_output) = (Some(true), true);
    let section = Host::load(&gpu, recipe).unwrap().section().unwrap();
    let mut shipped = Host::load(&gpu, Source::built(&*section)).unwrap();
    assert!(shipped.loaded().unwrap().plan().passes[0].shader.module.stages.compute);
    assert_eq!(red(&mut shipped), 1.0);
}

#[test]
fn a_built_file_draws_to_any_colour_format() {
    use wgpu::TextureFormat::*;
    let Some(gpu) = gpu() else { return };
    let mut host = Host::new(&gpu, Source::built(VERSION_1));
    for format in [Rgba8Unorm, Rgba8UnormSrgb, Bgra8Unorm, Rgb10a2Unorm, Rgba16Float, R32Float] {
        let red = red_onto(&mut host, &texture(&gpu, format));
        assert!((red - 0.5).abs() < 0.005, "{format:?} holds {red}");
    }
    let refusal = host.render(&Frame::onto(&texture(&gpu, R32Uint))).unwrap_err();
    assert_eq!(refusal.to_string(), r#""everything" cannot draw to an output of format R32Uint"#);
}

#[test]
fn a_built_file_is_watched_and_its_images_can_be_replaced() {
    let (Some(gpu), project) = (gpu(), Project::new()) else { return };
    let (mut watching, _) = Watching::start(&gpu, project.write("shipped.bin", VERSION_1));
    assert_eq!(red(&mut watching.host), 0.5);
    watching.host.set("white", project.write("black.png", png(0)).display()).unwrap();
    watching.shows(0);
    project.write("shipped.bin", Host::load(&gpu, in_memory(solid(3))).unwrap().section().unwrap());
    watching.shows(3);
}

#[test]
fn a_newer_or_foreign_file_is_refused_by_name() {
    let mut newer = VERSION_1.to_vec();
    newer[8] = 5;
    assert_eq!(refusal(&newer).unwrap(), "the data is a version 5 file, and this jess reads up to version 4");
    assert_eq!(refusal(&png(0)).unwrap(), "the data is not a built technique");
}

#[test]
fn any_cut_or_flipped_bit_is_refused() {
    assert_eq!(refusal(VERSION_1), None);
    let mut random = fastrand::Rng::with_seed(1);
    for position in (0..HEADER + 8).chain((0..200).map(|_| random.usize(..VERSION_1.len()))) {
        assert!(refusal(&VERSION_1[..position]).is_some(), "cut at {position}");
        let mut flipped = VERSION_1.to_vec();
        flipped[position] ^= 1 << (position % 8);
        assert!(refusal(&flipped).is_some(), "flipped at {position}");
    }
}

#[test]
fn an_inconsistent_plan_is_refused_with_its_cause() {
    for (pointer, value, cause) in [
        ("/plan/resources", Value::Array(Vec::new()), "are not those of its plan"),
        ("/plan/resources/1/allocation", 99.into(), "the allocation does not exist"),
        ("/plan/resources/1/allocation", 0.into(), "the memory cannot be shared"),
        (
            "/plan/passes/0/shader/inputs",
            Value::Array(Vec::new()),
            r#"in pass "double", the bindings and inputs differ"#,
        ),
        ("/plan/passes/1/work/Raster/colors/0/target/resource", 99.into(), "resource 99 is not a target"),
        ("/plan/passes/1/work/Raster/colors/0/target/part/mip", 1.into(), "a mip or layer does not exist"),
        ("/images/0/size/0", u32::MAX.into(), "it ends too soon"),
        ("/buffers/0", 4.into(), "it goes on past its end"),
    ] {
        let refusal = refusal(&edited(|manifest| *manifest.pointer_mut(pointer).unwrap() = value)).unwrap_or_default();
        assert!(refusal.contains(" is damaged: ") && refusal.ends_with(cause), "{pointer}: {refusal}");
    }
}

/// Every value in the manifest, with its pointer.
fn values<'a>(value: &'a Value, pointer: String, all: &mut Vec<(String, &'a Value)>) {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| values(item, format!("{pointer}/{index}"), all))
        }
        Value::Object(fields) => {
            let meaningful = fields.iter().filter(|(key, _)| !matches!(&key[..], "origin" | "bits"));
            meaningful.for_each(|(key, field)| values(field, format!("{pointer}/{key}"), all));
        }
        _ => {}
    }
    all.push((pointer, value));
}

/// A value that the type most likely accepts: an extreme number, or the same field from elsewhere.
fn mutate(manifest: &mut Value, random: &mut fastrand::Rng) -> String {
    let (original, mut all) = (manifest.clone(), Vec::new());
    values(&original, String::new(), &mut all);
    let (pointer, value) = &all[random.usize(..all.len() - 1)];
    let field = |pointer: &str| {
        pointer
            .trim_end_matches(|letter: char| letter.is_ascii_digit())
            .rsplit('/')
            .find(|key| !key.is_empty())
            .map(str::to_owned)
    };
    let alike: Vec<_> = all.iter().filter(|(other, _)| field(other) == field(pointer)).collect();
    let new = match value {
        Value::Number(_) | Value::Null if random.bool() => {
            random.choice([0, 1, 2, 3, 5, 255, 1 << 20, u32::MAX]).into()
        }
        Value::Bool(flag) => (!flag).into(),
        Value::Array(items) if random.bool() => {
            items.iter().cycle().take(random.usize(..=items.len() + 1)).cloned().collect()
        }
        _ => random.choice(alike).unwrap().1.clone(),
    };
    *manifest.pointer_mut(pointer).unwrap() = new;
    format!("{pointer} = {:.80}", manifest.pointer(pointer).unwrap().to_string())
}

/// What is refused and what draws are both fine. A panic, even one that the host caught, is not.
fn survives(host: &mut Host, bytes: Vec<u8>) -> Result<bool, String> {
    let draw =
        || host.configure(|recipe| recipe.source = Source::built(bytes)).and_then(|()| host.render(&Frame::new(SIZE)));
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(draw)) {
        Ok(Err(errors)) if errors.to_string().contains("stopped unexpectedly") => Err(errors.to_string()),
        Ok(result) => Ok(result.is_ok()),
        Err(_) => Err("a panic".into()),
    }
}

#[test]
fn no_edit_of_a_plan_causes_a_panic() {
    let Some(_) = gpu() else { return };
    let cases = crate::support::cases(300);
    // A device of its own, with little memory to spend on what the edits ask for.
    let gpu = Gpu::open().unwrap();
    gpu.set_memory_limit(64 << 20);
    let mut host = Host::load(&gpu, recipe(Source::built(VERSION_1))).unwrap();
    let mut scene = jess::scene::Scene::default();
    let (mesh, material) = (scene.add_mesh(jess::scene::Mesh::cube()), scene.add_material(Default::default()));
    scene.add_object(mesh, material, Default::default());
    host.set_scene(scene);
    let (mut drawn, mut failures) = (0, Vec::new());
    for seed in 0..cases {
        let mut change = String::new();
        let bytes = edited(|manifest| change = mutate(manifest, &mut fastrand::Rng::with_seed(seed)));
        match survives(&mut host, bytes) {
            Ok(drew) => drawn += u64::from(drew),
            Err(cause) => failures.push(format!("seed {seed}: {change}: {cause}")),
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(drawn > cases / 10 && drawn < cases * 9 / 10, "{drawn} of {cases} drew, so the edits test little");
}

#[test]
fn a_built_mesh_pass_keeps_its_buffer_of_visibility() {
    let Some(gpu) = gpu() else { return };
    let picture = |shown: u32| {
        let script = format!(
            r#"local shader, gltf = require("@jess/shader"), require("@jess/gltf")
            return require("@jess/render").technique("test", function(graph)
                local visible = graph:buffer("visible", {{ element = shader.uint, data = {{ {shown} }} }})
                local function fragment(pixel) return gltf.surface(pixel).baseColor end
                graph:mesh("scene", {{ color = graph.output, visible = visible, vertex = gltf.vertex, fragment = fragment }})
            end)"#
        );
        let section = Host::load(&gpu, in_memory(script)).unwrap().section().unwrap();
        let mut shipped = Host::load(&gpu, recipe(Source::built(&*section))).unwrap();
        shipped.render(&Frame::new([32, 32])).unwrap();
        shipped.read_output().unwrap()
    };
    assert_ne!(picture(0), picture(1));
}

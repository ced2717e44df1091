//! The sample models as the command draws them, run from a folder that is not theirs.

use std::path::Path;

use image::{DynamicImage, ImageFormat, Rgba32FImage, RgbaImage};
use serde_json::json;

use super::builder::{Gltf, encode};
use super::conformance::assets;
use crate::gpu::device::gpu;
use crate::support::Project;

fn draw(model: &Path, camera: &[&str]) -> RgbaImage {
    let project = Project::new();
    let command = ["render", "@jess/techniques/standard", "--size", "128x128", "-o", "a.png", "--scene"];
    project.jess(&[&command[..], &[model.to_str().unwrap()], camera].concat()).succeeds();
    image::open(project.path("a.png")).unwrap().into_rgba8()
}

fn differs(a: &[u8], b: &[u8]) -> bool {
    a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) > 8)
}

#[test]
fn other_encodings_of_a_model_draw_the_same_picture() {
    let (Some(assets), Some(_)) = (assets(), gpu()) else { return };
    let plain = "TextureCoordinateTest/TextureCoordinateTest.glb";
    for pair in [
        [plain, "Quantized/Quantized.glb"],
        [plain, "Meshopt/Meshopt.glb"],
        ["BoxInstanced/BoxNodes.gltf", "BoxInstanced/BoxInstanced.glb"],
        ["Box With Spaces/glTF/Box With Spaces.gltf", "UnicodeNames/Unicode❤♻Names.gltf"],
        ["Triangle/glTF/Triangle.gltf", "TriangleWithoutIndices/glTF-Embedded/TriangleWithoutIndices.gltf"],
    ] {
        let [a, b] = pair.map(|model| draw(&assets.join(model), &[]));
        let drawn = a.pixels().filter(|pixel| differs(&pixel.0, &a[(0, 0)].0)).count();
        let changed = a.pixels().zip(b.pixels()).filter(|(a, b)| differs(&a.0, &b.0)).count();
        assert!(drawn > 1500 && changed < 30, "{pair:?}: {drawn} pixels drawn, of which {changed} differ");
    }
}

#[test]
fn mirrored_nodes_show_ticks_and_are_lit_from_the_same_side() {
    let (Some(assets), Some(_)) = (assets(), gpu()) else { return };
    let picture = draw(&assets.join("NegativeScaleTest/NegativeScaleTest.glb"), &["--eye", "0,0,26", "--fov", "22"]);
    let dominant = |channel: usize, [left, top]: [u32; 2]| {
        let square = (0..100).map(|index| picture[(left + index % 10, top + index / 10)].0.map(i32::from));
        square.filter(|pixel| (0..3).all(|other| other == channel || pixel[channel] > pixel[other] + 50)).count()
    };
    for square in [[59, 25], [83, 25], [59, 40], [83, 40]] {
        assert!(dominant(1, square) > 5 && dominant(0, square) == 0, "no tick at {square:?}");
    }
    // The light is up and to the left of both white balls.
    for x in [76, 102] {
        assert!(picture[(x - 3, 73)][0] > picture[(x + 3, 79)][0] + 30, "the ball at {x} is lit from elsewhere");
    }
}

/// The colour at the centre of a small picture that `pbr` draws of a white wall under a panorama.
fn lit_by(panorama: impl Into<DynamicImage>) -> [u8; 4] {
    let project = Project::new();
    let mut gltf = Gltf::new(&[[-9.0, -9.0, 0.0], [9.0, -9.0, 0.0], [0.0, 9.0, 0.0]]);
    gltf.material(json!({ "pbrMetallicRoughness": { "metallicFactor": 0 } }));
    std::fs::write(project.path("wall.glb"), gltf.glb()).unwrap();
    std::fs::write(project.path("sky.exr"), encode(panorama, ImageFormat::OpenExr)).unwrap();
    let command = "render @jess/techniques/pbr --size 16x16 -o a.png --scene wall.glb --set environment=sky.exr";
    project.jess(&command.split(' ').collect::<Vec<_>>()).succeeds();
    image::open(project.path("a.png")).unwrap().into_rgba8()[(8, 8)].0
}

#[test]
fn a_panorama_lights_the_scene_whatever_its_alpha() {
    let Some(_) = gpu() else { return };
    let [red, green, blue, _] = lit_by(Rgba32FImage::from_pixel(8, 4, [0.0, 0.5, 0.0, 0.0].into()));
    assert!(green > 100 && red < green / 2 && blue < green / 2, "{red} {green} {blue}");
}

#[test]
fn aliasing_saves_much_of_pbrs_transient_memory() {
    for size in ["1280x720", "1920x1080"] {
        let command = ["graph", "@jess/techniques/pbr", "--optimized", "--format", "json", "--size", size];
        // The shadow maps are the layers of one target, which nothing else could share.
        let command = [&command[..], &["--set", "shadows=false"]].concat();
        let graph: serde_json::Value = serde_json::from_str(&Project::new().jess(&command).succeeds()).unwrap();
        let [shared, apart] = ["transientBytes", "transientBytesUnaliased"].map(|key| graph[key].as_f64().unwrap());
        assert!(shared <= apart * 0.75, "at {size}, aliasing takes {apart} bytes down to only {shared}");
    }
}

//! The Khronos sample models, from the folder that `JESS_ASSETS` names.

use std::io::Write;
use std::path::PathBuf;

use jess::scene::glam::Vec3;
use jess::scene::{ColorSpace, Image, Model};

use super::builder::corners;
use super::fuzz::assert_sound;

pub fn assets() -> Option<PathBuf> {
    let folder = std::env::var_os("JESS_ASSETS").map(PathBuf::from);
    if folder.is_none() {
        // Written past the harness's capture, so that the skip shows.
        writeln!(std::io::stderr(), "skipped: JESS_ASSETS does not name a folder of sample models").ok();
    }
    folder
}

#[test]
fn every_sample_loads_and_plays() {
    let Some(assets) = assets() else { return };
    let files = walkdir::WalkDir::new(assets).into_iter().map(|entry| entry.unwrap().into_path());
    let models: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|end| end == "gltf" || end == "glb")).collect();
    assert!(!models.is_empty());
    for path in models {
        let mut model = Model::load(&path).unwrap();
        assert!(!model.scene().objects.is_empty(), "{}", path.display());
        assert!(!model.warnings().iter().any(|it| it.message.contains("does not support")), "{:?}", model.warnings());
        assert_sound(&model);
        for (index, seconds) in model.animations().map(|(_, seconds)| seconds).enumerate().collect::<Vec<_>>() {
            model.play(Some(&index.to_string())).unwrap();
            assert!(model.pose(seconds / 3.0), "{} does not move", path.display());
            assert_sound(&model);
        }
    }
}

#[test]
fn other_encodings_of_a_model_put_their_corners_in_the_same_places() {
    let Some(assets) = assets() else { return };
    let plain = "TextureCoordinateTest/TextureCoordinateTest.glb";
    for pair in [
        ["BoxTextured/glTF/BoxTextured.gltf", "BoxTextured/glTF-Binary/BoxTextured.glb"],
        ["BoxTextured/glTF/BoxTextured.gltf", "BoxTextured/glTF-Embedded/BoxTextured.gltf"],
        ["Box/glTF-Binary/Box.glb", "BoxInterleaved/BoxInterleaved.glb"],
        ["Box/glTF-Binary/Box.glb", "BoxDraco/Box_Draco.glb"],
        ["BoxInstanced/BoxNodes.gltf", "BoxInstanced/BoxInstanced.glb"],
        ["Box With Spaces/glTF/Box With Spaces.gltf", "UnicodeNames/Unicode❤♻Names.gltf"],
        [plain, "Quantized/Quantized.glb"],
        [plain, "Meshopt/Meshopt.glb"],
        [plain, "Meshopt/MeshoptFallback.gltf"],
    ] {
        let [a, b] = pair.map(|path| corners(&Model::load(assets.join(path)).unwrap()));
        let within = |a: &[[f32; 3]], b: &[[f32; 3]]| {
            a.iter().all(|&a| b.iter().any(|&b| Vec3::from(a).abs_diff_eq(b.into(), 1e-3)))
        };
        assert!(a.len() == b.len() && within(&a, &b) && within(&b, &a), "{pair:?}");
    }
}

#[test]
fn a_sun_past_the_half_range_keeps_its_brightness() {
    let Some(assets) = assets() else { return };
    let path = assets.join("SpiaggiaDiMondello/spiaggia_di_mondello_1k.hdr");
    let image = Image::load(&path, ColorSpace::Srgb, 1024).unwrap();
    let brightest = super::images::texels(&image).into_flattened().into_iter().fold(0.0, f32::max);
    assert!(brightest > 65504.0 && brightest.is_finite(), "{brightest}");
}

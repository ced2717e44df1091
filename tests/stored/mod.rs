//! Built files from earlier releases must keep drawing what those releases drew.
//!
//! Never build these files or their pictures again: they stand for the files that users have. Between them, the files
//! in `version-1/` use every kind of pass, resource, binding, state and formula that version 1 can hold. `NAME.jsl.txt`
//! is the script that `NAME.jess` was built from. The release drew `NAME.png` on lavapipe, with:
//!
//! ```text
//! jess render NAME.jess --size 64x64 --frames 3 --scene scene.gltf --camera 0 --animation 0 --select masked
//! ```
//!
//! The scene is a file of their own, so that the built-in scene and its framing are free to change.
//!
//! The file in `version-3/` reads what that version adds: the scene's tables, its tree and the extensions' maps.
//!
//! The files in `version-4/` carry their scenes and have compressed images, so they were drawn with no flag of the scene.
//! Both come from `carried.jsl.txt`, which gives the flags that they were built with.

use std::path::{Path, PathBuf};

use jess::host::{Frame, Host, Source, Staging};
use jess::preset::Preset;

use crate::gpu::device::gpu;

const SIDE: u32 = 64;
/// How many of a channel's 255 steps a driver's rounding may account for.
const TOLERANCE: u8 = 2;

fn stored_path(version: u32, file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/stored/version-{version}")).join(file)
}

fn version_1(file: &str) -> PathBuf {
    stored_path(1, file)
}

fn assert_draws_its_picture(version: u32, name: &str) {
    let path = |file: &str| stored_path(version, file);
    let Some(gpu) = gpu() else { return };
    let bytes = std::fs::read(path(&format!("{name}.jess"))).unwrap();
    assert_eq!(bytes[8..12], version.to_le_bytes(), "{name}.jess is no longer a version {version} file");

    let mut staging = Staging::file(path("scene.gltf"));
    staging.camera = Some("0".into());
    staging.animation = Some("0".into());
    staging.select = vec!["masked".into()];
    let mut host = Host::new(&gpu, Source::built(bytes));
    if version < 4 {
        host.open_scene(staging).unwrap();
    }
    for frame in [0.0, 1.0, 2.0] {
        host.render(&Frame::new([SIDE, SIDE]).at(frame / 60.0)).unwrap();
    }

    let drawn = image::RgbaImage::from_raw(SIDE, SIDE, host.read_output().unwrap().to_rgba8()).unwrap();
    let stored = image::open(path(&format!("{name}.png"))).unwrap().into_rgba8();
    let differs = |&(x, y, pixel): &(u32, u32, &image::Rgba<u8>)| {
        pixel.0.iter().zip(stored[(x, y)].0).any(|(drawn, stored)| drawn.abs_diff(stored) > TOLERANCE)
    };
    let wrong: Vec<_> = drawn.enumerate_pixels().filter(differs).collect();
    if let Some(&(x, y, pixel)) = wrong.first() {
        drawn.save(path(&format!("{name}.actual.png"))).unwrap();
        let (count, expected) = (wrong.len(), stored[(x, y)].0);
        panic!("{count} pixels of {name}.actual.png are wrong: at {x},{y} it has {:?}, not {expected:?}", pixel.0);
    }
}

macro_rules! stored_files {
    ($($name:ident),*) => {
        $(
            #[test]
            fn $name() {
                assert_draws_its_picture(1, stringify!($name));
            }
        )*
    };
}

stored_files!(buffers, device, formats, formulas, frames, lone, meshes, raster, stencil, textures);

#[test]
fn tables() {
    assert_draws_its_picture(3, "tables");
}

#[test]
fn carried_scenes() {
    assert_draws_its_picture(4, "aimed");
    assert_draws_its_picture(4, "mounted");
}

/// `preset.toml` stands for the presets that users keep, so never edit it.
#[test]
fn preset() {
    let preset = Preset::read(&version_1("preset.toml")).unwrap();
    let settings: Vec<_> = preset.settings.iter().map(|(name, value)| format!("{name}={value}")).collect();
    let expected = "ambient=0.5 outlineWidth=3 outlineColor=0,1,0.25 lightDirection=0.3,1,0.2 traced=true \
        normals/space=view environment=raster.png environment:colorSpace=linear turn=0,1,-1,0 grade/contrast=1.5 \
        bloom/wide/strength=0.2";
    assert_eq!(settings.join(" "), expected);

    let Staging { path, animation, select, hide, camera, eye, look_at, fov_degrees, .. } = preset.staging.unwrap();
    assert!(same_file::is_same_file(path.unwrap(), version_1("scene.gltf")).unwrap());
    assert_eq!((animation.as_deref(), camera.as_deref()), (Some("0"), Some("0")));
    assert_eq!((select.join(" "), hide.join(" ")), ("masked".into(), "masked 1".into()));
    assert_eq!((eye, look_at, fov_degrees), (Some([1.0, 2.5, 6.0].into()), Some([0.0, 0.5, 0.0].into()), Some(50.0)));
}

//! Holds the comparison to what two drivers really drew: lavapipe from Mesa 22.3.6, and an NVIDIA H100.
//!
//! These are no integration tests because one machine cannot draw both. The pictures are of the corpus and the examples,
//! and need no update when those change. In a `no-highlight` picture the sun's specular term was taken out, and in a
//! `shifted-shadow` one the direction of its shadows alone was turned by two to four degrees.

use glam::{Quat, Vec3};
use image::RgbaImage;

use super::{Comparison, ROUNDING};
use crate::gpu::Pixels;
use crate::render::TargetFormat;

const NAMES: [&str; 10] =
    ["autoExposure", "bloom", "fxaa", "glow", "outline", "pbr", "pbr-high", "raymarch", "ssr", "standard"];
const DIRECTIONS: [[&str; 2]; 2] = [["lavapipe", "nvidia"], ["nvidia", "lavapipe"]];

fn open(driver: &str, name: &str) -> RgbaImage {
    image::open(format!("{}/tests/corpus/drivers/{driver}/{name}.png", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
        .into_rgba8()
}

/// Whether the pictures pass as one driver's, and as two drivers'.
fn passes(golden: &RgbaImage, actual: &RgbaImage) -> [bool; 2] {
    let [golden, actual] = [golden, actual].map(|picture| Pixels {
        size: picture.dimensions().into(),
        format: TargetFormat::Rgba8UnormSrgb,
        bytes: picture.to_vec(),
    });
    let comparison = Comparison::new(&golden, &actual, ROUNDING);
    [comparison.mismatch().is_none(), comparison.is_explained_by_drivers()]
}

/// Changes each picture of each driver, and compares it with the other's.
fn fails_when_changed(what: &str, change: impl Fn(&mut RgbaImage)) {
    for [blessed_on, run_on] in DIRECTIONS {
        for name in NAMES {
            let mut actual = open(run_on, name);
            change(&mut actual);
            assert_eq!(passes(&open(blessed_on, name), &actual), [false; 2], "{what} in {name} on {run_on}");
        }
    }
}

#[test]
fn each_drivers_picture_passes_on_the_other() {
    for [blessed_on, run_on] in DIRECTIONS {
        for name in NAMES {
            let only_rounds = name == "raymarch";
            assert_eq!(passes(&open(blessed_on, name), &open(run_on, name)), [only_rounds, true], "{name} on {run_on}");
        }
    }
}

#[test]
fn a_missing_highlight_and_a_shifted_shadow_fail() {
    for [blessed_on, run_on] in DIRECTIONS {
        for name in ["pbr", "raymarch"] {
            for change in ["no-highlight", "shifted-shadow"] {
                let actual = open(run_on, &format!("{name}.{change}"));
                assert_eq!(passes(&open(blessed_on, name), &actual), [false; 2], "{change} in {name} on {run_on}");
            }
        }
    }
}

#[test]
fn a_hue_turned_by_six_degrees_fails() {
    let turn = Quat::from_axis_angle(Vec3::ONE.normalize(), 6f32.to_radians());
    fails_when_changed("a hue", |picture| {
        for pixel in picture.pixels_mut() {
            let turned = turn * Vec3::from_array([0, 1, 2].map(|channel| f32::from(pixel[channel])));
            pixel.0[..3].copy_from_slice(&turned.round().to_array().map(|channel| channel as u8));
        }
    });
}

/// The comparison is symmetric, so a line that is gained stands for one that is lost.
#[test]
fn a_short_line_fails_wherever_it_crosses_the_scene() {
    let mut random = fastrand::Rng::with_seed(1);
    for [across, down] in [[1, 0], [0, 1], [1, 1]].repeat(2) {
        let (x, y) = (random.u32(35..70), random.u32(25..60));
        fails_when_changed(&format!("a line from {x},{y}"), |picture| {
            for step in 0..16 {
                let color = &mut picture[(x + step * across, y + step * down)].0[..3];
                color
                    .iter_mut()
                    .for_each(|channel| *channel = if *channel < 128 { *channel + 32 } else { *channel - 32 });
            }
        });
    }
}

#[test]
fn a_picture_that_has_moved_by_a_pixel_fails() {
    fails_when_changed("a move", |picture| picture.rotate_left(4));
}

#[test]
fn a_fine_pattern_that_has_lost_contrast_fails_although_it_keeps_its_mean() {
    let checks = |swing: u8| {
        RgbaImage::from_fn(32, 32, |x, y| [if (x + y) % 2 == 0 { 128 + swing } else { 128 - swing }; 4].into())
    };
    assert_eq!(passes(&checks(100), &checks(88)), [false; 2]);
}

//! Every example builds, and gives the same picture with and without `--plain`.

use jess::host::{Frame, Host, Recipe};
use jess::scene::glam::Vec2;
use jess::technique::Capture;

use super::repository;
use super::strict::strictly;
use super::translation::run_and_translate;
use crate::gpu::device::gpu;
use crate::support::jess;

#[test]
fn every_example_passes_as_a_case_on_standard_webgpu() {
    run_and_translate(strictly(&mut jess(repository())).args(["test", "examples"]));
}

#[test]
fn the_path_tracer_restarts_when_the_camera_moves() {
    let Some(gpu) = gpu() else { return };
    let mut recipe = Recipe::new(repository().join("examples/pathtracer.jsl"));
    recipe.captures.push(Capture::new("mean"));
    let draw = |host: &mut Host, frames| {
        (0..frames).for_each(|_| host.render(&Frame::new([32, 32])).unwrap());
        host.read_capture(0).unwrap().values().flatten().collect::<Vec<_>>()
    };
    let agree = |first: &[f64], second: &[f64]| first.iter().zip(second).all(|(a, b)| (a - b).abs() < 1e-4);
    let [mut moved, mut fresh] = [(); 2].map(|()| Host::load(&gpu, recipe.clone()).unwrap());
    draw(&mut moved, 5);
    [&mut moved, &mut fresh].into_iter().for_each(|host| host.camera_mut().orbit(Vec2::new(0.2, 0.0)));

    let first = draw(&mut fresh, 1);
    assert!(agree(&draw(&mut moved, 1), &first), "nothing of the old view is left");
    assert!(!agree(&draw(&mut moved, 1), &first), "a still camera gathers more paths");
}

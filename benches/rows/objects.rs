//! CPU time for a frame of very many cubes in four materials, under a camera that keeps moving.

use glam::{Mat4, Vec2, Vec3, vec3};
use jess::gpu::{Gpu, Pixels, wgpu};
use jess::scene::{Material, Mesh, OrbitCamera, Scene, View};

use crate::Outcome;
use crate::measure::{self, Subject, Target};
use crate::ours::{Ours, Script};
use crate::peers::instancing::Instancing;

const SIZE: [u32; 2] = [256, 256];
const MATERIALS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Case {
    AllInView,
    PartlyInView,
    AllMoving,
    /// The program keeps a `Scene`, and jess finds out what changed in it.
    AllMovingInScene,
}

pub fn run(gpu: &Gpu) -> Outcome {
    for (case, name) in [
        (Case::AllInView, "still"),
        (Case::PartlyInView, "still, partly in view"),
        (Case::AllMoving, "all moving"),
        (Case::AllMovingInScene, "all moving, through set_scene"),
    ] {
        let mut times = Vec::new();
        for count in [10_000, 100_000] {
            let [ours, by_hand] = compare(gpu, case, count)?;
            measure::report(&format!("{count} objects, {name}"), ours, ("hand-written", by_hand), Target::AtMost(1.2));
            times.push((count, ours));
        }
        measure::report_growth("objects", &times);
    }
    Ok(())
}

fn compare(gpu: &Gpu, case: Case, count: usize) -> Outcome<[f64; 2]> {
    let scene = grid(Mesh::cube(), count);
    let ours = Script::new(gpu, include_str!("../scripts/lit.jsl")).load(gpu, SIZE, &scene)?;
    let transforms = scene.objects.iter().map(|object| object.transform).collect();
    let mut by_hand =
        ByHand { case, bounds: scene.bounds, drawn: Instancing::new(gpu, &scene, SIZE, ours.view), transforms };
    let mut subjects: [&mut dyn Subject; 2] = [&mut WithJess { case, drawn: ours, scene }, &mut by_hand];
    measure::check_pictures(gpu, &mut subjects, 1)?;
    measure::interleaved(|subject, frame| measure::cpu_time(gpu, subjects[subject], frame))
}

/// A square of objects, in order of material.
pub fn grid(mesh: Mesh, count: usize) -> Scene {
    let mut scene = Scene::default();
    let (mesh, side) = (scene.add_mesh(mesh), (count as f64).sqrt().ceil() as usize);
    for index in 0..MATERIALS {
        let share = index as f32 / MATERIALS as f32;
        scene.add_material(Material::new([share, 0.5, 1.0 - share, 1.0], 0.0, 0.4 + share / 2.0));
    }
    for index in 0..count {
        let place = vec3((index % side) as f32, 0.0, (index / side) as f32);
        scene.add_object(
            mesh,
            index * MATERIALS / count,
            Mat4::from_translation(place) * Mat4::from_scale(Vec3::splat(0.45)),
        );
    }
    scene.fit_bounds();
    scene
}

impl Case {
    fn view(self, bounds: jess::scene::Sphere, frame: usize) -> View {
        let mut camera = OrbitCamera::framing(bounds);
        camera.orbit(Vec2::X * frame as f32 / 500.0);
        camera.zoom(if self == Self::PartlyInView { 8.0 } else { 0.0 });
        camera.view(1.0, bounds)
    }
}

/// The least that a program can do to move an object, so that the renderer's share shows.
fn bob(transform: &mut Mat4, index: usize, frame: usize) {
    transform.w_axis.y = ((index + frame) % 16) as f32 / 64.0;
}

struct WithJess {
    case: Case,
    drawn: Ours,
    scene: Scene,
}

impl Subject for WithJess {
    fn record(&mut self, encoder: &mut wgpu::CommandEncoder, frame: usize) -> Outcome {
        if self.case == Case::AllMoving {
            let transforms =
                self.drawn.renderer.transforms_mut(0..self.scene.objects.len()).ok_or("objects are missing")?;
            transforms.iter_mut().enumerate().for_each(|(index, transform)| bob(transform, index, frame));
        } else if self.case == Case::AllMovingInScene {
            self.scene
                .objects
                .iter_mut()
                .enumerate()
                .for_each(|(index, object)| bob(&mut object.transform, index, frame));
            self.drawn.renderer.set_scene(&self.scene)?;
        }
        self.drawn.view = self.case.view(self.scene.bounds, frame);
        self.drawn.record(encoder, frame)
    }

    fn picture(&self) -> Outcome<Pixels> {
        self.drawn.picture()
    }
}

struct ByHand {
    case: Case,
    bounds: jess::scene::Sphere,
    drawn: Instancing,
    transforms: Vec<Mat4>,
}

impl Subject for ByHand {
    fn record(&mut self, encoder: &mut wgpu::CommandEncoder, frame: usize) -> Outcome {
        if matches!(self.case, Case::AllMoving | Case::AllMovingInScene) {
            self.transforms.iter_mut().enumerate().for_each(|(index, transform)| bob(transform, index, frame));
            self.drawn.upload(&self.transforms);
        }
        self.drawn.view = self.case.view(self.bounds, frame);
        self.drawn.record(encoder, frame)
    }

    fn picture(&self) -> Outcome<Pixels> {
        self.drawn.picture()
    }
}

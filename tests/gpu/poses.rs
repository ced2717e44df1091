//! Skins and morphs on the GPU, against the same on the CPU.

use std::sync::Arc;

use glam::{Quat, Vec3};
use jess::gpu::Frame;
use jess::gpu::wgpu::{Features, Limits};
use jess::host::{Host, Source};
use jess::scene::{Model, Scene};
use serde_json::json;

use super::rig::{Rig, assert_near, ok, view_from};
use super::scenes::{BASE_COLOR, along_x, load};
use crate::scene::builder::{Gltf, UNSIGNED_BYTE};

/// Every input that a pose can change.
const INPUTS: [&str; 9] = [
    "shader.vec4(vertex.position, 1)",
    "shader.vec4(vertex.previousPosition, 1)",
    "shader.vec4(vertex.normal, 1)",
    "vertex.tangent",
    "vertex.color",
    "shader.vec4(vertex.uv, 0, 1)",
    "shader.vec4(vertex.uv1, 0, 1)",
    r#"shader.input("heat", shader.vec4)"#,
    r#"shader.vec4(shader.input("_HEAT", shader.ivec4))"#,
];

/// Draws each triangle over a pixel of its own, so that a pose changes only the values that are shown.
fn showing(value: &str) -> String {
    format!(
        r#"graph:mesh("scene", {{ color = graph:target("scene", {{ format = "Rgba32Float" }}), cull = "none",
            vertex = function(vertex)
                local triangle, corner = shader.vertexIndex // 3, shader.vertexIndex % 3
                local pixel = shader.vec2(shader.uvec2(triangle % 32, triangle // 32 % 32))
                pixel += shader.vec2(shader.uvec2(corner % 2, corner // 2)) * 1.4
                return shader.vec4(pixel / 16 - 1, 0.5, 1), {{ value = {value} }}
            end,
            fragment = function(pixel) return pixel.value end }}){}"#,
        super::passes::SHOW
    )
}

/// The scene with the meshes that the CPU deformed, and with no word of their poses.
fn baked(posed: &Scene) -> Scene {
    let mut scene = Scene::default();
    (scene.meshes, scene.materials) = (posed.meshes.clone(), posed.materials.clone());
    (scene.objects, scene.bounds) = (posed.objects.clone(), posed.bounds);
    scene
}

fn randoms<const N: usize>(random: &mut fastrand::Rng, count: usize, low: f32, high: f32) -> Vec<[f32; N]> {
    (0..count).map(|_| [(); N].map(|()| low + random.f32() * (high - low))).collect()
}

#[derive(Clone, Copy, Default)]
struct Creature {
    is_flat: bool,
    is_mirrored: bool,
    has_negative_weights: bool,
}

impl Creature {
    const VERTICES: usize = 900;

    /// Two nodes with one mesh, of which the first has a skin. Five targets move every attribute. A vertex has up to
    /// eight joints, or none, and the skin lacks one of them.
    fn model(self) -> Model {
        let random = &mut fastrand::Rng::with_seed(5);
        let mut gltf = Gltf::new(&randoms(random, Self::VERTICES, -1.0, 1.0));
        if !self.is_flat {
            gltf.attribute::<3>("NORMAL", &randoms(random, Self::VERTICES, -1.0, 1.0));
            gltf.attribute::<4>("TANGENT", &randoms(random, Self::VERTICES, -1.0, 1.0));
        }
        gltf.attribute::<4>("COLOR_0", &randoms(random, Self::VERTICES, 0.0, 1.2));
        gltf.attribute::<4>("_HEAT", &randoms(random, Self::VERTICES, -9.0, 9.0));
        for set in 0..2 {
            gltf.attribute::<2>(&format!("TEXCOORD_{set}"), &randoms(random, Self::VERTICES, 0.0, 1.0));
            let joints: Vec<_> = (0..Self::VERTICES).map(|_| [(); 4].map(|()| random.u8(..4))).collect();
            gltf.primitive()["attributes"][format!("JOINTS_{set}")] = json!(gltf.accessor(UNSIGNED_BYTE, &joints));
            let least = if self.has_negative_weights { -0.02 } else { 0.0 };
            let mut weights = randoms::<4>(random, Self::VERTICES, 0.2, 1.0);
            weights.iter_mut().step_by(3).for_each(|weights| weights[1] = least);
            weights.iter_mut().step_by(7).for_each(|weights| *weights = [0.0; 4]);
            gltf.attribute(&format!("WEIGHTS_{set}"), &weights);
        }
        let mut target = |index: usize| {
            let mut offsets = randoms::<3>(random, Self::VERTICES, -0.5, 0.5);
            offsets.iter_mut().step_by(index + 2).for_each(|offset| *offset = [0.0; 3]);
            let flat: Vec<_> = offsets.iter().map(|&[x, y, _]| [x, y]).collect();
            let (three, two) = (gltf.floats(&offsets), gltf.floats(&flat));
            json!({ "POSITION": three, "NORMAL": three, "TANGENT": three, "COLOR_0": three, "TEXCOORD_1": two, "_HEAT": two })
        };
        let targets: Vec<_> = (0..5).map(&mut target).collect();
        gltf.primitive()["targets"] = json!(targets);

        let scale = [if self.is_mirrored { -1.0 } else { 1.0 }, 1.5, 0.75];
        let joints = [0.0, 0.4, 0.8].map(|angle| {
            let rotation = Quat::from_scaled_axis(Vec3::new(angle, 0.2, -angle)).to_array();
            gltf.push("nodes", json!({ "translation": [angle, 0, 1], "rotation": rotation, "scale": scale }))
        });
        gltf.json["nodes"][0] =
            json!({ "mesh": 0, "skin": gltf.push("skins", json!({ "joints": joints })), "scale": [2, 1, 1] });
        let unskinned = gltf.push("nodes", json!({ "mesh": 0 }));
        let weights = [0.0, 0.0, 0.0, 0.0, 0.0, 1.0, -0.5, 0.0, 2.0, 0.25].map(|weight| [weight]);
        gltf.animate(json!({ "node": 0, "path": "weights" }), "LINEAR", &[0.0, 1.0], &weights);
        let (input, output) = (gltf.floats(&[[0.0], [1.0]]), gltf.floats(&[[0.0; 3], [3.0, 1.0, 0.0]]));
        let animation = &mut gltf.json["animations"][0];
        animation["samplers"].as_array_mut().unwrap().push(json!({ "input": input, "output": output }));
        animation["channels"].as_array_mut().unwrap().extend([
            json!({ "sampler": 0, "target": { "node": unskinned, "path": "weights" } }),
            json!({ "sampler": 1, "target": { "node": joints[1], "path": "translation" } }),
        ]);
        let mut model = gltf.model();
        model.play(Some("0")).unwrap();
        model
    }
}

/// Plays a model on `rig`, and what the CPU makes of it on `twin`. It keeps still for two frames on the way.
#[track_caller]
fn assert_agree(rig: &mut Rig, twin: &mut Rig, model: &mut Model, inputs: &[&str]) {
    let (size, seconds) = (f64::from(model.scene().bounds.radius), model.animations().next().unwrap().1);
    for input in inputs {
        for rig in [&mut *rig, &mut *twin] {
            rig.capture(&["scene"]).load(&showing(input)).renderer.reset_history();
        }
        for share in [0.0, 0.3, 0.7, 0.7, 0.7, 0.0] {
            model.pose(share * seconds);
            (rig.scene, twin.scene) = (model.scene().clone(), baked(model.scene()));
            let (on_gpu, on_cpu) = (rig.draw().captured(0), twin.draw().captured(0));
            assert!(on_cpu.values().any(|pixel| pixel != [0.0; 4]), "{input} shows nothing");
            let tolerance = if input.contains("osition") { size * 1e-5 } else { 1e-3 };
            on_gpu.values().zip(on_cpu.values()).for_each(|(gpu, cpu)| assert_near(gpu, cpu, tolerance));
        }
    }
}

#[test]
fn every_input_is_what_the_cpu_makes_it() {
    let (Some(mut rig), Some(mut twin)) = (Rig::new(), Rig::new()) else { return };
    assert_agree(&mut rig, &mut twin, &mut Creature::default().model(), &INPUTS);
    for (is_flat, is_mirrored, has_negative_weights) in [(true, false, false), (true, true, false), (false, true, true)]
    {
        let mut model = Creature { is_flat, is_mirrored, has_negative_weights }.model();
        assert_agree(&mut rig, &mut twin, &mut model, &INPUTS[..3]);
    }
}

#[test]
fn the_sample_models_move_as_on_the_cpu() {
    let (Some(mut rig), Some(mut twin)) = (Rig::new(), Rig::new()) else { return };
    let Some(assets) = crate::scene::conformance::assets() else { return };
    for file in ["Fox/Fox.glb", "RiggedSimple/RiggedSimple.glb", "AnimatedMorphCube/glTF/AnimatedMorphCube.gltf"] {
        let mut model = Model::load(assets.join(file)).unwrap();
        model.play(Some("0")).unwrap();
        assert_agree(&mut rig, &mut twin, &mut model, &INPUTS[..3]);
    }
}

/// The bytes that drawing one more pose uploads.
fn upload_of_a_pose(rig: &mut Rig, model: &mut Model) -> u64 {
    let before = rig.gpu.counters();
    model.pose(0.5);
    rig.scene = model.scene().clone();
    let after = rig.draw().gpu.counters();
    assert_eq!(
        (after.buffers_created, after.bind_groups_created),
        (before.buffers_created, before.bind_groups_created)
    );
    after.bytes_uploaded - before.bytes_uploaded
}

#[test]
fn a_pose_uploads_no_vertices_and_a_still_one_nothing() {
    let Some(mut rig) = Rig::new() else { return };
    let mut model = Creature::default().model();
    rig.scene = model.scene().clone();
    rig.capture(&["scene"]).load(&showing(&INPUTS[..5].join(" + "))).draw().draw();
    let uploads = [(); 3].map(|()| upload_of_a_pose(&mut rig, &mut model));
    assert!(matches!(uploads, [1..1024, 1..1024, 0]), "{uploads:?}");
}

#[test]
fn a_device_that_cannot_bind_the_targets_draws_the_same_from_the_cpu() {
    let limits = Limits { max_storage_buffer_binding_size: 1 << 15, ..Limits::default() };
    let (Some(mut rig), Some(mut twin)) = (Rig::limited(Features::empty(), limits), Rig::new()) else { return };
    let mut model = Creature::default().model();
    assert_agree(&mut rig, &mut twin, &mut model, &INPUTS[..3]);
    assert!(upload_of_a_pose(&mut rig, &mut model) >= 12 * Creature::VERTICES as u64);
}

#[test]
fn a_fork_draws_the_next_frame_with_its_previous_positions() {
    let Some(mut rig) = Rig::new() else { return };
    let (mut model, prepared) = (Creature::default().model(), rig.capture(&["scene"]).prepare(&showing(INPUTS[1])));
    ok(rig.renderer.install(&prepared, rig.size));
    rig.scene = model.scene().clone();
    let first = rig.draw().captured(0);
    model.pose(0.5);
    rig.scene = model.scene().clone();
    let mut fork = ok(rig.renderer.fork(&prepared));
    fork.set_scene(&rig.scene).unwrap();
    ok(fork.render(&Frame::new(rig.size).through(rig.view)));
    assert_eq!(fork.read(prepared.plan().captures[0]).unwrap(), first);
    assert_eq!(rig.draw().captured(0), first);
    assert_ne!(rig.draw().captured(0), first);
}

#[test]
fn a_mesh_that_a_program_edits_is_drawn_as_it_is() {
    let (Some(mut rig), Some(mut twin)) = (Rig::new(), Rig::new()) else { return };
    let mut model = Creature::default().model();
    assert_agree(&mut rig, &mut twin, &mut model, &INPUTS[..1]);
    let [first, second] = [0, 1].map(|object| model.scene().objects[object].mesh);
    let scene = model.scene_mut();
    scene.meshes[first] = Arc::clone(&scene.meshes[0]);
    Arc::make_mut(&mut scene.meshes[second]).positions = vec![[1.0, 2.0, 3.0]; Creature::VERTICES].into();
    (rig.scene, twin.scene) = (model.scene().clone(), baked(model.scene()));
    assert_eq!(rig.draw().captured(0), twin.draw().captured(0));
}

#[test]
fn a_mesh_is_culled_by_where_its_joints_and_targets_take_it() {
    let Some(mut rig) = Rig::new() else { return };
    let far = [[0.0; 3], [40.0, 0.0, 0.0]];
    let (mut skinned, mut morphed, mut overshooting) = (Gltf::triangle(), Gltf::triangle(), Gltf::triangle());
    for (gltf, weights) in [(&mut skinned, [0.0, 1.0, 0.0, 0.0]), (&mut overshooting, [-1.0, 2.0, 0.0, 0.0])] {
        gltf.skin();
        gltf.attribute("WEIGHTS_0", &[weights; 3]);
        let keys = far.map(|key| key.map(|axis| axis / weights[1]));
        gltf.animate(json!({ "node": 2, "path": "translation" }), "LINEAR", &[0.0, 1.0], &keys);
    }
    morphed.primitive()["targets"] = json!([{ "POSITION": morphed.floats(&[[-20.0, 0.0, 0.0]; 3]) }]);
    morphed.animate(json!({ "node": 0, "path": "weights" }), "LINEAR", &[0.0, 1.0], &[[0.0], [-2.0]]);
    load(&mut rig, BASE_COLOR);
    rig.view = view_from(Vec3::new(40.0, 0.25, 0.0));
    for mut model in [skinned, morphed, overshooting].map(|gltf| gltf.model()) {
        model.play(Some("0")).unwrap();
        for (seconds, shown) in [(0.0, 0), (1.0, 1), (0.0, 0)] {
            model.pose(seconds);
            rig.scene = model.scene().clone();
            assert_eq!((along_x(&mut rig, [0.25]), rig.renderer.drawn().objects), ([[shown as f64; 4]], shown));
        }
    }
}

#[test]
fn a_host_poses_its_model_on_the_gpu_and_still_lends_it_deformed() {
    let (Some(gpu), mut model) = (super::device::gpu(), Creature::default().model()) else { return };
    let script = r#"local shader, gltf = require("@jess/shader"), require("@jess/gltf")
        return shader.program({ vertex = gltf.vertex, fragment = function(pixel) return shader.vec4(pixel.normal, 1) end })"#;
    let mut host = Host::load(&gpu, Source::script("test.jsl", script)).unwrap();
    host.set_scene(model.clone());
    let frame = Frame::new([32, 32]).through(view_from(Vec3::ZERO));
    ok(host.render(&frame.at(0.25)));
    let (early, before) = (host.read_output().unwrap(), gpu.counters().bytes_uploaded);
    host.model_mut().objects_mut()[0].selected = true;
    ok(host.render(&frame.at(0.75)));
    assert!(gpu.counters().bytes_uploaded - before < 1024);
    assert_ne!(host.read_output().unwrap(), early);

    model.pose(0.75);
    let positions = |scene: &Scene| Vec::from_iter(scene.meshes.iter().map(|mesh| mesh.positions.clone()));
    assert_eq!(positions(host.model().scene()), positions(model.scene()));
    assert!(host.model().scene().objects[0].selected);
    assert_eq!(positions(host.model_mut().scene_mut()), positions(model.scene()));
}

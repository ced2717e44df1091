//! The tables follow the scene from frame to frame, and cost nothing while it is still.

use jess::gpu::Gpu;
use jess::host::{Frame, Host, Loader, Recipe, Source};
use jess::scene::glam::{Mat4, Vec3};
use jess::scene::{Light, LightKind, Material, Mesh, Model, Scene};
use jess::technique::{Capabilities, Capture};

use crate::gpu::device::gpu;
use crate::support::Project;

/// A technique whose target `value` is a Vec4f.
fn script(before: &str, value: &str) -> String {
    format!(
        r#"local gltf, scene, shader = require("@jess/gltf"), require("@jess/scene"), require("@jess/shader")
        local float, vec3 = shader.float, shader.vec3
        return require("@jess/render").technique("t", function(graph)
            {before}
            local value = graph:fullscreen("value", {{ format = "Rgba32Float", once = true, fragment = function()
                return shader.vec4({value})
            end }})
            graph:fullscreen("show", {{ color = graph.output, fragment = function() return value:load(shader.ivec2(0)) end }})
        end)"#
    )
}

fn load(gpu: &Gpu, project: &Project, script: &str) -> Host {
    let mut recipe = Recipe::new(project.write("t.jsl", script));
    recipe.captures.push(Capture::new("value"));
    Host::load(gpu, recipe).unwrap()
}

fn value(host: &mut Host) -> [f64; 4] {
    host.render(&Frame::new([2, 2])).unwrap();
    host.read_capture(0).unwrap().get(0, 0).unwrap()
}

/// Cubes in a row along -Z.
fn cubes(count: usize) -> Scene {
    let mut scene = Scene::default();
    let (cube, material) = (scene.add_mesh(Mesh::cube()), scene.add_material(Material::default()));
    for index in 0..count {
        scene.add_object(cube, material, Mat4::from_translation(Vec3::NEG_Z * 10.0 * (index + 1) as f32));
    }
    scene
}

#[test]
fn sizes_and_names_follow_a_scene_that_is_swapped() {
    let (Some(gpu), project) = (gpu(), Project::new()) else { return };
    let count = r#"local each = graph:buffer("each", { element = shader.uint, count = { per = scene.objects, times = 2 } })
        local total = graph:buffer("total", { element = shader.uint, count = 1 })
        graph:compute("count", { over = scene.objects, run = function(id)
            each:store(id.x, 1)
            if not scene.object(id.x + 1).hidden then total:atomicAdd(0, 1) end
        end })
        local lamp = scene.find("lamp")"#;
    let text = script(count, "float(total:load(0)), float(each:size()), float(lamp.first), float(lamp.count)");
    let mut host = load(&gpu, &project, &text);
    assert_eq!(value(&mut host), [9.0, 18.0, 8.0, 2.0]);
    for count in [200, 0, 3] {
        host.set_scene(cubes(count));
        assert_eq!(value(&mut host), [count as f64, 2.0 * count.max(1) as f64, 0.0, 0.0]);
    }
    host.set_scene(Model::builtin());
    host.model_mut().hide("lamp").unwrap();
    assert_eq!(value(&mut host), [7.0, 18.0, 8.0, 2.0]);
}

#[test]
fn a_name_that_the_scene_lacks_is_a_warning() {
    let (Some(gpu), project) = (gpu(), Project::new()) else { return };
    let mut host = load(&gpu, &project, &script("", r#"float(scene.find("kont").found)"#));
    assert_eq!(value(&mut host), [0.0; 4]);
    let warnings = host.diagnostics().to_string();
    assert!(warnings.contains(r#"the scene has no object named "kont""#) && warnings.contains("t.jsl:6"), "{warnings}");
    let checked = project.jess(&["check", "t.jsl", "--hide", "lamp"]);
    assert!(checked.stderr.contains(r#"the scene has no object named "kont""#), "{checked:?}");
}

#[test]
fn edits_reach_the_next_frame_and_previous_matrices_catch_up() {
    let (Some(gpu), project) = (gpu(), Project::new()) else { return };
    let fields = "scene.object(1).model[3].x, scene.object(1).previousModel[3].x, \
        scene.materials:load(0).roughnessFactor, float(scene.lightCount())";
    let mut host = load(&gpu, &project, &script("", fields));
    host.set_scene(cubes(1));
    host.reset_history();
    assert_eq!(value(&mut host), [0.0, 0.0, 1.0, 0.0]);
    for x in [1.0, 2.0] {
        host.model_mut().scene_mut().objects[0].transform = Mat4::from_translation(Vec3::X * x);
        assert_eq!(value(&mut host), [x.into(), f64::from(x) - 1.0, 1.0, 0.0]);
    }
    assert_eq!(value(&mut host), [2.0, 2.0, 1.0, 0.0]);
    host.model_mut().scene_mut().materials[0].roughness = 0.25;
    assert_eq!(value(&mut host), [2.0, 2.0, 0.25, 0.0]);
    host.model_mut().scene_mut().lights.push(Light::new(LightKind::Point, Mat4::IDENTITY));
    assert_eq!(value(&mut host), [2.0, 2.0, 0.25, 1.0]);
}

const TRACE: &str = "(function() local hit = scene.trace(vec3(0.1, 0.2, 0), vec3(0, 0, -1)) \
    return float(hit.objectId), shader.min(hit.distance, 1e6), gltf.surfaceAt(hit).roughness, 1 end)()";

#[test]
fn rays_follow_objects_that_move_and_meshes_that_are_replaced() {
    let (Some(gpu), project) = (gpu(), Project::new()) else { return };
    let mut host = load(&gpu, &project, &script("", TRACE));
    host.set_scene(cubes(300));
    let [first, face, ..] = value(&mut host);
    assert_eq!(first, 1.0);
    host.model_mut().scene_mut().objects[0].hidden = true;
    assert_eq!(value(&mut host)[..2], [2.0, face + 10.0]);
    host.model_mut().scene_mut().objects[250].transform = Mat4::from_translation(Vec3::NEG_Z * 5.0);
    assert_eq!(value(&mut host)[..2], [251.0, face - 5.0]);

    let scene = host.model_mut().scene_mut();
    let mut pushed = Mesh::clone(&scene.meshes[0]);
    pushed.positions = pushed.positions.iter().map(|&[x, y, z]| [x, y, z - 2.0]).collect();
    scene.meshes[0] = pushed.into();
    assert_eq!(value(&mut host)[..2], [251.0, face - 3.0]);
    host.set_scene(Scene::default());
    assert_eq!(value(&mut host)[..2], [0.0, 1e6]);
}

#[test]
fn a_still_scene_uploads_nothing_and_a_reload_keeps_the_tables() {
    let (Some(shared), project) = (gpu(), Project::new()) else { return };
    // The counters are this handle's own, so other tests do not add to them.
    let gpu = Gpu::wrap(shared.adapter().clone(), shared.device().clone(), shared.queue().clone());
    let mut host = load(&gpu, &project, &script("", TRACE));
    value(&mut host);
    let first = gpu.counters();
    assert!(first.bytes_uploaded > 500_000);
    host.render(&Frame::new([2, 2])).unwrap();
    assert_eq!(gpu.counters(), first);

    project.write("t.jsl", script("", &TRACE.replace("0.2", "0.3")));
    host.reload().unwrap();
    value(&mut host);
    assert!(gpu.counters().pipelines_built > first.pipelines_built);
    assert!(gpu.counters().bytes_uploaded - first.bytes_uploaded < 1000);
}

#[test]
fn a_built_file_answers_for_the_scene_that_it_is_run_on() {
    let (Some(gpu), project) = (gpu(), Project::new()) else { return };
    let text = r#"local gltf, scene, shader = require("@jess/gltf"), require("@jess/scene"), require("@jess/shader")
        return require("@jess/render").technique("t", function(graph)
            local tints = graph:buffer("tints", { element = shader.float, count = { per = scene.objects } })
            graph:compute("tint", { over = scene.objects, run = function(id)
                tints:store(id.x, if scene.find("vase"):has(id.x + 1) then 9 else 1 + shader.float(scene.lightCount()))
            end })
            graph:fullscreen("show", { color = graph.output, fragment = function(pixel)
                local direction, origin = require("@jess/space").viewRay(pixel.uv)
                local hit = scene.trace(origin, direction)
                return gltf.surfaceAt(hit).baseColor * tints:load(hit.objectId - 1)
            end })
        end)"#;
    let script = project.write("t.jsl", text);
    project.jess(&["build", "t.jsl", "-o", "t.jess"]).succeeds();
    let pictures = |source: Source| {
        let mut host = Host::load(&gpu, source).unwrap();
        [Model::builtin(), cubes(12).into()].map(|model| {
            host.set_scene(model);
            host.render(&Frame::new([24, 24])).unwrap();
            host.read_output().unwrap().bytes
        })
    };
    let built = pictures(project.path("t.jess").into());
    assert_eq!(built, pictures(script.into()));
    assert!(built[0] != built[1] && built.iter().all(|bytes| bytes.iter().any(|&byte| byte > 0)));
}

#[test]
fn a_built_file_that_misuses_a_table_is_refused() {
    let project = Project::new();
    project.write("t.jsl", script("", &TRACE.replace("1 end", "scene.lights:load(0).range end")));
    project.jess(&["build", "t.jsl", "-o", "t.jess"]).succeeds();
    let built = crate::support::inflated(&std::fs::read(project.path("t.jess")).unwrap());
    // Each edit keeps the manifest's length, and gets a checksum that hides it.
    let refusal = |old: &str, new: &str| {
        let mut bytes = built.clone();
        while let Some(at) = bytes.windows(old.len()).position(|window| window == old.as_bytes()) {
            bytes[at..at + old.len()].copy_from_slice(new.as_bytes());
        }
        let checksum = crc32fast::hash(&bytes[16..]);
        bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
        Loader::new(Capabilities::default()).load(&Recipe::new(Source::built(&bytes[..]))).err().unwrap().to_string()
    };
    for (old, new, cause) in [
        ("scene.tree", "scene.wood", r#"cannot fill "scene.wood""#),
        ("\"innerCos\"", "\"innerSin\"", r#"cannot fill "scene.lights""#),
        ("\"Lights\",", "\"Lamps\" ,", "Lamps"),
        ("\"found\":1", "\"found\":9", "a scene is assumed"),
    ] {
        let refusal = refusal(old, new);
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn lights_that_a_technique_leaves_out_of_the_scene_get_a_warning() {
    let Some(gpu) = gpu() else { return };
    let project = Project::new();
    let is_warned = |value: &str, lights: usize| {
        let (mut host, mut scene) = (load(&gpu, &project, &script("", value)), cubes(1));
        scene.lights = vec![Light::new(LightKind::Point, Mat4::IDENTITY); lights];
        host.set_scene(scene);
        host.diagnostics().iter().any(|warning| warning.message.contains("without its own lights"))
    };
    assert!(is_warned(TRACE, 1));
    assert!(!is_warned(TRACE, 0));
    assert!(!is_warned("1", 1), "it does not show the scene");
    assert!(!is_warned(&TRACE.replace("1 end", "scene.lights:load(0).range end"), 1));
}

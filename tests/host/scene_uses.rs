//! `render.sceneUses` follows the scene, however that changes.

use jess::host::{Host, Loader, Source, Staging};
use jess::scene::glam::Mat4;
use jess::scene::{AlphaMode, Model};
use jess::technique::Capabilities;

use super::fixtures::*;
use crate::gpu::device::gpu;
use crate::support::Project;

/// Shows 1 for blending, plus 10 for motion.
fn asking(declarations: &str) -> String {
    let red = r#"(if render.sceneUses("blend") then 1 else 0) + (if render.sceneUses("motion") then 10 else 0)"#;
    technique(declarations, red)
}

fn triangle(alpha_mode: &str) -> String {
    format!(
        r#"{{ "asset": {{ "version": "2.0" }}, "scenes": [{{ "nodes": [0] }}], "nodes": [{{ "mesh": 0 }}],
        "meshes": [{{ "primitives": [{{ "attributes": {{ "POSITION": 0 }}, "material": 0 }}] }}],
        "materials": [{{ "alphaMode": "{alpha_mode}" }}],
        "accessors": [{{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }}],
        "bufferViews": [{{ "buffer": 0, "byteLength": 36 }}],
        "buffers": [{{ "byteLength": 36,
            "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA" }}] }}"#
    )
}

#[test]
fn the_script_runs_again_only_for_a_scene_with_new_answers() {
    let Some(gpu) = gpu() else { return };
    let project = Project::new();
    let mut host = Host::load(&gpu, in_memory(asking(""))).unwrap();
    assert_eq!(red(&mut host), 0.0);
    for (mode, expected, runs) in [("OPAQUE", 0.0, 1), ("BLEND", 1.0, 2), ("MASK", 0.0, 2)] {
        host.open_scene(Staging::file(project.write("scene.gltf", triangle(mode)))).unwrap();
        assert_eq!((red(&mut host), host.counters().script_runs), (expected, runs), "{mode}");
    }
}

#[test]
fn a_program_that_edits_the_scene_gets_the_right_plan_in_the_next_frame() {
    let Some(gpu) = gpu() else { return };
    let mut host = Host::load(&gpu, in_memory(asking(""))).unwrap();
    assert_eq!(red(&mut host), 0.0);
    host.model_mut().play(Some("0")).unwrap();
    assert_eq!(red(&mut host), 10.0);
    host.open_scene(Staging::default()).unwrap();
    assert_eq!(red(&mut host), 0.0);
    host.renderer_mut().transforms_mut(0..1).unwrap()[0] = Mat4::IDENTITY;
    assert_eq!(red(&mut host), 10.0);
    host.model_mut().scene_mut().materials[0].alpha = AlphaMode::Blend;
    assert_eq!(red(&mut host), 11.0);
}

#[test]
fn a_saved_scene_arrives_together_with_its_technique() {
    let Some(gpu) = gpu() else { return };
    let project = Project::new();
    let mut host = Host::load(&gpu, recipe(project.write("t.jsl", asking("")))).unwrap();
    host.open_scene(Staging::file(project.write("scene.gltf", triangle("OPAQUE")))).unwrap();
    let mut watching = Watching::new(host);
    watching.settle();
    project.write("scene.gltf", triangle("BLEND"));
    watching.shows(1);
    watching.settle();
    assert_eq!((red(&mut watching.host), watching.host.counters().script_runs), (1.0, 2));
}

#[test]
fn a_techniques_own_model_counts_as_part_of_the_scene() {
    let Some(gpu) = gpu() else { return };
    let project = Project::new();
    project.write("own.gltf", triangle("BLEND"));
    let draws = r#"graph:mesh("own", { model = graph:model("own", "own.gltf"), draw = "all", color = graph.output,
        vertex = function(vertex) return shader.vec4(vertex.position, 1) end, fragment = function() return shader.vec4(0) end })"#;
    let script = asking(draws).replace("\"show\", {", "\"show\", { blend = \"add\",");
    let mut recipe = recipe(project.write("t.jsl", script));
    recipe.output = Some(jess::render::TargetFormat::Rgba16Float);
    let mut host = Host::load(&gpu, recipe).unwrap();
    assert_eq!((red(&mut host), red(&mut host), host.counters().script_runs), (1.0, 1.0, 2));
}

#[test]
fn a_built_file_has_a_plan_for_a_plain_scene_and_one_for_any_other() {
    let Some(gpu) = gpu() else { return };
    let project = Project::new();
    project.write("t.jsl", asking("").replace("+ (if", "/ 2 + 0.025 * (if"));
    project.jess(&["build", "t.jsl", "-o", "t.jess"]).succeeds();
    let mut host = Host::load(&gpu, recipe(project.path("t.jess"))).unwrap();
    assert_eq!(red(&mut host), 0.0);
    host.open_scene(Staging::file(project.write("scene.gltf", triangle("BLEND")))).unwrap();
    assert_eq!(red(&mut host), 0.75);
    assert!(host.diagnostics().is_empty());
    host.open_scene(Staging::default()).unwrap();
    assert_eq!(red(&mut host), 0.0);
}

#[test]
fn a_question_that_changes_nothing_adds_no_plan() {
    let project = Project::new();
    let says = |script: String| {
        project.jess(&["build", project.write("t.jsl", script).to_str().unwrap(), "-o", "t.jess"]).stderr
    };
    assert!(says(asking("")).contains("holds 2 plans"));
    assert_eq!(says(technique("render.sceneUses('blend')", "1")), "");
}

#[test]
fn a_dump_runs_the_script_only_for_the_scene_that_it_is_given() {
    let project = Project::new();
    project.write("scene.gltf", triangle("BLEND"));
    project.write("t.jsl", technique("assert(render.sceneUses('blend'))", "1"));
    for command in ["graph", "wgsl"] {
        project.jess(&[command, "t.jsl", "--scene", "scene.gltf"]).succeeds();
    }
}

#[test]
fn a_section_warns_of_a_scene_that_it_was_not_made_for() {
    let Some(gpu) = gpu() else { return };
    let project = Project::new();
    let section = Host::load(&gpu, in_memory(asking(""))).unwrap().section().unwrap();
    let mut host = Host::load(&gpu, recipe(Source::built(&*section))).unwrap();
    assert!(host.diagnostics().is_empty());
    host.open_scene(Staging::file(project.write("scene.gltf", triangle("BLEND")))).unwrap();
    assert!(host.diagnostics().to_string().contains(r#"render.sceneUses("blend") is false"#));
}

#[test]
fn a_loader_suits_any_scene_until_it_is_given_one() {
    let (mut loader, recipe) = (
        Loader::new(Capabilities::default()),
        in_memory(
            r#"print(jess.render.sceneUses("blend"))
        return jess.shader.program({ fragment = function() return jess.shader.vec4(1) end })"#,
        ),
    );
    loader.load(&recipe).unwrap();
    loader.set_scene(Model::builtin().scene());
    loader.load(&recipe).unwrap();
    assert_eq!(loader.take_printed(), ["true", "false"]);
}

#[test]
fn an_unknown_feature_is_an_error() {
    let errors = Loader::new(Capabilities::default()).check(&in_memory(asking("render.sceneUses('shen')")));
    assert!(errors.to_string().contains(r#"a scene has no feature named "shen""#), "{errors}");
}

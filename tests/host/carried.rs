//! A host shows the scene that its built file carries, unless the program has chosen one.

use jess::host::{Host, Source, Staging};
use jess::preset::Preset;
use jess::scene::glam::{Vec3, dvec3};
use jess::scene::{Model, Scene};
use serde_json::json;

use super::fixtures::*;
use crate::gpu::device::gpu;
use crate::scene::variants::in_three_colors;
use crate::support::Project;

/// Shows how far along z the camera stands, in whole units.
const EYE: &str = "shader.round(shader.cameraPosition.z)";
const CARRIED: &str = "--scene model.glb --variant Navy --animation 0 --eye 0,0,7";

/// Builds `t.jess` in a project that has `model.glb`, and gives its bytes.
fn build(project: &Project, red: &str, flags: &str) -> Vec<u8> {
    let mut gltf = in_three_colors();
    gltf.animate(json!({ "node": 0, "path": "scale" }), "LINEAR", &[0.0, 1.0], &[[1.0; 3], [0.5; 3]]);
    project.write("model.glb", gltf.glb());
    project.write("t.jsl", technique("", red));
    let line = format!("build t.jsl -o t.jess {flags}");
    project.jess(&line.split_whitespace().collect::<Vec<_>>()).succeeds();
    std::fs::read(project.path("t.jess")).unwrap()
}

fn built(red: &str, flags: &str) -> Source {
    Source::built(build(&Project::new(), red, flags))
}

/// The variant, the animation and the camera.
fn shown(host: &mut Host) -> String {
    let eye = red(host);
    format!("{} {} {eye}", host.model().variant().unwrap_or("-"), host.model().playing().unwrap_or("-"))
}

#[test]
fn a_host_shows_it_from_the_first_frame_and_keeps_it_in_a_section() {
    let (Some(gpu), source) = (gpu(), built(EYE, CARRIED)) else { return };
    assert_eq!(shown(&mut Host::new(&gpu, recipe(source.clone()))), "Navy 0 7");
    let mut host = Host::load(&gpu, recipe(source)).unwrap();
    assert_eq!((host.model().variant(), host.revision(), host.counters().script_runs), (Some("Navy"), 1, 1));
    let from_section = |host: &Host| Host::load(&gpu, recipe(Source::built(&*host.section().unwrap()))).unwrap();
    assert_eq!(shown(&mut from_section(&host)), "Navy 0 7");

    host.camera_mut().aim(Some(Vec3::Z * 9.0), None, None).unwrap();
    host.model_mut().set_variant(Some("Moss")).unwrap();
    host.reload().unwrap();
    host.set_gpu(&gpu).unwrap();
    assert_eq!(shown(&mut host), "Moss 0 9");
    host.set_scene(Scene::default());
    assert_eq!(from_section(&host).model().variants().count(), 0);
}

#[test]
fn what_the_program_sets_wins() {
    let (Some(gpu), source) = (gpu(), built(EYE, CARRIED)) else { return };
    let new = || Host::new(&gpu, recipe(source.clone()));
    let (mut given, mut opened, mut aimed) = (new(), new(), new());
    given.set_scene(Model::builtin());
    opened.open_scene(Staging::default()).unwrap();
    let builtin = shown(&mut Host::new(&gpu, in_memory(technique("", EYE))));
    assert_eq!([shown(&mut given), shown(&mut opened)], [builtin.as_str(); 2]);

    aimed.camera_mut().aim(Some(Vec3::Z * 9.0), None, None).unwrap();
    assert_eq!(shown(&mut aimed), "Navy 0 9");
    given.open_scene(Staging::carried().aimed(Some(dvec3(0.0, 0.0, 3.0)), None)).unwrap();
    assert_eq!(shown(&mut given), "Navy 0 3");
}

#[test]
fn it_comes_and_goes_with_its_technique_whole_or_not_at_all() {
    let Some(gpu) = gpu() else { return };
    let mut host = Host::load(&gpu, recipe(built(EYE, "--eye 0,0,5"))).unwrap();
    let source = built(EYE, CARRIED);
    let settings = vec![("unknown".into(), "1".into())];
    host.configure(|recipe| (recipe.source, recipe.settings) = (source.clone(), settings)).unwrap_err();
    assert_eq!(shown(&mut host), "- - 5");
    host.configure(|recipe| recipe.source = source).unwrap();
    assert_eq!(shown(&mut host), "Navy 0 7");

    // The next file has no such variant.
    let mut staging = Staging::carried();
    staging.variant = Some("Moss".into());
    host.open_scene(staging).unwrap();
    host.configure(|recipe| recipe.source = built(EYE, "")).unwrap();
    assert_eq!(shown(&mut host), shown(&mut Host::new(&gpu, in_memory(technique("", EYE)))));
}

#[test]
fn a_file_that_is_built_again_keeps_the_camera_unless_its_scene_differs() {
    let (Some(gpu), project) = (gpu(), Project::new()) else { return };
    build(&project, EYE, CARRIED);
    let (mut watching, _) = Watching::start(&gpu, project.path("t.jess"));
    assert_eq!(shown(&mut watching.host), "Navy 0 7");
    watching.host.camera_mut().aim(Some(Vec3::Z * 9.0), None, None).unwrap();
    build(&project, &format!("{EYE} + 100"), CARRIED);
    watching.shows(109);
    project.write("t.jess", "cut");
    watching.fails("is not a built technique");
    assert_eq!(shown(&mut watching.host), "Navy 0 109");
    build(&project, EYE, "--scene model.glb --eye 0,0,4");
    watching.shows(4);
    assert_eq!(shown(&mut watching.host), "- - 4");
}

#[test]
fn it_has_a_plan_for_its_own_scene_and_one_for_any_other() {
    let uses = r#"(if render.sceneUses("blend") then 1 else 0) + (if render.sceneUses("motion") then 10 else 0)"#;
    let (Some(gpu), source) = (gpu(), built(uses, CARRIED)) else { return };
    let mut host = Host::load(&gpu, recipe(source)).unwrap();
    assert_eq!(red(&mut host), 10.0);
    host.model_mut().scene_mut().materials[0].alpha = jess::scene::AlphaMode::Blend;
    assert_eq!((red(&mut host), host.diagnostics().to_string()), (11.0, String::new()));
}

#[test]
fn a_preset_keeps_the_carried_model_unless_it_names_another() {
    let (Some(gpu), project) = (gpu(), Project::new()) else { return };
    let mut host = Host::load(&gpu, recipe(built(EYE, CARRIED))).unwrap();
    Preset::of(&host).write(&project.path("saved.toml")).unwrap();
    let apply = |host: &mut Host, name: &str| Preset::read(&project.path(name)).unwrap().apply(host).unwrap();
    project.write("plain.toml", "version = 1\n[scene]\n[camera]\neye = [0, 0, 2]");
    apply(&mut host, "plain.toml");
    assert_eq!(shown(&mut host), "- - 2");
    apply(&mut host, "saved.toml");
    assert_eq!(shown(&mut host), "Navy 0 7");

    let trial = jess::preset::Trial::begin(&host);
    project.write("builtin.toml", "version = 1\nscene.file = '@jess/scene'");
    apply(&mut host, "builtin.toml");
    assert_eq!(host.model().variants().count(), 0);
    trial.undo(&mut host).unwrap();
    assert_eq!(shown(&mut host), "Navy 0 7");
}

//! A built file that carries its scene draws what its script draws with the same flags.

use std::fs;

use serde_json::json;

use super::run;
use crate::gpu::device::gpu;
use crate::scene::builder::{Gltf, png};
use crate::scene::variants::in_three_colors;
use crate::support::{Project, inflated};

/// Base colours, with whatever is selected made lighter.
const FLAT: &str = r#"local gltf, shader = require("@jess/gltf"), require("@jess/shader")
return require("@jess/render").technique("flat", function(graph)
    local gain = shader.parameter("gain", 1)
    graph:mesh("all", { color = graph.output, vertex = gltf.vertex, fragment = function(pixel)
        return gltf.surface(pixel).baseColor * gain
    end })
    graph:mesh("selected", { draw = "selected", color = graph.output, blend = "add", vertex = gltf.vertex,
        fragment = function() return shader.vec4(0.25) end })
end)"#;

/// Three triangles in a row about `center`, with variants, two animations and a camera.
fn row(center: [f64; 3]) -> Gltf {
    let (mut gltf, [x, y, z]) = (in_three_colors(), center);
    let triangle = |name: &str, x: f64| json!({ "name": name, "mesh": 0, "translation": [x, y, z] });
    let camera = json!({ "camera": 0, "translation": [x, y, z + 6.0] });
    gltf.json["nodes"] = json!([triangle("a", x - 2.0), triangle("b", x), triangle("c", x + 2.0), camera]);
    gltf.json["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 1.0, "znear": 0.1 } }]);
    for node in [0, 1] {
        gltf.animate(json!({ "node": node, "path": "scale" }), "LINEAR", &[0.0, 1.0], &[[1.0; 3], [0.1; 3]]);
    }
    gltf
}

fn project() -> Project {
    let (project, gltf) = (Project::new(), row([0.0; 3]));
    project.write("flat.jsl", FLAT);
    project.write("row.gltf", gltf.text("data/row.bin"));
    project.write("data/row.bin", &gltf.binary);
    project.write("one.glb", in_three_colors().glb());
    project
}

#[track_caller]
fn picture(project: &Project, line: &str) -> Vec<u8> {
    run(project, &format!("render {line} --size 48x32 --time 0.5 -o out.png")).succeeds();
    image::open(project.path("out.png")).unwrap().into_bytes()
}

/// Each pair is what to render of a built file, and of the script. No two pairs may give the same picture.
#[track_caller]
fn assert_pairs(project: &Project, pairs: &[(&str, &str)]) {
    let mut seen = Vec::new();
    for (built, scripted) in pairs {
        let expected = picture(project, &format!("flat.jsl {scripted}"));
        assert!(!seen.contains(&expected), "{scripted} shows nothing new");
        assert!(picture(project, built) == expected, "{built} differs from {scripted}");
        seen.push(expected);
    }
}

#[test]
fn every_flag_of_the_scene_is_carried() {
    let (Some(_), project) = (gpu(), project()) else { return };
    project.write("far.glb", row([500_000.123, 0.0, 5_000_000.321]).glb());
    project.write("p.toml", "version = 1\nset.gain = 0.5\ncamera.eye = [1, 1, 5]\nscene.file = 'row.gltf'");
    let lines = [
        "",
        "--select vase --eye 3,2,1",
        "--scene row.gltf",
        "--scene row.gltf --animation 1 --variant Navy --select a --hide c --camera 0",
        "--scene row.gltf --eye 1,2,6 --look-at 1,0,0 --fov 50",
        "--scene far.glb --eye 500000.4,0.2,5000004.55 --look-at 500000.2,0,5000000.3",
        "--preset p.toml --variant Moss",
    ];
    let names: Vec<_> = (0..lines.len()).map(|index| format!("{index}.jess")).collect();
    for (name, line) in names.iter().zip(lines) {
        run(&project, &format!("build flat.jsl {line} -o {name}")).succeeds();
    }
    assert_pairs(&project, &names.iter().map(String::as_str).zip(lines).collect::<Vec<_>>());
}

#[test]
fn flags_and_presets_override_what_is_carried() {
    let (Some(_), project) = (gpu(), project()) else { return };
    run(&project, "build flat.jsl --scene row.gltf --animation 0 --variant Moss --hide c --eye 1,2,6 -o t.jess")
        .succeeds();
    project.write("camera.toml", "version = 1\n[camera]");
    project.write("scene.toml", "version = 1\nscene.select = 'b'");
    project.write("builtin.toml", "version = 1\nscene.file = '@jess/scene'");
    assert_pairs(
        &project,
        &[
            ("t.jess --animation 1 --hide a", "--scene row.gltf --animation 1 --variant Moss --hide a --eye 1,2,6"),
            ("t.jess --fov 60", "--scene row.gltf --animation 0 --variant Moss --hide c --eye 1,2,6 --fov 60"),
            ("t.jess --camera 0 --variant 1", "--scene row.gltf --animation 0 --variant 1 --hide c --camera 0"),
            ("t.jess --scene one.glb", "--scene one.glb"),
            ("t.jess --preset camera.toml", "--scene row.gltf --animation 0 --variant Moss --hide c"),
            ("t.jess --preset scene.toml", "--scene row.gltf --select b --eye 1,2,6"),
            ("t.jess --preset builtin.toml", ""),
        ],
    );
}

#[test]
fn it_needs_no_other_file_and_can_be_built_again() {
    let project = project();
    let flags = "--scene row.gltf --variant Navy --eye 1,2,6";
    let said = run(&project, &format!("build flat.jsl {flags} -o t.jess")).stderr;
    let size = ["row.gltf", "data/row.bin"].map(|name| project.path(name).metadata().unwrap().len());
    let expected = format!(
        "embeds the scene from row.gltf: {} bytes\n  with data/row.bin\nshows the scene with --variant Navy --eye 1,2,6\n",
        size[0] + size[1]
    );
    assert_eq!(said, expected);
    run(&project, &format!("build flat.jsl {flags} --hide a -o direct.jess")).succeeds();

    fs::remove_file(project.path("row.gltf")).unwrap();
    fs::remove_dir_all(project.path("data")).unwrap();
    run(&project, "build t.jess -o same.jess").succeeds();
    run(&project, "build t.jess --hide a -o hidden.jess").succeeds();
    let read = |name: &str| fs::read(project.path(name)).unwrap();
    assert!(read("same.jess") == read("t.jess") && read("hidden.jess") == read("direct.jess"));
    for command in ["check", "wgsl"] {
        run(&project, &format!("{command} t.jess --animation 1")).succeeds();
    }
    run(&project, "check t.jess --variant Mosss").fails(1, r#"did you mean "Moss"?"#);
}

#[test]
fn a_mistake_in_the_scene_fails_the_build_and_no_file_of_it_is_replaced() {
    let project = project();
    for (flags, error) in [
        ("--scene none.glb -o t.jess", "cannot read none.glb: no such file"),
        ("--scene row.gltf --animation walk -o t.jess", r#"no animation is named "walk""#),
        ("--fov 200 -o t.jess", "between 0 and 180 degrees"),
        ("--scene row.gltf -o data/row.bin", "this command reads it"),
        ("--scene one.glb -o one.glb", "this command reads it"),
    ] {
        run(&project, &format!("build flat.jsl {flags}")).fails(1, error);
    }
    assert!(!project.path("t.jess").exists() && fs::read(project.path("one.glb")).unwrap() == in_three_colors().glb());
}

#[test]
fn it_names_no_folder_of_its_author() {
    let project = project();
    project.write(".luaurc", "{}");
    let mut gltf = Gltf::red_and_green();
    let red = project.write("secret/red/paint.png", png([255, 0, 0, 255]));
    project.write("secret/green/paint.png", png([0, 255, 0, 255]));
    gltf.json["images"] = json!([
        { "uri": red, "name": "C:\\secret\\paint.png" },
        { "uri": "../secret/green/paint.png" },
        { "uri": "file:///secret/unused.png" },
    ]);
    gltf.json["asset"]["extras"] = json!({ "source": ["/secret/row.blend"], "author": "https://example.com/ann" });
    let buffer = project.write("secret/data.bin", &gltf.binary);
    let models = [project.write("a/m.glb", gltf.glb()), project.write("a/m.gltf", gltf.text(buffer.to_str().unwrap()))];
    let own = r#"graph:mesh("own", { model = graph:model("own", "./a/m.gltf"), color = graph.output, vertex = gltf.vertex,
        fragment = function(pixel) return gltf.surface(pixel).baseColor + shader.vec4(gltf.surface(pixel).emissive, 0) end })
        local gain"#;
    let script = project.write("t.jsl", FLAT.replace("local gain", own));
    for model in models {
        let [script, path] = [&script, &model].map(|path| path.to_str().unwrap());
        project.jess(&["build", script, "--scene", path, "-o", "t.jess"]).succeeds();
        let text = String::from_utf8_lossy(&inflated(&fs::read(project.path("t.jess")).unwrap())).into_owned();
        assert!(text.contains("https://example.com/ann") && text.contains("row.blend"));
        assert!(!text.contains("secret") && !text.contains("café"));
        assert_eq!(run(&project, "check t.jess").stderr, "checked 1 file: 0 errors, 0 warnings\n");
        if gpu().is_some() {
            let scene = model.file_name().unwrap().display();
            assert!(picture(&project, "t.jess") == picture(&project, &format!("t.jsl --scene a/{scene}")));
        }
    }
}

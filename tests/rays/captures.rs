//! `--target` and the dumps see every table of the scene.

use crate::gpu::device::gpu;
use crate::scene::builder::Gltf;
use crate::support::{Project, Ran};

const TRACED: &str = r#"local gltf, scene, shader = require("@jess/gltf"), require("@jess/scene"), require("@jess/shader")
    return shader.program({ fragment = function()
        return gltf.surfaceAt(scene.trace(shader.vec3(0.2, 0.2, 1), shader.vec3(0, 0, -1))).baseColor
    end })"#;
const WHITE: &str = r#"local shader = require("@jess/shader")
    return shader.program({ fragment = function() return shader.vec4(1) end })"#;

fn project() -> Project {
    let project = Project::new();
    project.write("traced.jsl", TRACED);
    project.write("white.jsl", WHITE);
    project.write("two.glb", Gltf::red_and_green().glb());
    project
}

fn capture(project: &Project, script: &str, target: &str, more: &[&str]) -> Ran {
    project.jess(&[&["render", script, "--scene", "two.glb", "--size", "2x2", "--target", target], more].concat())
}

#[test]
fn any_layer_and_mip_of_the_maps_whether_or_not_a_pass_reads_them() {
    let (Some(_), project) = (gpu(), project()) else { return };
    for script in ["traced.jsl", "white.jsl"] {
        // The red image has one texel, and fills the larger mip only for the capture.
        assert_eq!(capture(&project, script, "scene.colorMaps", &["--pixel", "1,1"]).succeeds(), "1 0 0 1\n");
    }
    let green = |target, pixel| capture(&project, "white.jsl", target, &["--pixel", pixel]);
    assert_eq!(green("scene.colorMaps:layer(1):mip(1)", "0,0").succeeds(), "0 1 0 1\n");
    green("scene.colorMaps:layer(2)", "0,0").fails(1, "there is no layer 2: the last is 1");
    green("scene.colorMaps:mip(2)", "0,0").fails(1, "there is no mip 2: the last is 1");
    green("scene.tree:previous()", "0,0").fails(1, r#"no pass writes "scene.tree", so it has no earlier version"#);
}

#[test]
fn the_geometry_the_tree_the_rows_and_a_name_have_their_whole_size() {
    let (Some(_), project) = (gpu(), project()) else { return };
    let words = |target| {
        capture(&project, "white.jsl", target, &["-o", "table.bin"]).succeeds();
        bytemuck::pod_collect_to_vec::<u8, u32>(&std::fs::read(project.path("table.bin")).unwrap())
    };
    let geometry = words("scene.geometry");
    assert_eq!((geometry.len(), &geometry[..4]), (4 * 13, &[1, 5, 9, 0][..]));
    assert_eq!(geometry[4 * 5..][..3], [1.0, 0.0, 0.0].map(f32::to_bits));
    let tree = words("scene.tree");
    let is_triangle = |record: &[u32]| [record[4], record[9]] == [1f32.to_bits(); 2] && record[..3] == [0; 3];
    assert!(tree.chunks(16).any(is_triangle), "{tree:?}");
    let named = capture(&project, "white.jsl", "scene.objects(0)", &["--pixel", "1,0"]).succeeds();
    assert!(named.starts_with("1 "), "{named}");
    project.jess(&["render", "white.jsl", "--target", "scene.objects", "--pixel", "9,0"]).fails(1, "outside 9x1");
}

#[test]
fn no_dump_gives_a_table_a_size_that_it_cannot_know() {
    let project = project();
    let dump = |format| project.jess(&["graph", "traced.jsl", "--format", format]).succeeds();
    for format in ["text", "dot"] {
        let dump = dump(format);
        assert!(dump.lines().any(|line| line.contains("scene.colorMaps") && line.contains("as needed")), "{dump}");
    }
    let json: serde_json::Value = serde_json::from_str(&dump("json")).unwrap();
    let tree = json["resources"].as_array().unwrap().iter().find(|resource| resource["name"] == "scene.tree");
    assert_eq!(tree.unwrap()["sizedByScene"], true);
}

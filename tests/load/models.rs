//! A technique's own models: where they may lie, when they are read again, and what a built file keeps of them.

use jess::host::{Frame, Host, Loader, Recipe, Source};
use jess::source::Code;
use jess::technique::Capabilities;

use crate::gpu::device::gpu;
use crate::support::Project;

/// Draws a model's positions as they are. `extra` goes into the pass's spec.
fn drawing(path: &str, extra: &str) -> String {
    format!(
        r#"local gltf, shader = require("@jess/gltf"), require("@jess/shader")
        return require("@jess/render").technique("t", function(graph)
            local drawn = graph:mesh("draw", {{
                model = graph:model("wedge", "{path}"), color = graph:target("drawn"), {extra}
                vertex = function(vertex) return shader.vec4(vertex.position, 1), select(2, gltf.vertex(vertex)) end,
                fragment = function(pixel) return gltf.surface(pixel).baseColor end,
            }})
            graph:draw("show", {{
                color = graph.output, indices = {{ 2, 0, 1 }},
                vertex = function() return shader.vec4(shader.vec2(shader.uvec2(1, 2):eq(shader.vertexIndex)) * 4 - 1, 0, 1) end,
                fragment = function() return drawn:load(shader.fragCoord.xy) end,
            }})
        end)"#
    )
}

/// A model of one triangle, whose corners are in the file `uri` and whose colour is in `paint.png`.
fn wedge(uri: &str) -> String {
    format!(
        r#"{{ "asset": {{ "version": "2.0" }}, "nodes": [{{ "name": "tip", "mesh": 0 }}],
        "meshes": [{{ "primitives": [{{ "attributes": {{ "POSITION": 0 }}, "material": 0 }}] }}],
        "materials": [{{ "pbrMetallicRoughness": {{ "baseColorTexture": {{ "index": 0 }} }} }}],
        "textures": [{{ "source": 0 }}], "images": [{{ "uri": "paint.png" }}],
        "accessors": [{{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }}],
        "bufferViews": [{{ "buffer": 0, "byteLength": 36 }}], "buffers": [{{ "uri": "{uri}", "byteLength": 36 }}] }}"#
    )
}

/// A triangle that covers the target from its left edge as far as `right`.
fn corners(right: f32) -> Vec<u8> {
    [right, -9.0, 0.0, right, 9.0, 0.0, -9.0, 0.0, 0.0].into_iter().flat_map(f32::to_le_bytes).collect()
}

fn with_wedge(extra: &str) -> Project {
    let project = Project::new();
    project.write("t.jsl", drawing("./models/wédge.gltf", extra));
    project.write("models/wédge.gltf", wedge("corners%20a.bin"));
    project.write("models/corners a.bin", corners(0.0));
    image::RgbaImage::from_pixel(1, 1, [0, 255, 0, 255].into()).save(project.path("models/paint.png")).unwrap();
    project
}

/// The green of a picture two pixels wide.
fn greens(host: &mut Host) -> [u8; 2] {
    host.render(&Frame::new([2, 1])).unwrap();
    let bytes = host.read_output().unwrap().bytes;
    [bytes[1], bytes[5]]
}

#[test]
fn a_model_and_the_files_that_it_names_stay_in_the_project() {
    let home = Project::new();
    home.write("project/.luaurc", "{}");
    home.write("secret.gltf", wedge("secret.bin"));
    home.write("secret.bin", corners(0.0));
    home.write("project/leak.gltf", wedge("../secret.bin"));
    for path in ["../secret.gltf", "../missing.gltf", "./leak.gltf"] {
        let mut recipe = Recipe::new(home.write("project/t.jsl", drawing(path, "")));
        let mut loader = Loader::new(Capabilities::default());
        let mut is_refused = |recipe: &Recipe| loader.check(recipe).iter().any(|it| it.code == Code::OutsideProject);
        assert!(is_refused(&recipe), "{path}");
        recipe.allow_read.push(home.path(""));
        assert!(!is_refused(&recipe), "{path}");
        recipe.allow_read.clear();
        assert!(is_refused(&recipe), "the cache outlived the permission for {path}");
    }
}

#[test]
fn a_saved_file_of_a_model_is_drawn_even_by_a_pass_that_runs_once() {
    let (Some(gpu), project) = (gpu(), with_wedge("once = true,")) else { return };
    let mut host = Host::load(&gpu, project.path("t.jsl")).unwrap();
    assert_eq!(greens(&mut host), [255, 0]);
    project.write("models/corners a.bin", corners(1.0));
    host.reload().unwrap();
    assert_eq!(greens(&mut host), [255, 255]);
}

#[test]
fn a_resize_uploads_no_model_again() {
    let (Some(gpu), project) = (gpu(), with_wedge("")) else { return };
    let mut host = Host::load(&gpu, project.path("t.jsl")).unwrap();
    let mut uploaded = |side: u32| {
        let before = gpu.counters().bytes_uploaded;
        host.render(&Frame::new([side; 2])).unwrap();
        gpu.counters().bytes_uploaded - before
    };
    let first = uploaded(2);
    assert!(uploaded(3) + 36 <= first);
}

#[test]
fn a_built_file_holds_the_model_and_never_replaces_one_of_its_files() {
    let project = with_wedge(r#"draw = { nodes = "tip" }, instances = 2,"#);
    let build = |output| project.jess(&["build", "t.jsl", "-o", output]);
    assert_ne!(build("models/corners a.bin").status, 0);
    assert_eq!(std::fs::read(project.path("models/corners a.bin")).unwrap(), corners(0.0));
    let said = build("t.jess").stderr;
    assert!(said.contains("embeds model \"wedge\" from ") && said.contains("paint.png"), "{said}");

    std::fs::remove_dir_all(project.path("models")).unwrap();
    let Some(gpu) = gpu() else { return };
    let mut host = Host::load(&gpu, project.path("t.jess")).unwrap();
    assert_eq!((greens(&mut host), host.diagnostics().to_string()), ([255, 0], String::new()));
    let mut again = Host::load(&gpu, Source::built(&*host.section().unwrap())).unwrap();
    assert_eq!(greens(&mut again), [255, 0]);
    let pass = &again.loaded().unwrap().plan().passes[0];
    assert_eq!((pass.instances, &pass.filter.include.as_ref().unwrap().nodes[..]), (2, &["tip".to_owned()][..]));
}

#[test]
fn check_warns_of_a_name_that_the_given_scene_lacks() {
    let project = with_wedge("");
    let script = drawing("./models/wédge.gltf", r#"draw = { nodes = "top" },"#);
    project.write("t.jsl", script.replace("model = graph:model", "bind = nil and graph:model"));
    assert!(!project.jess(&["check", "t.jsl"]).stderr.contains("names the node"));
    let said = project.jess(&["check", "t.jsl", "--scene", "models/wédge.gltf"]).stderr;
    assert!(said.contains("names the node \"top\", which the scene does not have: did you mean \"tip\"?"), "{said}");
}

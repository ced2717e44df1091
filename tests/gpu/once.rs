//! A `once` pass shows what it would show if it ran every frame, through edits and motion.

use glam::{Mat4, Vec3};
use jess::scene::{Material, Mesh};

use super::rig::Rig;

/// A technique that shows `shown`. `fill` adds a pass that draws one number.
fn showing(body: &str, shown: &str) -> String {
    format!(
        r#"local function fill(name, spec, number) spec.fragment = function() return shader.vec4(number) end return graph:fullscreen(name, spec) end
        {body}
        graph:fullscreen("seen", {{ format = "R32Float", fragment = function(pixel) return shader.vec4(({shown}):sample(pixel.uv)) end }})
        fill("show", {{ color = graph.output }}, 1)"#
    )
}

/// Loads each body in turn, and gives what it shows in two frames.
fn through_edits(bodies: &[String], shown: &str) -> Option<Vec<[f64; 2]>> {
    let mut rig = Rig::new()?;
    rig.capture(&["seen"]);
    Some(bodies.iter().map(|body| [rig.load(&showing(body, shown)).draw().value()[0], rig.draw().value()[0]]).collect())
}

#[test]
fn it_follows_an_edit_of_the_data_that_it_reads() {
    let body = |data| {
        format!(
            r#"local table = graph:buffer("table", {{ element = shader.float, data = {{ {data} }} }})
            local baked = graph:fullscreen("bake", {{ once = true, fragment = function() return shader.vec4(table:load(0)) end }})"#
        )
    };
    let Some(seen) = through_edits(&[body(1), body(2)], "baked") else { return };
    assert_eq!(seen, [[1.0; 2], [2.0; 2]]);
}

#[test]
fn it_follows_writers_that_are_removed_or_swapped() {
    let base = r#"fill("base", { color = t, once = true, blend = "add" }, 2)"#;
    let scale = r#"fill("scale", { color = t, once = true, blend = "multiply" }, 3)"#;
    let add = r#"fill("add", { color = t, once = true, blend = "add" }, 5)"#;
    let step = r#"fill("step", { color = t, blend = "add" }, 1)"#;
    let edits: [&[&str]; 5] =
        [&[base, scale, add], &[base, add, scale], &[base, add], &[base, add, step], &[base, add]];
    let bodies = edits.map(|passes| format!(r#"local t = graph:target("t") {}"#, passes.join(" ")));
    let Some(seen) = through_edits(&bodies, "t") else { return };
    assert_eq!(seen, [[11.0; 2], [21.0; 2], [7.0; 2], [8.0, 9.0], [7.0; 2]]);
}

#[test]
fn a_buffer_goes_back_to_its_data_when_its_writer_is_removed() {
    let body = |writer: &str| {
        format!(
            r#"local table = graph:buffer("table", {{ element = shader.float, data = {{ 1 }} }}) {writer}
            local t = graph:fullscreen("t", {{ fragment = function() return shader.vec4(table:load(0)) end }})"#
        )
    };
    let writer = r#"graph:compute("bake", { once = true, over = table, run = function() table:store(0, 9) end })"#;
    let Some(seen) = through_edits(&[body(writer), body("")], "t") else { return };
    assert_eq!(seen, [[9.0; 2], [1.0; 2]]);
}

#[test]
fn it_follows_what_reaches_it_through_another_pass_s_depth_test() {
    for once in [false, true] {
        let body = |wall| {
            format!(
                r#"local depth = graph:depthTarget("depth")
                graph:fullscreen("wall", {{ once = {once}, color = {{}}, depth = depth, fragment = function() shader.writeDepth({wall}) end }})
                local lit = graph:fullscreen("lit", {{ once = {once}, depth = depth, fragment = function() shader.writeDepth(0.5) return shader.vec4(1) end }})
                local baked = graph:fullscreen("bake", {{ once = true, fragment = function(pixel) return lit:sample(pixel.uv) end }})"#
            )
        };
        let Some(seen) = through_edits(&[body(0.75), body(0.25)], "baked") else { return };
        assert_eq!(seen, [[1.0; 2], [0.0; 2]], "once = {once}");
    }
}

#[test]
fn an_earlier_version_is_still_there_in_later_frames() {
    for once in [true, false] {
        let body = format!(
            r#"local t = graph:target("t")
            fill("base", {{ color = t, once = true }}, 1)
            fill("add", {{ color = t, once = {once}, keep = true, blend = "add" }}, 3)"#
        );
        let Some(seen) = through_edits(&[body], r#"t:after("base")"#) else { return };
        assert_eq!(seen, [[1.0; 2]], "once = {once}");
    }
}

#[test]
fn its_motion_ends_when_the_object_stops() {
    let Some(mut rig) = Rig::new() else { return };
    let (mesh, material) = (rig.scene.add_mesh(Mesh::cube()), rig.scene.add_material(Material::default()));
    let place = |x| Mat4::from_translation(Vec3::X * x) * Mat4::from_scale(Vec3::new(100.0, 100.0, 1.0));
    rig.scene.add_object(mesh, material, place(0.0));
    rig.capture(&["motion"]).load(
        r#"graph:mesh("motion", { color = graph:target("motion"), once = true, vertex = gltf.vertex, fragment = function() return shader.vec4(shader.model[3].x - shader.previousModel[3].x) end })
        graph:fullscreen("show", { color = graph.output, fragment = function() return shader.vec4(1) end })"#,
    );
    rig.draw().scene.objects[0].transform = place(2.0);
    assert_eq!([rig.draw().value()[0], rig.draw().value()[0]], [2.0, 0.0]);
}

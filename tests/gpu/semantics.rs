//! The values that the renderer gives to semantics and parameters.

use glam::{Mat4, Vec3};
use jess::scene::{Material, Mesh};

use super::passes::SHOW;
use super::rig::{Rig, assert_near, view_from};

fn load_value(rig: &mut Rig, declarations: &str, value: &str) {
    rig.capture(&["value"]).load(&format!(
        r#"{declarations}
        graph:fullscreen("value", {{ format = "Rgba32Float", scale = 0.5, fragment = function() return shader.vec4({value}) end }}){SHOW}"#
    ));
}

#[test]
fn sizes_the_clock_and_the_mouse_arrive() {
    let Some(mut rig) = Rig::new() else { return };
    load_value(
        &mut rig,
        "",
        "shader.viewportSize.x, shader.targetSize.y, shader.time + shader.deltaTime, shader.mouse.y",
    );
    rig.size = [40, 12];
    rig.with_frame(|renderer, mut frame| {
        (frame.time, frame.delta_time, frame.mouse) = (2.0, 0.5, [3.0, 7.0]);
        renderer.render(&frame).unwrap();
    });
    assert_eq!(rig.value(), [40.0, 6.0, 2.5, 7.0]);
}

#[test]
fn still_frames_restart_on_each_change_but_time() {
    let Some(mut rig) = Rig::new() else { return };
    fn load(rig: &mut Rig) {
        load_value(
            rig,
            "",
            r#"shader.float(shader.stillFrames), shader.float(shader.frameIndex), shader.parameter("p", 0), 0"#,
        );
    }
    let changes: [fn(&mut Rig); 6] = [
        load,
        |rig| rig.view = view_from(Vec3::X),
        |rig| rig.size = [8, 8],
        |rig| _ = rig.parameters.insert("p".into(), 1f32.into()),
        |rig| _ = rig.scene.add_material(Material::default()),
        load,
    ];
    for (round, change) in (0..).zip(changes) {
        change(&mut rig);
        assert_eq!(rig.draw().value()[..2], [0.0, f64::from(round * 3)]);
        rig.time += 1.0;
        assert_eq!(rig.draw().draw().value()[0], 2.0);
    }
    rig.renderer.reset_history();
    assert_eq!(rig.draw().value()[..2], [0.0; 2]);
}

#[test]
fn the_previous_camera_is_this_one_at_first_and_then_last_frames() {
    let Some(mut rig) = Rig::new() else { return };
    let value = "shader.viewProjection[3].x, shader.previousViewProjection[3].x, shader.cameraPosition.xz";
    load_value(&mut rig, "", value);
    for (x, previous) in [(4.0, 4.0), (8.0, 4.0), (8.0, 8.0)] {
        rig.view = view_from(Vec3::X * x as f32);
        assert_near(rig.draw().value(), [-x / 4.0, -previous / 4.0, x, 10.0], 1e-5);
    }
}

#[test]
fn parameters_of_mixed_types_all_arrive_and_a_wrong_type_is_the_default() {
    let Some(mut rig) = Rig::new() else { return };
    let declarations = r#"local a, b = shader.parameter("a", 1), shader.parameter("b", shader.vec3(0))
        local c, d = shader.parameter("c", shader.mat3(shader.vec3(0), shader.vec3(0), shader.vec3(0))), shader.parameter("d", shader.int(4))"#;
    load_value(&mut rig, declarations, "a, b.z, c[2].y, shader.float(d)");
    assert_eq!(rig.draw().value(), [1.0, 0.0, 0.0, 4.0]);
    let matrix = [[1f32, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]];
    rig.parameters = [("a", 5f32.into()), ("b", [1f32, 2.0, 3.0].into()), ("c", matrix.into()), ("d", 1.5f32.into())]
        .map(|(name, value)| (name.to_owned(), value))
        .into();
    assert_eq!(rig.draw().value(), [5.0, 3.0, 8.0, 4.0]);
}

#[test]
fn a_pass_camera_replaces_the_main_one_and_culls_by_itself() {
    let Some(mut rig) = Rig::new() else { return };
    let (mesh, material) = (rig.scene.add_mesh(Mesh::cube()), rig.scene.add_material(Material::default()));
    rig.scene.add_object(mesh, material, Mat4::from_translation(Vec3::X * 50.0));
    rig.capture(&["side"]).load(&format!(
        r#"local x = shader.parameter("x", 50)
        graph:mesh("side", {{
            color = graph:target("side"),
            camera = {{
                view = shader.lookAt(shader.vec3(x, 0, 5), shader.vec3(x, 0, 0), shader.vec3(0, 1, 0)),
                projection = shader.perspective(0.1, 1, 2, 8),
            }},
            vertex = gltf.vertex,
            fragment = function() return shader.vec4(shader.cameraPosition.x, shader.near, shader.far, 1) end,
        }}){SHOW}"#
    ));
    assert_near(rig.draw().value(), [50.0, 2.0, 8.0, 1.0], 0.01);
    rig.parameters.insert("x".into(), 0f32.into());
    assert_eq!((rig.draw().value(), rig.renderer.drawn().objects), ([0.0; 4], 0));
}

#[test]
fn jitter_is_evaluated_for_each_frame() {
    let Some(mut rig) = Rig::new() else { return };
    load_value(&mut rig, "graph:jitter(shader.vec2(shader.float(shader.frameIndex) / 4, -0.5))", "shader.jitter, 0, 0");
    assert_eq!([rig.draw().value(), rig.draw().value()], [[0.0, -0.5, 0.0, 0.0], [0.25, -0.5, 0.0, 0.0]]);
}

#[test]
fn a_pass_cameras_motion_survives_a_reload_and_a_resize_but_not_a_reset() {
    let Some(mut rig) = Rig::new() else { return };
    let body = format!(
        r#"graph:draw("side", {{
            color = graph:target("side"),
            camera = {{ view = shader.view, projection = shader.projection }},
            vertices = 3,
            vertex = function() return shader.vec4(shader.vec2(shader.float(shader.vertexIndex % 2), shader.float(shader.vertexIndex // 2)) * 4 - 1, 0, 1) end,
            fragment = function() return shader.vec4(shader.previousViewProjection[3].x * -4) end,
        }}){SHOW}"#
    );
    let previous_x = |rig: &mut Rig, x: f32| {
        rig.view = view_from(Vec3::X * x);
        rig.draw().value()[0]
    };
    assert_eq!(previous_x(rig.capture(&["side"]).load(&body), 1.0), 1.0);
    assert_eq!(previous_x(rig.load(&body), 2.0), 1.0);
    rig.size = [16, 16];
    assert_eq!(previous_x(&mut rig, 3.0), 2.0);
    rig.renderer.reset_history();
    assert_eq!(previous_x(&mut rig, 4.0), 4.0);
}

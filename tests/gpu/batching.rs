//! How many draws a mesh pass takes, and the objects that a buffer hides from it.

use glam::{Mat4, Vec3};
use jess::gpu::wgpu::{Features, Limits};
use jess::host::{Frame, Host};
use jess::scene::{AlphaMode, ColorSpace, Image, Material, Model, Scene, Texture};
use jess::shader::wgsl::BindingKind;

use super::rig::{Rig, ok, view_from};
use super::scenes::{BASE_COLOR, DEPTH, add, along_x, at, crowd, ids, load, mesh_pass, painted, square};

/// A rig for each way of drawing from a buffer of commands. The first can draw only one in a call.
fn rigs() -> Vec<Rig> {
    let first_instance = Features::INDIRECT_FIRST_INSTANCE;
    let features = [Features::empty(), first_instance, first_instance | Features::MULTI_DRAW_INDIRECT_COUNT];
    features.into_iter().filter_map(|features| Rig::limited(features, Limits::default())).collect()
}

/// A square for each of the 32 x 32 pixels, with a mesh and a material of its own. Its red is its position in the scene.
fn tiles() -> Scene {
    let mut scene = Scene::default();
    for index in 0..1024 {
        let place = at((index % 32) as f32 / 4.0 - 3.875, 3.875 - (index / 32) as f32 / 4.0, 0.0);
        let material = painted([index as f32, 1.0, 0.0, 1.0], AlphaMode::Opaque);
        add(&mut scene, square(), material, place * Mat4::from_scale(Vec3::splat(0.125)));
    }
    scene
}

fn channel(rig: &mut Rig, channel: usize) -> Vec<f64> {
    rig.draw().captured(0).values().map(|pixel| pixel[channel]).collect()
}

fn counting() -> Vec<f64> {
    (0..1024).map(f64::from).collect()
}

/// A mesh pass that draws the objects for whose position `index` the condition holds.
fn sifted(count: u32, condition: &str, spec: &str) -> String {
    let cull = format!(
        r#"local visible = graph:buffer("visible", {{ element = shader.uint, count = {count} }})
        graph:compute("cull", {{ over = visible, run = function(id)
            local index = id.x
            visible:store(index, shader.uint({condition}) * 7)
        end }})"#
    );
    cull + &mesh_pass(&format!("visible = visible, {spec}"))
}

#[test]
fn meshes_and_materials_that_differ_in_factors_take_one_draw_where_the_device_can() {
    for (mut rig, draws) in rigs().into_iter().zip([1024, 1, 1]) {
        rig.scene = tiles();
        load(&mut rig, BASE_COLOR);
        assert_eq!((channel(&mut rig, 0), rig.renderer.drawn().draws), (counting(), draws));
    }
}

#[test]
fn each_set_of_textures_takes_a_draw_in_the_passes_that_read_it() {
    let Some(mut rig) = Rig::new() else { return };
    rig.scene = tiles();
    let green =
        |green| Texture::new(Image::from_rgba8("one", [1, 1], ColorSpace::Srgb, vec![255, green, 0, 255]).unwrap());
    let textures = [green(0), green(255)];
    for (index, material) in rig.scene.materials.iter_mut().enumerate() {
        material.base_color_texture = Some(textures[index % 2].clone());
    }
    load(&mut rig, BASE_COLOR);
    let alternating: Vec<_> = counting().into_iter().map(|index| index % 2.0).collect();
    assert_eq!((channel(&mut rig, 0), channel(&mut rig, 1)), (counting(), alternating));
    assert_eq!(rig.renderer.drawn().draws, 2);

    rig.scene.materials[0].base_color_texture = Some(textures[1].clone());
    assert_eq!((&channel(&mut rig, 1)[..3], rig.renderer.drawn().draws), (&[1.0, 1.0, 0.0][..], 2));

    load(&mut rig, r#"vertex = gltf.vertex, fragment = function() return shader.material("baseColorFactor") end"#);
    assert_eq!((channel(&mut rig, 0), rig.renderer.drawn().draws), (counting(), 1));
}

#[test]
fn an_object_that_keeps_still_can_change_its_material() {
    let Some(mut rig) = Rig::new() else { return };
    rig.scene = tiles();
    load(&mut rig, BASE_COLOR);
    rig.draw().draw().scene.objects[1].material = 900;
    assert_eq!(channel(&mut rig, 0)[..3], [0.0, 900.0, 2.0]);
}

#[test]
fn both_stages_and_their_functions_read_the_material() {
    let Some(mut rig) = Rig::new() else { return };
    rig.scene = tiles();
    let red = r#"local red = shader.func("red", function(add) return shader.material("baseColorFactor").r + add end)"#;
    let stages = "vertex = function(vertex) return (gltf.vertex(vertex)), { red = red(shader.float(0)) } end,
        fragment = function(pixel) return shader.vec4(shader.round(pixel.red), red(shader.float(0)), 0, 1) end";
    rig.capture(&["scene"]).load(&format!("{red} {}", mesh_pass(stages)));
    assert_eq!((channel(&mut rig, 0), channel(&mut rig, 1)), (counting(), counting()));
}

#[test]
fn a_program_with_no_room_for_the_table_binds_each_material() {
    let Some(mut rig) = rigs().pop() else { return };
    rig.scene = tiles();
    let body = r#"local buffers = {}
        for index = 1, 8 do buffers[index] = graph:buffer(`b{index}`, { element = shader.float, data = { 0 } }) end"#;
    let stages = "vertex = gltf.vertex, fragment = function(pixel)
        local color = gltf.surface(pixel).baseColor
        for _, each in buffers do color += each:load(0) end
        return color
    end";
    rig.capture(&["scene"]).load(&format!("{body} {}", mesh_pass(stages)));
    let bindings = &rig.renderer.plan().unwrap().passes[0].shader.module.bindings;
    assert!(!bindings.iter().any(|binding| matches!(binding.kind, BindingKind::MaterialTable(_))));
    assert_eq!((channel(&mut rig, 0), rig.renderer.drawn().draws), (counting(), 1024));
}

#[test]
fn a_moving_camera_makes_no_buffers_and_draws_the_same_on_every_device() {
    let pictures = rigs().into_iter().map(|mut rig| {
        rig.scene = crowd();
        ids(&mut rig, true);
        let before = rig.gpu.counters().buffers_created;
        let from = |step: u64| {
            rig.view = view_from(Vec3::X * (step as f32 * 9.0 - 15.0));
            assert_eq!(rig.draw().gpu.counters().buffers_created, before + step, "only readbacks make buffers");
            rig.captured(0)
        };
        (0..4).map(from).collect::<Vec<_>>()
    });
    assert!(pictures.collect::<Vec<_>>().windows(2).all(|pair| pair[0] == pair[1]));
}

#[test]
fn a_buffer_hides_objects_in_the_frame_that_writes_it_and_spares_those_past_its_end() {
    for mut rig in rigs() {
        for shares_mesh in [false, true] {
            rig.scene = tiles();
            rig.scene.objects.iter_mut().filter(|_| shares_mesh).for_each(|object| object.mesh = 0);
            rig.capture(&["scene"]).load(&sifted(1000, "(index % 3):eq(shader.uint(shader.time))", BASE_COLOR));
            for time in [0.0, 2.0] {
                rig.time = time as f32;
                let shown = |index: f64| if index % 3.0 == time || index >= 1000.0 { index } else { 0.0 };
                assert_eq!(channel(&mut rig, 0), counting().into_iter().map(shown).collect::<Vec<_>>());
            }
        }
    }
}

#[test]
fn hiding_by_a_buffer_draws_what_hiding_in_the_scene_does() {
    let stages = format!(
        "{DEPTH}, vertex = gltf.vertex, fragment = function() return shader.vec4(shader.float(shader.objectId)) end"
    );
    for mut rig in rigs() {
        rig.scene = crowd();
        rig.capture(&["scene"]).load(&sifted(600, "(index % 7):lt(4)", &stages));
        let by_buffer = channel(&mut rig, 0);
        load(&mut rig, &stages);
        assert_ne!(by_buffer, channel(&mut rig, 0));
        rig.scene.objects.iter_mut().enumerate().for_each(|(index, object)| object.hidden = index % 7 >= 4);
        assert_eq!(by_buffer, channel(&mut rig, 0));
    }
}

#[test]
fn visible_blended_objects_keep_their_order_and_the_scene_may_empty() {
    for mut rig in rigs() {
        for (color, z) in [([1.0, 0.0, 0.0, 0.5], 3.0), ([0.0, 1.0, 0.0, 0.5], 2.0), ([0.0, 0.0, 1.0, 0.5], 1.0)] {
            add(&mut rig.scene, square(), painted(color, AlphaMode::Blend), at(0.0, 0.0, z));
        }
        let spec = format!(r#"draw = "blend", blend = "alpha", {BASE_COLOR}"#);
        rig.capture(&["scene"]).load(&sifted(3, "index:ne(1)", &spec));
        assert_eq!(along_x(&mut rig, [0.0]), [[0.5, 0.0, 0.25, 0.75]]);
        rig.scene = Scene::default();
        assert_eq!(along_x(&mut rig, [0.0]), [[0.0; 4]]);
    }
}

#[test]
fn derivatives_of_what_a_material_scales_are_right_at_the_edges_of_triangles() {
    let Some(mut rig) = Rig::new() else { return };
    rig.scene = tiles();
    let fragment = r#"function()
        local scaled = shader.fragCoord.xy * shader.material("baseColorFactor").r
        return shader.vec4(shader.dpdx(scaled.x), shader.dpdy(scaled.y), 0, 1)
    end"#;
    load(&mut rig, &format!("vertex = gltf.vertex, fragment = {fragment}"));
    assert_eq!((channel(&mut rig, 0), channel(&mut rig, 1)), (counting(), counting()));
}

#[test]
fn a_scene_that_gains_materials_keeps_its_picture_and_takes_no_more_draws() {
    let (Some(gpu), mut scene) = (super::device::gpu(), Model::builtin().scene().clone()) else { return };
    scene.materials[0].alpha = AlphaMode::Mask(0.5);
    let mut host = Host::load(&gpu, "@jess/techniques/standard").unwrap();
    let mut draw = |scene: &Scene| {
        host.set_scene(scene.clone());
        ok(host.render(&Frame::new([128, 96])));
        (host.read_output().unwrap().to_rgba8(), host.renderer().drawn().draws)
    };
    let (few, _) = draw(&scene);
    scene.materials.resize(300, Material::default());
    let (many, _) = draw(&scene);
    assert!(few.iter().zip(&many).all(|(few, many)| few.abs_diff(*many) <= 1));
    assert_eq!(draw(&tiles()).1, 2, "one for the depth, and one for the colour");
}

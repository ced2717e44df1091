//! Mesh passes. The view shows the square from -4 to 4, at four pixels to a unit.

use std::sync::Arc;

use glam::{Mat4, Quat, Vec3, vec3};
use jess::gpu::Pixels;
use jess::plan::{Plan, Work};
use jess::scene::{AlphaMode, ColorSpace, Image, Material, Mesh, Primitive, Scene, Texture};

use super::passes::SHOW;
use super::rig::{Rig, assert_near, ok, view_from};

pub const BASE_COLOR: &str =
    "vertex = gltf.vertex, fragment = function(pixel) return gltf.surface(pixel).baseColor end";
pub const DEPTH: &str = r#"depth = graph:depthTarget("depth")"#;

/// The square from -1 to 1, facing +Z.
pub fn square() -> Mesh {
    Mesh::new([[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]], [0, 1, 2, 0, 2, 3]).unwrap()
}

pub fn painted(color: [f32; 4], alpha: AlphaMode) -> Material {
    let mut material = Material::new(color, 0.0, 1.0);
    material.alpha = alpha;
    material
}

pub fn add(scene: &mut Scene, mesh: Mesh, material: Material, transform: Mat4) {
    let (mesh, material) = (scene.add_mesh(mesh), scene.add_material(material));
    scene.add_object(mesh, material, transform);
}

pub fn at(x: f32, y: f32, z: f32) -> Mat4 {
    Mat4::from_translation(vec3(x, y, z))
}

pub fn mesh_pass(spec: &str) -> String {
    format!(r#"graph:mesh("scene", {{ color = graph:target("scene"), {spec} }}){SHOW}"#)
}

pub fn load(rig: &mut Rig, spec: &str) {
    rig.capture(&["scene"]).load(&mesh_pass(spec));
}

/// Shows a Vec4f that the vertex stage computes from `vertex`.
fn load_vertex_value(rig: &mut Rig, value: &str) {
    let vertex = format!(
        "function(vertex) return shader.viewProjection * shader.model * shader.vec4(vertex.position, 1), {{ value = {value} }} end"
    );
    load(rig, &format!("vertex = {vertex}, fragment = function(pixel) return pixel.value end"));
}

/// Draws, and gives the pixels at these places on the X axis.
pub fn along_x<const N: usize>(rig: &mut Rig, places: [f32; N]) -> [[f64; 4]; N] {
    let picture = rig.draw().captured(0);
    places.map(|x| picture.get((16.0 + 4.0 * x) as u32, 16).unwrap())
}

/// A crowd of three meshes and three materials, stretched, sheared and mirrored, mostly out of view.
pub fn crowd() -> Scene {
    let (mut scene, mut random) = (Scene::default(), fastrand::Rng::with_seed(8));
    [Mesh::cube(), Mesh::sphere(6), square()].into_iter().for_each(|mesh| _ = scene.add_mesh(mesh));
    (0..3).for_each(|index| _ = scene.add_material(painted([index as f32 / 2.0, 1.0, 0.5, 1.0], AlphaMode::Opaque)));
    // With so many, every device reads the materials from a table.
    scene.materials.resize(300, Material::default());
    for index in 0..600 {
        let mut vector = || vec3(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0;
        let place = Mat4::from_translation(vector() * vec3(2.0, 9.0, 14.0) + Vec3::X * (index as f32 / 10.0 - 30.0));
        let turn = Mat4::from_quat(Quat::from_scaled_axis(vector() * 3.0));
        scene.add_object(index % 3, index / 3 % 3, place * Mat4::from_scale(vector()) * turn);
    }
    scene
}

pub fn ids(rig: &mut Rig, culls: bool) -> Pixels {
    let fragment = "function(pixel) return shader.vec4(shader.float(shader.objectId), gltf.surface(pixel).baseColor.r, pixel.normal.xy) end";
    let mut plan = Plan::clone(
        &rig.capture(&["scene"]).compile(&mesh_pass(&format!("{DEPTH}, vertex = gltf.vertex, fragment = {fragment}"))),
    );
    for pass in &mut plan.passes {
        if let Work::Mesh(_) = pass.work {
            assert!(pass.frustum_cull, "the standard vertex stage can be culled");
            pass.frustum_cull = culls;
        }
    }
    ok(rig.renderer.install(&ok(rig.gpu.prepare(plan.into(), &[], &rig.scene)), rig.size));
    rig.draw().captured(0)
}

#[test]
fn culling_does_not_change_the_picture_as_the_camera_and_the_objects_move() {
    let Some(mut rig) = Rig::new() else { return };
    rig.scene = crowd();
    for step in 0..4 {
        rig.view = view_from(vec3(step as f32 * 9.0 - 15.0, step as f32, 0.0));
        rig.scene
            .objects
            .iter_mut()
            .step_by(50 + step)
            .for_each(|object| object.transform = at(7.0, 0.0, 0.0) * object.transform);
        let (culled, few) = (ids(&mut rig, true), rig.renderer.drawn().objects);
        assert_eq!((culled, 600), (ids(&mut rig, false), rig.renderer.drawn().objects));
        assert!((10..150).contains(&few), "{few} objects were drawn");
    }
}

#[test]
fn instancing_does_not_change_the_picture() {
    let Some(mut rig) = Rig::new() else { return };
    rig.scene = crowd();
    let instanced = ids(&mut rig, false);
    assert_eq!(rig.renderer.drawn().draws, 2, "one for each handedness");
    for object in &mut rig.scene.objects {
        rig.scene.meshes.push(Arc::clone(&rig.scene.meshes[object.mesh]));
        object.mesh = rig.scene.meshes.len() - 1;
    }
    assert_eq!((ids(&mut rig, false), rig.renderer.drawn().draws), (instanced, 2));
}

#[test]
fn moving_one_object_of_many_uploads_one_transform() {
    let Some(mut rig) = Rig::new() else { return };
    rig.scene = crowd();
    ids(&mut rig, false);
    let before = rig.gpu.counters().bytes_uploaded;
    rig.scene.objects[300].transform *= at(0.1, 0.0, 0.0);
    let uploads = [(); 3].map(|()| rig.draw().gpu.counters().bytes_uploaded - before);
    assert_eq!(uploads, [80, 160, 160], "once to move, and once for its previous matrix to catch up");
}

#[test]
fn transforms_changed_in_place_draw_as_they_do_through_the_scene() {
    let (Some(mut rig), Some(mut twin)) = (Rig::new(), Rig::new()) else { return };
    let value = "shader.vec4(shader.model[3].xy, shader.previousModel[3].x, shader.float(shader.objectId))";
    for rig in [&mut rig, &mut twin] {
        rig.scene = crowd();
        load_vertex_value(rig, value);
        rig.draw();
    }
    let mut random = fastrand::Rng::with_seed(3);
    for step in 0..12 {
        let mut edits = Vec::new();
        for _ in 0..step % 4 * 5 {
            let start = random.usize(..600);
            let mirror = Mat4::from_scale(vec3(if random.bool() { -1.0 } else { 1.0 }, 1.0, 1.0));
            edits.push((start..random.usize(start..=600), at(random.f32() * 4.0 - 2.0, 0.0, 0.0) * mirror));
        }
        edits.extend((step == 6).then(|| (0..600, at(3.0, 0.0, 0.0))));
        for (objects, change) in edits {
            rig.renderer.transforms_mut(objects.clone()).unwrap().iter_mut().for_each(|it| *it = change * *it);
            twin.scene.objects[objects].iter_mut().for_each(|it| it.transform = change * it.transform);
        }
        ok(rig.renderer.render(&jess::gpu::Frame::new(rig.size).through(rig.view)));
        assert_eq!(rig.captured(0), twin.draw().captured(0), "step {step}");
        assert!(rig.renderer.drawn().objects > 0);
    }
    assert!(rig.renderer.transforms_mut(599..601).is_none());
}

#[test]
fn changes_show_in_a_crowd_that_several_threads_go_through() {
    let Some(mut rig) = Rig::new() else { return };
    add(&mut rig.scene, square(), painted([1.0, 0.0, 0.0, 1.0], AlphaMode::Opaque), at(0.0, 50.0, 0.0));
    let green = rig.scene.add_material(painted([0.0, 1.0, 0.0, 1.0], AlphaMode::Opaque));
    rig.scene.objects = vec![rig.scene.objects[0]; 40_000];
    load(&mut rig, BASE_COLOR);
    let shown = |rig: &mut Rig| along_x(rig, [-3.0, 0.0, 3.0]).map(|[red, green, ..]| [red, green]);
    assert_eq!(shown(&mut rig), [[0.0; 2]; 3]);

    for (object, x) in [(16_383, -3.0), (16_384, 0.0), (39_999, 3.0)] {
        rig.scene.objects[object].transform = at(x, 0.0, 0.0);
    }
    assert_eq!(shown(&mut rig), [[1.0, 0.0]; 3]);

    // A mirrored square would be culled as a back face, if that went unnoticed.
    let mirror = Mat4::from_scale(vec3(-1.0, 1.0, 1.0));
    rig.scene.objects.iter_mut().for_each(|object| object.transform *= mirror);
    assert_eq!(shown(&mut rig), [[1.0, 0.0]; 3]);

    (rig.scene.objects[39_999].material, rig.scene.objects[16_384].hidden) = (green, true);
    assert_eq!(shown(&mut rig), [[1.0, 0.0], [0.0; 2], [0.0, 1.0]]);
}

#[test]
fn a_scene_may_be_empty_grow_and_shrink() {
    let Some(mut rig) = Rig::new() else { return };
    load(&mut rig, BASE_COLOR);
    assert_eq!(along_x(&mut rig, [0.0]), [[0.0; 4]]);
    for index in 1..=5 {
        add(
            &mut rig.scene,
            if index % 2 == 0 { square() } else { Mesh::sphere(8) },
            painted([index as f32; 4], AlphaMode::Opaque),
            at(index as f32 - 3.0, 0.0, 0.0),
        );
        assert_eq!(along_x(&mut rig, [index as f32 - 2.75])[0][0], f64::from(index));
    }
    rig.scene = Scene::default();
    assert_eq!((along_x(&mut rig, [0.0]), rig.renderer.drawn().draws), ([[0.0; 4]], 0));
}

#[test]
fn blended_objects_draw_back_to_front_after_opaque_ones() {
    let Some(mut rig) = Rig::new() else { return };
    add(&mut rig.scene, square(), painted([1.0, 0.0, 0.0, 0.5], AlphaMode::Blend), at(0.0, 0.0, 2.0));
    add(&mut rig.scene, square(), painted([0.0, 1.0, 0.0, 0.5], AlphaMode::Blend), at(0.0, 0.0, 1.0));
    add(&mut rig.scene, square(), painted([0.0, 0.0, 1.0, 1.0], AlphaMode::Opaque), at(0.0, 0.0, 0.0));
    load(&mut rig, &format!(r#"draw = "all", blend = "alpha", {BASE_COLOR}"#));
    assert_eq!(along_x(&mut rig, [0.0]), [[0.5, 0.25, 0.25, 1.0]]);
    rig.scene.objects[1].transform = at(0.0, 0.0, 3.0);
    assert_eq!(along_x(&mut rig, [0.0]), [[0.25, 0.5, 0.25, 1.0]]);
    load(&mut rig, &format!(r#"draw = "blend", blend = "alpha", {BASE_COLOR}"#));
    assert_eq!(along_x(&mut rig, [0.0]), [[0.25, 0.5, 0.0, 0.75]]);
}

#[test]
fn selecting_an_object_draws_it_and_builds_nothing() {
    let Some(mut rig) = Rig::new() else { return };
    add(&mut rig.scene, square(), painted([1.0; 4], AlphaMode::Opaque), at(-2.0, 0.0, 0.0));
    add(&mut rig.scene, square(), painted([1.0; 4], AlphaMode::Mask(0.5)), at(2.0, 0.0, 0.0));
    load(&mut rig, &format!(r#"draw = "selected", {BASE_COLOR}"#));
    assert_eq!(along_x(&mut rig, [-2.0, 2.0]), [[0.0; 4]; 2]);
    let built = rig.gpu.counters().pipelines_built;
    rig.scene.objects[1].selected = true;
    assert_eq!((along_x(&mut rig, [-2.0, 2.0]), rig.gpu.counters().pipelines_built), ([[0.0; 4], [1.0; 4]], built));
}

#[test]
fn mirrored_objects_keep_their_front_and_only_double_sided_ones_show_their_back() {
    let Some(mut rig) = Rig::new() else { return };
    let (turned, mut both_sides) = (Mat4::from_rotation_y(std::f32::consts::PI), Material::default());
    both_sides.double_sided = true;
    add(&mut rig.scene, square(), Material::default(), at(-3.0, 0.0, 0.0) * Mat4::from_scale(vec3(-1.0, 1.0, 2.0)));
    add(&mut rig.scene, square(), Material::default(), turned);
    add(&mut rig.scene, square(), both_sides, at(3.0, 0.0, 0.0) * turned);
    let fragment = "function() return shader.vec4(shader.float(shader.frontFacing), (shader.normalMatrix * shader.vec3(0, 0, 1)).z, 0, 1) end";
    load(&mut rig, &format!("vertex = gltf.vertex, fragment = {fragment}"));
    let expected = [[1.0, 0.5, 0.0, 1.0], [0.0; 4], [0.0, -1.0, 0.0, 1.0]];
    along_x(&mut rig, [-3.0, 0.0, 3.0])
        .into_iter()
        .zip(expected)
        .for_each(|(actual, expected)| assert_near(actual, expected, 1e-3));
}

#[test]
fn a_material_masks_by_its_texture_and_edits_to_it_show() {
    let Some(mut rig) = Rig::new() else { return };
    let (mut mesh, mut material) = (square(), painted([1.0; 4], AlphaMode::Mask(0.5)));
    mesh.uvs[0] = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]].into();
    let texture =
        |bytes: [u8; 8]| Some(Texture::new(Image::from_rgba8("half", [2, 1], ColorSpace::Srgb, bytes.into()).unwrap()));
    material.base_color_texture = texture([255, 0, 0, 255, 255, 0, 0, 0]);
    add(&mut rig.scene, mesh, material, Mat4::from_scale(Vec3::splat(4.0)));
    load(&mut rig, BASE_COLOR);
    assert_eq!(along_x(&mut rig, [-2.0, 2.0]).map(|pixel| pixel[0]), [1.0, 0.0]);
    rig.scene.materials[0].base_color[0] = 0.5;
    assert_eq!(along_x(&mut rig, [-2.0, 2.0]).map(|pixel| pixel[0]), [0.5, 0.0]);
    rig.scene.materials[0].base_color_texture = texture([255, 0, 0, 0, 255, 0, 0, 255]);
    assert_eq!(along_x(&mut rig, [-2.0, 2.0]).map(|pixel| pixel[0]), [0.0, 0.5]);
}

#[test]
fn a_masked_pixel_stores_nothing() {
    let Some(mut rig) = Rig::new() else { return };
    add(&mut rig.scene, square(), painted([1.0; 4], AlphaMode::Mask(0.5)), Mat4::from_scale(Vec3::splat(4.0)));
    rig.capture(&["show"]).load(
        r#"local count = graph:buffer("count", { element = shader.uint, count = 1 })
        graph:mesh("count", { color = graph.output, vertex = gltf.vertex, fragment = function()
            shader.when(shader.time:gt(1), function() end, function() count:atomicAdd(0, 1) end)
            return shader.vec4(1)
        end })
        graph:fullscreen("show", { fragment = function() return shader.vec4(shader.float(count:load(0))) end })"#,
    );
    assert_eq!(rig.draw().value()[0], 32.0 * 32.0);
    rig.scene.materials[0].base_color[3] = 0.25;
    assert_eq!(rig.draw().value()[0], 0.0);
}

#[test]
fn lines_and_points_draw_beside_triangles_even_with_a_depth_bias() {
    let Some(mut rig) = Rig::new() else { return };
    for (x, primitive, indices) in [
        (-2.875, Primitive::Triangles, &[0, 1, 2, 0, 2, 3][..]),
        (0.125, Primitive::Lines, &[0, 1]),
        (2.625, Primitive::Points, &[0, 1, 2, 3]),
    ] {
        let mut mesh = square();
        (mesh.primitive, mesh.indices) = (primitive, indices.into());
        add(&mut rig.scene, mesh, Material::default(), at(x, 0.125, 0.0));
    }
    load(&mut rig, &format!("{DEPTH}, depthBias = {{ constant = 2, slope = 1 }}, {BASE_COLOR}"));
    assert_eq!(rig.draw().captured(0).values().filter(|pixel| pixel[0] == 1.0).count(), 64 + 8 + 4);
}

#[test]
fn missing_attributes_are_zero_or_white_and_extra_ones_match_loosely() {
    let Some(mut rig) = Rig::new() else { return };
    let mut mesh = square();
    mesh.colors = [[0.5; 4]; 4].into();
    mesh.extra =
        [("_HEAT", 3.0), ("JOINTS_0", 7.0)].map(|(name, value)| (name.to_owned(), [[value; 4]; 4].into())).into();
    add(&mut rig.scene, square(), Material::default(), at(-2.0, 0.0, 0.0));
    add(&mut rig.scene, mesh, Material::default(), at(2.0, 0.0, 0.0));
    let inputs = r#"shader.input("heat", shader.float), shader.float(shader.input("joints_0", shader.uvec4).w)"#;
    load_vertex_value(&mut rig, &format!("shader.vec4(vertex.color.g, vertex.uv1.x, {inputs})"));
    assert_eq!(along_x(&mut rig, [-2.0, 2.0]), [[1.0, 0.0, 0.0, 0.0], [0.5, 0.0, 3.0, 7.0]]);
}

#[test]
fn previous_transforms_and_positions_lag_one_frame_and_then_come_to_rest() {
    let Some(mut rig) = Rig::new() else { return };
    add(&mut rig.scene, square(), Material::default(), at(0.0, 0.0, 1.0));
    load_vertex_value(
        &mut rig,
        "shader.vec4(shader.model[3].z, shader.previousModel[3].z, vertex.position.z, vertex.previousPosition.z)",
    );
    assert_eq!(along_x(&mut rig, [0.0]), [[1.0, 1.0, 0.0, 0.0]]);
    let buffers = rig.gpu.counters().buffers_created - 1;
    for z in [1.0, 2.0] {
        let mesh = Arc::make_mut(&mut rig.scene.meshes[0]);
        mesh.positions = mesh.positions.iter().map(|&[x, y, _]| [x, y, z]).collect();
        rig.scene.objects[0].transform = at(0.0, 0.0, z + 1.0);
        assert_eq!(along_x(&mut rig, [0.0]), [[z + 1.0, z, z, z - 1.0].map(f64::from)]);
    }
    assert_eq!(along_x(&mut rig, [0.0]), [[3.0, 3.0, 2.0, 2.0]]);
    assert_eq!(rig.gpu.counters().buffers_created, buffers + 4, "only the four readbacks made buffers");
}

#[test]
fn an_object_that_only_jitter_brings_into_view_is_not_culled() {
    let Some(mut rig) = Rig::new() else { return };
    let mut dot = square();
    (dot.primitive, dot.positions, dot.indices) = (Primitive::Points, [[0.0; 3]].into(), [0].into());
    dot.bounds = Default::default();
    add(&mut rig.scene, dot, Material::default(), at(-4.125, -0.125, 0.0));
    rig.capture(&["scene"]).load(&format!("graph:jitter(shader.vec2(1, 0)) {}", mesh_pass(BASE_COLOR)));
    assert_eq!(along_x(&mut rig, [-4.0]), [[1.0; 4]]);
}

#[test]
fn a_crowd_of_one_small_mesh_is_culled_by_clusters_while_it_keeps_still() {
    let Some(mut rig) = Rig::new() else { return };
    let (mesh, material) = (rig.scene.add_mesh(square()), rig.scene.add_material(Material::default()));
    for index in (0..2025).map(|index| index * 1013 % 2025) {
        rig.scene.add_object(mesh, material, at((index % 45 * 3 - 60) as f32, (index / 45 * 3 - 60) as f32, 0.0));
    }
    let mut drawn = Vec::new();
    for (eye, shift) in [(0.0, 0.0), (31.0, 0.0), (31.0, 17.0), (30.0, 0.0)] {
        rig.view = view_from(Vec3::X * eye);
        rig.scene.objects.iter_mut().for_each(|object| object.transform *= at(shift, 0.0, 0.0));
        let culled = ids(&mut rig, true);
        drawn.push(rig.renderer.drawn().objects < 1000);
        assert_eq!(culled, ids(&mut rig, false));
    }
    assert_eq!(drawn, [true, true, false, true]);
}

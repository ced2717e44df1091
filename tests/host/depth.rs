//! Depth is precise for any near plane, and however far from the origin the scene is.

use jess::host::{Frame, Host, Source, Staging};
use jess::scene::glam::{DVec3, dvec3};
use serde_json::{Value, json};

use super::fixtures::*;
use crate::gpu::device::gpu;
use crate::scene::builder::Gltf;
use crate::support::Project;

const SIZE: [u32; 2] = [48, 32];
const PLACE: DVec3 = dvec3(500_000.123, 0.0, 5_000_000.321);

/// Each pixel has the distance rebuilt from depth, the distance that was interpolated, the near plane and the far one.
const DISTANCES: &str = r#"local gltf, shader, space = require("@jess/gltf"), jess.shader, require("@jess/space")
return jess.render.technique("test", function(graph)
    local depth, truth = graph:depthTarget("depth"), graph:target("truth", { format = "R32Float" })
    graph:mesh("draw", { color = truth, depth = depth, vertex = gltf.vertex, fragment = function()
        return shader.vec4(1 / shader.fragCoord.w)
    end })
    graph:fullscreen("show", { color = graph.output, fragment = function()
        local texel = shader.ivec2(shader.fragCoord.xy)
        return shader.vec4(space.viewDepth(depth:load(texel)), truth:load(texel).r, shader.near, shader.far)
    end })
end)"#;

/// Mesh 0 is a square from -1 to 1 that faces up.
fn scene(nodes: Value) -> Gltf {
    let mut gltf = Gltf::new(&[[-1.0, 0.0, -1.0], [-1.0, 0.0, 1.0], [1.0, 0.0, -1.0], [1.0, 0.0, 1.0]]);
    gltf.primitive()["mode"] = json!(5);
    gltf.json["nodes"] = nodes;
    gltf
}

fn ground(half_side: f64) -> Value {
    json!({ "mesh": 0, "scale": vec![half_side; 3] })
}

/// A square that faces +Z.
fn wall(center: [f64; 3], half_side: f64) -> Value {
    json!({ "mesh": 0, "translation": center, "scale": vec![half_side; 3], "rotation": [1, 0, 0, 1] })
}

/// Adds a camera that looks down -Z, turned a little so that its matrix has numbers to round.
fn with_camera(mut gltf: Gltf, eye: [f64; 3], camera: Value) -> (Gltf, Staging) {
    gltf.json["cameras"] = json!([camera]);
    gltf.push("nodes", json!({ "camera": 0, "translation": eye, "rotation": [-0.003, 0.002, 0, 1] }));
    let mut staging = Staging::default();
    staging.camera = Some("0".into());
    (gltf, staging)
}

fn perspective(lens: Value) -> Value {
    json!({ "type": "perspective", "perspective": lens })
}

fn from(eye: DVec3, look_at: DVec3) -> Staging {
    Staging::default().aimed(Some(eye), Some(look_at))
}

fn host(script: &str) -> Option<Host> {
    Some(Host::load(&gpu()?, in_memory(script)).unwrap())
}

fn draw(host: &mut Host, (gltf, mut staging): (Gltf, Staging)) -> Vec<[f64; 4]> {
    let project = Project::new();
    staging.path = Some(project.write("scene.glb", gltf.glb()));
    host.open_scene(staging).unwrap();
    host.render(&Frame::new(SIZE)).unwrap();
    let pixels = host.read_output().unwrap();
    (0..SIZE[0] * SIZE[1]).map(|index| pixels.get(index % SIZE[0], index / SIZE[0]).unwrap()).collect()
}

/// Asserts that distances are right to within a share of themselves, and that the background is at the far plane.
#[track_caller]
fn assert_precise(pixels: &[[f64; 4]], share: f64) {
    assert!(pixels.iter().filter(|pixel| pixel[1] > 0.0).count() > 100, "too little was drawn");
    for &[rebuilt, truth, near, far] in pixels {
        let (expected, share) = if truth > 0.0 { (truth, share) } else { (far, 0.01) };
        assert!((rebuilt / expected - 1.0).abs() < share, "{rebuilt} should be {expected}, with near at {near}");
    }
}

fn middle(pixels: &[[f64; 4]]) -> [f64; 4] {
    pixels[(SIZE[0] * (SIZE[1] / 2) + SIZE[0] / 2) as usize]
}

#[test]
fn a_tiny_near_plane_leaves_no_error_and_no_fighting() {
    let Some(mut host) = host(DISTANCES) else { return };
    // The hidden wall is drawn last, so it would win a tie.
    let walls = scene(json!([wall([0.0, 0.0, 0.0], 1.5), wall([0.0, 0.0, -0.01], 1.5)]));
    for znear in [0.01, 1e-6, 1e-30] {
        let lens = perspective(json!({ "yfov": 0.04, "znear": znear, "zfar": 1000 }));
        let pixels = draw(&mut host, with_camera(walls.clone(), [0.0, 0.0, 60.0], lens));
        assert_precise(&pixels, 3e-5);
        assert!((middle(&pixels)[1] - 60.0).abs() < 0.005, "{:?}", middle(&pixels));
    }
}

#[test]
fn a_camera_inside_a_large_scene_is_precise() {
    let Some(mut host) = host(DISTANCES) else { return };
    let eye = dvec3(3000.3, 1.7, -2000.7);
    let plain = scene(json!([ground(20_000.0)]));
    for lens in [json!({ "yfov": 0.8, "znear": 1e-4 }), json!({ "yfov": 0.8, "znear": 0.01, "zfar": 1e38 })] {
        assert_precise(&draw(&mut host, with_camera(plain.clone(), eye.into(), perspective(lens))), 1e-4);
    }
    // How far off the point looked at is makes no difference to what is seen.
    for distance in [0.1, 10.0, 10_000.0] {
        let pixels = draw(&mut host, (plain.clone(), from(eye, eye + dvec3(0.6, -0.001, -0.8) * distance)));
        assert_precise(&pixels, 1e-4);
        assert!(pixels[pixels.len() - SIZE[0] as usize * 14..].iter().all(|pixel| pixel[1] > 0.0), "the ground is cut");
    }
}

#[test]
fn the_near_plane_stays_short_of_what_is_seen_and_ignores_the_rest() {
    let Some(mut host) = host(DISTANCES) else { return };
    let lens = perspective(json!({ "yfov": 0.8, "znear": 0.001 }));
    let mut beside = |thing: Value, hide: &[&str]| {
        let (gltf, mut staging) = with_camera(scene(json!([ground(5000.0), thing])), [0.0, 2.0, 0.0], lens.clone());
        staging.hide = hide.iter().map(|&node| node.into()).collect();
        middle(&draw(&mut host, (gltf, staging)))
    };
    let [_, distance, near, _] = beside(wall([0.0, 2.0, -0.05], 0.01), &[]);
    assert!((distance - 0.05).abs() < 1e-3 && (0.005..0.0126).contains(&near), "{distance} {near}");
    for (center, hide) in [([0.0, 2.0, -0.05], &["1"][..]), ([0.0, 2.0, 0.05], &[]), ([0.2, 2.0, -0.05], &[])] {
        assert_eq!(beside(wall(center, 0.01), hide)[2], 1.0, "{center:?}");
    }
}

#[test]
fn the_near_plane_does_not_cut_what_a_technique_draws_by_itself() {
    let sprite = r#"graph:draw("sprite", { vertices = 3, color = truth, depth = depth, vertex = function()
        local corner = shader.array({ shader.vec2(-1), shader.vec2(3, -1), shader.vec2(-1, 3) })[shader.vertexIndex]
        return shader.viewProjection * shader.vec4(shader.cameraPosition + shader.vec3(corner * 0.01, -0.02), 1)
    end, fragment = function() return shader.vec4(1 / shader.fragCoord.w) end })
    graph:fullscreen"#;
    let Some(mut host) = host(&DISTANCES.replace("graph:fullscreen", sprite)) else { return };
    let lens = perspective(json!({ "yfov": 0.8, "znear": 0.001 }));
    let [_, distance, ..] =
        middle(&draw(&mut host, with_camera(scene(json!([ground(5000.0)])), [0.0, 2.0, 0.0], lens)));
    assert!((distance - 0.02).abs() < 1e-3, "{distance}");
}

#[test]
fn planes_that_suit_the_scene_or_cut_it_are_kept() {
    let Some(mut host) = host(DISTANCES) else { return };
    let walls = scene(json!([wall([0.0, 0.0, 0.0], 1.0), wall([0.0, 0.0, 2.9], 1.0)]));
    let lens = perspective(json!({ "yfov": 0.8, "znear": 0.25, "zfar": 100 }));
    let [_, distance, near, far] = middle(&draw(&mut host, with_camera(walls, [0.0, 0.0, 3.0], lens)));
    assert!((distance - 3.0).abs() < 0.01 && (near, far) == (0.25, 100.0), "{distance} {near} {far}");

    // An eye that lies in the ground's plane sees none of it, and has nothing to keep clear of.
    let level = draw(&mut host, (scene(json!([ground(10.0)])), from(DVec3::Z * 5.0, DVec3::ZERO)));
    assert_eq!(middle(&level)[2], f64::from(host.view(SIZE).near));

    draw(&mut host, (scene(json!([ground(5000.0)])), from(DVec3::ONE, DVec3::ZERO)));
    let given = host.view(SIZE);
    host.render(&Frame::new(SIZE).through(given)).unwrap();
    assert_eq!(host.read_output().unwrap().get(0, 0).unwrap()[2..], [given.near, given.far].map(f64::from));
}

/// Each pixel has the world position that its depth gives, and how far that is from where its ray ends.
const POSITIONS: &str = r#"local gltf, shader, space = require("@jess/gltf"), jess.shader, require("@jess/space")
return jess.render.technique("test", function(graph)
    local depth = graph:depthTarget("depth")
    graph:mesh("draw", { depth = depth, vertex = gltf.vertex })
    graph:fullscreen("show", { color = graph.output, fragment = function(pixel)
        local position = space.worldPosition(pixel.uv, depth:load(shader.ivec2(shader.fragCoord.xy)))
        local direction, origin = space.viewRay(pixel.uv)
        local hit = require("@jess/scene").trace(origin, direction)
        return shader.vec4(position, shader.distance(position, origin + direction * hit.distance))
    end })
end)"#;

#[test]
fn map_coordinates_give_the_positions_and_rays_of_the_origin() {
    let Some(mut host) = host(POSITIONS) else { return };
    let mut placed_at = |place: DVec3| {
        let gltf = scene(json!([ground(10.0), { "children": [0], "translation": place.to_array() }]));
        let pixels = draw(&mut host, (gltf, from(place + dvec3(0.1, 3.0, 2.2), place + dvec3(0.0, 0.0, 0.1))));
        assert!(pixels.iter().all(|pixel| pixel[3] < 1e-3), "{:?}", middle(&pixels));
        let origin = host.model().scene().origin;
        pixels.iter().map(|pixel| DVec3::from_slice(pixel) + origin - place).collect::<Vec<_>>()
    };
    for (far, near) in placed_at(PLACE).into_iter().zip(placed_at(DVec3::ZERO)) {
        assert!(far.distance(near) < 1e-3, "{far} should be {near}");
    }
}

#[test]
fn an_orthographic_camera_may_stand_far_back_and_see_for_ever() {
    let Some(mut host) = host(POSITIONS) else { return };
    let mut gltf = scene(json!([wall([0.0; 3], 2.0), { "camera": 0, "translation": [0, 0, 1e6] }]));
    let lens = json!({ "xmag": 1, "ymag": 1, "znear": 0, "zfar": 1e30 });
    gltf.json["cameras"] = json!([{ "type": "orthographic", "orthographic": lens }]);
    gltf.json["nodes"][0]["translation"] = json!([0, 0, 0.03]);
    let mut staging = Staging::default();
    staging.camera = Some("0".into());
    for [_, _, z, miss] in draw(&mut host, (gltf, staging)) {
        assert!((z - 0.03).abs() < 2e-3 && miss < 2e-3, "{z} {miss}");
    }
}

#[test]
fn pbr_draws_the_same_with_a_tiny_near_plane_at_map_coordinates() {
    let Some(gpu) = gpu() else { return };
    let mut recipe = recipe("@jess/techniques/pbr");
    // FXAA can turn the least change at a shadow's corner into a large one.
    recipe.settings.push(("antialiasing".into(), "none".into()));
    let mut host = Host::load(&gpu, recipe).unwrap();
    let mut picture = |place: DVec3, znear: f64| {
        let things = json!([wall([0.0; 3], 2.0), wall([0.2, 0.1, 0.5], 0.4), { "children": [0, 1], "translation": place.to_array() }]);
        let mut gltf = scene(things);
        gltf.material(json!({ "pbrMetallicRoughness": { "metallicFactor": 0 } }));
        let lens = perspective(json!({ "yfov": 0.04, "znear": znear, "zfar": 1000 }));
        draw(&mut host, with_camera(gltf, (place + DVec3::Z * 60.0).into(), lens))
    };
    let (plain, hard) = (picture(DVec3::ZERO, 10.0), picture(dvec3(500_000.0, 0.0, 5_000_000.0), 1e-4));
    let worst = plain.iter().zip(&hard).map(|(a, b)| (a[1] - b[1]).abs()).fold(0.0, f64::max);
    assert!(worst < 0.03, "{worst}");
    assert!(plain[19 * SIZE[0] as usize + 39][1] < middle(&plain)[1] - 0.1, "there is a shadow to get wrong");
}

#[test]
fn scripts_and_built_files_learn_the_origin() {
    let Some(mut host) = host(&technique("", "shader.sceneOrigin.z")) else { return };
    assert_eq!(red(&mut host), 0.0);
    let mut built = Host::load(host.gpu(), recipe(Source::built(host.section().unwrap().to_vec()))).unwrap();
    for host in [&mut host, &mut built] {
        let far = scene(json!([{ "mesh": 0, "translation": PLACE.to_array() }]));
        assert_eq!(draw(host, (far, Staging::default()))[0][0], 5_000_000.0);
    }
}

#[test]
fn a_techniques_own_far_model_lines_up_with_the_scene() {
    let Some(gpu) = gpu() else { return };
    let project = Project::new();
    let at = |place: DVec3| scene(json!([ground(10.0), { "children": [0], "translation": place.to_array() }]));
    project.write("roof.glb", at(PLACE + dvec3(9.0, 2.0, 0.0)).glb());
    let script = DISTANCES.replace("color = truth,", r#"model = graph:model("roof", "./roof.glb"), color = truth,"#);
    let mut host = Host::load(&gpu, recipe(project.write("main.jsl", script))).unwrap();
    let pixels = draw(&mut host, (at(PLACE), from(PLACE + DVec3::Y * 5.0, PLACE)));
    assert!((middle(&pixels)[1] - 3.0).abs() < 1e-3, "{:?}", middle(&pixels));
    assert_eq!(pixels[0][1], 0.0, "the roof ends a metre to the left");
}

#[test]
fn the_camera_stays_put_when_a_saved_model_gets_another_origin() {
    let Some(gpu) = gpu() else { return };
    let project = Project::new();
    let at = |x: f64| scene(json!([{ "mesh": 0, "translation": (PLACE + DVec3::X * x).to_array() }])).glb();
    let (mut watching, _) = Watching::start(&gpu, project.write("main.jsl", solid("shader.cameraPosition.x")));
    let eye = dvec3(500_000.25, 2.0, 5_000_003.0);
    watching.host.open_scene(Staging::file(project.write("scene.glb", at(0.0))).aimed(Some(eye), None)).unwrap();
    for (x, expected) in [(0.0, 0.25), (7.0, -6.75)] {
        project.write("scene.glb", at(x));
        while watching.host.model().scene().origin.x != 500_000.0 + x {
            watching.next();
        }
        assert!((red(&mut watching.host) - expected).abs() < 1e-4);
    }
}

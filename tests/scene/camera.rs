//! The orbit camera, and a file's own.

use jess::scene::glam::{Vec2, Vec3, vec2, vec3};
use jess::scene::{OrbitCamera, Sphere, View};
use serde_json::json;

use super::builder::Gltf;

const BOUNDS: Sphere = Sphere { center: vec3(5.0, -2.0, 1.0), radius: 3.0 };

fn project(view: View, point: Vec3) -> Vec3 {
    (view.projection * view.view).project_point3(point)
}

#[test]
fn framing_fills_the_picture_at_any_aspect_and_scale() {
    let mut rng = fastrand::Rng::with_seed(1);
    for (aspect, scale) in [(1.0, 1.0), (16.0 / 9.0, 1e-4), (0.3, 1e5), (3000.0, 1.0)] {
        let bounds = Sphere { center: BOUNDS.center * scale, radius: BOUNDS.radius * scale };
        let view = OrbitCamera::framing(bounds).view(aspect, bounds);
        let mut widest = 0_f32;
        for _ in 0..500 {
            let direction = (vec3(rng.f32(), rng.f32(), rng.f32()) - 0.5).normalize();
            let clip = project(view, bounds.center + direction * bounds.radius);
            assert!(clip.z > 0.0 && clip.z < 1.0);
            widest = widest.max(clip.truncate().abs().max_element());
        }
        assert!((0.9..1.0).contains(&widest), "{widest} at aspect {aspect}");
    }
}

#[test]
fn views_stay_finite_whatever_the_scene_window_or_hand() {
    let radii = [0.0, 1e-30, 1.0, 1e14, f32::INFINITY, f32::NAN];
    let scenes = radii.map(|radius| [Vec3::ZERO, Vec3::splat(1e12), Vec3::NAN].map(|center| Sphere { center, radius }));
    for &bounds in scenes.as_flattened() {
        for (aspect, steps) in [(0.0, 0.0), (f32::NAN, 1e4), (f32::INFINITY, -1e4), (1e-9, -1e4), (1.0, 0.0)] {
            let mut camera = OrbitCamera::framing(bounds);
            camera.zoom(steps);
            camera.orbit(vec2(0.3, 9.0));
            let view = camera.view(aspect, bounds);
            assert!(view.view.is_finite() && view.projection.is_finite(), "{bounds:?} {aspect} {steps}");
            assert!(0.0 < view.near && view.near < view.far, "{bounds:?} {aspect} {steps}");
        }
    }
}

#[test]
fn the_scene_follows_the_hand() {
    let start = OrbitCamera::framing(BOUNDS);
    let after = |change: fn(&mut OrbitCamera), point| {
        let mut camera = start;
        change(&mut camera);
        project(camera.view(1.0, BOUNDS), point).truncate()
    };
    assert!(after(|camera| camera.pan(vec2(0.25, 0.1)), BOUNDS.center).abs_diff_eq(vec2(0.5, -0.2), 1e-4));
    let front = after(|camera| camera.orbit(Vec2::splat(0.05)), BOUNDS.center.move_towards(start.eye(1.0), 1.0));
    assert!(front.x > 0.0 && front.y < 0.0);
    let top = BOUNDS.center + Vec3::Y;
    assert!(after(|camera| camera.zoom(1.0), top).y > after(|_| {}, top).y);
}

#[test]
fn an_explicit_eye_is_exact_even_straight_above() {
    let mut camera = OrbitCamera::framing(BOUNDS);
    camera.aim(Some(vec3(0.0, 2.0, 0.0)), Some(Vec3::ZERO), Some(90.0)).unwrap();
    assert!(camera.eye(0.5).abs_diff_eq(vec3(0.0, 2.0, 0.0), 1e-5));
    assert!(project(camera.view(1.0, BOUNDS), vec3(2.0, 0.0, -1.0)).truncate().abs_diff_eq(vec2(1.0, 0.5), 1e-5));

    let mut refusal = |eye, fov| camera.aim(eye, None, fov).unwrap_err().message;
    assert_eq!(refusal(Some(Vec3::ZERO), None), "the eye and the point it looks at are both [0, 0, 0]");
    assert_eq!(refusal(None, Some(180.0)), "the field of view must be between 0 and 180 degrees, not 180");
    assert!(refusal(Some(Vec3::NAN), None).starts_with("the camera cannot reach"));
}

#[test]
fn a_field_of_view_alone_keeps_the_framing() {
    let mut camera = OrbitCamera::framing(BOUNDS);
    camera.aim(None, None, Some(10.0)).unwrap();
    let mut framed = camera;
    framed.frame(BOUNDS);
    assert!(camera.eye(1.0).abs_diff_eq(framed.eye(1.0), 1e-3));
}

#[test]
fn a_files_cameras_see_from_their_nodes() {
    let mut gltf = Gltf::triangle();
    gltf.json["cameras"] = json!([
        { "type": "perspective", "perspective": { "yfov": std::f32::consts::FRAC_PI_2, "znear": 0.5 } },
        { "type": "orthographic", "orthographic": { "xmag": 4, "ymag": 4, "znear": 0, "zfar": 8 } },
    ]);
    gltf.push("nodes", json!({ "camera": 0, "translation": [0, 0, 2], "scale": [5, 5, 5] }));
    gltf.push("nodes", json!({ "camera": 1, "translation": [0, 0, 2], "name": "plan" }));
    let model = gltf.model();
    let bounds = model.scene().bounds;
    let seen = |name| project(model.camera(name).unwrap().view(2.0, bounds), vec3(1.0, 1.0, 0.0));
    assert!(seen("0").truncate().abs_diff_eq(vec2(0.25, 0.5), 1e-5) && seen("0").z < 1.0);
    assert!(seen("plan").abs_diff_eq(vec3(0.125, 0.25, 0.25), 1e-5));
    assert!(model.cameras()[0].orbit(bounds).eye(2.0).abs_diff_eq(vec3(0.0, 0.0, 2.0), 1e-5));
    assert_eq!(model.camera("pan").unwrap_err().message, "no camera is named \"pan\": did you mean \"plan\"?");
}

use jess::scene::LightKind;
use jess::scene::glam::Vec3;
use serde_json::{Value, json};

use super::builder::Gltf;

/// The triangle, with each light on a node of its own.
fn lit(lights: Value) -> Gltf {
    let mut file = Gltf::triangle();
    for index in 0..lights.as_array().map_or(1, Vec::len) {
        file.push("nodes", json!({ "extensions": { "KHR_lights_punctual": { "light": index } } }));
    }
    file.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": lights } });
    file.json["extensionsRequired"] = json!(["KHR_lights_punctual"]);
    file
}

#[test]
fn lights_take_their_defaults_and_follow_their_nodes() {
    let mut file = lit(json!([
        { "type": "spot", "spot": {}, "range": 0 },
        { "type": "point", "color": [1, 0.5, 0], "intensity": 20, "range": 3 },
    ]));
    file.animate(json!({ "node": 2, "path": "translation" }), "LINEAR", &[0.0, 2.0], &[[0.0; 3], [4.0, 0.0, 0.0]]);
    let mut model = file.model();
    assert!(model.warnings().is_empty());
    let [spot, point] = model.scene().lights[..] else { panic!() };
    assert_eq!(spot.kind, LightKind::Spot { inner: 0.0, outer: std::f32::consts::FRAC_PI_4 });
    assert_eq!((spot.color, spot.intensity, spot.range, spot.direction()), ([1.0; 3], 1.0, None, Vec3::NEG_Z));
    assert_eq!((point.color, point.intensity, point.range), ([1.0, 0.5, 0.0], 20.0, Some(3.0)));

    model.play(Some("0")).unwrap();
    assert!(model.pose(1.0), "a light alone has moved");
    assert_eq!(model.scene().lights[1].transform.w_axis.x, 2.0);
    model.hide("2").unwrap();
    assert_eq!(model.scene().lights.iter().map(|light| light.hidden).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn a_damaged_light_is_left_out_with_a_warning() {
    for (lights, cause) in [
        (json!([{ "type": "area" }]), "\"area\", is not directional, point or spot"),
        (json!([{ "type": "point", "intensity": -1 }]), "not negative"),
        (json!([{ "type": "point", "color": [1e300, 0, 0] }]), "must be finite"),
        (json!([{}]), "missing field `type`"),
        (json!("none"), "lights is not a list"),
    ] {
        let model = lit(lights).model();
        assert_eq!((model.scene().lights.len(), model.scene().objects.len()), (0, 1));
        assert!(model.warnings().iter().any(|warning| warning.message.contains(cause)), "{:?}", model.warnings());
    }
}

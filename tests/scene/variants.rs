//! `KHR_materials_variants`.

use jess::scene::Model;
use serde_json::{Value, json};

use super::builder::*;
use crate::gpu::device::gpu;
use crate::support::Project;

const MAPPINGS: &str = "/meshes/0/primitives/0/extensions/KHR_materials_variants/mappings";

fn unlit(color: [f32; 4]) -> Value {
    json!({ "pbrMetallicRoughness": { "baseColorFactor": color }, "extensions": { "KHR_materials_unlit": {} } })
}

/// A red triangle. It is green in the variant `Moss` and blue in `Navy`, and the last variant leaves it alone.
pub fn in_three_colors() -> Gltf {
    let mut gltf = Gltf::new(&[[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [0.0, 1.0, 0.0]]);
    gltf.material(unlit([1.0, 0.0, 0.0, 1.0]));
    gltf.push("materials", unlit([0.0, 1.0, 0.0, 1.0]));
    gltf.push("materials", unlit([0.0, 0.0, 1.0, 1.0]));
    let variants = json!([{ "name": "Moss" }, { "name": "Navy" }, { "name": "Moss" }]);
    gltf.json["extensions"] = json!({ "KHR_materials_variants": { "variants": variants } });
    gltf.json["extensionsUsed"] = json!(["KHR_materials_variants"]);
    let mappings = json!([{ "material": 1, "variants": [0] }, { "material": 2, "variants": [1] }]);
    gltf.primitive()["extensions"] = json!({ "KHR_materials_variants": { "mappings": mappings } });
    gltf
}

/// Which of red, green and blue each object is.
fn colors(model: &Model) -> Vec<usize> {
    let scene = model.scene();
    let channel = |material: usize| scene.materials[material].base_color.iter().position(|&it| it == 1.0).unwrap();
    scene.objects.iter().map(|object| channel(object.material)).collect()
}

#[test]
fn a_variant_changes_every_instance_of_the_primitives_that_list_it() {
    let mut gltf = in_three_colors();
    gltf.set("/nodes/0/extensions", json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } }));
    let same = gltf.push("meshes", json!({ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }));
    gltf.push("nodes", json!({ "mesh": same }));
    let mut model = gltf.model();
    assert_eq!(model.warnings(), []);
    assert_eq!(model.variants().collect::<Vec<_>>(), ["Moss", "Navy", "Moss (2)"]);
    assert_eq!((model.variant(), colors(&model)), (None, vec![0; 4]));
    for (name, color) in [(Some("Navy"), 2), (Some("Moss (2)"), 0), (Some("0"), 1), (None, 0)] {
        model.set_variant(name).unwrap();
        assert_eq!(colors(&model), [color, color, color, 0], "{name:?}");
    }
}

#[test]
fn an_unknown_name_suggests_one_and_changes_nothing() {
    let mut model = in_three_colors().model();
    model.set_variant(Some("Moss")).unwrap();
    let message = model.set_variant(Some("Nvay")).unwrap_err().message;
    assert!(message.starts_with("no variant is named \"Nvay\"") && message.contains("\"Navy\""), "{message}");
    assert_eq!((model.variant(), colors(&model)), (Some("Moss"), vec![1]));
}

#[test]
fn a_variant_with_a_normal_map_gets_tangents_and_keeps_its_skin() {
    let mut gltf = in_three_colors();
    gltf.attribute("TEXCOORD_0", &[[0.0, 1.0], [1.0, 1.0], [0.5, 0.0]]);
    gltf.set("/materials/2/normalTexture", json!({ "index": 0 }));
    gltf.skin();
    gltf.animate(json!({ "node": 2, "path": "translation" }), "LINEAR", &[0.0, 1.0], &[[0.0; 3], [0.0, 0.0, 1.0]]);
    let mut model = gltf.model();
    model.play(Some("0")).unwrap();
    model.pose(1.0);
    let posed = corners(&model);
    model.set_variant(Some("Navy")).unwrap();
    assert_eq!(mesh_of(&model, 0).tangents.len(), 3);
    assert_near(&corners(&model), &posed);
}

#[test]
fn a_variant_with_a_mesh_of_its_own_stays_in_place_far_from_the_origin() {
    let mut gltf = in_three_colors();
    gltf.attribute("POSITION", &TRIANGLE.map(|[x, y, z]| [x + 1e6, y, z]));
    gltf.attribute("TEXCOORD_0", &[[0.0, 1.0], [1.0, 1.0], [0.0, 0.0]]);
    gltf.set("/materials/2/normalTexture", json!({ "index": 0 }));
    let mut model = gltf.model();
    let before = corners(&model);
    model.set_variant(Some("Navy")).unwrap();
    assert_near(&corners(&model), &before);
}

#[test]
fn a_damaged_mapping_is_a_warning() {
    let mut gltf = in_three_colors();
    gltf.set(&format!("{MAPPINGS}/1/variants"), json!([7]));
    let mut model = gltf.model();
    let expected = "mesh 0: primitive 0: variant 7 does not exist: the file has 3; it is the same in every variant";
    assert!(model.warnings()[0].message.ends_with(expected), "{:?}", model.warnings());
    model.set_variant(Some("Moss")).unwrap();
    assert_eq!(colors(&model), [0]);
}

#[test]
fn the_flag_and_a_preset_choose_what_is_drawn() {
    let Some(_) = gpu() else { return };
    let project = Project::new();
    project.write("a.glb", in_three_colors().glb());
    project.write("p.toml", "version = 1\n[scene]\nfile = 'a.glb'\nvariant = 'Navy'\n");
    let render = |flags: &str| {
        let command = format!("render @jess/techniques/standard --size 16x16 -o a.png {flags}");
        project.jess(&command.split(' ').collect::<Vec<_>>())
    };
    for (flags, channel) in [("--scene a.glb", 0), ("--preset p.toml --variant Moss", 1), ("--preset p.toml", 2)] {
        render(flags).succeeds();
        let pixel = image::open(project.path("a.png")).unwrap().into_rgb8()[(8, 8)].0;
        assert_eq!((0..3).max_by_key(|&channel| pixel[channel]), Some(channel), "{flags}: {pixel:?}");
    }
    render("--scene a.glb --variant navy").fails(1, "did you mean \"Navy\"?");
}

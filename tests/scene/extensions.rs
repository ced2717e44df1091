//! How material extensions are read. `tests/lua/scene/materials.jsl` has what shaders get of them.

use std::sync::Arc;

use jess::render::TargetFormat;
use jess::scene::{Material, MaterialExtension, MaterialFactor, MaterialMap, Model};
use serde_json::{Value, json};

use super::builder::*;

fn file(extensions: Value) -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.attribute("TEXCOORD_0", &[[0.0, 1.0], [1.0, 1.0], [0.0, 0.0]]);
    gltf.json["extensionsRequired"] = extensions.as_object().unwrap().keys().cloned().collect();
    gltf.json["extensionsUsed"] = gltf.json["extensionsRequired"].clone();
    gltf.material(json!({ "extensions": extensions }));
    gltf
}

fn material(extensions: Value) -> Material {
    let model = file(extensions).model();
    assert!(model.warnings().is_empty(), "{:?}", model.warnings());
    model.scene().materials[0].clone()
}

fn warnings(model: &Model) -> String {
    model.warnings().iter().map(|warning| format!("{}\n", warning.message)).collect()
}

#[test]
fn a_material_has_an_extension_even_if_that_sets_nothing() {
    for &extension in MaterialExtension::ALL {
        let read = material(json!({ extension.gltf_name(): {} }));
        let had: Vec<_> = MaterialExtension::ALL.iter().filter(|&&other| read.has(other)).collect();
        assert_eq!(had, [&extension]);
        assert!(MaterialFactor::ALL.iter().all(|&factor| read.factor(factor) == factor.default_value()));
        assert!(!read.is_transmissive());
    }
}

#[test]
fn factors_are_held_to_their_ranges() {
    let read = material(json!({
        "KHR_materials_ior": { "ior": 0.5 },
        "KHR_materials_specular": { "specularFactor": 2, "specularColorFactor": [3, -1, 1e300] },
        "KHR_materials_transmission": { "transmissionFactor": -1 },
        "KHR_materials_volume": { "attenuationDistance": 0, "thicknessFactor": 1e6 },
    }));
    assert_eq!(read.factor(MaterialFactor::Ior), [1.0]);
    assert_eq!(read.factor(MaterialFactor::Specular), [1.0]);
    assert_eq!(read.factor(MaterialFactor::SpecularColor), [3.0, 0.0, 65504.0]);
    assert_eq!(read.factor(MaterialFactor::Transmission), [0.0]);
    assert_eq!(read.factor(MaterialFactor::AttenuationDistance), [1e30]);
    assert_eq!(read.factor(MaterialFactor::Thickness), [1e6]);
    assert_eq!(material(json!({ "KHR_materials_ior": { "ior": 0 } })).factor(MaterialFactor::Ior), [1e6]);
}

#[test]
fn a_damaged_field_is_a_warning_and_spoils_no_other() {
    let model = file(json!({
        "KHR_materials_sheen": { "sheenColorFactor": [1, 1], "sheenRoughnessFactor": 0.5, "sheenColorTexture": 3 },
        "KHR_materials_clearcoat": { "clearcoatFactor": "high", "clearcoatTexture": { "index": 9 } },
        "KHR_materials_ior": 2,
    }))
    .model();
    let (read, warnings) = (&model.scene().materials[0], warnings(&model));
    for expected in [
        "material 0: KHR_materials_sheen: sheenColorFactor is not a list of 3 numbers; it is ignored",
        "material 0: KHR_materials_sheen: sheenColorTexture: invalid type",
        "material 0: KHR_materials_clearcoat: clearcoatFactor is not a number",
        "material 0: texture 9 does not exist: the file has 1; drawn without that map",
        "material 0: KHR_materials_ior: it is not an object",
    ] {
        assert!(warnings.contains(expected), "{expected} is not in {warnings}");
    }
    assert_eq!(read.factor(MaterialFactor::SheenRoughness), [0.5]);
    assert!(read.has(MaterialExtension::Clearcoat) && !read.has(MaterialExtension::Ior));
}

#[test]
fn a_colour_and_its_alpha_share_one_image() {
    let map = json!({ "index": 0 });
    let read = material(json!({
        "KHR_materials_sheen": { "sheenColorTexture": map, "sheenRoughnessTexture": map },
        "KHR_materials_transmission": { "transmissionTexture": map },
    }));
    let [color, alpha, data] = [MaterialMap::SheenColor, MaterialMap::SheenRoughness, MaterialMap::Transmission]
        .map(|map| read.texture(map).unwrap().image.clone());
    assert!(Arc::ptr_eq(&color, &alpha));
    assert_eq!((color.format, data.format), (TargetFormat::Rgba8UnormSrgb, TargetFormat::Rgba8Unorm));
}

#[test]
fn tangents_are_made_for_anisotropy_and_for_a_coat_with_a_normal_map() {
    let tangents = |extensions| file(extensions).mesh().tangents.to_vec();
    let along_u = vec![[1.0, 0.0, 0.0, 1.0]; 3];
    assert_eq!(tangents(json!({ "KHR_materials_anisotropy": {} })), along_u);
    assert_eq!(tangents(json!({ "KHR_materials_clearcoat": { "clearcoatNormalTexture": { "index": 0 } } })), along_u);
    assert!(tangents(json!({ "KHR_materials_clearcoat": { "clearcoatTexture": { "index": 0 } } })).is_empty());
}

#[test]
fn specular_glossiness_replaces_its_fallback() {
    let mut gltf = file(json!({ "KHR_materials_pbrSpecularGlossiness": { "glossinessFactor": 0.75 } }));
    let map = json!({ "index": 0 });
    gltf.json["materials"][0]["pbrMetallicRoughness"] =
        json!({ "baseColorFactor": [1, 0, 0, 1], "baseColorTexture": map, "metallicRoughnessTexture": map });
    let read = gltf.model().scene().materials[0].clone();
    assert_eq!((read.base_color, read.metallic, read.roughness), ([1.0; 4], 0.0, 0.25));
    assert!(read.base_color_texture.is_none() && read.metallic_roughness_texture.is_none());
}

#[test]
fn an_unlit_material_takes_no_other_extension() {
    let read =
        material(json!({ "KHR_materials_unlit": {}, "KHR_materials_transmission": { "transmissionFactor": 1 } }));
    assert!(!read.has(MaterialExtension::Transmission));
}

#[test]
fn an_edit_leaves_a_copy_as_it_was() {
    let first = material(json!({ "KHR_materials_sheen": { "sheenColorTexture": { "index": 0 } } }));
    let mut second = first.clone();
    second.set_factor(MaterialFactor::SheenColor, &[0.5]);
    second.texture_mut(MaterialMap::SheenColor).unwrap().uv_set = 1;
    assert_eq!(second.factor(MaterialFactor::SheenColor), [0.5; 3]);
    assert_eq!(first.factor(MaterialFactor::SheenColor), [0.0; 3]);
    assert_eq!(first.texture(MaterialMap::SheenColor).unwrap().uv_set, 0);

    let mut plain = Material::default();
    plain.set_texture(MaterialMap::SheenColor, first.texture(MaterialMap::SheenColor).cloned());
    assert!(plain.has(MaterialExtension::Sheen));
    plain.set_texture(MaterialMap::SheenColor, None);
    assert!(!plain.has(MaterialExtension::Sheen));
}

//! Factors, textures and samplers.

use std::sync::Arc;

use jess::render::TargetFormat;
use jess::scene::glam::vec2;
use jess::scene::{AlphaMode, Material};
use jess::shader::{Filter, Wrap};
use serde_json::{Value, json};

use super::builder::*;

fn material(json: Value) -> Material {
    let mut gltf = Gltf::triangle();
    gltf.material(json);
    gltf.model().scene().materials[0].clone()
}

#[test]
fn factors_and_modes_arrive() {
    let read = material(json!({
        "pbrMetallicRoughness": { "baseColorFactor": [0.1, 0.2, 0.3, 0.4], "metallicFactor": 0.5, "roughnessFactor": 0.6 },
        "emissiveFactor": [1, 0.5, 0],
        "alphaMode": "BLEND",
        "doubleSided": true,
        "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 4 }, "KHR_materials_unlit": {} },
    }));
    let mut expected = Material::new([0.1, 0.2, 0.3, 0.4], 0.5, 0.6);
    (expected.emissive, expected.alpha) = ([4.0, 2.0, 0.0], AlphaMode::Blend);
    (expected.double_sided, expected.unlit) = (true, true);
    assert_eq!(read, expected);
    assert_eq!(material(json!({})), Material::default());
    assert_eq!(material(json!({ "alphaMode": "MASK" })).alpha, AlphaMode::Mask(0.5));
    assert_eq!(material(json!({ "alphaMode": "MASK", "alphaCutoff": 0.25 })).alpha, AlphaMode::Mask(0.25));
}

#[test]
fn an_image_is_decoded_once_as_colour_and_once_as_data() {
    let map = json!({ "index": 0 });
    let read = material(json!({
        "pbrMetallicRoughness": { "baseColorTexture": map, "metallicRoughnessTexture": map },
        "normalTexture": map, "occlusionTexture": map, "emissiveTexture": map,
    }));
    let colors = [read.base_color_texture, read.emissive_texture].map(|map| map.unwrap().image);
    let data =
        [read.metallic_roughness_texture, read.normal_texture, read.occlusion_texture].map(|map| map.unwrap().image);
    assert_eq!((colors[0].format, data[0].format), (TargetFormat::Rgba8UnormSrgb, TargetFormat::Rgba8Unorm));
    assert!(Arc::ptr_eq(&colors[0], &colors[1]) && data.iter().all(|image| Arc::ptr_eq(image, &data[0])));
}

#[test]
fn samplers_arrive() {
    let mut gltf = Gltf::triangle();
    gltf.material(json!({ "emissiveTexture": { "index": 0 } }));
    let sampling = |gltf: &Gltf| {
        let texture = gltf.model().scene().materials[0].emissive_texture.clone().unwrap();
        (texture.magnify, texture.minify, texture.mip, texture.wrap)
    };
    assert_eq!(sampling(&gltf), (Filter::Linear, Filter::Linear, Some(Filter::Linear), [Wrap::Repeat; 2]));
    let sampler = json!({ "magFilter": 9728, "minFilter": 9729, "wrapS": 33071, "wrapT": 33648 });
    gltf.json["textures"][0]["sampler"] = json!(gltf.push("samplers", sampler));
    assert_eq!(sampling(&gltf), (Filter::Nearest, Filter::Linear, None, [Wrap::Clamp, Wrap::Mirror]));
}

#[test]
fn a_texture_transform_scales_then_turns_then_moves() {
    let placed = json!({ "offset": [10, 20], "rotation": std::f32::consts::FRAC_PI_2, "scale": [2, 3], "texCoord": 1 });
    let map = json!({ "index": 0, "extensions": { "KHR_texture_transform": placed } });
    let read = material(json!({ "emissiveTexture": map, "normalTexture": map, "occlusionTexture": map }));
    for texture in [read.emissive_texture, read.normal_texture, read.occlusion_texture].map(Option::unwrap) {
        assert!(texture.transform.transform_point2(vec2(1.0, 1.0)).abs_diff_eq(vec2(13.0, 18.0), 1e-5));
        assert_eq!(texture.uv_set, 1);
    }
}

#[test]
fn a_third_uv_set_is_a_warning() {
    let mut gltf = Gltf::triangle();
    gltf.material(json!({ "emissiveTexture": { "index": 0, "texCoord": 2 } }));
    assert!(gltf.model().warnings()[0].message.contains("material 0 maps a texture by TEXCOORD_2"));
}

#[test]
fn a_texture_may_be_webp() {
    let mut gltf = Gltf::triangle();
    gltf.material(json!({ "emissiveTexture": { "index": 0 } }));
    let view = gltf.view(&encode(image::RgbaImage::from_pixel(1, 1, [1, 2, 3, 4].into()), image::ImageFormat::WebP));
    let image = gltf.push("images", json!({ "bufferView": view, "mimeType": "image/webp" }));
    gltf.json["textures"][0] = json!({ "extensions": { "EXT_texture_webp": { "source": image } } });
    gltf.json["extensionsRequired"] = json!(["EXT_texture_webp"]);
    assert_eq!(gltf.model().scene().materials[0].emissive_texture.as_ref().unwrap().image.bytes, [1, 2, 3, 4]);
}

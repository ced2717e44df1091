//! Accessors, primitive modes, generated attributes and instances.

use jess::scene::Primitive::{Lines, Points, Triangles};
use serde_json::json;

use super::builder::*;

#[test]
fn a_bare_triangle_gets_flat_normals_and_the_default_material() {
    let model = Gltf::triangle().model();
    assert_near(&mesh_of(&model, 0).normals, &[[0.0, 0.0, 1.0]; 3]);
    assert_eq!(model.scene().materials, [jess::scene::Material::default()]);
    assert!(model.warnings().is_empty());
}

#[test]
fn flat_normals_split_shared_vertices_with_all_their_attributes() {
    let mut gltf = Gltf::new(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
    gltf.attribute("_HEAT", &[[0.0], [1.0], [2.0], [3.0]]);
    gltf.primitive()["indices"] = json!(gltf.accessor(UNSIGNED_BYTE, &[[0_u8], [1], [2], [0], [3], [1]]));
    let mesh = gltf.mesh();
    assert_near(&mesh.normals, [[[0.0, 0.0, 1.0]; 3], [[0.0, 1.0, 0.0]; 3]].as_flattened());
    assert_eq!(*mesh.extra["_HEAT"], [0.0, 1.0, 2.0, 0.0, 3.0, 1.0].map(|heat| [heat, 0.0, 0.0, 0.0]));
}

#[test]
fn every_mode_becomes_a_list() {
    let lists: [(_, &[u32]); 7] = [
        (Points, &[0, 1, 2, 3, 4]),
        (Lines, &[0, 1, 2, 3]),
        (Lines, &[0, 1, 1, 2, 2, 3, 3, 4, 4, 0]),
        (Lines, &[0, 1, 1, 2, 2, 3, 3, 4]),
        (Triangles, &[0, 1, 2]),
        (Triangles, &[0, 1, 2, 1, 3, 2, 2, 3, 4]),
        (Triangles, &[1, 2, 0, 2, 3, 0, 3, 4, 0]),
    ];
    let mut gltf = Gltf::new(&[[0.0; 3]; 5]);
    gltf.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 5]);
    for (mode, expected) in lists.into_iter().enumerate() {
        gltf.primitive()["mode"] = json!(mode);
        let mesh = gltf.mesh();
        assert_eq!((mesh.primitive, &*mesh.indices), expected, "mode {mode}");
    }
}

#[test]
fn lines_without_normals_are_unlit() {
    let mut gltf = Gltf::triangle();
    gltf.primitive()["mode"] = json!(3);
    assert!(gltf.model().scene().materials[0].unlit);
}

#[test]
fn indices_come_in_three_sizes() {
    let mut gltf = Gltf::triangle();
    let accessors = [
        gltf.accessor(UNSIGNED_BYTE, &[[2_u8], [0], [1]]),
        gltf.accessor(UNSIGNED_SHORT, &[[2_u16], [0], [1]]),
        gltf.accessor(UNSIGNED_INT, &[[2_u32], [0], [1]]),
    ];
    for accessor in accessors {
        gltf.primitive()["indices"] = json!(accessor);
        assert_near(&corners(&gltf.model()), &[TRIANGLE[2], TRIANGLE[0], TRIANGLE[1]]);
    }
}

#[test]
fn interleaved_attributes_come_apart() {
    let mut gltf = Gltf::new(TRIANGLE.map(|position| [position, [0.0, 1.0, 0.0]]).as_flattened());
    gltf.json["bufferViews"][0]["byteStride"] = json!(24);
    gltf.json["accessors"][0]["count"] = json!(3);
    let normals = json!({ "bufferView": 0, "byteOffset": 12, "componentType": FLOAT, "count": 3, "type": "VEC3" });
    gltf.primitive()["attributes"]["NORMAL"] = json!(gltf.push("accessors", normals));
    assert_near(&gltf.mesh().positions, &TRIANGLE);
    assert_near(&gltf.mesh().normals, &[[0.0, 1.0, 0.0]; 3]);
}

#[test]
fn sparse_values_replace_a_view_or_zeros() {
    let mut gltf = Gltf::triangle();
    let indices = json!({ "bufferView": gltf.view(&[2]), "componentType": UNSIGNED_BYTE });
    let values = json!({ "bufferView": gltf.view(bytemuck::cast_slice(&[7.0_f32, 8.0, 9.0])) });
    gltf.json["accessors"][0]["sparse"] = json!({ "count": 1, "indices": indices, "values": values });
    assert_near(&gltf.mesh().positions, &[TRIANGLE[0], TRIANGLE[1], [7.0, 8.0, 9.0]]);
    gltf.json["accessors"][0].as_object_mut().unwrap().remove("bufferView");
    assert_near(&gltf.mesh().positions, &[[0.0; 3], [0.0; 3], [7.0, 8.0, 9.0]]);
}

#[test]
fn quantized_attributes_are_scaled_only_when_normalized() {
    let mut gltf = Gltf::triangle();
    gltf.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    gltf.primitive()["attributes"] = json!({
        "POSITION": gltf.accessor(SHORT, &[[0_i16, 0, 0], [300, 0, 0], [0, -300, 0]]),
        "NORMAL": gltf.normalized(BYTE, &[[0_i8, 0, -128]; 3]),
        "TEXCOORD_1": gltf.normalized(UNSIGNED_SHORT, &[[65535_u16, 0]; 3]),
        "COLOR_0": gltf.normalized(UNSIGNED_BYTE, &[[255_u8, 0, 51]; 3]),
    });
    let mesh = gltf.mesh();
    assert_near(&mesh.positions, &[[0.0; 3], [300.0, 0.0, 0.0], [0.0, -300.0, 0.0]]);
    assert_eq!((mesh.normals[0], mesh.uvs[1][0], mesh.colors[0]), ([0.0, 0.0, -1.0], [1.0, 0.0], [1.0, 0.0, 0.2, 1.0]));
}

#[test]
fn meshopt_streams_and_filters_are_decoded() {
    let mut gltf = Gltf::triangle();
    let positions = meshopt::encode_vertex_buffer(&TRIANGLE).unwrap();
    gltf.compress(0, &positions, json!({ "mode": "ATTRIBUTES", "count": 3, "byteStride": 12 }));

    let tangents = gltf.normalized(BYTE, &[[0_i8; 4]; 3]);
    let octahedral = meshopt::encode_filter_oct::<i8>(&[[0.0, 0.0, -1.0, 1.0]; 3], 8);
    let extension = json!({ "mode": "ATTRIBUTES", "filter": "OCTAHEDRAL", "count": 3, "byteStride": 4 });
    gltf.compress(tangents, &meshopt::encode_vertex_buffer(&octahedral).unwrap(), extension);
    gltf.primitive()["attributes"]["_PACKED"] = json!(tangents);

    let indices = gltf.accessor(UNSIGNED_SHORT, &[[0_u16]; 3]);
    gltf.primitive()["indices"] = json!(indices);
    let (triangles, sequence) =
        (meshopt::encode_index_buffer(&[0, 1, 2], 3), meshopt::encode_index_sequence(&[0, 1, 2], 3));
    for (mode, encoded) in [("TRIANGLES", triangles), ("INDICES", sequence)] {
        gltf.compress(indices, &encoded.unwrap(), json!({ "mode": mode, "count": 3, "byteStride": 2 }));
        assert_near(&corners(&gltf.model()), &TRIANGLE);
        assert_eq!(gltf.mesh().extra["_PACKED"][0], [0.0, 0.0, -1.0, 1.0]);
    }
}

#[test]
fn generated_tangents_follow_u_with_the_bitangent_up_the_image() {
    let mut gltf = Gltf::triangle();
    gltf.attribute("TEXCOORD_0", &[[0.0, 1.0], [1.0, 1.0], [0.0, 0.0]]);
    gltf.attribute("TEXCOORD_1", &[[1.0, 1.0], [0.0, 1.0], [1.0, 0.0]]);
    assert!(gltf.mesh().tangents.is_empty());
    gltf.material(json!({ "normalTexture": { "index": 0 } }));
    assert_eq!(*gltf.mesh().tangents, [[1.0, 0.0, 0.0, 1.0]; 3]);
    gltf.material(json!({ "normalTexture": { "index": 0, "texCoord": 1 } }));
    assert_eq!(*gltf.mesh().tangents, [[-1.0, 0.0, 0.0, -1.0]; 3]);
}

#[test]
fn generated_tangents_follow_the_normal_maps_transform() {
    use std::f32::consts::{FRAC_PI_2, PI};
    let mut gltf = Gltf::triangle();
    gltf.attribute("TEXCOORD_0", &[[0.0, 1.0], [1.0, 1.0], [0.0, 0.0]]);
    for (transform, tangent, handedness) in [
        (json!({ "rotation": PI }), [-1.0, 0.0, 0.0], 1.0),
        // The image's u now grows as the mesh's v does, which is down the triangle.
        (json!({ "rotation": FRAC_PI_2 }), [0.0, -1.0, 0.0], 1.0),
        (json!({ "scale": [1, -1] }), [1.0, 0.0, 0.0], -1.0),
        (json!({ "scale": [4, 0.5], "offset": [3, 3] }), [1.0, 0.0, 0.0], 1.0),
        (json!({ "scale": [0, 0] }), [1.0, 0.0, 0.0], 1.0),
    ] {
        gltf.material(json!({ "normalTexture": { "index": 0, "extensions": { "KHR_texture_transform": transform } } }));
        let [x, y, z, w] = gltf.mesh().tangents[0];
        assert_near(&[[x, y, z], [w; 3]], &[tangent, [handedness; 3]]);
    }
}

#[test]
fn instances_share_a_mesh_under_their_node() {
    let mut gltf = Gltf::triangle();
    let attributes = json!({
        "TRANSLATION": gltf.floats(&[[0.0, 0.0, 0.0], [0.0, 0.0, 5.0]]),
        "ROTATION": gltf.normalized(SHORT, &[[0_i16, 0, 0, 32767], [0, 0, 32767, 0]]),
        "SCALE": gltf.floats(&[[1.0; 3], [2.0; 3]]),
    });
    let extensions = json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    gltf.json["nodes"][0] = json!({ "mesh": 0, "translation": [10, 0, 0], "extensions": extensions });
    let model = gltf.model();
    assert_eq!(model.scene().meshes.len(), 1);
    assert_near(&corners(&model)[3..], &[[10.0, 0.0, 5.0], [8.0, 0.0, 5.0], [10.0, -2.0, 5.0]]);
}

#[test]
fn primitives_of_the_same_accessors_share_a_mesh() {
    let mut gltf = Gltf::triangle();
    let twin = gltf.push("meshes", gltf.json["meshes"][0].clone());
    gltf.push("nodes", json!({ "mesh": twin }));
    gltf.material(json!({}));
    let model = gltf.model();
    assert_eq!((model.scene().meshes.len(), model.scene().materials.len(), model.scene().objects.len()), (1, 2, 2));
}

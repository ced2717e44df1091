//! KTX2 and lossy WebP images. `compressed/README.md` describes the quarters that the files hold.

use jess::render::TargetFormat;
use jess::scene::{ColorSpace, Image};
use jess::source::Code;
use serde_json::json;

use super::builder::Gltf;
use super::images::{decode, refusal, texels};
use crate::gpu::device::gpu;
use crate::support::Project;

const ETC1S: &[u8] = include_bytes!("compressed/etc1s.ktx2");
const UASTC_ZSTD: &[u8] = include_bytes!("compressed/uastc-zstd.ktx2");
const UASTC_LINEAR: &[u8] = include_bytes!("compressed/uastc-linear.ktx2");
const WEBP: &[u8] = include_bytes!("compressed/lossy.webp");

const QUARTERS: [[u8; 4]; 4] = [[200, 40, 40, 255], [40, 200, 40, 255], [40, 40, 200, 255], [200, 200, 40, 128]];

// Vulkan's numbers for formats.
const R8_UNORM: u32 = 9;
const B8G8R8A8_SRGB: u32 = 50;
const R16G16_UNORM: u32 = 77;
const R32G32B32_SFLOAT: u32 = 106;
const BC7_UNORM_BLOCK: u32 = 145;

// Where the header keeps its fields.
const WIDTH: usize = 20;
const FACES: usize = 36;
const SCHEME: usize = 44;
const DESCRIPTOR: usize = 48;

/// A file of one mip, with at most one entry of metadata.
fn plain(format: u32, [width, height]: [u32; 2], metadata: &[u8], data: &[u8]) -> Vec<u8> {
    let entry = [&(metadata.len() as u32).to_le_bytes(), metadata].concat();
    let (start, length) = (104 + entry.len() as u32, data.len() as u32);
    let header = [format, 1, width, height, 0, 0, 1, 1, 0, 0, 0, 104, entry.len() as u32, 0, 0, 0, 0];
    let words = header.into_iter().chain([start, 0, length, 0, length, 0]).flat_map(u32::to_le_bytes);
    [&ETC1S[..12], &words.collect::<Vec<_>>(), &entry, data].concat()
}

fn with_word(file: &[u8], offset: usize, word: u32) -> Vec<u8> {
    [&file[..offset], &word.to_le_bytes(), &file[offset + 4..]].concat()
}

#[track_caller]
fn assert_quarters(image: &Image, expected: [[u8; 4]; 4], tolerance: u8) {
    let [width, height] = image.size.map(|side| side as usize);
    let at = |[x, y]: [usize; 2]| image.bytes.as_chunks::<4>().0[y * height / 4 * width + x * width / 4];
    let found = [[1, 1], [3, 1], [1, 3], [3, 3]].map(at);
    let is_near = found.as_flattened().iter().zip(expected.as_flattened()).all(|(a, b)| a.abs_diff(*b) <= tolerance);
    assert!(is_near && width == 2 * height, "{image:?} has {found:?}");
}

/// The image as the colour map of a model that requires an extension for it.
fn under(extension: &str, bytes: &[u8]) -> Image {
    let mut gltf = Gltf::textured("");
    gltf.json["images"][0] = json!({ "bufferView": gltf.view(bytes) });
    gltf.json["textures"][0] = json!({ "extensions": { extension: { "source": 0 } } });
    gltf.json["extensionsUsed"] = json!([extension]);
    gltf.json["extensionsRequired"] = json!([extension]);
    let model = gltf.model();
    assert_eq!(model.warnings(), []);
    Image::clone(&model.scene().materials[0].base_color_texture.as_ref().unwrap().image)
}

#[test]
fn each_encoding_opens_alone_and_in_a_model() {
    for (extension, bytes, tolerance) in [
        ("KHR_texture_basisu", ETC1S, 8),
        ("KHR_texture_basisu", UASTC_ZSTD, 0),
        ("KHR_texture_basisu", UASTC_LINEAR, 0),
        ("EXT_texture_webp", WEBP, 4),
    ] {
        assert_quarters(&decode(bytes, ColorSpace::Srgb), QUARTERS, tolerance);
        assert_quarters(&under(extension, bytes), QUARTERS, tolerance);
    }
}

#[test]
fn a_file_marked_linear_is_linear_unless_a_material_knows_better() {
    assert_eq!(decode(UASTC_ZSTD, ColorSpace::Srgb).format, TargetFormat::Rgba8UnormSrgb);
    assert_eq!(decode(UASTC_ZSTD, ColorSpace::Linear).format, TargetFormat::Rgba8Unorm);
    assert_eq!(decode(UASTC_LINEAR, ColorSpace::Srgb).format, TargetFormat::Rgba8Unorm);
    assert_eq!(under("KHR_texture_basisu", UASTC_LINEAR).format, TargetFormat::Rgba8UnormSrgb);
}

#[test]
fn a_second_slice_of_green_is_not_alpha() {
    let mut bytes = ETC1S.to_vec();
    let descriptor = usize::from(u16::from_le_bytes([bytes[DESCRIPTOR], bytes[DESCRIPTOR + 1]]));
    (bytes[descriptor + 31], bytes[descriptor + 47]) = (3, 4);
    let mut expected = QUARTERS.map(|[red, .., alpha]| [red, alpha, 0, 255]);
    assert_quarters(&decode(&bytes, ColorSpace::Linear), expected, 8);

    // In a model it is a normal map. Only the last quarter's x and y leave room for a z, of 0.82.
    expected.iter_mut().zip([128, 128, 128, 232]).for_each(|(pixel, blue)| pixel[2] = blue);
    assert_quarters(&under("KHR_texture_basisu", &bytes), expected, 8);
}

#[test]
fn plain_pixels_keep_their_values() {
    let open = |format, data: &[u8]| decode(&plain(format, [1, 1], b"", data), ColorSpace::Srgb);
    assert_eq!(open(R8_UNORM, &[7]).bytes, [7, 7, 7, 255]);
    assert_eq!(open(B8G8R8A8_SRGB, &[1, 2, 3, 4]).bytes, [3, 2, 1, 4]);
    assert_eq!(texels(&open(R16G16_UNORM, &[255, 255, 1, 0])), [[1.0, 1.0 / 65535.0, 0.0, 1.0]]);
    let floats = [0.1_f32, -2.0, 1e9];
    assert_eq!(texels(&open(R32G32B32_SFLOAT, bytemuck::cast_slice(&floats))), [[0.1, -2.0, 1e9, 1.0]]);
}

#[test]
fn orientation_and_swizzle_are_obeyed() {
    let open = |metadata: &[u8]| decode(&plain(R8_UNORM, [2, 2], metadata, &[1, 2, 3, 4]), ColorSpace::Srgb).bytes;
    let reds = |metadata: &[u8]| open(metadata).into_iter().step_by(4).collect::<Vec<_>>();
    assert_eq!(reds(b"KTXorientation\0rd\0"), [1, 2, 3, 4]);
    assert_eq!(reds(b"KTXorientation\0ru\0"), [3, 4, 1, 2]);
    assert_eq!(reds(b"KTXorientation\0ld\0"), [2, 1, 4, 3]);
    assert_eq!(open(b"KTXswizzle\x0010ar\0")[4..8], [255, 0, 255, 2]);
}

#[test]
fn other_forms_are_refused_by_name() {
    for (bytes, form) in [
        (plain(BC7_UNORM_BLOCK, [4, 4], b"", &[0; 16]), "a KTX2 of BC7_UNORM_BLOCK"),
        (with_word(ETC1S, FACES, 6), "the KTX2 is a cube map, not one picture"),
        (with_word(UASTC_ZSTD, SCHEME, 3), "a KTX2 compressed by ZLIB"),
    ] {
        assert_eq!(refusal(&bytes), format!("picture: this form of image is not supported ({form})"));
    }
}

#[test]
fn sizes_are_checked_before_anything_is_inflated() {
    for file in [ETC1S, UASTC_ZSTD, &plain(R8_UNORM, [1, 1], b"", &[0])] {
        let error = Image::decode("picture", &with_word(file, WIDTH, u32::MAX), ColorSpace::Srgb, 64).unwrap_err();
        assert_eq!(error.code, Code::SizeLimit);
    }
    assert!(refusal(&with_word(UASTC_ZSTD, WIDTH, 4)).contains("its Zstandard data cannot be read"));
    assert!(refusal(&with_word(UASTC_ZSTD, WIDTH, 32)).contains("it has 128 bytes of pixels where 256 are needed"));
}

#[test]
fn a_damaged_file_is_refused_or_gives_a_whole_image() {
    let mut rng = fastrand::Rng::with_seed(4);
    let floats = plain(R32G32B32_SFLOAT, [2, 1], b"KTXorientation\0ru\0", &[0; 24]);
    for original in [ETC1S, UASTC_ZSTD, UASTC_LINEAR, &floats] {
        for length in 12..original.len() {
            assert!(refusal(&original[..length]).starts_with("picture: the image is damaged or cut short"));
        }
        for _ in 0..crate::support::cases(2000) {
            let mut bytes = original.to_vec();
            for _ in 0..rng.u8(1..4) {
                let byte = rng.u8(..);
                bytes[rng.usize(12..original.len())] = rng.choice([0, 255, byte, byte]).unwrap();
            }
            match Image::decode("picture", &bytes, ColorSpace::Srgb, 64) {
                Ok(Image { size, format, bytes, .. }) => {
                    assert_eq!(bytes.len() as u32, size[0] * size[1] * format.bytes());
                }
                Err(error) => assert!(error.message.starts_with("picture: "), "{error}"),
            }
        }
    }
}

#[test]
fn a_technique_reads_one_as_an_image_and_in_a_slot() {
    let Some(_) = gpu() else { return };
    let project = Project::new();
    project.write("a.ktx2", UASTC_ZSTD);
    project.write("b.ktx2", UASTC_LINEAR);
    project.write(
        "main.jsl",
        r#"local shader = require("@jess/shader")
        return require("@jess/render").technique("both", function(graph)
            local image, slot = graph:image("image", "./a.ktx2"), shader.texture("slot", { default = shader.vec4(0) })
            graph:fullscreen("show", { color = graph.output, fragment = function(pixel)
                return shader.vec4(image:sample(pixel.uv).r, slot:sample(pixel.uv).r, 0, 1)
            end })
        end)"#,
    );
    project.jess(&["render", "main.jsl", "--size", "16x8", "-o", "a.png", "--set", "slot=b.ktx2"]).succeeds();
    // The second file is marked linear, and a linear 200 is 229 in sRGB.
    let [red, green, ..] = image::open(project.path("a.png")).unwrap().into_rgba8()[(2, 1)].0;
    assert!(red.abs_diff(200) <= 1 && green.abs_diff(229) <= 1, "{red} {green}");
}

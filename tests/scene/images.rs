//! Decoding image files.

use half::f16;
use image::{GrayImage, ImageBuffer, ImageFormat, Luma, LumaA, Rgb, Rgb32FImage, RgbImage, Rgba, RgbaImage};
use jess::render::TargetFormat;
use jess::scene::{ColorSpace, Image};
use jess::source::Code;
use serde_json::json;

use super::builder::{Gltf, encode, png};

#[track_caller]
pub fn decode(bytes: &[u8], space: ColorSpace) -> Image {
    Image::decode("picture", bytes, space, 64).unwrap()
}

#[track_caller]
pub fn refusal(bytes: &[u8]) -> String {
    Image::decode("picture", bytes, ColorSpace::Srgb, 64).unwrap_err().message
}

/// The pixels of an image of half or whole floats.
#[track_caller]
pub fn texels(image: &Image) -> Vec<[f32; 4]> {
    let values: Vec<f32> = match image.format {
        TargetFormat::Rgba16Float => {
            image.bytes.as_chunks().0.iter().map(|&pair| f16::from_ne_bytes(pair).to_f32()).collect()
        }
        TargetFormat::Rgba32Float => bytemuck::pod_collect_to_vec(&image.bytes),
        format => panic!("{format} holds no floats"),
    };
    values.as_chunks().0.to_vec()
}

/// The image as a model's colour map, and as its data map.
fn in_a_model(bytes: &[u8]) -> [Image; 2] {
    let mut gltf = Gltf::triangle();
    gltf.material(json!({ "emissiveTexture": { "index": 0 }, "occlusionTexture": { "index": 0 } }));
    gltf.json["images"][0]["bufferView"] = json!(gltf.view(bytes));
    let material = gltf.model().scene().materials[0].clone();
    [material.emissive_texture, material.occlusion_texture].map(|map| Image::clone(&map.unwrap().image))
}

#[test]
fn grey_spreads_over_the_colour_channels() {
    let image = decode(&encode(GrayImage::from_pixel(3, 1, Luma([128])), ImageFormat::Png), ColorSpace::Srgb);
    assert_eq!((image.size, image.format), ([3, 1], TargetFormat::Rgba8UnormSrgb));
    assert_eq!(image.bytes, [128, 128, 128, 255].repeat(3));
}

#[test]
fn sixteen_bits_become_linear_and_alpha_is_left_alone() {
    let bytes = encode(ImageBuffer::from_pixel(1, 1, LumaA([0x8000_u16; 2])), ImageFormat::Png);
    let half = 32768.0 / 65535.0;
    assert_eq!(texels(&decode(&bytes, ColorSpace::Linear)), [[half; 4]]);
    let [grey, _, _, alpha] = texels(&decode(&bytes, ColorSpace::Srgb))[0];
    assert!((grey - 0.214_048).abs() < 1e-6 && alpha == half, "{grey} {alpha}");
}

#[test]
fn neighbouring_sixteen_bit_values_stay_apart() {
    let bytes = encode(ImageBuffer::from_fn(4, 1, |x, _| Luma([60_000 + x as u16])), ImageFormat::Png);
    let heights = |image: &Image| texels(image).iter().map(|texel| (texel[0] * 65535.0).round()).collect::<Vec<_>>();
    let [color_map, data_map] = in_a_model(&bytes);
    for image in [decode(&bytes, ColorSpace::Linear), data_map] {
        assert_eq!(heights(&image), [60_000.0, 60_001.0, 60_002.0, 60_003.0]);
    }
    let exact = texels(&decode(&bytes, ColorSpace::Srgb));
    assert!(exact.is_sorted_by(|a, b| a[0] < b[0]));
    assert_eq!(color_map.format, TargetFormat::Rgba16Float);
    assert!((texels(&color_map)[0][0] - exact[0][0]).abs() < 3e-4);
}

#[test]
fn floats_keep_their_precision_and_range_in_the_narrowest_format() {
    let read = |color, format| {
        let image = decode(&encode(Rgb32FImage::from_pixel(1, 1, Rgb(color)), format), ColorSpace::Srgb);
        (image.format, texels(&image)[0])
    };
    for (color @ [red, green, blue], file, format) in [
        ([131_072.0, 4096.0, 0.0], ImageFormat::Hdr, TargetFormat::Rgba32Float),
        ([2_f32.powi(-30), 0.0, 0.0], ImageFormat::Hdr, TargetFormat::Rgba32Float),
        ([4.0, 1.0, 0.5], ImageFormat::Hdr, TargetFormat::Rgba16Float),
        ([1234.5677, 1e6, -3.0], ImageFormat::OpenExr, TargetFormat::Rgba32Float),
        ([65504.0, 0.25, -3.0], ImageFormat::OpenExr, TargetFormat::Rgba16Float),
    ] {
        assert_eq!(read(color, file), (format, [red, green, blue, 1.0]));
    }
    assert_eq!(read([f32::NAN, f32::NEG_INFINITY, 0.5], ImageFormat::OpenExr).1, [0.0, -65504.0, 0.5, 1.0]);
    assert_eq!(read([f32::INFINITY, 1e6, 0.5], ImageFormat::OpenExr).1, [1e6, 1e6, 0.5, 1.0]);
}

#[test]
fn webp_and_tga_open() {
    let pixels = RgbaImage::from_fn(3, 2, |x, y| Rgba([x as u8, y as u8, 7, 200]));
    for format in [ImageFormat::WebP, ImageFormat::Tga] {
        let image = decode(&encode(pixels.clone(), format), ColorSpace::Linear);
        assert_eq!((image.size, &image.bytes), ([3, 2], pixels.as_raw()));
    }
}

#[test]
fn a_tga_may_start_at_the_bottom_and_pad_its_pixels() {
    let tga = |alpha_bits, alpha| {
        let header = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 2, 0, 32, alpha_bits];
        decode(&[&header[..], &[1, 2, 3, alpha, 4, 5, 6, 0]].concat(), ColorSpace::Linear).bytes
    };
    assert_eq!(tga(0, 0), [6, 5, 4, 255, 3, 2, 1, 255]);
    assert_eq!(tga(0, 9), [6, 5, 4, 0, 3, 2, 1, 9]);
    assert_eq!(tga(8, 0), [6, 5, 4, 0, 3, 2, 1, 0]);
}

/// A JPEG whose left half is white, and whose EXIF data asks for a quarter turn clockwise.
fn turned_jpeg() -> Vec<u8> {
    let plain = encode(GrayImage::from_fn(16, 8, |x, _| Luma([if x < 8 { 255 } else { 0 }])), ImageFormat::Jpeg);
    let exif = b"\xFF\xE1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    [&plain[..2], exif, &plain[2..]].concat()
}

#[test]
fn exif_orientation_turns_a_loose_image_but_not_a_models() {
    let top_right = |image: &Image| image.bytes[(image.size[0] as usize - 1) * 4];
    let loose = decode(&turned_jpeg(), ColorSpace::Srgb);
    assert_eq!((loose.size, top_right(&loose)), ([8, 16], 255));
    for image in in_a_model(&turned_jpeg()) {
        assert_eq!((image.size, top_right(&image)), ([16, 8], 0));
    }
}

#[test]
fn rare_kinds_of_jpeg_and_other_formats_are_unsupported_and_not_damaged() {
    let plain = encode(GrayImage::new(8, 8), ImageFormat::Jpeg);
    let frame = plain.windows(2).position(|pair| pair == [0xFF, 0xC0]).unwrap();
    for (offset, byte, kind) in [
        (1, 0xC9, "JPEG with arithmetic coding"),
        (1, 0xC3, "lossless JPEG"),
        (4, 12, "12-bit JPEG"),
        (11, 0x31, "JPEG with 3:1 subsampling"),
    ] {
        let mut bytes = plain.clone();
        bytes[frame + offset] = byte;
        assert_eq!(refusal(&bytes), format!("picture: this form of image is not supported ({kind})"));
    }
    assert_eq!(refusal(b"II*\0\x08\0\0\0"), "picture: TIFF images are not supported");
    assert_eq!(refusal(b"\xABKTX 11\xBB\r\n\x1A\n"), "picture: KTX 1 images are not supported");
    assert_eq!(refusal(b""), "picture: the file is empty");
    assert_eq!(refusal(b"a letter, and no picture"), "picture: not a PNG, JPEG, WebP, TGA, KTX2, HDR or EXR image");
}

fn noise_in_every_format() -> Vec<Vec<u8>> {
    let mut rng = fastrand::Rng::with_seed(1);
    let noise = RgbImage::from_fn(48, 48, |_, _| Rgb([rng.u8(..), rng.u8(..), rng.u8(..)]));
    let floats = image::DynamicImage::from(noise.clone()).into_rgb32f();
    let formats = Image::EXTENSIONS.iter().filter_map(ImageFormat::from_extension);
    let write = |format| match format {
        ImageFormat::Hdr | ImageFormat::OpenExr => encode(floats.clone(), format),
        _ => encode(noise.clone(), format),
    };
    formats.map(write).collect()
}

#[test]
fn a_half_written_image_is_an_error() {
    for bytes in noise_in_every_format() {
        assert_eq!(decode(&bytes, ColorSpace::Srgb).size, [48, 48]);
        for tenths in [1, 5, 9] {
            let message = refusal(&bytes[..bytes.len() * tenths / 10]);
            assert!(message.starts_with("picture: the image is damaged or cut short"), "{message}");
        }
    }
}

#[test]
fn a_damaged_header_is_refused_or_gives_a_whole_image() {
    let mut rng = fastrand::Rng::with_seed(2);
    for original in noise_in_every_format() {
        for _ in 0..crate::support::cases(60) {
            let mut bytes = original.clone();
            let reach = rng.choice([24, 400]).unwrap();
            bytes[rng.usize(..reach)] = rng.u8(..);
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
fn sizes_are_checked() {
    let error = Image::decode("picture", &png([0; 4]), ColorSpace::Srgb, 1).unwrap_err();
    assert_eq!(error.message, "picture: the image is 2x2, and the limit is 1 to 1 pixels a side");
    assert_eq!(error.code, Code::SizeLimit);
    assert!(refusal(b"#?RGBE\n\n-Y 1 +X 4000000000\n").contains("4000000000x1, and the limit"));
    assert!(Image::from_rgba8("picture", [2, 2], ColorSpace::Srgb, vec![0; 15]).is_err());
    assert!(Image::from_rgba8("picture", [2, 2], ColorSpace::Srgb, vec![0; 16]).is_ok());
}

//! Decoding image files.

use half::f16;
use image::{GrayImage, ImageBuffer, ImageFormat, Luma, LumaA, Rgb, Rgb32FImage, RgbImage};
use jess::render::TargetFormat;
use jess::scene::{ColorSpace, Image};

use super::builder::{encode, png};

fn decode(bytes: &[u8], space: ColorSpace) -> Image {
    Image::decode("picture", bytes, space, 64).unwrap()
}

fn first_texel(image: &Image) -> [f32; 4] {
    assert_eq!(image.format, TargetFormat::Rgba16Float);
    std::array::from_fn(|channel| f16::from_le_bytes(image.bytes.as_chunks().0[channel]).to_f32())
}

#[test]
fn grey_spreads_over_the_colour_channels() {
    let image = decode(&encode(GrayImage::from_pixel(3, 1, Luma([128])), ImageFormat::Png), ColorSpace::Srgb);
    assert_eq!((image.size, image.format), ([3, 1], TargetFormat::Rgba8UnormSrgb));
    assert_eq!(image.bytes, [128, 128, 128, 255].repeat(3));
}

#[test]
fn sixteen_bits_become_linear_halves_and_alpha_is_left_alone() {
    let bytes = encode(ImageBuffer::from_pixel(1, 1, LumaA([0x8000_u16; 2])), ImageFormat::Png);
    assert_eq!(first_texel(&decode(&bytes, ColorSpace::Linear)), [0.5; 4]);
    let [grey, _, _, alpha] = first_texel(&decode(&bytes, ColorSpace::Srgb));
    assert!((grey - 0.2140).abs() < 1e-3 && alpha == 0.5, "{grey} {alpha}");
}

#[test]
fn floats_are_clamped_into_the_half_range() {
    let sun = encode(Rgb32FImage::from_pixel(1, 1, Rgb([131072.0, 4096.0, 0.0])), ImageFormat::Hdr);
    assert_eq!(first_texel(&decode(&sun, ColorSpace::Srgb)), [65504.0, 4096.0, 0.0, 1.0]);
    let odd = encode(Rgb32FImage::from_pixel(1, 1, Rgb([f32::NAN, f32::NEG_INFINITY, 0.5])), ImageFormat::OpenExr);
    assert_eq!(first_texel(&decode(&odd, ColorSpace::Srgb)), [0.0, -65504.0, 0.5, 1.0]);
}

#[test]
fn a_half_written_image_is_an_error() {
    let mut rng = fastrand::Rng::with_seed(1);
    let noise = RgbImage::from_fn(48, 48, |_, _| Rgb([rng.u8(..), rng.u8(..), rng.u8(..)]));
    let floats = image::DynamicImage::from(noise.clone()).into_rgb32f();
    let narrow = [ImageFormat::Png, ImageFormat::Jpeg].map(|format| encode(noise.clone(), format));
    let wide = [ImageFormat::Hdr, ImageFormat::OpenExr].map(|format| encode(floats.clone(), format));
    for bytes in narrow.into_iter().chain(wide) {
        assert_eq!(decode(&bytes, ColorSpace::Srgb).size, [48, 48]);
        for tenths in [1, 5, 9] {
            let error =
                Image::decode("picture", &bytes[..bytes.len() * tenths / 10], ColorSpace::Srgb, 64).unwrap_err();
            assert!(error.message.starts_with("picture: the image is damaged or cut short"), "{error}");
        }
    }
}

#[test]
fn sizes_are_checked() {
    let error = Image::decode("picture", &png([0; 4]), ColorSpace::Srgb, 1).unwrap_err();
    assert_eq!(error.message, "picture: the image is 2x2, and the limit is 1 to 1 pixels a side");
    assert!(Image::from_rgba8("picture", [2, 2], ColorSpace::Srgb, vec![0; 15]).is_err());
    assert!(Image::from_rgba8("picture", [2, 2], ColorSpace::Srgb, vec![0; 16]).is_ok());
}

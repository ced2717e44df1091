//! Images, their mips, and textures that cannot be filtered.

use std::io::Cursor;
use std::sync::Arc;

use image::{DynamicImage, ImageBuffer, ImageFormat, Luma, Rgb};
use jess::scene::{ColorSpace, Image};

use super::passes::SHOW;
use super::rig::{Rig, assert_near};

const IMAGE: &str = r#"local image = graph:image("image", "./image.png")"#;

fn saved(image: impl Into<DynamicImage>, format: ImageFormat) -> Arc<Image> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    Image::decode("image", file.get_ref(), ColorSpace::Srgb, 16384).unwrap().into()
}

fn grey(size: [u32; 2], space: ColorSpace, texel: impl Fn(u32, u32) -> u8) -> Arc<Image> {
    let bytes = (0..size[0] * size[1]).flat_map(|index| [texel(index % size[0], index / size[0]); 4]);
    Image::from_rgba8("image", size, space, bytes.collect()).unwrap().into()
}

/// Shows the image after `copies` passes through float targets.
fn copied(copies: u32) -> String {
    format!(
        r#"{IMAGE}
        for index = 1, {copies} do
            local source = image
            image = graph:fullscreen(`copy{{index}}`, {{ fragment = function(pixel) return source:sample(pixel.uv) end }})
        end
        graph:fullscreen("show", {{ color = graph.output, fragment = function(pixel) return image:sample(pixel.uv) end }})"#
    )
}

/// The one texel of an image's last mip.
fn mean(rig: &mut Rig, image: Arc<Image>) -> [f64; 4] {
    rig.images = vec![image];
    let pass =
        r#"graph:fullscreen("mean", { fragment = function(pixel) return image:sample(pixel.uv, { level = 20 }) end })"#;
    rig.capture(&["mean"]).load(&format!("{IMAGE} {pass}{SHOW}")).draw().value()
}

#[test]
fn grey_128_stays_128_from_8_and_16_bit_grey_and_colour_files() {
    let Some(mut rig) = Rig::new() else { return };
    rig.options.plain = true;
    let files = [
        saved(ImageBuffer::from_pixel(3, 3, Luma([128u8])), ImageFormat::Png),
        saved(ImageBuffer::from_pixel(3, 3, Luma([128u16 * 257])), ImageFormat::Png),
        saved(ImageBuffer::from_pixel(3, 3, Rgb([128u8; 3])), ImageFormat::Png),
        saved(ImageBuffer::from_pixel(3, 3, Rgb([128u16 * 257; 3])), ImageFormat::Png),
    ];
    for image in files {
        rig.images = vec![image];
        let bytes = rig.load(&copied(1)).draw().output().to_rgba8();
        assert!(bytes[..3].iter().all(|byte| byte.abs_diff(128) <= 1), "{:?} gave {:?}", rig.images, &bytes[..4]);
    }
}

#[test]
fn an_image_is_upright_through_none_one_and_two_copies() {
    let Some(mut rig) = Rig::new() else { return };
    rig.images = vec![grey([32, 32], ColorSpace::Srgb, |x, y| if x < 16 && y < 8 { 255 } else { 0 })];
    for (plain, copies) in [(true, 0), (true, 1), (true, 2), (false, 2)] {
        rig.options.plain = plain;
        let picture = rig.load(&copied(copies)).draw().output();
        assert_eq!(
            [(12, 2), (29, 2), (2, 29), (2, 12)].map(|(x, y)| picture.get(x, y).unwrap()[0]),
            [1.0, 0.0, 0.0, 0.0]
        );
    }
}

#[test]
fn mips_of_srgb_average_light() {
    let Some(mut rig) = Rig::new() else { return };
    // Every texel has the same alpha, so that all of them count alike.
    let bytes =
        (0..64).flat_map(|index| if (index + index / 8) % 2 == 0 { [255, 255, 255, 128] } else { [0, 0, 0, 128] });
    let checks = Image::from_rgba8("image", [8, 8], ColorSpace::Srgb, bytes.collect()).unwrap();
    assert_near(mean(&mut rig, checks.into()), [0.5; 4], 0.01);
}

#[test]
fn mips_of_odd_sizes_lose_no_row_or_column() {
    let Some(mut rig) = Rig::new() else { return };
    for size @ [width, height] in [[5, 3], [7, 1], [1, 7], [6, 10], [11, 4]] {
        let edge = |x, y| if (x == width - 1 && width > 1) || (y == height - 1 && height > 1) { 255 } else { 0 };
        let lit = (0..width * height).filter(|index| edge(index % width, index / width) == 255).count();
        assert_near(
            mean(&mut rig, grey(size, ColorSpace::Linear, edge)),
            [lit as f64 / f64::from(width * height); 4],
            0.008,
        );
    }
}

#[test]
fn a_sun_past_the_half_float_range_blurs_to_white() {
    let Some(mut rig) = Rig::new() else { return };
    let sky = ImageBuffer::from_fn(30, 30, |x, y| {
        Rgb([if (12..18).contains(&x) && (12..18).contains(&y) { 1e6f32 } else { 0.25 }; 3])
    });
    rig.images = vec![saved(sky, ImageFormat::Hdr)];
    rig.capture(&["blur"]).load(&format!(
        r#"{IMAGE}
        local blur = graph:fullscreen("blur", {{ fragment = function(pixel)
            local sum = shader.vec4(0)
            for level = 0, 3 do
                sum += image:sample(pixel.uv, {{ level = level }}) / 4
            end
            return sum
        end }})
        graph:fullscreen("show", {{ color = graph.output, fragment = function(pixel) return blur:sample(pixel.uv) end }})"#
    ));
    assert!(rig.draw().captured(0).values().flatten().all(|channel| channel.is_finite() && channel > 0.24));
    assert_eq!(rig.output().get(16, 16), Some([1.0; 4]));
}

#[test]
fn an_image_is_uploaded_once_for_as_long_as_its_arc_is_the_same() {
    let Some(mut rig) = Rig::new() else { return };
    let image = || grey([64, 64], ColorSpace::Srgb, |_, _| 9);
    rig.images = vec![image()];
    let first = rig.load(&copied(0)).draw().gpu.counters().bytes_uploaded;
    assert!(rig.load(&copied(1)).draw().gpu.counters().bytes_uploaded - first < 256);
    rig.images = vec![image()];
    assert!(rig.load(&copied(1)).draw().gpu.counters().bytes_uploaded - first >= 64 * 64 * 4);
}

#[test]
fn depth_and_r32float_work_with_the_default_sampler_even_on_a_plain_device() {
    let Some(rig) = Rig::new() else { return };
    let adapter = rig.gpu.adapter().clone();
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    for mut rig in [Rig::on(jess::gpu::Gpu::wrap(adapter, device, queue)), rig] {
        rig.capture(&["read"]).load(&format!(
            r#"local depth = graph:depthTarget("depth")
            local wide = graph:fullscreen("wide", {{ format = "R32Float", depth = depth, fragment = function()
                shader.writeDepth(0.25)
                return shader.vec4(3)
            end }})
            graph:fullscreen("read", {{ fragment = function(pixel)
                return shader.vec4(depth:sample(pixel.uv), wide:sample(pixel.uv).r, 0, 1)
            end }}){SHOW}"#
        ));
        assert_eq!(rig.draw().value(), [0.25, 3.0, 0.0, 1.0]);
    }
}

#[test]
fn an_unbound_slot_of_each_type_holds_its_default() {
    let Some(mut rig) = Rig::new() else { return };
    let cases = [
        ("2d", "sample(pixel.uv)"),
        ("2dArray", "sample(pixel.uv, { layer = 0 })"),
        ("cube", "sample(shader.vec3(0, 0, -1))"),
        ("3d", "sample(shader.vec3(0.5))"),
        ("depth", "sample(pixel.uv)"),
        ("uint", "load(shader.ivec2(0))"),
    ];
    for (kind, access) in cases {
        let value = if kind == "uint" { 3.0 } else { 0.75 };
        rig.capture(&["read"]).load(&format!(
            r#"local slot = shader.texture("slot", {{ type = "{kind}", default = shader.vec4({value}) }})
            graph:fullscreen("read", {{ fragment = function(pixel) return shader.vec4(slot:{access}) end }}){SHOW}"#
        ));
        assert_eq!(rig.draw().value(), [value; 4], "{kind}");
    }
}

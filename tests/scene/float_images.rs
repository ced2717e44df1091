//! The forms that HDR and EXR files take.

use std::io::Cursor;

use exr::prelude::{
    AnyChannel, AnyChannels, Blocks, Compression, Encoding, FlatSamples, ImageAttributes, IntegerBounds, Layer,
    LayerAttributes, LineOrder, Vec2, WritableImage,
};
use jess::scene::ColorSpace;

use super::images::{decode, refusal, texels};

#[track_caller]
fn read(bytes: &[u8]) -> Vec<[f32; 4]> {
    texels(&decode(bytes, ColorSpace::Srgb))
}

fn reds(bytes: &[u8]) -> Vec<f32> {
    read(bytes).iter().map(|texel| texel[0]).collect()
}

#[test]
fn an_hdr_may_have_any_signature_variables_and_line_ends() {
    for header in [
        "#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n",
        "#?RADIANCE\n# made by a camera\npfilt -x /2\nGAMMA=1\nEXPOSURE= 2.5e+00\nPRIMARIES=0 0 0\n\n-Y 1 +X 1\n",
        "#?RADIANCE\r\nFORMAT=32-bit_rle_rgbe\r\n\r\n-Y 1 +X 1\r\n",
    ] {
        assert_eq!(read(&[header.as_bytes(), &[128, 32, 16, 131]].concat()), [[4.0, 1.0, 0.5, 1.0]], "{header}");
    }
}

#[test]
fn an_hdr_stands_upright_in_all_eight_orientations() {
    for (line, stored) in [
        ("-Y 2 +X 3", [1, 2, 3, 4, 5, 6]),
        ("-Y 2 -X 3", [3, 2, 1, 6, 5, 4]),
        ("+Y 2 +X 3", [4, 5, 6, 1, 2, 3]),
        ("+Y 2 -X 3", [6, 5, 4, 3, 2, 1]),
        ("+X 3 -Y 2", [1, 4, 2, 5, 3, 6]),
        ("+X 3 +Y 2", [4, 1, 5, 2, 6, 3]),
        ("-X 3 -Y 2", [3, 6, 2, 5, 1, 4]),
        ("-X 3 +Y 2", [6, 3, 5, 2, 4, 1]),
    ] {
        let pixels = stored.map(|red| [red, 0, 0, 136]);
        let bytes = [format!("#?RADIANCE\n\n{line}\n").as_bytes(), pixels.as_flattened()].concat();
        assert_eq!(decode(&bytes, ColorSpace::Srgb).size, [3, 2], "{line}");
        assert_eq!(reds(&bytes), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0], "{line}");
    }
}

#[test]
fn xyz_becomes_rgb() {
    let header = b"#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 2\n";
    let [white, red] = read(&[&header[..], &[128, 128, 128, 129, 128, 66, 6, 129]].concat())[..] else { panic!() };
    assert!(white.iter().all(|value| (value - 1.0).abs() < 1e-5), "{white:?}");
    assert!(red[0] > 1.0 && red[1].abs() < 1e-5 && red[2].abs() < 1e-5, "{red:?}");
}

type Part = Layer<AnyChannels<FlatSamples>>;

fn part(size: (usize, usize), channels: &[(&str, &[f32])]) -> Part {
    let channels = channels.iter().map(|&(name, values)| AnyChannel::new(name, FlatSamples::F32(values.to_vec())));
    Layer::new(size, LayerAttributes::default(), Encoding::UNCOMPRESSED, AnyChannels::sort(channels.collect()))
}

fn pixel(channels: &[(&str, f32)]) -> Part {
    part((1, 1), &channels.iter().map(|(name, value)| (*name, std::slice::from_ref(value))).collect::<Vec<_>>())
}

fn exr(display: IntegerBounds, parts: Vec<Part>) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    exr::image::Image::from_layers(ImageAttributes::new(display), parts).write().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

fn whole(part: Part) -> Vec<u8> {
    exr(IntegerBounds::from_dimensions(part.size), vec![part])
}

#[test]
fn an_exr_shows_its_likeliest_channels() {
    let cases: &[(&[_], [f32; 4])] = &[
        (&[("Y", 4.0)], [4.0, 4.0, 4.0, 1.0]),
        (&[("Y", 4.0), ("A", 0.5), ("Z", 9.0)], [4.0, 4.0, 4.0, 0.5]),
        (&[("Z", 7.0)], [7.0, 7.0, 7.0, 1.0]),
        (&[("A", 0.5)], [0.5; 4]),
        (&[("R", 1.0), ("G", 2.0)], [1.0, 2.0, 0.0, 1.0]),
        (&[("R", 1.0), ("G", 2.0), ("B", 3.0), ("A", 0.0), ("Z", 9.0)], [1.0, 2.0, 3.0, 0.0]),
        (&[("N.X", 1.0), ("N.Y", 2.0), ("N.Z", 3.0)], [1.0, 2.0, 3.0, 1.0]),
        (&[("Z", 9.0), ("left.red", 1.0), ("left.green", 2.0), ("left.blue", 3.0)], [1.0, 2.0, 3.0, 1.0]),
        (&[("R", 1.0), ("G", 2.0), ("Albedo.R", 9.0), ("Albedo.G", 9.0)], [1.0, 2.0, 0.0, 1.0]),
        (&[("V.AO.R", 9.0), ("V.AO.G", 9.0), ("V.Combined.R", 1.0), ("V.Combined.G", 2.0)], [1.0, 2.0, 0.0, 1.0]),
    ];
    for (channels, expected) in cases {
        assert_eq!(read(&whole(pixel(channels))), [*expected], "{channels:?}");
    }
    let chroma = whole(pixel(&[("Y", 1.0), ("RY", 0.5), ("BY", 0.5)]));
    assert!(refusal(&chroma).contains("not supported (none of its layers is RGB"));
}

#[test]
fn the_picture_may_be_any_part_of_an_exr() {
    let named = |name: &str, channels| Part { attributes: LayerAttributes::named(name), ..pixel(channels) };
    let parts = vec![
        named("depth", &[("Z", 9.0)]),
        named("albedo", &[("R", 9.0), ("G", 9.0)]),
        named("beauty", &[("R", 1.0), ("G", 2.0)]),
    ];
    assert_eq!(read(&exr(IntegerBounds::from_dimensions((1, 1)), parts)), [[1.0, 2.0, 0.0, 1.0]]);
}

#[test]
fn the_display_window_crops_and_pads_the_data() {
    let placed = |x, y| {
        let mut part = part((2, 2), &[("Y", &[1.0, 2.0, 3.0, 4.0])]);
        part.attributes.layer_position = Vec2(x, y);
        reds(&exr(IntegerBounds::new((10, -5), (3, 2)), vec![part]))
    };
    assert_eq!(placed(9, -6), [4.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    assert_eq!(placed(11, -5), [0.0, 1.0, 2.0, 0.0, 3.0, 4.0]);
    assert_eq!(placed(12, -4), [0.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
    assert_eq!(placed(100, -5), [0.0; 6]);
}

#[test]
fn tiles_compression_and_line_order_change_nothing() {
    let values: Vec<_> = (0..40 * 36).map(|index| index as f32).collect();
    for compression in [Compression::RLE, Compression::ZIP16, Compression::PIZ] {
        for blocks in [Blocks::ScanLines, Blocks::Tiles(Vec2(16, 16))] {
            for line_order in [LineOrder::Increasing, LineOrder::Decreasing] {
                let encoding = Encoding { compression, blocks, line_order };
                assert_eq!(
                    reds(&whole(Part { encoding, ..part((40, 36), &[("Y", &values)]) })),
                    values,
                    "{encoding:?}"
                );
            }
        }
    }
}

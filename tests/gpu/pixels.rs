//! What is read back is what a shader wrote: straight, upright and in the right channels.

use jess::render::{Part, TargetFormat};

use super::passes::SHOW;
use super::rig::{Rig, assert_near};

#[test]
fn every_width_of_every_texel_size_comes_back_straight_and_red_stays_red() {
    let Some(mut rig) = Rig::new() else { return };
    for format in ["R8Unorm", "Rgba8Unorm", "Bgra8Unorm", "Rgba16Float"] {
        rig.capture(&["stripes"]).load(&format!(
            r#"graph:fullscreen("stripes", {{ format = "{format}", fragment = function()
                local at = shader.floor(shader.fragCoord)
                return shader.vec4((at.x + at.y * 2) % 5 / 4, 0, 0, 1)
            end }}){SHOW}"#
        ));
        for width in [1, 63, 65, 333] {
            rig.size = [width, 3];
            let picture = rig.draw().captured(0);
            assert_eq!((picture.size, picture.values().count()), (rig.size, width as usize * 3));
            for (index, value) in (0..).zip(picture.values()) {
                assert_near(value, [f64::from((index % width + index / width * 2) % 5) / 4.0, 0.0, 0.0, 1.0], 0.003);
            }
            assert_eq!([picture.get(width, 0), picture.get(0, 3)], [None; 2]);
        }
    }
}

#[test]
fn every_colour_format_reads_back_as_a_shader_loads_it() {
    let Some(mut rig) = Rig::new() else { return };
    let renders = |format: &&TargetFormat| !format.is_depth() && rig.gpu.capabilities().formats[format].render;
    for format in TargetFormat::ALL.iter().filter(renders).collect::<Vec<_>>() {
        let (value, loaded_format) = if format.is_uint() {
            ("uvec4(16777217, 2, 3, 4)", "Rgba32Uint")
        } else {
            ("vec4(0.9, 0.3, 0.05, 0.7)", "Rgba32Float")
        };
        rig.capture(&["stored", "loaded"]).load(&format!(
            r#"local stored = graph:fullscreen("stored", {{ format = "{format}", fragment = function() return shader.{value} end }})
            graph:fullscreen("loaded", {{ format = "{loaded_format}", fragment = function() return stored:load(shader.ivec2(0)) end }}){SHOW}"#
        ));
        let read = rig.draw().value();
        assert_near(read, rig.captured(1).get(0, 0).unwrap(), if format.is_srgb() { 2e-3 } else { 1e-6 });
        assert!((read[0] - if format.is_uint() { 16777217.0 } else { 0.9 }).abs() < 0.02, "{format} gave {read:?}");
    }
}

#[test]
fn every_depth_format_reads_back_with_one_sample_or_four() {
    let Some(mut rig) = Rig::new() else { return };
    for format in TargetFormat::ALL.iter().filter(|format| format.is_depth()) {
        for samples in [1, 4] {
            rig.load(&format!(
                r#"local depth = graph:depthTarget("depth", {{ format = "{format}", samples = {samples}, persistent = true }})
                graph:draw("fill", {{ keep = true, depth = depth, vertices = 3, vertex = function()
                    local corners = shader.array({{ shader.vec2(-1, -1), shader.vec2(3, -1), shader.vec2(-1, 3) }})
                    return shader.vec4(corners[shader.vertexIndex], 0.375, 1), {{}}
                end }}){SHOW}"#
            ));
            let depth = rig.draw().renderer.plan().unwrap().resources.iter().position(|it| it.name == "depth").unwrap();
            let picture = rig.gpu.read_texture(rig.renderer.texture(depth).unwrap(), Part::default()).unwrap();
            assert_near(picture.get(31, 31).unwrap(), [0.375, 0.0, 0.0, 1.0], 1e-6);
            assert_eq!(picture.to_rgba8()[..4], [96, 96, 96, 255]);
        }
    }
}

#[test]
fn linear_half_is_188_in_the_output_and_in_a_float_capture() {
    let Some(mut rig) = Rig::new() else { return };
    rig.capture(&["half"]).load(
        r#"local half = graph:fullscreen("half", { fragment = function() return shader.vec4(0.5, 0, 2, 1) end })
        graph:fullscreen("show", { color = graph.output, fragment = function(pixel) return half:sample(pixel.uv) end })"#,
    );
    for bytes in [rig.draw().output().to_rgba8(), rig.captured(0).to_rgba8()] {
        assert!(bytes[0].abs_diff(188) <= 1 && bytes[1..4] == [0, 255, 255], "{:?}", &bytes[..4]);
    }
}

#[test]
fn a_pixel_outside_the_target_is_refused() {
    let Some(mut rig) = Rig::new() else { return };
    let output = rig.load(SHOW).draw().renderer.texture(0).unwrap().clone();
    assert_eq!(rig.gpu.read_pixel(&output, Part::default(), [31, 31]), Ok([1.0; 4]));
    let error = rig.gpu.read_pixel(&output, Part::default(), [32, 0]).unwrap_err();
    assert_eq!(error.message, "pixel 32,0 is outside the 32x32 target");
}

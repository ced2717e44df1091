//! A caller's own encoder, output and imported textures.

use jess::gpu::wgpu::{self, TextureFormat, TextureUsages};
use jess::gpu::{Gpu, Renderer};
use jess::render::Part;
use jess::source::Diagnostics;

use super::rig::{Rig, assert_near, ok};

const DRAWN: TextureUsages = TextureUsages::RENDER_ATTACHMENT.union(TextureUsages::COPY_SRC);
const SHOW_VIDEO: &str = r#"
    local video = graph:import("video", { format = "rgba8" })
    graph:fullscreen("show", { color = graph.output, fragment = function(pixel) return video:sample(pixel.uv) end })"#;

pub fn texture(gpu: &Gpu, [width, height]: [u32; 2], format: TextureFormat, usage: TextureUsages) -> wgpu::Texture {
    gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[format.add_srgb_suffix()],
    })
}

fn one_texel(gpu: &Gpu, texel: [u8; 4]) -> wgpu::Texture {
    let texture =
        texture(gpu, [1, 1], TextureFormat::Rgba8Unorm, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST);
    gpu.queue().write_texture(texture.as_image_copy(), &texel, Default::default(), texture.size());
    texture
}

/// Records into an encoder of the test's own, as an embedding program does.
fn draw(rig: &mut Rig, output: Option<&wgpu::Texture>, imports: &[(&str, &wgpu::Texture)]) -> Result<(), Diagnostics> {
    rig.with_frame(|renderer: &mut Renderer, frame| {
        let (mut frame, mut encoder) = (frame, renderer.gpu().device().create_command_encoder(&Default::default()));
        (frame.output, frame.imports) = (output, imports);
        renderer.record(&mut encoder, &frame)?;
        renderer.gpu().queue().submit([encoder.finish()]);
        Ok(())
    })
}

#[test]
fn outputs_that_take_turns_like_a_swapchain_create_nothing_and_get_srgb() {
    let Some(mut rig) = Rig::new() else { return };
    rig.load(
        r#"graph:fullscreen("grey", { color = graph.output, fragment = function() return shader.vec4(0.5) end })"#,
    );
    let outputs =
        [TextureFormat::Bgra8UnormSrgb, TextureFormat::Bgra8Unorm].map(|it| texture(&rig.gpu, rig.size, it, DRAWN));
    ok(draw(&mut rig, Some(&outputs[0]), &[]));
    let first = rig.gpu.counters();
    outputs.iter().cycle().take(4).for_each(|output| ok(draw(&mut rig, Some(output), &[])));
    assert_eq!((rig.gpu.counters(), first.textures_created), (first, 0));
    for output in &outputs {
        assert!(rig.gpu.read_texture(output, Part::default()).unwrap().bytes[0].abs_diff(188) <= 1);
    }
}

#[test]
fn an_output_that_cannot_be_sampled_still_serves_a_plan_that_samples_it() {
    let Some(mut rig) = Rig::new() else { return };
    rig.capture(&["copy"]).load(
        r#"graph:fullscreen("ramp", { color = graph.output, fragment = function(pixel) return shader.vec4(pixel.uv, 0, 1) end })
        graph:fullscreen("copy", { fragment = function(pixel) return graph.output:sample(pixel.uv) end })"#,
    );
    let output = texture(&rig.gpu, rig.size, TextureFormat::Bgra8UnormSrgb, DRAWN);
    ok(draw(&mut rig, Some(&output), &[]));
    for picture in [rig.gpu.read_texture(&output, Part::default()).unwrap(), rig.captured(0)] {
        assert_near(picture.get(31, 0).unwrap(), [63.0 / 64.0, 1.0 / 64.0, 0.0, 1.0], 0.01);
    }
}

#[test]
fn an_import_is_whichever_texture_the_frame_gives_and_otherwise_zero() {
    let Some(mut rig) = Rig::new() else { return };
    rig.load(SHOW_VIDEO);
    for texel in [[255, 0, 0, 255], [0, 255, 0, 255]] {
        let video = one_texel(&rig.gpu, texel);
        ok(draw(&mut rig, None, &[("video", &video)]));
        assert_eq!(rig.output().to_rgba8()[..4], texel);
    }
    assert_eq!(rig.draw().output().get(0, 0), Some([0.0; 4]));
}

#[test]
fn a_texture_that_does_not_fit_is_refused_in_the_authors_terms() {
    let Some(mut rig) = Rig::new() else { return };
    let gpu = rig.load(SHOW_VIDEO).gpu.clone();
    let mut refusal = |output, imports| draw(&mut rig, output, imports).unwrap_err()[0].message.clone();
    let small = texture(&gpu, [8, 8], TextureFormat::Bgra8UnormSrgb, DRAWN);
    assert_eq!(refusal(Some(&small), &[]), r#"the texture given for "output" is 8x8, and the technique needs 32x32"#);
    let imports = [("video", &small)];
    assert_eq!(
        refusal(None, &imports),
        r#"the texture given for "video" is Bgra8UnormSrgb, and the technique needs Rgba8Unorm"#
    );
    let unsampled = texture(&gpu, [8, 8], TextureFormat::Rgba8Unorm, DRAWN);
    let imports = [("video", &unsampled)];
    assert_eq!(
        refusal(None, &imports),
        r#"the texture given for "video" lacks a usage, and the technique needs TEXTURE_BINDING"#
    );
}

#[test]
fn a_misspelt_import_is_refused_and_one_that_the_technique_dropped_is_not() {
    let Some(mut rig) = Rig::new() else { return };
    let texture = one_texel(&rig.load(SHOW_VIDEO).gpu, [255; 4]);
    let refusal = draw(&mut rig, None, &[("vidoe", &texture)]).unwrap_err();
    assert_eq!(refusal.to_string(), r#"the technique has no import "vidoe": did you mean "video"?"#);
    ok(draw(&mut rig, None, &[("camera", &texture)]));
    ok(draw(&mut rig, None, &[("video", &texture), ("video2", &texture)]));
}

#[test]
fn an_output_with_no_srgb_view_is_refused_in_the_authors_terms() {
    let Some(mut rig) = Rig::new() else { return };
    let output = crate::host::embedding::texture(&rig.gpu, TextureFormat::Bgra8Unorm);
    rig.size = [output.width(), output.height()];
    let refusal = draw(rig.load(SHOW_VIDEO), Some(&output), &[]).unwrap_err();
    assert_eq!(
        refusal[0].message,
        r#"the texture given for "output" is Bgra8Unorm, and the technique needs Bgra8UnormSrgb"#
    );
    rig.draw();
}

fn buffer(gpu: &Gpu, numbers: &[u32], usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let usage = usage | wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::COPY_SRC;
    let size = 4 * numbers.len() as u64;
    let buffer =
        gpu.device().create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
    gpu.queue().write_buffer(&buffer, 0, bytemuck::cast_slice(numbers));
    buffer
}

fn draw_with_buffers(rig: &mut Rig, buffers: &[(&str, &wgpu::Buffer)]) -> Result<(), Diagnostics> {
    rig.with_frame(|renderer, frame| {
        let mut frame = frame;
        frame.buffers = buffers;
        renderer.render(&frame)
    })
}

/// Adds last frame's `given` and its size to `sums`, in as many workgroups as `groups` says.
const ADD_BUFFERS: &str = r#"
    local given = graph:importBuffer("given", { element = shader.uint, count = 2 })
    local sums = graph:importBuffer("sums", { element = shader.uint, count = 2 })
    local groups = graph:importBuffer("groups", { element = shader.uint, count = 3 })
    graph:compute("add", { indirect = groups, workgroup = 1, run = function(id)
        sums:store(id.x, given:load(id.x) + given:load(2) + 10 * given:previous():load(id.x) + 100 * given:size())
    end })
    graph:fullscreen("show", { color = graph.output, fragment = function() return shader.vec4(1) end })"#;

#[test]
fn imported_buffers_are_read_written_and_replaced() {
    use wgpu::BufferUsages as Usages;
    let Some(mut rig) = Rig::new() else { return };
    let gpu = rig.load(ADD_BUFFERS).gpu.clone();
    let (long, short) = (buffer(&gpu, &[1, 2, 7], Usages::STORAGE), buffer(&gpu, &[3, 4], Usages::STORAGE));
    let (one, all) = (buffer(&gpu, &[1, 1, 1], Usages::INDIRECT), buffer(&gpu, &[3, 1, 1], Usages::INDIRECT));
    let sums = buffer(&gpu, &[9, 9, 9], Usages::STORAGE);
    let mut sums_after = |buffers: &[(&str, &wgpu::Buffer)]| {
        ok(draw_with_buffers(&mut rig, &[buffers, &[("sums", &sums)]].concat()));
        bytemuck::pod_collect_to_vec::<u8, u32>(&gpu.read_buffer(&sums, ..).unwrap())
    };
    assert_eq!(sums_after(&[("given", &long), ("groups", &one)]), [201, 9, 9]);
    assert_eq!(sums_after(&[("given", &short), ("groups", &all)]), [213, 224, 9]);
    assert_eq!(sums_after(&[("groups", &all)]), [230, 240, 9], "one that is left out reads as zero");
    let made = gpu.counters().bind_groups_created;
    assert_eq!((sums_after(&[("groups", &all)]), gpu.counters().bind_groups_created), (vec![200, 200, 9], made));
}

#[test]
fn a_buffer_that_does_not_fit_its_import_is_refused() {
    let Some(mut rig) = Rig::new() else { return };
    let gpu = rig.load(ADD_BUFFERS).gpu.clone();
    let small = buffer(&gpu, &[1], wgpu::BufferUsages::STORAGE);
    for (name, expected) in [
        ("given", "the buffer given for \"given\" has 4 bytes, and the technique needs 8"),
        ("groups", "the buffer given for \"groups\" lacks a usage, and the technique needs INDIRECT"),
        ("gievn", "the technique has no import \"gievn\": did you mean \"given\"?"),
    ] {
        let refusal = draw_with_buffers(&mut rig, &[(name, &small)]).unwrap_err().to_string();
        assert!(refusal.contains(expected), "{refusal}");
    }
    let refusal = draw(&mut rig, None, &[("given", &one_texel(&gpu, [0; 4]))]).unwrap_err().to_string();
    assert!(refusal.contains("is a buffer, but the frame gives it a texture"), "{refusal}");
    rig.draw();
}

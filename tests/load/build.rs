//! A built file draws what its script draws, on any device and at any size.

use jess::gpu::{Gpu, wgpu};
use jess::host::{Frame, Host, Loader, Recipe, Source};
use jess::technique::Capabilities;

use crate::gpu::device::gpu;
use crate::support::{Project, inflated};

fn technique(body: &str, color: &str) -> String {
    format!(
        r#"local shader = require("@jess/shader")
        return require("@jess/render").technique("t", function(graph)
            {body}
            graph:fullscreen("show", {{ color = graph.output, fragment = function(pixel) return {color} end }})
        end)"#
    )
}

/// The best device, and one with no optional feature.
fn devices() -> Option<[Gpu; 2]> {
    let best = gpu()?;
    let (device, queue) =
        pollster::block_on(best.adapter().request_device(&wgpu::DeviceDescriptor::default())).unwrap();
    Some([Gpu::wrap(best.adapter().clone(), device, queue), best])
}

fn pictures(gpu: &Gpu, source: Source, heights: &[u32]) -> Vec<Vec<u8>> {
    let mut host = Host::load(gpu, source).unwrap();
    let draw = |&height: &u32| {
        host.render(&Frame::new([8, height])).unwrap();
        host.read_output().unwrap().bytes
    };
    heights.iter().map(draw).collect()
}

/// Builds a script, compares the file with it, and gives what `build` said.
#[track_caller]
fn assert_built_equals_scripted(script: &str, heights: &[u32]) -> Option<String> {
    let (devices, project) = (devices()?, Project::new());
    let script = project.write("t.jsl", script);
    let built = project.jess(&["build", "t.jsl", "-o", "t.jess"]);
    assert_eq!(built.status, 0, "{}", built.stderr);
    for gpu in &devices {
        assert_eq!(
            pictures(gpu, project.path("t.jess").into(), heights),
            pictures(gpu, script.clone().into(), heights)
        );
    }
    Some(built.stderr)
}

#[test]
fn it_filters_32_bit_floats_where_the_device_does() {
    let ramp = r#"local ramp = graph:fullscreen("ramp", { format = "Rgba32Float", size = { 2, 1 }, fragment = function(pixel)
        return shader.vec4(shader.step(0.5, pixel.uv.x))
    end })"#;
    assert_built_equals_scripted(&technique(ramp, "ramp:sample(pixel.uv)"), &[1]);
}

#[test]
fn it_has_a_plan_for_each_set_of_answers_that_is_reached() {
    let body = r#"local red = if graph:supports("float32-filterable") and graph:supports("polygon-mode-line") then 1 else 0
        local green = if graph:viewportAtLeast(8) then 1 elseif graph:viewportAtLeast(4) then 0.5 else 0
        assert(graph:viewportAtLeast(2) or not graph:viewportAtLeast(4))"#;
    let Some(said) = assert_built_equals_scripted(&technique(body, "shader.vec4(red, green, 0, 1)"), &[3, 4, 8, 1, 7])
    else {
        return;
    };
    assert!(said.contains("holds 12 plans"), "{said}");
}

#[test]
fn a_plan_may_use_the_feature_that_it_asked_for() {
    let body = r#"local format = if graph:supports("float32-blendable") then "Rgba32Float" else "Rgba8Unorm"
        local sum = graph:fullscreen("sum", { format = format, blend = "add", fragment = function() return shader.vec4(2) end })"#;
    assert_built_equals_scripted(&technique(body, "sum:load(shader.fragCoord.xy) / 4"), &[1]);
}

#[test]
fn too_many_answers_are_refused_and_a_failure_names_its_answers() {
    let project = Project::new();
    let build = |body: &str| {
        project.write("t.jsl", technique(body, "shader.vec4(1)"));
        project.jess(&["build", "t.jsl", "-o", "t.jess"])
    };
    build("for height = 2, 65 do graph:viewportAtLeast(height) end").fails(1, "needs more than 64 plans");
    build("assert(not graph:supports('primitive-index'))")
        .fails(1, "where graph:supports(\"primitive-index\") is true");
    assert!(!project.path("t.jess").exists());
    build("for height = 2, 64 do graph:viewportAtLeast(height) end").succeeds();
}

#[test]
fn what_is_embedded_is_listed_and_stored_once() {
    let project = Project::new();
    image::RgbaImage::new(64, 64).save(project.path("bricks.png")).unwrap();
    let body = r#"graph:supports("primitive-index")
        local bricks, table = graph:image("bricks", "./bricks.png"), graph:buffer("table", { element = shader.float, data = { 1, 2 } })"#;
    project.write("t.jsl", technique(body, "bricks:sample(pixel.uv) * table:load(0)"));
    let said = project.jess(&["build", "t.jsl", "-o", "t.jess"]).stderr;
    let lines: Vec<_> = said.lines().collect();
    assert!(
        lines[0].starts_with("embeds image \"bricks\" from ") && lines[0].ends_with("bricks.png: 64x64 Rgba8UnormSrgb"),
        "{said}"
    );
    assert_eq!((lines[1], lines.len()), ("embeds the data of buffer \"table\": 8 bytes", 3));
    assert!(inflated(&std::fs::read(project.path("t.jess")).unwrap()).len() < 2 * 64 * 64 * 4);
}

#[test]
fn a_section_warns_on_a_device_that_answers_otherwise() {
    let Some([plain, best]) = devices() else { return };
    let script = technique("graph:supports('timestamp-query')", "shader.vec4(1)");
    let section = Host::load(&plain, Source::script("t.jsl", script)).unwrap().section().unwrap();
    let warnings = |gpu: &Gpu| Host::load(gpu, Source::built(&*section)).unwrap().diagnostics().to_string();
    assert_eq!(warnings(&plain), "");
    let differs = best.capabilities().features.contains("timestamp-query");
    assert_eq!(warnings(&best).contains("was made where graph:supports(\"timestamp-query\") is false"), differs);
}

#[test]
fn it_keeps_full_mips_tiles_blend_equations_and_passes_with_no_attachment() {
    let body = r#"local count = graph:buffer("count", { element = shader.uint, count = 1 })
        graph:mesh("count", { size = { 9, 9 }, vertex = require("@jess/gltf").vertex, fragment = function() count:atomicAdd(0, 1) end })
        local chain = graph:target("chain", { tile = 3, mips = "full", clear = 1 })
        local blend = { source = "sourceAlpha", operation = "reverseSubtract", alpha = { operation = "min" } }
        graph:fullscreen("ramp", { color = chain, blend = blend, fragment = function(pixel) return shader.vec4(pixel.uv, 1, 0.5) end })
        require("@jess/mips").fill(graph, chain, { reduce = "min" })"#;
    let color = "chain:sample(pixel.uv, { level = 1 }) * shader.vec4(1, 1, shader.float(count:load(0)) / 81, 1)";
    assert_built_equals_scripted(&technique(body, color), &[1, 20]);
}

#[test]
fn images_are_compressed_without_loss() {
    let project = Project::new();
    let bytes = image::RgbaImage::from_fn(61, 47, |x, y| [x as u8 * 4, y as u8 * 5, (x * y) as u8, 255].into());
    bytes.save(project.path("bytes.png")).unwrap();
    for (name, step) in [("halves.exr", 0.25), ("floats.exr", 0.1)] {
        let floats = image::Rgb32FImage::from_fn(61, 47, |x, y| [x as f32 * step, y as f32, 2.0].into());
        floats.save(project.path(name)).unwrap();
    }
    let body = r#"local images = { graph:image("a", "./bytes.png"), graph:image("b", "./halves.exr"), graph:image("c", "./floats.exr") }"#;
    let color = "images[1]:sample(pixel.uv) + images[2]:sample(pixel.uv) + images[3]:sample(pixel.uv)";
    let script = project.write("t.jsl", technique(body, color));
    project.jess(&["build", "t.jsl", "-o", "t.jess"]).succeeds();
    let file = std::fs::read(project.path("t.jess")).unwrap();
    assert!(file.len() < 61 * 47 * (4 + 8 + 16) / 4, "{} bytes", file.len());

    let images = |source: Source| {
        let loaded = Loader::new(Capabilities::default()).load(&Recipe::new(source)).unwrap();
        loaded.images().iter().map(|image| (image.format, image.bytes.clone())).collect::<Vec<_>>()
    };
    let expected = images(script.into());
    assert_eq!(expected.iter().map(|(format, _)| format.bytes()).collect::<Vec<_>>(), [4, 8, 16]);
    assert!(images(Source::built(inflated(&file))) == expected && images(Source::built(file)) == expected);
}

#[test]
fn a_block_that_does_not_hold_what_it_claims_is_refused() {
    let project = Project::new();
    project.write("t.jsl", technique("", "shader.vec4(1)"));
    project.jess(&["build", "t.jsl", "-o", "t.jess"]).succeeds();
    let file = std::fs::read(project.path("t.jess")).unwrap();
    let length = u64::from_le_bytes(file[16..24].try_into().unwrap());
    for (claim, cause) in [
        (length + 1, "a part of it does not inflate"),
        (length - 1, "a part of it does not inflate"),
        (0, "a part of it does not inflate"),
        (u64::MAX, "it claims to hold more than the limit of 8 GiB"),
    ] {
        let contents = [&claim.to_le_bytes(), &file[24..]].concat();
        project.write("bad.jess", [&file[..12], &crc32fast::hash(&contents).to_le_bytes(), &contents].concat());
        project.jess(&["check", "bad.jess"]).fails(1, &format!("bad.jess is damaged: {cause}"));
    }
}

//! Where a driver or a device would give a wrong picture if it were left to itself.

use std::sync::Arc;

use glam::{Mat4, Vec3};
use jess::gpu::wgpu;
use jess::render::TargetFormat;
use jess::scene::{AlphaMode, Image, Material, Mesh, Texture};
use jess::source::Code;

use super::rig::{Rig, ok};
#[cfg(target_os = "linux")]
use crate::support::{Project, Ran, jess};

const SHOW: &str =
    r#"graph:fullscreen("show", { color = graph.output, fragment = function() return shader.vec4(1) end })"#;

/// A rig on a device with no optional feature.
fn plain_rig() -> Option<Rig> {
    Rig::limited(wgpu::Features::empty(), wgpu::Limits::default())
}

fn image(size: [u32; 2], format: TargetFormat, bytes: Vec<u8>) -> Arc<Image> {
    let mut image = Image::from_rgba8("image", [1, 1], jess::scene::ColorSpace::Linear, vec![0; 4]).unwrap();
    (image.size, image.format, image.bytes) = (size, format, bytes);
    Arc::new(image)
}

#[test]
fn a_long_loop_gives_its_result_or_an_error() {
    let counted = |loops: &str| {
        format!(
            "local n, one = shader.var(0), shader.parameter('one', 1) local function add() n:set(n + one) end {loops}"
        )
    };
    let fragment = |loops: &str| {
        format!(
            "graph:fullscreen('count', {{ format = 'R32Float', size = {{ 1, 1 }}, fragment = function() {} return shader.vec4(n) end }})",
            counted(loops)
        )
    };
    let compute = |loops: &str| {
        format!(
            "local t = graph:target('count', {{ format = 'R32Float' }}) graph:compute('count', {{ over = {{ 1 }}, run = function(id) {} t:store(id.xy, shader.vec4(n)) end }})",
            counted(loops)
        )
    };
    let cases = [
        ("shader.loop(70000, add)", 70000.0),
        ("shader.loop(300, function() shader.loop(300, add) end)", 90000.0),
        ("shader.loop(40000, add) shader.loop(40000, add)", 80000.0),
        ("shader.loop(shader.int(one * 70000), add)", 70000.0),
        ("shader.loop(shader.int(one * 60000), add)", 60000.0),
        (
            "shader.loop(shader.uint(one) * 0xffffffff, function() add() shader.when(n:ge(3), shader.breakLoop) end)",
            3.0,
        ),
    ];
    for (loops, expected) in cases {
        for pass in [fragment(loops), compute(loops)] {
            let Some(mut rig) = Rig::new() else { return };
            match rig.capture(&["count"]).load(&format!("{pass} {SHOW}")).try_draw() {
                Ok(()) => assert_eq!(rig.value()[0], expected, "{pass}"),
                Err(errors) => {
                    assert!(expected > 65535.0 && errors[0].code == Code::DeviceLimit, "{errors}\n{pass}");
                    assert!(errors[0].message.contains("pass \"count\"") && errors[0].origin.is_some(), "{errors}");
                }
            }
        }
    }
}

#[test]
fn a_discarded_pixel_still_gives_derivatives_and_stores_nothing() {
    let Some(mut rig) = Rig::new() else { return };
    rig.size = [4, 2];
    rig.capture(&["slope", "stored"]).load(&format!(
        r#"local heights = graph:buffer("heights", {{ element = shader.float, data = {{ 0, 1, 3, 7 }} }})
        local stored = graph:target("stored", {{ format = "R32Float" }})
        graph:fullscreen("slope", {{ fragment = function()
            local x = shader.int(shader.fragCoord.x)
            shader.when((x % 2):eq(0), shader.discard)
            stored:store(shader.fragCoord.xy, shader.vec4(1))
            return shader.vec4(shader.dpdx(heights:load(x)))
        end }}) {SHOW}"#
    ));
    rig.draw();
    let row = |capture| [0, 1, 2, 3].map(|x| rig.captured(capture).get(x, 0).unwrap()[0]);
    assert_eq!([row(0), row(1)], [[0.0, 1.0, 0.0, 4.0], [0.0, 1.0, 0.0, 1.0]]);
}

/// Fragments at the far plane count themselves, behind a wall that covers the left half.
const BEHIND_A_WALL: &str = r#"local count = graph:buffer("count", { element = shader.uint, count = 1 })
    local depth = graph:depthTarget("depth")
    graph:fullscreen("wall", { color = {}, depth = depth, fragment = function(pixel) shader.writeDepth(shader.step(0.5, pixel.uv.x)) end })
    graph:fullscreen("counting", { color = {}, depth = depth, depthMode = "test", fragment = function() count:atomicAdd(0, 1) end })
    graph:fullscreen("total", { fragment = function() return shader.vec4(shader.float(count:load(0))) end })"#;

#[test]
fn hidden_fragments_do_not_store_or_a_warning_says_that_they_do() {
    for rig in [Rig::new(), plain_rig()] {
        let Some(mut rig) = rig else { return };
        let prepared = rig.capture(&["total"]).prepare(&format!("{BEHIND_A_WALL} {SHOW}"));
        ok(rig.renderer.install(&prepared, rig.size));
        if rig.gpu.device().features().contains(wgpu::Features::SHADER_EARLY_DEPTH_TEST) {
            assert_eq!((rig.draw().value()[0], prepared.warnings().len()), (16.0 * 32.0, 0));
        } else {
            assert!(prepared.warnings().to_string().contains("hidden fragments of pass \"counting\""));
        }
    }
}

#[test]
fn a_mirrored_camera_shows_the_same_faces() {
    let Some(mut rig) = Rig::new() else { return };
    let (mesh, material) = (rig.scene.add_mesh(Mesh::cube()), rig.scene.add_material(Material::default()));
    rig.scene.add_object(mesh, material, Mat4::from_scale(Vec3::new(100.0, 100.0, 1.0)));
    let pass = |more: &str| {
        format!(
            "graph:mesh('near', {{ color = graph:target('near'), {more} vertex = gltf.vertex, fragment = function(pixel) return shader.vec4(pixel.normal.z, shader.float(shader.frontFacing), 0, 1) end }}) {SHOW}"
        )
    };
    let flip = "shader.mat4(-1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1)";
    let front = [1.0, 1.0, 0.0, 1.0];
    for camera in [
        format!("view = {flip} * shader.view, projection = shader.projection"),
        format!("view = shader.view, projection = {flip} * shader.projection"),
        format!("view = {flip} * shader.view, projection = {flip} * shader.projection"),
    ] {
        assert_eq!(
            rig.capture(&["near"]).load(&pass(&format!("camera = {{ {camera} }},"))).draw().value(),
            front,
            "{camera}"
        );
    }
    rig.load(&pass(""));
    for _ in 0..3 {
        assert_eq!(rig.draw().value(), front, "the main camera");
        rig.view.view *= Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0));
    }
}

#[test]
fn a_pass_can_have_more_workgroups_than_one_axis_takes() {
    let Some(mut rig) = Rig::new() else { return };
    // With a barrier, threads past the end run too, but no workgroup past the end may.
    rig.capture(&["result"]).load(&format!(
        r#"local marks = graph:buffer("marks", {{ element = shader.uint, count = 140001 }})
        local totals = graph:buffer("totals", {{ element = shader.uint, count = 2 }})
        graph:compute("mark", {{ over = marks, workgroup = {{ 2 }}, run = function(id)
            marks:store(id.x, shader.workgroupId.x * 2 + shader.localId.x)
            shader.barrier()
            totals:atomicAdd(0, 1)
        end }})
        graph:compute("check", {{ over = {{ 140001 }}, workgroup = {{ 1 }}, run = function(id) totals:atomicAdd(1, shader.uint(marks:load(id.x):eq(id.x))) end }})
        graph:fullscreen("result", {{ format = "Rg32Float", fragment = function() return shader.vec2(shader.float(totals:load(0)), shader.float(totals:load(1))) end }})
        {SHOW}"#
    ));
    assert_eq!(rig.draw().value()[..2], [140002.0, 140001.0]);
}

#[test]
fn floats_of_32_bits_are_filtered_or_a_warning_says_that_they_are_not() {
    let body = format!(
        r#"local ramp = graph:fullscreen("ramp", {{ format = "R32Float", size = {{ 2, 1 }}, fragment = function(pixel) return shader.step(0.5, pixel.uv.x) end }})
        local far = graph:image("far", "./far.exr")
        graph:fullscreen("result", {{ format = "Rg32Float", fragment = function() return shader.vec2(ramp:sample(shader.vec2(0.375)).x, far:sample(shader.vec2(0.5)).x) end }})
        {SHOW}"#
    );
    for rig in [Rig::new(), plain_rig()] {
        let Some(mut rig) = rig else { return };
        rig.images = vec![image([3, 2], TargetFormat::Rgba32Float, 1e6f32.to_le_bytes().repeat(24))];
        let prepared = rig.capture(&["result"]).prepare(&body);
        ok(rig.renderer.install(&prepared, rig.size));
        let filters = rig.gpu.capabilities().features.contains("float32-filterable");
        let expected = if filters { ([0.25, 1e6], 0) } else { ([0.0, 65504.0], 2) };
        assert_eq!((&rig.draw().value()[..2], prepared.warnings().len()), (&expected.0[..], expected.1));
    }
}

#[test]
fn mips_leave_out_the_colour_of_texels_that_do_not_show() {
    let Some(mut rig) = Rig::new() else { return };
    let green_and_hidden_red = image([2, 1], TargetFormat::Rgba8UnormSrgb, vec![0, 255, 0, 255, 255, 0, 0, 0]);
    rig.images = vec![green_and_hidden_red.clone()];
    let smallest =
        |texture: &str| format!("fragment = function() return {texture}:sample(shader.vec2(0.5), {{ level = 1 }}) end");
    rig.capture(&["mip"]).load(&format!(
        "local leaf = graph:image('leaf', './leaf.png') graph:fullscreen('mip', {{ {} }}) {SHOW}",
        smallest("leaf")
    ));
    assert_eq!(rig.draw().value()[..2], [0.0, 1.0]);

    // An opaque material ignores its alpha, so there every texel shows.
    rig.images.clear();
    for (alpha, red) in [(AlphaMode::Mask(0.0), 0.0), (AlphaMode::Opaque, 0.5)] {
        let mut material = Material::default();
        (material.alpha, material.base_color_texture) = (alpha, Some(Texture::new(green_and_hidden_red.clone())));
        rig.scene = Default::default();
        let (mesh, material) = (rig.scene.add_mesh(Mesh::cube()), rig.scene.add_material(material));
        rig.scene.add_object(mesh, material, Mat4::from_scale(Vec3::new(100.0, 100.0, 1.0)));
        rig.load(&format!(
            "graph:mesh('mip', {{ color = graph:target('mip'), vertex = gltf.vertex, {} }}) {SHOW}",
            smallest("shader.material('baseColorTexture')")
        ));
        assert!((rig.draw().value()[0] - red).abs() < 0.01, "{alpha:?}: {:?}", rig.value());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_vulkan_driver_the_error_says_what_to_install() {
    let project = Project::new();
    let mut command = jess(&project.path(""));
    command.args(["render", "@jess/techniques/standard", "--size", "4x4", "-o", "out.png"]);
    command.env_remove("WGPU_ADAPTER_NAME").env_remove("WGPU_BACKEND");
    command.env("VK_ICD_FILENAMES", project.path("none.json")).env("VK_DRIVER_FILES", project.path("none.json"));
    Ran::of(&mut command).fails(1, "no GPU adapter was found: install a Vulkan driver");
    Ran::of(command.env("WGPU_ADAPTER_NAME", "llvmpipe")).fails(1, "no adapter matches WGPU_ADAPTER_NAME");
}

/// The driver's growth shows only in the size of the process, so this draws in a process of its own.
#[test]
#[cfg(target_os = "linux")]
fn memory_is_level_when_uniforms_decide_branches_and_loops() {
    let Some(_) = super::device::gpu() else { return };
    let project = Project::new();
    project.write(
        "heavy.jsl",
        r#"local shader = require("@jess/shader")
        local turns, wanted = shader.parameter("turns", shader.int(4)), shader.parameter("wanted", 0)
        return shader.program({ fragment = function(pixel)
            local z = shader.var(pixel.uv)
            shader.loop(turns, function() z:set(z * z + pixel.uv) end)
            shader.when(wanted:gt(0), function() for _ = 1, 60 do z:set(shader.sin(z.yx * 3) + z) end end)
            return shader.vec4(z, 0, 1)
        end })"#,
    );
    let peak_kib = |frames: &str| {
        let mut command = jess(&project.path(""));
        let mut child = command
            .args(["render", "heavy.jsl", "--size", "4x4", "--frames", frames, "-o", "out.png"])
            .spawn()
            .unwrap();
        let mut peak = 0;
        while child.try_wait().unwrap().is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let line =
                status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse().ok());
            peak = peak.max(line.unwrap_or(0u64));
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        assert!(child.wait().unwrap().success());
        peak
    };
    let (few, many) = (peak_kib("20"), peak_kib("400"));
    assert!(few > 0 && many < few + 20 * 1024, "{few} KiB after 20 frames, and {many} KiB after 400");
}

#[test]
fn each_pixel_gets_the_size_of_the_mip_that_it_asks_for() {
    let Some(mut rig) = Rig::new() else { return };
    let body = r#"local t = graph:target("t", { size = { 21, 5 }, mips = 4 })
        graph:fullscreen("fill", { color = t:mip(0), fragment = function() return shader.vec4(1) end })
        graph:fullscreen("sizes", { size = { 4, 1 }, fragment = function()
            return shader.vec4(t:size(shader.int(shader.fragCoord.x)), 0, 1)
        end })"#;
    let sizes = rig.capture(&["sizes"]).load(&format!("{body} {SHOW}")).draw().captured(0);
    assert_eq!(
        Vec::from_iter(sizes.values().map(|[x, y, ..]| [x, y])),
        [[21.0, 5.0], [10.0, 2.0], [5.0, 1.0], [2.0, 1.0]]
    );
}

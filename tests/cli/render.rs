//! `render` and `profile`.

use super::{json, run};
use crate::support::Project;

fn project() -> Option<Project> {
    crate::gpu::device::gpu().map(|_| super::project())
}

fn shader(project: &Project, name: &str, value: &str) {
    let text = format!(
        "local shader = jess.shader return shader.program({{ fragment = function(pixel) return {value} end }})"
    );
    project.write(name, text);
}

fn picture(project: &Project, name: &str) -> image::RgbaImage {
    image::open(project.path(name)).unwrap().into_rgba8()
}

#[test]
fn a_png_is_srgb_and_upright() {
    let Some(project) = project() else { return };
    shader(&project, "my shaders/ü.jsl", "shader.vec4(shader.step(0.5, pixel.uv), 0.5, 1)");
    assert_eq!(run(&project, "render my~shaders/ü.jsl -o new~folder/é.png --size 63x4").succeeds(), "");
    let picture = picture(&project, "new folder/é.png");
    assert_eq!(picture.dimensions(), (63, 4));
    for (x, y, red, green) in [(0, 0, 0, 0), (62, 0, 255, 0), (0, 3, 0, 255)] {
        let [r, g, b, a] = picture[(x, y)].0;
        assert!([r, g, a] == [red, green, 255] && b.abs_diff(188) <= 1, "{x},{y} is {r} {g} {b} {a}");
    }
}

#[test]
fn any_target_can_be_captured_as_a_shader_would_load_it() {
    let Some(project) = project() else { return };
    let render = |flags: &str| run(&project, &format!("render chain.jsl --size 4x4 {flags}")).succeeds();
    assert_eq!(render("--pixel 0,0 --pixel 3,3 --set tint=1,0,1"), "1 0 1 1\n1 0 1 1\n");
    assert_eq!(render("--pixel 0,0 --set dim=true"), "0 0 0 1\n");
    assert_eq!(render("--pixel 0,0 --target unused"), "16777217 0 0 1\n");
    assert_eq!(render("--pixel 0,0 --target first --set tint=-2,0.5,100 -o first.exr"), "-2 0.5 100 1\n");
    assert_eq!(image::open(project.path("first.exr")).unwrap().into_rgba32f()[(3, 3)].0, [-2.0, 0.5, 100.0, 1.0]);
}

#[test]
fn views_depth_and_buffers_can_be_captured() {
    let Some(project) = project() else { return };
    let text = r#"local shader = jess.shader
return require("@jess/render").technique("views", function(graph)
	local function fill(value) return function() return shader.vec4(value) end end
	local sum = graph:target("sum", { mips = 2 })
	graph:fullscreen("one", { color = sum:mip(0), depth = graph:depthTarget("depth", { clear = 0.5 }), depthCompare = "never", fragment = fill(1) })
	graph:fullscreen("two", { color = sum:mip(0), blend = "add", fragment = fill(2) })
	graph:fullscreen("small", { color = sum:mip(1), fragment = fill(7) })
	local counts = graph:buffer("counts", { element = shader.uint, count = 3 })
	graph:compute("count", { over = counts, workgroup = { 4, 1, 1 }, run = function(id) counts:store(id.x, id.x * 5) end })
	graph:fullscreen("show", { color = graph.output, fragment = fill(0) })
end)"#;
    project.write("views.jsl", text);
    let render = |flags: &str| run(&project, &format!("render views.jsl --size 4x4 --target {flags}"));
    assert_eq!(render("sum:mip(1) --pixel 1,1").succeeds(), "7 7 7 7\n");
    assert_eq!(render("sum:mip(0):after(one) --pixel 1,1").succeeds(), "0 0 0 0\n");
    assert_eq!(render("depth --pixel 1,1").succeeds(), "0.5\n");
    assert_eq!(render("counts --pixel 2,0 -o counts.bin").succeeds(), "10\n");
    assert_eq!(std::fs::read(project.path("counts.bin")).unwrap(), [0u32, 5, 10].map(u32::to_le_bytes).concat());
    render("counts -o counts.png").fails(1, "a buffer is not a picture");
}

#[test]
fn the_clock_is_fixed_and_a_pattern_writes_every_frame() {
    let Some(project) = project() else { return };
    shader(
        &project,
        "clock.jsl",
        "shader.vec4(shader.round((shader.time + 1) * 60) / 2, shader.float(shader.frameIndex) / 2, 0, 1)",
    );
    let last =
        run(&project, "render clock.jsl --size 1x1 --time -1 --frames 3 -o 100%/f%04d.png --pixel 0,0").succeeds();
    assert_eq!(last, "1 1 0 1\n");
    let [first, second, third] =
        ["0000", "0001", "0002"].map(|n| picture(&project, &format!("100%/f{n}.png"))[(0, 0)].0);
    assert!(first == [0, 0, 0, 255] && second[0].abs_diff(188) <= 1 && third == [255, 255, 0, 255]);
    assert_eq!(std::fs::read_dir(project.path("100%")).unwrap().count(), 3);
}

#[test]
fn the_camera_flags_place_the_camera() {
    let Some(project) = project() else { return };
    let at = "shader.cameraPosition - shader.vec3(-3, 2, 5)";
    shader(
        &project,
        "camera.jsl",
        &format!(
            "shader.vec4(shader.round(shader.length({at}) * 100), shader.round(shader.projection[1].y * 100) / 100, shader.view[0].x, 1)"
        ),
    );
    let flags = "--eye -3,2,5 --look-at -3,2,-1 --fov 90";
    assert_eq!(run(&project, &format!("render camera.jsl --size 2x2 --pixel 0,0 {flags}")).succeeds(), "0 1 1 1\n");
}

#[test]
fn a_failure_leaves_the_old_picture() {
    let Some(project) = project() else { return };
    project.write("old.png", "old");
    for (flags, text) in [
        ("my~shaders/bröken.jsl", "bröken.jsl:3:38"),
        ("chain.jsl --target frist", r#"did you mean "first"?"#),
        ("chain.jsl --size 4x4 --pixel 4,0", "pixel 4,0 is outside 4x4"),
        ("chain.jsl --size 100000x1", "100000"),
        ("chain.jsl --scene missing.glb", "missing.glb"),
        ("chain.jsl --animation walk", "walk"),
        ("chain.jsl --camera main", "main"),
        ("chain.jsl --fov 200", "200"),
    ] {
        run(&project, &format!("render -o old.png {flags}")).fails(1, text);
    }
    assert_eq!(std::fs::read(project.path("old.png")).unwrap(), b"old");
    run(&project, "render chain.jsl -o chain.jsl").fails(1, "must end in .png or .exr");
    run(&project, "render chain.jsl --size 4x4 -o old.png/new.png").fails(1, "cannot write old.png/new.png");
}

#[test]
fn stats_count_compiles_hits_and_memory() {
    let Some(project) = project() else { return };
    let stats = |flags: &str| {
        run(&project, &format!("render chain.jsl --size 8x8 --stats stats.json {flags}")).succeeds();
        json(&std::fs::read_to_string(project.path("stats.json")).unwrap())
    };
    let plain = stats("--plain --frames 420");
    let counts = ["compiles", "cacheHits", "pipelinesBuilt", "transientBytes", "transientBytesUnaliased"];
    assert_eq!(counts.map(|key| &plain[key]), [1, 419, 2, 512, 512]);
    assert_eq!([&plain["passes"][0]["name"], &plain["passes"][1]["name"]], ["first", "show"]);
    assert!(plain["passes"][0]["cpuMs"].is_f64() && plain["passes"][0].get("gpuMs").is_some());
    assert_eq!(stats("--compute off")["transientBytes"], 0);
}

#[test]
fn profile_names_fused_passes() {
    let Some(project) = project() else { return };
    let table = run(&project, "profile chain.jsl --size 8x8").succeeds();
    assert!(table.starts_with("chain at 8x8 on ") && table.contains("medians of 30 frames"), "{table}");
    assert!(table.lines().any(|line| line.starts_with("show ") && line.contains("includes first")), "{table}");
}

#[test]
fn compute_can_be_forced_on_or_off_for_the_same_picture() {
    let Some(project) = project() else { return };
    project.write("half.jsl", super::CHAIN.replace(r#""first", {"#, r#""first", { scale = 0.5,"#));
    // `wgsl` plans for any device, and not every one can store to the output's BGRA twin.
    for (when, compute_passes) in [("on", 1), ("off", 0)] {
        let wgsl = run(&project, &format!("wgsl half.jsl --optimized --compute {when}")).succeeds();
        assert_eq!(wgsl.matches("@compute").count(), compute_passes);
        run(&project, &format!("render half.jsl --size 8x8 -o {when}.png --compute {when}")).succeeds();
        // Linear 0.5 is 187.52 in sRGB, which a driver's own encoding may round either way.
        assert!(
            picture(&project, &format!("{when}.png")).pixels().all(|pixel| matches!(pixel.0, [255, 187 | 188, 0, 255]))
        );
    }
}

#[test]
fn a_built_file_gives_the_same_pixels_as_its_script() {
    let Some(project) = project() else { return };
    for (technique, settings) in [("chain.jsl", "--set tint=0.2,0.4,0.6"), ("@jess/techniques/standard", "")] {
        run(&project, &format!("build {technique} {settings} -o built.jess")).succeeds();
        run(&project, &format!("render {technique} {settings} --size 64x64 --compute off -o script.png")).succeeds();
        run(&project, "render built.jess --size 64x64 -o built.png").succeeds();
        assert!(picture(&project, "script.png") == picture(&project, "built.png"), "{technique}");
    }
    run(&project, "render built.jess --target depth -o depth.png").fails(1, "a built file keeps only its output");
}

#[test]
fn a_script_that_runs_while_the_device_opens_runs_once_and_knows_the_device() {
    let Some(project) = project() else { return };
    let text = r#"return require("@jess/render").technique("asks", function(graph)
	print("timestamps:", graph:supports("timestamp-query"))
	assert(not graph:option("fails", false), "it was told to fail")
	graph:fullscreen("show", { color = graph.output, fragment = function() return jess.shader.vec4(1) end })
end)"#;
    project.write("asks.jsl", text);
    let has_timestamps = jess::gpu::Gpu::open().unwrap().capabilities().features.contains("timestamp-query");
    for (fails, status) in [(false, 0), (true, 1)] {
        let ran = run(&project, &format!("render asks.jsl --size 4x4 --pixel 0,0 --set fails={fails}"));
        let printed: Vec<_> = ran.stderr.lines().filter_map(|line| line.strip_prefix("timestamps:")).collect();
        assert_eq!((ran.status, printed.concat().trim()), (status, &*has_timestamps.to_string()), "{}", ran.stderr);
    }
}

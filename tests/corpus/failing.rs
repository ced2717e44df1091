//! A test fails when its picture is wrong in a way that eight bits hide, and never passes with nothing tested.

use std::fs;

use super::{RED, repository, units, without_gpu};
use crate::gpu::device::gpu;
use crate::support::{Project, Ran, jess};

/// Writes `hdr.jsl`, which keeps a target of this format and colour as the golden `light`.
fn write_target(project: &Project, format: &str, color: &str) {
    let body = format!(
        "local shader = jess.shader
        test.golden(test.render(function(graph)
            local color = graph:target('hdr', {{ format = '{format}' }})
            graph:fullscreen('fill', {{ color = color, keep = true, fragment = function() return {color} end }})
            graph:fullscreen('show', {{ color = graph.output, fragment = function() return shader.vec4(1) end }})
        end, {{ target = 'hdr' }}), 'light')"
    );
    project.write("hdr.jsl", units(&[("light", &body)]));
}

fn grey(project: &Project, level: f32) {
    write_target(project, "Rgba16Float", &format!("shader.vec4(shader.vec3({level}), 1)"));
}

/// A program whose colour is this Float, in which `x` runs from 0 to 1 across the picture.
fn program(value: &str) -> String {
    format!(
        "local shader = jess.shader\nreturn shader.program({{ fragment = function(pixel) local x = pixel.uv.x\n\
         return shader.vec4(shader.vec3({value}), 1) end }})"
    )
}

#[test]
fn a_change_that_a_png_would_clamp_fails() {
    let Some(_) = gpu() else { return };
    for (format, golden, rounded, changed) in [
        ("Rgba16Float", "shader.vec4(2, 0, 0, 1)", "shader.vec4(2.01, 0, 0, 1)", "shader.vec4(2.1, 0, 0, 1)"),
        ("Rgba32Float", "shader.vec4(1e6)", "shader.vec4(1.005e6)", "shader.vec4(1e6, 1e6, 1e6, 2e6)"),
        ("R16Float", "shader.float(-0.5)", "shader.float(-0.502)", "shader.float(-0.6)"),
        ("R32Uint", "shader.uint(100000)", "shader.uint(100000)", "shader.uint(100010)"),
    ] {
        let project = Project::new();
        write_target(&project, format, golden);
        assert!(project.jess(&["test", "--bless"]).succeeds().contains("wrote   hdr.light.exr"));
        write_target(&project, format, changed);
        project.jess(&["test"]).fails(1, "the picture differs from hdr.light.exr in 4096 of 4096 pixels");
        assert!(project.path("hdr.light.actual.exr").exists());
        write_target(&project, format, rounded);
        project.jess(&["test"]).succeeds();
        assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 2, "the failure's pictures are removed");
    }
}

#[test]
fn a_png_golden_fails_once_its_picture_passes_1_and_is_blessed_into_an_exr() {
    let Some(_) = gpu() else { return };
    let project = Project::new();
    grey(&project, 1.0);
    assert!(project.jess(&["test", "--bless"]).succeeds().contains("wrote   hdr.light.png"));
    grey(&project, 2000.0);
    project.jess(&["test"]).fails(1, "[2000.0, 2000.0, 2000.0, 1.0] for [1.0, 1.0, 1.0, 1.0]");
    assert!(project.jess(&["test", "--bless"]).succeeds().contains("removed hdr.light.png"));
    assert_eq!(image::open(project.path("hdr.light.exr")).unwrap().into_rgba32f()[(0, 0)].0, [2e3, 2e3, 2e3, 1.0]);
    grey(&project, 1.0);
    project.jess(&["test"]).fails(1, "differs from hdr.light.exr");
}

#[test]
fn a_released_png_of_an_hdr_target_compares_with_a_warning_until_it_is_blessed() {
    let Some(_) = gpu() else { return };
    let project = Project::new();
    let released = fs::read(repository().join("tests/corpus/released/hdr.light.png")).unwrap();
    project.write("hdr.light.png", &released);
    grey(&project, 0.5);
    project.jess(&["test"]).fails(1, "differs from hdr.light.png");
    grey(&project, 2.0);
    project.jess(&["test", "--adopt"]).fails(0, "warning: hdr.light.png cannot show a change above 1");

    project.jess(&["test", "--bless"]).succeeds();
    assert_eq!(fs::read(project.path("hdr.light.png")).unwrap(), released);
    grey(&project, 2000.0);
    project.jess(&["test"]).fails(1, "differs from hdr.light.exr");
}

#[test]
fn a_golden_keeps_alpha() {
    let Some(_) = gpu() else { return };
    let project = Project::new();
    project.write("red.jsl", RED.replace("0, 1)", "0, 0.2)"));
    project.jess(&["test", "--add", "png"]).succeeds();
    assert_eq!(image::open(project.path("red.png")).unwrap().into_rgba8()[(0, 0)].0, [255, 0, 0, 51]);
    project.write("red.jsl", RED);
    project.jess(&["test"]).fails(1, "[255, 0, 0, 255] for [255, 0, 0, 51]");
}

#[test]
fn a_nan_or_infinity_in_the_output_fails_at_its_expression() {
    let Some(_) = gpu() else { return };
    let project = Project::new();
    project.write("case.jsl", program("shader.sqrt(0.5 - x)"));
    project.write("units.jsl", units(&[("drawn", "test.render(require('./case'), { plain = false })")]));
    let ran = project.jess(&["test", "--add", "png"]);
    assert!(ran.summary() == "0 passed, 2 failed" && ran.stderr.contains("`sqrt` makes a NaN"), "{ran:?}");
    ran.fails(1, "case.jsl:3:39 (case): the output has a NaN or infinity at pixel 32,0 of frame 1");
    assert!(!project.path("case.png").exists());

    for (value, place) in [("1 / shader.time", "0,0 of frame 1"), ("shader.sqrt(0.02 - shader.time)", "of frame 3")] {
        project.write("case.jsl", program(value));
        project.jess(&["test", "case.jsl"]).fails(1, place);
    }
}

#[test]
fn a_nan_is_found_in_an_output_that_is_stored_to() {
    let Some(_) = gpu() else { return };
    let project = Project::new();
    let technique = "local shader = jess.shader
    return jess.render.technique('t', function(graph)
        graph:compute('fill', { over = graph.output, run = function()
            graph.output:store(shader.globalId.xy, shader.vec4(shader.sqrt(shader.time - 1)))
        end })
    end)";
    project.write("case.jsl", technique);
    project.jess(&["test"]).fails(1, "the output has a NaN or infinity");
}

#[test]
fn a_large_value_and_a_nan_that_is_not_output_pass() {
    let Some(_) = gpu() else { return };
    let project = Project::new();
    project.write("large.jsl", program("x * 1e20"));
    project.write("unused.jsl", program("shader.select(x:lt(0.5), shader.sqrt(0.5 - x), 0)"));
    assert_eq!(project.jess(&["test"]).summary(), "2 passed, 0 failed");
}

#[test]
fn a_target_with_a_nan_is_no_golden() {
    let Some(_) = gpu() else { return };
    let project = Project::new();
    write_target(&project, "Rgba16Float", "shader.vec4(shader.sqrt(shader.time - 1))");
    project.jess(&["test", "--bless"]).fails(1, "the image has a NaN or infinity at pixel 0,0");
    assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 1);
}

#[test]
fn a_file_that_tests_nothing_does_not_pass() {
    let project = Project::new();
    let run = |text: &str| {
        project.write("case.jsl", text);
        without_gpu(&project, &[])
    };
    for text in ["", &RED.replacen("return ", "", 1), "local test = require('@jess/test')", "return nil"] {
        run(text).fails(1, "case.jsl:1:1 (case): this file returns nothing and declares no test");
    }
    assert_eq!(run("return { fragment = print }").summary(), "0 passed, 0 failed, 1 skipped");
    assert_eq!(run("require('@jess/test').equal(1, 1)").summary(), "1 passed, 0 failed");
    run(&units(&[("compared", "return 1 == 2")])).fails(1, "the test returns false");
    let unreached = units(&[("wrong", "error('no')")]) + "error('early') --~ error: early";
    assert!(run(&unreached).succeeds().contains("skipped case.jsl: wrong (the file's top level ends in an error)"));
}

#[test]
fn an_adapter_name_that_matches_nothing_fails_whatever_the_script_does() {
    let Some(_) = gpu() else { return };
    let project = Project::new();
    project.write("red.jsl", RED);
    let draw = "function() test.evaluate(function() return 1 end) end";
    let caught = format!("if not pcall({draw}) then test.skip('no GPU') end");
    let expected = format!("test.fails({draw}, 'adapter')");
    project
        .write("units.jsl", units(&[("drawn", &format!("({draw})()")), ("caught", &caught), ("expected", &expected)]));
    let ran = Ran::of(jess(&project.path("")).arg("test").env("WGPU_ADAPTER_NAME", "no such adapter").env_remove("CI"));
    assert_eq!(ran.summary(), "0 passed, 4 failed");
    ran.fails(1, "WGPU_ADAPTER_NAME");
}

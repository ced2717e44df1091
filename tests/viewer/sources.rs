//! Writing a tuned value into its script.

use std::os::unix::fs::PermissionsExt;

use jess::host::Host;
use jess::preset::write_default;

use super::desktop::eventually;
use super::driver::{Viewer, WITH_PANELS};
use super::parameters::FIRST_WRITE;
use super::presets::message;
use super::*;
use crate::gpu::device::gpu;
use crate::support::Project;

/// A technique that reads `value`, which the lines declare.
fn declaring(lines: &str) -> String {
    technique(&format!(
        "local color = require('@jess/color')\n{lines}\n\
         fill('fill', {{ color = graph.output }}, function() return shader.vec4(shader.length(value * 1)) end)"
    ))
}

/// Sets a name in a script and writes it to the source. It gives the file, or the refusal, which left the file alone.
fn written(script: &[u8], name: &str, value: &str) -> Result<Vec<u8>, String> {
    let project = Project::new();
    let path = project.write("main.jsl", script);
    let mut host = Host::load(&gpu().unwrap(), &path).unwrap();
    host.set(name, value).unwrap();
    let result = write_default(&host, name);
    let bytes = std::fs::read(&path).unwrap();
    match result {
        Ok(_) => host.reload().map(|()| bytes).map_err(|errors| panic!("{errors}")),
        Err(error) => Err(error.to_string()).inspect_err(|_| assert_eq!(bytes, script)),
    }
}

#[test]
fn the_button_writes_the_literal_and_the_setting_is_no_longer_changed() {
    let project = Project::new();
    let script = filled("--[[ größe ]] shader.parameter('level', 0.25, { min = 0, max = 1 }), 0.25 * 0, 0");
    let script = format!("\u{feff}{}", script.replace('\n', "\r\n"));
    let real = project.write("real/script.jsl", &script);
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink(&real, project.path("main.jsl")).unwrap();
    let Some(viewer) = Viewer::start(project, &format!("main.jsl {WITH_PANELS} --set level=1"), 1) else { return };
    viewer.expect("loaded");
    viewer.click(FIRST_WRITE);
    viewer.expect("loaded");
    assert_eq!(std::fs::read_to_string(&real).unwrap(), script.replace("'level', 0.25", "'level', 1"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert!(viewer.project.path("main.jsl").is_symlink());
    viewer.shows(RED);

    // Were it still set, the next default would not show.
    viewer.rests();
    std::fs::write(&real, script.replace("'level', 0.25", "'level', 0")).unwrap();
    viewer.shows(BLACK);
}

#[test]
fn the_button_refuses_a_file_that_has_changed() {
    let script = filled("if graph:option('lit', false) then 1 else 0, 0, 0");
    let Some(viewer) = Viewer::open(&script, &format!("{WITH_PANELS} --set lit=true")) else { return };
    let broken = format!("{script} local");
    viewer.save(&broken);
    viewer.expect("failed");
    viewer.click(FIRST_WRITE);
    viewer.click([350, message(&viewer)]);
    assert!(viewer.stderr().contains("cannot write \"lit\" to its source: the file has changed since it was loaded"));
    assert_eq!(std::fs::read_to_string(viewer.project.path("main.jsl")).unwrap(), broken);

    viewer.save(&script);
    viewer.expect("loaded");
    viewer.click(FIRST_WRITE);
    let text = || std::fs::read_to_string(viewer.project.path("main.jsl")).unwrap();
    eventually("the write", || (text() == script.replace("'lit', false", "'lit', true")).then_some(()));
}

#[test]
fn every_way_to_write_a_default_out_is_replaced() {
    let Some(_) = gpu() else { return };
    let parameters = [
        ("- 1_0.5e0 --[[ 3 ]], { min = -20 }", "0.1", "0.1 --[[ 3 ]], { min = -20 }"),
        ("2", "-123456792", "-123456792"),
        ("{ 1.0, 2; 3, }", "1,5,-3", "{ 1.0, 5; -3, }"),
        ("shader.vec3(\n1, -- red\n0.50, 0)", "0,0.5,0.25", "shader.vec3(\n0, -- red\n0.50, 0.25)"),
        ("shader.vec3(1)", "2", "shader.vec3(2)"),
        ("shader.vec2(1)", "1,0.3", "shader.vec2(1, 0.3)"),
        ("shader.vec4(shader.vec3(1, 2, 3), 4)", "1,2,0,0", "shader.vec4(shader.vec3(1, 2, 0), 0)"),
        ("color.hex('#F80')", "0,0.2159,1", "color.hex('#0080FF')"),
    ];
    let parameter = |default: &str| declaring(&format!("local value = shader.parameter('x', {default})"));
    let option = |default: &str| declaring(&format!("local value = 1 graph:option('x', {default})"));
    let whole = |default: &str| declaring(&format!("local value = shader.float(shader.parameter('x', {default}))"));
    let mut cases = parameters.map(|(old, value, new)| (parameter(old), value, parameter(new))).to_vec();
    cases.extend([
        (whole("shader.uint(0x10)"), "4294967295", whole("shader.uint(4294967295)")),
        (option("2, { 2, 4 }"), "4", option("4, { 2, 4 }")),
        (option("'low', { 'low', 'high' }"), "high", option("'high', { 'low', 'high' }")),
        (option("[[a]]"), "\") os.exit(\\\n", option(r#""\") os.exit(\\\u{a}""#)),
    ]);
    for (old, value, new) in cases {
        assert_eq!(written(old.as_bytes(), "x", value).map(|bytes| String::from_utf8(bytes).unwrap()), Ok(new));
    }
    let latin = |default| [b"-- gr\xf6\xdfe\n", parameter(default).as_bytes()].concat();
    assert_eq!(written(&latin("1"), "x", "2"), Ok(latin("2")));
}

#[test]
fn a_default_that_is_computed_or_shared_is_refused() {
    let Some(_) = gpu() else { return };
    let cases = [
        ("local value = shader.parameter('x', 1 / 2)", "x", "main.jsl:5:22 (main): cannot write \"x\" to its source"),
        ("local half = 0.5 local value = shader.parameter('x', half)", "x", "is computed"),
        ("local value = shader.parameter('x', math.sqrt(1))", "x", "is computed"),
        (
            "local function vec2(a, b) return { b, a } end local value = shader.parameter('x', vec2(1, 2))",
            "x",
            "is computed",
        ),
        ("local value = 1 graph:option('x', 2 ^ 3)", "x", "is computed"),
        ("local value = shader.parameter('x', color.hex('#fff'))", "x", "cannot give a channel below 0 or above 1"),
        (
            "local value = 0 for i = 1, 2 do value += shader.parameter(`x{i}`, 1) end",
            "x1",
            "the same call declares \"x2\"",
        ),
        ("local value = shader.parameter('x', 1)\n+ shader.parameter(\"x\", 1)", "x", "also declared on line 6"),
    ];
    for (lines, name, text) in cases {
        let refusal = written(declaring(lines).as_bytes(), name, "3").unwrap_err();
        assert!(refusal.contains(text), "{refusal}");
    }
    // The same words in another scope declare another parameter.
    let scoped =
        "local value = shader.parameter('x', 1) + graph:scope('a', function() return shader.parameter('x', 1) end)";
    assert_eq!(written(declaring(scoped).as_bytes(), "x", "3"), Ok(declaring(&scoped.replacen('1', "3", 1)).into()));
}

#[test]
fn a_built_in_a_built_file_and_a_read_only_file_are_refused() {
    let Some(gpu) = gpu() else { return };
    let project = Project::new();
    let script = project.write("main.jsl", declaring("local value = shader.parameter('ambient', 1)"));
    project.jess(&["build", "main.jsl", "-o", "main.jess"]).succeeds();
    std::fs::set_permissions(&script, PermissionsExt::from_mode(0o444)).unwrap();
    let cases = [
        ("@jess/techniques/standard".into(), "built into jess"),
        (project.path("main.jess"), "a built file keeps no source"),
        (script, "the file is read-only"),
    ];
    for (path, text) in cases {
        let mut host = Host::load(&gpu, path).unwrap();
        host.set("ambient", 0.5).unwrap();
        let refusal = write_default(&host, "ambient").unwrap_err().to_string();
        assert!(refusal.contains(text), "{refusal}");
    }
}

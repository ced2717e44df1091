//! `jess test --watch`. Each step names exactly the cases of the next round, so a round too many fails the step after it.

use std::fs;

use super::{RED, units};
use crate::cli::watch::{Watching, png, save};
use crate::gpu::device::gpu;
use crate::support::{Project, jess};

fn watch(project: &Project, arguments: &[&str]) -> Watching {
    Watching::start(jess(&project.path("")).args(["test", "--watch"]).args(arguments), "[watch] waiting")
}

/// Asserts which files the next round runs, and the totals after it. It gives all that was printed.
#[track_caller]
fn runs(watching: &Watching, files: &[&str], totals: &str) -> String {
    let lines = watching.round();
    let names = lines.iter().filter_map(|line| line.split_once("] ok      ").or_else(|| line.split_once("] FAILED  ")));
    let mut ran: Vec<_> = names.map(|(_, name)| name.split(':').next().unwrap()).collect();
    ran.dedup();
    assert!(ran == files && lines.iter().any(|line| line == totals), "expected {files:?} and {totals}: {lines:#?}");
    lines.join("\n")
}

fn requiring(module: &str) -> String {
    units(&[("is true", &format!("assert(require('{module}'))"))])
}

fn sampling(image: &str) -> String {
    format!(
        "return jess.render.technique('t', function(graph)
            local image = graph:image('image', './{image}')
            graph:fullscreen('show', {{ color = graph.output, fragment = function(p) return image:sample(p.uv) end }})
        end)"
    )
}

#[test]
fn a_module_reruns_the_cases_that_reach_it_and_the_total_counts_all() {
    let project = Project::new();
    project.write("a.jsl", requiring("./lib/outer"));
    project.write("b.jsl", requiring("./lib/inner"));
    project.write("c.jsl", requiring("./lib/not/yet"));
    project.write("lib/outer.luau", "return require('./inner')");
    project.write("lib/inner.luau", "return true");
    let watching = watch(&project, &[]);
    runs(&watching, &["a.jsl", "b.jsl", "c.jsl"], "2 passed, 1 failed");

    save(&project, "lib/inner.luau", "return false");
    let printed = runs(&watching, &["a.jsl", "b.jsl"], "0 passed, 3 failed");
    assert!(
        printed.starts_with("[watch] running 2 of 3 cases") && printed.contains("\n    c.jsl: is true"),
        "{printed}"
    );
    save(&project, "lib/outer.luau", "return true");
    runs(&watching, &["a.jsl"], "1 passed, 2 failed");
    // `a.jsl` no longer reaches it.
    save(&project, "lib/inner.luau", "return true");
    runs(&watching, &["b.jsl"], "2 passed, 1 failed");

    project.write(".staged/yet.luau", "return true");
    fs::rename(project.path(".staged"), project.path("lib/not")).unwrap();
    runs(&watching, &["c.jsl"], "3 passed, 0 failed");
    fs::remove_file(project.path("lib/inner.luau")).unwrap();
    runs(&watching, &["b.jsl"], "2 passed, 1 failed");
}

#[test]
fn cases_come_and_go() {
    let (project, passing) = (Project::new(), units(&[("passes", "")]));
    let watching = watch(&project, &[]);
    assert!(runs(&watching, &[], "0 passed, 0 failed").contains("there is no .jsl file in ."));
    save(&project, "a.jsl", &passing);
    runs(&watching, &["a.jsl"], "1 passed, 0 failed");

    project.write(".staged/deep/b.jsl", units(&[("fails", "error('no')")]));
    fs::rename(project.path(".staged"), project.path("new")).unwrap();
    runs(&watching, &["new/deep/b.jsl"], "1 passed, 1 failed");
    save(&project, "new/deep/C.JSL", &passing);
    runs(&watching, &["new/deep/C.JSL"], "2 passed, 1 failed");
    fs::rename(project.path("a.jsl"), project.path("z.jsl")).unwrap();
    runs(&watching, &["z.jsl"], "2 passed, 1 failed");
    fs::rename(project.path("new"), project.path(".gone")).unwrap();
    runs(&watching, &[], "1 passed, 0 failed");
}

#[test]
fn cases_run_again_when_their_project_or_its_aliases_change() {
    let project = Project::new();
    project.write("one/tests/alias.jsl", requiring("@lib/yes"));
    project.write("one/lib/yes.luau", "return true");
    project.write("two/tests/above.jsl", requiring("../yes"));
    project.write("two/yes.luau", "return true");
    let watching = watch(&project, &["one/tests", "two/tests"]);
    runs(&watching, &["one/tests/alias.jsl", "two/tests/above.jsl"], "0 passed, 2 failed");
    save(&project, "one/.luaurc", r#"{ "aliases": { "lib": "./lib" } }"#);
    runs(&watching, &["one/tests/alias.jsl"], "1 passed, 1 failed");
    save(&project, "one/.luaurc", "{}");
    runs(&watching, &["one/tests/alias.jsl"], "0 passed, 2 failed");
    fs::create_dir(project.path("two/.git")).unwrap();
    runs(&watching, &["two/tests/above.jsl"], "1 passed, 1 failed");
}

#[test]
fn images_extensions_scenes_and_buffers_rerun_their_cases() {
    let Some(_) = gpu() else { return };
    let project = Project::new();
    let render = |options: &str| units(&[("draws", &format!("test.render(require('./red'), {{ {options} }})"))]);
    project.write("red.luau", RED);
    project.write("image.jsl", sampling("image.png"));
    project.write("scene.jsl", render("scene = './scene.gltf'"));
    project.write("with.jsl", render("with = './extension.luau'"));
    let watching = watch(&project, &[]);
    runs(&watching, &["image.jsl", "scene.jsl", "with.jsl"], "0 passed, 3 failed");

    save(&project, "image.png", png([9, 9, 9]));
    runs(&watching, &["image.jsl"], "1 passed, 2 failed");
    save(&project, "extension.luau", "return jess.render.technique('extension', function() end)");
    runs(&watching, &["with.jsl"], "2 passed, 1 failed");
    let scene = r#"{
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] }
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "byteLength": 36, "uri": "scene.bin" }]
    }"#;
    save(&project, "scene.gltf", scene);
    assert!(runs(&watching, &["scene.jsl"], "2 passed, 1 failed").contains("scene.bin"));
    let corners = [0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    save(&project, "scene.bin", corners.map(f32::to_le_bytes).concat());
    runs(&watching, &["scene.jsl"], "3 passed, 0 failed");
    save(&project, "scene.bin", "short");
    runs(&watching, &["scene.jsl"], "2 passed, 1 failed");
    save(&project, "image.png", "damaged");
    runs(&watching, &["image.jsl"], "1 passed, 2 failed");
}

#[test]
fn a_golden_reruns_its_case_and_a_failures_pictures_and_reports_do_not() {
    let Some(_) = gpu() else { return };
    let project = Project::new();
    project.write("red.jsl", RED);
    project.write("green.jsl", RED.replace("1, 0, 0", "0, 1, 0"));
    project.jess(&["test", "--add", "png", "--size", "8x8"]).succeeds();
    let [red, green] = ["red.png", "green.png"].map(|name| fs::read(project.path(name)).unwrap());
    let watching = watch(&project, &["--report", "report", "--junit", "results.xml"]);
    let has_pictures = || fs::read_to_string(project.path("report/index.html")).unwrap().contains("<img");
    runs(&watching, &["green.jsl", "red.jsl"], "2 passed, 0 failed");

    save(&project, "red.png", green);
    runs(&watching, &["red.jsl"], "1 passed, 1 failed");
    save(&project, "red.old.png", &red);
    save(&project, "green.jsl", RED.replace("1, 0, 0", "0, 1, 0"));
    assert!(!runs(&watching, &["green.jsl"], "1 passed, 1 failed").contains("red.old.png") && has_pictures());
    save(&project, "red.png", red);
    assert!(runs(&watching, &["red.jsl"], "2 passed, 0 failed").contains("uses:\n    red.old.png") && !has_pictures());
    fs::remove_file(project.path("red.old.png")).unwrap();
    assert!(!runs(&watching, &[], "2 passed, 0 failed").contains("red.old.png"));
}

#[test]
fn blessing_reruns_only_a_case_that_samples_the_golden() {
    let Some(_) = gpu() else { return };
    let project = Project::new();
    project.write("source.jsl", RED);
    project.jess(&["test", "--add", "png,wgsl", "--size", "8x8"]).succeeds();
    project.write("copy.jsl", sampling("source.png"));
    project.write("other.jsl", units(&[("passes", "")]));
    let watching = watch(&project, &["--bless"]);
    runs(&watching, &["copy.jsl", "other.jsl", "source.jsl"], "3 passed, 0 failed");

    save(&project, "source.jsl", RED.replace("1, 0, 0", "0, 1, 0"));
    assert!(runs(&watching, &["source.jsl"], "3 passed, 0 failed").contains("wrote   source.png"));
    runs(&watching, &["copy.jsl"], "3 passed, 0 failed");
    save(&project, "other.jsl", units(&[("fails", "error('no')")]));
    runs(&watching, &["other.jsl"], "2 passed, 1 failed");
}

#[test]
fn cases_that_bless_each_others_textures_come_to_rest() {
    let Some(_) = gpu() else { return };
    let project = Project::new();
    project.write("a.jsl", RED);
    project.write("b.jsl", RED);
    project.jess(&["test", "--add", "png", "--size", "8x8"]).succeeds();
    project.write("a.jsl", sampling("b.png").replace("image:sample(p.uv)", "1 - image:sample(p.uv)"));
    project.write("b.jsl", sampling("a.png"));
    project.write("other.jsl", units(&[("passes", "")]));
    let watching = watch(&project, &["--bless", "--jobs", "1"]);
    runs(&watching, &["a.jsl", "b.jsl", "other.jsl"], "3 passed, 0 failed");
    assert!(runs(&watching, &["a.jsl", "b.jsl"], "3 passed, 0 failed").contains("wrote   a.png"));
    save(&project, "other.jsl", units(&[("fails", "error('no')")]));
    runs(&watching, &["other.jsl"], "2 passed, 1 failed");
}

#[test]
fn coverage_is_that_of_every_cases_latest_run() {
    let project = Project::new();
    let calling = |name: &str| units(&[("calls", &format!("require('./both').{name}()"))]);
    project.write("both.luau", "return {\na = function()\nreturn 1\nend,\nb = function()\nreturn 2\nend }");
    project.write("a.jsl", calling("a"));
    project.write("b.jsl", calling("b"));
    let watching = watch(&project, &["--coverage", "lcov.info"]);
    let hits = || {
        let lcov = fs::read_to_string(project.path("lcov.info")).unwrap();
        let record = lcov.split_once("SF:both.luau").unwrap().1;
        ["DA:3,", "DA:6,"].map(|line| record.split_once(line).unwrap().1.lines().next().unwrap().to_owned())
    };
    runs(&watching, &["a.jsl", "b.jsl"], "2 passed, 0 failed");
    assert_eq!(hits(), ["1", "1"]);
    save(&project, "b.jsl", calling("a"));
    runs(&watching, &["b.jsl"], "2 passed, 0 failed");
    assert_eq!(hits(), ["2", "0"]);
}

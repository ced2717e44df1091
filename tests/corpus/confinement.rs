//! What a case names stays in its project, unless `--allow-read` widens that.

use std::fs;

use super::{RED, repository, units};
use crate::gpu::device::gpu;
use crate::support::Project;

const SLOT: &str = "local slot = jess.shader.texture('slot')
return jess.shader.program({ fragment = function(pixel) return slot:sample(pixel.uv) end })";

/// A project in `inside`, with an image, a model and an extension in `outside` and in `inside/data`.
fn two_folders() -> Project {
    let project = Project::new();
    project.write("inside/.luaurc", "{}");
    project.write("inside/tests/slot.luau", SLOT);
    project.write("inside/tests/red.luau", RED);
    let read = |path| fs::read(repository().join(path)).unwrap();
    for folder in ["outside", "inside/data"] {
        project.write(&format!("{folder}/image.png"), read("examples/bricks.png"));
        project.write(&format!("{folder}/model.gltf"), read("tests/lua/techniques/swatches.gltf"));
        project.write(&format!("{folder}/extension.luau"), "return jess.render.technique('extension', function() end)");
    }
    project
}

/// Cases that each name one file in a folder.
fn cases(folder: &str) -> Vec<String> {
    let technique = format!(
        "jess.render.technique('t', function(graph)
            local image = graph:image('image', '{folder}/image.png')
            graph:fullscreen('a', {{ color = graph.output, fragment = function(p) return image:sample(p.uv) end }})
        end)"
    );
    let bodies = [
        format!("test.render({technique})"),
        format!("test.build({technique})"),
        format!("require('{folder}/extension')"),
        format!("test.render(require('./slot'), {{ set = {{ slot = '{folder}/image.png' }} }})"),
        format!("test.render(require('./red'), {{ scene = '{folder}/model.gltf' }})"),
        format!("test.build(require('./red'), {{ with = '{folder}/extension.luau' }})"),
    ];
    bodies.iter().map(|body| units(&[("reads", body)])).chain([format!("return {technique}")]).collect()
}

#[test]
fn a_file_outside_the_project_needs_allow_read() {
    let Some(_) = gpu() else { return };
    let project = two_folders();
    for case in cases("../../outside") {
        project.write("inside/tests/case.jsl", &case);
        project.jess(&["test"]).fails(1, "is outside the project");
        project.jess(&["test", "--allow-read", "outside"]).succeeds();
    }
}

#[test]
fn the_project_and_its_aliases_need_nothing() {
    let Some(_) = gpu() else { return };
    let project = two_folders();
    project.write("inside/.luaurc", r#"{ "aliases": { "shared": "../outside" } }"#);
    for (index, case) in cases("../data").iter().chain(&cases("../../outside")).enumerate() {
        project.write(&format!("inside/tests/{index}.jsl"), case);
    }
    let ran = project.jess(&["test"]);
    assert_eq!(ran.summary(), "14 passed, 0 failed", "{}", ran.stderr);
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_out() {
    let Some(_) = gpu() else { return };
    let project = two_folders();
    let link = |name: &str, to: &str| std::os::unix::fs::symlink(project.path(to), project.path(name)).unwrap();
    link("inside/linked", "outside");
    for case in cases("../linked") {
        project.write("inside/tests/case.jsl", &case);
        project.jess(&["test", "inside"]).fails(1, "is outside the project");
    }

    // A golden's diff would show the file.
    project.write("inside/tests/case.jsl", RED);
    project.write("outside/notes", "# jess golden\nprivate");
    link("inside/tests/case.graph", "outside/notes");
    let ran = project.jess(&["test", "inside"]);
    assert!(!ran.stderr.contains("private"), "{ran:?}");
    ran.fails(1, "case.graph: it is outside the project");

    // So would the syntax error of a case that only the search has named.
    link("inside/found.jsl", "outside/notes");
    project.jess(&["test", "inside"]).fails(1, "found.jsl: it is outside the project");
}

//! `jess test` replaces and removes only files that it wrote, and goldens from jess 0.1 keep working.

use std::fs;

use super::{RED, repository, snapshot, units, without_gpu};
use crate::gpu::device::gpu;
use crate::support::Project;

const HAND_WRITTEN: &str = "@fragment fn main() -> @location(0) vec4f { return vec4f(1); }\n";

/// The goldens in `released/`, which jess 0.1 wrote with no mark. They must never be adopted or blessed there.
const RELEASED: [&str; 4] = ["red.wgsl", "red.graph", "red.png", "units.small.png"];

fn texture() -> Vec<u8> {
    fs::read(repository().join("examples/bricks.png")).unwrap()
}

/// A project with the two released cases, and some of their goldens.
fn released(goldens: &[&str]) -> Project {
    let project = Project::new();
    for name in goldens.iter().chain(&["red.jsl", "units.jsl"]) {
        project.write(name, fs::read(repository().join("tests/corpus/released").join(name)).unwrap());
    }
    project
}

fn turn_green(project: &Project) {
    let text = fs::read_to_string(project.path("red.jsl")).unwrap();
    project.write("red.jsl", text.replace("1, 0, 0", "0, 1, 0"));
}

#[test]
fn the_users_files_beside_a_case_are_no_goldens() {
    let Some(_) = gpu() else { return };
    let project = Project::new();
    project.write("rock.jsl", RED);
    project.write("rock.png", texture());
    project.write("rock.wgsl", HAND_WRITTEN);
    project.write("rock.graph", "digraph { a -> b }");
    let before = snapshot(&project);
    for flags in [&["test"][..], &["test", "--bless"], &["test", "--adopt", "--bless"]] {
        let stdout = project.jess(flags).succeeds();
        for name in ["rock.png", "rock.wgsl", "rock.graph"] {
            assert!(stdout.contains(&format!("ignored {name} (")), "{stdout}");
        }
    }
    project.jess(&["test", "--add", "png,wgsl,graph"]).fails(1, "cannot add the golden rock.png");
    assert!(snapshot(&project) == before);
}

#[test]
fn a_picture_from_jess_render_is_no_golden() {
    let Some(_) = gpu() else { return };
    for flags in [&[][..], &["--alpha"]] {
        let project = released(&[]);
        project.jess(&[&["render", "red.jsl", "--size", "256x144", "-o", "red.png"], flags].concat()).succeeds();
        turn_green(&project);
        let before = snapshot(&project);
        assert!(project.jess(&["test", "red.jsl", "--adopt", "--bless"]).succeeds().contains("ignored red.png"));
        assert!(snapshot(&project) == before);
    }
}

#[test]
fn a_texture_that_only_looks_like_a_released_golden_is_neither_adopted_nor_blessed() {
    let Some(_) = gpu() else { return };
    let project = released(&[]);
    image::RgbaImage::from_pixel(16, 16, image::Rgba([9, 9, 200, 255])).save(project.path("red.png")).unwrap();
    project.write("units.small.png", texture());
    let before = snapshot(&project);
    let ran = project.jess(&["test", "--adopt", "--bless"]);
    assert!(ran.stderr.contains("--bless leaves units.small.png alone"), "{ran:?}");
    ran.fails(1, "--bless leaves red.png alone");
    let after = snapshot(&project);
    assert!(before.iter().all(|(name, bytes)| after[name] == *bytes));
}

#[test]
fn released_goldens_still_compare_but_are_not_blessed() {
    let Some(_) = gpu() else { return };
    let project = released(&["red.graph", "red.png", "units.small.png"]);
    let stdout = project.jess(&["test"]).succeeds();
    assert!(!stdout.contains("ignored"), "{stdout}");

    let project = released(&RELEASED);
    project.write("red.graph", fs::read_to_string(project.path("red.graph")).unwrap().replace("writes", "reads"));
    turn_green(&project);
    let before = snapshot(&project);
    let ran = project.jess(&["test", "--bless"]);
    for name in RELEASED {
        assert!(ran.status == 1 && ran.stderr.contains(&format!("differs from {name}")), "{ran:?}");
        assert_eq!(fs::read(project.path(name)).unwrap(), before[name]);
    }
    assert!(ran.stderr.contains("run again with --adopt"), "{ran:?}");
}

#[test]
fn adopting_adds_only_the_mark_and_lets_bless_work() {
    let Some(_) = gpu() else { return };
    let project = released(&RELEASED);
    turn_green(&project);
    let before = snapshot(&project);
    let ran = project.jess(&["test", "--adopt"]);
    assert_eq!(ran.summary(), "0 passed, 2 failed", "adopting does not bless");
    let after = snapshot(&project);
    for name in RELEASED {
        assert!(ran.stdout.contains(&format!("adopted {name}")), "{ran:?}");
        if name.ends_with(".png") {
            let [before, after] = [&before, &after].map(|files| image::load_from_memory(&files[name]).unwrap());
            assert!(before == after);
        } else {
            let (mark, text) = std::str::from_utf8(&after[name]).unwrap().split_once('\n').unwrap();
            assert!(mark.contains("jess golden") && text.as_bytes() == before[name], "{name}");
        }
    }
    assert!(!project.jess(&["test", "--adopt", "--bless"]).succeeds().contains("adopted"));
    project.jess(&["test"]).succeeds();
}

#[test]
fn a_failure_neither_replaces_nor_removes_a_users_picture() {
    let Some(_) = gpu() else { return };
    let project = released(&["red.png"]);
    for name in ["red.actual.png", "red.diff.png", "red.plain.actual.png", "red.actual.exr"] {
        project.write(name, texture());
    }
    let before = snapshot(&project);
    project.jess(&["test", "red.jsl"]).succeeds();
    assert!(snapshot(&project) == before);

    turn_green(&project);
    let before = snapshot(&project);
    let ran = project.jess(&["test", "red.jsl"]);
    assert!(ran.stderr.contains("cannot replace red.actual.png"), "{ran:?}");
    ran.fails(1, "the picture differs from red.png");
    assert!(snapshot(&project) == before);
}

#[cfg(unix)]
#[test]
fn no_link_is_written_through_or_replaced() {
    let Some(_) = gpu() else { return };
    let project = released(&[]);
    project.jess(&["test", "--bless", "--add", "png,wgsl"]).succeeds();
    let link = |name: &str, to: &str| std::os::unix::fs::symlink(to, project.path(name)).unwrap();
    for name in ["red.png", "red.wgsl", "units.small.png"] {
        fs::rename(project.path(name), project.path(&format!("kept {name}"))).unwrap();
        link(name, &format!("kept {name}"));
    }
    for name in ["red.actual.png", "red.diff.png", "units.small.actual.png", "units.small.diff.png"] {
        link(name, "kept red.png");
    }
    project.jess(&["test"]).succeeds();

    turn_green(&project);
    link("red.graph", "nowhere");
    let before = snapshot(&project);
    project.jess(&["test", "--adopt", "--bless", "--add", "graph"]).fails(1, "red.wgsl is a link");
    assert!(snapshot(&project) == before);
}

#[test]
fn two_pictures_cannot_be_blessed_as_one_golden() {
    let Some(_) = gpu() else { return };
    let project = released(&[]);
    let golden = |width| format!("test.golden(test.render(require('./red'), {{ size = {{ {width}, 8 }} }}), 'same')");
    project.write("units.jsl", units(&[("first", &golden(8)), ("equal", &golden(8)), ("other", &golden(9))]));
    let ran = project.jess(&["test", "units.jsl", "--bless"]);
    assert_eq!(ran.summary(), "2 passed, 1 failed");
    ran.fails(1, "give this one another name");
}

#[test]
fn the_junit_report_replaces_only_a_report() {
    let project = released(&["red.wgsl", "red.graph", "red.png"]);
    project.write("model.gltf", "{}");
    project.write("helper.luau", "return {}");
    project.write("model.data", "the model's buffer");
    let before = snapshot(&project);
    // The first is what a shell makes of `--junit *.jsl`.
    for name in ["red.jsl", "units.jsl", "helper.luau", "model.gltf", "model.data", "red.png", "red.wgsl", "red.graph"]
    {
        without_gpu(&project, &["--junit", name, "units.jsl"]).fails(1, name);
    }
    assert!(snapshot(&project) == before);
    for _ in 0..2 {
        without_gpu(&project, &["--junit", "report.xml", "units.jsl"]).succeeds();
    }
}

#[test]
fn a_failed_jess_new_leaves_only_what_was_there() {
    for obstacle in ["tests", ".vscode", ".jess/effects"] {
        let project = Project::new();
        project.write(obstacle, "a file where a folder is needed");
        project.write(".luaurc", "mine");
        fs::create_dir(project.path("empty")).unwrap();
        let before = snapshot(&project);
        for folder in [".", "empty/new/../.."] {
            let ran = project.jess(&["new", folder]);
            assert_eq!(ran.stdout, "");
            ran.fails(1, "cannot write");
            assert_eq!(snapshot(&project), before);
        }
    }
}

//! The Scene panel, and the fly camera.

use glam::Vec3;

use super::desktop::eventually;
use super::driver::{Viewer, WITH_PANELS};
use super::*;
use crate::support::Project;

/// The check box and the name in a row of the tree.
fn row(number: u32) -> [[u32; 2]; 2] {
    [338, 390].map(|x| [x, 144 + 21 * number])
}

/// A scene of the node `both`, whose children `left` and `right` each draw a triangle.
fn two_triangles() -> Project {
    let project = Project::new();
    project.write("main.jsl", silhouettes("1, 0, 0"));
    super::input::write_triangle(&project);
    let mut file: serde_json::Value =
        serde_json::from_slice(&std::fs::read(project.path("triangle.gltf")).unwrap()).unwrap();
    file["nodes"] = serde_json::json!([
        { "name": "both", "children": [1, 2] },
        { "name": "left", "mesh": 0, "translation": [-2, 0, 0] },
        { "name": "right", "mesh": 0, "translation": [1, 0, 0] },
    ]);
    file.as_object_mut().unwrap().remove("animations");
    project.write("two.gltf", file.to_string());
    project
}

#[test]
fn the_tree_selects_and_hides_nodes_with_their_descendants() {
    let Some(viewer) = Viewer::start(two_triangles(), &format!("main.jsl {WITH_PANELS} --scene two.gltf"), 1) else {
        return;
    };
    let shows = |expected: [Option<[u8; 3]>; 2]| {
        viewer.until(&format!("{expected:?}"), |picture| {
            let has = |color, is_left| picture.find(color).iter().any(|&[x, _]| x < 320 && (x < 160) == is_left);
            [true, false].map(|is_left| [RED, GREEN].into_iter().find(|&color| has(color, is_left))) == expected
        });
    };
    shows([Some(RED); 2]);
    viewer.press("6");
    viewer.copies("--eye");
    let [[both_box, both], [left_box, _], [_, right]] = [0, 1, 2].map(row);
    viewer.click(right);
    shows([Some(RED), Some(GREEN)]);
    viewer.click(both);
    shows([Some(GREEN); 2]);
    viewer.click(left_box);
    shows([None, Some(GREEN)]);
    assert!(viewer.copies("--hide").ends_with("--select=left --select=right --hide=left"));
    viewer.click(both_box);
    shows([None; 2]);

    // What is hidden stays so when the model is saved.
    viewer.click(both_box);
    let moved = std::fs::read_to_string(viewer.project.path("two.gltf")).unwrap().replace("[1,0,0]}", "[1,0.5,0]}");
    viewer.project.write("two.gltf", moved);
    viewer.rests();
    shows([None, Some(GREEN)]);
}

#[test]
fn the_fly_camera_moves_with_keys_and_turns_about_the_eye() {
    let flags = format!("{WITH_PANELS} --eye 0,1,5 --look-at 0,1,0");
    let Some(viewer) = Viewer::open(&silhouettes("1, 0, 0"), &flags) else { return };
    let camera = || {
        let copied = viewer.copies("--eye");
        let words: Vec<_> = copied.split(' ').collect();
        [words[1], words[3]]
            .map(|word| Vec3::from_slice(&word.split(',').map(|it| it.parse().unwrap()).collect::<Vec<_>>()))
    };
    viewer.press("6 c");
    viewer.rests();
    let mut before = camera();
    for (key, way) in [("w", Vec3::NEG_Z), ("s", Vec3::Z), ("d", Vec3::X), ("e", Vec3::Y)] {
        viewer.press(key);
        viewer.rests();
        let after = camera();
        let [eye_move, target_move] = [0, 1].map(|point| after[point] - before[point]);
        assert!(eye_move.normalize().dot(way) > 0.999 && eye_move.abs_diff_eq(target_move, 1e-4), "{key}: {eye_move}");
        before = after;
    }
    assert!(!viewer.project.path("screenshot-001.png").exists());

    viewer.drag(1, [[100, 100], [160, 100]], |_| true);
    let [eye, _] =
        eventually("a look to the right", || Some(camera()).filter(|[_, target]| target.x > before[1].x + 0.1));
    assert!(eye.abs_diff_eq(before[0], 1e-3), "{eye}");
    viewer.press("alt+s");
    viewer.prints("saved screenshot-001.png");
}

#[test]
fn a_built_file_opens_on_its_own_scene_under_the_flags() {
    let project = Project::new();
    project.write("model.glb", crate::scene::variants::in_three_colors().glb());
    let stages = "vertex = gltf.vertex, fragment = function(pixel) return gltf.surface(pixel).baseColor end";
    project.write("main.jsl", format!("local gltf = require('@jess/gltf') return jess.shader.program({{ {stages} }})"));
    let build = |project: &Project, eye: &str| {
        let flags = ["--scene", "model.glb", "--variant", "Navy", "--look-at", "0,0,0", "--eye", eye];
        project.jess(&[&["build", "main.jsl", "-o", "t.jess"][..], &flags].concat()).succeeds();
    };
    // From this near, the triangle fills the window.
    build(&project, "0,0,0.2");
    let Some(viewer) = Viewer::start(project, "t.jess --no-ui --size 200x200 --variant Moss", 1) else { return };
    viewer.shows(GREEN);
    build(&viewer.project, "0,0,500");
    viewer.shows(BLACK);
    build(&viewer.project, "0,0,0.3");
    viewer.shows(GREEN);
}

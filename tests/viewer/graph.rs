//! The Graph panel: its scopes, its thumbnails and its code.

use serde_json::json;

use super::desktop::Picture;
use super::driver::{SPOT, Viewer, WITH_PANELS};
use super::*;
use crate::scene::builder::Gltf;
use crate::support::Project;

const WIDE: &str = "--size 1280x720";
/// The canvas that `WIDE` leaves.
const CANVAS: [u32; 2] = [880, 686];
const BACKGROUND: [u8; 3] = [20, 21, 25];
/// Behind a line of code that is lit.
const LIT: [u8; 3] = [40, 66, 108];

/// The top left and bottom right corners of some places.
fn corners(places: impl IntoIterator<Item = [u32; 2]>) -> [[u32; 2]; 2] {
    let grow = |[low, high]: [[u32; 2]; 2], [x, y]: [u32; 2]| {
        [[low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]]
    };
    places.into_iter().fold([[u32::MAX; 2], [0; 2]], grow)
}

fn has_thumbnail(picture: &Picture, color: [u8; 3]) -> bool {
    picture.find(color).iter().filter(|[x, _]| *x < picture.size[0] - 400).count() > 400
}

/// Red, green and blue targets, the first two in a scope. `step` says whether each can be fused with the next.
fn chain(step: &str) -> String {
    technique(&format!(
        "local function turn(name, last) return fill(name, {{}}, function(pixel) return last:sample(pixel.uv{step}).brga end) end
        local green = graph:scope('pair', function()
            return turn('second', fill('first', {{}}, function() return shader.vec4(1, 0, 0, 1) end))
        end)
        local blue = turn('third', green)
        fill('show', {{ color = graph.output }}, function(pixel) return blue:sample(pixel.uv{step}) * 0 end)"
    ))
}

#[test]
fn each_pass_has_a_thumbnail_of_its_own_though_memory_is_shared_or_passes_are_fused() {
    for step in [" * 0.5", ""] {
        let Some(viewer) = Viewer::open(&chain(step), WIDE) else { return };
        viewer.press("2");
        let picture = viewer.until("thumbnails", |it| [RED, GREEN, BLUE].iter().all(|&color| has_thumbnail(it, color)));
        assert!([RED, GREEN, BLUE].map(|color| picture.find(color)[0][1]).is_sorted());
        viewer.rests();
        viewer.point(picture.find(GREEN)[200], "click --repeat 2 --delay 20 1");
        viewer.shows(GREEN);
    }
}

#[test]
fn thumbnails_follow_a_simulation_and_never_move_or_restart_it() {
    let script = technique(
        "local count = graph:target('count', { format = 'Rgba16Float' })
        fill('seed', { color = count, once = true }, function() return shader.vec4(0) end)
        fill('add', { color = count, blend = 'add' }, function() return shader.vec4(1) end)
        fill('show', { color = graph.output }, function(pixel)
            local frames = count:sample(pixel.uv).r + shader.deltaTime * 0
            local function is(number) return if frames == number then 1 else 0 end
            return shader.vec4(is(1), is(2), is(3), 1)
        end)",
    );
    let Some(viewer) = Viewer::open(&script, WITH_PANELS) else { return };
    viewer.press("space r");
    viewer.shows(RED);
    viewer.press("period");
    viewer.shows(GREEN);
    viewer.press("2");
    viewer.until("the second frame", |picture| picture.at([5, 5]) == BACKGROUND && has_thumbnail(picture, GREEN));
    viewer.press("period");
    viewer.until("the third frame", |picture| has_thumbnail(picture, BLUE));
    viewer.press("1");
    viewer.rests();
    assert_eq!(viewer.picture().at(SPOT), BLUE);
}

#[test]
fn thumbnails_show_posed_meshes_and_a_techniques_own_model() {
    // Only its morph target makes the triangle large enough to see.
    let mut gltf = Gltf::new(&[[0.0, 0.0, 0.5], [0.01, 0.0, 0.5], [0.0, 0.01, 0.5]]);
    let offsets = gltf.floats(&[[-1.0, -1.0, 0.0], [3.0, -1.0, 0.0], [-1.0, 3.0, 0.0]]);
    gltf.primitive()["targets"] = json!([{ "POSITION": offsets }]);
    gltf.json["meshes"][0]["weights"] = json!([1.0]);
    let script = technique(
        "local function draw(name, color, model)
            local function place(vertex) return shader.model * shader.vec4(vertex.position, 1) end
            return graph:mesh(name, { color = graph:target(name), model = model, vertex = place, fragment = function() return color end })
        end
        local red, green = draw('scene', shader.vec4(1, 0, 0, 1)), draw('own', shader.vec4(0, 1, 0, 1), graph:model('grown', './grown.glb'))
        fill('show', { color = graph.output }, function(pixel) return (red:sample(pixel.uv) + green:sample(pixel.uv)) * 0 end)",
    );
    let project = Project::new();
    project.write("grown.glb", gltf.glb());
    project.write("main.jsl", script);
    let Some(viewer) = Viewer::start(project, &format!("main.jsl --scene grown.glb {WIDE}"), 1) else { return };
    viewer.expect("loaded");
    viewer.press("2");
    viewer.until("thumbnails", |picture| has_thumbnail(picture, RED) && has_thumbnail(picture, GREEN));
}

#[test]
fn a_scope_closes_to_one_box_and_opens_again() {
    let Some(viewer) = Viewer::open(&chain(" * 0.5"), WIDE) else { return };
    viewer.press("2");
    let picture = viewer.until("the first pass", |picture| has_thumbnail(picture, RED));
    // The sign is at the right end of the header.
    let y = picture.find(RED)[0][1] + 12;
    let right = (0..CANVAS[0]).rfind(|&x| picture.at([x, y]) != BACKGROUND).unwrap();
    viewer.click([right - 12, y]);
    let picture = viewer.until("a closed scope", |it| !has_thumbnail(it, RED) && has_thumbnail(it, GREEN));
    let [[_, top], [right, _]] = corners(picture.find(GREEN));
    viewer.click([right + 40, top + 12]);
    viewer.until("an open scope", |picture| has_thumbnail(picture, RED));
}

#[test]
fn f_frames_all_of_pbr() {
    let Some(viewer) = Viewer::start(Project::new(), WIDE, 1) else { return };
    viewer.expect("loaded");
    let drawn = |picture: &Picture| {
        let places = (0..CANVAS[1] - 2).flat_map(|y| (0..CANVAS[0] - 2).map(move |x| [x, y]));
        corners(places.filter(|&place| picture.at(place) != BACKGROUND))
    };
    let is_whole = |picture: &Picture| {
        let [[left, top], [right, bottom]] = drawn(picture);
        left > 2 && top > 2 && right < CANVAS[0] - 4 && bottom < CANVAS[1] - 4 && bottom > top + 500
    };
    viewer.press("2");
    viewer.until("the diagram", is_whole);
    viewer.point([440, 340], "click --repeat 8 4");
    viewer.until("a part of it", |picture| !is_whole(picture));
    viewer.point([1200, 700], "key f");
    viewer.until("all of it", is_whole);
}

#[test]
fn wgsl_shows_beside_its_source_and_lines_light_up_both_ways() {
    let script = technique(
        "fill('fill', { color = graph.output }, function(pixel)
            local wave = shader.sin(pixel.uv.x)
            local ring = shader.fract(wave)
            return shader.vec4(ring)
        end)",
    );
    let Some(viewer) = Viewer::open(&script, WIDE) else { return };
    viewer.press("2");
    viewer.until("the diagram", |picture| picture.at([5, 5]) == BACKGROUND);
    viewer.click([1120, 57]);
    let wgsl = viewer.copies("@fragment");
    assert_eq!(wgsl.trim(), viewer.project.jess(&["wgsl", "main.jsl"]).succeeds().trim());

    // Both sides fit, so a line's place follows from its number.
    let middle = |row: usize| 39 + 16 * row as u32;
    let lit = |picture: &Picture, x| (0..40).filter(|&row| picture.at([x, middle(row)]) == LIT).collect::<Vec<_>>();
    let rows = |word: &str| (0..).zip(wgsl.lines()).filter(|it| it.1.contains(word)).map(|it| it.0).collect::<Vec<_>>();
    viewer.point([200, middle(5)], "");
    viewer.until("the line of `fract`", |picture| lit(picture, 8) == [5] && lit(picture, 466) == rows("fract("));
    viewer.point([600, middle(rows("sin(")[0])], "");
    viewer.until("the line of `sin`", |picture| lit(picture, 8) == [4]);
    viewer.press("Escape");
    viewer.copies(viewer.project.jess(&["graph", "main.jsl"]).succeeds().trim());
}

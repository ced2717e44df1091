//! The Graph and Inspect panels.

use super::driver::{SPOT, Viewer, WITH_PANELS};
use super::*;

const MAGENTA: [u8; 3] = [255, 0, 255];
const CYAN: [u8; 3] = [0, 255, 255];
const CENTER: [u32; 2] = [160, 240];

/// `first` is red, and each later target turns the channels once. `third` takes `first`'s memory.
fn chain() -> String {
    technique(
        "local last = fill('first', {}, function() return shader.vec4(1, 0, 0, 1) end)
        for _, name in { 'second', 'third' } do
            last = fill(name, {}, function(pixel) return last:sample(pixel.uv * 0.5).brga end)
        end
        fill('unused', {}, function() return shader.vec4(1, 1, 0, 1) end)
        fill('show', { color = graph.output }, function(pixel) return last:sample(pixel.uv * 0.5) + 1 end)",
    )
}

#[test]
fn an_aliased_or_culled_target_shows_its_own_contents() {
    let Some(viewer) = Viewer::open(&chain(), WITH_PANELS) else { return };
    let graph: serde_json::Value =
        serde_json::from_str(&viewer.project.jess(&["graph", "main.jsl", "--format", "json"]).succeeds()).unwrap();
    let shares = |allocation: &serde_json::Value| allocation["resources"] == serde_json::json!(["first", "third"]);
    assert!(graph["allocations"].as_array().unwrap().iter().any(shares), "{graph}");
    viewer.press("3 Next");
    viewer.until("first", |picture| {
        assert!(picture.at(SPOT) != BLUE, "it shows the later tenant");
        picture.at(SPOT) == RED
    });
    viewer.point(SPOT, "");
    viewer.copies("100,150: 1  0  0  1");
    for color in [GREEN, BLUE, [255, 255, 0]] {
        viewer.press("Next");
        viewer.shows(color);
    }
    // A save that takes the resource away falls back to the output.
    viewer.save(&filled("0, 1, 1"));
    viewer.shows(CYAN);
    viewer.rests();
    let printed = viewer.stderr();
    assert!(printed.matches("is culled").count() == 1 && !printed.contains("error"), "{printed}");
}

#[test]
fn the_graph_covers_the_picture_and_copies_as_the_dump() {
    let Some(viewer) = Viewer::open(&chain(), WITH_PANELS) else { return };
    viewer.shows(WHITE);
    viewer.press("2");
    viewer.until("the diagram", |picture| picture.at([5, 5]) != WHITE);
    assert_eq!(viewer.copies("third").trim(), viewer.project.jess(&["graph", "main.jsl"]).succeeds().trim());
    viewer.rests();
}

#[test]
fn a_version_mip_and_face_can_be_chosen() {
    let script = technique(
        "local sky = graph:target('sky', { size = { 8, 8 }, cube = true, mips = 2 })
        for layer = 0, 5 do
            for mip = 0, 1 do
                fill(`face{layer}mip{mip}`, { color = sky:mip(mip):layer(layer) }, function()
                    return shader.vec4(1 - mip, mip, if layer == 5 then 1 else 0, 1)
                end)
            end
        end
        fill('brighten', { color = sky:mip(1):layer(5), blend = 'add' }, function() return shader.vec4(1) end)
        fill('show', { color = graph.output }, function() return sky:sample(shader.vec3(1, 0, 0)) * 0 end)",
    );
    let Some(viewer) = Viewer::open(&script, WITH_PANELS) else { return };
    viewer.press("3 Next");
    viewer.shows(RED);
    for (control, color) in [([585, 146], GREEN), ([591, 171], WHITE)] {
        viewer.click(control);
        viewer.shows(color);
    }
    viewer.click([500, 121]);
    viewer.rests();
    viewer.click([500, 146]);
    viewer.shows(CYAN);
}

#[test]
fn nan_and_infinity_are_marked_and_the_wheel_magnifies() {
    let script = technique(
        "local zero = shader.parameter('zero', 0)
        local bad = fill('bad', { format = 'Rgba32Float' }, function()
            local at = shader.floor(shader.fragCoord.xy)
            local value = shader.select(at.x:eq(200), 1 / zero, 0)
            return shader.vec4(0, shader.select(shader.all(at:eq(shader.vec2(100, 150))), zero / zero, value), 0, 1)
        end)
        fill('show', { color = graph.output }, function(pixel) return bad:sample(pixel.uv) end)",
    );
    let Some(viewer) = Viewer::open(&script, WITH_PANELS) else { return };
    viewer.press("3 Next");
    let picture = viewer.shows(MAGENTA);
    assert_eq!((picture.find(MAGENTA).len(), picture.at([200, 99])), (1, CYAN));
    viewer.point(SPOT, "click --repeat 8 4");
    viewer.until("a large texel", |picture| picture.find(MAGENTA).len() >= 49);
    viewer.copies("100,150: 0  NaN  0  1");
    viewer.press("f");
    viewer.until("the whole target", |picture| picture.find(MAGENTA) == [SPOT]);
}

#[test]
fn depth_integers_volumes_and_multisampled_targets_show() {
    let script = technique(
        "local depth = graph:depthTarget('depth', { samples = 4 })
        local smooth = fill('draw', { color = graph:target('smooth', { samples = 4 }), depth = depth }, function()
            shader.writeDepth(0.25)
            return shader.vec4(0, 1, 0, 1)
        end)
        local ids = fill('ids', { format = 'R32Uint' }, function() return shader.uvec4(16777217) end)
        local volume = graph:target('volume', { size = { 4, 4, 4 } })
        graph:compute('carve', { over = volume, run = function(id) volume:store(id, shader.vec4(0, 0, 1, 1)) end })
        fill('show', { color = graph.output }, function(pixel) return smooth:sample(pixel.uv) * 0 end)",
    );
    let Some(viewer) = Viewer::open(&script, WITH_PANELS) else { return };
    viewer.press("3");
    viewer.point(CENTER, "");
    for (value, color) in
        [("240: 0.25", [64; 3]), ("240: 0  1  0  1", GREEN), ("240: 16777217", WHITE), ("2,2: 0  0  1  1", BLUE)]
    {
        viewer.press("Next");
        viewer.copies(value);
        viewer.shows(color);
    }
}

#[test]
fn a_buffer_is_a_table() {
    let script = technique(
        "local items = graph:buffer('items', { element = { id = shader.uint, place = shader.vec3 }, count = 100 })
        graph:compute('place', { over = items, run = function(id)
            items:store(id.x, { id = id.x + 16777216, place = shader.vec3(shader.float(id.x) / 2, 1, 2) })
        end })
        fill('show', { color = graph.output }, function() return shader.vec4(items:load(0).place, 1) end)",
    );
    let Some(viewer) = Viewer::open(&script, WITH_PANELS) else { return };
    viewer.press("3 Next");
    viewer.copies("0\t16777216\t0,1,2\n1\t16777217\t0.5,1,2\n");
    viewer.point(CENTER, "click --repeat 80 --delay 5 5");
    viewer.copies("99\t16777315\t49.5,1,2\n");
    viewer.rests();
}

#[test]
fn each_item_of_an_array_has_a_column() {
    let script = technique(
        "local items = graph:buffer('items', { element = { ends = shader.array(shader.vec3, 2) }, count = 2 })
        graph:compute('place', { over = items, run = function(id)
            items:store(id.x, shader.vec3(1, 2, 3), 'ends', id.x)
        end })
        fill('show', { color = graph.output }, function() return shader.vec4(items:load(0).ends[0], 1) end)",
    );
    let Some(viewer) = Viewer::open(&script, WITH_PANELS) else { return };
    viewer.press("3 Next");
    viewer.copies("0\t1,2,3\t0,0,0\n1\t0,0,0\t1,2,3\n");
}

#[test]
fn the_scenes_triangles_and_each_layer_of_its_maps_show() {
    let script = technique(
        "local geometry, maps = shader.scene('geometry'), shader.scene('colorMaps')
        fill('show', { color = graph.output }, function(pixel)
            return shader.vec4(geometry:load(0)) + maps:sample(pixel.uv, { layer = 0 }) + 1
        end)",
    );
    let project = crate::support::Project::new();
    project.write("main.jsl", script);
    project.write("two.glb", crate::scene::builder::Gltf::red_and_green().glb());
    let Some(viewer) = Viewer::start(project, &format!("main.jsl --scene two.glb {WITH_PANELS}"), 1) else { return };
    viewer.shows(WHITE);
    viewer.press("3 Next");
    viewer.copies("5\t1065353216,0,0,1006648320\t1,0,0,");
    viewer.press("Next");
    viewer.shows(RED);
    viewer.click([585, 193]);
    viewer.shows(GREEN);
}

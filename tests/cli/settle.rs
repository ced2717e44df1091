//! With no `--frames`, `jess render` draws a picture that converges until it has settled.

use super::{json, run};
use crate::support::Project;

/// Counts the frames in `count`, and shows `color`.
fn project(declaration: &str, color: &str) -> Project {
    let project = Project::new();
    let script = format!(
        r#"local shader = require("@jess/shader")
        return require("@jess/render").technique("t", function(graph)
            {declaration}
            local count = graph:target("count", {{ format = "Rgba32Float" }})
            graph:fullscreen("count", {{ color = count, fragment = function()
                local before = count:previous():load(shader.ivec2(0))
                return shader.vec4(before.x + 1, shader.time, before.z + shader.deltaTime, shader.float(shader.stillFrames))
            end }})
            graph:fullscreen("show", {{ color = graph.output, fragment = function()
                local frames = count:load(shader.ivec2(0)).x
                return shader.vec4({color})
            end }})
        end)"#
    );
    project.write("t.jsl", script);
    project
}

fn frames_drawn(project: &Project, line: &str) -> u64 {
    run(project, &format!("render {line} --size 64x64 --stats stats.json")).succeeds();
    json(&std::fs::read_to_string(project.path("stats.json")).unwrap())["frames"].as_u64().unwrap()
}

#[test]
fn the_clock_stands_still_and_the_largest_count_wins() {
    let project = project("graph:converges(5) graph:converges(3)", "frames");
    let printed = run(&project, "render t.jsl --size 4x4 --time 2 --fps 4 --target count --pixel 0,0").succeeds();
    assert_eq!(printed.trim(), "5 2 0.25 4");
    assert_eq!(frames_drawn(&project, "t.jsl --frames 2"), 2);
    run(&project, "build t.jsl -o t.jess").succeeds();
    assert_eq!(frames_drawn(&project, "t.jess"), 5);
}

#[test]
fn a_technique_that_does_not_converge_gets_one_frame() {
    assert_eq!(frames_drawn(&project("", "frames"), "t.jsl"), 1);
}

#[test]
fn it_stops_once_every_part_of_the_picture_has_settled() {
    // A corner of sixteen pixels brightens until frame 200.
    let corner = "if shader.max(shader.fragCoord.x, shader.fragCoord.y) < 4 then shader.saturate(frames / 200) else 0";
    assert_eq!(frames_drawn(&project("graph:converges(5000)", corner), "t.jsl"), 512);
    let steady = project("graph:converges(300)", "shader.min(frames, 1)");
    assert_eq!(frames_drawn(&steady, "t.jsl"), 128);
    assert_eq!(frames_drawn(&steady, "t.jsl --target count"), 300);
}

#[test]
fn the_count_has_limits() {
    for count in ["0", "2 ^ 20 + 1"] {
        run(&project(&format!("graph:converges({count})"), "1"), "check t.jsl").fails(1, "from 1 to 1048576 frames");
    }
}

#[test]
fn the_effects_that_use_earlier_frames_settle() {
    // The light becomes sixteen times as bright after the first frame.
    let script = |effect: &str| {
        format!(
            r#"local shader = require("@jess/shader")
            return require("@jess/render").technique("t", function(graph)
                local light = graph:target("light")
                graph:fullscreen("light", {{ color = light, depth = graph:depthTarget("depth"), fragment = function()
                    return shader.vec4(if shader.frameIndex == 0 then 1 else 16)
                end }})
                require("@jess/effects/{effect}")(graph, light, {{ into = graph.output }})
            end)"#
        )
    };
    let project = Project::new();
    project.write("taa.jsl", script("taa"));
    assert_eq!(frames_drawn(&project, "taa.jsl"), 32);

    project.write("eye.jsl", script("autoExposure"));
    let printed = run(&project, "render eye.jsl --size 4x4 --target output --pixel 0,0").succeeds();
    let grey: f32 = printed.split(' ').next().unwrap().parse().unwrap();
    assert!((grey - 0.18).abs() < 0.01, "{printed}");
}

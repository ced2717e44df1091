//! What `--coverage` counts. In the scripts here, a line that ends in `-- missed` must be uncovered, and no other.

use std::collections::BTreeMap;

use super::{RED, snapshot, without_gpu};
use crate::gpu::device::gpu;
use crate::support::Project;

const HEADER: &str = "local shader, test = require('@jess/shader'), require('@jess/test') ";
const FLAGS: [&str; 2] = ["--coverage", "lcov.info"];

/// The hits of each line of each file.
fn read(project: &Project) -> BTreeMap<String, BTreeMap<usize, u64>> {
    let text = std::fs::read_to_string(project.path("lcov.info")).unwrap();
    let file = |record: &str| {
        let counts = record.lines().filter_map(|line| line.strip_prefix("DA:")?.split_once(','));
        let lines = counts.map(|(line, hits)| (line.parse().unwrap(), hits.parse().unwrap()));
        (record.lines().next().unwrap().to_owned(), lines.collect())
    };
    text.split("SF:").skip(1).map(file).collect()
}

#[track_caller]
fn covers(script: &str) {
    if gpu().is_none() {
        return;
    }
    let project = Project::new();
    project.write("main.jsl", format!("{HEADER}{script}"));
    let ran = project.jess(&[&["test"][..], &FLAGS].concat());
    assert!(ran.status == 0 && ran.stderr.is_empty(), "{ran:?}");
    let lines: Vec<_> = script.lines().collect();
    let missed = read(&project).remove("main.jsl").unwrap().into_iter().filter(|line| line.1 == 0);
    let missed: Vec<_> = missed.map(|(line, _)| (line, lines[line - 1].trim())).collect();
    let marked = (1..).zip(&lines).map(|(number, line)| (number, line.trim()));
    assert_eq!(missed, marked.filter(|line| line.1.ends_with("-- missed")).collect::<Vec<_>>());
}

/// `body` sees `x`, which runs from 0 to 1 across the picture.
#[track_caller]
fn covers_in_a_fragment(body: &str) {
    covers(&format!("test.evaluate(function(pixel) local x = pixel.uv.x\n{body}\nreturn 1 end)"));
}

#[test]
fn the_file_is_lcov_with_a_count_for_each_line_of_code() {
    let project = Project::new();
    let library = "\u{feff}--!strict\r\ntype Twice = (number) -> number\r\n\r\nreturn function(x)\r\n\tif x < 0 then\r\n\t\treturn 0\r\n\tend\r\n\treturn x * 2\r\nend\r\n";
    project.write(".luaurc", "{}");
    project.write("my lib/dé.luau", library);
    project.write(
        "a.jsl",
        format!("{HEADER}local twice = require('./my lib/dé')\nfor i = 1, 3 do\ntest.equal(twice(i), 2 * i)\nend"),
    );
    project.write("tests/b.jsl", format!("{HEADER}test.equal(require('../my lib/dé')(1), 2)"));
    without_gpu(&project, &FLAGS).succeeds();
    let expected = "TN:\nSF:a.jsl\nDA:1,1\nDA:2,1\nDA:3,3\nLF:3\nLH:3\nend_of_record\n\
        TN:\nSF:my lib/dé.luau\nDA:4,2\nDA:5,4\nDA:6,0\nDA:8,4\nLF:4\nLH:3\nend_of_record\n\
        TN:\nSF:tests/b.jsl\nDA:1,1\nLF:1\nLH:1\nend_of_record\n";
    assert_eq!(std::fs::read_to_string(project.path("lcov.info")).unwrap(), expected);
}

#[test]
fn a_branch_counts_only_if_the_gpu_takes_it_even_as_a_select() {
    covers_in_a_fragment(
        "local function far()
            return x * 9 -- missed
        end
        local y = 0
        if x < 0.5 then
            y = x + 1
        elseif x < 2 then
            y = x * 2
        elseif x < 3 then -- missed
            y = far() -- missed
        end
        local z = if y > 5
            then y - 1 -- missed
            elseif y > 1.2 then y
            else 0
        local _ = z > 7
            and z < 9 -- missed
            or z < 3
        if x > 2 then y = 0 end",
    );
}

#[test]
fn code_after_an_exit_counts_only_if_the_gpu_gets_there() {
    covers_in_a_fragment(
        "local function early()
            if x < 2 then
                return 0
            end
            return 1 -- missed
        end
        local y = early()
        for turn = 1, 8 do
            if turn > x + 3 then
                break
            elseif turn < 9 then
                continue
            end
            y += 1 -- missed
        end
        while x > 2 do
            x -= 1 -- missed
        end
        for _, limit in { 2, 3 } do
            if x < limit then
                break
            end
            y += 1 -- missed
        end",
    );
}

#[test]
fn the_explicit_forms_funcs_and_discard() {
    covers(
        "local half = shader.func('half', function(x)
            if x > 2 then
                return 1 -- missed
            end
            return x / 2
        end)
        local never = shader.func('never', function(x)
            return x * 2 -- missed
        end)
        return shader.program({ fragment = function(pixel)
            local x = pixel.uv.x
            shader.when(x:gt(2), function()
                x = never(half(x)) -- missed
            end, function()
                half(x)
            end)
            shader.loop(shader.int(x), function()
                x += 1 -- missed
            end)
            if x < 2 then
                shader.discard()
            end
            return shader.vec4(x) -- missed
        end })",
    );
}

#[test]
fn a_test_that_only_builds_covers_no_branch_or_loop() {
    covers(
        "test.build(shader.program({ fragment = function(pixel)
            local x = pixel.uv.x
            for _ = 1, 2 do
                x *= 2
            end
            for _ = 1, 8 do
                x *= 2 -- missed
                if x > 1 then -- missed
                    break -- missed
                end
            end
            if x > 0 then
                x = 1 -- missed
            end
            return shader.vec4(x)
        end }))",
    );
}

#[test]
fn a_choice_outside_any_stage_counts_when_a_stage_reads_it() {
    covers(
        "local gain = shader.parameter('gain', 1)
        if gain > 2 then
            gain = 2 -- missed
        elseif gain > 0 then
            gain += 1
        else
            gain = 0
        end
        for _, value in { 1, -1 } do
            test.evaluate(function() return gain end, { set = { gain = value } })
        end",
    );
}

#[test]
fn every_stage_and_frame_counts_but_no_culled_pass() {
    if gpu().is_none_or(|gpu| !gpu.capabilities().features.contains("vertex-writable-storage")) {
        return;
    }
    covers(
        "local function shade(pixel)
            if pixel.uv.x > 0.5 then
                return shader.vec4(1) -- missed
            end
            return shader.vec4(0) -- missed
        end
        test.render(function(graph)
            local points = graph:buffer('points', { element = shader.float, count = 3 })
            graph:compute('place', { over = points, run = function(id)
                if shader.frameIndex == 1 then
                    points:store(id.x, 0.5)
                elseif id.x > 2 then
                    points:store(0, 1) -- missed
                end
            end })
            graph:fullscreen('culled', { fragment = shade })
            graph:draw('show', { color = graph.output, vertices = 3, vertex = function()
                if shader.vertexIndex == 2 then
                    return shader.vec4(points:load(2), 0, 0, 1)
                elseif shader.vertexIndex == 3 then
                    return shader.vec4(1) -- missed
                end
                return shader.vec4(0)
            end, fragment = function() return shader.vec4(1) end })
        end, { frames = 3, target = 'output' })",
    );
}

#[test]
fn built_in_modules_are_listed_only_on_request() {
    let project = Project::new();
    project.write("main.jsl", format!("{HEADER}test.equal(type(require('@jess/color').luminance), 'function')"));
    without_gpu(&project, &FLAGS).succeeds();
    assert!(read(&project).keys().eq(["main.jsl"]));

    without_gpu(&project, &[&FLAGS[..], &["--coverage-builtins", "lua"]].concat()).succeeds();
    let files = read(&project);
    let hits = |name: &str| [false, true].map(|hit| files[name].values().any(|&hits| (hits > 0) == hit));
    assert_eq!([hits("lua/color.luau"), hits("lua/effects/bloom.luau")], [[true, true], [true, false]]);
    assert!(!files.contains_key("lua/shader.luau"));
}

#[test]
fn it_changes_no_verdict_and_no_golden() {
    if gpu().is_none() {
        return;
    }
    let project = Project::new();
    let branches = "local y = pixel.uv.x if y > 0.5 then y *= 2 end";
    let program = |body: &str| format!("{HEADER}return shader.program({{ fragment = function(pixel) {body} end }})");
    project.write("red.jsl", RED);
    project.write("select.jsl", program(&format!("{branches} return shader.vec4(y)")));
    project.write("fails.jsl", program(&format!("{branches} assert(y < 1.5) return shader.vec4(y)")));
    // Only coverage computes this condition, which a fragment stage cannot.
    project.write("gap.jsl", program("if shader.globalId.x > 1 then local _ = 1 end return shader.vec4(1)"));
    project.jess(&["test", "--add", "wgsl,graph,png"]);
    let (before, files) = (project.jess(&["test"]), snapshot(&project));

    let after = project.jess(&[&["test", "--bless"][..], &FLAGS].concat());
    let verdicts =
        |text: &str| text.lines().filter(|line| line.starts_with('[')).map(str::to_owned).collect::<Vec<_>>();
    assert_eq!((before.summary(), after.status), ("3 passed, 1 failed", 1));
    assert_eq!(verdicts(&after.stdout), verdicts(&before.stdout));
    assert!(after.stderr.contains("cannot count the lines of GPU branches in a draw: semantic globalId"), "{after:?}");
    std::fs::remove_file(project.path("lcov.info")).unwrap();
    assert!(snapshot(&project) == files);
}

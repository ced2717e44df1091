//! The page that `--report` writes.

use std::fs;

use base64::Engine as _;

use super::{RED, snapshot, units, without_gpu};
use crate::gpu::device::gpu;
use crate::support::Project;

pub(super) fn page(project: &Project) -> String {
    fs::read_to_string(project.path("out/index.html")).unwrap()
}

/// Each picture's role and the colour of its first pixel.
fn pictures(page: &str) -> Vec<(&str, [u8; 4])> {
    let tags = page.split("<img alt=\"").skip(1);
    tags.map(|tag| {
        let data = tag.split_once("base64,").unwrap().1.split('"').next().unwrap();
        let png = base64::engine::general_purpose::STANDARD.decode(data).unwrap();
        (tag.split('"').next().unwrap(), image::load_from_memory(&png).unwrap().into_rgba8()[(0, 0)].0)
    })
    .collect()
}

/// Blesses a float target of one colour, and gives the report on drawing another.
fn page_after_change(before: &str, after: &str) -> Option<String> {
    gpu()?;
    let project = Project::new();
    let case = |color: &str| {
        let pass = format!("{{ format = 'Rgba16Float', fragment = function() return jess.shader.vec4({color}) end }}");
        let show = "{ color = graph.output, fragment = function(pixel) return t:sample(pixel.uv) end }";
        let technique =
            format!("function(graph) local t = graph:fullscreen('t', {pass}) graph:fullscreen('show', {show}) end");
        units(&[(
            "draws",
            &format!("test.golden(test.render({technique}, {{ target = 't', size = {{ 8, 8 }} }}), 't')"),
        )])
    };
    project.write("case.jsl", case(before));
    project.jess(&["test", "--bless"]).succeeds();
    project.write("case.jsl", case(after));
    project.jess(&["test", "--report", "out"]).fails(1, "wrote the report out");
    Some(page(&project))
}

#[test]
fn a_failure_shows_its_pictures_and_diffs_until_it_is_mended() {
    let Some(_) = gpu() else { return };
    let project = Project::new();
    project.write("red.jsl", RED);
    project.jess(&["test", "--add", "png,wgsl", "--size", "8x8"]).succeeds();
    project.write("red.jsl", RED.replace("1, 0, 0", "0, 0, 1"));
    project.jess(&["test", "--report", "out"]).fails(1, "differs from red.png");
    let failed = page(&project);
    let shown = pictures(&failed);
    assert_eq!(shown[..2], [("expected", [255, 0, 0, 255]), ("actual", [0, 0, 255, 255])]);
    assert!(matches!(shown[2..], [("difference", _)]));
    for piece in ["0 passed, 1 failed", "differs from red.png", "class=\"removed\">-", "class=\"added\">+"] {
        assert!(failed.contains(piece), "{piece}");
    }

    project.write("red.jsl", RED);
    project.write("gone.graph", "# jess golden\n");
    project.jess(&["test", "--report", "out"]).succeeds();
    assert!(pictures(&page(&project)).is_empty() && page(&project).contains("<li>gone.graph</li>"));
    assert_eq!(fs::read_dir(project.path("out")).unwrap().count(), 1);
}

#[test]
fn a_change_above_one_is_visible() {
    let Some(page) = page_after_change("3, 0, 0, 1", "15, 0, 0, 1") else { return };
    // ln(1 + 3) is half of ln(1 + 15), and sRGB encodes a half as 188.
    assert!(page.contains("colour from 0 to 15") && page.contains("case.t.exr"));
    let reds: Vec<_> = pictures(&page).iter().map(|(_, color)| color[0]).collect();
    assert_eq!(reds[..4], [188, 255, 255, 255]);
}

#[test]
fn alpha_and_the_colour_behind_it_are_visible() {
    let Some(page) = page_after_change("1, 0, 0, 0", "0, 1, 0, 0.25") else { return };
    let colors: Vec<_> = pictures(&page).iter().map(|(_, color)| *color).collect();
    let [stored, opaque, alpha] =
        [[[255, 0, 0, 0], [0, 255, 0, 64]], [[255, 0, 0, 255], [0, 255, 0, 255]], [[0, 0, 0, 255], [64, 64, 64, 255]]];
    assert_eq!(colors[..6], [stored, opaque, alpha].concat());
}

#[test]
fn a_missing_golden_shows_what_was_drawn_and_an_expected_failure_nothing() {
    let Some(_) = gpu() else { return };
    let project = Project::new();
    project.write("red.luau", RED);
    let golden = "test.golden(test.render(require('./red')), 'new')";
    let expected = format!("test.fails(function() {golden} end, 'no golden')");
    project.write("case.jsl", units(&[("expected", &expected), ("missing", golden)]));
    project.jess(&["test", "--report", "out"]).fails(1, "there is no golden");
    assert_eq!(pictures(&page(&project)), [("actual", [255, 0, 0, 255])]);
}

#[test]
fn names_and_messages_stay_text() {
    let (project, markup) = (Project::new(), "</pre></title><b id=\"x\">&amp;");
    let [failing, skipping] =
        ["print([[M]]) error([[M]] .. '\\27')", "test.skip([[M]])"].map(|body| body.replace('M', markup));
    let name = if cfg!(windows) { "a&b.jsl" } else { "<b id=x>.jsl" };
    project.write(name, units(&[(markup, &failing), ("again", &failing), (&format!("{markup}!"), &skipping)]));
    project.write(&name.replace(".jsl", "x.graph"), "# jess golden\n");
    assert_eq!(without_gpu(&project, &["--report", "out"]).summary(), "0 passed, 2 failed, 1 skipped");
    let page = page(&project);
    assert!(page.contains("&lt;/pre&gt;&lt;/title&gt;&lt;b id=\"x\"&gt;&amp;amp;") && page.contains("x.graph</li>"));
    assert!(!page.contains("<b id") && !page.contains('\u{1b}'));
}

#[test]
fn no_file_of_the_users_is_replaced() {
    let project = Project::new();
    project.write("case.jsl", units(&[("passes", "")]));
    project.write("site/index.html", "<!doctype html><p>Mine");
    project.write("out/notes.html", "<!doctype html><p>Mine");
    let before = snapshot(&project);
    for (arguments, reason) in [
        (&["--report", "site"][..], "a file of that name exists, and is not a report"),
        (&["--report", "case.jsl"], "it is not a folder"),
        (&["--coverage", "site/index.html"], "a file of that name exists, and is not a report"),
        (&["--coverage", "case.jsl"], "that is the name of a script"),
        (&["--report", "new", "--junit", "new/index.html"], "--report writes the same file"),
    ] {
        let ran = without_gpu(&project, arguments);
        assert_eq!(ran.stdout, "");
        ran.fails(1, reason);
    }
    assert!(snapshot(&project) == before);
    without_gpu(&project, &["--report", "out"]).succeeds();
    assert_eq!(fs::read(project.path("out/notes.html")).unwrap(), before["site/index.html"]);
}

const BRANCHES: &str = r#"local shader = jess.shader
local function unused()
    return "<b>"
end
return shader.program({ fragment = function(pixel)
    if pixel.uv.x > 2 then
        return shader.vec4(0)
    end
    return shader.vec4(1)
end })
"#;

#[test]
fn coverage_tells_a_line_that_never_ran_from_one_that_the_gpu_left_out() {
    let Some(_) = gpu() else { return };
    let project = Project::new();
    project.write("a&b.jsl", format!("\u{feff}{}", BRANCHES.replace('\n', "\r\n")));
    let printed = project.jess(&["test", "--coverage", "out/lcov.info", "--report", "out"]).succeeds();
    assert!(printed.ends_with("covered 5 of 7 lines (71.4%)\n\n1 passed, 0 failed\n"), "{printed}");
    let lcov = fs::read_to_string(project.path("out/lcov.info")).unwrap();
    assert!(["SF:a&b.jsl\n", "\nDA:3,0\n", "\nDA:7,0\n"].iter().all(|piece| lcov.contains(piece)), "{lcov}");

    let page = page(&project);
    let class_of = |line: u32| {
        let before = page.split_once(&format!("\"><span class=\"gutter\">{line:>5} ")).unwrap().0;
        before.rsplit('"').next().unwrap()
    };
    assert_eq!([3, 4, 7, 9].map(class_of), ["missed", "", "unreached", "covered"]);
    assert!(page.contains("a&amp;b.jsl") && page.contains("1 not run by the GPU") && !page.contains("<b>"));
}

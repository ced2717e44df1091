//! Inlay hints.

use super::editor::{Editor, assert_holds};
use super::{PASSES, fragment, technique};

/// A text without the hints that are written into it.
fn bare(hinted: &str) -> String {
    hinted.split(['‹', '›']).step_by(2).collect()
}

#[track_caller]
fn assert_hints(editor: &mut Editor, body: &str) {
    editor.edit("main.jsl", &bare(&fragment(body)));
    assert_eq!(editor.hinted("main.jsl"), fragment(body));
}

#[test]
fn variables_show_their_types_and_computed_constants_their_values() {
    let body = "local SIZE, name = 64, \"é😀\" local half = SIZE / 2‹= 32›
        local up‹: Vec3f› = shader.vec3(0, -1, 0)
        local down‹: Vec3f› = -up * 2 + 1‹= (1, 3, 1)›
        local function twice(‹Float | Vec2f›value: any, times) return value * times end
        local a‹: Vec2f›, b‹: Float› = twice(pixel.uv, 2), twice(pixel.uv.x, 2)
        return shader.vec4(a, b, half)";
    assert_hints(&mut Editor::new(), body);
}

#[test]
fn branches_and_loops_show_where_they_run() {
    let body = "local x‹: Float› = pixel.uv.x
        local function clip(value‹: Float | number›) return if value > 1 then‹load time | GPU› 1 else value end
        if x > 0.5 and x < 0.9 then‹GPU› x = clip(x) elseif clip(2) == 2 then‹load time› x = 0 end
        if shader.float(1) > 0 then‹load time› x += 1 end
        for i = 1, 3 do‹load time› x += i end
        for _, weight in { 1, 2 } do‹load time› x *= weight end
        for i‹: Float› = 1, 10 do‹GPU›
            if x > i then‹GPU› break end
            for _ = 1, 2 do‹load time› x += 1 end
        end
        for i‹: Float› = 1, x do‹GPU› x += i end
        while x < 100 do‹GPU› x *= 2 end
        repeat‹GPU› x -= 1 until x < 0
        if false then‹load time› for _ = 1, x do end end
        return shader.vec4(x)";
    let mut editor = Editor::new();
    assert_hints(&mut editor, body);
    editor.expect("main.jsl", &[]);
}

/// The loop's first turn is rolled back, but the func that it has traced is not traced again.
#[test]
fn a_func_keeps_its_hints_when_its_caller_runs_again() {
    let body = "local twice = shader.func(\"twice\", function(value‹: Float›) return value * 2 end)
        for _ = 1, 10 do‹GPU› if twice(pixel.uv.x) > 1 then‹GPU› break end end
        return shader.vec4(1)";
    assert_hints(&mut Editor::new(), body);
}

#[test]
fn a_condition_that_is_wrong_has_no_hint() {
    assert_hints(&mut Editor::new(), "if shader.dot(pixel.uv, shader.vec3(1)) > 0 then return shader.vec4(1) end");
}

#[test]
fn a_target_shows_its_format() {
    let mut editor = Editor::new();
    editor.edit("main.jsl", &technique(PASSES));
    assert_holds(&editor.hinted("main.jsl"), &["glow‹: Rg16Float›", "picture‹: Rgba16Float›", "gain‹: Float›"]);
}

#[test]
fn hints_stay_while_a_line_is_half_typed() {
    let mut editor = Editor::new();
    for line in ["", "local é = a.", "missing()", "if a.x > 0 then"] {
        let rest = "local b‹: Vec4f› = a.xyxy\nfor _ = 1, 2 do‹load time› end\nreturn b";
        assert_hints(
            &mut editor,
            &format!("local a‹: Vec2f› = pixel.uv\n{line}\n{rest}").replace("0 then\n", "0 then \n"),
        );
    }
}

#[test]
fn long_plain_loops_do_not_keep_a_shader_from_its_hints() {
    let mut editor = Editor::new();
    let start = "local sum = 0\nfor i = 1, 5e6 do sum += i % 3 end\n";
    editor.edit("main.jsl", &format!("{start}{}", fragment("local color = pixel.uv.xyxy * sum\nreturn color")));
    assert_holds(&editor.hinted("main.jsl"), &["color‹: Vec4f›"]);
}

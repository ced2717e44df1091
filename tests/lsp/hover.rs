//! Hover.

use super::editor::{Editor, assert_holds};
use super::{HELPER, PASSES, fragment, technique};

#[test]
fn values_show_their_type_and_constants_their_value() {
    let mut editor = Editor::new();
    let body = "local STEPS = 2 ^ 3\nlocal up = shader.normalize(shader.vec3(0, 2, 0))\nlocal tint = up * pixel.uv.x
        for step = 1, 20 do tint += step end\nreturn shader.vec4(tint.rg, shader.dot(tint, up), STEPS) -- tint";
    editor.edit("main.jsl", &fragment(body));
    for (place, expected) in [
        ("local ‸tint", "```luau\ntint: Vec3f\n```"),
        ("(ti‸nt.rg", "tint: Vec3f"),
        ("tint.‸rg", "rg: Vec2f"),
        ("‸tint += step", "tint: Vec3f"),
        ("shader.‸dot", "dot(…): Float"),
        ("up ‸* pixel", "Vec3f"),
        ("function(‸pixel)", "pixel: { uv: Vec2f }"),
        ("tint, ‸up)", "up: Vec3f = (0, 1, 0)"),
        ("‸STEPS)", "STEPS: number = 8"),
        ("for ‸step", "step: number = 1, 2, 3, 4, 5, 6, 7, 8, …"),
    ] {
        assert_holds(&editor.hover("main.jsl", place), &[expected]);
    }
    for place in ["‸shader.vec4", "‸local STEPS", "-- ‸tint", "‸require"] {
        assert_eq!(editor.hover("main.jsl", place), "", "{place}");
    }
}

#[test]
fn a_function_shows_the_types_of_all_its_uses() {
    let mut editor = Editor::new();
    editor.project.write("a.jsl", fragment("local scale = require(\"./scale\")\nreturn scale(scale(pixel.uv).xyxy)"));
    editor.project.write("b.jsl", fragment("return shader.func(\"scale\", require(\"./scale\"))(pixel.uv.xyx).xyzz"));
    editor.edit("scale.luau", HELPER);
    assert_holds(&editor.hover("scale.luau", "return ‸value *"), &["value: Vec2f | Vec3f | Vec4f"]);
    assert_holds(&editor.hover("scale.luau", "* ‸squared"), &["squared: Float\n"]);
    editor.edit("b.jsl", "return nil");
    assert_holds(&editor.hover("scale.luau", "return ‸value *"), &["value: Vec2f | Vec4f"]);
}

#[test]
fn branches_and_loops_say_where_they_run() {
    let mut editor = Editor::new();
    let body = "local x = pixel.uv.x\nif x > 0.5 then x = 0 elseif 1 > 2 then x = 1 end
        while x < 1 do x += 0.1 end\nfor _ = 1, 2 do x *= x end\nreturn shader.vec4(x)";
    editor.edit("main.jsl", &fragment(body));
    for (place, expected) in
        [("‸if", "**GPU**"), ("‸elseif", "**load time**"), ("‸while", "**GPU**"), ("‸for", "unrolled")]
    {
        assert_holds(&editor.hover("main.jsl", place), &[expected]);
    }
}

#[test]
fn passes_targets_and_settings_are_described() {
    let mut editor = Editor::new();
    editor.edit("main.jsl", &technique(&format!("{PASSES}\ngraph:findPass(\"shine\")")));
    for (place, expected) in [
        ("\"‸shine\"", &["**fullscreen pass** `shine`", "writes `glow` (Rg16Float)", "a pass of its own"][..]),
        ("findPass(\"‸shine", &["**fullscreen pass** `shine`"]),
        ("\"‸first\"", &["reads `glow` (Rg16Float)", "fused into `last`", "**target** `first`", "fused away"]),
        ("‸fullscreen(\"last\"", &["reads `first` (Rgba16Float)", "writes `output`", "fused with `first`"]),
        ("\"‸spare\"", &["culled: nothing uses what it writes", "culled: no pass that runs uses it"]),
        ("return ‸glow:", &["**target** `glow`", "Rg16Float, ", "written by `shine`", "read by `first`"]),
        ("graph.‸output", &["**target** `output`", "written by `last`"]),
        ("\"‸gain\"", &["**parameter** `gain`", "Float, 2 by default", "max 8"]),
        ("\"‸quality\"", &["**option** `quality`", "one of `low`, `high`"]),
    ] {
        assert_holds(&editor.hover("main.jsl", place), expected);
    }
}

#[test]
fn a_name_stays_text_in_markdown() {
    let mut editor = Editor::new();
    editor.edit("main.jsl", &technique("local odd = graph:target(\"`[a](b)\\n# c\")"));
    assert_holds(&editor.hover("main.jsl", "‸odd"), &["**target** `` `[a](b)\u{fffd}# c ``\n"]);
}

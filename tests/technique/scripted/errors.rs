//! What a device would reject is refused first, at its place, with no GPU.

use super::*;

#[track_caller]
fn errors(body: &str) -> Diagnostics {
    try_compile(body, &Capabilities::default(), &CompileOptions::default()).map(drop).expect_err(body)
}

/// Each body has one error, with a place, whose message contains the text.
#[track_caller]
fn refuses(cases: &[(&str, &str)]) {
    let is_wrong = |(body, text): &&(&str, &str)| !matches!(&errors(body)[..], [one] if one.message.contains(text) && one.origin.is_some());
    let wrong: Vec<_> = cases
        .iter()
        .filter(is_wrong)
        .map(|(body, text)| format!("{body}\nexpected: {text}\n{}", errors(body)))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn bindings_that_are_missing_unused_or_of_the_wrong_kind() {
    let bound = |bind: &str| {
        format!(
            "local slot, steps = shader.texture('diffuse'), shader.parameter('steps', shader.int(1))
            pass('p', {{ color = graph.output, bind = {{ {bind} }} }}, function(pixel)
                return slot:sample(pixel.uv) * shader.float(steps)
            end)"
        )
    };
    refuses(&[
        (&bound(""), r#"pass "p" binds nothing to texture "diffuse""#),
        (&bound("diffuse = 1, step = 2"), r#"reads no slot or parameter of that name: did you mean "steps"?"#),
        (&bound("diffuse = 1, steps = 0.5"), r#"binds the Float 0.5 to parameter "steps": expected Int"#),
        (&bound("diffuse = 1, steps = graph.output"), r#"binds target "output" to parameter "steps""#),
        (&bound("diffuse = shader.time"), r#"binds a Float to texture "diffuse""#),
        (
            &bound("diffuse = graph:depthTarget('z')"),
            r#"gives "z", a DepthTexture2D, to "diffuse": expected Texture2D"#,
        ),
        ("show(shader.sceneColor)", r#"no target is named "sceneColor""#),
        ("show(shader.previousPass)", "does not follow a pass with a colour target"),
        (
            "local t = fill('t') pass('p', { color = graph.output }, function() return t:load(shader.ivec2(0), { sample = 1 }) end)",
            "multisampled",
        ),
    ]);
}

#[test]
fn programs_that_do_not_suit_their_pass() {
    refuses(&[
        (
            "graph:mesh('p', { color = graph.output, program = shader.program({ fragment = white }) })",
            "has no vertex stage",
        ),
        (
            "graph:fullscreen('p', { color = graph.output, program = shader.program({ vertex = triangle, fragment = white }) })",
            "has a vertex stage",
        ),
        (
            "graph:compute('p', { over = { 1 }, program = shader.program({ fragment = white }) })",
            "is not a compute program",
        ),
        (
            "graph:draw('p', { vertices = 3, color = graph.output, vertex = gltf.vertex, fragment = white })",
            "only a mesh pass has",
        ),
        (
            "fill('p', { color = { graph.output, graph:target('t') } })",
            "has 2 colour targets, but its program returns 1 colour",
        ),
        ("fill('p', { color = graph.output }, shader.time)", "fragment output 0 is Float: expected Vec4f"),
        ("fill('p', { format = 'R32Uint', keep = true })", "fragment output 0 is Vec4f: expected UInt"),
        ("fill('p', { format = 'r8', blend = 'alpha', keep = true }, shader.time)", "is Float: expected Vec4f"),
        (
            "pass('p', { color = graph.output }, function() shader.writeDepth(0) return white() end)",
            "has no depth target",
        ),
        ("graph:compute('p', { over = { 1 }, run = function() end })", r#"pass "p" writes nothing"#),
    ]);
}

#[test]
fn attachments_and_state_that_no_device_takes() {
    let draw = |spec: &str| {
        format!("graph:draw('p', {{ vertices = 3, keep = true, vertex = triangle, fragment = white, {spec} }})")
    };
    refuses(&[
        (&draw("color = graph:target('t', { layers = 2 })"), "it has layers: choose one"),
        (&draw("color = graph:target('t'):previous()"), "last frame's contents can only be read"),
        (&draw("color = graph:depthTarget('t')"), "Depth32Float"),
        (&draw("color = graph.output, depth = graph:depthTarget('z', { scale = 0.5 })"), "different sizes"),
        (&draw("color = graph.output, depth = graph:depthTarget('z', { samples = 4 })"), "different sample counts"),
        (&draw("color = graph.output, depth = graph:depthTarget('z'), depthMode = 'test'"), "which no pass writes"),
        (&draw("color = graph.output, depth = graph:depthTarget('z'), stencil = {}"), "Depth24PlusStencil8"),
        (&draw("color = graph.output, depth = graph:depthTarget('z'), topology = 'lines', depthBias = { constant = 1 }"), "only triangles"),
        (&draw("color = graph.output, alphaToCoverage = true"), "has to be multisampled"),
        (&draw("color = graph.output, wireframe = true"), "polygon-mode-line"),
        (&draw("color = { target = graph:target('t'), load = 'load' }"), "there is nothing to load"),
        (&draw("color = graph:import('video', {}), once = true"), "runs once, but the host may replace"),
        (&draw("color = graph:target('t', { format = 'R32Float' }), blend = 'add'"), "cannot blend R32Float"),
        (&draw("color = graph:target('t', { format = 'Rg11b10Ufloat' })"), "cannot draw to Rg11b10Ufloat"),
        (&draw("color = graph:target('t', { samples = 8 })"), "on this device Rgba16Float can have 1 or 4"),
        (&draw("color = graph:target('t', { size = { 100000, 1 } })"), r#""t" is 100000 pixels wide, but this device's limit is 8192"#),
        (&draw("color = graph:target('t', { layers = 300 }):layer(0)"), "300 layers deep"),
        (
            "local colors = {} for i = 1, 5 do colors[i] = graph:target(`t{i}`, { format = 'rgba8' }) end
            pass('p', { color = colors, keep = true }, function() return white(), white(), white(), white(), white() end)",
            "draws 40 bytes a pixel",
        ),
    ]);
}

#[test]
fn storage_that_the_device_cannot_use() {
    let store = |target: &str, value: &str| {
        format!(
            "local t = {target} graph:compute('p', {{ over = {{ 1 }}, keep = true, run = function(id) t:store(id.xy, {value}) end }})"
        )
    };
    let fill = |buffer: &str, spec: &str| {
        format!(
            "local b = graph:buffer('b', {buffer}) graph:compute('p', {{ keep = true, {spec}, run = function(id) b:store(0, 1) end }})"
        )
    };
    let uints = "{ element = shader.uint, count = 4 }";
    refuses(&[
        (&store("graph:target('t', { format = 'Rgba8UnormSrgb' })", "white()"), "cannot store to Rgba8UnormSrgb"),
        (&store("graph:target('t')", "t:load(id.xy)"), "cannot do both with Rgba16Float"),
        (&store("graph:target('t', { samples = 4 })", "white()"), "which is multisampled"),
        (&store("graph:target('t'):previous()", "white()"), "last frame's contents can only be read"),
        (&store("graph:image('t', './t.png')", "white()"), "only a target or buffer can be stored to"),
        (&store("graph:target('t', { size = { 4, 4, 4 } }):layer(1)", "white()"), "one slice of a 3D target"),
        (&fill("{ element = shader.uint, count = 100000000 }", "over = { 1 }"), "has 400000000 bytes"),
        (&fill(uints, "over = { 1 }, workgroup = { 32, 32 }"), "needs 1024 threads in a workgroup"),
        (&fill(uints, "over = { 1 }, workgroup = { 1, 1, 128 }"), "needs 128 threads through a workgroup"),
        (&fill(uints, "over = { 1, 100000 }, workgroup = { 1, 1 }"), "needs 100000 workgroups on one axis"),
        (&fill(uints, "indirect = b"), r#"both reads and writes "b""#),
        (
            &fill(uints, "indirect = graph:buffer('n', { element = shader.uint, count = 2 })"),
            "holds fewer than 3 uints",
        ),
        (&fill(uints, "indirect = graph:buffer('n', { element = shader.float, count = 4 })"), "does not hold uints"),
        (
            "local all = {} for i = 1, 17 do all[i] = fill(`t{i}`) end
            pass('p', { color = graph.output }, function()
                local sum = white() for _, t in all do sum += t:load(shader.ivec2(0)) end return sum
            end)",
            "needs 17 textures in one stage, but this device's limit is 16",
        ),
    ]);
}

#[test]
fn names_that_lead_nowhere() {
    refuses(&[
        (
            "fill('sky', { color = graph.output }) fill('p', { before = 'skye' })",
            r#"no pass is named "skye": did you mean "sky"?"#,
        ),
        ("fill('p', { color = graph.output, before = 'p' })", "leads in a circle"),
        ("show(fill('sky'):after('skye'))", r#"no pass is named "skye""#),
        ("fill('other', { keep = true }) show(fill('sky'):after('other'))", "no pass of that name writes it"),
        (
            "fill('sky', { color = graph.output }) graph:setProgram('skye', shader.program({ fragment = white }))",
            r#"no pass is named "skye""#,
        ),
        ("graph:target('spare') fill('sky', { color = graph.output })", r#"no pass uses "spare""#),
        (
            "graph:intercept('output', function(t) return copy('p', t) end)",
            r#""test" intercepts "output", which no pass writes"#,
        ),
        ("fill('sky')", r#"nothing in "test" reaches an imported target"#),
        (
            "local b = graph:buffer('b', { element = shader.vec4, count = 1 }) pass('p', { color = graph.output }, function() return b:load(0) end)",
            "which no pass writes",
        ),
    ]);
}

#[test]
fn faults_are_collected_each_on_its_own_line() {
    let errors = errors(
        "local wide = graph:target('wide', { size = { 9000, 1 } })
        fill('a', { color = wide, wireframe = true })
        local ids = fill('b', { format = 'R32Uint' },
            vec4(shader.time))
        pass('c', { color = graph.output }, function(pixel)
            return graph:target('empty'):sample(pixel.uv)
        end)",
    );
    let lines: Vec<_> = errors.iter().map(|error| error.origin.as_ref().unwrap().line).collect();
    assert_eq!(lines, [1, 1, 4, 6], "{errors}");
}

#[test]
fn feedback_points_at_the_read_and_a_cycle_at_each_pass() {
    let feedback = errors(
        "graph:fullscreen('p', { color = graph.output, fragment = function(pixel)\nreturn graph.output:sample(pixel.uv) end })",
    );
    assert_eq!((feedback[0].origin.as_ref().unwrap().line, feedback[0].related[0].origin.line), (2, 1), "{feedback}");
    assert!(feedback[0].message.ends_with(r#"both reads and writes "output""#), "{feedback}");

    let cycle = errors(
        "local a, b = graph:target('a'), graph:target('b')
        graph:fullscreen('tonemap', { color = b, fragment = function(pixel) return a:sample(pixel.uv) end })
        graph:fullscreen('grade', { color = a, fragment = function(pixel) return b:sample(pixel.uv) end }) show(b)",
    );
    assert_eq!(cycle[0].message, "dependency cycle: tonemap -> grade -> tonemap");
    assert_eq!(cycle[0].related.iter().map(|related| related.origin.line).collect::<Vec<_>>(), [2, 3]);
}

#[test]
fn two_passes_cannot_continue_one_version() {
    refuses(&[(
        "local t = fill('base') for _, name in { 'a', 'b' } do fill(name, { color = t:after('base'), blend = 'add' }) end show(t)",
        r#"passes "a" and "b" both continue "base" from "base""#,
    )]);
}

#[test]
fn captures_that_name_nothing() {
    let refused = |change: fn(&mut Capture)| {
        let mut capture = Capture::new("chain");
        change(&mut capture);
        let body = "local t = graph:target('chain', { mips = 2 }) fill('top', { color = t }) show(t:mip(0))";
        try_compile(body, &Capabilities::default(), &Mode::Fused.options([capture])).map(drop).unwrap_err()[0]
            .message
            .clone()
    };
    assert_eq!(
        refused(|c| c.resource = "chian".into()),
        r#"no target, buffer or image is named "chian": did you mean "chain"?"#
    );
    assert_eq!(refused(|c| c.part.mip = Some(2)), r#"target "chain" has no mip 2: its last is 1"#);
    assert_eq!(refused(|c| c.part.mip = Some(1)), r#"no pass writes "chain:mip(1)", so there is nothing to capture"#);
    assert_eq!(refused(|c| c.after = Some("show".into())), r#"no pass that writes "chain" is named "show""#);
}

#[test]
fn a_cycle_through_a_depth_test_names_the_version_that_was_meant() {
    let cycle = errors(
        "local z = graph:depthTarget('z')
        for index, mode in { 'testWrite', 'test', 'testWrite' } do fill(`p{index}`, { color = graph.output, depth = z, depthMode = mode }) end",
    );
    let expected = r#""p2" reads "z", which "p3" writes last: for what "p1" left in it, use :after("p1")"#;
    assert_eq!(cycle[0].related[0].message, expected);
}

#[test]
fn orders_of_writers_that_once_cannot_honour() {
    let array = "local t = graph:target('t', { layers = 2 }) fill('each', { color = t:layer(0) }) fill('a', { color = t:layer(1), once = true })";
    refuses(&[
        (
            "local t = graph:target('t') fill('each', { color = t }) fill('add', { color = t, once = true, blend = 'add' }) show(t)",
            "pass \"add\" runs once, but writes \"t\" after \"each\"",
        ),
        (
            "fill('each', { color = graph.output }) fill('add', { color = graph.output, once = true, blend = 'add' })",
            "writes \"output\" after \"each\"",
        ),
        (
            &format!(
                "{array} fill('b', {{ color = t:layer(1), once = true, keep = true }}) pass('p', {{ color = graph.output }}, function(pixel) return t:after('a'):sample(pixel.uv, {{ layer = 1 }}) end)"
            ),
            "lies between passes that run once and passes that run every frame",
        ),
    ]);
    compile(&format!("{array} show(t:layer(1))"));
}

//! `@jess/render`: what each call puts into the technique, and where it says that came from.

use jess::lua::{Limits, Request, Returned, Scripts};
use jess::plan::{Blend, Cull, DrawSet, StencilOp, Topology};
use jess::render::{BufferCount, ClearValue, LoadOp, StoreOp, TargetFormat};
use jess::shader::Compare;
use jess::technique::{Declared, Over, PassSpec, PassWork, Technique};

use super::{fails, only_error, printed, run, run_files, scripts, technique_text};

#[track_caller]
fn build(body: &str) -> Technique {
    let run = run(&technique_text(body));
    run.technique.unwrap_or_else(|| panic!("{}", run.diagnostics))
}

fn prints(body: &str) -> Vec<String> {
    printed(run(&technique_text(body)))
}

fn pass<'a>(technique: &'a Technique, name: &str) -> &'a PassSpec {
    &technique.find_pass(&name.into()).unwrap().spec
}

fn declared<'a>(technique: &'a Technique, name: &str) -> &'a Declared {
    &technique.resource(technique.find(&name.into()).unwrap()).kind
}

fn pass_names(technique: &Technique) -> Vec<&str> {
    technique.passes().into_iter().map(|pass| pass.name.as_str()).collect()
}

#[test]
fn a_targets_fields_read_back() {
    let body = "local function show(t) print(t.name, t.format, t.scale, t.size and table.concat(t.size, 'x'), t.mips, t.layers, t.cube, t.samples, t.persistent) end
        show(graph:target('plain'))
        show(graph.output)
        local small = graph:target('small', { format = 'r16F', scale = 0.1, mips = 3, layers = 2, persistent = true })
        show(small)
        show(graph:target('mip', { like = small:mip(1):layer(0), format = 'rgba8' }))
        show(graph:depthTarget('depth', { like = graph:target('many', { samples = 4, size = { 8, 4 } }) }))
        show(graph:target('volume', { size = { 2, 3, 4 } }))
        show(graph:import('sky', { size = { 8, 8 }, cube = true }))
        print(graph:find('depth').clear, graph:find('depth').width, small:size().type, unpack(graph:target('c', { clear = shader.vec3(0.1, 2, 3) }).clear))";
    let expected = [
        "plain Rgba16Float 1 nil 1 nil false 1 false",
        "output Bgra8UnormSrgb 1 nil 1 nil false 1 false",
        "small R16Float 0.1 nil 3 2 false 1 true",
        "mip Rgba8Unorm 0.05 nil 1 nil false 1 false",
        "depth Depth32Float nil 8x4 1 nil false 4 false",
        "volume Rgba16Float nil 2x3x4 1 nil false 1 false",
        "sky Rgba16Float nil 8x8 1 nil true 1 false",
        "1 8 Vec2f 0.1 2 3 1",
    ];
    assert_eq!(prints(body), expected.map(|line| line.replace(' ', "\t")));
}

#[test]
fn equal_views_are_one_value() {
    let body = "local t = graph:target('t', { mips = 2, layers = 2 })
        print(t == graph:find('t'), t:mip(1):layer(0) == t:layer(0):mip(1), t:mip(0) == t:mip(1), graph.output == graph:targets()[1])
        print(t:previous():mip(1), graph:find('missing'), graph:findPass('missing'))";
    assert_eq!(prints(body), ["true\ttrue\tfalse\ttrue", "target \"t:previous():mip(1)\"\tnil\tnil"]);
}

#[test]
fn buffer_data_is_laid_out_as_the_gpu_reads_it() {
    let words = |element: &str, data: &str| {
        let technique = build(&format!("graph:buffer('b', {{ element = {element}, data = {data} }})"));
        let Declared::Buffer(buffer) = declared(&technique, "b") else { panic!() };
        let BufferCount::Fixed(count) = buffer.count else { panic!() };
        (count, buffer.data.chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap())).collect::<Vec<_>>())
    };
    for data in ["{ 1, 2, 3, 4, 5, 6 }", "{ { 1, 2, 3 }, shader.uvec3(4, 5, 6) }"] {
        assert_eq!(words("shader.uvec3", data), (2, vec![1, 2, 3, 0, 4, 5, 6, 0]));
    }
    let fields = words("{ size = shader.float, at = shader.ivec2 }", "{ { at = { -1, 2 }, size = 1 }, { at = 7 } }");
    assert_eq!(fields, (2, vec![u32::MAX, 2, 1f32.to_bits(), 0, 7, 7, 0, 0]));
    assert_eq!(words("shader.uint", "buffer.fromstring('\\1\\0\\0\\0\\0\\1\\0\\0')"), (2, vec![1, 256]));
}

#[test]
fn a_raster_spec_reaches_its_pass() {
    let technique = build(
        "local a, b = graph:target('a'), graph:target('b', { format = 'R32Uint' })
        assert(a == graph:mesh('pass', {
            vertex = white, draw = 'selected', keep = true, once = true, blend = 'add', cull = 'front',
            color = { { target = a, load = 'dontCare', blend = 'multiply', writeMask = 'ga' }, { target = b, clear = 7, store = 'discard' } },
            depth = { target = graph:depthTarget('depth'), clear = 0 }, depthMode = 'test', depthCompare = 'greater',
            depthBias = { constant = -2, slope = 1.5 }, stencil = { reference = 3, depthFail = 'invert', writeMask = 1 },
            alphaToCoverage = true, wireframe = true, camera = { view = shader.inverseView, projection = shader.projection },
        }))",
    );
    let PassSpec { work, keep, once, colors, depth, state, camera, .. } = pass(&technique, "pass");
    assert_eq!((*work, *keep, *once), (PassWork::Mesh(DrawSet::Selected), true, true));
    let [first, second] =
        [0, 1].map(|index| (colors[index].load, colors[index].store, colors[index].blend, colors[index].write_mask));
    assert_eq!(first, (Some(LoadOp::DontCare), StoreOp::Store, Some(Blend::Multiply), [false, true, false, true]));
    assert_eq!(second, (Some(LoadOp::Clear(ClearValue::Uint(7))), StoreOp::Discard, Some(Blend::Add), [true; 4]));
    assert_eq!(depth.unwrap().load, Some(LoadOp::Clear(ClearValue::Depth(0.0))));
    assert_eq!((state.cull, state.depth_write, state.depth_compare), (Cull::Front, false, Compare::Greater));
    assert_eq!((state.depth_bias, state.depth_slope_bias), (-2, 1.5));
    let stencil = state.stencil.unwrap();
    assert_eq!(
        (stencil.reference, stencil.depth_fail, stencil.write_mask, stencil.read_mask),
        (3, StencilOp::Invert, 1, 255)
    );
    assert!(state.alpha_to_coverage && state.wireframe && camera.is_some());
}

#[test]
fn draws_and_dispatches_take_counts_or_a_buffer() {
    let technique = build(
        "local b, nothing = graph:buffer('b', { element = shader.uint, count = { per = graph.output, times = 2 } }), function() end
        graph:draw('direct', { vertex = white, vertices = 6, instances = 2, topology = 'lines' })
        graph:draw('indirect', { vertex = white, indirect = b })
        graph:compute('threads', { run = nothing, over = { 5, 6 } })
        graph:compute('elements', { run = nothing, over = b })
        graph:compute('groups', { run = nothing, indirect = b, before = 'direct' })",
    );
    let buffer = technique.find(&"b".into()).unwrap();
    let expected = [
        PassWork::Compute(Over::Indirect(buffer)),
        PassWork::Draw { topology: Topology::Lines, vertices: 6, instances: 2 },
        PassWork::DrawIndirect { topology: Topology::Triangles, buffer },
        PassWork::Compute(Over::Threads([5, 6, 1])),
        PassWork::Compute(Over::Resource(buffer)),
    ];
    assert_eq!(technique.passes().iter().map(|pass| pass.spec.work).collect::<Vec<_>>(), expected);
}

#[test]
fn passes_and_resources_have_true_origins() {
    let technique = build("local t = graph:target('t') graph:fullscreen('p', {\n\tfragment = white, scale = 0.5,\n})");
    let origin = |name: &str| technique.resource(technique.find(&name.into()).unwrap()).origin.clone();
    let origins = [origin("t"), origin("p"), pass(&technique, "p").origin.clone()];
    assert_eq!(
        origins.map(|origin| origin.unwrap().to_string()),
        ["main.jsl:2:17 (main)", "main.jsl:2:35 (main)", "main.jsl:2:35 (main)"]
    );
}

#[test]
fn scopes_prefix_what_they_declare_and_resolve_outward() {
    let body = "graph:target('t') graph:target('outer')
        local function effect() return graph:target('t').name, graph:find('t').name, graph:find('outer').name end
        graph:scope('a2', effect)
        for _ = 1, 2 do print(graph:scope('a', effect)) end
        print(graph:scope('b', function() return graph:scope('a', effect) end))
        pcall(graph.scope, graph, 'failed', error)
        print(graph:target('after').name)";
    assert_eq!(prints(body), ["a/t\ta/t\touter", "a3/t\ta3/t\touter", "b/a/t\tb/a/t\touter", "after"]);
}

#[test]
fn parameters_are_named_by_their_module_or_scope() {
    let body = "local sum = require('./tint') + shader.parameter('plain', 1)
        graph:scope('glow', function() sum += require('./late') + shader.parameter('scoped', 1) end)
        graph:fullscreen('p', { fragment = function() return shader.vec4(sum) end })";
    let module = "return jess.shader.parameter('amount', 1)";
    let run = run_files(&[("main.jsl", &technique_text(body)), ("tint.luau", module), ("late/init.luau", module)]);
    let technique = run.technique.unwrap();
    let mut names: Vec<_> =
        pass(&technique, "p").program.declarations().map(|(_, declared)| declared.name.as_str()).collect();
    names.retain(|&name| name != "uv");
    names.sort_unstable();
    assert_eq!(names, ["glow/scoped", "late/amount", "plain", "tint/amount"]);
}

#[test]
fn a_texture_slot_can_be_marked_linear() {
    for (options, expected) in [("nil", false), ("{ colorSpace = 'srgb' }", false), ("{ colorSpace = 'linear' }", true)]
    {
        let body = format!(
            "local slot = shader.texture('height', {options})
            graph:fullscreen('p', {{ fragment = function(pixel) return slot:sample(pixel.uv) end }})"
        );
        let technique = run_files(&[("main.jsl", &technique_text(&body))]).technique.unwrap();
        let linear = pass(&technique, "p").program.declarations().find_map(|(_, declared)| match declared.kind {
            jess::shader::DeclarationKind::Texture { linear, .. } => Some(linear),
            _ => None,
        });
        assert_eq!(linear, Some(expected), "{options}");
    }
    fails("jess.shader.‸texture('a', { colorSpace = 'sRGB' })", "must be \"srgb\" or \"linear\"");
}

#[test]
fn an_images_path_starts_from_the_file_that_calls_image() {
    let library = r"return function(graph, path)
        graph:image('own', '.\\noise.png', { colorSpace = 'linear' })
        graph:image('computed', `noise{1}.png`)
        graph:image('given', path)
    end";
    for comment in ["", "-- was blue_noise1.png"] {
        let main = technique_text(&format!("require('./effects/grain')(graph, '../art/lut.png') {comment}"));
        let technique = run_files(&[("app/main.jsl", &main), ("app/effects/grain.luau", library)]).technique.unwrap();
        for (name, path, srgb) in [
            ("own", "app/effects/noise.png", false),
            ("computed", "app/effects/noise1.png", true),
            ("given", "app/art/lut.png", true),
        ] {
            assert_eq!(*declared(&technique, name), Declared::Image { path: path.into(), srgb });
        }
    }
}

#[test]
fn extensions_follow_the_entry_and_each_other() {
    let extension = technique_text(
        "graph:intercept('output', function(picture) print(picture.name, #graph:passes())
            return graph:scope('grade', function() return graph:fullscreen('mix', { fragment = white }) end) end)",
    );
    let lone = "return jess.shader.program({ fragment = function() return jess.shader.vec4(1) end })";
    let scripts =
        scripts(Limits::default(), &[("lone.jsl", lone), ("grade.jsl", &extension), ("number.jsl", "return 1")]);
    let mut request = Request::new("lone.jsl");
    (request.extensions, request.output) = (vec!["grade.jsl".into(); 2], TargetFormat::Rgba16Float);
    let run = scripts.run(&request);
    assert_eq!((run.returned, &run.printed[1][..]), (Returned::Program, "grade/mix\t2"));
    let technique = run.technique.unwrap();
    assert_eq!(pass_names(&technique), ["lone", "grade/mix", "grade2/mix"]);
    assert_eq!(technique.description(technique.output()).unwrap().format, TargetFormat::Rgba16Float);
    assert_eq!(pass(&technique, "grade/mix").origin.as_ref().unwrap().file.owner, "grade");

    request.extensions = vec!["number.jsl".into()];
    assert_eq!(
        only_error(&scripts.run(&request)).to_string(),
        "number.jsl returns the number 1, but an extension is a technique"
    );
}

#[test]
fn a_built_in_is_an_entry_and_can_be_included_and_changed() {
    let standard = Scripts::default().run(&Request::new("@jess/techniques/standard"));
    assert!(standard.paths.is_empty());
    let standard = standard.technique.unwrap();
    assert_eq!(pass_names(&standard), ["depth", "opaque", "selection", "outline"]);

    let changed = build(
        "graph:include(require('@jess/techniques/standard'))
        local opaque = graph:findPass('opaque')
        assert(opaque.kind == 'mesh' and opaque.color == graph:find('sceneColor') and opaque.depth.name == 'depth')
        graph:setProgram(opaque, graph:findPass('selection').program)",
    );
    assert!(std::sync::Arc::ptr_eq(&pass(&changed, "opaque").program, &pass(&changed, "selection").program));
    assert!(
        pass(&changed, "depth")
            .origin
            .as_ref()
            .unwrap()
            .callers()
            .any(|caller| caller.to_string() == "main.jsl:2:7 (main)")
    );
}

#[test]
fn a_wrong_resource_is_a_located_error() {
    for (body, message) in [
        ("graph:‸taregt('a')", "a graph has no \"taregt\": did you mean \"target\"?"),
        ("graph.‸target('a')", "target is a method: call it with a colon"),
        ("graph.‸output = 1", "a graph cannot be changed"),
        ("graph.output.‸scale = 1", "target \"output\" cannot be changed"),
        ("graph:‸target({})", "the name of a target must be a string, not a table"),
        ("graph:‸target('')", "must not be empty"),
        ("graph:target('a') graph:‸depthTarget('a')", "\"a\""),
        ("graph:‸target('a', { fromat = 'r8' })", "target \"a\" has no option \"fromat\": did you mean \"format\"?"),
        ("graph:‸target('a', { format = 'Rgba16Flaot' })", "did you mean \"Rgba16Float\"?"),
        ("graph:‸target('a', { scale = 1, size = { 1, 1 } })", "takes \"scale\" or \"size\", not both"),
        ("graph:‸target('a', { scale = 0 / 0 })", "\"scale\" of target \"a\" must be a finite number"),
        ("graph:‸target('a', { size = { 1 } })", "{ width, height, depth? }"),
        ("graph:‸target('a', { size = { 1, 2.5 } })", "not a list that holds the number 2.5"),
        ("graph:‸target('a', { layers = 2, cube = true })", "only one"),
        ("graph:‸target('a', { clear = 'red' })", "not the string \"red\""),
        ("graph:‸target('a', { like = graph:image('i', './i.png') })", "must be a target, not an image"),
        (
            "graph:‸image('a', './a.png', { colorSpace = 'lineer' })",
            "must be \"srgb\" or \"linear\", not \"lineer\": did you",
        ),
        ("graph:‸buffer('a', { count = 1 })", "buffer \"a\" needs \"element\""),
        ("graph:‸buffer('a', { element = shader.uint })", "needs \"count\""),
        (
            "graph:‸buffer('a', { element = shader.uint, data = { 1, -1 } })",
            "element 2 of \"data\" of buffer \"a\" must be a UInt",
        ),
        ("graph:‸buffer('a', { element = shader.vec2, data = { 1, 2, 3 } })", "not a multiple of 2"),
        ("graph:‸buffer('a', { element = { x = 'Float' }, data = { { y = 1 } } })", "has no \"y\""),
        ("graph.output:‸smaple(shader.mouse)", "has no method \"smaple\": did you mean \"sample\"?"),
        ("print(graph.output.‸fromat)", "target \"output\" has no \"fromat\": did you mean \"format\"?"),
        ("graph.output:‸mip(3)", "mip"),
        ("local c = 2 ‸* graph.output", "target \"output\" is not a value"),
        ("local c = graph.output ‸* 2", "target \"output\" is not a value"),
    ] {
        fails(&technique_text(body), message);
    }
}

#[test]
fn a_wrong_pass_or_seam_is_a_located_error() {
    for (body, message) in [
        ("graph:‸fullscreen('a')", "pass \"a\" needs a \"program\" or a \"fragment\" function"),
        ("graph:‸fullscreen('a', { white })", "takes named options, but a function has no name"),
        ("graph:‸fullscreen('a', { program = white })", "must be a program, not a function"),
        ("graph:‸fullscreen('a', { program = 1, fragment = white })", "\"program\" or \"fragment\", not both"),
        (
            "graph:‸fullscreen('a', { fragment = white, color = graph.output, scale = 0.5 })",
            "\"color\" or \"scale\", not both",
        ),
        (
            "graph:‸fullscreen('a', { fragment = white, color = 'output' })",
            "must be a target, not the string \"output\"",
        ),
        ("graph:‸fullscreen('a', { fragment = white, color = { clear = 1 } })", "needs \"target\""),
        (
            "graph:‸fullscreen('a', { fragment = white, color = { target = graph.output, writeMask = 'xy' } })",
            "\"rgba\"",
        ),
        (
            "graph:‸fullscreen('a', { fragment = white, blend = 'additive' })",
            "must be \"alpha\", \"premultiplied\", \"add\", \"multiply\", \"min\" or",
        ),
        ("graph:‸fullscreen('a', { fragment = white, bind = { graph.output } })", "must be a string, not the number 1"),
        ("graph:‸mesh('a', { vertex = white, depthMode = 'test' })", "does nothing without a \"depth\" target"),
        ("graph:‸mesh('a', { vertex = white, camera = { view = shader.view } })", "needs \"projection\""),
        (
            "graph:‸mesh('a', { vertex = white, camera = { view = shader.time, projection = shader.view } })",
            "must be a Mat4f",
        ),
        ("graph:‸draw('a', { vertex = white })", "needs \"vertices\""),
        ("graph:‸compute('a', { run = print, over = 64 })", "a target, a buffer or { x, y, z }"),
        ("graph:‸intercept('outptu', print)", "no target is named \"outptu\": did you mean \"output\"?"),
        ("graph:‸intercept('output', function() end)", "what an intercept returns must be a target, not nil"),
        ("graph:‸include(white)", "must be a technique, not a function"),
        (
            "local t t = jess.render.technique('t', function() graph:‸include(t) end) graph:include(t)",
            "\"t\" includes itself",
        ),
        ("require('@jess/techniques/standard')‸(graph)", "pass it to graph:include"),
        ("jess.render.‸checkOptions('blur', { raduis = 1 }, { 'radius' })", "blur has no option \"raduis\": did you"),
        ("graph:‸fullscreen('a', { fragment = white, bind = { b = './b.png' } })", "must be a resource or a value"),
        ("require('@jess/techniques/standard'):‸run(graph)", "a technique has no \"run\""),
        ("graph:‸jitter(shader.time)", "Vec2f"),
    ] {
        fails(&technique_text(body), message);
    }
}

//! The typed declarations in `lua/` name just what the native modules export.

use std::collections::BTreeSet;

use jess::shader::{InputSemantic, Semantic};

use super::{only_error, printed, run, technique_text};

const SHADER: &str = include_str!("../../lua/shader.luau");
const INPUT: &str = include_str!("../../lua/input.luau");
const RENDER: &str = include_str!("../../lua/render.luau");

/// The lines between the braces of a table type.
fn body<'a>(declarations: &'a str, name: &str) -> Vec<&'a str> {
    let start = declarations.split_once(&format!("type {name} = {{")).unwrap_or_else(|| panic!("no type {name}")).1;
    match start.lines().next().unwrap().strip_suffix('}') {
        Some(one_line) => one_line.split(',').map(str::trim).collect(),
        None => start.lines().take_while(|&line| line != "}").filter_map(|line| line.strip_prefix('\t')).collect(),
    }
}

fn field(line: &str) -> Option<&str> {
    line.split_once(':').map(|(name, _)| name).filter(|name| name.chars().all(char::is_alphanumeric))
}

fn fields(declarations: &str, name: &str) -> BTreeSet<String> {
    body(declarations, name).into_iter().filter_map(field).map(String::from).collect()
}

fn exports(module: &str) -> BTreeSet<String> {
    printed(run(&format!("for name in pairs(require('{module}')) do print(name) end"))).into_iter().collect()
}

#[test]
fn each_module_declares_what_it_exports() {
    let mut shader = exports("@jess/shader");
    shader.extend(Semantic::ALL.iter().map(|semantic| semantic.name().to_owned()));
    assert_eq!(fields(SHADER, "Module"), shader);
    assert_eq!(fields(RENDER, "Module"), exports("@jess/render"));
    let mut input = exports("@jess/input");
    input.extend(InputSemantic::FIELDS.map(|field| field.name().to_owned()));
    assert_eq!(fields(INPUT, "Module"), input);
}

#[test]
fn each_export_and_graph_method_is_documented() {
    for lines in [body(SHADER, "Module"), body(INPUT, "Module"), body(RENDER, "Module"), body(RENDER, "Graph")] {
        for (above, line) in std::iter::once(&"").chain(&lines).zip(&lines) {
            assert!(field(line).is_none() || above.starts_with("--- "), "{line}");
        }
    }
}

/// Every word in the bindings' source and the declarations: all that could be the name of a member.
fn candidates() -> BTreeSet<String> {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let files =
        ["src/lua/render", "src/lua/shader"].into_iter().flat_map(|folder| root.join(folder).read_dir().unwrap());
    let files = files.map(|file| file.unwrap().path()).filter(|path| path.is_file());
    let source: String = files.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let words = source.split('"').chain([SHADER, RENDER].into_iter().flat_map(|text| text.split([':', '\t', ' '])));
    words
        .filter(|word| word.len() > 1 && word.chars().all(|letter| letter.is_ascii_alphanumeric()))
        .map(String::from)
        .collect()
}

fn members(object: &str) -> BTreeSet<String> {
    let names = candidates().into_iter().collect::<Vec<_>>().join(" ");
    let body = format!(
        "local object = {object} for _, name in ('{names}'):split(' ') do \
         if pcall(function() return object[name] end) then print(name) end end"
    );
    printed(run(&technique_text(&body))).into_iter().collect()
}

/// Targets and buffers share their methods, and refuse each other's when they are called.
#[test]
fn each_object_declares_its_members() {
    assert_eq!(fields(RENDER, "Graph"), members("graph"));
    assert_eq!(fields(RENDER, "Technique"), members("jess.render.technique('a', print)"));
    let resources = &members("graph.output") | &members("graph:buffer('b', { element = 'Float', count = 1 })");
    assert_eq!(&fields(RENDER, "Target") | &fields(RENDER, "Buffer"), resources);
    assert!(fields(SHADER, "Texture").is_subset(&fields(RENDER, "Target")));
    assert!(fields(SHADER, "Storage").is_subset(&fields(RENDER, "Buffer")));

    let is_swizzle = |name: &String| ["xyzw", "rgba"].iter().any(|lanes| name.chars().all(|lane| lanes.contains(lane)));
    let value: BTreeSet<_> = members("shader.vec4(1)").into_iter().filter(|name| !is_swizzle(name)).collect();
    assert_eq!(&(&fields(SHADER, "ValueFields") | &fields(SHADER, "Texture")) | &fields(SHADER, "Storage"), value);

    let pass = "graph:mesh('a', { vertex = white, color = graph.output, blend = 'add', depth = graph:depthTarget('d') }) \
        for name in graph:findPass('a') do print(name) end";
    assert_eq!(fields(RENDER, "Pass"), run(&technique_text(pass)).printed.into_iter().collect());
}

/// An unknown key's help lists the known ones.
#[test]
fn each_table_of_options_declares_its_keys() {
    let mesh = |key| format!("graph:mesh('a', {{ vertex = white, depth = graph:depthTarget('d'), {key} = ? }})");
    for (declarations, name, call) in [
        (RENDER, "TargetSpec", "graph:target('a', ?)".into()),
        (RENDER, "TargetSpec", "graph:depthTarget('a', ?)".into()),
        (RENDER, "ImportSpec", "graph:import('a', ?)".into()),
        (RENDER, "BufferSpec", "graph:buffer('a', ?)".into()),
        (RENDER, "MeshSpec", "graph:mesh('a', ?)".into()),
        (RENDER, "FullscreenSpec", "graph:fullscreen('a', ?)".into()),
        (RENDER, "DrawSpec", "graph:draw('a', ?)".into()),
        (RENDER, "ComputeSpec", "graph:compute('a', ?)".into()),
        (RENDER, "Attachment", mesh("color")),
        (RENDER, "Stencil", mesh("stencil")),
        (RENDER, "DepthBias", mesh("depthBias")),
        (RENDER, "Camera", mesh("camera")),
        (SHADER, "ParameterOptions", "shader.parameter('a', 1, ?)".into()),
        (SHADER, "TextureOptions", "shader.texture('a', ?)".into()),
        (SHADER, "SamplerOptions", "shader.sampler(?)".into()),
        (SHADER, "SampleOptions", "graph.output:sample(shader.mouse, ?)".into()),
        (SHADER, "GatherOptions", "graph.output:gather(shader.mouse, ?)".into()),
        (SHADER, "LoadOptions", "graph.output:load(shader.mouse, ?)".into()),
        (SHADER, "StoreOptions", "graph.output:store(shader.mouse, 1, ?)".into()),
    ] {
        let error = only_error(&run(&technique_text(&call.replace('?', "{ unknown = 1 }"))));
        let keys = error.help.as_deref().and_then(|help| help.strip_prefix("the options are ")).expect(&error.message);
        assert_eq!(fields(declarations, name), keys.split(", ").map(String::from).collect(), "{name}");
    }
}

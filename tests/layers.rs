//! Holds the source to the layers that `docs/architecture.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Each layer, the layers that it may import, and the crates that only some layers may name.
const LAYERS: &[(&str, &str, &str)] = &[
    ("source", "", ""),
    ("render", "source", ""),
    ("shader", "source", ""),
    ("plan", "source render shader", ""),
    ("technique", "source render shader plan", ""),
    ("lua", "source render shader plan technique", "mlua full_moon"),
    ("scene", "source render shader plan", "gltf image exr obvhs draco_core ktx2 basisu ruzstd"),
    ("gpu", "source render shader plan scene", "wgpu naga"),
    ("load", "source render shader plan technique lua scene", ""),
    ("host", "source render shader plan technique lua scene gpu load", "wgpu"),
    ("player", "source render shader plan scene gpu load host", "wgpu"),
    ("inspect", "source render shader plan technique lua scene gpu load host", "wgpu image exr"),
    ("preset", "source render shader plan technique lua scene gpu load host inspect", "toml_edit"),
    ("record", "source render shader plan technique lua scene gpu load host inspect", "gif image"),
    ("corpus", "source render shader plan technique lua scene gpu load host inspect", "mlua naga image exr"),
    ("lsp", "source render shader plan technique lua corpus", "mlua lsp_server lsp_types"),
    (
        "viewer",
        "source render shader plan technique lua scene gpu load host inspect preset record",
        "wgpu winit egui image",
    ),
    (
        "cli",
        "source render shader plan technique lua scene gpu load host inspect preset record corpus lsp viewer",
        "clap",
    ),
];

/// The files and sub-folders of the larger layers, from the bottom. Each may import only those before it.
const PARTS: &[(&str, &str)] = &[
    (
        "technique",
        "options declare resolved schedule layout parameters check_device programs resolve optimize lower compile",
    ),
    ("lua", "limits request question observer syntax runtime binding shader require render watch vm standby run"),
    ("gpu", "device memory pipeline scene handle run"),
    ("lsp", "settings uri text documents job places check ask transport server"),
    ("host", "scene_view reload running playback"),
];

/// Code without its comments, and with each `a::{b, c::d}` spelled out as `a::b a::c::d`.
fn spelled_out(code: &str) -> String {
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let mut code = lines.collect::<Vec<_>>().join("\n");
    while let Some(open) = code.rfind("::{") {
        let start = code[..open].trim_end_matches(is_in_path).len();
        let close = open + code[open..].find('}').unwrap_or(code.len() - open - 1);
        let items = code[open + 3..close.max(open + 3)].split([',', ' ', '\n']).filter(|item| !item.is_empty());
        let paths: Vec<_> = items.map(|item| format!("{}::{item}", &code[start..open])).collect();
        code.replace_range(start..=close, &paths.join(" "));
    }
    code
}

fn is_in_path(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == ':'
}

/// The paths that a module names, with `super` resolved.
fn paths(module: &[&str], code: &str) -> BTreeSet<Vec<String>> {
    let resolve = |path: &str| {
        let words: Vec<_> = path.split("::").collect();
        let ups = words.iter().take_while(|&&word| word == "super").count();
        let start =
            if ups > 0 { [&["crate"], &module[..module.len().saturating_sub(ups)]].concat() } else { Vec::new() };
        start.iter().chain(&words[ups..]).map(|word| word.to_string()).collect()
    };
    spelled_out(code).split(|letter| !is_in_path(letter)).filter(|path| path.contains("::")).map(resolve).collect()
}

/// For each name that a layer's `mod.rs` hands on, the part that it comes from.
fn exports(code: &str) -> BTreeMap<String, String> {
    let paths =
        paths(&[], code).into_iter().map(|path| path.into_iter().skip_while(|word| word == "self").collect::<Vec<_>>());
    paths.filter_map(|path| Some((path.last()?.clone(), path.first()?.clone()))).collect()
}

/// What a module names that it may not. `module` starts with its layer.
fn faults(module: &[&str], code: &str, exports: &BTreeMap<String, String>) -> Vec<String> {
    let layer = module[0];
    let (_, below, crates) = LAYERS.iter().find(|row| row.0 == layer).unwrap_or_else(|| panic!("{layer} is no layer"));
    let has = |list: &str, word: &str| list.split(' ').any(|listed| !word.is_empty() && listed == word);
    let parts = PARTS.iter().find(|row| row.0 == layer).map(|row| row.1);
    let height = |part: &str| parts?.split(' ').position(|listed| listed == part);
    let own_height = module
        .get(1)
        .filter(|_| parts.is_some())
        .map(|part| height(part).unwrap_or_else(|| panic!("{part} is no part of {layer}")));
    let is_wrong = |path: &Vec<String>| match &path.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["crate", used, ..] if *used != layer => !has(below, used),
        ["crate", _, name, ..] => {
            let used_height = height(name).or_else(|| height(exports.get(*name)?));
            own_height.is_some() && used_height > own_height
        }
        [root, ..] => LAYERS.iter().any(|row| has(row.2, root)) && !has(crates, root),
        [] => false,
    };
    paths(module, code).into_iter().filter(is_wrong).map(|path| path.join("::")).collect()
}

#[test]
fn imports_follow_the_layers() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut found = Vec::new();
    let mut layers = BTreeSet::new();
    for entry in walkdir::WalkDir::new(&source).min_depth(2).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(&source).unwrap();
        if path.extension().is_some_and(|extension| extension == "rs") {
            let stem = path.with_extension("");
            let module: Vec<_> = stem.iter().map(|part| part.to_str().unwrap()).filter(|&part| part != "mod").collect();
            let [code, top] = [entry.path(), &source.join(module[0]).join("mod.rs")]
                .map(|file| std::fs::read_to_string(file).unwrap());
            let faults = faults(&module, &code, &exports(&top));
            found.extend(faults.into_iter().map(|fault| format!("{} uses {fault}", path.display())));
            layers.insert(module[0].to_owned());
        }
    }
    assert_eq!(found, Vec::<String>::new());
    assert_eq!(layers.len(), LAYERS.len());
}

#[test]
fn an_import_from_a_layer_above_is_seen() {
    let code = "use crate::gpu::Gpu;\nfn f(_: wgpu::Device, _: crate::source::Diagnostic) {}\n// crate::cli\nuse crate::{lua, source};";
    assert_eq!(faults(&["shader", "fold"], code, &BTreeMap::new()), ["crate::gpu::Gpu", "crate::lua", "wgpu::Device"]);
}

#[test]
fn an_import_from_a_part_above_is_seen_through_super_and_through_exports() {
    let exports = exports("pub use handle::Gpu;\npub use device::{Counters, convert::target_format};");
    let code =
        "use super::super::{run::Frame, device::Device};\nuse crate::gpu::{Counters, Gpu};\nuse super::transfer;";
    assert_eq!(faults(&["gpu", "memory", "images"], code, &exports), ["crate::gpu::Gpu", "crate::gpu::run::Frame"]);
}

#[test]
fn one_function_alone_may_be_unsafe() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut pending, mut allowing) = (vec![root.clone()], Vec::new());
    while let Some(path) = pending.pop() {
        match path.read_dir() {
            Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => {
                let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
                allowing.extend(text.matches("unsafe_code").map(|_| path.clone()));
            }
        }
    }
    assert_eq!(allowing, [root.join("gpu/pipeline/trusted.rs")]);
}

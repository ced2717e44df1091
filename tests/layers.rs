//! Holds the source to the layers that `docs/architecture.md` describes.

use std::collections::BTreeSet;
use std::path::Path;

/// Each layer, the layers that it may import, and the crates that only some layers may name.
const LAYERS: &[(&str, &str, &str)] = &[
    ("source", "", ""),
    ("render", "source", ""),
    ("shader", "source", ""),
    ("plan", "source render shader", ""),
    ("technique", "source render shader plan", ""),
    ("lua", "source render shader plan technique", "mlua full_moon"),
    ("scene", "source render shader", "gltf image"),
    ("gpu", "source render shader plan scene", "wgpu"),
    ("load", "source render shader plan technique lua scene", ""),
    ("host", "source render shader plan technique lua scene gpu load", "wgpu"),
    ("inspect", "source render shader plan technique lua scene gpu load host", "wgpu image"),
    ("corpus", "source render shader plan technique lua scene gpu load host inspect", "mlua naga image"),
    ("viewer", "source render shader plan technique lua scene gpu load host inspect", "wgpu winit egui image"),
    ("cli", "source render shader plan technique lua scene gpu load host inspect corpus viewer", "clap"),
];

/// The words that start a path in some code, and those that follow `crate::`.
fn imports(code: &str) -> (BTreeSet<&str>, BTreeSet<&str>) {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (mut roots, mut layers) = (BTreeSet::new(), BTreeSet::new());
    for line in code.lines().filter(|line| !line.trim_start().starts_with("//")) {
        for path in line.split(|letter| !is_word(letter) && letter != ':') {
            match path.split("::").collect::<Vec<_>>()[..] {
                ["crate", layer, ..] => layers.insert(layer),
                [root, _, ..] => roots.insert(root),
                _ => false,
            };
        }
    }
    (roots, layers)
}

fn faults(layer: &str, code: &str) -> Vec<String> {
    let (_, below, crates) = LAYERS.iter().find(|row| row.0 == layer).unwrap_or_else(|| panic!("{layer} is no layer"));
    let has = |list: &str, word: &str| list.split(' ').any(|listed| !word.is_empty() && listed == word);
    let (roots, layers) = imports(code);
    let upward =
        layers.into_iter().filter(|&used| used != layer && !has(below, used)).map(|used| format!("crate::{used}"));
    let foreign = roots.into_iter().filter(|root| LAYERS.iter().any(|row| has(row.2, root)) && !has(crates, root));
    upward.chain(foreign.map(str::to_owned)).collect()
}

#[test]
fn imports_follow_the_layers() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut found = Vec::new();
    let mut layers = BTreeSet::new();
    for entry in walkdir::WalkDir::new(&source).min_depth(2).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(&source).unwrap();
        if path.extension().is_some_and(|extension| extension == "rs") {
            let layer = path.iter().next().unwrap().to_str().unwrap();
            let code = std::fs::read_to_string(entry.path()).unwrap();
            found.extend(faults(layer, &code).into_iter().map(|fault| format!("{} uses {fault}", path.display())));
            layers.insert(layer.to_owned());
        }
    }
    assert_eq!(found, Vec::<String>::new());
    assert_eq!(layers.len(), LAYERS.len());
}

#[test]
fn an_import_from_above_is_seen() {
    let code = "use crate::gpu::Gpu;\nfn f(_: wgpu::Device, _: crate::source::Diagnostic) {}\n// crate::cli\nuse crate::{lua};";
    assert_eq!(faults("shader", code), ["crate::", "crate::gpu", "wgpu"]);
}

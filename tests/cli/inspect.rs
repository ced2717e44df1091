//! `graph`, `wgsl` and `build`.

use super::{json, project, run};

#[test]
fn graph_prints_the_standard_dump() {
    let dump = run(&project(), "graph @jess/techniques/standard").succeeds();
    crate::support::golden("cli/golden/standard.graph", &dump);
}

#[test]
fn graph_prints_what_was_declared_or_what_runs() {
    let project = project();
    let graph = |flags: &str| run(&project, &format!("graph chain.jsl {flags}")).succeeds();
    let has_first = |dump: &str| dump.contains("\nfirst\n");
    assert_eq!(["", "--optimized", "--optimized --plain"].map(|flags| has_first(&graph(flags))), [true, false, true]);
    assert!(graph("--format dot").starts_with("digraph"));

    let described = graph("--format json --size 10x10");
    assert_eq!(described, graph("--format json --size 10x10"));
    assert_eq!(json(&described)["name"], "chain");
    assert_ne!(described, graph("--format json --size 20x10"));
}

#[test]
fn wgsl_prints_modules_that_naga_reads() {
    let project = project();
    let wgsl = |flags: &str| run(&project, &format!("wgsl chain.jsl {flags}")).succeeds();
    let [first, show] = ["--pass first", "--pass show"].map(wgsl);
    assert_eq!(wgsl(""), format!("// pass \"first\"\n{first}\n// pass \"show\"\n{show}"));
    assert_eq!(wgsl("--optimized --pass first"), wgsl("--optimized"));
    for module in [first, show, wgsl("--pass unused"), wgsl("--optimized")] {
        naga::front::wgsl::parse_str(&module).unwrap();
    }
    run(&project, "wgsl chain.jsl --pass shwo").fails(1, r#"no pass is named "shwo": did you mean "show"?"#);
}

#[test]
fn layout_gives_bindings_and_offsets() {
    let layout = json(&run(&project(), "wgsl chain.jsl --layout").succeeds());
    let block = &layout["passes"][0]["bindings"][0];
    assert_eq!([&block["group"], &block["binding"], &block["size"]], [1, 0, 16]);
    assert_eq!(block["members"], json(r#"[{ "name": "tint", "type": "Vec3f", "offset": 0, "size": 12 }]"#));
    let kinds: Vec<_> =
        layout["passes"][1]["bindings"].as_array().unwrap().iter().map(|binding| &binding["kind"]).collect();
    assert_eq!(kinds, ["texture", "sampler"]);
}

#[test]
fn build_writes_the_same_bytes_from_any_folder() {
    let [here, there] = [project(), project()];
    run(&here, "build chain.jsl -o out/a.jess").succeeds();
    here.jess(&["build", there.path("chain.jsl").to_str().unwrap(), "-o", "b.jess"]).succeeds();
    assert!(std::fs::read(here.path("out/a.jess")).unwrap() == std::fs::read(here.path("b.jess")).unwrap());

    assert_eq!(run(&here, "wgsl b.jess").succeeds(), run(&here, "wgsl chain.jsl --optimized").succeeds());
    run(&here, "check b.jess").succeeds();
    run(&here, "graph b.jess").fails(1, "keeps no graph");
    run(&here, "check b.jess --set dim=true").fails(1, r#"is named "dim""#);
    run(&here, "check b.jess --with chain.jsl").fails(1, "only a script takes extensions");
}

/// The checks on a built file must accept whatever the compiler makes.
#[test]
fn every_example_can_be_built_and_read_back() {
    let (project, examples) = (project(), std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap());
    let examples =
        examples.map(|entry| entry.unwrap().path().display().to_string()).filter(|path| path.ends_with(".jsl"));
    for technique in examples.chain(["@jess/techniques/pbr".into()]) {
        project.jess(&["build", &technique, "--compute=on", "-o", "built.jess"]).succeeds();
        run(&project, "check built.jess").succeeds();
    }
}

#[test]
fn build_never_replaces_a_script() {
    let project = project();
    run(&project, "build chain.jsl -o chain.jsl").fails(1, "the name of a script");
    assert_eq!(std::fs::read_to_string(project.path("chain.jsl")).unwrap(), super::CHAIN);
}

#[cfg(unix)]
#[test]
fn an_output_is_replaced_whole_through_a_link_with_its_permissions() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = project();
    let real = project.write("kept/real.jess", "old");
    fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&real, project.path("link.jess")).unwrap();
    let reader = fs::File::open(&real).unwrap();
    run(&project, "build chain.jsl -o link.jess").succeeds();

    assert_eq!(std::io::read_to_string(reader).unwrap(), "old", "it was written in place");
    assert!(project.path("link.jess").is_symlink() && fs::read(&real).unwrap().starts_with(b"\x89JESS"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(project.path("kept")).unwrap().count(), 1);
    run(&project, "build chain.jsl -o kept").fails(1, "cannot write kept");
}

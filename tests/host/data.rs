//! Files that a script reads, and the data that it gives its resources.

use jess::host::{Host, Loader, Recipe, Source};
use jess::lua::{Limits, Scripts};
use jess::technique::Capabilities;

use super::fixtures::*;
use crate::gpu::device::gpu;
use crate::support::Project;

/// Shows the first float of `level.bin`, by way of a target.
fn from_file() -> String {
    let target = r#"local level = graph:target("level", { format = "R32Float", size = { 1, 1 }, data = render.read("./level.bin") })"#;
    technique(target, "level:load(shader.ivec2(0)).r")
}

fn faults(source: impl Into<Source>) -> String {
    Loader::new(Capabilities::default()).check(&Recipe::new(source)).to_string()
}

#[test]
fn a_file_that_is_read_is_watched_even_while_it_is_missing() {
    let (Some(gpu), project) = (gpu(), Project::new()) else { return };
    let (mut watching, _) = Watching::start(&gpu, project.write("main.jsl", from_file()));
    assert!(watching.host.diagnostics().to_string().contains("level.bin: no such file"));
    project.write("level.bin", 3f32.to_le_bytes());
    watching.shows(3);
    project.write("level.bin", [0; 3]);
    watching.fails("has data of 3 bytes");
    project.write("level.bin", 5f32.to_le_bytes());
    watching.shows(5);
}

#[test]
fn a_path_starts_from_the_file_that_names_it_and_stays_in_the_project() {
    let project = Project::new();
    project.write("secret.bin", "secret");
    project.write("inner/données/é.bin", "abc");
    project
        .write("inner/données/read.luau", r#"return function(path) return (require("@jess/render").read(path)) end"#);
    let reading = |path: &str| {
        let script = format!(r#"assert(buffer.tostring(require("./données/read")("{path}")) == "abc") return 1"#);
        project.write("inner/main.jsl", script)
    };
    assert_eq!(faults(reading("é.bin")), "");
    assert_eq!(faults(reading(r"..\\données\\é.bin")), "");
    assert!(faults(reading("e.bin")).contains("no such file: did you mean \"é.bin\"?"));
    assert!(faults(reading("")).contains("must not be empty"));
    assert!(faults(reading(".")).contains("it is a folder"));
    assert!(faults(reading("../../secret.bin")).contains("it is outside the project"));
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(project.path("secret.bin"), project.path("inner/données/link.bin")).unwrap();
        assert!(faults(reading("link.bin")).contains("it is outside the project"));
    }
}

#[test]
fn data_files_have_a_limit_of_their_own() {
    let (project, mut limits) = (Project::new(), Limits::default());
    (limits.data_bytes, limits.memory_bytes) = (24 << 20, 8 << 20);
    for (name, length) in [("large.bin", 16 << 20), ("other.bin", 16 << 20), ("huge.bin", (24 << 20) + 1)] {
        std::fs::File::create(project.path(name)).unwrap().set_len(length).unwrap();
    }
    let run = |body: &str| {
        let script = project.write("main.jsl", technique(body, "0"));
        faults(Source::file(script).with_scripts(Scripts::new(limits)))
    };
    let keep = r#"graph:buffer("a", { element = shader.vec4, data = render.read("./large.bin"), persistent = true })"#;
    assert_eq!(run(&format!(r#"render.read("./large.bin") {keep}"#)), "");
    assert!(run(r#"render.read("./huge.bin")"#).contains("huge.bin is larger than the limit of 24 MiB"));
    let both = run(r#"render.read("./large.bin") render.read("./other.bin")"#);
    assert!(both.contains("other.bin, with those read before it, is larger"), "{both}");
}

#[test]
fn a_built_file_carries_data_and_shared_constants_and_needs_no_other_file() {
    let (Some(gpu), project) = (gpu(), Project::new()) else { return };
    let bytes: Vec<_> = (0..64 * 64 * 64).flat_map(|texel| (texel as f32).to_le_bytes()).collect();
    project.write("grid.bin", &bytes);
    let declarations = r#"
        local bytes = render.read("./grid.bin")
        local grid = graph:target("grid", { format = "R32Float", size = { 64, 64, 64 }, data = bytes })
        local rows = graph:buffer("rows", { element = { cells = shader.array(shader.float, 64) }, data = bytes })
        local tally = graph:target("tally", { size = { 1, 1 }, data = { 1, 0, 0, 0 } })
        graph:fullscreen("count", { color = tally, blend = "add", fragment = function() return shader.vec4(1) end })
        local start = graph:buffer("start", { element = shader.float, data = { 0 } })
        local sum = graph:iterate("sum", { count = 3, from = start, step = function(from, to, step)
            graph:compute("add", { over = to, run = function() to:store(0, from:load(0) + 1000 * step) end })
        end })"#;
    let shown =
        "grid:load(shader.ivec3(1, 2, 0)).r + rows:load(1).cells[3] + tally:load(shader.ivec2(0)).r + sum:load(0)";
    project.write("main.jsl", technique(declarations, shown));
    let built = project.jess(&["build", "main.jsl", "-o", "main.jess"]);
    assert!((built.stdout + &built.stderr).contains("embeds the data of target \"grid\": 1048576 bytes"));
    let file = std::fs::read(project.path("main.jess")).unwrap();
    let length = crate::support::inflated(&file).len();
    assert!(length < bytes.len() + 32_000, "equal data is stored once, as it is: {length} bytes");

    std::fs::remove_file(project.path("grid.bin")).unwrap();
    let mut host = Host::load(&gpu, recipe(Source::built(file))).unwrap();
    assert_eq!([red(&mut host), red(&mut host)], [129.0 + 67.0 + 2.0 + 6000.0; 2]);
}

#[test]
fn a_built_file_whose_data_does_not_fit_is_refused() {
    let project = Project::new();
    project.write("level.bin", [0; 4]);
    project.write("main.jsl", from_file());
    project.jess(&["build", "main.jsl", "-o", "main.jess"]).succeeds();
    let file = crate::support::inflated(&std::fs::read(project.path("main.jess")).unwrap());
    let refusal = |old: &str, new: &str| {
        let mut file = file.clone();
        let start = file.windows(old.len()).position(|window| window == old.as_bytes()).unwrap();
        file[start..start + old.len()].copy_from_slice(new.as_bytes());
        let checksum = crc32fast::hash(&file[16..]);
        file[12..16].copy_from_slice(&checksum.to_le_bytes());
        faults(Source::built(file))
    };
    assert!(refusal(r#""Absolute":[1,1]"#, r#""Absolute":[2,1]"#).contains("the data does not fit the target"));
    assert!(refusal(r#""targets":[[1,0]]"#, r#""targets":[[1,7]]"#).contains("data is not that of its plan"));
}

#[test]
fn more_steps_of_the_fluid_solver_build_no_more_pipelines() {
    let Some(gpu) = gpu() else { return };
    let mut host = Host::load(&gpu, recipe(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/fluid.jsl"))).unwrap();
    let (passes, built) = (host.loaded().unwrap().plan().passes.len(), gpu.counters().pipelines_built);
    host.set("iterations", 48).unwrap();
    red(&mut host);
    assert_eq!((host.loaded().unwrap().plan().passes.len(), gpu.counters().pipelines_built), (passes + 36, built));
}

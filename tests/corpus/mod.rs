//! `jess test` as its users run it, and the corpus, examples and manual that we run with it.

mod annotations;
mod confinement;
mod coverage;
mod escapes;
mod examples;
mod failing;
mod families;
mod goldens;
mod manual;
mod own;
mod ownership;
mod pictures;
mod project;
mod report;
mod running;
mod strict;
mod translation;
mod unused;
mod watch;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use crate::support::{Project, Ran, jess};

/// A program of one colour, which needs no other file.
const RED: &str = "return jess.shader.program({ fragment = function() return jess.shader.vec4(1, 0, 0, 1) end })\n";

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A file of unit tests, each a name and a body.
fn units(cases: &[(&str, &str)]) -> String {
    let cases = cases.iter().map(|(name, body)| format!("test.case([[{name}]], function() {body} end)\n"));
    format!("local test = require('@jess/test')\n{}", cases.collect::<String>())
}

/// Makes a command run outside CI and, on Linux, with no graphics driver to find.
fn without_adapters(command: &mut Command) -> &mut Command {
    for list_of_drivers in ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "__EGL_VENDOR_LIBRARY_FILENAMES"] {
        command.env(list_of_drivers, "no such file");
    }
    command.env_remove("WGPU_ADAPTER_NAME").env_remove("WGPU_BACKEND").env_remove("CI")
}

/// Runs `jess test` as on a machine with no GPU, which is also quick.
fn without_gpu(project: &Project, arguments: &[&str]) -> Ran {
    Ran::of(without_adapters(&mut jess(&project.path(""))).arg("test").args(arguments))
}

/// Everything in a project, by its path: a file's bytes, where a link leads, and nothing for a folder.
fn snapshot(project: &Project) -> BTreeMap<String, Vec<u8>> {
    let root = project.path("");
    let entries = walkdir::WalkDir::new(&root).into_iter().map(|entry| {
        let path = entry.unwrap().into_path();
        let contents = match path.read_link() {
            Ok(target) => target.into_os_string().into_encoded_bytes(),
            Err(_) if path.is_dir() => Vec::new(),
            Err(_) => std::fs::read(&path).unwrap(),
        };
        (path.strip_prefix(&root).unwrap().display().to_string().replace(std::path::MAIN_SEPARATOR, "/"), contents)
    });
    entries.collect()
}

impl Ran {
    /// The closing line.
    fn summary(&self) -> &str {
        self.stdout.lines().last().unwrap_or_default()
    }

    /// Asserts that nothing failed or warned, and passes any skips on to whoever runs these tests.
    #[track_caller]
    fn is_clean(&self) {
        assert!(self.status == 0 && !self.stderr.contains("warning: "), "{}\n{}", self.stderr, self.failures());
        for skip in self.stdout.lines().filter(|line| line.contains("] skipped ")) {
            // Unlike `eprintln!`, this is not captured when the test passes.
            std::io::stderr().write_all(format!("{skip}\n").as_bytes()).unwrap();
        }
    }

    fn failures(&self) -> &str {
        self.stdout.split_once("\nfailures:").map_or("", |(_, failures)| failures)
    }
}

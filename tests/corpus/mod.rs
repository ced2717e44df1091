//! `jess test` as its users run it, and the corpus, examples and manual that we run with it.

mod annotations;
mod examples;
mod goldens;
mod manual;
mod own;
mod pictures;
mod project;
mod running;

use std::io::Write;
use std::path::Path;

use crate::support::{Project, Ran, jess};

/// A program of one colour, which needs no other file.
const RED: &str = "return jess.shader.program({ fragment = function() return jess.shader.vec4(1, 0, 0, 1) end })\n";

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Runs `jess test` as on a machine with no GPU and outside CI, which is also quick.
fn without_gpu(project: &Project, arguments: &[&str]) -> Ran {
    Ran::of(
        jess(&project.path("")).arg("test").args(arguments).env("WGPU_ADAPTER_NAME", "none at all").env_remove("CI"),
    )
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

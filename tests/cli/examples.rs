//! What the examples claim of themselves.

use std::path::Path;

use crate::support::{Ran, jess};

fn examples() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/examples"))
}

#[test]
fn the_raymarcher_and_the_mandelbrot_zoom_are_shorter_than_their_wgsl() {
    for name in ["raymarch.jsl", "mandelbrot.jsl"] {
        let script = std::fs::read_to_string(examples().join(name)).unwrap();
        let wgsl = Ran::of(jess(examples()).args(["wgsl", name])).succeeds();
        assert!(script.len() < wgsl.len(), "{name} has {} bytes, and its WGSL {}", script.len(), wgsl.len());
        assert!(script.lines().count() < wgsl.lines().count(), "{name} has more lines than its WGSL");
    }
}

#[test]
fn the_blooms_seven_small_targets_share_two_allocations() {
    let dump = Ran::of(jess(examples()).args(["graph", "bloom.jsl"])).succeeds();
    assert!(dump.contains("    bright, down1, down2, down3\n    across1, across2, across3\n"), "{dump}");
}

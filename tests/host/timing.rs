//! What a frame's time on the CPU is made of.

use std::time::Duration;

use jess::host::{Frame, Host};

use super::fixtures::*;
use crate::gpu::device::gpu;

#[test]
fn posing_counts_towards_its_own_frame() {
    let Some(gpu) = gpu() else { return };
    let mut host = Host::load(&gpu, in_memory(solid(1))).unwrap();
    host.model_mut().play(Some("spin")).unwrap();
    host.renderer_mut().set_timing(true);
    host.render(&Frame::new(SIZE).at(0.5)).unwrap();
    let renderer = host.renderer_mut();
    assert!(renderer.wait_for_timings().unwrap().posing_ms > 0.0, "the host reports its posing");

    renderer.note_posing(Duration::from_secs(1_000_000));
    for expected in [1e9, 0.0] {
        renderer.render(&Frame::new(SIZE)).unwrap();
        let timings = renderer.wait_for_timings().unwrap();
        assert!(timings.posing_ms == expected && timings.cpu_ms > expected, "{timings:?}");
    }
}

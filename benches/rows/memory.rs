//! Process and GPU memory over 1,000 reloads, each with a new shader and a new size.

use jess::gpu::Gpu;
use jess::host::{Frame, Host};

use crate::{Outcome, measure};

const RELOADS: usize = 1000;
const SPAN: usize = 200;
/// How much the last span's peak may exceed the second's. The first fills the caches.
const LEVEL: f64 = 1.05;

pub fn run(gpu: &Gpu) -> Outcome {
    let folder = tempfile::tempdir()?;
    let (script, text) = (folder.path().join("bloom.jsl"), include_str!("../scripts/bloom.jsl"));
    std::fs::write(folder.path().join("scene.luau"), include_str!("../scripts/scene.luau"))?;
    std::fs::write(&script, text)?;
    let mut host = Host::load(gpu, script.as_path())?;

    let (built, mut peaks) = (gpu.counters().pipelines_built, [[0.0; RELOADS / SPAN]; 2]);
    for reload in 0..RELOADS {
        std::fs::write(&script, text.replace("color + 1", &format!("color + 1.{reload:04}1")))?;
        host.reload()?;
        host.render(&Frame::new([320 + reload as u32 * 37 % 200, 180 + reload as u32 * 11 % 199]))?;
        gpu.wait()?;
        for (peaks, bytes) in peaks.iter_mut().zip([process_bytes(), gpu_bytes(gpu)]) {
            peaks[reload / SPAN] = (bytes.unwrap_or(0) as f64 / f64::from(1 << 20)).max(peaks[reload / SPAN]);
        }
    }
    if gpu.counters().pipelines_built - built < RELOADS as u64 {
        return Err("some reloads built no pipeline".into());
    }
    for (name, peaks) in ["process", "GPU"].into_iter().zip(peaks) {
        if peaks[0] == 0.0 {
            println!("  {name} memory cannot be read on this system");
        } else {
            let verdict = measure::verdict(peaks[peaks.len() - 1] <= peaks[1] * LEVEL);
            println!("  peak {name} memory in each {SPAN} reloads: {peaks:.1?} MiB (target level: {verdict})");
        }
    }
    Ok(())
}

/// The resident set, on Linux.
fn process_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<u64>().ok()? << 10)
}

/// All that wgpu has allocated, on Vulkan and Direct3D.
fn gpu_bytes(gpu: &Gpu) -> Option<u64> {
    Some(gpu.device().generate_allocator_report()?.total_allocated_bytes)
}

//! Process and GPU memory over 1,000 reloads, each with a new shader and a new size.

use jess::gpu::Gpu;
use jess::host::{Frame, Host};

use crate::peers::passes::{Input, Passes};
use crate::{Outcome, measure};

const RELOADS: usize = 1000;
const SPAN: usize = 200;
/// How much the last span's peak may exceed the second's. The first fills the caches.
const LEVEL: f64 = 1.05;

/// The peaks of each span, in MiB, for the process and for the GPU.
type Peaks = [[f64; RELOADS / SPAN]; 2];

pub fn run(gpu: &Gpu) -> Outcome {
    // It goes first, so that it cannot hide its growth in memory that jess has freed.
    let [process, _] = by_hand(gpu)?;
    println!("  peak process memory of hand-written wgpu, with a new pipeline each time: {process:.1?} MiB");
    for (name, peaks) in ["process", "GPU"].into_iter().zip(with_jess(gpu)?) {
        if peaks[0] == 0.0 {
            println!("  {name} memory cannot be read on this system");
        } else {
            let verdict = measure::verdict(peaks[peaks.len() - 1] <= peaks[1] * LEVEL);
            println!("  peak {name} memory in each {SPAN} reloads: {peaks:.1?} MiB (target level: {verdict})");
        }
    }
    Ok(())
}

fn with_jess(gpu: &Gpu) -> Outcome<Peaks> {
    let folder = tempfile::tempdir()?;
    let (script, text) = (folder.path().join("bloom.jsl"), include_str!("../scripts/bloom.jsl"));
    std::fs::write(folder.path().join("scene.luau"), include_str!("../scripts/scene.luau"))?;
    std::fs::write(&script, text)?;
    let (mut host, built) = (Host::load(gpu, script.as_path())?, gpu.counters().pipelines_built);
    let peaks = peaks(gpu, |size| {
        std::fs::write(&script, edited(text))?;
        host.reload()?;
        Ok(host.render(&Frame::new(size))?)
    })?;
    let is_real = gpu.counters().pipelines_built - built >= RELOADS as u64;
    if is_real { Ok(peaks) } else { Err("some reloads built no pipeline".into()) }
}

/// Shows what the driver itself keeps of each pipeline.
fn by_hand(gpu: &Gpu) -> Outcome<Peaks> {
    peaks(gpu, |size| {
        let mut passes = Passes::new(gpu, &edited(include_str!("../peers/wgsl/bloom.wgsl")));
        let [source, target] = [(); 2].map(|()| passes.target(size, crate::peers::OUTPUT));
        passes.add("combine", &[Input::Source(&source), Input::Second(&source), Input::Sampler], &target);
        passes.bake()
    })
}

/// The same shader with a constant that no cache has seen.
fn edited(text: &str) -> String {
    text.replace("(color + ", &format!("(color * {} + ", 0.5 + fastrand::f32()))
}

fn peaks(gpu: &Gpu, mut reload: impl FnMut([u32; 2]) -> Outcome) -> Outcome<Peaks> {
    let mut peaks = Peaks::default();
    for index in 0..RELOADS {
        reload([320 + index as u32 * 37 % 200, 180 + index as u32 * 11 % 199])?;
        gpu.wait()?;
        for (peaks, bytes) in peaks.iter_mut().zip([process_bytes(), gpu_bytes(gpu)]) {
            peaks[index / SPAN] = (bytes.unwrap_or(0) as f64 / f64::from(1 << 20)).max(peaks[index / SPAN]);
        }
    }
    Ok(peaks)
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

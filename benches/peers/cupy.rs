//! CUDA kernels, through Python's CuPy.

use std::process::{Command, Stdio};

use jess::gpu::Gpu;

use crate::{Outcome, measure};

const NVIDIA: u32 = 0x10de;

/// Runs a script that prints a checksum and its times, and gives the checksum and the median time. Without an NVIDIA
/// card or CuPy it reports a skip.
pub fn run(gpu: &Gpu, script: &str, argument: &str) -> Outcome<Option<(f64, f64)>> {
    let has_cupy =
        || Command::new("python3").args(["-c", "import cupy"]).output().is_ok_and(|ran| ran.status.success());
    if gpu.adapter().get_info().vendor != NVIDIA || !has_cupy() {
        println!("  CUDA is skipped: it needs an NVIDIA adapter, and python3 with CuPy");
        return Ok(None);
    }
    let output = Command::new("python3").args(["-c", script, argument]).stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(format!("python3 ended with {}", output.status).into());
    }
    let (checksum, times) = serde_json::from_slice(&output.stdout)?;
    Ok(Some((checksum, measure::median(times))))
}

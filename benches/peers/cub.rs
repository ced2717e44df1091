//! The scan and sort of CUB, which is CUDA's library of them.

use std::process::{Command, Stdio};

use jess::gpu::Gpu;

use crate::{Outcome, measure};

const NVIDIA: u32 = 0x10de;

/// Builds `cuda/primitives.cu` with a macro defined, and gives a checksum and the median time for each count. Without an
/// NVIDIA card or nvcc it reports a skip, and gives none.
pub fn run(gpu: &Gpu, defined: &str, counts: &[u32]) -> Outcome<Vec<(u32, f64)>> {
    if gpu.adapter().get_info().vendor != NVIDIA || Command::new("nvcc").arg("--version").output().is_err() {
        println!("  CUB is skipped: it needs an NVIDIA adapter, and nvcc");
        return Ok(Vec::new());
    }
    let folder = tempfile::tempdir()?;
    let (source, program) = (folder.path().join("primitives.cu"), folder.path().join("primitives"));
    std::fs::write(&source, include_str!("cuda/primitives.cu"))?;
    printed(Command::new("nvcc").args(["-O3", "-arch=native", "-D", defined]).arg(&source).arg("-o").arg(&program))?;
    let lines = printed(Command::new(program).args(counts.iter().map(u32::to_string)))?;
    let read = |line| serde_json::from_str(line).map(|(checksum, times)| (checksum, measure::median(times)));
    Ok(lines.lines().map(read).collect::<Result<_, _>>()?)
}

/// What `cuda/primitives.cu` prints for a result.
pub fn checksum(words: &[u32]) -> u32 {
    words.iter().fold(0, |sum, &word| sum.wrapping_mul(31).wrapping_add(word))
}

fn printed(command: &mut Command) -> Outcome<String> {
    let output = command.stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(format!("{} ended with {}", command.get_program().display(), output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

//! GPU time for the scan and the sort of `@jess/compute`, against CUB, a copy of the same bytes, and `lampshade`.

use jess::gpu::Gpu;

use crate::Outcome;
use crate::measure::{self, Subject, Target};
use crate::ours::{Ours, Script};
use crate::peers::buffers::BufferWork;
use crate::peers::cub;

/// A small scan is so quick that the wait for the GPU would show among fewer frames.
const FRAMES: u32 = 128;

pub fn scan(gpu: &Gpu) -> Outcome {
    let counts = if measure::is_software(gpu) { [1 << 18, 1 << 20] } else { [1 << 23, 1 << 25] };
    let mut cub = cub::run(gpu, "SCAN", &counts)?.into_iter();
    for count in counts {
        let (words, work) = (input(count), format!("2^{} UInts", count.ilog2()));
        let (mut ours, sums) = run_ours(gpu, "scan", count)?;
        if sums[0] != 0 || sums.windows(2).zip(&words).any(|(pair, word)| pair[1] != pair[0].wrapping_add(*word)) {
            return Err(format!("the sums of {work} are wrong").into());
        }
        let mut copy = BufferWork::copy(gpu, &words);
        if copy.result(gpu)? != words {
            return Err(format!("the copy of {work} differs").into());
        }
        let [ours, copy] = times(gpu, [&mut ours, &mut copy])?;
        if count == counts[1] {
            measure::report(&work, ours, ("a copy", copy), Target::AtMost(1.5));
        } else {
            println!("  {work}: jess {ours:.3} ms, a copy {copy:.3} ms: {:.2}x", ours / copy);
        }
        report_cub(&work, ours, &sums, cub.next(), 1.0)?;
    }
    Ok(())
}

pub fn sort(gpu: &Gpu) -> Outcome {
    let counts = if measure::is_software(gpu) { [1 << 16, 1 << 18] } else { [1 << 20, 1 << 24] };
    let mut cub = cub::run(gpu, "SORT", &counts)?.into_iter();
    for count in counts {
        let (keys, work) = (input(count), format!("2^{} keys", count.ilog2()));
        let (mut ours, sorted) = run_ours(gpu, "sort", count)?;
        if !sorted.is_sorted() || fingerprint(&sorted) != fingerprint(&keys) {
            return Err(format!("{work} are not sorted").into());
        }
        let ours = if let Some(mut lampshade) = BufferWork::lampshade(gpu, &keys) {
            if lampshade.result(gpu)? != sorted {
                return Err(format!("lampshade's result for {work} differs").into());
            }
            let [ours, theirs] = times(gpu, [&mut ours, &mut lampshade])?;
            measure::report(&work, ours, ("lampshade", theirs), Target::AtMost(1.0));
            ours
        } else {
            let [ours] = times(gpu, [&mut ours])?;
            println!("  {work}: jess {ours:.3} ms; lampshade is skipped: it needs --features lampshade");
            ours
        };
        report_cub(&work, ours, &sorted, cub.next(), 1.5)?;
    }
    Ok(())
}

/// The same as in `primitives.jsl` and `primitives.cu`.
fn hash(index: u32) -> u32 {
    let mixed = (index ^ (index >> 15)).wrapping_mul(0x9e37_79b1).wrapping_add(1);
    let mixed = (mixed ^ (mixed >> 13)).wrapping_mul(0x85eb_ca6b);
    mixed ^ (mixed >> 16)
}

fn input(count: u32) -> Vec<u32> {
    (0..count).map(hash).collect()
}

/// A number that depends on which keys there are, and not on their order.
fn fingerprint(keys: &[u32]) -> u64 {
    keys.iter().map(|&key| u64::from(hash(key))).sum()
}

/// Loads a primitive, and runs it once for its result.
fn run_ours(gpu: &Gpu, name: &str, count: u32) -> Outcome<(Ours, Vec<u32>)> {
    let script = Script::new(gpu, include_str!("../scripts/primitives.jsl")).with("work", name).with("count", count);
    let mut ours = script.load(gpu, [1, 1], &Default::default())?;
    measure::cpu_time(gpu, &mut ours, 0)?;
    let resources = &ours.renderer.plan().ok_or("there is no plan")?.resources;
    let result = resources.iter().position(|resource| resource.name == format!("{name}/result"));
    let result = result.and_then(|result| ours.renderer.buffer(result)).ok_or("there is no result")?;
    let words = bytemuck::pod_collect_to_vec(&gpu.read_buffer(result, ..)?);
    Ok((ours, words))
}

fn times<const N: usize>(gpu: &Gpu, subjects: [&mut dyn Subject; N]) -> Outcome<[f64; N]> {
    let frames = if measure::is_software(gpu) { 1 } else { FRAMES };
    measure::interleaved(|subject, _| measure::gpu_time_over(gpu, subjects[subject], frames))
}

fn report_cub(work: &str, ours: f64, result: &[u32], cub: Option<(u32, f64)>, most: f64) -> Outcome {
    let Some((checksum, theirs)) = cub else { return Ok(()) };
    if checksum != cub::checksum(result) {
        return Err(format!("CUB's result for {work} differs").into());
    }
    measure::report(work, ours, ("CUB", theirs), Target::AtMost(most));
    Ok(())
}

//! Samples, picture checks and the lines that report them. All times are in milliseconds.

use std::time::{Duration, Instant};

use jess::gpu::{Gpu, Pixels, wgpu};

use crate::Outcome;

const WARM_UP_ROUNDS: usize = 2;
const LEAST_ROUNDS: usize = 15;
const MOST_ROUNDS: usize = 2000;
/// How long a comparison goes on for, once it has its least number of rounds.
const BUDGET: Duration = Duration::from_secs(3);

/// Something that draws the frames of a benchmark.
pub trait Subject {
    /// Records the frame with this number.
    fn record(&mut self, encoder: &mut wgpu::CommandEncoder, frame: usize) -> Outcome;
    /// What the last frame drew.
    fn picture(&self) -> Outcome<Pixels>;
}

pub fn elapsed(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The median of each of `N` contenders, which take turns so that they share any change in the
/// machine's load. `sample` gets the contender and the round.
pub fn interleaved<const N: usize>(mut sample: impl FnMut(usize, usize) -> Outcome<f64>) -> Outcome<[f64; N]> {
    let (mut samples, started) = ([(); N].map(|()| Vec::new()), Instant::now());
    for round in 0..WARM_UP_ROUNDS + MOST_ROUNDS {
        if samples[0].len() >= LEAST_ROUNDS && started.elapsed() > BUDGET {
            break;
        }
        for contender in (0..N).map(|turn| (turn + round) % N) {
            let time = sample(contender, round)?;
            samples[contender].extend((round >= WARM_UP_ROUNDS).then_some(time));
        }
    }
    Ok(samples.map(median))
}

/// The time to record and submit one frame. The wait for the GPU does not count.
pub fn cpu_time(gpu: &Gpu, subject: &mut dyn Subject, frame: usize) -> Outcome<f64> {
    let started = Instant::now();
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    subject.record(&mut encoder, frame)?;
    gpu.queue().submit([encoder.finish()]);
    let time = elapsed(started);
    gpu.wait()?;
    Ok(time)
}

/// The time that the GPU takes for a frame. Real GPUs get many equal frames at once.
pub fn gpu_time(gpu: &Gpu, subject: &mut dyn Subject) -> Outcome<f64> {
    gpu_time_over(gpu, subject, if is_software(gpu) { 1 } else { 32 })
}

/// The same with this many frames at once. One is enough where a frame takes milliseconds.
///
/// It takes the GPU's own timestamps, since submitting and waiting can take as long as ten short frames. A software
/// adapter, or one with no timestamps, is timed from the submission until it has finished.
pub fn gpu_time_over(gpu: &Gpu, subject: &mut dyn Subject, frames: u32) -> Outcome<f64> {
    let stamps = Stamps::new(gpu);
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    stamps.iter().for_each(|stamps| stamps.write(&mut encoder, 0));
    (0..frames).try_for_each(|_| subject.record(&mut encoder, 0))?;
    stamps.iter().for_each(|stamps| stamps.write(&mut encoder, 1));
    let commands = encoder.finish();
    let started = Instant::now();
    gpu.queue().submit([commands]);
    gpu.wait()?;
    let waited = elapsed(started);
    Ok(stamps.map_or(Ok(waited), |stamps| stamps.time_between(gpu))? / f64::from(frames))
}

/// Two of the GPU's timestamps.
struct Stamps(wgpu::QuerySet);

impl Stamps {
    fn new(gpu: &Gpu) -> Option<Self> {
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        let has_them = gpu.device().features().contains(wgpu::Features::TIMESTAMP_QUERY) && !is_software(gpu);
        has_them.then(|| Self(gpu.device().create_query_set(&descriptor)))
    }

    fn write(&self, encoder: &mut wgpu::CommandEncoder, index: u32) {
        let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.0,
            beginning_of_pass_write_index: None,
            end_of_pass_write_index: Some(index),
        });
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
    }

    fn time_between(&self, gpu: &Gpu) -> Outcome<f64> {
        let buffer =
            crate::peers::buffer(gpu, &[0; 16], wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC);
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        encoder.resolve_query_set(&self.0, 0..2, &buffer, 0);
        gpu.queue().submit([encoder.finish()]);
        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&gpu.read_buffer(&buffer, ..)?);
        Ok(end.wrapping_sub(start) as f64 * f64::from(gpu.queue().get_timestamp_period()) / 1e6)
    }
}

pub fn is_software(gpu: &Gpu) -> bool {
    gpu.adapter().get_info().device_type == wgpu::DeviceType::Cpu
}

/// Draws the same frame with each subject, fails unless all give one picture, and returns it.
pub fn check_pictures(gpu: &Gpu, subjects: &mut [&mut dyn Subject], frame: usize) -> Outcome<Pixels> {
    let mut pictures = Vec::new();
    for subject in subjects {
        cpu_time(gpu, *subject, frame)?;
        pictures.push(subject.picture()?);
    }
    let first = pictures.remove(0);
    pictures.iter().try_for_each(|picture| check_equal(&first.to_rgba8(), &picture.to_rgba8()))?;
    Ok(first)
}

/// Allows rounding everywhere, and another side of an edge in one pixel of a thousand.
pub fn check_equal(ours: &[u8], theirs: &[u8]) -> Outcome {
    if ours.chunks(4).all(|pixel| pixel == &ours[..4]) {
        return Err("the picture is blank".into());
    }
    let differs = |(ours, theirs): &(&[u8], &[u8])| ours.iter().zip(*theirs).any(|(a, b)| a.abs_diff(*b) > 2);
    let (wrong, all) = (ours.chunks(4).zip(theirs.chunks(4)).filter(differs).count(), ours.len() / 4);
    if ours.len() != theirs.len() || wrong > all / 1000 {
        return Err(format!("the pictures differ in {wrong} of {all} pixels").into());
    }
    Ok(())
}

/// What a comparison should show.
#[derive(Clone, Copy)]
pub enum Target {
    /// Our time is at most this many times the peer's.
    AtMost(f64),
    /// The peer's time is at least this many times ours.
    Faster(f64),
}

pub fn report(work: &str, ours: f64, (peer, theirs): (&str, f64), target: Target) {
    let (ratio, wanted, is_met) = match target {
        Target::AtMost(most) => (format!("{:.2}x", ours / theirs), format!("at most {most}x"), ours <= theirs * most),
        Target::Faster(least) => {
            (format!("{:.1}x faster", theirs / ours), format!("{least}x faster"), ours * least <= theirs)
        }
    };
    println!("  {work}: jess {ours:.3} ms, {peer} {theirs:.3} ms: {ratio} (target {wanted}: {})", verdict(is_met));
}

/// Reports times at growing sizes. Work is linear if the cost of one item less than doubles from
/// the first size to any other.
pub fn report_growth(items: &str, times: &[(usize, f64)]) {
    let each = |&(count, time): &(usize, f64)| time * 1e3 / count as f64;
    for sample @ (count, time) in times {
        println!("  {count} {items}: {time:.3} ms, {:.4} us each", each(sample));
    }
    let growth = times.iter().map(each).fold(0.0, f64::max) / each(&times[0]);
    println!("  the cost of one grows {growth:.2}x at most (target linear: {})", verdict(growth < 2.0));
}

pub fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "MISSED" }
}

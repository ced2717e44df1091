//! Time from starting `jess render` until the first frame of `pbr` is finished, once the driver has cached its shaders.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Instant;

use jess::gpu::Gpu;
use jess::host::{Frame, Host};

use crate::peers::blank;
use crate::{Outcome, measure};

const TARGET_MS: f64 = 250.0;
const SIZE: [u32; 2] = [1280, 720];
/// It prints the pixel in the middle as soon as it has the frame.
const RENDER: [&str; 6] = ["render", "@jess/techniques/pbr", "--frames=1", "--size=1280x720", "--pixel", "640,360"];
const STARTS: usize = 7;

pub fn run(gpu: &Gpu) -> Outcome {
    let started = Instant::now();
    let stage = if gpu.prefers_compute() { "compute" } else { "fragments" };
    println!("  fullscreen passes run as {stage}, which took {:.1} ms to decide", measure::elapsed(started));

    check_pixel(gpu, &start(&RENDER)?.0)?;
    let (mut ours, mut least) = (Vec::new(), Vec::new());
    for _ in 0..STARTS {
        ours.push(start(&RENDER)?.1);
        least.push(start(&[blank::COMMAND])?.1);
    }
    let (ours, least) = (measure::median(ours), measure::median(least));
    println!("  pbr's first frame: {ours:.0} ms (target {TARGET_MS} ms: {})", measure::verdict(ours <= TARGET_MS));
    println!("  hand-written wgpu that only clears a texture: {least:.0} ms: {:.2}x", ours / least);
    Ok(())
}

/// Starts this binary again, and gives its first line with the time until that came.
fn start(arguments: &[&str]) -> Outcome<(String, f64)> {
    let (mut line, started) = (String::new(), Instant::now());
    let mut child = Command::new(std::env::current_exe()?).args(arguments).stdout(Stdio::piped()).spawn()?;
    BufReader::new(child.stdout.as_mut().ok_or("there is no pipe")?).read_line(&mut line)?;
    let time = measure::elapsed(started);
    if child.wait()?.success() { Ok((line, time)) } else { Err(format!("`{}` failed", arguments.join(" ")).into()) }
}

/// Fails unless the command printed the colour that a host draws there.
fn check_pixel(gpu: &Gpu, line: &str) -> Outcome {
    let mut host = Host::load(gpu, RENDER[1])?;
    host.render(&Frame::new(SIZE))?;
    let wanted = host.read_output()?.get(SIZE[0] / 2, SIZE[1] / 2).ok_or("the picture is too small")?;
    let printed = line.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
    if printed.len() == 4 && printed.iter().zip(wanted).all(|(printed, wanted)| (printed - wanted).abs() < 0.02) {
        return Ok(());
    }
    Err(format!("the command printed {printed:?}, and not {wanted:?}").into())
}

//! Runs a built technique with no Luau in the program.
//!
//! ```sh
//! jess build @jess/techniques/standard -o standard.jess
//! cargo run --example ship --no-default-features --features gpu -- standard.jess standard.png
//! ```

use std::error::Error;
use std::process::ExitCode;

use jess::gpu::Gpu;
use jess::host::{Frame, Host, Source};

fn run() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [technique, picture] = &arguments[..] else { return Err("usage: ship FILE.jess OUT.png".into()) };

    // A game would more likely say `Source::built(include_bytes!("standard.jess"))`.
    let mut host = Host::load(&Gpu::open()?, Source::built(std::fs::read(technique)?))?;
    let [width, height] = [1280, 720];
    host.render(&Frame::new([width, height]))?;
    let pixels = image::RgbaImage::from_raw(width, height, host.read_output()?.to_rgba8()).ok_or("no picture")?;
    // A window ignores alpha, and many shaders leave it at zero, so the file drops it too.
    Ok(image::DynamicImage::from(pixels).into_rgb8().save(picture)?)
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

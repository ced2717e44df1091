//! Measures jess beside hand-written wgpu and three.js. See `docs/performance.md`.
//!
//! `cargo bench` runs every row, and `cargo bench -- frame fusion` only those. The binary holds its
//! scripts, so it can be copied to another machine.

mod measure;
mod ours;
mod peers;
mod rows;

use std::process::ExitCode;

use jess::gpu::Gpu;

/// The `jess` binary's, which the hand-written peers share.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    // Cargo adds flags of its own, such as `--bench`.
    let names: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    // The rows `typing` and `startup` start this binary again, as `jess` or as a peer.
    let outcome = match names.first().map(String::as_str) {
        Some("lsp" | "render") => return jess::cli::main(),
        Some(peers::blank::COMMAND) => peers::blank::main(),
        _ => run(&names),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run(names: &[String]) -> Outcome {
    let known = rows::ALL.map(|(name, _)| name);
    if let Some(name) = names.iter().find(|name| !known.contains(&name.as_str())) {
        return Err(format!("there is no row \"{name}\": the rows are {}", known.join(", ")).into());
    }
    let gpu = Gpu::open()?;
    let adapter = gpu.adapter().get_info();
    let cores = std::thread::available_parallelism()?;
    println!("{} ({}, {} {}), {cores} cores", adapter.name, adapter.backend, adapter.driver, adapter.driver_info);
    for (name, row) in rows::ALL {
        if names.is_empty() || names.iter().any(|wanted| wanted == name) {
            println!("\n{name}");
            row(&gpu).map_err(|error| format!("{name}: {error}"))?;
        }
    }
    Ok(())
}

//! The build script. It gives the `jess` binary's main thread as much stack on Windows as it has on Linux and macOS.

use std::env;

/// Windows reserves 1 MiB unless the executable asks for more. Pages that are never touched cost nothing.
const STACK_BYTES: usize = 8 << 20;

fn main() {
    println!("cargo::rerun-if-changed=src/build.rs");
    if env::var_os("CARGO_CFG_WINDOWS").is_some() {
        let is_msvc = env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|name| name == "msvc");
        let flag = if is_msvc { "/STACK:" } else { "-Wl,--stack," };
        println!("cargo::rustc-link-arg-bins={flag}{STACK_BYTES}");
    }
}

//! The one device that all tests share.

use std::io::Write;
use std::sync::LazyLock;

use jess::gpu::Gpu;
use jess::source::Diagnostic;

/// The shared device, with caches and counters of this test's own. With no adapter it reports a
/// skip and gives `None`, or fails when `CI` is set.
pub fn gpu() -> Option<Gpu> {
    static SHARED: LazyLock<Result<Gpu, Diagnostic>> = LazyLock::new(Gpu::open);
    match &*SHARED {
        Ok(gpu) => Some(Gpu::wrap(gpu.adapter().clone(), gpu.device().clone(), gpu.queue().clone())),
        Err(error) => {
            assert!(std::env::var_os("CI").is_none(), "{error}");
            // Unlike `eprintln!`, this is not captured when the test passes.
            let test = std::thread::current();
            writeln!(std::io::stderr(), "skipped {}: {error}", test.name().unwrap_or("a test")).ok();
            None
        }
    }
}

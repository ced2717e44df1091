//! The thread that a VM runs on.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::thread::Builder;
use std::time::Duration;

/// Parsing the deepest nesting that Luau allows takes most of this in a debug build. Untouched pages cost nothing.
const STACK_BYTES: usize = 256 << 20;

const TICK: Duration = Duration::from_millis(10);
static TICKS: AtomicU32 = AtomicU32::new(0);

/// Describes a thread whose stack is deep enough for a VM.
pub(crate) fn script_thread() -> Builder {
    Builder::new().name("jess script".into()).stack_size(STACK_BYTES)
}

/// Waits for a script's thread to send its result, or to drop the sender. Meanwhile, it advances [`tick`].
pub(crate) fn wait_for<T>(result: &Receiver<T>) -> Option<T> {
    loop {
        match result.recv_timeout(TICK) {
            Err(RecvTimeoutError::Timeout) => TICKS.fetch_add(1, Ordering::Relaxed),
            ended => return ended.ok(),
        };
    }
}

/// Runs `work` on a new [`script_thread`].
#[cfg(any(feature = "cli", test))]
pub(crate) fn with_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let (running, ended) = std::sync::mpsc::channel::<()>();
        let thread = script_thread().spawn_scoped(scope, move || {
            // The sender is dropped when the work ends or panics, which ends the wait below.
            let _running = running;
            work()
        });
        let thread = thread.expect("the system refused a thread for the script");
        wait_for(&ended);
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// A number that changes at least every [`TICK`] while a script runs. It is quicker to read than a clock.
pub(super) fn tick() -> u32 {
    TICKS.load(Ordering::Relaxed)
}

//! Keeps a thread waiting with a blank VM, so that a run need not wait for either.
//!
//! Starting a thread, opening a VM and closing it again take longer than a small script does. The waiting thread does
//! those between runs. No VM serves two runs, so nothing that one script does can reach another.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::runtime::{script_thread, wait_for};
use super::vm::{BlankVm, Vm};

type Job = Box<dyn FnOnce(BlankVm) + Send>;

/// The thread that finished a run last. A run that begins while that one is taken starts another.
static WAITING: Mutex<Option<Sender<Job>>> = Mutex::new(None);

fn waiting() -> MutexGuard<'static, Option<Sender<Job>>> {
    WAITING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work` on a script's thread, and waits for its result. The VM that `work` gives back is closed afterwards.
pub(super) fn with_blank_vm<T: Send + 'static>(work: impl FnOnce(BlankVm) -> (T, Option<Vm>) + Send + 'static) -> T {
    let (sender, receiver) = mpsc::channel();
    let job = move |blank| match catch_unwind(AssertUnwindSafe(|| work(blank))) {
        Ok((result, used)) => {
            _ = sender.send(Ok(result));
            drop(used);
        }
        Err(panic) => _ = sender.send(Err(panic)),
    };
    let thread = waiting().take();
    let thread = thread.unwrap_or_else(start_thread);
    // If the thread has ended, the job is dropped with its sender, which the wait below reports.
    _ = thread.send(Box::new(job));
    let result = wait_for(&receiver).expect("the script's thread has ended");
    *waiting() = Some(thread);
    result.unwrap_or_else(|panic| resume_unwind(panic))
}

/// The thread ends once its sender is dropped.
fn start_thread() -> Sender<Job> {
    let (sender, jobs) = mpsc::channel::<Job>();
    let serve = move || {
        loop {
            let blank = BlankVm::open();
            let Ok(job) = jobs.recv() else { return };
            job(blank);
        }
    };
    script_thread().spawn(serve).expect("the system refused a thread for the script");
    sender
}

//! Looks into frames on a thread and a device of its own.
//!
//! Some drivers compile a shader when it is first drawn, and hold their queue until they are done. On the window's
//! device, nothing could be presented meanwhile.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, TryRecvError};
use std::sync::{Arc, Mutex, Weak};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::gpu::Gpu;
use crate::host::Moment;
use crate::source::{Diagnostic, Diagnostics};

/// The last job's memory is freed after this long with no other job.
const KEPT_FOR: Duration = Duration::from_secs(30);
/// How long closing the window waits for a job.
const PATIENCE: Duration = Duration::from_secs(5);

type Work = Box<dyn FnOnce(Result<&Moment, Diagnostic>) + Send>;
/// The thread takes the contents out when it starts on them.
type Job = Mutex<Option<(Moment, Work)>>;

/// Dropping it waits a while for the job that is running, since a driver may crash if the process ends while it compiles.
pub(crate) struct Background(Option<(Sender<Weak<Job>>, JoinHandle<()>)>);

/// A job's result, once there is one. Dropping this cancels a job that has not started.
pub(crate) struct Pending<T> {
    _job: Arc<Job>,
    result: Receiver<Result<T, Diagnostics>>,
    pub started: Instant,
}

impl Default for Background {
    fn default() -> Self {
        let (sender, jobs) = mpsc::channel();
        Self(Some((sender, std::thread::spawn(move || serve(&jobs)))))
    }
}

impl Background {
    pub fn start<T: Send + 'static>(
        &self,
        moment: Moment,
        work: impl FnOnce(&Moment) -> Result<T, Diagnostics> + Send + 'static,
    ) -> Pending<T> {
        let (sender, result) = mpsc::channel();
        let work: Work = Box::new(move |moment| _ = sender.send(moment.map_err(Into::into).and_then(work)));
        let job = Arc::new(Mutex::new(Some((moment, work))));
        self.0.iter().for_each(|(jobs, _)| _ = jobs.send(Arc::downgrade(&job)));
        Pending { _job: job, result, started: Instant::now() }
    }
}

impl<T> Pending<T> {
    /// It never blocks, and gives the result only once.
    pub fn take(&self) -> Option<Result<T, Diagnostics>> {
        match self.result.try_recv() {
            Ok(result) => Some(result),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => {
                Some(Err(Diagnostic::bug("the copy of the frame gave no result").into()))
            }
        }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.0.take() {
            drop(jobs);
            let started = Instant::now();
            while !thread.is_finished() && started.elapsed() < PATIENCE {
                std::thread::sleep(Duration::from_millis(2));
            }
        }
    }
}

fn serve(jobs: &Receiver<Weak<Job>>) {
    let (mut device, mut last): (Option<Gpu>, Option<Moment>) = (None, None);
    loop {
        let job = match jobs.recv_timeout(if last.is_some() { KEPT_FOR } else { Duration::MAX }) {
            Ok(job) => job,
            Err(RecvTimeoutError::Timeout) => {
                last = None;
                continue;
            }
            Err(RecvTimeoutError::Disconnected) => return,
        };
        let Some((mut moment, work)) = job.upgrade().and_then(|job| job.lock().ok()?.take()) else { continue };
        let opened = device.take().filter(|gpu| gpu.lost().is_none()).map_or_else(|| moment.gpu.open_twin(), Ok);
        match opened {
            Ok(gpu) => {
                moment.gpu = device.insert(gpu).clone();
                // wgpu may panic if the device is lost in the middle of its work. The job then reports that it has no result.
                catch_unwind(AssertUnwindSafe(|| work(Ok(&moment)))).ok();
                last = Some(moment);
            }
            Err(error) => work(Err(error)),
        }
    }
}

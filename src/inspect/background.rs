//! Looks into frames on threads that each have a device of their own.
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
/// A job cannot be stopped, and a search for a NaN may take minutes. So a second thread takes any job that has waited
/// this long for the first.
const LONGEST_WAIT: Duration = Duration::from_secs(3);
/// How long closing the window waits for a job.
const PATIENCE: Duration = Duration::from_secs(5);

type Work = Box<dyn FnOnce(Result<&Moment, Diagnostic>) + Send>;
/// A thread takes the contents out when it starts on them.
type Job = Mutex<Option<(Moment, Work)>>;

/// Dropping it waits a while for the job that is running, since a driver may crash if the process ends while it compiles.
pub(crate) struct Background {
    /// One for each thread. Every job is offered to them all, with the time when it was asked for.
    offers: Vec<Sender<(Weak<Job>, Instant)>>,
    threads: Vec<JoinHandle<()>>,
}

/// A job's result, once there is one. Dropping this cancels a job that has not started.
pub(crate) struct Pending<T> {
    _job: Arc<Job>,
    result: Receiver<Result<T, Diagnostics>>,
    pub started: Instant,
}

impl Default for Background {
    fn default() -> Self {
        let spawn = |delay| {
            let (sender, jobs) = mpsc::channel();
            (sender, std::thread::spawn(move || serve(&jobs, delay)))
        };
        let (offers, threads) = [Duration::ZERO, LONGEST_WAIT].map(spawn).into_iter().unzip();
        Self { offers, threads }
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
        let started = Instant::now();
        self.offers.iter().for_each(|offers| _ = offers.send((Arc::downgrade(&job), started)));
        Pending { _job: job, result, started }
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
        self.offers.clear();
        let started = Instant::now();
        while !self.threads.iter().all(JoinHandle::is_finished) && started.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

/// Takes a job once it has waited for `delay`, unless it is cancelled or another thread takes it first.
fn claim(job: &Weak<Job>, asked: Instant, delay: Duration) -> Option<(Moment, Work)> {
    while asked.elapsed() < delay {
        job.upgrade()?.lock().ok()?.as_ref()?;
        std::thread::sleep(Duration::from_millis(20));
    }
    job.upgrade()?.lock().ok()?.take()
}

fn serve(jobs: &Receiver<(Weak<Job>, Instant)>, delay: Duration) {
    let (mut device, mut last): (Option<Gpu>, Option<Moment>) = (None, None);
    loop {
        let (job, asked) = match jobs.recv_timeout(if last.is_some() { KEPT_FOR } else { Duration::MAX }) {
            Ok(job) => job,
            Err(RecvTimeoutError::Timeout) => {
                last = None;
                continue;
            }
            Err(RecvTimeoutError::Disconnected) => return,
        };
        let Some((mut moment, work)) = claim(&job, asked, delay) else { continue };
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

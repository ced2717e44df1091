//! Runs many cases at once, and reports them in order.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};

use super::case;
use super::golden::Format;
use super::verdict::{CaseResult, Verdict};
use crate::gpu::Gpu;
use crate::lua::{Scripts, with_stack};
use crate::source::{Code, Diagnostic};

/// How to run cases. Its clones share one device and one cache of scripts.
#[derive(Clone, Default)]
pub(crate) struct Runner {
    /// Whether a golden that differs is rewritten.
    pub bless: bool,
    /// Whether blessing keeps a picture from another family of adapters, and writes this family's beside it.
    pub blesses_family: bool,
    /// Whether goldens from before there were marks get one.
    pub adopt: bool,
    /// The goldens to make where a case lacks them.
    pub add: Vec<Format>,
    /// The size of the pictures among those, if it is not the default.
    pub new_picture_size: Option<[u32; 2]>,
    /// Folders outside its project that a case may read from.
    pub allow_read: Vec<PathBuf>,
    /// If there are any, only the tests whose names hold one of these are run.
    pub filters: Vec<String>,
    /// Whether a test that needs a GPU fails without one, instead of being skipped.
    pub require_gpu: bool,
    /// Where to write every WGSL module.
    pub wgsl_folder: Option<PathBuf>,
    /// Whether a failed verdict keeps the pictures and texts that differed.
    pub keeps_differences: bool,
    pub shared: Arc<Shared>,
}

#[derive(Default)]
pub(crate) struct Shared {
    pub(super) scripts: Scripts,
    gpu: Mutex<Option<Result<Gpu, Diagnostic>>>,
}

impl Shared {
    pub fn new(scripts: Scripts) -> Self {
        Self { scripts, gpu: Mutex::default() }
    }

    /// No device is ever opened, and tests that need one are skipped.
    pub(super) fn without_gpu(scripts: Scripts) -> Self {
        let refusal = Diagnostic::error(Code::NoAdapter, "an editor checks tests without a GPU");
        Self { gpu: Mutex::new(Some(Err(refusal))), ..Self::new(scripts) }
    }
}

impl Runner {
    /// Runs up to `jobs` files at a time, and hands over each file's verdicts in the order of `files`.
    pub fn run(&self, files: &[PathBuf], jobs: usize, mut report: impl FnMut(usize, CaseResult)) {
        let (next, (sender, finished)) = (&AtomicUsize::new(0), mpsc::channel());
        std::thread::scope(|scope| {
            for sender in std::iter::repeat_n(sender, jobs.min(files.len())) {
                scope.spawn(move || {
                    loop {
                        let index = next.fetch_add(1, Ordering::Relaxed);
                        let Some(file) = files.get(index) else { break };
                        if sender.send((index, self.run_file(file))).is_err() {
                            break;
                        }
                    }
                });
            }
            // A file's verdicts wait here until those of all earlier files have been reported.
            let (mut waiting, mut reported) = (BTreeMap::new(), 0);
            for (index, verdicts) in finished {
                waiting.insert(index, verdicts);
                while let Some(verdicts) = waiting.remove(&reported) {
                    report(reported, verdicts);
                    reported += 1;
                }
            }
        });
    }

    /// Runs one case. A panic in it becomes a failure, so that it does not hide the verdicts of the other cases.
    fn run_file(&self, path: &Path) -> CaseResult {
        let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let error = match catch_unwind(AssertUnwindSafe(|| with_stack(|| case::run(self, path, &name)))) {
            Ok(Ok(result)) => return result,
            Ok(Err(error)) => error,
            Err(_) => Diagnostic::bug(format_args!("{name} stopped unexpectedly")),
        };
        // It is reported whatever the filters are, since the test that they select may be the one that was lost.
        CaseResult { verdicts: vec![Verdict::failure(&name, error)], ..CaseResult::default() }
    }

    pub(super) fn selects(&self, verdict: &Verdict) -> bool {
        let name = verdict.name();
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter))
    }

    /// Whether a test is skipped for this error from [`Runner::gpu`], and not failed. Only a machine with no adapter
    /// at all is an excuse: a misspelt `WGPU_ADAPTER_NAME` must not turn a whole run into skips.
    pub(super) fn may_skip(&self, error: &Diagnostic) -> bool {
        error.code == Code::NoAdapter && !self.require_gpu
    }

    /// A warning about the adapter, if a test has opened one that is not supported.
    pub fn adapter_warning(&self) -> Option<Diagnostic> {
        let gpu = self.shared.gpu.lock().unwrap_or_else(PoisonError::into_inner);
        gpu.as_ref()?.as_ref().ok()?.warning()
    }

    /// The device. It is opened by the first test that needs it, and again after a test that loses it.
    pub(super) fn gpu(&self) -> Result<Gpu, Diagnostic> {
        let mut gpu = self.shared.gpu.lock().unwrap_or_else(PoisonError::into_inner);
        gpu.take_if(|gpu| gpu.as_ref().is_ok_and(|gpu| gpu.lost().is_some()));
        gpu.get_or_insert_with(|| Gpu::open().map(Gpu::without_anisotropy)).clone()
    }
}

/// One of several parts of a corpus, written `I/N` with `I` from 1.
#[derive(Clone, Copy)]
pub(crate) struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Files are dealt out in turn, so that a folder of slow ones is spread over the shards.
    pub fn select(self, files: Vec<PathBuf>) -> Vec<PathBuf> {
        files.into_iter().skip(self.index - 1).step_by(self.count).collect()
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse =
            |(index, count): (&str, &str)| Some(Self { index: index.parse().ok()?, count: count.parse().ok()? });
        let shard = text.split_once('/').and_then(parse).filter(|shard| (1..=shard.count).contains(&shard.index));
        shard.ok_or("expected I/N with I from 1 to N, such as 2/4")
    }
}

//! Runs many cases at once, and reports them in order.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};

use super::{Golden, Verdict, case};
use crate::gpu::Gpu;
use crate::lua::{Scripts, with_stack};
use crate::source::{Code, Diagnostic};

/// How to run cases, and what they share. Clones share it too.
#[derive(Clone, Default)]
pub(crate) struct Runner {
    /// Whether a golden that differs is rewritten.
    pub bless: bool,
    /// The goldens to make where a case lacks them.
    pub add: Vec<Golden>,
    /// Only tests whose names hold one of these are run, unless there is none.
    pub filters: Vec<String>,
    /// Whether a test that needs a GPU fails without one, instead of being skipped.
    pub require_gpu: bool,
    /// Where to write every WGSL module.
    pub wgsl_folder: Option<PathBuf>,
    pub shared: Arc<Shared>,
}

#[derive(Default)]
pub(crate) struct Shared {
    pub(super) scripts: Scripts,
    gpu: Mutex<Option<Result<Gpu, Diagnostic>>>,
}

impl Runner {
    /// Runs up to `jobs` files at a time, and hands over each file's verdicts in the order of `files`.
    pub fn run(&self, files: &[PathBuf], jobs: usize, mut report: impl FnMut(usize, Vec<Verdict>)) {
        let (next, (sender, finished)) = (&AtomicUsize::new(0), mpsc::channel());
        std::thread::scope(|scope| {
            for sender in std::iter::repeat_n(sender, jobs.min(files.len())) {
                let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                let mut claims = claims.map_while(|index| Some((index, files.get(index)?)));
                scope
                    .spawn(move || claims.try_for_each(|(index, file)| sender.send((index, self.run_file(file))).ok()));
            }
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

    /// A bug of ours in one case must not hide the verdicts of the others.
    fn run_file(&self, path: &Path) -> Vec<Verdict> {
        let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let verdicts = catch_unwind(AssertUnwindSafe(|| with_stack(|| case::run(self, path, &name))));
        let bug = || Diagnostic::error(Code::Internal, format!("{name} stopped unexpectedly: this is a bug in jess"));
        let verdicts = verdicts.unwrap_or_else(|_| Err(bug()));
        verdicts.unwrap_or_else(|error| {
            Vec::from_iter(Some(Verdict::failure(&name, error)).filter(|verdict| self.selects(verdict)))
        })
    }

    pub(super) fn selects(&self, verdict: &Verdict) -> bool {
        let name = verdict.name();
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter))
    }

    /// The device is opened by the first test that needs it, and again after one that loses it.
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

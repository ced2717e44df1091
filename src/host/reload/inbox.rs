//! The builder's queue, with counts that other threads can read while the builder is busy.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};

use super::messages::BuildRequest;

/// Where the host and the watcher send their requests.
#[derive(Clone)]
pub(super) struct Inbox {
    requests: Sender<BuildRequest>,
    /// How many requests for a build have been sent and have no result yet.
    unfinished_builds: Arc<AtomicUsize>,
    /// How many saves of scripts have been sent and not yet received. A slow script stops when one is waiting.
    pub waiting_saves: Arc<AtomicUsize>,
}

impl Inbox {
    pub fn new() -> (Self, Receiver<BuildRequest>) {
        let (requests, received) = mpsc::channel();
        (Self { requests, unfinished_builds: Arc::default(), waiting_saves: Arc::default() }, received)
    }

    pub fn send(&self, request: BuildRequest) {
        self.unfinished_builds.fetch_add(usize::from(request.may_build()), Ordering::SeqCst);
        self.waiting_saves.fetch_add(usize::from(request.saves_script()), Ordering::SeqCst);
        // Sending fails only after the host has stopped the builder, when nobody wants the result.
        self.requests.send(request).ok();
    }

    pub fn note_received(&self, request: &BuildRequest) {
        self.waiting_saves.fetch_sub(usize::from(request.saves_script()), Ordering::SeqCst);
    }

    pub fn note_finished(&self, builds: usize) {
        self.unfinished_builds.fetch_sub(builds, Ordering::SeqCst);
    }

    pub fn has_waiting_save(&self) -> bool {
        self.waiting_saves.load(Ordering::SeqCst) > 0
    }

    pub fn has_unfinished_build(&self) -> bool {
        self.unfinished_builds.load(Ordering::SeqCst) > 0
    }
}

//! The host's handle on the thread that builds. A browser has no threads, so there the host builds when it waits.

use std::sync::mpsc::{self, Receiver};

use super::builder::Builder;
use super::head_start::HeadStart;
use super::inbox::Inbox;
use super::messages::{BuildOutput, BuildRequest, BuildResult};
use super::shared_device::SharedDevice;
use crate::gpu::Gpu;
use crate::load::Recipe;

/// Dropping it stops the thread.
pub(in crate::host) struct Worker {
    inbox: Inbox,
    results: Receiver<BuildResult>,
    device: SharedDevice,
    #[cfg(target_family = "wasm")]
    builder: (Builder, Receiver<BuildRequest>),
}

impl Worker {
    pub fn spawn(gpu: &Gpu, recipe: Recipe, start: HeadStart) -> Self {
        let (inbox, requests) = Inbox::new();
        let (result_sender, results) = mpsc::channel();
        let device = SharedDevice::new(gpu);
        let make_builder = {
            let (device, inbox) = (device.clone(), inbox.clone());
            move || Builder::new(start, recipe, device, inbox, result_sender)
        };
        #[cfg(not(target_family = "wasm"))]
        std::thread::spawn(move || make_builder().serve(&requests, |requests| requests.recv().ok()));
        Self {
            inbox,
            results,
            device,
            #[cfg(target_family = "wasm")]
            builder: (make_builder(), requests),
        }
    }

    pub fn send(&self, request: BuildRequest) {
        self.inbox.send(request);
    }

    /// Blocks until every request so far has its result.
    pub fn finish(&mut self) {
        let (token, dropped) = mpsc::channel();
        self.send(BuildRequest::Finish(token));
        #[cfg(target_family = "wasm")]
        self.builder.0.serve(&self.builder.1, |requests| requests.try_recv().ok());
        dropped.recv().ok();
    }

    pub fn is_busy(&self) -> bool {
        self.inbox.has_unfinished_build()
    }

    /// The oldest result that has not been taken. It never blocks.
    pub fn take_result(&self) -> Option<BuildResult> {
        self.results.try_recv().ok()
    }

    /// Moves the builder to another device, and gives the waiting results that are still good.
    /// A technique's result is dropped, since its pipelines belong to the old device.
    pub fn set_gpu(&self, gpu: &Gpu) -> Vec<BuildResult> {
        // The lock is held to the end, so that no result for the new device is dropped with them.
        let mut device = self.device.lock();
        *device = Some(gpu.clone());
        self.results.try_iter().filter(|result| !matches!(result.output, BuildOutput::Technique(_))).collect()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.send(BuildRequest::Stop);
        self.device.lock().take();
    }
}

//! Turns wgpu's errors into diagnostics, so that none of them panics.

#[cfg(target_family = "wasm")]
mod browser;

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

use super::{Device, lock};
use crate::plan::PlanPass;
use crate::source::{Code, Diagnostic};

const SILENT: &str = "it stopped answering";
const USE_LESS: &str = "use a smaller size, or close other programs that use the GPU";

/// What the device has reported outside any error scope.
#[derive(Default)]
pub(crate) struct Failures {
    lost: OnceLock<Diagnostic>,
    stray: Mutex<Option<Diagnostic>>,
}

impl Failures {
    /// Only the first is kept, since later errors tend to follow from it.
    fn note_stray(&self, error: Diagnostic) {
        lock(&self.stray).get_or_insert(error);
    }
}

impl Device {
    /// Why the device is lost, if it is.
    pub fn lost(&self) -> Option<Diagnostic> {
        self.failures.lost.get().cloned()
    }

    /// Blocks until all submitted work is done.
    pub fn wait(&self) -> Result<(), Diagnostic> {
        self.poll(wgpu::PollType::wait_indefinitely())
    }

    pub(crate) fn poll(&self, how: wgpu::PollType) -> Result<(), Diagnostic> {
        self.check_alive()?;
        // wgpu panics when it is polling that finds the device lost.
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.raw.poll(how)));
        self.check_alive()?;
        match outcome {
            Ok(Ok(_)) => Ok(()),
            Ok(Err(error)) => {
                Err(Diagnostic::error(Code::DeviceLost, format!("the GPU did not finish its work: {error}")))
            }
            Err(_) => Err(self.give_up()),
        }
    }

    pub(crate) fn watch_for_failures(&self) {
        let failures = Arc::clone(&self.failures);
        self.raw.set_device_lost_callback(move |_, message| {
            failures.lost.get_or_init(|| lost(if message.is_empty() { SILENT } else { &message }));
        });
        let failures = Arc::clone(&self.failures);
        self.raw.on_uncaptured_error(Arc::new(move |error| failures.note_stray(describe(&error, "a command"))));
    }

    /// Reports, once, an error that arose outside [`Device::guard`].
    pub(crate) fn check_stray(&self) -> Result<(), Diagnostic> {
        lock(&self.failures.stray).take().map_or(Ok(()), Err)
    }

    fn check_alive(&self) -> Result<(), Diagnostic> {
        self.lost().map_or(Ok(()), Err)
    }

    /// Runs `work`, and reports the first error that it raises on this thread as one of `subject`.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn guard<T>(&self, subject: impl fmt::Display, work: impl FnOnce() -> T) -> Result<T, Diagnostic> {
        self.check_alive()?;
        let validation = self.raw.push_error_scope(wgpu::ErrorFilter::Validation);
        let internal = self.raw.push_error_scope(wgpu::ErrorFilter::Internal);
        let memory = self.raw.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let value = work();
        // Exhausted memory comes first: it causes validation errors in whatever uses the result.
        let errors = [memory, internal, validation].map(|scope| pollster::block_on(scope.pop()));
        let error = errors.into_iter().flatten().next();
        if !matches!(error, Some(wgpu::Error::OutOfMemory { .. })) {
            self.check_alive()?;
        }
        match error {
            None => Ok(value),
            Some(wgpu::Error::Validation { .. }) if !self.answers() => Err(self.give_up()),
            Some(error) => Err(describe(&error, subject)),
        }
    }

    /// Whether the device can still make a buffer. Once it is lost, wgpu reports only that new objects are invalid.
    /// It tells of the loss itself later, or only to the device's owner.
    fn answers(&self) -> bool {
        let _ignored = self.raw.push_error_scope(wgpu::ErrorFilter::Validation);
        let usage = wgpu::BufferUsages::MAP_WRITE;
        let probe = wgpu::BufferDescriptor { label: None, size: 4, usage, mapped_at_creation: true };
        self.raw.create_buffer(&probe).get_mapped_range(..).is_ok()
    }

    /// Checks that the device is not lost. Work that only creates objects raises no error on a lost device, so it
    /// ends with this.
    pub(crate) fn check_answers(&self) -> Result<(), Diagnostic> {
        if self.answers() { Ok(()) } else { Err(self.give_up()) }
    }

    fn give_up(&self) -> Diagnostic {
        self.failures.lost.get_or_init(|| lost(SILENT)).clone()
    }

    /// [`Device::guard`] for the work of one pass.
    pub(crate) fn guard_pass<T>(&self, pass: &PlanPass, work: impl FnOnce() -> T) -> Result<T, Diagnostic> {
        self.guard(format_args!("pass \"{}\"", pass.name), work).map_err(|error| error.at(pass.origin.clone()))
    }

    /// Submits the commands that `record` adds to an encoder of their own.
    pub(crate) fn run<T>(
        &self,
        subject: &str,
        record: impl FnOnce(&mut wgpu::CommandEncoder) -> T,
    ) -> Result<T, Diagnostic> {
        self.guard(subject, || {
            let mut encoder = self.encoder(subject);
            let value = record(&mut encoder);
            self.queue.submit([encoder.finish()]);
            value
        })
    }
}

/// wgpu gives up on a device that runs out of memory in most of its calls, and tells so only in `reason`.
fn lost(reason: &str) -> Diagnostic {
    let message = format!("the GPU device was lost: {reason}");
    if reason.to_lowercase().contains("out of memory") {
        return Diagnostic::error(Code::OutOfMemory, message).with_help(USE_LESS);
    }
    Diagnostic::error(Code::DeviceLost, message)
        .with_help("a driver resets the device when memory runs out, or when one pass runs for seconds")
}

fn out_of_memory(subject: impl fmt::Display) -> Diagnostic {
    Diagnostic::error(Code::OutOfMemory, format!("the GPU ran out of memory for {subject}")).with_help(USE_LESS)
}

fn describe(error: &wgpu::Error, subject: impl fmt::Display) -> Diagnostic {
    match error {
        wgpu::Error::OutOfMemory { .. } => out_of_memory(subject),
        wgpu::Error::Validation { description, .. } | wgpu::Error::Internal { description, .. } => {
            let cause = description.split_once("Caused by:").map_or(description.as_str(), |(_, cause)| cause);
            let cause = cause.split_whitespace().collect::<Vec<_>>().join(" ");
            Diagnostic::error(Code::Internal, format!("wgpu rejected {subject}, which is a bug in jess: {cause}"))
        }
    }
}

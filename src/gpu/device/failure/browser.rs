//! Errors in a browser, which reports them only after the call that caused them has returned.
//!
//! Nothing may wait there. So a guarded call always succeeds, and its error becomes that of a later frame.

use std::fmt;
use std::sync::Arc;

use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::js_sys::Promise;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use super::out_of_memory;
use crate::gpu::device::Device;
use crate::source::{Code, Diagnostic};

// wgpu's own error scopes panic on the browser's "internal" errors, as when a driver cannot compile a shader.
#[wasm_bindgen]
extern "C" {
    type BrowserDevice;
    #[wasm_bindgen(method, js_name = pushErrorScope)]
    fn push_error_scope(this: &BrowserDevice, filter: &str);
    #[wasm_bindgen(method, js_name = popErrorScope)]
    fn pop_error_scope(this: &BrowserDevice) -> Promise;

    type BrowserError;
    #[wasm_bindgen(method, getter)]
    fn message(this: &BrowserError) -> String;
}

/// An earlier kind comes first, since it causes validation errors in whatever uses the result.
const KINDS: [&str; 3] = ["out-of-memory", "internal", "validation"];

impl Device {
    /// Runs `work`. The first error that it raises is reported later, by [`Device::check_stray`], as one of `subject`.
    pub(crate) fn guard<T>(&self, subject: impl fmt::Display, work: impl FnOnce() -> T) -> Result<T, Diagnostic> {
        self.check_alive()?;
        let device = self.raw.as_webgpu().ok_or_else(|| Diagnostic::bug("the device is not the browser's"))?;
        let device: &BrowserDevice = device.unchecked_ref();
        KINDS.iter().rev().for_each(|kind| device.push_error_scope(kind));
        let value = work();
        let scopes = KINDS.map(|kind| (kind, JsFuture::from(device.pop_error_scope())));
        let (failures, subject) = (Arc::clone(&self.failures), subject.to_string());
        spawn_local(async move {
            for (kind, scope) in scopes {
                // A lost device may refuse to answer, and has a callback of its own.
                if let Some(error) = scope.await.ok().filter(|error| !error.is_null()) {
                    failures.note_stray(describe(kind, &error.unchecked_into::<BrowserError>().message(), &subject));
                }
            }
        });
        Ok(value)
    }
}

fn describe(kind: &str, cause: &str, subject: &str) -> Diagnostic {
    let cause = cause.trim();
    match kind {
        "out-of-memory" => out_of_memory(subject),
        "internal" => Diagnostic::error(Code::DeviceLimit, format!("this GPU cannot run {subject}: {cause}")),
        _ => Diagnostic::error(
            Code::Internal,
            format!("the browser rejected {subject}, which is a bug in it or in jess: {cause}"),
        ),
    }
}

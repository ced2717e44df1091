use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::gpu::Gpu;

/// The device, which the builder locks for as long as it calls into it.
///
/// A driver may crash if the process ends during a call. So a host that is dropped takes the device out
/// of here. That waits for a pipeline that is being built, but not for a slow script.
#[derive(Clone)]
pub(super) struct SharedDevice(Arc<Mutex<Option<Gpu>>>);

impl SharedDevice {
    pub fn new(gpu: &Gpu) -> Self {
        Self(Arc::new(Mutex::new(Some(gpu.clone()))))
    }

    /// It holds `None` once the host has been dropped.
    pub fn lock(&self) -> MutexGuard<'_, Option<Gpu>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

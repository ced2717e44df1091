//! The objects on their way to another device.

use super::{LABEL, Objects};
use crate::gpu::device::Device;
use crate::gpu::memory::saved::{Download, Route};
use crate::shader::wgsl::OBJECT_STRIDE;
use crate::source::Diagnostic;

/// The object array, which alone holds the previous matrices.
pub(in crate::gpu::scene) struct SavedArray {
    uploaded: u32,
    download: Download,
}

impl Objects {
    /// It is `None` if no object has been uploaded.
    pub fn save_array(&self, device: &Device) -> Result<Option<SavedArray>, Diagnostic> {
        let Some(array) = self.array().filter(|_| self.uploaded > 0) else { return Ok(None) };
        let size = u64::from(self.uploaded) * u64::from(OBJECT_STRIDE);
        let download = device.run(LABEL, |encoder| Download::of_buffer(device, encoder, array, size))?;
        Ok(Some(SavedArray { uploaded: self.uploaded, download }))
    }

    pub fn restore_array(&mut self, route: Route<'_>, saved: &SavedArray) -> Result<(), Diagnostic> {
        self.reserve(route.to)?;
        self.uploaded = saved.uploaded;
        self.array().map_or(Ok(()), |array| saved.download.restore(route, array))
    }
}

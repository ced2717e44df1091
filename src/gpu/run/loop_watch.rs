//! Finds out whether lavapipe cut a pass's loops short, which it does with no word of its own.

use std::ops::Range;

use super::prepare::PreparedPlan;
use crate::gpu::device::Device;
use crate::gpu::memory::readback;
use crate::gpu::pipeline::{BoundResource, LAVAPIPE_TURNS};
use crate::plan::Plan;
use crate::source::{Code, Diagnostic, Diagnostics};

/// A flag for each pass whose loops could reach the limit.
pub(super) struct LoopWatch {
    flags: wgpu::Buffer,
    /// The watched passes, in order. Each one's flag is `stride` bytes after the last.
    passes: Vec<usize>,
    stride: usize,
    /// Whether a frame has been recorded since the flags were read.
    is_due: bool,
}

impl LoopWatch {
    /// It is `None` if no pass needs watching, as on every other driver.
    pub fn new(device: &Device, prepared: &PreparedPlan) -> Option<Self> {
        let is_watched =
            |&pass: &usize| prepared.passes[pass].programs.iter().any(|program| program.amendments.is_watched());
        let passes: Vec<_> = (0..prepared.passes.len()).filter(is_watched).collect();
        if passes.is_empty() {
            return None;
        }
        let stride = device.raw.limits().min_storage_buffer_offset_alignment as usize;
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
        Some(Self {
            flags: device.create_buffer("loop watch", (passes.len() * stride) as u64, usage),
            passes,
            stride,
            is_due: false,
        })
    }

    fn flag(&self, position: usize) -> Range<usize> {
        position * self.stride..position * self.stride + 4
    }

    /// What a watched pass reports to.
    pub fn binding(&self, pass: usize) -> Option<BoundResource> {
        let position = self.passes.binary_search(&pass).ok()?;
        Some(BoundResource::Buffer(self.flags.clone(), Some(self.flag(position))))
    }

    /// Clears the flags of the passes that are about to run. A `once` pass that rests keeps its flag with its result.
    pub fn begin_frame(&mut self, encoder: &mut wgpu::CommandEncoder, runs: &[bool]) {
        for (position, _) in self.passes.iter().enumerate().filter(|(_, pass)| runs[**pass]) {
            encoder.clear_buffer(&self.flags, self.flag(position).start as u64, Some(4));
            self.is_due = true;
        }
    }

    /// Waits for the last frame, and reports the passes that were cut short in it, once.
    pub fn check(&mut self, device: &Device, plan: &Plan) -> Result<(), Diagnostics> {
        if !std::mem::take(&mut self.is_due) {
            return Ok(());
        }
        let flags = readback::read_buffer(device, &self.flags, ..)?;
        let cut_short = self.passes.iter().enumerate().filter(|&(position, _)| flags[self.flag(position)] != [0; 4]);
        let errors: Diagnostics = cut_short.map(|(_, &pass)| {
let pass = &plan.passes[pass];
let message = format!("the loops of pass \"{}\" take more than {LAVAPIPE_TURNS} turns in one thread, and lavapipe stops them there", pass.name);
Diagnostic::error(Code::DeviceLimit, message).at(pass.origin.clone()).with_help("share the work between more threads, passes or frames, or use a hardware GPU")
}).collect();
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }
}

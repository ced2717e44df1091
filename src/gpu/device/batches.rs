//! Submits long work in parts, on a device that cannot hold it all.
//!
//! wgpu gives up on a Metal device once 4,096 of Metal's command buffers are waiting to be submitted. Each pass takes
//! two of them, and the copies between two passes take one more.

use super::{Device, Platform};

/// It leaves a quarter of Metal's command buffers for other encoders.
const PASSES_ON_METAL: usize = 1024;

impl Device {
    /// The most passes that one encoder may hold, if there is a limit.
    pub(crate) fn most_passes(&self) -> Option<usize> {
        (self.platform == Platform::Metal).then_some(PASSES_ON_METAL)
    }
}

/// An encoder that is submitted and replaced whenever it is full. No debug group may be open across a pass.
pub(crate) struct Batches<'a> {
    device: &'a Device,
    encoder: &'a mut wgpu::CommandEncoder,
    passes: usize,
    most_passes: Option<usize>,
}

impl<'a> Batches<'a> {
    /// The encoder's owner still has to submit the last batch.
    pub fn new(device: &'a Device, encoder: &'a mut wgpu::CommandEncoder) -> Self {
        Self { device, encoder, passes: 0, most_passes: device.most_passes() }
    }

    /// One batch however long, for an encoder that is not jess's to submit.
    pub fn single(device: &'a Device, encoder: &'a mut wgpu::CommandEncoder) -> Self {
        Self { device, encoder, passes: 0, most_passes: None }
    }

    /// The encoder, with room for one more pass.
    pub fn for_pass(&mut self) -> &mut wgpu::CommandEncoder {
        if Some(self.passes) == self.most_passes {
            let full = std::mem::replace(self.encoder, self.device.encoder("a further batch"));
            self.device.queue.submit([full.finish()]);
            self.passes = 0;
        }
        self.passes += 1;
        self.encoder
    }

    /// The encoder, for commands that are not passes.
    pub fn for_copies(&mut self) -> &mut wgpu::CommandEncoder {
        self.encoder
    }
}

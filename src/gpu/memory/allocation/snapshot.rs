//! An allocation's lasting contents on their way to another device.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Allocation, pieces};
use crate::gpu::device::Device;
use crate::gpu::memory::saved::{Route, Saved};
use crate::gpu::memory::{Memory, MemoryRequest};
use crate::plan::Plan;
use crate::render::Residency;
use crate::source::Diagnostic;

pub(crate) struct AllocationSnapshot {
    plan: Arc<Plan>,
    viewport: [u32; 2],
    /// For each piece that outlasts the frame, the id of its contents and those contents.
    contents: Vec<Option<(u64, Saved)>>,
}

impl Allocation {
    /// Saves what outlasts the frame. Where `instead` has memory with a piece's id, that is saved in its place.
    pub fn snapshot(&self, device: &Device, instead: &HashMap<u64, Memory>) -> Result<AllocationSnapshot, Diagnostic> {
        let contents = self.pieces.iter().map(|piece| {
            let lasts = self.plan.resources[piece.resource].residency != Residency::Transient;
            let save = |own: &Memory| Ok((own.id, Saved::new(device, instead.get(&own.id).unwrap_or(own))?));
            piece.own.as_ref().filter(|_| lasts).map(save).transpose()
        });
        let contents = contents.collect::<Result<_, Diagnostic>>()?;
        Ok(AllocationSnapshot { plan: self.plan.clone(), viewport: self.viewport, contents })
    }
}

impl AllocationSnapshot {
    /// An allocation with no transient memory. It cannot run, but another can inherit from it.
    pub fn restore(&self, route: Route<'_>) -> Result<Allocation, Diagnostic> {
        let mut pieces = pieces(route.to, &self.plan, self.viewport);
        for (piece, saved) in pieces.iter_mut().zip(&self.contents) {
            let Some((id, saved)) = saved else { continue };
            // Depth is restored by drawing it.
            if let MemoryRequest::Texture(texture) = &mut piece.request
                && texture.format.has_depth_aspect()
            {
                texture.usage |= wgpu::TextureUsages::RENDER_ATTACHMENT;
            }
            let memory = Memory { id: *id, ..piece.create(route.to, &self.plan.resources[piece.resource])? };
            saved.restore(route, &memory)?;
            piece.own = Some(memory);
        }
        Ok(Allocation { plan: self.plan.clone(), viewport: self.viewport, pieces })
    }
}

//! Records the clears, fills and copies of a plan.

use std::collections::HashMap;

use crate::gpu::device::Device;
use crate::gpu::memory::allocation::Allocation;
use crate::gpu::memory::{Memory, transfer};
use crate::plan::{Plan, ResourceKind, Transfer};
use crate::render::Part;

/// The `data` of each fill, by the resource that it writes, so that a frame uploads none.
pub(crate) struct TransferBuffers(HashMap<usize, wgpu::Buffer>);

impl TransferBuffers {
    pub fn new(device: &Device, plan: &Plan, allocation: &Allocation) -> Self {
        let (mut buffers, usage) = (HashMap::new(), wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST);
        for transfer in plan.transfers() {
            if let &Transfer::Fill { buffer: index } = transfer
                && let ResourceKind::Buffer { data, .. } = &plan.resources[index].kind
                && let Some(buffer) = allocation.memory(index).and_then(Memory::buffer)
                && let data @ [_, ..] = transfer::fitted(data, buffer)
            {
                let source = device.create_buffer(&plan.resources[index].name, data.len() as u64, usage);
                device.write_buffer(&source, 0, data);
                buffers.insert(index, source);
            }
        }
        Self(buffers)
    }

    /// Records transfers under one debug label.
    pub fn encode(&self, encoder: &mut wgpu::CommandEncoder, label: &str, transfers: &[Transfer], memory: &Allocation) {
        if transfers.is_empty() {
            return;
        }
        encoder.push_debug_group(label);
        for transfer in transfers {
            self.encode_one(encoder, transfer, memory);
        }
        encoder.pop_debug_group();
    }

    fn encode_one(&self, encoder: &mut wgpu::CommandEncoder, transfer: &Transfer, all: &Allocation) -> Option<()> {
        match *transfer {
            Transfer::Clear { target, value } => {
                transfer::clear(encoder, all.memory(target.resource)?.target()?, target.part, value)
            }
            Transfer::Copy { from, to, part } => transfer::copy(encoder, all.memory(from)?, all.memory(to)?, part),
            Transfer::Fill { buffer: target } if let Some(first) = all.first_contents(target) => {
                transfer::copy(encoder, first, all.memory(target)?, Part::default())
            }
            Transfer::Fill { buffer } => transfer::fill(encoder, all.memory(buffer)?.buffer()?, self.0.get(&buffer)),
        }
        Some(())
    }
}

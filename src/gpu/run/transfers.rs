//! Records the clears, fills and copies of a plan.

use std::collections::HashMap;

use crate::gpu::device::{Batches, Device};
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

    /// Records transfers under a debug label.
    pub fn encode(&self, batches: &mut Batches<'_>, label: &str, transfers: &[Transfer], memory: &Allocation) {
        for transfer in transfers {
            self.encode_one(batches, label, transfer, memory);
        }
    }

    fn encode_one(&self, batches: &mut Batches<'_>, label: &str, transfer: &Transfer, all: &Allocation) -> Option<()> {
        match *transfer {
            Transfer::Clear { target, value } => {
                transfer::clear(batches, label, all.memory(target.resource)?.target()?, target.part, value)
            }
            Transfer::Copy { from, to, part } => {
                let (from, to) = (all.memory(from)?, all.memory(to)?);
                labelled(batches, label, |encoder| transfer::copy(encoder, from, to, part))
            }
            Transfer::Fill { buffer: index } => {
                let filled = all.memory(index)?;
                labelled(batches, label, |encoder| match (all.first_contents(index), filled.buffer()) {
                    (Some(first), _) => transfer::copy(encoder, first, filled, Part::default()),
                    (None, Some(buffer)) => transfer::fill(encoder, buffer, self.0.get(&index)),
                    (None, None) => {}
                })
            }
        }
        Some(())
    }
}

fn labelled(batches: &mut Batches<'_>, label: &str, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
    let encoder = batches.for_copies();
    encoder.push_debug_group(label);
    record(encoder);
    encoder.pop_debug_group();
}

/// How many passes some transfers take.
pub(super) fn passes(transfers: &[Transfer], memory: &Allocation) -> usize {
    let passes = transfers.iter().filter_map(|transfer| match *transfer {
        Transfer::Clear { target, .. } => {
            Some(transfer::passes_to_clear(memory.memory(target.resource)?.target()?, target.part))
        }
        _ => None,
    });
    passes.sum()
}

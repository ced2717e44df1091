//! Bind groups, and what goes in them.

use std::num::NonZeroU64;
use std::ops::Range;

use crate::shader::wgsl::BindGroup;

/// The groups of one shader, but for the material's.
pub(crate) type Groups = [Option<wgpu::BindGroup>; BindGroup::Material as usize];

/// What one binding is given.
pub(crate) enum BoundResource {
    Buffer(wgpu::Buffer, Option<Range<usize>>),
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl BoundResource {
    pub fn as_binding(&self) -> wgpu::BindingResource<'_> {
        match self {
            Self::Buffer(buffer, None) => buffer.as_entire_binding(),
            Self::Buffer(buffer, Some(range)) => {
                let (offset, size) = (range.start as u64, NonZeroU64::new(range.len() as u64));
                wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size })
            }
            Self::View(view) => wgpu::BindingResource::TextureView(view),
            Self::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
        }
    }
}

/// The groups that a shader has, with their numbers.
pub(crate) fn numbered(groups: Option<&Groups>) -> impl Iterator<Item = (u32, &wgpu::BindGroup)> {
    (0..).zip(groups.into_iter().flatten()).filter_map(|(number, group)| Some((number, group.as_ref()?)))
}

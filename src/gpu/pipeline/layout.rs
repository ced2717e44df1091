//! The layouts that a module's reported interface asks for.

use std::num::NonZeroU64;

use super::amend::{Amendments, WATCH_BINDING};
use crate::gpu::device::convert;
use crate::gpu::device::convert::texture_format;
use crate::plan::{Input, Plan, Shader};
use crate::shader::wgsl::{Binding, BindingKind};
use crate::shader::{Filter, SampleKind};
use crate::source::Diagnostic;

pub(crate) type Entries = [Vec<wgpu::BindGroupLayoutEntry>; 4];

/// The entries of each group.
pub(crate) fn entries(plan: &Plan, shader: &Shader, amendments: Amendments) -> Result<Entries, Diagnostic> {
    let mut groups = Entries::default();
    for (binding, input) in shader.bindings() {
        groups[binding.group as usize].push(wgpu::BindGroupLayoutEntry {
            binding: binding.binding,
            visibility: convert::stages(binding.stages),
            ty: binding_type(plan, shader, binding, input)?,
            count: None,
        });
    }
    if amendments.is_watched() {
        let ty = wgpu::BufferBindingType::Storage { read_only: false };
        groups[WATCH_BINDING.0 as usize].push(wgpu::BindGroupLayoutEntry {
            binding: WATCH_BINDING.1,
            visibility: convert::stages(amendments.watched),
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: NonZeroU64::new(4) },
            count: None,
        });
    }
    Ok(groups)
}

fn binding_type(
    plan: &Plan,
    shader: &Shader,
    binding: &Binding,
    input: &Input,
) -> Result<wgpu::BindingType, Diagnostic> {
    // With a size here, wgpu checks it once for each bind group, and not for each draw.
    let buffer = |ty, size: u32| wgpu::BindingType::Buffer {
        ty,
        has_dynamic_offset: false,
        min_binding_size: NonZeroU64::new(size.into()),
    };
    let storage = |writes: bool| wgpu::BufferBindingType::Storage { read_only: !writes };
    Ok(match &binding.kind {
        BindingKind::Uniforms(block) => buffer(wgpu::BufferBindingType::Uniform, block.size.next_multiple_of(16)),
        BindingKind::Buffer { element, writes } => buffer(storage(*writes), element.stride()),
        BindingKind::Objects => buffer(storage(false), crate::shader::wgsl::OBJECT_STRIDE),
        BindingKind::MaterialTable(row) => buffer(storage(false), row.size),
        BindingKind::Texture(ty) => wgpu::BindingType::Texture {
            sample_type: match ty.kind {
                SampleKind::Float => wgpu::TextureSampleType::Float { filterable: is_filtered(shader, binding) },
                SampleKind::Depth => wgpu::TextureSampleType::Depth,
                SampleKind::UInt => wgpu::TextureSampleType::Uint,
            },
            view_dimension: convert::dimension(ty.dimension),
            multisampled: ty.multisampled,
        },
        BindingKind::StorageTexture { ty, reads, .. } => {
            let target = match input {
                Input::Resource(stored) => plan.resources[stored.resource].kind.target(),
                _ => None,
            };
            let target = target
                .ok_or_else(|| Diagnostic::bug(format_args!("\"{}\" is stored to, but is no target", binding.name)))?;
            wgpu::BindingType::StorageTexture {
                access: if *reads {
                    wgpu::StorageTextureAccess::ReadWrite
                } else {
                    wgpu::StorageTextureAccess::WriteOnly
                },
                format: texture_format(target.format),
                view_dimension: convert::storage_dimension(ty.dimension),
            }
        }
        BindingKind::Sampler { .. } => wgpu::BindingType::Sampler(sampler_type(input)),
    })
}

fn sampler_type(input: &Input) -> wgpu::SamplerBindingType {
    match input {
        Input::Sampler(sampler) if sampler.compare.is_some() => wgpu::SamplerBindingType::Comparison,
        Input::Sampler(sampler) if sampler.filter == Filter::Nearest => wgpu::SamplerBindingType::NonFiltering,
        _ => wgpu::SamplerBindingType::Filtering,
    }
}

/// Whether some sampler blends the texture's texels.
fn is_filtered(shader: &Shader, texture: &Binding) -> bool {
    shader.bindings().any(|(binding, input)| {
        matches!(&binding.kind, BindingKind::Sampler { textures, .. } if textures.contains(&(texture.group, texture.binding)))
            && sampler_type(input) == wgpu::SamplerBindingType::Filtering
    })
}

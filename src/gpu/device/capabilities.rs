//! Describes a device as the plain data that techniques are checked against.

use wgpu::{Features, TextureFormatFeatureFlags as Flags, TextureUsages};

use super::convert::texture_format;
use crate::plan::{Capabilities, FormatSupport};
use crate::render::TargetFormat;

/// The uniform blocks that a stage can have: the semantics, the parameters and the material.
const UNIFORM_BLOCKS: u32 = 3;
/// Metal allows larger buffers, but wgpu tells a shader each one's size in 32 bits.
const MOST_BUFFER_BYTES: u64 = u32::MAX as u64 / 4 * 4;

/// How many uniform, storage and vertex buffers a stage may have together. On Metal they share one table.
pub(crate) fn shared_buffer_slots(limits: &wgpu::Limits) -> u32 {
    match limits.max_buffers_and_acceleration_structures_per_shader_stage {
        // WebGPU has no such limit. Held to that standard, wgpu lowers the other limits instead.
        0 => u32::MAX,
        slots => slots,
    }
}

pub(crate) fn describe(adapter: &wgpu::Adapter, features: Features, limits: &wgpu::Limits) -> Capabilities {
    let name = |(name, feature): (&str, Features)| match feature {
        Features::SUBGROUP => "subgroups".to_owned(),
        _ => name.to_lowercase().replace('_', "-"),
    };
    Capabilities {
        features: features.iter_names().map(name).collect(),
        formats: TargetFormat::ALL.iter().map(|&format| (format, support(adapter, features, format))).collect(),
        texture_size: limits.max_texture_dimension_2d,
        volume_size: limits.max_texture_dimension_3d,
        layers: limits.max_texture_array_layers,
        buffer_bytes: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(MOST_BUFFER_BYTES),
        uniform_bytes: limits.max_uniform_buffer_binding_size,
        color_attachments: limits.max_color_attachments,
        color_attachment_bytes: limits.max_color_attachment_bytes_per_sample,
        sampled_textures: limits.max_sampled_textures_per_shader_stage,
        samplers: limits.max_samplers_per_shader_stage,
        storage_textures: limits.max_storage_textures_per_shader_stage,
        storage_buffers: limits
            .max_storage_buffers_per_shader_stage
            .min(shared_buffer_slots(limits).saturating_sub(UNIFORM_BLOCKS)),
        vertex_inputs: limits.max_vertex_buffers.min(limits.max_vertex_attributes),
        varyings: limits.max_inter_stage_shader_variables,
        workgroup_size: [
            limits.max_compute_workgroup_size_x,
            limits.max_compute_workgroup_size_y,
            limits.max_compute_workgroup_size_z,
        ],
        workgroup_threads: limits.max_compute_invocations_per_workgroup,
        workgroup_bytes: limits.max_compute_workgroup_storage_size,
        workgroups: limits.max_compute_workgroups_per_dimension,
    }
}

fn support(adapter: &wgpu::Adapter, features: Features, format: TargetFormat) -> FormatSupport {
    let wgpu::TextureFormatFeatures { allowed_usages, flags } =
        if features.contains(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES) {
            adapter.get_texture_format_features(texture_format(format))
        } else {
            texture_format(format).guaranteed_format_features(features)
        };
    let render = allowed_usages.contains(TextureUsages::RENDER_ATTACHMENT);
    let clearable = render || features.contains(Features::CLEAR_TEXTURE);
    // SPIR-V has no name for BGRA, so storing to it takes a feature of its own, and it can never be loaded.
    let is_bgra = format == TargetFormat::Bgra8Unorm;
    let is_named = format.storage_name().is_some() && (!is_bgra || features.contains(Features::BGRA8UNORM_STORAGE));
    let store = clearable && is_named && allowed_usages.contains(TextureUsages::STORAGE_BINDING);
    let sample_type = texture_format(format).sample_type(None, Some(features));
    FormatSupport {
        render,
        blend: render && flags.contains(Flags::BLENDABLE),
        filter: flags.contains(Flags::FILTERABLE)
            && sample_type == Some(wgpu::TextureSampleType::Float { filterable: true }),
        store,
        load_and_store: store && !is_bgra && flags.contains(Flags::STORAGE_READ_WRITE),
        resolve: render && flags.contains(Flags::MULTISAMPLE_RESOLVE) && !format.is_uint() && !format.is_depth(),
        samples: flags.supported_sample_counts().into_iter().filter(|&count| render && count > 1).collect(),
    }
}

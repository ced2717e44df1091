use std::collections::{BTreeMap, BTreeSet};

use crate::render::TargetFormat;

/// What a device can do with a format.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FormatSupport {
    /// It can be an attachment.
    pub render: bool,
    /// It can be blended into.
    pub blend: bool,
    /// It can be sampled with a linear filter.
    pub filter: bool,
    /// It can be stored to.
    pub store: bool,
    /// It can be loaded and stored to in one pass.
    pub load_and_store: bool,
    /// A multisampled attachment can resolve into it.
    pub resolve: bool,
    /// The sample counts above 1 that it can have.
    pub samples: Vec<u32>,
}

/// What a device can do, as plain data, so that a technique is checked with no GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capabilities {
    /// Optional features by their WebGPU names, and `polygon-mode-line` for wireframes.
    pub features: BTreeSet<String>,
    /// Support for every format.
    #[doc(hidden)]
    pub formats: BTreeMap<TargetFormat, FormatSupport>,
    /// The longest side of a 2D texture.
    #[doc(hidden)]
    pub texture_size: u32,
    /// The longest side of a 3D texture.
    #[doc(hidden)]
    pub volume_size: u32,
    /// The most layers of a texture.
    #[doc(hidden)]
    pub layers: u32,
    /// The most bytes of a storage buffer.
    #[doc(hidden)]
    pub buffer_bytes: u64,
    /// The most bytes of a uniform block.
    #[doc(hidden)]
    pub uniform_bytes: u64,
    /// The most colour attachments of a pass.
    #[doc(hidden)]
    pub color_attachments: u32,
    /// The most bytes a sample that a pass's colour attachments take together.
    #[doc(hidden)]
    pub color_attachment_bytes: u32,
    /// The most sampled textures in a stage.
    #[doc(hidden)]
    pub sampled_textures: u32,
    /// The most samplers in a stage.
    #[doc(hidden)]
    pub samplers: u32,
    /// The most storage textures in a stage.
    #[doc(hidden)]
    pub storage_textures: u32,
    /// The most storage buffers in a stage.
    #[doc(hidden)]
    pub storage_buffers: u32,
    /// The most vertex inputs, each of which is a buffer.
    #[doc(hidden)]
    pub vertex_inputs: u32,
    /// The most varyings.
    #[doc(hidden)]
    pub varyings: u32,
    /// The longest sides of a workgroup.
    #[doc(hidden)]
    pub workgroup_size: [u32; 3],
    /// The most threads in a workgroup.
    #[doc(hidden)]
    pub workgroup_threads: u32,
    /// The most bytes of workgroup memory.
    #[doc(hidden)]
    pub workgroup_bytes: u32,
    /// The most workgroups on one axis of a pass.
    #[doc(hidden)]
    pub workgroups: u32,
}

impl Capabilities {
    /// What the device can do with a format: nothing, if it is not listed.
    #[doc(hidden)]
    pub fn format(&self, format: TargetFormat) -> &FormatSupport {
        static NOTHING: FormatSupport = FormatSupport {
            render: false,
            blend: false,
            filter: false,
            store: false,
            load_and_store: false,
            resolve: false,
            samples: Vec::new(),
        };
        self.formats.get(&format).unwrap_or(&NOTHING)
    }

    /// Adds a feature, with what WebGPU promises of the formats on a device that has it.
    #[cfg(feature = "cli")]
    pub(crate) fn add_feature(&mut self, feature: &str) {
        use TargetFormat::*;
        self.features.insert(feature.to_owned());
        for (format, support) in &mut self.formats {
            match (feature, format) {
                ("float32-filterable", R32Float | Rg32Float | Rgba32Float) => support.filter = true,
                ("float32-blendable", R32Float | Rg32Float | Rgba32Float) => support.blend = true,
                ("bgra8unorm-storage", Bgra8Unorm) => support.store = true,
                ("rg11b10ufloat-renderable", Rg11b10Ufloat) => {
                    *support = FormatSupport { render: true, blend: true, resolve: true, samples: vec![4], ..*support };
                }
                _ => {}
            }
        }
    }
}

impl Default for Capabilities {
    /// What every WebGPU device can do.
    fn default() -> Self {
        use TargetFormat::*;
        let support = |format: TargetFormat| {
            let wide = matches!(format, R32Float | Rg32Float | Rgba32Float) || format.is_uint();
            let render = format != Rg11b10Ufloat;
            let blend = render && !wide && !format.is_depth();
            FormatSupport {
                render,
                blend,
                filter: !wide && !format.is_depth(),
                store: wide || matches!(format, Rgba8Unorm | Rgba16Float),
                load_and_store: matches!(format, R32Float | R32Uint),
                resolve: blend,
                samples: if blend || format.is_depth() || format == R32Float { vec![4] } else { Vec::new() },
            }
        };
        Self {
            features: BTreeSet::new(),
            formats: TargetFormat::ALL.iter().map(|&format| (format, support(format))).collect(),
            texture_size: 8192,
            volume_size: 2048,
            layers: 256,
            buffer_bytes: 128 << 20,
            uniform_bytes: 64 << 10,
            color_attachments: 8,
            color_attachment_bytes: 32,
            sampled_textures: 16,
            samplers: 16,
            storage_textures: 4,
            storage_buffers: 8,
            vertex_inputs: 8,
            varyings: 16,
            workgroup_size: [256, 256, 64],
            workgroup_threads: 256,
            workgroup_bytes: 16384,
            workgroups: 65535,
        }
    }
}

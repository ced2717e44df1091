//! Saves a depth or multisampled texture as plain ones: one for each aspect, mip, layer and sample.

use std::collections::{BTreeSet, HashMap};

use wgpu::{TextureAspect, TextureFormat, TextureUsages};

use super::{Band, Route, SUBJECT, restore_bands, save_bands};
use crate::gpu::device::{Batches, Device, utility};
use crate::gpu::memory::Target;
use crate::render::{LoadOp, Part, StoreOp};
use crate::source::Diagnostic;

pub(crate) struct Plane {
    aspect: TextureAspect,
    mip: u32,
    layer: u32,
    sample: u32,
    bands: Vec<Band>,
}

pub(super) fn save(device: &Device, encoder: &mut wgpu::CommandEncoder, target: &Target) -> Vec<Plane> {
    let first = if target.format.has_depth_aspect() { TextureAspect::DepthOnly } else { TextureAspect::All };
    let stencil = target.format.has_stencil_aspect().then_some(TextureAspect::StencilOnly);
    let (samples, mut planes) = (target.texture.sample_count(), Vec::new());
    let mut batches = Batches::new(device, encoder);
    for aspect in std::iter::once(first).chain(stencil) {
        let format = plain_format(target, aspect);
        let pipeline = utility::covering_pipeline(device, &module(device, format, samples > 1), "save", format);
        let layers = |mip| target.layers(Part::default(), mip).map(move |layer| (mip, layer));
        for (mip, layer) in target.mips(Part::default()).flat_map(layers) {
            let usage = Some(TextureUsages::TEXTURE_BINDING);
            let view = wgpu::TextureViewDescriptor { aspect, usage, ..utility::flat_view(mip, layer) };
            let source = bind(device, &pipeline, &target.texture.create_view(&view));
            for sample in 0..samples {
                let (plain, encoder) = (plain_texture(device, target, aspect, mip), batches.for_pass());
                let mut pass = utility::begin_pass(encoder, SUBJECT, &plain.create_view(&Default::default()));
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, &source, &[]);
                pass.draw(0..3, sample..sample + 1);
                drop(pass);
                planes.push(Plane { aspect, mip, layer, sample, bands: save_bands(device, encoder, &plain) });
            }
        }
    }
    planes
}

pub(super) fn restore(route: Route<'_>, planes: &[Plane], target: &Target) -> Result<(), Diagnostic> {
    let (device, mut pipelines) = (route.to, HashMap::new());
    for &Plane { aspect, mip, layer, sample, ref bands } in planes {
        let pipeline = pipelines.entry(aspect).or_insert_with(|| restoring_pipeline(device, target, aspect));
        let plain = plain_texture(device, target, aspect, mip);
        restore_bands(route, bands, &plain)?;
        // A shader cannot write a stencil, so each value that occurs gets a draw of its own.
        let mut stencils = BTreeSet::from([0]);
        for band in bands.iter().filter(|_| aspect == TextureAspect::StencilOnly) {
            stencils.extend(band.download.bytes(route.from)?.iter().step_by(4).map(|&value| u32::from(value)));
        }
        let (part, is_color) = (Part { mip: Some(mip), layer: Some(layer) }, aspect == TextureAspect::All);
        let color = is_color.then(|| Some(target.color_attachment(part, LoadOp::Load, StoreOp::Store)));
        let depth = (!is_color).then(|| target.depth_attachment(part, Some((LoadOp::Load, StoreOp::Store))));
        device.run(SUBJECT, |encoder| {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: color.as_slice(),
                depth_stencil_attachment: depth,
                ..Default::default()
            });
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &bind(device, pipeline, &plain.create_view(&Default::default())), &[]);
            for stencil in stencils {
                let instance = stencil << 8 | sample;
                pass.set_stencil_reference(stencil);
                pass.draw(0..3, instance..instance + 1);
            }
        })?;
    }
    Ok(())
}

fn plain_format(target: &Target, aspect: TextureAspect) -> TextureFormat {
    match aspect {
        TextureAspect::DepthOnly => TextureFormat::R32Float,
        TextureAspect::StencilOnly => TextureFormat::R32Uint,
        _ => target.format,
    }
}

fn plain_texture(device: &Device, target: &Target, aspect: TextureAspect, mip: u32) -> wgpu::Texture {
    let (size, format) = (target.extent(mip), plain_format(target, aspect));
    let copies = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
    let usage = copies | TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
    device.create_texture(&utility::flat_texture(SUBJECT, [size.width, size.height], format, usage))
}

fn module(device: &Device, format: TextureFormat, is_multisampled: bool) -> wgpu::ShaderModule {
    let scalar = if format.sample_type(None, None) == Some(wgpu::TextureSampleType::Uint) { "u32" } else { "f32" };
    let texture = if is_multisampled { "texture_multisampled_2d" } else { "texture_2d" };
    let aliases = format!("alias Source = {texture}<{scalar}>;\nalias Texel = vec4<{scalar}>;\n");
    utility::module(device, &(aliases + include_str!("planes.wgsl")))
}

fn bind(device: &Device, pipeline: &wgpu::RenderPipeline, source: &wgpu::TextureView) -> wgpu::BindGroup {
    let resources = [(0, wgpu::BindingResource::TextureView(source))];
    device.create_bind_group(SUBJECT, &pipeline.get_bind_group_layout(0), resources)
}

fn restoring_pipeline(device: &Device, target: &Target, aspect: TextureAspect) -> wgpu::RenderPipeline {
    let module = &module(device, plain_format(target, aspect), false);
    let replace = wgpu::StencilFaceState { pass_op: wgpu::StencilOperation::Replace, ..Default::default() };
    let (entry, stencil) = match aspect {
        TextureAspect::DepthOnly => ("restore_depth", Default::default()),
        TextureAspect::StencilOnly => {
            ("restore_stencil", wgpu::StencilState { front: replace, back: replace, read_mask: 255, write_mask: 255 })
        }
        _ => ("restore_color", Default::default()),
    };
    let color = (aspect == TextureAspect::All).then(|| Some(target.format.into()));
    let depth_stencil = color.is_none().then(|| wgpu::DepthStencilState {
        format: target.format,
        depth_write_enabled: Some(aspect == TextureAspect::DepthOnly),
        depth_compare: Some(wgpu::CompareFunction::Always),
        stencil,
        bias: Default::default(),
    });
    device.raw.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(entry),
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        primitive: Default::default(),
        depth_stencil,
        multisample: wgpu::MultisampleState { count: target.texture.sample_count(), ..Default::default() },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            targets: color.as_slice(),
        }),
        multiview_mask: None,
        cache: None,
    })
}

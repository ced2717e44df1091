//! Makes the bind groups of a pass.

use std::ops::Range;
use std::sync::Arc;

use wgpu::TextureUsages;

use super::loop_watch::LoopWatch;
use super::prepare::PreparedPlan;
use super::uniforms::UniformBuffer;
use crate::gpu::device::convert::texture_format;
use crate::gpu::device::{Batches, Device, convert, utility};
use crate::gpu::memory::allocation::Allocation;
use crate::gpu::memory::images::{Alpha, CHECKER, GpuImage, ImageCache};
use crate::gpu::memory::{Memory, Object, Target, transfer};
use crate::gpu::pipeline::{BoundResource, Groups, WATCH_BINDING};
use crate::plan::{Input, Shader};
use crate::render::{ClearValue, Part, TargetFormat};
use crate::shader::wgsl::{BindGroup, Binding, BindingKind};
use crate::shader::{Dimension, SampleKind, TextureType};
use crate::source::Diagnostic;

const KEPT_SOLIDS: usize = 32;

/// Textures that stand in for unbound slots.
#[derive(Default)]
pub(crate) struct Placeholders {
    solids: Vec<([f32; 4], TextureType, wgpu::TextureView)>,
    checker: Option<Arc<GpuImage>>,
}

/// All that a binding can be filled from.
pub(crate) struct Binder<'a> {
    pub device: &'a Device,
    pub images: &'a ImageCache,
    pub prepared: &'a PreparedPlan,
    pub allocation: &'a Allocation,
    pub uniforms: &'a UniformBuffer,
    pub objects: Option<&'a wgpu::Buffer>,
    pub loop_watch: Option<&'a LoopWatch>,
    pub placeholders: &'a mut Placeholders,
}

impl Binder<'_> {
    /// The groups of each of a pass's shaders.
    pub fn bind(&mut self, pass: usize) -> Result<Vec<Groups>, Diagnostic> {
        let (device, planned) = (self.device, &self.prepared.plan.passes[pass]);
        let shaders = planned.shaders().enumerate();
        device.guard_pass(planned, || shaders.map(|(index, shader)| self.groups(pass, index, shader)).collect())?
    }

    fn groups(&mut self, pass: usize, index: usize, shader: &Shader) -> Result<Groups, Diagnostic> {
        let mut resources: [Vec<_>; BindGroup::Material as usize] = Default::default();
        for (position, (binding, input)) in shader.module.bindings.iter().zip(&shader.inputs).enumerate() {
            let Some(group) = resources.get_mut(binding.group as usize) else { continue };
            let resource = self.resource(binding, input, self.uniforms.range(pass, index, position))?;
            group.extend(resource.map(|resource| (binding.binding, resource)));
        }
        let (label, program) = (&self.prepared.plan.passes[pass].name, &self.prepared.passes[pass].programs[index]);
        if program.amendments.is_watched() {
            let flag = self.loop_watch.and_then(|watch| watch.binding(pass));
            resources[WATCH_BINDING.0 as usize].extend(flag.map(|flag| (WATCH_BINDING.1, flag)));
        }
        Ok(std::array::from_fn(|group| {
            let entries = resources[group].iter().map(|(binding, resource)| (*binding, resource.as_binding()));
            program.groups[group].as_ref().map(|layout| self.device.create_bind_group(label, layout, entries))
        }))
    }

    /// What fills one binding. It is `None` where the plan's input does not suit the binding, and wgpu's complaint
    /// about the missing entry is then reported as a bug.
    fn resource(
        &mut self,
        binding: &Binding,
        input: &Input,
        block: Option<Range<usize>>,
    ) -> Result<Option<BoundResource>, Diagnostic> {
        let device = self.device;
        Ok(match (input, &binding.kind) {
            (Input::Uniforms, _) => Some(BoundResource::Buffer(self.uniforms.buffer.clone(), block)),
            (Input::Objects, _) => self.objects.map(|objects| BoundResource::Buffer(objects.clone(), None)),
            (Input::Sampler(sampler), _) => Some(BoundResource::Sampler(device.sampler((*sampler).into()))),
            (Input::Resource(it), _) if let Some(bytes) = self.allocation.imported_bytes(it.resource) => {
                let buffer = self.allocation.memory(it.resource).and_then(Memory::buffer);
                buffer.map(|buffer| BoundResource::Buffer(buffer.clone(), Some(0..bytes)))
            }
            (Input::Resource(it), kind) => {
                self.allocation.memory(it.resource).and_then(|memory| of_memory(memory, it.part, kind))
            }
            (Input::Image(image), BindingKind::Texture(ty)) => {
                Some(BoundResource::View(self.prepared.images[*image].view(device, convert::dimension(ty.dimension))?))
            }
            (Input::Solid(color), BindingKind::Texture(ty)) => {
                Some(BoundResource::View(self.placeholders.solid(device, *color, *ty)?))
            }
            (Input::Checker, BindingKind::Texture(ty)) => {
                Some(BoundResource::View(self.placeholders.checker(device, self.images, *ty)?))
            }
            _ => None,
        })
    }
}

fn of_memory(memory: &Memory, part: Part, kind: &BindingKind) -> Option<BoundResource> {
    Some(match (&memory.object, kind) {
        (Object::Buffer(buffer), _) => BoundResource::Buffer(buffer.clone(), None),
        (Object::Texture(target), BindingKind::Texture(ty)) => {
            BoundResource::View(target.binding(part, convert::dimension(ty.dimension), TextureUsages::TEXTURE_BINDING))
        }
        (Object::Texture(target), BindingKind::StorageTexture { ty, .. }) => BoundResource::View(target.binding(
            part,
            convert::storage_dimension(ty.dimension),
            TextureUsages::STORAGE_BINDING,
        )),
        _ => return None,
    })
}

impl Placeholders {
    /// Forgets the oldest solid colours, which reloads would otherwise pile up. A bind group keeps alive any that is
    /// in use.
    pub fn trim(&mut self) {
        self.solids.drain(..self.solids.len().saturating_sub(KEPT_SOLIDS));
    }

    fn checker(
        &mut self,
        device: &Device,
        images: &ImageCache,
        ty: TextureType,
    ) -> Result<wgpu::TextureView, Diagnostic> {
        if ty != TextureType::new(Dimension::D2, SampleKind::Float) {
            return self.solid(device, [0.5, 0.5, 0.5, 1.0], ty);
        }
        self.checker.insert(images.get(device, &CHECKER, Alpha::Data)?).view(device, wgpu::TextureViewDimension::D2)
    }

    fn solid(&mut self, device: &Device, color: [f32; 4], ty: TextureType) -> Result<wgpu::TextureView, Diagnostic> {
        if let Some((.., view)) = self.solids.iter().find(|known| (known.0, known.1) == (color, ty)) {
            return Ok(view.clone());
        }
        let view = device.run("a default texture", |encoder| solid(device, encoder, color, ty))?;
        self.solids.push((color, ty, view.clone()));
        Ok(view)
    }
}

fn solid(device: &Device, encoder: &mut wgpu::CommandEncoder, color: [f32; 4], ty: TextureType) -> wgpu::TextureView {
    let has_exact_floats = device.capabilities.formats[&TargetFormat::Rgba32Float].filter && !ty.multisampled;
    let format = texture_format(match ty.kind {
        SampleKind::Float if has_exact_floats => TargetFormat::Rgba32Float,
        SampleKind::Float => TargetFormat::Rgba16Float,
        SampleKind::Depth => TargetFormat::Depth32Float,
        SampleKind::UInt => TargetFormat::Rgba32Uint,
    });
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        size: convert::extent([1, 1, if ty.dimension == Dimension::Cube { 6 } else { 1 }]),
        sample_count: if ty.multisampled { 4 } else { 1 },
        dimension: convert::dimension(ty.dimension).compatible_texture_dimension(),
        ..utility::flat_texture("default", [1, 1], format, usage)
    });
    let target = Target::new(texture, format);
    transfer::clear(
        &mut Batches::new(device, encoder),
        "a default texture",
        &target,
        Part::default(),
        ClearValue::Color(color),
    );
    target.binding(Part::default(), convert::dimension(ty.dimension), TextureUsages::TEXTURE_BINDING)
}

//! Makes the bind groups of a pass.

use std::num::NonZeroU64;
use std::ops::Range;
use std::sync::Arc;

use wgpu::TextureUsages;

use super::allocation::Allocation;
use super::images::{CHECKER, GpuImage};
use super::layout::MATERIAL_GROUP;
use super::memory::{Memory, Object};
use super::prepare::PreparedPlan;
use super::uniforms::UniformBuffer;
use super::{Gpu, convert, texture_format, transfer, utility};
use crate::plan::{Input, Shader};
use crate::render::{ClearValue, Part, TargetFormat};
use crate::shader::wgsl::{Binding, BindingKind};
use crate::shader::{Dimension, SampleKind, TextureType};
use crate::source::Diagnostic;

const KEPT_SOLIDS: usize = 32;

/// The groups of one shader, but for the material's.
pub(super) type Groups = [Option<wgpu::BindGroup>; MATERIAL_GROUP];

/// What one binding is given.
pub(super) enum Resource {
    Buffer(wgpu::Buffer, Option<Range<usize>>),
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl Resource {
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

/// Textures that stand in for unbound slots.
#[derive(Default)]
pub(super) struct Placeholders {
    solids: Vec<([f32; 4], TextureType, wgpu::TextureView)>,
    checker: Option<Arc<GpuImage>>,
}

/// All that a binding can be filled from.
pub(super) struct Binder<'a> {
    pub gpu: &'a Gpu,
    pub prepared: &'a PreparedPlan,
    pub allocation: &'a Allocation,
    pub uniforms: &'a UniformBuffer,
    pub objects: Option<&'a wgpu::Buffer>,
    pub placeholders: &'a mut Placeholders,
}

impl Binder<'_> {
    /// The groups of each of a pass's shaders.
    pub fn bind(&mut self, pass: usize) -> Result<Vec<Groups>, Diagnostic> {
        let (gpu, planned) = (self.gpu, &self.prepared.plan.passes[pass]);
        let shaders = planned.shaders().enumerate();
        gpu.guard_pass(planned, || shaders.map(|(index, shader)| self.groups(pass, index, shader)).collect())?
    }

    fn groups(&mut self, pass: usize, index: usize, shader: &Shader) -> Result<Groups, Diagnostic> {
        let mut resources: [Vec<_>; MATERIAL_GROUP] = Default::default();
        for (position, (binding, input)) in shader.module.bindings.iter().zip(&shader.inputs).enumerate() {
            let Some(group) = resources.get_mut(binding.group as usize) else { continue };
            let resource = self.resource(binding, input, self.uniforms.range(pass, index, position))?;
            group.extend(resource.map(|resource| (binding.binding, resource)));
        }
        let (label, program) =
            (&self.prepared.plan.passes[pass].name, &self.prepared.passes[pass].shaders[index].program);
        Ok(std::array::from_fn(|group| {
            let entries = resources[group].iter().map(|(binding, resource)| (*binding, resource.as_binding()));
            program.groups[group].as_ref().map(|layout| self.gpu.create_bind_group(label, layout, entries))
        }))
    }

    /// `None` where the plan's input does not suit the binding, which wgpu then reports.
    fn resource(
        &mut self,
        binding: &Binding,
        input: &Input,
        block: Option<Range<usize>>,
    ) -> Result<Option<Resource>, Diagnostic> {
        let gpu = self.gpu;
        Ok(match (input, &binding.kind) {
            (Input::Uniforms, _) => Some(Resource::Buffer(self.uniforms.buffer.clone(), block)),
            (Input::Objects, _) => self.objects.map(|objects| Resource::Buffer(objects.clone(), None)),
            (Input::Sampler(sampler), _) => Some(Resource::Sampler(gpu.sampler((*sampler).into()))),
            (Input::Resource(it), kind) => {
                self.allocation.memory(it.resource).and_then(|memory| of_memory(memory, it.part, kind))
            }
            (Input::Image(image), BindingKind::Texture(ty)) => {
                Some(Resource::View(self.prepared.images[*image].view(gpu, convert::dimension(ty.dimension))?))
            }
            (Input::Solid(color), BindingKind::Texture(ty)) => {
                Some(Resource::View(self.placeholders.solid(gpu, *color, *ty)?))
            }
            (Input::Checker, BindingKind::Texture(ty)) => Some(Resource::View(self.placeholders.checker(gpu, *ty)?)),
            _ => None,
        })
    }
}

fn of_memory(memory: &Memory, part: Part, kind: &BindingKind) -> Option<Resource> {
    Some(match (&memory.object, kind) {
        (Object::Buffer(buffer), _) => Resource::Buffer(buffer.clone(), None),
        (Object::Texture(target), BindingKind::Texture(ty)) => {
            Resource::View(target.binding(part, convert::dimension(ty.dimension), TextureUsages::TEXTURE_BINDING))
        }
        (Object::Texture(target), BindingKind::StorageTexture { ty, .. }) => Resource::View(target.binding(
            part,
            convert::storage_dimension(ty.dimension),
            TextureUsages::STORAGE_BINDING,
        )),
        _ => return None,
    })
}

impl Placeholders {
    /// Bounds what many reloads leave behind. Bind groups hold the textures that are in use.
    pub fn trim(&mut self) {
        self.solids.drain(..self.solids.len().saturating_sub(KEPT_SOLIDS));
    }

    fn checker(&mut self, gpu: &Gpu, ty: TextureType) -> Result<wgpu::TextureView, Diagnostic> {
        if ty != TextureType::new(Dimension::D2, SampleKind::Float) {
            return self.solid(gpu, [0.5, 0.5, 0.5, 1.0], ty);
        }
        self.checker.insert(gpu.image(&CHECKER)?).view(gpu, wgpu::TextureViewDimension::D2)
    }

    fn solid(&mut self, gpu: &Gpu, color: [f32; 4], ty: TextureType) -> Result<wgpu::TextureView, Diagnostic> {
        if let Some((.., view)) = self.solids.iter().find(|known| (known.0, known.1) == (color, ty)) {
            return Ok(view.clone());
        }
        let view = gpu.run("a default texture", |encoder| solid(gpu, encoder, color, ty))?;
        self.solids.push((color, ty, view.clone()));
        Ok(view)
    }
}

fn solid(gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, color: [f32; 4], ty: TextureType) -> wgpu::TextureView {
    let has_exact_floats = gpu.capabilities().formats[&TargetFormat::Rgba32Float].filter && !ty.multisampled;
    let format = texture_format(match ty.kind {
        SampleKind::Float if has_exact_floats => TargetFormat::Rgba32Float,
        SampleKind::Float => TargetFormat::Rgba16Float,
        SampleKind::Depth => TargetFormat::Depth32Float,
        SampleKind::UInt => TargetFormat::Rgba32Uint,
    });
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT;
    let texture = gpu.create_texture(&wgpu::TextureDescriptor {
        size: convert::extent([1, 1, if ty.dimension == Dimension::Cube { 6 } else { 1 }]),
        sample_count: if ty.multisampled { 4 } else { 1 },
        dimension: convert::dimension(ty.dimension).compatible_texture_dimension(),
        ..utility::flat_texture("default", [1, 1], format, usage)
    });
    let target = super::memory::Target::new(texture, format);
    transfer::clear(encoder, &target, Part::default(), ClearValue::Color(color));
    target.binding(Part::default(), convert::dimension(ty.dimension), TextureUsages::TEXTURE_BINDING)
}

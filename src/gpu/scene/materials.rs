//! The materials' bind groups, in each layout that a plan's passes ask for.
//!
//! Factors are rows of a table, so materials that have the same textures share a group. A shader with a uniform
//! block instead, as in older built files, needs a group for each material.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Mat3;

use super::growing::GrowingBuffer;
use super::order::Batch;
use crate::gpu::device::Device;
use crate::gpu::device::convert::SamplerState;
use crate::gpu::memory::images::{Alpha, FLAT_NORMAL, GpuImage, ImageCache, WHITE};
use crate::gpu::memory::stacks::Stack;
use crate::gpu::pipeline::{BoundResource, Coverage};
use crate::plan::{MaterialFactor, MaterialMap, MaterialSlot};
use crate::scene::{AlphaMode, Image, Material, Texture};
use crate::shader::wgsl::{BindGroup, Binding, BindingKind, Stages, UniformBlock, WgslModule};
use crate::shader::{Constant, Filter, Sampler, Wrap};
use crate::source::Diagnostic;

/// For textures seen at a slant. A software adapter is too slow for any.
const ANISOTROPY: u16 = 8;

/// What one binding takes from a material. Equal inputs have equal layouts.
#[derive(Clone, PartialEq)]
pub(super) struct MaterialInput {
    stages: Stages,
    kind: InputKind,
}

#[derive(Clone, PartialEq)]
enum InputKind {
    /// Its size, and the slot at each offset.
    Block(usize, Vec<(usize, MaterialSlot)>),
    /// The same of each row.
    Table(usize, Vec<(usize, MaterialSlot)>),
    Texture(MaterialMap),
    /// The program's own state, or else that of the map's texture.
    Sampler(Option<Sampler>, MaterialMap),
    /// The array of the extensions' sRGB maps, or of their linear ones.
    Stack {
        srgb: bool,
    },
    /// The program's own state, or else one that repeats.
    StackSampler(Option<Sampler>),
}

/// The bindings of a module's material group, by number.
pub(super) fn inputs(module: &WgslModule) -> Vec<(u32, MaterialInput)> {
    let slot = |name: &str| MaterialSlot::from_name(name).map(|(slot, _)| slot);
    let texture = |binding: &Binding| match slot(&binding.name)? {
        MaterialSlot::Texture(map) => Some(InputKind::Texture(map)),
        MaterialSlot::ExtensionColorMaps => Some(InputKind::Stack { srgb: true }),
        MaterialSlot::ExtensionDataMaps => Some(InputKind::Stack { srgb: false }),
        _ => None,
    };
    let members = |block: &UniformBlock| {
        block.members.iter().filter_map(|member| Some((member.offset as usize, slot(&member.name)?))).collect()
    };
    let kind = |binding: &Binding| match &binding.kind {
        BindingKind::Uniforms(block) => {
            Some(InputKind::Block(block.size.next_multiple_of(16) as usize, members(block)))
        }
        BindingKind::MaterialTable(row) => Some(InputKind::Table(row.size as usize, members(row))),
        BindingKind::Sampler { state, textures } => {
            let mut sampled = module.bindings.iter().filter(|it| textures.contains(&(it.group, it.binding)));
            Some(match sampled.find_map(texture) {
                Some(InputKind::Stack { .. }) => InputKind::StackSampler(*state),
                Some(InputKind::Texture(map)) => InputKind::Sampler(*state, map),
                _ => InputKind::Sampler(*state, MaterialMap::BaseColor),
            })
        }
        _ => texture(binding),
    };
    let group = module.bindings.iter().filter(|binding| binding.group == BindGroup::Material);
    group.filter_map(|it| Some((it.binding, MaterialInput { stages: it.stages, kind: kind(it)? }))).collect()
}

/// Whether a module has to have each material bound in turn.
pub(super) fn binds_each(module: &WgslModule) -> bool {
    module.bindings.iter().any(|it| it.group == BindGroup::Material && matches!(it.kind, BindingKind::Uniforms(_)))
}

/// For each material, the first that binds the same textures in the same way.
pub(super) fn leaders(materials: &[Material]) -> Vec<u32> {
    let state = |it: &Texture| (Arc::as_ptr(&it.image), it.magnify, it.minify, it.mip, it.wrap);
    let mut first = HashMap::new();
    let leader = |(position, material): (u32, &Material)| {
        let core = MaterialMap::CORE.map(|map| material.texture(map).map(state));
        let others = Vec::from_iter(material.extension_textures().map(|(map, texture)| (map, state(texture))));
        *first.entry((Coverage::of(material) as u8, core, others)).or_insert(position)
    };
    (0..).zip(materials).map(leader).collect()
}

/// A row of `stride` bytes for each material, with each slot's value at its offset.
pub(super) fn table(materials: &[Material], members: &[(usize, MaterialSlot)], stride: usize) -> Vec<u8> {
    let mut bytes = vec![0; stride * materials.len()];
    for (material, row) in materials.iter().zip(bytes.chunks_mut(stride)) {
        members.iter().for_each(|&(offset, slot)| value(material, slot).write_to(&mut row[offset..]));
    }
    bytes
}

/// A material's sRGB or linear maps of extensions.
fn stack(material: &Material, srgb: bool) -> Stack<'_> {
    Stack::new(material.extension_textures().filter(|(map, _)| map.is_srgb() == srgb).map(|(_, texture)| texture))
}

impl MaterialInput {
    /// The image that it binds, if it is one map.
    pub fn image<'a>(&self, material: &'a Material) -> Option<(&'a Arc<Image>, Alpha)> {
        let InputKind::Texture(map) = self.kind else { return None };
        let is_normal = matches!(map, MaterialMap::Normal | MaterialMap::ClearcoatNormal);
        let missing: &Arc<Image> = if is_normal { &FLAT_NORMAL } else { &WHITE };
        let has_coverage = map == MaterialMap::BaseColor && material.alpha != AlphaMode::Opaque;
        let alpha = if has_coverage { Alpha::Coverage } else { Alpha::Data };
        Some(material.texture(map).map_or((missing, Alpha::Data), |texture| (&texture.image, alpha)))
    }

    /// The layers that it binds, if it is an array.
    pub fn stack<'a>(&self, material: &'a Material) -> Option<Stack<'a>> {
        let InputKind::Stack { srgb } = self.kind else { return None };
        Some(stack(material, srgb))
    }

    fn upload(
        &self,
        device: &Device,
        cache: &ImageCache,
        material: &Material,
    ) -> Option<Result<Arc<GpuImage>, Diagnostic>> {
        let image = self.image(material).map(|(image, alpha)| cache.get(device, image, alpha));
        image.or_else(|| Some(self.stack(material)?.upload(device, cache)))
    }
}

/// One layout of the material group.
pub(super) struct MaterialNeed {
    pub inputs: Vec<(u32, MaterialInput)>,
    pub layout: wgpu::BindGroupLayout,
    /// The kinds of material that are drawn with it.
    pub coverages: Vec<Coverage>,
}

impl MaterialNeed {
    pub fn draws(&self, material: &Material) -> bool {
        self.coverages.contains(&Coverage::of(material))
    }
}

/// The groups of every material, in one layout.
pub(super) struct MaterialGroups {
    inputs: Vec<(u32, MaterialInput)>,
    blocks: GrowingBuffer,
    /// What `blocks` holds.
    bytes: Vec<u8>,
    sharing: Sharing,
    /// By [`Sharing::position`]. `None` where no material that is drawn in this layout has that position.
    groups: Vec<Option<Group>>,
}

/// Which materials have one group.
#[derive(Clone, Copy)]
enum Sharing {
    None,
    SameTextures,
    All,
}

impl Sharing {
    fn of(inputs: &[(u32, MaterialInput)]) -> Self {
        let mut kinds = inputs.iter().map(|(_, input)| &input.kind);
        if kinds.clone().any(|kind| matches!(kind, InputKind::Block(..))) {
            Self::None
        } else if kinds.all(|kind| matches!(kind, InputKind::Table(..))) {
            Self::All
        } else {
            Self::SameTextures
        }
    }

    fn position(self, material: usize, leader: usize) -> usize {
        match self {
            Self::None => material,
            Self::SameTextures => leader,
            Self::All => 0,
        }
    }
}

struct Group {
    group: wgpu::BindGroup,
    /// Its textures and samplers, which are all that can outdate it.
    images: Vec<Arc<GpuImage>>,
    samplers: Vec<SamplerState>,
}

impl MaterialGroups {
    pub fn new(need: &MaterialNeed) -> Self {
        let (inputs, sharing) = (need.inputs.clone(), Sharing::of(&need.inputs));
        Self { inputs, blocks: GrowingBuffer::default(), bytes: Vec::new(), sharing, groups: Vec::new() }
    }

    pub fn serves(&self, need: &MaterialNeed) -> bool {
        self.inputs == need.inputs
    }

    /// The position of a batch's group.
    pub fn position(&self, batch: &Batch) -> usize {
        self.sharing.position(batch.material, batch.leader)
    }

    pub fn get(&self, position: usize) -> Option<&wgpu::BindGroup> {
        Some(&self.groups.get(position)?.as_ref()?.group)
    }

    pub fn update(
        &mut self,
        device: &Device,
        cache: &ImageCache,
        need: &MaterialNeed,
        materials: &[Material],
        leaders: &[u32],
    ) -> Result<(), Diagnostic> {
        let stride = self.write_blocks(device, materials)?;
        let mut earlier = std::mem::take(&mut self.groups);
        self.groups.resize_with(materials.len(), || None);
        for (index, material) in materials.iter().enumerate().filter(|(_, material)| need.draws(material)) {
            let position = self.sharing.position(index, leaders[index] as usize);
            if self.groups[position].is_none() {
                let known = earlier.get_mut(position).and_then(Option::take);
                self.groups[position] = Some(self.group(device, cache, need, material, index * stride, known)?);
            }
        }
        Ok(())
    }

    /// Uploads the span of the blocks that changed, and gives the bytes from one to the next.
    fn write_blocks(&mut self, device: &Device, materials: &[Material]) -> Result<usize, Diagnostic> {
        let block = self.inputs.iter().find_map(|(_, input)| match &input.kind {
            InputKind::Block(size, members) => {
                Some((size.next_multiple_of(device.uniform_alignment), members, wgpu::BufferUsages::UNIFORM))
            }
            InputKind::Table(size, members) => Some((*size, members, wgpu::BufferUsages::STORAGE)),
            _ => None,
        });
        let Some((stride, members, usage)) = block else { return Ok(0) };
        let bytes = table(materials, members, stride);
        if self.blocks.reserve(device, "the scene's materials", bytes.len() as u64, usage)? {
            self.bytes.clear();
            self.groups.clear();
        }
        let differs = |&start: &usize| self.bytes.get(start..start + stride) != bytes.get(start..start + stride);
        let mut changed = (0..bytes.len()).step_by(stride).filter(differs);
        if let Some(first) = changed.next() {
            self.blocks.write(device, first as u64, &bytes[first..changed.next_back().unwrap_or(first) + stride]);
        }
        self.bytes = bytes;
        Ok(stride)
    }

    fn group(
        &self,
        device: &Device,
        cache: &ImageCache,
        need: &MaterialNeed,
        material: &Material,
        offset: usize,
        known: Option<Group>,
    ) -> Result<Group, Diagnostic> {
        let images = self.inputs.iter().filter_map(|(_, input)| input.upload(device, cache, material));
        let images = images.collect::<Result<Vec<_>, _>>()?;
        let samplers = self.inputs.iter().filter_map(|(_, input)| match input.kind {
            InputKind::Sampler(state, map) => Some(sampler(device, state, material.texture(map))),
            InputKind::StackSampler(state) => Some(state.unwrap_or_else(|| repeating(device)).into()),
            _ => None,
        });
        let samplers: Vec<_> = samplers.collect();
        let has_images = |known: &Group| known.images.iter().map(|it| it.id).eq(images.iter().map(|it| it.id));
        if let Some(known) = known.filter(|known| known.samplers == samplers && has_images(known)) {
            return Ok(known);
        }
        let (mut next_image, mut next_sampler, mut resources) = (images.iter(), samplers.iter(), Vec::new());
        let mut next_view =
            |dimension| next_image.next().map(|it| it.view(device, dimension).map(BoundResource::View)).transpose();
        for (binding, input) in &self.inputs {
            let resource = match input.kind {
                InputKind::Block(size, _) => {
                    self.blocks.get().map(|it| BoundResource::Buffer(it.clone(), Some(offset..offset + size)))
                }
                InputKind::Table(..) => self.blocks.get().map(|it| BoundResource::Buffer(it.clone(), None)),
                InputKind::Sampler(..) | InputKind::StackSampler(_) => {
                    next_sampler.next().map(|&state| BoundResource::Sampler(device.sampler(state)))
                }
                InputKind::Texture(_) => next_view(wgpu::TextureViewDimension::D2)?,
                InputKind::Stack { .. } => next_view(wgpu::TextureViewDimension::D2Array)?,
            };
            resources.extend(resource.map(|resource| (*binding, resource)));
        }
        let entries = resources.iter().map(|(binding, resource)| (*binding, resource.as_binding()));
        Ok(Group { group: device.create_bind_group("material", &need.layout, entries), images, samplers })
    }
}

fn sampler(device: &Device, state: Option<Sampler>, texture: Option<&Texture>) -> SamplerState {
    let (None, Some(texture)) = (state, texture) else { return state.unwrap_or_default().into() };
    let [across, down] = texture.wrap;
    let base = Sampler { filter: texture.magnify, wrap: [across, down, down], ..repeating(device) };
    SamplerState { base, minify: texture.minify, mip: texture.mip }
}

/// glTF's default sampler.
fn repeating(device: &Device) -> Sampler {
    let anisotropy = if device.has_anisotropy() { ANISOTROPY } else { 1 };
    Sampler { filter: Filter::Linear, wrap: [Wrap::Repeat; 3], compare: None, anisotropy }
}

/// How a texture wraps across and down, in the numbers that shaders and built files know.
pub(super) fn wrap_modes(texture: &Texture) -> [f32; 2] {
    texture.wrap.map(|wrap| match wrap {
        Wrap::Repeat => 0.0,
        Wrap::Clamp => 1.0,
        Wrap::Mirror => 2.0,
    })
}

pub(super) fn value(material: &Material, slot: MaterialSlot) -> Constant {
    match slot {
        MaterialSlot::BaseColorFactor => material.base_color.into(),
        MaterialSlot::MetallicFactor => material.metallic.into(),
        MaterialSlot::RoughnessFactor => material.roughness.into(),
        MaterialSlot::EmissiveFactor => material.emissive.into(),
        MaterialSlot::NormalScale => material.normal_texture.as_ref().map_or(0.0, |_| material.normal_scale).into(),
        MaterialSlot::OcclusionStrength => material.occlusion_strength.into(),
        MaterialSlot::AlphaCutoff => if let AlphaMode::Mask(cutoff) = material.alpha { cutoff } else { 0.0 }.into(),
        MaterialSlot::Blended => f32::from(material.alpha == AlphaMode::Blend).into(),
        MaterialSlot::Unlit => f32::from(material.unlit).into(),
        MaterialSlot::Transform(map) => {
            material.texture(map).map_or(Mat3::IDENTITY, |texture| texture.transform).to_cols_array_2d().into()
        }
        MaterialSlot::UvSet(map) => material.texture(map).map_or(0.0, |texture| texture.uv_set as f32).into(),
        MaterialSlot::Factor(MaterialFactor::ClearcoatNormalScale)
            if material.texture(MaterialMap::ClearcoatNormal).is_none() =>
        {
            0f32.into()
        }
        MaterialSlot::Factor(factor) => match *material.factor(factor) {
            [red, green, blue] => [red, green, blue].into(),
            ref number => number[0].into(),
        },
        MaterialSlot::Layer(map) => layer(material, map).unwrap_or([-1.0, 0.0, 0.0, 0.0]).into(),
        MaterialSlot::Size(map) => material.texture(map).map_or([1.0, 1.0, 0.0], size).into(),
        MaterialSlot::Copies(map) => {
            let copies = material.texture(map).map_or([1, 1], |texture| stack(material, map.is_srgb()).copies(texture));
            copies.map(|count| count as f32).into()
        }
        MaterialSlot::Texture(_) | MaterialSlot::ExtensionColorMaps | MaterialSlot::ExtensionDataMaps => 0f32.into(),
    }
}

fn layer(material: &Material, map: MaterialMap) -> Option<[f32; 4]> {
    let texture = material.texture(map)?;
    let (layer, [across, down]) = (stack(material, map.is_srgb()).layer_of(texture)?, wrap_modes(texture));
    Some([layer as f32, f32::from(texture.mip.is_some()), across, down])
}

fn size(texture: &Texture) -> [f32; 3] {
    let [width, height] = texture.image.size.map(|side| side as f32);
    [width, height, f32::from(texture.magnify == Filter::Nearest)]
}

//! Puts a caller's textures and buffers behind `output` and the other imports.

use wgpu::{BufferUsages, TextureUsages};

use super::frame::Frame;
use crate::gpu::device::Device;
use crate::gpu::device::convert::texture_format;
use crate::gpu::device::utility::{Fill, Filler};
use crate::gpu::memory::allocation::Allocation;
use crate::gpu::memory::{Memory, Target, texture_usages};
use crate::plan::{Input, Plan, PlanPass, PlanResource, ResourceKind, Transfer};
use crate::render::{Part, Residency, TargetDescription, TargetShape};
use crate::source::{Code, Diagnostic, did_you_mean};

const OUTPUT: usize = 0;

pub(crate) struct Imports {
    imports: Vec<Import>,
    /// The linear target in which the plan encodes an sRGB output, if that only ever gets a copy of it.
    encoded: Option<Import>,
    /// The caller's output, while it lacks a usage that the plan needs. The plan then draws to a
    /// texture of ours, which is copied there.
    indirect_output: Option<Target>,
    present: Option<Fill>,
}

/// An imported resource, with the passes that bind it and those that attach it or take their counts or indices from it.
pub(crate) struct Import {
    resource: usize,
    pub readers: Vec<usize>,
    pub drawers: Vec<usize>,
}

impl Imports {
    pub fn new(plan: &Plan) -> Self {
        let passes =
            |uses: &dyn Fn(&PlanPass) -> bool| (0..plan.passes.len()).filter(|&it| uses(&plan.passes[it])).collect();
        let import = |resource| Import {
            resource,
            readers: passes(&|pass| {
                pass.binds(|input| matches!(input, Input::Resource(it) if it.resource == resource))
            }),
            drawers: passes(&|pass| pass.attaches(resource) || [pass.counts, pass.indices].contains(&Some(resource))),
        };
        let imported =
            (0..plan.resources.len()).filter(|&index| plan.resources[index].residency == Residency::Imported);
        let imports: Vec<_> = imported.map(import).collect();
        let is_only_copied_to = |it: &Import| it.resource == OUTPUT && it.readers.is_empty() && it.drawers.is_empty();
        let encoded = encoded_output(plan).filter(|_| imports.iter().any(is_only_copied_to)).map(import);
        Self { imports, encoded, indirect_output: None, present: None }
    }

    /// Takes a frame's textures and buffers, and calls `moved` with each import that now lives elsewhere.
    pub fn supply(
        &mut self,
        device: &Device,
        plan: &Plan,
        frame: &Frame<'_>,
        allocation: &mut Allocation,
        mut moved: impl FnMut(&Import),
    ) -> Result<(), Diagnostic> {
        self.check_names(plan, frame)?;
        let last_output = self.indirect_output.take();
        for import @ &Import { resource: index, .. } in &self.imports {
            let resource = &plan.resources[index];
            let ResourceKind::Target { description, .. } = &resource.kind else {
                if supply_buffer(device, resource, index, frame, allocation)? {
                    moved(import);
                }
                continue;
            };
            let format = texture_format(description.format);
            let named = || frame.imports.iter().find(|(name, _)| *name == resource.name).map(|(_, texture)| *texture);
            let mut texture = if index == OUTPUT { frame.output } else { named() };
            if let Some(given) = texture {
                let needed = texture_usages(resource.usages);
                let is_indirect = index == OUTPUT && !given.usage().contains(needed);
                let needed = if is_indirect { TextureUsages::RENDER_ATTACHMENT } else { needed };
                check(resource, description, frame.size, given, needed)?;
                if is_indirect {
                    let known = last_output.clone().filter(|target| target.texture == *given);
                    let new =
                        || check_view(device, resource, given, format).map(|()| Target::new(given.clone(), format));
                    self.indirect_output = Some(known.map_or_else(new, Ok)?);
                    texture = None;
                }
            }
            if let Some(encoded) = self.encoded.as_ref().filter(|_| index == OUTPUT) {
                // Where the two can be one texture, the copy between them falls away.
                let linear = format.remove_srgb_suffix();
                let storable =
                    texture.filter(|it| it.format() == linear && it.usage().contains(TextureUsages::STORAGE_BINDING));
                if supplied_texture(allocation, encoded.resource) != storable {
                    allocation.supply(
                        device,
                        encoded.resource,
                        storable.map(|it| Memory::of_texture(it.clone(), linear)),
                    )?;
                    moved(encoded);
                }
                if frame.output.is_none() {
                    let own = allocation.memory(encoded.resource).and_then(Memory::target).map(|it| it.texture.clone());
                    if supplied_texture(allocation, OUTPUT) != own.as_ref() {
                        allocation.supply(device, OUTPUT, own.map(|it| Memory::of_texture(it, format)))?;
                    }
                    continue;
                }
            }
            let current = allocation.memory(index).and_then(Memory::target).map(|target| &target.texture);
            let is_in_place =
                if allocation.is_supplied(index) { current == texture } else { texture.is_none() && current.is_some() };
            if !is_in_place {
                texture.map_or(Ok(()), |texture| check_view(device, resource, texture, format))?;
                allocation.supply(device, index, texture.map(|texture| Memory::of_texture(texture.clone(), format)))?;
                moved(import);
            }
        }
        Ok(())
    }

    /// A save may drop an import that the program goes on giving, so a name that matches none is
    /// refused only if it looks meant for one that the frame leaves out.
    fn check_names(&self, plan: &Plan, frame: &Frame<'_>) -> Result<(), Diagnostic> {
        let imports = || self.imports.iter().filter(|it| it.resource != OUTPUT).map(|it| &plan.resources[it.resource]);
        let textures = || frame.imports.iter().map(|(name, _)| (*name, true));
        let given = || textures().chain(frame.buffers.iter().map(|(name, _)| (*name, false)));
        for (name, is_texture) in given() {
            let message = match imports().find(|import| import.name == name) {
                Some(import) if import.kind.target().is_some() == is_texture => continue,
                Some(_) if is_texture => format!("the import \"{name}\" is a buffer, but the frame gives it a texture"),
                Some(_) => format!("the import \"{name}\" is a target, but the frame gives it a buffer"),
                None => {
                    let left_out = imports().map(|it| &it.name).filter(|it| given().all(|(name, _)| name != *it));
                    match did_you_mean(name, left_out) {
                        hint if hint.is_empty() => continue,
                        hint => format!("the technique has no import \"{name}\"{hint}"),
                    }
                }
            };
            return Err(Diagnostic::error(Code::Import, message));
        }
        Ok(())
    }

    /// Copies the output to the caller's texture, if the plan could not draw there.
    pub fn present(&mut self, device: &Device, encoder: &mut wgpu::CommandEncoder, allocation: &Allocation) {
        let (Some(output), Some(drawn)) = (&self.indirect_output, allocation.memory(OUTPUT).and_then(Memory::target))
        else {
            return;
        };
        let present = self.present.get_or_insert_with(|| {
            let source = drawn.binding(Part::default(), wgpu::TextureViewDimension::D2, TextureUsages::TEXTURE_BINDING);
            Fill::new(device, Filler::Copy { multisampled: false }, &source, output.format)
        });
        present.draw(encoder, "present", output.attachment(Part::default()).0);
    }
}

/// The transient target that is copied to the output, if it has its memory to itself and is only stored to.
fn encoded_output(plan: &Plan) -> Option<usize> {
    let from = plan.transfers().find_map(|transfer| match *transfer {
        Transfer::Copy { from, to: OUTPUT, .. } => Some(from),
        _ => None,
    })?;
    let source = &plan.resources[from];
    let is_alone = plan.resources.iter().filter(|it| it.allocation == source.allocation).count() == 1;
    let is_only_stored = texture_usages(source.usages) == TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
    (source.residency == Residency::Transient && is_alone && is_only_stored).then_some(from)
}

fn supplied_texture(allocation: &Allocation, resource: usize) -> Option<&wgpu::Texture> {
    let target = allocation.memory(resource).filter(|_| allocation.is_supplied(resource))?.target()?;
    Some(&target.texture)
}

/// Puts an imported buffer where a frame wants it, and says whether that moved it.
fn supply_buffer(
    device: &Device,
    resource: &PlanResource,
    index: usize,
    frame: &Frame<'_>,
    allocation: &mut Allocation,
) -> Result<bool, Diagnostic> {
    let given = frame.buffers.iter().find(|(name, _)| *name == resource.name).map(|(_, buffer)| *buffer);
    let current = allocation.memory(index).and_then(Memory::buffer);
    if current.is_some() && current.filter(|_| allocation.is_supplied(index)) == given {
        return Ok(false);
    }
    given.map_or(Ok(()), |given| check_buffer(resource, frame.size, given))?;
    allocation.supply(device, index, given.cloned().map(Memory::of_buffer))?;
    Ok(true)
}

fn check_buffer(resource: &PlanResource, viewport: [u32; 2], buffer: &wgpu::Buffer) -> Result<(), Diagnostic> {
    let (bytes, mut needed) = (resource.kind.storage().bytes(viewport), BufferUsages::empty());
    needed.set(BufferUsages::STORAGE, resource.usages.storage);
    needed.set(BufferUsages::INDIRECT, resource.usages.indirect);
    needed.set(BufferUsages::INDEX, resource.usages.indices);
    needed.set(BufferUsages::COPY_SRC, resource.usages.copy_source);
    let (found, wanted) = if !buffer.usage().contains(needed) {
        let names = (needed - buffer.usage()).iter_names().map(|(name, _)| name).collect::<Vec<_>>();
        ("lacks a usage".to_owned(), names.join(" and "))
    } else if buffer.size() < bytes {
        (format!("has {} bytes", buffer.size()), bytes.to_string())
    } else {
        return Ok(());
    };
    let message = format!("the buffer given for \"{}\" {found}, and the technique needs {wanted}", resource.name);
    Err(Diagnostic::error(Code::Import, message).at(resource.origin.clone()))
}

fn check(
    resource: &PlanResource,
    description: &TargetDescription,
    viewport: [u32; 2],
    texture: &wgpu::Texture,
    needed: TextureUsages,
) -> Result<(), Diagnostic> {
    let format = texture_format(description.format);
    let [width, height, layers] = description.extent(viewport, 0);
    let is_volume = matches!(description.shape, TargetShape::Volume(_));
    // Programs ask a texture for its size, so one that is only sampled may have any.
    let is_only_sampled = TextureUsages::TEXTURE_BINDING.contains(needed);
    let (found, wanted) = if ![format, format.remove_srgb_suffix()].contains(&texture.format()) {
        (format!("is {:?}", texture.format()), description.format.to_string())
    } else if !texture.usage().contains(needed) {
        let names = (needed - texture.usage()).iter_names().map(|(name, _)| name).collect::<Vec<_>>();
        ("lacks a usage".to_owned(), names.join(" and "))
    } else if !is_only_sampled && (texture.width(), texture.height()) != (width, height) {
        (format!("is {}x{}", texture.width(), texture.height()), format!("{width}x{height}"))
    } else if is_volume != (texture.dimension() == wgpu::TextureDimension::D3) {
        (format!("is {:?}", texture.dimension()), if is_volume { "D3" } else { "D2" }.to_owned())
    } else if texture.depth_or_array_layers() != layers {
        (format!("has {} layers", texture.depth_or_array_layers()), layers.to_string())
    } else if texture.mip_level_count() < description.mips {
        (format!("has {} mips", texture.mip_level_count()), description.mips.to_string())
    } else if texture.sample_count() != description.samples {
        (format!("has {} samples", texture.sample_count()), description.samples.to_string())
    } else {
        return Ok(());
    };
    let message = format!("the texture given for \"{}\" {found}, and the technique needs {wanted}", resource.name);
    Err(Diagnostic::error(Code::Import, message).at(resource.origin.clone()))
}

/// wgpu does not say which view formats a texture has, so this tries the one that is needed.
fn check_view(
    device: &Device,
    resource: &PlanResource,
    texture: &wgpu::Texture,
    format: wgpu::TextureFormat,
) -> Result<(), Diagnostic> {
    let usage = texture.usage() & (TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING);
    if texture.format() == format || usage.is_empty() {
        return Ok(());
    }
    let view = wgpu::TextureViewDescriptor { format: Some(format), usage: Some(usage), ..Default::default() };
    device.guard("a view", || drop(texture.create_view(&view))).map_err(|_| {
        let (name, given) = (&resource.name, texture.format());
        let message = format!("the texture given for \"{name}\" is {given:?}, and the technique needs {format:?}");
        let help = format!("make it in that format, or list {format:?} in its view_formats");
        device
            .lost()
            .unwrap_or_else(|| Diagnostic::error(Code::Import, message).with_help(help).at(resource.origin.clone()))
    })
}

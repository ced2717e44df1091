//! One real texture or buffer.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use wgpu::{BufferUsages, TextureUsages};

use crate::gpu::device::convert::texture_format;
use crate::gpu::device::{Device, convert, unique, utility};
use crate::plan::ResourceKind;
use crate::render::{Part, TargetDescription, TargetShape, Usages};

/// All that decides whether one piece of memory can stand in for another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum MemoryRequest {
    Texture(wgpu::TextureDescriptor<'static>),
    Buffer { size: u64, usage: BufferUsages },
}

impl MemoryRequest {
    pub fn new(device: &Device, kind: &ResourceKind, usages: Usages, viewport: [u32; 2]) -> Self {
        match kind {
            ResourceKind::Target { description, .. } => Self::Texture(texture(device, description, usages, viewport)),
            ResourceKind::Buffer { description, .. } => {
                let mut usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
                usage.set(BufferUsages::INDIRECT, usages.indirect);
                usage.set(BufferUsages::INDEX, usages.indices);
                Self::Buffer { size: description.bytes(viewport), usage }
            }
        }
    }

    /// Whether both hold the same contents, whatever they may be used for.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Texture(a), Self::Texture(b)) => *a == wgpu::TextureDescriptor { usage: a.usage, ..b.clone() },
            (Self::Buffer { size: a, .. }, Self::Buffer { size: b, .. }) => a == b,
            _ => false,
        }
    }
}

fn texture(
    device: &Device,
    target: &TargetDescription,
    usages: Usages,
    viewport: [u32; 2],
) -> wgpu::TextureDescriptor<'static> {
    let mut usage = texture_usages(usages);
    let is_volume = matches!(target.shape, TargetShape::Volume(_));
    // Without `CLEAR_TEXTURE`, and for samples, a clear is a draw, so the texture has to be drawable.
    if target.samples > 1 || !device.raw.features().contains(wgpu::Features::CLEAR_TEXTURE) {
        usage.set(TextureUsages::RENDER_ATTACHMENT, device.capabilities.formats[&target.format].render);
    }
    wgpu::TextureDescriptor {
        label: None,
        size: convert::extent(target.extent(viewport, 0)),
        mip_level_count: target.mips,
        sample_count: target.samples,
        dimension: if is_volume { wgpu::TextureDimension::D3 } else { wgpu::TextureDimension::D2 },
        format: texture_format(target.format),
        // A target whose size alone is read is still bound.
        usage: usage | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    }
}

pub(crate) fn texture_usages(usages: Usages) -> TextureUsages {
    let mut usage = TextureUsages::empty();
    usage.set(TextureUsages::TEXTURE_BINDING, usages.sampled);
    usage.set(TextureUsages::RENDER_ATTACHMENT, usages.attachment);
    usage.set(TextureUsages::STORAGE_BINDING, usages.storage);
    usage.set(TextureUsages::COPY_SRC, usages.copy_source);
    usage.set(TextureUsages::COPY_DST, usages.copy_destination);
    usage
}

#[derive(Clone)]
pub(crate) struct Memory {
    /// Identifies its contents. A copy that takes over from it after a reload has the same id.
    pub id: u64,
    pub object: Object,
    pub(super) _release: Option<Arc<Release>>,
}

/// Frees an object when it is dropped. A browser would otherwise keep it until its garbage collector next runs, and
/// that collector does not know how much of the GPU's memory an object holds.
pub(super) struct Release(Object);

impl Drop for Release {
    fn drop(&mut self) {
        match &self.0 {
            Object::Texture(target) => target.texture.destroy(),
            Object::Buffer(buffer) => buffer.destroy(),
        }
    }
}

#[derive(Clone)]
pub(crate) enum Object {
    Texture(Target),
    Buffer(wgpu::Buffer),
}

/// A texture, with the views that it is drawn to through.
#[derive(Clone)]
pub(crate) struct Target {
    pub texture: wgpu::Texture,
    /// The format of its views, which for a window's texture may be the sRGB twin of its own.
    pub format: wgpu::TextureFormat,
    /// By mip and then layer.
    attachments: Vec<OnceLock<wgpu::TextureView>>,
    /// The mips that `texture` is too small to have, each as a texture of one texel. A full chain that follows the
    /// viewport has them, so that its passes are the same at every size.
    pub tail: Vec<Target>,
}

impl Memory {
    pub fn new(device: &Device, label: &str, request: &MemoryRequest) -> Self {
        let object = match request {
            MemoryRequest::Texture(descriptor) => {
                let &wgpu::TextureDescriptor { size, dimension, format, mip_level_count: mips, .. } = descriptor;
                let create = |size, mip_level_count| {
                    let whole = wgpu::TextureDescriptor { label: Some(label), size, mip_level_count, ..*descriptor };
                    Target::new(device.create_texture(&whole), format)
                };
                let fitting = mips.min(size.max_mips(dimension));
                let tail = (fitting..mips).map(|mip| create(size.mip_level_size(mip, dimension), 1)).collect();
                Object::Texture(Target { tail, ..create(size, fitting) })
            }
            MemoryRequest::Buffer { size, usage } => Object::Buffer(device.create_buffer(label, *size, *usage)),
        };
        let release = cfg!(target_family = "wasm").then(|| Arc::new(Release(object.clone())));
        Self { id: unique(), object, _release: release }
    }

    pub fn of_texture(texture: wgpu::Texture, format: wgpu::TextureFormat) -> Self {
        Self { id: unique(), object: Object::Texture(Target::new(texture, format)), _release: None }
    }

    pub fn of_buffer(buffer: wgpu::Buffer) -> Self {
        Self { id: unique(), object: Object::Buffer(buffer), _release: None }
    }

    pub fn target(&self) -> Option<&Target> {
        match &self.object {
            Object::Texture(target) => Some(target),
            Object::Buffer(_) => None,
        }
    }

    pub fn buffer(&self) -> Option<&wgpu::Buffer> {
        match &self.object {
            Object::Buffer(buffer) => Some(buffer),
            Object::Texture(_) => None,
        }
    }
}

impl Target {
    pub fn new(texture: wgpu::Texture, format: wgpu::TextureFormat) -> Self {
        let attachments = vec![OnceLock::new(); (texture.mip_level_count() * texture.depth_or_array_layers()) as usize];
        Self { texture, format, attachments, tail: Vec::new() }
    }

    /// The target that holds a part, which is this one unless the part is in the tail, and the part within that.
    pub fn holder(&self, part: Part) -> (&Self, Part) {
        let position = part.mip.and_then(|mip| mip.checked_sub(self.texture.mip_level_count()));
        match position.and_then(|position| self.tail.get(position as usize)) {
            Some(holder) => (holder, Part { mip: Some(0), ..part }),
            None => (self, part),
        }
    }

    /// The holders of all of a part: one if it names a mip, and otherwise this one and its tail.
    pub fn holders(&self, part: Part) -> impl Iterator<Item = (&Self, Part)> {
        let tail = self.tail.iter().filter(move |_| part.mip.is_none());
        std::iter::once(self.holder(part)).chain(tail.map(move |holder| (holder, part)))
    }

    pub fn is_volume(&self) -> bool {
        self.texture.dimension() == wgpu::TextureDimension::D3
    }

    pub fn mips(&self, part: Part) -> Range<u32> {
        part.mip.map_or(0..self.texture.mip_level_count(), |mip| mip..mip + 1)
    }

    /// The layers of a part, or its slices in one mip of a volume.
    pub fn layers(&self, part: Part, mip: u32) -> Range<u32> {
        part.layer.map_or(0..self.extent(mip).depth_or_array_layers, |layer| layer..layer + 1)
    }

    pub fn extent(&self, mip: u32) -> wgpu::Extent3d {
        self.texture.size().mip_level_size(mip, self.texture.dimension())
    }

    /// The view that draws to one mip of one layer, and for a volume the slice of it.
    pub fn attachment(&self, part: Part) -> (&wgpu::TextureView, Option<u32>) {
        let (holder, part) = self.holder(part);
        holder.own_attachment(part)
    }

    fn own_attachment(&self, part: Part) -> (&wgpu::TextureView, Option<u32>) {
        let (mip, layer) = (part.mip.unwrap_or(0), part.layer.unwrap_or(0));
        let (layer, slice) = if self.is_volume() { (0, Some(layer)) } else { (layer, None) };
        let view = self.attachments[(mip * self.texture.depth_or_array_layers() + layer) as usize].get_or_init(|| {
            self.texture.create_view(&wgpu::TextureViewDescriptor {
                format: Some(self.format),
                dimension: Some(if slice.is_some() {
                    wgpu::TextureViewDimension::D3
                } else {
                    wgpu::TextureViewDimension::D2
                }),
                usage: Some(TextureUsages::RENDER_ATTACHMENT),
                ..utility::flat_view(mip, layer)
            })
        });
        (view, slice)
    }

    /// A view of a part for a binding with this usage.
    pub fn binding(
        &self,
        part: Part,
        dimension: wgpu::TextureViewDimension,
        usage: TextureUsages,
    ) -> wgpu::TextureView {
        let is_depth = self.format.has_depth_aspect();
        let (holder, part) = self.holder(part);
        let layer = part.layer.filter(|_| !self.is_volume());
        holder.texture.create_view(&wgpu::TextureViewDescriptor {
            label: None,
            format: (!is_depth).then_some(self.format),
            dimension: Some(dimension),
            usage: Some(usage),
            aspect: if is_depth { wgpu::TextureAspect::DepthOnly } else { wgpu::TextureAspect::All },
            base_mip_level: part.mip.unwrap_or(0),
            mip_level_count: (part.mip.is_some() || usage == TextureUsages::STORAGE_BINDING).then_some(1),
            base_array_layer: layer.unwrap_or(0),
            array_layer_count: layer.map(|_| 1),
        })
    }
}

/// An amount of memory, as messages print it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Bytes(pub u64);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter().find(|(shift, _)| self.0 >> shift > 0) {
            Some((shift, unit)) => {
                write!(f, "{} {unit}", (self.0 as f64 / f64::from(1 << shift) * 100.0).round() / 100.0)
            }
            None => write!(f, "{} bytes", self.0),
        }
    }
}

//! Several images as the layers of one texture, so that one binding serves them all.
//!
//! The layers are as wide as the widest image and as tall as the tallest. A smaller image is repeated to fill its
//! layer, which keeps its texels and its mips as they are if the sides differ by powers of two. Otherwise each copy is
//! also stretched, to less than twice its size.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use wgpu::TextureUsages;

use super::images::{Alpha, GpuImage, ImageCache, WHITE};
use crate::gpu::device::convert::{self, SamplerState, texture_format};
use crate::gpu::device::utility::{self, Fill};
use crate::gpu::device::{Device, lock};
use crate::render::TargetFormat;
use crate::scene::{Image, Texture};
use crate::shader::{Filter, Sampler, Wrap};
use crate::source::Diagnostic;

/// The layers are halved until they take no more than this in all.
const MOST_BYTES: u64 = 512 << 20;

/// What decides a layer's texels: the address of its image, and how that is magnified and wrapped.
type LayerKey = (usize, Filter, [Wrap; 2]);

pub(super) type StackCache = Mutex<HashMap<Vec<LayerKey>, Weak<GpuImage>>>;

/// The textures of one array. Those that would make the same layer share it.
pub(crate) struct Stack<'a>(Vec<&'a Texture>);

fn layer_key(texture: &Texture) -> LayerKey {
    (Arc::as_ptr(&texture.image).addr(), texture.magnify, texture.wrap)
}

impl<'a> Stack<'a> {
    pub fn new(textures: impl Iterator<Item = &'a Texture>) -> Self {
        let mut stack = Self(Vec::new());
        for texture in textures {
            if stack.layer_of(texture).is_none() {
                stack.0.push(texture);
            }
        }
        stack
    }

    pub fn layer_of(&self, texture: &Texture) -> Option<usize> {
        self.0.iter().position(|layer| layer_key(layer) == layer_key(texture))
    }

    /// How many copies of a texture's image its layer holds, across and down.
    pub fn copies(&self, texture: &Texture) -> [u32; 2] {
        let (layer, image) = (self.size(), texture.image.size);
        [0, 1].map(|axis| 1 << (layer[axis] / image[axis].max(1)).clamp(1, 1 << 15).ilog2())
    }

    pub fn images(&self) -> Vec<&'a Arc<Image>> {
        self.0.iter().map(|layer| &layer.image).collect()
    }

    /// Stacks with equal keys share a texture.
    pub fn key(&self) -> Vec<LayerKey> {
        self.0.iter().map(|layer| layer_key(layer)).collect()
    }

    /// The GPU memory that it takes beyond its images. A lone image is its own array.
    pub fn bytes(&self) -> u64 {
        if self.0.len() < 2 { 0 } else { self.bytes_at(self.size()) }
    }

    fn bytes_at(&self, [width, height]: [u32; 2]) -> u64 {
        let texels = u64::from(width) * u64::from(height);
        texels.saturating_mul(self.0.len() as u64 * u64::from(self.format().bytes()) * 4) / 3
    }

    fn size(&self) -> [u32; 2] {
        let mut size = [0, 1].map(|axis| self.0.iter().map(|layer| layer.image.size[axis]).fold(1, u32::max));
        while self.bytes_at(size) > MOST_BYTES {
            size = size.map(|side| side.div_ceil(2));
        }
        size
    }

    fn format(&self) -> TargetFormat {
        let is_shared = |format: &TargetFormat| self.0.iter().all(|layer| layer.image.format == *format);
        let small = [TargetFormat::Rgba8Unorm, TargetFormat::Rgba8UnormSrgb];
        small.into_iter().find(is_shared).unwrap_or(TargetFormat::Rgba16Float)
    }

    /// Its texture, to be viewed as an array. Filling it submits work, so only the thread that draws may call this.
    pub fn upload(&self, device: &Device, cache: &ImageCache) -> Result<Arc<GpuImage>, Diagnostic> {
        if self.0.len() < 2 {
            return cache.get(device, self.0.first().map_or(&*WHITE, |layer| &layer.image), Alpha::Data);
        }
        if let Some(known) = lock(&cache.stacks).get(&self.key()).and_then(Weak::upgrade) {
            return Ok(known);
        }
        let sources = self.0.iter().map(|layer| cache.get(device, &layer.image, Alpha::Data));
        let sources = sources.collect::<Result<Vec<_>, _>>()?;
        let texture = self.create(device);
        for (layer, (source, used)) in (0..).zip(sources.iter().zip(&self.0)) {
            stretch(device, source, used, self.copies(used), &texture, layer, 0)?;
        }
        let stacked = Arc::new(GpuImage::of_layers(texture, self.images()));
        let mut stacks = lock(&cache.stacks);
        stacks.retain(|_, stack| stack.strong_count() > 0);
        stacks.insert(self.key(), Arc::downgrade(&stacked));
        Ok(stacked)
    }

    fn create(&self, device: &Device) -> wgpu::Texture {
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT;
        let [width, height] = self.size();
        let mut descriptor = utility::flat_texture("maps", [1, 1], texture_format(self.format()), usage);
        descriptor.size = convert::extent([width, height, self.0.len() as u32]);
        descriptor.mip_level_count = descriptor.size.max_mips(wgpu::TextureDimension::D2);
        device.create_texture(&descriptor)
    }
}

/// Stretches a grid of copies of an image over one layer of an array, in each mip from `first_mip` on, as `used`
/// magnifies and wraps it. An array of one channel gets the image's alpha.
pub(crate) fn stretch(
    device: &Device,
    image: &GpuImage,
    used: &Texture,
    copies: [u32; 2],
    array: &wgpu::Texture,
    layer: u32,
    first_mip: u32,
) -> Result<(), Diagnostic> {
    let source = image.view(device, wgpu::TextureViewDimension::D2)?;
    let [across, down] = used.wrap;
    let base = Sampler { filter: used.magnify, wrap: [across, down, down], ..Sampler::default() };
    let sampler = SamplerState { base, minify: Filter::Linear, mip: Some(Filter::Linear) };
    let fill = Fill::stretching(device, &source, sampler, copies, array.format());
    device.run("the scene's maps", |encoder| {
        for mip in first_mip..array.mip_level_count() {
            fill.draw(encoder, "maps", &array.create_view(&utility::flat_view(mip, layer)));
        }
    })
}

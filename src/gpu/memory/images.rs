//! Images as textures with mips, uploaded once for each `Arc`.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock, Mutex, Weak};

use half::f16;
use wgpu::TextureUsages;

use super::Bytes;
use super::stacks::StackCache;
use crate::gpu::device::convert::texture_format;
use crate::gpu::device::utility::{Fill, Filler};
use crate::gpu::device::{Device, lock, unique, utility};
use crate::render::TargetFormat;
use crate::scene::Image;
use crate::source::{Code, Diagnostic};

pub(crate) static WHITE: LazyLock<Arc<Image>> = LazyLock::new(|| square("white", 1, |_, _| [255; 4]));
pub(crate) static FLAT_NORMAL: LazyLock<Arc<Image>> = LazyLock::new(|| square("flat", 1, |_, _| [128, 128, 255, 255]));
pub(crate) static CHECKER: LazyLock<Arc<Image>> = LazyLock::new(|| {
    square("checker", 256, |x, y| if (x / 32 + y / 32) % 2 == 0 { [204, 204, 204, 255] } else { [51, 51, 51, 255] })
});

fn square(name: &str, side: u32, texel: fn(u32, u32) -> [u8; 4]) -> Arc<Image> {
    let bytes = (0..side * side).flat_map(|index| texel(index % side, index / side)).collect();
    Arc::new(Image { name: name.to_owned(), size: [side; 2], format: TargetFormat::Rgba8Unorm, bytes })
}

/// What an image's alpha means, which decides how its mips are made.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Alpha {
    /// It is a channel like the others, or the colours are already multiplied by it.
    Data,
    /// It says how much of a texel shows, so the colour of a texel that does not show must not count.
    Coverage,
}

/// Textures by the address of their image. A texture keeps its image alive, so no other image can get that address.
#[derive(Default)]
pub(crate) struct ImageCache {
    images: Mutex<HashMap<(usize, Alpha), Weak<GpuImage>>>,
    pub(super) stacks: StackCache,
}

pub(crate) struct GpuImage {
    pub id: u64,
    pub source: Arc<Image>,
    /// For an array, the images of the layers after the first, which it has to keep alive too.
    _further_sources: Vec<Arc<Image>>,
    texture: wgpu::Texture,
    alpha: Alpha,
    /// Mips are made at the first use. Making them submits work, and only the thread that draws may submit.
    has_mips: Mutex<bool>,
}

impl ImageCache {
    pub(crate) fn get(&self, device: &Device, image: &Arc<Image>, alpha: Alpha) -> Result<Arc<GpuImage>, Diagnostic> {
        let key = (Arc::as_ptr(image).addr(), alpha);
        if let Some(uploaded) = lock(&self.images).get(&key).and_then(Weak::upgrade) {
            return Ok(uploaded);
        }
        check_image(device, image)?;
        let texture =
            device.guard(format_args!("image \"{}\"", image.name), || upload(device, &filterable(device, image)))?;
        let has_mips = Mutex::new(texture.mip_level_count() == 1);
        let (id, source) = (unique(), Arc::clone(image));
        let uploaded = Arc::new(GpuImage { id, source, _further_sources: Vec::new(), texture, alpha, has_mips });
        let mut cache = lock(&self.images);
        cache.retain(|_, image| image.strong_count() > 0);
        cache.insert(key, Arc::downgrade(&uploaded));
        Ok(uploaded)
    }
}

/// Refuses images that are over the memory limit by themselves, before any is uploaded.
pub(crate) fn check_image_memory<'a>(
    device: &Device,
    images: impl IntoIterator<Item = &'a Arc<Image>>,
) -> Result<(), Diagnostic> {
    let (bytes, limit) = (Bytes(image_bytes(images)), Bytes(device.memory_limit()));
    if bytes > limit {
        return Err(Diagnostic::error(
            Code::DeviceLimit,
            format!("the images need {bytes} of GPU memory, and the limit is {limit}"),
        ));
    }
    Ok(())
}

fn check_image(device: &Device, image: &Image) -> Result<(), Diagnostic> {
    let Image { name, size: [width, height], format, bytes } = image;
    let limit = device.capabilities.texture_size;
    let expected = u128::from(*width) * u128::from(*height) * u128::from(format.bytes());
    let support = &device.capabilities.formats[format];
    let fault = if *width.max(height) > limit {
        format!("is {width}x{height}, and this device's limit is {limit} on a side")
    } else if expected == 0 || bytes.len() as u128 != expected {
        format!("has {} bytes, which do not make {width}x{height} pixels of {format}", bytes.len())
    } else if !(support.render && (support.filter || *format == TargetFormat::Rgba32Float)) {
        format!("is {format}, which this device cannot make mips of")
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(Code::Image, format!("image \"{name}\" {fault}")))
}

/// Whether an image has to be rounded to half floats, since the device cannot filter it as it is.
pub(crate) fn needs_halving(device: &Device, image: &Image) -> bool {
    image.format == TargetFormat::Rgba32Float && !device.capabilities.format(image.format).filter
}

fn filterable<'a>(device: &Device, image: &'a Image) -> Cow<'a, Image> {
    if !needs_halving(device, image) {
        return Cow::Borrowed(image);
    }
    let largest = f16::MAX.to_f32();
    let numbers = image.bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
    let bytes = numbers.flat_map(|number| f16::from_f32(number.clamp(-largest, largest)).to_le_bytes()).collect();
    Cow::Owned(Image { name: image.name.clone(), size: image.size, format: TargetFormat::Rgba16Float, bytes })
}

fn upload(device: &Device, image: &Image) -> wgpu::Texture {
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST | TextureUsages::RENDER_ATTACHMENT;
    let mut descriptor = utility::flat_texture(&image.name, image.size, texture_format(image.format), usage);
    descriptor.mip_level_count = descriptor.size.max_mips(wgpu::TextureDimension::D2);
    let texture = device.create_texture(&descriptor);
    let bytes_per_row = Some(image.size[0] * image.format.bytes());
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
    device.queue.write_texture(texture.as_image_copy(), &image.bytes, layout, descriptor.size);
    device.count().bytes_uploaded += image.bytes.len() as u64;
    texture
}

/// The GPU memory of some images with their mips, counting each `Arc` once.
pub(crate) fn image_bytes<'a>(images: impl IntoIterator<Item = &'a Arc<Image>>) -> u64 {
    let mut seen = HashSet::new();
    let distinct = images.into_iter().filter(|image| seen.insert(Arc::as_ptr(image)));
    distinct.map(|image| image.bytes.len() as u64 * 4 / 3).sum()
}

impl GpuImage {
    /// An array whose mips have all been filled, from one image or more.
    pub(super) fn of_layers(texture: wgpu::Texture, images: Vec<&Arc<Image>>) -> Self {
        let (source, _further_sources) = (images[0].clone(), images[1..].iter().copied().cloned().collect());
        Self { id: unique(), source, _further_sources, texture, alpha: Alpha::Data, has_mips: Mutex::new(true) }
    }

    /// A view of all its mips, which the first call makes and submits.
    pub fn view(
        &self,
        device: &Device,
        dimension: wgpu::TextureViewDimension,
    ) -> Result<wgpu::TextureView, Diagnostic> {
        let mut has_mips = lock(&self.has_mips);
        if !*has_mips {
            device.run(&format!("the mips of \"{}\"", self.source.name), |encoder| self.make_mips(device, encoder))?;
            *has_mips = true;
        }
        Ok(self.texture.create_view(&wgpu::TextureViewDescriptor { dimension: Some(dimension), ..Default::default() }))
    }

    /// Views of an sRGB texture decode and encode, so texels are averaged as light.
    fn make_mips(&self, device: &Device, encoder: &mut wgpu::CommandEncoder) {
        let view = |mip| self.texture.create_view(&utility::flat_view(mip, 0));
        for above in 0..self.texture.mip_level_count() - 1 {
            let is_even = self.source.size.iter().map(|side| side >> above).all(|side| side % 2 == 0 || side == 1);
            let filler = match self.alpha {
                Alpha::Coverage => Filler::HalveByAlpha,
                Alpha::Data if is_even => Filler::HalveEven,
                Alpha::Data => Filler::HalveOdd,
            };
            Fill::new(device, filler, &view(above), self.texture.format()).draw(encoder, "mip", &view(above + 1));
        }
    }
}

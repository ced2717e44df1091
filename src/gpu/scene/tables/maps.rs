//! The materials' images as the layers of texture arrays, so that a shader can choose among them.
//!
//! All layers of an array have one size. A smaller image is not enlarged to it: it starts at the mip that has its own
//! size, so it keeps its texels and its filtering.

use std::collections::HashMap;
use std::sync::Arc;

use wgpu::TextureUsages;

use super::store::Store;
use crate::gpu::device::convert::texture_format;
use crate::gpu::device::{Device, convert, utility};
use crate::gpu::memory::images::{Alpha, ImageCache};
use crate::gpu::memory::stacks::stretch;
use crate::gpu::scene::materials::wrap_modes;
use crate::plan::MaterialMap;
use crate::plan::scene::{MapArray, SceneTable};
use crate::scene::{AlphaMode, Material, Texture};
use crate::shader::Filter;
use crate::source::{Code, Diagnostic};

const LARGEST_SIDE: u32 = 2048;
/// The side is halved until an array takes no more than this.
const MOST_BYTES: u64 = 256 << 20;

/// What one array holds.
pub(super) struct Layers {
    array: MapArray,
    /// The first texture that uses each image.
    layers: Vec<(Texture, Alpha)>,
    positions: HashMap<(usize, Alpha), usize>,
    side: u32,
}

fn array_of(map: MaterialMap) -> MapArray {
    match (map.extension(), map.is_srgb()) {
        (None, true) => MapArray::Colors,
        (None, false) => MapArray::Data,
        (Some(_), true) => MapArray::ExtensionColors,
        (Some(_), false) => MapArray::ExtensionData,
    }
}

/// A material's map, if it has one that belongs in an array, and what its alpha means.
fn member(material: &Material, map: MaterialMap, array: MapArray) -> Option<(&Texture, Alpha)> {
    let belongs = match array {
        MapArray::Masks => map == MaterialMap::BaseColor && matches!(material.alpha, AlphaMode::Mask(_)),
        _ => array == array_of(map),
    };
    let has_coverage = map == MaterialMap::BaseColor && material.alpha != AlphaMode::Opaque;
    Some((belongs.then(|| material.texture(map))??, if has_coverage { Alpha::Coverage } else { Alpha::Data }))
}

fn key((texture, alpha): (&Texture, Alpha)) -> (usize, Alpha) {
    (Arc::as_ptr(&texture.image).addr(), alpha)
}

/// The side of the least mip that has room for an image.
fn own_side(texture: &Texture) -> u32 {
    let [width, height] = texture.image.size;
    width.max(height).min(1 << 30).next_power_of_two()
}

impl Layers {
    pub fn of(materials: &[Material], array: MapArray) -> Self {
        let may_belong = |&map: &MaterialMap| array == array_of(map) || map == MaterialMap::BaseColor;
        let maps: Vec<_> = MaterialMap::ALL.iter().copied().filter(may_belong).collect();
        let mut all = Self { array, layers: Vec::new(), positions: HashMap::new(), side: 1 };
        for material in materials {
            for (texture, alpha) in maps.iter().filter_map(|&map| member(material, map, array)) {
                all.positions.entry(key((texture, alpha))).or_insert_with(|| {
                    all.layers.push((texture.clone(), alpha));
                    all.layers.len() - 1
                });
                all.side = all.side.max(own_side(texture)).min(LARGEST_SIDE);
            }
        }
        while all.side > 1 && all.bytes() > MOST_BYTES {
            all.side /= 2;
        }
        all
    }

    pub fn bytes(&self) -> u64 {
        let texel = SceneTable::Maps(self.array).format().bytes();
        self.layers.len() as u64 * u64::from(self.side * self.side * texel) * 4 / 3
    }

    pub fn is_same(&self, other: &Self) -> bool {
        let state = |(texture, _): &(Texture, Alpha)| (texture.wrap, texture.magnify);
        self.positions == other.positions && self.layers.iter().map(state).eq(other.layers.iter().map(state))
    }

    /// The mip that has an image's own size. It is negative for an image that had to be shrunk.
    fn own_mip(&self, texture: &Texture) -> i32 {
        self.side.ilog2() as i32 - own_side(texture).ilog2() as i32
    }

    /// A map's layer and its own mip. A missing map has layer -1.
    fn place(&self, material: &Material, map: MaterialMap) -> [f32; 2] {
        let place = |found: (&Texture, Alpha)| [self.positions[&key(found)] as f32, self.own_mip(found.0) as f32];
        member(material, map, self.array).map_or([-1.0, 0.0], place)
    }

    /// With `enlarges`, an image also fills the mips that are larger than itself, which no shader samples.
    pub fn fill(
        &self,
        device: &Device,
        images: &ImageCache,
        store: &mut Store,
        enlarges: bool,
    ) -> Result<(), Diagnostic> {
        let (count, limit) = (self.layers.len(), device.capabilities.layers);
        if count > limit as usize {
            let message =
                format!("\"{}\" needs {count} layers for this scene, and this device's limit is {limit}", store.name);
            return Err(Diagnostic::error(Code::DeviceLimit, message));
        }
        let format = texture_format(SceneTable::Maps(self.array).format());
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let descriptor = wgpu::TextureDescriptor {
            size: convert::extent([self.side, self.side, count.max(1) as u32]),
            mip_level_count: self.side.ilog2() + 1,
            ..utility::flat_texture("", [1, 1], format, usage)
        };
        let array = store.texture(device, descriptor)?;
        for (layer, (texture, alpha)) in (0..).zip(&self.layers) {
            let image = images.get(device, &texture.image, *alpha)?;
            let first_mip = if enlarges { 0 } else { self.own_mip(texture).max(0) as u32 };
            stretch(device, &image, texture, [1, 1], array, layer, first_mip)?;
        }
        Ok(())
    }
}

/// Where every map of some materials lies, as their table says it.
pub(super) struct Places([Layers; 5]);

impl Places {
    pub fn of(materials: &[Material]) -> Self {
        use MapArray::{Colors, Data, ExtensionColors, ExtensionData, Masks};
        // In the order of the enum, which indexes them.
        Self([Colors, Data, Masks, ExtensionColors, ExtensionData].map(|array| Layers::of(materials, array)))
    }

    fn layers(&self, array: MapArray) -> &Layers {
        &self.0[array as usize]
    }

    pub fn place(&self, material: &Material, map: MaterialMap) -> [f32; 4] {
        let [layer, mip] = self.layers(array_of(map)).place(material, map);
        let [across, down] = material.texture(map).map_or([0.0; 2], wrap_modes);
        [layer, mip, across, down]
    }

    pub fn size(&self, material: &Material, map: MaterialMap) -> [f32; 3] {
        let Some(texture) = material.texture(map) else { return [1.0, 1.0, 0.0] };
        let [width, height] = texture.image.size.map(|side| side.clamp(1, self.layers(array_of(map)).side) as f32);
        [width, height, f32::from(texture.magnify == Filter::Nearest)]
    }

    pub fn mask_place(&self, material: &Material) -> [f32; 2] {
        self.layers(MapArray::Masks).place(material, MaterialMap::BaseColor)
    }
}

//! What a plan's mesh passes read of any scene. Nothing else is uploaded.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::materials;
use super::materials::{MaterialInput, MaterialNeed};
use crate::gpu::device::{Device, lock};
use crate::gpu::memory::images::{Alpha, GpuImage, ImageCache, check_image_memory};
use crate::gpu::pipeline::{Coverage, Program, StreamKey};
use crate::plan::DrawSet;
use crate::scene::{Image, Material, Scene};
use crate::shader::wgsl::{BindGroup, WgslModule};
use crate::source::Diagnostic;

#[derive(Default)]
pub(crate) struct SceneNeeds {
    pub(super) draws: bool,
    pub(super) streams: Vec<StreamKey>,
    pub(super) materials: Vec<MaterialNeed>,
    /// The images of the scene that the plan was prepared for, held until a renderer holds them.
    preloaded: Mutex<Vec<Arc<GpuImage>>>,
}

/// What one shader reads, as positions in the [`SceneNeeds`].
#[derive(Default)]
pub(crate) struct ShaderNeeds {
    /// One for each vertex input, in order.
    pub(super) streams: Vec<usize>,
    pub(super) material: Option<usize>,
    reads_objects: bool,
}

impl ShaderNeeds {
    /// The vertex buffer that lists the objects, if it reads them.
    pub(super) fn instance_slot(&self) -> Option<u32> {
        self.reads_objects.then_some(self.streams.len() as u32)
    }
}

impl SceneNeeds {
    /// Adds one of the two shaders of a pass that draws `set`.
    pub fn add(&mut self, module: &WgslModule, program: &Program, set: DrawSet, shader: usize) -> ShaderNeeds {
        self.draws = true;
        let stream = |key| position_or_push(&mut self.streams, key, |known, key| known == key);
        let streams = module.attributes.iter().map(StreamKey::of).map(stream).collect();
        let material = program.groups[BindGroup::Material as usize].clone().map(|layout| {
            let need = MaterialNeed { inputs: materials::inputs(module), layout, coverages: Vec::new() };
            let position = position_or_push(&mut self.materials, need, |known, need| known.inputs == need.inputs);
            let drawn = Coverage::ALL.into_iter().filter(|coverage| coverage.is_in(set) && coverage.shader() == shader);
            self.materials[position].coverages.extend(drawn);
            position
        });
        ShaderNeeds { streams, material, reads_objects: module.object_location.is_some() }
    }

    /// Uploads a scene's images now, so that the thread that draws does not have to.
    pub fn preload(&self, device: &Device, cache: &ImageCache, scene: &Scene) -> Result<(), Diagnostic> {
        check_image_memory(device, self.images(&scene.materials))?;
        let uploads = self.sampled(&scene.materials).map(|(image, alpha)| cache.get(device, image, alpha));
        *lock(&self.preloaded) = uploads.collect::<Result<_, _>>()?;
        Ok(())
    }

    /// Lets the preloaded images go when the scene does, even if the plan lives on.
    pub(super) fn release_preloaded(&self) {
        lock(&self.preloaded).clear();
    }

    /// The images that the plan samples, some more than once.
    pub fn images<'a>(&'a self, materials: &'a [Material]) -> impl Iterator<Item = &'a Arc<Image>> {
        self.sampled(materials).map(|(image, _)| image)
    }

    /// The GPU memory of the arrays that some of those images are copied into.
    pub(super) fn stack_bytes(&self, materials: &[Material]) -> u64 {
        let stacks = self.bound(materials).filter_map(|(input, material)| input.stack(material));
        stacks.map(|stack| (stack.key(), stack.bytes())).collect::<HashMap<_, _>>().into_values().sum()
    }

    fn sampled<'a>(&'a self, materials: &'a [Material]) -> impl Iterator<Item = (&'a Arc<Image>, Alpha)> {
        self.bound(materials).flat_map(|(input, material)| {
            let layers = input.stack(material).map(|stack| stack.images()).unwrap_or_default();
            input.image(material).into_iter().chain(layers.into_iter().map(|image| (image, Alpha::Data)))
        })
    }

    /// Each binding, with each material that fills it.
    fn bound<'a>(&'a self, materials: &'a [Material]) -> impl Iterator<Item = (&'a MaterialInput, &'a Material)> {
        self.materials.iter().flat_map(move |need| {
            let drawn = materials.iter().filter(|material| need.draws(material));
            drawn.flat_map(|material| need.inputs.iter().map(move |(_, input)| (input, material)))
        })
    }
}

fn position_or_push<T>(items: &mut Vec<T>, item: T, is_same: impl Fn(&T, &T) -> bool) -> usize {
    items.iter().position(|known| is_same(known, &item)).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}

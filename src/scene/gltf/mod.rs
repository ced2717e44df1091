//! Reads glTF 2.0.
//!
//! The `gltf` crate gives the JSON its types. Every index, offset and count in it is checked here, where it
//! is used: that crate's own readers trust them, and know neither quantized nor compressed data.
//!
//! A model is refused if the positions, indices or hierarchy of what it shows are damaged, or if it passes a limit.
//! Any other damaged part is left out, with a warning.

mod accessor;
mod animations;
mod anonymous;
mod cameras;
mod container;
mod document;
mod draco;
mod faults;
mod file;
mod geometry;
mod instances;
mod lights;
mod materials;
mod meshopt;
mod nodes;
mod objects;
mod pointers;
mod shapes;
mod store;
mod textures;
mod uri;
mod variants;
mod vertices;

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rayon::prelude::*;

pub(crate) use self::anonymous::without_paths;
use self::document::Document;
use self::faults::{Result, Warnings, inside};
use self::file::File;
pub(super) use self::materials::MaterialProperty;
use self::nodes::Hierarchy;
use self::shapes::Drawing;
pub(crate) use self::store::Pack;
use self::store::Store;
use self::uri::Neighborhood;
use super::files::read_file;
use super::rig::Rig;
use super::{Model, Scene};
use crate::source::{Diagnostic, ReadScope};

/// How far a load has come, in images and meshes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// How many are ready.
    pub done: usize,
    /// How many there are.
    pub total: usize,
}

/// [`Model::load`] with limits, progress, and a list of the files involved.
#[derive(Clone, Copy)]
#[must_use]
pub struct ModelLoader<'a> {
    max_image_size: u32,
    max_bytes: u64,
    allow_read: &'a [PathBuf],
    report: &'a (dyn Fn(Progress) + Sync),
}

impl Default for ModelLoader<'_> {
    fn default() -> Self {
        Self { max_image_size: 16384, max_bytes: 8 << 30, allow_read: &[], report: &|_| {} }
    }
}

impl<'a> ModelLoader<'a> {
    /// A loader of images up to 16384 pixels a side, and 8 GiB in all.
    pub fn new() -> Self {
        Self::default()
    }

    /// Refuses a model with an image that is wider or taller than this.
    pub fn max_image_size(self, pixels: u32) -> Self {
        Self { max_image_size: pixels, ..self }
    }

    /// Refuses a model that decodes to more than this.
    pub fn max_bytes(self, bytes: u64) -> Self {
        Self { max_bytes: bytes, ..self }
    }

    /// Lets a model read from these folders too, outside its own project.
    pub fn allow_read(self, folders: &'a [PathBuf]) -> Self {
        Self { allow_read: folders, ..self }
    }

    /// Calls `report` as the load advances, one call at a time, from any thread.
    pub fn on_progress(self, report: &'a (dyn Fn(Progress) + Sync)) -> Self {
        Self { report, ..self }
    }

    /// Reads a `.gltf` or `.glb` file. Whether or not that works, `paths` gains every file read or missed.
    pub fn load(&self, path: &Path, paths: &mut Vec<PathBuf>) -> Result<Model, Diagnostic> {
        let store = Store::disk(Neighborhood::of(path, self.allow_read), false);
        self.load_from_disk(path, store, paths).map(|(model, _)| model)
    }

    /// Like [`Self::load`], and it keeps the files, so that [`Self::unpack`] gives the same model with no disk. With
    /// a `scope`, the model may read only within that.
    pub(crate) fn pack(
        &self,
        path: &Path,
        scope: Option<&ReadScope>,
        paths: &mut Vec<PathBuf>,
    ) -> Result<(Model, Pack), Diagnostic> {
        let neighborhood = match scope {
            Some(scope) => Neighborhood::within(path, scope),
            None => Neighborhood::of(path, self.allow_read),
        };
        self.load_from_disk(path, Store::disk(neighborhood, true), paths)
    }

    /// Reads a model from its pack. Messages call it `name`.
    pub(crate) fn unpack(&self, name: &str, pack: &Pack) -> Result<Model, Diagnostic> {
        self.decode(name, store::packed(pack, "")?, &Store::Packed(pack))
    }

    fn load_from_disk(&self, path: &Path, store: Store, paths: &mut Vec<PathBuf>) -> Result<(Model, Pack), Diagnostic> {
        paths.push(path.to_owned());
        let bytes = read_file(path)?;
        let model = self.decode(&path.display().to_string(), &bytes, &store);
        let (others, pack) = store.finish(bytes);
        paths.extend(others);
        Ok((model?, pack))
    }

    fn decode(&self, name: &str, bytes: &[u8], store: &Store) -> Result<Model, Diagnostic> {
        let named = |fault| inside(name, fault);
        let warnings = Warnings::default();
        let (json, binary) = container::parse(bytes).map_err(named)?;
        let ignored_extensions = container::ignored_extensions(&json);
        let document = Document::read(json, &warnings).map_err(named)?;
        let file = File::new(&document, binary, store, &warnings, self.max_bytes);
        let (scene, rig) = self.read(&file).map_err(named)?;

        let is_empty = scene.objects.is_empty().then(|| "the scene has nothing to draw".to_owned());
        let overall = ignored_extensions.into_iter().chain(is_empty).map(faults::warning);
        Ok(Model::assemble(scene, rig, overall.chain(warnings.into_list()).map(named).collect()))
    }

    fn read(&self, file: &File) -> Result<(Scene, Rig)> {
        let Hierarchy { mut nodes, order, shown } = Hierarchy::read(file)?;
        let drawing = Drawing::plan(file, &shown)?;
        let wanted = drawing.materials.wanted_images();

        let advance = self.counter(wanted.len() + drawing.shapes.len());
        let decode = |&wanted: &_| Ok((wanted, textures::decode(file, wanted, self.max_image_size)?));
        let (images, shapes): (Vec<Result<_>>, Vec<_>) = rayon::join(
            || wanted.par_iter().map(decode).inspect(|_| advance()).collect(),
            || drawing.shapes.par_iter().map(|shape| shape.read(file)).inspect(|_| advance()).collect(),
        );
        // Errors are taken in the file's order, so that a file with several always reports the same one.
        let shapes = shapes.into_iter().collect::<Result<Vec<_>>>()?;
        let images = images.into_iter().collect::<Result<_>>()?;

        let (animations, cameras) = (animations::read(file, &mut nodes)?, cameras::read(file, &shown));
        let (variants, invisible) = (variants::names(file.document), nodes::invisible(file));
        let mut rig = Rig { nodes, order, animations, cameras, variants, invisible, ..Rig::default() };
        let mut scene = objects::build(file, &drawing, &shapes, &images, &mut rig)?;
        (scene.lights, rig.lights) = lights::read(file, &shown);
        for (position, (&light, mount)) in scene.lights.iter().zip(&rig.lights).enumerate() {
            rig.copies.lights.entry(mount.source).or_default().push((position, light));
        }
        Ok((scene, rig))
    }

    /// Reports the start, and gives a function that reports each further step.
    fn counter(&self, total: usize) -> impl Fn() + Sync {
        (self.report)(Progress { done: 0, total });
        let done = Mutex::new(0);
        move || {
            if let Ok(mut done) = done.lock() {
                *done += 1;
                (self.report)(Progress { done: *done, total });
            }
        }
    }
}

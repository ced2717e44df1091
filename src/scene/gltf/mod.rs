//! Reads glTF 2.0.
//!
//! The `gltf` crate gives the JSON its types. Every index, offset and count in it is checked here, where it
//! is used: that crate's own readers trust them, and know neither quantized nor compressed data.

mod accessor;
mod animations;
mod container;
mod file;
mod geometry;
mod materials;
mod meshopt;
mod nodes;
mod objects;

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use gltf::json::Index;
use rayon::prelude::*;

use self::file::File;
use self::objects::Drawing;
use super::Model;
use super::rig::Rig;
use crate::source::{Code, Diagnostic};

/// An error is a cause, to which each caller adds where it lies.
type Result<T, E = String> = std::result::Result<T, E>;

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

    /// Refuses images that are wider or taller than this.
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
        paths.push(path.to_owned());
        let bytes = super::files::read_file(path)?;
        let named = |cause| Diagnostic::error(Code::Model, format!("{}: {cause}", path.display()));
        let (root, binary) = container::parse(&bytes).map_err(named)?;
        let file = File::new(path, &root, binary, self.max_bytes);
        let model = self.read(&file);
        paths.extend(file.into_paths());
        model.map_err(named)
    }

    fn read(&self, file: &File) -> Result<Model> {
        let (nodes, order) = nodes::hierarchy(file)?;
        let mut rig = Rig { nodes, order, ..Rig::default() };
        let shown = nodes::shown(file.root, &rig)?;
        let drawing = Drawing::plan(file.root, &shown)?;
        let wanted = materials::wanted_images(file.root, drawing.materials())?;

        let advance = self.counter(wanted.len() + drawing.shapes.len());
        let decode = |&wanted: &_| materials::image(file, wanted, self.max_image_size).map(|image| (wanted, image));
        let (images, shapes): (Vec<_>, Vec<_>) = rayon::join(
            || wanted.par_iter().map(decode).inspect(|_| advance()).collect(),
            || drawing.shapes.par_iter().map(|shape| shape.read(file)).inspect(|_| advance()).collect(),
        );
        // Gathered in order, so that a file with several faults always reports the same one.
        let shapes = shapes.into_iter().collect::<Result<Vec<_>>>()?;
        let images = images.into_iter().collect::<Result<_>>()?;

        let scene = drawing.build(file, &shapes, &images, &mut rig)?;
        rig.cameras = nodes::cameras(file.root, &shown)?;
        rig.animations = animations::read(file, &rig.nodes)?;
        let mut warnings = container::ignored_extensions(file.root).into_iter().collect::<Vec<_>>();
        warnings.extend(materials::unread_uv_sets(file.root, drawing.materials()));
        warnings.extend(scene.objects.is_empty().then(|| "the scene has nothing to draw".to_owned()));
        let named = |warning| Diagnostic::warning(Code::ModelPart, format!("{}: {warning}", file.path.display()));
        Ok(Model::assemble(scene, rig, warnings.into_iter().map(named).collect()))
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

/// Follows one of the file's indices.
fn get<'a, T>(list: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T> {
    list.get(index.value()).ok_or_else(|| format!("{kind} {index} does not exist: the file has {}", list.len()))
}

/// Takes a constant that glTF defines.
fn known<T: Copy>(value: &gltf::json::validation::Checked<T>, field: &str) -> Result<T> {
    match value {
        gltf::json::validation::Checked::Valid(value) => Ok(*value),
        gltf::json::validation::Checked::Invalid => Err(format!("its {field} is not one that glTF defines")),
    }
}

/// Reads an extension's JSON.
fn extension<T: serde::de::DeserializeOwned>(name: &str, value: Option<&serde_json::Value>) -> Result<Option<T>> {
    value.map(T::deserialize).transpose().map_err(|error| format!("{name}: {error}"))
}

/// Says where an error lies.
trait Within<T> {
    fn within(self, kind: &str, which: impl std::fmt::Display) -> Result<T>;
}

impl<T> Within<T> for Result<T> {
    fn within(self, kind: &str, which: impl std::fmt::Display) -> Result<T> {
        self.map_err(|cause| format!("{kind} {which}: {cause}"))
    }
}

//! The scene as data that any pass can read: the buffers and textures behind `@jess/scene`.
//!
//! A table exists only while the installed plan reads it, and outlasts a reload that goes on reading it. It is written
//! again only when the scene has changed. A buffer has exactly the size of its contents, which a shader can ask for.

mod geometry;
mod maps;
mod named;
mod rows;
mod store;
mod tree;

use std::collections::HashMap;

use glam::Mat4;
use rayon::prelude::*;

use self::geometry::Geometry;
use self::maps::Layers;
use self::store::Store;
use self::tree::TreeTable;
use super::GpuScene;
use crate::gpu::device::{Device, unique};
use crate::gpu::memory::Memory;
use crate::gpu::memory::images::ImageCache;
use crate::plan::scene::SceneTable;
use crate::plan::{Plan, PlanResource, ResourceKind};
use crate::render::SceneRows;
use crate::scene::tree::MeshTree;
use crate::scene::{Light, Names, Primitive, Scene};
use crate::source::Diagnostic;

#[derive(Default)]
pub(super) struct SceneTables {
    lights: Vec<Light>,
    names: Names,
    /// The objects' transforms in the last frame, while their table is read.
    last_transforms: Vec<Mat4>,
    /// By their names as resources.
    held: HashMap<String, Held>,
}

struct Held {
    table: SceneTable,
    kind: ResourceKind,
    /// Whether it was filled to be looked at, which takes more work than shaders need.
    is_captured: bool,
    /// The scene's revision or structure that it was filled for.
    filled_for: Option<u64>,
    store: Store,
    /// Only the one that is this table's is used.
    geometry: Geometry,
    tree: TreeTable,
    layers: Option<Layers>,
}

/// How many objects, materials and lights a scene has.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::gpu) struct RowCounts([usize; 3]);

impl RowCounts {
    pub fn of(self, rows: SceneRows) -> u32 {
        let [objects, materials, lights] = self.0;
        let count = match rows {
            SceneRows::Objects => objects,
            SceneRows::Materials => materials,
            SceneRows::Lights => lights,
        };
        count.try_into().unwrap_or(u32::MAX)
    }
}

/// Does the slow work for a plan's tables, so that the thread that draws does not have to.
pub(in crate::gpu) fn prepare(plan: &Plan, scene: &Scene) {
    if plan.reads_table(&SceneTable::Tree) {
        build_trees(scene);
    }
}

fn build_trees(scene: &Scene) {
    MeshTree::forget_dropped();
    let mut used: Vec<_> = scene.objects.iter().filter_map(|object| scene.meshes.get(object.mesh)).collect();
    // Poses of one mesh share a tree.
    used.sort_unstable_by_key(|mesh| mesh.indices.as_ptr());
    used.dedup_by_key(|mesh| mesh.indices.as_ptr());
    used.retain(|mesh| mesh.primitive == Primitive::Triangles && !MeshTree::is_built(mesh));
    used.par_iter().for_each(|mesh| drop(MeshTree::of(mesh)));
}

impl SceneTables {
    /// The same, with nothing of any device.
    pub fn fork(&self) -> Self {
        let Self { lights, names, last_transforms, .. } = self;
        let (lights, names, last_transforms) = (lights.clone(), names.clone(), last_transforms.clone());
        Self { lights, names, last_transforms, held: HashMap::new() }
    }

    pub fn forget_motion(&mut self) {
        self.last_transforms.clear();
    }
}

impl GpuScene {
    pub(super) fn names(&self) -> &Names {
        &self.tables.names
    }

    pub(super) fn set_lights_and_names(&mut self, scene: &Scene) {
        if self.tables.lights != scene.lights {
            self.tables.lights.clone_from(&scene.lights);
            self.revision = unique();
        }
        if !self.tables.names.is_same(&scene.names) {
            self.tables.names = scene.names.clone();
            (self.revision, self.structure) = (unique(), unique());
        }
    }

    pub fn row_counts(&self) -> RowCounts {
        RowCounts([self.objects.placed.len(), self.materials.len(), self.tables.lights.len()])
    }

    /// The memory of a table that has been filled.
    pub fn table(&self, name: &str) -> Option<&Memory> {
        self.tables.held.get(name)?.store.memory()
    }

    /// The size of a table that has been filled.
    #[cfg(feature = "viewer")]
    pub fn table_storage(&self, name: &str) -> Option<crate::render::Storage> {
        let held = self.tables.held.get(name)?;
        held.store.describe(held.kind.storage())
    }

    /// The most GPU memory that a plan's tables take, beyond what their descriptions say.
    pub fn table_bytes(&self, plan: &Plan) -> u64 {
        let bytes = plan.resources.iter().filter_map(SceneTable::of).map(|table| match table {
            SceneTable::Geometry => geometry::bytes(self),
            SceneTable::Tree => tree::most_bytes(self),
            SceneTable::Maps(array) => Layers::of(&self.materials, array).bytes(),
            SceneTable::Rows(_) | SceneTable::Named(..) => 0,
        });
        bytes.sum()
    }

    /// Brings these tables up to date for one frame, and frees all others.
    pub fn fill_tables<'a>(
        &mut self,
        device: &Device,
        images: &ImageCache,
        wanted: impl Iterator<Item = &'a PlanResource> + Clone,
    ) -> Result<(), Diagnostic> {
        let mut held = std::mem::take(&mut self.tables.held);
        held.retain(|name, held| wanted.clone().any(|resource| resource.name == *name && held.serves(resource)));
        let filled = wanted.into_iter().try_for_each(|resource| {
            if !held.contains_key(&resource.name) {
                held.insert(resource.name.clone(), Held::new(resource)?);
            }
            let fill = |held: &mut Held| held.fill(device, images, self);
            held.get_mut(&resource.name).map_or(Ok(()), fill).map_err(|error| error.at(resource.origin.clone()))
        });
        match held.values().find(|held| held.table == SceneTable::Rows(SceneRows::Objects)) {
            Some(objects) if objects.filled_for.is_some() && !self.tables.last_transforms.is_empty() => {}
            Some(_) => self.tables.last_transforms.clone_from(&self.objects.transforms),
            None => self.tables.last_transforms = Vec::new(),
        }
        self.tables.held = held;
        filled
    }
}

impl Held {
    fn new(resource: &PlanResource) -> Result<Self, Diagnostic> {
        let unknown = || Diagnostic::bug(format_args!("\"{}\" is not one of the scene's tables", resource.name));
        Ok(Self {
            table: SceneTable::of(resource).ok_or_else(unknown)?,
            kind: resource.kind.clone(),
            is_captured: resource.usages.copy_source,
            filled_for: None,
            store: Store::new(&resource.name),
            geometry: Geometry::default(),
            tree: TreeTable::default(),
            layers: None,
        })
    }

    fn serves(&self, resource: &PlanResource) -> bool {
        let lacks_mips = matches!(self.table, SceneTable::Maps(_)) && resource.usages.copy_source && !self.is_captured;
        resource.kind == self.kind && !lacks_mips
    }

    fn fill(&mut self, device: &Device, images: &ImageCache, scene: &GpuScene) -> Result<(), Diagnostic> {
        let state = match self.table {
            SceneTable::Rows(SceneRows::Materials) | SceneTable::Maps(_) | SceneTable::Named(..) => scene.structure,
            _ => scene.revision,
        };
        if self.filled_for == Some(state) {
            return Ok(());
        }
        self.filled_for = None;
        match (&self.table, &self.kind) {
            (SceneTable::Rows(rows), ResourceKind::Buffer { element, .. }) => {
                self.store.set_buffer(device, &rows::table(scene, *rows, element))?;
            }
            (SceneTable::Geometry, _) => self.geometry.fill(device, scene, &mut self.store)?,
            (SceneTable::Tree, _) => self.tree.fill(device, scene, &mut self.store)?,
            (SceneTable::Named(rows, name), _) => named::fill(device, scene, *rows, name, &mut self.store)?,
            (SceneTable::Maps(array), _) => {
                let layers = Layers::of(&scene.materials, *array);
                if self.layers.take().is_none_or(|known| !known.is_same(&layers)) {
                    layers.fill(device, images, &mut self.store, self.is_captured)?;
                }
                self.layers = Some(layers);
            }
            (SceneTable::Rows(_), _) => return Err(Diagnostic::bug("the scene's rows are not a buffer")),
        }
        // Objects that have moved need one more filling, in which their previous matrices catch up.
        let last = &scene.tables.last_transforms;
        let is_moving = || !last.is_empty() && *last != scene.objects.transforms;
        self.filled_for = Some(state).filter(|_| self.table != SceneTable::Rows(SceneRows::Objects) || !is_moving());
        Ok(())
    }
}

//! A scene together with what moves it.

mod adjusting;
mod lazy;
mod nodes;
mod variants;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

pub use nodes::OutlineNode;
use rayon::prelude::*;

use self::lazy::LazyScene;
use super::animation::{Animation, Numbers};
use super::rig::{Mount, Pose, Rig, finite_or_collapsed};
use super::{Camera, ModelLoader, Names, Object, Scene, Sphere};
use crate::source::{Code, Diagnostic, did_you_mean, list_names};

/// An animation's bounds are measured at its start, and after each of this many even steps.
const BOUNDS_STEPS: u16 = 16;
/// The fewest skinned or morphed meshes that are worth another thread.
const THREAD_SHARE: usize = 64;

/// A [`Scene`], and the nodes, skins, animations and cameras of the file it came from.
///
/// Clones share their meshes and images, and are posed and selected on their own.
#[derive(Clone, Debug)]
pub struct Model {
    scene: LazyScene,
    rig: Arc<Rig>,
    warnings: Vec<Diagnostic>,
    pose: Pose,
    /// The animation, and the moment of it that `pose` shows.
    playing: Option<(usize, f32)>,
    /// The nodes that are hidden with their descendants.
    hidden: BTreeSet<usize>,
    variant: Option<usize>,
    /// What each of the animation's adjustments has been set to.
    adjusted: Vec<Numbers>,
    /// For each node, whether the file or the animation makes it or an ancestor invisible.
    invisible: Vec<bool>,
}

impl From<Scene> for Model {
    /// A model with no nodes, which never moves.
    fn from(scene: Scene) -> Self {
        Self {
            scene: LazyScene::new(scene),
            rig: Arc::default(),
            warnings: Vec::new(),
            pose: Pose::default(),
            playing: None,
            hidden: BTreeSet::new(),
            variant: None,
            adjusted: Vec::new(),
            invisible: Vec::new(),
        }
    }
}

impl Model {
    /// Reads a `.gltf` or `.glb` file, at rest. [`ModelLoader`] gives more control.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        ModelLoader::new().load(path.as_ref(), &mut Vec::new())
    }

    pub(super) fn assemble(mut scene: Scene, mut rig: Rig, warnings: Vec<Diagnostic>) -> Self {
        super::origin::choose(&mut scene, &mut rig);
        let mut model = Self { rig: Arc::new(rig), warnings, ..Self::from(scene) };
        model.scene.names = Names(Some(model.rig.clone()));
        model.show(0.0);
        model.update_visibility();
        model.scene.deformed_mut();
        model.scene.bounds = model.shown_bounds().unwrap_or_default().usable();
        model.scene.is_still = true;
        model
    }

    /// What to draw. The first call in each pose deforms the skinned and morphed meshes on the CPU.
    pub fn scene(&self) -> &Scene {
        self.scene.deformed()
    }

    /// The same for a renderer, which deforms meshes itself. So those may be listed at rest, and this costs nothing.
    pub(crate) fn scene_to_draw(&self) -> &Scene {
        &self.scene
    }

    /// The scene's objects, to move, select or hide. Unlike [`Model::scene_mut`], it deforms no mesh.
    pub fn objects_mut(&mut self) -> &mut [Object] {
        self.scene.is_still = false;
        &mut self.scene.objects
    }

    /// What to draw, for editing. Posing finds the file's own objects by their positions, and sets their
    /// transforms again. So add new objects at the end of the list.
    pub fn scene_mut(&mut self) -> &mut Scene {
        self.scene.is_still = false;
        self.scene.deformed_mut()
    }

    /// The parts of the file that are left out, because they are damaged or unsupported.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Each animation's name, or its index if it has none, and its length in seconds. A name that an earlier
    /// animation has too is followed by the index, as in `Idle (4)`.
    pub fn animations(&self) -> impl Iterator<Item = (&str, f32)> {
        self.rig.animations.iter().map(|animation| (animation.name.as_str(), animation.seconds))
    }

    /// Goes to the start of an animation, chosen by name or index, or back to rest.
    /// The scene's bounds then cover the whole animation.
    pub fn play(&mut self, name: Option<&str>) -> Result<(), Diagnostic> {
        let names: Vec<_> = self.animations().map(|(name, _)| name).collect();
        let index = name.map(|name| find("animation", name, &names)).transpose()?;
        if index == self.playing.map(|(index, _)| index) {
            self.pose(0.0);
            return Ok(());
        }
        self.undo_adjustments();
        self.playing = index.map(|index| (index, 0.0));
        self.scene.is_still = false;
        let seconds = self.animation().map_or(0.0, |animation| animation.seconds);
        let steps = if seconds > 0.0 { BOUNDS_STEPS } else { 0 };
        // The moments run backwards, which leaves the model at the start.
        let moments = (0..=steps).rev().map(|step| seconds * (f32::from(step) / f32::from(BOUNDS_STEPS)));
        self.scene.bounds =
            moments.filter_map(|moment| self.measure(moment)).reduce(Sphere::union).unwrap_or_default().usable();
        Ok(())
    }

    /// The animation that [`Model::play`] chose.
    #[doc(hidden)]
    pub fn playing(&self) -> Option<&str> {
        self.animation().map(|animation| animation.name.as_str())
    }

    /// Moves to a time in the animation, which loops, and says whether the scene changed.
    /// Only the meshes whose shape changed are replaced.
    pub fn pose(&mut self, seconds: f32) -> bool {
        let Some((index, shown)) = self.playing else { return false };
        let moment = self.rig.animations[index].wrap(seconds);
        self.playing = Some((index, moment));
        moment != shown && self.show(moment)
    }

    /// Adds to the selection every node of this name, or else the node at this index, with their descendants.
    pub fn select(&mut self, node: &str) -> Result<(), Diagnostic> {
        let nodes = self.nodes_called(node)?;
        let within = self.rig.descendants(|index| nodes.contains(&index));
        if !self.rig.placements.iter().any(|placement| within[placement.node]) {
            return Err(Diagnostic::error(
                Code::Usage,
                format!("node \"{node}\" draws nothing, so it cannot be selected"),
            ));
        }
        for (object, placement) in self.scene.objects.iter_mut().zip(&self.rig.placements) {
            object.selected |= within[placement.node];
        }
        Ok(())
    }

    /// Replaces the selection by one object's node and its descendants, or by nothing.
    #[doc(hidden)]
    pub fn select_object(&mut self, object: Option<usize>) {
        let node_of = |object: usize| self.rig.placements.get(object).map(|placement| placement.node);
        let within = self.rig.descendants(|node| Some(node) == object.and_then(node_of));
        for (index, each) in self.scene.objects.iter_mut().enumerate() {
            each.selected = match node_of(index) {
                Some(node) => within[node],
                // The program added this object, so it has no node.
                None => Some(index) == object,
            };
        }
    }

    /// The nodes whose objects are selected, as [`Model::select`] takes them.
    #[doc(hidden)]
    pub fn selection(&self) -> Vec<String> {
        self.names_of(&self.selected_nodes())
    }

    /// The name of an object's node, or its index if it has none.
    #[doc(hidden)]
    pub fn node_name(&self, object: usize) -> Option<&str> {
        Some(&self.rig.nodes[self.rig.placements.get(object)?.node].name)
    }

    /// The file's cameras, where the pose puts them. Damaged ones are left out.
    pub fn cameras(&self) -> Vec<Camera> {
        self.rig.cameras.iter().filter_map(|mount| self.mounted(mount).ok()).collect()
    }

    /// One of the file's cameras, by name or index.
    pub fn camera(&self, name: &str) -> Result<Camera, Diagnostic> {
        let names: Vec<_> = self.rig.cameras.iter().map(|mount| mount.name.as_str()).collect();
        self.mounted(&self.rig.cameras[find("camera", name, &names)?])
    }

    fn mounted(&self, Mount { name, node, source, lens }: &Mount) -> Result<Camera, Diagnostic> {
        let unusable = |fault: &Diagnostic| {
            Diagnostic::error(Code::Camera, format!("camera \"{name}\" cannot be used: {}", fault.message))
        };
        let lens = self.lens(*source, *lens.as_ref().map_err(unusable)?);
        Ok(Camera { name: name.clone(), lens, transform: self.pose.world[*node] })
    }

    fn animation(&self) -> Option<&Animation> {
        self.playing.map(|(index, _)| &self.rig.animations[index])
    }

    /// Moves to a moment, and gives the bounds of what shows then, if anything does.
    fn measure(&mut self, moment: f32) -> Option<Sphere> {
        self.show(moment);
        self.shown_bounds()
    }

    /// Moves to a moment of the animation, and says whether the scene changed.
    fn show(&mut self, moment: f32) -> bool {
        let pose = self.rig.pose(self.animation(), moment);
        let mut changed = self.adjust(moment);
        let deformers = self.rig.deformers.par_iter().with_min_len(THREAD_SHARE);
        let (skin_transforms, posed): (Vec<_>, Vec<_>) = deformers.map(|it| it.follow(&self.pose, &pose)).unzip();
        for (deformer, posed) in self.rig.deformers.iter().zip(posed) {
            if let Some(posed) = posed.filter(|_| deformer.mesh < self.scene.meshes.len()) {
                self.scene.set_pose(deformer.mesh, posed);
                changed = true;
            }
        }
        for (object, placement) in self.scene.objects.iter_mut().zip(&self.rig.placements) {
            let of_skin = placement.deformer.and_then(|deformer| skin_transforms[deformer]);
            let transform = of_skin.map_or_else(|| pose.place(placement), |skin| skin * placement.instance);
            let transform = finite_or_collapsed(transform);
            changed |= std::mem::replace(&mut object.transform, transform) != transform;
        }
        for (light, mount) in self.scene.lights.iter_mut().zip(&self.rig.lights) {
            changed |= std::mem::replace(&mut light.transform, pose.world[mount.node]) != light.transform;
        }
        self.pose = pose;
        changed
    }
}

/// The position of a name in a list. A name that is not there may be a position itself, such as `2`.
fn find(kind: &str, name: &str, names: &[&str]) -> Result<usize, Diagnostic> {
    let by_index = || name.parse().ok().filter(|&index| index < names.len());
    names.iter().position(|known| *known == name).or_else(by_index).ok_or_else(|| {
        let help = match list_names(names) {
            Some(list) => format!("the scene has {list}"),
            None => format!("the scene has no {kind}s"),
        };
        Diagnostic::error(Code::UnknownName, format!("no {kind} is named \"{name}\"{}", did_you_mean(name, names)))
            .with_help(help)
    })
}

//! A skinned or morphed mesh in one pose. A renderer deforms it on the GPU, so the CPU does so only when it is asked.

use std::sync::{Arc, OnceLock};

use glam::Mat4;
use rayon::prelude::*;

use super::deform::Deformable;
use super::{Mesh, Scene, Sphere};

/// A mesh at rest, with the weights and joints of one moment.
#[derive(Debug)]
pub(crate) struct PosedMesh {
    pub rest: Arc<Deformable>,
    /// Of the morph targets.
    pub weights: Vec<f32>,
    /// For each joint, the matrix that takes a vertex at rest to model space.
    pub palette: Vec<Mat4>,
    /// Encloses the deformed positions, with room to spare.
    pub bounds: Sphere,
    mesh: OnceLock<Arc<Mesh>>,
}

impl PosedMesh {
    pub(super) fn new(rest: Arc<Deformable>, weights: Vec<f32>, palette: Vec<Mat4>) -> Self {
        let bounds = rest.reach.bounds(&weights, &palette);
        let mut posed = Self { rest, weights, palette, bounds: Sphere::default(), mesh: OnceLock::new() };
        posed.bounds = bounds.unwrap_or_else(|| posed.mesh().bounds);
        posed
    }

    /// The deformed mesh, which the first call makes.
    pub fn mesh(&self) -> &Arc<Mesh> {
        // Deforming waits for rayon, which may run another call on this thread meanwhile. So it is done outside the lock.
        self.mesh.get().unwrap_or_else(|| {
            let mesh = Arc::new(self.rest.deform(&self.weights, &self.palette));
            self.mesh.get_or_init(|| mesh)
        })
    }
}

/// The pose of one of a scene's meshes.
#[derive(Clone, Debug)]
pub(super) struct Posing {
    posed: Arc<PosedMesh>,
    /// What the scene's list holds for it: the mesh at rest, or the deformed one. If a program puts any other mesh
    /// there, that mesh is drawn as it is.
    listed: Arc<Mesh>,
}

impl Scene {
    /// The pose of a mesh, if it is skinned or morphed.
    pub(crate) fn pose_of(&self, mesh: usize) -> Option<&Arc<PosedMesh>> {
        let Posing { posed, listed } = self.posings.get(mesh)?.as_ref()?;
        Arc::ptr_eq(listed, self.meshes.get(mesh)?).then_some(posed)
    }

    /// Gives a mesh a pose, and lists it at rest. The scene must have that mesh.
    pub(super) fn set_pose(&mut self, mesh: usize, posed: Arc<PosedMesh>) {
        let listed = Arc::clone(&posed.rest.mesh);
        self.list(mesh, Posing { posed, listed });
    }

    /// Lists each posed mesh in its deformed shape.
    pub(super) fn deform(&mut self) {
        let posed = (0..self.posings.len()).filter_map(|mesh| Some((mesh, Arc::clone(self.pose_of(mesh)?))));
        let deform =
            |(mesh, posed): (usize, Arc<PosedMesh>)| (mesh, Posing { listed: Arc::clone(posed.mesh()), posed });
        let deformed: Vec<_> = Vec::from_iter(posed).into_par_iter().with_min_len(8).map(deform).collect();
        deformed.into_iter().for_each(|(mesh, posing)| self.list(mesh, posing));
    }

    fn list(&mut self, mesh: usize, posing: Posing) {
        self.meshes[mesh] = Arc::clone(&posing.listed);
        self.posings.resize(self.meshes.len(), None);
        self.posings[mesh] = Some(posing);
    }
}

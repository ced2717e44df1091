//! A model's scene, whose skinned and morphed meshes are deformed only when a program looks at them.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, OnceLock};

use crate::scene::{PosedMesh, Scene};

/// It dereferences to a scene that is right for a renderer, but may list its posed meshes at rest.
#[derive(Clone, Debug)]
pub(super) struct LazyScene {
    scene: Scene,
    has_meshes_at_rest: bool,
    /// A copy with those deformed, which lasts until the scene changes.
    deformed: OnceLock<Scene>,
}

impl LazyScene {
    pub fn new(scene: Scene) -> Self {
        Self { scene, has_meshes_at_rest: false, deformed: OnceLock::new() }
    }

    pub fn set_pose(&mut self, mesh: usize, posed: Arc<PosedMesh>) {
        self.deref_mut().set_pose(mesh, posed);
        self.has_meshes_at_rest = true;
    }

    pub fn deformed(&self) -> &Scene {
        if !self.has_meshes_at_rest {
            return &self.scene;
        }
        // As in `PosedMesh::mesh`, rayon must not be waited for inside the lock.
        self.deformed.get().unwrap_or_else(|| {
            let mut scene = self.scene.clone();
            scene.deform();
            self.deformed.get_or_init(|| scene)
        })
    }

    pub fn deformed_mut(&mut self) -> &mut Scene {
        if std::mem::take(&mut self.has_meshes_at_rest) {
            self.scene.deform();
        }
        self.deref_mut()
    }
}

impl Deref for LazyScene {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        &self.scene
    }
}

impl DerefMut for LazyScene {
    fn deref_mut(&mut self) -> &mut Scene {
        self.deformed.take();
        &mut self.scene
    }
}

//! The trees of meshes, each built once however many scenes, renderers and reloads use it.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use glam::Vec3A;

use super::{Aabb, Fit, Tree};
use crate::scene::Mesh;

/// With the depth of the objects' tree, this must fit the stack in `lua/scene.luau` and in built files.
const DEPTH: u32 = 40;
const LEAF_SIZE: u32 = 4;

/// By the address of a mesh's indices, which all its poses share.
static KNOWN: LazyLock<Mutex<HashMap<usize, Arc<Known>>>> = LazyLock::new(Mutex::default);

/// Its weak references keep any other list from getting the same address.
struct Known {
    indices: Weak<[u32]>,
    /// The positions that the tree was built for, and that tree.
    built: OnceLock<(Weak<[[f32; 3]]>, MeshTree)>,
}

/// A tree of a mesh's triangles, fitted to them. Clones are cheap.
#[derive(Clone)]
pub(crate) struct MeshTree {
    pub tree: Arc<Tree>,
    pub fit: Arc<Fit>,
}

impl MeshTree {
    /// Builds it, unless that has been done for some pose of the mesh.
    pub fn of(mesh: &Mesh) -> Self {
        let new = || Arc::new(Known { indices: Arc::downgrade(&mesh.indices), built: OnceLock::new() });
        let entry = known().entry(key(mesh)).or_insert_with(new).clone();
        let (positions, built) = entry.built.get_or_init(|| {
            let triangles: Vec<_> = (0..mesh.indices.len() as u32 / 3).map(|triangle| bounds(mesh, triangle)).collect();
            let tree = Arc::new(Tree::new(&triangles, LEAF_SIZE, DEPTH));
            (Arc::downgrade(&mesh.positions), Self::fitted(tree, mesh))
        });
        let is_same_pose = std::ptr::addr_eq(positions.as_ptr(), Arc::as_ptr(&mesh.positions));
        if is_same_pose { built.clone() } else { Self::fitted(built.tree.clone(), mesh) }
    }

    /// Whether [`MeshTree::of`] would neither build nor wait.
    pub fn is_built(mesh: &Mesh) -> bool {
        known().get(&key(mesh)).is_some_and(|entry| entry.built.get().is_some())
    }

    /// Frees the trees of meshes that no longer exist.
    pub fn forget_dropped() {
        known().retain(|_, entry| entry.indices.strong_count() > 0);
    }

    fn fitted(tree: Arc<Tree>, mesh: &Mesh) -> Self {
        Self { fit: Arc::new(tree.fit(|triangle| bounds(mesh, triangle))), tree }
    }
}

fn known() -> MutexGuard<'static, HashMap<usize, Arc<Known>>> {
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn key(mesh: &Mesh) -> usize {
    Arc::as_ptr(&mesh.indices).addr()
}

/// A triangle's corners. One with a missing or infinite corner becomes a point, which no ray hits.
pub(crate) fn corners(mesh: &Mesh, triangle: u32) -> [Vec3A; 3] {
    let corner = |index: u32| mesh.positions.get(index as usize).map_or(Vec3A::NAN, |&position| position.into());
    let corners = mesh.indices.as_chunks::<3>().0[triangle as usize].map(corner);
    if corners.iter().all(|corner| corner.is_finite()) { corners } else { [Vec3A::ZERO; 3] }
}

fn bounds(mesh: &Mesh, triangle: u32) -> Aabb {
    Aabb::from_points(&corners(mesh, triangle))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn poses_share_a_tree_and_it_goes_with_the_mesh() {
        let rest = Mesh::sphere(8);
        let lifted = rest.positions.iter().map(|&[x, y, z]| [x, y + 5.0, z]).collect();
        let posed = Mesh { positions: lifted, ..rest.clone() };
        assert!(!MeshTree::is_built(&posed));
        let [first, again, moved] = [&rest, &rest, &posed].map(MeshTree::of);
        assert!(Arc::ptr_eq(&first.fit, &again.fit) && Arc::ptr_eq(&first.tree, &moved.tree));
        assert_eq!(moved.fit.root.max.y, first.fit.root.max.y + 5.0);

        let tree = Arc::downgrade(&first.tree);
        drop((rest, posed, first, again, moved));
        MeshTree::forget_dropped();
        assert_eq!(tree.strong_count(), 0);
    }
}

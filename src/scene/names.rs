//! Finds a scene's objects, materials and lights by the names in its file.

use std::sync::Arc;

use super::rig::Rig;
use crate::render::SceneRows;

/// The names of a scene that came from a file. One that a program built has none.
#[derive(Clone, Default)]
pub(crate) struct Names(pub(super) Option<Arc<Rig>>);

impl std::fmt::Debug for Names {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Names")
    }
}

impl Names {
    /// Whether both are of one load of one file.
    pub fn is_same(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }

    /// The positions of the objects of every node of this name, or else of the node at this index, and of their
    /// descendants.
    pub fn objects(&self, name: &str) -> Vec<usize> {
        let Some(rig) = &self.0 else { return Vec::new() };
        let within = within(rig, name);
        positions(&rig.placements, |placement| within[placement.node])
    }

    /// The positions of the materials of this name.
    pub fn materials(&self, name: &str) -> Vec<usize> {
        positions(self.material_names(), |known| known == name)
    }

    /// The positions of the lights that have this name themselves, or lie at or below a node that has it.
    pub fn lights(&self, name: &str) -> Vec<usize> {
        let Some(rig) = &self.0 else { return Vec::new() };
        let within = within(rig, name);
        positions(&rig.lights, |light| light.name == name || within[light.node])
    }

    /// The positions of the objects, materials or lights that have a name.
    pub fn rows(&self, rows: SceneRows, name: &str) -> Vec<usize> {
        match rows {
            SceneRows::Objects => self.objects(name),
            SceneRows::Materials => self.materials(name),
            SceneRows::Lights => self.lights(name),
        }
    }

    pub fn node_names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|rig| &rig.nodes).map(|node| node.name.as_str())
    }

    pub fn material_names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|rig| &rig.material_names).map(String::as_str)
    }

    pub fn light_names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|rig| &rig.lights).map(|light| light.name.as_str())
    }
}

/// For each node, whether it or an ancestor goes by a name.
fn within(rig: &Rig, name: &str) -> Vec<bool> {
    let is_a_name = rig.nodes.iter().any(|node| node.name == name);
    let index = name.parse::<usize>().ok().filter(|_| !is_a_name);
    rig.descendants(|node| rig.nodes[node].name == name || Some(node) == index)
}

fn positions<T>(items: impl IntoIterator<Item = T>, is_wanted: impl Fn(T) -> bool) -> Vec<usize> {
    items.into_iter().enumerate().filter_map(|(position, item)| is_wanted(item).then_some(position)).collect()
}

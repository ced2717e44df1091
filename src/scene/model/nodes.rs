//! A model's nodes as a tree, and hiding them.

use std::collections::BTreeSet;

use super::{Model, find};
use crate::source::Diagnostic;

/// One line of [`Model::outline`].
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub struct OutlineNode {
    /// The node's position in the file.
    pub index: usize,
    pub name: String,
    /// How many ancestors it has.
    pub depth: usize,
}

impl Model {
    /// Hides every node of this name, or else the node at this index, with their descendants.
    pub fn hide(&mut self, node: &str) -> Result<(), Diagnostic> {
        self.set_hidden_nodes(&self.hidden | &self.nodes_called(node)?);
        Ok(())
    }

    /// The positions of every node of this name, or else the one at this index.
    pub(super) fn nodes_called(&self, node: &str) -> Result<BTreeSet<usize>, Diagnostic> {
        let names: Vec<_> = self.rig.nodes.iter().map(|node| node.name.as_str()).collect();
        let found = find("node", node, &names)?;
        Ok((0..names.len()).filter(|&index| index == found || names[index] == node).collect())
    }

    /// The nodes that were hidden, without their descendants, as [`Model::hide`] takes them.
    #[doc(hidden)]
    pub fn hidden(&self) -> Vec<String> {
        self.names_of(&self.hidden)
    }

    /// The positions of the nodes that were hidden, without their descendants.
    #[doc(hidden)]
    pub fn hidden_nodes(&self) -> &BTreeSet<usize> {
        &self.hidden
    }

    /// Hides the nodes at these positions with their descendants, and shows all others that the file does.
    #[doc(hidden)]
    pub fn set_hidden_nodes(&mut self, nodes: BTreeSet<usize>) {
        let within = self.rig.descendants(|node| nodes.contains(&node));
        for (object, placement) in self.scene.objects.iter_mut().zip(&self.rig.placements) {
            object.hidden = within[placement.node] || self.invisible[placement.node];
        }
        for (light, mount) in self.scene.lights.iter_mut().zip(&self.rig.lights) {
            light.hidden = within[mount.node] || self.invisible[mount.node];
        }
        self.hidden = nodes;
    }

    /// Whether the file or its animation makes the node at this position invisible just now.
    #[doc(hidden)]
    pub fn is_invisible(&self, node: usize) -> bool {
        self.invisible.get(node) == Some(&true)
    }

    /// The positions of the nodes whose objects are selected.
    #[doc(hidden)]
    pub fn selected_nodes(&self) -> BTreeSet<usize> {
        let placed = self.scene.objects.iter().zip(&self.rig.placements);
        placed.filter(|(object, _)| object.selected).map(|(_, placement)| placement.node).collect()
    }

    /// Adds the node at a position and its descendants to the selection, or takes them out of it.
    #[doc(hidden)]
    pub fn set_selected(&mut self, node: usize, is_selected: bool) {
        let within = self.rig.descendants(|index| index == node);
        let placed = self.scene.objects.iter_mut().zip(&self.rig.placements);
        placed.filter(|(_, placement)| within[placement.node]).for_each(|(object, _)| object.selected = is_selected);
    }

    /// The nodes that draw something or have a descendant that does. Each is followed by its descendants.
    #[doc(hidden)]
    pub fn outline(&self) -> Vec<OutlineNode> {
        let nodes = &self.rig.nodes;
        let mut draws = vec![false; nodes.len()];
        self.rig.placements.iter().for_each(|placement| draws[placement.node] = true);
        for &index in self.rig.order.iter().rev() {
            if let (true, Some(parent)) = (draws[index], nodes[index].parent) {
                draws[parent] = true;
            }
        }
        // The lists are filled backwards, so that the stack hands their nodes out in the file's order.
        let (mut children, mut pending) = (vec![Vec::new(); nodes.len()], Vec::new());
        for index in (0..nodes.len()).rev().filter(|&index| draws[index]) {
            match nodes[index].parent {
                Some(parent) => children[parent].push(index),
                None => pending.push((index, 0)),
            }
        }
        let mut outline = Vec::new();
        while let Some((index, depth)) = pending.pop() {
            outline.push(OutlineNode { index, name: nodes[index].name.clone(), depth });
            pending.extend(children[index].iter().map(|&child| (child, depth + 1)));
        }
        outline
    }

    /// Names that stand for just these nodes. A name stands for every node that has it, so a node that shares its
    /// name with one outside the set goes by its index.
    pub(super) fn names_of(&self, nodes: &BTreeSet<usize>) -> Vec<String> {
        if nodes.is_empty() {
            return Vec::new();
        }
        let others = self.rig.nodes.iter().enumerate().filter(|(index, _)| !nodes.contains(index));
        let ambiguous: BTreeSet<_> = others.map(|(_, node)| &node.name).collect();
        let names = nodes.iter().map(|&index| (index, &self.rig.nodes[index].name));
        names.map(|(index, name)| if ambiguous.contains(name) { index.to_string() } else { name.clone() }).collect()
    }
}

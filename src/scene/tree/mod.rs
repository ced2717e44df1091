//! Bounding volume hierarchies, for rays.
//!
//! A [`Tree`] is only a grouping of some items: triangles, or objects. Its boxes are fitted to the items afterwards,
//! so one tree serves every pose of a mesh. No tree is deeper than its maker asked, since a shader's stack is fixed.

mod meshes;

use std::ops::Range;

use glam::Vec3A;
pub(crate) use meshes::{MeshTree, corners};
use obvhs::BvhBuildParams;
pub(crate) use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::leaf_collapser::collapse;
use obvhs::bvh2::reinsertion::ReinsertionOptimizer;
use obvhs::ploc::PlocBuilder;

/// A binary tree over numbered items.
pub(crate) struct Tree {
    pub root: Child,
    /// The two children of each node. A node comes before its descendants.
    pub nodes: Vec<[Child; 2]>,
    /// The items, in the order of the leaves.
    pub order: Vec<u32>,
}

#[derive(Clone)]
pub(crate) enum Child {
    /// A position in [`Tree::nodes`].
    Node(u32),
    /// A stretch of [`Tree::order`]. It is empty only as the root of a tree with no items.
    Leaf(Range<u32>),
}

/// The boxes of a tree.
pub(crate) struct Fit {
    /// Those of each node's children.
    pub boxes: Vec<[Aabb; 2]>,
    pub root: Aabb,
}

impl Tree {
    /// Groups items by their boxes, which must be finite. No path from the root passes more than `depth` nodes,
    /// unless there are more than two to that power of items.
    pub fn new(items: &[Aabb], leaf_size: u32, depth: u32) -> Self {
        let count = items.len() as u32;
        let mut tree = Self { root: Child::Leaf(0..count), nodes: Vec::new(), order: (0..count).collect() };
        if count > 1 {
            let built = cluster(&conditioned(items), leaf_size);
            let stretches;
            (tree.order, stretches) = stretches_of(&built);
            tree.root = tree.copy(&built, &stretches, Some(0), 0..count, depth);
        }
        tree
    }

    /// Adds the subtree of one of the builder's nodes. Where that would go too deep, it halves the items instead.
    fn copy(&mut self, built: &Bvh2, all: &[Range<u32>], node: Option<usize>, items: Range<u32>, depth: u32) -> Child {
        if items.len() == 1 || node.is_some_and(|node| built.nodes[node].is_leaf()) {
            return Child::Leaf(items);
        }
        let has_room = |child: usize| all[child].len().next_power_of_two().ilog2() < depth;
        let first = node.map(|node| built.nodes[node].first_index as usize);
        let middle = items.start.midpoint(items.end);
        let children = match first.filter(|&first| has_room(first) && has_room(first + 1)) {
            Some(first) => [first, first + 1].map(|child| (Some(child), all[child].clone())),
            None => [(None, items.start..middle), (None, middle..items.end)],
        };
        let position = self.nodes.len();
        self.nodes.push([Child::Node(0), Child::Node(0)]);
        self.nodes[position] =
            children.map(|(node, items)| self.copy(built, all, node, items, depth.saturating_sub(1)));
        Child::Node(position as u32)
    }

    /// The items of a leaf.
    pub fn items(&self, leaf: &Range<u32>) -> &[u32] {
        &self.order[leaf.start as usize..leaf.end as usize]
    }

    /// Measures every box, given those of the items.
    pub fn fit(&self, bounds: impl Fn(u32) -> Aabb) -> Fit {
        let around = |child: &Child, boxes: &[[Aabb; 2]]| match child {
            Child::Node(node) => boxes[*node as usize][0].union(&boxes[*node as usize][1]),
            Child::Leaf(leaf) => self.items(leaf).iter().fold(Aabb::empty(), |all, &item| all.union(&bounds(item))),
        };
        let mut boxes = vec![[Aabb::empty(); 2]; self.nodes.len()];
        for (node, children) in self.nodes.iter().enumerate().rev() {
            boxes[node] = children.each_ref().map(|child| around(child, &boxes));
        }
        Fit { root: around(&self.root, &boxes), boxes }
    }
}

impl Fit {
    /// About how many boxes a ray through the root meets. It grows as items move away from their groups.
    pub fn cost(&self) -> f32 {
        self.boxes.as_flattened().iter().map(Aabb::half_area).sum::<f32>() / self.root.half_area()
    }
}

/// The boxes as the builder gets them. They are scaled to the unit cube, where no area overflows. Each is also
/// enlarged a little at random, since the builder joins equal boxes one pair at a time, which takes quadratic time.
fn conditioned(items: &[Aabb]) -> Vec<Aabb> {
    let all = items.iter().fold(Aabb::empty(), |all, item| all.union(item));
    // Halves, so that the widest finite box has a finite side.
    let half_side = (all.max / 2.0 - all.min / 2.0).max_element().max(f32::MIN_POSITIVE);
    let unit = |point: Vec3A| (point / 2.0 - all.min / 2.0) / half_side;
    let mut state = 1u32;
    let mut random = || {
        state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        (state >> 8) as f32 / (1 << 24) as f32
    };
    let mut margin = |most: f32| Vec3A::new(random(), random(), random()) * most;
    let enlarged = items.iter().map(|item| {
        let (low, high) = (unit(item.min), unit(item.max));
        let most = (high - low).max_element() * 1e-2 + 1e-5;
        Aabb::new(low - margin(most), high + margin(most))
    });
    enlarged.collect()
}

/// Joins neighbouring boxes from the bottom up, moves the worst-placed nodes, and merges small subtrees into leaves.
/// obvhs's own function for these steps reads a clock, which a browser does not have.
fn cluster(boxes: &[Aabb], leaf_size: u32) -> Bvh2 {
    let fast = BvhBuildParams::fast_build();
    let (mut builder, items) = (PlocBuilder::with_capacity(boxes.len()), (0..boxes.len() as u32).collect());
    let mut tree =
        builder.build(fast.ploc_search_distance, boxes, items, fast.sort_precision, fast.search_depth_threshold);
    ReinsertionOptimizer::default().run(&mut tree, fast.reinsertion_batch_ratio, None);
    let node_cost = 1.0;
    collapse(&mut tree, leaf_size, node_cost);
    tree
}

/// The items in the order of the leaves, and for each of the builder's nodes the stretch of them that it holds.
fn stretches_of(built: &Bvh2) -> (Vec<u32>, Vec<Range<u32>>) {
    let (mut order, mut stretches) = (Vec::new(), vec![0..0; built.nodes.len()]);
    let mut pending = vec![(0, false)];
    while let Some((position, is_done)) = pending.pop() {
        if is_done {
            stretches[position].end = order.len() as u32;
            continue;
        }
        stretches[position].start = order.len() as u32;
        pending.push((position, true));
        let node = &built.nodes[position];
        let first = node.first_index as usize;
        if node.is_leaf() {
            order.extend(&built.primitive_indices[first..first + node.prim_count as usize]);
        } else {
            pending.extend([(first + 1, false), (first, false)]);
        }
    }
    (order, stretches)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn depth(tree: &Tree, child: &Child) -> u32 {
        let Child::Node(node) = child else { return 0 };
        1 + tree.nodes[*node as usize].iter().map(|child| depth(tree, child)).max().unwrap()
    }

    fn assert_holds_each_once(tree: &Tree, count: u32) {
        let leaves = tree.nodes.as_flattened().iter().filter_map(|child| match child {
            Child::Leaf(leaf) => Some(tree.items(leaf)),
            Child::Node(_) => None,
        });
        let mut items: Vec<_> = leaves.flatten().copied().collect();
        items.sort_unstable();
        assert!(items.into_iter().eq(0..count));
    }

    #[test]
    fn boxes_that_nest_stay_within_the_depth() {
        let nested: Vec<_> = (0..200).map(|step| Aabb::new(Vec3A::ZERO, Vec3A::splat(1.05f32.powi(step)))).collect();
        let free = Tree::new(&nested, 1, 200);
        assert!(depth(&free, &free.root) > 9);
        let held = Tree::new(&nested, 1, 9);
        assert!(depth(&held, &held.root) <= 9);
        assert_holds_each_once(&held, 200);
    }

    #[test]
    fn equal_boxes_and_the_largest_ones_make_a_tree() {
        for item in [Aabb::from_point(Vec3A::ONE), Aabb::new(Vec3A::ZERO, Vec3A::X), Aabb::new(Vec3A::MIN, Vec3A::MAX)]
        {
            assert_holds_each_once(&Tree::new(&vec![item; 20_000], 4, 40), 20_000);
        }
    }
}

//! Places a graph's nodes in rows, top to bottom, so that edges seldom cross and never run through a node.
//!
//! It is Sugiyama's method: rank, give long edges a lane in each row that they pass, order each row by
//! where its neighbours are, and pull each box towards them. Edges from one port share their lanes.

use std::collections::HashMap;

use egui::{Pos2, Rect, Vec2, pos2, vec2};

use super::scopes::Group;
use crate::render::ResourceId;

const GAP: Vec2 = vec2(18.0, 20.0);
const LANE_GAP: f32 = 9.0;
/// A longer edge is drawn straight, which keeps the work linear in the number of edges.
const MOST_LANES: usize = 64;
const SWEEPS: usize = 12;

/// A pass or a closed scope with what it writes, or a resource that no pass writes.
pub(super) struct Node {
    pub group: Option<Group>,
    pub rect: Rect,
    /// Each resource, with its place relative to the node's corner.
    pub ports: Vec<(ResourceId, Rect)>,
}

pub(super) struct Edge {
    /// A node, and one of its ports.
    pub from: (usize, usize),
    pub to: usize,
    /// False where the two passes only have to keep their order.
    pub carries_data: bool,
    /// The edge's path. Each point is joined to the next by a curve that leaves and arrives heading down.
    pub points: Vec<Pos2>,
}

pub(super) struct Layout {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    pub bounds: Rect,
}

/// A place in a row, for a node or for a lane of an edge. In the list of slots, the nodes come first and in order.
#[derive(Default)]
struct Slot {
    rank: usize,
    width: f32,
    center: f32,
    above: Vec<usize>,
    below: Vec<usize>,
}

impl Layout {
    /// Places the nodes, which already have their sizes, and routes the edges.
    pub fn new(mut nodes: Vec<Node>, mut edges: Vec<Edge>) -> Self {
        let ranks = rank(&nodes, &edges);
        let slot = |(node, &rank): (&Node, &usize)| Slot { rank, width: node.rect.width(), ..Slot::default() };
        let mut slots: Vec<_> = nodes.iter().zip(&ranks).map(slot).collect();
        let lanes = add_lanes(&mut slots, &edges);
        let mut rows = vec![Vec::new(); ranks.iter().max().map_or(0, |last| last + 1)];
        slots.iter().enumerate().for_each(|(index, slot)| rows[slot.rank].push(index));
        arrange(&mut slots, &mut rows);

        let mut spans = Vec::<[f32; 2]>::new();
        for row in &rows {
            let top = spans.last().map_or(0.0, |[_, bottom]| bottom + GAP.y);
            let heights = row.iter().filter_map(|&slot| nodes.get(slot)).map(|node| node.rect.height());
            spans.push([top, top + heights.fold(0.0, f32::max)]);
        }
        for (node, slot) in nodes.iter_mut().zip(&slots) {
            node.rect =
                Rect::from_min_size(pos2(slot.center - slot.width / 2.0, spans[slot.rank][0]), node.rect.size());
        }
        for (edge, lanes) in edges.iter_mut().zip(lanes) {
            let (from, to) = (&nodes[edge.from.0], nodes[edge.to].rect);
            let start = from.ports[edge.from.1].1.center_bottom() + from.rect.min.to_vec2();
            edge.points = vec![start, pos2(start.x, spans[ranks[edge.from.0]][1])];
            edge.points
                .extend(lanes.iter().flat_map(|&lane| spans[slots[lane].rank].map(|y| pos2(slots[lane].center, y))));
            // Edges arrive spread along the top, each on the side that it comes from.
            let lean = edge.points.last().map_or(0.0, |last| (last.x - to.center().x) / to.width());
            edge.points.push(pos2(to.center().x + lean.tanh() * to.width() * 0.42, to.top()));
        }
        let corners = nodes.iter().flat_map(|node| [node.rect.min, node.rect.max]);
        let bounds =
            Rect::from_points(&corners.chain(edges.iter().flat_map(|edge| edge.points.clone())).collect::<Vec<_>>());
        Self { nodes, edges, bounds }
    }
}

/// The row of each node. A node first goes under every node that it follows. It then sinks to just above its
/// highest follower, which keeps edges short.
fn rank(nodes: &[Node], edges: &[Edge]) -> Vec<usize> {
    let (mut followers, mut waiting) = (vec![Vec::new(); nodes.len()], vec![0; nodes.len()]);
    for edge in edges {
        followers[edge.from.0].push(edge.to);
        waiting[edge.to] += 1;
    }
    let (mut ranks, mut sorted) =
        (vec![0; nodes.len()], Vec::from_iter((0..nodes.len()).filter(|&node| waiting[node] == 0)));
    let mut done = 0;
    while let Some(&node) = sorted.get(done) {
        for &follower in &followers[node] {
            ranks[follower] = ranks[follower].max(ranks[node] + 1);
            waiting[follower] -= 1;
            sorted.extend((waiting[follower] == 0).then_some(follower));
        }
        done += 1;
    }
    for &node in sorted.iter().rev() {
        ranks[node] = followers[node].iter().map(|&follower| ranks[follower] - 1).min().unwrap_or(ranks[node]);
    }
    ranks
}

/// Adds a slot for each row that an edge passes, and links every slot to its neighbours above and below.
/// It returns the slots of each edge's lanes.
fn add_lanes(slots: &mut Vec<Slot>, edges: &[Edge]) -> Vec<Vec<usize>> {
    let mut known = HashMap::new();
    let route = |edge: &Edge| {
        let passed = slots[edge.from.0].rank + 1..slots[edge.to].rank;
        let lane = |rank| {
            *known.entry((edge.from, rank)).or_insert_with(|| {
                slots.push(Slot { rank, ..Slot::default() });
                slots.len() - 1
            })
        };
        let lanes: Vec<_> = if passed.len() > MOST_LANES { Vec::new() } else { passed.map(lane).collect() };
        for (&upper, &lower) in [edge.from.0].iter().chain(&lanes).zip(lanes.iter().chain([&edge.to])) {
            if !slots[lower].above.contains(&upper) {
                slots[upper].below.push(lower);
                slots[lower].above.push(upper);
            }
        }
        lanes
    };
    edges.iter().map(route).collect()
}

/// Sweeps down and up, sorting each row by where its slots want to be and moving them as near as fits.
fn arrange(slots: &mut [Slot], rows: &mut [Vec<usize>]) {
    for sweep in 0..=SWEEPS {
        let is_down = sweep % 2 == 0;
        for index in 0..rows.len() {
            let row = &mut rows[if is_down { index } else { rows.len() - 1 - index }];
            let mut wishes: Vec<_> = row.iter().map(|&slot| (slot, wish(slots, slot, is_down))).collect();
            wishes.sort_by(|a, b| a.1.total_cmp(&b.1));
            *row = wishes.iter().map(|&(slot, _)| slot).collect();
            pack(slots, &wishes);
        }
    }
}

/// The mean place of a slot's neighbours. Nodes count for more than lanes, so chains of passes stay straight.
fn wish(slots: &[Slot], slot: usize, looks_up: bool) -> f32 {
    let Slot { above, below, center, width, .. } = &slots[slot];
    let neighbours = if looks_up { above } else { below }.iter().map(|&other| &slots[other]);
    let weighed = neighbours.map(|other| (other.center, if (other.width > 0.0) == (*width > 0.0) { 8.0 } else { 1.0 }));
    let (sum, total) =
        weighed.fold((0.0, 0.0), |(sum, total), (center, weight)| (sum + center * weight, total + weight));
    if total > 0.0 { sum / total } else { *center }
}

/// Moves the slots of a row as near to their wishes as they can be while in order and apart. Slots that would
/// collide form a pool, which moves as one to the mean of their wishes.
fn pack(slots: &mut [Slot], wishes: &[(usize, f32)]) {
    let mut offsets = vec![0.0];
    for pair in wishes.windows(2) {
        let (left, right) = (slots[pair[0].0].width, slots[pair[1].0].width);
        offsets.push(
            offsets[offsets.len() - 1] + (left + right) / 2.0 + if left + right > 0.0 { GAP.x } else { LANE_GAP },
        );
    }
    let mut pools = Vec::<(f32, usize)>::new();
    for (&(_, wish), offset) in wishes.iter().zip(&offsets) {
        let (mut sum, mut count) = (wish - offset, 1);
        while let Some(left) = pools.pop_if(|(left, size)| *left / *size as f32 > sum / count as f32) {
            (sum, count) = (sum + left.0, count + left.1);
        }
        pools.push((sum, count));
    }
    let shifts = pools.into_iter().flat_map(|(sum, count)| std::iter::repeat_n(sum / count as f32, count));
    for ((&(slot, _), offset), shift) in wishes.iter().zip(offsets).zip(shifts) {
        slots[slot].center = offset + shift;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::{BufferCount, BufferDescription, RenderGraph, Resource};

    #[test]
    fn nodes_stay_apart_and_edges_go_down_around_them() {
        let buffer = Resource::buffer("any", BufferDescription::new(4, BufferCount::Fixed(1)));
        let resource = RenderGraph::new("any").add_resource(buffer).unwrap();
        for seed in 0..50 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut node = |_| {
                let rect = Rect::from_min_size(Pos2::ZERO, vec2(random.u8(40..).into(), random.u8(20..60).into()));
                Node { group: None, rect, ports: vec![(resource, rect)] }
            };
            let nodes = (0..30).map(&mut node).collect();
            let edge = |to| Edge { from: (random.usize(..to), 0), to, carries_data: true, points: Vec::new() };
            let Layout { nodes, edges, .. } = Layout::new(nodes, (1..30).chain(10..30).map(edge).collect());
            for (index, node) in nodes.iter().enumerate() {
                assert!(nodes[..index].iter().all(|other| !other.rect.intersects(node.rect)), "seed {seed}");
            }
            for pair in edges.iter().flat_map(|edge| edge.points.windows(2)) {
                let stretch = Rect::from_two_pos(pair[0], pair[1]);
                assert!(pair[0].y <= pair[1].y, "seed {seed}");
                assert!(nodes.iter().all(|node| !node.rect.shrink(0.5).intersects(stretch)), "seed {seed}");
            }
        }
    }
}

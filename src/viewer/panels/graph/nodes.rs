//! Turns a graph into nodes and edges. A node is a pass, with the resources that it writes along its bottom.

use std::collections::HashMap;

use egui::{FontId, Pos2, Rect, Ui, Vec2, pos2, vec2};

use super::layout::{Edge, Layout, Node};
use super::theme;
use crate::render::{CompiledGraph, DependencyKind, LoadOp, Pass, PassId, ResourceId};

pub(super) const NAME_SIZE: f32 = 13.0;
pub(super) const DETAIL_SIZE: f32 = 11.0;
pub(super) const HEADER: f32 = 22.0;
const PORT: f32 = 17.0;
pub(super) const PADDING: f32 = 8.0;

/// Builds the nodes and edges, and has them placed.
pub(super) fn lay_out(ui: &Ui, compiled: &CompiledGraph) -> Layout {
    let graph = compiled.graph();
    let mut nodes: Vec<_> = graph.passes().map(|(id, _)| node(ui, compiled, Some(id), written(&graph[id]))).collect();
    let (mut edges, mut sources) = (Vec::<Edge>::new(), HashMap::new());
    for (id, _) in graph.passes() {
        let first = edges.len();
        for (resource, producer, carries_data) in inputs(compiled, id) {
            let from = producer.map(PassId::index).unwrap_or_else(|| {
                *sources.entry(resource).or_insert_with(|| {
                    nodes.push(node(ui, compiled, None, vec![resource]));
                    nodes.len() - 1
                })
            });
            let from = (from, nodes[from].ports.iter().position(|port| port.0 == resource).unwrap_or(0));
            if !nodes[from.0].ports.is_empty() && edges[first..].iter().all(|edge| edge.from != from) {
                edges.push(Edge { from, to: id.index(), carries_data, points: Vec::new() });
            }
        }
    }
    Layout::new(nodes, edges)
}

fn written(pass: &Pass) -> Vec<ResourceId> {
    let mut resources: Vec<_> = pass.writes.iter().map(|write| write.resource).collect();
    resources.sort_unstable();
    resources.dedup();
    resources
}

/// The edges into a pass. Each is a resource, the pass that wrote it if one did, and whether this pass uses its
/// contents rather than only having to come later.
fn inputs(compiled: &CompiledGraph, id: PassId) -> Vec<(ResourceId, Option<PassId>, bool)> {
    let (graph, mut inputs) = (compiled.graph(), Vec::new());
    let reads = graph[id].reads.iter().map(|read| read.resource);
    if compiled.culled().binary_search(&id).is_ok() {
        // Nothing orders a culled pass, so it hangs from the latest writer that was registered before it.
        let loads = graph[id].writes.iter().filter(|write| write.load == LoadOp::Load).map(|write| write.resource);
        let writer =
            |resource| graph.passes().take(id.index()).filter(|(_, pass)| written(pass).contains(&resource)).last();
        return reads.chain(loads).map(|resource| (resource, writer(resource).map(|(id, _)| id), true)).collect();
    }
    for dependency in compiled.dependencies(id) {
        let carries_data = matches!(dependency.kind, DependencyKind::Read | DependencyKind::Load);
        inputs.push((dependency.resource, Some(dependency.pass), carries_data));
    }
    inputs.sort_by_key(|&(.., carries_data)| !carries_data);
    let unwritten: Vec<_> = reads.filter(|&read| !inputs.iter().any(|input| input.0 == read && input.2)).collect();
    inputs.extend(unwritten.into_iter().map(|resource| (resource, None, true)));
    inputs
}

fn node(ui: &Ui, compiled: &CompiledGraph, pass: Option<PassId>, resources: Vec<ResourceId>) -> Node {
    let measure = |text: &str, size| {
        ui.painter().layout_no_wrap(text.to_owned(), FontId::proportional(size), theme::TEXT).size().x + 2.0 * PADDING
    };
    let header = pass.map_or(Vec2::ZERO, |id| {
        vec2(measure(&compiled.graph()[id].name, NAME_SIZE) + measure(detail(compiled, id), DETAIL_SIZE), HEADER)
    });
    let widths: Vec<_> = resources.iter().map(|&id| measure(&compiled.graph()[id].name, DETAIL_SIZE)).collect();
    let stretch = (header.x / widths.iter().sum::<f32>()).max(1.0);
    let mut corner = pos2(0.0, header.y);
    let port = |(id, width): (ResourceId, f32)| {
        let rect = Rect::from_min_size(corner, vec2(width * stretch, PORT));
        corner = rect.right_top();
        (id, rect)
    };
    let ports: Vec<_> = resources.into_iter().zip(widths).map(port).collect();
    let rect = Rect::from_min_max(Pos2::ZERO, ports.last().map_or(header.to_pos2(), |(_, rect)| rect.max));
    Node { pass, rect, ports }
}

pub(super) fn is_culled(compiled: &CompiledGraph, pass: Option<PassId>) -> bool {
    pass.is_some_and(|id| compiled.culled().binary_search(&id).is_ok())
}

pub(super) fn detail(compiled: &CompiledGraph, id: PassId) -> &'static str {
    if is_culled(compiled, Some(id)) { "culled" } else { compiled.graph()[id].kind.name() }
}

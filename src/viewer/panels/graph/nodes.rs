//! Turns a graph into nodes and edges. A node is a pass or a closed scope, with the resources that it writes along its
//! bottom and a thumbnail at its left.

use std::collections::{HashMap, HashSet};

use egui::{FontId, Pos2, Rect, Ui, Vec2, pos2, vec2};

use super::layout::{Edge, Layout, Node};
use super::scopes::{Group, Scopes};
use super::theme;
use crate::render::{CompiledGraph, DependencyKind, LoadOp, Pass, PassId, ResourceId};

pub(super) const NAME_SIZE: f32 = 13.0;
pub(super) const DETAIL_SIZE: f32 = 11.5;
const HEADER: f32 = 21.0;
const PORT: f32 = 17.0;
const THUMBNAIL: f32 = 50.0;
/// The width of the sign that opens or closes a scope.
const HANDLE: f32 = 20.0;
pub(super) const PADDING: f32 = 8.0;

/// Builds the nodes and edges, and has them placed.
pub(super) fn lay_out(ui: &Ui, compiled: &CompiledGraph, scopes: &Scopes) -> Layout {
    let (graph, groups) = (compiled.graph(), scopes.groups(compiled));
    let homes = groups.iter().enumerate().flat_map(|(node, group)| group.passes.iter().map(move |&id| (id, node)));
    let homes: HashMap<_, _> = homes.collect();
    // Each is a resource, the node that wrote it if one did, the node that it goes to, and whether it carries data.
    let mut links = Vec::new();
    for (to, group) in groups.iter().enumerate() {
        let inputs = group.passes.iter().flat_map(|&id| inputs(compiled, id));
        let inputs =
            inputs.map(|(resource, pass, carries_data)| (resource, pass.map(|id| homes[&id]), to, carries_data));
        links.extend(inputs.filter(|&(_, from, ..)| from != Some(to)));
    }
    links.sort_by_key(|&(.., to, carries_data)| (to, !carries_data));
    let leaving: HashSet<_> = links.iter().filter_map(|&(resource, from, ..)| Some((from?, resource))).collect();

    let mut nodes = Vec::new();
    for (index, group) in groups.into_iter().enumerate() {
        // A closed scope shows what leaves it, and what its last pass writes.
        let mut ports: Vec<_> = group.passes.iter().flat_map(|&id| written(&graph[id])).collect();
        let last = group.passes.last().map(|&id| written(&graph[id])).unwrap_or_default();
        ports.retain(|resource| leaving.contains(&(index, *resource)) || last.contains(resource));
        ports.sort_unstable();
        ports.dedup();
        nodes.push(node(ui, compiled, Some(group), ports));
    }
    let (mut edges, mut sources, mut known) = (Vec::new(), HashMap::new(), HashSet::new());
    for (resource, from, to, carries_data) in links {
        let from = from.unwrap_or_else(|| {
            *sources.entry(resource).or_insert_with(|| {
                nodes.push(node(ui, compiled, None, vec![resource]));
                nodes.len() - 1
            })
        });
        let from = (from, nodes[from].ports.iter().position(|port| port.0 == resource).unwrap_or(0));
        if !nodes[from.0].ports.is_empty() && known.insert((from, to)) {
            edges.push(Edge { from, to, carries_data, points: Vec::new() });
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

fn node(ui: &Ui, compiled: &CompiledGraph, group: Option<Group>, resources: Vec<ResourceId>) -> Node {
    let measure = |text: &str, size| {
        ui.painter().layout_no_wrap(text.to_owned(), FontId::proportional(size), theme::TEXT).size().x + 2.0 * PADDING
    };
    let header = group.as_ref().map_or(Vec2::ZERO, |group| {
        let words = measure(title(compiled, group), NAME_SIZE) + measure(&detail(compiled, group), DETAIL_SIZE);
        vec2(words - PADDING + if group.scope.is_some() { HANDLE } else { 0.0 }, HEADER)
    });
    let names = resources.iter().map(|&id| port_name(compiled, group.as_ref(), id));
    let widths: Vec<_> = names.map(|name| measure(name, DETAIL_SIZE)).collect();
    let stretch = (header.x / widths.iter().sum::<f32>()).max(1.0);
    let writes_target = resources.iter().any(|&id| compiled.graph()[id].storage.target().is_some());
    let has_thumbnail = writes_target && group.as_ref().is_some_and(|group| !is_culled(compiled, group));
    let mut corner = pos2(if has_thumbnail { THUMBNAIL } else { 0.0 }, header.y);
    let port = |(id, width): (ResourceId, f32)| {
        let rect = Rect::from_min_size(corner, vec2(width * stretch, PORT));
        corner = rect.right_top();
        (id, rect)
    };
    let ports: Vec<_> = resources.into_iter().zip(widths).map(port).collect();
    let rect = Rect::from_min_max(Pos2::ZERO, ports.last().map_or(header.to_pos2(), |(_, rect)| rect.max));
    Node { group, rect, ports }
}

impl Node {
    /// The room at its left, which is empty if it has no thumbnail.
    pub fn thumbnail(&self) -> Rect {
        self.rect.with_max_x(self.rect.left() + self.ports.first().map_or(0.0, |(_, port)| port.left()))
    }

    pub fn header(&self) -> Rect {
        self.rect.with_min_x(self.thumbnail().right()).with_max_y(self.rect.top() + HEADER)
    }

    /// The sign at the end of its header, if it is in a scope.
    pub fn handle(&self) -> Option<Rect> {
        self.group.as_ref()?.scope.as_ref().map(|_| self.header().with_min_x(self.rect.right() - HANDLE))
    }
}

pub(super) fn is_culled(compiled: &CompiledGraph, group: &Group) -> bool {
    compiled.culled().binary_search(&group.passes[0]).is_ok()
}

pub(super) fn title<'a>(compiled: &'a CompiledGraph, group: &'a Group) -> &'a str {
    group.scope.as_ref().filter(|_| group.is_closed).unwrap_or(&compiled.graph()[group.passes[0]].name)
}

pub(super) fn detail(compiled: &CompiledGraph, group: &Group) -> String {
    match group.passes[..] {
        _ if is_culled(compiled, group) => "culled".to_owned(),
        [only] if !group.is_closed => compiled.graph()[only].kind.name().to_owned(),
        [_] => "1 pass".to_owned(),
        _ => format!("{} passes", group.passes.len()),
    }
}

/// A resource's name, without the scope that the node's title already has.
pub(super) fn port_name<'a>(compiled: &'a CompiledGraph, group: Option<&Group>, id: ResourceId) -> &'a str {
    let name = &compiled.graph()[id].name;
    let within = |scope: &String| name.strip_prefix(scope)?.strip_prefix('/');
    group.and_then(|group| within(group.scope.as_ref()?)).unwrap_or(name)
}

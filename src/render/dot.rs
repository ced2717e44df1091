//! The Graphviz dump.

use std::fmt;

use super::dump::printable;
use super::{CompiledGraph, DependencyKind, Part, PassId, Residency, ResourceId, Transition};

impl CompiledGraph {
    /// The graph in Graphviz's DOT language: passes are boxes, resources are ellipses, and the
    /// resources that share an allocation stand in one cluster. Passes run from top to bottom. Bytes are
    /// those at `viewport`.
    pub fn dot(&self, viewport: [u32; 2]) -> String {
        Dot { compiled: self, viewport }.to_string()
    }
}

struct Dot<'a> {
    compiled: &'a CompiledGraph,
    viewport: [u32; 2],
}

/// One quoted string with a line for each item. Graphviz reads entities even between quotes.
fn quoted<S: AsRef<str>>(lines: impl IntoIterator<Item = S>) -> String {
    let escape = |line: S| printable(line.as_ref()).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.into_iter().map(escape).collect::<Vec<_>>().join("\\n"))
}

impl fmt::Display for Dot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (compiled, graph) = (self.compiled, self.compiled.graph());
        // Without `newrank`, the members of a cluster would all stand in one row.
        writeln!(f, "digraph {} {{\n    newrank=true;", quoted([graph.name()]))?;
        for (number, group) in compiled.alias_groups().iter().enumerate() {
            let bytes = graph[group.members[0]].storage.bytes(self.viewport);
            writeln!(f, "    subgraph cluster_{number} {{\n        label=\"allocation {number}: {bytes} bytes\";")?;
            group.members.iter().try_for_each(|&id| self.resource(f, id, "        "))?;
            writeln!(f, "    }}")?;
        }
        for (id, resource) in graph.resources() {
            if resource.residency != Residency::Transient || compiled.lifetime(id).is_none() {
                self.resource(f, id, "    ")?;
            }
            if let Some(source) = resource.history_of {
                let (source, id) = (source.index(), id.index());
                writeln!(f, "    r{source} -> r{id} [label=\"next frame\", style=dotted, constraint=false];")?;
            }
        }
        for (&pass, transitions) in compiled.order().iter().zip(&compiled.transitions().passes) {
            self.pass(f, pass, Some(transitions))?;
        }
        compiled.culled().iter().try_for_each(|&pass| self.pass(f, pass, None))?;
        for pair in compiled.order().windows(2) {
            writeln!(f, "    p{} -> p{} [style=invis];", pair[0].index(), pair[1].index())?;
        }
        writeln!(f, "}}")
    }
}

impl Dot<'_> {
    fn resource(&self, f: &mut fmt::Formatter<'_>, id: ResourceId, indent: &str) -> fmt::Result {
        let resource = &self.compiled.graph()[id];
        let life = match self.compiled.lifetime(id) {
            Some(lifetime) => format!("{}, passes {} to {}", resource.residency, lifetime.first, lifetime.last),
            None => format!("{}, unused", resource.residency),
        };
        let label = quoted([&resource.name, &resource.columns().join(" "), &life]);
        let tooltip = quoted(resource.origin.iter().map(ToString::to_string));
        writeln!(f, "{indent}r{} [label={label}, tooltip={tooltip}];", id.index())
    }

    /// A pass with its edges. A culled one has no transitions.
    fn pass(&self, f: &mut fmt::Formatter<'_>, id: PassId, transitions: Option<&[Transition]>) -> fmt::Result {
        let (compiled, pass, node) = (self.compiled, &self.compiled.graph()[id], id.index());
        let (style, status) = match transitions {
            Some(_) => ("solid", format!("{:?} queue", pass.kind.queue()).to_lowercase()),
            None => ("dashed", "culled".to_owned()),
        };
        let fused = pass.fused.iter().map(|name| format!("+ {name}"));
        let label = quoted([pass.name.clone(), format!("{}, {status}", pass.kind.name())].into_iter().chain(fused));
        let tooltip = quoted(pass.origin.iter().map(ToString::to_string));
        writeln!(f, "    p{node} [shape=box, style={style}, label={label}, tooltip={tooltip}];")?;

        let edge = |resource: ResourceId, part: Part, version: Option<&u32>| {
            let changes = transitions.into_iter().flatten().filter(|t| (t.resource, t.part) == (resource, part));
            let changes = changes.map(|t| format!("{} to {}", t.from.map_or("undefined", |u| u.name()), t.to.name()));
            let label = quoted(version.map(|version| format!("v{version}{part}")).into_iter().chain(changes));
            format!("label={label}, style={style}")
        };
        for (index, read) in pass.reads.iter().enumerate() {
            let edge = edge(read.resource, read.part, compiled.versions_read(id).get(index));
            writeln!(f, "    r{} -> p{node} [{edge}];", read.resource.index())?;
        }
        for (index, write) in pass.writes.iter().enumerate() {
            let edge = edge(write.resource, write.part, compiled.versions_written(id).get(index));
            // Only a resource's first write decides its row. If later writes did too, they would form a loop with its
            // readers.
            let is_first = compiled.lifetime(write.resource).is_none_or(|life| compiled.order()[life.first] == id);
            writeln!(f, "    p{node} -> r{} [{edge}, constraint={is_first}];", write.resource.index())?;
        }
        let mut orderings = compiled.dependencies(id).iter().filter(|other| other.kind != DependencyKind::Read);
        orderings.try_for_each(|other| {
            let reason = format!("{:?}", other.kind).to_lowercase();
            writeln!(f, "    p{} -> p{node} [label=\"{reason}\", style=dotted];", other.pass.index())
        })
    }
}

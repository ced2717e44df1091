//! A compiled graph as JSON, for inspectors and scripts.

use serde_json::{Value, json};

use crate::plan::Plan;
use crate::render::{
    ClearValue, CompiledGraph, LoadOp, PassId, Read, Resource, ResourceId, Storage, TargetShape, Transition, Usage,
    Write,
};
use crate::source::SourceOrigin;

/// Describes a graph in full as JSON, with sizes and bytes at `viewport`. The same graph always
/// gives the same text. `plan` is the plan that was compiled with it.
pub fn describe(compiled: &CompiledGraph, plan: &Plan, viewport: [u32; 2]) -> String {
    let (graph, transitions) = (compiled.graph(), compiled.transitions());
    let describer = Describer { compiled, viewport };
    let allocations = compiled.allocations();
    let mut allocation_of = vec![None; graph.resources().len()];
    for (number, members) in allocations.iter().enumerate() {
        members.iter().for_each(|member| allocation_of[member.index()] = Some(number));
    }
    let passes = compiled.order().iter().zip(&transitions.passes);
    let description = json!({
        "name": graph.name(),
        "planId": format!("{:016x}", plan.id),
        "viewport": viewport,
        "passes": list(passes, |(&pass, transitions)| describer.pass(pass, transitions)),
        "culled": list(compiled.culled(), |&pass| describer.pass(pass, &[])),
        "finalTransitions": list(&transitions.finish, |transition| describer.transition(transition)),
        "resources": list(graph.resources(), |(id, resource)| describer.resource(id, resource, allocation_of[id.index()])),
        "allocations": list(&allocations, |members| describer.allocation(members)),
        "transientBytes": compiled.transient_bytes(viewport),
        "transientBytesUnaliased": compiled.unaliased_bytes(viewport),
    });
    format!("{description:#}")
}

struct Describer<'a> {
    compiled: &'a CompiledGraph,
    viewport: [u32; 2],
}

impl Describer<'_> {
    fn name(&self, resource: ResourceId) -> &str {
        &self.compiled.graph()[resource].name
    }

    fn pass(&self, id: PassId, transitions: &[Transition]) -> Value {
        let (compiled, graph) = (self.compiled, self.compiled.graph());
        let pass = &graph[id];
        let dependencies = list(compiled.dependencies(id), |dependency| {
            let (pass, resource) = (&graph[dependency.pass].name, self.name(dependency.resource));
            json!({ "pass": pass, "resource": resource, "kind": word(dependency.kind) })
        });
        json!({
            "name": pass.name,
            "kind": pass.kind.name(),
            "queue": word(pass.kind.queue()),
            "owner": pass.owner,
            "origin": origin(&pass.origin),
            "keep": pass.keep,
            "fused": pass.fused,
            "reads": list(pass.reads.iter().enumerate(), |(index, read)| self.read(read, compiled.versions_read(id).get(index))),
            "writes": list(pass.writes.iter().enumerate(), |(index, write)| self.write(write, compiled.versions_written(id).get(index))),
            "dependencies": dependencies,
            "transitions": list(transitions, |transition| self.transition(transition)),
        })
    }

    fn read(&self, read: &Read, version: Option<&u32>) -> Value {
        json!({
            "resource": self.name(read.resource),
            "kind": word(read.kind),
            "version": version,
            "after": read.after,
            "mip": read.part.mip,
            "layer": read.part.layer,
            "origin": origin(&read.origin),
        })
    }

    fn write(&self, write: &Write, version: Option<&u32>) -> Value {
        let (load, clear) = match write.load {
            LoadOp::Clear(ClearValue::Color(color)) => ("clear".into(), json!(color)),
            LoadOp::Clear(ClearValue::Uint(value)) => ("clear".into(), json!(value)),
            LoadOp::Clear(ClearValue::Depth(depth)) => ("clear".into(), json!(depth)),
            load => (word(load), Value::Null),
        };
        json!({
            "resource": self.name(write.resource),
            "kind": word(write.kind),
            "version": version,
            "mip": write.part.mip,
            "layer": write.part.layer,
            "load": load,
            "clear": clear,
            "store": word(write.store),
        })
    }

    fn transition(&self, Transition { resource, part, from, to }: &Transition) -> Value {
        let (resource, from) = (self.name(*resource), from.map(Usage::name));
        json!({ "resource": resource, "mip": part.mip, "layer": part.layer, "from": from, "to": to.name() })
    }

    fn resource(&self, id: ResourceId, resource: &Resource, allocation: Option<usize>) -> Value {
        let pass = |position: usize| &self.compiled.graph()[self.compiled.order()[position]].name;
        let lifetime = self.compiled.lifetime(id).map(|life| {
            json!({ "first": life.first, "last": life.last, "firstPass": pass(life.first), "lastPass": pass(life.last) })
        });
        let mut described = json!({
            "name": resource.name,
            "description": self.description(&resource.storage),
            "residency": resource.residency.to_string(),
            "historyOf": resource.history_of().map(|source| self.name(source)),
            "aliasClass": resource.alias_class,
            "initialUsage": resource.initial_usage.map(Usage::name),
            "finalUsage": resource.final_usage.map(Usage::name),
            "lifetime": lifetime,
            "allocation": allocation,
            "bytes": resource.storage.bytes(self.viewport),
            "origin": origin(&resource.origin),
        });
        if resource.is_sized_by_scene() {
            described["sizedByScene"] = true.into();
        }
        described
    }

    fn description(&self, storage: &Storage) -> Value {
        let (kind, target) = match storage {
            Storage::Target(target) if storage.is_depth() => ("depthTarget", target),
            Storage::Target(target) => ("renderTarget", target),
            Storage::Buffer(buffer) => {
                return json!({ "kind": "buffer", "stride": buffer.stride, "elements": buffer.elements(self.viewport) });
            }
        };
        let shape = match target.shape {
            TargetShape::Flat => "2d",
            TargetShape::Array(_) => "2dArray",
            TargetShape::Cube => "cube",
            TargetShape::Volume(_) => "3d",
        };
        json!({
            "kind": kind,
            "format": target.format.to_string(),
            "size": target.size.to_string(),
            "shape": shape,
            "extent": target.extent(self.viewport, 0),
            "mips": target.mips,
            "samples": target.samples,
        })
    }

    fn allocation(&self, members: &[ResourceId]) -> Value {
        let first = &self.compiled.graph()[members[0]];
        json!({
            "resources": list(members, |&member| self.name(member).into()),
            "residency": first.residency.to_string(),
            "bytes": first.storage.bytes(self.viewport),
        })
    }
}

fn list<T>(items: impl IntoIterator<Item = T>, describe: impl FnMut(T) -> Value) -> Value {
    items.into_iter().map(describe).collect()
}

/// The name of an enum's variant, starting in lower case. The variant must have no fields.
fn word(variant: impl std::fmt::Debug) -> String {
    let mut name = format!("{variant:?}");
    name[..1].make_ascii_lowercase();
    name
}

fn origin(origin: &Option<SourceOrigin>) -> Value {
    origin.as_ref().map_or(Value::Null, |SourceOrigin { file, line, column, .. }| {
        json!({ "file": file.name, "line": line, "column": column, "owner": file.owner })
    })
}

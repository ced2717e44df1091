//! Sorts passes by their dependencies, or names a cycle among them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::versions::Links;
use super::{Dependency, DependencyKind, GraphError, GraphErrorKind, PassId, RenderGraph};

/// Every pass after those it depends on, the earliest-registered ready pass first.
pub(super) fn sort(graph: &RenderGraph, links: &[Links]) -> Result<Vec<PassId>, GraphError> {
    let mut waiting: Vec<usize> = links.iter().map(|links| links.dependencies.len()).collect();
    let mut followers = vec![Vec::new(); links.len()];
    for (pass, links) in links.iter().enumerate() {
        links.dependencies.iter().for_each(|dependency| followers[dependency.pass.0].push(pass));
    }
    let mut ready: BinaryHeap<_> = (0..links.len()).filter(|&pass| waiting[pass] == 0).map(Reverse).collect();
    let mut order = Vec::with_capacity(links.len());
    while let Some(Reverse(pass)) = ready.pop() {
        order.push(PassId(pass));
        for &follower in &followers[pass] {
            waiting[follower] -= 1;
            if waiting[follower] == 0 {
                ready.push(Reverse(follower));
            }
        }
    }
    match waiting.iter().position(|&count| count > 0) {
        Some(stuck) => Err(describe(graph, &cycle(links, &waiting, PassId(stuck)))),
        None => Ok(order),
    }
}

/// Each pass of one cycle with its dependency on the pass before it, from the earliest-registered.
/// Every waiting pass waits on another, so a walk back from any of them must reach a cycle.
fn cycle(links: &[Links], waiting: &[usize], mut pass: PassId) -> Vec<(PassId, Dependency)> {
    let mut path = Vec::new();
    let mut visited = vec![None; links.len()];
    while visited[pass.0].is_none() {
        visited[pass.0] = Some(path.len());
        let Some(&dependency) = links[pass.0].dependencies.iter().find(|other| waiting[other.pass.0] > 0) else {
            break;
        };
        path.push((pass, dependency));
        pass = dependency.pass;
    }
    let mut cycle = path.split_off(visited[pass.0].unwrap_or(0));
    cycle.reverse();
    let earliest = (0..cycle.len()).min_by_key(|&position| cycle[position].0).unwrap_or(0);
    cycle.rotate_left(earliest);
    cycle
}

fn describe(graph: &RenderGraph, cycle: &[(PassId, Dependency)]) -> GraphError {
    let passes = cycle.iter().map(|&(pass, _)| graph[pass].name.clone()).collect();
    let error = GraphErrorKind::Cycle { passes }.at(cycle.first().and_then(|&(pass, _)| graph[pass].origin.clone()));
    cycle.iter().fold(error, |error, &(pass, dependency)| {
        let (later, earlier, resource) = (&graph[pass], &graph[dependency.pass].name, &graph[dependency.resource].name);
        let reason = match dependency.kind {
            DependencyKind::Read => {
                format!("reads \"{resource}\", which \"{earlier}\" writes{}", remedy(graph, pass, dependency))
            }
            DependencyKind::Load | DependencyKind::Replace => format!("writes \"{resource}\" after \"{earlier}\" does"),
            DependencyKind::Overwrite => format!("overwrites the version of \"{resource}\" that \"{earlier}\" reads"),
        };
        error.with_related(later.origin.clone(), format!("\"{}\" {reason}", later.name))
    })
}

/// For a reader declared between two writers, how to ask for the version that it probably meant.
fn remedy(graph: &RenderGraph, reader: PassId, dependency: Dependency) -> String {
    let earlier = graph.passes[..reader.0].iter().filter(|_| reader < dependency.pass);
    let mut writers = earlier.filter(|pass| pass.writes.iter().any(|write| write.resource == dependency.resource));
    let remedy = |name: &String| format!(" last: for what \"{name}\" left in it, use :after(\"{name}\")");
    writers.next_back().map_or_else(String::new, |writer| remedy(&writer.name))
}

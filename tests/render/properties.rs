//! Random graphs, run on a model of memory.

use std::collections::HashMap;

use fastrand::Rng;

use super::*;

/// Passes over a few two-mip targets. Each read names the version that it sees when the passes run
/// as registered, half the time by `after`, so most graphs are valid and some are cycles.
fn random_graph(rng: &mut Rng) -> RenderGraph {
    let mut graph = RenderGraph::new("random");
    let mut cells: Vec<(ResourceId, u32, Option<String>)> = Vec::new();
    for index in 0..rng.usize(2..30) {
        let name = format!("p{index}");
        let mut pass = pass(&name);
        if cells.is_empty() || rng.u8(..4) > 0 {
            let format = [TargetFormat::R8Unorm, TargetFormat::Rgba16Float][rng.usize(..2)];
            let mut description = viewport(format, 1.0);
            description.mips = 2;
            let target = described(&mut graph, &format!("t{index}"), description);
            cells.extend([(target, 1, None), (target, 0, None)]);
        }
        let fresh = cells.len() >= 2 && cells[cells.len() - 1].2.is_none();
        let written = if fresh { cells.len() - 1 } else { rng.usize(..cells.len()) };
        for (cell, (target, level, writer)) in cells.iter().enumerate() {
            if let Some(writer) = writer.as_ref().filter(|_| cell != written && rng.usize(..cells.len()) < 3) {
                let read = sample(*target).part(mip(*level));
                pass = pass.read(if rng.bool() { read.after(writer) } else { read });
            }
        }
        let (target, level, writer) = &mut cells[written];
        let write = if writer.replace(name).is_some() && rng.bool() { load(*target) } else { clear(*target) };
        pass.keep = rng.u8(..10) == 0;
        add(&mut graph, [pass.write(write.part(mip(*level)))]);
    }
    let (last, output) = (cells.iter().rfind(|cell| cell.2.is_some()).unwrap(), output(&mut graph));
    add(&mut graph, [pass("show").read(sample(last.0).part(mip(last.1))).write(clear(output))]);
    graph
}

/// The last pass registered before `end` that writes a mip.
fn writer(graph: &RenderGraph, resource: ResourceId, part: Part, end: usize) -> PassId {
    let writes = |pass: &Pass| pass.writes.iter().any(|write| (write.resource, write.part) == (resource, part));
    graph.passes().take(end).filter(|(_, pass)| writes(pass)).last().unwrap().0
}

/// The passes whose work a pass has to find in memory, with where.
fn inputs(graph: &RenderGraph, id: PassId) -> Vec<(ResourceId, Part, PassId)> {
    let end = |read: &Read| read.after.as_ref().map_or(usize::MAX, |name| graph.find_pass(name).unwrap().index() + 1);
    let reads = graph[id].reads.iter().map(|read| (read.resource, read.part, end(read)));
    let loads = graph[id].writes.iter().filter(|write| write.load == LoadOp::Load);
    let all = reads.chain(loads.map(|write| (write.resource, write.part, id.index())));
    all.map(|(resource, part, end)| (resource, part, writer(graph, resource, part, end))).collect()
}

fn for_each_valid_graph(check: impl Fn(&RenderGraph, &CompiledGraph)) {
    let (mut valid, mut shared, mut culled) = (0, 0, 0);
    for seed in 0..400 {
        let graph = random_graph(&mut Rng::with_seed(seed));
        match graph.compile() {
            Ok(compiled) => {
                println!("seed {seed}");
                check(&graph, &compiled);
                valid += 1;
                shared += usize::from(compiled.alias_groups().iter().any(|group| group.members.len() > 1));
                culled += usize::from(!compiled.culled().is_empty());
            }
            Err(errors) => assert!(matches!(errors[0].kind, GraphErrorKind::Cycle { .. }), "seed {seed}: {errors:?}"),
        }
    }
    assert!(valid > 150 && shared > 30 && culled > 30, "{valid} valid, {shared} sharing, {culled} culling");
}

#[test]
fn every_pass_finds_the_version_it_names_in_shared_memory() {
    for_each_valid_graph(|graph, compiled| {
        let allocation = |id| compiled.alias_groups().iter().position(|group| group.members.contains(&id));
        let mut memory = HashMap::new();
        for &id in compiled.order() {
            for (resource, part, writer) in inputs(graph, id) {
                assert_eq!(memory.get(&(allocation(resource), part)), Some(&writer), "{compiled}");
            }
            memory.extend(graph[id].writes.iter().map(|write| ((allocation(write.resource), write.part), id)));
        }
    });
}

#[test]
fn order_respects_every_edge_and_repeats() {
    for_each_valid_graph(|graph, compiled| {
        for (position, &pass) in compiled.order().iter().enumerate() {
            let earlier = &compiled.order()[..position];
            assert!(compiled.dependencies(pass).iter().all(|dependency| earlier.contains(&dependency.pass)));
        }
        assert_eq!(graph.compile().unwrap().to_string(), compiled.to_string());
    });
}

#[test]
fn aliased_lifetimes_never_overlap_and_each_used_target_has_one_group() {
    for_each_valid_graph(|graph, compiled| {
        for pair in compiled.alias_groups().iter().flat_map(|group| group.members.windows(2)) {
            assert!(compiled.lifetime(pair[0]).unwrap().last < compiled.lifetime(pair[1]).unwrap().first);
            assert_eq!(graph[pair[0]].storage, graph[pair[1]].storage);
        }
        for (id, resource) in graph.resources() {
            let groups = compiled.alias_groups().iter().filter(|group| group.members.contains(&id)).count();
            assert_eq!(groups, usize::from(resource.name != "output" && compiled.lifetime(id).is_some()));
        }
    });
}

#[test]
fn a_pass_survives_exactly_when_its_work_is_seen() {
    for_each_valid_graph(|graph, compiled| {
        let used: Vec<_> = compiled.order().iter().flat_map(|&pass| inputs(graph, pass)).map(|input| input.2).collect();
        for (id, pass) in graph.passes() {
            let seen = pass.keep || pass.name == "show" || used.contains(&id);
            assert_eq!((compiled.order().contains(&id), compiled.culled().contains(&id)), (seen, !seen));
        }
    });
}

//! Sizes, lifetimes and shared memory.

use super::*;

fn groups(graph: &RenderGraph) -> String {
    let names = |group: &AliasGroup| group.members.iter().map(|&id| &*graph[id].name).collect::<Vec<_>>().join("+");
    graph.compile().unwrap().alias_groups().iter().map(names).collect::<Vec<_>>().join(" ")
}

/// `a`, `b`, `c`, each read by the next one's writer, with `c` changed by `change`.
fn chain(change: impl FnOnce(&mut Resource)) -> RenderGraph {
    let mut graph = RenderGraph::new("g");
    let (a, b) = (target(&mut graph, "a"), target(&mut graph, "b"));
    let mut c = Resource::render_target("c", hdr());
    change(&mut c);
    let (c, output) = (graph.add_resource(c).unwrap(), output(&mut graph));
    add(&mut graph, [filter("1", &[], a), filter("2", &[a], b), filter("3", &[b], c), filter("4", &[c], output)]);
    graph
}

#[test]
fn sizes_round_to_the_nearest_pixel_and_never_to_zero() {
    assert_eq!(TargetSize::Viewport(0.5).resolve([1921, 1080]), [961, 540]);
    assert_eq!(TargetSize::Viewport(0.25).resolve([5, 1]), [1, 1]);
    assert_eq!(TargetSize::Viewport(2.0).resolve([0, 3]), [1, 6]);
    assert_eq!(TargetSize::Absolute(64, 32).resolve([0, 0]), [64, 32]);
    assert_eq!(with_mips(4).extent([1, 1], 0), [8, 1, 1]);
}

#[test]
fn lifetimes_that_share_a_pass_overlap() {
    let graph = chain(|_| {});
    let compiled = graph.compile().unwrap();
    let [a, b, c] = ["a", "b", "c"].map(|name| compiled.lifetime(graph.find_resource(name).unwrap()).unwrap());
    assert_eq!((a.first, a.last, b.first, b.last), (0, 1, 1, 2));
    assert!(a.overlaps(b) && !a.overlaps(c));
    assert_eq!(groups(&graph), "a+c b");
    assert_eq!((compiled.transient_bytes([10, 10]), compiled.unaliased_bytes([10, 10])), (1600, 2400));
}

#[test]
fn only_equal_descriptions_of_one_class_share() {
    let with = |description| groups(&chain(|c| c.storage = Storage::Target(description)));
    assert_eq!(with(viewport(TargetFormat::Rg32Float, 1.0)), "a b c");
    assert_eq!(with(viewport(TargetFormat::Rgba16Float, 0.5)), "a b c");
    assert_eq!(groups(&chain(|c| c.alias_class = Some("mine".into()))), "a b c");
}

#[test]
fn persistent_and_imported_targets_never_share() {
    assert_eq!(groups(&chain(|c| c.residency = Residency::Persistent)), "a b");
    assert_eq!(groups(&chain(|c| c.residency = Residency::Imported)), "a b");
}

#[test]
fn a_target_whose_history_is_read_lasts_until_the_frame_ends() {
    let mut graph = chain(|_| {});
    let [a, output] = ["a", "output"].map(|name| graph.find_resource(name).unwrap());
    let previous = graph.history(a).unwrap();
    add(&mut graph, [pass("5").read(sample(previous)).write(load(output))]);
    assert_eq!(groups(&graph), "a b c");
}

#[test]
fn a_target_joins_the_earliest_free_group_not_the_first_to_finish() {
    let mut graph = RenderGraph::new("g");
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| target(&mut graph, name));
    let passes =
        [filter("1", &[], a), filter("2", &[a], b).keep(), filter("3", &[a], c).keep(), filter("4", &[], d).keep()];
    add(&mut graph, passes);
    assert_eq!(groups(&graph), "a+d b+c");
}

#[test]
fn buffers_share_too() {
    let mut graph = RenderGraph::new("g");
    let buffers = [("a", 8), ("b", 8), ("c", 8), ("d", 9)].map(|(name, count)| buffer(&mut graph, name, count));
    let store = |buffer| Write::new(buffer, WriteKind::Storage, LoadOp::DontCare);
    add(&mut graph, [compute("0").write(store(buffers[0]))]);
    for (index, pair) in buffers.windows(2).enumerate() {
        let step = compute(&format!("step{index}")).read(Read::new(pair[0], ReadKind::Buffer));
        add(&mut graph, [step.write(store(pair[1])).keep()]);
    }
    assert_eq!(groups(&graph), "a+c b d");
}

#[test]
fn the_longest_chain_needs_two_allocations() {
    let mut graph = RenderGraph::new("g");
    let targets: Vec<_> = (0..4095).map(|index| target(&mut graph, &format!("t{index}"))).collect();
    let output = output(&mut graph);
    add(&mut graph, [filter("show", &targets[4094..], output), filter("first", &[], targets[0])]);
    add(&mut graph, (1..4095).rev().map(|index| filter(&format!("p{index}"), &[targets[index - 1]], targets[index])));
    let compiled = graph.compile().unwrap();
    assert_eq!((compiled.order().len(), compiled.alias_groups().len()), (4096, 2));
}

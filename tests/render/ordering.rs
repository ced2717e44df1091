//! Order and culling.

use super::*;

#[test]
fn reads_force_the_order_and_registration_breaks_ties() {
    let (mut graph, passes) = standard();
    add(&mut graph, passes.into_iter().rev());
    assert_eq!(order(&graph), "depth selection opaque outline");
}

#[test]
fn a_read_follows_every_writer() {
    let mut graph = RenderGraph::new("g");
    let (scene, output) = (target(&mut graph, "scene"), output(&mut graph));
    add(&mut graph, [filter("opaque", &[], scene), filter("show", &[scene], output), pass("glass").write(load(scene))]);
    assert_eq!(order(&graph), "opaque glass show");
    let compiled = graph.compile().unwrap();
    let show = graph.find_pass("show").unwrap();
    assert_eq!(compiled.versions_read(show), [2]);
    assert_eq!(names(&compiled, &[compiled.dependencies(show)[0].pass]), ["glass"]);
}

#[test]
fn a_read_of_an_earlier_version_precedes_the_next_writer() {
    let mut graph = RenderGraph::new("g");
    let (scene, early, output) = (target(&mut graph, "scene"), target(&mut graph, "early"), output(&mut graph));
    let passes = [
        filter("opaque", &[], scene),
        pass("glass").write(load(scene)),
        pass("peek").read(sample(scene).after("opaque")).write(clear(early)),
        filter("show", &[scene, early], output),
    ];
    add(&mut graph, passes);
    assert_eq!(order(&graph), "opaque peek glass show");
    assert_eq!(graph.compile().unwrap().versions_read(graph.find_pass("peek").unwrap()), [1]);
}

#[test]
fn layers_are_ordered_and_culled_on_their_own() {
    let mut graph = RenderGraph::new("g");
    let mut description = hdr();
    description.shape = TargetShape::Array(4_000_000_000);
    let (layers, output) = (described(&mut graph, "layers", description), output(&mut graph));
    let passes = [
        pass("second").read(sample(layers).part(layer(7))).write(clear(layers).part(layer(1))),
        pass("first").write(clear(layers).part(layer(7))),
        pass("other").write(clear(layers).part(layer(2))),
        pass("show").read(sample(layers).part(layer(1))).write(clear(output)),
    ];
    add(&mut graph, passes);
    assert_eq!((&*order(&graph), &*culled(&graph)), ("first second show", "other"));
}

#[test]
fn a_cycle_names_and_places_each_pass() {
    let mut graph = RenderGraph::new("g");
    let (scene, graded, output) = (target(&mut graph, "scene"), target(&mut graph, "graded"), output(&mut graph));
    let passes = [
        filter("show", &[graded], output),
        filter("tonemap", &[scene], graded).at(line(2)),
        filter("grade", &[graded], scene).at(line(9)),
    ];
    add(&mut graph, passes);
    let error = rejection(&graph);
    assert_eq!(error.to_string(), "demo.jsl:2:5 (demo): dependency cycle: tonemap -> grade -> tonemap");
    let expected = [
        (line(2), r#""tonemap" reads "scene", which "grade" writes"#.to_owned()),
        (line(9), r#""grade" reads "graded", which "tonemap" writes"#.to_owned()),
    ];
    assert_eq!(error.related, expected);
}

#[test]
fn a_longer_cycle_is_named_in_running_order() {
    let mut graph = RenderGraph::new("g");
    let [a, b, c] = ["a", "b", "c"].map(|name| target(&mut graph, name));
    add(&mut graph, [filter("one", &[c], a).keep(), filter("three", &[b], c), filter("two", &[a], b)]);
    assert_eq!(rejection(&graph).to_string(), "dependency cycle: one -> two -> three -> one");
}

#[test]
fn work_that_is_replaced_or_never_seen_is_culled() {
    let mut graph = RenderGraph::new("g");
    let (scene, spare, output) = (target(&mut graph, "scene"), target(&mut graph, "spare"), output(&mut graph));
    let passes = [
        filter("wasted", &[], scene),
        filter("opaque", &[], scene),
        filter("debug", &[scene], spare),
        filter("covered", &[], output),
        filter("show", &[scene], output),
        pass("overlay").write(load(output)),
        pass("thrownAway").write(load(output).discard()),
    ];
    add(&mut graph, passes);
    assert_eq!((&*order(&graph), &*culled(&graph)), ("opaque show overlay", "wasted debug covered thrownAway"));
    assert_eq!(graph.compile().unwrap().lifetime(spare), None);
}

#[test]
fn a_kept_pass_survives_with_what_it_reads() {
    let mut graph = RenderGraph::new("g");
    let (scene, spare) = (target(&mut graph, "scene"), target(&mut graph, "spare"));
    add(&mut graph, [filter("opaque", &[], scene), filter("debug", &[scene], spare).keep()]);
    assert_eq!(order(&graph), "opaque debug");
}

#[test]
fn history_keeps_its_writer_without_an_edge() {
    let mut graph = RenderGraph::new("g");
    let (trail, output) = (target(&mut graph, "trail"), output(&mut graph));
    let previous = graph.history(trail).unwrap();
    assert_eq!(graph.history(trail), Ok(previous));
    add(&mut graph, [filter("show", &[previous], output), filter("fade", &[previous], trail)]);
    assert_eq!(order(&graph), "show fade");
}

#[test]
fn next_frame_keeps_the_last_writer_of_a_persistent_target() {
    let mut graph = RenderGraph::new("g");
    let sum = graph.add_resource(Resource::render_target("sum", hdr()).with_residency(Residency::Persistent)).unwrap();
    let output = output(&mut graph);
    let passes = [
        pass("add").write(load(sum)),
        pass("decay").write(load(sum)),
        pass("show").read(sample(sum).after("add")).write(clear(output)),
    ];
    add(&mut graph, passes);
    assert_eq!(order(&graph), "add show decay");
}

#[test]
fn an_import_can_be_read_and_loaded_with_no_writer_before() {
    let mut graph = RenderGraph::new("g");
    let video =
        graph.add_resource(Resource::render_target("video", hdr()).with_residency(Residency::Imported)).unwrap();
    let output = output(&mut graph);
    add(&mut graph, [pass("overlay").read(sample(video)).write(load(output))]);
    assert_eq!(order(&graph), "overlay");
}

#[test]
fn dependencies_do_not_run_through_a_culled_pass() {
    let mut graph = RenderGraph::new("g");
    let (scene, output) = (target(&mut graph, "scene"), output(&mut graph));
    let passes = [
        filter("first", &[], scene).keep(),
        filter("wasted", &[], scene),
        filter("last", &[], scene),
        filter("show", &[scene], output),
    ];
    add(&mut graph, passes);
    let compiled = graph.compile().unwrap();
    let [dependency] = compiled.dependencies(graph.find_pass("last").unwrap()) else { panic!() };
    assert_eq!((&*graph[dependency.pass].name, dependency.kind), ("first", DependencyKind::Replace));
}

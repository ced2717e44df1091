//! Every way in which a resource, a pass or a graph is wrong.

use jess::render::GraphErrorKind as Kind;
use jess::source::Diagnostic;

use super::*;

macro_rules! assert_kind {
    ($error:expr, $kind:pat) => {
        let error = $error;
        assert!(matches!(error.kind, $kind), "{error:?}");
    };
}

#[test]
fn resources_that_are_wrong() {
    let mut graph = RenderGraph::new("g");
    let mut reject = |resource| graph.add_resource(resource).unwrap_err();
    let sized = |size| Resource::render_target("t", TargetDescription::new(TargetFormat::R8Unorm, size));
    let depth = viewport(TargetFormat::Depth24Plus, 1.0);
    assert_kind!(reject(Resource::render_target("", hdr())), Kind::EmptyResourceName);
    assert_kind!(reject(Resource::render_target("t", depth)), Kind::DepthFormatOnRenderTarget { .. });
    assert_kind!(reject(Resource::depth_target("t", hdr())), Kind::ColorFormatOnDepthTarget { .. });
    assert_kind!(reject(sized(TargetSize::Absolute(0, 4))), Kind::ZeroSize { .. });
    assert_kind!(reject(sized(TargetSize::Absolute(4, 0))), Kind::ZeroSize { .. });
    assert_kind!(
        reject(Resource::buffer("b", BufferDescription::new(4, BufferCount::Fixed(0)))),
        Kind::ZeroSize { .. }
    );
    for scale in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert_kind!(reject(sized(TargetSize::Viewport(scale))), Kind::InvalidScale { .. });
    }
    let history = Resource::render_target("t", hdr()).with_residency(Residency::History);
    assert_kind!(reject(history), Kind::HistoryWithoutSource { .. });
}

#[test]
fn descriptions_that_no_texture_has() {
    let reject = |change: fn(&mut TargetDescription)| {
        let mut description = TargetDescription::new(TargetFormat::R8Unorm, TargetSize::Absolute(8, 4));
        change(&mut description);
        RenderGraph::new("g").add_resource(Resource::render_target("t", description)).unwrap_err().to_string()
    };
    assert_eq!(reject(|t| t.mips = 5), r#"target "t" has 5 mips: expected 1 to 4"#);
    assert_eq!(reject(|t| t.mips = 0), r#"target "t" has 0 mips: expected 1 to 4"#);
    assert!(reject(|t| t.samples = 3).contains("power of two"));
    assert!(reject(|t| (t.samples, t.mips) = (4, 2)).contains("is multisampled"));
    assert!(reject(|t| t.shape = TargetShape::Cube).contains("square"));
    assert!(reject(|t| t.shape = TargetShape::Array(0)).contains("size of zero"));
}

#[test]
fn a_repeated_name_shows_both_places() {
    let mut graph = RenderGraph::new("g");
    let scene = graph.add_resource(Resource::render_target("scene", hdr()).at(line(1))).unwrap();
    let error = graph.add_resource(Resource::render_target("scene", hdr()).at(line(2))).unwrap_err();
    assert_eq!((&error.origin, &error.related[0].0), (&Some(line(2)), &line(1)));
    assert_kind!(error, Kind::DuplicateResource { .. });

    add(&mut graph, [filter("p", &[], scene).at(line(3))]);
    let diagnostic = Diagnostic::from(graph.add_pass(filter("p", &[], scene).at(line(4))).unwrap_err());
    assert_eq!(diagnostic.to_string(), r#"demo.jsl:4:5 (demo): a pass named "p" is already declared"#);
    assert_eq!(diagnostic.related[0].origin, line(3));
}

#[test]
fn passes_that_are_wrong_on_their_own() {
    let mut graph = RenderGraph::new("g");
    let (a, b) = (target(&mut graph, "a"), target(&mut graph, "b"));
    let (depth, shadow) = (depth_target(&mut graph, "depth"), depth_target(&mut graph, "shadow"));
    let previous = graph.history(a).unwrap();
    let foreign = target(&mut RenderGraph::new("other"), "a");
    let mut reject = |pass| graph.add_pass(pass).unwrap_err();
    let test = |target| Read::new(target, ReadKind::DepthTest);
    let write_depth = |target| Write::new(target, WriteKind::Depth, FAR);

    assert_kind!(reject(filter("", &[], a)), Kind::EmptyPassName);
    assert_kind!(reject(Pass::new("p", "", PassKind::Mesh).write(clear(a))), Kind::EmptyOwner { .. });
    assert_kind!(reject(pass("p").read(sample(a))), Kind::NoWrites { .. });
    assert_kind!(reject(filter("p", &[], foreign)), Kind::ForeignResource { .. });
    assert_kind!(reject(filter("p", &[foreign], b)), Kind::ForeignResource { .. });
    assert_kind!(reject(filter("p", &[a, a], b)), Kind::UsedTwice { .. });
    assert_kind!(reject(filter("p", &[], a).write(clear(a))), Kind::UsedTwice { .. });
    assert_kind!(reject(filter("p", &[a], a)), Kind::Feedback { .. });
    assert_kind!(reject(pass("p").read(test(depth)).write(write_depth(depth))), Kind::Feedback { .. });
    let two_depths = pass("p").write(write_depth(shadow));
    assert_kind!(reject(two_depths.clone().write(write_depth(depth))), Kind::MultipleDepthAttachments { .. });
    assert_kind!(reject(two_depths.read(test(depth))), Kind::MultipleDepthAttachments { .. });
    assert_kind!(reject(filter("p", &[], previous)), Kind::HistoryWritten { .. });
    assert_kind!(reject(pass("p").write(clear(a).part(mip(1)))), Kind::MissingPart { .. });
    assert_kind!(reject(compute("p").write(clear(a))), Kind::WrongPassKind { .. });
    assert_eq!(graph.passes().len(), 0);
}

#[test]
fn each_read_and_write_needs_its_kind_of_resource() {
    let mut graph = RenderGraph::new("g");
    let resources = [target(&mut graph, "color"), depth_target(&mut graph, "depth"), buffer(&mut graph, "buffer", 4)];
    let output = output(&mut graph);
    let accepted = |pass: &dyn Fn(ResourceId) -> Pass| {
        let wrong = |error: GraphError| assert!(matches!(error.kind, Kind::WrongKind { .. }), "{error}");
        resources.map(|resource| graph.clone().add_pass(pass(resource)).map_err(wrong).is_ok())
    };
    let read = |kind| accepted(&|resource| filter("p", &[], output).read(Read::new(resource, kind)));
    let write = |kind| accepted(&|resource| pass("p").write(Write::new(resource, kind, LoadOp::DontCare)));
    assert_eq!(read(ReadKind::Texture), [true, false, false]);
    assert_eq!(read(ReadKind::DepthTexture), [false, true, false]);
    assert_eq!(read(ReadKind::DepthTest), [false, true, false]);
    assert_eq!(read(ReadKind::Buffer), [false, false, true]);
    assert_eq!(read(ReadKind::Indirect), [false, false, true]);
    assert_eq!(write(WriteKind::Color), [true, false, false]);
    assert_eq!(write(WriteKind::Depth), [false, true, false]);
    assert_eq!(write(WriteKind::Storage), [true, false, true]);
}

#[test]
fn a_clear_value_has_to_fit_the_format() {
    use ClearValue::{Color, Depth, Uint};
    let mut graph = RenderGraph::new("g");
    let (color, depth) = (target(&mut graph, "color"), depth_target(&mut graph, "depth"));
    let ids = described(&mut graph, "ids", viewport(TargetFormat::R32Uint, 1.0));
    let values = [Color([2.0; 4]), Color([f32::NAN; 4]), Uint(7), Depth(0.0), Depth(1.5), Depth(f32::NAN)];
    let accepted = |target, kind| {
        let mismatch = |error: GraphError| assert!(matches!(error.kind, Kind::ClearMismatch { .. }), "{error}");
        let pass = |value| pass("p").write(Write::new(target, kind, LoadOp::Clear(value)));
        values.map(|value| graph.clone().add_pass(pass(value)).map_err(mismatch).is_ok())
    };
    assert_eq!(accepted(color, WriteKind::Color), [true, false, false, false, false, false]);
    assert_eq!(accepted(ids, WriteKind::Color), [false, false, true, false, false, false]);
    assert_eq!(accepted(depth, WriteKind::Depth), [false, false, false, true, false, false]);
}

#[test]
fn attachments_share_a_size_but_sampled_reads_are_free() {
    let mut graph = RenderGraph::new("g");
    let (full, depth) = (target(&mut graph, "full"), depth_target(&mut graph, "depth"));
    let half = described(&mut graph, "half", viewport(TargetFormat::Rgba16Float, 0.5));
    let mut multisampled = hdr();
    multisampled.samples = 4;
    let multisampled = described(&mut graph, "multisampled", multisampled);
    let tested = filter("p", &[], half).read(Read::new(depth, ReadKind::DepthTest));
    assert_eq!(
        graph.add_pass(tested).unwrap_err().to_string(),
        r#"pass "p" has attachments of different sizes: "half" (viewport*0.5) and "depth" (viewport)"#
    );
    let chain = described(&mut graph, "chain", with_mips(2));
    let halved = graph.add_pass(filter("p", &[], full).write(clear(chain).part(mip(1)))).unwrap_err().to_string();
    assert!(halved.ends_with(r#""full" (viewport) and "chain:mip(1)" (viewport over 2)"#), "{halved}");
    let mixed = filter("p", &[], multisampled).write(clear(full));
    assert_kind!(graph.add_pass(mixed).unwrap_err(), Kind::AttachmentSampleMismatch { .. });
    add(&mut graph, [filter("p", &[full], half).read(Read::new(depth, ReadKind::DepthTexture))]);
}

#[test]
fn feedback_is_judged_for_each_mip_and_depth_may_be_tested_and_sampled() {
    let mut graph = RenderGraph::new("g");
    let (chain, depth) = (described(&mut graph, "chain", with_mips(2)), depth_target(&mut graph, "depth"));
    let whole = pass("p").read(sample(chain)).write(clear(chain).part(mip(1)));
    assert_kind!(graph.add_pass(whole).unwrap_err(), Kind::Feedback { .. });
    let both = pass("both").read(Read::new(depth, ReadKind::DepthTest)).read(Read::new(depth, ReadKind::DepthTexture));
    add(
        &mut graph,
        [both.write(clear(chain)), pass("down").read(sample(chain).part(mip(0))).write(clear(chain).part(mip(1)))],
    );
}

/// The error of a graph with `scene`, which `writers` write and `reader` shows.
fn with_scene(writers: fn(ResourceId) -> Vec<Pass>, reader: fn(ResourceId) -> Read) -> GraphError {
    let mut graph = RenderGraph::new("g");
    let (scene, output) = (target(&mut graph, "scene"), output(&mut graph));
    add(&mut graph, writers(scene));
    add(&mut graph, [pass("show").read(reader(scene)).write(clear(output)).at(line(9))]);
    rejection(&graph)
}

#[test]
fn contents_have_to_exist() {
    assert_eq!(
        with_scene(|_| vec![], sample).to_string(),
        r#"demo.jsl:9:5 (demo): pass "show" reads "scene", which no pass writes"#
    );
    assert_kind!(with_scene(|scene| vec![pass("p").write(load(scene))], sample), Kind::NothingToLoad { .. });
    let read = with_scene(|scene| vec![pass("p").write(clear(scene).discard()).at(line(2))], sample);
    assert_eq!(read.related[0].0, line(2));
    assert_kind!(read, Kind::Discarded { .. });
    let loaded =
        with_scene(|scene| vec![pass("p").write(clear(scene).discard()), pass("q").write(load(scene))], sample);
    assert_kind!(loaded, Kind::Discarded { .. });
    let unknown = with_scene(|scene| vec![filter("p", &[], scene)], |scene| sample(scene).after("q"));
    assert_kind!(unknown, Kind::NotAWriter { .. });
}

#[test]
fn a_missing_mip_is_named() {
    let mut graph = RenderGraph::new("g");
    let (chain, output) = (described(&mut graph, "chain", with_mips(3)), output(&mut graph));
    add(&mut graph, [filter("top", &[], chain), pass("low").write(clear(chain).part(mip(2)))]);
    let mut early = graph.clone();
    add(&mut graph, [filter("show", &[chain], output)]);
    assert_eq!(rejection(&graph).to_string(), r#"pass "show" reads "chain:mip(1)", which no pass writes"#);
    add(&mut early, [pass("show").read(sample(chain).part(mip(2)).after("top")).write(clear(output))]);
    assert_kind!(rejection(&early), Kind::NotYetWritten { .. });
}

#[test]
fn two_passes_cannot_continue_one_version() {
    let writers = |scene| {
        let branch = |name, number| pass(name).write(load(scene).after("opaque")).at(line(number));
        vec![filter("opaque", &[], scene), branch("glass", 2), branch("smoke", 3)]
    };
    let error = with_scene(writers, sample);
    assert_eq!(
        error.to_string(),
        r#"demo.jsl:3:5 (demo): passes "glass" and "smoke" both continue "scene" from "opaque""#
    );
    assert_eq!(error.related[0].0, line(2));

    let early = |scene| vec![pass("glass").write(load(scene).after("opaque")), filter("opaque", &[], scene)];
    assert_kind!(with_scene(early, sample), Kind::VersionOutOfOrder { .. });
}

#[test]
fn history_needs_a_writer_that_stores() {
    let mut graph = RenderGraph::new("g");
    let (trail, output) = (target(&mut graph, "trail"), output(&mut graph));
    let previous = graph.history(trail).unwrap();
    add(&mut graph, [filter("show", &[previous], output)]);
    assert_kind!(rejection(&graph), Kind::NeverWritten { .. });
    add(&mut graph, [pass("fade").write(clear(trail).discard())]);
    assert_kind!(rejection(&graph), Kind::Discarded { .. });
}

#[test]
fn a_graph_reports_all_its_faults_at_once() {
    let mut graph = RenderGraph::new("g");
    let [_, empty, scene] = ["spare", "empty", "scene"].map(|name| target(&mut graph, name));
    output(&mut graph);
    add(&mut graph, [filter("p", &[empty], scene)]);
    let kinds: Vec<_> = graph.compile().unwrap_err().into_iter().map(|error| error.kind).collect();
    assert!(matches!(kinds[..], [Kind::UnusedResource { .. }, Kind::NeverWritten { .. }, Kind::NoOutput { .. }]));
}

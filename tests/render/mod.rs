//! The render graph IR.

mod aliasing;
mod dumps;
mod ordering;
mod properties;
mod rejections;

use jess::render::*;
use jess::source::SourceOrigin;

const CLEAR: LoadOp = LoadOp::Clear(ClearValue::Color([0.0; 4]));
const FAR: LoadOp = LoadOp::Clear(ClearValue::Depth(1.0));

fn viewport(format: TargetFormat, scale: f32) -> TargetDescription {
    TargetDescription::new(format, TargetSize::Viewport(scale))
}

fn hdr() -> TargetDescription {
    viewport(TargetFormat::Rgba16Float, 1.0)
}

fn with_mips(mips: u32) -> TargetDescription {
    let mut description = hdr();
    description.mips = mips;
    description
}

fn mip(mip: u32) -> Part {
    Part { mip: Some(mip), layer: None }
}

fn layer(layer: u32) -> Part {
    Part { mip: None, layer: Some(layer) }
}

fn line(line: u32) -> SourceOrigin {
    SourceOrigin::new("demo", "demo.jsl", line, 5)
}

fn target(graph: &mut RenderGraph, name: &str) -> ResourceId {
    described(graph, name, hdr())
}

fn described(graph: &mut RenderGraph, name: &str, description: TargetDescription) -> ResourceId {
    graph.add_resource(Resource::render_target(name, description)).unwrap()
}

fn depth_target(graph: &mut RenderGraph, name: &str) -> ResourceId {
    graph.add_resource(Resource::depth_target(name, viewport(TargetFormat::Depth32Float, 1.0))).unwrap()
}

fn buffer(graph: &mut RenderGraph, name: &str, count: u32) -> ResourceId {
    graph.add_resource(Resource::buffer(name, BufferDescription::new(4, BufferCount::Fixed(count)))).unwrap()
}

fn output(graph: &mut RenderGraph) -> ResourceId {
    let mut output = Resource::render_target("output", viewport(TargetFormat::Bgra8UnormSrgb, 1.0));
    output.final_usage = Some(Usage::Present);
    graph.add_resource(output.with_residency(Residency::Imported)).unwrap()
}

fn pass(name: &str) -> Pass {
    Pass::new(name, "demo", PassKind::Fullscreen)
}

fn compute(name: &str) -> Pass {
    Pass::new(name, "demo", PassKind::Compute)
}

fn sample(target: ResourceId) -> Read {
    Read::new(target, ReadKind::Texture)
}

fn clear(target: ResourceId) -> Write {
    Write::new(target, WriteKind::Color, CLEAR)
}

fn load(target: ResourceId) -> Write {
    Write::new(target, WriteKind::Color, LoadOp::Load)
}

/// A fullscreen pass that samples `reads` and clears `write`.
fn filter(name: &str, reads: &[ResourceId], write: ResourceId) -> Pass {
    reads.iter().fold(pass(name), |pass, &read| pass.read(sample(read))).write(clear(write))
}

fn add(graph: &mut RenderGraph, passes: impl IntoIterator<Item = Pass>) {
    for pass in passes {
        graph.add_pass(pass).unwrap();
    }
}

fn names<'a>(compiled: &'a CompiledGraph, passes: &[PassId]) -> Vec<&'a str> {
    passes.iter().map(|&pass| &*compiled.graph()[pass].name).collect()
}

fn order(graph: &RenderGraph) -> String {
    let compiled = graph.compile().unwrap();
    names(&compiled, compiled.order()).join(" ")
}

fn culled(graph: &RenderGraph) -> String {
    let compiled = graph.compile().unwrap();
    names(&compiled, compiled.culled()).join(" ")
}

/// The one error of a graph that does not compile.
#[track_caller]
fn rejection(graph: &RenderGraph) -> GraphError {
    let mut errors = graph.compile().unwrap_err();
    assert_eq!(errors.len(), 1, "{errors:#?}");
    errors.remove(0)
}

/// A mesh viewer's resources, and its four passes in the order that they run.
fn standard() -> (RenderGraph, Vec<Pass>) {
    let mut graph = RenderGraph::new("mesh.standard");
    let depth = depth_target(&mut graph, "depth");
    let color = target(&mut graph, "sceneColor");
    let mask = described(&mut graph, "selectionMask", viewport(TargetFormat::R8Unorm, 1.0));
    let output = output(&mut graph);
    let mesh = |name| Pass::new(name, "jess", PassKind::Mesh);
    let passes = vec![
        mesh("depth").write(Write::new(depth, WriteKind::Depth, FAR)),
        mesh("opaque").read(Read::new(depth, ReadKind::DepthTest)).write(clear(color)),
        mesh("selection").read(Read::new(depth, ReadKind::DepthTest)).write(clear(mask)),
        filter("outline", &[color, mask], output),
    ];
    (graph, passes)
}

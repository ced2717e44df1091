use super::*;
use crate::support::golden;

#[test]
fn the_standard_graph() {
    let (mut graph, passes) = standard();
    add(&mut graph, passes);
    golden("render/golden/standard.txt", &graph.compile().unwrap().to_string());
}

#[test]
fn a_bloom_chain_shares_memory() {
    let mut graph = RenderGraph::new("bloom");
    let depth = depth_target(&mut graph, "depth");
    let scene = target(&mut graph, "scene");
    let [bright, horizontal, vertical] = ["bright", "blurHorizontal", "blurVertical"]
        .map(|name| described(&mut graph, name, viewport(TargetFormat::Rgba16Float, 0.5)));
    let (combined, output) = (target(&mut graph, "combined"), output(&mut graph));
    let opaque = Pass::new("opaque", "demo", PassKind::Mesh).write(Write::new(depth, WriteKind::Depth, FAR));
    let passes = [
        opaque.write(clear(scene)),
        filter("bright", &[scene], bright),
        filter("blurHorizontal", &[bright], horizontal),
        filter("blurVertical", &[horizontal], vertical),
        filter("combine", &[scene, vertical], combined),
        filter("tonemap", &[combined], output),
    ];
    add(&mut graph, passes);
    let dump = graph.compile().unwrap().to_string();
    let groups = "\naliasing\n    depth\n    scene\n    bright, blurVertical\n    blurHorizontal\n    combined\n";
    assert!(dump.ends_with(groups), "{dump}");
    golden("render/golden/bloom.txt", &dump);
}

/// Versions, mips, history, a buffer and a culled pass.
fn everything() -> CompiledGraph {
    let mut graph = RenderGraph::new("everything");
    let chain = described(&mut graph, "chain", with_mips(2));
    let (trail, spare) = (target(&mut graph, "trail"), target(&mut graph, "spare"));
    let (counts, output) = (buffer(&mut graph, "counts", 256), output(&mut graph));
    let previous = graph.history(trail).unwrap();
    let passes = [
        pass("sky").write(clear(chain)).at(line(3)),
        pass("down").read(sample(chain).part(mip(0)).after("sky")).write(clear(chain).part(mip(1))),
        pass("up").read(sample(chain).part(mip(1))).write(load(chain)),
        compute("count").read(sample(chain)).write(Write::new(counts, WriteKind::Storage, LoadOp::DontCare)),
        filter("fade", &[chain, previous], trail).read(Read::new(counts, ReadKind::Buffer)),
        filter("debug", &[trail], spare),
        filter("show", &[trail], output),
    ];
    add(&mut graph, passes);
    graph.compile().unwrap()
}

#[test]
fn versions_parts_history_and_culled_passes() {
    golden("render/golden/everything.txt", &everything().to_string());
}

#[test]
fn graphviz() {
    golden("render/golden/everything.dot", &everything().dot([64, 32]));
}

#[test]
fn names_stay_text() {
    let mut graph = RenderGraph::new("a \"graph\"");
    let output = output(&mut graph);
    add(&mut graph, [filter("\"]; evil -> <b>&lt;\\N\n", &[], output)]);
    let compiled = graph.compile().unwrap();
    let dot = compiled.dot([1, 1]);
    assert!(dot.starts_with(r#"digraph "a \"graph\"" {"#), "{dot}");
    assert!(dot.contains(r#"label="\"]; evil -> <b>&amp;lt;\\N\\n\nfullscreen"#), "{dot}");
    assert!(compiled.to_string().contains("\\N\\n\n    writes: output\n"));
}

#[test]
fn transitions_follow_each_part_and_hand_imports_back() {
    let compiled = everything();
    let transitions = compiled.transitions();
    let print = |transitions: &[Transition]| {
        let print = |t: &Transition| {
            let from = t.from.map_or("none", Usage::name);
            format!("{}{} {from}>{}", compiled.graph()[t.resource].name, t.part, t.to.name())
        };
        transitions.iter().map(print).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(
        print(&transitions.passes[1]),
        "chain:mip(0) colorAttachment>sampled, chain:mip(1) none>colorAttachment"
    );
    assert_eq!(print(&transitions.passes[3]), "chain colorAttachment>sampled, counts none>storage");
    assert_eq!(
        print(&transitions.passes[4]),
        "trail:previous() copyDestination>sampled, counts storage>storageRead, trail none>colorAttachment"
    );
    assert_eq!(
        print(&transitions.finish),
        "trail sampled>copySource, trail:previous() sampled>copyDestination, output colorAttachment>present"
    );
}

#[test]
fn each_kind_of_pass_names_its_queue() {
    let kinds = [PassKind::Mesh, PassKind::Draw, PassKind::Compute, PassKind::Copy];
    assert_eq!(kinds.map(PassKind::queue), [Queue::Graphics, Queue::Graphics, Queue::Compute, Queue::Transfer]);
}

//! Seeded random techniques, run on the GPU and on a model that knows nothing of order, culling,
//! shared memory or fusion: it runs every pass as it was generated, each resource in its own array.
//!
//! Every value is a small whole number, so all formats hold it exactly.

mod generate;
mod script;
mod simulate;

use super::*;
use crate::gpu::device::gpu;

/// Each pass's value is taken modulo this.
const MODULUS: u32 = 13;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// Rgba16Float.
    Color,
    Multisampled,
    Imported,
    Depth {
        samples: u32,
    },
    /// Four uints with data, or one for each texel of the viewport.
    Buffer,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Size {
    Viewport,
    Half,
    Fixed,
    /// Fixed, and as wide as it is high.
    Square,
}

/// What a colour target's layers are.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Array,
    Cube,
    Volume,
}

#[derive(Clone, Copy, Debug)]
struct Resource {
    kind: Kind,
    size: Size,
    mips: u32,
    layers: u32,
    shape: Shape,
    persistent: bool,
    /// What a target is cleared to, or a fixed buffer's data.
    initial: u32,
    /// Whether only the next pass may use it, so that it can be fused away.
    private: bool,
    /// Whether no more passes may write it.
    sealed: bool,
    /// The target that it replaces by an intercept, under whose name it is then read.
    replaces: Option<usize>,
}

/// One mip of one layer, or a whole buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Cell {
    resource: usize,
    mip: u32,
    layer: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Version {
    /// What this pass left. It is read with no `after` if that is the final version.
    Of(usize),
    Previous,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Write {
    Replace,
    /// Replaces every other column: by `discard`, or by a compute pass that skips the rest.
    Columns {
        compute: bool,
    },
    Add,
    /// Adds, by drawing a scene that covers the target.
    Mesh,
    /// Adds twice, with two instances.
    Draw {
        indirect: bool,
    },
    /// Adds to a buffer.
    Atomic {
        indirect: bool,
    },
}

#[derive(Clone, Debug)]
struct Pass {
    target: Cell,
    write: Write,
    reads: Vec<(Cell, Version)>,
    constant: u32,
    /// Whether its value changes with the frame.
    animated: bool,
    once: bool,
    keep: bool,
}

/// The last pass draws to the output.
#[derive(Debug, Default)]
struct Graph {
    resources: Vec<Resource>,
    passes: Vec<Pass>,
}

#[test]
fn random_graphs_give_what_the_model_predicts() {
    let Some(gpu) = gpu() else { return };
    let (mut fused, mut shared, mut culled, mut bodies) = (0, 0, 0, String::new());
    let mut scene = Scene::default();
    let cover = jess::scene::Mesh::new([[-1.0, -1.0, 0.5], [3.0, -1.0, 0.5], [-1.0, 3.0, 0.5]], [0, 1, 2]).unwrap();
    let (mesh, material) = (scene.add_mesh(cover), scene.add_material(Default::default()));
    scene.add_object(mesh, material, glam::Mat4::IDENTITY);
    for seed in 0..crate::support::cases(12) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let graph = Graph::random(&mut rng);
        let body = graph.script(&mut rng);
        bodies += &body;
        let watched = rng.usize(..graph.passes.len() - 1);
        let capture = graph.capture(watched);

        let compiled = try_compile(&body, gpu.capabilities(), &Mode::Fused.options([]))
            .unwrap_or_else(|errors| panic!("{errors}\n{body}"));
        fused += compiled.plan.passes.iter().map(|pass| pass.fused.len()).sum::<usize>();
        shared += compiled.optimized.alias_groups().iter().map(|group| group.members.len() - 1).sum::<usize>();
        culled += compiled.graph.culled().len();

        for (mode, captures) in
            [(Mode::Plain, false), (Mode::Fused, false), (Mode::Compute, false), (Mode::Fused, true)]
        {
            let mut running = Running::over(&gpu, &body, &mode.options(capture.clone().filter(|_| captures)), &scene);
            let mut model = simulate::Model::new(&graph);
            for (frame, size) in (0..).zip([[12, 8], [12, 8], [12, 8], [7, 9], [7, 9]]) {
                let (output, versions) = (running.draw(size), model.run_frame(frame, size));
                let context = format!("seed {seed}, {mode:?}, frame {frame}\n{body}");
                assert_eq!(first_channel(&output), versions[graph.passes.len() - 1], "the output of {context}");
                if !running.plan.captures.is_empty() {
                    assert_eq!(first_channel(&running.captured(0)), versions[watched], "p{watched} of {context}");
                }
            }
        }
    }
    assert!(fused >= 6 && shared >= 6 && culled >= 6, "{fused} fused, {shared} shared, {culled} culled");
    for feature in ["graph:mesh", "graph:intercept", "cube = true", "slice(r", "once = true, keep = false, color = r"] {
        assert!(bodies.contains(feature), "no graph has {feature}");
    }
}

fn first_channel(pixels: &Pixels) -> Vec<u32> {
    let scale = if pixels.format.is_depth() { 16.0 } else { 1.0 };
    pixels
        .values()
        .map(|texel| texel[0] * scale)
        .map(|value| if value.fract() == 0.0 { value as u32 } else { u32::MAX })
        .collect()
}

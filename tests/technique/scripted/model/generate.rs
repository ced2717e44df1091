//! Makes a graph that is valid when its passes run in the order generated.

use fastrand::Rng;

use super::{Cell, Graph, Kind, MODULUS, Pass, Resource, Shape, Size, Version, Write};

const PLAIN: Resource = Resource {
    kind: Kind::Color,
    size: Size::Viewport,
    mips: 1,
    layers: 1,
    persistent: false,
    initial: 0,
    private: false,
    shape: Shape::Array,
    sealed: false,
    replaces: None,
};

impl Graph {
    pub(super) fn random(rng: &mut Rng) -> Self {
        let mut graph = Self::default();
        for _ in 0..rng.usize(8..13) {
            match rng.u8(..17) {
                0..4 if !graph.passes.is_empty() => graph.continue_a_resource(rng),
                4..8 => {
                    let resource = Resource::random(rng);
                    graph.start_a_resource(rng, resource);
                }
                8 => graph.seed_a_simulation(rng),
                9 | 10 => graph.add_a_chain(rng),
                11 | 12 => graph.bake_in_steps(rng),
                13 => graph.intercept_a_target(rng),
                14 => graph.fill_a_volume(rng),
                15 => {
                    graph.start_a_resource(rng, Resource { size: Size::Square, layers: 6, shape: Shape::Cube, ..PLAIN })
                }
                _ => graph.start_a_resource(rng, PLAIN),
            }
        }
        graph.start_a_resource(rng, PLAIN);
        let reads: Vec<_> = (0..3).flat_map(|_| graph.random_reads(rng, 1)).collect();
        if let Some(last) = graph.passes.last_mut() {
            (last.write, last.once) = (Write::Replace, false);
            last.reads.extend(reads.into_iter().filter(|(cell, _)| *cell != last.target));
        }
        graph
    }

    fn start_a_resource(&mut self, rng: &mut Rng, resource: Resource) {
        self.resources.push(resource);
        let mut pass = self.random_pass(rng, self.resources.len() - 1);
        // The only writer of a target gives the same picture whether or not it rests.
        pass.once = !resource.persistent && resource.kind != Kind::Imported && rng.u8(..8) == 0;
        self.passes.push(pass);
    }

    fn continue_a_resource(&mut self, rng: &mut Rng) {
        let resource = rng.usize(..self.resources.len());
        let Resource { private, sealed, persistent, .. } = self.resources[resource];
        // An every-frame writer after a `once` one builds on the last frame, which only a seeded simulation expects.
        let once = self.passes.iter().any(|pass| pass.once && pass.target.resource == resource);
        if !(private || sealed || once && persistent) {
            self.passes.push(Pass { once, ..self.random_pass(rng, resource) });
        }
    }

    /// Several `once` passes that write one resource, and may read what changes in every frame.
    fn bake_in_steps(&mut self, rng: &mut Rng) {
        let kind = *rng.choice(&[Kind::Color, Kind::Color, Kind::Multisampled, Kind::Buffer]).unwrap();
        self.resources.push(Resource { kind, size: if rng.bool() { Size::Fixed } else { Size::Viewport }, ..PLAIN });
        for _ in 0..rng.u8(2..4) {
            let mut pass =
                Pass { once: true, animated: rng.u8(..4) == 0, ..self.random_pass(rng, self.resources.len() - 1) };
            pass.reads.truncate(rng.usize(..2));
            self.passes.push(pass);
        }
    }

    /// A target, and a pass whose result every later reader of that target gets.
    fn intercept_a_target(&mut self, rng: &mut Rng) {
        let original = self.resources.len();
        self.resources.extend([
            Resource { private: true, ..PLAIN },
            Resource { sealed: true, replaces: Some(original), ..PLAIN },
        ]);
        let first = Pass { reads: Vec::new(), ..self.random_pass(rng, original) };
        let reads = vec![(first.target, Version::Of(self.passes.len()))];
        let second = Pass { reads, ..self.random_pass(rng, original + 1) };
        self.passes.extend([first, second]);
    }

    /// A pass for each slice of a 3D target, since reading one slice reads them all.
    fn fill_a_volume(&mut self, rng: &mut Rng) {
        self.resources.push(Resource { size: Size::Fixed, layers: 2, shape: Shape::Volume, sealed: true, ..PLAIN });
        let slices = [0, 1].map(|layer| {
            let mut pass = self.random_pass(rng, self.resources.len() - 1);
            pass.target.layer = layer;
            pass
        });
        self.passes.extend(slices);
    }

    /// Fullscreen passes that each hand their pixel to the next.
    fn add_a_chain(&mut self, rng: &mut Rng) {
        let mut link = None;
        for remaining in (0..rng.u8(2..4)).rev() {
            self.resources.push(Resource { private: remaining > 0, ..PLAIN });
            let mut pass =
                Pass { write: Write::Replace, keep: false, ..self.random_pass(rng, self.resources.len() - 1) };
            pass.reads.extend(link.replace((pass.target, Version::Of(self.passes.len()))));
            self.passes.push(pass);
        }
    }

    /// A pass that fills a persistent target once, and one that adds to it every frame.
    fn seed_a_simulation(&mut self, rng: &mut Rng) {
        self.resources.push(Resource { persistent: true, ..PLAIN });
        let step = Pass { write: Write::Add, ..self.random_pass(rng, self.resources.len() - 1) };
        self.passes.push(Pass {
            write: Write::Replace,
            reads: Vec::new(),
            animated: false,
            once: true,
            ..step.clone()
        });
        self.passes.push(step);
    }

    fn random_pass(&self, rng: &mut Rng, resource: usize) -> Pass {
        let Resource { kind, mips, layers, shape, .. } = self.resources[resource];
        let target = Cell { resource, mip: rng.u32(..mips), layer: rng.u32(..layers) };
        let write = match (kind, rng.u8(..10)) {
            (Kind::Buffer, _) => Write::Atomic { indirect: self.resources[resource].size == Size::Fixed && rng.bool() },
            (Kind::Depth { .. }, _) | (_, 0..5) => Write::Replace,
            (_, 5 | 6) => Write::Columns { compute: kind == Kind::Color && shape != Shape::Volume && rng.bool() },
            (_, 7) => Write::Add,
            (_, 8) => Write::Mesh,
            _ => Write::Draw { indirect: rng.bool() },
        };
        let count = rng.usize(1..3);
        let mut reads = self.random_reads(rng, count);
        if rng.u8(..6) == 0 {
            reads.push((target, Version::Previous));
        }
        Pass {
            target,
            write,
            reads,
            constant: rng.u32(..MODULUS),
            animated: rng.bool(),
            once: false,
            keep: rng.u8(..12) == 0,
        }
    }

    /// Mostly of the last pass, so that chains form.
    fn random_reads(&self, rng: &mut Rng, count: usize) -> Vec<(Cell, Version)> {
        let read = |index| {
            let last = self.passes.len().checked_sub(1)?;
            let cell =
                self.passes[if index == 0 && count > 1 || rng.bool() { last } else { rng.usize(..=last) }].target;
            let writer =
                self.passes.iter().rposition(|pass| pass.target == cell && !self.resources[cell.resource].private)?;
            // What a `once` pass left can be read at any later point.
            let first = self.passes.iter().position(|pass| pass.target == cell && pass.once);
            let writer = first.filter(|_| rng.bool()).unwrap_or(writer);
            Some((cell, if rng.u8(..8) == 0 { Version::Previous } else { Version::Of(writer) }))
        };
        (0..count).filter_map(read).collect()
    }
}

impl Resource {
    fn random(rng: &mut Rng) -> Self {
        let kinds = [
            Kind::Multisampled,
            Kind::Imported,
            Kind::Depth { samples: 1 },
            Kind::Depth { samples: 4 },
            Kind::Buffer,
            Kind::Buffer,
        ];
        let kind = kinds.get(rng.usize(..10)).copied().unwrap_or(Kind::Color);
        let size = [Size::Viewport, Size::Fixed, Size::Half][rng.usize(..if kind == Kind::Buffer { 2 } else { 3 })];
        let (mips, layers) = if kind == Kind::Color { (rng.u32(1..3), rng.u32(1..3)) } else { (1, 1) };
        let persistent = matches!(kind, Kind::Color | Kind::Multisampled | Kind::Buffer) && rng.u8(..3) == 0;
        let initial = if kind == Kind::Buffer && size != Size::Fixed { 0 } else { rng.u32(..5) };
        Self { kind, size, mips, layers, persistent, initial, ..PLAIN }
    }
}

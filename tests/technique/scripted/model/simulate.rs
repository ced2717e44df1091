//! Runs a graph on the CPU.

use std::collections::HashMap;

use super::{Cell, Graph, Kind, MODULUS, Pass, Size, Version, Write};

pub(super) struct Model<'a> {
    graph: &'a Graph,
    viewport: [u32; 2],
    /// Each cell as the last frame left it. One that is missing is new.
    last_frame: HashMap<Cell, Vec<u32>>,
}

impl<'a> Model<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, viewport: [0, 0], last_frame: HashMap::new() }
    }

    /// What each pass leaves in its target.
    pub fn run_frame(&mut self, frame: u32, viewport: [u32; 2]) -> Vec<Vec<u32>> {
        let graph = self.graph;
        if std::mem::replace(&mut self.viewport, viewport) != viewport {
            self.last_frame.retain(|cell, _| matches!(graph.resources[cell.resource].size, Size::Fixed | Size::Square));
        }
        let mut cells = self.last_frame.clone();
        cells.retain(|cell, _| graph.resources[cell.resource].persistent);
        let mut versions = Vec::new();
        for pass in &graph.passes {
            let (resource, [width, height]) = (graph.resources[pass.target.resource], self.extent(pass.target));
            let rests = pass.once && resource.persistent && cells.contains_key(&pass.target);
            let texels = cells.entry(pass.target).or_insert_with(|| vec![resource.initial; (width * height) as usize]);
            for (index, texel) in (0..).zip(texels.iter_mut()).filter(|_| !rests) {
                let (x, y) = (index % width, index / width);
                let value = self.value(pass, [x, y], frame, &versions);
                *texel = match pass.write {
                    Write::Columns { .. } if x % 2 == 1 => *texel,
                    Write::Replace | Write::Columns { .. } => value,
                    Write::Add | Write::Mesh | Write::Atomic { .. } => *texel + value,
                    Write::Draw { .. } => *texel + 2 * value,
                };
            }
            // A seed that rests has left the same as when it ran, whatever has been built on that since.
            let seed = || {
                (0..width * height)
                    .map(|index| self.value(pass, [index % width, index / width], frame, &versions))
                    .collect()
            };
            versions.push(if rests { seed() } else { texels.clone() });
        }
        self.last_frame = cells;
        versions
    }

    fn extent(&self, cell: Cell) -> [u32; 2] {
        let resource = self.graph.resources[cell.resource];
        match (resource.kind, resource.size) {
            (Kind::Buffer, Size::Fixed) => [4, 1],
            (Kind::Buffer, _) => [self.viewport[0] * self.viewport[1], 1],
            (_, Size::Viewport) => self.viewport.map(|side| side >> cell.mip),
            (_, Size::Half) => self.viewport.map(|side| side.div_ceil(2) >> cell.mip),
            (_, Size::Square) => [4, 4],
            (_, Size::Fixed) => [6 >> cell.mip, 4 >> cell.mip],
        }
    }

    fn value(&self, pass: &Pass, [x, y]: [u32; 2], frame: u32, versions: &[Vec<u32>]) -> u32 {
        let read = |&(cell, version): &(Cell, Version)| {
            let [width, height] = self.extent(cell);
            let is_buffer = self.graph.resources[cell.resource].kind == Kind::Buffer;
            let index = if is_buffer { (x + y) % width } else { y % height * width + x % width } as usize;
            match version {
                Version::Of(writer) => versions[writer][index],
                Version::Previous => self.last_frame.get(&cell).map_or(0, |texels| texels[index]),
            }
        };
        let reads: u32 = (2..).zip(&pass.reads).map(|(weight, source)| weight * read(source)).sum();
        (pass.constant + x + 3 * y + if pass.animated { frame } else { 0 } + reads) % MODULUS
    }
}

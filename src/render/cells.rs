//! Splits resources into the pieces that are versioned on their own.
//!
//! A cell is one layer of one mip. The layers that no pass names are always touched together, so
//! they share a cell, and the work does not grow with a target's depth.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Part, RenderGraph, ResourceId};

/// The cells of every resource of a graph, numbered from 0.
pub(super) struct Cells {
    /// For each resource, the cells of each mip.
    mips: Vec<Vec<Range<usize>>>,
    /// For each cell, its layer, or the first of the unnamed layers that it stands for.
    layers: Vec<u32>,
}

impl Cells {
    pub(super) fn new(graph: &RenderGraph) -> Self {
        let mut named = vec![BTreeSet::new(); graph.resources.len()];
        for pass in &graph.passes {
            let reads = pass.reads.iter().map(|read| (read.resource, read.footprint()));
            for (resource, part) in reads.chain(pass.writes.iter().map(|write| (write.resource, write.footprint()))) {
                // History is split as its source is, so that their cells pair up.
                named[graph[resource].history_of.unwrap_or(resource).index()].extend(part.layer);
            }
        }
        let mut cells = Self { mips: Vec::new(), layers: Vec::new() };
        for (id, resource) in graph.resources() {
            let mut layers = named[resource.history_of.unwrap_or(id).index()].clone();
            layers.extend((0..=u32::MAX).find(|layer| !layers.contains(layer)));
            let target = resource.storage.target();
            let mips = (0..target.map_or(1, |target| target.mips)).map(|mip| {
                let start = cells.layers.len();
                cells.layers.extend(layers.range(..target.map_or(1, |target| target.layers(mip))));
                start..cells.layers.len()
            });
            let mips = mips.collect();
            cells.mips.push(mips);
        }
        cells
    }

    pub(super) fn len(&self) -> usize {
        self.layers.len()
    }

    /// The cells of a part, each with its mip and layer.
    pub(super) fn of(&self, resource: ResourceId, part: Part) -> impl Iterator<Item = (usize, Part)> {
        let mips = (0..).zip(&self.mips[resource.index()]).filter(move |(mip, _)| part.mip.is_none_or(|m| m == *mip));
        mips.flat_map(move |(mip, cells)| {
            let cells = match part.layer.map(|layer| self.layers[cells.clone()].binary_search(&layer)) {
                None => cells.clone(),
                Some(Ok(offset)) => cells.start + offset..cells.start + offset + 1,
                Some(Err(_)) => 0..0,
            };
            cells.map(move |cell| (cell, Part { mip: Some(mip), layer: Some(self.layers[cell]) }))
        })
    }
}

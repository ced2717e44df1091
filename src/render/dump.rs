//! The text dump.

use std::collections::HashSet;
use std::fmt;

use super::{BufferCount, CompiledGraph, Part, Pass, ResourceId, Storage, TargetDescription, TargetShape};

impl fmt::Display for CompiledGraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let graph = self.graph();
        writeln!(f, "{}", printable(graph.name()))?;
        for &pass in self.order() {
            section(f, &graph[pass].name, self.pass_lines(&graph[pass]))?;
        }
        if !self.culled().is_empty() {
            section(f, "culled", self.culled().iter().map(|&pass| graph[pass].name.clone()))?;
        }
        section(f, "resources", self.resource_lines())?;
        let names = |members: &[ResourceId]| members.iter().map(|&id| &*graph[id].name).collect::<Vec<_>>().join(", ");
        match self.alias_groups() {
            [] => Ok(()),
            groups => section(f, "aliasing", groups.iter().map(|group| names(&group.members))),
        }
    }
}

fn section(f: &mut fmt::Formatter<'_>, title: &str, lines: impl IntoIterator<Item = String>) -> fmt::Result {
    writeln!(f, "\n{}", printable(title))?;
    lines.into_iter().try_for_each(|line| writeln!(f, "    {}", printable(&line)))
}

/// Spells out control characters, so that a name cannot break a line or steer a terminal.
pub(super) fn printable(text: &str) -> String {
    text.chars().fold(String::with_capacity(text.len()), |mut printed, letter| {
        if letter.is_control() {
            printed.extend(letter.escape_default());
        } else {
            printed.push(letter);
        }
        printed
    })
}

impl CompiledGraph {
    fn pass_lines(&self, pass: &Pass) -> Vec<String> {
        let name = |resource: ResourceId, after: Option<&String>, part: Part| {
            let after = after.map_or(String::new(), |pass| format!(":after({pass})"));
            format!("{}{after}{part}", self.graph()[resource].name)
        };
        let mut listed = HashSet::new();
        let reads = pass.reads.iter().map(|read| name(read.resource, read.after.as_ref(), read.part));
        let reads = reads.filter(|read| listed.insert(read.clone())).collect();
        let writes = pass.writes.iter().map(|write| name(write.resource, None, write.part)).collect();
        let lists: [(_, &Vec<String>); 3] = [("fuses: ", &pass.fused), ("reads: ", &reads), ("writes:", &writes)];
        let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
        lists.map(|(label, names)| format!("{label} {}", names.join(", "))).collect()
    }

    fn resource_lines(&self) -> Vec<String> {
        let graph = self.graph();
        let pass = |position: usize| &graph[self.order()[position]].name;
        let row = |(id, resource): (ResourceId, &super::Resource)| {
            let lifetime = match self.lifetime(id) {
                Some(lifetime) if lifetime.first == lifetime.last => pass(lifetime.first).clone(),
                Some(lifetime) => format!("{} .. {}", pass(lifetime.first), pass(lifetime.last)),
                None => "unused".to_owned(),
            };
            let [format, size] = resource.columns();
            ([printable(&resource.name), format, size, resource.residency.to_string()], lifetime)
        };
        let rows: Vec<_> = graph.resources().map(row).collect();
        let widest = |column: usize| rows.iter().map(|(cells, _)| cells[column].chars().count()).max().unwrap_or(0);
        let widths = [0, 1, 2, 3].map(widest);
        let pad = |(cell, width): (&String, usize)| cell.clone() + &" ".repeat(width + 2 - cell.chars().count());
        rows.iter().map(|(cells, lifetime)| cells.iter().zip(widths).map(pad).collect::<String>() + lifetime).collect()
    }
}

impl super::Resource {
    /// Whether it is one of the scene's tables whose size no graph can know.
    pub(crate) fn is_sized_by_scene(&self) -> bool {
        let has_rows = matches!(self.storage, Storage::Buffer(it) if matches!(it.count, BufferCount::PerRow { .. }));
        self.residency == super::Residency::Scene && !has_rows
    }

    pub(super) fn columns(&self) -> [String; 2] {
        let [format, size] = self.storage.columns();
        [format, if self.is_sized_by_scene() { "as needed".to_owned() } else { size }]
    }
}

impl Storage {
    /// Its format and size, as the dump prints them.
    pub(crate) fn columns(&self) -> [String; 2] {
        match self {
            Self::Target(target) => [target.format.to_string(), size(target)],
            Self::Buffer(buffer) => {
                let count = match buffer.count {
                    BufferCount::Fixed(count) => count.to_string(),
                    BufferCount::PerRow { rows, times, .. } => format!("{times} per {}", rows.noun()),
                    BufferCount::PerTexel { target, mip, times } => {
                        let mip = Part { mip: Some(mip).filter(|&mip| mip > 0), layer: None };
                        format!(
                            "{times} per texel of {}{mip}",
                            size(&TargetDescription { mips: 1, samples: 1, ..target })
                        )
                    }
                };
                [format!("Buffer({} B)", buffer.stride), count]
            }
        }
    }
}

fn size(target: &TargetDescription) -> String {
    let shape = match target.shape {
        TargetShape::Flat => String::new(),
        TargetShape::Array(layers) => format!(", {layers} layers"),
        TargetShape::Cube => ", cube".to_owned(),
        TargetShape::Volume(depth) => format!(", {depth} deep"),
    };
    let count = |count: u32, noun: &str| if count > 1 { format!(", {count} {noun}") } else { String::new() };
    format!("{}{shape}{}{}", target.size, count(target.mips, "mips"), count(target.samples, "samples"))
}

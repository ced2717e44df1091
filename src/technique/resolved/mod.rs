//! A technique with every name resolved: the form that compilation works on.

mod step;

use std::collections::HashMap;

pub(super) use step::{Access, Attached, Lowered, Slot, Source, Step, StepWork};

use crate::plan::ResourceKind;
use crate::render::{Part, Residency, TargetDescription, Usage};
use crate::source::SourceOrigin;

/// Memory, and the steps that use it in registration order. The first memory is the output.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub name: String,
    pub memories: Vec<Memory>,
    pub steps: Vec<Step>,
}

/// A target or buffer.
#[derive(Clone, Debug)]
pub(crate) struct Memory {
    pub name: String,
    pub kind: ResourceKind,
    pub residency: Residency,
    pub alias_class: Option<String>,
    pub initial_usage: Option<Usage>,
    pub final_usage: Option<Usage>,
    pub origin: Option<SourceOrigin>,
    /// Whether it is fine for no step to use it.
    pub optional: bool,
}

impl Memory {
    /// Transient memory that the compiler made up.
    pub fn generated(name: String, kind: ResourceKind, origin: Option<SourceOrigin>) -> Self {
        let residency = Residency::Transient;
        Self {
            name,
            kind,
            residency,
            alias_class: None,
            initial_usage: None,
            final_usage: None,
            origin,
            optional: true,
        }
    }

    pub fn target(&self) -> Option<&TargetDescription> {
        match &self.kind {
            ResourceKind::Target { description, .. } => Some(description),
            ResourceKind::Buffer { .. } => None,
        }
    }

    pub fn target_mut(&mut self) -> Option<&mut TargetDescription> {
        match &mut self.kind {
            ResourceKind::Target { description, .. } => Some(description),
            ResourceKind::Buffer { .. } => None,
        }
    }
}

/// Some of one version of a memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    pub memory: usize,
    pub part: Part,
    /// The full name of the step whose version it is.
    pub after: Option<String>,
    pub previous: bool,
}

impl Location {
    /// The final contents of a whole memory.
    pub fn whole(memory: usize) -> Self {
        Self { memory, ..Self::default() }
    }
}

impl Frame {
    pub fn add_memory(&mut self, memory: Memory) -> usize {
        self.memories.push(memory);
        self.memories.len() - 1
    }

    /// The description of the target at a location.
    pub fn target(&self, location: &Location) -> Option<&TargetDescription> {
        self.memories[location.memory].target()
    }

    /// For each memory, the steps that write it, in order and without repeats.
    pub fn writers(&self) -> Vec<Vec<usize>> {
        self.users(|step| step.writes().map(|(memory, _)| memory).collect())
    }

    /// For each memory, the steps that read any version of it, in order and without repeats.
    pub fn readers(&self) -> Vec<Vec<usize>> {
        self.users(|step| step.reads().map(|read| read.memory).collect())
    }

    fn users(&self, memories: impl Fn(&Step) -> Vec<usize>) -> Vec<Vec<usize>> {
        let mut users = vec![Vec::new(); self.memories.len()];
        for (position, step) in self.steps.iter().enumerate() {
            memories(step).into_iter().for_each(|memory| users[memory].push(position));
        }
        users.iter_mut().for_each(Vec::dedup);
        users
    }

    /// Each step's position, by name.
    pub fn positions(&self) -> HashMap<String, usize> {
        self.steps.iter().enumerate().map(|(position, step)| (step.name.clone(), position)).collect()
    }

    /// A location as a script would write it.
    pub fn label(&self, Location { memory, part, after, previous }: &Location) -> String {
        let after = after.as_ref().map_or(String::new(), |step| format!(":after({step})"));
        format!("{}{after}{}{part}", self.memories[*memory].name, if *previous { ":previous()" } else { "" })
    }
}

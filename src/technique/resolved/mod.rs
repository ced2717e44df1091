//! A technique with every name resolved: the form that compilation works on.

mod pass;

use std::collections::HashMap;

pub(super) use pass::{Lowered, ResolvedPass, Slot, SlotAccess, SlotSource};

use crate::plan::ResourceKind;
use crate::render::{Part, Residency, TargetDescription, Usage};
use crate::source::SourceOrigin;

/// Resources, and the passes that use them in registration order. The first resource is the output.
#[derive(Clone, Debug)]
pub(crate) struct ResolvedTechnique {
    pub name: String,
    pub resources: Vec<ResolvedResource>,
    pub passes: Vec<ResolvedPass>,
}

/// A target or buffer.
#[derive(Clone, Debug)]
pub(crate) struct ResolvedResource {
    pub name: String,
    pub kind: ResourceKind,
    pub residency: Residency,
    pub alias_class: Option<String>,
    pub initial_usage: Option<Usage>,
    pub final_usage: Option<Usage>,
    pub origin: Option<SourceOrigin>,
    /// Whether it is fine for no pass to use it.
    pub optional: bool,
    /// Whether it is a target that goes back to its data in each frame. It is persistent all the same, since it has
    /// contents before any pass writes it.
    pub restarts: bool,
    /// Whether it is neither filled nor cleared ahead of the first pass that stores to it.
    pub skips_fill: bool,
}

impl ResolvedResource {
    /// A transient resource that the compiler made up.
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
            restarts: false,
            skips_fill: false,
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

/// Some of one version of a resource.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    pub resource: usize,
    pub part: Part,
    /// The full name of the pass whose version it is.
    pub after: Option<String>,
    pub previous: bool,
}

impl Location {
    /// The final contents of a whole resource.
    pub fn whole(resource: usize) -> Self {
        Self { resource, ..Self::default() }
    }
}

impl ResolvedTechnique {
    pub fn add_resource(&mut self, resource: ResolvedResource) -> usize {
        self.resources.push(resource);
        self.resources.len() - 1
    }

    /// The description of the target at a location.
    pub fn target(&self, location: &Location) -> Option<&TargetDescription> {
        self.resources[location.resource].target()
    }

    /// For each resource, the passes that write it, in order and without repeats.
    pub fn writers(&self) -> Vec<Vec<usize>> {
        self.users(|pass| pass.writes().map(|(resource, _)| resource).collect())
    }

    /// For each resource, the passes that read any version of it, in order and without repeats.
    pub fn readers(&self) -> Vec<Vec<usize>> {
        self.users(|pass| pass.reads().map(|read| read.resource).collect())
    }

    fn users(&self, resources: impl Fn(&ResolvedPass) -> Vec<usize>) -> Vec<Vec<usize>> {
        let mut users = vec![Vec::new(); self.resources.len()];
        for (position, pass) in self.passes.iter().enumerate() {
            resources(pass).into_iter().for_each(|resource| users[resource].push(position));
        }
        users.iter_mut().for_each(Vec::dedup);
        users
    }

    /// Each pass's position, by name.
    pub fn positions(&self) -> HashMap<String, usize> {
        self.passes.iter().enumerate().map(|(position, pass)| (pass.name.clone(), position)).collect()
    }

    /// A location as a script would write it.
    pub fn label(&self, Location { resource, part, after, previous }: &Location) -> String {
        let after = after.as_ref().map_or(String::new(), |pass| format!(":after({pass})"));
        format!("{}{after}{}{part}", self.resources[*resource].name, if *previous { ":previous()" } else { "" })
    }
}

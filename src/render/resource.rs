//! The targets and buffers that a graph declares.

use super::{BufferDescription, Residency, ResourceId, TargetDescription, Usage};
use crate::source::SourceOrigin;

/// What a resource is. Only equal ones share memory.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
#[non_exhaustive]
pub enum Storage {
    /// A target. Its format says whether it holds colours, integers or depth.
    Target(TargetDescription),
    /// A storage buffer.
    Buffer(BufferDescription),
}

impl Storage {
    /// Its description, if it is a target.
    pub fn target(&self) -> Option<&TargetDescription> {
        match self {
            Self::Target(description) => Some(description),
            Self::Buffer(_) => None,
        }
    }

    /// Whether it is a target with a depth format.
    pub fn is_depth(&self) -> bool {
        self.target().is_some_and(|target| target.format.is_depth())
    }

    /// Its bytes at a viewport size.
    pub fn bytes(&self, viewport: [u32; 2]) -> u64 {
        match self {
            Self::Target(description) => description.bytes(viewport),
            Self::Buffer(description) => description.bytes(viewport),
        }
    }

    /// What messages call it.
    pub(super) fn noun(&self) -> &'static str {
        match self {
            Self::Target(_) if self.is_depth() => "depth target",
            Self::Target(_) => "render target",
            Self::Buffer(_) => "buffer",
        }
    }
}

/// A target or buffer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Resource {
    /// Unique among the graph's resources.
    pub name: String,
    /// What it is.
    pub storage: Storage,
    /// Who owns it, and how long its contents last.
    pub residency: Residency,
    /// It shares memory only with resources of the same class.
    pub alias_class: Option<String>,
    /// The state that the host hands an import over in.
    pub initial_usage: Option<Usage>,
    /// The state that the host expects an import back in.
    pub final_usage: Option<Usage>,
    /// Where it was declared.
    pub origin: Option<SourceOrigin>,
    pub(super) history_of: Option<ResourceId>,
    /// Whether its author asked for a depth target or for a colour one, which its format then has to match.
    pub(super) wants_depth: Option<bool>,
}

impl Resource {
    /// A transient resource.
    pub fn new(name: impl Into<String>, storage: Storage) -> Self {
        Self {
            name: name.into(),
            storage,
            residency: Residency::Transient,
            alias_class: None,
            initial_usage: None,
            final_usage: None,
            origin: None,
            history_of: None,
            wants_depth: None,
        }
    }

    /// A transient colour target.
    pub fn render_target(name: impl Into<String>, description: TargetDescription) -> Self {
        Self { wants_depth: Some(false), ..Self::new(name, Storage::Target(description)) }
    }

    /// A transient depth target.
    pub fn depth_target(name: impl Into<String>, description: TargetDescription) -> Self {
        Self { wants_depth: Some(true), ..Self::new(name, Storage::Target(description)) }
    }

    /// A transient buffer.
    pub fn buffer(name: impl Into<String>, description: BufferDescription) -> Self {
        Self::new(name, Storage::Buffer(description))
    }

    /// The same resource with another owner or life span.
    #[must_use]
    pub fn with_residency(self, residency: Residency) -> Self {
        Self { residency, ..self }
    }

    /// The same resource, declared at `origin`.
    #[must_use]
    pub fn at(self, origin: impl Into<Option<SourceOrigin>>) -> Self {
        Self { origin: origin.into(), ..self }
    }

    /// The resource whose last frame this one holds.
    pub fn history_of(&self) -> Option<ResourceId> {
        self.history_of
    }
}

//! Which objects a mesh pass draws, and where they come from.

use std::path::PathBuf;

use crate::source::SourceOrigin;

/// The most copies of objects that one mesh pass draws. Each takes four bytes of GPU memory.
pub(crate) const MOST_INSTANCES: u32 = 1 << 24;

/// Narrows a mesh pass's objects by name or material. The default leaves none out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ObjectFilter {
    /// The only objects to draw, unless it is `None`.
    pub include: Option<ObjectNames>,
    /// The objects to leave out, even if they are included.
    pub exclude: ObjectNames,
    /// If it is set, only the objects whose materials let light through, or only the others.
    pub transmissive: Option<bool>,
}

/// The objects that are under any of some nodes, with those that have any of some materials.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ObjectNames {
    /// Nodes, by name or index.
    pub nodes: Vec<String>,
    /// Materials, by name.
    pub materials: Vec<String>,
}

impl ObjectFilter {
    /// Whether it leaves nothing out of any scene.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// A glTF file that a technique draws by itself, apart from the scene.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelSource {
    /// The name it was declared with.
    pub name: String,
    /// Where it is, absolute or from the working folder. In a built file it is empty.
    pub path: PathBuf,
    /// Where it was declared.
    pub origin: Option<SourceOrigin>,
}

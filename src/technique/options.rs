//! What a host can choose about a compilation.

use crate::render::Part;

/// The choices that a host has in a compilation. None of them changes the picture.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CompileOptions {
    /// Runs every pass as it was declared, in memory of its own.
    pub plain: bool,
    /// Runs fullscreen passes as compute where they allow it, unless `plain` is set.
    pub compute: bool,
    /// Whether the output's texture can be stored to or, if it is sRGB, copied to. Its pass can then
    /// run as compute too, and the plan is good for that format alone.
    pub storage_output: bool,
    /// What to keep for the host to read once the frame ends.
    pub captures: Vec<Capture>,
}

/// A resource to keep, even if it is aliased, fused away or culled.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Capture {
    /// Its name, or any unambiguous tail.
    pub resource: String,
    /// The pass whose version is wanted, by name or tail. Without one, it is the last version.
    pub after: Option<String>,
    /// Whether last frame's contents are wanted.
    pub previous: bool,
    /// The mip and layer of a target, where `None` stands for 0.
    pub part: Part,
}

impl Capture {
    /// The final contents of a resource.
    pub fn new(resource: impl Into<String>) -> Self {
        Self { resource: resource.into(), ..Self::default() }
    }
}

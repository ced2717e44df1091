//! The parts of WGSL that not every device has.

use super::{ExpressionId, ExpressionKind, Program, Semantic};

/// An optional feature of a device, which a module asks for with an `enable` directive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Feature {
    PrimitiveIndex,
    Subgroups,
}

impl Feature {
    pub const ALL: [Self; 2] = [Self::PrimitiveIndex, Self::Subgroups];

    /// WebGPU's name for it, which `graph:supports` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::PrimitiveIndex => "primitive-index",
            Self::Subgroups => "subgroups",
        }
    }

    /// The line that enables it. Built files hold this text, and a backend finds what they need by it.
    pub fn directive(self) -> &'static str {
        match self {
            Self::PrimitiveIndex => "enable primitive_index;",
            Self::Subgroups => "enable subgroups;",
        }
    }
}

impl Program {
    /// Whether what it computes may depend on how the GPU groups its threads or pixels.
    pub(crate) fn uses_subgroups(&self) -> bool {
        self.usage().features.contains_key(&Feature::Subgroups)
    }

    /// The size of a compute program's workgroup in WGSL. naga numbers subgroups only in a workgroup that is a single
    /// row, so a program that uses them has its threads laid out as one.
    pub(crate) fn lowered_workgroup(&self) -> [u32; 3] {
        let workgroup = self.stages.workgroup;
        if self.uses_subgroups() { [workgroup.into_iter().fold(1, u32::saturating_mul), 1, 1] } else { workgroup }
    }

    /// The features that one node needs.
    pub(super) fn features_of(&self, id: ExpressionId) -> impl Iterator<Item = Feature> {
        let of_kind = match self[id].kind {
            ExpressionKind::Semantic(Semantic::PrimitiveIndex) => Some(Feature::PrimitiveIndex),
            ExpressionKind::Semantic(
                Semantic::SubgroupSize | Semantic::SubgroupInvocationId | Semantic::SubgroupId | Semantic::NumSubgroups,
            )
            | ExpressionKind::Subgroup(_) => Some(Feature::Subgroups),
            _ => None,
        };
        of_kind.into_iter()
    }
}

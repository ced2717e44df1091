//! The parts of WGSL that not every device has.

use super::{ExpressionId, ExpressionKind, Program, Semantic};

/// An optional feature of a device, which a module asks for with an `enable` directive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Feature {
    PrimitiveIndex,
    Subgroups,
    Halves,
}

impl Feature {
    pub const ALL: [Self; 3] = [Self::PrimitiveIndex, Self::Subgroups, Self::Halves];

    /// WebGPU's name for it, which `graph:supports` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::PrimitiveIndex => "primitive-index",
            Self::Subgroups => "subgroups",
            Self::Halves => "shader-f16",
        }
    }

    /// The line that enables it. Built files hold this text, and a backend finds what they need by it.
    pub fn directive(self) -> &'static str {
        match self {
            Self::PrimitiveIndex => "enable primitive_index;",
            Self::Subgroups => "enable subgroups;",
            Self::Halves => "enable f16;",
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

    /// The feature that a node needs for what it does, whatever its type is.
    pub(super) fn feature_of(&self, id: ExpressionId) -> Option<Feature> {
        match self[id].kind {
            ExpressionKind::Semantic(Semantic::PrimitiveIndex) => Some(Feature::PrimitiveIndex),
            ExpressionKind::Semantic(
                Semantic::SubgroupSize | Semantic::SubgroupInvocationId | Semantic::SubgroupId | Semantic::NumSubgroups,
            )
            | ExpressionKind::Subgroup(_) => Some(Feature::Subgroups),
            ExpressionKind::Declared(declaration) => {
                let fields = self[declaration].element()?.fields();
                fields.iter().any(|field| field.ty.has_halves()).then_some(Feature::Halves)
            }
            _ => None,
        }
    }
}

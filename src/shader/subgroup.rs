//! The operations in which the threads of a subgroup share values.
//!
//! The result of one depends on which threads reach it together. So unlike arithmetic it is never folded, never taken
//! for an equal one that came before, and never moved out of the body that it was written in.

use super::typing::{Expected, is_index};
use super::{Constant, Scalar, Type};

/// The most threads that WebGPU lets a subgroup have.
const LARGEST_SUBGROUP: u32 = 128;
const QUAD: u32 = 4;

/// The types that an operation's first operand can have.
#[derive(Clone, Copy)]
enum Takes {
    Bool,
    Integers,
    Numbers,
}

macro_rules! subgroup_operations {
    ($($variant:ident $name:literal $takes:ident;)*) => {
        /// An operation across a subgroup, or across a quad of four of its threads. Each means what WGSL's does.
        ///
        /// The first operand is the thread's value, which for `Elect` is its `subgroupInvocationId`. A shuffle or a
        /// broadcast from a chosen thread has an integer as its second.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Subgroup { $(#[doc = concat!("`", $name, "`")] $variant),* }

        impl Subgroup {
            /// Every operation.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in scripts, messages and WGSL.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            fn takes(self) -> Takes {
                match self { $(Self::$variant => Takes::$takes),* }
            }
        }
    };
}

subgroup_operations! {
    Add "subgroupAdd" Numbers;
    Mul "subgroupMul" Numbers;
    Min "subgroupMin" Numbers;
    Max "subgroupMax" Numbers;
    And "subgroupAnd" Integers;
    Or "subgroupOr" Integers;
    Xor "subgroupXor" Integers;
    All "subgroupAll" Bool;
    Any "subgroupAny" Bool;
    Ballot "subgroupBallot" Bool;
    Broadcast "subgroupBroadcast" Numbers;
    BroadcastFirst "subgroupBroadcastFirst" Numbers;
    InclusiveAdd "subgroupInclusiveAdd" Numbers;
    InclusiveMul "subgroupInclusiveMul" Numbers;
    ExclusiveAdd "subgroupExclusiveAdd" Numbers;
    ExclusiveMul "subgroupExclusiveMul" Numbers;
    Elect "subgroupElect" Integers;
    Shuffle "subgroupShuffle" Numbers;
    ShuffleUp "subgroupShuffleUp" Numbers;
    ShuffleDown "subgroupShuffleDown" Numbers;
    ShuffleXor "subgroupShuffleXor" Numbers;
    QuadBroadcast "quadBroadcast" Numbers;
    QuadSwapX "quadSwapX" Numbers;
    QuadSwapY "quadSwapY" Numbers;
    QuadSwapDiagonal "quadSwapDiagonal" Numbers;
}

impl Subgroup {
    /// Whether it has a second operand, which says whose value a thread gets.
    pub fn takes_lane(self) -> bool {
        self.needs_constant_lane() || self.needs_uniform_lane() || self == Self::Shuffle
    }

    /// Whether that operand must be a constant.
    pub(super) fn needs_constant_lane(self) -> bool {
        matches!(self, Self::Broadcast | Self::QuadBroadcast)
    }

    /// Whether that operand must be the same in every thread of the subgroup.
    pub(super) fn needs_uniform_lane(self) -> bool {
        matches!(self, Self::ShuffleUp | Self::ShuffleDown | Self::ShuffleXor)
    }

    /// Whether every thread of the subgroup gets the same result.
    pub(super) fn is_uniform(self) -> bool {
        use Subgroup::{Add, All, And, Any, Ballot, Broadcast, BroadcastFirst, Max, Min, Mul, Or, Xor};
        matches!(self, Add | Mul | Min | Max | And | Or | Xor | All | Any | Ballot | Broadcast | BroadcastFirst)
    }

    /// The type for a bare number as its first operand.
    #[cfg(feature = "lua")]
    pub(crate) fn literal_scalar(self) -> Scalar {
        if matches!(self.takes(), Takes::Integers) { Scalar::UInt } else { Scalar::Float }
    }

    /// The type that it gives. `lane` is the value of its second operand, if that is a constant.
    pub(super) fn infer(self, types: &[Type], lane: Option<&Constant>) -> Result<Type, Expected> {
        let value = types.first().copied().unwrap_or(Type::Void);
        let scalar = value.lanes().map(|(scalar, _)| scalar);
        let (fits, expected) = match self.takes() {
            _ if self == Self::Elect => (value == Type::UINT, "the thread's subgroupInvocationId"),
            Takes::Bool => (value == Type::BOOL, "one Bool"),
            Takes::Integers => (matches!(scalar, Some(Scalar::Int | Scalar::UInt)), "an integer scalar or vector"),
            Takes::Numbers => (scalar.is_some_and(|scalar| scalar != Scalar::Bool), "a numeric scalar or vector"),
        };
        if self.takes_lane() {
            let lanes = if self == Self::QuadBroadcast { QUAD } else { LARGEST_SUBGROUP };
            let is_allowed = lane.map_or(!self.needs_constant_lane(), |lane| lane.bits()[0] < lanes);
            if !(fits && is_allowed && matches!(types, &[_, lane] if is_index(lane))) {
                let kind = if self.needs_constant_lane() { "a constant" } else { "an" };
                return Err(format!("{expected}, and {kind} Int or UInt from 0 to {}", lanes - 1));
            }
        } else if !fits || types.len() != 1 {
            return Err(expected.into());
        }
        Ok(match self {
            Self::Ballot => Type::VEC4U,
            Self::Elect => Type::BOOL,
            _ => value,
        })
    }
}

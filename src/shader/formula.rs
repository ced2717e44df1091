use super::{Constant, Semantic};

/// The values that a [`Formula`] may read.
pub trait Uniforms {
    /// A parameter's current value, by its full name. `None` stands for its default.
    fn parameter(&self, name: &str) -> Option<Constant>;
    /// A semantic's current value.
    fn semantic(&self, semantic: Semantic) -> Constant;
}

/// A value computed from constants, parameters and semantics alone, so the CPU can evaluate it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "gpu", derive(serde::Serialize, serde::Deserialize))]
pub struct Formula(Constant);

impl From<Constant> for Formula {
    fn from(constant: Constant) -> Self {
        Self(constant)
    }
}

impl Formula {
    /// Its value now.
    pub fn evaluate(&self, _uniforms: &dyn Uniforms) -> Constant {
        self.0
    }

    /// The semantics that it reads.
    pub fn semantics(&self) -> impl Iterator<Item = Semantic> {
        std::iter::empty()
    }
}

//! The shader IR.

mod constant;
mod element;
mod formula;
mod sampler;
mod semantic;
mod types;
pub mod wgsl;

pub use constant::Constant;
pub use element::{Element, Field};
pub use formula::{Formula, Uniforms};
pub use sampler::{Compare, Filter, Sampler, Wrap};
pub use semantic::Semantic;
pub use types::{Dimension, SampleKind, Scalar, TextureType, Type};

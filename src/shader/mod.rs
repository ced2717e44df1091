//! The shader IR: build a [`Program`], validate it, fold it, and lower it to WGSL.
//!
//! ```
//! use jess::shader::{Expression, Operation, Program, Semantic, Type, wgsl};
//!
//! let mut program = Program::new();
//! let time = program.push(Semantic::Time);
//! let pulse = program.push(Expression::apply(Operation::Sin, [time]));
//! let color = program.push(Expression::construct(Type::VEC4F, [pulse]));
//! program.set_fragment(&[color]);
//!
//! let module = wgsl::lower(&program.validate().unwrap());
//! assert!(module.source.contains("let e0 = sin(semantics.time);"));
//! ```
//!
//! A program is one flat arena, and these invariants keep every pass over it a loop:
//!
//! - Ids point backwards. An operand comes before what reads it, so arena order is an order in
//!   which to compute.
//! - Control flow is in the arena too. A stage, function, `when` or `loop` is a node, and each node
//!   names the one whose body it was made in: its scope. A node with no scope was made outside any
//!   stage, and every stage or function that reads it computes it first.
//! - A stage or function ends in a `Finish` node, whose operands are its results and all of its
//!   statements. What is live is therefore what the stages reach through operands and scopes.
//! - A node is typed when it is pushed. One that is wrong gets an error and no type, and whatever
//!   reads it gets no type and no error. Only the errors of live nodes are reported.

mod button;
mod check;
mod constant;
mod control;
mod declaration;
#[cfg(feature = "lua")]
mod draft;
mod element;
mod error;
mod evaluate;
mod expression;
mod feature;
mod few;
mod fields;
mod fold;
mod formula;
mod hash;
mod import;
mod input;
#[cfg(feature = "viewer")]
pub(crate) mod instrument;
mod likeness;
mod operation;
mod program;
mod range;
mod sampler;
mod semantic;
mod subgroup;
mod texture;
mod transform;
mod turns;
mod types;
mod typing;
mod usage;
mod validate;
pub mod wgsl;

pub use button::Button;
pub(crate) use button::ButtonSet;
#[doc(hidden)]
pub use check::{Check, Twin};
pub use constant::Constant;
pub use control::{Function, Stage};
pub use declaration::{Declaration, DeclarationId, DeclarationKind, Tag};
#[cfg(feature = "lua")]
pub(crate) use draft::{Draft, Point, Trait};
pub use element::{Element, Field};
pub use error::{ValidationError, ValidationErrorKind};
pub use expression::{Atomic, Expression, ExpressionId, ExpressionKind, Swizzle};
pub(crate) use feature::Feature;
#[doc(hidden)]
pub use few::Few;
pub use formula::Formula;
#[cfg(feature = "gpu")]
pub(crate) use formula::FormulaStep;
#[doc(hidden)]
pub use formula::Uniforms;
pub(crate) use hash::QuickMap;
pub(crate) use import::Importer;
pub use input::InputSemantic;
pub use operation::Operation;
pub use program::Program;
pub use sampler::{Compare, Filter, Sampler, Wrap};
pub use semantic::Semantic;
pub use subgroup::Subgroup;
pub use texture::{TextureArgument, TextureOperation};
pub(crate) use transform::{Emitter, Fixed, Fuser, Joined, Particulars, Raster, as_uniform};
pub use types::{Dimension, SampleKind, Scalar, TextureType, Type};
pub(crate) use usage::{Leaf, Usage, Use};
pub use validate::ValidProgram;

//! The text of a document, which may not parse: its positions, its tokens, and the extents of its expressions.

mod operands;
mod positions;
mod tokens;

pub(super) use positions::Text;
pub(super) use tokens::{Kind, Tokens};

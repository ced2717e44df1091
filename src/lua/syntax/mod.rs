//! Turns a module's text into bytecode with markers. Nothing here needs a VM.

mod check;
mod chunk;
#[cfg(feature = "viewer")]
pub(crate) mod default;
mod message;
mod position;
mod rewrite;
mod site;

pub(super) use check::check;
pub(super) use chunk::{Chunk, ChunkCache, CompileError, Syntax};
pub(super) use message::{LONGEST_MESSAGE, one_line};
pub(super) use position::Position;
pub(super) use rewrite::Extras;
#[cfg(feature = "cli")]
pub(crate) use rewrite::statement_lines;
pub(super) use site::Site;

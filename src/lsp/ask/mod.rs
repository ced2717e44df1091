//! Answers the editor's questions about a place in a document.
//!
//! The answers come from a second kind of run, in which the document has markers that note its values. Diagnostics
//! never wait for those runs, and they are made only when the editor asks.

mod completion;
mod context;
mod definition;
mod hints;
mod hover;
mod insight;
mod names;
mod queue;
mod values;

pub(super) use queue::{Answer, Question, Queue};

//! The test runner behind `jess test`, and the `@jess/test` module.
//!
//! Each `.jsl` file is a case with a VM of its own. It gives a verdict for itself and for each unit
//! test in it. Cases run side by side, and share only the device and the caches keyed by content.

mod annotations;
mod case;
mod compare;
mod coverage;
mod draw;
mod dry;
mod golden;
mod input;
mod module;
mod returned;
mod runner;
mod session;
mod verdict;
mod wgsl;

pub(crate) use coverage::{Coverage, FileCoverage, LineCoverage};
pub(crate) use dry::check_without_gpu;
pub(crate) use golden::{
    Difference, Event, Format, Pictures, Png, Sides, is_failure_picture, is_named_after, unused_goldens,
};
pub(crate) use runner::Shared;
pub(crate) use runner::{Runner, Shard};
pub(crate) use verdict::{CaseResult, Status, Verdict};

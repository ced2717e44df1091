//! Diagnostics.
//!
//! The unit of work is an entry file: an open technique or test, or one that may require an open module. Each has a
//! report, which names the files that it read. A change to one of those makes the report stale, and stale reports are
//! never published.

mod dependents;
mod fixes;
mod publish;
mod report;
mod schedule;

pub(super) use dependents::{Found, Index};
pub(super) use publish::Published;
pub(super) use report::Report;
pub(super) use schedule::Schedule;

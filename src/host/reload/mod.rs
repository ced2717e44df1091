//! The thread that builds, and the watcher that wakes it.

mod builder;
mod watch;
pub(super) mod worker;

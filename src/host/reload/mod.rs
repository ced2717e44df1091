//! The thread that builds, and the watcher that wakes it.
//!
//! A host holds a [`Worker`], and sends it [`BuildRequest`]s. On the worker's thread, a `Builder`
//! answers them with [`BuildResult`]s. The watcher's saves arrive there as requests too.

mod builder;
mod head_start;
mod inbox;
mod messages;
mod prepare;
mod renewal;
mod route;
mod shared_device;
mod subscription;
mod watch;
mod worker;

pub(crate) use head_start::HeadStart;
pub(super) use messages::{BuildOutput, BuildRequest, BuildResult, NewScene, ReadyTechnique};
pub(super) use prepare::prepare;
#[cfg(feature = "cli")]
pub(crate) use watch::Watcher;
pub(super) use worker::Worker;

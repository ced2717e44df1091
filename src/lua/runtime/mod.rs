//! What a VM keeps while a script runs: call sites, its budget, errors and the sandbox.
//!
//! Nothing here knows of shaders or graphs. Where it needs them, `vm.rs` hands it a function.

mod budget;
mod errors;
mod internal;
mod markers;
mod module;
mod quick;
mod raise;
mod sandbox;
mod sites;
mod state;
mod thread;
mod undefined;

pub(crate) use budget::{Budget, charge, refuse, within_time};
#[cfg(feature = "cli")]
pub(crate) use budget::{off_the_clock, restart};
pub(crate) use errors::{Faults, Progress, diagnose, not_called_as_method, report, take_faults, take_reports};
pub(crate) use internal::Internal;
pub(crate) use markers::Markers;
pub(crate) use module::Module;
pub(crate) use quick::{Quick, QuickPlan, need_markers};
pub(crate) use raise::{fail, fail_as, raise};
#[cfg(feature = "cli")]
pub(crate) use sandbox::reseed;
pub(crate) use sandbox::{Printed, install_sandbox, take_printed};
pub(crate) use sites::{Sites, call, origin, without_caller};
pub(crate) use state::state;
#[cfg(any(feature = "cli", test))]
pub(crate) use thread::with_stack;
pub(crate) use thread::{script_thread, wait_for};
pub(crate) use undefined::explain_nil;

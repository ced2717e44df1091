//! Runs scripts: the VM, its sandbox, `require`, call sites and the bindings.

pub(crate) mod binding;
mod question;
mod render;
mod require;
mod run;
mod runtime;
mod scripts;
pub(crate) mod shader;
mod syntax;
mod vm;

pub use question::{OptionValue, Question, ScriptOption};
#[cfg(feature = "cli")]
pub(crate) use require::files::builtin_modules;
#[cfg(feature = "cli")]
pub(crate) use run::evaluate;
pub use run::{Returned, Run};
pub use runtime::budget::Limits;
#[cfg(feature = "cli")]
pub(crate) use runtime::budget::{off_the_clock, restart};
#[cfg(feature = "cli")]
pub(crate) use runtime::sandbox::reseed;
pub(crate) use runtime::sandbox::take_printed;
pub use scripts::{Request, Scripts};
pub(crate) use vm::{Vm, with_stack};

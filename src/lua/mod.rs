//! Runs scripts: the VM, its sandbox, `require`, call sites and the bindings.

pub(crate) mod binding;
mod chunk;
mod errors;
mod files;
mod limits;
mod modules;
mod position;
mod question;
mod render;
mod resolve;
mod rewrite;
mod run;
mod sandbox;
mod scripts;
pub(crate) mod shader;
mod sites;
mod syntax;
mod undefined;
mod vm;

#[cfg(feature = "cli")]
pub(crate) use files::builtin_modules;
pub use limits::Limits;
#[cfg(feature = "cli")]
pub(crate) use limits::{off_the_clock, restart};
pub use question::{OptionValue, Question, ScriptOption};
#[cfg(feature = "cli")]
pub(crate) use run::evaluate;
pub use run::{Returned, Run};
#[cfg(feature = "cli")]
pub(crate) use sandbox::reseed;
pub(crate) use sandbox::take_printed;
pub use scripts::{Request, Scripts};
pub(crate) use vm::{Vm, with_stack};

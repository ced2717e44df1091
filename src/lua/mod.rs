//! Runs scripts.
//!
//! Each part imports only those above it in this table.
//!
//! | Part | One job |
//! | --- | --- |
//! | `limits`, `request`, `question` | What a caller asks for, and what a script asks back |
//! | `observer` | What a tool learns of a run besides its result |
//! | `syntax` | Turns a module's text into bytecode with markers |
//! | `runtime` | What a VM keeps while a script runs: call sites, its budget, errors and the sandbox |
//! | `binding` | Reads a script's arguments, for the native modules |
//! | `shader` | The native module `@jess/shader`, and Luau's own control flow on its values |
//! | `require` | Finds, reads and runs modules |
//! | `render` | The native module `@jess/render` |
//! | `watch` | Notes the values in the module that an editor asks about |
//! | `vm`, `standby` | Put a VM together, and keep one ready |
//! | `run` | Builds the technique that a script returns |

pub(crate) mod binding;
mod limits;
#[doc(hidden)]
pub mod observer;
mod question;
mod render;
mod request;
mod require;
mod run;
mod runtime;
pub(crate) mod shader;
mod standby;
mod syntax;
mod vm;
mod watch;

pub use limits::Limits;
#[doc(hidden)]
pub use question::Question;
pub use question::{OptionValue, ScriptOption};
#[doc(hidden)]
pub use request::Request;
pub use require::Scripts;
#[doc(hidden)]
pub use run::{Returned, Run};
#[cfg(feature = "viewer")]
pub(crate) use syntax::default::{Form, WrittenDefault};
#[cfg(feature = "cli")]
pub(crate) use {
    require::{builtin_modules, read_scope},
    run::evaluate,
    runtime::{off_the_clock, reseed, restart, take_printed, with_stack},
    shader::{counted_modules, recovering},
    syntax::statement_lines,
    vm::Vm,
};

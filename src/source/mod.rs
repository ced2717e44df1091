//! Where things were written, and what to tell their author.

mod diagnostic;
mod origin;
#[cfg(feature = "gpu")]
mod report;
mod suggest;
#[cfg(feature = "gpu")]
mod token;

pub use diagnostic::{Diagnostic, Diagnostics, Related, Severity};
pub use origin::{SourceFile, SourceOrigin};
#[cfg(feature = "gpu")]
pub use report::Report;
#[cfg(feature = "cli")]
pub(crate) use report::diagnostic_json;
pub(crate) use suggest::{did_you_mean, find_by_tail, has_tail};
#[cfg(feature = "gpu")]
pub(crate) use token::token;

//! Where things were written, and what to tell their author.

mod code;
mod diagnostic;
mod inquiry;
mod origin;
#[cfg(feature = "gpu")]
mod report;
#[cfg(any(feature = "gpu", feature = "lua"))]
pub(crate) mod scope;
mod suggest;
mod token;
#[cfg(any(feature = "gpu", feature = "lua"))]
pub(crate) mod windows_paths;

pub use code::Code;
pub use diagnostic::{Diagnostic, Diagnostics, Related, Severity};
#[doc(hidden)]
pub use inquiry::Inquiry;
pub use origin::{SourceFile, SourceOrigin};
#[cfg(feature = "gpu")]
pub use report::Report;
#[cfg(feature = "cli")]
pub(crate) use report::diagnostic_json;
#[cfg(feature = "viewer")]
pub(crate) use report::other_places;
#[cfg(any(feature = "gpu", feature = "lua"))]
pub(crate) use scope::ReadScope;
#[cfg(feature = "gpu")]
pub(crate) use suggest::list_names;
pub(crate) use suggest::{did_you_mean, find_by_tail, has_tail};
pub(crate) use token::token;

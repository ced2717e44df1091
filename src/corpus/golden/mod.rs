//! The files beside a case: goldens, and the pictures that a failure leaves.
//!
//! They share their folder, and often their name, with the user's textures and shaders. So every file that
//! `jess test` writes there carries a mark, and only a marked file is ever replaced or removed. A link never is.

mod adapter;
mod difference;
mod failure;
mod family;
mod format;
mod ledger;
mod picture;
mod stored;
mod text;
mod unused;
mod views;

pub(super) use adapter::Adapter;
pub(crate) use difference::{Difference, Pictures, Sides};
pub(super) use failure::forget_plain_failure;
pub(crate) use failure::is_failure_picture;
pub(crate) use format::Format;
pub(crate) use ledger::Event;
pub(super) use ledger::Goldens;
pub(super) use picture::{DEFAULT_SIZE, Drawn};
pub(super) use stored::{Standing, Stored};
pub(crate) use unused::{is_named_after, unused_goldens};
pub(crate) use views::Png;

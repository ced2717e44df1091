//! Playing a technique for someone who watches it: when a frame is due, and what time and input it gets.
//!
//! The viewer and the web player both draw through these, so a technique behaves the same in each.

mod clock;
mod controls;
mod pace;

pub(crate) use clock::Clock;
#[cfg(feature = "viewer")]
pub(crate) use clock::Tick;
pub(crate) use controls::{Action, Controls};
pub(crate) use pace::Pace;

//! Joins the two IRs, and compiles them into a [`Plan`].

mod capabilities;
mod material;
mod plan;
mod state;

pub use capabilities::{Capabilities, FormatSupport};
pub use material::{MaterialMap, MaterialSlot};
pub use plan::*;
pub use state::*;

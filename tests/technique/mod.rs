//! Techniques: what they resolve to, what they refuse, and that optimising them changes no picture.

mod declarations;

#[cfg(feature = "cli")]
mod scripted;

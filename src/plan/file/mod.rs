//! The built file.

pub(crate) mod check;

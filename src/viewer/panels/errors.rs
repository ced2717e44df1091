//! A diagnostic as the window shows it.

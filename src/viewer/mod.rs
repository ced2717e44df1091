//! The window, its input and its panels.

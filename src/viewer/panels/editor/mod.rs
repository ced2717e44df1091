//! Opens a place in the user's editor.

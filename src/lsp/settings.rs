//! What the flags of `jess lsp` say.

use std::path::PathBuf;

use crate::lua::Scripts;

#[derive(Clone)]
pub(crate) struct Settings {
    /// The limits of each run, and the cache of compiled modules that all runs share.
    pub scripts: Scripts,
    pub allow_read: Vec<PathBuf>,
    /// The techniques that an extension is checked after. The first that it works with counts.
    pub bases: Vec<PathBuf>,
    /// Whether to leave out what luau-lsp gives too.
    pub is_beside_luau_lsp: bool,
    /// Whether the editor can show a `jess:` URI.
    pub has_builtin_uris: bool,
}

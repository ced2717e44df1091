//! A module that a VM has loaded.

use std::path::PathBuf;
use std::sync::Arc;

use mlua::Table;

use crate::lua::syntax::{Chunk, Position};
use crate::source::{SourceFile, SourceOrigin};

/// Luau cuts longer names in its messages.
const LONGEST_CHUNK_NAME: usize = 200;

pub(crate) struct Module {
    pub path: PathBuf,
    pub file: Arc<SourceFile>,
    pub chunk: Arc<Chunk>,
    /// Its globals.
    pub environment: Table,
    /// Whether it is the entry file or an extension. Those are the user's own, so their origins list no callers.
    pub is_entry: bool,
}

impl Module {
    pub fn origin(&self, position: Position) -> SourceOrigin {
        SourceOrigin::in_file(self.file.clone(), position.line, position.column)
    }

    /// Whether a line has code that was compiled without its markers.
    pub fn is_quick(&self, line: u32) -> bool {
        self.chunk.regions.iter().any(|region| region.is_quick && region.lines.contains(&line))
    }

    /// The module's name in Luau's messages.
    pub fn chunk_name(&self) -> &str {
        let name = &self.file.name;
        &name[name.ceil_char_boundary(name.len().saturating_sub(LONGEST_CHUNK_NAME))..]
    }
}

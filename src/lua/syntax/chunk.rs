//! Compiles a module's text, and keeps the result for the next run.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use super::check::{self, SyntaxError};
use super::rewrite::{Extras, Rewritten, rewrite};
use super::site::{Region, Site, Variables};
use crate::lua::observer::Spot;
use crate::shader::QuickMap;

/// How much new source text ends a generation of the cache. Without a bound, the cache would grow at every save.
const GENERATION_BYTES: usize = 256 << 10;

/// About how much memory compiling takes for each byte of rewritten text. Luau's compiler cannot be given a limit, so
/// this is checked before it starts.
const COMPILE_BYTES_PER_BYTE: usize = 40;

/// A compiled module.
pub(crate) struct Chunk {
    pub bytecode: Vec<u8>,
    pub sites: Vec<Site>,
    pub regions: Vec<Region>,
    pub variables: Variables,
    pub spots: Vec<Spot>,
    /// The line of each statement that coverage counts, by its number less one.
    pub lines: Vec<u32>,
}

pub(crate) enum CompileError {
    Syntax(SyntaxError),
    /// It is valid Luau, but cannot be given its markers.
    Unmarked(SyntaxError),
    /// Compiling it would take more memory than is allowed.
    TooLarge,
}

/// Whether a text is known to be valid Luau. One that is not is first compiled as it stands, for its syntax errors.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Syntax {
    Valid,
    Unknown,
}

impl Chunk {
    /// Compiles a text with markers, but for the regions that start at the bytes `quick`.
    pub fn compile(
        text: &str,
        syntax: Syntax,
        memory_bytes: usize,
        quick: &BTreeSet<usize>,
        extras: Extras,
    ) -> Result<Self, CompileError> {
        if syntax == Syntax::Unknown {
            check::check(text).map_err(CompileError::Syntax)?;
        }
        let Rewritten { text, sites, regions, variables, spots, lines } =
            rewrite(text, quick, extras).map_err(CompileError::Unmarked)?;
        if text.len() > memory_bytes / COMPILE_BYTES_PER_BYTE {
            return Err(CompileError::TooLarge);
        }
        let bytecode = check::compile(&text).map_err(|error| {
            let message = "this code is too near Luau's limits on nesting and locals for jess to follow it".into();
            CompileError::Unmarked(SyntaxError { message, ..error })
        })?;
        Ok(Self { bytecode, sites, regions, variables, spots, lines })
    }
}

/// Chunks by whether they count their lines, and by their text. One that goes unused for a whole generation is dropped.
#[derive(Default)]
pub(crate) struct ChunkCache([Mutex<Generations>; 2]);

#[derive(Default)]
struct Generations {
    young: QuickMap<String, Arc<Chunk>>,
    /// The length of the texts that were compiled in this generation.
    young_bytes: usize,
    old: QuickMap<String, Arc<Chunk>>,
}

impl ChunkCache {
    /// The chunk of a text. If it is not cached, compiling it may take up to `memory_bytes`.
    pub fn compile(
        &self,
        text: &str,
        syntax: Syntax,
        memory_bytes: usize,
        counts_lines: bool,
    ) -> Result<Arc<Chunk>, CompileError> {
        let lock = || self.0[usize::from(counts_lines)].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(chunk) = lock().find(text) {
            return Ok(chunk);
        }
        let extras = Extras { lines: counts_lines, ..Extras::default() };
        let chunk = Arc::new(Chunk::compile(text, syntax, memory_bytes, &BTreeSet::new(), extras)?);
        lock().insert(text, chunk.clone());
        Ok(chunk)
    }
}

impl Generations {
    fn find(&mut self, text: &str) -> Option<Arc<Chunk>> {
        if let Some(chunk) = self.young.get(text) {
            return Some(chunk.clone());
        }
        let (text, chunk) = self.old.remove_entry(text)?;
        self.young.insert(text, chunk.clone());
        Some(chunk)
    }

    fn insert(&mut self, text: &str, chunk: Arc<Chunk>) {
        if self.young_bytes > GENERATION_BYTES {
            self.old = std::mem::take(&mut self.young);
            self.young_bytes = 0;
        }
        self.young_bytes += text.len();
        self.young.insert(text.to_owned(), chunk);
    }
}

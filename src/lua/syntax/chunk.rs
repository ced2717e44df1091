//! Compiles a module's text, and keeps the result for the next run.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::lua::syntax::check::{self as syntax, SyntaxError};
use crate::lua::syntax::rewrite::{Names, Site, rewrite};

/// The most text whose chunks one generation of the cache holds. Every save leaves a chunk behind.
const GENERATION_BYTES: usize = 256 << 10;

/// A compiled module.
pub(crate) struct Chunk {
    pub bytecode: Vec<u8>,
    pub sites: Vec<Site>,
    pub names: Names,
    /// Why it runs as written, with no markers.
    pub unmarked: Option<String>,
}

impl Chunk {
    fn compile(text: &str) -> Result<Self, SyntaxError> {
        let original = syntax::check(text)?;
        let marked = rewrite(text).and_then(|rewritten| match syntax::compile(&rewritten.text) {
            Ok(bytecode) => Ok(Self { bytecode, sites: rewritten.sites, names: rewritten.names, unmarked: None }),
            Err(error) => Err(format!("line {} is too near Luau's limits on nesting and locals", error.position.line)),
        });
        Ok(marked.unwrap_or_else(|reason| Self {
            bytecode: original,
            sites: Vec::new(),
            names: Names::default(),
            unmarked: Some(reason),
        }))
    }
}

/// Chunks by their text. One that goes unused for a whole generation is dropped.
#[derive(Default)]
pub(crate) struct ChunkCache(Mutex<Generations>);

#[derive(Default)]
struct Generations {
    young: HashMap<String, Arc<Chunk>>,
    young_bytes: usize,
    old: HashMap<String, Arc<Chunk>>,
}

impl ChunkCache {
    pub fn compile(&self, text: &str) -> Result<Arc<Chunk>, SyntaxError> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(chunk) = lock().young.get(text) {
            return Ok(chunk.clone());
        }
        let old = lock().old.remove(text);
        let chunk = old.map_or_else(|| Chunk::compile(text).map(Arc::new), Ok)?;
        lock().insert(text, chunk.clone());
        Ok(chunk)
    }
}

impl Generations {
    fn insert(&mut self, text: &str, chunk: Arc<Chunk>) {
        if self.young_bytes > GENERATION_BYTES {
            self.old = std::mem::take(&mut self.young);
            self.young_bytes = 0;
        }
        self.young_bytes += text.len();
        self.young.insert(text.to_owned(), chunk);
    }
}

//! Compiles a module's text, and keeps the result for the next run.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::check::{self, SyntaxError};
use super::rewrite::rewrite;
use super::site::{Site, Variables};

/// How much source text one generation of the cache holds. Without a bound, the cache would grow at every save.
const GENERATION_BYTES: usize = 256 << 10;

/// A compiled module.
pub(crate) struct Chunk {
    pub bytecode: Vec<u8>,
    pub sites: Vec<Site>,
    pub variables: Variables,
    /// If the module could not be rewritten and runs with no markers, the reason.
    pub unmarked: Option<String>,
}

impl Chunk {
    fn compile(text: &str) -> Result<Self, SyntaxError> {
        let original = check::check(text)?;
        let marked = rewrite(text).and_then(|rewritten| match check::compile(&rewritten.text) {
            Ok(bytecode) => {
                Ok(Self { bytecode, sites: rewritten.sites, variables: rewritten.variables, unmarked: None })
            }
            Err(error) => Err(format!("line {} is too near Luau's limits on nesting and locals", error.position.line)),
        });
        Ok(marked.unwrap_or_else(|reason| Self {
            bytecode: original,
            sites: Vec::new(),
            variables: Variables::default(),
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

//! Tests of `jess::host`.

mod built;
mod caching;
mod embedding;
mod fixtures;
mod reload;
mod report;
mod settings;

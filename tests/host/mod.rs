//! Tests of `jess::host`.

mod built;
mod caching;
mod carried;
mod data;
mod depth;
pub mod embedding;
mod fixtures;
mod reload;
mod report;
mod scene_reload;
mod scene_uses;
mod settings;
mod timing;

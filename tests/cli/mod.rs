//! Tests of `jess::cli`.
mod probe;

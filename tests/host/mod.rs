//! Tests of `jess::host`.

//! Tests of `jess::cli`.

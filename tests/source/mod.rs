//! Tests of `jess::source`.

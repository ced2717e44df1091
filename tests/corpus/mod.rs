//! Tests of `jess::corpus`.

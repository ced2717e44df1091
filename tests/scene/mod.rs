//! Tests of `jess::scene`.

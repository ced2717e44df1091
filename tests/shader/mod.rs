//! Tests of `jess::shader`.

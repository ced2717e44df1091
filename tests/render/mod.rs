//! Tests of `jess::render`.

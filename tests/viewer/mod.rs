//! Tests of `jess::viewer`.

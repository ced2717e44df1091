//! Tests of `jess::gpu`.

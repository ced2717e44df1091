//! Tests of `jess::lua`.

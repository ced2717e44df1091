//! Tests of `jess::technique`.

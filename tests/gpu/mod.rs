//! Tests of `jess::gpu`.

pub mod device;

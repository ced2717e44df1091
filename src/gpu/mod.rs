//! Runs a plan: allocations, pipelines, readback and timing.

pub fn run(_: &jess::gpu::Gpu) -> crate::Outcome {
    Ok(())
}

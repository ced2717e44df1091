//! The least that a process can do to have a frame: it opens a device, and clears a texture.

use jess::gpu::{Gpu, wgpu};

use crate::Outcome;

/// The argument that makes the benchmarks' binary this process.
pub const COMMAND: &str = "blank";

/// Prints a line once the frame is finished.
pub fn main() -> Outcome {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends: Gpu::backends(), ..descriptor });
    let adapter = pollster::block_on(wgpu::util::initialize_adapter_from_env_or_default(&instance, None))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let gpu = Gpu::wrap(adapter, device, queue);

    let picture = super::texture(&gpu, [1280, 720], super::OUTPUT);
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let color_attachments = &[super::cleared(&picture)];
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
    gpu.queue().submit([encoder.finish()]);
    gpu.wait()?;
    println!("drawn");
    Ok(())
}

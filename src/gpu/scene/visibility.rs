//! Takes out of a pass's commands the objects that its buffer of visibility hides. It all happens on the GPU, so the
//! buffer may have been written earlier in the same frame.

use wgpu::BufferUsages;

use super::growing::fit;
use crate::gpu::device::{Batches, Device, utility};

const LABEL: &str = "visibility";
const WORKGROUP: u32 = 256;

#[derive(Default)]
pub(super) struct Visibility {
    /// The commands and the objects that are left.
    commands: Option<wgpu::Buffer>,
    instances: Option<wgpu::Buffer>,
    bound: Option<Bound>,
}

struct Bound {
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
    /// The buffers that `group` reads.
    inputs: [wgpu::Buffer; 3],
}

impl Visibility {
    /// The commands that are left, and the objects that they count into.
    pub fn kept(&self) -> Option<(&wgpu::Buffer, &wgpu::Buffer)> {
        self.commands.as_ref().zip(self.instances.as_ref())
    }

    pub fn bind(&mut self, device: &Device, commands: &wgpu::Buffer, instances: &wgpu::Buffer, visible: &wgpu::Buffer) {
        let inputs = [commands, instances, visible];
        if self.bound.as_ref().is_some_and(|bound| bound.inputs.each_ref() == inputs) {
            return;
        }
        fit(&mut self.commands, device, LABEL, commands.size(), BufferUsages::STORAGE | BufferUsages::INDIRECT);
        fit(&mut self.instances, device, LABEL, instances.size(), BufferUsages::STORAGE | BufferUsages::VERTEX);
        let build =
            || utility::compute_pipeline(device, &utility::module(device, include_str!("visibility.wgsl")), "keep");
        let pipeline = device.utilities.keep_visible.get_or_init(build).clone();
        let buffers = inputs.into_iter().chain(&self.commands).chain(&self.instances);
        let resources = (0..).zip(buffers.map(wgpu::Buffer::as_entire_binding));
        let group = device.create_bind_group(LABEL, &pipeline.get_bind_group_layout(0), resources);
        self.bound = Some(Bound { pipeline, group, inputs: inputs.map(Clone::clone) });
    }

    pub fn encode(&self, batches: &mut Batches<'_>, commands: usize) {
        let (Some(Bound { pipeline, group, .. }), 1..) = (&self.bound, commands) else { return };
        let mut pass = batches
            .for_pass()
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(LABEL), timestamp_writes: None });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, group, &[]);
        pass.dispatch_workgroups((commands as u32).div_ceil(WORKGROUP), 1, 1);
    }
}

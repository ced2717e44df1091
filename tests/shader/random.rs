use jess::gpu::wgpu::util::{BufferInitDescriptor, DeviceExt};
use jess::gpu::{Gpu, wgpu};
use jess::shader::wgsl::{self, BindingKind};
use jess::shader::{DeclarationKind, Program, Scalar};

use super::{Build, generate, reflect};

#[test]
fn what_we_accept_naga_accepts_with_the_same_layout() {
    let mut options = wgsl::Options::default();
    let (mut accepted, mut rejected) = (0, 0);
    for seed in 0..crate::support::cases(400) {
        let mut program = generate::any(seed);
        if program.validate().is_err() {
            rejected += 1;
            continue;
        }
        accepted += 1;
        program.wgsl();
        program.fold_constants().unwrap();
        options.objects = seed % 3 == 1;
        reflect::check(&wgsl::lower_with(&program.validate().unwrap(), &options));
    }
    assert!(accepted > rejected && rejected > 0, "{accepted} accepted, {rejected} rejected");
}

#[test]
fn folding_changes_no_result() {
    let Some(gpu) = crate::gpu::device::gpu() else { return };
    let mut compared = 0;
    for seed in 0..crate::support::cases(40) {
        let (mut program, slots) = generate::runnable(seed);
        let (text, unfolded) = (program.wgsl().source, run(&gpu, &program));
        program.fold_constants().unwrap();
        let folded = run(&gpu, &program);
        for (word, (&a, &b)) in unfolded.iter().zip(&folded).enumerate().filter(|(_, (a, b))| **a != 0 || **b != 0) {
            let [x, y] = [a, b].map(f32::from_bits);
            let is_close = slots[word / 4] == Scalar::Float
                && ((x - y).abs() <= 1e-3 * x.abs().max(1.0) || x.is_nan() && y.is_nan());
            assert!(a == b || is_close, "seed {seed}, slot {}: {a} ({x}) unfolded, {b} ({y}) folded\n{text}", word / 4);
            compared += 1;
        }
    }
    assert!(compared > 2000, "only {compared} results were not zero");
}

/// Runs one thread with each parameter at its default, and returns the output buffer.
fn run(gpu: &Gpu, program: &Program) -> Vec<u32> {
    let (module, device) = (program.wgsl(), gpu.device());
    let source = wgpu::ShaderSource::Wgsl(module.source.as_str().into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: Some(wgsl::COMPUTE_ENTRY),
        compilation_options: Default::default(),
        cache: None,
    });
    let buffer = |binding: &wgsl::Binding| {
        let mut contents = vec![0; generate::SLOTS as usize * 64];
        if let BindingKind::Uniforms(block) = &binding.kind {
            for member in &block.members {
                let value = match program.declarations().find(|(_, declared)| declared.name == member.name) {
                    Some((_, jess::shader::Declaration { kind: DeclarationKind::Parameter { default, .. }, .. })) => {
                        *default
                    }
                    _ => jess::shader::Constant::from_bits(member.ty, [1; 3]),
                };
                value.write_to(&mut contents[member.offset as usize..]);
            }
        }
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
        device.create_buffer_init(&BufferInitDescriptor { label: None, contents: &contents, usage })
    };
    let buffers: Vec<_> = module.bindings.iter().map(|binding| (binding, buffer(binding))).collect();
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    for group in 0..2 {
        let in_group = buffers.iter().filter(|(binding, _)| binding.group.number() == group);
        let entries: Vec<_> = in_group
            .map(|(binding, buffer)| wgpu::BindGroupEntry {
                binding: binding.binding,
                resource: buffer.as_entire_binding(),
            })
            .collect();
        let layout = pipeline.get_bind_group_layout(group);
        pass.set_bind_group(
            group,
            &device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries }),
            &[],
        );
    }
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    gpu.queue().submit([encoder.finish()]);
    let bytes = gpu.read_buffer(&buffers.last().unwrap().1, ..).unwrap();
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

//! A program built in Rust, drawn with plain wgpu from nothing but what its lowering reports.

use jess::gpu::wgpu::{self, util::DeviceExt};
use jess::render::Part;
use jess::shader::wgsl::{self, Binding, BindingKind, WgslModule};
use jess::shader::{Constant, Expression, Operation, Program, Semantic, Type};

use super::rig::assert_near;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

fn tinted_triangle() -> WgslModule {
    let mut program = Program::new();
    let (position, color) = (program.vertex_input("position", Type::VEC2F), program.vertex_input("color", Type::VEC3F));
    let (gain, tint) = (program.parameter("gain", 0f32), program.parameter("tint", [0f32; 3]));
    let shade = program.varying("shade", Type::VEC3F);
    let [position, color, gain, tint, shaded] =
        [position, color, gain, tint, shade].map(|declared| program.push(declared));
    let [zero, one] = [0f32, 1.0].map(|number| program.push(Expression::literal(number)));

    let model = program.push(Semantic::Model);
    let point = program.push(Expression::construct(Type::VEC4F, [position, zero, one]));
    let clip = program.push(Expression::apply(Operation::Multiply, [model, point]));
    program.set_vertex(clip, &[(shade, color)]);

    let tinted = program.push(Expression::apply(Operation::Multiply, [shaded, tint]));
    let lit = program.push(Expression::apply(Operation::Multiply, [tinted, gain]));
    let output = program.push(Expression::construct(Type::VEC4F, [lit, one]));
    program.set_fragment(&[output]);
    wgsl::lower(&program.validate().unwrap())
}

fn uniform(name: &str) -> Constant {
    match name {
        "model" => glam::Mat4::from_translation(glam::Vec3::X * 0.5).to_cols_array_2d().into(),
        "gain" => 0.5f32.into(),
        "tint" => [2f32, 1.0, 0.5].into(),
        _ => panic!("{name} was never declared"),
    }
}

fn vertices(name: &str) -> (wgpu::VertexFormat, &'static [f32]) {
    match name {
        "position" => (wgpu::VertexFormat::Float32x2, &[-0.5, -1.0, 0.5, -1.0, 0.0, 1.0]),
        "color" => (wgpu::VertexFormat::Float32x3, &[0.8; 9]),
        _ => panic!("{name} was never declared"),
    }
}

fn buffer(device: &wgpu::Device, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
}

/// The layout and group of a group that holds one uniform block.
fn block_group(device: &wgpu::Device, binding: &Binding) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
    let BindingKind::Uniforms(block) = &binding.kind else { panic!("{binding:?} is not a block") };
    let mut bytes = vec![0; block.size as usize];
    block.members.iter().for_each(|member| uniform(&member.name).write_to(&mut bytes[member.offset as usize..]));
    let mut visibility = wgpu::ShaderStages::NONE;
    visibility.set(wgpu::ShaderStages::VERTEX, binding.stages.vertex);
    visibility.set(wgpu::ShaderStages::FRAGMENT, binding.stages.fragment);
    let ty = wgpu::BindingType::Buffer { ty: Default::default(), has_dynamic_offset: false, min_binding_size: None };
    let entries = &[wgpu::BindGroupLayoutEntry { binding: binding.binding, visibility, ty, count: None }];
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let buffer = buffer(device, &bytes, wgpu::BufferUsages::UNIFORM);
    let entries = &[wgpu::BindGroupEntry { binding: binding.binding, resource: buffer.as_entire_binding() }];
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries });
    (layout, group)
}

fn pipeline(
    device: &wgpu::Device,
    lowered: &WgslModule,
    groups: &[Option<&wgpu::BindGroupLayout>],
) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(lowered.source.as_str().into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: groups, ..Default::default() };
    let attributes = lowered.attributes.iter();
    let attributes: Vec<_> = attributes
        .map(|it| [wgpu::VertexAttribute { format: vertices(&it.name).0, offset: 0, shader_location: it.location }])
        .collect();
    let step_mode = wgpu::VertexStepMode::Vertex;
    let buffers: Vec<_> = attributes
        .iter()
        .map(|attributes| {
            Some(wgpu::VertexBufferLayout { array_stride: attributes[0].format.size(), step_mode, attributes })
        })
        .collect();
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(wgsl::VERTEX_ENTRY),
            compilation_options: Default::default(),
            buffers: &buffers,
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(wgsl::FRAGMENT_ENTRY),
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

#[test]
fn a_triangle_built_in_rust_draws_from_what_the_lowering_reports() {
    let Some(gpu) = super::device::gpu() else { return };
    let (device, lowered) = (gpu.device(), tinted_triangle());
    let groups: Vec<_> =
        lowered.bindings.iter().map(|binding| (binding.group.number(), block_group(device, binding))).collect();
    let mut layouts = [None; 2];
    groups.iter().for_each(|(number, (layout, _))| layouts[*number as usize] = Some(layout));
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
    let target = super::imports::texture(&gpu, [32, 32], FORMAT, usage);

    let mut encoder = device.create_command_encoder(&Default::default());
    let view = &target.create_view(&Default::default());
    let color =
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
    let mut pass = encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() });
    pass.set_pipeline(&pipeline(device, &lowered, &layouts));
    groups.iter().for_each(|(number, (_, group))| pass.set_bind_group(*number, group, &[]));
    for (slot, attribute) in (0..).zip(&lowered.attributes) {
        let contents = bytemuck::cast_slice(vertices(&attribute.name).1);
        pass.set_vertex_buffer(slot, buffer(device, contents, wgpu::BufferUsages::VERTEX).slice(..));
    }
    pass.draw(0..3, 0..1);
    drop(pass);
    gpu.queue().submit([encoder.finish()]);

    let pixels = gpu.read_texture(&target, Part::default()).unwrap();
    assert_near(pixels.get(24, 24).unwrap(), [0.8, 0.4, 0.2, 1.0], 0.005);
    assert_eq!(pixels.get(12, 28), Some([0.0; 4]), "the model matrix moves it to the right");
    assert_eq!(pixels.get(18, 2), Some([0.0; 4]), "it points up");
}

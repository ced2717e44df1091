//! Hand-written instancing of one mesh: one draw for each material, a matrix for each instance, and
//! no culling.

use glam::Mat4;
use jess::gpu::{Gpu, Pixels, wgpu};
use jess::scene::{Scene, View};
use wgpu::BufferUsages;

use crate::Outcome;
use crate::measure::Subject;

pub struct Instancing {
    pub view: View,
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    instances: wgpu::Buffer,
    camera: wgpu::Buffer,
    camera_group: wgpu::BindGroup,
    materials: Vec<(wgpu::BindGroup, std::ops::Range<u32>)>,
    color: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl Instancing {
    /// The scene's objects have to be in order of material, and all of its first mesh.
    pub fn new(gpu: &Gpu, scene: &Scene, size: [u32; 2], view: View) -> Self {
        let (mesh, pipeline) = (&scene.meshes[0], pipeline(gpu));
        let vertices: Vec<_> =
            mesh.positions.iter().zip(&*mesh.normals).map(|(position, normal)| [*position, *normal]).collect();
        let transforms: Vec<_> = scene.objects.iter().map(|object| object.transform).collect();
        let camera = super::buffer(gpu, &[0; 80], BufferUsages::UNIFORM);
        let material = |(index, material): (usize, &jess::scene::Material)| {
            let [red, green, blue, _] = material.base_color;
            let block =
                super::buffer(gpu, bytemuck::bytes_of(&[red, green, blue, material.roughness]), BufferUsages::UNIFORM);
            let [start, end] =
                [index, index + 1].map(|limit| scene.objects.partition_point(|it| it.material < limit) as u32);
            (super::group(gpu, &pipeline, 1, vec![(0, block.as_entire_binding())]), start..end)
        };
        Self {
            view,
            gpu: gpu.clone(),
            vertices: super::buffer(gpu, bytemuck::cast_slice(&vertices), BufferUsages::VERTEX),
            indices: super::buffer(gpu, bytemuck::cast_slice(&mesh.indices), BufferUsages::INDEX),
            instances: super::buffer(gpu, bytemuck::cast_slice(&transforms), BufferUsages::VERTEX),
            camera_group: super::group(gpu, &pipeline, 0, vec![(0, camera.as_entire_binding())]),
            materials: scene.materials.iter().enumerate().map(material).collect(),
            color: super::texture(gpu, size, super::OUTPUT),
            depth: super::texture(gpu, size, wgpu::TextureFormat::Depth32Float),
            camera,
            pipeline,
        }
    }

    pub fn upload(&self, transforms: &[Mat4]) {
        self.gpu.queue().write_buffer(&self.instances, 0, bytemuck::cast_slice(transforms));
    }
}

fn pipeline(gpu: &Gpu) -> wgpu::RenderPipeline {
    let (module, targets) = (super::module(gpu, include_str!("wgsl/lit.wgsl")), [Some(super::OUTPUT.into())]);
    let vertex = wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3];
    let instance = wgpu::vertex_attr_array![2 => Float32x4, 3 => Float32x4, 4 => Float32x4, 5 => Float32x4];
    let buffers = [
        Some(wgpu::VertexBufferLayout {
            array_stride: 24,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &vertex,
        }),
        Some(wgpu::VertexBufferLayout {
            array_stride: 64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &instance,
        }),
    ];
    let mut descriptor = super::describe_pipeline(&module, "shade", &targets);
    descriptor.vertex.buffers = &buffers;
    descriptor.primitive.cull_mode = Some(wgpu::Face::Back);
    descriptor.depth_stencil = Some(wgpu::DepthStencilState {
        format: wgpu::TextureFormat::Depth32Float,
        depth_write_enabled: Some(true),
        depth_compare: Some(wgpu::CompareFunction::LessEqual),
        stencil: Default::default(),
        bias: Default::default(),
    });
    gpu.device().create_render_pipeline(&descriptor)
}

impl Subject for Instancing {
    fn record(&mut self, encoder: &mut wgpu::CommandEncoder, _: usize) -> Outcome {
        let clip = self.view.projection * self.view.view;
        let camera = [clip.x_axis, clip.y_axis, clip.z_axis, clip.w_axis, self.view.view.inverse().w_axis];
        self.gpu.queue().write_buffer(&self.camera, 0, bytemuck::bytes_of(&camera));
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Discard });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[super::cleared(&self.color)],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops,
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.camera_group, &[]);
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_vertex_buffer(1, self.instances.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        for (group, instances) in &self.materials {
            pass.set_bind_group(1, group, &[]);
            pass.draw_indexed(0..self.indices.size() as u32 / 4, 0, instances.clone());
        }
        Ok(())
    }

    fn picture(&self) -> Outcome<Pixels> {
        Ok(self.gpu.read_texture(self.color.texture(), Default::default())?)
    }
}

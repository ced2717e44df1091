//! Every uniform block of a plan, in one buffer that a frame writes at most once.

use std::collections::HashMap;
use std::ops::Range;

use super::semantics::Semantics;
use crate::gpu::device::Device;
use crate::gpu::scene::Camera;
use crate::plan::{Attachment, Input, Plan, PlanPass};
use crate::shader::wgsl::{BindingKind, UniformBlock};
use crate::shader::{Constant, Semantic, Uniforms};

pub(crate) struct UniformBuffer {
    pub buffer: wgpu::Buffer,
    blocks: Vec<Block>,
    passes: Vec<PassUniforms>,
    /// The passes that have a camera of their own.
    with_cameras: Vec<usize>,
    /// What the buffer holds, once `is_written` is set.
    bytes: Vec<u8>,
    is_written: bool,
    scratch: Vec<u8>,
}

/// One block's place in the buffer. Passes whose blocks would hold the same share it.
struct Block {
    range: Range<usize>,
    /// One of the passes that share it, whose semantics fill it.
    pass: usize,
    semantics: Vec<(usize, Semantic)>,
    /// Offsets, with positions in [`Plan::parameters`].
    parameters: Vec<(usize, usize)>,
    constants: Vec<(usize, Constant)>,
}

struct PassUniforms {
    target_size: [u32; 2],
    thread_count: [u32; 3],
    /// Its own camera, as last evaluated.
    camera: Option<Camera>,
    /// The block of each binding that has one, as shader, binding and position in `blocks`.
    bindings: Vec<(usize, usize, usize)>,
}

impl UniformBuffer {
    pub fn new(device: &Device, plan: &Plan, viewport: [u32; 2]) -> Self {
        let parameters: HashMap<_, _> =
            plan.parameters.iter().enumerate().map(|(at, it)| (it.name.as_str(), at)).collect();
        let (mut blocks, mut passes, mut known, mut end) = (Vec::new(), Vec::new(), HashMap::new(), 0usize);
        for (index, pass) in plan.passes.iter().enumerate() {
            let mut uniforms = PassUniforms::new(plan, pass, viewport);
            for (shader, binding, layout) in layouts(pass) {
                let reads = |semantic| layout.members.iter().any(|member| member.semantic == Some(semantic));
                let target_size = reads(Semantic::TargetSize).then_some(uniforms.target_size);
                let thread_count = reads(Semantic::ThreadCount).then_some(uniforms.thread_count);
                let key = (layout, pass.camera.as_ref().map(|_| index), target_size, thread_count);
                let block = *known.entry(key).or_insert_with(|| {
                    let start = end.next_multiple_of(device.uniform_alignment);
                    end = start + layout.size.next_multiple_of(16) as usize;
                    blocks.push(Block::new(layout, start..end, index, &parameters));
                    blocks.len() - 1
                });
                uniforms.bindings.push((shader, binding, block));
            }
            passes.push(uniforms);
        }
        let buffer =
            device.create_buffer("uniforms", end as u64, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        let with_cameras = (0..passes.len()).filter(|&pass| plan.passes[pass].camera.is_some()).collect();
        Self { buffer, blocks, passes, with_cameras, bytes: vec![0; end], is_written: false, scratch: Vec::new() }
    }

    /// Where the block of one binding of one of a pass's shaders lies.
    pub fn range(&self, pass: usize, shader: usize, binding: usize) -> Option<Range<usize>> {
        let found = self.passes[pass].bindings.iter().find(|known| (known.0, known.1) == (shader, binding))?;
        Some(self.blocks[found.2].range.clone())
    }

    /// What a pass's blocks hold in this frame.
    pub fn contents(&self, pass: usize) -> impl Iterator<Item = &[u8]> {
        self.passes[pass].bindings.iter().map(|&(.., block)| &self.bytes[self.blocks[block].range.clone()])
    }

    /// A pass's own camera in this frame.
    pub fn camera(&self, pass: usize) -> Option<&Camera> {
        self.passes[pass].camera.as_ref()
    }

    /// Takes each pass's last camera from its namesake in an earlier plan, so that its motion goes on.
    pub fn inherit_cameras(&mut self, plan: &Plan, earlier: &Self, earlier_plan: &Plan) {
        let named = earlier_plan.passes.iter().zip(&earlier.passes);
        let cameras: HashMap<_, _> =
            named.filter_map(|(pass, uniforms)| Some((&pass.name, uniforms.camera?))).collect();
        for (pass, uniforms) in plan.passes.iter().zip(&mut self.passes) {
            uniforms.camera = pass.camera.as_ref().and(cameras.get(&pass.name).copied());
        }
    }

    /// Evaluates cameras and blocks, and uploads the span that changed.
    pub fn update(&mut self, device: &Device, plan: &Plan, main: &Semantics<'_>, same_parameters: bool) {
        for &pass in &self.with_cameras {
            if let (Some(camera), uniforms) = (&plan.passes[pass].camera, &mut self.passes[pass]) {
                let previous = uniforms.camera.map(|camera| camera.view_projection);
                uniforms.camera = Some(uniforms.semantics(main, main.camera).pass_camera(camera, previous));
            }
        }
        let writes_parameters = !(same_parameters && self.is_written);
        let mut changed: Option<Range<usize>> = None;
        for block in self.blocks.iter().filter(|block| writes_parameters || !block.semantics.is_empty()) {
            let (pass, held) = (&self.passes[block.pass], &mut self.bytes[block.range.clone()]);
            self.scratch.clear();
            self.scratch.extend_from_slice(held);
            block.write_semantics(held, &pass.semantics(main, pass.camera.as_ref().unwrap_or(main.camera)));
            if writes_parameters {
                block.write_parameters(held, plan, main);
            }
            if *held != *self.scratch {
                changed = Some(changed.map_or(block.range.start, |span| span.start)..block.range.end);
            }
        }
        self.is_written = true;
        if let Some(span) = changed {
            device.write_buffer(&self.buffer, span.start as u64, &self.bytes[span]);
        }
    }
}

impl Block {
    fn new(layout: &UniformBlock, range: Range<usize>, pass: usize, known: &HashMap<&str, usize>) -> Self {
        let mut block = Self { range, pass, semantics: Vec::new(), parameters: Vec::new(), constants: Vec::new() };
        for member in &layout.members {
            let offset = member.offset as usize;
            match member.semantic {
                Some(semantic) => block.semantics.push((offset, semantic)),
                None if let Some(constant) = member.constant => block.constants.push((offset, constant)),
                None => block.parameters.extend(known.get(member.name.as_str()).map(|&parameter| (offset, parameter))),
            }
        }
        block
    }

    fn write_semantics(&self, bytes: &mut [u8], semantics: &Semantics<'_>) {
        for &(offset, semantic) in &self.semantics {
            semantics.semantic(semantic).write_to(&mut bytes[offset..]);
        }
    }

    fn write_parameters(&self, bytes: &mut [u8], plan: &Plan, given: &Semantics<'_>) {
        for (offset, constant) in &self.constants {
            constant.write_to(&mut bytes[*offset..]);
        }
        for &(offset, parameter) in &self.parameters {
            let parameter = &plan.parameters[parameter];
            let fits = |value: &Constant| value.ty() == parameter.default.ty();
            given.parameter(&parameter.name).filter(fits).unwrap_or(parameter.default).write_to(&mut bytes[offset..]);
        }
    }
}

impl PassUniforms {
    fn new(plan: &Plan, pass: &PlanPass, viewport: [u32; 2]) -> Self {
        let threads = pass.thread_count(viewport);
        let attached = pass.attachments().next().and_then(|&Attachment { target, .. }| {
            let description = plan.resources[target.resource].kind.target()?;
            Some(description.extent(viewport, target.part.mip.unwrap_or(0)))
        });
        let extent = threads.or(attached);
        Self {
            target_size: extent.map_or(viewport, |[width, height, _]| [width, height]),
            thread_count: threads.unwrap_or([u32::MAX; 3]),
            camera: None,
            bindings: Vec::new(),
        }
    }

    fn semantics<'a>(&self, main: &Semantics<'a>, camera: &'a Camera) -> Semantics<'a> {
        Semantics { camera, target_size: self.target_size, thread_count: self.thread_count, ..*main }
    }
}

/// The blocks of a pass that the frame fills, each with the positions of its shader and binding.
fn layouts(pass: &PlanPass) -> impl Iterator<Item = (usize, usize, &UniformBlock)> {
    pass.shaders().enumerate().flat_map(|(shader, it)| {
        it.module.bindings.iter().zip(&it.inputs).enumerate().filter_map(move |(index, (binding, input))| {
            match (&binding.kind, input) {
                (BindingKind::Uniforms(block), Input::Uniforms) => Some((shader, index, block)),
                _ => None,
            }
        })
    })
}

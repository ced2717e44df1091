//! Pipelines, cached by what they contain so that a reload builds only those that changed.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::device::{lock, unique};
use super::scene::{StreamKey, Variant};
use super::{Gpu, convert, layout, texture_format};
use crate::plan::{Cull, Geometry, Plan, PlanPass, Raster, ResourceKind, ResourcePart, Shader, Topology};
use crate::render::TargetDescription;
use crate::shader::wgsl::{COMPUTE_ENTRY, FRAGMENT_ENTRY, VERTEX_ENTRY, WgslModule};
use crate::source::Diagnostic;

/// How many programs stay cached after the last plan that used them is dropped.
const IDLE_PROGRAMS: usize = 64;
/// How many states of one program stay cached. Plans hold the pipelines that they use.
const STATES: usize = 64;

#[derive(Clone)]
pub(super) enum Pipeline {
    Raster(wgpu::RenderPipeline),
    Compute(wgpu::ComputePipeline),
}

/// Each pipeline has its own lock, so two threads that want it build it once.
type PipelineCell = Arc<Mutex<Option<Pipeline>>>;

/// A module with its layouts, and the pipelines built from them.
pub(super) struct Program {
    /// `None` for a group with no bindings.
    pub groups: [Option<wgpu::BindGroupLayout>; 4],
    module: Arc<WgslModule>,
    layout: wgpu::PipelineLayout,
    compiled: OnceLock<wgpu::ShaderModule>,
    pipelines: Mutex<HashMap<Option<RasterKey>, PipelineCell>>,
}

#[derive(Default)]
pub(super) struct ProgramCache(HashMap<(Arc<WgslModule>, layout::Entries), CachedProgram>);

struct CachedProgram {
    program: Arc<Program>,
    last_use: u64,
}

/// All of a render pipeline but its program.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct RasterKey {
    primitive: wgpu::PrimitiveState,
    depth: Option<wgpu::DepthStencilState>,
    multisample: wgpu::MultisampleState,
    colors: Vec<Option<wgpu::ColorTargetState>>,
}

impl Gpu {
    pub(super) fn program(&self, pass: &PlanPass, shader: &Shader) -> Result<Arc<Program>, Diagnostic> {
        let key = (Arc::clone(&shader.module), layout::entries(shader));
        let mut cache = lock(&self.0.programs);
        if let Some(cached) = cache.0.get_mut(&key) {
            cached.last_use = unique();
            return Ok(Arc::clone(&cached.program));
        }
        let program = Arc::new(self.guard_pass(pass, || Program::new(self.device(), &pass.name, &key.0, &key.1))?);
        cache.0.insert(key, CachedProgram { program: Arc::clone(&program), last_use: unique() });
        Ok(program)
    }
}

impl ProgramCache {
    /// Drops the programs that have been idle for longest.
    pub fn trim(&mut self) {
        let is_idle = |cached: &CachedProgram| Arc::strong_count(&cached.program) == 1;
        let mut idle: Vec<_> = self.0.values().filter(|cached| is_idle(cached)).map(|cached| cached.last_use).collect();
        idle.sort_unstable();
        if let Some(&newest_dropped) = idle.iter().rev().nth(IDLE_PROGRAMS) {
            self.0.retain(|_, cached| !is_idle(cached) || cached.last_use > newest_dropped);
        }
    }
}

impl Program {
    fn new(device: &wgpu::Device, label: &str, module: &Arc<WgslModule>, entries: &layout::Entries) -> Self {
        let label = Some(label);
        let groups = entries.each_ref().map(|entries| {
            (!entries.is_empty())
                .then(|| device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries }))
        });
        let used = groups.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &groups.each_ref().map(Option::as_ref)[..used],
            immediate_size: 0,
        });
        Self { groups, module: Arc::clone(module), layout, compiled: OnceLock::new(), pipelines: Mutex::default() }
    }

    /// The pipeline with this state, or the compute pipeline, and whether this call built it.
    pub fn pipeline(&self, gpu: &Gpu, pass: &PlanPass, key: Option<RasterKey>) -> Result<(Pipeline, bool), Diagnostic> {
        let cell = {
            let mut pipelines = lock(&self.pipelines);
            if pipelines.len() >= STATES && !pipelines.contains_key(&key) {
                pipelines.clear();
            }
            Arc::clone(pipelines.entry(key.clone()).or_default())
        };
        let mut cell = lock(&cell);
        if let Some(pipeline) = &*cell {
            return Ok((pipeline.clone(), false));
        }
        let module = self.compile(gpu, pass)?;
        let pipeline = gpu.guard_pass(pass, || match &key {
            Some(key) => Pipeline::Raster(self.raster(gpu.device(), &pass.name, module, key)),
            None => Pipeline::Compute(self.compute(gpu.device(), &pass.name, module)),
        })?;
        gpu.count().pipelines_built += 1;
        Ok((cell.insert(pipeline).clone(), true))
    }

    fn compile(&self, gpu: &Gpu, pass: &PlanPass) -> Result<&wgpu::ShaderModule, Diagnostic> {
        if let Some(module) = self.compiled.get() {
            return Ok(module);
        }
        let source = wgpu::ShaderSource::Wgsl(self.module.source.as_str().into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: Some(&pass.name), source };
        let module = gpu.guard_pass(pass, || gpu.device().create_shader_module(descriptor))?;
        Ok(self.compiled.get_or_init(|| module))
    }

    fn compute(&self, device: &wgpu::Device, label: &str, module: &wgpu::ShaderModule) -> wgpu::ComputePipeline {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(label),
            layout: Some(&self.layout),
            module,
            entry_point: Some(COMPUTE_ENTRY),
            compilation_options: Default::default(),
            cache: None,
        })
    }

    fn raster(
        &self,
        device: &wgpu::Device,
        label: &str,
        module: &wgpu::ShaderModule,
        key: &RasterKey,
    ) -> wgpu::RenderPipeline {
        let inputs = self.vertex_inputs();
        let buffers: Vec<_> = inputs
            .iter()
            .map(|(step_mode, attribute)| {
                let (array_stride, attributes) = (attribute.format.size(), std::slice::from_ref(attribute));
                Some(wgpu::VertexBufferLayout { array_stride, step_mode: *step_mode, attributes })
            })
            .collect();
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(label),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(VERTEX_ENTRY),
                compilation_options: Default::default(),
                buffers: &buffers,
            },
            primitive: key.primitive,
            depth_stencil: key.depth.clone(),
            multisample: key.multisample,
            fragment: self.module.stages.fragment.then(|| wgpu::FragmentState {
                module,
                entry_point: Some(FRAGMENT_ENTRY),
                compilation_options: Default::default(),
                targets: &key.colors,
            }),
            multiview_mask: None,
            cache: None,
        })
    }

    /// Each input has a buffer of its own: the attributes in order, and then the object's index.
    fn vertex_inputs(&self) -> Vec<(wgpu::VertexStepMode, wgpu::VertexAttribute)> {
        let input =
            |mode, format, shader_location| (mode, wgpu::VertexAttribute { format, offset: 0, shader_location });
        let attributes = self.module.attributes.iter();
        let attributes = attributes.map(|a| input(wgpu::VertexStepMode::Vertex, StreamKey::of(a).format(), a.location));
        let object = self.module.object_location;
        attributes
            .chain(object.map(|at| input(wgpu::VertexStepMode::Instance, wgpu::VertexFormat::Uint32, at)))
            .collect()
    }
}

impl RasterKey {
    /// The state of a pass. `variant` matters only to a mesh pass.
    pub fn new(plan: &Plan, raster: &Raster, variant: Variant) -> Self {
        let described = |target: ResourcePart| match plan.resources[target.resource].kind {
            ResourceKind::Target { description, .. } => Some(description),
            ResourceKind::Buffer { .. } => None,
        };
        let primitive = primitive(raster, variant);
        let count = raster.first_attachment().and_then(described).map_or(1, |description| description.samples);
        let color = |color: &crate::plan::ColorTarget| {
            described(color.target).map(|description| wgpu::ColorTargetState {
                format: texture_format(description.format),
                blend: color.blend.map(convert::blend),
                write_mask: convert::write_mask(color.write_mask),
            })
        };
        Self {
            primitive,
            depth: raster
                .depth
                .and_then(|depth| described(depth.target))
                .map(|it| depth(raster, it, primitive.topology)),
            multisample: wgpu::MultisampleState {
                count,
                mask: !0,
                alpha_to_coverage_enabled: raster.state.alpha_to_coverage && count > 1,
            },
            colors: raster.colors.iter().map(color).collect(),
        }
    }
}

impl Raster {
    /// An attachment whose size and sample count are those of the pass.
    pub(super) fn first_attachment(&self) -> Option<ResourcePart> {
        self.colors.first().map(|color| color.target).or(self.depth.map(|depth| depth.target))
    }
}

fn primitive(raster: &Raster, variant: Variant) -> wgpu::PrimitiveState {
    let (topology, is_mesh) = match raster.geometry {
        Geometry::Fullscreen => return wgpu::PrimitiveState::default(),
        Geometry::Mesh { .. } => (variant.topology(), true),
        Geometry::Procedural { topology, .. } | Geometry::Indirect { topology, .. } => (topology, false),
    };
    let state = wgpu::PrimitiveState { topology: convert::topology(topology), ..Default::default() };
    if !matches!(topology, Topology::Triangles | Topology::TriangleStrip) {
        return state;
    }
    wgpu::PrimitiveState {
        front_face: if is_mesh && variant.mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
        cull_mode: match raster.state.cull {
            Cull::Material => (is_mesh && !variant.double_sided).then_some(wgpu::Face::Back),
            Cull::Back => Some(wgpu::Face::Back),
            Cull::Front => Some(wgpu::Face::Front),
            Cull::None => None,
        },
        polygon_mode: if raster.state.wireframe { wgpu::PolygonMode::Line } else { wgpu::PolygonMode::Fill },
        ..state
    }
}

fn depth(raster: &Raster, target: TargetDescription, topology: wgpu::PrimitiveTopology) -> wgpu::DepthStencilState {
    let state = &raster.state;
    let writable = raster.depth.is_some_and(|depth| depth.ops.is_some());
    let bias = wgpu::DepthBiasState { constant: state.depth_bias, slope_scale: state.depth_slope_bias, clamp: 0.0 };
    wgpu::DepthStencilState {
        format: texture_format(target.format),
        depth_write_enabled: Some(state.depth_write && writable),
        depth_compare: Some(convert::compare(state.depth_compare)),
        stencil: state.stencil.filter(|_| target.format.has_stencil()).map(convert::stencil).unwrap_or_default(),
        // WebGPU has no bias for lines and points.
        bias: if topology.is_triangles() { bias } else { wgpu::DepthBiasState::default() },
    }
}

//! A module with its layouts, and the pipelines that are built from it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::amend::Amendments;
use super::nameless::nameless;
use super::{RasterKey, StreamKey, layout, trusted};
use crate::gpu::device::{Device, lock, shared_buffer_slots, unique};
use crate::plan::{Plan, PlanPass, Shader};
use crate::shader::Feature;
use crate::shader::wgsl::{Attribute, COMPUTE_ENTRY, FRAGMENT_ENTRY, Proven, VERTEX_ENTRY, WgslModule};
use crate::source::{Code, Diagnostic};

/// How many programs stay cached after the last plan that used them is dropped.
const IDLE_PROGRAMS: usize = 64;
/// How many states of one program stay cached. Plans hold the pipelines that they use.
const STATES: usize = 64;

#[derive(Clone)]
pub(crate) enum Pipeline {
    Raster(wgpu::RenderPipeline),
    Compute(wgpu::ComputePipeline),
}

/// Each pipeline has its own lock, so two threads that want it build it once.
type PipelineCell = Arc<Mutex<Option<Pipeline>>>;

/// A module with its layouts, and the pipelines built from them.
pub(crate) struct Program {
    /// `None` for a group with no bindings.
    pub groups: [Option<wgpu::BindGroupLayout>; 4],
    pub amendments: Amendments,
    module: Arc<WgslModule>,
    layout: wgpu::PipelineLayout,
    compiled: OnceLock<wgpu::ShaderModule>,
    pipelines: Mutex<HashMap<Option<RasterKey>, PipelineCell>>,
}

#[derive(Default)]
pub(crate) struct ProgramCache(Mutex<HashMap<ProgramKey, CachedProgram>>);

/// All that a pipeline depends on. The names, slots and constants of a module's bindings are no part of it.
#[derive(PartialEq, Eq, Hash)]
struct ProgramKey {
    nameless_source: String,
    proven: Proven,
    attributes: Vec<Attribute>,
    amendments: Amendments,
    entries: layout::Entries,
}

struct CachedProgram {
    program: Arc<Program>,
    last_use: u64,
}

impl ProgramCache {
    pub fn get(
        &self,
        device: &Device,
        plan: &Plan,
        pass: &PlanPass,
        shader: &Shader,
    ) -> Result<Arc<Program>, Diagnostic> {
        check_features(device, pass, &shader.module)?;
        let amendments = Amendments::new(device, pass, shader);
        let entries = layout::entries(plan, shader, amendments)?;
        let module = &shader.module;
        check_vertex_buffers(device, pass, module, &entries)?;
        let key = ProgramKey {
            nameless_source: nameless(&module.source),
            proven: module.proven(),
            attributes: module.attributes.clone(),
            amendments,
            entries,
        };
        let mut cache = lock(&self.0);
        if let Some(cached) = cache.get_mut(&key) {
            cached.last_use = unique();
            return Ok(Arc::clone(&cached.program));
        }
        let program = Arc::new(device.guard_pass(pass, || Program::new(&device.raw, &pass.name, module, &key))?);
        cache.insert(key, CachedProgram { program: Arc::clone(&program), last_use: unique() });
        Ok(program)
    }

    /// Drops the programs that have been idle for longest.
    pub fn trim(&self) {
        let mut cache = lock(&self.0);
        let is_idle = |cached: &CachedProgram| Arc::strong_count(&cached.program) == 1;
        let mut idle: Vec<_> = cache.values().filter(|cached| is_idle(cached)).map(|cached| cached.last_use).collect();
        idle.sort_unstable();
        if let Some(&newest_dropped) = idle.iter().rev().nth(IDLE_PROGRAMS) {
            cache.retain(|_, cached| !is_idle(cached) || cached.last_use > newest_dropped);
        }
    }
}

/// A plan from a built file may have been made for a better device than this one.
fn check_features(device: &Device, pass: &PlanPass, module: &WgslModule) -> Result<(), Diagnostic> {
    let Some(missing) = module.features().map(Feature::name).find(|&name| !device.capabilities.features.contains(name))
    else {
        return Ok(());
    };
    let message = format!("pass \"{}\" needs the feature \"{missing}\", which this device does not have", pass.name);
    let help = "ask graph:supports in the script: `jess build` then makes a file that is right for either answer";
    Err(Diagnostic::error(Code::DeviceLimit, message).at(pass.origin.clone()).with_help(help))
}

/// The capabilities leave room for a stage's uniforms, but not for its vertex inputs too.
fn check_vertex_buffers(
    device: &Device,
    pass: &PlanPass,
    module: &WgslModule,
    entries: &layout::Entries,
) -> Result<(), Diagnostic> {
    let in_vertex_stage =
        entries.iter().flatten().filter(|entry| entry.visibility.contains(wgpu::ShaderStages::VERTEX));
    let bound = in_vertex_stage.filter(|entry| matches!(entry.ty, wgpu::BindingType::Buffer { .. })).count();
    let needed = bound + module.attributes.len() + module.object_location.iter().len();
    let most = shared_buffer_slots(&device.raw.limits());
    if needed <= most as usize {
        return Ok(());
    }
    let message = format!(
        "pass \"{}\" needs {needed} buffers in its vertex stage, counting inputs and uniforms, but this device's limit is {most}",
        pass.name
    );
    Err(Diagnostic::error(Code::DeviceLimit, message).at(pass.origin.clone()))
}

impl Program {
    fn new(device: &wgpu::Device, label: &str, module: &Arc<WgslModule>, key: &ProgramKey) -> Self {
        let (label, ProgramKey { amendments, entries, .. }) = (Some(label), key);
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
        Self {
            groups,
            amendments: *amendments,
            module: Arc::clone(module),
            layout,
            compiled: OnceLock::new(),
            pipelines: Mutex::default(),
        }
    }

    /// The pipeline with this state, or the compute pipeline, and whether this call built it.
    pub fn pipeline(
        &self,
        device: &Device,
        pass: &PlanPass,
        key: Option<RasterKey>,
    ) -> Result<(Pipeline, bool), Diagnostic> {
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
        let module = self.compile(device, pass)?;
        let pipeline = device.guard_pass(pass, || match &key {
            Some(key) => Pipeline::Raster(self.raster(&device.raw, &pass.name, module, key)),
            None => Pipeline::Compute(self.compute(&device.raw, &pass.name, module)),
        })?;
        device.count().pipelines_built += 1;
        Ok((cell.insert(pipeline).clone(), true))
    }

    fn compile(&self, device: &Device, pass: &PlanPass) -> Result<&wgpu::ShaderModule, Diagnostic> {
        if let Some(module) = self.compiled.get() {
            return Ok(module);
        }
        let source = self.amendments.apply(&self.module).map_err(|error| error.at(pass.origin.clone()))?;
        let descriptor = wgpu::ShaderModuleDescriptor { label: Some(&pass.name), source };
        let module = device.guard_pass(pass, || trusted::create_module(device, descriptor, self.module.proven()))?;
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

//! Writes a scheduled frame out as a plan.

use std::collections::HashMap;
use std::sync::Arc;

use super::frame::{Access, Attached, Frame, Location, Lowered, Source, Step, StepWork};
use super::graph::Schedule;
use super::optimize::Optimized;
use super::{CompileOptions, layout::Layout, parameters};
use crate::plan::{
    Capabilities, ColorTarget, DepthTarget, Geometry, ImageSource, Input, Plan, PlanPass, Raster, ResourcePart, Shader,
    Threads, Transfer, Work,
};
use crate::render::{LoadOp, Part, Residency, StoreOp};
use crate::shader::wgsl::{Binding, BindingKind, WgslModule};
use crate::shader::{Filter, Formula, SampleKind, Sampler};

pub(super) fn plan(
    optimized: &Optimized,
    jitter: Option<Formula>,
    capabilities: &Capabilities,
    options: &CompileOptions,
) -> Plan {
    let Optimized { frame, schedule, captures } = optimized;
    let layout = Layout::new(frame, schedule);
    let steps = || schedule.compiled.order().iter().map(|pass| &frame.steps[pass.index()]);
    let mut writer =
        Writer { frame, schedule, layout: &layout, capabilities, plain: options.plain, images: HashMap::new() };

    let (mut start, mut passes, mut finish) = (Vec::new(), Vec::<PlanPass>::new(), Vec::new());
    for (position, step) in steps().enumerate() {
        match (&step.lowered, writer.copy(step)) {
            (Some(lowered), _) => passes.push(writer.pass(step, lowered, position)),
            // The pass before it may be at rest, and its transfers with it.
            (None, Some((copy, true))) => finish.push(copy),
            (None, copy) => {
                passes.last_mut().map_or(&mut start, |last| &mut last.after).extend(copy.map(|copy| copy.0))
            }
        }
    }
    finish.extend(layout.history_copies());

    let mut images: Vec<_> = writer.images.into_values().collect();
    images.sort_by_key(|image| image.0);
    let mut plan = Plan {
        name: frame.name.clone(),
        id: 0,
        images: images.into_iter().map(|(_, image)| ImageSource::clone(&image)).collect(),
        parameters: parameters::collect(steps(), jitter.as_ref()),
        jitter,
        start,
        passes,
        finish,
        captures: captures.iter().map(|at| layout.place(at)).collect(),
        resources: layout.resources,
    };
    plan.id = plan.compute_id();
    plan
}

struct Writer<'a> {
    frame: &'a Frame,
    schedule: &'a Schedule,
    layout: &'a Layout,
    capabilities: &'a Capabilities,
    plain: bool,
    /// By name, with their positions in the plan.
    images: HashMap<String, (usize, Arc<ImageSource>)>,
}

impl Writer<'_> {
    /// A copy step's transfer, and whether it can wait for the end of the frame.
    fn copy(&self, step: &Step) -> Option<(Transfer, bool)> {
        let (from, to) = (step.slots.first()?.location()?, step.slots.get(1)?.location()?);
        let lasts = self.frame.memories[from.memory].residency != Residency::Transient && from.after.is_none();
        let copy = Transfer::Copy {
            from: self.layout.place(from).resource,
            to: self.layout.place(to).resource,
            part: from.part,
        };
        Some((copy, lasts))
    }

    fn pass(&mut self, step: &Step, lowered: &Lowered, position: usize) -> PlanPass {
        let counts = step.slots.iter().find(|slot| slot.access == Access::Indirect).and_then(|slot| slot.location());
        let buffer = counts.map_or(0, |at| self.layout.place(at).resource);
        let shader = self.shader(step, &lowered.module);
        let geometry = match step.work {
            StepWork::Compute(threads) => Err(threads),
            StepWork::ComputeIndirect => Err(Threads::Indirect(buffer)),
            StepWork::Mesh(draw) => {
                let masked = self.shader(step, lowered.masked.as_ref().unwrap_or(&lowered.module));
                Ok(Geometry::Mesh { draw, masked, frustum_cull: lowered.frustum_cull })
            }
            StepWork::Draw { topology, vertices, instances } => {
                Ok(Geometry::Procedural { topology, vertices, instances })
            }
            StepWork::DrawIndirect(topology) => Ok(Geometry::Indirect { topology, buffer }),
            StepWork::Fullscreen | StepWork::Copy => Ok(Geometry::Fullscreen),
        };
        PlanPass {
            name: step.name.clone(),
            fused: step.fused.clone(),
            origin: step.origin.clone(),
            once: step.once,
            before: self.fresh_starts(step),
            shader,
            work: geometry
                .map_or_else(Work::Compute, |geometry| Work::Raster(Box::new(self.raster(step, geometry, position)))),
            after: Vec::new(),
        }
    }

    /// The clears and fills of the memory that a step is the first to store to.
    fn fresh_starts(&self, step: &Step) -> Vec<Transfer> {
        let transfers = step.slots.iter().filter_map(|slot| {
            let (at, Access::Store(load)) = (slot.location()?, slot.access) else { return None };
            let resource = self.layout.place(at).resource;
            match load {
                LoadOp::Clear(value) => {
                    Some(Transfer::Clear { target: ResourcePart { resource, part: at.part.one_mip() }, value })
                }
                LoadOp::DontCare if self.frame.target(at).is_none() => Some(Transfer::Fill { buffer: resource }),
                _ => None,
            }
        });
        transfers.collect()
    }

    fn raster(&self, step: &Step, geometry: Geometry, position: usize) -> Raster {
        let color = |color: &Attached| ColorTarget {
            target: self.layout.place(&color.at),
            resolve: color.resolve.map(|memory| self.layout.place(&Location::whole(memory))),
            load: color.load.unwrap_or(LoadOp::Load),
            store: self.store(color, position),
            blend: color.blend,
            write_mask: color.write_mask,
        };
        let depth = |depth: &Attached| DepthTarget {
            target: self.layout.place(&depth.at),
            ops: step.writes_depth().then(|| (depth.load.unwrap_or(LoadOp::Load), self.store(depth, position))),
        };
        let (colors, depth) = (step.colors.iter().map(color).collect(), step.depth.as_ref().map(depth));
        Raster { geometry, camera: step.camera.clone(), colors, depth, state: step.state }
    }

    /// Depth and samples that nothing reads need not leave the GPU's tile memory.
    fn store(&self, attached: &Attached, position: usize) -> StoreOp {
        let memory = &self.frame.memories[attached.at.memory];
        let is_scratch = memory.target().is_some_and(|target| target.format.is_depth() || target.samples > 1);
        let ends_here = match self.schedule.resources[attached.at.memory] {
            [Some(id), None] => self.schedule.compiled.lifetime(id).is_some_and(|lifetime| lifetime.last == position),
            _ => false,
        };
        if !self.plain && is_scratch && ends_here && memory.residency == Residency::Transient {
            StoreOp::Discard
        } else {
            attached.store
        }
    }

    fn shader(&mut self, step: &Step, module: &Arc<WgslModule>) -> Shader {
        Shader {
            module: module.clone(),
            inputs: module.bindings.iter().map(|binding| self.input(step, module, binding)).collect(),
        }
    }

    fn input(&mut self, step: &Step, module: &WgslModule, binding: &Binding) -> Input {
        match &binding.kind {
            _ if binding.group == 3 => Input::Material,
            BindingKind::Uniforms(_) => Input::Uniforms,
            BindingKind::Objects => Input::Objects,
            BindingKind::Sampler { state, textures } => {
                let mut sampled =
                    module.bindings.iter().filter(|texture| textures.contains(&(texture.group, texture.binding)));
                let state = state.unwrap_or_default();
                let filters = state.compare.is_some() || sampled.all(|texture| self.is_filterable(step, texture));
                let nearest = Sampler { filter: Filter::Nearest, anisotropy: 1, ..state };
                Input::Sampler(if filters && state.filter == Filter::Linear { state } else { nearest })
            }
            kind => match source(step, binding) {
                Some(Source::Memory(at)) => {
                    let is_storage = matches!(kind, BindingKind::StorageTexture { .. });
                    let part: Part = if is_storage { at.part.one_mip() } else { at.part };
                    Input::Resource(ResourcePart { part, ..self.layout.place(at) })
                }
                Some(Source::Image(image)) => {
                    let next = self.images.len();
                    Input::Image(self.images.entry(image.name.clone()).or_insert_with(|| (next, image.clone())).0)
                }
                Some(Source::Solid(color)) => Input::Solid(*color),
                Some(Source::Checker) | None => Input::Checker,
            },
        }
    }

    fn is_filterable(&self, step: &Step, texture: &Binding) -> bool {
        match source(step, texture) {
            Some(Source::Memory(at)) => self
                .frame
                .target(at)
                .is_some_and(|target| !target.format.is_depth() && self.capabilities.format(target.format).filter),
            _ => matches!(texture.kind, BindingKind::Texture(ty) if ty.kind == SampleKind::Float),
        }
    }
}

fn source<'a>(step: &'a Step, binding: &Binding) -> Option<&'a Source> {
    step.slots.get(binding.tag? as usize).filter(|_| binding.group != 3).map(|slot| &slot.source)
}

//! Writes a technique out as a plan, once its passes have their order.

use std::collections::HashMap;
use std::sync::Arc;

use super::layout::Layout;
use super::optimize::Optimized;
use super::resolved::{Location, ResolvedPass, ResolvedTechnique, SlotAccess, SlotSource};
use super::schedule::Schedule;
use super::{CompileOptions, Technique, parameters};
use crate::plan::{Attachment, ImageSource, Input, ModelSource, Plan, PlanPass, ResourcePart, Shader, Transfer, Work};
use crate::render::{LoadOp, Residency, StoreOp};
use crate::shader::wgsl::{BindGroup, Binding, BindingKind, WgslModule};
use crate::shader::{Filter, SampleKind, Sampler};
use crate::source::Diagnostic;

pub(super) fn plan(optimized: &Optimized, technique: &Technique, options: &CompileOptions) -> Result<Plan, Diagnostic> {
    let Optimized { resolved, schedule, captures } = optimized;
    let jitter = technique.jitter.clone();
    let mut layout = Layout::new(resolved, schedule);
    captures.iter().for_each(|at| layout.keep_if_table(resolved, at.resource));
    let in_order = || schedule.compiled.order().iter().map(|pass| &resolved.passes[pass.index()]);
    let mut writer = Writer {
        resolved,
        schedule,
        layout: &layout,
        plain: options.plain,
        images: HashMap::new(),
        models: Vec::new(),
    };

    let (mut start, mut passes, mut finish) = (Vec::new(), Vec::<PlanPass>::new(), Vec::new());
    for (position, pass) in in_order().enumerate() {
        if let Some(work) = pass.work {
            passes.push(writer.pass(pass, work, position)?);
            continue;
        }
        // A copy runs with the pass before it, unless its source lasts. That pass may be a `once` pass that
        // does not run in this frame.
        let (copy, source_lasts) = writer.copy(pass)?;
        match passes.last_mut() {
            _ if source_lasts => finish.push(copy),
            Some(last) => last.after.push(copy),
            None => start.push(copy),
        }
    }
    finish.extend(layout.history_copies());
    restart_targets(resolved, &layout, &mut passes);

    let mut images: Vec<_> = writer.images.into_values().collect();
    images.sort_by_key(|(position, _)| *position);
    let mut plan = Plan {
        name: resolved.name.clone(),
        id: 0,
        images: images.into_iter().map(|(_, image)| ImageSource::clone(&image)).collect(),
        models: writer.models,
        parameters: parameters::collect(in_order(), jitter.as_ref()),
        jitter,
        converges: technique.converges,
        start,
        passes,
        finish,
        captures: captures.iter().map(|at| layout.place(at)).collect::<Result<_, _>>()?,
        resources: layout.resources,
    };
    plan.id = plan.compute_id();
    Ok(plan)
}

/// Gives each target that starts again from its data a fill, just before its first writer.
fn restart_targets(resolved: &ResolvedTechnique, layout: &Layout, passes: &mut [PlanPass]) {
    let restarting = (0..resolved.resources.len()).filter(|&resource| resolved.resources[resource].restarts);
    // One that no surviving pass uses has no place.
    for ResourcePart { resource, .. } in restarting.filter_map(|resource| layout.place(&Location::whole(resource)).ok())
    {
        let mut writers = passes.iter_mut().filter(|pass| pass.writes().any(|written| written == resource));
        // A fill in every frame would undo the work of a later pass that runs once.
        if let Some(first) = writers.next()
            && (first.once || writers.all(|writer| !writer.once))
        {
            first.before.insert(0, Transfer::Fill { buffer: resource });
        }
    }
}

struct Writer<'a> {
    resolved: &'a ResolvedTechnique,
    schedule: &'a Schedule,
    layout: &'a Layout,
    plain: bool,
    /// By name, with their positions in the plan.
    images: HashMap<String, (usize, Arc<ImageSource>)>,
    models: Vec<ModelSource>,
}

impl Writer<'_> {
    /// A copy pass's transfer, and whether its source is still there at the end of the frame.
    fn copy(&self, pass: &ResolvedPass) -> Result<(Transfer, bool), Diagnostic> {
        let mut ends = pass.slots.iter().filter_map(|slot| slot.location());
        let (from, to) = ends.next().zip(ends.next()).ok_or_else(|| lacks(pass, "two ends to copy between"))?;
        let lasts = self.resolved.resources[from.resource].residency != Residency::Transient && from.after.is_none();
        let copy = Transfer::Copy {
            from: self.layout.place(from)?.resource,
            to: self.layout.place(to)?.resource,
            part: from.part,
        };
        Ok((copy, lasts))
    }

    fn pass(&mut self, pass: &ResolvedPass, work: Work, position: usize) -> Result<PlanPass, Diagnostic> {
        let lowered = pass.lowered.as_ref().ok_or_else(|| lacks(pass, "its WGSL"))?;
        Ok(PlanPass {
            name: pass.name.clone(),
            fused: pass.fused.clone(),
            origin: pass.origin.clone(),
            once: pass.once,
            before: self.fresh_starts(pass)?,
            shader: self.shader(pass, &lowered.module)?,
            work,
            counts: self.buffer_for(pass, SlotAccess::Indirect)?,
            indices: self.buffer_for(pass, SlotAccess::Indices)?,
            model: pass.model.as_deref().map(|model| self.model(model)),
            filter: pass.filter.clone(),
            instances: pass.instances,
            masked: lowered.masked.as_ref().map(|masked| self.shader(pass, masked)).transpose()?,
            frustum_cull: lowered.frustum_cull,
            camera: pass.camera.clone(),
            colors: pass.colors.iter().map(|color| self.attachment(color, position)).collect::<Result<_, _>>()?,
            depth: pass.depth.as_ref().map(|depth| self.attachment(depth, position)).transpose()?,
            state: pass.state,
            after: Vec::new(),
        })
    }

    /// The position in the plan of the buffer that a pass uses in this way, if it has one.
    fn buffer_for(&self, pass: &ResolvedPass, access: SlotAccess) -> Result<Option<usize>, Diagnostic> {
        let at = pass.slots.iter().find(|slot| slot.access == access).and_then(|slot| slot.location());
        at.map(|at| self.layout.place(at).map(|placed| placed.resource)).transpose()
    }

    fn model(&mut self, model: &ModelSource) -> usize {
        self.models.iter().position(|known| known == model).unwrap_or_else(|| {
            self.models.push(model.clone());
            self.models.len() - 1
        })
    }

    /// The clears and fills of the resources that a pass is the first to store to.
    fn fresh_starts(&self, pass: &ResolvedPass) -> Result<Vec<Transfer>, Diagnostic> {
        let mut transfers = Vec::new();
        for slot in &pass.slots {
            let (Some(at), SlotAccess::Store(load)) = (slot.location(), slot.access) else { continue };
            let resource = self.layout.place(at)?.resource;
            match load {
                LoadOp::Clear(value) => transfers
                    .push(Transfer::Clear { target: ResourcePart { resource, part: at.part.one_mip() }, value }),
                LoadOp::DontCare if self.resolved.resources[at.resource].skips_fill => {}
                LoadOp::DontCare if self.resolved.target(at).is_none() => {
                    transfers.push(Transfer::Fill { buffer: resource })
                }
                _ => {}
            }
        }
        Ok(transfers)
    }

    fn attachment(
        &self,
        attached: &Attachment<Location>,
        position: usize,
    ) -> Result<Attachment<ResourcePart>, Diagnostic> {
        let resolve = attached.resolve.as_ref().map(|at| self.layout.place(at)).transpose()?;
        let placed = attached.onto(self.layout.place(&attached.target)?, resolve);
        Ok(Attachment { store: self.store(attached, position), ..placed })
    }

    /// Depth and samples that nothing reads need not leave the GPU's tile memory.
    fn store(&self, attached: &Attachment<Location>, position: usize) -> StoreOp {
        let resource = &self.resolved.resources[attached.target.resource];
        let is_scratch = resource.target().is_some_and(|target| target.format.is_depth() || target.samples > 1);
        let ends_here = match self.schedule.ids[attached.target.resource] {
            [Some(id), None] => self.schedule.compiled.lifetime(id).is_some_and(|lifetime| lifetime.last == position),
            _ => false,
        };
        if !self.plain && is_scratch && ends_here && resource.residency == Residency::Transient {
            StoreOp::Discard
        } else {
            attached.store
        }
    }

    fn shader(&mut self, pass: &ResolvedPass, module: &Arc<WgslModule>) -> Result<Shader, Diagnostic> {
        let inputs = module.bindings.iter().map(|binding| self.input(pass, module, binding));
        Ok(Shader { module: module.clone(), inputs: inputs.collect::<Result<_, _>>()? })
    }

    fn input(&mut self, pass: &ResolvedPass, module: &WgslModule, binding: &Binding) -> Result<Input, Diagnostic> {
        Ok(match &binding.kind {
            _ if binding.group == BindGroup::Material => Input::Material,
            BindingKind::Uniforms(_) => Input::Uniforms,
            BindingKind::Objects => Input::Objects,
            BindingKind::Sampler { state, textures } => {
                Input::Sampler(sampler(module, state.unwrap_or_default(), textures))
            }
            kind => match &pass.slot(binding.tag).ok_or_else(|| lacks(pass, "something to bind"))?.source {
                SlotSource::Resource(at) => {
                    let is_storage = matches!(kind, BindingKind::StorageTexture { .. });
                    let part = if is_storage { at.part.one_mip() } else { at.part };
                    Input::Resource(ResourcePart { part, ..self.layout.place(at)? })
                }
                SlotSource::Image(image) => {
                    let next = self.images.len();
                    let (position, _) = self.images.entry(image.name.clone()).or_insert_with(|| (next, image.clone()));
                    Input::Image(*position)
                }
                SlotSource::Solid(color) => Input::Solid(*color),
                SlotSource::Checker => Input::Checker,
            },
        })
    }
}

/// No device filters depth, except in a comparison. Whether it filters 32-bit floats is left to the backend.
fn sampler(module: &WgslModule, state: Sampler, textures: &[(BindGroup, u32)]) -> Sampler {
    let mut sampled = module.bindings.iter().filter(|texture| textures.contains(&(texture.group, texture.binding)));
    let is_color = |texture: &Binding| matches!(texture.kind, BindingKind::Texture(ty) if ty.kind == SampleKind::Float);
    let can_filter = state.compare.is_some() || sampled.all(is_color);
    if can_filter && state.filter == Filter::Linear { state } else { state.nearest() }
}

fn lacks(pass: &ResolvedPass, what: &str) -> Diagnostic {
    Diagnostic::bug(format_args!("pass \"{}\" lacks {what}", pass.name)).at(pass.origin.clone())
}

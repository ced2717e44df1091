//! Writes a scheduled resolved technique out as a plan.

use std::collections::HashMap;
use std::sync::Arc;

use super::layout::Layout;
use super::optimize::Optimized;
use super::resolved::{Location, Lowered, ResolvedPass, ResolvedTechnique, SlotAccess, SlotSource};
use super::schedule::Schedule;
use super::{CompileOptions, parameters};
use crate::plan::{Attachment, Capabilities, ImageSource, Input, Plan, PlanPass, ResourcePart, Shader, Transfer, Work};
use crate::render::{LoadOp, Part, Residency, StoreOp};
use crate::shader::wgsl::{BindGroup, Binding, BindingKind, WgslModule};
use crate::shader::{Filter, Formula, SampleKind, Sampler};

pub(super) fn plan(
    optimized: &Optimized,
    jitter: Option<Formula>,
    capabilities: &Capabilities,
    options: &CompileOptions,
) -> Plan {
    let Optimized { resolved, schedule, captures } = optimized;
    let layout = Layout::new(resolved, schedule);
    let passes = || schedule.compiled.order().iter().map(|pass| &resolved.passes[pass.index()]);
    let mut writer =
        Writer { resolved, schedule, layout: &layout, capabilities, plain: options.plain, images: HashMap::new() };

    let (mut start, mut planned, mut finish) = (Vec::new(), Vec::<PlanPass>::new(), Vec::new());
    for (position, pass) in passes().enumerate() {
        match (pass.work.zip(pass.lowered.as_ref()), writer.copy(pass)) {
            (Some((work, lowered)), _) => planned.push(writer.pass(pass, work, lowered, position)),
            // The pass before it may be at rest, and its transfers with it.
            (None, Some((copy, true))) => finish.push(copy),
            (None, copy) => {
                planned.last_mut().map_or(&mut start, |last| &mut last.after).extend(copy.map(|copy| copy.0))
            }
        }
    }
    finish.extend(layout.history_copies());

    let mut images: Vec<_> = writer.images.into_values().collect();
    images.sort_by_key(|image| image.0);
    let mut plan = Plan {
        name: resolved.name.clone(),
        id: 0,
        images: images.into_iter().map(|(_, image)| ImageSource::clone(&image)).collect(),
        parameters: parameters::collect(passes(), jitter.as_ref()),
        jitter,
        start,
        passes: planned,
        finish,
        captures: captures.iter().map(|at| layout.place(at)).collect(),
        resources: layout.resources,
    };
    plan.id = plan.compute_id();
    plan
}

struct Writer<'a> {
    resolved: &'a ResolvedTechnique,
    schedule: &'a Schedule,
    layout: &'a Layout,
    capabilities: &'a Capabilities,
    plain: bool,
    /// By name, with their positions in the plan.
    images: HashMap<String, (usize, Arc<ImageSource>)>,
}

impl Writer<'_> {
    /// A copy pass's transfer, and whether it can wait for the end of the frame.
    fn copy(&self, pass: &ResolvedPass) -> Option<(Transfer, bool)> {
        let (from, to) = (pass.slots.first()?.location()?, pass.slots.get(1)?.location()?);
        let lasts = self.resolved.resources[from.resource].residency != Residency::Transient && from.after.is_none();
        let copy = Transfer::Copy {
            from: self.layout.place(from).resource,
            to: self.layout.place(to).resource,
            part: from.part,
        };
        Some((copy, lasts))
    }

    fn pass(&mut self, pass: &ResolvedPass, work: Work, lowered: &Lowered, position: usize) -> PlanPass {
        let counts =
            pass.slots.iter().find(|slot| slot.access == SlotAccess::Indirect).and_then(|slot| slot.location());
        let attach = |attached: &Attachment<Location>| {
            let resolve = attached.resolve.as_ref().map(|at| self.layout.place(at));
            Attachment {
                store: self.store(attached, position),
                ..attached.onto(self.layout.place(&attached.target), resolve)
            }
        };
        let (colors, depth) = (pass.colors.iter().map(attach).collect(), pass.depth.as_ref().map(attach));
        PlanPass {
            name: pass.name.clone(),
            fused: pass.fused.clone(),
            origin: pass.origin.clone(),
            once: pass.once,
            before: self.fresh_starts(pass),
            shader: self.shader(pass, &lowered.module),
            work,
            counts: counts.map(|at| self.layout.place(at).resource),
            masked: lowered.masked.as_ref().map(|masked| self.shader(pass, masked)),
            frustum_cull: lowered.frustum_cull,
            camera: pass.camera.clone(),
            colors,
            depth,
            state: pass.state,
            after: Vec::new(),
        }
    }

    /// The clears and fills of the memory that a pass is the first to store to.
    fn fresh_starts(&self, pass: &ResolvedPass) -> Vec<Transfer> {
        let transfers = pass.slots.iter().filter_map(|slot| {
            let (at, SlotAccess::Store(load)) = (slot.location()?, slot.access) else { return None };
            let resource = self.layout.place(at).resource;
            match load {
                LoadOp::Clear(value) => {
                    Some(Transfer::Clear { target: ResourcePart { resource, part: at.part.one_mip() }, value })
                }
                LoadOp::DontCare if self.resolved.target(at).is_none() => Some(Transfer::Fill { buffer: resource }),
                _ => None,
            }
        });
        transfers.collect()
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

    fn shader(&mut self, pass: &ResolvedPass, module: &Arc<WgslModule>) -> Shader {
        Shader {
            module: module.clone(),
            inputs: module.bindings.iter().map(|binding| self.input(pass, module, binding)).collect(),
        }
    }

    fn input(&mut self, pass: &ResolvedPass, module: &WgslModule, binding: &Binding) -> Input {
        match &binding.kind {
            _ if binding.group == BindGroup::Material => Input::Material,
            BindingKind::Uniforms(_) => Input::Uniforms,
            BindingKind::Objects => Input::Objects,
            BindingKind::Sampler { state, textures } => {
                let mut sampled =
                    module.bindings.iter().filter(|texture| textures.contains(&(texture.group, texture.binding)));
                let state = state.unwrap_or_default();
                let filters = state.compare.is_some() || sampled.all(|texture| self.is_filterable(pass, texture));
                let nearest = Sampler { filter: Filter::Nearest, anisotropy: 1, ..state };
                Input::Sampler(if filters && state.filter == Filter::Linear { state } else { nearest })
            }
            kind => match source(pass, binding) {
                Some(SlotSource::Resource(at)) => {
                    let is_storage = matches!(kind, BindingKind::StorageTexture { .. });
                    let part: Part = if is_storage { at.part.one_mip() } else { at.part };
                    Input::Resource(ResourcePart { part, ..self.layout.place(at) })
                }
                Some(SlotSource::Image(image)) => {
                    let next = self.images.len();
                    Input::Image(self.images.entry(image.name.clone()).or_insert_with(|| (next, image.clone())).0)
                }
                Some(SlotSource::Solid(color)) => Input::Solid(*color),
                Some(SlotSource::Checker) | None => Input::Checker,
            },
        }
    }

    fn is_filterable(&self, pass: &ResolvedPass, texture: &Binding) -> bool {
        match source(pass, texture) {
            Some(SlotSource::Resource(at)) => self
                .resolved
                .target(at)
                .is_some_and(|target| !target.format.is_depth() && self.capabilities.format(target.format).filter),
            _ => matches!(texture.kind, BindingKind::Texture(ty) if ty.kind == SampleKind::Float),
        }
    }
}

fn source<'a>(pass: &'a ResolvedPass, binding: &Binding) -> Option<&'a SlotSource> {
    pass.slot(binding.tag).map(|slot| &slot.source)
}

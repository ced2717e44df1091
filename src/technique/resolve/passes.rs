//! Makes a pass of each pass: its attachments, its work, and its program with every slot filled.

use std::borrow::Cow;
use std::collections::HashMap;

use super::locations::Locations;
use super::slots;
use super::slots::{Filled, PreviousPass};
use crate::plan::{Attachment, Cull, RasterState, Threads, Work};
use crate::render::{Part, TargetShape};
use crate::shader::{Scalar, Stage, Type};
use crate::source::{Code, Diagnostic, Diagnostics};
use crate::technique::declare::{Declared, Handle, NOT_UNIFORM, Over, Pass, PassSpec, PassWork};
use crate::technique::resolved::{Location, ResolvedPass, Slot, SlotAccess, SlotSource};

/// The passes of the passes at `order`, leaving out those with errors.
pub(super) fn of_passes(locations: &Locations, order: &[usize], errors: &mut Diagnostics) -> Vec<ResolvedPass> {
    let technique = locations.technique;
    let mut passes: Vec<_> = technique.passes.iter().map(Cow::Borrowed).collect();
    for (name, program) in &technique.pending_programs {
        match technique.pass_position(name) {
            Some(position) => passes[position].to_mut().spec.swap_program(program.clone()),
            None => errors.push(technique.unknown_pass(name)),
        }
    }
    let passes: Vec<&Pass> = order.iter().map(|&position| &*passes[position]).collect();

    let resource = |attachment: &Attachment<Handle>| technique.view(attachment.target).resource;
    let drawn_to = passes
        .iter()
        .enumerate()
        .flat_map(|(position, pass)| pass.spec.colors.iter().map(move |color| (color, position)));
    let last_drawn: HashMap<_, _> = drawn_to.map(|(color, position)| (resource(color), position)).collect();
    let previous_pass = |position: usize| {
        let pass = passes[position.checked_sub(1)?];
        let color = pass.spec.colors.first()?;
        Some(PreviousPass {
            name: &pass.name,
            target: color.target,
            overwritten: last_drawn[&resource(color)] >= position,
        })
    };
    let all = passes.iter().enumerate().filter_map(|(position, pass)| {
        let mut binder = Binder { locations, pass, errors: Vec::new() };
        let resolved_pass = binder.resolve(previous_pass(position)).filter(|_| binder.errors.is_empty());
        errors.extend(binder.errors.into_iter().map(|error| error.at(pass.spec.origin.clone())));
        resolved_pass
    });
    all.collect()
}

/// Resolves one pass. An error with no place of its own gets the pass's.
pub(super) struct Binder<'a> {
    pub locations: &'a Locations<'a>,
    pub pass: &'a Pass,
    pub errors: Vec<Diagnostic>,
}

impl Binder<'_> {
    /// An error that starts with the pass's name.
    pub fn error(&self, predicate: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(Code::Pass, format!("pass \"{}\" {predicate}", self.pass.name))
    }

    /// The value, or else nothing and one more error.
    pub fn keep<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|error| self.errors.push(error)).ok()
    }

    fn resolve(&mut self, previous_pass: Option<PreviousPass>) -> Option<ResolvedPass> {
        let Pass { name, spec } = self.pass;
        self.errors.extend(self.check_stages().err());
        self.errors.extend(self.check_state().err());
        self.errors.extend(self.check_objects().err());
        let colors: Vec<_> = spec.colors.iter().filter_map(|color| self.keep(self.attached(color, false))).collect();
        let depth = spec.depth.iter().find_map(|depth| self.keep(self.attached(depth, true)));
        let work = self.keep(self.work());
        let Filled { program, mut slots, discards } = slots::fill(self, previous_pass)?;
        let (work, extra) = work?;
        slots.extend(extra);
        slots.extend(spec.visible.and_then(|buffer| self.keep(self.visibility(buffer))));
        slots.extend(spec.indices.and_then(|buffer| self.keep(self.indices(buffer))));
        if !work.is_compute() && spec.colors.is_empty() && spec.depth.is_none() && !slots.iter().any(Slot::stores) {
            let fault = "draws to nothing: give it a colour or depth target, or store from its fragment stage";
            self.errors.push(self.error(fault));
        }
        let cull = if work == Work::Fullscreen { Cull::None } else { spec.state.cull };
        Some(ResolvedPass {
            generated: false,
            discards,
            keep: spec.keep,
            once: spec.once,
            colors,
            depth,
            state: RasterState { cull, ..spec.state },
            camera: spec.camera.clone(),
            model: spec.model.clone(),
            filter: spec.filter.clone(),
            instances: spec.instances.unwrap_or(1),
            must_number_copies: spec.instances.is_some(),
            ..ResolvedPass::generated(name.clone(), Some(work), program, slots, spec.origin.clone())
        })
    }

    fn check_stages(&self) -> Result<(), Diagnostic> {
        let PassSpec { work, program, .. } = &self.pass.spec;
        let (vertex, compute) = (program.has_stage(Stage::Vertex), program.has_stage(Stage::Compute));
        let (fault, help) = match work {
            PassWork::Compute(_) if compute => return Ok(()),
            PassWork::Compute(_) => {
                ("is not a compute program", "make one with shader.compute, or give the pass `run`")
            }
            _ if compute => ("is a compute program", "run it with graph:compute"),
            PassWork::Fullscreen if vertex => ("has a vertex stage", "draw it with graph:mesh or graph:draw"),
            PassWork::Fullscreen => return Ok(()),
            _ if vertex => return Ok(()),
            _ => ("has no vertex stage", "give it one, such as gltf.vertex, or run it with graph:fullscreen"),
        };
        Err(self.error(format!("is a {} pass, but its program {fault}", work.name())).with_help(help))
    }

    fn check_state(&self) -> Result<(), Diagnostic> {
        let PassSpec { work, colors, depth, camera, .. } = &self.pass.spec;
        let attaches = !colors.is_empty() || depth.is_some();
        if matches!(work, PassWork::Compute(_)) && (attaches || camera.is_some()) {
            return Err(self.error("is a compute pass, so it has no attachments and no camera"));
        }
        for (name, matrix) in
            camera.iter().flat_map(|camera| [("view", &camera.view), ("projection", &camera.projection)])
        {
            if matrix.ty() != Type::MAT4F {
                return Err(self.error(format!("has a camera whose {name} is {}: expected Mat4f", matrix.ty())));
            }
            if !matrix.is_uniform() {
                return Err(self.error(format!("has a camera whose {name} {NOT_UNIFORM}")));
            }
        }
        Ok(())
    }

    fn attached(&self, attachment: &Attachment<Handle>, is_depth: bool) -> Result<Attachment<Location>, Diagnostic> {
        let &Attachment { target, load, .. } = attachment;
        let (technique, resource) = (self.locations.technique, self.locations.technique.resource(target));
        let role = if is_depth { "depth" } else { "colour" };
        let wrong = |fault: &str| {
            let error =
                self.error(format!("has \"{}\" as its {role} attachment, but {fault}", technique.view_name(target)));
            Err(error.with_related(resource.origin.clone(), "declared here"))
        };
        let (SlotSource::Resource(at), Some(description)) = (self.locations.source(target)?, resource.target()) else {
            return wrong("only a target can be drawn to");
        };
        let state = &self.pass.spec.state;
        let only_tests =
            is_depth && load.is_none() && !state.depth_write && !state.stencil.is_some_and(|stencil| stencil.writes());
        match description.shape {
            _ if description.format.is_depth() != is_depth => wrong(&format!("its format is {}", description.format)),
            _ if at.previous && !only_tests => wrong("last frame's contents can only be read"),
            shape if shape != TargetShape::Flat && at.part.layer.is_none() => {
                wrong("it has layers: choose one with :layer(n)")
            }
            _ => Ok(attachment.onto(at, None)),
        }
    }

    /// The work, and the slot of the resource that decides how much of it there is.
    fn work(&self) -> Result<(Work, Option<Slot>), Diagnostic> {
        Ok(match self.pass.spec.work {
            PassWork::Mesh(set) => (Work::Mesh(set), None),
            PassWork::Fullscreen => (Work::Fullscreen, None),
            PassWork::Draw { topology, vertices, instances } => (Work::Draw { topology, vertices, instances }, None),
            PassWork::DrawIndirect { topology, buffer } => {
                let needed = if self.pass.spec.indices.is_some() { 5 } else { 4 };
                (Work::DrawIndirect(topology), Some(self.counts(buffer, needed)?))
            }
            PassWork::Compute(Over::Indirect(buffer)) => (Work::ComputeIndirect, Some(self.counts(buffer, 3)?)),
            PassWork::Compute(Over::Threads(threads)) => (Work::Compute(Threads::Fixed(threads)), None),
            PassWork::Compute(Over::Resource(handle)) => {
                let measured =
                    Slot { source: self.locations.source(handle)?, access: SlotAccess::Measure, origin: None };
                (Work::Compute(self.threads_over(handle)?), Some(measured))
            }
        })
    }

    fn threads_over(&self, handle: Handle) -> Result<Threads, Diagnostic> {
        let (resource, Part { mip, layer }) =
            (self.locations.technique.resource(handle), self.locations.technique.part(handle));
        match &resource.kind {
            _ if let Some(spec) = self.locations.technique.buffer(handle) => Ok(Threads::Elements(spec.description())),
            Declared::Target(spec) => {
                let mut description = spec.description;
                description.shape = layer.map_or(description.shape, |_| TargetShape::Flat);
                Ok(Threads::Texels(description, mip.unwrap_or(0)))
            }
            _ => Err(self.error(format!("runs over {}: expected a target or buffer", resource.label()))),
        }
    }

    /// The slot of the buffer that says which objects a mesh pass draws.
    fn visibility(&self, buffer: Handle) -> Result<Slot, Diagnostic> {
        if !matches!(self.pass.spec.work, PassWork::Mesh(_)) {
            return Err(self.error("has a buffer of visibility, but only a mesh pass draws objects"));
        }
        let resource = self.locations.technique.resource(buffer);
        let fault = match self.locations.technique.buffer(buffer) {
            Some(spec) if matches!(spec.element.fields(), [only] if only.ty == Type::UINT) => {
                return Ok(Slot { source: self.locations.source(buffer)?, access: SlotAccess::Indirect, origin: None });
            }
            Some(_) => "does not hold one UInt for each object",
            None => "is not a buffer",
        };
        let error = self.error(format!("takes its visibility from {}, which {fault}", resource.label()));
        Err(error.with_related(resource.origin.clone(), "declared here"))
    }

    /// The slot of a buffer that starts with `needed` uints.
    fn counts(&self, buffer: Handle, needed: u64) -> Result<Slot, Diagnostic> {
        let resource = self.locations.technique.resource(buffer);
        let fault = match self.locations.technique.buffer(buffer) {
            Some(spec)
                if spec.element.fields().iter().any(|field| field.item_type().scalar() != Some(Scalar::UInt)) =>
            {
                "does not hold uints".to_owned()
            }
            Some(spec) if spec.description().bytes([1, 1]) < 4 * needed => {
                format!("holds fewer than {needed} uints")
            }
            Some(_) => {
                return Ok(Slot { source: self.locations.source(buffer)?, access: SlotAccess::Indirect, origin: None });
            }
            None => "is not a buffer".to_owned(),
        };
        let error = self.error(format!("takes its counts from {}, which {fault}", resource.label()));
        Err(error.with_related(resource.origin.clone(), "declared here"))
    }
}

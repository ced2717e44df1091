//! Works out what fills each texture, buffer and bound parameter of a pass's program.

use std::collections::HashMap;
use std::sync::Arc;

use super::binds::{Values, is_slot, last_word, match_binds};
use super::passes::Binder;
use crate::plan::ImageSource;
use crate::render::{BufferCount, LoadOp};
use crate::shader;
use crate::shader::{
    Declaration, DeclarationId, DeclarationKind, ExpressionKind, Program, Semantic, Tag, Type, Use, ValidationError,
};
use crate::source::{Code, Diagnostic};
use crate::technique::declare::{Bind, Bound, Declared, Handle, Reference};
use crate::technique::parameters;
use crate::technique::resolved::{Slot, SlotAccess, SlotSource};

/// The first colour target of the pass before this one.
#[derive(Clone, Copy)]
pub(super) struct PreviousPass<'a> {
    pub name: &'a str,
    pub target: Handle,
    /// Whether this pass or a later one draws to it too.
    pub overwritten: bool,
}

/// A program with its bound values in place, and the slots that its tags number.
pub(super) struct Filled {
    pub program: Program,
    pub slots: Vec<Slot>,
    pub discards: bool,
}

pub(super) fn fill(binder: &mut Binder, previous_pass: Option<PreviousPass>) -> Option<Filled> {
    let (values, bound) = match_binds(binder);
    // Substitution merges parameters of one name, so they are compared before it.
    let unbound = binder.pass.spec.program.declarations().filter(|(id, _)| values.iter().all(|value| value.0 != *id));
    let read = unbound.map(|(_, declaration)| declaration).chain(values.iter().flat_map(|value| value.1.parameters()));
    if !values.is_empty() {
        binder.errors.extend(parameters::conflicts(read.filter(|declaration| !declaration.per_draw)));
    }
    let mut program = substitute(&binder.pass.spec.program, &values)
        .map_err(|errors| binder.errors.extend(errors.into_iter().map(Into::into)))
        .ok()?;
    let usage = program.usage();
    let filler = Filler { binder, bound, previous_pass };
    let (mut slots, mut errors) = (Vec::new(), Vec::new());
    for (&source, used) in &usage.sources {
        let shader::Leaf::Declared(id) = source else { continue };
        if is_slot(&program[id]) {
            slots.extend(filler.slot(&program, id, used).map_err(|error| errors.push(error)));
            program.declaration_mut(id).tag = Some(Tag::Slot(slots.len().saturating_sub(1)));
        }
    }
    binder.errors.extend(errors);
    Some(Filled { program, slots, discards: usage.discards })
}

/// The program with its bound parameters replaced and its pass inputs declared.
fn substitute(written: &Program, values: &Values) -> Result<Program, Vec<ValidationError>> {
    let is_input = |source: &shader::Leaf| matches!(source, shader::Leaf::Semantic(semantic) if matches!(semantic.ty(), Type::Texture(_)));
    let mut program = if values.is_empty() {
        written.clone()
    } else {
        // Only a valid program can be copied.
        written.validate()?;
        written.substituted(&values.iter().map(|(id, formula)| (*id, formula)).collect::<Vec<_>>())
    };
    if program.usage().sources.keys().any(is_input) {
        program.validate()?;
        program = declare_pass_inputs(&program);
    }
    Ok(program)
}

fn declare_pass_inputs(program: &Program) -> Program {
    program.rebuilt(|into, id| {
        let ExpressionKind::Semantic(semantic) = program[id].kind else { return None };
        let Type::Texture(ty) = semantic.ty() else { return None };
        let mut declaration = Declaration::texture(semantic.name(), ty);
        declaration.tag = Some(Tag::PassInput);
        let declaration = into.declare_once(&declaration);
        Some(into.push_at(declaration, program.origin(id).cloned()))
    })
}

struct Filler<'a> {
    binder: &'a Binder<'a>,
    bound: HashMap<&'a str, &'a Bind>,
    previous_pass: Option<PreviousPass<'a>>,
}

impl Filler<'_> {
    fn slot(&self, program: &Program, id: DeclarationId, used: &Use) -> Result<Slot, Diagnostic> {
        let declaration = &program[id];
        let first = used.stored.or(used.sampled.into_iter().chain(used.loaded).min()).or(used.leaf);
        let origin = first.and_then(|first| program.origin(first)).cloned();
        let source = match declaration.tag {
            Some(Tag::PassInput) => self.pass_input(declaration).map_err(|error| error.at(origin.clone()))?,
            Some(Tag::Scene) if used.stored.is_some() => {
                let fault = format!("stores to \"{}\", but the scene can only be read", declaration.name);
                return Err(self.binder.error(fault).at(origin));
            }
            Some(Tag::Scene) => self.binder.locations.scene_table(&declaration.name)?,
            Some(Tag::Resource(handle)) => {
                self.tagged(declaration, Handle(handle)).map_err(|error| error.at(origin.clone()))?
            }
            Some(Tag::Slot(_) | Tag::Generated(_)) | None => self.open_slot(declaration)?,
        };
        let access = match declaration.ty() {
            _ if used.stored.is_some() => SlotAccess::Store(LoadOp::Load),
            _ if used.sampled.or(used.loaded).is_none() && !self.follows_scene(declaration) => SlotAccess::Measure,
            Type::Texture(ty) if ty.multisampled => SlotAccess::ReadSamples,
            _ => SlotAccess::Read,
        };
        if access == SlotAccess::ReadSamples && !matches!(source, SlotSource::Resource(_)) {
            return Err(self
                .binder
                .error(format!("loads one sample of \"{}\", which is not multisampled", declaration.name))
                .at(origin));
        }
        let fault = match &source {
            _ if used.stored.is_none() => return Ok(Slot { source, access, origin }),
            SlotSource::Resource(at) if !at.previous => return Ok(Slot { source, access, origin }),
            SlotSource::Resource(_) => "last frame's contents can only be read",
            _ => "only a target or buffer can be stored to",
        };
        Err(self.binder.error(format!("stores to \"{}\", but {fault}", declaration.name)).at(origin))
    }

    /// Whether a size depends on the scene, so that a program can learn it only from the binding.
    fn follows_scene(&self, declaration: &Declaration) -> bool {
        let Some(Tag::Resource(handle)) = declaration.tag else { return declaration.tag == Some(Tag::Scene) };
        let kind = &self.binder.locations.technique.resource(Handle(handle)).kind;
        matches!(kind, Declared::Buffer(spec) if matches!(spec.count, BufferCount::PerRow { .. }))
    }

    fn tagged(&self, declaration: &Declaration, handle: Handle) -> Result<SlotSource, Diagnostic> {
        let technique = self.binder.locations.technique;
        if handle.0 as usize >= technique.views.len() || technique.view_name(handle) != declaration.name {
            return Err(self
                .binder
                .error(format!("uses \"{}\", which belongs to another technique", declaration.name)));
        }
        self.typed(declaration, handle)
    }

    /// What a handle names, if a declaration of this type can see it.
    fn typed(&self, declaration: &Declaration, handle: Handle) -> Result<SlotSource, Diagnostic> {
        let technique = self.binder.locations.technique;
        let (offered, resource) = (technique.declaration(handle), technique.resource(handle));
        let has_samples = resource.target().is_some_and(|target| target.samples > 1);
        let fault = match (declaration.ty(), offered.ty()) {
            (Type::Texture(wanted), Type::Texture(_)) if wanted.multisampled && !has_samples => {
                format!("loads one sample of \"{}\", which is not multisampled", offered.name)
            }
            (Type::Texture(wanted), Type::Texture(ty))
                if (wanted.dimension, wanted.kind) == (ty.dimension, ty.kind) =>
            {
                return self.binder.locations.source(handle);
            }
            (Type::Buffer, Type::Buffer) if declaration.element() == offered.element() => {
                return self.binder.locations.source(handle);
            }
            (Type::Buffer, Type::Buffer) => {
                format!("gives \"{}\" to \"{}\", whose elements differ", offered.name, declaration.name)
            }
            (wanted, ty) => {
                format!("gives \"{}\", a {ty}, to \"{}\": expected {wanted}", offered.name, declaration.name)
            }
        };
        let error = self
            .binder
            .error(fault)
            .with_related(resource.origin.clone(), format!("\"{}\" is declared here", resource.name));
        Err(error.with_related(
            declaration.origin.clone().filter(|_| declaration.tag.is_none()),
            "the slot is declared here",
        ))
    }

    fn pass_input(&self, declaration: &Declaration) -> Result<SlotSource, Diagnostic> {
        let technique = self.binder.locations.technique;
        let name = match Semantic::from_name(&declaration.name) {
            Some(Semantic::SceneColor) => "sceneColor",
            Some(Semantic::SceneDepth) => "depth",
            _ => return self.previous_pass(declaration),
        };
        let scope = &self.binder.pass.name[..self.binder.pass.name.rfind('/').map_or(0, |slash| slash + 1)];
        match technique.find(&Reference::new(name, scope, None)) {
            Some(handle) => self.typed(declaration, handle),
            None => {
                self.unfilled(declaration, format!("reads {}, but no target is named \"{name}\"", declaration.name))
            }
        }
    }

    fn previous_pass(&self, declaration: &Declaration) -> Result<SlotSource, Diagnostic> {
        let Some(PreviousPass { name, target, overwritten }) = self.previous_pass else {
            return self
                .unfilled(declaration, "reads previousPass, but does not follow a pass with a colour target".into());
        };
        let mut source = self.typed(declaration, target)?;
        if let SlotSource::Resource(at) = &mut source {
            at.after = overwritten.then(|| name.to_owned());
            at.part.mip = at.part.mip.or(self
                .binder
                .locations
                .technique
                .resource(target)
                .target()
                .filter(|t| t.mips > 1)
                .map(|_| 0));
        }
        Ok(source)
    }

    fn open_slot(&self, slot: &Declaration) -> Result<SlotSource, Diagnostic> {
        let bind = self.bound.get(&*slot.name);
        let bound = bind
            .map(|bind| self.bound_source(slot, bind).map_err(|error| error.at(bind.origin.clone())))
            .transpose()?;
        let chosen_srgb = self.binder.locations.technique.slot_is_srgb.get(&slot.name).copied();
        if let Some(path) = self.binder.locations.technique.slot_files.get(&slot.name).cloned() {
            if slot.ty() != Type::TEXTURE_2D {
                let message = format!("texture \"{}\" is a {}, so an image file cannot fill it", slot.name, slot.ty());
                return Err(Diagnostic::error(Code::Binding, message).at(slot.origin.clone()));
            }
            let replaces_linear = matches!(&bound, Some(SlotSource::Image(image)) if !image.srgb);
            let srgb = !replaces_linear && !matches!(slot.kind, DeclarationKind::Texture { linear: true, .. });
            let srgb = chosen_srgb.unwrap_or(srgb);
            return Ok(SlotSource::Image(Arc::new(ImageSource { name: slot.name.clone(), path, srgb, origin: None })));
        }
        match (bound, &slot.kind) {
            // Other slots may be bound to the same image, so this one gets a copy under its own name.
            (Some(SlotSource::Image(image)), _) if let Some(srgb) = chosen_srgb.filter(|&srgb| srgb != image.srgb) => {
                Ok(SlotSource::Image(Arc::new(ImageSource { name: slot.name.clone(), srgb, ..(*image).clone() })))
            }
            (Some(source), _) => Ok(source),
            (None, &DeclarationKind::Texture { default: Some(color), .. }) => Ok(SlotSource::Solid(color)),
            _ => self.unfilled(slot, format!("binds nothing to {} \"{}\"", slot.noun(), slot.name)).map_err(|error| {
                let name = last_word(&slot.name);
                let error = error.with_related(slot.origin.clone(), "the slot is declared here");
                error.with_help(format!("add bind = {{ {name} = ... }} to the pass, or give the slot a default"))
            }),
        }
    }

    fn bound_source(&self, slot: &Declaration, bind: &Bind) -> Result<SlotSource, Diagnostic> {
        let formula = match &bind.value {
            Bound::Resource(handle) => return self.typed(slot, *handle),
            Bound::Value(formula) => formula,
        };
        let numbers: Option<Vec<_>> =
            formula.constant().map(|color| color.numbers().map(|number| number as f32).collect());
        match (slot.ty(), numbers.as_deref()) {
            (Type::Texture(_), Some(&[grey])) => Ok(SlotSource::Solid([grey, grey, grey, 1.0])),
            (Type::Texture(_), Some(&[red, green, blue])) => Ok(SlotSource::Solid([red, green, blue, 1.0])),
            (Type::Texture(_), Some(&[red, green, blue, alpha])) => Ok(SlotSource::Solid([red, green, blue, alpha])),
            _ => {
                let fault = format!(
                    "binds a {} to {} \"{}\": expected a resource or a constant colour",
                    formula.ty(),
                    slot.noun(),
                    slot.name
                );
                Err(self.binder.error(fault).with_related(slot.origin.clone(), "the slot is declared here"))
            }
        }
    }

    fn unfilled(&self, declaration: &Declaration, fault: String) -> Result<SlotSource, Diagnostic> {
        match declaration.ty() {
            Type::TEXTURE_2D if self.binder.locations.technique.fills_with_checker => Ok(SlotSource::Checker),
            Type::Texture(ty) if self.binder.locations.technique.fills_with_checker && !ty.multisampled => {
                Ok(SlotSource::Solid([1.0; 4]))
            }
            _ => Err(self.binder.error(fault)),
        }
    }
}

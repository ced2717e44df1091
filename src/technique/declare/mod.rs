//! A technique as it is declared.

pub(super) mod before;
mod from_program;
mod pass;
mod reference;
mod resource;
pub(super) mod view;

pub use pass::{Attachment, Bind, Bound, Over, Pass, PassSpec, PassWork};
pub use reference::Reference;
pub use resource::{BufferSpec, Declared, DeclaredResource, TargetSpec};
pub use view::Handle;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use self::view::{Version, View};
use crate::plan::MOST_CONVERGING_FRAMES;
use crate::plan::ModelSource;
use crate::render::{GraphErrorKind, Part, TargetDescription, TargetFormat, TargetSize, Usage};
use crate::shader::{Declaration, DeclarationKind, Formula, Program, Type};
use crate::source::{Code, Diagnostic, SourceOrigin, find_by_tail, has_tail};

/// The position of `output` among a technique's resources.
pub(in crate::technique) const OUTPUT: usize = 0;

/// The end of the message for a formula that the CPU cannot evaluate.
pub(in crate::technique) const NOT_UNIFORM: &str =
    "cannot be computed once a frame: make it from constants, parameters and the frame's semantics alone";

/// Resources, and passes with their programs.
///
/// A declaration fails only for what is wrong with it alone; `Technique::compile` finds the rest.
#[derive(Clone, Debug)]
pub struct Technique {
    name: String,
    pub(in crate::technique) origin: Option<SourceOrigin>,
    pub(in crate::technique) resources: Vec<DeclaredResource>,
    resource_names: HashMap<String, Handle>,
    /// The positions of the resources that no pass has to use.
    pub(in crate::technique) optional: BTreeSet<usize>,
    pub(in crate::technique) views: Vec<View>,
    pub(in crate::technique) handles: HashMap<View, Handle>,
    /// In the order of their declarations, whatever their `before`.
    pub(in crate::technique) passes: Vec<Pass>,
    pass_names: HashMap<String, usize>,
    models: HashMap<String, Arc<ModelSource>>,
    pub(in crate::technique) intercepts: Vec<Intercept>,
    /// Programs for passes that had not been declared when they were set.
    pub(in crate::technique) pending_programs: Vec<(Reference, Arc<Program>)>,
    pub(in crate::technique) jitter: Option<Formula>,
    pub(in crate::technique) converges: u32,
    /// Files for texture slots, by the slots' full names.
    pub(in crate::technique) slot_files: BTreeMap<String, PathBuf>,
    /// Whether the image in a texture slot is sRGB, for the slots where the host has said so.
    pub(in crate::technique) slot_is_srgb: BTreeMap<String, bool>,
    /// Whether a texture that nothing fills is a checkerboard, and not an error.
    pub(in crate::technique) fills_with_checker: bool,
}

#[derive(Clone, Debug)]
pub(in crate::technique) struct Intercept {
    pub target: Handle,
    pub replacement: Handle,
    pub origin: Option<SourceOrigin>,
}

impl Technique {
    /// A technique with only its output, which is `Bgra8UnormSrgb`.
    pub fn new(name: impl Into<String>) -> Self {
        Self::with_output(name, TargetFormat::Bgra8UnormSrgb)
    }

    /// A technique with only its output.
    pub fn with_output(name: impl Into<String>, format: TargetFormat) -> Self {
        let mut spec = TargetSpec::new(TargetDescription::new(format, TargetSize::Viewport(1.0)));
        spec.final_usage = Some(Usage::Present);
        Self {
            name: name.into(),
            origin: None,
            resources: vec![DeclaredResource {
                name: "output".into(),
                origin: None,
                kind: Declared::Target(spec),
                imported: true,
            }],
            resource_names: [("output".into(), Handle(0))].into(),
            optional: BTreeSet::new(),
            views: vec![View::whole(OUTPUT)],
            handles: [(View::whole(OUTPUT), Handle(0))].into(),
            passes: Vec::new(),
            pass_names: HashMap::new(),
            models: HashMap::new(),
            intercepts: Vec::new(),
            pending_programs: Vec::new(),
            jitter: None,
            converges: 1,
            slot_files: BTreeMap::new(),
            slot_is_srgb: BTreeMap::new(),
            fills_with_checker: false,
        }
    }

    /// The same technique, declared at `origin`. Faults with no nearer place are reported there.
    #[must_use]
    pub fn at(self, origin: impl Into<Option<SourceOrigin>>) -> Self {
        Self { origin: origin.into(), ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The imported target that the host shows.
    pub fn output(&self) -> Handle {
        Handle(0)
    }

    pub(in crate::technique) fn register(&mut self, resource: DeclaredResource) -> Result<Handle, Diagnostic> {
        if let Some(&first) = self.resource_names.get(&resource.name) {
            let error = Diagnostic::error(
                Code::DuplicateName,
                GraphErrorKind::DuplicateResource { name: resource.name }.to_string(),
            );
            return Err(error
                .at(resource.origin)
                .with_related(self.resource(first).origin.clone(), "first declared here"));
        }
        let handle = self.intern(View::whole(self.resources.len()));
        self.resource_names.insert(resource.name.clone(), handle);
        self.resources.push(resource);
        Ok(handle)
    }

    /// Declares a pass. It fails for an empty or repeated name.
    pub fn add_pass(&mut self, name: &str, spec: PassSpec) -> Result<(), Diagnostic> {
        if name.is_empty() {
            return Err(Diagnostic::error(Code::Pass, GraphErrorKind::EmptyPassName.to_string()).at(spec.origin));
        }
        if let Some(&first) = self.pass_names.get(name) {
            let error =
                Diagnostic::error(Code::DuplicateName, GraphErrorKind::DuplicatePass { name: name.into() }.to_string());
            return Err(error
                .at(spec.origin)
                .with_related(self.passes[first].spec.origin.clone(), "first declared here"));
        }
        self.pass_names.insert(name.into(), self.passes.len());
        self.passes.push(Pass { name: name.into(), spec });
        Ok(())
    }

    /// Looks up a target, image or buffer.
    pub fn find(&self, name: &Reference) -> Option<Handle> {
        name.resolve(|name| self.resource_names.get(name).copied())
    }

    /// Looks up a pass.
    pub fn find_pass(&self, name: &Reference) -> Option<&Pass> {
        self.pass_position(name).map(|position| &self.passes[position])
    }

    pub(in crate::technique) fn pass_position(&self, name: &Reference) -> Option<usize> {
        name.resolve(|name| self.pass_names.get(name).copied())
    }

    pub(in crate::technique) fn unknown_pass(&self, name: &Reference) -> Diagnostic {
        name.unknown("pass", self.passes.iter().map(|pass| &*pass.name))
    }

    /// The spec of the pass with this full name, to change it.
    #[doc(hidden)]
    pub fn pass_mut(&mut self, name: &str) -> Option<&mut PassSpec> {
        Some(&mut self.passes[*self.pass_names.get(name)?].spec)
    }

    /// Every target, image and buffer, in registration order.
    pub fn resources(&self) -> impl Iterator<Item = Handle> {
        self.resources.iter().map(|resource| self.resource_names[&resource.name])
    }

    /// Every target, in registration order.
    pub fn targets(&self) -> impl Iterator<Item = Handle> {
        self.resources().filter(|&handle| self.resource(handle).target().is_some())
    }

    /// Every pass, in registration order: as declared, but each `before` just ahead of its pass.
    pub fn passes(&self) -> Vec<&Pass> {
        before::registration_order(self).0.into_iter().map(|position| &self.passes[position]).collect()
    }

    /// What a new intercept of a target starts from: the last intercept's replacement, or the target.
    #[doc(hidden)]
    pub fn intercepted(&self, target: Handle) -> Result<Handle, Diagnostic> {
        let view = self.view(target);
        if self.resource(target).target().is_none() || view.version != Version::Final || view.part != Part::default() {
            return Err(Diagnostic::error(
                Code::Pass,
                format!("only a whole target can be intercepted, not \"{}\"", self.view_name(target)),
            ));
        }
        Ok(self
            .intercepts
            .iter()
            .rfind(|earlier| earlier.target == target)
            .map_or(target, |earlier| earlier.replacement))
    }

    /// Gives `replacement` to every plain read of `target`, except in the passes that the
    /// replacement depends on. If the target is the output, the replacement is presented.
    pub fn intercept(
        &mut self,
        target: Handle,
        replacement: Handle,
        origin: Option<SourceOrigin>,
    ) -> Result<(), Diagnostic> {
        self.intercepted(target).map_err(|error| error.at(origin.clone()))?;
        let [old, new] = [target, replacement].map(|handle| self.declaration(handle));
        if old.ty() != new.ty() {
            let message =
                format!("\"{}\" is a {}, so it cannot replace \"{}\", a {}", new.name, new.ty(), old.name, old.ty());
            return Err(Diagnostic::error(Code::Pass, message)
                .at(origin)
                .with_related(new.origin, "the replacement is declared here"));
        }
        self.intercepts.push(Intercept { target, replacement, origin });
        Ok(())
    }

    /// Swaps a pass's program, and keeps its attachments and what it binds. The pass may be
    /// declared later.
    pub fn set_program(&mut self, pass: Reference, program: Arc<Program>) {
        let Some(position) = self.pass_position(&pass) else { return self.pending_programs.push((pass, program)) };
        let pending = std::mem::take(&mut self.pending_programs);
        self.pending_programs =
            pending.into_iter().filter(|(name, _)| self.pass_position(name) != Some(position)).collect();
        self.passes[position].spec.swap_program(program);
    }

    /// Says that the picture improves while nothing changes, for at most this many frames. The largest count wins.
    pub fn converges(&mut self, frames: u32) -> Result<(), Diagnostic> {
        if !(1..=MOST_CONVERGING_FRAMES).contains(&frames) {
            let message = format!("a picture converges in from 1 to {MOST_CONVERGING_FRAMES} frames, not {frames}");
            return Err(Diagnostic::error(Code::SizeLimit, message));
        }
        self.converges = self.converges.max(frames);
        Ok(())
    }

    /// Offsets the mesh passes that draw through the main camera by a Vec2f of viewport pixels.
    pub fn set_jitter(&mut self, pixels: Formula, origin: Option<SourceOrigin>) -> Result<(), Diagnostic> {
        if pixels.ty() != Type::VEC2F {
            return Err(Diagnostic::error(Code::ShaderType, format!("the jitter is {}: expected Vec2f", pixels.ty()))
                .at(origin));
        }
        if !pixels.is_uniform() {
            return Err(Diagnostic::error(Code::ShaderUniformity, format!("the jitter {NOT_UNIFORM}")).at(origin));
        }
        self.jitter = Some(pixels);
        Ok(())
    }

    /// The images and texture slots that `Technique::set_texture` can name, sorted.
    #[doc(hidden)]
    pub fn texture_names(&self) -> Vec<String> {
        let images = self.resources.iter().filter(|resource| matches!(resource.kind, Declared::Image { .. }));
        let slots = self.texture_slots().map(|slot| &slot.name);
        let names: BTreeSet<_> = images.map(|image| &image.name).chain(slots).collect();
        names.into_iter().cloned().collect()
    }

    /// The program that a pass ends up with, even if that was set before the pass was declared.
    #[cfg(feature = "viewer")]
    pub(crate) fn program_of<'a>(&'a self, pass: &'a Pass) -> &'a Arc<Program> {
        let is_for_pass = |name| self.find_pass(name).is_some_and(|found| found.name == pass.name);
        let pending = self.pending_programs.iter().rfind(|(name, _)| is_for_pass(name));
        pending.map_or(&pass.spec.program, |(_, program)| program)
    }

    pub(in crate::technique) fn programs(&self) -> impl Iterator<Item = &Arc<Program>> {
        let pending = self.pending_programs.iter().map(|(_, program)| program);
        self.passes.iter().map(|pass| &pass.spec.program).chain(pending)
    }

    /// What only assertions read. No plan has it, but it may be set.
    pub(crate) fn asserted_declarations(&self) -> impl Iterator<Item = &Declaration> {
        self.programs().flat_map(|program| program.asserted_declarations())
    }

    /// The texture slots that a file can fill. One that several programs share comes once for each.
    pub(crate) fn texture_slots(&self) -> impl Iterator<Item = &Declaration> {
        let declarations = self.programs().flat_map(|program| program.declarations()).map(|(_, slot)| slot);
        declarations
            .chain(self.asserted_declarations())
            .filter(|slot| matches!(slot.kind, DeclarationKind::Texture { .. }) && slot.tag.is_none() && !slot.per_draw)
    }

    /// Says how to read the file of the image or texture slot with this full name.
    #[doc(hidden)]
    pub fn set_color_space(&mut self, name: &str, is_srgb: bool) {
        match self.resources.iter_mut().find(|resource| resource.name == name).map(|resource| &mut resource.kind) {
            Some(Declared::Image { srgb, .. }) => *srgb = is_srgb,
            _ => drop(self.slot_is_srgb.insert(name.to_owned(), is_srgb)),
        }
    }

    /// Reads an image from another file, or fills a texture slot from one in every pass. The name
    /// may be any unambiguous tail.
    #[doc(hidden)]
    pub fn set_texture(&mut self, name: &str, file: PathBuf) -> Result<(), Diagnostic> {
        let mut names = self.texture_names();
        let name = names.swap_remove(
            find_by_tail("image or texture slot", name, &names)
                .map_err(|message| Diagnostic::error(Code::UnknownName, message))?,
        );
        match self.resources.iter_mut().find(|resource| resource.name == name).map(|resource| &mut resource.kind) {
            Some(Declared::Image { path, .. }) => *path = file,
            _ => drop(self.slot_files.insert(name, file)),
        }
        Ok(())
    }
}

impl PassSpec {
    pub(in crate::technique) fn swap_program(&mut self, program: Arc<Program>) {
        // The new program need not use what was bound for the old one. But a name that the old one lacked is still a
        // mistake.
        let had = |name: &str| {
            let declarations = self.program.declarations().map(|(_, known)| known);
            declarations.chain(self.program.asserted_declarations()).any(|known| has_tail(&known.name, name))
        };
        self.bind.iter_mut().for_each(|bind| bind.inherited |= had(&bind.name));
        self.program = program;
    }
}

//! The targets, images and buffers that a technique declares.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Handle, Technique};
use crate::plan::scene::SceneTable;
use crate::plan::{ModelSource, ResourceKind, target_data};
use crate::render;
use crate::render::{BufferCount, BufferDescription, ClearValue, SceneRows, TargetDescription, TargetShape, Usage};
use crate::shader::Element;
use crate::source::{Code, Diagnostic, SourceOrigin};

/// What a target is declared with.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TargetSpec {
    /// Its format, size, mips, layers and samples.
    pub description: TargetDescription,
    /// What its first writer clears it to. Without one, that is zero, or 1 for depth.
    pub clear: Option<ClearValue>,
    /// If false, a first writer that stores to it finds whatever its memory last held, which saves clearing it.
    pub clears: bool,
    /// The texels that it starts with, in its format: whole mips from the first, each with its layers in order, and
    /// with no padding. A target that has any needs a fixed size.
    pub data: Arc<[u8]>,
    /// Whether it is cleared only once, and keeps its contents from frame to frame.
    pub persistent: bool,
    /// It shares memory only with resources of the same class.
    pub alias_class: Option<String>,
    /// For an import, the state that the host hands it over in.
    pub initial_usage: Option<Usage>,
    /// For an import, the state that the host expects it back in.
    pub final_usage: Option<Usage>,
}

impl TargetSpec {
    /// A transient target with the default clear value.
    pub fn new(description: TargetDescription) -> Self {
        Self {
            description,
            clear: None,
            clears: true,
            data: Arc::default(),
            persistent: false,
            alias_class: None,
            initial_usage: None,
            final_usage: None,
        }
    }

    pub(in crate::technique) fn kind(&self) -> ResourceKind {
        let clear = self.clear.unwrap_or(ClearValue::default_for(self.description.format));
        ResourceKind::Target { description: self.description, clear, data: self.data.clone() }
    }
}

/// What a buffer is declared with.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BufferSpec {
    /// What it holds at each index.
    pub element: Element,
    /// How many elements it has.
    pub count: BufferCount,
    /// The bytes that it starts with. The rest of it starts as zero.
    pub data: Arc<[u8]>,
    /// If false, its first writer in a frame finds whatever its memory last held, which saves filling it.
    pub clears: bool,
    /// Whether it starts so only once, and keeps its contents from frame to frame.
    pub persistent: bool,
    /// It shares memory only with resources of the same class.
    pub alias_class: Option<String>,
}

impl BufferSpec {
    /// A buffer that starts each frame as zero.
    pub fn new(element: Element, count: BufferCount) -> Self {
        Self { element, count, data: Arc::default(), clears: true, persistent: false, alias_class: None }
    }

    pub(in crate::technique) fn description(&self) -> BufferDescription {
        BufferDescription::new(self.element.stride(), self.count)
    }

    pub(in crate::technique) fn kind(&self) -> ResourceKind {
        ResourceKind::Buffer { description: self.description(), element: self.element.clone(), data: self.data.clone() }
    }
}

/// What a resource is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Declared {
    /// A colour or depth target.
    Target(TargetSpec),
    /// An image file, with mips.
    Image {
        /// Where it is, absolute or from the working folder.
        path: PathBuf,
        /// Whether an 8- or 16-bit file is sRGB.
        srgb: bool,
    },
    /// A storage buffer.
    Buffer(BufferSpec),
}

/// A target, image or buffer of a technique.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DeclaredResource {
    /// Unique among the technique's resources.
    pub name: String,
    /// Where it was declared.
    pub origin: Option<SourceOrigin>,
    /// What it is.
    pub kind: Declared,
    /// Whether the host supplies it.
    pub imported: bool,
}

impl DeclaredResource {
    /// Its description, if it is a target.
    pub(in crate::technique) fn target(&self) -> Option<&TargetDescription> {
        match &self.kind {
            Declared::Target(spec) => Some(&spec.description),
            _ => None,
        }
    }

    /// Which of the scene's lists it is, if it is one.
    pub(in crate::technique) fn scene_rows(&self) -> Option<SceneRows> {
        let (Declared::Buffer(spec), true) = (&self.kind, self.imported) else { return None };
        match SceneTable::from_name(&self.name)? {
            table @ SceneTable::Rows(rows) if table.kind() == spec.kind() => Some(rows),
            _ => None,
        }
    }

    /// Its kind and name, as messages give them.
    pub(in crate::technique) fn label(&self) -> String {
        let noun = match self.kind {
            Declared::Target(_) => "target",
            Declared::Image { .. } => "image",
            Declared::Buffer(_) => "buffer",
        };
        format!("{noun} \"{}\"", self.name)
    }
}

type Declaring = Result<Handle, Diagnostic>;

/// Each of these fails for an empty or repeated name, or a description that nothing can have.
impl Technique {
    /// Declares a colour target.
    pub fn add_target(&mut self, name: &str, spec: TargetSpec, origin: Option<SourceOrigin>) -> Declaring {
        self.add_any_target(render::Resource::render_target(name, spec.description).at(origin), spec, false)
    }

    /// Declares a depth target.
    pub fn add_depth_target(&mut self, name: &str, spec: TargetSpec, origin: Option<SourceOrigin>) -> Declaring {
        self.add_any_target(render::Resource::depth_target(name, spec.description).at(origin), spec, false)
    }

    /// Declares a colour or depth target that the host supplies.
    pub fn add_import(&mut self, name: &str, spec: TargetSpec, origin: Option<SourceOrigin>) -> Declaring {
        self.add_any_target(render::Resource::new(name, spec.kind().storage()).at(origin), spec, true)
    }

    /// Declares an image. Its file is read when the technique runs.
    pub fn add_image(&mut self, name: &str, path: PathBuf, srgb: bool, origin: Option<SourceOrigin>) -> Declaring {
        if name.is_empty() {
            return Err(Diagnostic::error(Code::Resource, "an image needs a name").at(origin));
        }
        self.register(DeclaredResource {
            name: name.into(),
            origin,
            kind: Declared::Image { path, srgb },
            imported: false,
        })
    }

    /// The files of its own models.
    #[cfg(feature = "cli")]
    pub(crate) fn model_paths(&self) -> impl Iterator<Item = &std::path::Path> {
        self.models.values().map(|model| model.path.as_path())
    }

    /// Declares a glTF file for mesh passes to draw in place of the scene. It is read when the technique runs.
    pub fn add_model(
        &mut self,
        name: &str,
        path: PathBuf,
        origin: Option<SourceOrigin>,
    ) -> Result<Arc<ModelSource>, Diagnostic> {
        if name.is_empty() {
            return Err(Diagnostic::error(Code::Resource, "a model needs a name").at(origin));
        }
        if let Some(first) = self.models.get(name) {
            let error = Diagnostic::error(Code::DuplicateName, format!("model \"{name}\" is declared twice"));
            return Err(error.at(origin).with_related(first.origin.clone(), "first declared here"));
        }
        let model = Arc::new(ModelSource { name: name.into(), path, origin });
        self.models.insert(name.into(), model.clone());
        Ok(model)
    }

    /// Declares a buffer.
    pub fn add_buffer(&mut self, name: &str, mut spec: BufferSpec, origin: Option<SourceOrigin>) -> Declaring {
        let description = spec.description();
        check_buffer(name, description, &origin)?;
        if !spec.clears && !spec.data.is_empty() {
            let message = format!("buffer \"{name}\" has data to start from, so it cannot have clear = false");
            return Err(Diagnostic::error(Code::Resource, message).at(origin));
        }
        let (given, room) =
            ((spec.data.len() as u64).div_ceil(description.stride.into()), description.elements([1, 1]));
        if given > room {
            let when = match spec.count {
                BufferCount::Fixed(_) => "",
                BufferCount::PerTexel { .. } => " in the smallest viewport",
                BufferCount::PerRow { .. } => " in the smallest scene",
            };
            let message = format!("buffer \"{name}\" has data for {given} elements, but room for only {room}{when}");
            return Err(Diagnostic::error(Code::Resource, message).at(origin));
        }
        if !spec.data.len().is_multiple_of(4) {
            // Data is uploaded in whole words.
            let mut padded = spec.data.to_vec();
            padded.resize(padded.len().next_multiple_of(4), 0);
            spec.data = padded.into();
        }
        self.register(DeclaredResource { name: name.into(), origin, kind: Declared::Buffer(spec), imported: false })
    }

    /// Replaces what a buffer starts with. The data must fit in it.
    #[cfg(feature = "cli")]
    pub(crate) fn set_buffer_data(&mut self, buffer: Handle, data: Arc<[u8]>) {
        let resource = self.views[buffer.0 as usize].resource;
        if let Declared::Buffer(spec) = &mut self.resources[resource].kind {
            spec.data = data;
        }
    }

    /// Declares a buffer that the host supplies.
    pub fn add_buffer_import(&mut self, name: &str, spec: BufferSpec, origin: Option<SourceOrigin>) -> Declaring {
        if spec.persistent || !spec.data.is_empty() {
            let message = format!("buffer \"{name}\" is imported, so its host gives it its contents");
            return Err(Diagnostic::error(Code::Resource, message).at(origin));
        }
        check_buffer(name, spec.description(), &origin)?;
        self.register(DeclaredResource { name: name.into(), origin, kind: Declared::Buffer(spec), imported: true })
    }

    /// Makes it no fault if no pass uses a resource.
    #[cfg(feature = "lua")]
    pub(crate) fn allow_unused(&mut self, handle: Handle) {
        self.optional.insert(self.view(handle).resource);
    }

    /// One of the scene's lists, to run a compute pass over or to size a buffer by.
    #[doc(hidden)]
    pub fn scene_rows(&mut self, rows: SceneRows) -> Declaring {
        let table = SceneTable::Rows(rows);
        let known = self.resource_names.get(&table.name()).copied();
        if let Some(known) = known.filter(|&known| self.resource(known).scene_rows().is_some()) {
            return Ok(known);
        }
        let element = table.element().ok_or_else(|| Diagnostic::bug("the scene's rows have no element"))?;
        let kind = Declared::Buffer(BufferSpec::new(element, BufferCount::per_row(rows, 1)));
        self.register(DeclaredResource { name: table.name(), origin: None, kind, imported: true })
    }

    /// The count of a buffer that has `times` elements for each texel of a target or of a view of one, or for each of
    /// the scene's rows.
    pub fn texel_count(&self, target: Handle, times: u32) -> Result<BufferCount, Diagnostic> {
        let (resource, part) = (self.resource(target), self.part(target));
        if let Some(rows) = resource.scene_rows() {
            return Ok(BufferCount::per_row(rows, times));
        }
        let not_a_target = || {
            Diagnostic::error(Code::Resource, format!("{} has no texels to count: expected a target", resource.label()))
        };
        let mut target = *resource.target().ok_or_else(not_a_target)?;
        if part.layer.is_some() {
            target.shape = TargetShape::Flat;
        }
        Ok(BufferCount::PerTexel { target, mip: part.mip.unwrap_or(0), times })
    }

    fn add_any_target(&mut self, target: render::Resource, spec: TargetSpec, imported: bool) -> Declaring {
        target.check()?;
        let render::Resource { name, origin, .. } = target;
        let format = spec.description.format;
        let fault = match spec.clear {
            Some(clear) if !clear.fits(format) => format!("clears to {clear}, which does not fit {format}"),
            _ if !spec.clears && (imported || format.is_depth() || !spec.data.is_empty()) => {
                "cannot have clear = false, which is for a colour target of the technique's own with no data".to_owned()
            }
            _ if imported && spec.persistent => "is imported, so its host decides whether it persists".to_owned(),
            _ if imported && spec.description.has_varying_mips() => {
                "is imported and follows the viewport, so its mips need a number".to_owned()
            }
            _ if imported && !spec.data.is_empty() => "is imported, so its host gives it its contents".to_owned(),
            _ if let Some(fault) = target_data::fault(&spec.description, spec.data.len()) => fault,
            _ if !imported && spec.initial_usage.or(spec.final_usage).is_some() => {
                "is not imported, so it has no initial or final usage".to_owned()
            }
            _ => return self.register(DeclaredResource { name, origin, kind: Declared::Target(spec), imported }),
        };
        Err(Diagnostic::error(Code::Resource, format!("target \"{name}\" {fault}")).at(origin))
    }
}

fn check_buffer(name: &str, description: BufferDescription, origin: &Option<SourceOrigin>) -> Result<(), Diagnostic> {
    render::Resource::buffer(name, description).at(origin.clone()).check()?;
    if description.has_whole_words() {
        return Ok(());
    }
    let key = if matches!(description.count, BufferCount::Fixed(_)) { "count" } else { "times" };
    let message = format!(
        "buffer \"{name}\" has elements of {} bytes, but a GPU needs a multiple of 4 in all: give it an even `{key}`",
        description.stride
    );
    Err(Diagnostic::error(Code::Resource, message).at(origin.clone()))
}

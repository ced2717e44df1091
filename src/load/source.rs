//! Where a technique comes from, and reading it from there.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use super::Recipe;
use super::built::{Built, BuiltFile};
#[cfg(feature = "lua")]
use crate::lua::{Question, Request, Returned, Scripts};
use crate::plan::{Answer, Circumstances};
use crate::source::{Code, Diagnostic, Diagnostics, ReadScope};
use crate::technique::Technique;

/// Where a technique comes from. Clones are cheap, and only clones are equal.
#[derive(Clone)]
pub struct Source {
    entry: Arc<Entry>,
    #[cfg(feature = "lua")]
    scripts: Arc<Scripts>,
}

enum Entry {
    File(PathBuf),
    #[cfg(feature = "lua")]
    Script(PathBuf, String),
    Built(Vec<u8>),
    Technique(Arc<Technique>),
}

/// What a source declares, for one set of answers to its questions.
pub(crate) struct Declared {
    pub content: Content,
    pub warnings: Diagnostics,
    /// What it was told of the device, the viewport and the scene, in the order that it asked.
    pub answers: Vec<Answer>,
    /// Where the images that a script names may lie. A technique declared in Rust is the user's own, and has none.
    pub scope: Option<ReadScope>,
    #[cfg(feature = "lua")]
    pub questions: Vec<Question>,
}

pub(crate) enum Content {
    Technique(Arc<Technique>),
    Built(Box<Built>),
    /// A script that returns something else, with what to say to whoever wanted a technique.
    #[cfg(feature = "lua")]
    Library(Diagnostic),
}

/// What reading leaves behind, even when it fails.
#[derive(Default)]
pub(crate) struct Trace {
    /// The files read, or looked for in vain.
    pub paths: BTreeSet<PathBuf>,
    /// The lines that scripts printed.
    pub printed: Vec<String>,
    /// The source, if it is a built file that could be read. Every plan that is taken from it shares it.
    pub built: Option<Arc<BuiltFile>>,
}

impl Source {
    /// A script, a built-in such as `@jess/techniques/standard`, or a file from `jess build`.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::new(Entry::File(path.into()))
    }

    /// A script in memory. Messages call it `path`, and its `require`s and images start from there.
    #[cfg(feature = "lua")]
    pub fn script(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self::new(Entry::Script(path.into(), text.into()))
    }

    /// The bytes of a file from `jess build`, or of [`Host::section`](crate::host::Host::section).
    pub fn built(bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(Entry::Built(bytes.into()))
    }

    /// A technique declared in Rust.
    pub fn technique(technique: Technique) -> Self {
        Self::new(Entry::Technique(Arc::new(technique)))
    }

    /// Runs scripts with these limits, and finds modules among those that they hold in memory.
    #[cfg(feature = "lua")]
    #[must_use]
    pub fn with_scripts(self, scripts: Scripts) -> Self {
        Self { scripts: Arc::new(scripts), ..self }
    }

    /// The path that it was given, if any.
    pub fn path(&self) -> Option<&Path> {
        match &*self.entry {
            Entry::File(path) => Some(path),
            #[cfg(feature = "lua")]
            Entry::Script(path, _) => Some(path),
            Entry::Built(_) | Entry::Technique(_) => None,
        }
    }

    /// Its contents if it is a built file, which is read only if `trace` does not have it.
    pub(super) fn built_file(&self, trace: &mut Trace) -> Result<Option<Arc<BuiltFile>>, Diagnostic> {
        let file = match &*self.entry {
            _ if trace.built.is_some() => return Ok(trace.built.clone()),
            Entry::File(path) if is_scene(path) => {
                let error = Diagnostic::error(Code::Usage, format!("{} is a scene, not a technique", path.display()));
                return Err(error.with_help("name it with --scene"));
            }
            #[cfg(feature = "lua")]
            Entry::File(path) if !super::built::is_built_file(path) => return Ok(None),
            Entry::File(path) => {
                trace.paths.insert(path.clone());
                BuiltFile::read(path)?
            }
            Entry::Built(bytes) => BuiltFile::decode("the data", bytes)?,
            _ => return Ok(None),
        };
        Ok(Some(trace.built.insert(Arc::new(file)).clone()))
    }

    fn new(entry: Entry) -> Self {
        Self {
            entry: Arc::new(entry),
            #[cfg(feature = "lua")]
            scripts: Arc::default(),
        }
    }
}

fn is_scene(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["gltf", "glb"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        #[cfg(feature = "lua")]
        if !Arc::ptr_eq(&self.scripts, &other.scripts) {
            return false;
        }
        Arc::ptr_eq(&self.entry, &other.entry)
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Source").field("path", &self.path()).finish_non_exhaustive()
    }
}

impl From<Technique> for Source {
    fn from(technique: Technique) -> Self {
        Self::technique(technique)
    }
}

macro_rules! from_paths {
    ($($path:ty),*) => {$(
        impl From<$path> for Source {
            fn from(path: $path) -> Self {
                Self::file(path)
            }
        }
    )*};
}

from_paths!(&str, String, &Path, &PathBuf, PathBuf);

impl Declared {
    /// Runs or decodes a recipe's source.
    #[cfg_attr(not(feature = "lua"), expect(unused_variables))]
    pub fn read(
        recipe: &Recipe,
        circumstances: Circumstances,
        waiting_saves: &Arc<AtomicUsize>,
        trace: &mut Trace,
    ) -> Result<Self, Diagnostics> {
        #[cfg(feature = "lua")]
        let mut scripts = Scripts::clone(&recipe.source.scripts);
        #[cfg(feature = "lua")]
        scripts.waiting_saves.clone_from(waiting_saves);
        let content = match (recipe.source.built_file(trace)?, &*recipe.source.entry) {
            (Some(file), _) => Content::Built(file.choose(circumstances)?.into()),
            (None, Entry::Technique(technique)) => Content::Technique(technique.clone()),
            #[cfg(feature = "lua")]
            (None, entry) => {
                if let Entry::Script(path, text) = entry {
                    scripts.insert(path, text);
                }
                return Self::run(&scripts, recipe, circumstances, trace);
            }
            #[cfg(not(feature = "lua"))]
            (None, _) => return Err(Diagnostic::bug("a built file was not read").into()),
        };
        if let Some(extension) = recipe.extensions.first() {
            let message = format!("cannot include {}: only a script takes extensions", extension.display());
            return Err(Diagnostic::error(Code::NeedsScript, message).into());
        }
        let (answers, warnings) = match &content {
            Content::Built(built) => (built.answers.clone(), built.mismatch.iter().cloned().collect()),
            _ => Default::default(),
        };
        Ok(Self {
            content,
            warnings,
            answers,
            scope: None,
            #[cfg(feature = "lua")]
            questions: Vec::new(),
        })
    }

    /// Whether reading its source again, for this recipe and in these circumstances, would declare the same thing.
    #[cfg_attr(not(feature = "lua"), expect(unused_variables))]
    pub fn serves(&self, recipe: &Recipe, circumstances: Circumstances) -> bool {
        #[cfg(feature = "lua")]
        if !self.questions.is_empty() {
            let request = request(recipe, circumstances);
            return self.questions.iter().all(|question| question.holds(&request));
        }
        self.answers.iter().all(|answer| answer.holds(circumstances))
    }

    #[cfg(feature = "lua")]
    fn run(
        scripts: &Scripts,
        recipe: &Recipe,
        circumstances: Circumstances,
        trace: &mut Trace,
    ) -> Result<Self, Diagnostics> {
        let mut run = scripts.run(&request(recipe, circumstances));
        trace.paths.append(&mut run.paths);
        trace.printed.append(&mut run.printed);
        let content = match run.technique.take() {
            Some(technique) => Content::Technique(Arc::new(technique)),
            None if matches!(run.returned, Returned::Other) && !run.diagnostics.has_errors() => {
                Content::Library(run.not_a_technique())
            }
            None => return Err(run.diagnostics),
        };
        let answers = run.questions.iter().filter_map(|question| match question {
            Question::Supports { feature, answer } => Some(Answer::Supports(feature.clone(), *answer)),
            &Question::ViewportAtLeast { height, answer } => Some(Answer::ViewportAtLeast(height, answer)),
            Question::SceneUses { feature, answer } => Some(Answer::SceneUses(feature.clone(), *answer)),
            Question::Option(_) => None,
        });
        Ok(Self {
            content,
            warnings: run.diagnostics,
            answers: answers.collect(),
            scope: Some(run.scope),
            questions: run.questions,
        })
    }
}

#[cfg(feature = "lua")]
fn request(recipe: &Recipe, circumstances: Circumstances) -> Request {
    let mut request = Request::new(recipe.source.path().unwrap_or(Path::new("")));
    request.extensions.clone_from(&recipe.extensions);
    request.settings.clone_from(&recipe.settings);
    request.setting_origins = recipe.settings.iter().map(|setting| recipe.note(setting)?.origin.clone()).collect();
    request.allow_read.clone_from(&recipe.allow_read);
    request.capabilities.clone_from(circumstances.capabilities);
    request.viewport_height = circumstances.viewport_height;
    request.scene = circumstances.scene;
    request.output = recipe.output.unwrap_or(request.output);
    request
}

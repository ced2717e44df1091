//! Declares and draws a technique for an export, and gives its faults to the test.

use std::path::Path;

use mlua::{Lua, ObjectLike, Result, Table, Value};

use super::options::{beside_caller, read_shot};
use super::stop;
use crate::corpus::draw::Shot;
use crate::corpus::session::{Session, Stop};
use crate::gpu::Gpu;
use crate::inspect::Contents;
use crate::lua::binding::{Spec, describe, origin, raise, report};
use crate::lua::{self, Question, Returned, off_the_clock, read_scope};
use crate::plan::Capabilities;
use crate::source::{Code, Diagnostic, Diagnostics, SourceOrigin, has_tail};
use crate::technique::Technique;

/// The GPU, or why there is none.
type Adapter = std::result::Result<Gpu, Diagnostic>;

/// One call of an export.
pub(super) struct Call<'a> {
    pub lua: &'a Lua,
    pub session: &'a Session,
    name: &'a str,
    /// Where the script made the call. It is noted at once, because declaring a technique moves the current site.
    pub site: SourceOrigin,
    pub shot: Shot,
}

impl<'a> Call<'a> {
    pub fn new(lua: &'a Lua, session: &'a Session, name: &'a str, options: &Value, keys: &[&str]) -> Result<Self> {
        session.within_time().map_err(raise)?;
        let spec = Spec::new(lua, name, options, keys)?;
        Ok(Self { lua, session, name, site: origin(lua), shot: read_shot(lua, session, &spec)? })
    }

    /// Declares and draws a subject.
    pub fn draw(&mut self, subject: &Value) -> Result<Contents> {
        let (_, gpu) = self.declare_for_gpu(subject)?;
        let gpu = self.require_gpu(gpu)?;
        self.draw_recipe(&gpu)
    }

    /// Declares a subject for the adapter, or for any device if there is none.
    pub fn declare_for_gpu(&mut self, subject: &Value) -> Result<(Technique, Adapter)> {
        let (lua, session) = (self.lua, self.session);
        let gpu = off_the_clock(lua, || session.runner.gpu());
        let technique = self.declare(subject, gpu.as_ref().map_or(&Capabilities::default(), Gpu::capabilities))?;
        Ok((technique, gpu))
    }

    /// With no adapter the recipe is still compiled, so that its faults are found before the test is skipped.
    pub fn require_gpu(&self, gpu: Adapter) -> Result<Gpu> {
        let session = self.session;
        gpu.or_else(|error| {
            self.settle(self.shot.compile(session))?;
            Err(stop(session, Stop { is_skip: session.runner.may_skip(&error), cause: error }))
        })
    }

    /// Draws what the shot's recipe holds now.
    pub fn draw_recipe(&self, gpu: &Gpu) -> Result<Contents> {
        let drawn = self.settle(off_the_clock(self.lua, || self.shot.draw(self.session, gpu)))?;
        // A pass that only the capture needs would be reported as culled, so a test that captures gets no warnings.
        if self.shot.recipe.captures.is_empty() {
            self.report(drawn.warnings);
        }
        Ok(drawn.contents)
    }

    /// Gives the shot's recipe its technique, and the settings that no option took.
    pub fn declare(&mut self, subject: &Value, device: &Capabilities) -> Result<Technique> {
        // Which settings are files is known only after the declaration, but the calling file is known only before it.
        let as_paths: Vec<_> = self.shot.settings.iter().map(|(_, text)| beside_caller(self.lua, text)).collect();
        let (technique, mut request) = (self.as_technique(subject)?, self.shot.request(self.session, device));
        // The time limit still stops a declaration that never ends. The test then gets that time back, so that it
        // can declare any number of techniques.
        let run = off_the_clock(self.lua, || {
            let run = lua::evaluate(self.lua, &technique, &request);
            // Which models a technique has is known only now. If they use more than the scene, it is declared again.
            let models = run.technique.iter().flat_map(|declared| declared.model_paths());
            let used = models.map(|path| self.shot.file_features(self.session, path)).chain([request.scene]).collect();
            let was_enough = std::mem::replace(&mut request.scene, used) == used;
            if was_enough { run } else { lua::evaluate(self.lua, &technique, &request) }
        });
        if run.returned == Returned::Other {
            self.report(run.diagnostics);
            let message =
                format!("{} takes a technique, a program or a function, not {}", self.name, describe(subject));
            return Err(raise(Diagnostic::error(Code::Argument, message).at(self.site.clone())));
        }
        let technique = self.settle(run.technique.ok_or_else(|| run.diagnostics.clone()))?;
        self.report(run.diagnostics);

        let textures = technique.texture_names();
        let is_option = |tail: &str| {
            run.questions
                .iter()
                .any(|question| matches!(question, Question::Option(option) if has_tail(&option.name, tail)))
        };
        for ((name, text), path) in self.shot.settings.iter().zip(as_paths).filter(|((name, _), _)| !is_option(name)) {
            let mut text = text.clone();
            if textures.iter().any(|texture| has_tail(texture, name)) {
                read_scope(self.lua).check(&path).map_err(|error| raise(error.at(self.site.clone())))?;
                text = path.to_string_lossy().into_owned();
            }
            self.shot.recipe.settings.push((name.clone(), text));
        }
        self.shot.recipe.source = technique.clone().into();
        Ok(technique)
    }

    /// Wraps a bare function as the body of a technique, and leaves anything else as it is.
    fn as_technique(&self, subject: &Value) -> Result<Value> {
        if !subject.is_function() {
            return Ok(subject.clone());
        }
        let render: Table = self.lua.globals().get_path("jess.render")?;
        render.call_function("technique", ("test", subject))
    }

    /// Passes a success on. For a failure, it reports every fault and ends the test with the first error.
    pub fn settle<T>(&self, result: std::result::Result<T, Diagnostics>) -> Result<T> {
        result.map_err(|faults| {
            let first = faults.iter().find(|fault| fault.is_error()).map(|fault| self.traced(fault.clone()));
            self.report(faults);
            raise(first.unwrap_or_else(|| Diagnostic::bug(format_args!("{} failed with no error", self.name))))
        })
    }

    pub fn report(&self, faults: Diagnostics) {
        faults.into_iter().for_each(|fault| report(self.lua, self.traced(fault)));
    }

    /// A fault outside the case's file gets this call as its last caller, so that the test that met it is shown.
    pub fn traced(&self, mut fault: Diagnostic) -> Diagnostic {
        let chain = fault.origin.iter().flat_map(|origin| std::iter::once(origin).chain(origin.callers()));
        // What `test.evaluate` and `test.forAll` declare for themselves is in no file that could be shown.
        let chain: Vec<_> = chain.filter(|origin| origin.file.text.is_some()).collect();
        if chain.iter().all(|origin| Path::new(&origin.file.name) != self.session.path) {
            fault.origin =
                Some(chain.into_iter().rfold(self.site.clone(), |caller, origin| origin.clone().called_from(caller)));
        }
        fault
    }
}

//! Checks the technique or the program that a case returns.

use mlua::{Lua, Value};

use super::compare::ROUNDING;
use super::draw::Shot;
use super::golden::{Adapter, DEFAULT_SIZE, Drawn, Event, Format, Standing, Stored};
use super::session::Session;
use crate::gpu::Gpu;
use crate::inspect::{Contents, all_modules, wgsl_text};
use crate::load::Loaded;
use crate::lua::binding::diagnose;
use crate::lua::{self, evaluate, read_scope, reseed, restart};
use crate::plan::Capabilities;
use crate::source::{Code, Diagnostic, Diagnostics};

/// The size at which `jess check`, `jess graph` and `jess wgsl` build.
const BUILD_SIZE: [u32; 2] = [1280, 720];

/// Enough frames for history to be read after it has been overwritten once.
const FRAMES_AGAINST_PLAIN: u32 = 3;

/// What was learnt of a case's return value.
#[derive(Default)]
pub(super) struct Returned {
    /// Whether it is a technique or a program, even one with errors.
    pub is_technique: bool,
    /// Why it was built but not drawn.
    pub undrawn: Option<String>,
}

struct Subject<'a> {
    lua: &'a Lua,
    session: &'a Session,
    value: &'a Value,
    faults: &'a mut Diagnostics,
    returned: Returned,
}

/// Builds and draws the value, compares it with its goldens, and adds what goes wrong to `faults`.
pub(super) fn check(lua: &Lua, session: &Session, value: &Value, faults: &mut Diagnostics) -> Returned {
    let mut subject = Subject { lua, session, value, faults, returned: Returned::default() };
    let Some(loaded) = subject.build() else {
        if !subject.returned.is_technique {
            subject.refuse_goldens();
        }
        return subject.returned;
    };
    subject.check_texts(&loaded);
    match session.runner.gpu() {
        Ok(gpu) => subject.check_pictures(&gpu, &loaded),
        Err(error) if session.runner.may_skip(&error) => subject.returned.undrawn = Some(error.message),
        Err(error) => subject.faults.push(error),
    }
    subject.returned
}

impl Subject<'_> {
    fn build(&mut self) -> Option<Loaded> {
        let shot = self.declare(BUILD_SIZE, &Capabilities::default())?;
        let loaded = self.note(shot.compile(self.session))?;
        self.faults.extend(loaded.warnings().clone());
        Some(loaded)
    }

    /// Fails a case that has goldens but no technique. With unit tests of its own, it could otherwise lose its
    /// `return` and still pass.
    fn refuse_goldens(&mut self) {
        let mut files = Format::BESIDE_TECHNIQUES.iter().flat_map(|&format| self.stored(format));
        if let Some(golden) = files.find(|file| matches!(file.standing, Standing::Marked | Standing::Unmarked)) {
            let (golden, case) = (golden.path.display(), self.session.path.display());
            let message = format!("{golden} is a golden, but {case} returns no technique or program");
            self.faults.push(Diagnostic::error(Code::Golden, message));
        }
    }

    fn check_texts(&mut self, loaded: &Loaded) {
        let Some(compiled) = loaded.compiled() else {
            return self.faults.push(Diagnostic::bug("a test's technique has no graph"));
        };
        let wgsl = wgsl_text(&all_modules(loaded, false));
        for (format, text) in [(Format::Wgsl, wgsl), (Format::Graph, compiled.graph.to_string())] {
            if let Some(golden) = self.golden(format) {
                self.note(self.session.goldens.check_text(golden, &text));
            }
        }
    }

    fn check_pictures(&mut self, gpu: &Gpu, loaded: &Loaded) {
        let Some(shot) = self.declare(Shot::SIZE, gpu.capabilities()) else { return };
        let shot = Shot { frames: FRAMES_AGAINST_PLAIN, compares_with_plain: true, ..shot };
        if self.note(shot.draw(self.session, gpu)).is_some() {
            self.check_golden_picture(gpu, loaded);
        }
    }

    fn check_golden_picture(&mut self, gpu: &Gpu, loaded: &Loaded) -> Option<()> {
        // An image that the technique samples is no golden, even if it was made as one.
        let path = self.session.path.with_extension(Format::Png.extension());
        if loaded.plan().images.iter().any(|image| same_file::is_same_file(&image.path, &path).unwrap_or(false)) {
            return None;
        }
        let golden = self.golden(Format::Png)?;
        // A damaged golden has no size. The comparison reports it, or replaces it when blessing.
        let new_size = self.session.runner.new_picture_size.unwrap_or(DEFAULT_SIZE);
        let size = golden.picture().map_or(new_size, |picture| picture.size);
        // The earlier declarations may have drawn random numbers. This one must get the same as in `jess render`.
        self.note(reseed(self.lua).map_err(|error| diagnose(self.lua, &error)))?;
        let drawn = self.declare(size, gpu.capabilities())?.draw(self.session, gpu);
        match self.note(drawn)?.contents {
            Contents::Picture(pixels) => {
                let drawn = Drawn { pixels: &pixels, adapter: &Adapter::of(gpu), tolerance: ROUNDING };
                self.note(self.session.goldens.check_output(golden, &drawn, &read_scope(self.lua)))
            }
            Contents::Buffer(..) => self.note(Err(Diagnostic::bug("a technique's output was read as a buffer"))),
        }
    }

    /// The case's golden of this format, if it has one or `--add` asks for one.
    fn golden(&mut self, format: Format) -> Option<Stored> {
        let file = self.note(self.stored(format))?;
        let is_asked_for = self.session.runner.add.contains(&format);
        match file.standing {
            Standing::Marked | Standing::Unmarked => return Some(file),
            Standing::Missing => return is_asked_for.then_some(file),
            Standing::Foreign if is_asked_for => {
                let message = format!("cannot add the golden {}: a file of yours has that name", file.path.display());
                let error = Diagnostic::error(Code::WouldOverwrite, message);
                self.faults.push(error.with_help("rename that file or the case"));
            }
            Standing::Foreign => self.session.goldens.record(Event::Ignored("jess test did not write it"), &file),
        }
        None
    }

    fn stored(&self, format: Format) -> Result<Stored, Diagnostic> {
        self.session.goldens.read(&self.session.path, "", format, &read_scope(self.lua))
    }

    /// Runs the technique's body for a viewport and a device.
    fn declare(&mut self, size: [u32; 2], device: &Capabilities) -> Option<Shot> {
        let mut shot = Shot::new(self.session);
        shot.recipe.size = size;
        let run = evaluate(self.lua, self.value, &shot.request(self.session, device));
        restart(self.lua);
        self.returned.is_technique = run.returned != lua::Returned::Other;
        self.faults.extend(run.diagnostics);
        shot.recipe.source = run.technique?.into();
        Some(shot)
    }

    /// Adds an error to the faults, and passes a success on.
    fn note<T>(&mut self, result: Result<T, impl Into<Diagnostics>>) -> Option<T> {
        result.map_err(|errors| self.faults.extend(errors.into())).ok()
    }
}

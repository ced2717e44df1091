//! Checks the technique or the program that a case returns.

use std::path::PathBuf;

use mlua::{Lua, Value};

use super::Golden;
use super::compare::{ROUNDING, picture};
use super::draw::Shot;
use super::session::Session;
use crate::gpu::Gpu;
use crate::inspect::{Contents, all_modules, wgsl_text};
use crate::load::Loaded;
use crate::lua::binding::diagnose;
use crate::lua::{evaluate, reseed, restart};
use crate::plan::Capabilities;
use crate::source::{Code, Diagnostic, Diagnostics};

/// The size of a new `NAME.png`. One that exists is drawn at its own size.
const NEW_GOLDEN_SIZE: [u32; 2] = [256, 144];

/// Enough for history to be read after it has been overwritten once.
const FRAMES_AGAINST_PLAIN: u32 = 3;

#[derive(Default)]
pub(super) struct Returned {
    pub is_technique: bool,
    /// Why it was built but not drawn.
    pub undrawn: Option<String>,
}

struct Subject<'a> {
    lua: &'a Lua,
    session: &'a Session,
    value: &'a Value,
    faults: &'a mut Diagnostics,
}

impl Returned {
    pub fn check(&mut self, lua: &Lua, session: &Session, value: &Value, faults: &mut Diagnostics) {
        let mut subject = Subject { lua, session, value, faults };
        let Some(loaded) = subject.build() else { return subject.check_for_orphans() };
        self.is_technique = true;
        subject.check_texts(&loaded);
        match session.runner.gpu() {
            Ok(gpu) => subject.check_pictures(&gpu, &loaded),
            Err(error) if session.runner.require_gpu => subject.faults.push(error),
            Err(error) => self.undrawn = Some(error.message),
        }
    }
}

impl Subject<'_> {
    /// At the size that `jess check`, `jess graph` and `jess wgsl` take.
    fn build(&mut self) -> Option<Loaded> {
        let shot = self.declare([1280, 720], &Capabilities::default())?;
        let loaded = self.note(shot.compile(self.session))?;
        self.faults.extend(loaded.warnings().clone());
        Some(loaded)
    }

    /// A case that has lost its `return` would otherwise pass with its goldens unread.
    fn check_for_orphans(&mut self) {
        let goldens = [Golden::Wgsl, Golden::Graph].map(|kind| self.session.path.with_extension(kind.extension()));
        if let Some(golden) = goldens.iter().find(|path| path.exists() && !self.faults.has_errors()) {
            let (golden, case) = (golden.display(), self.session.path.display());
            self.faults.push(Diagnostic::error(
                Code::Golden,
                format!("{golden} is a golden, but {case} returns no technique or program"),
            ));
        }
    }

    fn check_texts(&mut self, loaded: &Loaded) {
        let dump = loaded.compiled().map(|compiled| compiled.graph.to_string()).unwrap_or_default();
        for (kind, text) in [(Golden::Wgsl, wgsl_text(&all_modules(loaded, false))), (Golden::Graph, dump)] {
            if let Some((path, bless)) = self.golden(kind) {
                self.faults.extend(self.session.goldens.check_text(&path, &text, bless).err());
            }
        }
    }

    fn check_pictures(&mut self, gpu: &Gpu, loaded: &Loaded) {
        let Some(shot) = self.declare(Shot::SIZE, gpu.capabilities()) else { return };
        let shot = Shot { frames: FRAMES_AGAINST_PLAIN, ..shot };
        if self.note(shot.draw_and_compare(self.session, gpu)).is_some() {
            self.check_golden_picture(gpu, loaded);
        }
    }

    /// An image that the technique samples is no golden, whatever its name, and must never be blessed over.
    fn check_golden_picture(&mut self, gpu: &Gpu, loaded: &Loaded) -> Option<()> {
        let (path, bless) = self.golden(Golden::Png)?;
        let is_input = |file: PathBuf| {
            loaded.plan().images.iter().any(|image| image.path.canonicalize().is_ok_and(|image| image == file))
        };
        if path.canonicalize().is_ok_and(is_input) {
            return None;
        }
        let size = image::image_dimensions(&path).map_or(NEW_GOLDEN_SIZE, Into::into);
        // The earlier declarations drew random numbers, as none does before that of `jess render`.
        self.note(reseed(self.lua).map_err(|error| diagnose(self.lua, &error).into()))?;
        let drawn = self.declare(size, gpu.capabilities())?.draw(self.session, gpu);
        let Contents::Picture(pixels) = self.note(drawn)?.contents else { return None };
        self.note(self.session.goldens.check_picture(&path, &picture(&pixels), ROUNDING, bless).map_err(Into::into))
    }

    /// A golden's path and whether to write it, if the case has that golden or is to get it.
    fn golden(&self, kind: Golden) -> Option<(PathBuf, bool)> {
        let (runner, path) = (&self.session.runner, self.session.path.with_extension(kind.extension()));
        if path.exists() { Some((path, runner.bless)) } else { runner.add.contains(&kind).then_some((path, true)) }
    }

    fn declare(&mut self, size: [u32; 2], device: &Capabilities) -> Option<Shot> {
        let mut shot = Shot::default();
        shot.recipe.size = size;
        let run = evaluate(self.lua, self.value, &shot.request(&self.session.path, device));
        restart(self.lua);
        self.faults.extend(run.diagnostics);
        shot.recipe.source = run.technique?.into();
        Some(shot)
    }

    fn note<T>(&mut self, result: Result<T, Diagnostics>) -> Option<T> {
        result.map_err(|errors| self.faults.extend(errors)).ok()
    }
}

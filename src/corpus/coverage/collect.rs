//! Gathers one case's coverage from its VM and its draws.

use std::collections::BTreeMap;

use mlua::Lua;

use super::{Coverage, FileCoverage, LineCoverage, real_path};
use crate::corpus::session::Session;
use crate::host::Host;
use crate::inspect::probe::DrawFrame;
use crate::load::Loaded;
use crate::lua::counted_modules;
use crate::source::{Diagnostic, Severity};

/// What a case's draws have reached.
#[derive(Default)]
pub(in crate::corpus) struct Reached {
    /// How many frames have reached each mark, by its number in the case's VM.
    marks: BTreeMap<u32, u64>,
    gaps: Vec<Diagnostic>,
}

impl Reached {
    /// Draws the frames of `loaded` again, if it has marks. A failure is only a gap, since it must not fail the test.
    pub fn add_draw(&mut self, host: &mut Host, loaded: &Loaded, frames: u32, draw: DrawFrame) {
        let as_gap = |error: Diagnostic| Diagnostic {
            severity: Severity::Warning,
            message: format!("cannot count the lines of GPU branches in a draw: {}", error.message),
            ..error
        };
        match host.find_reached(loaded, frames, draw, |mark| *self.marks.entry(mark).or_default() += 1) {
            Ok(warnings) => self.gaps.extend(warnings),
            Err(errors) => self.gaps.extend(errors.into_iter().find(Diagnostic::is_error).map(as_gap)),
        }
    }
}

/// All that a case has covered. It is empty unless its scripts count their lines.
pub(in crate::corpus) fn of_case(lua: &Lua, session: &Session) -> Coverage {
    let (Reached { marks, gaps }, mut coverage) = (session.reached.take(), Coverage::default());
    for module in counted_modules(lua, &marks) {
        let mut lines = BTreeMap::<_, LineCoverage>::new();
        for statement in module.statements {
            let line = lines.entry(statement.line).or_default();
            line.hits = line.hits.max(statement.hits);
            line.is_on_gpu |= statement.is_on_gpu;
        }
        let text = module.file.text.clone().unwrap_or_default();
        coverage.add_file(real_path(&module.path), FileCoverage { text, lines });
    }
    coverage.merge(Coverage { gaps, ..Coverage::default() });
    coverage
}

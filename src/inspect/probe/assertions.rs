//! Finds the first assertion that fails on the GPU.

use super::twins::{DrawFrame, Twinned, Watch, WatchedPass, read_reports, twinned_passes};
use crate::host::{Host, Moment};
use crate::load::Loaded;
use crate::shader::instrument::{AssertionWatch, LINE, Report, line_value};
use crate::shader::{Check, Declaration, ExpressionId, ExpressionKind, Program, Semantic, Stage, Twin};
use crate::source::{Code, Diagnostic, Diagnostics};
use crate::technique::{Pass, PassWork};

/// What came of checking a technique's assertions.
#[derive(Default)]
pub(crate) struct Assertions {
    /// Whether any pass that runs has one.
    pub has_any: bool,
    pub failure: Option<FailedAssertion>,
    /// The assertions that this device cannot check.
    pub warnings: Diagnostics,
}

/// The first failure: by frame, by pass, by stage, by place, and then by the order in which the stage runs.
pub(crate) struct FailedAssertion {
    pass: Pass,
    node: ExpressionId,
    stage: Stage,
    /// A pixel, a thread, or a vertex and its instance or object.
    place: [u32; 3],
    /// Counts from 0.
    pub frame: u32,
}

impl Watch for AssertionWatch {
    const TWIN: Twin = Twin::Asserting;
    const LOST: &'static str = "assertions are not checked";

    fn of(twin: &Program) -> Self {
        Self::new(twin)
    }

    fn size(&self) -> u32 {
        self.elements()
    }

    fn reporting(&self, pass: &Pass, report: &Declaration, watches_vertices: bool) -> Program {
        let is_mesh = matches!(pass.spec.work, PassWork::Mesh(_));
        let instance = if is_mesh { Semantic::ObjectId } else { Semantic::InstanceIndex };
        self.program(&pass.spec.program, report, watches_vertices.then_some(instance))
    }
}

impl Host {
    /// Draws the frames of `loaded` from the start, up to the first in which an assertion fails. If there are any
    /// assertions, it leaves the host with a copy of the technique.
    pub(crate) fn check_assertions(
        &mut self,
        loaded: &Loaded,
        frames: u32,
        draw: DrawFrame,
    ) -> Result<Assertions, Diagnostics> {
        let Some(twinned) = Twinned::new(loaded, self.gpu().capabilities())? else { return Ok(Assertions::default()) };
        twinned.install(self).map_err(unchecked)?;
        let mut failure = None;
        for frame in 0..frames {
            draw(self, frame)?;
            let reports = read_reports(self)?;
            let draw_again = |line| {
                self.set_parameter(LINE, line_value(line))?;
                self.reset_history();
                (0..=frame).try_for_each(|index| draw(self, index))?;
                Ok(read_reports(self)?)
            };
            failure = first_failure(&twinned, reports, draw_again)?.map(|failure| FailedAssertion { frame, ..failure });
            if failure.is_some() {
                break;
            }
        }
        Ok(Assertions { has_any: true, failure, warnings: twinned.warnings })
    }

    /// Whether a pass that runs has an assertion.
    pub(crate) fn has_assertions(&self) -> bool {
        self.loaded().is_some_and(|loaded| twinned_passes(loaded, Twin::Asserting).next().is_some())
    }
}

impl Moment {
    /// Checks the assertions in this one frame.
    pub(crate) fn check_assertions(&self) -> Result<Assertions, Diagnostics> {
        let Some(twinned) = Twinned::new(&self.loaded, self.gpu.capabilities())? else {
            return Ok(Assertions::default());
        };
        let draw = |line| self.reports(&twinned.technique, &twinned.buffers(), None, Some((LINE, line_value(line))));
        let failure = first_failure(&twinned, draw([0, 0]).map_err(unchecked)?, draw)?;
        Ok(Assertions { has_any: true, failure, warnings: twinned.warnings })
    }
}

/// Says of each error that it comes from the copy with the assertions, since the technique itself is sound.
fn unchecked(errors: Diagnostics) -> Diagnostics {
    let explain =
        |error: Diagnostic| Diagnostic { message: format!("cannot check the assertions: {}", error.message), ..error };
    errors.into_iter().filter(Diagnostic::is_error).map(explain).collect()
}

/// Reads the reports on a frame that was drawn with the line at 0,0. `draw_again` gives those for another line.
fn first_failure(
    twinned: &Twinned<AssertionWatch>,
    mut reports: Vec<Vec<u8>>,
    mut draw_again: impl FnMut([u32; 2]) -> Result<Vec<Vec<u8>>, Diagnostics>,
) -> Result<Option<FailedAssertion>, Diagnostics> {
    for (position, WatchedPass { pass, watch, .. }) in twinned.passes.iter().enumerate() {
        let last = if pass.spec.program.has_stage(Stage::Compute) { Stage::Compute } else { Stage::Fragment };
        for stage in [Stage::Vertex, last] {
            let (mut place, mut culprit) = ([0; 3], None);
            for axis in [2, 1, 0] {
                // A program whose threads race may not fail in the same place twice. What is known by then stands.
                let Some((least, node)) = watch.least(&Report(&reports[position]), stage, axis) else { break };
                (place[axis], culprit) = (least, Some(node));
                if axis > 0 && least > 0 {
                    reports = draw_again([place[1], place[2]])?;
                }
            }
            if let Some(node) = culprit {
                return Ok(Some(FailedAssertion { pass: pass.clone(), node, stage, place, frame: 0 }));
            }
        }
    }
    Ok(None)
}

impl FailedAssertion {
    /// The error. `when` follows the place, as in " of frame 2".
    pub fn diagnostic(&self, when: &str) -> Diagnostic {
        let (Pass { name, spec, .. }, [x, y, z]) = (&self.pass, self.place);
        let place = match (self.stage, spec.work) {
            (Stage::Vertex, PassWork::Mesh(_)) => format!("vertex {x} of object {y}"),
            (Stage::Vertex, PassWork::Draw { instances: 1, .. }) => format!("vertex {x}"),
            (Stage::Vertex, _) => format!("vertex {x} of instance {y}"),
            (Stage::Fragment, _) => format!("pixel {x},{y}"),
            (Stage::Compute, _) => format!("thread {x},{y},{z}"),
        };
        let said = match &spec.program[self.node].kind {
            ExpressionKind::Check(Check::Assert(Some(message))) => format!(": {message}"),
            _ => String::new(),
        };
        let message = format!("assertion failed in pass \"{name}\", first at {place}{when}{said}");
        Diagnostic::error(Code::Assertion, message).at(spec.program.origin(self.node).cloned())
    }

    /// The pass and the pixel to probe for the values behind it, if it is in a fragment stage.
    pub fn pixel(&self) -> Option<(&str, [u32; 2])> {
        (self.stage == Stage::Fragment).then_some((&self.pass.name, [self.place[0], self.place[1]]))
    }
}

//! Finds where a frame's first NaN or infinity is made.

use std::sync::Arc;

use super::{add_report, running_passes};
use crate::host::Moment;
use crate::render::TargetFormat;
use crate::shader::instrument::{Cause, FiniteWatch, Report};
use crate::shader::{DeclarationKind, ExpressionId, Program, Stage};
use crate::source::{Code, Diagnostic, Diagnostics};
use crate::technique::{Pass, PassSpec, Technique};

/// The largest half float.
const HALF_LIMIT: f32 = 65504.0;

#[derive(Clone, Debug)]
pub(crate) struct NonFinite {
    pub pass: String,
    /// The first pixel at which the value is made. For a compute pass, it is the first thread.
    pub pixel: [u32; 2],
    pub diagnostic: Diagnostic,
}

impl Moment {
    /// The first pass that outputs a NaN or infinity, and the expression that it came from. If no
    /// pass outputs one, it is the first pass that makes one on the way to a finite output.
    pub(crate) fn find_nan(&self) -> Result<Option<NonFinite>, Diagnostics> {
        let (original, mut passes) = running_passes(&self.loaded)?;
        passes.retain(|pass| [Stage::Fragment, Stage::Compute].iter().any(|&stage| pass.spec.program.has_stage(stage)));
        let mut technique = original.clone();
        let (mut buffers, mut watches) = (Vec::new(), Vec::new());
        for Pass { name, spec } in &passes {
            let buffer =
                add_report(&mut technique, &format!("marks {}", buffers.len()), FiniteWatch::elements(&spec.program))?;
            let (program, watch) =
                FiniteWatch::new(&spec.program, &technique.declaration(buffer), &limits(original, spec));
            technique.set_program(name.as_str().into(), Arc::new(program));
            buffers.push(buffer);
            watches.push(watch);
        }
        let reports = self.reports(&technique, &buffers, None, None)?;
        let culprits =
            passes.iter().zip(watches).zip(&reports).filter_map(|((&pass, watch), report)| {
                Some((pass, watch.culprit(&pass.spec.program, &Report(report))?))
            });
        // Of equal keys, `min_by_key` takes the first, so this keeps the order of the passes.
        let first = culprits.min_by_key(|(_, (cause, ..))| *cause == Cause::Absorbed);
        Ok(first.map(|(Pass { name: pass, spec }, (cause, node, pixel))| NonFinite {
            pass: pass.into(),
            pixel,
            diagnostic: explain(pass, spec, cause, node, pixel),
        }))
    }
}

/// For each colour target of a pass, the largest value that it can hold, if a finite output can pass that.
fn limits(technique: &Technique, spec: &PassSpec) -> Vec<Option<f32>> {
    use TargetFormat::{R16Float, Rg11b10Ufloat, Rg16Float, Rgba16Float};
    let limit = |format| matches!(format, R16Float | Rg16Float | Rgba16Float | Rg11b10Ufloat).then_some(HALF_LIMIT);
    spec.colors.iter().map(|color| limit(technique.description(color.target)?.format)).collect()
}

fn explain(pass: &str, spec: &PassSpec, cause: Cause, node: ExpressionId, [x, y]: [u32; 2]) -> Diagnostic {
    let program: &Program = &spec.program;
    let name = program[node].kind.name();
    let fault = match (cause, program.declared(node)) {
        (Cause::Computed, _) => format!("`{name}` makes a NaN or infinity from finite inputs"),
        (Cause::Absorbed, _) => {
            format!("`{name}` makes a NaN or infinity from finite inputs, though no output gets it")
        }
        (Cause::Overflow, _) => {
            format!("this output is past {HALF_LIMIT}, which its half-float target may store as infinity")
        }
        (Cause::Read, Some(varying)) if matches!(varying.kind, DeclarationKind::Varying(_)) => {
            format!("varying \"{}\" comes from the vertex stage as a NaN or infinity", varying.name)
        }
        (Cause::Read, _) => "this reads a NaN or infinity that no pass made in this frame".into(),
    };
    let is_compute = program.has_stage(Stage::Compute);
    let place = if is_compute { "thread" } else { "pixel" };
    let origin = program.origin(node).or_else(|| program.declared(node)?.origin.as_ref()).or(spec.origin.as_ref());
    let diagnostic =
        Diagnostic::error(Code::NotFinite, format!("in pass \"{pass}\", {fault}, first at {place} {x},{y}"))
            .at(origin.cloned());
    match cause {
        Cause::Read if program.declared(node).is_none() => {
            diagnostic.with_help("if it comes from an earlier frame, reset the history and search again")
        }
        _ if is_compute => diagnostic,
        _ => diagnostic.with_help(format!("probe pixel {x},{y} of that pass to see the values around it")),
    }
}

//! Asks the GPU why a pixel has its value, by running a copy of the frame in which a pass's program
//! also reports what it computes. The picture, its history and its counters stay as they are.

mod assertions;
mod finite;
mod listing;
mod twins;

use std::sync::Arc;

pub(crate) use assertions::{Assertions, FailedAssertion};
pub(crate) use finite::NonFinite;
pub(crate) use listing::{Fate, Line, Probe, Reading};
pub(crate) use twins::DrawFrame;

use crate::gpu::{Pixels, Renderer};
use crate::host::{Frame, Host, Moment};
use crate::load::Loaded;
use crate::plan::ResourcePart;
use crate::render::{BufferCount, ClearValue, LoadOp, TargetDescription, TargetFormat};
use crate::shader::instrument::{self, Report, ValueWatch};
use crate::shader::{
    Constant, Declaration, DeclarationKind, Expression, ExpressionId, ExpressionKind, Program, Stage, TextureArgument,
    TextureOperation, Twin, Type,
};
use crate::source::{Code, Diagnostic, Diagnostics, find_by_tail};
use crate::technique::{
    Attachment, BufferSpec, Capture, Handle, Over, Pass, PassSpec, PassWork, TargetSpec, Technique,
};

/// The start of the name of each pass and resource that the probe adds to a technique.
const PREFIX: &str = "(probe) ";

/// The most fragments at one pixel whose values are kept.
const MOST_FRAGMENTS: u32 = 1024;
/// The most buffer elements that the values of those fragments may take together.
const MOST_ELEMENTS: u32 = 1 << 20;

/// What to look at.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Query {
    /// A pass with a fragment stage, by its name or the tail of that.
    pub pass: String,
    /// The iteration of loops to show, from 0. Without one, it is the last that ran.
    pub iteration: Option<u32>,
}

/// A pass that has a fragment stage.
pub(crate) struct ProbeablePass {
    pub name: String,
    /// The width and height of its target.
    pub size: [u32; 2],
}

impl Host {
    /// The technique, if it is one that can be probed.
    pub(crate) fn probed(&self) -> Result<&Loaded, Diagnostic> {
        let loaded = self.loaded().ok_or_else(|| Diagnostic::error(Code::Capture, "there is no technique to probe"))?;
        running_passes(loaded).map(|_| loaded)
    }

    /// The passes that can be probed, in order.
    pub(crate) fn probe_passes(&self, viewport: [u32; 2]) -> Result<Vec<ProbeablePass>, Diagnostic> {
        probeable_passes(self.probed()?, viewport)
    }

    /// [`Moment::probe`] of the next frame, on this thread.
    pub(crate) fn probe(&self, frame: &Frame<'static>, query: &Query, pixel: [u32; 2]) -> Result<Probe, Diagnostics> {
        self.moment(frame)?.probe(query, pixel)
    }

    /// [`Moment::find_nan`] in the next frame, on this thread.
    pub(crate) fn find_nan(&self, frame: &Frame<'static>) -> Result<Option<NonFinite>, Diagnostics> {
        self.moment(frame)?.find_nan()
    }
}

impl Moment {
    /// Every value that went into one pixel of a pass's target.
    pub(crate) fn probe(&self, query: &Query, pixel: [u32; 2]) -> Result<Probe, Diagnostics> {
        let (mut technique, pass, [width, height]) = self.subject(query)?;
        if pixel[0] >= width || pixel[1] >= height {
            let [x, y] = pixel;
            return Err(Diagnostic::error(
                Code::Capture,
                format!("pixel {x},{y} is outside the {width}x{height} target of pass \"{pass}\""),
            )
            .into());
        }
        let source = spec(&mut technique, &pass).program.clone();
        let watch = ValueWatch::new(&source);
        let kept = (MOST_ELEMENTS / watch.elements(1)).clamp(1, MOST_FRAGMENTS);
        let buffer = add_report(&mut technique, "values", watch.elements(kept))?;
        let program = watch.program(&source, &technique.declaration(buffer), pixel, query.iteration);
        // Each fragment at the pixel outputs its own number, from 1. The one that is left in the target won.
        let numbers = add_output(&mut technique, &pass, program, |_| TargetFormat::R16Float)?;
        let winner = add_reader(&mut technique, numbers, pixel)?;

        let reports = self.reports(&technique, &[buffer, winner], Some(&pass), None)?;
        let report = Report(&reports[0]);
        let winner = Constant::read_from(Type::UINT, &reports[1]).bits()[0];
        let records: Vec<_> =
            (0..watch.fragments(&report).min(kept)).map(|fragment| watch.record(&report, fragment)).collect();
        let (fate, record) = match winner.checked_sub(1) {
            // A winner that came after the kept fragments has no record, so the last that was kept is shown.
            Some(winner) => (Fate::Drawn, records.get(winner as usize).or(records.last())),
            None if records.is_empty() => (Fate::NotCovered, None),
            None => records
                .iter()
                .find(|record| record.outputs.is_some())
                .map_or((Fate::Discarded, records.last()), |record| (Fate::Hidden, Some(record))),
        };
        Ok(Probe::new(pass, pixel, fate, &source, record))
    }

    /// Draws one expression's value over the pass's whole target. Its id comes from a result of [`Moment::probe`].
    pub(crate) fn probe_picture(&self, query: &Query, expression: ExpressionId) -> Result<Pixels, Diagnostics> {
        let (mut technique, pass, _) = self.subject(query)?;
        let program = instrument::picture(&spec(&mut technique, &pass).program, expression, query.iteration);
        let format = |samples| if samples == 1 { TargetFormat::Rgba32Float } else { TargetFormat::Rgba16Float };
        let picture = add_output(&mut technique, &pass, program, format)?;
        let mut pictures = self.read_after(&technique, &[picture], Some(&pass), None, Renderer::read)?;
        Ok(pictures.pop().ok_or_else(not_captured)?)
    }

    /// A copy of the technique to change, with the full name and the size of the pass to probe.
    fn subject(&self, query: &Query) -> Result<(Technique, String, [u32; 2]), Diagnostic> {
        let original = running_passes(&self.loaded)?.0;
        let (mut names, sizes): (Vec<_>, Vec<_>) =
            probeable_passes(&self.loaded, self.frame.size)?.into_iter().map(|pass| (pass.name, pass.size)).unzip();
        let help = format!("the passes that run a fragment stage are {}", names.join(", "));
        let found = find_by_tail("pass to probe", &query.pass, &names)
            .map_err(|message| Diagnostic::error(Code::UnknownName, message).with_help(help))?;
        let (mut technique, name) = (original.clone(), names.swap_remove(found));
        // The twin has the values that only assertions read.
        if let Some(program) = original.find_pass(&name.as_str().into()).map(|pass| original.program_of(pass)) {
            technique.set_program(name.as_str().into(), program.twin(Twin::Asserting).unwrap_or(program).clone());
        }
        Ok((technique, name, sizes[found]))
    }

    /// Draws the frame with a changed technique, and then reads some of its resources. The pass named `probed` runs
    /// even if it is a `once` pass that is done. `setting` is for a parameter that the change has added.
    fn read_after<T>(
        &self,
        technique: &Technique,
        resources: &[Handle],
        probed: Option<&str>,
        setting: Option<(&str, Constant)>,
        read: impl Fn(&Renderer, ResourcePart) -> Result<T, Diagnostic>,
    ) -> Result<Vec<T>, Diagnostics> {
        let captures = resources.iter().map(|&resource| Capture::new(&technique.resource(resource).name)).collect();
        let loaded = self.load_plain(technique, captures)?;
        self.with_renderer(&loaded, loaded.plan().clone(), probed, |renderer| {
            if let Some((name, value)) = setting {
                renderer.set_parameters(&self.parameters.clone().into_iter().chain([(name.into(), value)]).collect());
            }
            renderer.render(&self.frame)?;
            Ok(loaded.plan().captures.iter().map(|&capture| read(renderer, capture)).collect::<Result<_, _>>()?)
        })
    }

    /// [`Moment::read_after`] for buffers.
    fn reports(
        &self,
        technique: &Technique,
        buffers: &[Handle],
        probed: Option<&str>,
        setting: Option<(&str, Constant)>,
    ) -> Result<Vec<Vec<u8>>, Diagnostics> {
        self.read_after(technique, buffers, probed, setting, |renderer, capture| {
            self.gpu.read_buffer(renderer.buffer(capture.resource).ok_or_else(not_captured)?, ..)
        })
    }
}

/// The technique, and its passes that run, in order.
fn running_passes(loaded: &Loaded) -> Result<(&Technique, Vec<&Pass>), Diagnostic> {
    let built = || {
        Diagnostic::error(
            Code::NeedsScript,
            "a built file holds no expressions: probe the script that it was built from",
        )
    };
    let (technique, compiled) = loaded.technique().zip(loaded.compiled()).ok_or_else(built)?;
    let running = compiled.passes.iter().filter(|pass| !pass.culled);
    let passes = running.filter_map(|pass| technique.find_pass(&pass.name.as_str().into()));
    Ok((technique, passes.collect()))
}

fn probeable_passes(loaded: &Loaded, viewport: [u32; 2]) -> Result<Vec<ProbeablePass>, Diagnostic> {
    let (technique, passes) = running_passes(loaded)?;
    let probeable = |Pass { name, spec }: &Pass| {
        let [width, height, _] = drawn_to(technique, spec)?.extent(viewport, 0);
        let pass = ProbeablePass { name: name.to_owned(), size: [width, height] };
        spec.program.has_stage(Stage::Fragment).then_some(pass)
    };
    Ok(passes.into_iter().filter_map(probeable).collect())
}

fn not_captured() -> Diagnostic {
    Diagnostic::bug("the probe's results were not kept")
}

fn spec<'a>(technique: &'a mut Technique, pass: &str) -> &'a mut PassSpec {
    technique.pass_mut(pass).expect("the name came from this technique")
}

/// The description of a pass's first attachment, or of the area that a pass with none draws over.
fn drawn_to(technique: &Technique, spec: &PassSpec) -> Option<TargetDescription> {
    let first = spec.colors.first().or(spec.depth.as_ref());
    first.map_or(Some(spec.area), |attached| technique.description(attached.target))
}

/// Adds a buffer for an instrumented program to write its findings to.
fn add_report(technique: &mut Technique, name: &str, elements: u32) -> Result<Handle, Diagnostic> {
    technique.add_buffer(
        &format!("{PREFIX}{name}"),
        BufferSpec::new(instrument::element(), BufferCount::Fixed(elements)),
        None,
    )
}

/// Gives a pass a program with one more output, and a target for that. The depth test then picks
/// the fragment that the picture shows.
fn add_output(
    technique: &mut Technique,
    pass: &str,
    program: Program,
    format: fn(u32) -> TargetFormat,
) -> Result<Handle, Diagnostic> {
    let declared = spec(technique, pass).clone();
    let like = drawn_to(technique, &declared).ok_or_else(|| Diagnostic::bug("the probed pass has no target"))?;
    let description =
        TargetDescription { samples: like.samples, ..TargetDescription::new(format(like.samples), like.size) };
    let target = technique.add_target(&format!("{PREFIX}output"), TargetSpec::new(description), None)?;
    let load = Some(LoadOp::Clear(ClearValue::Color([0.0; 4])));
    spec(technique, pass).colors.push(Attachment { load, ..Attachment::new(target) });
    technique.set_program(pass.into(), Arc::new(program));
    Ok(target)
}

/// Adds a pass that copies one pixel of a target into a new buffer, as a UInt. It reads sample 0 of a
/// multisampled target, since resolving that would blend the fragments' numbers.
fn add_reader(technique: &mut Technique, target: Handle, pixel: [u32; 2]) -> Result<Handle, Diagnostic> {
    let buffer = add_report(technique, "fragment", 1)?;
    let multisampled = technique.description(target).is_some_and(|description| description.samples > 1);
    let mut texture: Declaration = technique.declaration(target);
    if let DeclarationKind::Texture { ty, .. } = &mut texture.kind {
        ty.multisampled = multisampled;
    }
    let mut program = Program::new();
    let [texture, report, at] = [texture, technique.declaration(buffer), instrument::pixel_parameter(pixel)]
        .map(|declaration| program.declare(declaration))
        .map(|id| program.push(id));
    let zero = program.push(Expression::literal(0u32));
    program.begin_stage(None);
    let texel = program.push(Expression::texture(
        TextureOperation::Load,
        [texture, at],
        multisampled.then_some((TextureArgument::Sample, zero)),
    ));
    let number = program.push(Expression::swizzle(texel, "x"));
    let number = program.push(Expression::construct(Type::UINT, [number]));
    program.push(Expression::new(ExpressionKind::Store(0), [report, zero, number]));
    program.set_compute([1; 3]);
    technique
        .add_pass(&format!("{PREFIX}read"), PassSpec::new(PassWork::Compute(Over::Threads([1; 3])), program, None))?;
    Ok(buffer)
}

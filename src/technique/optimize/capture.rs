//! Copies what the host wants to see into memory that outlasts the frame.

use std::sync::Arc;

use crate::plan::{Capabilities, ImageSource, ResourceKind};
use crate::render::{ClearValue, Residency, StoreOp, TargetDescription, TargetFormat, TargetSize};
use crate::source::{Code, Diagnostic, Diagnostics, find_by_tail};
use crate::technique::declare::OUTPUT;
use crate::technique::frame::{Frame, Location, Memory, Source, Step};
use crate::technique::resolve::{self, STAND_IN};
use crate::technique::view::check_part;
use crate::technique::{Capture, Declared, Technique, programs};

/// Adds a kept step for each capture, and returns where they put them.
pub(super) fn add(
    technique: &Technique,
    frame: &mut Frame,
    captures: &[Capture],
    capabilities: &Capabilities,
) -> Result<Vec<Location>, Diagnostics> {
    if captures.is_empty() {
        return Ok(Vec::new());
    }
    let mut errors = Diagnostics::default();
    let sources: Vec<_> = captures
        .iter()
        .filter_map(|capture| find(technique, frame, capture).map_err(|error| errors.push(error)).ok())
        .collect();
    let (places, steps): (Vec<_>, Vec<_>) =
        sources.into_iter().enumerate().map(|(number, source)| keep(frame, number, source)).unzip();
    frame.steps.splice(..0, steps.into_iter().flatten());
    resolve::resolve_samples(frame, capabilities);
    resolve::persist(frame, &mut errors);
    programs::finish_all(frame, false, capabilities, &mut errors);
    if errors.is_empty() { Ok(places) } else { Err(errors) }
}

fn find(technique: &Technique, frame: &Frame, capture: &Capture) -> Result<Source, Diagnostic> {
    // History is listed in dumps under this name, so it can be asked for by it.
    let (name, previous) = capture
        .resource
        .strip_suffix(":previous()")
        .map_or((&*capture.resource, capture.previous), |name| (name, true));
    let images = technique.resources.iter().filter(|resource| matches!(resource.kind, Declared::Image { .. }));
    let names: Vec<_> =
        frame.memories.iter().map(|memory| &memory.name).chain(images.clone().map(|image| &image.name)).collect();
    let mut memory = find_by_tail("target, buffer or image", name, &names)
        .map_err(|message| Diagnostic::error(Code::UnknownName, message))?;
    if let Some(image) = memory.checked_sub(frame.memories.len()).and_then(|image| images.clone().nth(image))
        && let Declared::Image { path, srgb } = image.kind.clone()
    {
        return Ok(Source::Image(Arc::new(ImageSource {
            name: image.name.clone(),
            path,
            srgb,
            origin: image.origin.clone(),
        })));
    }
    if memory == OUTPUT && (previous || capture.after.is_some()) {
        memory = frame.memories.iter().position(|memory| memory.name == STAND_IN).unwrap_or(OUTPUT);
    }
    let (known, writers) = (&frame.memories[memory], frame.writers().swap_remove(memory));
    let part = match known.target() {
        Some(target) => check_part(&known.name, target, capture.part).map(|()| capture.part.one_image())?,
        None => Default::default(),
    };
    let writes_part =
        |&&writer: &&usize| frame.steps[writer].writes().any(|(written, at)| written == memory && at.overlaps(part));
    if known.residency == Residency::Transient && !writers.iter().any(|writer| writes_part(&writer)) {
        let label = frame.label(&Location { part: capture.part, ..Location::whole(memory) });
        return Err(Diagnostic::error(
            Code::Capture,
            format!("no pass writes \"{label}\", so there is nothing to capture"),
        )
        .at(known.origin.clone()));
    }
    let writers: Vec<_> = writers.iter().map(|&writer| &frame.steps[writer].name).collect();
    let writer = |after: &String| {
        find_by_tail(&format!("pass that writes \"{}\"", known.name), after, &writers)
            .map(|found| writers[found].clone())
    };
    let after = capture
        .after
        .as_ref()
        .filter(|_| !previous)
        .map(writer)
        .transpose()
        .map_err(|message| Diagnostic::error(Code::Capture, message))?;
    Ok(Source::Memory(Location { memory, part, after, previous }))
}

/// Where a capture ends up, and the step that puts it there.
fn keep(frame: &mut Frame, number: usize, source: Source) -> (Location, Option<Step>) {
    let (label, kind) = match &source {
        Source::Memory(at) if at.memory == OUTPUT && at.after.is_none() && !at.previous => {
            return (Location::whole(OUTPUT), None);
        }
        Source::Memory(at) => (&frame.memories[at.memory].name, frame.memories[at.memory].kind.clone()),
        Source::Image(image) => (&image.name, stretched_image()),
        Source::Solid(_) | Source::Checker => (&frame.name, stretched_image()),
    };
    let name = format!("{label}:capture({number})");
    let mut memory = Memory { residency: Residency::Persistent, ..Memory::generated(name.clone(), kind, None) };
    memory.target_mut().into_iter().for_each(|target| target.samples = 1);
    let kept = frame.add_memory(memory);
    let (part, step) = match source {
        Source::Memory(at) => {
            let attachments = frame.steps.iter_mut().flat_map(|step| step.colors.iter_mut().chain(&mut step.depth));
            attachments
                .filter(|attached| attached.at.memory == at.memory)
                .for_each(|attached| attached.store = StoreOp::Store);
            (at.part, resolve::copy_step(name, at, kept, None))
        }
        image => (Default::default(), resolve::presenting_step(name, image, kept, None)),
    };
    (Location { part, ..Location::whole(kept) }, Some(Step { keep: true, ..step }))
}

/// An image's size is not known here, so it is captured at the viewport's.
fn stretched_image() -> ResourceKind {
    let description = TargetDescription::new(TargetFormat::Rgba16Float, TargetSize::Viewport(1.0));
    ResourceKind::Target { description, clear: ClearValue::default_for(description.format) }
}

//! Copies what the host wants to see into memory that outlasts the frame.

use std::sync::Arc;

use crate::plan::scene::SceneTable;
use crate::plan::{Capabilities, ImageSource, ResourceKind};
use crate::render::{Residency, StoreOp, TargetDescription, TargetFormat, TargetSize};
use crate::source::{Code, Diagnostic, Diagnostics, find_by_tail};
use crate::technique::declare::view::check_part;
use crate::technique::declare::{Declared, OUTPUT, Technique};
use crate::technique::resolve::STAND_IN;
use crate::technique::resolved::{Location, ResolvedPass, ResolvedResource, ResolvedTechnique, SlotSource};
use crate::technique::{Capture, programs, resolve};

/// Adds a kept pass for each capture, and returns where they put them.
pub(super) fn add(
    technique: &Technique,
    resolved: &mut ResolvedTechnique,
    captures: &[Capture],
    capabilities: &Capabilities,
) -> Result<Vec<Location>, Diagnostics> {
    if captures.is_empty() {
        return Ok(Vec::new());
    }
    captures.iter().for_each(|capture| add_unread_table(resolved, &capture.resource));
    let mut errors = Diagnostics::default();
    let sources: Vec<_> = captures
        .iter()
        .filter_map(|capture| {
            find(technique, resolved, capture)
                .map_err(|error| errors.push(Diagnostic { code: Code::Capture, ..error }))
                .ok()
        })
        .collect();
    let (places, passes): (Vec<_>, Vec<_>) =
        sources.into_iter().enumerate().map(|(number, source)| keep(resolved, number, source)).unzip();
    resolved.passes.splice(..0, passes.into_iter().flatten());
    resolve::resolve_samples(resolved, capabilities);
    resolve::persist(resolved, &mut errors);
    programs::finish_all(resolved, false, capabilities, &programs::Earlier::default(), &mut errors);
    if errors.is_empty() { Ok(places) } else { Err(errors) }
}

/// Adds the scene's table of this name if no program reads it, so that it can be looked at under any technique.
fn add_unread_table(resolved: &mut ResolvedTechnique, name: &str) {
    let is_new = |_: &SceneTable| resolved.resources.iter().all(|resource| resource.name != name);
    if let Some(table) = SceneTable::from_name(name).filter(is_new) {
        let resource = ResolvedResource::generated(table.name(), table.kind(), None);
        resolved.add_resource(ResolvedResource { residency: Residency::Scene, ..resource });
    }
}

fn find(technique: &Technique, resolved: &ResolvedTechnique, capture: &Capture) -> Result<SlotSource, Diagnostic> {
    // Dumps list history as `name:previous()`, so a capture can use that name too.
    let (name, previous) = capture
        .resource
        .strip_suffix(":previous()")
        .map_or((&*capture.resource, capture.previous), |name| (name, true));
    let images = technique.resources.iter().filter(|resource| matches!(resource.kind, Declared::Image { .. }));
    let names: Vec<_> = resolved
        .resources
        .iter()
        .map(|resource| &resource.name)
        .chain(images.clone().map(|image| &image.name))
        .collect();
    let mut resource = find_by_tail("target, buffer or image", name, &names)
        .map_err(|message| Diagnostic::error(Code::UnknownName, message))?;
    if let Some(image) = resource.checked_sub(resolved.resources.len()).and_then(|image| images.clone().nth(image))
        && let Declared::Image { path, srgb } = image.kind.clone()
    {
        return Ok(SlotSource::Image(Arc::new(ImageSource {
            name: image.name.clone(),
            path,
            srgb,
            origin: image.origin.clone(),
        })));
    }
    if resource == OUTPUT && (previous || capture.after.is_some()) {
        resource = resolved.resources.iter().position(|resource| resource.name == STAND_IN).unwrap_or(OUTPUT);
    }
    let (known, writers) = (&resolved.resources[resource], resolved.writers().swap_remove(resource));
    if known.residency == Residency::Scene {
        return find_table(known, Location { part: capture.part, previous, after: capture.after.clone(), resource });
    }
    let part = match known.target() {
        Some(target) => check_part(&known.name, target, capture.part).map(|()| capture.part.one_image())?,
        None => Default::default(),
    };
    let writes_part = |&&writer: &&usize| {
        resolved.passes[writer].writes().any(|(written, at)| written == resource && at.overlaps(part))
    };
    if known.residency == Residency::Transient && !writers.iter().any(|writer| writes_part(&writer)) {
        let label = resolved.label(&Location { part: capture.part, ..Location::whole(resource) });
        return Err(Diagnostic::error(
            Code::Capture,
            format!("no pass writes \"{label}\", so there is nothing to capture"),
        )
        .at(known.origin.clone()));
    }
    let writers: Vec<_> = writers.iter().map(|&writer| &resolved.passes[writer].name).collect();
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
    Ok(SlotSource::Resource(Location { resource, part, after, previous }))
}

/// Only the renderer knows how many layers and mips a table has, so those are checked when the capture is read.
fn find_table(table: &ResolvedResource, at: Location) -> Result<SlotSource, Diagnostic> {
    if at.previous || at.after.is_some() {
        let message = format!("no pass writes \"{}\", so it has no earlier version to capture", table.name);
        return Err(Diagnostic::error(Code::Capture, message));
    }
    let part = if table.target().is_some() { at.part.one_image() } else { Default::default() };
    Ok(SlotSource::Resource(Location { part, ..at }))
}

/// Where a capture ends up, and the pass that puts it there.
fn keep(resolved: &mut ResolvedTechnique, number: usize, source: SlotSource) -> (Location, Option<ResolvedPass>) {
    let (label, kind) = match &source {
        SlotSource::Resource(at) if at.resource == OUTPUT && at.after.is_none() && !at.previous => {
            return (Location::whole(OUTPUT), None);
        }
        // A table of the scene outlasts the frame as it is.
        SlotSource::Resource(at) if resolved.resources[at.resource].residency == Residency::Scene => {
            return (at.clone(), None);
        }
        SlotSource::Resource(at) => {
            (&resolved.resources[at.resource].name, resolved.resources[at.resource].kind.clone())
        }
        SlotSource::Image(image) => (&image.name, stretched_image()),
        SlotSource::Solid(_) | SlotSource::Checker => (&resolved.name, stretched_image()),
    };
    let name = format!("{label}:capture({number})");
    let mut resource =
        ResolvedResource { residency: Residency::Persistent, ..ResolvedResource::generated(name.clone(), kind, None) };
    resource.target_mut().into_iter().for_each(|target| target.samples = 1);
    let kept = resolved.add_resource(resource);
    let (part, pass) = match source {
        SlotSource::Resource(at) => {
            let attachments = resolved.passes.iter_mut().flat_map(|pass| pass.colors.iter_mut().chain(&mut pass.depth));
            attachments
                .filter(|attached| attached.target.resource == at.resource)
                .for_each(|attached| attached.store = StoreOp::Store);
            (at.part, resolve::copy_pass(name, at, kept, None))
        }
        image => (Default::default(), resolve::presenting_pass(name, image, kept, None)),
    };
    (Location { part, ..Location::whole(kept) }, Some(ResolvedPass { keep: true, ..pass }))
}

/// An image's size is not known here, so it is captured at the viewport's.
fn stretched_image() -> ResourceKind {
    let description = TargetDescription::new(TargetFormat::Rgba16Float, TargetSize::Viewport(1.0));
    ResourceKind::blank_target(description)
}

//! Tells an author which of their passes were culled, and why.

use std::collections::HashMap;

use super::Replaced;
use super::ancestry::Ancestry;
use crate::render::{LoadOp, Pass, RenderGraph, Write};
use crate::source::{Code, Diagnostic, Diagnostics};
use crate::technique::resolved::ResolvedTechnique;
use crate::technique::schedule::Schedule;

/// A warning for each of the author's culled passes. Those that an intercept displaced share one.
pub(in crate::technique) fn culling_warnings(
    resolved: &ResolvedTechnique,
    schedule: &Schedule,
    replaced: &[Replaced],
) -> Diagnostics {
    let mut culled = schedule.compiled.culled().to_vec();
    culled.retain(|pass| !resolved.passes[pass.index()].generated && !only_ends_chain(resolved, pass.index()));
    if culled.is_empty() {
        return Diagnostics::default();
    }
    let (graph, ancestry, mut warnings) = (schedule.compiled.graph(), Ancestry::new(resolved), Diagnostics::default());
    for Replaced { name, target, origin, .. } in replaced.iter().rev() {
        let feeds_target = ancestry.of(resolved, target);
        let displaced = culled.extract_if(.., |pass| feeds_target[pass.index()]);
        let passes = match &displaced.map(|pass| format!("\"{}\"", graph[pass].name)).collect::<Vec<_>>()[..] {
            [] => continue,
            [name] => format!("pass {name} is"),
            names => format!("passes {} are", names.join(", ")),
        };
        let message = format!("{passes} culled: nothing uses \"{name}\" once it is intercepted");
        warnings.push(Diagnostic::warning(Code::Unused, message).at(origin.clone()));
    }
    let replacers = replacers(graph);
    warnings.extend(culled.into_iter().map(|pass| warning(graph, &graph[pass], replacers[pass.index()])));
    warnings
}

/// Whether a pass writes only smaller mips of full chains. Its author did not choose how many of those there are.
fn only_ends_chain(resolved: &ResolvedTechnique, pass: usize) -> bool {
    resolved.passes[pass].writes().all(|(resource, part)| {
        part.mip > Some(0) && resolved.resources[resource].target().is_some_and(|target| target.full_mips)
    })
}

fn warning(graph: &RenderGraph, pass: &Pass, replacer: Option<(&Pass, &Write)>) -> Diagnostic {
    let warn = |reason: &str| {
        Diagnostic::warning(Code::Unused, format!("pass \"{}\" is culled: {reason}", pass.name)).at(pass.origin.clone())
    };
    let Some((later, write)) = replacer else {
        let help = "read what it writes in a pass that reaches the output, or give it keep = true";
        return warn("nothing uses what it writes").with_help(help);
    };
    let target = Some(&*graph[write.resource].name).filter(|&name| name != super::STAND_IN).unwrap_or("output");
    let reason = format!("\"{}\" replaces what it writes to \"{target}\"", later.name);
    let help = format!("to draw on top, give \"{}\" a blend; or give each pass a target of its own", later.name);
    warn(&reason).with_related(later.origin.clone(), "replaced here").with_help(help)
}

/// For each pass, the next one to write the same image, if that does not load it.
fn replacers(graph: &RenderGraph) -> Vec<Option<(&Pass, &Write)>> {
    let (mut replacers, mut last_writers) = (vec![None; graph.passes().len()], HashMap::new());
    for (id, pass) in graph.passes() {
        for write in &pass.writes {
            let earlier = last_writers.insert((write.resource, write.part.one_image()), id);
            if let Some(earlier) = earlier.filter(|_| write.load != LoadOp::Load) {
                replacers[earlier.index()].get_or_insert((pass, write));
            }
        }
    }
    replacers
}

//! Finds the passes whose work the host can see.

use super::versions::Versions;
use super::{DependencyKind, GraphError, GraphErrorKind, PassId, RenderGraph, Residency};

/// For each pass, whether it survives: it is kept, it is the last to store into an import, or a
/// survivor reads or loads its work, in this frame or the next.
pub(super) fn survivors(graph: &RenderGraph, versions: &Versions) -> Result<Vec<bool>, GraphError> {
    let imports = graph.resources().filter(|(_, resource)| resource.residency == Residency::Imported);
    let mut needed: Vec<PassId> = imports.flat_map(|(id, _)| versions.last_stores(id)).collect();
    needed.extend(graph.passes().filter(|(_, pass)| pass.keep).map(|(id, _)| id));
    if needed.is_empty() {
        let last = graph.passes.last().and_then(|pass| pass.origin.clone());
        return Err(GraphErrorKind::NoOutput { graph: graph.name().to_owned() }.at(last));
    }
    let mut live = vec![false; graph.passes.len()];
    while let Some(pass) = needed.pop() {
        if !std::mem::replace(&mut live[pass.0], true) {
            let links = &versions.links[pass.0];
            let uses =
                links.dependencies.iter().filter(|d| matches!(d.kind, DependencyKind::Read | DependencyKind::Load));
            needed.extend(uses.map(|dependency| dependency.pass));
            needed.extend(&links.last_frame);
        }
    }
    Ok(live)
}

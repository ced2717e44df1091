//! Warns of the names that match nothing, in a mesh pass's `draw` or in `scene.find`. They are no error, since a
//! technique is meant to be tried on any scene.

use crate::plan::scene::SceneTable;
use crate::plan::{Plan, PlanPass, PlanResource};
use crate::render::SceneRows;
use crate::scene::{Names, Scene};
use crate::source::{Code, Diagnostic, did_you_mean, list_names};

/// The warnings of the passes that draw one of the plan's models, or with `None` those that draw the scene.
pub(super) fn unmatched(plan: &Plan, model: Option<usize>, scene: &Scene) -> Vec<Diagnostic> {
    let owner = model.map_or("the scene".to_owned(), |model| format!("model \"{}\"", plan.models[model].name));
    let passes = plan.passes.iter().filter(|pass| pass.model == model);
    let tables = plan.resources.iter().filter(|_| model.is_none());
    let unfound = tables.filter_map(|table| unfound(table, &scene.names));
    passes.flat_map(|pass| unmatched_in(pass, &owner, &scene.names)).chain(unfound).collect()
}

/// A warning, if a resource is the table for a name that nothing has.
fn unfound(table: &PlanResource, names: &Names) -> Option<Diagnostic> {
    let SceneTable::Named(rows, name) = SceneTable::of(table)? else { return None };
    names.rows(rows, &name).is_empty().then(|| {
        let known: Vec<_> = match rows {
            SceneRows::Objects => names.node_names().collect(),
            SceneRows::Materials => names.material_names().collect(),
            SceneRows::Lights => names.light_names().collect(),
        };
        let hint = did_you_mean(&name, known.into_iter().filter(|known| *known != name));
        Diagnostic::warning(Code::UnknownName, format!("the scene has no {} named \"{name}\"{hint}", rows.noun()))
            .at(table.origin.clone())
    })
}

fn unmatched_in(pass: &PlanPass, owner: &str, names: &Names) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for named in pass.filter.include.iter().chain([&pass.filter.exclude]) {
        for node in named.nodes.iter().filter(|node| names.objects(node).is_empty()) {
            warnings.push(warning(pass, owner, "node", node, names.node_names().collect()));
        }
        for material in named.materials.iter().filter(|material| names.materials(material).is_empty()) {
            warnings.push(warning(pass, owner, "material", material, names.material_names().collect()));
        }
    }
    warnings
}

fn warning(pass: &PlanPass, owner: &str, noun: &str, name: &str, known: Vec<&str>) -> Diagnostic {
    let fault = match known.contains(&name) {
        true => "which has nothing to draw".to_owned(),
        false => format!("which {owner} does not have{}", did_you_mean(name, &known)),
    };
    let help = match list_names(&known) {
        Some(list) => format!("{owner} has {list}"),
        None => format!("{owner} names no {noun}s"),
    };
    Diagnostic::warning(Code::UnknownName, format!("pass \"{}\" names the {noun} \"{name}\", {fault}", pass.name))
        .at(pass.origin.clone())
        .with_help(help)
}

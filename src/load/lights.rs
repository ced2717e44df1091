//! Warns when a technique shows a scene without the scene's own lights.

use crate::plan::Plan;
use crate::plan::scene::SceneTable;
use crate::render::SceneRows;
use crate::scene::Scene;
use crate::source::{Code, Diagnostic};

pub(super) fn unread_lights(plan: &Plan, scene: &Scene) -> Option<Diagnostic> {
    let draws = || plan.passes.iter().any(|pass| pass.model.is_none() && pass.work.draw_set().is_some());
    let is_unlit = !scene.lights.is_empty()
        && (draws() || plan.reads_table(&SceneTable::Tree))
        && !plan.reads_table(&SceneTable::Rows(SceneRows::Lights));
    is_unlit.then(|| {
        Diagnostic::warning(Code::ModelPart, "the scene is drawn without its own lights (KHR_lights_punctual)")
            .with_help("no pass of this technique reads scene.lights from @jess/scene")
    })
}

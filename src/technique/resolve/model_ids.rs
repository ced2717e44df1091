//! Warns of a model's `objectId` that is used to look up the scene's objects. The two are numbered apart.

use crate::plan::scene::SceneTable;
use crate::render::SceneRows;
use crate::shader::{Expression, ExpressionKind, Semantic};
use crate::source::{Code, Diagnostic};
use crate::technique::resolved::ResolvedPass;

pub(in crate::technique) fn model_id_warning(pass: &ResolvedPass) -> Option<Diagnostic> {
    let (model, program) = (pass.model.as_ref()?, &pass.program);
    let table = SceneTable::Rows(SceneRows::Objects).name();
    let mut is_from_id = vec![false; program.len()];
    for id in program.live() {
        let Expression { kind, operands } = &program[id];
        let reads_id = operands.iter().any(|operand| is_from_id[operand.index()]);
        let is_table = |buffer| program.declared(buffer).is_some_and(|declared| declared.name == table);
        if reads_id && matches!(kind, ExpressionKind::Load(_)) && is_table(operands[0]) {
            let message = format!(
                "pass \"{}\" looks up the scene's objects by objectId, which here numbers those of model \"{}\"",
                pass.name, model.name
            );
            let warning = Diagnostic::warning(Code::Argument, message).at(program.origin(id).cloned());
            return Some(warning.with_help("read the model's own with shader.model and shader.material"));
        }
        is_from_id[id.index()] =
            *kind == ExpressionKind::Semantic(Semantic::ObjectId) || reads_id && kind.is_arithmetic();
    }
    None
}

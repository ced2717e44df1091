//! Changes what a program stores to one of its textures.

use super::Emitter;
use crate::shader::{Expression, ExpressionId, ExpressionKind, Importer, Program, TextureOperation, Type};

impl Program {
    /// A copy of a valid program that passes each colour through `convert` before it stores it to a slot's texture. It is
    /// `None` if the program stores anything but a Vec4f there, or also loads from it.
    pub(crate) fn with_stores_converted(
        &self,
        slot: usize,
        convert: impl Fn(&mut Emitter, ExpressionId) -> ExpressionId,
    ) -> Option<Program> {
        let access = |id: ExpressionId| {
            let Expression { kind: ExpressionKind::Texture(operation, _), operands } = &self[id] else { return None };
            (self.declared(operands[0])?.tag?.slot()? == slot).then_some(*operation)
        };
        let is_allowed = |id| match access(id) {
            Some(TextureOperation::Store) => self.ty(self[id].operands[2]) == Some(Type::VEC4F),
            other => matches!(other, None | Some(TextureOperation::Size)),
        };
        let convert_store = |code: &mut Emitter, copies: &Importer, id| {
            access(id).filter(|operation| *operation == TextureOperation::Store)?;
            let mut store = self[id].clone();
            store.operands.iter_mut().for_each(|operand| *operand = copies.copied(*operand));
            store.operands[2] = convert(code, store.operands[2]);
            Some(code.value(store))
        };
        self.live().into_iter().all(is_allowed).then(|| self.rewritten(convert_store))
    }
}

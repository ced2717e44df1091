//! Copies of a program's live code with some nodes replaced.

use super::Emitter;
use crate::shader::{ExpressionId, Importer, Program, Stage};

/// Gives a node's replacement, written with the copies of earlier nodes, or `None` to copy it.
pub(crate) trait Replace: FnMut(&mut Emitter, &Importer, ExpressionId) -> Option<ExpressionId> {}

impl<F: FnMut(&mut Emitter, &Importer, ExpressionId) -> Option<ExpressionId>> Replace for F {}

impl Program {
    /// A copy of a valid program.
    pub(crate) fn rewritten(&self, mut replace: impl Replace) -> Program {
        let (mut program, mut importer) = (Program::new(), Importer::new(self));
        for (id, _) in self.declarations() {
            importer.declaration(&mut program, id);
        }
        for id in self.live() {
            self.copy_or_replace(id, &mut program, &mut importer, &mut replace);
        }
        importer.copy_stages(&mut program);
        program
    }

    /// Appends a valid fullscreen program's fragment stage to the open stage of `into`, and returns
    /// its results.
    pub(super) fn splice_fragment(&self, into: &mut Program, mut replace: impl Replace) -> Vec<ExpressionId> {
        let finish = self.stages.finish(Stage::Fragment);
        let (Some(finish), Some(body)) = (finish, into.open.last()) else { return Vec::new() };
        let (mut importer, opener) = (Importer::new(self), self.scope(finish));
        opener.into_iter().for_each(|opener| importer.alias(opener, body.opener));
        for id in self.live().into_iter().filter(|&id| id != finish && Some(id) != opener) {
            self.copy_or_replace(id, into, &mut importer, &mut replace);
        }
        let (results, statements) = self.finished(finish);
        statements.iter().for_each(|&statement| into.note_statement(importer.copied(statement)));
        results.iter().map(|&result| importer.copied(result)).collect()
    }

    fn copy_or_replace(
        &self,
        id: ExpressionId,
        into: &mut Program,
        importer: &mut Importer,
        replace: &mut impl Replace,
    ) {
        let scope = self.scope(id).map(|scope| importer.copied(scope));
        match replace(&mut Emitter::within(into, scope), importer, id) {
            Some(replacement) => importer.alias(id, replacement),
            None => _ = importer.copy(into, id),
        }
    }
}

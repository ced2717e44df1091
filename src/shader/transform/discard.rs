//! Adds a discard to a fragment stage, and finds what follows one.

use std::iter::once;

use super::Emitter;
use crate::shader::{Expression, ExpressionId, ExpressionKind, Importer, Program, Stage};

impl Program {
    /// Makes a valid program's fragment stage discard where `condition` holds. That comes ahead of its
    /// stores, but otherwise last, where no derivative follows it.
    pub(crate) fn discard_where(&mut self, condition: impl Fn(&mut Emitter) -> ExpressionId) {
        let discard = |code: &mut Emitter| {
            let holds = condition(code);
            let when = code.value(Expression::new(ExpressionKind::When, [holds]));
            [when, Emitter::within(code.program, Some(when)).value(ExpressionKind::Discard)]
        };
        let mut early = None;
        if let Some(place) = self.first_store() {
            *self = self.rewritten(|code: &mut Emitter, _: &Importer, id| {
                early = early.or_else(|| (id == place).then(|| discard(code)));
                None
            });
        }
        let colors = self.reopen(Stage::Fragment);
        let statements = early.unwrap_or_else(|| discard(&mut Emitter::new(self)));
        statements.into_iter().for_each(|statement| self.note_statement(statement));
        self.set_fragment(&colors);
    }

    /// Whether a derivative, a subgroup operation or a sample that chooses a mip can run after a discard has.
    pub(crate) fn needs_neighbors_after_discard(&self) -> bool {
        let live = self.live();
        let Some(&discard) = live.iter().find(|&&id| self[id].kind == ExpressionKind::Discard) else { return false };
        // A node in a loop or a function can run after nodes that are written later.
        let runs_out_of_order = |id| {
            self.scopes(id).any(|scope| matches!(self[scope].kind, ExpressionKind::Loop | ExpressionKind::Function(..)))
        };
        let follows = |id| id > discard || runs_out_of_order(id);
        live.iter().any(|&id| self.needs_neighbors(id) && follows(id))
    }

    /// The first node of the fragment stage's own body that stores, or that opens a body which does.
    fn first_store(&self) -> Option<ExpressionId> {
        let finish = self.stages.finish(Stage::Fragment)?;
        let stores = |id: &&ExpressionId| {
            self.has_effects(&self[**id])
                && !matches!(self[**id].kind, ExpressionKind::Discard | ExpressionKind::WriteDepth)
        };
        let store = *self.finished(finish).1.iter().filter(stores).min()?;
        let outermost = once(store).chain(self.scopes(store)).find(|&id| self.scope(id) == self.scope(finish))?;
        Some(if self[outermost].kind == ExpressionKind::Otherwise { self[outermost].operands[0] } else { outermost })
    }
}

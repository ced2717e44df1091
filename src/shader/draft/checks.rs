//! Adds checks to a draft in such a way that the program without them is the one that was written without them.
//!
//! A check is an optional statement that only a twin needs. It is also *aside*, as are the nodes made for an assertion's
//! condition: they do not count when a branch is weighed for hoisting.

use std::ops::Range;

use super::Draft;
use crate::shader::{Check, Expression, ExpressionId, ExpressionKind, Function, Program, Twin};
use crate::source::SourceOrigin;

impl Draft {
    /// Adds a check to the innermost open body.
    pub fn check(
        &mut self,
        program: &mut Program,
        check: Check,
        operands: &[ExpressionId],
        origin: Option<SourceOrigin>,
    ) -> ExpressionId {
        self.has_checks[check.twin() as usize] = true;
        let id = program.push_at(Expression::new(ExpressionKind::Check(check), operands), origin);
        self.make_optional(program, id);
        self.set_aside(id.index()..program.len());
        id
    }

    /// Keeps a call in the twins whose checks its function holds.
    pub fn note_call(&mut self, program: &mut Program, function: Function, call: ExpressionId) {
        if self.has_checks == [false; 2] || program.depth() == 0 || program.ty(call).is_none() {
            return;
        }
        for twin in [Twin::Asserting, Twin::Counting] {
            if program.finished(function.0).1.iter().any(|&statement| program.is_check_of(statement, twin)) {
                self.check(program, Check::Call(twin), &[call], None);
            }
        }
    }

    /// If the last node is an assertion, takes all that follows the first `count` nodes to have been made for it alone.
    /// Code that changes anything older stays in the program, since Luau would run it too.
    pub fn close_assertion(&mut self, program: &Program, count: usize) {
        let last = (count..program.len()).next_back().map(ExpressionId::in_arena);
        let Some(last) = last.filter(|&last| matches!(program[last].kind, ExpressionKind::Check(Check::Assert(_))))
        else {
            return;
        };
        let statements = program.statements();
        let mut statements = statements[statements.partition_point(|id| id.index() < count)..].to_vec();
        if statements.iter().any(|&statement| program.changes_older(statement, count)) {
            return;
        }
        statements.retain(|statement| !self.optional.contains_key(statement));
        // They form a ring, so that whatever needs one of them, or a variable that they set, gets them all.
        for (&statement, &next) in statements.iter().zip(statements.iter().cycle().skip(1)) {
            self.tie(statement, next);
        }
        if let Some(&first) = statements.first() {
            let unit = program.scopes(last).last();
            for id in (count..program.len()).map(ExpressionId::in_arena) {
                if program[id].kind == ExpressionKind::Variable && program.scopes(id).last() == unit {
                    self.tie(id, first);
                }
            }
        }
        self.set_aside(count..program.len());
    }

    fn set_aside(&mut self, mut nodes: Range<usize>) {
        while let Some(earlier) = self.aside.pop_if(|earlier| earlier.end >= nodes.start) {
            nodes.start = nodes.start.min(earlier.start);
        }
        self.aside.push(nodes);
    }

    /// The nodes past the first `count` that are not aside, last first.
    pub(super) fn own_nodes(&self, program: &Program, count: usize) -> impl Iterator<Item = ExpressionId> {
        let (mut next, mut aside) = (program.len(), self.aside.iter().rev().peekable());
        std::iter::from_fn(move || {
            next = aside.next_if(|range| range.end == next).map_or(next, |range| range.start);
            next = next.checked_sub(1).filter(|&index| index >= count)?;
            Some(ExpressionId::in_arena(next))
        })
    }
}

impl Program {
    pub(super) fn is_check_of(&self, id: ExpressionId, twin: Twin) -> bool {
        matches!(&self[id].kind, ExpressionKind::Check(check) if check.twin() == twin)
    }

    /// Whether a statement does anything that code without the nodes past the first `count` could notice.
    fn changes_older(&self, statement: ExpressionId, count: usize) -> bool {
        let Expression { kind, operands } = &self[statement];
        let changed = match kind {
            ExpressionKind::Set => Some(operands[0]),
            ExpressionKind::Break | ExpressionKind::Continue => {
                self.scopes(statement).find(|&scope| self[scope].kind == ExpressionKind::Loop)
            }
            _ => return self.has_effects(&self[statement]) || self.ty(statement).is_none(),
        };
        changed.is_none_or(|changed| changed.index() < count)
    }

    /// Whether the GPU decides if the next node runs: it is in a branch, a loop or a function.
    pub(crate) fn is_conditional(&self) -> bool {
        self.innermost().is_some_and(|opener| self[opener].kind != ExpressionKind::Stage)
    }

    /// Whether a call of a function can drop the fragment.
    pub(crate) fn can_discard(&self, function: Function) -> bool {
        matches!(self[function.0].kind, ExpressionKind::Finish { effects: true, .. })
            && self.reach([function.0], true).into_iter().any(|id| self[id].kind == ExpressionKind::Discard)
    }
}

//! Whether two programs are the same, wherever each was written.

use super::program::Node;
use super::{Declaration, ExpressionId, ExpressionKind, Program};

impl Program {
    /// Whether the two lower to the same module. Of a node's origin, only the name of its variable shows there.
    pub(crate) fn has_code_of(&self, other: &Self) -> bool {
        let finishes = |program: &Self| Vec::from_iter(program.stages.finishes().map(|(stage, id)| (stage, id.index)));
        let varyings = |program: &Self| Vec::from_iter(program.stages.varyings.iter().map(|id| id.index));
        self.errors.is_empty()
            && other.errors.is_empty()
            && are_alike(&self.declarations, &other.declarations, are_same_declaration)
            && are_alike(&self.nodes, &other.nodes, are_same_node)
            && finishes(self) == finishes(other)
            && varyings(self) == varyings(other)
            && self.stages.workgroup == other.stages.workgroup
    }
}

fn are_alike<T>(first: &[T], second: &[T], are_same: impl Fn(&T, &T) -> bool) -> bool {
    first.len() == second.len() && first.iter().zip(second).all(|(first, second)| are_same(first, second))
}

fn are_same_declaration(first: &Declaration, second: &Declaration) -> bool {
    let Declaration { name, kind, tag, per_draw, origin: _ } = first;
    (name, kind, tag, per_draw) == (&second.name, &second.kind, &second.tag, &second.per_draw)
}

/// An id holds the identity of its program, so only the indices are compared. Types and values follow from the rest.
fn are_same_node(first: &Node, second: &Node) -> bool {
    let are_same_kind = match (&first.expression.kind, &second.expression.kind) {
        (ExpressionKind::Declared(first), ExpressionKind::Declared(second)) => first.index == second.index,
        (first, second) => first == second,
    };
    are_same_kind
        && are_alike(&first.expression.operands, &second.expression.operands, |a, b| a.index == b.index)
        && first.scope.map(ExpressionId::index) == second.scope.map(ExpressionId::index)
        && variable(first) == variable(second)
}

fn variable(node: &Node) -> Option<&str> {
    node.origin.as_ref()?.variable.as_deref()
}

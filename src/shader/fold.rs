//! Constant folding, identities, and computing each pure value once.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;
use std::sync::Arc;

use super::hash::QuickMap;
use super::{Expression, ExpressionId, ExpressionKind, Operation, Program, Usage, ValidationError};

impl Program {
    /// Turns arithmetic on constants into literals, in place. Readers of `x * 1`, `x / 1`, `x + 0`
    /// and `x - 0` read `x` instead, and readers of a repeated pure expression read its first
    /// occurrence. Ids stay valid. An invalid program is left as it is.
    pub fn fold_constants(&mut self) -> Result<(), Vec<ValidationError>> {
        let usage = self.validate()?.usage;
        let live = self.live();
        let mut replacements = vec![None; self.len()];
        let mut known = QuickMap::with_capacity_and_hasher(live.len(), Default::default());
        for id in live {
            // The nodes are shared with the program that this is a clone of, until one has to change.
            let node = &self.nodes[id.index()];
            if node.value.is_some() || node.expression.operands.iter().any(|read| replacements[read.index()].is_some())
            {
                let node = &mut Arc::make_mut(&mut self.nodes)[id.index()];
                if let Some(value) = node.value.take() {
                    node.expression = Expression::literal(*value);
                }
                for operand in node.expression.operands.iter_mut() {
                    *operand = replacements[operand.index()].unwrap_or(*operand);
                }
            }
            self.load_only_item(id, &usage);
            replacements[id.index()] = self.identity_of(id).or_else(|| self.earlier_twin(id, &usage, &mut known));
        }
        self.stages.usage.take();
        Ok(())
    }

    /// Where a program indexes an array that it has loaded from a buffer, loads only that item. This is done only if
    /// the program does not store to the buffer, since the item is then the same at any time.
    fn load_only_item(&mut self, id: ExpressionId, usage: &Usage) {
        let (ExpressionKind::Index, &[array, item]) = (&self[id].kind, &self[id].operands[..]) else { return };
        let (&ExpressionKind::Load(field), &[buffer, index]) = (&self[array].kind, &self[array].operands[..]) else {
            return;
        };
        let is_array = self.ty(array).is_some_and(|ty| ty.items().is_some());
        if is_array && self.scope(array).is_some() && usage.store_to(self, array).is_none() {
            Arc::make_mut(&mut self.nodes)[id.index()].expression =
                Expression::new(ExpressionKind::Load(field), [buffer, index, item]);
        }
    }

    /// The operand that an operation gives back unchanged.
    fn identity_of(&self, id: ExpressionId) -> Option<ExpressionId> {
        let Expression { kind: ExpressionKind::Apply(operation), operands } = &self[id] else { return None };
        let (neutral, commutes) = match operation {
            Operation::Add => (0.0, true),
            Operation::Subtract => (0.0, false),
            Operation::Multiply => (1.0, true),
            Operation::Divide => (1.0, false),
            _ => return None,
        };
        let keeps = |kept, other| {
            let is_neutral = |constant: &super::Constant| {
                constant.ty().lanes().is_some() && constant.numbers().all(|number| number == neutral)
            };
            (self.known(other).is_some_and(is_neutral) && self.ty(kept) == self.ty(id)).then_some(kept)
        };
        keeps(operands[0], operands[1]).or_else(|| keeps(operands[1], operands[0]).filter(|_| commutes))
    }

    /// An equal pure node that is computed wherever this one is. `known` has the latest with each hash.
    fn earlier_twin(
        &self,
        id: ExpressionId,
        usage: &Usage,
        known: &mut QuickMap<u64, ExpressionId>,
    ) -> Option<ExpressionId> {
        let is_pure = match &self[id].kind {
            ExpressionKind::Texture(..) | ExpressionKind::Load(_) => usage.store_to(self, id).is_none(),
            ExpressionKind::Apply(_) | ExpressionKind::Count => true,
            ExpressionKind::Argument(_) => false,
            kind => kind.is_arithmetic() || kind.is_leaf(),
        };
        if !is_pure {
            return None;
        }
        let reaches = |twin| self.scope(twin).is_none_or(|home| self.scopes(id).any(|scope| scope == home));
        match known.entry(known.hasher().hash_one(&self[id])) {
            Entry::Occupied(twin) if self[*twin.get()] == self[id] && reaches(*twin.get()) => return Some(*twin.get()),
            entry => entry.insert_entry(id),
        };
        None
    }

    /// Drops the varyings that the fragment stage does not read, and so all that computes them.
    pub(crate) fn prune_varyings(&mut self) {
        let mut varyings = self.varyings();
        let written = varyings.len();
        varyings.retain(|&(varying, _)| self.usage().sources.contains_key(&super::Leaf::Declared(varying)));
        if varyings.len() < written {
            let position = self.reopen(super::Stage::Vertex)[0];
            self.set_vertex(position, &varyings);
        }
    }
}

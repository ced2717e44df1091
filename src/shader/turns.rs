//! How long a program's loops can run.

use super::hash::QuickMap;
use super::{ExpressionId, ExpressionKind, Program};

impl Program {
    /// The most turns that the loops of one thread of a valid program take together, counting each loop's last test
    /// as a turn. It is `u64::MAX` where a count is no constant.
    pub(crate) fn most_turns(&self) -> u64 {
        let mut of_units = QuickMap::<ExpressionId, u64>::default();
        // A function comes before its callers.
        for unit in &self.usage().units {
            let turns = unit.nodes.iter().map(|&id| {
                let own = match self[id].kind {
                    ExpressionKind::Loop => self.loop_count(id).saturating_add(1),
                    ExpressionKind::Call => of_units[&self[id].operands[0]],
                    _ => return 0,
                };
                let around = self.scopes(id).filter(|&scope| self[scope].kind == ExpressionKind::Loop);
                around.map(|scope| self.loop_count(scope)).fold(own, u64::saturating_mul)
            });
            let turns = turns.fold(0, u64::saturating_add);
            of_units.insert(unit.finish, turns);
        }
        of_units.into_values().max().unwrap_or(0)
    }

    fn loop_count(&self, opener: ExpressionId) -> u64 {
        self.constant(self[opener].operands[0]).map_or(u64::MAX, |count| count.numbers().sum::<f64>() as u64)
    }
}

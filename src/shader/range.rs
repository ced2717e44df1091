//! Finds whether a program's indices are in range, whatever its inputs are.
//!
//! A backend leaves out its own checks on the strength of this, so every rule has to hold for every value. An integer
//! that no rule covers may be any value of its type, and so may one whose arithmetic could wrap.

use super::{Expression, ExpressionId, ExpressionKind, Operation, Program, TextureOperation, Type};

/// The least and the greatest value that an Int or UInt can have.
#[derive(Clone, Copy)]
struct Range(i64, i64);

impl Range {
    fn of_type(ty: Type) -> Option<Self> {
        match ty {
            Type::INT => Some(Self(i32::MIN.into(), i32::MAX.into())),
            Type::UINT => Some(Self(0, u32::MAX.into())),
            _ => None,
        }
    }

    fn is_within(self, outer: Self) -> bool {
        outer.0 <= self.0 && self.1 <= outer.1
    }

    /// The least range that holds both.
    fn join(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }
}

impl Program {
    /// Whether every index into a vector, matrix or array is in range, and no texel is loaded. Buffers and workgroup
    /// memory do not count, since the lowering puts a test of its own around each access to them.
    pub(super) fn stays_in_range(&self) -> bool {
        let mut ranges = vec![None::<Range>; self.len()];
        // Within a unit, an operand comes before what reads it. Arguments and results follow no rule.
        for &id in self.usage().units.iter().flat_map(|unit| &unit.nodes) {
            let Expression { kind, operands } = &self[id];
            let indexed = match (kind, &operands[..]) {
                (ExpressionKind::Texture(TextureOperation::Load, _), _) => return false,
                (ExpressionKind::Index, &[value, index]) => Some((value, index)),
                (ExpressionKind::Get, &[variable, index]) | (ExpressionKind::Set, &[variable, index, _]) => {
                    Some((self[variable].operands[0], index))
                }
                _ => None,
            };
            if let Some((value, index)) = indexed {
                let length = self.ty(value).and_then(Type::indexed).map_or(0, |(_, length)| length);
                if !ranges[index.index()].is_some_and(|range| range.is_within(Range(0, i64::from(length) - 1))) {
                    return false;
                }
            }
            if let Some(whole) = self.ty(id).and_then(Range::of_type) {
                ranges[id.index()] = self.range_of(id, &ranges).filter(|range| range.is_within(whole)).or(Some(whole));
            }
        }
        true
    }

    /// The range of a scalar integer if nothing wraps, where a rule gives one.
    fn range_of(&self, id: ExpressionId, ranges: &[Option<Range>]) -> Option<Range> {
        if let Some(constant) = self.known(id) {
            return constant.numbers().next().map(|number| Range(number as i64, number as i64));
        }
        let Expression { kind, operands } = &self[id];
        let operand = |position: usize| ranges[operands.get(position)?.index()];
        match *kind {
            ExpressionKind::Get if self[operands[0]].kind == ExpressionKind::Loop => {
                let count = ranges[self[operands[0]].operands[0].index()]?;
                Some(Range(0, count.1.clamp(1, i32::MAX.into()) - 1))
            }
            ExpressionKind::Construct(_) => operand(0),
            ExpressionKind::Apply(Operation::Select) => Some(operand(1)?.join(operand(2)?)),
            ExpressionKind::Apply(Operation::Clamp) => {
                // Some drivers give any value at all where the bounds cross.
                let (low, high) = (operand(1)?, operand(2)?);
                (low.1 <= high.0).then_some(low.join(high))
            }
            ExpressionKind::Apply(operation) => binary(operation, operand(0)?, operand(1)?),
            _ => None,
        }
    }
}

fn binary(operation: Operation, a: Range, b: Range) -> Option<Range> {
    Some(match operation {
        Operation::Add => Range(a.0 + b.0, a.1 + b.1),
        Operation::Subtract => Range(a.0 - b.1, a.1 - b.0),
        Operation::Multiply if a.0 >= 0 && b.0 >= 0 => Range(a.0.checked_mul(b.0)?, a.1.checked_mul(b.1)?),
        Operation::Divide if a.0 >= 0 && b.0 > 0 => Range(a.0 / b.1, a.1 / b.0),
        Operation::Remainder | Operation::Mod if a.0 >= 0 && b.0 > 0 => Range(0, b.1 - 1),
        Operation::Min => Range(a.0.min(b.0), a.1.min(b.1)),
        Operation::Max => Range(a.0.max(b.0), a.1.max(b.1)),
        // A mask that is not negative clears the sign too.
        Operation::BitAnd => Range(0, [a, b].into_iter().filter(|mask| mask.0 >= 0).map(|mask| mask.1).min()?),
        // The GPU takes a count modulo 32.
        Operation::ShiftRight if a.0 >= 0 && b.1 < 32 => Range(a.0 >> b.1, a.1 >> b.0),
        _ => return None,
    })
}

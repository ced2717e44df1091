//! Which textures a fullscreen program reads only under its own pixel.

use std::collections::BTreeSet;

use crate::shader::{
    DeclarationKind, Expression, ExpressionId, ExpressionKind, Operation, Program, Scalar, Semantic, Stage,
    TextureArgument, TextureOperation, Type,
};

impl Program {
    /// The slots of the textures that a valid fullscreen program uses for more than their size and
    /// the texel under its own pixel.
    pub(crate) fn far_reads(&self) -> BTreeSet<usize> {
        let live = self.live();
        let accesses = live.iter().copied().filter(|&id| matches!(self[id].kind, ExpressionKind::Texture(..)));
        // Past the target's edge, a derivative sees the edge texel again, and not a new value.
        let differentiates = self.differentiates_fetched_values(&live);
        let far = accesses.filter(|&id| differentiates || !self.stays_at_own_pixel(id));
        far.filter_map(|id| self.declared(self[id].operands[0])?.tag?.slot()).collect()
    }

    /// The slot of the texture whose texel is all that a valid fullscreen program gives, if that is the one under its pixel.
    pub(crate) fn copied_slot(&self) -> Option<usize> {
        let (&[color], []) = self.finished(self.stages.finish(Stage::Fragment)?) else { return None };
        let is_read =
            matches!(self[color].kind, ExpressionKind::Texture(TextureOperation::Sample | TextureOperation::Load, _));
        (is_read && self.stays_at_own_pixel(color)).then(|| self.declared(self[color].operands[0])?.tag?.slot())?
    }

    fn stays_at_own_pixel(&self, id: ExpressionId) -> bool {
        let Expression { kind: ExpressionKind::Texture(operation, arguments), operands } = &self[id] else {
            return false;
        };
        let stage = self.stages.finish(Stage::Fragment).and_then(|finish| self.scope(finish));
        let is_zero = |id| self.constant(id).is_some_and(|constant| constant.numbers().all(|number| number == 0.0));
        let mut arguments = arguments.iter().rev().zip(operands.iter().rev());
        let at_top = arguments.all(|(&argument, &value)| argument == TextureArgument::Level && is_zero(value));
        let in_stage = self.scopes(id).last() == stage;
        match operation {
            TextureOperation::Size => at_top,
            TextureOperation::Sample => at_top && in_stage && self.is_own_uv(operands[2], operands[0]),
            TextureOperation::Load => at_top && in_stage && self.is_own_texel(operands[1], operands[0]),
            _ => false,
        }
    }

    /// `uv`, which is a fullscreen program's only varying, or `fragCoord.xy / size`.
    fn is_own_uv(&self, id: ExpressionId, texture: ExpressionId) -> bool {
        match (&self[id].kind, &self[id].operands[..]) {
            (ExpressionKind::Apply(Operation::Divide), &[center, size]) => {
                self.is_center(center) && self.is_size(size, texture)
            }
            _ => self.is_varying(self.first_two_of(id).unwrap_or(id)),
        }
    }

    /// `fragCoord.xy` or `uv * size`, perhaps rounded down or converted.
    fn is_own_texel(&self, mut id: ExpressionId, texture: ExpressionId) -> bool {
        loop {
            match (&self[id].kind, &self[id].operands[..]) {
                (ExpressionKind::Construct(Type::Vector(scalar, 2)), &[inner]) if *scalar != Scalar::Bool => id = inner,
                (ExpressionKind::Apply(Operation::Floor | Operation::Trunc), &[inner]) => id = inner,
                (ExpressionKind::Apply(Operation::Multiply), &[a, b]) => {
                    return [(a, b), (b, a)]
                        .iter()
                        .any(|&(uv, size)| self.is_varying(uv) && self.is_size(size, texture));
                }
                _ => return self.is_center(id),
            }
        }
    }

    fn is_varying(&self, id: ExpressionId) -> bool {
        self.declared(id).is_some_and(|declared| matches!(declared.kind, DeclarationKind::Varying(_)))
    }

    pub(super) fn is_center(&self, id: ExpressionId) -> bool {
        self.first_two_of(id).is_some_and(|vector| self[vector].kind == ExpressionKind::Semantic(Semantic::FragCoord))
    }

    /// `targetSize`, or the size of the texture being read, which fusion needs to be the same.
    fn is_size(&self, id: ExpressionId, texture: ExpressionId) -> bool {
        match (&self[id].kind, &self[id].operands[..]) {
            (ExpressionKind::Texture(TextureOperation::Size, _), &[measured]) => self[measured] == self[texture],
            (kind, _) => *kind == ExpressionKind::Semantic(Semantic::TargetSize),
        }
    }

    /// The `v` of `v.xy`.
    fn first_two_of(&self, id: ExpressionId) -> Option<ExpressionId> {
        matches!(self[id].kind, ExpressionKind::Swizzle(swizzle) if swizzle.lanes().eq([0, 1]))
            .then(|| self[id].operands[0])
    }

    /// Whether a derivative is taken of anything but arithmetic on the program's inputs.
    fn differentiates_fetched_values(&self, live: &[ExpressionId]) -> bool {
        let mut plain = vec![false; self.len()];
        live.iter().any(|&id| {
            let Expression { kind, operands } = &self[id];
            let from_plain = operands.iter().all(|operand| plain[operand.index()]);
            let is_input = kind.is_leaf() && !matches!(kind, ExpressionKind::Argument(_));
            plain[id.index()] =
                is_input || from_plain && (kind.is_arithmetic() || matches!(kind, ExpressionKind::Apply(_)));
            !from_plain && self.needs_neighbors(id)
        })
    }
}

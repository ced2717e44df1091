//! Joins fullscreen programs that hand one pixel on to the next.

use std::collections::{BTreeSet, HashMap};

use super::Emitter;
use crate::shader::{
    Declaration, DeclarationId, DeclarationKind, Element, Expression, ExpressionId, ExpressionKind, Importer, Leaf,
    Program, Sampler, Semantic, Tag, TextureOperation,
};

/// What one of a program's tagged textures or buffers becomes in the fused program.
#[derive(Clone, Copy)]
pub(crate) enum Joined {
    /// A binding of this slot of the fused pass.
    Slot(usize),
    /// This value, which an earlier program computed for the same pixel.
    Value(ExpressionId),
}

/// Builds one fragment stage from several.
pub(crate) struct Fuser {
    program: Program,
    /// By slot and, for a buffer, the element that it is seen with.
    resources: HashMap<(usize, Option<Element>), DeclarationId>,
    /// By state, and the slots of the textures sampled.
    samplers: HashMap<(Option<Sampler>, BTreeSet<usize>), DeclarationId>,
}

impl Fuser {
    pub fn new() -> Self {
        let mut program = Program::new();
        program.begin_stage(None);
        Self { program, resources: HashMap::new(), samplers: HashMap::new() }
    }

    /// Appends a valid fullscreen program, and returns its outputs. `joined` has an entry for each
    /// slot, and a value only for slots that are not among the program's [`Program::far_reads`].
    ///
    /// `is_aligned` says whether a slot's texture has one texel under each pixel. A sample of that texel becomes a load,
    /// which spares the filtering.
    pub fn append(
        &mut self,
        source: &Program,
        joined: &[Joined],
        is_aligned: impl Fn(usize) -> bool,
    ) -> Vec<ExpressionId> {
        let (usage, far) = (source.usage(), std::cell::LazyCell::new(|| source.far_reads()));
        let join = |id: DeclarationId| joined.get(source[id].tag?.slot()?).copied();
        let Self { program, resources, samplers } = self;
        source.splice_fragment(program, |code: &mut Emitter, copies: &Importer, id| match &source[id].kind {
            &ExpressionKind::Declared(old) => {
                let mut declare = |tag| code.program.declare(Declaration { tag: Some(tag), ..source[old].clone() });
                let new = match &source[old].kind {
                    &DeclarationKind::Sampler(state) => {
                        let textures = usage.sources[&Leaf::Declared(old)].textures.iter();
                        let slots = textures.filter_map(|&texture| match texture {
                            Leaf::Declared(texture) if let Some(Joined::Slot(slot)) = join(texture) => Some(slot),
                            _ => None,
                        });
                        let tag = Tag::Generated(samplers.len());
                        *samplers.entry((state, slots.collect())).or_insert_with(|| declare(tag))
                    }
                    DeclarationKind::Texture { .. } | DeclarationKind::Buffer(_) => match join(old)? {
                        Joined::Slot(slot) => *resources
                            .entry((slot, source[old].element().cloned()))
                            .or_insert_with(|| declare(Tag::Slot(slot))),
                        Joined::Value(value) => return Some(value),
                    },
                    _ => return None,
                };
                Some(code.value(new))
            }
            ExpressionKind::Texture(operation, _) => {
                let ExpressionKind::Declared(texture) = source[source[id].operands[0]].kind else { return None };
                let slot = source[texture].tag?.slot()?;
                match (join(texture)?, operation) {
                    (Joined::Value(_), TextureOperation::Size) => Some(code.value(Semantic::TargetSize)),
                    (Joined::Value(value), _) => Some(value),
                    (Joined::Slot(_), TextureOperation::Sample) if is_aligned(slot) && !far.contains(&slot) => {
                        let center = code.value(Semantic::FragCoord);
                        let operands = [copies.copied(source[id].operands[0]), code.swizzle(center, "xy")];
                        Some(code.value(Expression::texture(TextureOperation::Load, operands, [])))
                    }
                    _ => None,
                }
            }
            _ => None,
        })
    }

    /// Passes an output through `convert`, for a later program to read.
    pub fn hand_on(
        &mut self,
        output: ExpressionId,
        convert: impl FnOnce(&mut Emitter, ExpressionId) -> ExpressionId,
    ) -> Joined {
        let mut value = output;
        // WGSL rejects faults in constant arithmetic that it allows on a texel, so hide a constant.
        if self.program.constant(output).is_some() {
            let variable = self.program.push(Expression::new(ExpressionKind::Variable, [output]));
            value = self.program.push(Expression::new(ExpressionKind::Get, [variable]));
        }
        Joined::Value(convert(&mut Emitter::new(&mut self.program), value))
    }

    pub fn finish(mut self, outputs: &[ExpressionId]) -> Program {
        self.program.set_fragment(outputs);
        self.program
    }
}

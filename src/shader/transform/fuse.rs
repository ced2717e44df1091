//! Joins fullscreen programs that hand one pixel on to the next.

use std::collections::{BTreeSet, HashMap};

use super::Code;
use crate::shader::{
    Declaration, DeclarationId, DeclarationKind, Expression, ExpressionId, ExpressionKind, Importer, Operation,
    Program, Sampler, Semantic, Source, Stage, TextureArgument, TextureOperation, Type,
};

/// What one of a program's tagged textures or buffers becomes in the fused program.
#[derive(Clone, Copy)]
pub(crate) enum Joined {
    /// A binding with this tag.
    Tag(u32),
    /// This value, which an earlier program computed for the same pixel.
    Value(ExpressionId),
}

/// Builds one fragment stage from several.
pub(crate) struct Fuser {
    program: Program,
    resources: HashMap<u32, DeclarationId>,
    /// By state, and the tags of the textures sampled.
    samplers: HashMap<(Option<Sampler>, BTreeSet<u32>), DeclarationId>,
}

impl Fuser {
    pub fn new() -> Self {
        let mut program = Program::new();
        program.begin_stage(None);
        Self { program, resources: HashMap::new(), samplers: HashMap::new() }
    }

    /// Appends a valid fullscreen program, and returns its outputs. `joined` has an entry for each
    /// tag, and a value only for tags that are not among the program's [`Program::far_reads`].
    pub fn append(&mut self, source: &Program, joined: &[Joined]) -> Vec<ExpressionId> {
        let usage = source.usage();
        let join = |id: DeclarationId| source[id].tag.and_then(|tag| joined.get(tag as usize).copied());
        let Self { program, resources, samplers } = self;
        source.splice_fragment(program, |code: &mut Code, _: &Importer, id| match &source[id].kind {
            &ExpressionKind::Declared(old) => {
                let mut declare = |tag| code.program.declare(Declaration { tag: Some(tag), ..source[old].clone() });
                let new = match &source[old].kind {
                    &DeclarationKind::Sampler(state) => {
                        let textures = usage.sources[&Source::Declared(old)].textures.iter();
                        let tags = textures.filter_map(|&texture| match texture {
                            Source::Declared(texture) if let Some(Joined::Tag(tag)) = join(texture) => Some(tag),
                            _ => None,
                        });
                        let tag = samplers.len() as u32;
                        *samplers.entry((state, tags.collect())).or_insert_with(|| declare(tag))
                    }
                    DeclarationKind::Texture { .. } | DeclarationKind::Buffer(_) => match join(old)? {
                        Joined::Tag(tag) => *resources.entry(tag).or_insert_with(|| declare(tag)),
                        Joined::Value(value) => return Some(value),
                    },
                    _ => return None,
                };
                Some(code.value(new))
            }
            ExpressionKind::Texture(operation, _) => {
                let ExpressionKind::Declared(texture) = source[source[id].operands[0]].kind else { return None };
                let Joined::Value(value) = join(texture)? else { return None };
                Some(if *operation == TextureOperation::Size { code.value(Semantic::TargetSize) } else { value })
            }
            _ => None,
        })
    }

    /// Passes an output through `convert`, for a later program to read.
    pub fn hand_on(
        &mut self,
        output: ExpressionId,
        convert: impl FnOnce(&mut Code, ExpressionId) -> ExpressionId,
    ) -> Joined {
        let mut value = output;
        // WGSL rejects faults in constant arithmetic that it allows on a texel, so hide a constant.
        if self.program.constant(output).is_some() {
            let variable = self.program.push(Expression::new(ExpressionKind::Variable, [output]));
            value = self.program.push(Expression::new(ExpressionKind::Get, [variable]));
        }
        Joined::Value(convert(&mut Code::new(&mut self.program), value))
    }

    pub fn finish(mut self, outputs: &[ExpressionId]) -> Program {
        self.program.set_fragment(outputs);
        self.program
    }
}

impl Program {
    /// The tags of the textures that a valid fullscreen program uses for more than their size and
    /// the texel under its own pixel.
    pub(crate) fn far_reads(&self) -> BTreeSet<u32> {
        let live = self.live();
        let accesses = live.iter().copied().filter(|&id| matches!(self[id].kind, ExpressionKind::Texture(..)));
        // Past the target's edge, a derivative sees the edge texel again, and not a new value.
        let differentiates = self.differentiates_fetched_values(&live);
        let far = accesses.filter(|&id| differentiates || !self.stays_at_own_pixel(id));
        far.filter_map(|id| self.declared(self[id].operands[0])?.tag).collect()
    }

    fn stays_at_own_pixel(&self, id: ExpressionId) -> bool {
        let Expression { kind: ExpressionKind::Texture(operation, arguments), operands } = &self[id] else {
            return false;
        };
        let stage = self.stages.finish[Stage::Fragment as usize].and_then(|finish| self.scope(finish));
        let is_zero = |id| self.constant(id).is_some_and(|constant| constant.numbers().all(|number| number == 0.0));
        let mut arguments = arguments.iter().rev().zip(operands.iter().rev());
        let at_top = arguments.all(|(&argument, &value)| argument == TextureArgument::Level && is_zero(value));
        let in_stage = self.scopes(id).last() == stage;
        match operation {
            TextureOperation::Size => at_top,
            TextureOperation::Sample => at_top && in_stage && self.is_own_uv(operands[2]),
            TextureOperation::Load => at_top && in_stage && self.is_own_texel(operands[1]),
            _ => false,
        }
    }

    /// A fullscreen program's only varying is `uv`.
    fn is_own_uv(&self, id: ExpressionId) -> bool {
        let uv = self.first_two_of(id).unwrap_or(id);
        self.declared(uv).is_some_and(|declared| matches!(declared.kind, DeclarationKind::Varying(_)))
    }

    /// `fragCoord.xy` or `uv * targetSize`, perhaps rounded down or converted.
    fn is_own_texel(&self, mut id: ExpressionId) -> bool {
        let is = |id: ExpressionId, semantic| self[id].kind == ExpressionKind::Semantic(semantic);
        loop {
            match (&self[id].kind, &self[id].operands[..]) {
                (ExpressionKind::Construct(Type::Vector(scalar, 2)), &[inner])
                    if *scalar != crate::shader::Scalar::Bool =>
                {
                    id = inner
                }
                (ExpressionKind::Apply(Operation::Floor | Operation::Trunc), &[inner]) => id = inner,
                (ExpressionKind::Apply(Operation::Multiply), &[a, b]) => {
                    return [(a, b), (b, a)]
                        .iter()
                        .any(|&(uv, size)| self.is_own_uv(uv) && is(size, Semantic::TargetSize));
                }
                _ => return self.first_two_of(id).is_some_and(|vector| is(vector, Semantic::FragCoord)),
            }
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

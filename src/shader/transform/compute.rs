//! Turns a fullscreen program into a compute program that stores the same texels.

use super::Emitter;
use crate::shader::{
    Declaration, DeclarationKind, Expression, ExpressionId, ExpressionKind, Importer, Operation, Program, Scalar,
    Semantic, TextureArgument, TextureOperation, Type,
};

const WORKGROUP: [u32; 3] = [8, 8, 1];

/// Where one fragment output is stored, and what is done to it on the way.
pub(crate) struct Texel<F> {
    pub texture: Declaration,
    pub convert: F,
}

impl Program {
    /// Whether a node reads the pixels around its own, for a derivative, to choose a mip, or within its subgroup.
    pub(super) fn needs_neighbors(&self, id: ExpressionId) -> bool {
        match &self[id].kind {
            ExpressionKind::Apply(operation) => operation.is_derivative(),
            ExpressionKind::Subgroup(_) => true,
            ExpressionKind::Texture(operation, arguments) if operation.needs_derivatives(arguments) => {
                let kind = |position: usize| self.declared(self[id].operands[position]).map(|declared| &declared.kind);
                !matches!(kind(0), Some(DeclarationKind::Texture { mipmapped: false, .. }))
                    || matches!(kind(1), Some(DeclarationKind::Sampler(Some(state))) if state.anisotropy > 1)
            }
            _ => false,
        }
    }

    /// A valid fullscreen program as a compute one, with a thread for each pixel. It is `None` if
    /// the program needs what only a fragment stage has.
    pub(crate) fn as_compute<F>(&self, outputs: &[Texel<F>]) -> Option<Program>
    where
        F: Fn(&mut Emitter, ExpressionId) -> ExpressionId,
    {
        use ExpressionKind::{Discard, Semantic as Builtin, WriteDepth};
        let is_raster = |id: ExpressionId| {
            matches!(
                self[id].kind,
                Discard
                    | WriteDepth
                    | Builtin(Semantic::FrontFacing | Semantic::PrimitiveIndex | Semantic::ThreadCount)
            )
        };
        if self.uses_subgroups() || self.live().into_iter().any(|id| is_raster(id) || self.needs_neighbors(id)) {
            return None;
        }
        let mut program = Program::new();
        let [texel, frag_coord, uv] = pixel(&mut Emitter::new(&mut program));
        program.begin_stage(None);
        let results =
            self.splice_fragment(&mut program, |code: &mut Emitter, copies: &Importer, id| match &self[id].kind {
                Builtin(Semantic::FragCoord) => Some(frag_coord),
                ExpressionKind::Declared(varying) if matches!(self[*varying].kind, DeclarationKind::Varying(_)) => {
                    Some(uv)
                }
                ExpressionKind::Texture(operation, arguments) if operation.needs_derivatives(arguments) => {
                    let operands: Vec<_> = self[id].operands.iter().map(|&operand| copies.copied(operand)).collect();
                    let arguments = arguments.iter().copied().zip(operands[3..].iter().copied());
                    let layer = arguments.filter(|(argument, _)| *argument == TextureArgument::Layer);
                    let level = (TextureArgument::Level, code.literal(0.0));
                    Some(code.value(Expression::texture(
                        TextureOperation::Sample,
                        &operands[..3],
                        layer.chain([level]),
                    )))
                }
                _ => None,
            });
        for (Texel { texture, convert }, result) in outputs.iter().zip(results) {
            let mut code = Emitter::new(&mut program);
            let (texture, value) = (code.read(texture), convert(&mut code, result));
            program.push(Expression::texture(TextureOperation::Store, [texture, texel, value], []));
        }
        program.set_compute(WORKGROUP);
        Some(program)
    }
}

/// The thread's texel, and what a fragment stage would have as `fragCoord` and `uv` there.
fn pixel(code: &mut Emitter) -> [ExpressionId; 3] {
    let thread = code.value(Semantic::GlobalId);
    let texel = code.swizzle(thread, "xy");
    let corner = code.construct(Type::of(Scalar::Float, 2), [texel]);
    let center = code.with(Operation::Add, corner, 0.5);
    let (far_plane, size) = (code.literal([1.0, 1.0]), code.value(Semantic::TargetSize));
    [texel, code.construct(Type::VEC4F, [center, far_plane]), code.apply(Operation::Divide, [center, size])]
}

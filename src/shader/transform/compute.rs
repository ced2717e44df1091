//! Turns a fullscreen program into a compute program that stores the same texels.

use super::Emitter;
use crate::shader::{
    DeclarationKind, Expression, ExpressionId, ExpressionKind, Importer, Operation, Program, Scalar, Semantic,
    TextureArgument, TextureOperation, Type,
};

/// A GPU starts workgroups at a fixed rate, which small ones leave a short program waiting on. A width of 8 keeps the
/// threads that run together in a block of neighbouring pixels.
const WORKGROUP: [u32; 3] = [8, 32, 1];

/// Stands in for the raster hardware around a fragment stage. Each method writes code for one texel.
pub(crate) trait Raster {
    /// Whether a fragment there passes the depth test, unless all do.
    fn test(&self, code: &mut Emitter, texel: ExpressionId) -> Option<ExpressionId>;
    /// Stores the outputs of a fragment that has passed.
    fn draw(&self, code: &mut Emitter, texel: ExpressionId, outputs: &[ExpressionId]);
    /// Stores whatever a texel gets if its fragment fails.
    fn pass_over(&self, code: &mut Emitter, texel: ExpressionId);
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
    pub(crate) fn as_compute(&self, raster: &impl Raster) -> Option<Program> {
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
        let passes = raster.test(&mut Emitter::new(&mut program), texel);
        if let Some(passes) = passes {
            program.begin_when(passes, None);
        }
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
                // The thread has the whole numbers already, and converting floats is among a GPU's slowest arithmetic.
                ExpressionKind::Texture(TextureOperation::Load, arguments)
                    if arguments.is_empty() && self.is_center(self[id].operands[1]) =>
                {
                    let operands = [copies.copied(self[id].operands[0]), texel];
                    Some(code.value(Expression::texture(TextureOperation::Load, operands, [])))
                }
                _ => None,
            });
        raster.draw(&mut Emitter::new(&mut program), texel, &results);
        if passes.is_some() {
            program.otherwise();
            raster.pass_over(&mut Emitter::new(&mut program), texel);
            program.end();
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

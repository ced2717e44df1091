//! Computes the size of memory that a program only measures. It then needs no binding, so it can be the pass's own
//! attachment, share memory with that attachment, or never be allocated.

use crate::plan::ResourceKind;
use crate::render::{BufferCount, Part, TargetDescription, TargetShape, TargetSize};
use crate::shader::Operation::{
    Add, Divide, FirstLeadingBit, Floor, Less, Max, Min, Multiply, Select, ShiftRight, Subtract,
};
use crate::shader::{
    Emitter, ExpressionId, ExpressionKind, Importer, Program, Scalar, Semantic, Tag, TextureOperation, Type,
    ValidationError,
};
use crate::technique::resolved::{ResolvedResource, Slot, SlotAccess};

/// The program without its bindings of measured memory, if it has any.
pub(super) fn inline_sizes(
    program: &Program,
    slots: &[Slot],
    resources: &[ResolvedResource],
) -> Result<Option<Program>, Vec<ValidationError>> {
    let measured = |tag: Tag| slots.get(tag.slot()?).filter(|slot| slot.access == SlotAccess::Measure)?.location();
    if !program.declarations().any(|(_, declaration)| declaration.tag.and_then(measured).is_some()) {
        return Ok(None);
    }
    program.validate()?;
    Ok(Some(program.rewritten(|code: &mut Emitter, copies: &Importer, id| {
        let (kind, operands) = (&program[id].kind, &program[id].operands);
        let resource = program
            .declared(*operands.first()?)
            .filter(|_| matches!(kind, ExpressionKind::Texture(..) | ExpressionKind::Count));
        let at = measured(resource?.tag?)?;
        Some(match (&resources[at.resource].kind, kind) {
            (ResourceKind::Buffer { description, .. }, _) => {
                // A view's element may cover several of the buffer's own.
                let (count, covered) =
                    (count(code, description.count), resource?.element()?.stride() / description.stride);
                if covered > 1 { code.with(Divide, count, covered) } else { count }
            }
            (ResourceKind::Target { description, .. }, ExpressionKind::Texture(TextureOperation::Layers, _)) => {
                code.literal(description.shape.depth())
            }
            (ResourceKind::Target { description, .. }, ExpressionKind::Texture(TextureOperation::Levels, _)) => {
                levels(code, description, at.part)
            }
            (ResourceKind::Target { description, .. }, _) => {
                let level = operands.get(1).map(|&level| copies.copied(level));
                size(code, description, at.part, level, program.ty(id)?)
            }
        })
    })))
}

fn count(code: &mut Emitter, count: BufferCount) -> ExpressionId {
    let (target, mip, times) = match count {
        BufferCount::Fixed(count) => return code.literal(count),
        // Such a buffer is bound to be measured, so this is never reached.
        BufferCount::PerRow { times, .. } => return code.literal(times),
        BufferCount::PerTexel { target, mip, times } => (target, mip, times),
    };
    let size = size(code, &target, Part { mip: Some(mip), layer: None }, None, Type::VEC2F);
    let size = code.construct(Type::of(Scalar::UInt, 2), [size]);
    let (width, height) = (code.swizzle(size, "x"), code.swizzle(size, "y"));
    let texels = code.apply(Multiply, [width, height]);
    code.with(Multiply, texels, times.saturating_mul(target.layers(mip)))
}

/// How many mips a shader sees of a part.
fn levels(code: &mut Emitter, target: &TargetDescription, part: Part) -> ExpressionId {
    if part.mip.is_some() || !target.has_varying_mips() {
        return code.literal(part.mip.map_or(target.mips, |_| 1));
    }
    let size = size(code, target, part, None, Type::VEC2F);
    let (width, height) = (code.swizzle(size, "x"), code.swizzle(size, "y"));
    let longest = code.apply(Max, [width, height]);
    let mut longest = code.construct(Type::UINT, [longest]);
    if let TargetShape::Volume(depth) = target.shape {
        longest = code.with(Max, longest, depth);
    }
    let halvings = code.apply(FirstLeadingBit, [longest]);
    let levels = code.with(Add, halvings, 1u32);
    code.with(Min, levels, target.mips)
}

/// [`TargetDescription::extent`] as a Vec2f, or a Vec3f for a volume.
fn size(
    code: &mut Emitter,
    target: &TargetDescription,
    part: Part,
    level: Option<ExpressionId>,
    ty: Type,
) -> ExpressionId {
    let mut size = match target.size {
        TargetSize::Absolute(width, height) => code.literal([width as f32, height as f32]),
        TargetSize::Viewport(scale) => viewport_share(code, scale, 1, target.least_side()),
        TargetSize::Tiles(scale, tile) => viewport_share(code, scale, tile, target.least_side()),
        TargetSize::Mip(scale, tile, mip) => {
            let share = viewport_share(code, scale, tile, 1);
            let halved = code.with(Multiply, share, 0.5f32.powi(mip as i32));
            let halved = code.apply(Floor, [halved]);
            let halved = code.with(Max, halved, 1.0);
            widened(code, halved, target.least_side())
        }
    };
    if ty == Type::VEC3F {
        let depth = code.literal(target.shape.depth() as f32);
        size = code.construct(ty, [size, depth]);
    }
    let mip = part.mip.filter(|&mip| mip > 0).map(|mip| code.literal(mip));
    mip.into_iter().chain(level).fold(size, |size, halvings| {
        let whole = code.construct(Type::of(Scalar::UInt, ty.components() as u8), [size]);
        let halvings = code.construct(Type::UINT, [halvings]);
        let halvings = code.with(Min, halvings, 31u32);
        let halved = code.apply(ShiftRight, [whole, halvings]);
        let halved = code.with(Max, halved, 1u32);
        code.construct(ty, [halved])
    })
}

fn viewport_share(code: &mut Emitter, scale: f32, tile: u32, least_side: u32) -> ExpressionId {
    let mut size = code.value(Semantic::ViewportSize);
    if scale != 1.0 {
        // Rounds half up with one inexact step, the product, so that it matches the CPU's.
        let halves = code.with(Multiply, size, (2.0 * scale).min(f32::MAX));
        let halves = code.apply(Floor, [halves]);
        let halves = code.with(Add, halves, 1.0);
        let nearest = code.with(Multiply, halves, 0.5);
        let nearest = code.apply(Floor, [nearest]);
        size = code.with(Max, nearest, 1.0);
    }
    if tile > 1 {
        // In integers, since a GPU may divide floats inexactly.
        let pixels = code.construct(Type::of(Scalar::UInt, 2), [size]);
        let last = code.with(Subtract, pixels, 1u32);
        let last = code.with(Divide, last, tile);
        let tiles = code.with(Add, last, 1u32);
        size = code.construct(Type::VEC2F, [tiles]);
    }
    widened(code, size, least_side)
}

/// A size whose longer side is at least `least_side`.
fn widened(code: &mut Emitter, mut size: ExpressionId, least_side: u32) -> ExpressionId {
    if least_side > 1 {
        let (width, height, least) =
            (code.swizzle(size, "x"), code.swizzle(size, "y"), code.literal(least_side as f32));
        let longest = code.apply(Max, [width, height]);
        let too_small = code.apply(Less, [longest, least]);
        let width = code.apply(Select, [too_small, least, width]);
        size = code.construct(Type::VEC2F, [width, height]);
    }
    size
}

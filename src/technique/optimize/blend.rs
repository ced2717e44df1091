//! What blending and a write mask make of a fragment, as shader code.

use crate::plan::{Attachment, BlendEquation, BlendFactor, BlendOperation};
use crate::render::TargetFormat;
use crate::shader::Operation::{Add, Max, Min, Multiply, Saturate, Select, Subtract};
use crate::shader::{Constant, Emitter, ExpressionId, Scalar, Type};

/// The four channels that an attachment gets when `fragment` is drawn over the texel `under`, before they are rounded.
pub(super) fn blended<T>(
    code: &mut Emitter,
    attached: &Attachment<T>,
    format: TargetFormat,
    fragment: ExpressionId,
    under: ExpressionId,
) -> ExpressionId {
    let mut result = super::texel::widened(code, fragment);
    if let Some(blend) = attached.blend {
        let source = if super::texel::is_normalized(format) { code.apply(Saturate, [result]) } else { result };
        let (color, alpha) = blend.equations();
        let (color, alpha) = (join(code, color, "xyz", source, under), join(code, alpha, "w", source, under));
        result = code.construct(Type::VEC4F, [color, alpha]);
    }
    if attached.write_mask != [true; 4] {
        let mask = code.literal(Constant::from_bits(Type::of(Scalar::Bool, 4), attached.write_mask.map(u32::from)));
        result = code.apply(Select, [mask, result, under]);
    }
    result
}

/// Some channels of two colours, joined by an equation.
fn join(
    code: &mut Emitter,
    equation: BlendEquation,
    channels: &str,
    source: ExpressionId,
    under: ExpressionId,
) -> ExpressionId {
    use BlendFactor::*;
    let sides = [source, under].map(|color| code.swizzle(color, channels));
    let alphas = [source, under].map(|color| code.swizzle(color, "w"));
    let mut scaled = |side: ExpressionId, factor: BlendFactor| {
        let one = code.literal(1.0);
        let factor = match factor {
            // Even an infinite value counts for nothing.
            Zero => return code.literal(Constant::from_bits(Type::of(Scalar::Float, channels.len() as u8), [0; 4])),
            One => return side,
            Source => sides[0],
            OneMinusSource => code.apply(Subtract, [one, sides[0]]),
            SourceAlpha => alphas[0],
            OneMinusSourceAlpha => code.apply(Subtract, [one, alphas[0]]),
            Destination => sides[1],
            OneMinusDestination => code.apply(Subtract, [one, sides[1]]),
            DestinationAlpha => alphas[1],
            OneMinusDestinationAlpha => code.apply(Subtract, [one, alphas[1]]),
            SourceAlphaSaturated if channels == "w" => return side,
            SourceAlphaSaturated => {
                let room = code.apply(Subtract, [one, alphas[1]]);
                code.apply(Min, [alphas[0], room])
            }
        };
        code.apply(Multiply, [side, factor])
    };
    let [new, old] = [scaled(sides[0], equation.source), scaled(sides[1], equation.destination)];
    match equation.operation {
        BlendOperation::Add => code.apply(Add, [new, old]),
        BlendOperation::Subtract => code.apply(Subtract, [new, old]),
        BlendOperation::ReverseSubtract => code.apply(Subtract, [old, new]),
        BlendOperation::Min => code.apply(Min, sides),
        BlendOperation::Max => code.apply(Max, sides),
    }
}

//! What a colour becomes when it is drawn to a target and read back, as shader code.

use crate::render::TargetFormat;
use crate::shader::Operation::{
    Abs, BitAnd, Divide, Equal, Less, Max, Min, Multiply, Pow, Round, Saturate, Select, Subtract, Trunc,
};
use crate::shader::{Constant, Emitter, ExpressionId, Scalar, Type};

/// Whether [`stored`] can say what a format does. Devices approximate the sRGB curve, and round to
/// ten bits, each in its own way.
pub(super) fn is_predictable(format: TargetFormat) -> bool {
    !format.is_srgb() && format != TargetFormat::Rgb10a2Unorm
}

/// The four channels that a shader would load after `output` was drawn to `format`: clamped,
/// rounded, and with 0, 0, 1 for the channels that it lacks.
pub(super) fn stored(code: &mut Emitter, output: ExpressionId, format: TargetFormat) -> ExpressionId {
    use TargetFormat::*;
    let (scalar, width) = code.program.ty(output).and_then(Type::lanes).unwrap_or((Scalar::Float, 4));
    let channels = format.channels() as u8;
    let kept = if width > channels { code.swizzle(output, &"xyzw"[..channels.into()]) } else { output };
    let rounded = match format {
        Rgba8Unorm | Bgra8Unorm | Rg8Unorm | R8Unorm => byte(code, kept),
        R16Float | Rg16Float | Rgba16Float => small_float(code, kept, &[10; 4][..channels.into()]),
        Rg11b10Ufloat => {
            let positive = code.with(Max, kept, 0.0);
            small_float(code, positive, &[6, 6, 5])
        }
        _ => kept,
    };
    let missing = &[0.0, 0.0, 0.0, 1.0][channels.into()..];
    match Constant::from_numbers(Type::of(scalar, 4 - channels), missing) {
        Some(missing) => {
            let missing = code.literal(missing);
            code.construct(Type::of(scalar, 4), [rounded, missing])
        }
        None => rounded,
    }
}

/// What to store in a linear `format` for it to hold a Vec4f's sRGB bytes. They follow the exact
/// curve, so they can be one step from a device's own.
pub(super) fn srgb_encoded(code: &mut Emitter, color: ExpressionId, format: TargetFormat) -> ExpressionId {
    let clamped = code.apply(Saturate, [color]);
    let linear = code.swizzle(clamped, "xyz");
    let curved = code.with(Pow, linear, 1.0 / 2.4);
    let curved = code.with(Multiply, curved, 1.055);
    let (curved, straight) = (code.with(Subtract, curved, 0.055), code.with(Multiply, linear, 12.92));
    let is_dark = code.with(Less, linear, 0.003_130_8);
    let (encoded, alpha) = (code.apply(Select, [is_dark, straight, curved]), code.swizzle(clamped, "w"));
    let texel = code.construct(Type::VEC4F, [encoded, alpha]);
    stored(code, texel, format)
}

fn byte(code: &mut Emitter, value: ExpressionId) -> ExpressionId {
    let clamped = code.apply(Saturate, [value]);
    let scaled = code.with(Multiply, clamped, 255.0);
    let whole = code.apply(Round, [scaled]);
    code.with(Divide, whole, 255.0)
}

/// A float with five exponent bits, and for each channel these mantissa bits. Render targets round
/// toward zero, so what is too large becomes the largest finite value; infinity and NaN stay.
fn small_float(code: &mut Emitter, value: ExpressionId, mantissas: &[i32]) -> ExpressionId {
    const EXPONENT: u32 = 0x7f80_0000;
    let (floats, uints) =
        (Type::of(Scalar::Float, mantissas.len() as u8), Type::of(Scalar::UInt, mantissas.len() as u8));
    let each =
        |number: fn(i32) -> f32| Constant::from_bits(floats, mantissas.iter().map(|&bits| number(bits).to_bits()));

    let finite = code.with(Min, value, each(|bits| 65536.0 - 2f32.powi(15 - bits)));
    let finite = code.with(Max, finite, each(|bits| 2f32.powi(15 - bits) - 65536.0));
    let normal = code.bitcast(uints, finite);
    let normal =
        code.with(BitAnd, normal, Constant::from_bits(uints, mantissas.iter().map(|bits| u32::MAX << (23 - bits))));
    let normal = code.bitcast(floats, normal);

    let subnormal = code.with(Multiply, value, each(|bits| 2f32.powi(14 + bits)));
    let subnormal = code.apply(Trunc, [subnormal]);
    let subnormal = code.with(Multiply, subnormal, each(|bits| 2f32.powi(-14 - bits)));
    let magnitude = code.apply(Abs, [value]);
    let is_subnormal = code.with(Less, magnitude, 2f32.powi(-14));
    let rounded = code.apply(Select, [is_subnormal, subnormal, normal]);

    let bits = code.bitcast(uints, value);
    let exponent = code.with(BitAnd, bits, EXPONENT);
    let is_special = code.with(Equal, exponent, EXPONENT);
    code.apply(Select, [is_special, value, rounded])
}

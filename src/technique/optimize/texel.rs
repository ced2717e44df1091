//! What a colour becomes when it is drawn to a target and read back, as shader code.

use crate::render::TargetFormat;
use crate::shader::Operation::{
    Abs, Add, BitAnd, Divide, Less, Max, Min, Multiply, Negate, Pow, Saturate, Select, Subtract, Trunc,
};
use crate::shader::{Constant, Emitter, ExpressionId, Scalar, Type};

/// Whether [`stored`] can say what a format does. Devices approximate the sRGB curve, and round to
/// ten bits, each in its own way.
pub(super) fn is_predictable(format: TargetFormat) -> bool {
    !format.is_srgb() && format != TargetFormat::Rgb10a2Unorm
}

/// Whether a format holds only 0 to 1.
pub(super) fn is_normalized(format: TargetFormat) -> bool {
    use TargetFormat::*;
    format.is_srgb() || matches!(format, Rgba8Unorm | Bgra8Unorm | Rg8Unorm | R8Unorm | Rgb10a2Unorm)
}

/// The four channels that a shader would load after `output` was drawn to `format`: clamped,
/// rounded, and with 0, 0, 1 for the channels that it lacks.
pub(super) fn stored(code: &mut Emitter, output: ExpressionId, format: TargetFormat) -> ExpressionId {
    use TargetFormat::*;
    let (width, channels) = (lanes(code, output).1, format.channels() as u8);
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
    widened(code, rounded)
}

/// What to store in `format` for it to hold what drawing `output` would leave there.
pub(super) fn for_store(code: &mut Emitter, output: ExpressionId, format: TargetFormat) -> ExpressionId {
    // A store rounds as a draw does, but may not clamp as one: lavapipe's differ on NaN.
    match format {
        TargetFormat::Rg11b10Ufloat => stored(code, output, format),
        _ if is_normalized(format) => {
            let clamped = code.apply(Saturate, [output]);
            widened(code, clamped)
        }
        _ => widened(code, output),
    }
}

/// What to store for a target of format `to` to hold a colour that has first been through one of format `via`. An sRGB
/// target is stored to through its linear twin.
pub(super) fn passed_on(code: &mut Emitter, color: ExpressionId, via: TargetFormat, to: TargetFormat) -> ExpressionId {
    let color = if via == TargetFormat::Rgba16Float && is_normalized(to) {
        // The least and the greatest half floats cannot be told apart there, so dropping the low bits is enough.
        let clamped = code.apply(Saturate, [color]);
        without_low_bits(code, clamped, &[10; 4])
    } else {
        stored(code, color, via)
    };
    if to.is_srgb() { srgb_encoded(code, color) } else { for_store(code, color, to) }
}

/// A value with 0, 0, 1 for the channels that it lacks.
pub(super) fn widened(code: &mut Emitter, value: ExpressionId) -> ExpressionId {
    let (scalar, width) = lanes(code, value);
    match Constant::from_numbers(Type::of(scalar, 4 - width), &[0.0, 0.0, 0.0, 1.0][width.into()..]) {
        Some(missing) => {
            let missing = code.literal(missing);
            code.construct(Type::of(scalar, 4), [value, missing])
        }
        None => value,
    }
}

fn lanes(code: &Emitter, value: ExpressionId) -> (Scalar, u8) {
    code.program.ty(value).and_then(Type::lanes).unwrap_or((Scalar::Float, 4))
}

/// What to store in a linear target of bytes for it to hold a Vec4f's sRGB bytes. They follow the exact
/// curve, so they can be one step from a device's own.
pub(super) fn srgb_encoded(code: &mut Emitter, color: ExpressionId) -> ExpressionId {
    let clamped = code.apply(Saturate, [color]);
    let linear = code.swizzle(clamped, "xyz");
    let curved = code.with(Pow, linear, 1.0 / 2.4);
    let curved = code.with(Multiply, curved, 1.055);
    let (curved, straight) = (code.with(Subtract, curved, 0.055), code.with(Multiply, linear, 12.92));
    let is_dark = code.with(Less, linear, 0.003_130_8);
    let (encoded, alpha) = (code.apply(Select, [is_dark, straight, curved]), code.swizzle(clamped, "w"));
    code.construct(Type::VEC4F, [encoded, alpha])
}

fn byte(code: &mut Emitter, value: ExpressionId) -> ExpressionId {
    const WHOLE: f32 = 8_388_608.0;
    let clamped = code.apply(Saturate, [value]);
    let scaled = code.with(Multiply, clamped, 255.0);
    // A float from 2^23 up has no fraction, so adding that rounds, and is quicker on a GPU than `round`. The
    // mask changes nothing, but keeps a compiler from cancelling the sum.
    let (shifted, width) = (code.with(Add, scaled, WHOLE), lanes(code, value).1);
    let bits = code.bitcast(Type::of(Scalar::UInt, width), shifted);
    let bits = code.with(BitAnd, bits, WHOLE.to_bits() | 0xff);
    let shifted = code.bitcast(Type::of(Scalar::Float, width), bits);
    let whole = code.with(Subtract, shifted, WHOLE);
    code.with(Divide, whole, 255.0)
}

/// A float with five exponent bits, and for each channel these mantissa bits. Render targets round
/// toward zero, so what is too large becomes the largest finite value; infinity and NaN stay.
fn small_float(code: &mut Emitter, value: ExpressionId, mantissas: &[i32]) -> ExpressionId {
    let floats = Type::of(Scalar::Float, mantissas.len() as u8);
    let each =
        |number: fn(i32) -> f32| Constant::from_bits(floats, mantissas.iter().map(|&bits| number(bits).to_bits()));

    // For a finite value the bound is at most 4 above the largest, which the mask removes. For infinity and NaN it is
    // the value itself. So those need no test of their own.
    let magnitude = code.apply(Abs, [value]);
    let excess = code.with(Multiply, magnitude, f32::MIN_POSITIVE);
    let bound = code.with(Add, excess, each(|bits| 65536.0 - 2f32.powi(15 - bits)));
    let (capped, least) = (code.apply(Min, [value, bound]), code.apply(Negate, [bound]));
    let bounded = code.apply(Max, [capped, least]);

    // Every value of the format is a whole number of its least subnormal.
    let steps = code.with(Multiply, bounded, each(|bits| 2f32.powi(14 + bits)));
    let steps = code.apply(Trunc, [steps]);
    let stepped = code.with(Multiply, steps, each(|bits| 2f32.powi(-14 - bits)));
    without_low_bits(code, stepped, mantissas)
}

/// Keeps so many bits of each channel's mantissa.
fn without_low_bits(code: &mut Emitter, value: ExpressionId, mantissas: &[i32]) -> ExpressionId {
    let [floats, uints] = [Scalar::Float, Scalar::UInt].map(|scalar| Type::of(scalar, mantissas.len() as u8));
    let bits = code.bitcast(uints, value);
    let masked =
        code.with(BitAnd, bits, Constant::from_bits(uints, mantissas.iter().map(|bits| u32::MAX << (23 - bits))));
    code.bitcast(floats, masked)
}

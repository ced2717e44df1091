//! Every operator and built-in function: its name, types, folding and WGSL, on one row.

use super::Fold::{Bits, Derivative, Lanes, Typed, Whole};
use super::Shape::{Any, Exactly, Matrix, One, Triple, Vector, Wide};
use super::Spelling::{Builtin, ByScalar, Helper, Infix, Text};
use super::{Row, Shape, helpers, math};
use crate::shader::Scalar::{self, Bool, Float, Half, Int, UInt};
use crate::shader::Type;

// The first of each list is the type that bare numbers get.
const FLOAT: &[Scalar] = &[Float, Half];
const SINGLE: &[Scalar] = &[Float];
const SIGNED: &[Scalar] = &[Float, Half, Int];
const NUMBER: &[Scalar] = &[Float, Half, Int, UInt];
const INTEGER: &[Scalar] = &[UInt, Int];
const LOGIC: &[Scalar] = &[UInt, Int, Bool];
const BOOL: &[Scalar] = &[Bool];
const EVERY: &[Scalar] = &[Float, Half, Int, UInt, Bool];

const F: Shape = Exactly(Type::FLOAT);
const I: Shape = Exactly(Type::INT);
const U: Shape = Exactly(Type::UINT);
const VEC2: Shape = Exactly(Type::VEC2F);
const VEC3: Shape = Exactly(Type::VEC3F);
const VEC4: Shape = Exactly(Type::VEC4F);
const IVEC4: Shape = Exactly(Type::Vector(Int, 4));
const UVEC4: Shape = Exactly(Type::VEC4U);
const MAT4: Shape = Exactly(Type::MAT4F);

macro_rules! operations {
    ($($variant:ident $name:literal $scalars:ident [$($operand:expr),*] -> $result:expr, $fold:expr $(, $method:ident($value:expr))*;)*) => {
        /// An operator or built-in function. Each means what WGSL's does, except that a scalar is
        /// accepted wherever it can spread over a vector, and that `Select` takes its condition first.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Operation { $(#[doc = concat!("`", $name, "`")] $variant),* }

        impl Operation {
            /// Every operation.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub(super) fn row(self) -> &'static Row {
                static ROWS: &[Row] = &[$(
                    Row {
                        name: $name, scalars: $scalars, operands: &[$($operand),*], result: $result, fold: $fold,
                        spelling: Builtin, expected: None, matrices: None, refusal: None,
                    }$(.$method($value))*
                ),*];
                &ROWS[self as usize]
            }
        }
    };
}

operations! {
    Add "+" NUMBER [Any, Any] -> Any, Lanes(|[a, b, ..]| a + b), spelled(Infix), with_matrices(math::sum_type);
    Subtract "-" NUMBER [Any, Any] -> Any, Lanes(|[a, b, ..]| a - b), spelled(Infix), with_matrices(math::sum_type);
    Multiply "*" NUMBER [Any, Any] -> Any, Typed(math::multiply), spelled(Infix), with_matrices(math::product_type),
        expecting("numeric scalars or vectors of one type and size, or a matrix and a Float, vector or matrix of its size");
    Divide "/" NUMBER [Any, Any] -> Any, Lanes(|[a, b, ..]| a / b), spelled(Infix), refusing(math::zero_divisor);
    Remainder "%" NUMBER [Any, Any] -> Any, Typed(math::remainder), spelled(Infix), refusing(math::zero_divisor);
    Negate "-" SIGNED [Any] -> Any, Lanes(|[a, ..]| -a), spelled(Text("-($0)"));
    Mod "mod" NUMBER [Any, Any] -> Any, Typed(math::modulo), refusing(math::zero_divisor),
        spelled(ByScalar(|scalar| match scalar {
            Float | Half => "$0 - $1 * floor($0 / $1)",
            Int => "$0 % $1 + select($T(), $1, sign($0 % $1) * sign($1) < $T())",
            _ => "$0 % $1",
        }));

    Less "lt" NUMBER [Any, Any] -> Wide(Bool), Lanes(|[a, b, ..]| (a < b).into()), spelled(Text("$0 < $1"));
    LessEqual "le" NUMBER [Any, Any] -> Wide(Bool), Lanes(|[a, b, ..]| (a <= b).into()), spelled(Text("$0 <= $1"));
    Greater "gt" NUMBER [Any, Any] -> Wide(Bool), Lanes(|[a, b, ..]| (a > b).into()), spelled(Text("$0 > $1"));
    GreaterEqual "ge" NUMBER [Any, Any] -> Wide(Bool), Lanes(|[a, b, ..]| (a >= b).into()), spelled(Text("$0 >= $1"));
    Equal "eq" EVERY [Any, Any] -> Wide(Bool), Lanes(|[a, b, ..]| (a == b).into()), spelled(Text("$0 == $1")),
        expecting("two scalars or vectors of one type and size");
    NotEqual "ne" EVERY [Any, Any] -> Wide(Bool), Lanes(|[a, b, ..]| (a != b).into()), spelled(Text("$0 != $1")),
        expecting("two scalars or vectors of one type and size");
    All "all" BOOL [Any] -> One, Whole(|v| vec![(!v[0].contains(&0.0)).into()]);
    Any "any" BOOL [Any] -> One, Whole(|v| vec![v[0].contains(&1.0).into()]);
    Select "select" EVERY [Wide(Bool), Any, Any] -> Any, Lanes(|[when, a, b, _]| if when != 0.0 { a } else { b }),
        spelled(Text("select($2, $1, $0)")), expecting("a Bool condition, then two scalars or vectors of one type and size");

    Abs "abs" NUMBER [Any] -> Any, Lanes(|[a, ..]| a.abs());
    Sign "sign" SIGNED [Any] -> Any, Lanes(|[a, ..]| if a == 0.0 { 0.0 } else { a.signum() });
    Min "min" NUMBER [Any, Any] -> Any, Lanes(|[a, b, ..]| a.min(b));
    Max "max" NUMBER [Any, Any] -> Any, Lanes(|[a, b, ..]| a.max(b));
    Clamp "clamp" NUMBER [Any, Any, Any] -> Any, Lanes(|[a, low, high, _]| a.max(low).min(high)), refusing(math::crossed_bounds);
    Saturate "saturate" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.clamp(0.0, 1.0));
    Floor "floor" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.floor());
    Ceil "ceil" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.ceil());
    Round "round" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.round_ties_even());
    Trunc "trunc" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.trunc());
    Fract "fract" FLOAT [Any] -> Any, Lanes(|[a, ..]| a - a.floor());
    ModfFract "modf" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.fract()), spelled(Text("$0 - trunc($0)"));
    // naga gives the exponent of a Half a type that WGSL lacks, so these two go by way of Floats.
    FrexpFract "frexp" FLOAT [Any] -> Any, Lanes(|[a, ..]| a / math::exponent(a).exp2()),
        spelled(ByScalar(|scalar| if scalar == Half { "$T(frexp($F($0)).fract)" } else { "frexp($0).fract" }));
    FrexpExponent "frexp" FLOAT [Any] -> Wide(Int), Lanes(|[a, ..]| math::exponent(a)),
        spelled(ByScalar(|scalar| if scalar == Half { "frexp($F($0)).exp" } else { "frexp($0).exp" }));
    Ldexp "ldexp" FLOAT [Any, Wide(Int)] -> Any, Lanes(|[a, power, ..]| a * power.exp2()), refusing(math::large_exponent),
        expecting("a float scalar or vector, and an Int exponent");
    Mix "mix" FLOAT [Any, Any, Any] -> Any, Lanes(|[a, b, t, _]| a * (1.0 - t) + b * t);
    Step "step" FLOAT [Any, Any] -> Any, Lanes(|[edge, a, ..]| (a >= edge).into());
    Smoothstep "smoothstep" FLOAT [Any, Any, Any] -> Any, Lanes(math::smoothstep), refusing(math::equal_edges);
    Fma "fma" FLOAT [Any, Any, Any] -> Any, Lanes(|[a, b, c, _]| a * b + c);
    QuantizeToF16 "quantizeToF16" SINGLE [Any] -> Any, Lanes(|[a, ..]| math::from_half(math::to_half(a)));

    Sqrt "sqrt" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.sqrt());
    InverseSqrt "inverseSqrt" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.sqrt().recip());
    Pow "pow" FLOAT [Any, Any] -> Any, Lanes(|[a, b, ..]| if a < 0.0 { f64::NAN } else { a.powf(b) });
    Exp "exp" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.exp());
    Exp2 "exp2" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.exp2());
    Log "log" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.ln());
    Log2 "log2" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.log2());
    Radians "radians" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.to_radians());
    Degrees "degrees" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.to_degrees());
    Sin "sin" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.sin());
    Cos "cos" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.cos());
    Tan "tan" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.tan());
    Asin "asin" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.asin());
    Acos "acos" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.acos());
    Atan "atan" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.atan());
    Atan2 "atan2" FLOAT [Any, Any] -> Any, Lanes(|[y, x, ..]| y.atan2(x));
    Sinh "sinh" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.sinh());
    Cosh "cosh" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.cosh());
    Tanh "tanh" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.tanh());
    Asinh "asinh" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.asinh());
    Acosh "acosh" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.acosh());
    Atanh "atanh" FLOAT [Any] -> Any, Lanes(|[a, ..]| a.atanh());

    Dot "dot" NUMBER [Vector, Vector] -> One, Typed(math::typed_dot), expecting("two float vectors of the same size");
    Cross "cross" FLOAT [Triple, Triple] -> Triple, Whole(|v| math::cross(&v[0], &v[1])), expecting("cross(Vec3f, Vec3f)");
    Length "length" FLOAT [Any] -> One, Whole(|v| vec![math::dot(&v[0], &v[0]).sqrt()]);
    Distance "distance" FLOAT [Any, Any] -> One, Whole(math::distance);
    Normalize "normalize" FLOAT [Vector] -> Any, Whole(|v| math::normalize(&v[0]));
    Reflect "reflect" FLOAT [Vector, Vector] -> Any, Whole(|v| math::add_scaled(&v[0], &v[1], -2.0 * math::dot(&v[0], &v[1]))),
        expecting("two float vectors of the same size");
    Refract "refract" FLOAT [Vector, Vector, One] -> Any, Whole(math::refract),
        expecting("two float vectors of the same size, and a scalar of their type");
    FaceForward "faceForward" FLOAT [Vector, Vector, Vector] -> Any,
        Whole(|v| math::scale(&v[0], if math::dot(&v[1], &v[2]) < 0.0 { 1.0 } else { -1.0 })),
        expecting("three float vectors of the same size");

    Transpose "transpose" FLOAT [Matrix] -> Matrix, Whole(|v| math::transpose(&v[0]));
    Determinant "determinant" FLOAT [Matrix] -> F, Whole(|v| vec![math::determinant(&v[0])]);
    Inverse "inverse" FLOAT [Matrix] -> Matrix, Whole(|v| math::inverse(&v[0])), spelled(Helper(helpers::inverse));
    LookAt "lookAt" FLOAT [VEC3, VEC3, VEC3] -> MAT4, Whole(math::look_at), spelled(Helper(|_| helpers::LOOK_AT));
    Orthographic "orthographic" FLOAT [F, F, F, F, F, F] -> MAT4, Whole(math::orthographic),
        spelled(Helper(|_| helpers::ORTHOGRAPHIC));
    Perspective "perspective" FLOAT [F, F, F, F] -> MAT4, Whole(math::perspective), spelled(Helper(|_| helpers::PERSPECTIVE));

    Dpdx "dpdx" SINGLE [Any] -> Any, Derivative;
    DpdxCoarse "dpdxCoarse" SINGLE [Any] -> Any, Derivative;
    DpdxFine "dpdxFine" SINGLE [Any] -> Any, Derivative;
    Dpdy "dpdy" SINGLE [Any] -> Any, Derivative;
    DpdyCoarse "dpdyCoarse" SINGLE [Any] -> Any, Derivative;
    DpdyFine "dpdyFine" SINGLE [Any] -> Any, Derivative;
    Fwidth "fwidth" SINGLE [Any] -> Any, Derivative;
    FwidthCoarse "fwidthCoarse" SINGLE [Any] -> Any, Derivative;
    FwidthFine "fwidthFine" SINGLE [Any] -> Any, Derivative;

    BitAnd "bitAnd" LOGIC [Any, Any] -> Any, Bits(|[a, b, ..], _| a & b), spelled(Text("$0 & $1"));
    BitOr "bitOr" LOGIC [Any, Any] -> Any, Bits(|[a, b, ..], _| a | b), spelled(Text("$0 | $1"));
    BitXor "bitXor" LOGIC [Any, Any] -> Any, Bits(|[a, b, ..], _| a ^ b),
        spelled(ByScalar(|scalar| if scalar == Bool { "$0 != $1" } else { "$0 ^ $1" }));
    BitNot "bitNot" LOGIC [Any] -> Any, Bits(|[a, ..], _| !a), spelled(ByScalar(|scalar| if scalar == Bool { "!$0" } else { "~$0" }));
    ShiftLeft "shiftLeft" INTEGER [Any, Wide(UInt)] -> Any, Bits(|[a, by, ..], _| a.wrapping_shl(by)),
        spelled(Text("$0 << $1")), refusing(math::long_shift), expecting("an integer scalar or vector, and a UInt count");
    ShiftRight "shiftRight" INTEGER [Any, Wide(UInt)] -> Any, Bits(math::shift_right),
        spelled(Text("$0 >> $1")), refusing(math::long_shift), expecting("an integer scalar or vector, and a UInt count");
    CountOneBits "countOneBits" INTEGER [Any] -> Any, Bits(|[a, ..], _| a.count_ones());
    CountLeadingZeros "countLeadingZeros" INTEGER [Any] -> Any, Bits(|[a, ..], _| a.leading_zeros());
    CountTrailingZeros "countTrailingZeros" INTEGER [Any] -> Any, Bits(|[a, ..], _| a.trailing_zeros());
    FirstLeadingBit "firstLeadingBit" INTEGER [Any] -> Any,
        Bits(|[a, ..], signed| 31u32.wrapping_sub(if signed && a >> 31 == 1 { !a } else { a }.leading_zeros()));
    FirstTrailingBit "firstTrailingBit" INTEGER [Any] -> Any, Bits(|[a, ..], _| if a == 0 { !0 } else { a.trailing_zeros() });
    ReverseBits "reverseBits" INTEGER [Any] -> Any, Bits(|[a, ..], _| a.reverse_bits());
    ExtractBits "extractBits" INTEGER [Any, U, U] -> Any, Bits(math::extract_bits), refusing(math::long_bit_range),
        expecting("an integer scalar or vector, a UInt offset and a UInt count");
    InsertBits "insertBits" INTEGER [Any, Any, U, U] -> Any, Bits(math::insert_bits), refusing(math::long_bit_range),
        expecting("two integer scalars or vectors of one type, a UInt offset and a UInt count");

    Pack4x8Snorm "pack4x8snorm" FLOAT [VEC4] -> U, Whole(|v| math::pack(&v[0], |a| (0.5 + 127.0 * a.clamp(-1.0, 1.0)).floor()));
    Pack4x8Unorm "pack4x8unorm" FLOAT [VEC4] -> U, Whole(|v| math::pack(&v[0], |a| (0.5 + 255.0 * a.clamp(0.0, 1.0)).floor()));
    Pack2x16Snorm "pack2x16snorm" FLOAT [VEC2] -> U, Whole(|v| math::pack(&v[0], |a| (0.5 + 32767.0 * a.clamp(-1.0, 1.0)).floor()));
    Pack2x16Unorm "pack2x16unorm" FLOAT [VEC2] -> U, Whole(|v| math::pack(&v[0], |a| (0.5 + 65535.0 * a.clamp(0.0, 1.0)).floor()));
    Pack2x16Float "pack2x16float" FLOAT [VEC2] -> U, Whole(|v| math::pack(&v[0], math::to_half));
    Pack4xI8 "pack4xI8" INTEGER [IVEC4] -> U, Whole(|v| math::pack(&v[0], |a| a));
    Pack4xU8 "pack4xU8" INTEGER [UVEC4] -> U, Whole(|v| math::pack(&v[0], |a| a));
    Pack4xI8Clamp "pack4xI8Clamp" INTEGER [IVEC4] -> U, Whole(|v| math::pack(&v[0], |a| a.clamp(-128.0, 127.0)));
    Pack4xU8Clamp "pack4xU8Clamp" INTEGER [UVEC4] -> U, Whole(|v| math::pack(&v[0], |a| a.min(255.0)));
    Unpack4x8Snorm "unpack4x8snorm" INTEGER [U] -> VEC4, Whole(|v| math::unpack(&v[0], 4, true, |a| (a / 127.0).max(-1.0)));
    Unpack4x8Unorm "unpack4x8unorm" INTEGER [U] -> VEC4, Whole(|v| math::unpack(&v[0], 4, false, |a| a / 255.0));
    Unpack2x16Snorm "unpack2x16snorm" INTEGER [U] -> VEC2, Whole(|v| math::unpack(&v[0], 2, true, |a| (a / 32767.0).max(-1.0)));
    Unpack2x16Unorm "unpack2x16unorm" INTEGER [U] -> VEC2, Whole(|v| math::unpack(&v[0], 2, false, |a| a / 65535.0));
    Unpack2x16Float "unpack2x16float" INTEGER [U] -> VEC2, Whole(|v| math::unpack(&v[0], 2, false, math::from_half));
    Unpack4xI8 "unpack4xI8" INTEGER [U] -> IVEC4, Whole(|v| math::unpack(&v[0], 4, true, |a| a));
    Unpack4xU8 "unpack4xU8" INTEGER [U] -> UVEC4, Whole(|v| math::unpack(&v[0], 4, false, |a| a));
    Dot4I8Packed "dot4I8Packed" INTEGER [U, U] -> I, Whole(|v| math::packed_dot(v, true));
    Dot4U8Packed "dot4U8Packed" INTEGER [U, U] -> U, Whole(|v| math::packed_dot(v, false));
}

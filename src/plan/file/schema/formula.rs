//! The formulas of cameras and the jitter, which the CPU evaluates.

use serde_json::{Value, json};

use crate::plan::PassCamera;
use crate::plan::file::stored::{Opened, Stored, choice, field, items, named, record, unknown, variant};
use crate::shader::{Declaration, DeclarationKind, ExpressionKind, Formula, FormulaStep, Operation, Swizzle};

record! { PassCamera { "view" => view, "projection" => projection } }
choice! { FormulaStep {
    "Read" => Read(declaration), "Compute" => Compute { "kind" => kind, "operands" => operands, "ty" => ty }
} }

impl Stored for Formula {
    fn store(&self) -> Value {
        json!({ "steps": self.steps.store() })
    }

    fn open(value: &Value) -> Opened<Self> {
        let formula = Self { steps: field(value, "steps")? };
        if formula.is_sound() { Ok(formula) } else { Err("a formula is impossible".into()) }
    }
}

/// A plan's formulas are uniform, so all that they read is parameters.
impl Stored for Declaration {
    fn store(&self) -> Value {
        let DeclarationKind::Parameter { default, min, max, color } = &self.kind else {
            unreachable!("a plan's formulas read only parameters")
        };
        let parameter = json!({ "default": default.store(), "min": min, "max": max, "color": color });
        json!({ "name": self.name, "kind": { "Parameter": parameter }, "origin": self.origin.store() })
    }

    fn open(value: &Value) -> Opened<Self> {
        let parameter = &value["kind"]["Parameter"];
        let kind = DeclarationKind::Parameter {
            default: field(parameter, "default")?,
            min: field(parameter, "min")?,
            max: field(parameter, "max")?,
            color: field(parameter, "color")?,
        };
        Ok(Self { origin: field(value, "origin")?, ..Self::new(field::<String>(value, "name")?, kind) })
    }
}

impl Stored for ExpressionKind {
    fn store(&self) -> Value {
        match self {
            Self::Literal(constant) => named("Literal", vec![constant.store()]),
            Self::Semantic(semantic) => named("Semantic", vec![semantic.store()]),
            Self::Apply(operation) => named("Apply", vec![operation.store()]),
            Self::Construct(ty) => named("Construct", vec![ty.store()]),
            Self::Bitcast(ty) => named("Bitcast", vec![ty.store()]),
            Self::Swizzle(swizzle) => named("Swizzle", vec![swizzle.lanes().collect()]),
            Self::Index => named("Index", Vec::new()),
            _ => unreachable!("a plan's formulas hold only arithmetic"),
        }
    }

    fn open(value: &Value) -> Opened<Self> {
        Ok(match variant(value)? {
            ("Literal", constant) => Self::Literal(Stored::open(constant)?),
            ("Semantic", semantic) => Self::Semantic(Stored::open(semantic)?),
            ("Apply", operation) => Self::Apply(Stored::open(operation)?),
            ("Construct", ty) => Self::Construct(Stored::open(ty)?),
            ("Bitcast", ty) => Self::Bitcast(Stored::open(ty)?),
            ("Swizzle", lanes) => Self::Swizzle(open_swizzle(lanes)?),
            ("Index", _) => Self::Index,
            (name, _) => return Err(unknown(name)),
        })
    }
}

/// Version 1 pads the lanes to four with nulls.
fn open_swizzle(lanes: &Value) -> Opened<Swizzle> {
    let lanes = Vec::<Option<usize>>::open(lanes)?.into_iter().flatten();
    let letters: Option<String> = lanes.map(|lane| "xyzw".chars().nth(lane)).collect();
    letters.and_then(|letters| Swizzle::parse(&letters)).ok_or_else(|| "a swizzle is impossible".into())
}

choice! { Operation {
    "Add" => Add, "Subtract" => Subtract, "Multiply" => Multiply, "Divide" => Divide, "Remainder" => Remainder,
    "Negate" => Negate, "Mod" => Mod, "Less" => Less, "LessEqual" => LessEqual, "Greater" => Greater,
    "GreaterEqual" => GreaterEqual, "Equal" => Equal, "NotEqual" => NotEqual, "All" => All, "Any" => Any,
    "Select" => Select, "Abs" => Abs, "Sign" => Sign, "Min" => Min, "Max" => Max, "Clamp" => Clamp,
    "Saturate" => Saturate, "Floor" => Floor, "Ceil" => Ceil, "Round" => Round, "Trunc" => Trunc, "Fract" => Fract,
    "ModfFract" => ModfFract, "FrexpFract" => FrexpFract, "FrexpExponent" => FrexpExponent, "Ldexp" => Ldexp,
    "Mix" => Mix, "Step" => Step, "Smoothstep" => Smoothstep, "Fma" => Fma, "QuantizeToF16" => QuantizeToF16,
    "Sqrt" => Sqrt, "InverseSqrt" => InverseSqrt, "Pow" => Pow, "Exp" => Exp, "Exp2" => Exp2, "Log" => Log,
    "Log2" => Log2, "Radians" => Radians, "Degrees" => Degrees, "Sin" => Sin, "Cos" => Cos, "Tan" => Tan,
    "Asin" => Asin, "Acos" => Acos, "Atan" => Atan, "Atan2" => Atan2, "Sinh" => Sinh, "Cosh" => Cosh, "Tanh" => Tanh,
    "Asinh" => Asinh, "Acosh" => Acosh, "Atanh" => Atanh, "Dot" => Dot, "Cross" => Cross, "Length" => Length,
    "Distance" => Distance, "Normalize" => Normalize, "Reflect" => Reflect, "Refract" => Refract,
    "FaceForward" => FaceForward, "Transpose" => Transpose, "Determinant" => Determinant, "Inverse" => Inverse,
    "LookAt" => LookAt, "Orthographic" => Orthographic, "Perspective" => Perspective, "Dpdx" => Dpdx,
    "DpdxCoarse" => DpdxCoarse, "DpdxFine" => DpdxFine, "Dpdy" => Dpdy, "DpdyCoarse" => DpdyCoarse,
    "DpdyFine" => DpdyFine, "Fwidth" => Fwidth, "FwidthCoarse" => FwidthCoarse, "FwidthFine" => FwidthFine,
    "BitAnd" => BitAnd, "BitOr" => BitOr, "BitXor" => BitXor, "BitNot" => BitNot, "ShiftLeft" => ShiftLeft,
    "ShiftRight" => ShiftRight, "CountOneBits" => CountOneBits, "CountLeadingZeros" => CountLeadingZeros,
    "CountTrailingZeros" => CountTrailingZeros, "FirstLeadingBit" => FirstLeadingBit,
    "FirstTrailingBit" => FirstTrailingBit, "ReverseBits" => ReverseBits, "ExtractBits" => ExtractBits,
    "InsertBits" => InsertBits, "Pack4x8Snorm" => Pack4x8Snorm, "Pack4x8Unorm" => Pack4x8Unorm,
    "Pack2x16Snorm" => Pack2x16Snorm, "Pack2x16Unorm" => Pack2x16Unorm, "Pack2x16Float" => Pack2x16Float,
    "Pack4xI8" => Pack4xI8, "Pack4xU8" => Pack4xU8, "Pack4xI8Clamp" => Pack4xI8Clamp, "Pack4xU8Clamp" => Pack4xU8Clamp,
    "Unpack4x8Snorm" => Unpack4x8Snorm, "Unpack4x8Unorm" => Unpack4x8Unorm, "Unpack2x16Snorm" => Unpack2x16Snorm,
    "Unpack2x16Unorm" => Unpack2x16Unorm, "Unpack2x16Float" => Unpack2x16Float, "Unpack4xI8" => Unpack4xI8,
    "Unpack4xU8" => Unpack4xU8, "Dot4I8Packed" => Dot4I8Packed, "Dot4U8Packed" => Dot4U8Packed
} }

//! Arithmetic on the CPU, which gives what the GPU would.

use super::{Constant, ExpressionKind, Operation, Scalar, Type};

/// The value of a well-typed arithmetic node whose operands are all known, or the reason that WGSL
/// would refuse those that are.
pub(super) fn checked(
    kind: &ExpressionKind,
    types: &[Type],
    operands: &[Option<&Constant>],
    ty: Type,
) -> Result<Option<Constant>, String> {
    match (kind, operands) {
        (ExpressionKind::Apply(Operation::Ldexp), [_, Some(exponent)])
            if ty.has_halves() && exponent.numbers().any(|exponent| exponent > 16.0) =>
        {
            return Err("of a Half has an exponent above 16".into());
        }
        (ExpressionKind::Apply(operation), _) => operation.check_constants(operands)?,
        (ExpressionKind::Index, [_, Some(index)]) => {
            let (index, length) = (index.numbers().sum::<f64>(), types[0].indexed().map_or(0, |(_, length)| length));
            if !(0.0..f64::from(length)).contains(&index) {
                return Err(format!("{index} is out of range: a {} has 0 to {}", types[0], length - 1));
            }
        }
        _ => {}
    }
    if ty.shape().is_none() || operands.iter().any(Option::is_none) {
        return Ok(None);
    }
    let operands: Vec<_> = operands.iter().flatten().map(|&&operand| operand).collect();
    let numbers = numbers(kind, &operands, ty);
    let value = encode(ty, &numbers);
    if !value.numbers().all(f64::is_finite) {
        return Err("of these constants is not finite".into());
    }
    if ty.scalar() == Some(Scalar::Int) && !value.numbers().eq(numbers.iter().map(|number| number.trunc())) {
        return Err("of these constants overflows an Int".into());
    }
    Ok(Some(value))
}

/// The value of a well-typed arithmetic node, with integers wrapping as they do at run time.
pub(super) fn unchecked(kind: &ExpressionKind, operands: &[Constant], ty: Type) -> Constant {
    encode(ty, &numbers(kind, operands, ty))
}

fn encode(ty: Type, numbers: &[f64]) -> Constant {
    let scalar = ty.scalar().unwrap_or(Scalar::Float);
    let bits = |&number: &f64| match scalar {
        Scalar::Int | Scalar::UInt => number as i64 as u32,
        _ => scalar.encode(number),
    };
    Constant::from_bits(ty, numbers.iter().map(bits))
}

fn numbers(kind: &ExpressionKind, operands: &[Constant], ty: Type) -> Vec<f64> {
    let scalar = ty.scalar().unwrap_or(Scalar::Float);
    let first = || operands[0].numbers();
    match kind {
        ExpressionKind::Apply(operation) => operation.fold(operands, ty),
        ExpressionKind::Bitcast(_) => operands[0].bits().iter().map(|&bits| scalar.decode(bits)).collect(),
        ExpressionKind::Swizzle(swizzle) => swizzle.lanes().filter_map(|lane| first().nth(lane.into())).collect(),
        ExpressionKind::Index => {
            let last = operands[0].ty().components() / ty.components() - 1;
            let index = (operands[1].bits()[0] as usize).min(last);
            first().skip(index * ty.components()).take(ty.components()).collect()
        }
        _ => match (ty, operands) {
            (_, []) => vec![0.0; ty.components()],
            (Type::Matrix(to), [from]) => {
                let (to, from) = (usize::from(to), from.ty().components().isqrt());
                first()
                    .enumerate()
                    .filter(|(index, _)| index % from < to && index / from < to)
                    .map(|(_, number)| number)
                    .collect()
            }
            _ => operands.iter().flat_map(|part| convert(part, scalar)).cycle().take(ty.components()).collect(),
        },
    }
}

fn convert(part: &Constant, to: Scalar) -> impl Iterator<Item = f64> + Clone {
    let from = part.ty().scalar();
    part.numbers().map(move |number| match (from, to) {
        // A Float saturates at the last integer that a Float can hold.
        (Some(Scalar::Float | Scalar::Half), Scalar::Int) => number.clamp(-2_147_483_648.0, 2_147_483_520.0).trunc(),
        (Some(Scalar::Float | Scalar::Half), Scalar::UInt) => number.clamp(0.0, 4_294_967_040.0).trunc(),
        (_, Scalar::Int) => to.decode(number as i64 as u32),
        _ => number,
    })
}

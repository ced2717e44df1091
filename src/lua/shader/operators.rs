//! `^` and `//`, which have Luau's meaning and are no single operation of WGSL's.

use super::convert::Operand;
use super::functions::{apply, are_whole, exact_if_small};
use crate::shader::Operation::{self, Equal, NotEqual};
use crate::shader::{Expression, ExpressionId, Program, Scalar, Type};
use crate::source::SourceOrigin;

/// The largest whole exponent that `^` turns into multiplications.
const SMALL_EXPONENT: f64 = 16.0;

/// `a ^ b`. WGSL's `pow` has no value for a negative base, so a small whole exponent becomes multiplications.
pub(super) fn power(
    program: &mut Program,
    [base, exponent]: [Operand; 2],
    origin: &Option<SourceOrigin>,
) -> ExpressionId {
    let known = match exponent {
        Operand::Number(number) => Some(number),
        Operand::Node(node) => program
            .constant(node)
            .filter(|constant| constant.ty().components() == 1)
            .map(|constant| constant.numbers().sum()),
        Operand::Bool(_) => None,
    };
    let multiplies = |count: &f64| match base.ty(program).unwrap_or(Type::FLOAT).lanes() {
        Some((Scalar::Float | Scalar::Half, _)) => count.abs() <= SMALL_EXPONENT,
        Some((Scalar::Int | Scalar::UInt, _)) => (0.0..=SMALL_EXPONENT).contains(count),
        _ => false,
    };
    let Some(count) = known.filter(|count| count.fract() == 0.0).filter(multiplies) else {
        // A constant that gets here is a fraction or is large. A base that is a positive number needs no care.
        let may_be_whole = known.is_none_or(|count| count.fract() == 0.0) && !matches!(base, Operand::Number(1e-30..));
        let is_float =
            |operand: Operand| operand.ty(program).is_none_or(|ty| ty.lanes().is_some_and(|lanes| lanes.0.is_float()));
        return if may_be_whole && is_float(base) && is_float(exponent) {
            whole_power(program, [base, exponent], origin)
        } else {
            apply(program, Operation::Pow, &[base, exponent], origin)
        };
    };
    let base = base.node(program, Scalar::Float, origin);
    let mut multiply = |a, b| program.push_at(Expression::apply(Operation::Multiply, [a, b]), origin.clone());
    let bits = count.abs() as u32;
    let Some(top) = bits.checked_ilog2() else {
        // The exponent is 0. A wrong base is passed on, so that its mistake is still found.
        let ty = program.ty(base);
        return if ty.is_some() { Operand::Number(1.0).node_for(program, ty, origin) } else { base };
    };
    // Square once for each lower bit of the exponent, and multiply by the base where that bit is set.
    let product = (0..top).rev().fold(base, |product, bit| {
        let square = multiply(product, product);
        if bits >> bit & 1 == 1 { multiply(square, base) } else { square }
    });
    if count > 0.0 {
        product
    } else {
        apply(program, Operation::Divide, &[Operand::Number(1.0), Operand::Node(product)], origin)
    }
}

/// `a ^ b` where `b` may be whole. Luau then allows a base that is zero or negative.
fn whole_power(program: &mut Program, [base, exponent]: [Operand; 2], origin: &Option<SourceOrigin>) -> ExpressionId {
    let mut node = |operation, operands: &[Operand]| Operand::Node(apply(program, operation, operands, origin));
    let [zero, one, two] = [0.0, 1.0, 2.0].map(Operand::Number);
    let (parity, size) = (node(Operation::Mod, &[exponent, two]), node(Operation::Abs, &[base]));
    let (is_even, is_odd) = (node(Equal, &[parity, zero]), node(Equal, &[parity, one]));
    let is_whole = node(Operation::BitOr, &[is_even, is_odd]);
    let usable = node(Operation::Select, &[is_whole, size, base]);
    let (power, sign) = (node(Operation::Pow, &[usable, exponent]), node(Operation::Sign, &[base]));
    let signed = node(Operation::Multiply, &[power, sign]);
    let (result, is_zero) = (node(Operation::Select, &[is_odd, signed, power]), node(Equal, &[exponent, zero]));
    apply(program, Operation::Select, &[is_zero, one, result], origin)
}

/// Division that rounds down, as Luau's `//` does, and so pairs with `%`.
pub(super) fn floor_divide(program: &mut Program, [a, b]: [Operand; 2], origin: &Option<SourceOrigin>) -> ExpressionId {
    if are_whole(program, &[a, b]) {
        let integers = [a, b].map(|operand| Operand::Node(operand.node(program, Scalar::Int, origin)));
        let integer = floor_divide(program, integers, origin);
        let quotient = Operand::Node(apply(program, Operation::Divide, &[a, b], origin));
        let float = apply(program, Operation::Floor, &[quotient], origin);
        return exact_if_small(program, [a, b], [integer, float], origin);
    }
    let quotient = apply(program, Operation::Divide, &[a, b], origin);
    let Some(ty) = program.ty(quotient) else { return quotient };
    match ty.scalar() {
        Some(Scalar::Float | Scalar::Half) => apply(program, Operation::Floor, &[Operand::Node(quotient)], origin),
        Some(Scalar::Int) => {
            // Int division rounds toward zero. That is one too high just where the two kinds of remainder differ.
            let floored = Operand::Node(apply(program, Operation::Mod, &[a, b], origin));
            let truncated = Operand::Node(apply(program, Operation::Remainder, &[a, b], origin));
            let is_too_high = apply(program, NotEqual, &[floored, truncated], origin);
            let excess = program.push_at(Expression::construct(ty, [is_too_high]), origin.clone());
            apply(program, Operation::Subtract, &[Operand::Node(quotient), Operand::Node(excess)], origin)
        }
        _ => quotient,
    }
}

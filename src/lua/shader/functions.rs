//! Constructors and built-in functions.

use mlua::{Lua, Result, Value, Variadic};

use super::arena::{self, Arena};
use super::convert::{self, Operand};
use super::node::Node;
use super::{compare, flow};
use crate::lua::binding::{Exports, argument, fail_as};
use crate::lua::runtime::state;
use crate::shader::Operation::{self, Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
use crate::shader::{Expression, ExpressionId, ExpressionKind, Few, Program, Scalar, Type};
use crate::source::{Code, SourceOrigin};

/// The comparisons of each component, which are methods, such as `a:lt(b)`.
pub(super) const COMPARISONS: [Operation; 6] = [Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual];

/// The operations that give a whole number for whole numbers.
const KEEP_WHOLE: [Operation; 10] = {
    use Operation::{Abs, Add, Clamp, Max, Min, Mod, Multiply, Negate, Remainder, Subtract};
    [Add, Subtract, Multiply, Negate, Mod, Remainder, Abs, Min, Max, Clamp]
};

/// The largest whole exponent that `^` turns into multiplications.
const SMALL_EXPONENT: f64 = 16.0;

pub(super) fn export(exports: &Exports) -> Result<()> {
    for ty in convert::types() {
        let name = ty.constructor();
        exports.add_unchecked(&name.clone(), move |lua, parts: Variadic<Value>| {
            construct(lua, ty, &Operand::read_all(lua, &parts, &name)?)
        })?;
        let address = exports.table.raw_get::<Value>(ty.constructor())?.to_pointer().addr();
        state::<Arena>(exports.lua).constructors.borrow_mut().insert(address, ty);
    }
    // An operation whose name is one character is an operator, such as `+`.
    let is_function = |operation: &&Operation| operation.name().len() > 1 && !COMPARISONS.contains(operation);
    for &operation in Operation::ALL.iter().filter(is_function) {
        exports
            .add_unchecked(operation.name(), move |lua, arguments: Variadic<Value>| call(lua, operation, &arguments))?;
    }
    for (name, operations) in [
        ("modf", [Operation::ModfFract, Operation::Trunc]),
        ("frexp", [Operation::FrexpFract, Operation::FrexpExponent]),
    ] {
        exports.add_unchecked(name, move |lua, arguments: Variadic<Value>| {
            let first = call(lua, operations[0], &arguments)?;
            let is_wrong = arena::read(lua, |program| program.ty(first.0).is_none());
            Ok((first, if is_wrong { first } else { call(lua, operations[1], &arguments)? }))
        })?;
    }
    exports.add_unchecked("all", |lua, arguments: Variadic<Value>| reduce(lua, "all", &arguments))?;
    exports.add_unchecked("any", |lua, arguments: Variadic<Value>| reduce(lua, "any", &arguments))?;
    exports.add_unchecked("none", |lua, arguments: Variadic<Value>| reduce(lua, "none", &arguments))?;
    exports.add_unchecked("rem", |lua, arguments: Variadic<Value>| call(lua, Operation::Remainder, &arguments))?;
    exports.add_unchecked("select", select)?;
    exports.add("bitcast", bitcast)?;
    exports.add("array", array)
}

/// Applies an operation, typing bare numbers by the operands beside them.
pub(super) fn apply(
    program: &mut Program,
    operation: Operation,
    operands: &[Operand],
    origin: &Option<SourceOrigin>,
) -> ExpressionId {
    // A whole Float has no more of a type than a bare number has.
    let type_of = |operand: &Operand| operand.ty(program).filter(|_| !operand.is_whole(program));
    let types: Few<_> = operands.iter().map(type_of).collect();
    let takes_huge = COMPARISONS.contains(&operation)
        || matches!(operation, Operation::Min | Operation::Max | Operation::Clamp | Operation::Select);
    let push = |program: &mut Program, scalar: Option<Scalar>| {
        let node = |(position, &operand): (usize, &Operand)| {
            let scalar = scalar.unwrap_or_else(|| operation.literal_scalar(position, &types));
            (if takes_huge { operand.finite() } else { operand }).node(program, scalar, origin)
        };
        let nodes: Few<_> = operands.iter().enumerate().map(node).collect();
        program.push_at(Expression::apply(operation, nodes), origin.clone())
    };
    if !KEEP_WHOLE.contains(&operation) || !are_whole(program, operands) {
        return push(program, None);
    }
    // The result is computed both ways, and whichever is not read is dropped. A GPU's division of Floats is not exact,
    // so a remainder always comes from the Ints.
    let integer = push(program, Some(Scalar::Int));
    let float = match operation {
        Operation::Mod | Operation::Remainder => {
            program.push_at(Expression::construct(Type::FLOAT, [integer]), origin.clone())
        }
        _ => push(program, None),
    };
    program.mark_whole(float, Some(integer));
    float
}

/// Whether all operands are whole, and not all are bare numbers.
fn are_whole(program: &Program, operands: &[Operand]) -> bool {
    operands.iter().all(|operand| operand.is_whole(program))
        && operands.iter().any(|operand| operand.ty(program).is_some())
}

/// `shader.select`, which also chooses between two tables, field by field.
fn select(lua: &Lua, arguments: Variadic<Value>) -> Result<Value> {
    match &arguments[..] {
        [
            condition @ (Value::Boolean(_) | Value::LightUserData(_)),
            first @ Value::Table(_),
            second @ Value::Table(_),
        ] => {
            let is_bool = Node::of(condition).map_or(Ok(Type::BOOL), |node| node.ty(lua))? == Type::BOOL;
            match condition.as_boolean().map_or_else(|| compare::truth(lua, condition), |known| lua.pack(known))? {
                _ if !is_bool => Err(fail_as(lua, Code::ShaderType, "select needs one Bool to choose between tables")),
                Value::Boolean(known) => Ok(if known { first } else { second }.clone()),
                condition => flow::run(lua, "choose", (condition, first, second)),
            }
        }
        _ => lua.pack(call(lua, Operation::Select, &arguments)?),
    }
}

fn call(lua: &Lua, operation: Operation, arguments: &[Value]) -> Result<Node> {
    let operands = Operand::read_all(lua, arguments, operation.name())?;
    // The result is one of these operands. With no typed one among them, it is a Float.
    let choices = match operation {
        Operation::Select => operands.get(1..).unwrap_or_default(),
        Operation::Min | Operation::Max | Operation::Clamp | Operation::Abs => &operands[..],
        _ => &[],
    };
    if choices.iter().all(|choice| matches!(choice, Operand::Number(_))) {
        convert::refuse_rounding(lua, choices)?;
    }
    let is_chain =
        matches!(operation, Operation::Min | Operation::Max | Operation::BitAnd | Operation::BitOr | Operation::BitXor);
    arena::edit(lua, |program, origin| {
        let (first, rest) = operands.split_at(if is_chain { operands.len().min(2) } else { operands.len() });
        let first = apply(program, operation, first, &origin);
        Node(
            rest.iter().fold(first, |so_far, &next| apply(program, operation, &[Operand::Node(so_far), next], &origin)),
        )
    })
}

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
        Some((Scalar::Float, _)) => count.abs() <= SMALL_EXPONENT,
        Some((Scalar::Int | Scalar::UInt, _)) => (0.0..=SMALL_EXPONENT).contains(count),
        _ => false,
    };
    let Some(count) = known.filter(|count| count.fract() == 0.0).filter(multiplies) else {
        // A constant that gets here is a fraction or is large. A base that is a positive number needs no care.
        let may_be_whole = known.is_none_or(|count| count.fract() == 0.0) && !matches!(base, Operand::Number(1e-30..));
        let is_float = |operand: Operand| {
            operand.ty(program).is_none_or(|ty| ty.lanes().is_some_and(|lanes| lanes.0 == Scalar::Float))
        };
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
        let float = program.push_at(Expression::construct(Type::FLOAT, [integer]), origin.clone());
        program.mark_whole(float, Some(integer));
        return float;
    }
    let quotient = apply(program, Operation::Divide, &[a, b], origin);
    let Some(ty) = program.ty(quotient) else { return quotient };
    match ty.scalar() {
        Some(Scalar::Float) => apply(program, Operation::Floor, &[Operand::Node(quotient)], origin),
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

pub(super) fn construct(lua: &Lua, ty: Type, parts: &[Operand]) -> Result<Node> {
    let scalar = ty.scalar().unwrap_or(Scalar::Float);
    // A constructor with one argument converts it, and converting to an integer drops the fraction.
    let parts = match (parts, scalar) {
        ([Operand::Number(number)], Scalar::Int | Scalar::UInt) => &[Operand::Number(number.trunc())],
        ([Operand::Number(number)], Scalar::Bool) => &[Operand::Bool(*number != 0.0)],
        _ => parts,
    };
    arena::edit(lua, |program, origin| {
        let parts: Vec<_> = parts.iter().map(|part| part.node(program, scalar, &origin)).collect();
        match parts[..] {
            // A value of the right type is its own result. A bare number still needs a node with this origin.
            [same] if program.ty(same) == Some(ty) && program.origin(same).is_some() => Node(same),
            _ => Node(program.push_at(Expression::construct(ty, parts), origin)),
        }
    })
}

/// `all`, `any` or `none`. Each argument is reduced to one Bool, and those are then joined.
fn reduce(lua: &Lua, name: &str, arguments: &[Value]) -> Result<Node> {
    let (within, between) =
        if name == "all" { (Operation::All, Operation::BitAnd) } else { (Operation::Any, Operation::BitOr) };
    let operands = Operand::read_all(lua, arguments, name)?;
    arena::edit(lua, |program, origin| {
        let one = |operand: Operand| {
            let node = operand.node(program, Scalar::Float, &origin);
            if program.ty(node) == Some(Type::BOOL) {
                node
            } else {
                program.push_at(Expression::apply(within, [node]), origin.clone())
            }
        };
        let bools: Vec<_> = operands.iter().copied().map(one).collect();
        let joined =
            bools.into_iter().reduce(|a, b| program.push_at(Expression::apply(between, [a, b]), origin.clone()));
        let joined = joined.unwrap_or_else(|| program.push(Expression::literal(name == "all")));
        Node(if name == "none" {
            program.push_at(Expression::apply(Operation::BitNot, [joined]), origin)
        } else {
            joined
        })
    })
}

fn bitcast(lua: &Lua, [ty, value]: [Value; 2]) -> Result<Node> {
    let ty = convert::ty(lua, &ty, "argument 1 of bitcast")?;
    let from = if ty.scalar() == Some(Scalar::Float) { Scalar::UInt } else { Scalar::Float };
    let value = convert::node(lua, &value, from, "argument 2 of bitcast")?;
    arena::push(lua, Expression::new(ExpressionKind::Bitcast(ty), [value])).map(Node)
}

/// `array({ ... })`, or `array(type, count)` for one of zeros.
fn array(lua: &Lua, [first, count]: [Value; 2]) -> Result<Node> {
    let (element, length, parts) = if count.is_nil() {
        let items: Vec<Value> = argument(lua, "the argument of array", &first)?;
        let read = |(item, position)| Operand::read(lua, item, || format!("item {position} of the array"));
        let parts = items.iter().zip(1..).map(read).collect::<Result<Vec<_>>>()?;
        let element = arena::read(lua, |program| parts.iter().find_map(|part| part.ty(program)));
        if element.is_none() {
            convert::refuse_rounding(lua, &parts)?;
        }
        (element, parts.len() as u32, parts)
    } else {
        let element = convert::ty(lua, &first, "the element of an array")?;
        (Some(element), argument(lua, "the length of an array", &count)?, Vec::new())
    };
    let element = element.unwrap_or(Type::FLOAT);
    let ty = element.array(length).ok_or_else(|| {
        fail_as(lua, Code::ShaderType, format!("an array holds scalars, vectors or matrices, not {element}"))
    })?;
    arena::edit(lua, |program, origin| {
        let parts: Vec<_> = parts.iter().map(|part| part.node_for(program, Some(element), &origin)).collect();
        Node(program.push_at(Expression::construct(ty, parts), origin))
    })
}

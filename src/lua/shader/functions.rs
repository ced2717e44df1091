//! Constructors and built-in functions.

use std::rc::Rc;

use mlua::{Lua, Result, Value, Variadic};

use super::arena::{self, Arena};
use super::convert::{self, Constructors, Operand};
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

pub(super) fn export(exports: &Exports) -> Result<()> {
    let mut constructors = Constructors::default();
    for ty in convert::types() {
        let name = ty.constructor();
        exports.add_unchecked(&name.clone(), move |lua, parts: Variadic<Value>| {
            construct(lua, ty, &Operand::read_all(lua, &parts, &name)?)
        })?;
        let address = exports.table.raw_get::<Value>(ty.constructor())?.to_pointer().addr();
        constructors.0.insert(address, ty);
    }
    exports.lua.set_app_data(Rc::new(constructors));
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
    // Most operands have a type of their own, and need none of the work below.
    let typed = operands.iter().map_while(|operand| match *operand {
        Operand::Node(node) if !program.is_whole(node) && !matches!(program[node].kind, ExpressionKind::Variable) => {
            Some(node)
        }
        _ => None,
    });
    let typed: Few<_> = typed.collect();
    if typed.len() == operands.len() {
        return program.push_at(Expression { kind: ExpressionKind::Apply(operation), operands: typed }, origin.clone());
    }
    // A whole Float has no more of a type than a bare number has.
    let type_of = |operand: &Operand| operand.ty(program).filter(|_| !operand.is_whole(program));
    let types: Few<_> = operands.iter().map(type_of).collect();
    let takes_huge = COMPARISONS.contains(&operation)
        || matches!(operation, Operation::Min | Operation::Max | Operation::Clamp | Operation::Select);
    let push = |program: &mut Program, scalar: Option<Scalar>| {
        let node = |(position, &operand): (usize, &Operand)| {
            let scalar = scalar.unwrap_or_else(|| operation.literal_scalar(position, &types));
            (if takes_huge { operand.finite(Some(Type::Scalar(scalar))) } else { operand })
                .node(program, scalar, origin)
        };
        let nodes: Few<_> = operands.iter().enumerate().map(node).collect();
        program.push_at(Expression { kind: ExpressionKind::Apply(operation), operands: nodes }, origin.clone())
    };
    if !KEEP_WHOLE.contains(&operation) || operands.len() != operation.arity() || !are_whole(program, operands) {
        return push(program, None);
    }
    // The result is computed both ways, and whichever is not read is dropped.
    let (integer, float) = (push(program, Some(Scalar::Int)), push(program, None));
    if matches!(operation, Operation::Mod | Operation::Remainder) {
        return exact_if_small(program, [operands[0], operands[1]], [integer, float], origin);
    }
    program.mark_whole(float, Some(integer));
    float
}

/// A whole quotient or remainder. A GPU's division of Floats is exact only by a power of two. Otherwise the result
/// is the one that was computed in Ints, unless the dividend is too large for those or the divisor is zero.
pub(super) fn exact_if_small(
    program: &mut Program,
    [dividend, divisor]: [Operand; 2],
    [integer, float]: [ExpressionId; 2],
    origin: &Option<SourceOrigin>,
) -> ExpressionId {
    if matches!(divisor, Operand::Number(number) if (number as u32).is_power_of_two()) {
        program.mark_whole(float, Some(integer));
        return float;
    }
    let exact = program.push_at(Expression::construct(Type::FLOAT, [integer]), origin.clone());
    let size = Operand::Node(apply(program, Operation::Abs, &[dividend], origin));
    let mut is_small = apply(program, Less, &[size, Operand::Number(f64::from(1 << 30))], origin);
    if let Operand::Node(_) = divisor {
        let divides = apply(program, NotEqual, &[divisor, Operand::Number(0.0)], origin);
        is_small = program.push_at(Expression::apply(Operation::BitAnd, [is_small, divides]), origin.clone());
    }
    let result = program.push_at(Expression::apply(Operation::Select, [is_small, exact, float]), origin.clone());
    program.mark_whole(result, Some(integer));
    result
}

/// Whether all operands are whole, and not all are bare numbers.
pub(super) fn are_whole(program: &Program, operands: &[Operand]) -> bool {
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
    if let ([operand], true) = (&operands[..], operation.is_derivative() && state::<Arena>(lua).lacks_pixel()) {
        let factors = [*operand, Operand::Number(0.0)];
        return arena::edit(lua, |program, origin| Node(apply(program, Operation::Multiply, &factors, &origin)));
    }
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

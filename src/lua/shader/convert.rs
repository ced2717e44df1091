//! Turns what a script passes into nodes, constants, formulas and types.

use mlua::{FromLua, Lua, Result, Value};

use super::arena;
use super::node::Node;
use crate::lua::binding::{Read, charge, describe, describe_for_list, fail, fail_as, mismatch, raise, wrong_value};
use crate::lua::runtime::state;
use crate::shader::{
    Constant, Element, Expression, ExpressionId, ExpressionKind, Few, Formula, Program, QuickMap, Scalar, Type,
    ValidationErrorKind,
};
use crate::source::{Code, SourceOrigin, did_you_mean};

const LARGEST_HALF: f32 = 65504.0;

/// An argument of a builder. A bare number has no type until its place gives it one.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Number(f64),
    Bool(bool),
    Node(ExpressionId),
}

impl FromLua for Operand {
    fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
        Self::read(lua, &value, || "this".into())
    }
}

impl Operand {
    /// The same, but that `math.huge` is the largest Half for a place of type `ty` that holds those, and otherwise the
    /// largest Float.
    pub fn finite(self, ty: Option<Type>) -> Self {
        match self {
            Self::Number(number) if number.is_infinite() => {
                let largest = if ty.is_some_and(Type::has_halves) { LARGEST_HALF } else { f32::MAX };
                Self::Number(f64::from(largest).copysign(number))
            }
            _ => self,
        }
    }

    /// Whether it is a whole number that an Int holds, or a Float that stands for one.
    pub fn is_whole(self, program: &Program) -> bool {
        match self {
            Self::Number(number) => f64::from(number as i32) == number,
            Self::Bool(_) => false,
            Self::Node(node) => program.is_whole(node),
        }
    }

    pub fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Boolean(boolean) => Some(Self::Bool(*boolean)),
            Value::LightUserData(data) => Some(Self::Node(Node::from(*data).0)),
            _ => f64::read(value).map(Self::Number),
        }
    }

    /// `what` names the argument, if it turns out to be something else.
    pub fn read(lua: &Lua, value: &Value, what: impl FnOnce() -> String) -> Result<Self> {
        Self::of(value).ok_or_else(|| raise(wrong_value(lua, what(), "a number or a shader value", value)))
    }

    pub fn read_all(lua: &Lua, values: &[Value], callee: &str) -> Result<Few<Self>> {
        let operands: Few<_> = values.iter().map_while(Self::of).collect();
        if let Some(wrong) = values.get(operands.len()) {
            Self::read(lua, wrong, || format!("argument {} of {callee}", operands.len() + 1))?;
        }
        Ok(operands)
    }

    /// The type of its value. A bare number has none, and nor has a value that is wrong.
    pub fn ty(self, program: &Program) -> Option<Type> {
        match self {
            Self::Number(_) => None,
            Self::Bool(_) => Some(Type::BOOL),
            Self::Node(node) if matches!(program[node].kind, ExpressionKind::Variable) => {
                program.ty(*program[node].operands.first()?)
            }
            Self::Node(node) => program.ty(node),
        }
    }

    /// Its node. A bare number becomes a constant of type `scalar`, and a variable gives the value that it has now.
    pub fn node(self, program: &mut Program, scalar: Scalar, origin: &Option<SourceOrigin>) -> ExpressionId {
        match self {
            Self::Number(number) => match Constant::from_numbers(Type::Scalar(scalar), &[number]) {
                Some(constant) => program.push(constant),
                None => program.poison(ValidationErrorKind::DoesNotFit { number, scalar }, origin.clone()),
            },
            Self::Bool(boolean) => program.push(Expression::literal(boolean)),
            Self::Node(node) if matches!(program[node].kind, ExpressionKind::Variable) => {
                program.push_at(Expression::new(ExpressionKind::Get, [node]), origin.clone())
            }
            // A whole Float takes an integer's type as a bare number does.
            Self::Node(node) if matches!(scalar, Scalar::Int | Scalar::UInt) && program.is_whole(node) => {
                let beside = program.integer_beside(node);
                let mut convert = |ty, from| program.push_at(Expression::construct(ty, [from]), origin.clone());
                let integer = beside.unwrap_or_else(|| convert(Type::INT, node));
                if scalar == Scalar::Int { integer } else { convert(Type::UINT, integer) }
            }
            Self::Node(node) if scalar == Scalar::Half && program.is_whole(node) => {
                program.push_at(Expression::construct(Type::HALF, [node]), origin.clone())
            }
            Self::Node(node) => node,
        }
    }

    /// Its node for a place that takes `ty`. If that is a vector, a scalar fills each of its components.
    pub fn node_for(self, program: &mut Program, ty: Option<Type>, origin: &Option<SourceOrigin>) -> ExpressionId {
        let node = self.node(program, ty.and_then(Type::scalar).unwrap_or(Scalar::Float), origin);
        match (ty, program.ty(node)) {
            (Some(ty @ Type::Vector(scalar, _)), Some(Type::Scalar(given))) if scalar == given => {
                program.push_at(Expression::construct(ty, [node]), origin.clone())
            }
            _ => node,
        }
    }
}

/// The node of one argument, where a bare number is a `scalar`.
pub(super) fn node(lua: &Lua, value: &Value, scalar: Scalar, what: &str) -> Result<ExpressionId> {
    let operand = Operand::read(lua, value, || what.into())?;
    Node::of(value).map_or(Ok(()), |node| arena::check_decided(lua, node.0))?;
    arena::edit(lua, |program, origin| operand.node(program, scalar, &origin))
}

/// Whether a number is one that an Int or UInt holds exactly, but a Float would round.
pub(super) fn needs_integer(number: f64) -> bool {
    let is_integer = number.fract() == 0.0 && (f64::from(i32::MIN)..=f64::from(u32::MAX)).contains(&number);
    is_integer && f64::from(number as f32) != number
}

/// For operands that become Floats only because nothing gives them a type. A large whole number among them, such as
/// the constant of a hash, would lose its low bits, so it is refused.
pub(super) fn refuse_rounding(lua: &Lua, operands: &[Operand]) -> Result<()> {
    for &operand in operands {
        if let Operand::Number(number) = operand
            && needs_integer(number)
        {
            let constructor = if number < 0.0 { "int" } else { "uint" };
            let message = format!(
                "{number} has no type here, and a Float would round it: write shader.{constructor}({number}), or \
                 shader.float({number})"
            );
            return Err(fail_as(lua, Code::ShaderConstant, message));
        }
    }
    Ok(())
}

/// The bare numbers that a value is: one number, or a list of them.
pub(super) fn bare_numbers(value: &Value) -> Option<Vec<f64>> {
    f64::read(value).map(|number| vec![number]).or_else(|| Vec::read(value))
}

/// The type in which to keep bare numbers whose place is not known yet, if Floats would round them.
pub(crate) fn exact_type(value: &Value) -> Option<Type> {
    let numbers =
        bare_numbers(value).filter(|numbers| numbers.len() <= 4 && numbers.iter().copied().any(needs_integer))?;
    let types = [Scalar::UInt, Scalar::Int].map(|scalar| Type::of(scalar, numbers.len() as u8));
    types.into_iter().find(|&ty| Constant::from_numbers(ty, &numbers).is_some())
}

/// A number, a boolean, a list of numbers, or a value that is known already. Numbers take the
/// type `hint`, and without one are Floats.
pub(crate) fn constant(lua: &Lua, value: &Value, hint: Option<Type>) -> Result<Constant> {
    let numbers = match Operand::of(value) {
        Some(Operand::Bool(boolean)) => return Ok(boolean.into()),
        Some(Operand::Node(node)) => {
            let ty = arena::type_of(lua, node)?;
            let message = || format!("expected a constant, but this {ty} is not known until the GPU runs");
            return arena::read(lua, |program| program.constant(node))
                .ok_or_else(|| fail_as(lua, Code::ShaderValue, message()));
        }
        Some(Operand::Number(number)) => vec![number],
        None => Vec::<f64>::read(value).ok_or_else(|| {
            let message = format!(
                "expected a number or a constant such as shader.vec3(1, 0, 0), not {}",
                describe_for_list(value)
            );
            raise(mismatch(lua, message, value))
        })?,
    };
    let ty = hint.unwrap_or(Type::of(Scalar::Float, numbers.len().clamp(1, 4) as u8));
    let scalar = ty.scalar().unwrap_or(Scalar::Float);
    Constant::from_numbers(ty, &numbers).ok_or_else(|| {
        match numbers.iter().find(|&&number| Constant::from_numbers(Type::Scalar(scalar), &[number]).is_none()) {
            Some(&number) => {
                fail_as(lua, Code::ShaderConstant, ValidationErrorKind::DoesNotFit { number, scalar }.to_string())
            }
            None => fail(lua, format!("a {ty} takes {} numbers, not {}", ty.components(), numbers.len())),
        }
    })
}

/// Reads a value that the CPU can compute each frame: a constant, or a value made outside any stage.
pub(crate) fn formula(lua: &Lua, value: &Value, hint: Option<Type>) -> Result<Formula> {
    let Some(Operand::Node(node)) = Operand::of(value) else { return constant(lua, value, hint).map(Formula::from) };
    let ty = arena::type_of(lua, node)?;
    let formula = arena::read(lua, |program| Formula::of(program, node));
    let formula = formula.ok_or_else(|| {
        fail_as(
            lua,
            Code::ShaderScope,
            format!("this {ty} cannot be used here: expected a value made outside any stage or shader.func"),
        )
    })?;
    charge(lua, formula.steps() * arena::NODE_BYTES)?;
    Ok(formula)
}

/// The type that each constructor stands for, by the function's address.
#[derive(Default)]
pub(super) struct Constructors(pub QuickMap<usize, Type>);

/// Every type that has a constructor.
pub(super) fn types() -> impl Iterator<Item = Type> {
    let lanes = [Scalar::Float, Scalar::Int, Scalar::UInt, Scalar::Bool, Scalar::Half]
        .into_iter()
        .flat_map(|scalar| (1..=4).map(move |width| Type::of(scalar, width)));
    lanes.chain((2..=4).map(Type::Matrix))
}

/// A constructor such as `shader.vec3`, or a name such as `"Vec3f"` or `"vec3"`.
pub(super) fn ty(lua: &Lua, value: &Value, what: &str) -> Result<Type> {
    let name = String::read(value);
    let named = name.as_ref().and_then(|name| types().find(|ty| ty.to_string() == *name || ty.constructor() == *name));
    named.or_else(|| state::<Constructors>(lua).0.get(&value.to_pointer().addr()).copied()).ok_or_else(|| {
        let suggestion = name.map_or_else(String::new, |name| did_you_mean(&name, types().map(|ty| ty.to_string())));
        let message = format!("{what} must be a type such as shader.vec3, not {}{suggestion}", describe(value));
        raise(mismatch(lua, message, value))
    })
}

/// A type, or a table of named types.
pub(crate) fn element(lua: &Lua, value: &Value) -> Result<Element> {
    let fields = match value {
        Value::Table(fields) => {
            let field =
                |(name, ty): (String, Value)| Ok((name.clone(), field_type(lua, &ty, &format!("field \"{name}\""))?));
            named_entries(lua, fields, "an element")?.into_iter().map(field).collect::<Result<Vec<_>>>()?
        }
        _ => vec![(String::new(), field_type(lua, value, "an element")?)],
    };
    if fields.is_empty() || fields.iter().any(|(_, ty)| ty.layout().is_none()) {
        let message = "an element needs at least one field, and cannot hold a Bool: use shader.uint";
        return Err(fail_as(lua, Code::ShaderType, message));
    }
    Element::structure(fields).ok_or_else(|| {
        fail_as(
            lua,
            Code::SizeLimit,
            format!("an element is larger than the limit of {} MiB", Element::MOST_BYTES >> 20),
        )
    })
}

/// An array has no constructor of its own to name it by, so `shader.array(type, count)` stands for its type.
fn field_type(lua: &Lua, value: &Value, what: &str) -> Result<Type> {
    match Node::of(value).map(|node| node.ty(lua)).transpose()? {
        Some(array @ Type::Array { .. }) => Ok(array),
        _ if value.is_table() => {
            let message = format!("{what} must be a type, not a table: for an array, write shader.array(type, count)");
            Err(fail(lua, message))
        }
        _ if let Some(array) = String::read(value).and_then(|name| array_named(&name)) => Ok(array),
        _ => ty(lua, value, what),
    }
}

/// The array type that prints as `name`, such as `Vec2f[8]`.
fn array_named(name: &str) -> Option<Type> {
    let (item, length) = name.strip_suffix(']')?.split_once('[')?;
    Type::array(
        types().find(|ty| ty.to_string() == item)?,
        length.parse().ok().filter(|length| (1..=2047).contains(length))?,
    )
}

/// A table's entries, sorted by name.
pub(super) fn named_entries(lua: &Lua, table: &mlua::Table, what: &str) -> Result<Vec<(String, Value)>> {
    let entry = |pair: Result<(Value, Value)>| {
        let (key, value) = pair?;
        let name = String::read(&key).filter(|name| !name.is_empty());
        Ok((name.ok_or_else(|| fail(lua, format!("every entry of {what} needs a name, as in {{ uv = ... }}")))?, value))
    };
    let mut entries = table.pairs().map(entry).collect::<Result<Vec<_>>>()?;
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(entries)
}

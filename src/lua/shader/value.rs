//! A shader value as a script holds it: its operators, comparisons, swizzles and indexing.

use mlua::{IntoLuaMulti, LightUserData, Lua, MetaMethod, Result, Table, Value, Variadic};

use super::access::{access_methods, resource_methods};
use super::arena;
use super::buffer::check_not_buffer;
use super::convert::Operand;
use super::flow::refuse_in_luau;
use super::functions::{self, COMPARISONS};
use super::node::Node;
use super::operators;
use crate::lua::binding::{Exports, Read, arguments, describe, fail, fail_as, mismatch, not_called_as_method, raise};
use crate::lua::runtime::{Printed, state};
use crate::shader::{Expression, ExpressionId, ExpressionKind, Operation, Program, Scalar, Swizzle, Type};
use crate::source::{Code, SourceOrigin, did_you_mean};

const KEEP_PLAIN: &str = "compute it from plain values, and outside any GPU condition or loop";

type Binary = fn(&mut Program, [Operand; 2], &Option<SourceOrigin>) -> ExpressionId;

const OPERATORS: [(MetaMethod, &str, Binary); 7] = [
    (MetaMethod::Add, "+", |program, pair, origin| functions::apply(program, Operation::Add, &pair, origin)),
    (MetaMethod::Sub, "-", |program, pair, origin| functions::apply(program, Operation::Subtract, &pair, origin)),
    (MetaMethod::Mul, "*", |program, pair, origin| functions::apply(program, Operation::Multiply, &pair, origin)),
    (MetaMethod::Div, "/", |program, pair, origin| functions::apply(program, Operation::Divide, &pair, origin)),
    (MetaMethod::Mod, "%", |program, pair, origin| functions::apply(program, Operation::Mod, &pair, origin)),
    (MetaMethod::Pow, "^", operators::power),
    (MetaMethod::IDiv, "//", operators::floor_divide),
];

/// Gives every light userdata the behaviour of a shader value.
pub(super) fn install(lua: &Lua) -> Result<()> {
    let metatable = Exports::new(lua)?;
    for (method, symbol, build) in OPERATORS {
        metatable.add_unchecked(method.name(), move |lua, (left, right): (Value, Value)| {
            let side = |value, side| Operand::read(lua, value, || format!("the {side} side of `{symbol}`"));
            let pair = [side(&left, "left")?, side(&right, "right")?];
            arena::edit(lua, |program, origin| Node(build(program, pair, &origin)))
        })?;
    }
    metatable.add_unchecked("__unm", |lua, this: LightUserData| {
        let operand = Node::from(this).operand();
        arena::edit(lua, |program, origin| Node(functions::apply(program, Operation::Negate, &[operand], &origin)))
    })?;
    let methods = lua.create_table()?;
    metatable.add_unchecked("__index", move |lua, (this, key): (LightUserData, Value)| {
        Node::from(this).index(lua, &methods, key)
    })?;
    metatable.add_unchecked("__newindex", |lua, (this, key, value): (LightUserData, Value, Value)| {
        Node::from(this).assign(lua, Some(&key), &value)
    })?;
    metatable.add_unchecked("__len", |lua, this: LightUserData| {
        check_not_buffer(lua, Node::from(this).0, "has no Luau length")?;
        let ty = Node::from(this).ty(lua)?;
        ty.indexed()
            .map(|(_, length)| length)
            .ok_or_else(|| fail_as(lua, Code::ShaderType, format!("a {ty} has no length")))
    })?;
    metatable.add_unchecked("__tostring", |lua, this: Node| {
        if !state::<Printed>(lua).is_printing.get() {
            arena::check_decided(lua, this.0)?;
            if arena::promotion(lua, this.0).is_some() {
                return Err(refuse_in_luau(lua, this, "to make a string", KEEP_PLAIN));
            }
        }
        Ok(arena::read(lua, |program| this.text(program)))
    })?;
    for (method, purpose) in
        [("__concat", "to make a string"), ("__call", "to be a function"), ("__iter", "to be a table")]
    {
        metatable.add_unchecked(method, move |lua, (first, second): (Value, Value)| -> Result<()> {
            let this = lua.unpack(if first.is_light_userdata() { first } else { second })?;
            Err(refuse_in_luau(lua, this, purpose, KEEP_PLAIN))
        })?;
    }
    metatable.table.raw_set("__type", "shader value")?;
    metatable.table.raw_set("__metatable", false)?;
    lua.set_type_metatable::<LightUserData>(Some(metatable.table));
    Ok(())
}

/// Makes the function of a method, if there is one of that name.
fn method(lua: &Lua, name: &str) -> Result<Option<mlua::Function>> {
    let function = match name {
        "set" => new_method(lua, name, |lua, this, given| {
            let [value] = arguments(lua, "set", given)?;
            this.assign(lua, None, &value)
        }),
        "get" => new_method(lua, name, |lua, this, given| {
            let [] = arguments(lua, "get", given)?;
            arena::edit(lua, |program, origin| Node(this.operand().node(program, Scalar::Float, &origin)))
        }),
        _ if let Some(operation) = COMPARISONS.into_iter().find(|operation| operation.name() == name) => {
            new_method(lua, name, move |lua, this, given| {
                let [other] = arguments(lua, operation.name(), given)?;
                let other = Operand::read(lua, &other, || format!("the argument of {}", operation.name()))?;
                let pair = [this.operand(), other];
                arena::edit(lua, |program, origin| Node(functions::apply(program, operation, &pair, &origin)))
            })
        }
        _ if let Some((_, found)) = access_methods().find(|method| method.0 == name) => {
            new_method(lua, name, move |lua, this, given| found.call(lua, this.0, given))
        }
        _ => return Ok(None),
    };
    function.map(Some)
}

/// A function whose first argument must be a shader value.
fn new_method<R: IntoLuaMulti>(
    lua: &Lua,
    name: &str,
    body: impl Fn(&Lua, Node, Variadic<Value>) -> Result<R> + 'static,
) -> Result<mlua::Function> {
    let name = name.to_owned();
    lua.create_function(move |lua, (this, given): (Value, Variadic<Value>)| match this {
        Value::LightUserData(this) => body(lua, this.into(), given),
        _ => Err(fail(lua, not_called_as_method(&name))),
    })
}

/// What comes between brackets or after a dot.
pub(super) enum Key {
    Swizzle(Swizzle),
    Index(Operand),
}

impl Node {
    pub(super) fn operand(self) -> Operand {
        Operand::Node(self.0)
    }

    pub(super) fn ty(self, lua: &Lua) -> Result<Type> {
        arena::read(lua, |program| self.operand().ty(program)).map_or_else(|| arena::type_of(lua, self.0), Ok)
    }

    fn text(self, program: &Program) -> String {
        match (program.constant(self.0), self.operand().ty(program)) {
            (Some(constant), _) => format!("{constant:?}"),
            (_, Some(ty)) => ty.to_string(),
            _ => "an invalid value".into(),
        }
    }

    pub(super) fn key(self, lua: &Lua, key: &Value) -> Result<Key> {
        arena::check_decided(lua, self.0)?;
        let Some(name) = String::read(key) else {
            check_not_buffer(lua, self.0, "cannot be indexed with brackets")?;
            return Operand::of(key).map(Key::Index).ok_or_else(|| {
                raise(mismatch(lua, format!("a shader value cannot be indexed with {}", describe(key)), key))
            });
        };
        check_not_buffer(lua, self.0, &format!("has no \"{name}\"{}", did_you_mean(&name, resource_methods())))?;
        Swizzle::parse(&name).map(Key::Swizzle).ok_or_else(|| {
            let known = COMPARISONS
                .map(Operation::name)
                .into_iter()
                .chain(["type", "set", "get"])
                .map(str::to_owned)
                .chain(resource_methods());
            let hint = match did_you_mean(&name, known) {
                _ if Operation::ALL.iter().any(|operation| operation.name() == name) => {
                    format!(": write shader.{name}(...)")
                }
                hint if hint.is_empty() => ": a swizzle is one to four letters, all from xyzw or all from rgba".into(),
                hint => hint,
            };
            fail_as(lua, Code::UnknownName, format!("a shader value has no \"{name}\"{hint}"))
        })
    }

    /// Reads a swizzle, an element, `type` or a method. Most scripts use few methods, so each is made at its first
    /// use, and kept in `methods`.
    fn index(self, lua: &Lua, methods: &Table, key: Value) -> Result<Value> {
        let name = key.as_string().and_then(|name| name.to_str().ok());
        let key = match name.as_deref() {
            Some(name) if let Some(swizzle) = Swizzle::parse(name) => Key::Swizzle(swizzle),
            Some("type") => return lua.pack(self.ty(lua)?.to_string()),
            Some(_) if let known @ Value::Function(_) = methods.raw_get(&key)? => return Ok(known),
            Some(name) if let Some(method) = method(lua, name)? => {
                return methods.raw_set(&key, &method).map(|()| Value::Function(method));
            }
            _ => self.key(lua, &key)?,
        };
        let node = arena::edit(lua, |program, origin| {
            let expression = match key {
                Key::Swizzle(swizzle) => Expression::new(
                    ExpressionKind::Swizzle(swizzle),
                    [self.operand().node(program, Scalar::Float, &origin)],
                ),
                Key::Index(index) => {
                    // Indexing a variable in place spares a copy of the whole array.
                    let kind = if program[self.0].kind == ExpressionKind::Variable {
                        ExpressionKind::Get
                    } else {
                        ExpressionKind::Index
                    };
                    Expression::new(kind, [self.0, index.node(program, Scalar::Int, &origin)])
                }
            };
            program.push_at(expression, origin)
        })?;
        lua.pack(Self(node))
    }
}

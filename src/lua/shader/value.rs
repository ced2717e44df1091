//! A shader value as a script holds it: its operators, comparisons, swizzles and indexing.

use mlua::{Lua, MetaMethod, Result, UserData, UserDataFields, UserDataMethods, Value};

use super::access::{add_access_methods, resource_methods};
use super::arena;
use super::convert::Operand;
use super::functions::{self, COMPARISONS};
use crate::lua::binding::{Read, describe, fail};
use crate::shader::{Expression, ExpressionId, ExpressionKind, Operation, Program, Scalar, Swizzle, Type};
use crate::source::{SourceOrigin, did_you_mean};

#[derive(Clone, Copy)]
pub(super) struct Node(pub ExpressionId);

type Binary = fn(&mut Program, [Operand; 2], &Option<SourceOrigin>) -> ExpressionId;

const OPERATORS: [(MetaMethod, &str, Binary); 7] = [
    (MetaMethod::Add, "+", |program, pair, origin| functions::apply(program, Operation::Add, &pair, origin)),
    (MetaMethod::Sub, "-", |program, pair, origin| functions::apply(program, Operation::Subtract, &pair, origin)),
    (MetaMethod::Mul, "*", |program, pair, origin| functions::apply(program, Operation::Multiply, &pair, origin)),
    (MetaMethod::Div, "/", |program, pair, origin| functions::apply(program, Operation::Divide, &pair, origin)),
    (MetaMethod::Mod, "%", |program, pair, origin| functions::apply(program, Operation::Remainder, &pair, origin)),
    (MetaMethod::Pow, "^", functions::power),
    (MetaMethod::IDiv, "//", functions::floor_divide),
];

impl UserData for Node {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "shader value");
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        for (method, symbol, build) in OPERATORS {
            methods.add_meta_function(method, move |lua, (left, right): (Value, Value)| {
                let side = |value, side| Operand::read(lua, value, || format!("the {side} side of `{symbol}`"));
                let pair = [side(&left, "left")?, side(&right, "right")?];
                arena::edit(lua, |program, origin| Self(build(program, pair, &origin)))
            });
        }
        for operation in COMPARISONS {
            methods.add_method(operation.name(), move |lua, this, other: Value| {
                let pair =
                    [this.operand(), Operand::read(lua, &other, || format!("the argument of {}", operation.name()))?];
                arena::edit(lua, |program, origin| Self(functions::apply(program, operation, &pair, &origin)))
            });
        }
        methods.add_meta_method(MetaMethod::Unm, |lua, this, ()| {
            arena::edit(lua, |program, origin| {
                Self(functions::apply(program, Operation::Negate, &[this.operand()], &origin))
            })
        });
        methods.add_meta_method(MetaMethod::Index, |lua, this, key: Value| this.index(lua, &key));
        methods.add_meta_method(MetaMethod::NewIndex, |lua, this, (key, value): (Value, Value)| {
            this.assign(lua, Some(&key), &value)
        });
        methods.add_meta_method(MetaMethod::Len, |lua, this, ()| {
            let ty = this.ty(lua)?;
            ty.indexed().map(|(_, length)| length).ok_or_else(|| fail(lua, format!("a {ty} has no length")))
        });
        methods
            .add_meta_method(MetaMethod::ToString, |lua, this, ()| Ok(arena::read(lua, |program| this.text(program))));
        methods.add_method("set", |lua, this, value: Value| this.assign(lua, None, &value));
        methods.add_method("get", |lua, this, ()| {
            arena::edit(lua, |program, origin| Self(this.operand().node(program, Scalar::Float, &origin)))
        });
        add_access_methods(methods, |_, this: &Self| Ok(this.0));
    }
}

/// What comes between brackets or after a dot.
enum Key {
    Swizzle(Swizzle),
    Index(Operand),
}

impl Node {
    fn operand(self) -> Operand {
        Operand::Node(self.0)
    }

    fn ty(self, lua: &Lua) -> Result<Type> {
        arena::read(lua, |program| self.operand().ty(program)).map_or_else(|| arena::type_of(lua, self.0), Ok)
    }

    fn text(self, program: &Program) -> String {
        match (program.constant(self.0), self.operand().ty(program)) {
            (Some(constant), _) => format!("{constant:?}"),
            (_, Some(ty)) => ty.to_string(),
            _ => "an invalid value".into(),
        }
    }

    fn key(self, lua: &Lua, key: &Value) -> Result<Key> {
        let Some(name) = String::read(key) else {
            return Operand::of(key)
                .map(Key::Index)
                .ok_or_else(|| fail(lua, format!("a shader value cannot be indexed with {}", describe(key))));
        };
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
            fail(lua, format!("a shader value has no \"{name}\"{hint}"))
        })
    }

    fn index(self, lua: &Lua, key: &Value) -> Result<Value> {
        if key.as_string().is_some_and(|key| key == "type") {
            return lua.pack(self.ty(lua)?.to_string());
        }
        let key = self.key(lua, key)?;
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

    /// Sets a variable, or the part of it that `key` names.
    fn assign(self, lua: &Lua, key: Option<&Value>, value: &Value) -> Result<()> {
        let key = key.map(|key| self.key(lua, key)).transpose()?;
        let value = Operand::read(lua, value, || "a variable's new value".into())?;
        let held = arena::read(lua, |program| self.operand().ty(program));
        if held.is_some() && arena::read(lua, |program| program[self.0].kind != ExpressionKind::Variable) {
            return Err(fail(lua, "only a variable can be changed: make one with shader.var(value)"));
        }
        arena::edit(lua, |program, origin| {
            let mut set = |program: &mut Program, rest: &[ExpressionId]| {
                program.push_at(Expression::new(ExpressionKind::Set, [&[self.0], rest].concat()), origin.clone());
            };
            match key {
                None => {
                    let value = value.node_for(program, held, &origin);
                    set(program, &[value]);
                }
                Some(Key::Index(index)) => {
                    let element = held.and_then(Type::indexed).map(|(element, _)| element);
                    let operands =
                        [index.node(program, Scalar::Int, &origin), value.node_for(program, element, &origin)];
                    set(program, &operands);
                }
                Some(Key::Swizzle(swizzle)) => self.set_lanes(program, swizzle, value, &origin, &mut set),
            }
        })
    }

    fn set_lanes(
        self,
        program: &mut Program,
        swizzle: Swizzle,
        value: Operand,
        origin: &Option<SourceOrigin>,
        set: &mut dyn FnMut(&mut Program, &[ExpressionId]),
    ) {
        let current = self.operand().node(program, Scalar::Float, origin);
        let part = program.push_at(Expression::new(ExpressionKind::Swizzle(swizzle), [current]), origin.clone());
        let Some(ty) = program.ty(part) else { return set(program, &[part]) };
        // Going through a variable of the part's type checks the value against it.
        let checked = program.push_at(Expression::new(ExpressionKind::Variable, [part]), origin.clone());
        let value = value.node_for(program, Some(ty), origin);
        if program.ty(value) != Some(ty) {
            program.push_at(Expression::new(ExpressionKind::Set, [checked, value]), origin.clone());
            return;
        }
        for (lane, letter) in swizzle.lanes().zip(["x", "y", "z", "w"]) {
            let index = program.push(Expression::literal(i32::from(lane)));
            let component = if ty.components() == 1 {
                value
            } else {
                program.push_at(Expression::swizzle(value, letter), origin.clone())
            };
            set(program, &[index, component]);
        }
    }
}

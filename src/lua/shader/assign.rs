//! Assignment to a variable, and to a part of a vector, matrix or array.

use std::collections::BTreeSet;

use mlua::{Lua, Result, Value};

use super::arena;
use super::convert::Operand;
use super::node::Node;
use super::value::Key;
use crate::lua::binding::fail_as;
use crate::shader::{Expression, ExpressionId, ExpressionKind, Program, Scalar, Swizzle, Type};
use crate::source::{Code, SourceOrigin};

fn check_assignable(lua: &Lua, swizzle: Swizzle) -> Result<()> {
    if swizzle.lanes().collect::<BTreeSet<_>>().len() < swizzle.lanes().count() {
        return Err(fail_as(lua, Code::ShaderType, "a swizzle that is assigned to cannot name a component twice"));
    }
    Ok(())
}

impl Node {
    /// Sets a variable, or the part of it that `key` names.
    pub(super) fn assign(self, lua: &Lua, key: Option<&Value>, value: &Value) -> Result<()> {
        let key = key.map(|key| self.key(lua, key)).transpose()?;
        let value = Operand::read(lua, value, || "a variable's new value".into())?;
        if let Some(Key::Swizzle(swizzle)) = key {
            check_assignable(lua, swizzle)?;
        }
        let held = arena::read(lua, |program| self.operand().ty(program));
        if held.is_some() && arena::read(lua, |program| program[self.0].kind != ExpressionKind::Variable) {
            return Err(fail_as(
                lua,
                Code::ShaderType,
                "only a variable can be changed: make one with shader.var(value)",
            ));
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

    /// A vector, matrix or array like this one, with `value` in the part that `key` names.
    pub(super) fn with_part(self, lua: &Lua, key: &Value, value: &Value) -> Result<Self> {
        let (Key::Swizzle(swizzle), ty @ Type::Vector(_, width)) = (self.key(lua, key)?, self.ty(lua)?) else {
            let copy = Self(arena::push(lua, Expression::new(ExpressionKind::Variable, [self.0]))?);
            copy.assign(lua, Some(key), value)?;
            return arena::push(lua, Expression::new(ExpressionKind::Get, [copy.0])).map(Self);
        };
        check_assignable(lua, swizzle)?;
        let wanted = Self(arena::push(lua, Expression::new(ExpressionKind::Swizzle(swizzle), [self.0]))?).ty(lua)?;
        let value = Operand::read(lua, value, || format!("the new value of .{swizzle}"))?;
        let value = arena::edit(lua, |program, origin| Self(value.node_for(program, Some(wanted), &origin)))?;
        let given = value.ty(lua)?;
        if given != wanted {
            return Err(fail_as(
                lua,
                Code::ShaderType,
                format!(".{swizzle} is a {wanted}, so it cannot be given a {given}"),
            ));
        }
        arena::edit(lua, |program, origin| {
            let mut component = |lane: u8| {
                let (from, lane) = match swizzle.lanes().position(|assigned| assigned == lane) {
                    Some(_) if wanted.components() == 1 => return value.0,
                    Some(position) => (value.0, position),
                    None => (self.0, lane.into()),
                };
                program.push_at(Expression::swizzle(from, &"xyzw"[lane..=lane]), origin.clone())
            };
            let components: Vec<_> = (0..width).map(&mut component).collect();
            Self(program.push_at(Expression::construct(ty, components), origin))
        })
    }

    /// Assigns to a swizzle of a variable, one component at a time.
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
        // A value of the wrong type is set to this variable of the part's type, which reports the mismatch.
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

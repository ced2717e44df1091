//! Refuses the uses of a shader value that Luau would silently misread.

use mlua::{Lua, Result, Value};

use super::arena::{self, Arena};
use super::convert::Operand;
use crate::lua::binding::{fail_as, origin, raise};
use crate::lua::runtime::{Module, state};
use crate::lua::syntax::Guard;
use crate::shader::{Scalar, Type};
use crate::source::{Code, Diagnostic, SourceOrigin};

/// Checks the guard of the site that is running. `other` is the second operand of a comparison, or the serial that
/// goes with an assignment.
pub(crate) fn check_guard(lua: &Lua, module: &Module, guard: &Guard, value: Value, other: Value) -> Result<()> {
    match guard {
        Guard::Condition(keyword) => guard_condition(lua, &value, keyword),
        Guard::Comparison(operator) => guard_comparison(lua, operator, &value, &other),
        Guard::Assignment { name, declared } => {
            guard_assignment(lua, &value, name, module.origin(*declared), lua.unpack(other)?)
        }
    }
}

/// The type of a shader value that is not a texture or buffer.
fn value_type(lua: &Lua, value: &Value) -> Option<Type> {
    let operand = Operand::of(value).filter(|operand| matches!(operand, Operand::Node(_)))?;
    arena::read(lua, |program| operand.ty(program)).filter(|ty| ty.is_value())
}

fn guard_condition(lua: &Lua, value: &Value, keyword: &str) -> Result<()> {
    if value_type(lua, value).and_then(Type::scalar) != Some(Scalar::Bool) {
        return Ok(());
    }
    let instead = match keyword {
        "not" => "shader.none(condition)",
        "and" => "shader.all(a, b), or shader.select(condition, whenTrue, whenFalse)",
        "or" => "shader.any(a, b)",
        "while" | "until" => "shader.loop, with shader.when(condition, shader.breakLoop)",
        _ => "shader.when(condition, body), or shader.select(condition, whenTrue, whenFalse)",
    };
    Err(fail_as(lua, Code::ShaderValue, format!("a shader Bool is always true to Luau's `{keyword}`: use {instead}")))
}

fn guard_comparison(lua: &Lua, operator: &str, left: &Value, right: &Value) -> Result<()> {
    let misread = |value, other| value_type(lua, value).is_some() && Operand::of(other).is_some();
    if !misread(left, right) && !misread(right, left) {
        return Ok(());
    }
    let methods = [("==", "eq"), ("~=", "ne"), ("<", "lt"), ("<=", "le"), (">", "gt"), (">=", "ge")];
    let method = methods.iter().find(|method| method.0 == operator).map_or("eq", |method| method.1);
    Err(fail_as(
        lua,
        Code::ShaderValue,
        format!("Luau's `{operator}` cannot compare a shader value: use a:{method}(b)"),
    ))
}

/// Refuses a shader value that a GPU body assigns to a local from outside it. `declared_in` is the serial of the last
/// body that had begun when the local's function was entered.
fn guard_assignment(lua: &Lua, value: &Value, name: &str, declared: SourceOrigin, declared_in: u64) -> Result<()> {
    let body = state::<Arena>(lua).bodies.borrow().last().cloned().flatten();
    let is_shader_value = matches!(Operand::of(value), Some(Operand::Node(_)));
    let Some(body) = body.filter(|body| is_shader_value && declared_in < body.serial) else { return Ok(()) };
    let message = format!(
        "`{name}` is a Luau local from outside this GPU body, so it would change once, whatever the GPU does: \
         declare it with shader.var, and write {name}:set(...)"
    );
    let diagnostic = Diagnostic::error(Code::ShaderValue, message).at(origin(lua));
    Err(raise(
        diagnostic
            .with_related(declared, format!("`{name}` is declared here"))
            .with_related(body.origin, "the body begins here"),
    ))
}

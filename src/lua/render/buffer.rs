//! Declares buffers, and lays out the data that they start with.

use std::fmt::Display;
use std::rc::Rc;

use mlua::{Lua, Result, Table, Value};

use super::build::Build;
use crate::lua::binding::{
    Read, Spec, argument, charge, describe_for_list, fail, not_a_list, origin, raise, unknown_name, within_time,
    wrong_value,
};
use crate::lua::shader;
use crate::render::BufferCount;
use crate::shader::{Constant, Element, Field, Type};
use crate::technique::BufferSpec;

pub(super) fn declare(lua: &Lua, build: &Rc<Build>, [name, spec, _]: [Value; 3]) -> Result<Value> {
    let name = build.full_name(lua, "a buffer", &name)?;
    let subject = format!("buffer \"{name}\"");
    let spec =
        Spec::new(lua, &subject, &spec, &["element", "count", "like", "data", "clear", "persistent", "aliasClass"])?;
    let like = spec.given("like").map(|like| read_like(lua, build, &spec.label("like"), &like)).transpose()?;
    let element = match &like {
        Some(like) if spec.given("element").is_none() => like.element.clone(),
        _ => shader::element(lua, &spec.require::<Value>("element")?)?,
    };
    let data = spec.given("data").map(|data| read_data(lua, &spec.label("data"), &data, &element)).transpose()?;
    let count = match (spec.given("count"), like, &data) {
        (None, Some(like), _) => like.count,
        (None, None, Some(data)) => BufferCount::Fixed(data.len().div_ceil(element.stride() as usize) as u32),
        _ => read_count(lua, build, &spec)?,
    };

    let mut buffer = BufferSpec::new(element, count);
    buffer.data = data.unwrap_or_default().into();
    buffer.clears = spec.get("clear")?.unwrap_or(true);
    buffer.persistent = spec.get("persistent")?.unwrap_or(false);
    buffer.alias_class = spec.get("aliasClass")?;
    build.declare(lua, |technique| technique.add_buffer(&name, buffer, Some(origin(lua)))).map(Value::UserData)
}

pub(super) fn import(lua: &Lua, build: &Rc<Build>, [name, spec, _]: [Value; 3]) -> Result<Value> {
    let name = build.full_name(lua, "an import", &name)?;
    let subject = format!("import \"{name}\"");
    let spec = Spec::new(lua, &subject, &spec, &["element", "count"])?;
    let element = shader::element(lua, &spec.require::<Value>("element")?)?;
    let buffer = BufferSpec::new(element, read_count(lua, build, &spec)?);
    build.declare(lua, |technique| technique.add_buffer_import(&name, buffer, Some(origin(lua)))).map(Value::UserData)
}

fn read_like(lua: &Lua, build: &Build, what: &str, value: &Value) -> Result<BufferSpec> {
    let like = build.handle(lua, what, "a buffer", value)?;
    let spec = build.technique.borrow().buffer(like);
    spec.ok_or_else(|| {
        let error = wrong_value(lua, what, "a buffer", value);
        raise(error.with_help("for an element for each texel, write count = { per = target }"))
    })
}

fn read_count(lua: &Lua, build: &Build, buffer: &Spec) -> Result<BufferCount> {
    let (count, subject) = (buffer.value("count"), buffer.label("count"));
    if !count.is_table() {
        return buffer.require("count").map(BufferCount::Fixed);
    }
    let spec = Spec::new(lua, &subject, &count, &["per", "times"])?;
    let target = build.handle(lua, &spec.label("per"), "a target", &spec.require("per")?)?;
    build.technique.borrow().texel_count(target, spec.get("times")?.unwrap_or(1)).map_err(raise)
}

/// `data` is a Luau buffer of laid-out bytes, a list of elements, or a flat list of their numbers.
fn read_data(lua: &Lua, what: &str, data: &Value, element: &Element) -> Result<Vec<u8>> {
    let stride = element.stride() as usize;
    if let Some(bytes) = data.as_buffer() {
        if bytes.len() % stride != 0 {
            let message =
                format!("{what} has {} bytes, which is not a multiple of its element's {stride}", bytes.len());
            return Err(fail(lua, message));
        }
        return charge(lua, bytes.len()).map(|()| bytes.to_vec());
    }
    if data.is_string() {
        let error = wrong_value(lua, what, "a list of elements or a Luau buffer", data);
        return Err(raise(error.with_help("render.read(path) gives a file's bytes")));
    }
    let list: Table = argument(lua, what, data)?;
    if let Some(found) = not_a_list(&list) {
        return Err(fail(lua, format!("{what} must be a list of elements, not {found}")));
    }
    let flat = element.is_plain() && f64::read(&list.raw_get(1)?).is_some();
    let first = &element.fields()[0];
    let width = if flat { first.offsets().len() * first.item_type().components().max(1) } else { 1 };
    if !list.raw_len().is_multiple_of(width) {
        return Err(fail(lua, format!("{what} has {} numbers, which is not a multiple of {width}", list.raw_len())));
    }
    let length = list.raw_len() / width * stride;
    charge(lua, length)?;
    let mut bytes = vec![0; length];
    for (index, bytes) in bytes.chunks_mut(stride).enumerate() {
        within_time(lua)?;
        let items = (1..=width).map(|lane| list.raw_get(index * width + lane)).collect::<Result<Vec<Value>>>()?;
        let what = format_args!("element {} of {what}", index + 1);
        if flat {
            write_numbers(lua, what, &items, first, bytes)?;
        } else {
            write_element(lua, &what.to_string(), &items[0], element, bytes)?;
        }
    }
    Ok(bytes)
}

/// Writes one element into `bytes`. A field that the script leaves out stays zero.
fn write_element(lua: &Lua, what: &str, value: &Value, element: &Element, bytes: &mut [u8]) -> Result<()> {
    if element.is_plain() {
        return write_field(lua, what, value, &element.fields()[0], bytes);
    }
    let names: Vec<_> = element.fields().iter().map(|field| field.name.as_str()).collect();
    for pair in argument::<Table>(lua, what, value)?.pairs::<Value, Value>() {
        let (key, value) = pair?;
        let name = String::read(&key);
        let field = element.fields().iter().find(|field| Some(&field.name) == name.as_ref());
        let field = field.ok_or_else(|| unknown_name(lua, what, &key, &names))?;
        write_field(lua, &format!("\"{}\" of {what}", field.name), &value, field, bytes)?;
    }
    Ok(())
}

/// An array is a list of its items, or a flat list of their numbers. Items past the end of the list stay zero.
fn write_field(lua: &Lua, what: &str, value: &Value, field: &Field, bytes: &mut [u8]) -> Result<()> {
    let Some((ty, length)) = field.ty.items() else {
        return read_constant(lua, what, value, field.ty).map(|it| it.write_to(&mut bytes[field.offset as usize..]));
    };
    let items: Vec<Value> = argument(lua, what, value)?;
    let is_flat = items.first().and_then(f64::read).is_some();
    let width = if is_flat { ty.components() } else { 1 };
    if !items.len().is_multiple_of(width) || items.len() / width > length as usize {
        let given = format!("{} {}", items.len(), if is_flat { "numbers" } else { "items" });
        return Err(fail(lua, format!("{what} must be a {}, which cannot be made of {given}", field.ty)));
    }
    if is_flat {
        return write_numbers(lua, what, &items, field, bytes);
    }
    for ((item, offset), position) in items.iter().zip(field.offsets()).zip(1..) {
        read_constant(lua, &format!("item {position} of {what}"), item, ty)?.write_to(&mut bytes[offset..]);
    }
    Ok(())
}

fn write_numbers(lua: &Lua, what: impl Display, numbers: &[Value], field: &Field, bytes: &mut [u8]) -> Result<()> {
    let ty = field.item_type();
    for (numbers, offset) in numbers.chunks(ty.components().max(1)).zip(field.offsets()) {
        from_numbers(lua, &what, numbers, ty)?.write_to(&mut bytes[offset..]);
    }
    Ok(())
}

fn read_constant(lua: &Lua, what: &str, value: &Value, ty: Type) -> Result<Constant> {
    if !value.is_light_userdata() {
        let items = Vec::read(value).unwrap_or_else(|| vec![value.clone()]);
        return from_numbers(lua, what, &items, ty);
    }
    let constant = shader::constant(lua, value, Some(ty))?;
    if constant.ty() != ty {
        return Err(fail(lua, format!("{what} must be a {ty}, not a {}", constant.ty())));
    }
    Ok(constant)
}

fn from_numbers(lua: &Lua, what: impl Display, items: &[Value], ty: Type) -> Result<Constant> {
    let number = |item| {
        f64::read(item).ok_or_else(|| fail(lua, format!("{what} must be a {ty}, not {}", describe_for_list(item))))
    };
    let numbers = items.iter().map(number).collect::<Result<Vec<_>>>()?;
    Constant::from_numbers(ty, &numbers).ok_or_else(|| {
        let numbers: Vec<_> = numbers.iter().take(16).map(f64::to_string).collect();
        fail(lua, format!("{what} must be a {ty}, which cannot be made of {{ {} }}", numbers.join(", ")))
    })
}

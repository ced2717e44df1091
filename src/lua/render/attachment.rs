//! Reads what a raster pass draws to.

use mlua::{Lua, Result, Value};

use super::blend::read_blend;
use super::build::Build;
use crate::lua::binding::{Read, Spec, argument, charge, describe_for_list, fail};
use crate::lua::shader;
use crate::render::{ClearValue, LoadOp, StoreOp, TargetFormat};
use crate::technique::Attachment;

/// Reads `color`, which is one attachment or a list of them.
pub(super) fn read_colors(lua: &Lua, build: &Build, pass: &Spec) -> Result<Vec<Attachment>> {
    let Some(color) = pass.given("color") else { return Ok(Vec::new()) };
    let keys = ["target", "clear", "load", "store", "blend", "writeMask"];
    let list = if is_meant_as_list(&color) { argument(lua, &pass.label("color"), &color)? } else { vec![color] };
    charge(lua, list.len() * size_of::<Attachment>())?;
    list.iter().map(|color| read_attachment(lua, build, &pass.label("color"), color, &keys)).collect()
}

/// A table with a name among its keys holds the options of one attachment.
fn is_meant_as_list(color: &Value) -> bool {
    color.as_table().is_some_and(|table| table.pairs::<Value, Value>().flatten().all(|(key, _)| !key.is_string()))
}

pub(super) fn read_depth(lua: &Lua, build: &Build, pass: &Spec) -> Result<Option<Attachment>> {
    let keys = ["target", "clear", "load", "store"];
    pass.given("depth").map(|depth| read_attachment(lua, build, &pass.label("depth"), &depth, &keys)).transpose()
}

fn read_attachment(lua: &Lua, build: &Build, what: &str, value: &Value, keys: &[&str]) -> Result<Attachment> {
    if !value.is_table() {
        return build.handle(lua, what, "a target", value).map(Attachment::new);
    }
    let spec = Spec::new(lua, what, value, keys)?;
    spec.at_most_one_of(&["clear", "load"])?;
    let mut attachment =
        Attachment::new(build.handle(lua, &spec.label("target"), "a target", &spec.require("target")?)?);
    attachment.load = spec.choice("load", &[("load", LoadOp::Load), ("dontCare", LoadOp::DontCare)])?;
    if let Some(clear) = spec.given("clear") {
        let description = build.technique.borrow().description(attachment.target);
        let format = description.map_or(TargetFormat::Rgba16Float, |description| description.format);
        attachment.load = Some(LoadOp::Clear(clear_value(lua, &spec.label("clear"), &clear, format)?));
    }
    attachment.store =
        spec.choice("store", &[("store", StoreOp::Store), ("discard", StoreOp::Discard)])?.unwrap_or_default();
    attachment.blend = read_blend(lua, &spec)?;
    if let Some(channels) = spec.get::<String>("writeMask")? {
        if channels.contains(|letter| !"rgba".contains(letter)) {
            let what = spec.label("writeMask");
            return Err(fail(lua, format!("{what} must be some of the letters \"rgba\", not \"{channels}\"")));
        }
        attachment.write_mask = ['r', 'g', 'b', 'a'].map(|letter| channels.contains(letter));
    }
    Ok(attachment)
}

/// Reads what a target is cleared to. One number fills every channel, and a missing alpha is 1.
pub(super) fn clear_value(lua: &Lua, what: &str, value: &Value, format: TargetFormat) -> Result<ClearValue> {
    let constant = value.is_light_userdata().then(|| shader::constant(lua, value, None)).transpose()?;
    let value = match constant.map(|constant| constant.numbers().collect::<Vec<_>>()).as_deref() {
        Some(&[number]) => Value::Number(number),
        Some(numbers) => lua.pack(numbers)?,
        None => value.clone(),
    };
    if format.is_depth() {
        return argument(lua, what, &value).map(ClearValue::Depth);
    }
    if format.is_uint() {
        return argument(lua, what, &value).map(ClearValue::Uint);
    }
    let channels = f32::read(&value).map(|number| vec![number]).or_else(|| Vec::read(&value));
    Ok(ClearValue::Color(match channels.as_deref() {
        Some(&[all]) => [all; 4],
        Some(&[red, green]) => [red, green, 0.0, 1.0],
        Some(&[red, green, blue]) => [red, green, blue, 1.0],
        Some(&[red, green, blue, alpha]) => [red, green, blue, alpha],
        _ => {
            let expected = "a finite number, a list of up to four, or a constant vector";
            return Err(fail(lua, format!("{what} must be {expected}, not {}", describe_for_list(&value))));
        }
    }))
}

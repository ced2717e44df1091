//! Lays out the data that a target starts with.

use half::f16;
use mlua::{Lua, Result, Table, Value};

use crate::lua::binding::{Read, charge, describe_for_list, fail, not_a_list, raise, within_time, wrong_value};
use crate::lua::shader;
use crate::render::TargetFormat;
use crate::render::srgb::encode_srgb;

/// `data` is a Luau buffer of texels as the GPU stores them, a list of texels, or a flat list of their channels. The
/// numbers in a list are what a shader would read.
pub(super) fn read(lua: &Lua, what: &str, data: &Value, format: TargetFormat) -> Result<Vec<u8>> {
    let bytes = match data {
        Value::Buffer(bytes) => charge(lua, bytes.len()).map(|()| bytes.to_vec())?,
        Value::Table(list) => read_list(lua, what, list, format)?,
        _ => return Err(raise(wrong_value(lua, what, "a list of texels or a Luau buffer", data))),
    };
    if bytes.is_empty() { Err(fail(lua, format!("{what} is empty"))) } else { Ok(bytes) }
}

fn read_list(lua: &Lua, what: &str, list: &Table, format: TargetFormat) -> Result<Vec<u8>> {
    if let Some(found) = not_a_list(list) {
        return Err(fail(lua, format!("{what} must be a list of texels, not {found}")));
    }
    let (channels, is_flat) = (format.channels() as usize, f64::read(&list.raw_get(1)?).is_some());
    if is_flat && !list.raw_len().is_multiple_of(channels) {
        let message = format!("{what} has {} numbers, but each texel of {format} takes {channels}", list.raw_len());
        return Err(fail(lua, message));
    }
    let count = list.raw_len() / if is_flat { channels } else { 1 };
    charge(lua, count * format.bytes() as usize)?;
    let mut bytes = Vec::with_capacity(count * format.bytes() as usize);
    for index in 0..count {
        within_time(lua)?;
        let wrong = |fault: String| fail(lua, format!("texel {} of {what} {fault}", index + 1));
        let items = match list.raw_get(index + 1)? {
            _ if is_flat => (1..=channels).map(|lane| list.raw_get(index * channels + lane)).collect::<Result<_>>()?,
            value @ Value::LightUserData(_) => {
                shader::constant(lua, &value, None)?.numbers().map(Value::Number).collect()
            }
            value => Vec::read(&value).unwrap_or_else(|| vec![value]),
        };
        // Only alpha may be left out.
        if !(channels.min(3)..=channels).contains(&items.len()) {
            return Err(wrong(format!("has {} channels, but {format} has {channels}", items.len())));
        }
        let mut texel = [0.0, 0.0, 0.0, 1.0];
        for (channel, item) in texel.iter_mut().zip(&items) {
            *channel =
                f64::read(item).ok_or_else(|| wrong(format!("must be numbers, not {}", describe_for_list(item))))?;
            if let Some(expected) = misfit(format, *channel) {
                return Err(wrong(format!("has {channel}, but {format} holds {expected}")));
            }
        }
        encode(format, texel, &mut bytes);
    }
    Ok(bytes)
}

/// What a format holds, if that is not this number. Clamping would hide a list of bytes from 0 to 255.
fn misfit(format: TargetFormat, number: f64) -> Option<&'static str> {
    use TargetFormat::*;
    let (fits, expected) = match format {
        R32Uint | Rg32Uint | Rgba32Uint => (f64::from(number as u32) == number, "whole numbers from 0 to 4294967295"),
        R16Float | Rg16Float | Rgba16Float => (f16::from_f64(number).is_finite(), "numbers from -65504 to 65504"),
        Rg11b10Ufloat => ((0.0..=64512.0).contains(&number), "numbers from 0 to 64512"),
        R32Float | Rg32Float | Rgba32Float => ((number as f32).is_finite(), "finite numbers"),
        // A computed 0 or 1 may be a rounding error past it.
        _ => ((-1e-6..=1.0 + 1e-6).contains(&number), "numbers from 0 to 1"),
    };
    (!fits).then_some(expected)
}

fn encode(format: TargetFormat, [red, green, blue, alpha]: [f64; 4], bytes: &mut Vec<u8>) {
    use TargetFormat::*;
    let [red, green, blue] = [red, green, blue].map(|light| if format.is_srgb() { encode_srgb(light) } else { light });
    let stored = if matches!(format, Bgra8Unorm | Bgra8UnormSrgb) { [blue, green, red] } else { [red, green, blue] };
    let channels = stored.into_iter().chain([alpha]).take(format.channels() as usize);
    let steps = |number: f64, most: f64| (number * most).round() as u32;
    // These are halves with no sign and a shorter mantissa.
    let short_float = |number: f64, dropped: u32| {
        (u32::from(f16::from_f64(number.abs()).to_bits()) + (1 << (dropped - 1))) >> dropped
    };
    match format {
        Rgba8Unorm | Rgba8UnormSrgb | Bgra8Unorm | Bgra8UnormSrgb | R8Unorm | Rg8Unorm => {
            bytes.extend(channels.map(|number| steps(number, 255.0) as u8))
        }
        Rgb10a2Unorm => {
            let [red, green, blue] = stored.map(|number| steps(number, 1023.0));
            bytes.extend((red | green << 10 | blue << 20 | steps(alpha, 3.0) << 30).to_le_bytes())
        }
        Rg11b10Ufloat => {
            bytes.extend((short_float(red, 4) | short_float(green, 4) << 11 | short_float(blue, 5) << 22).to_le_bytes())
        }
        R16Float | Rg16Float | Rgba16Float => {
            bytes.extend(channels.flat_map(|number| f16::from_f64(number).to_le_bytes()))
        }
        R32Uint | Rg32Uint | Rgba32Uint => bytes.extend(channels.flat_map(|number| (number as u32).to_le_bytes())),
        R32Float | Rg32Float | Rgba32Float | Depth24Plus | Depth24PlusStencil8 | Depth32Float => {
            bytes.extend(channels.flat_map(|number| (number as f32).to_le_bytes()))
        }
    }
}

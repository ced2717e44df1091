//! Parameters, texture slots, samplers, vertex inputs, material slots and workgroup memory.

use mlua::{Lua, MetaMethod, Result, UserData, UserDataFields, Value};

use super::convert::Operand;
use super::node::Node;
use super::{arena, convert};
use crate::lua::binding::{Exports, Spec, argument, choice, fail, fail_as, prefix};
use crate::plan::MaterialSlot;
use crate::shader::{
    Compare, Constant, Declaration, DeclarationKind, Dimension, Filter, SampleKind, Sampler, TextureType, Type, Wrap,
};
use crate::source::{Code, did_you_mean};

const TEXTURE_TYPES: [(&str, TextureType); 8] = [
    ("2d", TextureType::new(Dimension::D2, SampleKind::Float)),
    ("2dArray", TextureType::new(Dimension::D2Array, SampleKind::Float)),
    ("cube", TextureType::new(Dimension::Cube, SampleKind::Float)),
    ("3d", TextureType::new(Dimension::D3, SampleKind::Float)),
    ("depth", TextureType::new(Dimension::D2, SampleKind::Depth)),
    ("depthArray", TextureType::new(Dimension::D2Array, SampleKind::Depth)),
    ("depthCube", TextureType::new(Dimension::Cube, SampleKind::Depth)),
    ("uint", TextureType::new(Dimension::D2, SampleKind::UInt)),
];

const WRAPS: [(&str, Wrap); 3] = [("clamp", Wrap::Clamp), ("repeat", Wrap::Repeat), ("mirror", Wrap::Mirror)];

pub(crate) const COMPARES: [(&str, Compare); 8] = [
    ("never", Compare::Never),
    ("less", Compare::Less),
    ("equal", Compare::Equal),
    ("lessEqual", Compare::LessEqual),
    ("greater", Compare::Greater),
    ("notEqual", Compare::NotEqual),
    ("greaterEqual", Compare::GreaterEqual),
    ("always", Compare::Always),
];

/// A sampler is only a description until it is used with a texture.
#[derive(Clone, Copy)]
pub(super) struct SamplerState(pub Sampler);

impl UserData for SamplerState {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "sampler");
    }
}

pub(super) fn export(exports: &Exports) -> Result<()> {
    exports.add("parameter", parameter)?;
    exports.add("texture", texture)?;
    exports.add("sampler", sampler)?;
    exports.add("material", material)?;
    exports.add("input", |lua, [name, ty]: [Value; 2]| {
        let kind = DeclarationKind::VertexInput(convert::ty(lua, &ty, "the type of an input")?);
        arena::declare(lua, Declaration::new(read_name(lua, "vertex input", &name)?, kind)).map(Node)
    })?;
    exports.add("shared", |lua, [element, count]: [Value; 2]| {
        let kind =
            DeclarationKind::Shared(convert::element(lua, &element)?, argument(lua, "the count of shared", &count)?);
        arena::declare_anew(lua, Declaration::new("shared", kind)).map(Node)
    })
}

fn read_name(lua: &Lua, kind: &str, name: &Value) -> Result<String> {
    let name: String = argument(lua, &format!("the name of a {kind}"), name)?;
    if name.is_empty() { Err(fail(lua, format!("a {kind} needs a name"))) } else { Ok(name) }
}

fn parameter(lua: &Lua, [name, default, options]: [Value; 3]) -> Result<Node> {
    let name = read_name(lua, "parameter", &name)?;
    if default.is_nil() {
        return Err(fail(lua, format!("parameter \"{name}\" needs a default, which gives it its type")));
    }
    let numbers = convert::bare_numbers(&default).into_iter().flatten();
    convert::refuse_rounding(lua, &numbers.map(Operand::Number).collect::<Vec<_>>())?;
    let default = convert::constant(lua, &default, None)?;
    let options = Spec::new(lua, "parameter", &options, &["min", "max", "color"])?;
    // A bound must fit an f32, but it is kept as the f64 that the script wrote.
    let bound = |key| Ok::<_, mlua::Error>(options.get::<f32>(key)?.and(options.get::<f64>(key)?));
    let (min, max, color) = (bound("min")?, bound("max")?, options.get("color")?.unwrap_or(false));
    if min.zip(max).is_some_and(|(min, max)| min > max) {
        return Err(fail(lua, format!("parameter \"{name}\" has a min above its max")));
    }
    if color && ![Type::VEC3F, Type::VEC4F].contains(&default.ty()) {
        return Err(fail(lua, format!("parameter \"{name}\" is {}: a colour is a Vec3f or Vec4f", default.ty())));
    }
    arena::declare(lua, Declaration::new(prefix(lua) + &name, DeclarationKind::Parameter { default, min, max, color }))
        .map(Node)
}

fn texture(lua: &Lua, [name, options]: [Value; 2]) -> Result<Node> {
    let name = read_name(lua, "texture", &name)?;
    let options = Spec::new(lua, "texture", &options, &["type", "default", "colorSpace"])?;
    let ty = options.choice("type", &TEXTURE_TYPES)?.unwrap_or(TEXTURE_TYPES[0].1);
    let default = options.given("default").map(|color| default_color(lua, &options, &color)).transpose()?;
    let linear = is_linear(&options)?;
    let kind = DeclarationKind::Texture { ty, default, storage_format: None, mipmapped: false, linear };
    arena::declare(lua, Declaration::new(name, kind)).map(Node)
}

/// Reads the `colorSpace` of a texture slot or an image.
pub(crate) fn is_linear(options: &Spec) -> Result<bool> {
    Ok(options.choice("colorSpace", &[("srgb", false), ("linear", true)])?.unwrap_or(false))
}

/// One number fills all four channels. Otherwise a missing colour channel is 0, and a missing alpha is 1.
fn default_color(lua: &Lua, options: &Spec, color: &Value) -> Result<[f32; 4]> {
    let color = convert::constant(lua, color, None)?;
    let channels: Vec<_> = color.numbers().map(|number| number as f32).collect();
    match channels[..] {
        [all] => Ok([all; 4]),
        [red, green] => Ok([red, green, 0.0, 1.0]),
        [red, green, blue] => Ok([red, green, blue, 1.0]),
        [red, green, blue, alpha] => Ok([red, green, blue, alpha]),
        _ => Err(fail(lua, format!("{} must be a colour, not a {}", options.label("default"), color.ty()))),
    }
}

fn sampler(lua: &Lua, [options]: [Value; 1]) -> Result<SamplerState> {
    let options = Spec::new(lua, "sampler", &options, &["filter", "wrap", "compare", "anisotropy"])?;
    let filter =
        options.choice("filter", &[("linear", Filter::Linear), ("nearest", Filter::Nearest)])?.unwrap_or_default();
    let mut wrap = [Wrap::Clamp; 3];
    if options.value("wrap").is_table() {
        let axes: Vec<Value> = options.require("wrap")?;
        if !(2..=3).contains(&axes.len()) {
            return Err(fail(lua, format!("{} lists {} axes: expected 2 or 3", options.label("wrap"), axes.len())));
        }
        for (mode, axis) in wrap.iter_mut().zip(&axes) {
            *mode = choice(lua, &options.label("wrap"), axis, &WRAPS)?;
        }
    } else if let Some(all) = options.choice("wrap", &WRAPS)? {
        wrap = [all; 3];
    }
    let anisotropy = options.get::<u32>("anisotropy")?.unwrap_or(1);
    if !(1..=16).contains(&anisotropy) || anisotropy > 1 && filter == Filter::Nearest {
        return Err(fail(lua, "anisotropy must be from 1 to 16, and above 1 needs the linear filter"));
    }
    Ok(SamplerState(Sampler {
        filter,
        wrap,
        compare: options.choice("compare", &COMPARES)?,
        anisotropy: anisotropy as u16,
    }))
}

fn material(lua: &Lua, [name]: [Value; 1]) -> Result<Node> {
    let name = read_name(lua, "material slot", &name)?;
    let Some((_, ty)) = MaterialSlot::from_name(&name) else {
        return Err(fail_as(
            lua,
            Code::UnknownName,
            format!("a material has no \"{name}\"{}", did_you_mean(&name, MaterialSlot::all().map(|slot| slot.1))),
        ));
    };
    let declaration = match ty {
        Type::Texture(ty) => Declaration::new(
            name,
            DeclarationKind::Texture { ty, default: None, storage_format: None, mipmapped: true, linear: false },
        ),
        _ => Declaration::parameter(name, Constant::zero(ty)),
    };
    arena::declare(lua, Declaration { per_draw: true, ..declaration }).map(Node)
}

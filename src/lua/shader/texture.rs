//! Samples, loads and stores on textures.

use mlua::{Lua, Result, Value};

use super::declare::SamplerState;
use super::node::Node;
use super::{arena, convert};
use crate::lua::binding::{Spec, at_most, describe, fail, fail_as, nth};
use crate::lua::runtime::state;
use crate::shader::{
    Compare, Declaration, DeclarationKind, Expression, ExpressionId, Filter, Sampler, Scalar, TextureArgument,
    TextureOperation, TextureType, Type, Wrap,
};
use crate::source::Code;

/// Runs a method of a texture. Gives nil for a store, and otherwise the result.
pub(super) fn texture(
    lua: &Lua,
    mut this: ExpressionId,
    mut operation: TextureOperation,
    arguments: &[Value],
) -> Result<Value> {
    let name = operation.name();
    let ty = match arena::type_of(lua, this)? {
        Type::Texture(ty) => ty,
        other => return Err(fail_as(lua, Code::ShaderType, format!("a {other} has no {name}: only a texture does"))),
    };
    let is_filtered = matches!(operation, TextureOperation::Sample | TextureOperation::Gather(_));
    let mut keys: Vec<_> = operation.arguments().iter().map(|argument| argument.name()).collect();
    keys.extend(is_filtered.then_some("sampler"));
    keys.extend(matches!(operation, TextureOperation::Gather(_)).then_some("channel"));
    // How many arguments the method takes. The last of them holds its options.
    let count: usize = match operation {
        TextureOperation::Layers | TextureOperation::Levels => 0,
        TextureOperation::Size => 1,
        TextureOperation::Store => 3,
        _ => 2,
    };
    at_most(lua, name, count, arguments)?;
    let mut options = count.checked_sub(1).map_or(Value::Nil, |last| nth(arguments, last).clone());
    if operation == TextureOperation::Size && !options.is_table() && !options.is_nil() {
        options = lua.pack(lua.create_table_from([("level", options)])?)?;
    }
    let options = Spec::new(lua, name, &options, &keys)?;
    if let Some(channel) = options.get("channel")? {
        operation = TextureOperation::Gather(channel);
    }
    if options.given("sample").is_some() {
        this = multisampled(lua, this, ty)?;
    }
    let mut operands = vec![this];
    if is_filtered {
        operands.push(sampler(lua, this, &options)?);
    }
    if is_filtered || matches!(operation, TextureOperation::Load | TextureOperation::Store) {
        operands.push(convert::node(lua, nth(arguments, 0), Scalar::Float, &format!("the coordinates of {name}"))?);
    }
    if operation == TextureOperation::Store {
        operands.push(convert::node(
            lua,
            nth(arguments, 1),
            ty.texel().scalar().unwrap_or(Scalar::Float),
            "the value to store",
        )?);
    }
    let mut optional = Vec::new();
    for &argument in operation.arguments() {
        let Some(value) = options.given(argument.name()) else { continue };
        let is_whole = matches!(argument, TextureArgument::Layer | TextureArgument::Sample) || !is_filtered;
        let scalar = if is_whole { Scalar::Int } else { Scalar::Float };
        optional.push((argument, convert::node(lua, &value, scalar, &options.label(argument.name()))?));
    }
    if operation == TextureOperation::Sample && state::<arena::Arena>(lua).lacks_pixel() {
        optional.retain(|(argument, _)| *argument != TextureArgument::Bias);
        if optional.iter().all(|(argument, _)| *argument == TextureArgument::Layer) {
            optional.push((TextureArgument::Level, convert::node(lua, &Value::Number(0.0), Scalar::Float, "a mip")?));
        }
    }
    let node = arena::push(lua, Expression::texture(operation, operands, optional))?;
    lua.pack((operation != TextureOperation::Store).then_some(Node(node)))
}

/// The node for a target's separate samples. Without this, a multisampled target stands for its resolved picture.
fn multisampled(lua: &Lua, texture: ExpressionId, ty: TextureType) -> Result<ExpressionId> {
    let Some(declaration) =
        arena::read(lua, |program| program.declared(texture).filter(|declared| declared.tag.is_some()).cloned())
    else {
        return Ok(texture);
    };
    let kind = Declaration::texture("", TextureType { multisampled: true, ..ty }).kind;
    arena::declare(lua, Declaration { kind, ..declaration })
}

/// The sampler for one read of a texture. Textures do not share samplers, since the resource that is bound to a
/// texture decides which filters it allows.
fn sampler(lua: &Lua, texture: ExpressionId, options: &Spec) -> Result<ExpressionId> {
    let state = match options.given("sampler") {
        Some(given) => match given.as_userdata().and_then(|data| data.borrow::<SamplerState>().ok()) {
            Some(state) => Some(state.0),
            None => {
                return Err(fail(
                    lua,
                    format!("{} must come from shader.sampler, not {}", options.label("sampler"), describe(&given)),
                ));
            }
        },
        None => options.given("compare").map(|_| Sampler { compare: Some(Compare::LessEqual), ..Sampler::default() }),
    };
    let declaration = arena::read(lua, |program| {
        let name = program.source(texture).map_or("", |source| program.source_name(source)).to_owned()
            + &state.map_or_else(String::new, suffix);
        let (tag, per_draw) =
            program.declared(texture).map_or((None, false), |texture| (texture.tag, texture.per_draw));
        Declaration { tag, per_draw, ..Declaration::new(name, DeclarationKind::Sampler(state)) }
    });
    arena::declare(lua, declaration)
}

/// Words that tell one of a texture's samplers from its others.
fn suffix(Sampler { filter, wrap, compare, anisotropy }: Sampler) -> String {
    let mut words = vec![if filter == Filter::Linear { "linear" } else { "nearest" }.to_owned()];
    let axes: &[Wrap] = match wrap {
        [Wrap::Clamp, Wrap::Clamp, Wrap::Clamp] => &[],
        [first, ..] if wrap == [first; 3] => &wrap[..1],
        _ => &wrap,
    };
    words.extend(axes.iter().map(|wrap| format!("{wrap:?}")));
    words.extend(compare.map(|compare| format!("{compare:?}")));
    words.extend((anisotropy > 1).then(|| anisotropy.to_string()));
    format!(" {}", words.join(" ").to_lowercase())
}

//! The methods of textures, buffers and workgroup memory, whether slots or the graph's own.

use mlua::{Lua, ObjectLike, Result, UserDataMethods, Value, Variadic};

use super::arena;
use super::convert::{self, Operand};
use super::declare::SamplerState;
use super::node::Node;
use crate::lua::binding::{Exports, Spec, argument, at_most, describe, fail, raise, seal, wrong_value};
use crate::shader::{
    Atomic, Compare, Declaration, DeclarationKind, Element, Expression, ExpressionId, ExpressionKind, Filter, Sampler,
    Scalar, TextureArgument, TextureOperation, TextureType, Type, Wrap,
};
use crate::source::did_you_mean;

/// A handle that shaders can read or write.
pub(crate) trait ShaderResource {
    fn declaration(&self, lua: &Lua) -> Result<Declaration>;
}

pub(crate) fn add_resource_methods<T: ShaderResource + 'static, M: UserDataMethods<T>>(methods: &mut M) {
    for (name, method) in access_methods() {
        methods.add_method(name, move |lua, this, arguments| {
            method.call(lua, arena::declare(lua, this.declaration(lua)?)?, arguments)
        });
    }
}

/// The names that `add_resource_methods` adds.
pub(crate) fn resource_methods() -> impl Iterator<Item = String> {
    access_methods().map(|(name, _)| name)
}

pub(super) fn access_methods() -> impl Iterator<Item = (String, ResourceMethod)> {
    let plain = METHODS.into_iter().map(|(name, method)| (name.to_owned(), ResourceMethod::Plain(method)));
    plain.chain(Atomic::ALL.iter().map(|&update| (update.to_string(), ResourceMethod::Atomic(update))))
}

#[derive(Clone, Copy)]
pub(super) enum ResourceMethod {
    Plain(Method),
    Atomic(Atomic),
}

impl ResourceMethod {
    pub fn call(self, lua: &Lua, this: ExpressionId, arguments: Variadic<Value>) -> Result<Variadic<Value>> {
        let result = match self {
            Self::Plain(method) => method(lua, this, &Arguments(arguments))?,
            Self::Atomic(update) => lua.pack(atomic(lua, this, update, &Arguments(arguments))?)?,
        };
        // A store gives nothing at all, so that a body may end by returning it.
        Ok(Variadic::from_iter(Some(result).filter(|result| !result.is_nil())))
    }
}

type Method = fn(&Lua, ExpressionId, &Arguments) -> Result<Value>;

const METHODS: [(&str, Method); 7] = [
    ("sample", |lua, this, arguments| texture(lua, this, TextureOperation::Sample, arguments)),
    ("gather", |lua, this, arguments| texture(lua, this, TextureOperation::Gather(0), arguments)),
    ("layerCount", |lua, this, arguments| texture(lua, this, TextureOperation::Layers, arguments)),
    ("levelCount", |lua, this, arguments| texture(lua, this, TextureOperation::Levels, arguments)),
    ("load", |lua, this, arguments| match element_of(lua, this) {
        Some(element) => load(lua, this, &element, arguments),
        None => texture(lua, this, TextureOperation::Load, arguments),
    }),
    ("store", |lua, this, arguments| match element_of(lua, this) {
        Some(element) => store(lua, this, &element, arguments),
        None => texture(lua, this, TextureOperation::Store, arguments),
    }),
    ("size", |lua, this, arguments| match element_of(lua, this) {
        Some(_) => {
            at_most(lua, "a buffer's size", 0, &arguments.0)?;
            lua.pack(Node(arena::push(lua, Expression::new(ExpressionKind::Count, [this]))?))
        }
        None => texture(lua, this, TextureOperation::Size, arguments),
    }),
];

pub(super) fn export(exports: &Exports) -> Result<()> {
    exports.add("sample", |lua, [this, sampler, uv]: [Value; 3]| {
        let arguments = [uv, Value::Table(lua.create_table_from([("sampler", sampler)])?)];
        match this {
            Value::LightUserData(slot) => {
                texture(lua, Node::from(slot).0, TextureOperation::Sample, &Arguments(Variadic::from_iter(arguments)))
            }
            Value::UserData(handle) if !handle.is::<SamplerState>() => {
                handle.call_method("sample", Variadic::from_iter(arguments))
            }
            other => Err(raise(wrong_value(lua, "argument 1 of sample", "a texture", &other))),
        }
    })
}

pub(super) struct Arguments(Variadic<Value>);

impl std::ops::Index<usize> for Arguments {
    type Output = Value;

    fn index(&self, position: usize) -> &Value {
        self.0.get(position).unwrap_or(const { &Value::Nil })
    }
}

fn texture(lua: &Lua, mut this: ExpressionId, mut operation: TextureOperation, arguments: &Arguments) -> Result<Value> {
    let name = operation.name();
    let ty = match arena::type_of(lua, this)? {
        Type::Texture(ty) => ty,
        other => return Err(fail(lua, format!("a {other} has no {name}: only a texture does"))),
    };
    let is_filtered = matches!(operation, TextureOperation::Sample | TextureOperation::Gather(_));
    let mut keys: Vec<_> = operation.arguments().iter().map(|argument| argument.name()).collect();
    keys.extend(is_filtered.then_some("sampler").into_iter().chain((name == "gather").then_some("channel")));
    // How many arguments the method takes. The last of them holds its options.
    let count: usize = match operation {
        TextureOperation::Layers | TextureOperation::Levels => 0,
        TextureOperation::Size => 1,
        TextureOperation::Store => 3,
        _ => 2,
    };
    at_most(lua, name, count, &arguments.0)?;
    let mut options = count.checked_sub(1).map_or(Value::Nil, |last| arguments[last].clone());
    if operation == TextureOperation::Size && !options.is_table() {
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
        operands.push(convert::node(lua, &arguments[0], Scalar::Float, &format!("the coordinates of {name}"))?);
    }
    if operation == TextureOperation::Store {
        operands.push(convert::node(
            lua,
            &arguments[1],
            ty.texel().scalar().unwrap_or(Scalar::Float),
            "the value to store",
        )?);
    }
    let mut optional = Vec::new();
    for (&argument, value) in
        operation.arguments().iter().filter_map(|argument| Some((argument, options.given(argument.name())?)))
    {
        let is_whole = matches!(argument, TextureArgument::Layer | TextureArgument::Sample) || !is_filtered;
        optional.push((
            argument,
            convert::node(
                lua,
                &value,
                if is_whole { Scalar::Int } else { Scalar::Float },
                &options.label(argument.name()),
            )?,
        ));
    }
    let node = arena::push(lua, Expression::texture(operation, operands, optional))?;
    lua.pack((operation != TextureOperation::Store).then_some(Node(node)))
}

/// The samples of a target, which otherwise stands for their resolve.
fn multisampled(lua: &Lua, texture: ExpressionId, ty: TextureType) -> Result<ExpressionId> {
    let Some(declaration) =
        arena::read(lua, |program| program.declared(texture).filter(|declared| declared.tag.is_some()).cloned())
    else {
        return Ok(texture);
    };
    let kind = Declaration::texture("", TextureType { multisampled: true, ..ty }).kind;
    arena::declare(lua, Declaration { kind, ..declaration })
}

/// Each texture has samplers of its own, since what it is bound to decides how it can be filtered.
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
    let axes = if wrap == [wrap[0]; 3] { usize::from(wrap[0] != Wrap::Clamp) } else { 3 };
    words.extend(wrap[..axes].iter().map(|wrap| format!("{wrap:?}")));
    words.extend(
        compare
            .map(|compare| format!("{compare:?}"))
            .into_iter()
            .chain((anisotropy > 1).then(|| anisotropy.to_string())),
    );
    format!(" {}", words.join(" ").to_lowercase())
}

fn element_of(lua: &Lua, buffer: ExpressionId) -> Option<Element> {
    arena::read(lua, |program| program.declared(buffer)?.element().cloned())
}

fn field_named(lua: &Lua, element: &Element, name: &str) -> Result<usize> {
    let names = || element.fields().iter().map(|field| &field.name);
    names()
        .position(|field| field == name)
        .ok_or_else(|| fail(lua, format!("the element has no \"{name}\"{}", did_you_mean(name, names()))))
}

/// A plain value, or a table of an element's fields, of which only those used are read.
fn load(lua: &Lua, buffer: ExpressionId, element: &Element, arguments: &Arguments) -> Result<Value> {
    at_most(lua, "a buffer's load", 1, &arguments.0)?;
    let index = convert::node(lua, &arguments[0], Scalar::Int, "the index of load")?;
    let field = |field| arena::push(lua, Expression::new(ExpressionKind::Load(field), [buffer, index])).map(Node);
    if element.is_plain() {
        return lua.pack(field(0)?);
    }
    let fields =
        element.fields().iter().enumerate().map(|(position, named)| Ok((named.name.as_str(), field(position)?)));
    let fields = seal(lua, "the element", lua.create_table_from(fields.collect::<Result<Vec<_>>>()?)?)?;
    // It is the script's own copy, to change and store again.
    fields.set_readonly(false);
    lua.pack(fields)
}

/// Stores a plain value, or those of an element's fields that a table has.
fn store(lua: &Lua, buffer: ExpressionId, element: &Element, arguments: &Arguments) -> Result<Value> {
    at_most(lua, "a buffer's store", 2, &arguments.0)?;
    let index = convert::node(lua, &arguments[0], Scalar::Int, "the index of store")?;
    let entries = if element.is_plain() {
        vec![(String::new(), arguments[1].clone())]
    } else {
        convert::named_entries(lua, &argument(lua, "the element to store", &arguments[1])?, "the element to store")?
    };
    for (name, value) in entries {
        let (field, value) =
            (field_named(lua, element, &name)?, Operand::read(lua, &value, || "the value to store".into())?);
        arena::edit(lua, |program, origin| {
            let value = value.node_for(program, Some(element.fields()[field].ty), &origin);
            program.push_at(Expression::new(ExpressionKind::Store(field), [buffer, index, value]), origin)
        })?;
    }
    Ok(Value::Nil)
}

/// `(index, value, field?)`, with the expected value before `value` for a compare-exchange.
fn atomic(lua: &Lua, buffer: ExpressionId, update: Atomic, arguments: &Arguments) -> Result<Node> {
    let element =
        element_of(lua, buffer).ok_or_else(|| fail(lua, format!("only a buffer or shared memory has {update}")))?;
    let values = if update == Atomic::CompareExchange { 2 } else { 1 };
    at_most(lua, &update.to_string(), 1 + values + usize::from(!element.is_plain()), &arguments.0)?;
    let name: String = if element.is_plain() {
        String::new()
    } else {
        argument(lua, &format!("the field of {update}, its last argument,"), &arguments[values + 1])?
    };
    let field = field_named(lua, &element, &name)?;
    let mut operands = vec![buffer, convert::node(lua, &arguments[0], Scalar::Int, &format!("the index of {update}"))?];
    for position in 1..=values {
        let scalar = element.fields()[field].ty.scalar().unwrap_or(Scalar::Float);
        operands.push(convert::node(lua, &arguments[position], scalar, &format!("the value of {update}"))?);
    }
    arena::push(lua, Expression::new(ExpressionKind::Atomic(update, field), operands)).map(Node)
}

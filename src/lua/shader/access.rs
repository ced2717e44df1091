//! The methods of textures, buffers and workgroup memory. Texture slots and the graph's resources share them.

use mlua::{Lua, ObjectLike, Result, UserDataMethods, Value, Variadic};

use super::arena;
use super::buffer::{atomic, element_of, load, store};
use super::declare::SamplerState;
use super::node::Node;
use super::texture::texture;
use crate::lua::binding::{Exports, at_most, raise, wrong_value};
use crate::shader::{Atomic, Declaration, Expression, ExpressionId, ExpressionKind, TextureOperation};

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
            Self::Plain(method) => method(lua, this, &arguments)?,
            Self::Atomic(update) => lua.pack(atomic(lua, this, update, &arguments)?)?,
        };
        // A store gives nothing at all, so that a body may end by returning it.
        Ok(Variadic::from_iter(Some(result).filter(|result| !result.is_nil())))
    }
}

type Method = fn(&Lua, ExpressionId, &[Value]) -> Result<Value>;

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
            at_most(lua, "a buffer's size", 0, arguments)?;
            lua.pack(Node(arena::push(lua, Expression::new(ExpressionKind::Count, [this]))?))
        }
        None => texture(lua, this, TextureOperation::Size, arguments),
    }),
];

pub(super) fn export(exports: &Exports) -> Result<()> {
    exports.add("sample", |lua, [this, sampler, uv]: [Value; 3]| {
        let arguments = [uv, Value::Table(lua.create_table_from([("sampler", sampler)])?)];
        match this {
            Value::LightUserData(node) => texture(lua, Node::from(node).0, TextureOperation::Sample, &arguments),
            Value::UserData(handle) if !handle.is::<SamplerState>() => {
                handle.call_method("sample", Variadic::from_iter(arguments))
            }
            other => Err(raise(wrong_value(lua, "argument 1 of sample", "a texture", &other))),
        }
    })
}

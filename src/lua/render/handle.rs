//! A target, image or buffer as a script holds it.

use std::rc::Rc;

use mlua::{
    IntoLua, Lua, MetaMethod, Result, UserData, UserDataFields, UserDataMethods, UserDataRegistry, Value, Variadic,
};

use super::Build;
use crate::lua::binding::{Read, argument, fail, unknown_name};
use crate::lua::shader;
use crate::render::{BufferCount, ClearValue, TargetDescription, TargetShape, TargetSize};
use crate::shader::Declaration;
use crate::source::did_you_mean;
use crate::technique::{Declared, Handle, TargetSpec};

const TARGET_FIELDS: &[&str] =
    &["format", "scale", "size", "width", "height", "mips", "layers", "cube", "samples", "clear", "persistent"];
const BUFFER_FIELDS: &[&str] = &["count", "persistent"];

pub(super) struct ResourceHandle {
    pub build: Rc<Build>,
    pub handle: Handle,
}

impl shader::Resource for ResourceHandle {
    fn declaration(&self, _: &Lua) -> Result<Declaration> {
        Ok(self.build.technique.borrow().declaration(self.handle))
    }
}

impl UserData for ResourceHandle {
    fn register(registry: &mut UserDataRegistry<Self>) {
        // Luau tells the call `t:size()` from the field `t.size` only by `__namecall`.
        registry.enable_namecall();
        registry.add_meta_field(MetaMethod::Type, "resource");
        registry.add_field_method_get("size", |lua, this| this.field(lua, &"size".into_lua(lua)?));
        registry.add_meta_method(MetaMethod::Index, |lua, this, key: Value| this.field(lua, &key));
        registry.add_meta_method(MetaMethod::ToString, |_, this, ()| Ok(this.label()));
        registry.add_meta_method(MetaMethod::NewIndex, |lua, this, ()| -> Result<()> {
            Err(fail(lua, format!("{} cannot be changed: declare another, with \"like\" to copy it", this.label())))
        });
        for operator in [MetaMethod::Add, MetaMethod::Sub, MetaMethod::Mul, MetaMethod::Div] {
            registry.add_meta_function(operator, |lua, operands: Variadic<Value>| -> Result<()> {
                let this = operands.iter().find_map(|operand| operand.as_userdata()?.borrow::<Self>().ok());
                let label = this.map_or("a resource".into(), |this| this.label());
                Err(fail(lua, format!("{label} is not a value: read it with :sample(uv) or :load(...)")))
            });
        }
        add_views(registry);
        shader::add_resource_methods(registry);
    }
}

/// With `__namecall`, mlua answers for a method that does not exist, and has no suggestion to make.
pub(in crate::lua) fn reword_unknown_method(message: &str) -> Option<String> {
    let name = message.strip_prefix("attempt to call an unknown method '")?.strip_suffix('\'')?;
    let known = shader::resource_methods().chain(["after", "previous", "mip", "layer"].map(String::from));
    Some(format!("a resource has no method \"{name}\"{}", did_you_mean(name, known)))
}

fn add_views(methods: &mut impl UserDataMethods<ResourceHandle>) {
    methods.add_method("after", |lua, this, pass: Value| {
        let pass = this.build.reference(lua, "the pass of after", &pass)?;
        this.build.declare(lua, |technique| technique.after(this.handle, pass))
    });
    methods
        .add_method("previous", |lua, this, ()| this.build.declare(lua, |technique| technique.previous(this.handle)));
    methods.add_method("mip", |lua, this, mip: Value| {
        let mip = argument(lua, "a mip", &mip)?;
        this.build.declare(lua, |technique| technique.mip(this.handle, mip))
    });
    methods.add_method("layer", |lua, this, layer: Value| {
        let layer = argument(lua, "a layer", &layer)?;
        this.build.declare(lua, |technique| technique.layer(this.handle, layer))
    });
}

impl ResourceHandle {
    /// Its kind and name, as messages give them.
    pub fn label(&self) -> String {
        let technique = self.build.technique.borrow();
        format!("{} \"{}\"", noun(&technique.resource(self.handle).kind), technique.view_name(self.handle))
    }

    fn field(&self, lua: &Lua, key: &Value) -> Result<Value> {
        let technique = self.build.technique.borrow();
        let resource = technique.resource(self.handle);
        let name = String::read(key).unwrap_or_default();
        let fields = match &resource.kind {
            Declared::Target(_) => TARGET_FIELDS,
            Declared::Buffer(_) => BUFFER_FIELDS,
            _ => &[],
        };
        match (&resource.kind, technique.description(self.handle), name.as_str()) {
            (_, _, "name") => resource.name.as_str().into_lua(lua),
            (kind, _, "kind") => noun(kind).into_lua(lua),
            (Declared::Target(spec), Some(view), name) if fields.contains(&name) => target_field(lua, spec, view, name),
            (Declared::Buffer(spec), _, "persistent") => spec.persistent.into_lua(lua),
            (Declared::Buffer(spec), _, "count") => match spec.count {
                BufferCount::Fixed(count) => count.into_lua(lua),
                _ => Ok(Value::Nil),
            },
            // An effect may ask its input for these, and take an image as it takes a target.
            (Declared::Image { .. }, _, name) if TARGET_FIELDS.contains(&name) => Ok(Value::Nil),
            _ => Err(unknown_name(lua, &self.label(), key, fields.iter().copied().chain(["name", "kind"]))),
        }
    }
}

fn noun(kind: &Declared) -> &'static str {
    match kind {
        Declared::Target(_) => "target",
        Declared::Image { .. } => "image",
        Declared::Buffer(_) => "buffer",
    }
}

/// Each reads back in the form that `graph:target` takes.
fn target_field(lua: &Lua, spec: &TargetSpec, view: TargetDescription, name: &str) -> Result<Value> {
    match (name, view.size, view.shape) {
        ("format", ..) => view.format.to_string().into_lua(lua),
        ("scale", TargetSize::Viewport(scale), _) => widen(scale).into_lua(lua),
        ("size", TargetSize::Absolute(width, height), TargetShape::Volume(depth)) => {
            [width, height, depth].into_lua(lua)
        }
        ("size", TargetSize::Absolute(width, height), _) => [width, height].into_lua(lua),
        ("width", TargetSize::Absolute(width, _), _) => width.into_lua(lua),
        ("height", TargetSize::Absolute(_, height), _) => height.into_lua(lua),
        ("mips", ..) => view.mips.into_lua(lua),
        ("layers", _, TargetShape::Array(layers)) => layers.into_lua(lua),
        ("cube", _, shape) => (shape == TargetShape::Cube).into_lua(lua),
        ("samples", ..) => view.samples.into_lua(lua),
        ("persistent", ..) => spec.persistent.into_lua(lua),
        ("clear", ..) => match spec.clear.unwrap_or(ClearValue::default_for(view.format)) {
            ClearValue::Color(channels) => channels.map(widen).into_lua(lua),
            ClearValue::Uint(value) => value.into_lua(lua),
            ClearValue::Depth(depth) => widen(depth).into_lua(lua),
        },
        _ => Ok(Value::Nil),
    }
}

/// The shortest decimal that means this f32, so that a scale of 0.1 reads back as 0.1.
fn widen(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

//! A target, image or buffer as a script holds it.

use std::rc::Rc;

use mlua::{
    AnyUserData, IntoLua, Lua, MetaMethod, Result, UserData, UserDataFields, UserDataMethods, UserDataRegistry, Value,
    Variadic,
};

use super::build::{Build, DECLARATION_BYTES};
use crate::lua::binding::{Read, argument, arguments, charge, fail, fail_as, raise, unknown_name, wrong_value};
use crate::lua::shader;
use crate::lua::syntax::one_line;
use crate::render::{BufferCount, ClearValue, TargetDescription, TargetShape, TargetSize};
use crate::shader::{Declaration, Element};
use crate::source::{Code, Diagnostic, did_you_mean};
use crate::technique::{Declared, Handle, TargetSpec, Technique};

const TARGET_FIELDS: &[&str] =
    &["format", "scale", "tile", "size", "width", "height", "mips", "layers", "cube", "samples", "clear", "persistent"];
const BUFFER_FIELDS: &[&str] = &["element", "count", "persistent"];

pub(super) struct ResourceHandle {
    pub build: Rc<Build>,
    pub handle: Handle,
}

/// How a build hands its resources to the script, and takes them back.
impl Build {
    /// Changes the technique, and gives the script the handle that comes of it.
    pub(super) fn declare(
        self: &Rc<Self>,
        lua: &Lua,
        change: impl FnOnce(&mut Technique) -> std::result::Result<Handle, Diagnostic>,
    ) -> Result<AnyUserData> {
        let handle = change(&mut self.technique.borrow_mut()).map_err(raise)?;
        self.wrap(lua, handle)
    }

    /// The value that stands for a handle in Luau.
    pub(super) fn wrap(self: &Rc<Self>, lua: &Lua, handle: Handle) -> Result<AnyUserData> {
        if let Some(known) = self.userdata.borrow().get(&handle) {
            return Ok(known.clone());
        }
        charge(lua, DECLARATION_BYTES + 2 * self.technique.borrow().view_name(handle).len())?;
        let userdata = lua.create_userdata(ResourceHandle { build: self.clone(), handle })?;
        self.userdata.borrow_mut().insert(handle, userdata.clone());
        Ok(userdata)
    }

    /// The handle that a value holds, if it is one.
    pub(super) fn try_handle(&self, lua: &Lua, value: &Value) -> Result<Option<Handle>> {
        let Some(resource) = value.as_userdata().and_then(|data| data.borrow::<ResourceHandle>().ok()) else {
            return Ok(None);
        };
        if !std::ptr::eq(&*resource.build, self) {
            let message = format!("{} belongs to an earlier run of a technique's function", resource.label());
            return Err(fail_as(lua, Code::Resource, message));
        }
        Ok(Some(resource.handle))
    }

    /// The handle of a resource that must be `expected`, as in "a target". The technique checks its kind.
    pub(super) fn handle(&self, lua: &Lua, what: &str, expected: &str, value: &Value) -> Result<Handle> {
        if let Some(rows) = shader::scene_rows(lua, value) {
            return self.technique.borrow_mut().scene_rows(rows).map_err(raise);
        }
        self.try_handle(lua, value)?.ok_or_else(|| {
            let error = wrong_value(lua, what, expected, value);
            raise(if value.is_string() { error.with_help("graph:find looks a resource up by its name") } else { error })
        })
    }
}

impl shader::ShaderResource for ResourceHandle {
    fn declaration(&self, _: &Lua) -> Result<Declaration> {
        Ok(self.build.technique.borrow().declaration(self.handle))
    }
}

impl UserData for ResourceHandle {
    fn register(registry: &mut UserDataRegistry<Self>) {
        // `t:size()` is a method and `t.size` is a field. Only `__namecall` lets Luau tell the two apart.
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
                Err(fail_as(
                    lua,
                    Code::ShaderType,
                    format!("{label} is not a value: read it with :sample(uv) or :load(...)"),
                ))
            });
        }
        add_views(registry);
        shader::add_resource_methods(registry);
    }
}

/// The full name of the resource that a value is, or is a view of.
pub(crate) fn resource_name(value: &Value) -> Option<String> {
    let resource = value.as_userdata()?.borrow::<ResourceHandle>().ok()?;
    Some(resource.build.technique.try_borrow().ok()?.resource(resource.handle).name.clone())
}

/// Adds a suggestion to mlua's message for a method that a resource lacks. With `__namecall`, mlua raises that error
/// itself, and our `__index` is never asked.
pub(crate) fn reword_unknown_method(message: &str) -> Option<Diagnostic> {
    let name = message.strip_prefix("attempt to call an unknown method '")?.strip_suffix('\'')?;
    let known = shader::resource_methods().chain(["after", "previous", "mip", "layer", "vectors"].map(String::from));
    let message = format!("a resource has no method \"{}\"{}", one_line(name), did_you_mean(name, known));
    Some(Diagnostic::error(Code::UnknownName, message))
}

fn add_views(methods: &mut impl UserDataMethods<ResourceHandle>) {
    methods.add_method("after", |lua, this, given| {
        let [pass] = arguments(lua, "after", given)?;
        let pass = this.build.reference(lua, "the pass of after", &pass)?;
        this.build.declare(lua, |technique| technique.after(this.handle, pass))
    });
    methods.add_method("previous", |lua, this, given| {
        let [] = arguments(lua, "previous", given)?;
        this.build.declare(lua, |technique| technique.previous(this.handle))
    });
    methods.add_method("mip", |lua, this, given| {
        let [mip] = arguments(lua, "mip", given)?;
        let mip = argument(lua, "a mip", &mip)?;
        this.build.declare(lua, |technique| technique.mip(this.handle, mip))
    });
    methods.add_method("layer", |lua, this, given| {
        let [layer] = arguments(lua, "layer", given)?;
        let layer = argument(lua, "a layer", &layer)?;
        this.build.declare(lua, |technique| technique.layer(this.handle, layer))
    });
    methods.add_method("vectors", |lua, this, given| {
        let [] = arguments(lua, "vectors", given)?;
        this.build.declare(lua, |technique| technique.vectors(this.handle))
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
            (_, _, "element") if let Some(spec) = technique.buffer(self.handle) => element_field(lua, &spec.element),
            (_, _, "count") if let Some(spec) = technique.buffer(self.handle) => match spec.count {
                BufferCount::Fixed(count) => count.into_lua(lua),
                _ => Ok(Value::Nil),
            },
            // An image gives nil for a target's fields, so that an effect can read them from either kind of input.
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

/// The name of a plain element's type, or a table of its fields' names to those. `graph:buffer` takes both.
fn element_field(lua: &Lua, element: &Element) -> Result<Value> {
    match element.fields() {
        [only] if element.is_plain() => only.ty.to_string().into_lua(lua),
        fields => {
            lua.create_table_from(fields.iter().map(|it| (it.name.as_str(), it.ty.to_string()))).map(Value::Table)
        }
    }
}

/// A field of a target, in the form in which `graph:target` takes it.
fn target_field(lua: &Lua, spec: &TargetSpec, view: TargetDescription, name: &str) -> Result<Value> {
    match (name, view.size, view.shape) {
        ("format", ..) => view.format.to_string().into_lua(lua),
        ("scale", TargetSize::Viewport(scale) | TargetSize::Tiles(scale, _), _) => widen(scale).into_lua(lua),
        ("scale", TargetSize::Mip(scale, _, mip), _) => widen(scale * 0.5f32.powi(mip as i32)).into_lua(lua),
        ("tile", TargetSize::Tiles(_, tile) | TargetSize::Mip(_, tile @ 2.., _), _) => tile.into_lua(lua),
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

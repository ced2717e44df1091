//! `shader.func`: one WGSL function for each set of argument types and resources.
//!
//! A func must give what its body gives. So the body is traced again once anything that it could have read has
//! changed, and a body that no WGSL function could stand for is run inline.

use std::cell::RefCell;

use mlua::{Function as LuaFunction, Lua, MultiValue, Result, Value};

use super::arena::{self, Arena};
use super::convert::{self, Operand};
use super::flow;
use super::node::Node;
use crate::lua::binding::{Read, argument, call, charge, fail_as, origin, raise};
use crate::lua::runtime::{Progress, state};
use crate::shader::{ExpressionId, Function, QuickMap, Scalar, Trait, Type, ValidationErrorKind};
use crate::source::{Code, Diagnostic, SourceOrigin};

/// How deep tables may nest in arguments and results, which also stops at a table that holds itself.
pub(super) const DEEPEST_TABLE: usize = 8;

/// The structure of an argument or result. The shader values within it are kept in a separate list.
enum Shape {
    /// A shader value: the next one in that list.
    Value,
    /// Something that the GPU never sees, such as a texture, string or function.
    Fixed(Value),
    Table(Vec<(Value, Shape)>, Option<mlua::Table>),
}

/// The WGSL function for one set of argument types.
struct Instance {
    function: Function,
    results: Vec<Shape>,
    /// Its field `holds` turns false when something changes that the body may have read.
    trace: mlua::Table,
    /// The instance's key holds the addresses of some arguments. Keeping those alive stops Luau from reusing them.
    _arguments: Vec<Shape>,
}

struct FuncDefinition {
    name: String,
    body: LuaFunction,
    origin: SourceOrigin,
    /// `None` where the body must run inline.
    instances: RefCell<QuickMap<String, Option<Instance>>>,
    /// The functions of instances that have been traced again, for when a later trace turns out the same.
    earlier: RefCell<QuickMap<Vec<Trait>, Function>>,
    is_building: std::cell::Cell<bool>,
}

pub(super) fn func(lua: &Lua, [name, body]: [Value; 2]) -> Result<LuaFunction> {
    let definition = FuncDefinition {
        name: argument(lua, "the name of a func", &name)?,
        body: argument(lua, "the body of a func", &body)?,
        origin: origin(lua),
        instances: RefCell::default(),
        earlier: RefCell::default(),
        is_building: false.into(),
    };
    flow::young(lua, lua.create_function(move |lua, arguments| definition.call(lua, arguments))?)
}

impl FuncDefinition {
    fn call(&self, lua: &Lua, arguments: MultiValue) -> Result<MultiValue> {
        // An instance is shared with callers that do have a pixel, for whom the body means something else.
        if state::<Arena>(lua).lacks_pixel() {
            return self.without_recursion(lua, || call(lua, &self.body, arguments));
        }
        let mut flat = Flat::default();
        let shapes = flat.take_all(lua, &arguments)?;
        let Some(types) =
            arena::read(lua, |program| flat.nodes.iter().map(|&node| program.ty(node)).collect::<Option<Vec<_>>>())
        else {
            // An argument is wrong, so there is no type to make a function for. Running the body inline gives
            // results of the right shape, and those carry the mistake on.
            return self.without_recursion(lua, || call(lua, &self.body, arguments));
        };
        let (is_current, outdated) = match self.instances.borrow().get(&flat.key) {
            Some(Some(instance)) => (instance.trace.raw_get("holds")?, Some(instance.function)),
            known => (known.is_some(), None),
        };
        if !is_current {
            let mut instance = self.without_recursion(lua, || self.instantiate(lua, shapes, &types))?;
            if let (Some(instance), Some(outdated)) = (&mut instance, outdated) {
                instance.function = self.first_like(lua, instance.function, outdated);
            }
            charge(lua, flat.key.len() * 8 + size_of::<Instance>())?;
            self.instances.borrow_mut().insert(flat.key.clone(), instance);
        }
        let instances = self.instances.borrow();
        let Some(instance) = &instances[&flat.key] else {
            drop(instances);
            return self.without_recursion(lua, || call(lua, &self.body, arguments));
        };
        let (arena, call) = (state::<Arena>(lua), ExpressionId::in_arena(arena::read(lua, |program| program.len())));
        let results = arena::edit(lua, |program, origin| program.call(instance.function, &flat.nodes, origin))?;
        arena.draft.borrow_mut().note_call(&mut arena.program.borrow_mut(), instance.function, call);
        arena.lines.borrow_mut().note_call(&arena.program.borrow(), instance.function);
        fill_all(lua, &instance.results, results)
    }

    /// The first function that does what `function` does, so that the WGSL has it once.
    fn first_like(&self, lua: &Lua, function: Function, outdated: Function) -> Function {
        let mut earlier = self.earlier.borrow_mut();
        arena::read(lua, |program| {
            earlier.entry(program.traits(outdated)).or_insert(outdated);
            *earlier.entry(program.traits(function)).or_insert(function)
        })
    }

    /// Runs `build`, which runs the func's body, unless that body is running already.
    fn without_recursion<T>(&self, lua: &Lua, build: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.is_building.replace(true) {
            let message = format!("func \"{}\" calls itself, which a GPU cannot do: use shader.loop", self.name);
            return Err(raise(
                Diagnostic::error(Code::ShaderScope, message)
                    .at(origin(lua))
                    .with_related(self.origin.clone(), "it is made here"),
            ));
        }
        let result = build();
        self.is_building.set(false);
        result
    }

    /// Traces the body. Gives `None` if it changes something outside itself, or reads a value of its caller's stage.
    fn instantiate(&self, lua: &Lua, arguments: Vec<Shape>, types: &[Type]) -> Result<Option<Instance>> {
        let (progress, first_node) = (Progress::now(lua), arena::read(lua, |program| program.len()));
        arena::nested(lua, || {
            let values = arena::edit(lua, |program, origin| program.begin_function(&self.name, types, origin))?;
            let (trace, returned): (Option<mlua::Table>, MultiValue) =
                flow::run(lua, "func", (&self.body, fill_all(lua, &arguments, values)?))?;
            let Some(trace) = trace else { return Ok(None) };
            let mut flat = Flat::default();
            let results = flat.take_all(lua, &returned)?;
            let is_decided = |node| state::<Arena>(lua).undecided.borrow().get(node).is_none();
            if !flat.nodes.iter().all(is_decided) {
                progress.go_back(lua);
                return Ok(None);
            }
            let function = arena::edit(lua, |program, _| program.end_function(&flat.nodes))?;
            let escapes = |mistake: &crate::shader::ValidationError| mistake.kind == ValidationErrorKind::Escaped;
            if flat.has_function || arena::read(lua, |program| program.mistakes_since(first_node).any(escapes)) {
                progress.go_back(lua);
                return Ok(None);
            }
            progress.keep_values(lua);
            Ok(Some(Instance { function, results, trace, _arguments: arguments }))
        })
    }
}

/// The values taken out of some arguments, and a key that tells their shapes apart.
#[derive(Default)]
struct Flat {
    nodes: Vec<ExpressionId>,
    key: String,
    /// Whether a function is among them. One that a func returns may hold the func's own locals.
    has_function: bool,
}

impl Flat {
    fn take_all(&mut self, lua: &Lua, values: &MultiValue) -> Result<Vec<Shape>> {
        values.iter().map(|value| self.take(lua, value, 0)).collect()
    }

    fn take(&mut self, lua: &Lua, value: &Value, depth: usize) -> Result<Shape> {
        charge(lua, size_of::<Shape>())?;
        if let Some(operand @ (Operand::Node(_) | Operand::Number(_))) = Operand::of(value) {
            convert::refuse_rounding(lua, &[operand])?;
            let (node, ty) = arena::edit(lua, |program, origin| {
                let node = operand.node(program, Scalar::Float, &origin);
                (node, program.ty(node))
            })?;
            if ty.is_none_or(Type::is_value) {
                self.key += &format!("{ty:?},");
                self.nodes.push(node);
                return Ok(Shape::Value);
            }
            self.key += &format!("{:?},", arena::read(lua, |program| program.source(node)));
            return Ok(Shape::Fixed(value.clone()));
        }
        let Value::Table(table) = value else {
            self.has_function |= value.is_function();
            self.note(lua, value)?;
            return Ok(Shape::Fixed(value.clone()));
        };
        if depth == DEEPEST_TABLE {
            return Err(fail_as(
                lua,
                Code::SizeLimit,
                format!("tables that go in or out of a func nest at most {DEEPEST_TABLE} deep"),
            ));
        }
        let mut entries = table.pairs::<Value, Value>().collect::<Result<Vec<_>>>()?;
        entries.sort_by_cached_key(|(key, _)| identity(key));
        self.key += "{";
        let mut entry = |(key, value): (Value, Value)| {
            self.note(lua, &key)?;
            Ok((key, self.take(lua, &value, depth + 1)?))
        };
        let entries = entries.into_iter().map(&mut entry).collect::<Result<_>>()?;
        self.key += "}";
        self.note(lua, &class_of(table).map_or(Value::Nil, Value::Table))?;
        Ok(Shape::Table(entries, table.metatable()))
    }

    /// Adds a value's identity to the key. It is charged for, since a table may hold one long string many times.
    fn note(&mut self, lua: &Lua, value: &Value) -> Result<()> {
        let identity = identity(value);
        charge(lua, identity.len())?;
        self.key += &identity;
        Ok(())
    }
}

/// The metatable that gives a table its methods. Our own metatables, on elements and pixels, only report unknown
/// names. Each such table has a new one, so counting them would make a new instance at every call.
pub(super) fn class_of(table: &mlua::Table) -> Option<mlua::Table> {
    let is_ours = |index: LuaFunction| index.info().what == "C";
    table.metatable().filter(|metatable| !metatable.raw_get("__index").is_ok_and(is_ours))
}

/// Text that is equal for equal values.
fn identity(value: &Value) -> String {
    match (value, f64::read(value)) {
        (_, Some(number)) => format!("{number:020},"),
        (Value::String(_) | Value::Boolean(_) | Value::Vector(_) | Value::Nil, _) => format!("{value:?},"),
        _ => format!("{:?},", value.to_pointer()),
    }
}

/// Builds Luau values of the given shapes, with `nodes` in the places of their shader values.
fn fill_all(lua: &Lua, shapes: &[Shape], nodes: Vec<ExpressionId>) -> Result<MultiValue> {
    let mut nodes = nodes.into_iter();
    shapes.iter().map(|shape| fill(lua, shape, &mut nodes)).collect()
}

fn fill(lua: &Lua, shape: &Shape, nodes: &mut impl Iterator<Item = ExpressionId>) -> Result<Value> {
    match shape {
        Shape::Value => lua.pack(nodes.next().map(Node)),
        Shape::Fixed(value) => Ok(value.clone()),
        Shape::Table(entries, metatable) => {
            let table = lua.create_table()?;
            entries.iter().try_for_each(|(key, shape)| table.raw_set(key, fill(lua, shape, nodes)?))?;
            table.set_metatable(metatable.clone())?;
            lua.pack(flow::young(lua, table)?)
        }
    }
}

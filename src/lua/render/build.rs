//! One technique while its script declares it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use mlua::{AnyUserData, Lua, Result, Value};

use super::Definition;
use super::graph::Graph;
use super::handle::ResourceHandle;
use crate::lua::binding::{argument, call, charge, describe, fail, origin, raise, with_prefix};
use crate::lua::{Question, Request};
use crate::source::{Code, Diagnostic};
use crate::technique::{Handle, Reference, Technique};

/// About what Rust holds for one resource, view, pass or question, with its name.
pub(super) const DECLARATION_BYTES: usize = 1024;

/// No borrow of its cells is held while Luau runs.
pub(in crate::lua) struct Build {
    pub request: Request,
    pub technique: RefCell<Technique>,
    pub questions: RefCell<Vec<Question>>,
    /// The sorted names of the options, where an earlier attempt has found them.
    pub(super) option_names: Vec<String>,
    pub(super) passes: Cell<usize>,
    /// Empty, or ending in `/`.
    pub(super) scope: RefCell<String>,
    /// How often each scope's name has been used.
    pub(super) scopes: RefCell<HashMap<String, u32>>,
    including: RefCell<Vec<Definition>>,
    /// One userdata for each handle, so that handles compare equal and work as table keys.
    userdata: RefCell<HashMap<Handle, AnyUserData>>,
}

impl Build {
    pub fn new(technique: Technique, request: &Request, option_names: Vec<String>) -> Rc<Self> {
        Rc::new(Self {
            request: request.clone(),
            passes: Cell::new(technique.passes().len()),
            technique: RefCell::new(technique),
            questions: RefCell::default(),
            option_names,
            scope: RefCell::default(),
            scopes: RefCell::default(),
            including: RefCell::default(),
            userdata: RefCell::default(),
        })
    }

    /// Runs a technique's function in the current scope.
    pub fn include(self: &Rc<Self>, lua: &Lua, definition: &Definition) -> Result<()> {
        if self.including.borrow().iter().any(|outer| outer.declare == definition.declare) {
            let error = Diagnostic::error(Code::Argument, format!("technique \"{}\" includes itself", definition.name));
            return Err(raise(error.with_related(definition.origin.clone(), "it is declared here")));
        }
        self.including.borrow_mut().push(definition.clone());
        let scope = self.scope.borrow().clone();
        let result = with_prefix(lua, scope, || call(lua, &definition.declare, Graph(self.clone())));
        self.including.borrow_mut().pop();
        result
    }

    /// The full name of something new.
    pub(super) fn full_name(&self, lua: &Lua, what: &str, name: &Value) -> Result<String> {
        let name: String = argument(lua, &format!("the name of {what}"), name)?;
        if name.is_empty() {
            return Err(fail(lua, format!("the name of {what} must not be empty")));
        }
        let name = format!("{}{name}", self.scope.borrow());
        charge(lua, DECLARATION_BYTES + 2 * name.len())?;
        Ok(name)
    }

    /// A name to look up from the current scope. A table from `graph:findPass` stands for its name.
    pub(super) fn reference(&self, lua: &Lua, what: &str, name: &Value) -> Result<Reference> {
        let (name, scope) = match name.as_table().filter(|pass| pass.is_readonly()) {
            Some(pass) => (pass.raw_get("name")?, String::new()),
            None => (name.clone(), self.scope.borrow().clone()),
        };
        Ok(Reference::new(argument::<String>(lua, what, &name)?, scope, Some(origin(lua))))
    }

    /// Changes the technique, and gives the script the handle that comes of it.
    pub(super) fn declare(
        self: &Rc<Self>,
        lua: &Lua,
        change: impl FnOnce(&mut Technique) -> std::result::Result<Handle, Diagnostic>,
    ) -> Result<AnyUserData> {
        let handle = change(&mut self.technique.borrow_mut()).map_err(raise)?;
        self.wrap(lua, handle)
    }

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
            return Err(fail(lua, message));
        }
        Ok(Some(resource.handle))
    }

    /// The handle of a resource that must be `expected`, as in "a target". The technique checks its kind.
    pub(super) fn handle(&self, lua: &Lua, what: &str, expected: &str, value: &Value) -> Result<Handle> {
        self.try_handle(lua, value)?.ok_or_else(|| {
            let error =
                Diagnostic::error(Code::Argument, format!("{what} must be {expected}, not {}", describe(value)));
            raise(if value.is_string() { error.with_help("graph:find looks a resource up by its name") } else { error })
        })
    }
}

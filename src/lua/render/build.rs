//! One technique while its script declares it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use mlua::{AnyUserData, Lua, Result, Value};

use super::definition::TechniqueDefinition;
use crate::lua::binding::{argument, charge, fail, origin};
use crate::lua::question::Question;
use crate::lua::request::Request;
use crate::technique::{Handle, Reference, Technique};

/// About what Rust holds for one resource, view, pass or question, with its name.
pub(super) const DECLARATION_BYTES: usize = 1024;

/// A technique that is being declared. Luau can call back into any of its cells, so no borrow is held while Luau runs.
pub(crate) struct Build {
    pub request: Request,
    pub technique: RefCell<Technique>,
    pub questions: RefCell<Vec<Question>>,
    /// The sorted names of all options, if an earlier attempt at this build has found them. Otherwise it is empty.
    pub(super) option_names: Vec<String>,
    pub(super) passes: Cell<usize>,
    /// What `graph:scope` puts before new names. It is empty, or ends in `/`.
    pub(super) scope: RefCell<String>,
    /// The same for parameters and options. It lacks the numbers of the steps of `graph:iterate`.
    pub(super) settings_scope: RefCell<String>,
    /// How often each scope's name has been used.
    pub(super) scopes: RefCell<HashMap<String, u32>>,
    /// The techniques whose functions are running, outermost first.
    pub(super) including: RefCell<Vec<TechniqueDefinition>>,
    /// One userdata for each handle, so that handles compare equal and work as table keys.
    pub(super) userdata: RefCell<HashMap<Handle, AnyUserData>>,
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
            settings_scope: RefCell::default(),
            scopes: RefCell::default(),
            including: RefCell::default(),
            userdata: RefCell::default(),
        })
    }

    /// Reads the name of a new resource, pass, scope or option, and puts the current scope before it.
    pub(super) fn full_name(&self, lua: &Lua, what: &str, name: &Value) -> Result<String> {
        let name: String = argument(lua, &format!("the name of {what}"), name)?;
        if name.is_empty() {
            return Err(fail(lua, format!("the name of {what} must not be empty")));
        }
        let name = format!("{}{name}", self.scope.borrow());
        charge(lua, DECLARATION_BYTES + 2 * name.len())?;
        Ok(name)
    }

    /// What a full name in the current scope is for a parameter or an option.
    pub(super) fn setting_name(&self, full_name: &str) -> String {
        format!("{}{}", self.settings_scope.borrow(), &full_name[self.scope.borrow().len()..])
    }

    /// A name to look up from the current scope. A table from `graph:findPass` stands for its name.
    pub(super) fn reference(&self, lua: &Lua, what: &str, name: &Value) -> Result<Reference> {
        let (name, scope) = match name.as_table().filter(|pass| pass.is_readonly()) {
            Some(pass) => (pass.raw_get("name")?, String::new()),
            None => (name.clone(), self.scope.borrow().clone()),
        };
        Ok(Reference::new(argument::<String>(lua, what, &name)?, scope, Some(origin(lua))))
    }
}

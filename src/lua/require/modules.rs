//! Runs each module once, in globals of its own, and gives scripts `require`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use mlua::chunk::ChunkMode;
use mlua::{Buffer, Function, Lua, MultiValue, Result, Table, Value};

use super::aliases::Aliases;
use super::data::DataFiles;
use super::files::{Files, is_embedded};
use super::paths::{BUILTIN, absolute, builtin_name, stem};
use super::resolve::Resolver;
use super::scripts::Scripts;
use crate::lua::binding::{argument, call, charge, fail_as, origin, raise, with_prefix};
use crate::lua::limits::size_text;
use crate::lua::runtime::{Markers, Module, Quick, Sites, refuse, state};
use crate::lua::shader::{apart, note_module};
use crate::lua::syntax::{Chunk, CompileError, Extras, Position, Syntax};
use crate::source::{Code, Diagnostic, SourceFile, SourceOrigin, scope};

/// A module whose top level is running.
struct Running {
    /// Its absolute path.
    key: PathBuf,
    name: String,
    required_at: Option<SourceOrigin>,
}

pub(crate) struct Modules {
    pub files: Files,
    aliases: Aliases,
    data: DataFiles,
    found: RefCell<HashMap<PathBuf, PathBuf>>,
    /// What each module returned, by its absolute path.
    results: RefCell<HashMap<PathBuf, Value>>,
    running: RefCell<Vec<Running>>,
}

impl Modules {
    pub fn new(scripts: &Scripts, allow_read: &[PathBuf]) -> Self {
        let (aliases, data, found, results, running) = Default::default();
        Self { files: Files::new(scripts, allow_read), aliases, data, found, results, running }
    }

    /// Whether the top level of some module is running.
    pub fn is_loading(&self) -> bool {
        !self.running.borrow().is_empty()
    }

    /// Makes `require(name)` give `exports`, for a name such as `@jess/shader`.
    pub fn register(&self, name: &str, exports: Table) {
        self.results.borrow_mut().insert(format!("{name}.luau").into(), Value::Table(exports));
    }

    /// Runs a file that a command named, and adds its project to the scope.
    pub fn load_entry(&self, lua: &Lua, path: &Path) -> Result<Value> {
        if builtin_name(path).is_none() {
            self.files.scope.borrow_mut().allow_project_of(path);
            self.aliases.entries.borrow_mut().push(path.to_owned());
        }
        let path = self.resolver(lua, path).entry().map_err(raise)?;
        let owner = stem(&path);
        self.load(lua, path, owner, None)
    }

    /// The path of a data file that the running operation names. It starts from the file that holds that operation.
    pub fn data_file(&self, lua: &Lua, written: &str) -> Result<PathBuf> {
        let running = state::<Sites>(lua).running_modules(lua);
        // A built-in has no folder, so a path that it passes on is its caller's.
        let Some(from) = running.iter().find(|module| builtin_name(&module.path).is_none()) else {
            return Err(fail_as(lua, Code::Argument, format!("no script file names the path \"{written}\"")));
        };
        self.resolver(lua, &from.path).data_file(written).map_err(raise)
    }

    /// The bytes of a data file that the running operation names.
    pub fn read_data(&self, lua: &Lua, written: &str) -> Result<Buffer> {
        self.data.read(lua, &self.files, &self.data_file(lua, written)?)
    }

    /// The file that `require(request)` would run in the file `from`, if there is one.
    #[cfg(feature = "cli")]
    pub fn locate(&self, lua: &Lua, from: &Path, request: &str) -> Option<PathBuf> {
        self.files.scope.borrow_mut().allow_project_of(from);
        self.resolver(lua, from).module(request).ok().map(|found| found.path)
    }

    fn resolver<'a>(&'a self, lua: &'a Lua, from: &'a Path) -> Resolver<'a> {
        Resolver { lua, files: &self.files, aliases: &self.aliases, found: &self.found, from }
    }

    fn require(&self, lua: &Lua, from: &Module, request: &str) -> Result<Value> {
        if request.starts_with(BUILTIN)
            && let Some(known) = self.results.borrow().get(Path::new(&format!("{request}.luau")))
        {
            return Ok(known.clone());
        }
        let found = self.resolver(lua, &from.path).module(request);
        charge(lua, self.files.uncharged_bytes.take())?;
        let found = found.map_err(raise)?;
        self.load(lua, found.path, found.owner.unwrap_or_else(|| from.file.owner.clone()), Some(origin(lua)))
    }

    fn load(&self, lua: &Lua, path: PathBuf, owner: String, required_at: Option<SourceOrigin>) -> Result<Value> {
        let key = absolute(&path);
        if let Some(result) = self.results.borrow().get(&key) {
            return Ok(result.clone());
        }
        self.check_cycle(&key).map_err(raise)?;
        let module = Rc::new(self.compile(lua, path, owner, required_at.clone())?);
        let body = instantiate(lua, &module)?;

        self.running.borrow_mut().push(Running { key: key.clone(), name: module.file.name.clone(), required_at });
        let run = || apart(lua, || call::<MultiValue>(lua, &body, ()));
        let results = with_prefix(lua, format!("{}/", stem(&module.path)), run);
        self.running.borrow_mut().pop();

        let mut results = results?;
        if results.len() > 1 || results.is_empty() && !module.is_entry {
            return Err(fail_as(
                lua,
                Code::WrongReturn,
                format!("{} must return one value, not {}", module.file.name, results.len()),
            ));
        }
        let result = results.pop_front().unwrap_or_default();
        note_module(lua, &result)?;
        self.results.borrow_mut().insert(key, result.clone());
        Ok(result)
    }

    fn check_cycle(&self, key: &Path) -> std::result::Result<(), Diagnostic> {
        let running = self.running.borrow();
        let Some(first) = running.iter().position(|module| module.key == key) else { return Ok(()) };
        let cycle = &running[first..];
        let names: Vec<_> = cycle.iter().chain(&cycle[..1]).map(|module| module.name.as_str()).collect();
        let error =
            Diagnostic::error(Code::Require, format!("modules require each other in a cycle: {}", names.join(" -> ")));
        Err(cycle[1..].iter().fold(error, |error, module| {
            error.with_related(module.required_at.clone(), format!("{} is required here", module.name))
        }))
    }

    fn is_watched(&self, path: &Path) -> bool {
        let watched = self.files.scripts.observer.as_ref().and_then(|observer| observer.watched.as_ref());
        watched.is_some_and(|watched| builtin_name(path).is_none() && *watched == scope::resolve(path))
    }

    fn compile(&self, lua: &Lua, path: PathBuf, owner: String, required_at: Option<SourceOrigin>) -> Result<Module> {
        let text = self.files.read(&path).map_err(raise)?;
        let memory_bytes = self.files.scripts.limits.memory_bytes;
        let syntax = if is_embedded(&path) { Syntax::Valid } else { Syntax::Unknown };
        let extras = Extras { spots: self.is_watched(&path), ..Extras::default() };
        let chunk = match state::<Quick>(lua).regions_of(&path) {
            quick if quick.is_empty() && !extras.spots => {
                self.files.scripts.chunks.compile(&text, syntax, memory_bytes, self.files.scripts.counts_lines)
            }
            quick => Chunk::compile(&text, syntax, memory_bytes, &quick, extras).map(Arc::new),
        };
        if let Some(observer) = &self.files.scripts.observer {
            let mut notes = observer.notes();
            notes.wants_tests |= builtin_name(&path).is_some_and(|name| name == "test.luau");
            chunk.iter().filter(|_| extras.spots).for_each(|chunk| notes.set_spots(&chunk.spots));
        }
        charge(lua, text.len())?;
        let file = match builtin_name(&path) {
            Some(name) => SourceFile::new(&BUILTIN[1..], format!("{BUILTIN}/{name}"), Some(text)),
            None => SourceFile::new(owner, path.to_string_lossy(), Some(text)),
        };
        let is_entry = required_at.is_none();
        let place = |Position { line, column }| {
            let mut origin = SourceOrigin::in_file(file.clone(), line, column);
            origin.caller = required_at.clone().map(Arc::new);
            origin
        };
        let whole_file = || place(Position { line: 1, column: 0 });
        let chunk = chunk.map_err(|error| match error {
            CompileError::Syntax(error) => {
                raise(Diagnostic::error(Code::Syntax, error.message).at(place(error.position)))
            }
            CompileError::Unmarked(error) => {
                let help = "move part of it into a function or a table of its own";
                raise(Diagnostic::error(Code::NoColumns, error.message).with_help(help).at(place(error.position)))
            }
            CompileError::TooLarge => {
                let message = format!(
                    "this file has too many operations to compile within the memory limit of {}",
                    size_text(memory_bytes)
                );
                let error = Diagnostic::error(Code::MemoryLimit, message).with_help("split it into several modules");
                refuse(lua, error.at(whole_file()))
            }
        })?;
        charge(lua, chunk.bytecode.len() + size_of_val(&chunk.sites[..]))?;
        Ok(Module { path, file, chunk, environment: lua.create_table()?, is_entry })
    }
}

/// The function that is a module's top level. Globals that it assigns are its own.
fn instantiate(lua: &Lua, module: &Rc<Module>) -> Result<Function> {
    let environment = module.environment.clone();
    let fallback = lua.create_table_from([("__index", lua.globals())])?;
    environment.set_metatable(Some(fallback))?;
    let from = module.clone();
    let require = lua.create_function(move |lua, request: Value| {
        state::<Modules>(lua).require(lua, &from, &argument::<String>(lua, "the path of a module", &request)?)
    })?;
    environment.raw_set("require", require)?;
    state::<Markers>(lua).add_module(lua, module)?;
    environment.set_safeenv(true);
    lua.load(&module.chunk.bytecode[..])
        .set_name(format!("={}", module.chunk_name()))
        .set_mode(ChunkMode::Binary)
        .set_environment(environment)
        .into_function()
}

/// Where the VM's scripts may read, with all the aliases of their projects. It is for a native module that takes paths.
#[cfg(feature = "cli")]
pub(crate) fn read_scope(lua: &Lua) -> crate::source::ReadScope {
    let modules = state::<Modules>(lua);
    modules.aliases.allow_all(lua, &modules.files, None);
    modules.files.scope.borrow().clone()
}

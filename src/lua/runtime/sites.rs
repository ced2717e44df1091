//! Where a script is now, from the marks that its rewritten code leaves.
//!
//! A mark is a frame times [`SITES`], plus the number of a site. A frame is one function together with the mark that
//! called it, so a mark alone gives a column and the whole chain of calls, in coroutines and callbacks too.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use mlua::{Buffer, FromLuaMulti, Function, IntoLuaMulti, Lua, Result, Value};

use crate::lua::require::modules::Module;
use crate::lua::runtime::budget::charge;
use crate::lua::runtime::undefined;
use crate::lua::shader;
use crate::lua::syntax::rewrite::{Guard, Site};
use crate::lua::vm::{Internal, state};
use crate::shader::QuickMap;
use crate::source::SourceOrigin;

static MARKERS: Internal = Internal::new(include_str!("markers.luau"));

const SITES: u64 = 1 << 24;
/// Offsets of the two numbers in [`Sites::marks`].
const LAST_MARK: usize = 0;
const LAST_BODY: usize = 8;

/// Past this many calls, a chain leaves out those in its middle.
const LONGEST_CHAIN: usize = 32;

struct Frame {
    module: Rc<Module>,
    function: u32,
    caller: u64,
    /// The origin of that mark, which all the frame's own share.
    called_from: OnceCell<Option<Arc<SourceOrigin>>>,
    depth: usize,
}

pub(crate) struct Sites {
    /// What `markers.luau` calls `state`.
    marks: Buffer,
    make_enter: Function,
    /// Frames count from 1, so that the mark 0 is nowhere.
    frames: RefCell<Vec<Rc<Frame>>>,
    origins: RefCell<QuickMap<u64, SourceOrigin>>,
    modules: RefCell<Vec<Rc<Module>>>,
    /// Whether any of them runs with no markers.
    has_unmarked: Cell<bool>,
}

impl Sites {
    /// Defines the markers as globals.
    pub fn install(lua: &Lua) -> Result<()> {
        let marks = lua.create_buffer([0; 16])?;
        let arguments = (&marks, lua.create_function(guard)?, lua.globals());
        let make_enter = MARKERS.load(lua)?.call(arguments)?;
        let (frames, origins, modules, has_unmarked) = Default::default();
        lua.set_app_data(Rc::new(Self { marks, make_enter, frames, origins, modules, has_unmarked }));
        Ok(())
    }

    /// Gives a module's environment the marker with which its functions start.
    pub fn admit(&self, lua: &Lua, module: &Rc<Module>) -> Result<()> {
        self.modules.borrow_mut().push(module.clone());
        self.has_unmarked.update(|has| has || module.chunk.unmarked.is_some());
        let (environment, module) = (&module.environment, module.clone());
        let open_frame = lua.create_function(move |lua, function| {
            charge(lua, size_of::<Frame>() * 2)?;
            Ok(state::<Self>(lua).open_frame(&module, function) as f64)
        })?;
        environment.raw_set("_jess_enter", self.make_enter.call::<Function>(open_frame)?)
    }

    fn get(&self, slot: usize) -> u64 {
        f64::from_le_bytes(self.marks.read_bytes(slot)) as u64
    }

    fn set(&self, slot: usize, number: u64) {
        self.marks.write_bytes(slot, &(number as f64).to_le_bytes());
    }

    fn mark(&self) -> u64 {
        self.get(LAST_MARK)
    }

    fn frame(&self, mark: u64) -> Option<Rc<Frame>> {
        self.frames.borrow().get((mark / SITES).checked_sub(1)? as usize).cloned()
    }

    /// A mark and those that called it, with their frames.
    fn chain(&self, mark: u64) -> impl Iterator<Item = (u64, Rc<Frame>)> {
        let link = |mark| Some((mark, self.frame(mark)?));
        std::iter::successors(link(mark), move |(_, frame)| link(frame.caller))
    }

    fn open_frame(&self, module: &Rc<Module>, function: u32) -> u64 {
        let mark = self.mark();
        // Recursion goes back to the frame it began in, so that it costs no memory.
        for (mark, frame) in self.chain(mark) {
            if Rc::ptr_eq(&frame.module, module) && frame.function == function {
                return mark - mark % SITES;
            }
            if frame.module.is_entry && !module.is_entry {
                break;
            }
        }
        let (caller, depth) = match self.frame(mark) {
            Some(frame) if frame.depth >= LONGEST_CHAIN && !frame.module.is_entry => (frame.caller, frame.depth),
            Some(frame) if frame.depth >= LONGEST_CHAIN => (if module.is_entry { 0 } else { mark }, 0),
            Some(frame) => (mark, frame.depth + 1),
            None => (0, 0),
        };
        let mut frames = self.frames.borrow_mut();
        frames.push(Rc::new(Frame { module: module.clone(), function, caller, called_from: OnceCell::new(), depth }));
        frames.len() as u64 * SITES
    }

    fn origin_of(&self, mark: u64) -> Option<SourceOrigin> {
        if let Some(origin) = self.origins.borrow().get(&mark) {
            return Some(origin.clone());
        }
        let frame = self.frame(mark)?;
        let mut origin = frame.module.origin(frame.site(mark)?.position);
        if !frame.module.is_entry {
            origin.caller = frame.called_from.get_or_init(|| self.origin_of(frame.caller).map(Arc::new)).clone();
        }
        Some(self.origins.borrow_mut().entry(mark).or_insert(origin).clone())
    }

    /// The operation now running, if any is.
    pub fn current(&self, lua: &Lua) -> Option<SourceOrigin> {
        if self.has_unmarked.get()
            && let Some((module, line)) = self.running_line(lua).filter(|(module, _)| module.chunk.unmarked.is_some())
        {
            return Some(self.on_line(&module, line));
        }
        self.origin_of(self.mark())
    }

    /// The same, with a stand-in where none is.
    pub fn origin(&self, lua: &Lua) -> SourceOrigin {
        self.current(lua).unwrap_or_else(|| SourceOrigin::new("jess", "@jess", 1, 0))
    }

    /// Where the script was stopped from outside, which need not be at an operation.
    pub fn interrupted(&self, lua: &Lua) -> Option<SourceOrigin> {
        let on_line = self.running_line(lua).map(|(module, line)| self.on_line(&module, line));
        on_line.filter(|origin| origin.column > 0).or_else(|| self.current(lua))
    }

    /// Words on an undefined variable in the operation now running.
    pub fn undefined_variable(&self, lua: &Lua) -> Option<String> {
        let frame = self.frame(self.mark())?;
        undefined::explain(lua, &frame.module, frame.function, frame.site(self.mark())?)
    }

    /// The site on a line that Luau named, if it is the one now running or one of its callers; else the line alone.
    fn on_line(&self, module: &Rc<Module>, line: u32) -> SourceOrigin {
        let covers = |(mark, frame): &(u64, Rc<Frame>)| {
            Rc::ptr_eq(&frame.module, module) && frame.site(*mark).is_some_and(|site| site.lines.contains(&line))
        };
        let origin = self.chain(self.mark()).find(covers).and_then(|(mark, _)| self.origin_of(mark));
        origin.unwrap_or_else(|| SourceOrigin::in_file(module.file.clone(), line, 0))
    }

    /// Takes the `file:line: ` that Luau puts before a message.
    pub fn strip_position<'a>(&self, message: &'a str) -> Option<(SourceOrigin, &'a str)> {
        self.modules.borrow().iter().rev().find_map(|module| {
            let (line, rest) = message.strip_prefix(module.chunk_name())?.strip_prefix(':')?.split_once(": ")?;
            Some((self.on_line(module, line.parse().ok()?), rest))
        })
    }

    /// The modules of the operation now running and of its callers, innermost first.
    pub fn running_modules(&self, lua: &Lua) -> Vec<Rc<Module>> {
        let running = self.running_line(lua).map(|(module, _)| module);
        running.into_iter().chain(self.chain(self.mark()).map(|(_, frame)| frame.module.clone())).collect()
    }

    /// The innermost line of a script on Luau's own stack, which has at most a few of our functions above it.
    fn running_line(&self, lua: &Lua) -> Option<(Rc<Module>, u32)> {
        (0..8).find_map(|level| {
            lua.inspect_stack(level, |debug| {
                let (name, modules) = (debug.source().short_src?, self.modules.borrow());
                let module = modules.iter().rfind(|module| module.chunk_name() == name)?;
                Some((module.clone(), debug.current_line()? as u32))
            })?
        })
    }
}

impl Frame {
    fn site(&self, mark: u64) -> Option<&Site> {
        self.module.chunk.sites.get((mark % SITES) as usize)
    }
}

/// The call, operator or index now running, with the calls that led there.
pub(crate) fn origin(lua: &Lua) -> SourceOrigin {
    state::<Sites>(lua).origin(lua)
}

/// Runs a script's function. Afterwards, the site that called for it is the current one again.
pub(crate) fn call<R: FromLuaMulti>(lua: &Lua, function: &Function, arguments: impl IntoLuaMulti) -> Result<R> {
    let sites = state::<Sites>(lua);
    let mark = sites.mark();
    let results = function.call(arguments)?;
    sites.set(LAST_MARK, mark);
    Ok(results)
}

/// Runs scripts as if no site had called for them. `work` must diagnose their errors before it ends.
pub(crate) fn without_caller<T>(lua: &Lua, work: impl FnOnce() -> T) -> T {
    let sites = state::<Sites>(lua);
    let mark = sites.mark();
    sites.set(LAST_MARK, 0);
    let result = work();
    sites.set(LAST_MARK, mark);
    result
}

/// A serial for a GPU body that begins now. Functions entered earlier have a smaller one.
pub(crate) fn begin_body(lua: &Lua) -> u64 {
    let sites = state::<Sites>(lua);
    let serial = sites.get(LAST_BODY) + 1;
    sites.set(LAST_BODY, serial);
    serial
}

/// Runs the current site's guard. `other` is the second operand of a comparison, or the serial of an assignment.
fn guard(lua: &Lua, (value, other): (Value, Value)) -> Result<()> {
    let sites = state::<Sites>(lua);
    let mark = sites.mark();
    let Some(frame) = sites.frame(mark) else { return Ok(()) };
    match frame.site(mark).and_then(|site| site.guard.as_ref()) {
        Some(Guard::Condition(keyword)) => shader::guard_condition(lua, &value, keyword),
        Some(Guard::Comparison(operator)) => shader::guard_comparison(lua, operator, &value, &other),
        Some(Guard::Assignment { name, declared }) => {
            shader::guard_assignment(lua, &value, name, frame.module.origin(*declared), lua.unpack(other)?)
        }
        None => Ok(()),
    }
}

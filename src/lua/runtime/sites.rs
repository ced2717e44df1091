//! Where a script is now, from the marks that its rewritten code leaves.
//!
//! A frame stands for one function together with the place that called it. A mark is one number: the number of a frame
//! times [`SITES`], plus the number of a site in that frame's module. So a mark alone gives a column and the whole
//! chain of calls, in coroutines and callbacks too.

use std::cell::{OnceCell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use mlua::{Buffer, FromLuaMulti, Function, IntoLuaMulti, Lua, Result};

use super::module::Module;
use super::state::state;
use crate::lua::syntax::Site;
use crate::shader::QuickMap;
use crate::source::SourceOrigin;

/// More sites than any module has.
const SITES: u64 = 1 << 24;
/// Past this many calls, a chain leaves out those in its middle.
const LONGEST_CHAIN: usize = 32;

/// About what Rust holds for one frame.
pub(super) const FRAME_BYTES: usize = size_of::<CallFrame>() * 2;

struct CallFrame {
    module: Rc<Module>,
    /// The function's index within its module.
    function: u32,
    /// The mark that called the function.
    caller: u64,
    /// The origin of `caller`. It is made once, and all origins within the frame share it.
    called_from: OnceCell<Option<Arc<SourceOrigin>>>,
    /// How many frames lie between this one and the start of its chain.
    depth: usize,
}

/// The operation that a script is running.
pub(super) struct Running {
    mark: u64,
    frame: Rc<CallFrame>,
}

impl Running {
    pub fn module(&self) -> &Module {
        &self.frame.module
    }

    /// The index, within its module, of the function that holds the operation.
    pub fn function(&self) -> u32 {
        self.frame.function
    }

    pub fn site(&self) -> Option<&Site> {
        self.frame.site(self.mark)
    }
}

pub(crate) struct Sites {
    /// The last mark. `markers.luau` knows this buffer as `state`.
    shared: Buffer,
    /// Frames count from 1, so that the mark 0 means that nothing is running.
    frames: RefCell<Vec<Rc<CallFrame>>>,
    /// The origin of each mark that has been asked about.
    origins: RefCell<QuickMap<u64, SourceOrigin>>,
    modules: RefCell<Vec<Rc<Module>>>,
}

impl Sites {
    pub fn install(lua: &Lua) -> Result<()> {
        let shared = lua.create_buffer([0; 8])?;
        let (frames, origins, modules) = Default::default();
        lua.set_app_data(Rc::new(Self { shared, frames, origins, modules }));
        Ok(())
    }

    pub fn shared(&self) -> Buffer {
        self.shared.clone()
    }

    pub(super) fn add_module(&self, module: &Rc<Module>) {
        self.modules.borrow_mut().push(module.clone());
    }

    fn set_mark(&self, mark: u64) {
        self.shared.write_bytes(0, &(mark as f64).to_le_bytes());
    }

    pub(super) fn running(&self) -> Option<Running> {
        let mark = self.mark();
        Some(Running { mark, frame: self.frame(mark)? })
    }

    pub(super) fn mark(&self) -> u64 {
        f64::from_le_bytes(self.shared.read_bytes(0)) as u64
    }

    fn frame(&self, mark: u64) -> Option<Rc<CallFrame>> {
        self.frames.borrow().get((mark / SITES).checked_sub(1)? as usize).cloned()
    }

    /// A mark and those that called it, with their frames.
    fn chain(&self, mark: u64) -> impl Iterator<Item = (u64, Rc<CallFrame>)> {
        let link = |mark| Some((mark, self.frame(mark)?));
        std::iter::successors(link(mark), move |(_, frame)| link(frame.caller))
    }

    /// Makes the frame of a function that the last mark has called, and gives the mark of its site 0.
    pub(super) fn open_frame(&self, module: &Rc<Module>, function: u32) -> u64 {
        let mark = self.mark();
        // A recursive call reuses the frame in which the recursion began, so that it costs no memory.
        for (mark, frame) in self.chain(mark) {
            if Rc::ptr_eq(&frame.module, module) && frame.function == function {
                return mark - mark % SITES;
            }
            // A library that the entry file calls again gets a new frame, so that its origins show the new call.
            if frame.module.is_entry && !module.is_entry {
                break;
            }
        }
        let (caller, depth) = match self.frame(mark) {
            // The chain is full, so the new frame takes the place of its caller.
            Some(frame) if frame.depth >= LONGEST_CHAIN && !frame.module.is_entry => (frame.caller, frame.depth),
            // Origins list no callers past the entry file, so the count can start again there.
            Some(frame) if frame.depth >= LONGEST_CHAIN => (if module.is_entry { 0 } else { mark }, 0),
            Some(frame) => (mark, frame.depth + 1),
            None => (0, 0),
        };
        let mut frames = self.frames.borrow_mut();
        frames.push(Rc::new(CallFrame {
            module: module.clone(),
            function,
            caller,
            called_from: OnceCell::new(),
            depth,
        }));
        frames.len() as u64 * SITES
    }

    pub fn origin_of(&self, mark: u64) -> Option<SourceOrigin> {
        if let Some(origin) = self.origins.borrow().get(&mark) {
            return Some(origin.clone());
        }
        let frame = self.frame(mark)?;
        let site = frame.site(mark)?;
        let mut origin = frame.module.origin(site.position).naming(site.variable.clone());
        if !frame.module.is_entry {
            origin.caller = frame.called_from.get_or_init(|| self.origin_of(frame.caller).map(Arc::new)).clone();
        }
        Some(self.origins.borrow_mut().entry(mark).or_insert(origin).clone())
    }

    /// The origin of the operation now running, if there is one.
    pub fn current(&self) -> Option<SourceOrigin> {
        self.origin_of(self.mark())
    }

    /// Like [`Self::current`], but jess itself is the origin while no script is running.
    pub fn origin(&self) -> SourceOrigin {
        self.current().unwrap_or_else(|| SourceOrigin::new("jess", "@jess", 1, 0))
    }

    /// The module and the start of the region that holds a mark.
    pub(super) fn region(&self, mark: u64) -> Option<(PathBuf, usize)> {
        let frame = self.frame(mark)?;
        Some((frame.module.path.clone(), frame.module.chunk.regions[frame.site(mark)?.region?].start))
    }

    /// Whether an origin, or a call that led to it, is on a line of quick code.
    pub(super) fn is_quick(&self, origin: &SourceOrigin) -> bool {
        let modules = self.modules.borrow();
        let is_in = |origin: &SourceOrigin, module: &Module| {
            module.file.name == origin.file.name && module.is_quick(origin.line)
        };
        std::iter::once(origin).chain(origin.callers()).any(|origin| modules.iter().any(|module| is_in(origin, module)))
    }

    /// Whether any function on Luau's stack is on a line of quick code.
    pub fn is_under_quick(&self, lua: &Lua) -> bool {
        let is_quick = |level| {
            lua.inspect_stack(level, |debug| {
                let (name, line) = (debug.source().short_src, debug.current_line().unwrap_or(0) as u32);
                self.modules
                    .borrow()
                    .iter()
                    .any(|module| name.as_deref() == Some(module.chunk_name()) && module.is_quick(line))
            })
        };
        (0..).map_while(is_quick).any(|is| is)
    }

    /// Where the time limit stopped the script. That may be at the end of a loop, long after the last mark.
    pub fn interrupted(&self, lua: &Lua) -> Option<SourceOrigin> {
        let on_line = self.running_line(lua).map(|(module, line)| self.on_line(&module, line));
        on_line.filter(|origin| origin.column > 0).or_else(|| self.current())
    }

    /// The origin for a line that Luau named. If the running operation or one of its callers is on that line, the
    /// origin has that column. Otherwise it has the line alone.
    fn on_line(&self, module: &Rc<Module>, line: u32) -> SourceOrigin {
        let covers = |(mark, frame): &(u64, Rc<CallFrame>)| {
            Rc::ptr_eq(&frame.module, module) && frame.site(*mark).is_some_and(|site| site.lines.contains(&line))
        };
        let origin = self.chain(self.mark()).find(covers).and_then(|(mark, _)| self.origin_of(mark));
        origin.unwrap_or_else(|| SourceOrigin::in_file(module.file.clone(), line, 0))
    }

    /// Splits a message into the origin that its leading `file:line: ` means, and the rest.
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

    /// The innermost line of a script on Luau's own stack. Only a few of our functions can lie above that line, so
    /// the search is short.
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

impl CallFrame {
    fn site(&self, mark: u64) -> Option<&Site> {
        self.module.chunk.sites.get((mark % SITES) as usize)
    }
}

/// The call, operator or index now running, with the calls that led there.
pub(crate) fn origin(lua: &Lua) -> SourceOrigin {
    state::<Sites>(lua).origin()
}

/// Runs a script's function. Afterwards, the site that called for it is the current one again.
pub(crate) fn call<R: FromLuaMulti>(lua: &Lua, function: &Function, arguments: impl IntoLuaMulti) -> Result<R> {
    let sites = state::<Sites>(lua);
    let mark = sites.mark();
    let results = function.call(arguments)?;
    sites.set_mark(mark);
    Ok(results)
}

/// Runs scripts as if no site had called for them. `work` must diagnose their errors before it ends.
pub(crate) fn without_caller<T>(lua: &Lua, work: impl FnOnce() -> T) -> T {
    let sites = state::<Sites>(lua);
    let mark = sites.mark();
    sites.set_mark(0);
    let result = work();
    sites.set_mark(mark);
    result
}

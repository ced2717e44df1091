//! What a script may use, and the account of what it has used.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use mlua::{Lua, Result, VmState};

use crate::lua::Scripts;
use crate::lua::runtime::errors::raise;
use crate::lua::runtime::sites::Sites;
use crate::lua::vm::{state, tick};
use crate::source::{Code, Diagnostic};

/// How far past its limit a script's memory may get before that is noticed.
const MEMORY_STEP: usize = 16 << 10;
/// How long a run may take before it gives way to a save. Were it zero, a stream of saves would never show.
const GRACE: Duration = Duration::from_millis(500);

/// Past one of these, a script is refused with an error that names the limit and that `pcall` cannot catch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The bytes of one source file.
    pub source_bytes: usize,
    /// How long a run takes.
    pub time: Duration,
    /// The bytes that a run holds, in Luau and in what it builds.
    pub memory_bytes: usize,
    /// The shader expressions that a run makes.
    pub expressions: usize,
    /// The passes of a technique.
    pub passes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            source_bytes: 1 << 20,
            time: Duration::from_secs(10),
            memory_bytes: 512 << 20,
            expressions: 1_000_000,
            passes: 4096,
        }
    }
}

pub(crate) struct Budget {
    pub limits: Limits,
    waiting_saves: Arc<AtomicUsize>,
    started: Cell<Instant>,
    /// The tick in which the clock was last read. Reading it at every interrupt would slow scripts by a tenth.
    checked_at: Cell<Option<u32>>,
    held_bytes: Cell<usize>,
    expressions: Cell<usize>,
    /// Once set, every interrupt raises it again, so no handler outlives it.
    refusal: RefCell<Option<Diagnostic>>,
}

impl Budget {
    pub fn install(lua: &Lua, scripts: &Scripts) -> Result<()> {
        let (limits, waiting_saves, started) = (scripts.limits, scripts.waiting_saves.clone(), Instant::now().into());
        let (checked_at, held_bytes, expressions, refusal) = Default::default();
        let budget = Rc::new(Self { limits, waiting_saves, started, checked_at, held_bytes, expressions, refusal });
        budget.limit_luau(lua)?;
        lua.set_app_data(budget.clone());
        lua.set_interrupt(move |lua| budget.check(lua).map(|()| VmState::Continue));
        Ok(())
    }

    /// Setting the VM up is not the script's doing.
    pub fn start_clock(&self) {
        self.started.set(Instant::now());
    }

    fn check(&self, lua: &Lua) -> Result<()> {
        let tick = Some(tick());
        let is_fine = self.checked_at.replace(tick) == tick && self.refusal.borrow().is_none();
        if is_fine { Ok(()) } else { self.check_clock(lua) }
    }

    #[cold]
    fn check_clock(&self, lua: &Lua) -> Result<()> {
        if let Some(refusal) = self.refusal() {
            return Err(raise(refusal));
        }
        let elapsed = self.started.get().elapsed();
        if elapsed > GRACE && self.waiting_saves.load(Ordering::SeqCst) > 0 {
            return Err(refuse(
                lua,
                Diagnostic::error(Code::Superseded, "the script was stopped, since a newer one has been saved"),
            ));
        }
        if elapsed <= self.limits.time {
            return Ok(());
        }
        let message = format!("the script ran past its time limit of {} s", self.limits.time.as_secs_f64());
        let help = "look for a loop that never ends; for a loop on the GPU, use shader.loop";
        Err(refuse(
            lua,
            Diagnostic::error(Code::TimeLimit, message).with_help(help).at(state::<Sites>(lua).interrupted(lua)),
        ))
    }

    /// Counts memory that Rust holds for the script. Luau hears of it a step at a time.
    pub fn charge(&self, lua: &Lua, bytes: usize) -> Result<()> {
        let held = self.held_bytes.get().saturating_add(bytes);
        let is_new_step = held / MEMORY_STEP != self.held_bytes.get() / MEMORY_STEP;
        if is_new_step && held.saturating_add(lua.used_memory()) > self.limits.memory_bytes {
            return Err(refuse_memory(lua));
        }
        self.held_bytes.set(held);
        if is_new_step { self.limit_luau(lua) } else { Ok(()) }
    }

    pub fn charge_expressions(&self, lua: &Lua, count: usize) -> Result<()> {
        self.expressions.set(self.expressions.get().saturating_add(count));
        if self.expressions.get() <= self.limits.expressions {
            return Ok(());
        }
        let message = format!("the script ran past its limit of {} expressions", count_text(self.limits.expressions));
        Err(refuse(
            lua,
            Diagnostic::error(Code::SizeLimit, message)
                .with_help("Luau's loops unroll; shader.loop and shader.func do not"),
        ))
    }

    /// Luau gets what Rust does not hold. To mlua, zero means no limit.
    fn limit_luau(&self, lua: &Lua) -> Result<()> {
        lua.set_memory_limit(self.limits.memory_bytes.saturating_sub(self.held_bytes.get()).max(1)).map(drop)
    }

    pub fn refusal(&self) -> Option<Diagnostic> {
        self.refusal.borrow().clone()
    }
}

/// Ends the run at the current site, whatever tries to catch the error.
pub(crate) fn refuse(lua: &Lua, diagnostic: Diagnostic) -> mlua::Error {
    let diagnostic = diagnostic.at(state::<Sites>(lua).current(lua));
    raise(state::<Budget>(lua).refusal.borrow_mut().get_or_insert(diagnostic).clone())
}

pub(crate) fn refuse_memory(lua: &Lua) -> mlua::Error {
    let limit = size_text(state::<Budget>(lua).limits.memory_bytes);
    refuse(lua, Diagnostic::error(Code::MemoryLimit, format!("the script ran past its memory limit of {limit}")))
}

/// Counts memory that Rust holds for the script, for the rest of the VM's life.
pub(crate) fn charge(lua: &Lua, bytes: usize) -> Result<()> {
    state::<Budget>(lua).charge(lua, bytes)
}

/// For a long loop in Rust, which no interrupt reaches.
pub(crate) fn within_time(lua: &Lua) -> Result<()> {
    state::<Budget>(lua).check(lua)
}

/// Gives the script its time and expressions anew, and forgets a limit that it ran past.
#[cfg(feature = "cli")]
pub(crate) fn restart(lua: &Lua) {
    let budget = state::<Budget>(lua);
    budget.start_clock();
    budget.expressions.set(0);
    if budget.refusal.take().is_some() {
        // If this fails, so does the script's next allocation, and that is reported.
        _ = lua.gc_collect();
    }
}

/// Does work whose time is not the script's.
#[cfg(feature = "cli")]
pub(crate) fn off_the_clock<T>(lua: &Lua, work: impl FnOnce() -> T) -> T {
    let budget = state::<Budget>(lua);
    let (started, paused) = (budget.started.get(), Instant::now());
    let result = work();
    budget.started.set(started + paused.elapsed());
    result
}

pub(crate) fn size_text(bytes: usize) -> String {
    if bytes.is_multiple_of(1 << 20) { format!("{} MiB", bytes >> 20) } else { format!("{} bytes", count_text(bytes)) }
}

/// A count as `1,000,000`.
pub(crate) fn count_text(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", count_text(count / 1000), count % 1000) }
}

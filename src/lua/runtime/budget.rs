//! Counts what a script has used, and stops it at its limits.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use mlua::{Lua, Result, VmState};

use super::quick::{Quick, STRETCH, WINDOW};
use super::raise::raise;
use super::sites::Sites;
use super::state::state;
use super::thread::tick;
use crate::lua::limits::{Limits, count_text, size_text};
use crate::lua::observer::Observer;
use crate::source::{Code, Diagnostic};

/// How far past its limit a script's memory may get before that is noticed.
const MEMORY_STEP: usize = 16 << 10;
/// How long a run may go on before a newer save stops it. With no grace, a stream of saves would never show a picture.
const GRACE: Duration = Duration::from_millis(500);

pub(crate) struct Budget {
    pub limits: Limits,
    waiting_saves: Arc<AtomicUsize>,
    observer: Option<Arc<Observer>>,
    /// When the script began, by the wall clock.
    started: Cell<Instant>,
    /// The CPU time of this thread that is not the script's: all from before it began, and all spent off the clock.
    excused: Cell<Duration>,
    /// The tick in which the script was last found within its limits, if it still is.
    /// Reading the clock at every interrupt would slow scripts by a tenth.
    checked_at: Cell<Option<u32>>,
    /// The memory that Rust holds for the script.
    held_bytes: Cell<usize>,
    /// The limit on memory, which grows with the data files that the script reads.
    memory_bytes: Cell<usize>,
    expressions: Cell<usize>,
    /// How many interrupts there have been since the last expression was made, or since the last window.
    plain_interrupts: Cell<u32>,
    /// The error for the limit that the script ran past. Every interrupt raises it again, so nothing can catch it.
    refusal: RefCell<Option<Diagnostic>>,
}

impl Budget {
    pub fn install(
        lua: &Lua,
        limits: Limits,
        waiting_saves: Arc<AtomicUsize>,
        observer: Option<Arc<Observer>>,
    ) -> Result<()> {
        if lua.used_memory() > limits.memory_bytes {
            return Err(mlua::Error::MemoryError("the VM itself is larger than the limit".into()));
        }
        // The thread may have served earlier runs, whose time is not this script's.
        let (started, excused) = (Instant::now().into(), thread_time().into());
        let (checked_at, held_bytes, expressions, plain_interrupts, refusal) = Default::default();
        let budget = Rc::new(Self {
            limits,
            waiting_saves,
            observer,
            started,
            excused,
            checked_at,
            held_bytes,
            memory_bytes: limits.memory_bytes.into(),
            expressions,
            plain_interrupts,
            refusal,
        });
        budget.limit_luau(lua)?;
        lua.set_app_data(budget.clone());
        lua.set_interrupt(move |lua| budget.interrupt(lua).map(|()| VmState::Continue));
        Ok(())
    }

    /// Starts counting the script's time from now.
    pub fn start_clock(&self) {
        self.started.set(Instant::now());
        self.excused.set(thread_time());
    }

    fn interrupt(&self, lua: &Lua) -> Result<()> {
        let count = self.plain_interrupts.get();
        if count < STRETCH && self.is_checked() {
            self.plain_interrupts.set(count + 1);
            return Ok(());
        }
        self.watch_and_check(lua, count)
    }

    #[cold]
    fn watch_and_check(&self, lua: &Lua, count: u32) -> Result<()> {
        self.plain_interrupts.set((count + 1) % (STRETCH + WINDOW));
        if count >= STRETCH {
            state::<Quick>(lua).watch(lua, count - STRETCH)?;
        }
        self.check(lua)
    }

    fn is_checked(&self) -> bool {
        self.checked_at.get() == Some(tick())
    }

    fn check(&self, lua: &Lua) -> Result<()> {
        if self.is_checked() { Ok(()) } else { self.check_clock(lua) }
    }

    #[cold]
    fn check_clock(&self, lua: &Lua) -> Result<()> {
        if let Some(refusal) = self.refusal() {
            return Err(raise(refusal));
        }
        self.checked_at.set(Some(tick()));
        let is_outdated = self.started.get().elapsed() > GRACE && self.waiting_saves.load(Ordering::SeqCst) > 0;
        if is_outdated || self.observer.as_ref().is_some_and(|observer| observer.is_cancelled()) {
            return Err(refuse(
                lua,
                Diagnostic::error(Code::Superseded, "the script was stopped, since a newer one has been saved"),
            ));
        }
        if thread_time().saturating_sub(self.excused.get()) <= self.limits.time {
            return Ok(());
        }
        let message = format!("the script ran past its time limit of {} s", self.limits.time.as_secs_f64());
        let help = "look for a loop that never ends, or allow more time with --time-limit";
        Err(refuse(
            lua,
            Diagnostic::error(Code::TimeLimit, message).with_help(help).at(state::<Sites>(lua).interrupted(lua)),
        ))
    }

    /// Counts memory that Rust holds for the script. Luau's own limit is lowered to match at each [`MEMORY_STEP`].
    pub fn charge(&self, lua: &Lua, bytes: usize) -> Result<()> {
        let held = self.held_bytes.get().saturating_add(bytes);
        let is_new_step = held / MEMORY_STEP != self.held_bytes.get() / MEMORY_STEP;
        if is_new_step && held.saturating_add(lua.used_memory()) > self.memory_bytes.get() {
            return Err(refuse_memory(lua));
        }
        self.held_bytes.set(held);
        if is_new_step { self.limit_luau(lua) } else { Ok(()) }
    }

    /// Raises the limit on memory.
    pub fn allow_memory(&self, lua: &Lua, bytes: usize) -> Result<()> {
        self.memory_bytes.update(|limit| limit.saturating_add(bytes));
        self.limit_luau(lua)
    }

    pub fn charge_expressions(&self, lua: &Lua, count: usize) -> Result<()> {
        self.plain_interrupts.set(0);
        self.expressions.set(self.expressions.get().saturating_add(count));
        if self.expressions.get() <= self.limits.expressions {
            return Ok(());
        }
        let message = format!("the script ran past its limit of {} expressions", count_text(self.limits.expressions));
        Err(refuse(
            lua,
            Diagnostic::error(Code::SizeLimit, message)
                .with_help("a loop that only plain values end is unrolled; shader.loop and shader.func are not"),
        ))
    }

    /// Lets Luau have the memory that Rust does not hold. That is at least 1 byte, since mlua takes 0 for no limit.
    fn limit_luau(&self, lua: &Lua) -> Result<()> {
        lua.set_memory_limit(self.memory_bytes.get().saturating_sub(self.held_bytes.get()).max(1)).map(drop)
    }

    pub fn refusal(&self) -> Option<Diagnostic> {
        self.refusal.borrow().clone()
    }
}

/// How long the VM's thread has spent running. Unlike the wall clock, it stands still while other programs run.
fn thread_time() -> Duration {
    ThreadTime::now().as_duration()
}

/// Ends the run at the current site, whatever tries to catch the error.
pub(crate) fn refuse(lua: &Lua, diagnostic: Diagnostic) -> mlua::Error {
    let diagnostic = diagnostic.at(state::<Sites>(lua).current());
    let budget = state::<Budget>(lua);
    budget.checked_at.set(None);
    raise(budget.refusal.borrow_mut().get_or_insert(diagnostic).clone())
}

pub(super) fn refuse_memory(lua: &Lua) -> mlua::Error {
    let limit = size_text(state::<Budget>(lua).memory_bytes.get());
    refuse(lua, Diagnostic::error(Code::MemoryLimit, format!("the script ran past its memory limit of {limit}")))
}

/// Counts memory that Rust holds for the script, for the rest of the VM's life.
pub(crate) fn charge(lua: &Lua, bytes: usize) -> Result<()> {
    state::<Budget>(lua).charge(lua, bytes)
}

/// Checks the time limit. Long loops in Rust call this, since Luau's interrupts do not reach them.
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
    let (excused, paused) = (budget.excused.get(), thread_time());
    let result = work();
    // This overwrites what any such call within `work` has added, so that time is not excused twice.
    budget.excused.set(excused + thread_time().saturating_sub(paused));
    result
}

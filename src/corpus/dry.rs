//! Runs a case as far as it goes with no GPU and no goldens, for an editor. It writes and removes no file.
//!
//! A test ends where it would first draw, and that is no fault.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use mlua::{Lua, Value};

use super::annotations::Annotations;
use super::module;
use super::runner::{Runner, Shared};
use super::session::Session;
use crate::lua::binding::{diagnose, take_faults};
use crate::lua::{Request, Run, Scripts, Vm, evaluate, recovering, reseed, restart, with_stack};
use crate::source::{Code, Diagnostic, Diagnostics, SourceFile};

/// The faults of a case that its annotations do not expect. `text` holds the annotations, and `compile` gives the
/// faults of the technique that the case returns.
pub(crate) fn check_without_gpu(
    scripts: Scripts,
    path: &Path,
    text: &str,
    allow_read: &[PathBuf],
    compile: &(dyn Fn(Run) -> Diagnostics + Sync),
) -> Diagnostics {
    let shared = Arc::new(Shared::without_gpu(scripts));
    let runner = Runner { allow_read: allow_read.to_vec(), shared, ..Runner::default() };
    let file = SourceFile::new("", path.to_string_lossy(), Some(text.to_owned()));
    with_stack(|| {
        let vm = Vm::new(&runner.shared.scripts, path, allow_read)?;
        let (lua, session) = (vm.lua(), Rc::new(Session::new(&runner, path)));
        vm.register("@jess/test", module::exports(lua, &session).map_err(|error| diagnose(lua, &error))?);
        let annotations = Annotations::find(&file);
        let mut case = Case { lua, session: &session, annotations, faults: Diagnostics::default(), is_whole: true };
        case.run(&vm, compile);
        Ok(case.faults)
    })
    .unwrap_or_else(|error: Diagnostic| error.into())
}

struct Case<'a> {
    lua: &'a Lua,
    session: &'a Session,
    annotations: Annotations,
    faults: Diagnostics,
    /// Whether all has run that `jess test` would run. If not, the rest may be what an annotation is about.
    is_whole: bool,
}

impl Case<'_> {
    fn run(&mut self, vm: &Vm, compile: &dyn Fn(Run) -> Diagnostics) {
        let (lua, path) = (self.lua, &self.session.path);
        self.session.begin_test(true);
        let value = match vm.load(path) {
            Ok(value) => value,
            Err(error) => {
                self.judge(take_faults(lua, Some(error)));
                return self.finish();
            }
        };
        let run = evaluate(lua, &value, &Request::new(path));
        let is_technique = run.technique.is_some();
        let faults = compile(run);
        self.is_whole &= !is_technique || faults.has_errors();
        let mut goes_on = self.judge(faults);
        for unit in self.session.take_units() {
            if !goes_on {
                self.is_whole = false;
                break;
            }
            restart(lua);
            self.session.begin_test(true);
            let result = reseed(lua).and_then(|()| recovering(lua, || unit.body.call::<Value>(())));
            goes_on = self.judge(take_faults(lua, result.err()));
        }
        self.finish();
    }

    /// Keeps the faults of one test that no annotation expects. Gives whether there is time for further tests.
    fn judge(&mut self, faults: Diagnostics) -> bool {
        let observer = &self.session.runner.shared.scripts.observer;
        let is_cancelled = observer.as_ref().is_some_and(|observer| observer.is_cancelled());
        let is_slow = faults.iter().any(|fault| fault.code == Code::TimeLimit);
        let stop = self.session.stop.take();
        let is_real = |fault: &Diagnostic| {
            stop.as_ref().is_none_or(|stop| fault.code != stop.cause.code || fault.message != stop.cause.message)
        };
        self.faults.extend(self.annotations.unexpected(faults.into_iter().filter(is_real).collect()));
        self.is_whole &= stop.is_none();
        self.faults.extend(stop.filter(|stop| !stop.is_skip).map(|stop| stop.cause));
        !is_cancelled && !is_slow
    }

    fn finish(&mut self) {
        // A file that does not parse meets none of its annotations, and its author knows why.
        let is_judged = self.is_whole && self.faults.iter().all(|fault| fault.code != Code::Syntax);
        let unmet = self.annotations.unmet();
        self.faults.extend(unmet.into_iter().filter(|error| is_judged || error.code == Code::BadTest));
    }
}

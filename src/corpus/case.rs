//! Runs one file: its top level, what it returns, and its unit tests.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use mlua::{Lua, Value};

use super::annotations::Annotations;
use super::coverage;
use super::golden::forget_plain_failure;
use super::module;
use super::returned::{self, Returned};
use super::runner::Runner;
use super::session::{Session, Unit};
use super::verdict::{CaseResult, Status, Verdict};
use crate::lua::binding::{describe, diagnose, take_faults, take_reports};
use crate::lua::{Limits, Vm, reseed, restart, take_printed};
use crate::source::{Code, Diagnostic, Diagnostics, SourceFile, SourceOrigin};

struct Case<'a> {
    lua: &'a Lua,
    session: &'a Session,
    name: &'a str,
    file: Arc<SourceFile>,
    annotations: Annotations,
}

/// It must run within [`crate::lua::with_stack`].
pub(super) fn run(runner: &Runner, path: &Path, name: &str) -> Result<CaseResult, Diagnostic> {
    let vm = Vm::new(&runner.shared.scripts, path, &runner.allow_read)?;
    let (lua, session) = (vm.lua(), Rc::new(Session::new(runner, path)));
    vm.register("@jess/test", module::exports(lua, &session).map_err(|error| diagnose(lua, &error))?);
    let verdicts = run_tests(&vm, &session, name);
    let mut files = session.files.take();
    files.extend(vm.paths());
    Ok(CaseResult {
        verdicts,
        files,
        goldens: session.goldens.looked_at.take(),
        coverage: coverage::of_case(lua, &session),
    })
}

/// The verdicts that the runner's filters select.
fn run_tests(vm: &Vm, session: &Session, name: &str) -> Vec<Verdict> {
    let (lua, runner, path) = (vm.lua(), &session.runner, &*session.path);
    let file = source(path);
    let mut case = Case { lua, session, name, annotations: Annotations::find(&file), file };
    let is_selected = runner.selects(&Verdict::new(name, None));
    if is_selected {
        forget_plain_failure(path);
    }

    // The value stays `None` if the top level does not reach its end.
    let (mut value, mut returned) = (None, Returned::default());
    let mut own = case.judge(None, |faults| {
        value = vm.load(path).map_err(|error| faults.extend(take_faults(lua, Some(error)))).ok();
        if let Some(value) = value.as_ref().filter(|_| is_selected) {
            returned = returned::check(lua, session, value, faults);
        }
        faults.extend(take_reports(lua));
    });
    let mut units = session.take_units();
    units.retain(|unit| runner.selects(&Verdict::new(name, Some(&unit.name))));
    if !is_selected && units.is_empty() {
        return Vec::new();
    }
    let mut others: Vec<_> = match &value {
        Some(_) => units.iter().map(|unit| case.run_unit(unit)).collect(),
        None => Vec::new(),
    };
    // A test that was left out or skipped may be the one that would have met an annotation.
    if is_selected && others.iter().chain([&own]).all(|verdict| verdict.skipped.is_none()) {
        own.diagnostics.extend(case.annotations.unmet());
    }
    if own.status() == Status::Passed {
        match &value {
            Some(value) if !returned.is_technique => case.require_a_test(value, &mut own),
            Some(_) => {}
            // The error was expected, but the unit tests may lack what they need. They must not vanish unseen.
            None => others.extend(
                units
                    .iter()
                    .map(|unit| Verdict::skip(name, &unit.name, "the file's top level ends in an error".into())),
            ),
        }
    }
    others.extend(returned.undrawn.map(|reason| Verdict::skip(name, "picture", reason)));

    let only_holds_units = value.is_some() && !returned.is_technique;
    match others.first_mut() {
        // Such a file counts as no test of its own.
        Some(first) if only_holds_units && own.status() == Status::Passed => first.absorb(own),
        // A unit test's failure often explains an annotation that was left unmet, so it is shown first.
        Some(_) if only_holds_units => others.push(own),
        _ => others.insert(0, own),
    }
    others
}

impl Case<'_> {
    /// Runs one test, and compares the faults that it finds with the annotations.
    fn judge(&mut self, unit: Option<&str>, test: impl FnOnce(&mut Diagnostics)) -> Verdict {
        let (started, mut faults) = (Instant::now(), Diagnostics::default());
        let mut verdict = Verdict::new(self.name, unit);
        restart(self.lua);
        self.session.begin_test(self.session.runner.selects(&verdict));
        test(&mut faults);

        // A stop leaves the script as an error. That error is no fault, and no annotation may take it.
        let stop = self.session.stop.take();
        let is_stop = |fault: &Diagnostic| {
            stop.as_ref().is_some_and(|stop| fault.code == stop.cause.code && fault.message == stop.cause.message)
        };
        verdict.diagnostics = self.annotations.unexpected(faults.into_iter().filter(|fault| !is_stop(fault)).collect());
        match stop {
            Some(stop) if stop.is_skip => verdict.skipped = Some(stop.cause.message),
            Some(stop) => verdict.diagnostics.push(stop.cause),
            None => {}
        }
        verdict.diagnostics.extend(self.session.goldens.warnings.take());
        verdict.diagnostics.extend(self.session.warnings.take());
        verdict.events = self.session.goldens.events.take();
        let differences = self.session.goldens.differences.take();
        if verdict.status() == Status::Failed {
            verdict.differences = differences;
        }
        Verdict { printed: take_printed(self.lua), time: started.elapsed(), ..verdict }
    }

    /// A unit test gets the same random numbers whichever tests ran before it.
    fn run_unit(&mut self, unit: &Unit) -> Verdict {
        let lua = self.lua;
        self.judge(Some(&unit.name), |faults| {
            let result = reseed(lua).and_then(|()| crate::lua::recovering(lua, || unit.body.call::<Value>(())));
            let returns_false = matches!(result, Ok(Value::Boolean(false)));
            faults.extend(take_faults(lua, result.err()));
            // `return actual == expected` reads like a check, and some test frameworks take it as one.
            if returns_false {
                let error = Diagnostic::error(Code::TestFailed, "the test returns false").at(unit.origin.clone());
                faults.push(error.with_help("check values with test.equal or assert, which say what went wrong"));
            }
        })
    }

    /// Keeps a file that returns no technique from passing when it tests nothing else either. One that returns
    /// nothing has most likely lost its `return`, and fails. One that returns a value is a library, and is skipped.
    fn require_a_test(&self, value: &Value, own: &mut Verdict) {
        if self.session.uses_test_module.get() || !self.annotations.is_empty() {
            return;
        }
        if !value.is_nil() {
            own.skipped = Some(format!("it returns {}, and declares no test", describe(value)));
            return;
        }
        let error = Diagnostic::error(Code::BadTest, "this file returns nothing and declares no test")
            .at(SourceOrigin::in_file(self.file.clone(), 1, 1))
            .with_help("return its technique or program, or put its checks in test.case");
        own.diagnostics.push(error);
    }
}

/// The file, named as the VM names it. It has no text if it cannot be read, and loading it then says why.
fn source(path: &Path) -> Arc<SourceFile> {
    let owner = path.file_stem().unwrap_or_default().to_string_lossy();
    SourceFile::new(owner, path.to_string_lossy(), read_text(path))
}

fn read_text(path: &Path) -> Option<String> {
    // Opening a pipe would wait for its writer.
    if !path.is_file() {
        return None;
    }
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(Limits::default().source_bytes as u64).read_to_end(&mut bytes).ok()?;
    Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

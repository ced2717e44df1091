//! Runs one file: its top level, what it returns, and its unit tests.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use mlua::{Function, Lua};

use super::annotations::Annotations;
use super::golden::forget_plain_failure;
use super::module;
use super::returned::Returned;
use super::session::Session;
use super::{Runner, Status, Verdict};
use crate::lua::binding::{diagnose, take_faults, take_reports};
use crate::lua::{Limits, Vm, reseed, restart, take_printed};
use crate::source::{Code, Diagnostic, Diagnostics, SourceFile};

struct Case<'a> {
    lua: &'a Lua,
    session: &'a Session,
    name: &'a str,
    annotations: Annotations,
}

/// The verdicts that the runner's filters select. It must run within [`crate::lua::with_stack`].
pub(super) fn run(runner: &Runner, path: &Path, name: &str) -> Result<Vec<Verdict>, Diagnostic> {
    let vm = Vm::new(&runner.shared.scripts, path)?;
    let (lua, session) = (vm.lua(), Rc::new(Session::new(runner, path)));
    vm.register("@jess/test", module::exports(lua, &session).map_err(|error| diagnose(lua, &error))?);
    let mut case = Case { lua, session: &session, name, annotations: Annotations::find(&source(path)) };
    let is_selected = runner.selects(&Verdict::new(name, None));
    if is_selected {
        forget_plain_failure(path);
    }

    let (mut loaded, mut returned) = (false, Returned::default());
    let mut own = case.judge(None, |faults| {
        let value = vm.load(path).map_err(|error| faults.extend(take_faults(lua, Some(error))));
        loaded = value.is_ok();
        if let Some(value) = value.ok().filter(|_| is_selected) {
            returned.check(lua, &session, &value, faults);
        }
        faults.extend(take_reports(lua));
    });
    let mut units = session.close();
    units.retain(|unit| runner.selects(&Verdict::new(name, Some(&unit.name))));
    if !is_selected && units.is_empty() {
        return Ok(Vec::new());
    }
    // If the top level failed, its unit tests may lack what they need.
    let runnable = units.iter().filter(|_| loaded);
    let mut others: Vec<_> = runnable.map(|unit| case.run_unit(&unit.name, &unit.body)).collect();
    if is_selected && others.iter().chain([&own]).all(|verdict| verdict.skipped.is_none()) {
        own.diagnostics.extend(case.annotations.unmet());
    }
    others.extend(
        returned.undrawn.map(|reason| Verdict { skipped: Some(reason), ..Verdict::new(name, Some("picture")) }),
    );

    match others.first_mut() {
        // A file that only holds unit tests counts as no test of its own.
        Some(first) if !returned.is_technique && own.status() == Status::Passed => first.absorb(own),
        // What a unit test did wrong explains an annotation that it left unmet, so it comes first.
        Some(_) if !returned.is_technique => others.push(own),
        _ => others.insert(0, own),
    }
    Ok(others)
}

impl Case<'_> {
    /// Runs one test, and holds the faults that it finds against the annotations.
    fn judge(&mut self, unit: Option<&str>, test: impl FnOnce(&mut Diagnostics)) -> Verdict {
        let (started, mut faults) = (Instant::now(), Diagnostics::default());
        let mut verdict = Verdict::new(self.name, unit);
        restart(self.lua);
        self.session.restart(self.session.runner.selects(&verdict));
        test(&mut faults);
        verdict.skipped = self.session.skipped.take();
        // The error that ends a skipped test is no fault.
        let faults = faults.into_iter().filter(|fault| Some(&fault.message) != verdict.skipped.as_ref());
        verdict.diagnostics = self.annotations.unexpected(faults.collect());
        if self.session.skip_fails.take() {
            verdict
                .diagnostics
                .extend(verdict.skipped.take().map(|message| Diagnostic::error(Code::TestFailed, message)));
        }
        verdict.blessed = self.session.goldens.written.take();
        Verdict { printed: take_printed(self.lua), time: started.elapsed(), ..verdict }
    }

    /// A unit test gets the same random numbers whichever tests ran before it.
    fn run_unit(&mut self, name: &str, body: &Function) -> Verdict {
        let lua = self.lua;
        self.judge(Some(name), |faults| {
            let result = reseed(lua).and_then(|()| body.call::<()>(()));
            faults.extend(take_faults(lua, result.err()));
        })
    }
}

/// The file as the VM names it. If it cannot be read, loading it says why.
fn source(path: &Path) -> Arc<SourceFile> {
    let mut bytes = Vec::new();
    let read = |file: File| file.take(Limits::default().source_bytes as u64).read_to_end(&mut bytes).ok();
    let text = Some(path).filter(|path| path.is_file()).and_then(|path| File::open(path).ok()).and_then(read);
    let text = text.map(|_| encoding_rs::UTF_8.decode(&bytes).0.into_owned());
    SourceFile::new(path.file_stem().unwrap_or_default().to_string_lossy(), path.to_string_lossy(), text)
}

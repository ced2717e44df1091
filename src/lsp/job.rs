//! Runs one entry file on a snapshot of the open documents: as a technique, an extension or a file of tests.

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::documents::{Documents, extension};
use super::settings::Settings;
use super::text::Text;
use crate::corpus::check_without_gpu;
use crate::lua::observer::{Notes, Observer};
use crate::lua::{Request, Run, Scripts};
use crate::plan::Capabilities;
use crate::source::{Code, Diagnostic, Diagnostics};
use crate::technique::CompileOptions;

/// As much as the main thread of `jess check` has on any system.
const STACK_BYTES: usize = 16 << 20;

#[derive(Clone)]
pub(super) struct Job {
    pub settings: Arc<Settings>,
    pub documents: Documents,
    cancelled: Arc<AtomicBool>,
}

/// What came of running an entry file.
pub(super) struct Ran {
    pub faults: Diagnostics,
    pub notes: Notes,
}

impl Ran {
    pub fn has(&self, code: Code) -> bool {
        self.faults.iter().any(|fault| fault.code == code && fault.is_error())
    }
}

impl Job {
    pub fn new(settings: &Arc<Settings>, documents: &Documents) -> Self {
        Self { settings: settings.clone(), documents: documents.clone(), cancelled: Arc::default() }
    }

    /// Does work on a thread of its own, and hands on its result. There is none if the work has panicked.
    pub fn spawn<T>(
        &self,
        work: impl FnOnce(&Self) -> T + Send + 'static,
        done: impl FnOnce(Option<T>) + Send + 'static,
    ) {
        let job = self.clone();
        let thread = std::thread::Builder::new().name("jess job".into()).stack_size(STACK_BYTES);
        let spawned = thread.spawn(move || done(catch_unwind(AssertUnwindSafe(|| work(&job))).ok()));
        spawned.expect("the system refused a thread for the language server");
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// What runs scripts on the unsaved texts, and notes the values in the module `watched`.
    pub fn scripts(&self, watched: Option<&Path>) -> (Scripts, Arc<Observer>) {
        let observer = Arc::new(Observer::new(self.cancelled.clone(), watched.map(Path::to_owned)));
        let mut scripts = self.settings.scripts.clone();
        scripts.observer = Some(observer.clone());
        for document in self.documents.all().filter_map(|document| self.documents.with_key(&document.key)) {
            scripts.unsaved.insert(document.key.clone(), document.text.content.clone());
        }
        (scripts, observer)
    }

    /// The text of a file, from its document or else from the disk.
    pub fn text(&self, key: &Path) -> Option<Text> {
        if let Some(document) = self.documents.with_key(key) {
            return Some(document.text.clone());
        }
        // Opening a pipe would wait for its writer.
        let file = key.is_file().then(|| std::fs::File::open(key).ok())??;
        let mut bytes = Vec::new();
        file.take(self.settings.scripts.limits.source_bytes as u64).read_to_end(&mut bytes).ok()?;
        Some(Text::new(&encoding_rs::UTF_8.decode(&bytes).0))
    }

    /// Runs the file with this key in the way that its author would.
    pub fn run(&self, key: &Path, watched: Option<&Path>) -> Ran {
        let document = self.documents.with_key(key);
        let path = document.map_or(key, |document| &document.path);
        let text = self.text(key).map(|text| text.content).unwrap_or_default();
        let is_case = document.map_or_else(|| extension(key) == "jsl", |document| document.is_case());
        if is_case && (text.contains("--~") || text.contains("@jess/test")) {
            return self.run_tests(path, &text, watched);
        }
        let alone = self.run_technique(Request::new(path), watched);
        if alone.notes.wants_tests {
            return self.run_tests(path, if is_case { &text } else { "" }, watched);
        }
        let needs_base = alone.notes.looks_for_others || alone.notes.intercepts && alone.has(Code::NoOutput);
        if needs_base && alone.faults.has_errors() && !alone.has(Code::TimeLimit) && !text.contains(":include(") {
            return self.run_extension(path, watched).unwrap_or(alone);
        }
        alone
    }

    fn run_technique(&self, request: Request, watched: Option<&Path>) -> Ran {
        let (scripts, observer) = self.scripts(watched);
        let run = scripts.run(&Request { allow_read: self.settings.allow_read.clone(), ..request });
        let faults = compile(run, &observer);
        Ran { faults, notes: std::mem::take(&mut observer.notes()) }
    }

    fn run_tests(&self, path: &Path, text: &str, watched: Option<&Path>) -> Ran {
        let (scripts, observer) = self.scripts(watched);
        let faults = check_without_gpu(scripts, path, text, &self.settings.allow_read, &|run| compile(run, &observer));
        Ran { faults, notes: std::mem::take(&mut observer.notes()) }
    }

    /// Runs a file after the base that suits it best. If its names clash with all of theirs, it is no extension.
    fn run_extension(&self, path: &Path, watched: Option<&Path>) -> Option<Ran> {
        let mut failures = Vec::new();
        for base in &self.settings.bases {
            let ran =
                self.run_technique(Request { extensions: vec![PathBuf::from(path)], ..Request::new(base) }, watched);
            if !ran.faults.has_errors() || self.is_cancelled() {
                return Some(ran);
            }
            failures.push(ran);
        }
        failures.into_iter().filter(|ran| !ran.has(Code::DuplicateName)).min_by_key(|ran| ran.has(Code::UnknownName))
    }
}

/// All the faults of a run, with those of compiling its technique for any device.
fn compile(run: Run, observer: &Observer) -> Diagnostics {
    let mut faults = run.diagnostics;
    let Some(technique) = run.technique.filter(|_| !observer.is_cancelled()) else { return faults };
    match technique.compile(&Capabilities::default(), &CompileOptions::default()) {
        Ok(compiled) => {
            faults.extend(compiled.warnings);
            // Decoding an image or a model at each key would be too slow, so it is only looked for.
            let images = compiled.plan.images.iter().map(|image| (&image.path, &image.origin));
            for (path, origin) in images.chain(compiled.plan.models.iter().map(|model| (&model.path, &model.origin))) {
                let found = run.scope.check(path).and_then(|()| find_file(path, observer));
                faults.extend(found.err().map(|error| error.at(origin.clone())));
            }
        }
        Err(errors) => faults.extend(errors),
    }
    faults
}

fn find_file(path: &Path, observer: &Observer) -> Result<(), Diagnostic> {
    observer.notes().depend_on(path);
    let cause = match path.metadata() {
        Ok(found) if found.is_file() => return Ok(()),
        Ok(_) => "not a file",
        Err(_) => "no such file",
    };
    Err(Diagnostic::error(Code::CannotRead, format!("cannot read {}: {cause}", path.display())))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The corpus of the language has every construct that the rewrite knows, with the errors that each can give.
    #[test]
    fn noting_a_modules_values_changes_none_of_its_faults() {
        let (scripts, allow_read, bases, is_beside_luau_lsp, has_builtin_uris) = Default::default();
        let settings = Arc::new(Settings { scripts, allow_read, bases, is_beside_luau_lsp, has_builtin_uris });
        let job = Job::new(&settings, &Documents::default());
        let folder = crate::source::scope::resolve(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lua/language"));
        let mut values = 0;
        for path in walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path()) {
            if extension(&path) == "jsl" {
                let (plain, watched) = (job.run(&path, None), job.run(&path, Some(&path)));
                assert_eq!(plain.faults.to_string(), watched.faults.to_string(), "{}", path.display());
                values += watched.notes.values.iter().flatten().count();
            }
        }
        assert!(values > 1000, "{values}");
    }
}

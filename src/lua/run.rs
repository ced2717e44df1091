//! Runs a script, and builds the technique that it returns.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use mlua::{Lua, Result, Value};

use super::binding::{Read, describe};
use super::question::Question;
use super::render::{Build, SceneQuestions, TechniqueDefinition, include};
use super::request::Request;
use super::require::{Modules, Scripts, stem};
use super::runtime::{Printed, QuickPlan, raise, state, take_faults, take_printed, take_reports, without_caller};
use super::shader;
use super::standby::with_blank_vm;
use super::vm::{BlankVm, Vm};
use crate::source::{Code, Diagnostic, Diagnostics, ReadScope, find_by_tail};
use crate::technique::Technique;

/// What an entry file returned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Returned {
    /// A technique.
    Technique,
    /// A lone program, which has been wrapped in a technique of one pass.
    Program,
    /// Anything else: the file is a library, or holds unit tests.
    Other,
    /// Nothing, because it failed.
    #[default]
    Failed,
}

/// All that came of running a script.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Run {
    /// The technique, unless there was an error or the file returned something else.
    pub technique: Option<Technique>,
    /// What the entry file returned.
    pub returned: Returned,
    /// What the technique asked, each once and in order, with what it asked of the scene last.
    pub questions: Vec<Question>,
    /// Its errors and warnings.
    pub diagnostics: Diagnostics,
    /// The absolute paths of the scripts and configuration files that were read, or looked for and not found.
    pub paths: BTreeSet<PathBuf>,
    /// The lines that it printed.
    pub printed: Vec<String>,
    /// Where the files that its technique names may lie.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "only the loader reads it"))]
    pub(crate) scope: ReadScope,
    /// The entry file and what it returned, in words.
    summary: String,
}

impl Run {
    /// The error for a caller who needs a technique, when the file returned [`Returned::Other`].
    pub fn not_a_technique(&self) -> Diagnostic {
        Diagnostic::error(Code::WrongReturn, format!("{}: expected a technique or a program", self.summary))
            .with_help("end the file with return render.technique(...) or return shader.program(...)")
    }
}

impl Scripts {
    /// Runs the entry file in a fresh VM, and builds what it returns. It blocks until that ends or reaches a limit.
    #[doc(hidden)]
    pub fn run(&self, request: &Request) -> Run {
        let (scripts, request) = (self.clone(), request.clone());
        with_blank_vm(move |blank| scripts.run_until_settled(blank, &request))
    }

    /// Runs the script as often as its quick regions call for. Gives the last VM too, so that closing it can wait.
    fn run_until_settled(&self, mut blank: BlankVm, request: &Request) -> (Run, Option<Vm>) {
        let (mut plan, mut earlier) = (QuickPlan::default(), None);
        loop {
            let vm = match blank.start(self, &request.entry, &request.allow_read) {
                Ok(vm) => vm,
                Err(error) => return (Run { diagnostics: error.into(), ..Run::default() }, None),
            };
            plan.apply(vm.lua());
            let run = run_in(&vm, request);
            let failure = run.diagnostics.iter().rfind(|fault| fault.is_error());
            let code = failure.map(|failure| failure.code);
            // With its markers, a script may run out of time before it gets to the error that it had without them.
            if code == Some(Code::TimeLimit) {
                return (earlier.unwrap_or(run), Some(vm));
            }
            let is_stopped = code == Some(Code::Superseded);
            let origin = failure.filter(|_| !is_stopped).and_then(|failure| failure.origin.as_ref());
            if !plan.revise(vm.lua(), origin) {
                return (run, Some(vm));
            }
            earlier = earlier.or(Some(run).filter(|_| !is_stopped));
            blank = BlankVm::open();
        }
    }
}

fn run_in(vm: &Vm, request: &Request) -> Run {
    let lua = vm.lua();
    state::<SceneQuestions>(lua).fix(request.scene);
    let run = match vm.load(&request.entry) {
        Ok(value) => evaluate(lua, &value, request),
        Err(error) => Run { diagnostics: take_faults(lua, Some(error)), ..Run::default() },
    };
    Run { paths: vm.paths(), printed: take_printed(lua), ..run }
}

/// Builds a technique or a lone program that a VM holds. The result has the faults that the VM has recorded. The
/// VM keeps the paths that it looked at and the lines that were printed.
pub(crate) fn evaluate(lua: &Lua, value: &Value, request: &Request) -> Run {
    let declare = || without_caller(lua, || build_value(lua, value, request));
    let (mut run, of_scene) = state::<SceneQuestions>(lua).answering(request.scene, declare);
    run.questions.extend(of_scene);
    Run { scope: state::<Modules>(lua).files.scope.borrow().clone(), ..run }
}

fn build_value(lua: &Lua, value: &Value, request: &Request) -> Run {
    let summary = format!("{} returns {}", request.entry.display(), describe(value));
    let (definition, name) = (TechniqueDefinition::read(value), stem(&request.entry));
    let (returned, start) = match (&definition, shader::program(value)) {
        (Some(definition), _) => (
            Returned::Technique,
            Technique::with_output(&definition.name, request.output).at(definition.origin.clone()),
        ),
        (_, Some(program)) => {
            (Returned::Program, Technique::from_program(&name, program, request.output, shader::program_origin(value)))
        }
        _ => return Run { returned: Returned::Other, diagnostics: take_reports(lua), summary, ..Run::default() },
    };
    let extensions = request.extensions.iter().map(|path| load_extension(lua, path));
    let definitions = match definition.map(Ok).into_iter().chain(extensions).collect::<Result<Vec<_>>>() {
        Ok(definitions) => definitions,
        Err(error) => return Run { returned, diagnostics: take_faults(lua, Some(error)), summary, ..Run::default() },
    };

    let mut diagnostics = take_reports(lua);
    let (build, faults) = declare_technique(lua, &start, &definitions, request);
    diagnostics.extend(faults);
    if let Some(observer) = state::<Modules>(lua).files.scripts.observer.as_ref().filter(|it| it.watched.is_some()) {
        let options = build.questions.borrow().iter().filter_map(Question::option).cloned().collect();
        observer.notes().add_technique(&build.technique.borrow(), options);
    }
    let technique = (!diagnostics.has_errors()).then(|| build.technique.borrow().clone());
    Run { technique, returned, questions: build.questions.take(), diagnostics, summary, ..Run::default() }
}

fn load_extension(lua: &Lua, path: &Path) -> Result<TechniqueDefinition> {
    let value = state::<Modules>(lua).load_entry(lua, path)?;
    TechniqueDefinition::read(&value).ok_or_else(|| {
        raise(Diagnostic::error(
            Code::WrongReturn,
            format!("{} returns {}, but an extension is a technique", path.display(), describe(&value)),
        ))
    })
}

/// Declares the technique, twice if need be.
///
/// The setting `radius=2` is for the option `bloom/radius`, unless another option is named just `radius`. That other
/// option may be declared later, when `bloom/radius` has taken the setting already. The technique is then declared
/// again, with the names of all options known from the start.
fn declare_technique(
    lua: &Lua,
    start: &Technique,
    definitions: &[TechniqueDefinition],
    request: &Request,
) -> (Rc<Build>, Diagnostics) {
    let attempt = |option_names: &[String]| {
        let build = Build::new(start.clone(), request, option_names.to_vec());
        let include_all = || definitions.iter().try_for_each(|definition| include(lua, &build, definition));
        let declare = || shader::apart(lua, include_all);
        let diagnostics = without_caller(lua, || take_faults(lua, declare().err()));
        (build, diagnostics)
    };
    let printed = state::<Printed>(lua);
    let printed_before = printed.count();
    let (mut build, mut diagnostics) = attempt(&[]);
    let mut names = option_names(&build);
    if reserve_whole_names(&build, &names) {
        printed.truncate(printed_before);
        (build, diagnostics) = attempt(&names);
        names = option_names(&build);
    }
    let questions = build.questions.borrow();
    for (tail, _) in &request.settings {
        if questions.iter().filter_map(Question::option).filter(|option| option.is_named(tail)).count() > 1 {
            diagnostics.extend(
                find_by_tail("option", tail, &names).err().map(|message| Diagnostic::error(Code::UnknownName, message)),
            );
        }
    }
    (build.clone(), diagnostics)
}

fn option_names(build: &Build) -> Vec<String> {
    let questions = build.questions.borrow();
    let mut names: Vec<_> = questions.iter().filter_map(Question::option).map(|option| option.name.clone()).collect();
    names.sort_unstable();
    names
}

/// Tells each option the names of the others. Gives whether any had taken a setting that was meant for another.
fn reserve_whole_names(build: &Build, names: &[String]) -> bool {
    let mut changed = false;
    for question in build.questions.borrow_mut().iter_mut() {
        if let Question::Option(option) = question {
            let before = option.answer(&build.request);
            option.yield_tails_to(names);
            changed |= option.answer(&build.request) != before;
        }
    }
    changed
}

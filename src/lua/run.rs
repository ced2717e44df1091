//! Runs a script, and builds the technique that it returns.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use mlua::{Lua, Result, Value};

use super::binding::{Read, describe, raise, take_faults, take_reports};
use super::render::{Build, Definition};
use super::require::modules::{Modules, stem};
use super::runtime::sandbox::Printed;
use super::runtime::sites::without_caller;
use super::vm::state;
use super::{Question, Request, Scripts, Vm, shader, take_printed, with_stack};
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
    /// What the technique asked, in order, each once.
    pub questions: Vec<Question>,
    /// Its errors and warnings.
    pub diagnostics: Diagnostics,
    /// The absolute paths of the scripts and `.luaurc` files that were read, or looked for and not found.
    pub paths: BTreeSet<PathBuf>,
    /// The lines that it printed.
    pub printed: Vec<String>,
    /// Where the files that its technique names may lie.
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
    pub fn run(&self, request: &Request) -> Run {
        with_stack(|| {
            let vm = match Vm::new(self, &request.entry) {
                Ok(vm) => vm,
                Err(error) => return Run { diagnostics: error.into(), ..Run::default() },
            };
            let lua = vm.lua();
            let run = match vm.load(&request.entry) {
                Ok(value) => evaluate(lua, &value, request),
                Err(error) => Run { diagnostics: take_faults(lua, Some(error)), ..Run::default() },
            };
            Run { paths: vm.paths(), printed: take_printed(lua), ..run }
        })
    }
}

/// Builds a technique or a lone program within a VM. The run takes the VM's reports, but not its paths or prints.
pub(crate) fn evaluate(lua: &Lua, value: &Value, request: &Request) -> Run {
    without_caller(lua, || build_value(lua, value, request))
}

fn build_value(lua: &Lua, value: &Value, request: &Request) -> Run {
    let summary = format!("{} returns {}", request.entry.display(), describe(value));
    let (definition, name) = (Definition::read(value), stem(&request.entry));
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
    let (build, faults) = settle(lua, &start, &definitions, request);
    diagnostics.extend(faults);
    let technique = (!diagnostics.has_errors()).then(|| build.technique.borrow().clone());
    Run { technique, returned, questions: build.questions.take(), diagnostics, summary, ..Run::default() }
}

fn load_extension(lua: &Lua, path: &Path) -> Result<Definition> {
    let value = state::<Modules>(lua).load_entry(lua, path)?;
    Definition::read(&value).ok_or_else(|| {
        raise(Diagnostic::error(
            Code::WrongReturn,
            format!("{} returns {}, but an extension is a technique", path.display(), describe(&value)),
        ))
    })
}

/// Declares the technique. An option answers to a tail of its name, unless that is another's whole name, which may
/// not be known when it is asked. Where that made an answer wrong, the technique is declared once more.
fn settle(lua: &Lua, start: &Technique, definitions: &[Definition], request: &Request) -> (Rc<Build>, Diagnostics) {
    let attempt = |option_names: &[String]| {
        let build = Build::new(start.clone(), request, option_names.to_vec());
        let declare = || definitions.iter().try_for_each(|definition| build.include(lua, definition));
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

/// Whether any option had taken a setting that is another's.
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

//! The Luau front end: the rewrite, origins, modules, the sandbox and `@jess/render`.

mod arguments;
mod declarations;
mod differential;
mod errors;
mod fuzz;
mod guards;
mod limits;
mod lists;
mod modules;
mod new;
mod questions;
mod quick;
mod render;
mod rewrite;
mod scope;

use jess::lua::{Limits, Request, Run, Scripts};
use jess::source::Diagnostic;

/// Stands just before the character at which a test expects a fault.
const HERE: char = '‸';

/// Scripts held in memory, without their `HERE`.
fn scripts(limits: Limits, files: &[(&str, &str)]) -> Scripts {
    let mut scripts = Scripts::new(limits);
    files.iter().for_each(|(name, text)| scripts.insert(name, text.replace(HERE, "")));
    scripts
}

/// Runs the first of the files.
fn run_files(files: &[(&str, &str)]) -> Run {
    scripts(Limits::default(), files).run(&Request::new(files[0].0))
}

fn run(text: &str) -> Run {
    run_files(&[("main.jsl", text)])
}

/// What a run with no faults printed.
#[track_caller]
fn printed(run: Run) -> Vec<String> {
    assert!(run.diagnostics.is_empty(), "{}", run.diagnostics);
    run.printed
}

#[track_caller]
fn only_error(run: &Run) -> Diagnostic {
    assert!(
        run.diagnostics.len() == 1 && run.diagnostics.has_errors(),
        "expected one error, got:\n{}",
        run.diagnostics
    );
    assert!(run.technique.is_none());
    run.diagnostics[0].clone()
}

/// The line and column of a text's `HERE`.
#[track_caller]
fn here(text: &str) -> (u32, u32) {
    let before = text.split_once(HERE).expect("the text marks a place").0;
    (before.matches('\n').count() as u32 + 1, before.rsplit('\n').next().unwrap().chars().count() as u32 + 1)
}

/// Asserts that the script has one error, at its `HERE`, that contains `message`.
#[track_caller]
fn fails(text: &str, message: &str) -> Diagnostic {
    let error = only_error(&run(text));
    let place = error.origin.as_ref().map(|origin| (origin.line, origin.column));
    assert!(place == Some(here(text)) && error.message.contains(message), "{text}\ngave: {error}\nnot: {message}");
    error
}

/// A technique whose function is `body`, from line 2. `white` is a fragment function.
fn technique_text(body: &str) -> String {
    let prelude = "local shader, white = jess.shader, function() return jess.shader.vec4(1) end";
    format!("{prelude} return jess.render.technique('test', function(graph)\n{body}\nend)")
}

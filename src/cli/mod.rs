//! The `jess` command: arguments and printing.

mod build;
mod check;
mod completions;
mod frames;
mod graph;
mod lsp;
mod new;
mod outputs;
mod print;
mod probe;
mod profile;
mod progress;
mod render;
mod search;
mod settle;
mod shared;
mod stats;
mod test;
mod view;
mod watch;
mod wgsl;

use std::process::ExitCode;

use clap::Parser;

use crate::source::{Diagnostic, Diagnostics};

/// Runs render techniques written in Luau.
///
/// FILE is a technique, a lone shader module, a built-in such as @jess/techniques/standard, or a
/// file from `jess build`. The exit status is 1 when the input is wrong, and 2 for bad usage.
#[derive(Parser)]
#[command(name = "jess", version, max_term_width = 110)]
enum Command {
    /// Open a window that reloads on save, with panels to tune, inspect and probe
    View(view::Arguments),
    /// Render without a window, to PNG, EXR, GIF, MP4 or WebM
    Render(render::Arguments),
    /// Build and validate, with no GPU
    Check(check::Arguments),
    /// Print the compiled render graph
    Graph(graph::Arguments),
    /// Print the WGSL of each pass
    Wgsl(wgsl::Arguments),
    /// Run the tests in .jsl files
    Test(test::Arguments),
    /// Explain a pixel, or find where a NaN is made
    Probe(probe::Arguments),
    /// Measure CPU and GPU time for each pass, and memory
    Profile(profile::Arguments),
    /// Compile a technique and its scene into one file, or a web page, that runs with no Luau
    Build(build::Arguments),
    /// Start a project: a technique, a test, and types for the editor
    New(new::Arguments),
    /// Serve errors, shader types and completion to an editor, on stdin and stdout
    Lsp(lsp::Arguments),
    /// Print a completion script for a shell
    Completions(completions::Arguments),
}

/// Runs the command line that the process was given.
pub fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::View(arguments) => view::run(arguments),
        Command::Render(arguments) => render::run(arguments),
        Command::Check(arguments) => check::run(arguments),
        Command::Graph(arguments) => graph::run(arguments),
        Command::Wgsl(arguments) => wgsl::run(arguments),
        Command::Test(arguments) => test::run(arguments),
        Command::Probe(arguments) => probe::run(arguments),
        Command::Profile(arguments) => profile::run(arguments),
        Command::Build(arguments) => build::run(arguments),
        Command::New(arguments) => new::run(arguments),
        Command::Lsp(arguments) => lsp::run(arguments),
        Command::Completions(arguments) => completions::run(arguments),
    };
    if let Err(Failure::Unreported(diagnostics)) = &outcome {
        print::diagnostics(diagnostics);
    }
    if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

type Outcome = Result<(), Failure>;

/// Why a command ends with status 1.
enum Failure {
    /// These have yet to be printed.
    Unreported(Diagnostics),
    /// The command has already printed the reason.
    Reported,
}

impl From<Diagnostics> for Failure {
    fn from(diagnostics: Diagnostics) -> Self {
        Self::Unreported(diagnostics)
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Unreported(diagnostic.into())
    }
}

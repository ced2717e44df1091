//! `jess completions`: prints a shell's completion script.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Command, Outcome, print};

#[derive(Args)]
pub struct Arguments {
    /// The shell
    shell: Shell,
}

pub fn run(arguments: Arguments) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Command::command(), "jess", &mut script);
    print::line(String::from_utf8_lossy(&script).trim_end())
}

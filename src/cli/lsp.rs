//! `jess lsp`: the language server.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::Outcome;
use super::shared::ReadFlags;
use crate::lsp::{Settings, serve};

#[derive(Args)]
pub struct Arguments {
    /// Leave out what luau-lsp gives too, such as syntax errors
    #[arg(long)]
    beside_luau_lsp: bool,
    /// Check extensions after this technique; it can be repeated
    #[arg(long = "base", value_name = "FILE", value_hint = ValueHint::FilePath)]
    #[arg(default_values = ["@jess/techniques/standard", "@jess/techniques/pbr"])]
    bases: Vec<PathBuf>,
    /// Name built-in modules by jess: URIs, for an editor that asks the server for their text
    #[arg(long)]
    builtin_uris: bool,
    /// Some editors add this by themselves. There is no other transport.
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    reads: ReadFlags,
}

pub fn run(arguments: Arguments) -> Outcome {
    Ok(serve(Settings {
        scripts: arguments.reads.scripts(),
        allow_read: arguments.reads.allow_read,
        bases: arguments.bases,
        is_beside_luau_lsp: arguments.beside_luau_lsp,
        has_builtin_uris: arguments.builtin_uris,
    })?)
}

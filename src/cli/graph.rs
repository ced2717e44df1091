//! `jess graph`: prints the compiled render graph.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::shared::{self, SceneFlags, TechniqueFlags};
use super::{Outcome, print};
use crate::inspect::describe;
use crate::source::{Code, Diagnostic};

#[derive(Args)]
pub struct Arguments {
    /// The technique
    file: PathBuf,
    /// The form to print
    #[arg(long, default_value = "text")]
    format: Format,
    /// Print what really runs, after fusion, instead of what was declared
    #[arg(long)]
    optimized: bool,
    #[command(flatten)]
    technique: TechniqueFlags,
    #[command(flatten)]
    scene: SceneFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Passes, resources and alias groups
    Text,
    /// Also versions, dependencies, transitions, allocations and origins
    Json,
    /// For Graphviz
    Dot,
}

pub fn run(arguments: Arguments) -> Outcome {
    let recipe = arguments.technique.headless_recipe(&arguments.file)?;
    let loaded = shared::load(&recipe, &arguments.scene)?;
    let compiled = loaded.compiled().ok_or_else(|| {
        let message = format!("{} is a built file, which keeps no graph", arguments.file.display());
        Diagnostic::error(Code::NeedsScript, message).with_help("name the script that it was built from")
    })?;
    let graph = if arguments.optimized { &compiled.optimized } else { &compiled.graph };
    let text = match arguments.format {
        Format::Text => graph.to_string(),
        Format::Json => describe(graph, loaded.plan(), recipe.size),
        Format::Dot => graph.dot(recipe.size),
    };
    print::line(text.trim_end())
}

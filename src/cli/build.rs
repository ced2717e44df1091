use std::path::PathBuf;

use clap::Args;

use super::Outcome;
use super::shared::{self, TechniqueFlags};
use crate::inspect::write_atomically;
use crate::load::built::encode_with_settings;
use crate::source::{Code, Diagnostic};

#[derive(Args)]
pub struct Arguments {
    /// The technique. Its options are fixed as they are set here; its parameters stay free
    file: PathBuf,
    /// The file to write, by convention NAME.jess
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    technique: TechniqueFlags,
}

pub fn run(Arguments { file, output, technique }: Arguments) -> Outcome {
    if output.extension().is_some_and(|extension| extension == "jsl" || extension == "luau") {
        let message = format!("cannot write {}: that is the name of a script", output.display());
        return Err(Diagnostic::error(Code::Usage, message).with_help("end the name in .jess").into());
    }
    let recipe = technique.recipe(file);
    let bytes = encode_with_settings(&shared::load(&recipe)?, &recipe.settings)?;
    Ok(write_atomically(&output, &bytes)?)
}

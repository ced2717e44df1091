use std::collections::HashSet;
use std::path::PathBuf;

use clap::Args;

use super::outputs::OutputGuard;
use super::progress::Activity;
use super::shared::TechniqueFlags;
use super::{Outcome, print};
use crate::inspect::write_atomically;
use crate::load::Loader;
use crate::load::build::Build;
use crate::plan::Capabilities;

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
    let mut outputs = OutputGuard::default();
    outputs.claim("--output", &output)?;
    let (recipe, mut loader) = (technique.recipe(file)?, Loader::new(Capabilities::default()));
    let activity = Activity::start("compiling the technique");
    let build = Build::new(&mut loader, &recipe);
    drop(activity);
    loader.take_printed().iter().for_each(print::note);
    let build = build?;
    print::diagnostics(&build.warnings());
    outputs.protect(loader.paths().into_iter().chain(recipe.preset.as_deref()))?;
    outputs.protect(build.plans.iter().flat_map(|loaded| &loaded.plan().images).map(|image| image.path.as_path()))?;
    let models = build.plans.iter().flat_map(|loaded| &*loaded.models);
    outputs.protect(models.flat_map(|model| &model.paths).map(PathBuf::as_path))?;
    let (bytes, skipped) = build.encode(&recipe)?;
    print::diagnostics(&skipped);
    write_atomically(&output, &bytes)?;
    contents(&build).iter().for_each(print::note);
    Ok(())
}

/// A line for each image and each resource's data that the file holds, so that its author sees what they ship.
fn contents(build: &Build) -> Vec<String> {
    let mut lines = Vec::new();
    for loaded in &build.plans {
        for (source, image) in loaded.plan().images.iter().zip(loaded.images()) {
            let [width, height] = image.size;
            // An image that came from another built file has no path.
            let from = if source.path.as_os_str().is_empty() {
                String::new()
            } else {
                format!(" from {}", source.path.display())
            };
            lines.push(format!("embeds image \"{}\"{from}: {width}x{height} {}", source.name, image.format));
        }
        for (source, model) in loaded.plan().models.iter().zip(&*loaded.models) {
            let files: Vec<_> =
                model.paths.iter().filter(|path| path.is_file()).map(|path| path.to_string_lossy()).collect();
            let from = if files.is_empty() { String::new() } else { format!(" from {}", files.join(", ")) };
            let bytes: usize = model.pack.values().map(|file| file.len()).sum();
            lines.push(format!("embeds model \"{}\"{from}: {bytes} bytes", source.name));
        }
        for resource in &loaded.plan().resources {
            let noun = if resource.kind.target().is_some() { "target" } else { "buffer" };
            if let length @ 1.. = resource.kind.data().len() {
                lines.push(format!("embeds the data of {noun} \"{}\": {length} bytes", resource.name));
            }
        }
    }
    let mut seen = HashSet::new();
    lines.retain(|line| seen.insert(line.clone()));
    if build.plans.len() > 1 {
        lines.push(format!("holds {} plans, one for each set of answers to the script's questions", build.plans.len()));
    }
    lines
}

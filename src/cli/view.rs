//! `jess view`: opens the window, and prints what happens in it.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use serde_json::json;

use super::shared::{self, SceneFlags, TechniqueFlags};
use super::{Outcome, print};
use crate::lua::builtin_modules;
use crate::source::{Diagnostic, Diagnostics, diagnostic_json};
use crate::viewer::{self, Event, Options};

#[derive(Args)]
pub struct Arguments {
    /// A technique, a shader module or a built file
    #[arg(default_value = "@jess/techniques/pbr", value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// Start with the panels hidden; errors still show over the picture
    #[arg(long)]
    no_ui: bool,
    /// Print a JSON object on a line for each load and failure
    #[arg(long)]
    events: bool,
    /// Keep the alpha channel in PNG screenshots, which are otherwise opaque as the window is
    #[arg(long)]
    alpha: bool,
    /// Neither restore nor keep the technique's settings, camera and panels
    #[arg(long)]
    fresh: bool,
    #[command(flatten)]
    technique: TechniqueFlags,
    #[command(flatten)]
    scene: SceneFlags,
}

pub fn run(arguments: Arguments) -> Outcome {
    let Arguments { file, no_ui, events, alpha, fresh, technique, scene } = arguments;
    let recipe = technique.recipe(&file)?;
    let staging = scene.staging(&recipe)?;
    // The window opens on a broken file, since a save may mend it. A name that matches no file is more likely a
    // slip on the command line, so it is loaded here, to end the command with the loader's message.
    if !recipe.extensions.iter().chain([&file]).all(|path| exists(path)) {
        shared::load(&recipe, &scene)?;
    }
    if staging.path.as_ref().is_some_and(|path| !path.exists()) {
        staging.open(None, &mut Vec::new())?;
    }
    let state_folder = viewer::user_state_folder().filter(|_| !fresh);
    let options =
        Options { recipe, staging, size: technique.size, panels: !no_ui, screenshot_alpha: alpha, state_folder };
    let mut standing = Diagnostics::default();
    Ok(viewer::run(options, |event| report(event, events, &mut standing))?)
}

/// Whether a path names a file, or a built-in module such as `@jess/techniques/pbr`.
fn exists(path: &Path) -> bool {
    let stems = || builtin_modules().map(|(module, _)| Path::new(&module).with_extension(""));
    let is_builtin = |name: &Path| stems().any(|stem| stem == name || stem == name.join("init"));
    path.is_file() || path.strip_prefix("@jess").is_ok_and(is_builtin)
}

/// Prints one event. `standing` holds the warnings of the last load, so that a warning is printed only when it is new.
fn report(event: Event, as_json: bool, standing: &mut Diagnostics) {
    let object = match event {
        Event::Loaded { revision, elapsed, pipelines_built, warnings } => {
            let ms = (elapsed.as_secs_f64() * 1e4).round() / 10.0;
            let is_new = |warning: &&Diagnostic| standing.iter().all(|known| known.to_string() != warning.to_string());
            print::diagnostics(&warnings.iter().filter(is_new).cloned().collect::<Vec<_>>());
            *standing = warnings;
            if !as_json {
                let pipelines = print::count(pipelines_built as usize, "new pipeline");
                print::note(format_args!("loaded revision {revision} in {ms:.0} ms, with {pipelines}"));
            }
            json!({ "event": "loaded", "revision": revision, "ms": ms, "pipelinesBuilt": pipelines_built })
        }
        Event::Failed(errors) => {
            print::diagnostics(&errors);
            json!({ "event": "failed", "diagnostics": errors.iter().map(diagnostic_json).collect::<Vec<_>>() })
        }
        Event::Note(line) => return print::note(line),
    };
    if as_json {
        // If the events cannot be written, the window stays open all the same.
        print::line(object).ok();
    }
}

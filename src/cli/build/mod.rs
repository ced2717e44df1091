//! `jess build`: writes a technique and its scene as one file, or as a folder for the web.

mod contents;
mod player;
mod site;

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use self::player::Player;
use self::site::Site;
use super::outputs::OutputGuard;
use super::progress::Activity;
use super::shared::{SceneFlags, TechniqueFlags};
use super::{Outcome, print};
use crate::inspect::write_atomically;
use crate::load::build::Build;
use crate::load::{Loader, Recipe};
use crate::plan::file::BuiltScene;
use crate::plan::{Capabilities, SceneFeatures};
use crate::scene::{Model, ModelLoader};
use crate::source::Diagnostics;

#[derive(Args)]
pub struct Arguments {
    /// The technique. Its options are fixed as they are set here; its parameters stay free
    file: PathBuf,
    /// The file to write, by convention NAME.jess
    #[arg(short, long, value_name = "OUT", required_unless_present = "web")]
    output: Option<PathBuf>,
    /// Write a folder for any static web host: the player, with the built file as technique.jess
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    web: Option<PathBuf>,
    /// The built web player [default: $JESS_PLAYER, or else the folder `player` beside jess]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, requires = "web")]
    player: Option<PathBuf>,
    #[command(flatten)]
    technique: TechniqueFlags,
    #[command(flatten)]
    scene: SceneFlags,
}

pub fn run(Arguments { file, output, web, player, technique, scene }: Arguments) -> Outcome {
    let mut outputs = OutputGuard::default();
    if let Some(path) = &output {
        outputs.claim("--output", path)?;
    }
    let site = web.map(|folder| Site::plan(folder, Player::find(player)?, &mut outputs)).transpose()?;
    let (recipe, mut loader) = (technique.recipe(file)?, Loader::new(Capabilities::default()));
    let mut scene_paths = Vec::new();
    let (model, scene) = pack_scene(&scene, &recipe, &mut loader, &mut scene_paths)?.unzip();

    let activity = Activity::start("compiling the technique");
    let expected = model.as_ref().map_or(SceneFeatures::NONE, |model| model.scene_to_draw().features());
    let mut build = |most| Build::new(&mut loader, &recipe, expected, most);
    let for_file = output.as_ref().map(|_| build(SceneFeatures::ALL)).transpose();
    // The page plays animations but opens no other model, and plans for any model can be most of the download.
    let can_move = model.as_ref().is_none_or(|model| model.animations().next().is_some());
    let most_on_page = if can_move { expected | SceneFeatures::named("motion") } else { expected };
    let builds = for_file.and_then(|file| Ok([file, site.as_ref().map(|_| build(most_on_page)).transpose()?]));
    drop(activity);
    loader.take_printed().iter().for_each(print::note);
    let builds = builds?;
    let made = || builds.iter().flatten();
    print::diagnostics(&made().flat_map(|build| warnings(build, model.as_ref())).collect::<Diagnostics>());
    outputs.protect(loader.paths().into_iter().chain(recipe.preset.as_deref()))?;
    outputs.protect(made().flat_map(inputs))?;
    outputs.protect(&scene_paths)?;

    let activity = Activity::start("compressing the file");
    let encode = |build: &Option<Build>| build.as_ref().map(|build| build.encode(&recipe, scene.clone())).transpose();
    let (for_file, for_site) = (encode(&builds[0])?, encode(&builds[1])?);
    drop(activity);
    let skipped = for_file.iter().chain(&for_site).flat_map(|(_, skipped)| skipped.iter().cloned());
    print::diagnostics(&skipped.collect::<Diagnostics>());
    if let Some((path, (bytes, _))) = output.zip(for_file) {
        write_atomically(&path, &bytes)?;
    }
    let exported = site.zip(for_site).map(|(site, (bytes, _))| site.write(&bytes)).transpose()?;
    scene.iter().flat_map(|scene| contents::of_scene(scene, &scene_paths)).for_each(print::note);
    made().take(1).flat_map(contents::of_technique).chain(exported).for_each(print::note);
    Ok(())
}

/// The scene that the file is to carry, if any. `paths` gains its files.
fn pack_scene(
    flags: &SceneFlags,
    recipe: &Recipe,
    loader: &mut Loader,
    paths: &mut Vec<PathBuf>,
) -> Result<Option<(Model, BuiltScene)>, Diagnostics> {
    let activity = Activity::start("loading the scene");
    let report = activity.reporter();
    let models = ModelLoader::new().max_image_size(Capabilities::default().texture_size).on_progress(&report);
    Ok(flags.staging(recipe)?.pack(loader.carried(recipe)?, models, paths)?)
}

/// What `jess render` would warn of. The first plan is the one that is made for the scene.
fn warnings(build: &Build, model: Option<&Model>) -> Diagnostics {
    let mut warnings = build.warnings.clone();
    if let Some(model) = model {
        warnings.extend(model.warnings().iter().cloned());
        warnings.extend(build.plans[0].scene_warnings(model.scene_to_draw()));
    }
    warnings
}

/// The images and models of every plan. The loader remembers only the latest of them.
fn inputs(build: &Build) -> impl Iterator<Item = &Path> {
    let images = build.plans.iter().flat_map(|loaded| &loaded.plan().images).map(|image| &image.path);
    let models = build.plans.iter().flat_map(|loaded| &*loaded.models).flat_map(|model| &model.paths);
    images.chain(models).map(PathBuf::as_path)
}

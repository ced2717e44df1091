//! The flags that several commands take, and the loading that follows from them.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, ValueEnum, ValueHint};
use glam::DVec3;

use super::outputs::OutputGuard;
use super::progress::Activity;
use super::{Failure, print};
use crate::gpu::Gpu;
use crate::host::{Frame, HeadStart, Host, Staging};
use crate::load::{Loaded, Loader, Recipe, Source};
use crate::lua::{Limits, Scripts};
use crate::plan::{Answer, Capabilities, SceneFeatures};
use crate::preset::Preset;
use crate::scene::Model;
use crate::source::Diagnostics;

#[derive(Args)]
pub struct ReadFlags {
    /// Let scripts and models read files in this folder too, outside their project
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    #[arg(value_parser = PathBufValueParser::new().try_map(folder))]
    pub allow_read: Vec<PathBuf>,
    /// How many seconds of CPU time a script may take [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
}

impl ReadFlags {
    /// What runs the scripts, with the limits that the flags give.
    pub fn scripts(&self) -> Scripts {
        let limits = Limits::default();
        Scripts::new(Limits { time: self.time_limit.unwrap_or(limits.time), ..limits })
    }
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds above 0".into())
}

#[derive(Args)]
#[command(next_help_heading = "Technique")]
pub struct TechniqueFlags {
    /// Set a parameter, option or texture slot by any unambiguous tail of its name; vectors as 1,0.5,0
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    settings: Vec<(String, String)>,
    /// Take settings, the scene and the camera from a TOML file; other flags override it
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub preset: Option<PathBuf>,
    /// Include an extension
    #[arg(long = "with", value_name = "FILE", value_hint = ValueHint::FilePath)]
    extensions: Vec<PathBuf>,
    /// The viewport's size [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Turn aliasing and fusion off
    #[arg(long)]
    plain: bool,
    /// Run fullscreen passes as compute where they allow it; auto measures the adapter
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    compute: When,
    #[command(flatten)]
    pub reads: ReadFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum When {
    Auto,
    On,
    Off,
}

impl TechniqueFlags {
    /// The recipe of a command with no window. The host then makes the output texture itself, with the usage
    /// that lets the last pass run as compute.
    pub fn headless_recipe(&self, file: impl Into<PathBuf>) -> Result<Recipe, Diagnostics> {
        Ok(Recipe { storage_output: true, ..self.recipe(file)? })
    }

    pub fn recipe(&self, file: impl Into<PathBuf>) -> Result<Recipe, Diagnostics> {
        let recipe = Recipe::new(Source::file(file.into()).with_scripts(self.reads.scripts()));
        let mut recipe = Recipe {
            settings: self.settings.clone(),
            extensions: self.extensions.clone(),
            size: self.size.unwrap_or(recipe.size),
            plain: self.plain,
            allow_read: self.reads.allow_read.clone(),
            compute: (self.compute != When::Auto).then_some(self.compute == When::On),
            preset: self.preset.clone(),
            ..recipe
        };
        if let Some(path) = &self.preset {
            Preset::open(path, &recipe)?.lay_under(&mut recipe);
        }
        Ok(recipe)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Scene")]
pub struct SceneFlags {
    /// A .gltf or .glb file, instead of the built-in scene or a built file's own
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    scene: Option<PathBuf>,
    /// Select a node and its descendants, by name or index
    #[arg(long, value_name = "NODE")]
    select: Vec<String>,
    /// Hide a node and its descendants, by name or index
    #[arg(long, value_name = "NODE")]
    hide: Vec<String>,
    /// Play an animation, by name or index
    #[arg(long, value_name = "NAME")]
    animation: Option<String>,
    /// Show one of the scene's material variants, by name or index
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// Look through one of the scene's cameras, by name or index
    #[arg(long, value_name = "NAME")]
    camera: Option<String>,
    /// Where the camera stands; by default it frames the scene
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    eye: Option<DVec3>,
    /// What the camera looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    look_at: Option<DVec3>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = number)]
    fov: Option<f32>,
}

impl SceneFlags {
    /// The recipe has `--allow-read` and `--preset`, which hold for the scene too.
    pub fn staging(&self, recipe: &Recipe) -> Result<Staging, Diagnostics> {
        let flags = Staging {
            path: self.scene.clone(),
            animation: self.animation.clone(),
            variant: self.variant.clone(),
            select: self.select.clone(),
            hide: self.hide.clone(),
            camera: self.camera.clone(),
            fov_degrees: self.fov,
            allow_read: recipe.allow_read.clone(),
            ..Staging::carried()
        };
        let flags = flags.aimed(self.eye, self.look_at);
        match &recipe.preset {
            Some(path) => Ok(Preset::open(path, recipe)?.staging_under(flags)?),
            None => Ok(flags),
        }
    }

    /// What the scene uses.
    fn features(&self, recipe: &Recipe, loader: &mut Loader) -> Result<SceneFeatures, Diagnostics> {
        let (staging, carried) = (self.staging(recipe)?, loader.carried(recipe)?);
        if staging.is_blank() && carried.is_none() {
            return Ok(SceneFeatures::NONE);
        }
        Ok(staging.open(carried, &mut Vec::new())?.scene_to_draw().features())
    }
}

/// Loads a technique for any WebGPU device, and prints its warnings. The scene is read only for what it uses.
pub fn load(recipe: &Recipe, scene: &SceneFlags) -> Result<Loaded, Failure> {
    let mut loader = Loader::new(Capabilities::default());
    let features = scene.features(recipe, &mut loader);
    loader.scene = features.as_ref().copied().unwrap_or_default();
    let loaded = loader.load(recipe);
    loader.take_printed().iter().for_each(print::note);
    // A scene that cannot be read is no fault of a technique that asks nothing about it.
    if loaded.as_ref().is_ok_and(|loaded| loaded.answers().iter().any(Answer::is_of_scene)) {
        features?;
    }
    Ok(loaded.inspect(|loaded| print::diagnostics(loaded.warnings()))?)
}

/// Loads the scene and the technique while the GPU opens, and prints their warnings.
/// It fails if they read a file that `outputs` has claimed.
pub fn open_host(recipe: Recipe, scene: &SceneFlags, outputs: &mut OutputGuard) -> Result<Host, Failure> {
    let staging = scene.staging(&recipe)?;
    outputs.protect(&recipe.preset)?;
    if staging.path.is_none() {
        // The built-in scene is made once for the process, and this makes it while the adapter is being found.
        std::thread::spawn(Model::builtin);
    }
    let measures = recipe.compute.is_none() && !recipe.plain;
    let (gpu, started) = Gpu::open_during(measures, |capabilities| start(capabilities, &recipe, staging))?;
    let (start, activity) = started?;
    let mut host = Host::starting_from(&gpu, recipe, start);
    let loaded = host.rebuild();
    drop(activity);
    host.take_printed().iter().for_each(print::note);
    loaded?;
    print::diagnostics(&host.diagnostics());
    outputs.protect(host.files())?;
    Ok(host)
}

/// Loads the scene and the technique. The activity goes on while the pipelines are built.
fn start(capabilities: Capabilities, recipe: &Recipe, staging: Staging) -> Result<(HeadStart, Activity), Diagnostics> {
    let mut start = HeadStart::new(capabilities);
    if start.needs(&staging, recipe)? {
        let activity = Activity::start("loading the scene");
        start.open(staging, recipe, &activity.reporter())?;
    }
    let activity = Activity::start("compiling the technique");
    if let Err(errors) = start.load_technique(recipe) {
        drop(activity);
        start.take_printed().iter().for_each(print::note);
        return Err(errors);
    }
    Ok((start, activity))
}

/// Draws a frame, and waits until the GPU has finished it.
pub fn draw(host: &mut Host, frame: &Frame) -> Result<(), Failure> {
    host.render(frame)?;
    Ok(host.gpu().wait()?)
}

fn folder(path: PathBuf) -> Result<PathBuf, &'static str> {
    match path.metadata() {
        Ok(found) if found.is_dir() => Ok(path),
        Ok(_) => Err("expected a folder, but this is a file"),
        Err(_) => Err("there is no such folder"),
    }
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("expected NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

pub fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let sides = list(text, 'x').filter(|sides: &[u32; 2]| !sides.contains(&0));
    sides.ok_or("expected a width and a height above zero, such as 1280x720")
}

pub fn pixel(text: &str) -> Result<[u32; 2], &'static str> {
    list(text, ',').ok_or("expected a column and a row from the top left, such as 10,20")
}

fn point(text: &str) -> Result<DVec3, &'static str> {
    list(text, ',')
        .map(DVec3::from_array)
        .filter(|point| point.as_vec3().is_finite())
        .ok_or("expected three numbers, such as 0,1.5,-4")
}

fn number(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|number: &f32| number.is_finite()).ok_or("expected a number")
}

fn list<T: std::str::FromStr, const N: usize>(text: &str, separator: char) -> Option<[T; N]> {
    let items: Option<Vec<T>> = text.split(separator).map(|item| item.trim().parse().ok()).collect();
    items?.try_into().ok()
}

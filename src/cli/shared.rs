//! The flags that several commands take, and the loading that follows from them.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum, ValueHint};
use glam::Vec3;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::{Failure, print};
use crate::gpu::Gpu;
use crate::host::{Frame, Host, Staging};
use crate::load::{Loaded, Loader, Recipe};
use crate::plan::Capabilities;
use crate::scene::Progress;

/// A load that ends sooner shows no progress.
const SLOW: Duration = Duration::from_millis(300);

#[derive(Args)]
#[command(next_help_heading = "Technique")]
pub struct TechniqueFlags {
    /// Set a parameter, option or texture slot by any unambiguous tail of its name; vectors as 1,0.5,0
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    settings: Vec<(String, String)>,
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
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum When {
    Auto,
    On,
    Off,
}

impl TechniqueFlags {
    /// For an output of the host's own, which allows any use.
    pub fn headless_recipe(&self, file: impl Into<PathBuf>) -> Recipe {
        Recipe { storage_output: true, ..self.recipe(file) }
    }

    pub fn recipe(&self, file: impl Into<PathBuf>) -> Recipe {
        let recipe = Recipe::new(file.into());
        Recipe {
            settings: self.settings.clone(),
            extensions: self.extensions.clone(),
            size: self.size.unwrap_or(recipe.size),
            plain: self.plain,
            compute: (self.compute != When::Auto).then_some(self.compute == When::On),
            ..recipe
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Scene")]
pub struct SceneFlags {
    /// A .gltf or .glb file, instead of the built-in scene
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    scene: Option<PathBuf>,
    /// Select a node and its descendants, by name or index
    #[arg(long, value_name = "NODE")]
    select: Vec<String>,
    /// Play an animation, by name or index
    #[arg(long, value_name = "NAME")]
    animation: Option<String>,
    /// Look through one of the scene's cameras, by name or index
    #[arg(long, value_name = "NAME")]
    camera: Option<String>,
    /// Where the camera stands; by default it frames the scene
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    eye: Option<Vec3>,
    /// What the camera looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    look_at: Option<Vec3>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = number)]
    fov: Option<f32>,
}

impl SceneFlags {
    pub fn staging(&self) -> Staging {
        Staging {
            path: self.scene.clone(),
            animation: self.animation.clone(),
            select: self.select.clone(),
            camera: self.camera.clone(),
            eye: self.eye,
            look_at: self.look_at,
            fov_degrees: self.fov,
            allow_read: Vec::new(),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Clock")]
pub struct ClockFlags {
    /// How many frames to draw; frame k is at TIME + k/60
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub frames: Option<u32>,
    /// The time of the first frame
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = number, allow_hyphen_values = true)]
    time: f32,
}

impl ClockFlags {
    /// One frame, unless more were asked for.
    pub fn frames(&self, size: [u32; 2]) -> impl ExactSizeIterator<Item = Frame<'static>> + use<> {
        let start = f64::from(self.time);
        (0..self.frames.unwrap_or(1)).map(move |index| Frame::new(size).at((start + f64::from(index) / 60.0) as f32))
    }
}

/// Loads a technique for any WebGPU device, and prints its warnings.
pub fn load(recipe: &Recipe) -> Result<Loaded, Failure> {
    let mut loader = Loader::new(Capabilities::default());
    let loaded = loader.load(recipe);
    loader.take_printed().iter().for_each(print::note);
    Ok(loaded.inspect(|loaded| print::diagnostics(loaded.warnings()))?)
}

/// Opens the GPU, loads the scene and the technique, and prints their warnings.
pub fn open_host(recipe: Recipe, scene: &SceneFlags) -> Result<Host, Failure> {
    let (mut host, staging) = (Host::new(&Gpu::open()?, recipe), scene.staging());
    if staging != Staging::default() {
        let bar = SlowBar::new("loading the scene");
        host.on_progress(bar.reporter());
        host.open_scene(staging)?;
    }
    let loaded = host.reload();
    host.take_printed().iter().for_each(print::note);
    loaded?;
    print::diagnostics(&host.diagnostics());
    Ok(host)
}

/// A progress bar on a terminal's stderr, which shows once work proves slow and goes when dropped.
pub struct SlowBar {
    bar: ProgressBar,
    started: Instant,
}

impl SlowBar {
    pub fn new(message: &'static str) -> Self {
        let style = ProgressStyle::with_template("{msg} [{bar:30}] {pos}/{len}").expect("the template is valid");
        let bar = ProgressBar::hidden().with_message(message).with_style(style.progress_chars("=> "));
        Self { bar, started: Instant::now() }
    }

    pub fn reporter(&self) -> impl Fn(Progress) + Send + Sync + use<> {
        let (bar, started) = (self.bar.clone(), self.started);
        move |progress| advance(&bar, started, progress.done, progress.total)
    }

    pub fn show(&self, done: usize, total: usize) {
        advance(&self.bar, self.started, done, total);
    }
}

impl Drop for SlowBar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn advance(bar: &ProgressBar, started: Instant, done: usize, total: usize) {
    if started.elapsed() > SLOW && bar.is_hidden() {
        bar.set_draw_target(ProgressDrawTarget::stderr());
    }
    bar.set_length(total as u64);
    bar.set_position(done as u64);
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("expected NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let sides = list(text, 'x').filter(|sides: &[u32; 2]| !sides.contains(&0));
    sides.ok_or("expected a width and a height above zero, such as 1280x720")
}

pub fn pixel(text: &str) -> Result<[u32; 2], &'static str> {
    list(text, ',').ok_or("expected a column and a row from the top left, such as 10,20")
}

fn point(text: &str) -> Result<Vec3, &'static str> {
    list(text, ',')
        .map(Vec3::from_array)
        .filter(|point| point.is_finite())
        .ok_or("expected three numbers, such as 0,1.5,-4")
}

fn number(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|number: &f32| number.is_finite()).ok_or("expected a number")
}

fn list<T: std::str::FromStr, const N: usize>(text: &str, separator: char) -> Option<[T; N]> {
    let items: Option<Vec<T>> = text.split(separator).map(|item| item.trim().parse().ok()).collect();
    items?.try_into().ok()
}

//! Time from saving a one-line edit of `pbr`'s lighting until a frame that shows it is finished.

use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use jess::gpu::{Gpu, Renderer};
use jess::host::{Frame, Host, Loaded, Loader, Recipe, Reload};

use super::pbr_copy::{self, EDITED_FILE, EDITED_TEXT, Pbr};
use crate::Outcome;
use crate::measure::{self, Target};

const SIZE: [u32; 2] = [1280, 720];
const EDITS: usize = 11;
/// What a reload may take beyond compiling and drawing.
const ALLOWANCE: f64 = 25.0;
const ON_A_GPU: f64 = 50.0;

pub fn run(gpu: &Gpu) -> Outcome {
    let (mut watched, mut bare) = (Watched::new(gpu)?, Unwatched::new(gpu)?);
    let (mut samples, mut pipelines) = (Vec::new(), 0);
    for _ in 0..EDITS {
        let total;
        (total, pipelines) = watched.edit()?;
        samples.push((total, bare.edit(&watched.host)?));
    }
    let median = |part: fn(&(f64, Parts)) -> f64| measure::median(samples.iter().map(part).collect());
    let (total, compile, frame) = (median(|it| it.0), median(|it| it.1.compile), median(|it| it.1.frame));
    let (load, swap) = (median(|it| it.1.load), median(|it| it.1.swap));
    println!(
        "  script and graph {load:.1} ms, {pipelines} pipelines {compile:.1} ms, swap {swap:.1} ms, frame {frame:.1} ms"
    );
    measure::report(
        "save to frame",
        total,
        ("pipelines + frame + 25 ms", compile + frame + ALLOWANCE),
        Target::AtMost(1.0),
    );
    if !measure::is_software(gpu) {
        println!("  save to frame: {total:.1} ms (target under {ON_A_GPU} ms: {})", measure::verdict(total < ON_A_GPU));
    }
    Ok(())
}

/// A copy of `pbr` to edit.
struct Project(tempfile::TempDir);

impl Project {
    fn new() -> Outcome<Self> {
        pbr_copy::copy().map(Self)
    }

    fn recipe(&self) -> Recipe {
        let mut recipe = Recipe::from(self.0.path().join("init.luau"));
        recipe.size = SIZE;
        recipe
    }

    /// The factor is random, so that no driver has the shader in a cache from another run.
    fn edit(&self) -> Outcome {
        let text = String::from_utf8(Pbr::get(EDITED_FILE).ok_or("pbr has no lighting module")?.data.into())?;
        let edited = text.replace(EDITED_TEXT, &format!("{EDITED_TEXT} * {}", 0.5 + fastrand::f32()));
        Ok(std::fs::write(self.0.path().join(EDITED_FILE), edited)?)
    }
}

/// The whole path: the watcher, the builder's thread, the swap and the frame.
struct Watched {
    project: Project,
    host: Host,
    wakes: Receiver<()>,
}

impl Watched {
    fn new(gpu: &Gpu) -> Outcome<Self> {
        let (project, (wake, wakes)) = (Project::new()?, mpsc::channel());
        let mut host = Host::load(gpu, project.recipe())?;
        host.render(&Frame::new(SIZE))?;
        gpu.wait()?;
        host.watch(move || _ = wake.send(()));
        Ok(Self { project, host, wakes })
    }

    /// The time that an edit takes, and the pipelines that it builds.
    fn edit(&mut self) -> Outcome<(f64, u64)> {
        let before = self.host.read_output()?;
        let started = Instant::now();
        self.project.edit()?;
        let pipelines = loop {
            match self.host.poll() {
                Some(Reload::Loaded { pipelines_built: built @ 1.., .. }) => break built,
                Some(Reload::Failed(errors)) => return Err(errors.into()),
                Some(_) => {}
                None => self.wakes.recv_timeout(Duration::from_secs(60)).map_err(|_| "the edit built no pipeline")?,
            }
        };
        self.host.render(&Frame::new(SIZE))?;
        self.host.gpu().wait()?;
        let time = measure::elapsed(started);
        if self.host.read_output()? == before { Err("the edit does not show".into()) } else { Ok((time, pipelines)) }
    }
}

struct Parts {
    load: f64,
    /// Building the changed pipelines, with whatever the driver leaves until their first draw.
    compile: f64,
    swap: f64,
    frame: f64,
}

/// The same work a step at a time.
struct Unwatched {
    project: Project,
    recipe: Recipe,
    loader: Loader,
    renderer: Renderer,
}

impl Unwatched {
    fn new(gpu: &Gpu) -> Outcome<Self> {
        let project = Project::new()?;
        let mut recipe = project.recipe();
        recipe.compute = Some(gpu.prefers_compute());
        Ok(Self { project, recipe, loader: Loader::new(gpu.capabilities().clone()), renderer: Renderer::new(gpu) })
    }

    fn edit(&mut self, like: &Host) -> Outcome<Parts> {
        self.project.edit()?;
        self.loader.forget();
        self.loader.set_scene(like.model().scene());
        let started = Instant::now();
        let loaded = self.loader.load(&self.recipe)?;
        let load = measure::elapsed(started);
        // The second swap finds every pipeline cached, so the first is longer by their compile.
        let (built, cached, frame) =
            (self.draw(Some(&loaded), like)?, self.draw(Some(&loaded), like)?, self.draw(None, like)?);
        Ok(Parts { load, compile: built - cached, swap: cached - frame, frame })
    }

    fn draw(&mut self, swapped_in: Option<&Loaded>, like: &Host) -> Outcome<f64> {
        let (started, scene) = (Instant::now(), like.model().scene());
        if let Some(loaded) = swapped_in {
            self.renderer.set_scene(scene)?;
            self.renderer.install(&like.gpu().prepare(loaded.plan().clone(), loaded.images(), scene)?, SIZE)?;
        }
        self.renderer.render(&Frame::new(SIZE).through(like.view(SIZE)))?;
        like.gpu().wait()?;
        Ok(measure::elapsed(started))
    }
}

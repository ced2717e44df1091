//! Compiles and draws what a test has declared, with the checks that every technique gets.

use std::path::{Path, PathBuf};

use super::compare::first_non_finite;
use super::input::ScriptedInput;
use super::session::Session;
use super::wgsl;
use crate::gpu::{Gpu, Pixels};
use crate::host::{Frame, Host, Staging};
use crate::inspect::Contents;
use crate::load::{Loaded, Loader, Recipe};
use crate::lua::Request;
use crate::plan::{Capabilities, SceneFeatures};
use crate::render::TargetFormat;
use crate::source::{Code, Diagnostic, Diagnostics};

/// A technique, and the frames to draw of it.
pub(super) struct Shot {
    /// Its source is a technique that the case's own VM has declared.
    pub recipe: Recipe,
    pub extensions: Vec<PathBuf>,
    /// All the settings. The recipe gets only those that no script option took.
    pub settings: Vec<(String, String)>,
    pub staging: Staging,
    pub frames: u32,
    pub time: f32,
    pub input: ScriptedInput,
    /// Whether it is drawn again with no optimisations, which must give the same picture.
    pub compares_with_plain: bool,
    /// Whether an assertion that fails on the GPU fails the draw.
    pub checks_asserts: bool,
}

pub(super) struct Drawn {
    pub contents: Contents,
    pub warnings: Diagnostics,
}

impl Shot {
    pub const SIZE: [u32; 2] = [64, 64];

    /// One frame of the built-in scene, with no technique yet.
    pub fn new(session: &Session) -> Self {
        // Left open, `compute` is decided by timing the adapter, which could go either way from run to run.
        let recipe = Recipe { size: Self::SIZE, compute: Some(false), ..Recipe::new("") };
        Self {
            recipe: Recipe { allow_read: session.runner.allow_read.clone(), ..recipe },
            extensions: Vec::new(),
            settings: Vec::new(),
            staging: Staging::default(),
            frames: 1,
            time: 0.0,
            input: ScriptedInput::default(),
            compares_with_plain: false,
            checks_asserts: true,
        }
    }

    /// The request to declare the technique with. A lone program takes its name from the case.
    pub fn request(&self, session: &Session, device: &Capabilities) -> Request {
        Request {
            extensions: self.extensions.clone(),
            settings: self.settings.clone(),
            capabilities: device.clone(),
            viewport_height: self.recipe.size[1],
            scene: self.staging.path.iter().map(|path| self.file_features(session, path)).collect::<SceneFeatures>()
                | self.staging.animation.iter().map(|_| SceneFeatures::named("motion")).collect(),
            ..Request::new(&session.path)
        }
    }

    /// What a glTF file uses. One that cannot be opened is reported when it is drawn.
    pub fn file_features(&self, session: &Session, path: &Path) -> SceneFeatures {
        *session.scene_features.borrow_mut().entry(path.to_owned()).or_insert_with(|| {
            let staging = Staging { allow_read: self.recipe.allow_read.clone(), ..Staging::file(path) };
            staging.open(None, &mut Vec::new()).map_or(SceneFeatures::NONE, |model| model.scene_to_draw().features())
        })
    }

    /// Compiles for any WebGPU device, so that the result is the same on every machine.
    pub fn compile(&self, session: &Session) -> Result<Loaded, Diagnostics> {
        let mut loader = Loader::new(Capabilities::default());
        let loaded = loader.load(&self.recipe);
        session.files.borrow_mut().extend(loader.paths().into_iter().map(Path::to_owned));
        let loaded = loaded?;
        wgsl::keep(&session.runner, &loaded)?;
        wgsl::validate(&loaded)?;
        Ok(loaded)
    }

    /// Draws the frames, and reads the capture or else the output.
    pub fn draw(&self, session: &Session, gpu: &Gpu) -> Result<Drawn, Diagnostics> {
        let mut host = self.open(session, gpu)?;
        let contents = self.draw_contents(session, &mut host)?;
        // A warning about the adapter is no fault of this test, and the command prints it once for the whole run.
        let warnings = host.diagnostics().into_iter().filter(|warning| warning.code != Code::AdapterChoice);
        let drawn = Drawn { contents, warnings: warnings.collect() };
        let loaded = host.loaded().cloned().ok_or_else(|| Diagnostic::bug("a test drew no technique"))?;
        let picture = self.check_picture(session, &mut host, &drawn.contents);
        // These two come last, since they leave the host with another technique.
        let assertions = self.check_assertions(session, &mut host, &loaded);
        session.off_the_clock(|| {
            let draw = |host: &mut Host, index| self.draw_frame(session, host, index);
            session.reached.borrow_mut().add_draw(&mut host, &loaded, self.frames, &draw);
        });
        // A failed assertion is nearer to the cause than the NaN that may follow from it.
        assertions.and(picture).map(|()| drawn)
    }

    fn check_picture(&self, session: &Session, host: &mut Host, contents: &Contents) -> Result<(), Diagnostics> {
        let Contents::Picture(pixels) = contents else { return Ok(()) };
        if self.recipe.captures.iter().all(|capture| capture.resource == "output") {
            self.check_output_is_finite(session, host)?;
        }
        if self.compares_with_plain { self.compare_with_plain(session, host, pixels) } else { Ok(()) }
    }

    fn check_assertions(&self, session: &Session, host: &mut Host, loaded: &Loaded) -> Result<(), Diagnostics> {
        if !self.checks_asserts {
            return Ok(());
        }
        let found = host.check_assertions(loaded, self.frames, &|host, index| self.draw_frame(session, host, index))?;
        session.warnings.borrow_mut().extend(found.warnings);
        let Some(failure) = found.failure else { return Ok(()) };
        let when = if self.frames > 1 { format!(" of frame {}", failure.frame + 1) } else { String::new() };
        Err(failure.diagnostic(&when).into())
    }

    /// Loads the scene and the technique. The session learns of their files even if that fails.
    fn open(&self, session: &Session, gpu: &Gpu) -> Result<Host, Diagnostics> {
        let mut host = Host::new(gpu, self.recipe.clone());
        let staging = Staging { allow_read: self.recipe.allow_read.clone(), ..self.staging.clone() };
        let scene = if self.staging == Staging::default() { Ok(()) } else { host.open_scene(staging) };
        let loaded = scene.and_then(|()| host.reload());
        session.files.borrow_mut().extend(host.files().iter().cloned());
        loaded.map(|_| host)
    }

    fn compare_with_plain(&self, session: &Session, host: &mut Host, optimized: &Pixels) -> Result<(), Diagnostics> {
        let plan_id = |host: &Host| host.loaded().map(|loaded| loaded.plan().id);
        let optimized_id = plan_id(host);
        host.configure(|recipe| recipe.plain = true)?;
        if plan_id(host) != optimized_id
            && let Contents::Picture(plain) = self.draw_contents(session, host)?
        {
            session.goldens.check_against_plain(&session.path, optimized, &plain)?;
        }
        Ok(())
    }

    /// Fails if a NaN or an infinity reaches the output in any frame. It leaves the host's recipe as it was.
    ///
    /// An 8-bit output turns those into black or white, so the frames are drawn again to a float output. That can
    /// raise a false alarm, since a large value overflows there and nothing is clamped for a pass that reads the
    /// output. So the probe then searches the real frame, which also finds the expression at fault.
    fn check_output_is_finite(&self, session: &Session, host: &mut Host) -> Result<(), Diagnostics> {
        host.configure(|recipe| (recipe.output, recipe.plain) = (Some(TargetFormat::Rgba16Float), true))?;
        host.reset_history();
        let mut suspects = Vec::new();
        for index in 0..self.frames {
            self.draw_frame(session, host, index)?;
            suspects.push(first_non_finite(&host.read_output()?));
        }
        host.configure(|recipe| (recipe.output, recipe.plain) = (self.recipe.output, self.recipe.plain))?;
        if suspects.iter().all(Option::is_none) {
            return Ok(());
        }
        host.reset_history();
        for (suspect, index) in suspects.into_iter().zip(0..) {
            if let Some([x, y]) = suspect {
                let message = format!("the output has a NaN or infinity at pixel {x},{y} of frame {}", index + 1);
                let error = Diagnostic::error(Code::NotFinite, message);
                match host.find_nan(&self.frame(index)) {
                    Ok(None) => {}
                    Ok(Some(found)) => {
                        let cause = found.diagnostic;
                        return Err(error.at(cause.origin).with_help(cause.message).into());
                    }
                    // The probe needs a buffer more than the technique, which the device may not allow.
                    Err(_) => return Err(error.into()),
                }
            }
            self.draw_frame(session, host, index)?;
        }
        Ok(())
    }

    fn draw_contents(&self, session: &Session, host: &mut Host) -> Result<Contents, Diagnostics> {
        if let Some(loaded) = host.loaded() {
            wgsl::keep(&session.runner, loaded)?;
        }
        host.reset_history();
        for index in 0..self.frames {
            self.draw_frame(session, host, index)?;
        }
        Ok(host.read_contents()?)
    }

    /// It waits for the GPU, so that the time limit also stops a long run of slow frames.
    fn draw_frame(&self, session: &Session, host: &mut Host, index: u32) -> Result<(), Diagnostics> {
        session.within_time()?;
        host.render(&self.frame(index))?;
        Ok(host.gpu().wait()?)
    }

    fn frame(&self, index: u32) -> Frame<'static> {
        let time = f64::from(self.time) + f64::from(index) / 60.0;
        let (mouse, input) = self.input.at(index);
        Frame { mouse, input, ..Frame::new(self.recipe.size).at(time as f32) }
    }
}

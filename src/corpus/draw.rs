//! Compiles and draws what a test has declared, with the checks that every technique gets.

use std::path::{Path, PathBuf};

use super::compare::picture;
use super::golden::check_against_plain;
use super::session::Session;
use super::wgsl;
use crate::gpu::Gpu;
use crate::host::{Frame, Host, Staging};
use crate::inspect::Contents;
use crate::load::{Loaded, Loader, Recipe};
use crate::lua::Request;
use crate::plan::Capabilities;
use crate::source::Diagnostics;

/// A technique, and the frames to draw of it.
pub(super) struct Shot {
    /// Its source is a technique that the case's own VM has declared.
    pub recipe: Recipe,
    pub extensions: Vec<PathBuf>,
    /// The settings, of which the recipe has those that no option took.
    pub settings: Vec<(String, String)>,
    pub staging: Staging,
    pub frames: u32,
    pub time: f32,
    pub mouse: [f32; 2],
}

pub(super) struct Drawn {
    pub contents: Contents,
    pub warnings: Diagnostics,
}

impl Default for Shot {
    /// Nothing is left to a measurement of the adapter, which could go either way.
    fn default() -> Self {
        let recipe = Recipe { size: Self::SIZE, compute: Some(false), ..Recipe::new("") };
        let (extensions, settings, staging) = Default::default();
        Self { recipe, extensions, settings, staging, frames: 1, time: 0.0, mouse: [0.0; 2] }
    }
}

impl Shot {
    pub const SIZE: [u32; 2] = [64, 64];

    /// What to declare the technique with. `case` names a lone program.
    pub fn request(&self, case: &Path, device: &Capabilities) -> Request {
        Request {
            extensions: self.extensions.clone(),
            settings: self.settings.clone(),
            capabilities: device.clone(),
            viewport_height: self.recipe.size[1],
            ..Request::new(case)
        }
    }

    /// Compiles for any WebGPU device, so that the result is the same on every machine.
    pub fn compile(&self, session: &Session) -> Result<Loaded, Diagnostics> {
        let loaded = Loader::new(Capabilities::default()).load(&self.recipe)?;
        wgsl::keep(&session.runner, &loaded)?;
        wgsl::validate(&loaded)?;
        Ok(loaded)
    }

    pub fn draw(&self, session: &Session, gpu: &Gpu) -> Result<Drawn, Diagnostics> {
        self.draw_with(session, &mut self.open(gpu)?)
    }

    /// Draws it, and then again with no optimisations, which must give the same picture.
    pub fn draw_and_compare(&self, session: &Session, gpu: &Gpu) -> Result<Drawn, Diagnostics> {
        let mut host = self.open(gpu)?;
        let drawn = self.draw_with(session, &mut host)?;
        let Contents::Picture(optimized) = &drawn.contents else { return Ok(drawn) };
        let plan = |host: &Host| host.loaded().map(|loaded| loaded.plan().id);
        let optimized_plan = plan(&host);
        host.configure(|recipe| recipe.plain = true)?;
        if plan(&host) != optimized_plan {
            host.reset_history();
            if let Contents::Picture(plain) = &self.draw_with(session, &mut host)?.contents {
                check_against_plain(&session.path, &picture(optimized), &picture(plain))?;
            }
        }
        Ok(drawn)
    }

    fn open(&self, gpu: &Gpu) -> Result<Host, Diagnostics> {
        let mut host = Host::new(gpu, self.recipe.clone());
        if self.staging != Staging::default() {
            host.open_scene(self.staging.clone())?;
        }
        host.reload()?;
        Ok(host)
    }

    fn draw_with(&self, session: &Session, host: &mut Host) -> Result<Drawn, Diagnostics> {
        host.loaded().map_or(Ok(()), |loaded| wgsl::keep(&session.runner, loaded))?;
        for index in 0..self.frames {
            session.within_time()?;
            let time = (f64::from(self.time) + f64::from(index) / 60.0) as f32;
            host.render(&Frame { mouse: self.mouse, ..Frame::new(self.recipe.size).at(time) })?;
            host.gpu().wait()?;
        }
        Ok(Drawn { contents: host.read_contents()?, warnings: host.diagnostics() })
    }
}

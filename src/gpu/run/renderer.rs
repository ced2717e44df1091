//! Draws frames of whichever plan is installed, and keeps what lasts from one to the next.

mod hold;
#[cfg(feature = "viewer")]
pub(in crate::gpu) mod snapshot;
#[cfg(feature = "viewer")]
pub(in crate::gpu) mod thumbnails;

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use glam::Mat4;
use web_time::Instant;

use self::hold::Held;
use super::bind::Placeholders;
use super::clock::Clock;
use super::frame::Frame;
use super::input::SeenInput;
use super::prepare::Prepared;
use super::running;
use super::running::Running;
use super::semantics::Semantics;
use super::timing::{Queries, Timer, Timings};
use crate::gpu::device::Batches;
use crate::gpu::handle::Gpu;
use crate::gpu::memory::Pixels;
use crate::gpu::memory::allocation::{Inherit, MemoryUse, Spare};
use crate::gpu::pipeline::few_materials;
use crate::gpu::scene::{Camera, Drawn, GpuScene};
use crate::plan::{InputUse, Plan, ResourcePart};
use crate::render::Part;
use crate::scene::{OrbitCamera, Scene};
use crate::shader::Constant;
use crate::source::{Code, Diagnostic, Diagnostics};

/// Draws one scene with one plan at a time. Use it on the thread that submits.
pub struct Renderer {
    gpu: Gpu,
    /// Values by their full names, and whether they are those of the last frame.
    parameters: BTreeMap<String, Constant>,
    same_parameters: bool,
    running: Option<Running>,
    /// What the installed plan reads.
    input_use: InputUse,
    /// Set until the next allocation, which then inherits nothing.
    forgets_history: bool,
    spare: Spare,
    placeholders: Placeholders,
    scene: GpuScene,
    /// Whether a program has ever moved objects through [`Renderer::transforms_mut`].
    pub(crate) has_moved_objects: bool,
    clock: Clock,
    once_done: HashSet<u64>,
    held: Option<Held>,
    timer: Timer,
    drawn: Drawn,
}

/// Whose encoder a frame is recorded into.
#[derive(Clone, Copy)]
enum Owner {
    Caller,
    Renderer,
}

impl Renderer {
    /// A renderer with no plan and an empty scene.
    #[doc(hidden)]
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            parameters: BTreeMap::new(),
            same_parameters: false,
            running: None,
            input_use: InputUse::default(),
            forgets_history: false,
            spare: Spare::default(),
            placeholders: Placeholders::default(),
            scene: GpuScene::default(),
            has_moved_objects: false,
            clock: Clock::default(),
            once_done: HashSet::new(),
            held: None,
            timer: Timer::default(),
            drawn: Drawn::default(),
        }
    }

    /// The device that it draws with.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The installed plan.
    #[doc(hidden)]
    pub fn plan(&self) -> Option<&Arc<Plan>> {
        self.running.as_ref().map(|running| running.prepared.plan())
    }

    /// Swaps in a plan, allocated for a viewport of `size`. On an error the old plan stays whole.
    ///
    /// Persistent and history contents pass on wherever name, description and size are the same.
    #[doc(hidden)]
    pub fn install(&mut self, prepared: &Prepared, size: [u32; 2]) -> Result<(), Diagnostics> {
        let current = self.running.as_ref().filter(|_| !self.forgets_history);
        let fits = |current: &Running| current.size == size && current.tables.fit(&self.scene);
        if current.is_some_and(|current| Arc::ptr_eq(&current.prepared.0, &prepared.0) && fits(current)) {
            return Ok(());
        }
        let inherit = current.map_or(Inherit::Nothing, |current| Inherit::Memory(&current.allocation));
        let mut running = Running::new(&self.gpu.0.device, prepared, size, &self.scene, inherit, &self.spare)?;
        current.inspect(|current| running.follow(current));
        if let Some(earlier) = self.running.take() {
            running.inherit_models(earlier);
        }
        self.spare.adopt(&running.allocation);
        self.scene.serve(&prepared.0.needs);
        self.clock.disturb();
        self.input_use = prepared.plan().input_use();
        self.held.iter_mut().for_each(|held| held.clock.disturb());
        self.placeholders.trim();
        (self.running, self.forgets_history) = (Some(running), false);
        Ok(())
    }

    /// A second renderer in this one's state, which runs another plan. What it draws leaves this
    /// one's history alone, so it can capture or probe the next frame without changing it.
    #[doc(hidden)]
    pub fn fork(&self, prepared: &Prepared) -> Result<Self, Diagnostics> {
        let current = self.running()?;
        let mut fork = Self {
            scene: self.scene.fork(&self.gpu.0.device)?,
            clock: self.clock.clone(),
            parameters: self.parameters.clone(),
            same_parameters: self.same_parameters,
            input_use: self.input_use,
            ..Self::new(&self.gpu)
        };
        let inherit = if self.forgets_history { Inherit::Nothing } else { Inherit::Copies(&current.allocation) };
        let running = Running::new(&self.gpu.0.device, prepared, current.size, &self.scene, inherit, &fork.spare)?;
        let running = fork.running.insert(running);
        if !self.forgets_history {
            running.follow(current);
        }
        fork.scene.serve(&prepared.0.needs);
        fork.once_done.clone_from(&self.once_done);
        Ok(fork)
    }

    /// Takes the parameters' values by their full names. One that is missing here, or has another type, takes its default.
    #[doc(hidden)]
    pub fn set_parameters(&mut self, parameters: &BTreeMap<String, Constant>) {
        if self.parameters != *parameters {
            self.parameters.clone_from(parameters);
            self.same_parameters = false;
        }
    }

    /// Takes the scene that frames draw from now on. Only what differs from the last is uploaded,
    /// but finding that out reads every object: a still scene is best set once.
    pub fn set_scene(&mut self, scene: &Scene) -> Result<(), Diagnostic> {
        self.scene.set(scene)
    }

    /// Whether the installed plan was prepared for a smaller scene, and would draw this one faster if prepared again.
    pub(crate) fn is_outgrown_by(&self, scene: &Scene) -> bool {
        self.running.as_ref().is_some_and(|running| running.prepared.0.is_for_few_materials)
            && !few_materials::are_few(&self.gpu.0.device, scene.materials.len())
    }

    /// The transforms of some of the scene's objects, to change in place, or `None` if it has fewer.
    /// All that are asked for are uploaded and none is compared, so this is the quick way to move a
    /// crowd. The changes last until the next [`Renderer::set_scene`].
    pub fn transforms_mut(&mut self, objects: Range<usize>) -> Option<&mut [Mat4]> {
        self.has_moved_objects = true;
        self.scene.transforms_mut(objects)
    }

    /// Makes the next frame a first one: history, persistent contents, `once` passes, the frame
    /// counts and the previous matrices all start again.
    pub fn reset_history(&mut self) {
        self.forgets_history = true;
        self.clock = Clock::default();
        self.held = None;
        self.scene.forget_motion();
    }

    /// Records a frame, reallocating first if its size is new. Uniforms are written through the
    /// queue, so submit each frame before recording the next. On an error nothing is recorded.
    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder, frame: &Frame<'_>) -> Result<(), Diagnostics> {
        self.record_for(Owner::Caller, encoder, frame)
    }

    fn record_for(
        &mut self,
        owner: Owner,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame<'_>,
    ) -> Result<(), Diagnostics> {
        let started = Instant::now();
        self.gpu.0.device.check_stray()?;
        self.check_loops()?;
        self.install(&self.running()?.prepared.clone(), frame.size)?;
        let (gpu, mut running) = (self.gpu.clone(), self.running.take().ok_or_else(nothing_installed)?);
        let outcome = gpu.0.device.guard("a frame", || {
            running.get_ready(&gpu.0.device, &gpu.0.images, frame, &mut self.scene, &mut self.placeholders)?;
            let mut batches = match owner {
                Owner::Caller => {
                    running.check_fits_one_encoder(&gpu.0.device)?;
                    Batches::single(&gpu.0.device, encoder)
                }
                Owner::Renderer => Batches::new(&gpu.0.device, encoder),
            };
            self.update(&mut running, frame)?;
            self.encode(&mut running, &mut batches, started);
            Ok(())
        });
        self.running = Some(running);
        outcome?
    }

    fn update(&mut self, running: &mut Running, frame: &Frame<'_>) -> Result<(), Diagnostics> {
        let (revision, bounds) = (self.scene.revision(), self.scene.bounds());
        let same_parameters = std::mem::replace(&mut self.same_parameters, true);
        let view = frame
            .view
            .unwrap_or_else(|| OrbitCamera::framing(bounds).view(frame.size[0] as f32 / frame.size[1] as f32, bounds));
        let view = frame.least_near.map_or(view, |least| self.scene.fit_planes(view, least, running.prepared.plan()));
        self.clock.see(SeenInput::new(&self.input_use, &frame.input, frame.mouse));
        let mut semantics = Semantics {
            frame,
            parameters: &self.parameters,
            camera: &Camera::new(view, self.clock.view.map(|last| last.projection * last.view)),
            scene: bounds,
            origin: self.scene.origin().as_vec3(),
            frame_index: self.clock.frame_index,
            still_frames: self.clock.still_frames(view, revision, same_parameters),
            jitter: Constant::from([0.0; 2]),
            target_size: frame.size,
            thread_count: [0; 3],
        };
        if let Some(jitter) = &running.prepared.plan().jitter {
            semantics.jitter = jitter.evaluate(&semantics);
        }
        let (device, previous_revision) = (&self.gpu.0.device, self.clock.scene_revision().unwrap_or(revision));
        running.update_uniforms(device, &semantics, same_parameters, &self.scene)?;
        running.schedule(device, &semantics, &mut self.scene, previous_revision, &mut self.once_done);
        self.clock.advance(view, revision, same_parameters);
        Ok(())
    }

    fn encode(&mut self, running: &mut Running, batches: &mut Batches<'_>, started: Instant) {
        let mut timed = self.timer.begin(&self.gpu.0.device, running.prepared.plan());
        let queries = timed.as_mut().filter(|_| self.scene.deforms()).and_then(|timed| timed.queries(None));
        self.encode_scenes(running, batches, queries);
        running.loop_watch.iter_mut().for_each(|watch| watch.begin_frame(batches.for_copies(), &running.runs));
        self.drawn = running.encode(batches, &self.scene, timed.as_mut());
        running.imports.present(&self.gpu.0.device, batches.for_pass(), &running.allocation);
        if let Some(timed) = timed {
            self.timer.end(&self.gpu.0.device, timed, batches.for_copies(), started);
        }
    }

    /// Moves and poses the objects of the scene and of the technique's own models. `queries` time the scene's posing.
    fn encode_scenes(&mut self, running: &mut Running, batches: &mut Batches<'_>, queries: Option<Queries<'_>>) {
        let device = &self.gpu.0.device;
        self.scene.encode_motion(device, batches.for_pass());
        self.scene.encode_poses(device, batches.for_pass(), queries.map(Queries::for_compute));
        for model in &mut running.models {
            model.scene.encode_motion(device, batches.for_pass());
            model.scene.encode_poses(device, batches.for_pass(), None);
        }
    }

    /// Finishes and submits an encoder that a frame was recorded into, and names the pass if wgpu
    /// rejects one.
    pub fn submit(&mut self, encoder: wgpu::CommandEncoder) -> Result<(), Diagnostics> {
        let started = Instant::now();
        let commands =
            self.gpu.0.device.guard("a frame", || encoder.finish()).map_err(|error| self.blame().unwrap_or(error))?;
        self.gpu.0.device.guard("a frame", || self.gpu.0.device.queue.submit([commands]))?;
        self.timer.add_submission(started.elapsed());
        // A lost device takes commands in silence until it is polled.
        self.gpu.0.device.poll(wgpu::PollType::Poll)?;
        self.check_loops()
    }

    /// Reports the loops that the driver cut short in the last frame, unless that has been done.
    fn check_loops(&mut self) -> Result<(), Diagnostics> {
        match &mut self.running {
            Some(Running { loop_watch: Some(watch), prepared, .. }) => watch.check(&self.gpu.0.device, prepared.plan()),
            _ => Ok(()),
        }
    }

    /// wgpu checks commands only when their encoder finishes, so this finishes each pass by itself.
    fn blame(&self) -> Option<Diagnostic> {
        let running = self.running.as_ref()?;
        running.commands().find_map(|(index, command)| {
            let pass = &running.prepared.plan().passes[index];
            let mut encoder = self.gpu.0.device.encoder(&pass.name);
            let finish = || {
                let mut batches = Batches::single(&self.gpu.0.device, &mut encoder);
                running.encode_pass(&mut batches, (index, command), &self.scene, None);
                encoder.finish()
            };
            self.gpu.0.device.guard_pass(pass, finish).err()
        })
    }

    /// Records a frame into an encoder of its own, and submits it.
    pub fn render(&mut self, frame: &Frame<'_>) -> Result<(), Diagnostics> {
        let mut encoder = self.gpu.0.device.encoder("frame");
        self.record_for(Owner::Renderer, &mut encoder, frame)?;
        self.submit(encoder)
    }

    fn running(&self) -> Result<&Running, Diagnostic> {
        self.running.as_ref().ok_or_else(nothing_installed)
    }

    /// The texture of a position in [`Plan::resources`]. A transient one holds its last tenant.
    #[doc(hidden)]
    pub fn texture(&self, resource: usize) -> Option<&wgpu::Texture> {
        Some(&self.running.as_ref()?.target(resource)?.texture)
    }

    /// The buffer of a position in [`Plan::resources`]. A transient one holds its last tenant.
    #[doc(hidden)]
    pub fn buffer(&self, resource: usize) -> Option<&wgpu::Buffer> {
        self.running.as_ref()?.buffer(resource)
    }

    /// Reads back a target, such as one of [`Plan::captures`], as the last submitted frame left it.
    #[doc(hidden)]
    pub fn read(&self, target: ResourcePart) -> Result<Pixels, Diagnostic> {
        let missing =
            || Diagnostic::error(Code::Usage, "there is nothing to read: it is not a target, or no frame has drawn it");
        let (texture, part) = self.holder(target).ok_or_else(missing)?;
        let pixels = self.gpu.read_texture(texture, part)?;
        // An sRGB import may lie in a linear texture.
        let declared = self.plan().and_then(|plan| plan.resources[target.resource].kind.target()).map(|it| it.format);
        Ok(Pixels { format: declared.filter(|format| format.is_srgb()).unwrap_or(pixels.format), ..pixels })
    }

    /// The texture that holds a part of a target, and the part within it.
    pub(crate) fn holder(&self, target: ResourcePart) -> Option<(&wgpu::Texture, Part)> {
        let (holder, part) = self.running.as_ref()?.target(target.resource)?.holder(target.part);
        Some((&holder.texture, part))
    }

    /// The size of one of the scene's tables, if the last frame filled it.
    #[cfg(feature = "viewer")]
    pub(crate) fn table_storage(&self, name: &str) -> Option<crate::render::Storage> {
        self.scene.table_storage(name)
    }

    /// Reads back `output`.
    pub fn read_output(&self) -> Result<Pixels, Diagnostic> {
        self.read(ResourcePart { resource: 0, part: Part::default() })
    }

    /// The memory of the installed plan at its size, with the scene.
    #[doc(hidden)]
    pub fn memory(&self) -> MemoryUse {
        self.running.as_ref().map(|it| running::memory_use(&it.prepared, it.size, &self.scene)).unwrap_or_default()
    }

    /// What the last frame's mesh passes drew.
    #[doc(hidden)]
    pub fn drawn(&self) -> Drawn {
        self.drawn
    }

    /// Turns the timing of passes on or off. It is off at first.
    #[doc(hidden)]
    pub fn set_timing(&mut self, enabled: bool) {
        self.timer.enabled = enabled;
    }

    /// Counts the time that posing the scene took towards the next frame's.
    #[doc(hidden)]
    pub fn note_posing(&mut self, time: Duration) {
        self.timer.posing = time;
    }

    /// The times of the latest frame whose queries have come back. It never blocks.
    #[doc(hidden)]
    pub fn timings(&mut self) -> Option<&Timings> {
        self.timer.latest(&self.gpu.0.device, wgpu::PollType::Poll)
    }

    /// Waits for the submitted frames, and gives the times of the last.
    #[doc(hidden)]
    pub fn wait_for_timings(&mut self) -> Option<&Timings> {
        self.timer.latest(&self.gpu.0.device, wgpu::PollType::wait_indefinitely())
    }
}

fn nothing_installed() -> Diagnostic {
    Diagnostic::error(Code::Usage, "no technique is installed")
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Renderer").field(&self.plan().map(|plan| &plan.name)).finish()
    }
}

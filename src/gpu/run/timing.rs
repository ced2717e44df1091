//! Times passes: on the CPU with a clock, and on the GPU with timestamp queries.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use web_time::Instant;

use wgpu::BufferUsages;

use super::spans::{self, Span};
use crate::gpu::device::{Device, Platform};
use crate::plan::Plan;

/// How many frames may wait for their queries. A frame beyond that drops the oldest.
const IN_FLIGHT: usize = 8;

/// The times of one frame.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Timings {
    /// One for each pass of the plan, in order.
    pub passes: Vec<PassTiming>,
    /// Milliseconds to pose the scene, to record the frame and, where the renderer did so, to submit it.
    pub cpu_ms: f64,
    /// The part of `cpu_ms` that went on posing the scene.
    pub posing_ms: f64,
    /// Milliseconds from the start of skinning, or else of the first pass, to the end of the last, on a device that
    /// has timestamp queries.
    pub gpu_ms: Option<f64>,
}

/// The times of one pass.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PassTiming {
    /// The pass's name in the plan.
    pub name: String,
    /// The author's passes that were fused into it.
    pub fused: Vec<String>,
    /// False for a `once` pass or a mesh pass that had nothing to do.
    pub ran: bool,
    /// Milliseconds to record it. wgpu does most of its own work later, for the frame as a whole.
    pub cpu_ms: f64,
    /// Milliseconds on the GPU, on a device that has timestamp queries. Where passes overlap, each moment counts once.
    pub gpu_ms: Option<f64>,
}

#[derive(Default)]
pub(crate) struct Timer {
    pub enabled: bool,
    /// What posing the scene for the next frame took.
    pub posing: Duration,
    pending: VecDeque<TimedFrame>,
    idle: Vec<QueryBuffers>,
    latest: Option<Timings>,
}

pub(crate) struct TimedFrame {
    timings: Timings,
    buffers: Option<QueryBuffers>,
    /// The passes that were given queries, in the order of the queries. `None` is the backend's own work.
    queried: Vec<Option<usize>>,
    /// While its queries wait to be resolved, it is set once the GPU has finished the frame.
    unresolved: Option<Arc<OnceLock<()>>>,
    /// Whether the results could be mapped, once that is known.
    mapped: Arc<OnceLock<bool>>,
}

struct QueryBuffers {
    set: wgpu::QuerySet,
    /// How many passes it has room for.
    passes: usize,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    /// What each pair of queries held when it was last read.
    earlier: Vec<Span>,
}

/// Where one pass writes its two timestamps.
#[derive(Clone, Copy)]
pub(crate) struct Queries<'a>(&'a wgpu::QuerySet, u32);

impl<'a> Queries<'a> {
    pub fn for_raster(self) -> wgpu::RenderPassTimestampWrites<'a> {
        let (beginning_of_pass_write_index, end_of_pass_write_index) = (Some(self.1), Some(self.1 + 1));
        wgpu::RenderPassTimestampWrites { query_set: self.0, beginning_of_pass_write_index, end_of_pass_write_index }
    }

    pub fn for_compute(self) -> wgpu::ComputePassTimestampWrites<'a> {
        let (beginning_of_pass_write_index, end_of_pass_write_index) = (Some(self.1), Some(self.1 + 1));
        wgpu::ComputePassTimestampWrites { query_set: self.0, beginning_of_pass_write_index, end_of_pass_write_index }
    }
}

impl Timer {
    pub fn begin(&mut self, device: &Device, plan: &Plan) -> Option<TimedFrame> {
        if !self.enabled {
            return None;
        }
        self.resolve_finished(device);
        self.collect(device);
        let has_queries = device.raw.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let passes = (plan.passes.len() + 1).min(wgpu::QUERY_SET_MAX_QUERIES as usize / 2);
        self.idle.retain(|buffers| buffers.passes >= passes);
        let buffers = has_queries.then(|| self.idle.pop().unwrap_or_else(|| QueryBuffers::new(device, passes)));
        let at_rest = |pass: &crate::plan::PlanPass| PassTiming {
            name: pass.name.clone(),
            fused: pass.fused.clone(),
            ..Default::default()
        };
        let timings = Timings { passes: plan.passes.iter().map(at_rest).collect(), ..Default::default() };
        Some(TimedFrame { timings, buffers, queried: Vec::new(), unresolved: None, mapped: Arc::default() })
    }

    pub fn end(
        &mut self,
        device: &Device,
        mut frame: TimedFrame,
        encoder: &mut wgpu::CommandEncoder,
        started: Instant,
    ) {
        // wgpu puts no barrier ahead of a resolve on Metal, so it could run before the passes that it reads.
        if device.platform == Platform::Metal && !frame.queried.is_empty() {
            let is_done = Arc::clone(frame.unresolved.insert(Arc::default()));
            encoder.on_submitted_work_done(move || _ = is_done.set(()));
        } else {
            frame.resolve(encoder);
        }
        frame.timings.posing_ms = milliseconds(std::mem::take(&mut self.posing));
        frame.timings.cpu_ms = frame.timings.posing_ms + milliseconds(started.elapsed());
        if self.pending.len() == IN_FLIGHT {
            self.pending.pop_front();
        }
        self.pending.push_back(frame);
    }

    /// Adds the time that submitting the last frame took.
    pub fn add_submission(&mut self, time: Duration) {
        if let Some(frame) = self.pending.back_mut().filter(|_| self.enabled) {
            frame.timings.cpu_ms += milliseconds(time);
        }
    }

    pub fn latest(&mut self, device: &Device, poll: wgpu::PollType) -> Option<&Timings> {
        device.poll(poll.clone()).ok()?;
        if self.resolve_finished(device) {
            device.poll(poll).ok()?;
        }
        self.collect(device);
        self.latest.as_ref()
    }

    /// Submits the resolves that were waiting for their frames to finish, and says whether there were any.
    fn resolve_finished(&mut self, device: &Device) -> bool {
        let mut encoder = None;
        for frame in &mut self.pending {
            if frame.unresolved.take_if(|is_done| is_done.get().is_some()).is_some() {
                frame.resolve(encoder.get_or_insert_with(|| device.encoder("timestamps")));
            }
        }
        let Some(encoder) = encoder else { return false };
        device.guard("the timestamps", || device.queue.submit([encoder.finish()])).is_ok()
    }

    fn collect(&mut self, device: &Device) {
        // Frames finish in order, so any before a finished one were never submitted.
        let finished = self.pending.iter().rposition(|frame| frame.mapped.get().is_some()).map_or(0, |last| last + 1);
        for mut frame in self.pending.drain(..finished).filter(|frame| frame.mapped.get().is_some()) {
            frame.read(device);
            self.idle.extend(frame.buffers);
            self.latest = Some(frame.timings);
        }
    }
}

impl TimedFrame {
    /// The next queries, for a pass or for work that counts only towards the whole frame.
    pub fn queries(&mut self, pass: Option<usize>) -> Option<Queries<'_>> {
        let buffers = self.buffers.as_ref().filter(|buffers| self.queried.len() < buffers.passes)?;
        let queries = Queries(&buffers.set, 2 * self.queried.len() as u32);
        self.queried.push(pass);
        Some(queries)
    }

    pub fn pass<T>(&mut self, pass: usize, encode: impl FnOnce(Option<Queries<'_>>) -> T) -> T {
        let queries = self.queries(Some(pass));
        let started = Instant::now();
        let value = encode(queries);
        let timing = &mut self.timings.passes[pass];
        (timing.ran, timing.cpu_ms) = (true, milliseconds(started.elapsed()));
        value
    }

    /// Records what brings the queries to the CPU.
    fn resolve(&self, encoder: &mut wgpu::CommandEncoder) {
        let mapped = Arc::clone(&self.mapped);
        match self.buffers.as_ref().filter(|_| !self.queried.is_empty()) {
            Some(QueryBuffers { set, resolved, readable, .. }) => {
                encoder.resolve_query_set(set, 0..2 * self.queried.len() as u32, resolved, 0);
                encoder.copy_buffer_to_buffer(resolved, 0, readable, 0, resolved.size());
                encoder.map_buffer_on_submit(readable, wgpu::MapMode::Read, .., move |outcome| {
                    mapped.get_or_init(|| outcome.is_ok());
                });
            }
            None => _ = mapped.set(false),
        }
    }

    fn read(&mut self, device: &Device) {
        let Some(buffers) = &mut self.buffers else { return };
        self.timings.gpu_ms = Some(0.0);
        self.timings.passes.iter_mut().filter(|pass| !pass.ran).for_each(|pass| pass.gpu_ms = Some(0.0));
        if self.mapped.get() != Some(&true) {
            return;
        }
        let read = buffers.readable.get_mapped_range(..).map(|bytes| bytemuck::pod_collect_to_vec::<u8, Span>(&bytes));
        buffers.readable.unmap();
        let read = read.unwrap_or_default().into_iter().take(self.queried.len()).zip(&mut buffers.earlier);
        let spans = Vec::from_iter(read.map(|(span, earlier)| spans::written(span, std::mem::replace(earlier, span))));
        let period = f64::from(device.queue.get_timestamp_period());
        let in_milliseconds = |ticks: u64| ticks as f64 * period / 1e6;
        for (&pass, share) in self.queried.iter().zip(spans::shares(&spans)) {
            if let Some(pass) = pass {
                self.timings.passes[pass].gpu_ms = share.map(in_milliseconds);
            }
        }
        self.timings.gpu_ms = spans::whole(&spans).map(in_milliseconds);
    }
}

impl QueryBuffers {
    fn new(device: &Device, passes: usize) -> Self {
        let (label, count) = ("timestamps", 2 * passes as u32);
        let descriptor = wgpu::QuerySetDescriptor { label: Some(label), ty: wgpu::QueryType::Timestamp, count };
        let size = u64::from(count * wgpu::QUERY_SIZE);
        Self {
            set: device.raw.create_query_set(&descriptor),
            passes,
            earlier: vec![Span::default(); passes],
            resolved: device.create_buffer(label, size, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: device.create_buffer(label, size, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
        }
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// The median of some times. Unlike their mean, it ignores a first frame in which the driver finishes its pipelines.
#[cfg(feature = "viewer")]
pub(crate) fn median(mut times: Vec<f64>) -> Option<f64> {
    times.sort_by(f64::total_cmp);
    times.get(times.len().checked_sub(1)? / 2).copied()
}

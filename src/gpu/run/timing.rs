//! Times passes: on the CPU with a clock, and on the GPU with timestamp queries.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use web_time::Instant;

use wgpu::BufferUsages;

use crate::gpu::device::Device;
use crate::plan::Plan;

/// How many frames may wait for their queries. A frame beyond that drops the oldest.
const IN_FLIGHT: usize = 4;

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
    /// Milliseconds on the GPU, on a device that has timestamp queries.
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
    /// Whether the results could be mapped, once that is known.
    mapped: Arc<OnceLock<bool>>,
}

struct QueryBuffers {
    set: wgpu::QuerySet,
    /// How many passes it has room for.
    passes: usize,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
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
        Some(TimedFrame { timings, buffers, queried: Vec::new(), mapped: Arc::default() })
    }

    pub fn end(&mut self, mut frame: TimedFrame, encoder: &mut wgpu::CommandEncoder, started: Instant) {
        let mapped = Arc::clone(&frame.mapped);
        match frame.buffers.as_ref().filter(|_| !frame.queried.is_empty()) {
            Some(QueryBuffers { set, resolved, readable, .. }) => {
                encoder.resolve_query_set(set, 0..2 * frame.queried.len() as u32, resolved, 0);
                encoder.copy_buffer_to_buffer(resolved, 0, readable, 0, resolved.size());
                encoder.map_buffer_on_submit(readable, wgpu::MapMode::Read, .., move |outcome| {
                    mapped.get_or_init(|| outcome.is_ok());
                });
            }
            None => _ = mapped.set(false),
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
        device.poll(poll).ok()?;
        self.collect(device);
        self.latest.as_ref()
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

    fn read(&mut self, device: &Device) {
        let Some(buffers) = &self.buffers else { return };
        self.timings.gpu_ms = Some(0.0);
        self.timings.passes.iter_mut().filter(|pass| !pass.ran).for_each(|pass| pass.gpu_ms = Some(0.0));
        if self.mapped.get() != Some(&true) {
            return;
        }
        let read =
            buffers.readable.get_mapped_range(..).map(|bytes| bytemuck::pod_collect_to_vec::<u8, [u64; 2]>(&bytes));
        buffers.readable.unmap();
        let mut spans = read.unwrap_or_default();
        spans.truncate(self.queried.len());
        let period = f64::from(device.queue.get_timestamp_period());
        let between = |start: u64, end: u64| end.saturating_sub(start) as f64 * period / 1e6;
        for (pass, [start, end]) in self.queried.iter().zip(&spans).filter_map(|(pass, span)| pass.zip(Some(*span))) {
            self.timings.passes[pass].gpu_ms = Some(between(start, end));
        }
        self.timings.gpu_ms = spans.first().zip(spans.last()).map(|(first, last)| between(first[0], last[1]));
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

//! Times gathered over the frames of `render --stats` and `profile`.

use std::path::Path;

use serde_json::{Value, json};

use crate::gpu::median;
use crate::host::Host;
use crate::inspect::write_atomically;
use crate::source::Diagnostic;

#[derive(Default)]
pub struct Stats {
    pub frames: usize,
    /// The times of whole frames.
    pub whole: Samples,
    pub passes: Vec<Samples>,
}

/// The milliseconds of one pass, or of the whole frame, in each frame that ran it.
#[derive(Default)]
pub struct Samples {
    pub name: String,
    pub fused: Vec<String>,
    cpu: Vec<f64>,
    gpu: Vec<f64>,
}

impl Stats {
    pub fn start(host: &mut Host) -> Self {
        host.renderer_mut().set_timing(true);
        Self::default()
    }

    /// Waits for the times of the frame just submitted.
    pub fn note_frame(&mut self, host: &mut Host) {
        self.frames += 1;
        let Some(timings) = host.renderer_mut().wait_for_timings() else { return };
        self.whole.add(timings.cpu_ms, timings.gpu_ms);
        for pass in timings.passes.iter().skip(self.passes.len()) {
            self.passes.push(Samples { name: pass.name.clone(), fused: pass.fused.clone(), ..Samples::default() });
        }
        for (samples, pass) in self.passes.iter_mut().zip(&timings.passes).filter(|(_, pass)| pass.ran) {
            samples.add(pass.cpu_ms, pass.gpu_ms);
        }
    }

    pub fn write(&self, path: &Path, host: &Host) -> Result<(), Diagnostic> {
        write_atomically(path, format!("{:#}\n", self.json(host)).as_bytes())
    }

    fn json(&self, host: &Host) -> Value {
        let (loading, device) = (host.counters(), host.gpu().counters());
        let (memory, drawn) = (host.renderer().memory(), host.renderer().drawn());
        let passes = self.passes.iter().map(|pass| {
            json!({ "name": pass.name, "fused": pass.fused, "runs": pass.runs(), "cpuMs": pass.cpu_ms(), "gpuMs": pass.gpu_ms() })
        });
        json!({
            "adapter": host.gpu().adapter().get_info().name,
            "size": host.recipe().size,
            "frames": self.frames,
            "compiles": loading.compiles,
            "cacheHits": loading.cache_hits,
            "pipelinesBuilt": device.pipelines_built,
            "texturesCreated": device.textures_created,
            "buffersCreated": device.buffers_created,
            "bindGroupsCreated": device.bind_groups_created,
            "bytesUploaded": device.bytes_uploaded,
            "transientBytes": memory.transient_bytes,
            "transientBytesUnaliased": memory.transient_bytes_unaliased,
            "totalBytes": memory.total_bytes,
            "draws": drawn.draws,
            "objects": drawn.objects,
            "cpuMs": self.whole.cpu_ms(),
            "gpuMs": self.whole.gpu_ms(),
            "passes": passes.collect::<Value>(),
        })
    }
}

impl Samples {
    pub fn runs(&self) -> usize {
        self.cpu.len()
    }

    pub fn cpu_ms(&self) -> Option<f64> {
        median(self.cpu.clone())
    }

    /// `None` on an adapter with no timestamp queries.
    pub fn gpu_ms(&self) -> Option<f64> {
        median(self.gpu.clone())
    }

    fn add(&mut self, cpu_ms: f64, gpu_ms: Option<f64>) {
        self.cpu.push(cpu_ms);
        self.gpu.extend(gpu_ms);
    }
}

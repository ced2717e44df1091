//! Finds out whether an adapter runs per-pixel work faster as compute than as fragments.

use std::time::{Duration, Instant};

use wgpu::TextureUsages;

use super::{Gpu, utility};
use crate::source::Diagnostic;

const SUBJECT: &str = "the adapter measurement";
const SIDE: u32 = 1024;
const PASSES: usize = 4;
/// The fastest round counts, since the first also pays for the driver's own set-up.
const ROUNDS: usize = 3;
/// How many times faster compute has to be. Noise and small gains leave passes as they were written.
const CLEAR_GAIN: u32 = 2;

impl Gpu {
    /// Whether fullscreen passes are clearly faster as compute on this adapter, as they are on
    /// GPUs with little raster hardware. The first call submits a short measurement and waits for it.
    pub fn prefers_compute(&self) -> bool {
        // A software adapter runs both stages on the same cores, and is slow to compile the test.
        let measure =
            || !self.0.is_software && self.measure().is_ok_and(|[raster, compute]| raster > compute * CLEAR_GAIN);
        *self.0.prefers_compute.get_or_init(measure)
    }

    fn measure(&self) -> Result<[Duration; 2], Diagnostic> {
        let trial = self.guard(SUBJECT, || Trial::new(self))?;
        let mut fastest = [Duration::MAX; 2];
        for _ in 0..ROUNDS {
            for (fastest, encode) in fastest.iter_mut().zip([Trial::draw, Trial::dispatch]) {
                self.run(SUBJECT, |encoder| (0..PASSES).for_each(|_| encode(&trial, encoder)))?;
                let submitted = Instant::now();
                self.wait()?;
                *fastest = submitted.elapsed().min(*fastest);
            }
        }
        Ok(fastest)
    }
}

struct Trial {
    view: wgpu::TextureView,
    raster: wgpu::RenderPipeline,
    compute: wgpu::ComputePipeline,
    storage: wgpu::BindGroup,
}

impl Trial {
    fn new(gpu: &Gpu) -> Self {
        let (format, usage) =
            (wgpu::TextureFormat::Rgba16Float, TextureUsages::RENDER_ATTACHMENT | TextureUsages::STORAGE_BINDING);
        let view = gpu
            .create_texture(&utility::flat_texture(SUBJECT, [SIDE; 2], format, usage))
            .create_view(&Default::default());
        let module = utility::module(gpu, include_str!("measure.wgsl"));
        let compute = utility::compute_pipeline(gpu, &module, "as_compute");
        let picture = (0, wgpu::BindingResource::TextureView(&view));
        let storage = gpu.create_bind_group(SUBJECT, &compute.get_bind_group_layout(0), [picture]);
        Self { raster: utility::covering_pipeline(gpu, &module, "as_fragment", format), view, compute, storage }
    }

    fn draw(&self, encoder: &mut wgpu::CommandEncoder) {
        let mut pass = utility::begin_pass(encoder, SUBJECT, &self.view);
        pass.set_pipeline(&self.raster);
        pass.draw(0..3, 0..1);
    }

    fn dispatch(&self, encoder: &mut wgpu::CommandEncoder) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.compute);
        pass.set_bind_group(0, &self.storage, &[]);
        pass.dispatch_workgroups(SIDE / 8, SIDE / 8, 1);
    }
}

//! Finds out whether an adapter runs per-pixel work faster as compute than as fragments.

use std::time::{Duration, Instant};

use wgpu::TextureUsages;

use super::{Device, Platform, utility};
use crate::source::Diagnostic;

const SUBJECT: &str = "the adapter measurement";
const SIDE: u32 = 1024;
const PASSES: usize = 4;
/// The fastest round counts, since the first also pays for the driver's own set-up.
const ROUNDS: usize = 3;
/// How many times faster compute has to be. Noise and small gains leave passes as they were written.
const CLEAR_GAIN: u32 = 2;

/// Whether fullscreen passes are clearly faster as compute. It submits a short measurement, and waits for it.
pub(crate) fn prefers_compute(device: &Device) -> bool {
    // A software adapter runs both stages on the same cores, and is slow to compile the test.
    // Metal starts on each pass while the next is still being submitted, so the wait would time only part of the work.
    let can_measure = !device.is_software && device.platform != Platform::Metal;
    can_measure && measure(device).is_ok_and(|[raster, compute]| raster > compute * CLEAR_GAIN)
}

fn measure(device: &Device) -> Result<[Duration; 2], Diagnostic> {
    let trial = device.guard(SUBJECT, || Trial::new(device))?;
    let mut fastest = [Duration::MAX; 2];
    for _ in 0..ROUNDS {
        for (fastest, encode) in fastest.iter_mut().zip([Trial::draw, Trial::dispatch]) {
            device.run(SUBJECT, |encoder| (0..PASSES).for_each(|_| encode(&trial, encoder)))?;
            let submitted = Instant::now();
            device.wait()?;
            *fastest = submitted.elapsed().min(*fastest);
        }
    }
    Ok(fastest)
}

struct Trial {
    view: wgpu::TextureView,
    raster: wgpu::RenderPipeline,
    compute: wgpu::ComputePipeline,
    storage: wgpu::BindGroup,
}

impl Trial {
    fn new(device: &Device) -> Self {
        let (format, usage) =
            (wgpu::TextureFormat::Rgba16Float, TextureUsages::RENDER_ATTACHMENT | TextureUsages::STORAGE_BINDING);
        let view = device
            .create_texture(&utility::flat_texture(SUBJECT, [SIDE; 2], format, usage))
            .create_view(&Default::default());
        let module = utility::module(device, include_str!("measure.wgsl"));
        let compute = utility::compute_pipeline(device, &module, "as_compute");
        let picture = (0, wgpu::BindingResource::TextureView(&view));
        let storage = device.create_bind_group(SUBJECT, &compute.get_bind_group_layout(0), [picture]);
        Self { raster: utility::covering_pipeline(device, &module, "as_fragment", format), view, compute, storage }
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

//! Finds a frame that is too long for one encoder. jess submits its own encoders in batches, but not a caller's: that
//! could put the frame ahead of work which the caller means to submit first.

use super::encode::can_join;
use super::running::Running;
use super::transfers;
use crate::gpu::device::Device;
use crate::source::{Code, Diagnostic};

impl Running {
    /// The error is at the pass that takes the most. It must be called after [`Running::get_ready`].
    pub fn check_fits_one_encoder(&self, device: &Device) -> Result<(), Diagnostic> {
        let Some(most) = device.most_passes() else { return Ok(()) };
        let plan = self.prepared.plan();
        let clears = |list| transfers::passes(list, &self.allocation);
        // Each scene may move its objects and deform its meshes, and the output may be copied to the caller's texture.
        let mut total = 2 * (1 + self.models.len()) + 1 + clears(&plan.start) + clears(&plan.finish);
        let (mut previous, mut largest) = (None, (0, None));
        for (index, command) in self.commands() {
            let pass = &plan.passes[index];
            let is_joined = previous.replace(command).is_some_and(|previous| can_join(previous, command));
            let is_sifted = pass.work.draw_set().is_some() && pass.counts.is_some();
            let passes = usize::from(!is_joined) + usize::from(is_sifted) + clears(&pass.before) + clears(&pass.after);
            total += passes;
            if passes > largest.0 {
                largest = (passes, pass.origin.clone());
            }
        }
        if total <= most {
            return Ok(());
        }
        let message = format!(
            "a frame of technique \"{}\" takes up to {total} passes, counting one for each layer that it clears, and on Metal one encoder holds {most}",
            plan.name
        );
        let help = "call `render` in place of `record`, and jess submits the frame in parts";
        Err(Diagnostic::error(Code::DeviceLimit, message).at(largest.1).with_help(help))
    }
}

//! Going on with another device, after losing one or when the user asks for it.

use std::time::{Duration, Instant};

use super::Session;
use super::comparison::Comparison;
use crate::gpu::Gpu;
use crate::source::{Code, Diagnostic, Diagnostics};

/// A second loss of the device this soon after the first is blamed on the technique.
const RELAPSE: Duration = Duration::from_secs(20);

#[derive(Default)]
pub(super) struct Recovery {
    /// Whether the device was destroyed on purpose, and has not been replaced yet.
    is_restarting: bool,
    /// When a device was last replaced after a real loss.
    last_loss: Option<Instant>,
}

impl Recovery {
    /// Whether a build failed only because the user restarted the device under it.
    pub fn is_expected(&self, errors: &Diagnostics) -> bool {
        self.is_restarting && errors.iter().all(|error| error.code == Code::DeviceLost)
    }
}

impl Session {
    /// Destroys the device. The window then replaces it as it would a lost one, but reports no fault.
    pub fn restart_device(&mut self) {
        self.recovery.is_restarting = true;
        self.host.gpu().device().destroy();
        // wgpu marks the device as lost only when it is next polled.
        self.host.gpu().wait().ok();
    }

    /// Notes that the device has gone, and the picture with it.
    pub fn lose_device(&mut self, cause: Diagnostic) {
        self.picture = None;
        self.comparison.iter_mut().for_each(Comparison::lose_device);
        if !self.recovery.is_restarting {
            self.fail(cause.into());
        }
    }

    /// Goes on with another device. If the technique seems to be what loses them, it is paused.
    pub fn use_device(&mut self, gpu: &Gpu) {
        let cause = std::mem::take(&mut self.failure);
        self.change(|host| host.set_gpu(gpu));
        self.move_comparison();
        self.reset_history();
        if std::mem::take(&mut self.recovery.is_restarting) {
            return self.note("restarted the GPU device".to_owned());
        }
        let last_loss = self.recovery.last_loss.replace(Instant::now());
        if last_loss.is_some_and(|at| at.elapsed() < RELAPSE) {
            self.clock.is_paused = true;
            self.notify(format!("{cause}; paused on a new one, since it keeps happening"));
        } else {
            self.notify(format!("{cause}; going on with a new one"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::Source;
    use crate::viewer::{Event, Options};

    /// Replaces a lost device as the window does, and returns the codes of the faults that were reported.
    fn recover(session: &mut Session) -> Vec<Code> {
        session.lose_device(session.host.gpu().lost().expect("the device is lost"));
        session.use_device(&Gpu::open().unwrap());
        let errors = session.take_events().into_iter().flat_map(|event| match event {
            Event::Failed(errors) => errors,
            _ => Diagnostics::default(),
        });
        errors.map(|error| error.code).collect()
    }

    #[test]
    fn a_loss_is_a_fault_and_a_second_one_pauses_but_a_restart_is_neither() {
        let gpu = match Gpu::open() {
            Ok(gpu) => gpu,
            Err(why) => return assert!(std::env::var_os("CI").is_none(), "{why}"),
        };
        let script = "return jess.shader.program({ fragment = function() return jess.shader.vec4(1) end })";
        let mut session = Session::new(&gpu, &Options::new(Source::script("white.jsl", script)), [4, 4], || ());
        for _ in 0..2 {
            session.restart_device();
            assert_eq!((recover(&mut session), session.clock.is_paused), (vec![], false));
        }
        for is_paused in [false, true] {
            session.host.gpu().device().destroy();
            session.host.gpu().wait().unwrap_err();
            assert_eq!((recover(&mut session), session.clock.is_paused), (vec![Code::DeviceLost], is_paused));
        }
    }
}

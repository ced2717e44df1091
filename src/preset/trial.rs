//! Takes back a change whose build fails.

use crate::host::{Host, Staging, Tuning};
use crate::source::Diagnostics;

/// What a host showed before a change. A host that is watching keeps a change that it cannot build, since a save may
/// mend it. That suits a script, but a wrong preset or file name should cost a message and nothing else.
#[derive(Debug)]
pub struct Trial {
    tuning: Option<Tuning>,
    staging: Staging,
    standing: Diagnostics,
}

impl Trial {
    /// Call it before the change.
    pub fn begin(host: &Host) -> Self {
        Self { tuning: host.tuning(), staging: host.staging(), standing: host.diagnostics() }
    }

    /// Call it once the host has stopped building and has been polled. If the change brought errors, it is undone.
    pub fn finish(self, host: &mut Host) -> Result<(), Diagnostics> {
        let is_new = |found: &_| !self.standing.contains(found);
        let errors: Diagnostics = host.diagnostics().into_iter().filter(|it| it.is_error() && is_new(it)).collect();
        if errors.is_empty() {
            return Ok(());
        }
        self.undo(host)?;
        Err(errors)
    }

    /// Puts back the settings, the scene and the camera.
    pub fn undo(self, host: &mut Host) -> Result<(), Diagnostics> {
        if host.staging() != self.staging || host.has_scene_errors() {
            host.restage(self.staging)?;
        }
        self.tuning.map_or(Ok(()), |tuning| host.set_tuning(&tuning))
    }
}

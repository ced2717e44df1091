//! Where a host stands: with its builds, its settings, its technique and its scene.

use crate::source::{Diagnostic, Diagnostics};

/// The parts change independently. The default is the state of a new host.
#[derive(Default)]
pub(super) struct HostState {
    pub mode: Mode,
    pub settings: SettingsCheck,
    pub last_build: LastBuild,
    pub scene_source: SceneSource,
    pub scene_upload: SceneUpload,
}

/// What a change does about its build.
#[derive(Default)]
pub(super) enum Mode {
    /// It waits for the build, and is undone if that fails.
    #[default]
    Waiting,
    /// It returns at once, and saves start builds too. `warning` says why saves go unnoticed, if they do.
    Watching { warning: Option<Diagnostic> },
}

/// Whether the recipe's settings are known to name things in the technique.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum SettingsCheck {
    /// The next build has to check them, and fails if one names nothing.
    #[default]
    Pending,
    /// A build has accepted them. One that a later save leaves with nothing to name is ignored.
    Passed,
}

/// What became of the latest build of the technique.
#[derive(Clone, Default)]
pub(super) enum LastBuild {
    /// It was swapped in, or there has been none.
    #[default]
    Good,
    Failed(Diagnostics),
    /// It compiled, but could not be allocated for the viewport. It is tried again at another size.
    TooLarge(Diagnostics),
}

/// Where the scene comes from.
pub(super) enum SceneSource {
    /// A file, or the built-in scene. `errors` are those of the latest attempt to read it.
    Opened { errors: Diagnostics },
    /// The embedding program set it. A file that was still loading at that time is no longer wanted.
    Given,
}

impl Default for SceneSource {
    fn default() -> Self {
        Self::Opened { errors: Diagnostics::default() }
    }
}

/// Whether the renderer has the scene as the host has it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum SceneUpload {
    #[default]
    Needed,
    Done,
}

impl HostState {
    pub fn is_watching(&self) -> bool {
        matches!(self.mode, Mode::Watching { .. })
    }

    /// What the latest builds and the watcher had to report.
    pub fn faults(&self) -> Diagnostics {
        let mut faults = Diagnostics::default();
        if let LastBuild::Failed(errors) | LastBuild::TooLarge(errors) = &self.last_build {
            faults.extend(errors.clone());
        }
        if let SceneSource::Opened { errors } = &self.scene_source {
            faults.extend(errors.clone());
        }
        if let Mode::Watching { warning } = &self.mode {
            faults.extend(warning.clone());
        }
        faults
    }
}

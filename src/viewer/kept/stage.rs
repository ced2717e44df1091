//! Putting the camera, the variant and the hidden nodes back, and keeping them for each scene.

use super::file::{Camera, Stage};
use crate::host::{Host, Staging};
use crate::scene::OrbitCamera;
use crate::source::scope::resolve;
use crate::viewer::session::Session;

/// How many scenes are remembered for one technique.
const MOST_SCENES: usize = 32;
/// Stands for the path of the scene that a built file carries.
const CARRIED_SCENE: &str = "@jess/carried";

pub(super) struct Stages {
    /// The latest comes first.
    pub kept: Vec<Stage>,
    /// How the open scene stood when it was last looked at. Only what changes from there is the user's own doing.
    seen: Option<Staging>,
    /// What was put back.
    pub restored: Stage,
}

impl Stages {
    pub fn new(kept: Vec<Stage>) -> Self {
        Self { kept, seen: None, restored: Stage::default() }
    }

    /// Puts back whatever flags have left at its default.
    pub fn restore(&mut self, session: &mut Session) {
        let staging = session.host.staging();
        let now = stage(&staging);
        let Some(kept) = self.kept.iter().find(|kept| kept.file == now.file) else { return };
        if let Some(camera) = kept.camera.filter(|_| now.camera.is_none() && staging.camera.is_none()) {
            let scene = session.host.model().scene_to_draw();
            let [eye, look_at] = [camera.eye, camera.look_at].map(|at| Some(scene.to_world(at.into())));
            match session.host.camera_mut().aim(eye, look_at, Some(camera.fov)) {
                Ok(()) => self.restored.camera = Some(camera),
                Err(error) => session.note(format!("could not restore the camera from last time: {}", error.message)),
            }
        }
        if now.hidden.is_empty() {
            // The model may have lost a node since.
            let hidden = kept.hidden.iter().filter(|node| session.host.model_mut().hide(node).is_ok());
            self.restored.hidden = hidden.cloned().collect();
        }
        if now.variant.is_none() && session.host.model_mut().set_variant(kept.variant.as_deref()).is_ok() {
            self.restored.variant.clone_from(&kept.variant);
        }
        session.invalidate();
    }

    /// Keeps what has changed since the last call.
    pub fn update(&mut self, host: &Host) {
        // This runs before every layout, so the scene's path is looked up on disk only once something has changed.
        let staging = host.staging();
        let Some(seen) = self.seen.replace(staging.clone()).filter(|seen| *seen != staging) else { return };
        let (seen, now) = (stage(&seen), stage(&staging));
        if seen.file != now.file || seen == now {
            return;
        }
        let position = self.kept.iter().position(|kept| kept.file == now.file);
        let mut kept = position.map_or(Stage { file: now.file, ..Stage::default() }, |at| self.kept.remove(at));
        if seen.camera != now.camera {
            kept.camera = now.camera;
        }
        if seen.hidden != now.hidden {
            kept.hidden = now.hidden;
        }
        if seen.variant != now.variant {
            kept.variant = now.variant;
        }
        if kept.camera.is_some() || kept.variant.is_some() || !kept.hidden.is_empty() {
            self.kept.insert(0, kept);
        }
        self.kept.truncate(MOST_SCENES);
    }

    pub fn forget_restored(&mut self, session: &mut Session) {
        let restored = std::mem::take(&mut self.restored);
        if restored.camera.is_some() {
            *session.host.camera_mut() = OrbitCamera::framing(session.host.model().scene_to_draw().bounds);
        }
        if !restored.hidden.is_empty() {
            session.host.model_mut().set_hidden_nodes(Default::default());
        }
        if restored.variant.is_some() {
            session.change(|host| host.model_mut().set_variant(None));
        }
        session.invalidate();
    }
}

fn stage(staging: &Staging) -> Stage {
    let [eye, look_at] = staging.aim();
    let aimed = eye.zip(look_at).zip(staging.fov_degrees);
    let file = staging.path.as_ref().map(|path| resolve(path).to_string_lossy().into_owned());
    Stage {
        file: file.or_else(|| staging.follows_technique().then(|| CARRIED_SCENE.to_owned())),
        camera: aimed.map(|((eye, look_at), fov)| Camera { eye: eye.into(), look_at: look_at.into(), fov }),
        hidden: staging.hide.clone(),
        variant: staging.variant.clone(),
    }
}

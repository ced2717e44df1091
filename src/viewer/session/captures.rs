//! The capture that the Inspect panel looks at, and what happens when the technique cannot give it.

use super::Session;
use crate::source::{Code, Diagnostics};
use crate::technique::Capture;

impl Session {
    /// Makes `capture` the only one that the plan keeps, unless it has been refused. With `None`, it keeps none.
    pub fn keep_capture(&mut self, capture: Option<&Capture>) {
        // A refusal is forgotten once the user has moved on, and the host has been rebuilt without its errors.
        self.refused.take_if(|(refused, _)| capture != Some(refused) && !self.host.is_building());
        let wanted = Vec::from_iter(capture.filter(|capture| self.refusal(capture).is_none()).cloned());
        if self.host.recipe().captures != wanted {
            self.host.configure(|recipe| recipe.captures = wanted).ok();
        }
    }

    /// The errors that a capture caused, if a build was refused for it.
    pub fn refusal(&self, capture: &Capture) -> Option<&Diagnostics> {
        self.refused.as_ref().filter(|(refused, _)| refused == capture).map(|(_, errors)| errors)
    }

    /// The capture that a build failed for, if it failed for one. A save may remove the resource that is being
    /// inspected, and that is no fault of the script's.
    pub(super) fn blamed_capture(&self, errors: &Diagnostics) -> Option<Capture> {
        let capture = self.host.recipe().captures.first()?;
        errors.iter().any(|error| error.code == Code::Capture).then(|| capture.clone())
    }
}

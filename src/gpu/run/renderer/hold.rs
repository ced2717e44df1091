//! Drawing one frame again and again, so that a paused simulation can be looked at without moving.
//!
//! A held renderer keeps a copy of all that its frame starts from, and goes back to that before each drawing.

// Only the viewer and the player pause.
#![cfg_attr(not(feature = "viewer"), allow(dead_code))]

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Renderer;
use crate::gpu::memory::Memory;
use crate::gpu::run::clock::Clock;
use crate::gpu::run::prepare::Prepared;
use crate::shader::Constant;
use crate::source::Diagnostics;

/// What the held frame starts from.
pub(super) struct Held {
    pub clock: Clock,
    parameters: BTreeMap<String, Constant>,
    pub once_done: HashSet<u64>,
    /// A copy of each lasting resource that the plan writes, by the id of its contents.
    pub copies: HashMap<u64, Memory>,
}

impl Renderer {
    /// Holds the next frame, which has this size. If one is held already, the next frame is that one again.
    pub(crate) fn hold(&mut self, size: [u32; 2]) -> Result<(), Diagnostics> {
        self.install(&self.running()?.prepared.clone(), size)?;
        let mut held = self.held.take().unwrap_or_else(|| Held {
            clock: self.clock.clone(),
            parameters: self.parameters.clone(),
            once_done: self.once_done.clone(),
            copies: HashMap::new(),
        });
        self.running()?.allocation.rewind(&self.gpu.0.device, &mut held.copies)?;
        // The renderer compares parameters with the last drawing's, which may differ from those before the held frame.
        if held.parameters != self.parameters {
            held.clock.disturb();
        }
        self.clock = held.clock.clone();
        self.once_done.clone_from(&held.once_done);
        self.held = Some(held);
        Ok(())
    }

    /// Lets the next frame follow the held one.
    pub(crate) fn release(&mut self) {
        self.held = None;
    }

    /// Swaps in a plan that draws the same picture as the installed one, so `stillFrames` goes on counting.
    pub(crate) fn install_equivalent(&mut self, prepared: &Prepared, size: [u32; 2]) -> Result<(), Diagnostics> {
        if self.running.as_ref().is_none_or(|running| running.size != size) {
            return self.install(prepared, size);
        }
        let (clock, held) = (self.clock.clone(), self.held.take());
        let installed = self.install(prepared, size);
        (self.clock, self.held) = (clock, held);
        installed
    }

    /// Starts `stillFrames` again in the next frame, if the last frame of `other` did.
    pub(crate) fn restart_with(&mut self, other: &Self) {
        if other.clock.has_just_restarted() {
            self.clock.disturb();
        }
    }

    /// A second renderer with this one's plan, whose next frame is the same as this one's.
    pub(crate) fn duplicate(&mut self) -> Result<Self, Diagnostics> {
        let (prepared, size) = (self.running()?.prepared.clone(), self.running()?.size);
        if self.held.is_some() {
            self.hold(size)?;
        }
        self.fork(&prepared)
    }
}

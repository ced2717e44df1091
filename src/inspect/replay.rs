//! Draws a frame again, with a copy of its technique that is changed and not optimised.

use std::sync::Arc;

use crate::gpu::Thumbnail;
use crate::host::Moment;
use crate::load::{Loaded, Loader, Recipe};
use crate::plan::Plan;
use crate::plan::retarget::output_format;
use crate::render::StoreOp;
use crate::source::{Code, Diagnostic, Diagnostics};
use crate::technique::{Capture, Technique};

impl Moment {
    pub(super) fn load_plain(&self, technique: &Technique, captures: Vec<Capture>) -> Result<Loaded, Diagnostics> {
        let mut loader = Loader::new(self.gpu.capabilities().clone());
        loader.borrow_files(&self.loaded);
        let output = output_format(self.loaded.plan());
        loader.load(&Recipe { plain: true, captures, output, ..Recipe::new(technique.clone()) })
    }

    /// What each pass writes. With no fusion, even a pass that the host has fused has targets of its own.
    pub(crate) fn thumbnails(&self) -> Result<Vec<Thumbnail>, Diagnostics> {
        let built = || Diagnostic::error(Code::NeedsScript, "a built file keeps no graph");
        let loaded = self.load_plain(self.loaded.technique().ok_or_else(built)?, Vec::new())?;
        let mut plan = Plan::clone(loaded.plan());
        let attachments = plan.passes.iter_mut().flat_map(|pass| pass.colors.iter_mut().chain(&mut pass.depth));
        attachments.for_each(|attached| attached.store = StoreOp::Store);
        self.with_renderer(&loaded, Arc::new(plan), None, |renderer| renderer.render_thumbnails(&self.frame))
    }
}

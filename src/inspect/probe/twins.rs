//! A copy of a technique whose passes run the twins of their programs, and report on their checks.

use std::collections::HashSet;
use std::sync::Arc;

use super::{add_report, not_captured};
use crate::host::Host;
use crate::load::Loaded;
use crate::plan::Capabilities;
use crate::shader::instrument::{ReachWatch, Report};
use crate::shader::wgsl::Stages;
use crate::shader::{Declaration, ExpressionKind, Program, Twin};
use crate::source::{Code, Diagnostic, Diagnostics};
use crate::technique::{Capture, Handle, Pass, Technique};

/// The feature that lets a vertex stage report. WebGPU itself lacks it, but most native devices have it.
const VERTEX_STORES: &str = "vertex-writable-storage";

/// The copy, and the passes that report in it, in the order that they run.
pub(super) struct Twinned<W> {
    pub technique: Technique,
    pub passes: Vec<WatchedPass<W>>,
    /// One for each pass whose vertex stage has checks that this device cannot report.
    pub warnings: Diagnostics,
}

pub(super) struct WatchedPass<W> {
    /// It has the twin as its program.
    pub pass: Pass,
    pub watch: W,
    pub report: Handle,
}

/// The layout of a pass's report, which can write the program that fills it.
pub(super) trait Watch {
    const TWIN: Twin;
    /// What is lost where the vertex stage cannot report.
    const LOST: &str;

    fn of(twin: &Program) -> Self;
    fn size(&self) -> u32;
    fn reporting(&self, pass: &Pass, report: &Declaration, watches_vertices: bool) -> Program;
}

impl<W: Watch> Twinned<W> {
    /// It is `None` if no pass that runs has such checks. A built file never has.
    pub fn new(loaded: &Loaded, device: &Capabilities) -> Result<Option<Self>, Diagnostic> {
        let running: Vec<_> = twinned_passes(loaded, W::TWIN).collect();
        let Some(original) = loaded.technique().filter(|_| !running.is_empty()) else { return Ok(None) };
        let mut this =
            Self { technique: Technique::clone(original), passes: Vec::new(), warnings: Diagnostics::default() };
        let watches_vertices = device.features.contains(VERTEX_STORES);
        for pass in running {
            if !watches_vertices && has_checks(&pass.spec.program, |stages| stages.vertex) {
                let message = format!("in the vertex stage of pass \"{}\", {}", pass.name, W::LOST);
                let warning = Diagnostic::warning(Code::DeviceLimit, message).at(pass.spec.origin.clone());
                this.warnings.push(warning.with_help("this device lets no vertex stage store to a buffer"));
                if !has_checks(&pass.spec.program, |stages| stages.fragment) {
                    continue;
                }
            }
            let watch = W::of(&pass.spec.program);
            let report = add_report(&mut this.technique, &format!("checks {}", this.passes.len()), watch.size())?;
            let program = watch.reporting(&pass, &this.technique.declaration(report), watches_vertices);
            this.technique.set_program(pass.name.as_str().into(), Arc::new(program));
            this.passes.push(WatchedPass { pass, watch, report });
        }
        Ok(Some(this))
    }

    pub fn buffers(&self) -> Vec<Handle> {
        self.passes.iter().map(|watched| watched.report).collect()
    }

    /// Makes a host draw the copy from now on, with the parameters and the scene that it has.
    pub fn install(&self, host: &mut Host) -> Result<(), Diagnostics> {
        let captures = self.buffers().into_iter().map(|report| Capture::new(&self.technique.resource(report).name));
        host.configure(|recipe| {
            // The technique has its extensions, options and textures already.
            (recipe.extensions, recipe.settings, recipe.notes) = Default::default();
            (recipe.source, recipe.captures, recipe.plain) = (self.technique.clone().into(), captures.collect(), true);
        })?;
        host.reset_history();
        Ok(())
    }
}

/// The passes that run and have a twin, in order, each with that as its program. The plan is asked and not the declared
/// graph, since a capture keeps passes that would be culled.
pub(super) fn twinned_passes(loaded: &Loaded, twin: Twin) -> impl Iterator<Item = Pass> {
    let names = loaded.plan().passes.iter().flat_map(|pass| pass.fused.iter().chain([&pass.name]));
    let mut seen = HashSet::new();
    names.filter(move |name| seen.insert(*name)).filter_map(move |name| {
        let technique = loaded.technique()?;
        let pass = technique.find_pass(&name.as_str().into())?;
        let program = technique.program_of(pass).twin(twin)?.clone();
        let mut pass = pass.clone();
        pass.spec.program = program;
        Some(pass)
    })
}

/// Each pass's report on the last frame of a host that a copy was installed in.
pub(super) fn read_reports(host: &Host) -> Result<Vec<Vec<u8>>, Diagnostic> {
    let captures = &host.loaded().ok_or_else(not_captured)?.plan().captures;
    let read = |resource| host.gpu().read_buffer(host.renderer().buffer(resource).ok_or_else(not_captured)?, ..);
    captures.iter().map(|capture| read(capture.resource)).collect()
}

fn has_checks(twin: &Program, in_stages: fn(Stages) -> bool) -> bool {
    let usage = twin.usage();
    let mut nodes = usage.units.iter().filter(|unit| in_stages(unit.stages)).flat_map(|unit| &unit.nodes);
    nodes.any(|&id| matches!(twin[id].kind, ExpressionKind::Check(_)))
}

/// Draws the frame of this index. It is called with each index in turn, from 0.
pub(crate) type DrawFrame<'a> = &'a dyn Fn(&mut Host, u32) -> Result<(), Diagnostics>;

impl Watch for ReachWatch {
    const TWIN: Twin = Twin::Counting;
    const LOST: &'static str = "the lines of GPU branches are not counted";

    fn of(twin: &Program) -> Self {
        Self::new(twin)
    }

    fn size(&self) -> u32 {
        self.elements()
    }

    fn reporting(&self, pass: &Pass, report: &Declaration, watches_vertices: bool) -> Program {
        self.program(&pass.spec.program, report, watches_vertices)
    }
}

impl Host {
    /// Draws the frames of `loaded` from the start, and hands `note` each of coverage's marks that a frame reaches. It
    /// gives warnings of what it could not count, and leaves the host with a copy of the technique.
    pub(crate) fn find_reached(
        &mut self,
        loaded: &Loaded,
        frames: u32,
        draw: DrawFrame,
        mut note: impl FnMut(u32),
    ) -> Result<Diagnostics, Diagnostics> {
        let Some(twinned) = Twinned::<ReachWatch>::new(loaded, self.gpu().capabilities())? else {
            return Ok(Diagnostics::default());
        };
        twinned.install(self)?;
        for index in 0..frames {
            draw(self, index)?;
            for (watched, report) in twinned.passes.iter().zip(read_reports(self)?) {
                watched.watch.reached(&Report(&report)).for_each(&mut note);
            }
        }
        Ok(twinned.warnings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::load::{Loader, Source};
    use crate::shader::instrument::AssertionWatch;

    /// No device that runs the tests lacks the feature, so this one only compiles.
    #[test]
    fn a_plain_webgpu_device_checks_the_fragment_stage_and_warns_of_the_vertex_stage() {
        let script = "local shader = jess.shader
            local check = shader.func('check', function(x) assert(x < 1) end)
            return shader.program({
                vertex = function(vertex) check(vertex.position.x) return shader.vec4(vertex.position, 1) end,
                fragment = function() check(shader.fragCoord.x) return shader.vec4(1) end,
            })";
        let device = Capabilities::default();
        let loaded = Loader::new(device.clone()).load(&Source::script("main.jsl", script).into()).unwrap();
        let twinned = Twinned::<AssertionWatch>::new(&loaded, &device).unwrap().unwrap();
        assert_eq!(twinned.warnings[0].message, "in the vertex stage of pass \"main\", assertions are not checked");

        let module = twinned.technique.compile(&device, &Default::default()).unwrap().module("main").unwrap();
        let report = module.bindings.iter().find(|binding| binding.kind.is_stored_to()).unwrap();
        assert!(report.stages.fragment && !report.stages.vertex);
    }
}

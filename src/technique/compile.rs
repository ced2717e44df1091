//! From declarations to a plan.

use std::sync::Arc;

use super::declare::Technique;
use super::programs::Earlier;
use super::resolved::ResolvedTechnique;
use super::schedule::Schedule;
use super::{CompileOptions, check_device, lower, optimize, parameters, programs, resolve, schedule};
use crate::plan::{Capabilities, Plan};
use crate::render::CompiledGraph;
use crate::shader::Program;
use crate::shader::wgsl::WgslModule;
use crate::source::Diagnostics;

/// A technique that has passed every check.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// What a backend runs.
    pub plan: Arc<Plan>,
    /// The graph as it was declared.
    pub graph: CompiledGraph,
    /// The graph that the plan runs: with captures, and after fusion.
    pub optimized: CompiledGraph,
    /// The author's passes: those that survive, in order, and then those that were culled.
    pub passes: Vec<CompiledPass>,
    /// What was culled, and what looks like a mistake.
    pub warnings: Diagnostics,
}

/// One of the author's passes, by itself.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompiledPass {
    /// Its name.
    pub name: String,
    /// Whether nothing uses its work.
    pub culled: bool,
    /// Its program with what it binds filled in, before fusion and folding.
    pub program: Arc<Program>,
    /// That program's WGSL.
    pub module: Arc<WgslModule>,
}

#[cfg(feature = "viewer")]
impl CompiledPass {
    /// For each line of its WGSL, the place of the expression that the line computes.
    pub(crate) fn line_origins(&self, is_mesh: bool) -> Option<Vec<Option<crate::source::SourceOrigin>>> {
        programs::trace::line_origins(&self.program, &self.module, is_mesh)
    }
}

impl Compiled {
    /// The WGSL of one of the author's passes, whether or not it was fused or culled.
    pub fn module(&self, pass: &str) -> Option<Arc<WgslModule>> {
        self.passes.iter().find(|known| known.name == pass).map(|known| known.module.clone())
    }
}

impl Technique {
    /// Checks the technique against a device's capabilities, and plans its frame. It needs no GPU.
    ///
    /// # Errors
    /// Every fault that was found, each at its place.
    #[doc(hidden)]
    pub fn compile(&self, capabilities: &Capabilities, options: &CompileOptions) -> Result<Compiled, Diagnostics> {
        self.compile_after(&mut Earlier::default(), capabilities, options)
    }

    /// Like [`Self::compile`], but it takes the unchanged passes from `earlier`, and leaves its own there.
    pub(crate) fn compile_after(
        &self,
        earlier: &mut Earlier,
        capabilities: &Capabilities,
        options: &CompileOptions,
    ) -> Result<Compiled, Diagnostics> {
        let compiled = self.compile_phases(earlier, capabilities, options);
        earlier.end(compiled.is_ok());
        compiled
    }

    fn compile_phases(
        &self,
        earlier: &Earlier,
        capabilities: &Capabilities,
        options: &CompileOptions,
    ) -> Result<Compiled, Diagnostics> {
        let mut errors = Diagnostics::default();
        let (mut resolved, replaced) = resolve::resolve(self, capabilities, &mut errors);
        if errors.is_empty() {
            errors.extend(resolve::lone_extension(&resolved, &replaced));
        }
        let declared = match self.check(&mut resolved, errors.clone(), earlier, capabilities, options) {
            Ok(declared) => declared,
            Err(mut found) => {
                // The author knows the output's stand-in as `output`, so the faults are found again under that name.
                if resolve::swap_output_names(&mut resolved) {
                    found = self.check(&mut resolved, errors, earlier, capabilities, options).err().unwrap_or(found);
                }
                return Err(found.into_iter().map(|fault| fault.at(self.origin.clone())).collect());
            }
        };

        let (passes, mut warnings) =
            (authored(&resolved, &declared), resolve::culling_warnings(&resolved, &declared, &replaced));
        warnings.extend(resolved.passes.iter().filter_map(resolve::model_id_warning));
        let optimized = optimize::optimize(self, resolved, &declared, earlier, capabilities, options)?;
        let plan = lower::plan(&optimized, self, options)?;
        Ok(Compiled {
            plan: Arc::new(plan),
            graph: declared.compiled,
            optimized: optimized.schedule.compiled,
            passes,
            warnings,
        })
    }

    /// Lowers the programs and orders the passes. `errors` holds those that resolving found.
    fn check(
        &self,
        resolved: &mut ResolvedTechnique,
        mut errors: Diagnostics,
        earlier: &Earlier,
        capabilities: &Capabilities,
        options: &CompileOptions,
    ) -> Result<Schedule, Diagnostics> {
        let has_every_pass = errors.is_empty();
        check_device::check(resolved, capabilities, &mut errors);
        programs::finish_all(resolved, self.jitter.is_some(), capabilities, earlier, &mut errors);
        parameters::check(resolved, self.jitter.as_ref(), &mut errors);
        // With a pass missing, the graph would blame its readers too.
        if has_every_pass {
            match schedule::schedule(resolved, !options.plain) {
                Ok(schedule) => {
                    errors.extend(resolve::check_once_writers(resolved, &schedule.survivors()));
                    if errors.is_empty() {
                        return Ok(schedule);
                    }
                }
                Err(more) => errors.extend(more),
            }
        }
        Err(errors)
    }
}

fn authored(resolved: &ResolvedTechnique, Schedule { compiled, .. }: &Schedule) -> Vec<CompiledPass> {
    let order =
        compiled.order().iter().map(|pass| (pass, false)).chain(compiled.culled().iter().map(|pass| (pass, true)));
    let passes =
        order.map(|(pass, culled)| (&resolved.passes[pass.index()], culled)).filter(|(pass, _)| !pass.generated);
    passes
        .filter_map(|(pass, culled)| {
            let module = pass.lowered.as_ref()?.module.clone();
            Some(CompiledPass { name: pass.name.clone(), culled, program: pass.program.clone(), module })
        })
        .collect()
}

//! Has naga check the WGSL that jess made, and saves it for other compilers to check.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::runner::Runner;
use crate::inspect::write_atomically;
use crate::load::Loaded;
use crate::shader::wgsl::WgslModule;
use crate::source::{Diagnostic, Diagnostics};

pub(super) fn validate(loaded: &Loaded) -> Result<(), Diagnostics> {
    let rejections: Diagnostics =
        modules(loaded).values().filter_map(|(pass, module)| rejection(pass, &module.naga_source())).collect();
    if rejections.is_empty() { Ok(()) } else { Err(rejections) }
}

/// Writes each module into the folder of `--keep-wgsl`, if one was given. A file is named by a hash of its text.
pub(super) fn keep(runner: &Runner, loaded: &Loaded) -> Result<(), Diagnostic> {
    let Some(folder) = &runner.wgsl_folder else { return Ok(()) };
    modules(loaded).keys().try_for_each(|text| {
        let mut hasher = DefaultHasher::new();
        hasher.write(text.as_bytes());
        write_atomically(&folder.join(format!("{:016x}.wgsl", hasher.finish())), text.as_bytes())
    })
}

/// Each distinct WGSL text, from before and after optimisation, with the name and module of one pass that has it.
fn modules(loaded: &Loaded) -> BTreeMap<String, (&str, Arc<WgslModule>)> {
    let declared = loaded.compiled().into_iter().flat_map(|compiled| {
        let live = compiled.passes.iter().filter(|pass| !pass.culled);
        live.filter_map(|pass| Some((&*pass.name, compiled.module(&pass.name)?)))
    });
    let passes = loaded.plan().passes.iter();
    let running = passes.flat_map(|pass| pass.shaders().map(|shader| (&*pass.name, shader.module.clone())));
    declared.chain(running).map(|(pass, module)| (module.source.clone(), (pass, module))).collect()
}

fn rejection(pass: &str, text: &str) -> Option<Diagnostic> {
    let reason = match naga::front::wgsl::parse_str(text) {
        Ok(module) => {
            Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).err()?.emit_to_string(text)
        }
        Err(error) => error.emit_to_string(text),
    };
    Some(Diagnostic::bug(format_args!("naga rejects the WGSL of pass \"{pass}\"")).with_help(reason))
}

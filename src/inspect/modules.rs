//! The WGSL of a loaded technique, as it was declared or as it really runs.

use std::sync::Arc;

use crate::load::Loaded;
use crate::shader::wgsl::WgslModule;
use crate::source::{Code, Diagnostic, find_by_tail};

/// A pass's name and its WGSL.
pub(crate) type PassModule = (String, Arc<WgslModule>);

/// Joins modules into one text that ends in a newline. If there are several, a comment names each one's pass.
pub(crate) fn wgsl_text(modules: &[PassModule]) -> String {
    let text = |(name, module): &PassModule| {
        let heading = if modules.len() > 1 { format!("// pass {name:?}\n") } else { String::new() };
        format!("{heading}{}\n", module.source.trim_end())
    };
    modules.iter().map(text).collect::<Vec<_>>().join("\n")
}

/// The modules of the passes that are not culled, in order. A built file has only the optimised ones.
pub(crate) fn all_modules(loaded: &Loaded, optimized: bool) -> Vec<PassModule> {
    match loaded.compiled().filter(|_| !optimized) {
        Some(compiled) => {
            let live = compiled.passes.iter().filter(|pass| !pass.culled);
            live.filter_map(|pass| Some((pass.name.clone(), compiled.module(&pass.name)?))).collect()
        }
        None => loaded.plan().passes.iter().map(|pass| (pass.name.clone(), pass.shader.module.clone())).collect(),
    }
}

/// The module of the pass whose name ends in `tail`. Among optimised passes, the name of one that was fused
/// finds the pass that it became part of.
pub(crate) fn one_module(loaded: &Loaded, tail: &str, optimized: bool) -> Result<PassModule, Diagnostic> {
    if let Some(compiled) = loaded.compiled().filter(|_| !optimized) {
        let names: Vec<_> = compiled.passes.iter().map(|pass| &pass.name).collect();
        let name = names[find_pass(tail, &names)?];
        let module = compiled
            .module(name)
            .ok_or_else(|| Diagnostic::error(Code::Usage, format!("pass \"{name}\" has no WGSL")))?;
        return Ok((name.clone(), module));
    }
    let named = loaded.plan().passes.iter().flat_map(|pass| {
        let fused = pass.fused.iter().filter(|name| **name != pass.name);
        fused.chain([&pass.name]).map(move |name| (name, pass))
    });
    let (names, passes): (Vec<_>, Vec<_>) = named.unzip();
    let pass = passes[find_pass(tail, &names)?];
    Ok((pass.name.clone(), pass.shader.module.clone()))
}

fn find_pass(tail: &str, names: &[&String]) -> Result<usize, Diagnostic> {
    find_by_tail("pass", tail, names).map_err(|message| Diagnostic::error(Code::UnknownName, message))
}

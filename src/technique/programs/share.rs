//! Gives one WGSL text, and so one pipeline, to passes whose programs differ only in names and in constants.
//!
//! Each pass keeps a module of its own. Its bindings have the pass's own names and slots, and its uniform block holds
//! the pass's values of the constants that differ.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::earlier::Variant;
use super::{Earlier, finish};
use crate::plan::Capabilities;
use crate::shader::wgsl::{BindingKind, WgslModule};
use crate::shader::{Constant, Declaration, Fixed, Particulars, QuickMap, as_uniform};
use crate::technique::resolved::{ResolvedPass, ResolvedTechnique};

/// Programs that differ in more constants than this have little in common, and stay apart.
const MOST_CONSTANTS: usize = 64;

/// One of the passes that have the same outline.
struct Member {
    position: usize,
    particulars: Particulars,
}

/// What the names in a shared program stand for.
#[derive(Default)]
struct Legend {
    /// Positions in [`Particulars::declarations`].
    declarations: HashMap<String, usize>,
    /// Positions in [`Particulars::constants`].
    constants: HashMap<String, usize>,
}

/// Every pass must be finished. `fixed` says which of a pass's constants must stay in its WGSL.
pub(in crate::technique) fn share(
    resolved: &mut ResolvedTechnique,
    jitter: bool,
    capabilities: &Capabilities,
    earlier: &Earlier,
    fixed: impl Fn(&ResolvedPass) -> Fixed,
) {
    let mut groups = QuickMap::<_, Vec<Member>>::default();
    for position in candidates(&resolved.passes) {
        let pass = &resolved.passes[position];
        let (outline, particulars) = pass.program.outline(fixed(pass));
        groups
            .entry((Variant::of(pass, &resolved.resources, jitter), outline))
            .or_default()
            .push(Member { position, particulars });
    }
    for members in groups.values() {
        if have_one_text(&resolved.passes, members.iter().map(|member| member.position)) {
            continue;
        }
        let Some((mut common, legend)) = common_pass(&resolved.passes, members) else { continue };
        // More uniforms may be past the device's limits. The passes then keep the programs that they have.
        _ = finish(&mut common, &resolved.resources, jitter, capabilities, earlier);
        let Some(shared) = common.lowered else { continue };
        for Member { position, particulars } in members {
            let pass = &mut resolved.passes[*position];
            let own = |module: &Arc<WgslModule>| Arc::new(legend.module_for(module, pass, particulars));
            let (module, masked) = (own(&shared.module), shared.masked.as_ref().map(own));
            if let Some(lowered) = &mut pass.lowered {
                (lowered.module, lowered.masked) = (module, masked);
            }
        }
    }
}

/// The passes that may have something to gain. This spares most passes the work of an outline.
fn candidates(passes: &[ResolvedPass]) -> Vec<usize> {
    let mut alike = HashMap::<_, Vec<usize>>::new();
    for (position, pass) in passes.iter().enumerate() {
        if let Some(WgslModule { stages, bindings, outputs, .. }) = module(pass) {
            let sources = pass.program.usage().sources.len();
            alike.entry((stages, bindings.len(), outputs, sources)).or_default().push(position);
        }
    }
    alike.into_values().filter(|positions| !have_one_text(passes, positions.iter().copied())).flatten().collect()
}

fn module(pass: &ResolvedPass) -> Option<&WgslModule> {
    pass.lowered.as_ref().map(|lowered| &*lowered.module)
}

fn have_one_text(passes: &[ResolvedPass], positions: impl Iterator<Item = usize>) -> bool {
    let mut texts = positions.filter_map(|position| Some(&module(&passes[position])?.source));
    texts.next().is_none_or(|first| texts.all(|text| text == first))
}

/// The first of some passes, with a program that can stand for them all.
fn common_pass(passes: &[ResolvedPass], members: &[Member]) -> Option<(ResolvedPass, Legend)> {
    let first = members.iter().min_by_key(|member| member.position)?;
    let (mut pass, mut legend) = (passes[first.position].clone(), Legend::default());
    let program = Arc::make_mut(&mut pass.program);

    // WGSL shows only the last part of a name, so the part before it is free to make each name unique.
    for (position, &id) in first.particulars.declarations.iter().enumerate() {
        if program[id].is_found_by_name() {
            continue;
        }
        let namesake = |member: &Member| &passes[member.position].program[member.particulars.declarations[position]];
        let name = format!("{position}/{}", common_name(&program[id], members.iter().map(namesake)));
        legend.declarations.insert(name.clone(), position);
        program.declaration_mut(id).name = name;
    }

    // Constants that agree in every pass are one uniform, or none at all if the passes agree too.
    let (mut columns, mut names) = (HashMap::new(), BTreeMap::new());
    let mut constants: Vec<_> = first.particulars.constants.iter().enumerate().collect();
    // This numbers the uniforms in the order that the code reads them.
    constants.sort_unstable_by_key(|(_, (id, _))| *id);
    for (position, &(id, constant)) in constants {
        let column = || members.iter().map(|member| member.particulars.constants[position].1);
        if column().any(|other| other != constant) {
            let name = format!("constants/constant{}", columns.len());
            let name = columns.entry(column().collect::<Vec<Constant>>()).or_insert(name);
            legend.constants.insert(name.clone(), position);
            names.insert(id, name.clone());
        }
    }
    (columns.len() <= MOST_CONSTANTS).then(|| {
        let program = Arc::new(pass.program.with_constants_as_parameters(&names));
        (ResolvedPass { program, lowered: None, ..pass }, legend)
    })
}

/// The last part of a declaration's name if all the passes agree on it, and otherwise a word for its kind.
fn common_name<'a>(first: &'a Declaration, mut all: impl Iterator<Item = &'a Declaration>) -> &'a str {
    let tail = |declaration: &'a Declaration| declaration.name.rsplit('/').next().unwrap_or_default();
    if all.all(|other| tail(other) == tail(first)) { tail(first) } else { first.noun() }
}

impl Legend {
    /// The shared module, with the names, slots and constants of one pass.
    fn module_for(&self, shared: &WgslModule, pass: &ResolvedPass, particulars: &Particulars) -> WgslModule {
        let declared = |name: &String| Some(&pass.program[particulars.declarations[*self.declarations.get(name)?]]);
        let mut module = shared.clone();
        for binding in &mut module.bindings {
            if let Some(own) = declared(&binding.name) {
                (binding.name, binding.tag) = (own.name.clone(), own.tag);
            }
            let BindingKind::Uniforms(block) = &mut binding.kind else { continue };
            for member in &mut block.members {
                if let Some(own) = declared(&member.name) {
                    member.name.clone_from(&own.name);
                } else if let Some(&position) = self.constants.get(&member.name) {
                    member.constant = Some(as_uniform(particulars.constants[position].1));
                }
            }
        }
        module
    }
}

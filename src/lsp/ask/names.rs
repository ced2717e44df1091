//! Describes the passes, resources, parameters and options that a technique declares.

use super::values::{code, constant_text, list};
use crate::lua::ScriptOption;
use crate::plan::Capabilities;
use crate::render::{CompiledGraph, Part, Pass, ResourceId, Storage};
use crate::shader::{Declaration, DeclarationKind};
use crate::source::SourceOrigin;
use crate::technique::{CompileOptions, Compiled, Declared, DeclaredResource, Technique};

const MOST_LISTED: usize = 16;
const NOT_COMPILED: &str = "More is known once the technique has no errors.";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum NameKind {
    Pass,
    /// A target, image or buffer.
    Resource,
    /// A parameter, option or texture slot.
    Setting,
}

#[derive(Clone)]
pub(super) struct Name {
    pub kind: NameKind,
    /// With its scopes.
    pub name: String,
    /// A few words: the kind of a pass, the format of a target, or the type of a parameter.
    pub detail: String,
    /// Markdown.
    pub description: String,
    pub origin: Option<SourceOrigin>,
}

/// It works on a technique that was only partly declared too.
pub(super) fn names(technique: &Technique, options: &[ScriptOption]) -> Vec<Name> {
    let compiled = technique.compile(&Capabilities::default(), &CompileOptions::default()).ok();
    let mut names = Vec::new();
    for pass in technique.passes() {
        let detail = format!("{} pass", pass.spec.work.name());
        let lines = compiled.as_ref().and_then(|compiled| pass_lines(compiled, &pass.name));
        let description = describe(&detail, &pass.name, lines.unwrap_or_else(|| vec![NOT_COMPILED.into()]));
        let (name, origin) = (pass.name.clone(), pass.spec.origin.clone());
        names.push(Name { kind: NameKind::Pass, name, detail, description, origin });
        names.extend(pass.spec.program.declarations().filter_map(|(_, declaration)| setting(declaration)));
    }
    names.extend(technique.resources().map(|handle| resource(technique.resource(handle), compiled.as_ref())));
    names.extend(options.iter().map(option));
    names
}

fn describe(noun: &str, name: &str, lines: Vec<String>) -> String {
    let lines: String = lines.iter().map(|line| format!("\n- {line}")).collect();
    format!("**{noun}** {}\n{lines}", code(name))
}

/// A line such as `reads a, b`, unless the list is empty.
fn listing(verb: &str, names: impl IntoIterator<Item = String>) -> Option<String> {
    let mut distinct = Vec::new();
    for name in names {
        if distinct.len() <= MOST_LISTED && !distinct.contains(&name) {
            distinct.push(name);
        }
    }
    (!distinct.is_empty()).then(|| format!("{verb} {}", list(distinct.into_iter(), MOST_LISTED)))
}

fn pass_lines(compiled: &Compiled, name: &str) -> Option<Vec<String>> {
    let graph = compiled.graph.graph();
    let id = graph.find_pass(name)?;
    let view = |resource: ResourceId, after: &Option<String>, part: Part| {
        let after = after.as_ref().map_or(String::new(), |pass| format!(":after({pass})"));
        let [format, _] = graph[resource].storage.columns();
        format!("{} ({format})", code(&format!("{}{after}{part}", graph[resource].name)))
    };
    let reads = listing("reads", graph[id].reads.iter().map(|read| view(read.resource, &read.after, read.part)));
    let writes = listing("writes", graph[id].writes.iter().map(|write| view(write.resource, &None, write.part)));
    let fate = if compiled.graph.culled().contains(&id) {
        "culled: nothing uses what it writes".to_owned()
    } else {
        fusion(&compiled.optimized, name).unwrap_or("runs as a pass of its own".into())
    };
    Some(reads.into_iter().chain(writes).chain([fate]).collect())
}

fn fusion(optimized: &CompiledGraph, name: &str) -> Option<String> {
    let is_involved = |pass: &&Pass| pass.name == name || pass.fused.iter().any(|fused| fused == name);
    let host = optimized.order().iter().map(|&id| &optimized.graph()[id]).find(is_involved)?;
    if host.name != name {
        return Some(format!("fused into {}", code(&host.name)));
    }
    listing("fused with", host.fused.iter().filter(|fused| *fused != name).map(|fused| code(fused)))
}

fn resource(declared: &DeclaredResource, compiled: Option<&Compiled>) -> Name {
    let (noun, detail, first_line) = match &declared.kind {
        Declared::Target(spec) => {
            let [format, size] = Storage::Target(spec.description).columns();
            let persistent = if spec.persistent { ", persistent" } else { "" };
            ("target", format.clone(), format!("{format}, size: {size}{persistent}"))
        }
        Declared::Image { path, srgb } => {
            let color_space = if *srgb { "sRGB" } else { "linear" };
            ("image", "image".into(), format!("{}, {color_space}", code(&path.to_string_lossy())))
        }
        Declared::Buffer(spec) => {
            let description = crate::render::BufferDescription::new(spec.element.stride(), spec.count);
            let [format, count] = Storage::Buffer(description).columns();
            ("buffer", format.clone(), format!("{format}, elements: {count}"))
        }
    };
    let mut lines = vec![first_line];
    lines.extend(compiled.map_or(vec![NOT_COMPILED.into()], |compiled| resource_lines(compiled, &declared.name)));
    let (name, origin) = (declared.name.clone(), declared.origin.clone());
    Name { kind: NameKind::Resource, description: describe(noun, &name, lines), name, detail, origin }
}

fn resource_lines(compiled: &Compiled, name: &str) -> Vec<String> {
    let graph = compiled.graph.graph();
    let Some(id) = graph.find_resource(name) else { return Vec::new() };
    let passes = |verb: &str, uses: &dyn Fn(&Pass) -> bool| {
        listing(verb, graph.passes().filter(|(_, pass)| uses(pass)).map(|(_, pass)| code(&pass.name)))
    };
    let is_it = |resource: ResourceId| graph[resource].history_of().unwrap_or(resource) == id;
    let writers = passes("written by", &|pass| pass.writes.iter().any(|write| write.resource == id));
    let readers = passes("read by", &|pass| pass.reads.iter().any(|read| is_it(read.resource)));
    let optimized = &compiled.optimized;
    let is_kept = optimized.graph().find_resource(name).is_some_and(|id| optimized.lifetime(id).is_some());
    let fate = match compiled.graph.lifetime(id) {
        None => Some("culled: no pass that runs uses it".to_owned()),
        Some(_) => (!is_kept).then(|| "fused away: it takes no memory".to_owned()),
    };
    writers.into_iter().chain(readers).chain(fate).collect()
}

fn setting(declaration: &Declaration) -> Option<Name> {
    if declaration.per_draw || declaration.tag.is_some() {
        return None;
    }
    let detail = declaration.ty().to_string();
    let (noun, lines) = match &declaration.kind {
        DeclarationKind::Parameter { default, min, max, .. } => {
            let bounds = [("min", min), ("max", max)].map(|(word, bound)| bound.map(|bound| format!("{word} {bound}")));
            let default = format!("{detail}, {} by default", constant_text(default));
            ("parameter", std::iter::once(default).chain(bounds.into_iter().flatten()).collect())
        }
        DeclarationKind::Texture { .. } => ("texture slot", vec![detail.clone()]),
        _ => return None,
    };
    let (name, origin) = (declaration.name.clone(), declaration.origin.clone());
    Some(Name { kind: NameKind::Setting, description: describe(noun, &name, lines), name, detail, origin })
}

fn option(option: &ScriptOption) -> Name {
    let default = format!("{} by default", code(&option.default.to_string()));
    let choices = listing("one of", option.choices.iter().map(|choice| code(&choice.to_string())));
    Name {
        kind: NameKind::Setting,
        name: option.name.clone(),
        detail: "option".into(),
        description: describe("option", &option.name, std::iter::once(default).chain(choices).collect()),
        origin: Some(option.origin.clone()),
    }
}

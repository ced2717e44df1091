//! The Graph panel: a diagram, a chart or a pass's code in place of the picture, and the facts of what is chosen in it.

mod chart;
mod code;
mod diagram;
mod layout;
mod nodes;
mod scopes;
mod thumbnails;

use std::sync::Arc;

use egui::{Button, ComboBox, Frame, Label, RichText, ScrollArea, Sense, Ui, vec2};

use super::keys::Command;
use super::theme;
use crate::plan::Plan;
use crate::render::{
    CompiledGraph, LoadOp, Part, PassId, PassKind, Residency, Resource, ResourceId, Storage, TargetShape,
};
use crate::technique::Compiled;
use crate::viewer::session::Session;
use code::Code;
use scopes::Scopes;
use thumbnails::Thumbnails;

/// What the user clicked. It is held by name, so that it survives a reload.
#[derive(Clone, PartialEq)]
enum Chosen {
    Pass(String),
    Resource(String),
}

#[derive(Clone, Copy, Default, PartialEq)]
enum View {
    #[default]
    Passes,
    Memory,
    Code,
}

#[derive(Default)]
pub(super) struct GraphPanel {
    view: View,
    shows_optimized: bool,
    chosen: Option<Chosen>,
    scopes: Scopes,
    diagram: Option<LaidOut>,
    camera: diagram::Camera,
    thumbnails: Thumbnails,
    code: Option<Code>,
}

/// A diagram, with all that it was laid out for.
struct LaidOut {
    plan: Arc<Plan>,
    is_optimized: bool,
    scopes: Scopes,
    layout: layout::Layout,
}

impl GraphPanel {
    pub fn forget_textures(&mut self) {
        self.thumbnails = Thumbnails::default();
    }

    fn graph<'a>(&self, compiled: &'a Compiled) -> &'a CompiledGraph {
        if self.shows_optimized { &compiled.optimized } else { &compiled.graph }
    }

    pub fn frame(&mut self) {
        self.camera = diagram::Camera::framing_all();
    }

    /// What Ctrl+C copies, after its name.
    pub fn copied(&self, session: &Session) -> (&'static str, String) {
        match &self.code {
            Some(code) if self.view == View::Code => ("the WGSL", code.text.clone()),
            _ => ("the graph", dump(session)),
        }
    }

    /// Leaves the code, or else drops what was chosen. It says whether there was either to do.
    pub fn go_back(&mut self) -> bool {
        if self.view == View::Code {
            self.view = View::Passes;
            return true;
        }
        self.chosen.take().is_some()
    }

    /// The pass whose code shows: the chosen one, or else the last.
    fn coded_pass<'a>(&self, graph: &'a CompiledGraph) -> Option<&'a str> {
        let chosen = match &self.chosen {
            Some(Chosen::Pass(name)) => graph.graph().find_pass(name),
            _ => None,
        };
        let last = || graph.order().iter().copied().rfind(|&id| graph.graph()[id].kind != PassKind::Copy);
        chosen.or_else(last).map(|id| graph.graph()[id].name.as_str())
    }

    pub fn show_canvas(&mut self, ui: &mut Ui, session: &Session, compiled: &Compiled, commands: &mut Vec<Command>) {
        let graph = self.graph(compiled);
        Frame::new().fill(theme::CANVAS).show(ui, |ui| match self.view {
            View::Passes => commands.extend(self.show_diagram(ui, session, compiled)),
            View::Memory => chart::show(ui, graph, session, &mut self.chosen),
            View::Code => self.show_code(ui, compiled),
        });
    }

    fn show_diagram(&mut self, ui: &mut Ui, session: &Session, compiled: &Compiled) -> Option<Command> {
        let (graph, is_optimized) = (self.graph(compiled), self.shows_optimized);
        self.thumbnails.update(ui.ctx(), session);
        self.diagram.take_if(|old| {
            !Arc::ptr_eq(&old.plan, &compiled.plan) || old.is_optimized != is_optimized || old.scopes != self.scopes
        });
        let LaidOut { layout, .. } = self.diagram.get_or_insert_with(|| {
            let layout = nodes::lay_out(ui, graph, &self.scopes);
            LaidOut { plan: compiled.plan.clone(), is_optimized, scopes: self.scopes.clone(), layout }
        });
        let diagram = diagram::Diagram { graph, layout, thumbnails: &self.thumbnails };
        self.camera.show(ui, diagram, &mut self.scopes, &mut self.chosen)
    }

    fn show_code(&mut self, ui: &mut Ui, compiled: &Compiled) {
        let pass = self.coded_pass(self.graph(compiled)).unwrap_or_default();
        let known = self.code.take().filter(|code| code.is_of(compiled, pass, self.shows_optimized));
        self.code = known.or_else(|| Code::new(compiled, pass, self.shows_optimized));
        match &mut self.code {
            Some(code) => code.show(ui),
            None => _ = ui.centered_and_justified(|ui| ui.weak("This pass has no program.")),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session, compiled: &Compiled, commands: &mut Vec<Command>) {
        theme::row(ui, "Show", |ui| {
            ui.selectable_value(&mut self.view, View::Passes, "Passes");
            ui.selectable_value(&mut self.view, View::Memory, "Memory")
                .on_hover_text("Lifetimes, and what shares memory");
            ui.selectable_value(&mut self.view, View::Code, "WGSL").on_hover_text("A pass's WGSL beside its source");
        });
        theme::row(ui, "Graph", |ui| {
            ui.selectable_value(&mut self.shows_optimized, false, "As declared");
            ui.selectable_value(&mut self.shows_optimized, true, "As it runs").on_hover_text("With fusion and copies");
        });
        let (graph, size) = (self.graph(compiled), session.last_frame().size);
        theme::fact(ui, "Passes", format!("{} run, {} culled", graph.order().len(), graph.culled().len()));
        theme::transient_memory(ui, graph.transient_bytes(size), graph.unaliased_bytes(size));
        if let Some(excuse) = self.thumbnails.excuse().filter(|_| self.view == View::Passes) {
            theme::hint(ui, excuse);
        }
        ui.separator();
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| match self.chosen.clone() {
            _ if self.view == View::Code => self.show_code_choice(ui, graph),
            Some(Chosen::Pass(name)) if let Some(id) = graph.graph().find_pass(&name) => {
                self.show_pass(ui, graph, id, commands);
            }
            Some(Chosen::Resource(name)) if let Some(id) = graph.graph().find_resource(&name) => {
                self.show_resource(ui, session, graph, id, commands);
            }
            _ => {
                theme::hint(ui, "Click a pass or a resource to see where it was declared and what it touches.");
                if self.view == View::Memory {
                    return chart::show_legend(ui);
                }
                self.scopes.show(ui, graph);
                diagram::show_legend(ui, graph);
            }
        });
    }

    fn show_code_choice(&mut self, ui: &mut Ui, graph: &CompiledGraph) {
        let shown = self.coded_pass(graph).unwrap_or_default();
        theme::row(ui, "Pass", |ui| {
            let menu = ComboBox::from_id_salt("coded").width(ui.available_width() - 8.0).height(480.0).truncate();
            menu.selected_text(shown).show_ui(ui, |ui| {
                let passes = graph.order().iter().chain(graph.culled()).map(|&id| &graph.graph()[id]);
                for pass in passes.filter(|pass| pass.kind != PassKind::Copy) {
                    if ui.selectable_label(pass.name == shown, &pass.name).clicked() {
                        self.chosen = Some(Chosen::Pass(pass.name.clone()));
                    }
                }
            });
        });
        let origin = graph.graph().find_pass(shown).and_then(|id| graph.graph()[id].origin.as_ref());
        origin.into_iter().for_each(|origin| theme::origin(ui, origin));
        code::show_legend(ui, self.code.as_ref());
    }

    /// Shows a larger thumbnail of each target that a pass writes.
    fn show_written(&self, ui: &mut Ui, graph: &CompiledGraph, id: PassId, commands: &mut Vec<Command>) {
        let pass = &graph.graph()[id];
        let names = pass.writes.iter().map(|write| &graph.graph()[write.resource].name);
        let pictures: Vec<_> = names.filter_map(|name| Some((name, self.thumbnails.get(&pass.name, name)?))).collect();
        if pictures.is_empty() || self.view != View::Passes {
            return;
        }
        ui.horizontal_wrapped(|ui| {
            for (name, picture) in pictures {
                let (rect, response) = ui.allocate_exact_size(vec2(150.0, 117.0), Sense::CLICK);
                ui.painter().rect_filled(rect, 3, theme::CANVAS);
                thumbnails::paint(ui.painter(), picture, rect);
                if response.on_hover_text(format!("{name}: click to inspect")).clicked() {
                    commands.push(Command::Inspect(name.clone(), Some(pass.name.clone())));
                }
            }
        });
    }

    fn show_pass(&mut self, ui: &mut Ui, graph: &CompiledGraph, id: PassId, commands: &mut Vec<Command>) {
        let (pass, position) = (&graph.graph()[id], graph.order().iter().position(|&other| other == id));
        let can_probe = matches!(pass.kind, PassKind::Fullscreen | PassKind::Mesh | PassKind::Draw);
        let actions = [can_probe.then_some("Probe"), (pass.kind != PassKind::Copy).then_some("WGSL")];
        match title(ui, &pass.name, actions.into_iter().flatten()) {
            Some("Probe") => commands.push(Command::Probe(pass.name.clone())),
            Some(_) => self.view = View::Code,
            None => {}
        }
        self.show_written(ui, graph, id, commands);
        theme::fact(ui, "Kind", pass.kind.name());
        theme::fact(ui, "Owner", &pass.owner);
        let place = position.map(|position| format!("{} of {}", position + 1, graph.order().len()));
        theme::fact(ui, "Order", place.unwrap_or("culled: nothing uses what it writes".to_owned()));
        if !pass.fused.is_empty() {
            theme::fact(ui, "Fused", pass.fused.join(", "));
        }
        if let Some(origin) = &pass.origin {
            theme::origin(ui, origin);
            if let Some(caller) = origin.callers().last() {
                theme::row(ui, "Called from", |ui| theme::link(ui, caller));
            }
        }
        let touched = |id: ResourceId, part: Part, after: Option<&String>, how: String| {
            let (name, after) = (&graph.graph()[id].name, after.map(|pass| format!(":after(\"{pass}\")")));
            (format!("{name}{}{part}", after.unwrap_or_default()), how, Chosen::Resource(name.clone()))
        };
        let reads =
            pass.reads.iter().map(|it| touched(it.resource, it.part, it.after.as_ref(), format!("{:?}", it.kind)));
        self.show_links(ui, "Reads", reads.collect());
        let writes = pass
            .writes
            .iter()
            .map(|it| touched(it.resource, it.part, None, format!("{:?}, {}", it.kind, verb(it.load))));
        self.show_links(ui, "Writes", writes.collect());
    }

    fn show_resource(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        graph: &CompiledGraph,
        id: ResourceId,
        commands: &mut Vec<Command>,
    ) {
        let resource = &graph.graph()[id];
        if title(ui, &resource.name, ["Inspect"]).is_some() {
            commands.push(Command::Inspect(graph.graph()[resource.history_of().unwrap_or(id)].name.clone(), None));
        }
        theme::fact(ui, "Kind", summary(resource, session));
        resource_facts(ui, session, graph, id);
        for (heading, writes) in [("Written by", true), ("Read by", false)] {
            let passes = graph.graph().passes().map(|(_, pass)| pass).filter(|pass| match writes {
                true => pass.writes.iter().any(|write| write.resource == id),
                false => pass.reads.iter().any(|read| read.resource == id),
            });
            let links =
                passes.map(|pass| (pass.name.clone(), pass.kind.name().to_owned(), Chosen::Pass(pass.name.clone())));
            self.show_links(ui, heading, links.collect());
        }
    }

    fn show_links(&mut self, ui: &mut Ui, heading: &str, links: Vec<(String, String, Chosen)>) {
        if !links.is_empty() {
            theme::heading(ui, heading);
        }
        for (name, note, chosen) in links {
            let link = Button::selectable(false, name).right_text(RichText::new(note).small().weak()).truncate();
            if ui.add(link.min_size(egui::vec2(ui.available_width() - 8.0, 0.0))).clicked() {
                self.chosen = Some(chosen);
            }
        }
    }
}

fn verb(load: LoadOp) -> &'static str {
    match load {
        LoadOp::Clear(_) => "clears",
        LoadOp::Load => "continues",
        LoadOp::DontCare => "replaces",
    }
}

/// Shows a name, and a button for each action from the right. It returns the action that was clicked.
fn title(ui: &mut Ui, name: &str, actions: impl IntoIterator<Item = &'static str>) -> Option<&'static str> {
    let name = Label::new(RichText::new(name).size(16.0).strong()).truncate();
    let buttons = |ui: &mut Ui| actions.into_iter().filter(|&action| ui.button(action).clicked()).last();
    egui::Sides::new().shrink_left().show(ui, |ui| ui.add(name), buttons).1
}

fn dump(session: &Session) -> String {
    let compiled = session.host.loaded().and_then(|loaded| loaded.compiled());
    compiled.map(|compiled| compiled.graph.to_string()).unwrap_or_default()
}

pub(super) fn summary(resource: &Resource, session: &Session) -> String {
    let viewport = session.last_frame().size;
    let target = match storage(resource, session) {
        Storage::Buffer(buffer) => return format!("buffer of {}", buffer.elements(viewport)),
        Storage::Target(target) => target,
    };
    let [width, height, layers] = target.extent(viewport, 0);
    let shape = match target.shape {
        TargetShape::Flat => String::new(),
        TargetShape::Cube => " cube".to_owned(),
        TargetShape::Array(_) | TargetShape::Volume(_) => format!("x{layers}"),
    };
    let plural = |count: u32, noun: &str| if count > 1 { format!(", {count} {noun}") } else { String::new() };
    format!(
        "{} {width}x{height}{shape}{}{}",
        target.format,
        plural(target.mips, "mips"),
        plural(target.samples, "samples")
    )
}

/// A resource's description. One of the scene's tables has the size at which the renderer has filled it.
pub(super) fn storage(resource: &Resource, session: &Session) -> Storage {
    let filled =
        (resource.residency == Residency::Scene).then(|| session.host.renderer().table_storage(&resource.name));
    filled.flatten().unwrap_or(resource.storage)
}

/// A resource's memory, lifetime and origin.
pub(super) fn resource_facts(ui: &mut Ui, session: &Session, graph: &CompiledGraph, id: ResourceId) {
    let resource = &graph.graph()[id];
    let bytes = theme::bytes(storage(resource, session).bytes(session.last_frame().size));
    theme::fact(ui, "Memory", format!("{bytes}, {}", resource.residency));
    let group = graph.alias_groups().iter().find(|group| group.members.contains(&id) && group.members.len() > 1);
    if let Some(group) = group {
        let others =
            group.members.iter().filter(|&&other| other != id).map(|&other| graph.graph()[other].name.as_str());
        theme::fact(ui, "Shared with", others.collect::<Vec<_>>().join(", "));
    }
    if resource.residency == Residency::Transient {
        let pass = |position: usize| &graph.graph()[graph.order()[position]].name;
        let lifetime = graph.lifetime(id).map(|it| format!("{} to {}", pass(it.first), pass(it.last)));
        theme::fact(ui, "Lives", lifetime.unwrap_or("never: its passes are culled".to_owned()));
    }
    resource.origin.iter().for_each(|origin| theme::origin(ui, origin));
}

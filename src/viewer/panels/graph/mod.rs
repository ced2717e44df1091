//! The Graph panel: a diagram or a chart in place of the picture, and the facts of what is chosen in it.

mod chart;
mod diagram;
mod layout;
mod nodes;

use std::sync::Arc;

use egui::{Button, Frame, Label, RichText, ScrollArea, Ui};

use super::keys::Command;
use super::theme;
use crate::plan::Plan;
use crate::render::{CompiledGraph, LoadOp, Part, PassId, PassKind, Residency, ResourceId, Storage, TargetShape};
use crate::technique::Compiled;
use crate::viewer::session::Session;

/// What the user clicked. It is held by name, so that it survives a reload.
#[derive(Clone, PartialEq)]
enum Chosen {
    Pass(String),
    Resource(String),
}

#[derive(Default)]
pub(super) struct GraphPanel {
    shows_chart: bool,
    shows_optimized: bool,
    chosen: Option<Chosen>,
    /// The diagram, with the plan and the value of `shows_optimized` that it was laid out for.
    diagram: Option<(Arc<Plan>, bool, layout::Layout)>,
    camera: diagram::Camera,
}

impl GraphPanel {
    pub fn forget_textures(&mut self) {}

    fn graph<'a>(&self, compiled: &'a Compiled) -> &'a CompiledGraph {
        if self.shows_optimized { &compiled.optimized } else { &compiled.graph }
    }

    pub fn frame(&mut self) {
        self.camera = diagram::Camera::default();
    }

    /// What Ctrl+C copies, after its name.
    pub fn copied(&self, session: &Session) -> (&'static str, String) {
        ("the graph", dump(session))
    }

    /// Drops what was chosen, and says whether anything was.
    pub fn go_back(&mut self) -> bool {
        self.chosen.take().is_some()
    }

    pub fn show_canvas(&mut self, ui: &mut Ui, session: &Session, compiled: &Compiled, commands: &mut Vec<Command>) {
        let (graph, size) = (self.graph(compiled), session.last_frame().size);
        Frame::new().fill(theme::CANVAS).show(ui, |ui| {
            if self.shows_chart {
                return chart::show(ui, graph, size, &mut self.chosen);
            }
            self.diagram.take_if(|(plan, form, _)| !Arc::ptr_eq(plan, &compiled.plan) || *form != self.shows_optimized);
            let lay_out = || (compiled.plan.clone(), self.shows_optimized, nodes::lay_out(ui, graph));
            let (_, _, layout) = self.diagram.get_or_insert_with(lay_out);
            commands.extend(self.camera.show(ui, graph, layout, &mut self.chosen));
        });
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session, compiled: &Compiled, commands: &mut Vec<Command>) {
        theme::row(ui, "Show", |ui| {
            ui.selectable_value(&mut self.shows_chart, false, "Passes");
            ui.selectable_value(&mut self.shows_chart, true, "Lifetimes and memory");
        });
        theme::row(ui, "Graph", |ui| {
            ui.selectable_value(&mut self.shows_optimized, false, "As declared");
            ui.selectable_value(&mut self.shows_optimized, true, "As it runs").on_hover_text("With fusion and copies");
        });
        let (graph, size) = (self.graph(compiled), session.last_frame().size);
        theme::fact(ui, "Passes", format!("{} run, {} culled", graph.order().len(), graph.culled().len()));
        let [shared, unshared] = [graph.transient_bytes(size), graph.unaliased_bytes(size)].map(theme::bytes);
        theme::fact(ui, "Transient", format!("{shared}, or {unshared} without sharing"));
        ui.separator();
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| match self.chosen.clone() {
            Some(Chosen::Pass(name)) if let Some(id) = graph.graph().find_pass(&name) => {
                self.show_pass(ui, graph, id, commands);
            }
            Some(Chosen::Resource(name)) if let Some(id) = graph.graph().find_resource(&name) => {
                self.show_resource(ui, session, graph, id, commands);
            }
            _ => {
                theme::hint(ui, "Click a pass or a resource to see where it was declared and what it touches.");
                if self.shows_chart { chart::show_legend(ui) } else { diagram::show_legend(ui, graph) }
            }
        });
    }

    fn show_pass(&mut self, ui: &mut Ui, graph: &CompiledGraph, id: PassId, commands: &mut Vec<Command>) {
        let (pass, position) = (&graph.graph()[id], graph.order().iter().position(|&other| other == id));
        let can_probe = matches!(pass.kind, PassKind::Fullscreen | PassKind::Mesh | PassKind::Draw);
        if title(ui, &pass.name, can_probe.then_some("Probe")) {
            commands.push(Command::Probe(pass.name.clone()));
        }
        theme::fact(ui, "Kind", pass.kind.name());
        theme::fact(ui, "Owner", &pass.owner);
        let place = position.map(|position| format!("{} of {}", position + 1, graph.order().len()));
        theme::fact(ui, "Order", place.unwrap_or("culled: nothing uses what it writes".to_owned()));
        if !pass.fused.is_empty() {
            theme::fact(ui, "Fused", pass.fused.join(", "));
        }
        if let Some(origin) = &pass.origin {
            theme::origin(ui, origin);
            origin.callers().last().into_iter().for_each(|caller| theme::fact(ui, "Called from", theme::place(caller)));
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
        if title(ui, &resource.name, Some("Inspect")) {
            commands.push(Command::Inspect(graph.graph()[resource.history_of().unwrap_or(id)].name.clone(), None));
        }
        theme::fact(ui, "Kind", summary(&resource.storage, session.last_frame().size));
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

/// Shows a name, and a button if there is an action. It returns whether the button was clicked.
fn title(ui: &mut Ui, name: &str, action: Option<&str>) -> bool {
    let name = Label::new(RichText::new(name).size(16.0).strong()).truncate();
    let button = |ui: &mut Ui| action.is_some_and(|action| ui.button(action).clicked());
    egui::Sides::new().shrink_left().show(ui, |ui| ui.add(name), button).1
}

fn dump(session: &Session) -> String {
    let compiled = session.host.loaded().and_then(|loaded| loaded.compiled());
    compiled.map(|compiled| compiled.graph.to_string()).unwrap_or_default()
}

pub(super) fn summary(storage: &Storage, viewport: [u32; 2]) -> String {
    let target = match storage {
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

/// A resource's memory, lifetime and origin.
pub(super) fn resource_facts(ui: &mut Ui, session: &Session, graph: &CompiledGraph, id: ResourceId) {
    let resource = &graph.graph()[id];
    let bytes = theme::bytes(resource.storage.bytes(session.last_frame().size));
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

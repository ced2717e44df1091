//! Draws the laid-out graph, and lets the mouse move around it.

use egui::emath::TSTransform;
use egui::epaint::CubicBezierShape;
use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, RichText, Sense, Shape, Stroke, StrokeKind, Ui, pos2, vec2};

use super::super::keys::Command;
use super::super::viewport::notches;
use super::layout::{Edge, Layout, Node};
use super::nodes::{DETAIL_SIZE, NAME_SIZE, PADDING, detail, is_culled, port_name, title};
use super::scopes::{Group, Scopes};
use super::thumbnails::{self, Thumbnails};
use super::{Chosen, theme};
use crate::render::{CompiledGraph, Residency, ResourceId};

/// Unless all of it is asked for, a diagram is shown no smaller than this.
const READABLE: f32 = 0.7;

/// Each owner once. Its position here picks its colour.
fn owners(compiled: &CompiledGraph) -> Vec<&str> {
    let mut owners: Vec<_> = compiled.graph().passes().map(|(_, pass)| pass.owner.as_str()).collect();
    owners.sort_unstable_by_key(|&owner| (owner != "jess", owner));
    owners.dedup();
    owners
}

pub(super) fn show_legend(ui: &mut Ui, compiled: &CompiledGraph) {
    theme::heading(ui, "Owners");
    ui.horizontal_wrapped(|ui| {
        for (index, owner) in owners(compiled).into_iter().enumerate() {
            ui.label(RichText::new(format!(" {owner} ")).color(Color32::WHITE).background_color(owner_color(index)));
        }
    });
    theme::heading(ui, "Reading it");
    theme::hint(ui, "A box is a pass, with what it writes along its bottom. Gold names outlast the frame.");
    theme::hint(ui, "A solid edge carries a resource. A dashed one only keeps two passes in order.");
    theme::hint(ui, "Drag to move, use the wheel to zoom, and press F to see it all.");
    theme::hint(ui, "Double-click a thumbnail or a resource to inspect that version.");
}

fn owner_color(index: usize) -> Color32 {
    theme::CANVAS.lerp_to_gamma(theme::hue(index), 0.75)
}

/// Which part of the diagram is in view.
#[derive(Default)]
pub(super) struct Camera {
    /// The diagram's bounds when the user last moved it, and the transform from the diagram to the canvas.
    placed: Option<(Rect, TSTransform)>,
    /// Whether the whole diagram is to show, however small that makes it.
    frames_all: bool,
    /// A scope that was just opened or closed, and the place on the canvas where its first box is to stay.
    anchor: Option<(String, Pos2)>,
}

/// What the canvas shows.
#[derive(Clone, Copy)]
pub(super) struct Diagram<'a> {
    pub graph: &'a CompiledGraph,
    pub layout: &'a Layout,
    pub thumbnails: &'a Thumbnails,
}

impl Camera {
    pub fn framing_all() -> Self {
        Self { frames_all: true, ..Self::default() }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        Diagram { graph, layout, thumbnails }: Diagram<'_>,
        scopes: &mut Scopes,
        chosen: &mut Option<Chosen>,
    ) -> Option<Command> {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
        let transform = self.steer(&response, graph, layout);
        let pointer = response.hover_pos().map_or(Pos2::new(f32::NAN, f32::NAN), |at| transform.inverse() * at);
        let node = layout.nodes.iter().find(|node| node.rect.contains(pointer));
        let group = node.and_then(|node| node.group.as_ref());
        let port = node.and_then(|node| node.ports.iter().find(|it| it.1.contains(pointer - node.rect.min.to_vec2())));
        let hovered = match (port, group) {
            (Some(&(resource, _)), _) => Some(Chosen::Resource(graph.graph()[resource].name.clone())),
            (None, group) => group.map(|group| Chosen::Pass(graph.graph()[group.passes[0]].name.clone())),
        };
        let focus = hovered.clone().or(chosen.clone());
        let drawing = Drawing { painter, transform, graph, layout, thumbnails, focus, owners: owners(graph) };
        drawing.draw();

        if let Some((node, Group { scope: Some(scope), is_closed, .. })) = node.zip(group)
            && let Some(handle) = node.handle()
            && (if *is_closed { node.header() } else { handle }).contains(pointer)
        {
            let help = format!("{} {scope}", if *is_closed { "Open" } else { "Close" });
            if response.on_hover_cursor(egui::CursorIcon::PointingHand).on_hover_text_at_pointer(help).clicked() {
                scopes.set(scope, *is_closed);
                *self = Self { anchor: Some((scope.clone(), transform * node.rect.center_top())), ..Self::default() };
                ui.ctx().request_repaint();
            }
            return None;
        }
        let node = node.filter(|_| response.clicked());
        let pictured = node.filter(|node| node.thumbnail().contains(pointer)).and_then(|node| drawing.pictured(node));
        let resource = port.map(|port| port.0).or(pictured.map(|(resource, _)| resource));
        let writer = group.zip(resource).and_then(|(group, resource)| last_writer(graph, group, resource));
        if response.clicked() {
            *chosen = writer.filter(|_| port.is_none()).map(|pass| Chosen::Pass(pass.to_owned())).or(hovered);
        }
        let resource = resource.filter(|_| response.double_clicked())?;
        let resource = graph.graph()[resource].history_of().unwrap_or(resource);
        Some(Command::Inspect(graph.graph()[resource].name.clone(), writer.map(str::to_owned)))
    }

    /// Applies dragging and zooming. Until there is any, the diagram follows the canvas's size.
    fn steer(&mut self, response: &egui::Response, graph: &CompiledGraph, layout: &Layout) -> TSTransform {
        let (canvas, bounds) = (response.rect, layout.bounds.expand(12.0));
        self.placed.take_if(|(fitted, _)| *fitted != bounds);
        let start = self.placed.map_or_else(|| self.fit(canvas, bounds), |(_, transform)| transform);
        let mut transform = start;
        let anchor = self.anchor.take().filter(|_| !canvas.expand(1.0).contains_rect(start * bounds));
        if let Some((scope, place)) = anchor {
            let is_inside = |group: &Group| graph.graph()[group.passes[0]].name.starts_with(&format!("{scope}/"));
            let first = layout.nodes.iter().find(|node| node.group.as_ref().is_some_and(is_inside));
            transform.translation += first.map_or(egui::Vec2::ZERO, |node| place - start * node.rect.center_top());
        }
        transform.translation += response.drag_delta();
        if let Some(pointer) = response.hover_pos().filter(|_| notches(response) != 0.0) {
            let zoom = (transform.scaling * 1.15_f32.powf(notches(response))).clamp(0.05, 4.0) / transform.scaling;
            transform = TSTransform::new(pointer.to_vec2() * (1.0 - zoom), zoom) * transform;
        }
        if transform != start {
            // A part of the diagram always stays in view.
            let middle = canvas.center();
            transform.translation += middle - (transform * bounds).expand2(canvas.size() * 0.3).clamp(middle);
            self.placed = Some((bounds, transform));
        }
        transform
    }

    /// Centres the diagram. One that is too tall for that starts at its top.
    fn fit(&self, canvas: Rect, bounds: Rect) -> TSTransform {
        let scale =
            (canvas.size() / bounds.size()).min_elem().clamp(if self.frames_all { 1e-3 } else { READABLE }, 1.6);
        let top = (canvas.center().y - bounds.height() * scale / 2.0).max(canvas.top());
        TSTransform::new(pos2(canvas.center().x, top) - bounds.center_top() * scale, scale)
    }
}

/// The name of the last of a box's passes that writes a resource, at the largest mip that any of them writes.
fn last_writer<'a>(graph: &'a CompiledGraph, group: &Group, resource: ResourceId) -> Option<&'a str> {
    let passes = group.passes.iter().rev().map(|&id| &graph.graph()[id]);
    let writes = passes.flat_map(|pass| pass.writes.iter().map(move |write| (pass, write)));
    let largest =
        writes.filter(|(_, write)| write.resource == resource).min_by_key(|(_, write)| write.part.mip.unwrap_or(0));
    largest.map(|(pass, _)| pass.name.as_str())
}

struct Drawing<'a> {
    painter: Painter,
    transform: TSTransform,
    graph: &'a CompiledGraph,
    layout: &'a Layout,
    thumbnails: &'a Thumbnails,
    focus: Option<Chosen>,
    owners: Vec<&'a str>,
}

impl Drawing<'_> {
    fn draw(&self) {
        let (lit, unlit): (Vec<_>, Vec<_>) = self.layout.edges.iter().partition(|edge| {
            let (from, to) = (&self.layout.nodes[edge.from.0], &self.layout.nodes[edge.to]);
            self.is_lit(from) || self.is_lit(to) || self.is_resource_lit(from.ports[edge.from.1].0)
        });
        for edge in unlit {
            let is_culled = self.is_culled(&self.layout.nodes[edge.to]);
            self.draw_edge(edge, Stroke::new(1.2, if is_culled { theme::LINE } else { Color32::from_gray(120) }));
        }
        lit.into_iter().for_each(|edge| self.draw_edge(edge, Stroke::new(2.0, theme::VALUE)));
        let is_visible = |node: &&Node| self.painter.clip_rect().intersects(self.transform * node.rect);
        self.layout.nodes.iter().filter(is_visible).for_each(|node| self.draw_node(node));
    }

    fn is_culled(&self, node: &Node) -> bool {
        node.group.as_ref().is_some_and(|group| is_culled(self.graph, group))
    }

    fn is_lit(&self, node: &Node) -> bool {
        let Some((Chosen::Pass(name), group)) = self.focus.as_ref().zip(node.group.as_ref()) else { return false };
        group.passes.iter().any(|&id| self.graph.graph()[id].name == *name)
    }

    /// The resource that a node's thumbnail shows, and the picture: the lit one, or else a colour, or else a depth.
    fn pictured(&self, node: &Node) -> Option<(ResourceId, &egui::TextureHandle)> {
        let (group, graph) = (node.group.as_ref()?, self.graph.graph());
        let picture = |id| Some((id, self.thumbnails.get(last_writer(self.graph, group, id)?, &graph[id].name)?));
        let is_depth = |id: ResourceId| graph[id].storage.target().is_some_and(|target| target.format.is_depth());
        let pictures = node.ports.iter().filter_map(|port| picture(port.0));
        pictures.min_by_key(|&(id, _)| (!self.is_resource_lit(id), is_depth(id)))
    }

    fn is_resource_lit(&self, id: ResourceId) -> bool {
        matches!(&self.focus, Some(Chosen::Resource(name)) if *name == self.graph.graph()[id].name)
    }

    fn draw_edge(&self, edge: &Edge, stroke: Stroke) {
        let points: Vec<_> = edge.points.iter().map(|&point| self.transform * point).collect();
        if !self.painter.clip_rect().intersects(Rect::from_points(&points)) {
            return;
        }
        let (tip, size) = (points[points.len() - 1], 3.5 * self.transform.scaling);
        let mut line = vec![points[0]];
        for pair in points.windows(2).filter(|pair| pair[0] != pair[1]) {
            let end = if pair[1] == tip { tip - vec2(0.0, 1.5 * size) } else { pair[1] };
            let bend = vec2(0.0, (end.y - pair[0].y) * 0.6);
            let curve = CubicBezierShape::from_points_stroke(
                [pair[0], pair[0] + bend, end - bend, end],
                false,
                stroke.color,
                stroke,
            );
            line.extend((1..=12).map(|step| curve.sample(step as f32 / 12.0)));
        }
        if edge.carries_data {
            self.painter.line(line, stroke);
        } else {
            self.painter.extend(Shape::dashed_line(&line, stroke, 4.0, 4.0));
        }
        let head = vec![tip, tip + vec2(-size, -1.8 * size), tip + vec2(size, -1.8 * size)];
        self.painter.add(Shape::convex_polygon(head, stroke.color, Stroke::NONE));
    }

    fn draw_node(&self, node: &Node) {
        let (rect, scale, graph) = (self.transform * node.rect, self.transform.scaling, self.graph.graph());
        let is_culled = self.is_culled(node);
        let fade = |color: Color32| if is_culled { theme::CANVAS.lerp_to_gamma(color, 0.45) } else { color };
        // Each size of text takes room in the atlas, so zooming goes by halves of a point.
        let write = |at: Pos2, anchor, text: &str, size: f32, color| {
            let size = (size * scale * 2.0).round() / 2.0;
            if size >= 2.0 {
                self.painter.text(at, anchor, text, FontId::proportional(size), fade(color));
            }
        };
        if node.group.as_ref().is_some_and(|group| group.is_closed) {
            for behind in [6.0, 3.0].map(|depth| rect.translate(vec2(depth, depth * 0.6) * scale)) {
                self.painter.rect(behind, 4, fade(theme::LINE), (1.0, theme::CANVAS), StrokeKind::Outside);
            }
        }
        self.painter.rect_filled(rect, 4, fade(theme::RAISED));
        if let Some((_, picture)) = self.pictured(node).filter(|_| !is_culled) {
            thumbnails::paint(&self.painter, picture, self.transform * node.thumbnail().shrink(1.0));
        }
        if let Some(group) = &node.group {
            let (header, inset) = (self.transform * node.header(), vec2(PADDING * scale, 0.0));
            let owner = self.owners.iter().position(|&owner| owner == graph[group.passes[0]].owner).unwrap_or(0);
            let corners =
                egui::CornerRadius { nw: if header.left() > rect.left() { 0 } else { 4 }, ne: 4, sw: 0, se: 0 };
            self.painter.rect_filled(header, corners, fade(owner_color(owner)));
            write(
                header.left_center() + inset,
                Align2::LEFT_CENTER,
                title(self.graph, group),
                NAME_SIZE,
                Color32::WHITE,
            );
            let handle = node.handle().map(|handle| self.transform * handle);
            let end = handle.map_or(header.right_center() - inset, |handle| handle.left_center());
            write(end, Align2::RIGHT_CENTER, &detail(self.graph, group), DETAIL_SIZE, theme::TEXT);
            if let Some(handle) = handle {
                write(
                    handle.center(),
                    Align2::CENTER_CENTER,
                    if group.is_closed { "+" } else { "−" },
                    17.0,
                    Color32::WHITE,
                );
            }
        }
        for (index, &(id, port)) in node.ports.iter().enumerate() {
            let port = self.transform * port.translate(node.rect.min.to_vec2());
            if self.is_resource_lit(id) {
                self.painter.rect_filled(port, 3, theme::ACCENT);
            } else if index > 0 {
                self.painter.vline(port.left(), port.y_range(), (1.0, theme::CANVAS));
            }
            let color = if graph[id].residency == Residency::Transient { theme::TEXT } else { theme::WARNING };
            write(
                port.center(),
                Align2::CENTER_CENTER,
                port_name(self.graph, node.group.as_ref(), id),
                DETAIL_SIZE,
                color,
            );
        }
        if self.is_lit(node) {
            self.painter.rect_stroke(rect, 4, (2.0, theme::VALUE), StrokeKind::Outside);
        }
    }
}

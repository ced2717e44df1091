//! Draws the laid-out graph, and lets the mouse move around it.

use egui::emath::TSTransform;
use egui::epaint::CubicBezierShape;
use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, RichText, Sense, Shape, Stroke, StrokeKind, Ui, pos2, vec2};

use super::super::keys::Command;
use super::super::viewport::notches;
use super::layout::{Edge, Layout, Node};
use super::nodes::{DETAIL_SIZE, HEADER, NAME_SIZE, PADDING, detail, is_culled};
use super::{Chosen, theme};
use crate::render::{CompiledGraph, PassId, Residency, ResourceId};

/// Each owner once. Its position here picks its colour.
fn owners(compiled: &CompiledGraph) -> Vec<&str> {
    let mut owners: Vec<_> = compiled.graph().passes().map(|(_, pass)| pass.owner.as_str()).collect();
    owners.sort_unstable_by_key(|&owner| (owner != "jess", owner));
    owners.dedup();
    owners
}

pub(super) fn show_legend(ui: &mut Ui, compiled: &CompiledGraph) {
    theme::heading(ui, "Owners");
    for (index, owner) in owners(compiled).into_iter().enumerate() {
        ui.horizontal(|ui| (ui.label(RichText::new("■").color(theme::hue(index))), ui.label(owner)));
    }
    theme::heading(ui, "Reading it");
    theme::hint(ui, "A box is a pass, with what it writes along its bottom. Gold names outlast the frame.");
    theme::hint(ui, "A solid edge carries a resource. A dashed one only keeps two passes in order.");
    theme::hint(ui, "Drag to move, and use the wheel to zoom. Double-click a resource to inspect that version.");
}

/// Which part of the diagram is in view.
#[derive(Default)]
pub(super) struct Camera {
    /// The diagram's bounds when it was fitted to the canvas, and the transform from the diagram to the canvas.
    placed: Option<(Rect, TSTransform)>,
}

impl Camera {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        graph: &CompiledGraph,
        layout: &Layout,
        chosen: &mut Option<Chosen>,
    ) -> Option<Command> {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
        let transform = self.steer(&response, layout.bounds.expand(20.0));
        let pointer = response.hover_pos().map(|position| transform.inverse() * position);
        let hit = pointer.and_then(|pointer| {
            let node = layout.nodes.iter().find(|node| node.rect.contains(pointer))?;
            Some((node.pass, node.ports.iter().find(|(_, rect)| rect.contains(pointer - node.rect.min.to_vec2()))))
        });
        let hovered = hit.and_then(|hit| match hit {
            (_, Some(&(resource, _))) => Some(Chosen::Resource(graph.graph()[resource].name.clone())),
            (pass, None) => Some(Chosen::Pass(graph.graph()[pass?].name.clone())),
        });
        if response.clicked() {
            chosen.clone_from(&hovered);
        }
        let drawing =
            Drawing { painter, transform, graph, layout, focus: hovered.or(chosen.clone()), owners: owners(graph) };
        drawing.draw();
        let (pass, port) = hit.filter(|_| response.double_clicked())?;
        let resource = graph.graph()[port?.0].history_of().unwrap_or(port?.0);
        Some(Command::Inspect(graph.graph()[resource].name.clone(), pass.map(|id| graph.graph()[id].name.clone())))
    }

    /// Applies dragging and zooming. A new diagram starts at its top, with as much in view as stays readable.
    fn steer(&mut self, response: &egui::Response, bounds: Rect) -> TSTransform {
        let canvas = response.rect;
        self.placed.take_if(|(fitted, _)| *fitted != bounds);
        let (_, transform) = self.placed.get_or_insert_with(|| {
            let fit = canvas.size() / bounds.size();
            let scale = fit.x.min(fit.y.max(0.9)).clamp(0.75, 1.25);
            let top = (canvas.center().y - bounds.height() * scale / 2.0).max(canvas.top());
            (bounds, TSTransform::new(pos2(canvas.center().x, top) - bounds.center_top() * scale, scale))
        });
        transform.translation += response.drag_delta();
        if let Some(pointer) = response.hover_pos() {
            let zoom = (transform.scaling * 1.15_f32.powf(notches(response))).clamp(0.1, 3.0) / transform.scaling;
            *transform = TSTransform::new(pointer.to_vec2() * (1.0 - zoom), zoom) * *transform;
        }
        // A part of the diagram always stays in view.
        let middle = canvas.center();
        transform.translation += middle - (*transform * bounds).expand2(canvas.size() * 0.3).clamp(middle);
        *transform
    }
}

struct Drawing<'a> {
    painter: Painter,
    transform: TSTransform,
    graph: &'a CompiledGraph,
    layout: &'a Layout,
    focus: Option<Chosen>,
    owners: Vec<&'a str>,
}

impl Drawing<'_> {
    fn draw(&self) {
        let (lit, unlit): (Vec<_>, Vec<_>) = self.layout.edges.iter().partition(|edge| {
            let (from, to) = (&self.layout.nodes[edge.from.0], &self.layout.nodes[edge.to]);
            self.is_pass_lit(from.pass) || self.is_pass_lit(to.pass) || self.is_resource_lit(from.ports[edge.from.1].0)
        });
        for edge in unlit {
            let is_culled = is_culled(self.graph, self.layout.nodes[edge.to].pass);
            self.draw_edge(edge, Stroke::new(1.2, if is_culled { theme::LINE } else { Color32::from_gray(120) }));
        }
        lit.into_iter().for_each(|edge| self.draw_edge(edge, Stroke::new(2.0, theme::VALUE)));
        let is_visible = |node: &&Node| self.painter.clip_rect().intersects(self.transform * node.rect);
        self.layout.nodes.iter().filter(is_visible).for_each(|node| self.draw_node(node));
    }

    fn is_pass_lit(&self, pass: Option<PassId>) -> bool {
        matches!((&self.focus, pass), (Some(Chosen::Pass(name)), Some(id)) if *name == self.graph.graph()[id].name)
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
        let is_culled = is_culled(self.graph, node.pass);
        let fade = |color: Color32| if is_culled { theme::CANVAS.lerp_to_gamma(color, 0.45) } else { color };
        // Each size of text takes room in the atlas, so zooming goes by halves of a point.
        let write = |at: Pos2, anchor, text: &str, size: f32, color| {
            self.painter.text(at, anchor, text, FontId::proportional((size * scale * 2.0).round() / 2.0), fade(color));
        };
        self.painter.rect_filled(rect, 4, fade(theme::RAISED));
        if let Some(id) = node.pass {
            let (header, inset) = (rect.with_max_y(rect.top() + HEADER * scale), vec2(PADDING * scale, 0.0));
            let color = theme::hue(self.owners.iter().position(|&owner| owner == graph[id].owner).unwrap_or(0));
            let corners = egui::CornerRadius { nw: 4, ne: 4, sw: 0, se: 0 };
            self.painter.rect_filled(header, corners, fade(theme::CANVAS.lerp_to_gamma(color, 0.75)));
            write(header.left_center() + inset, Align2::LEFT_CENTER, &graph[id].name, NAME_SIZE, Color32::WHITE);
            write(
                header.right_center() - inset,
                Align2::RIGHT_CENTER,
                detail(self.graph, id),
                DETAIL_SIZE,
                theme::TEXT,
            );
        }
        for (index, &(id, port)) in node.ports.iter().enumerate() {
            let port = self.transform * port.translate(node.rect.min.to_vec2());
            if self.is_resource_lit(id) {
                self.painter.rect_filled(port, 3, theme::ACCENT);
            } else if index > 0 {
                self.painter.vline(port.left(), port.y_range(), (1.0, theme::CANVAS));
            }
            let color = if graph[id].residency == Residency::Transient { theme::TEXT } else { theme::WARNING };
            write(port.center(), Align2::CENTER_CENTER, &graph[id].name, DETAIL_SIZE, color);
        }
        if self.is_pass_lit(node.pass) {
            self.painter.rect_stroke(rect, 4, (2.0, theme::VALUE), StrokeKind::Outside);
        }
    }
}

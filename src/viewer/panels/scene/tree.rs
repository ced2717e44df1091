//! The scene's nodes as a tree, which selects and hides them.

use std::collections::BTreeSet;

use egui::{Button, Checkbox, RichText, ScrollArea, TextEdit, Ui, vec2};

use crate::scene::OutlineNode;
use crate::viewer::panels::camera::frame_selection;
use crate::viewer::panels::{keys, theme};
use crate::viewer::session::Session;

const ROW_HEIGHT: f32 = 20.0;
const INDENT: f32 = 12.0;
/// Deeper nodes are indented no further, so that their names stay in the panel.
const DEEPEST_INDENT: usize = 12;

#[derive(Default)]
pub(super) struct Tree {
    /// The host's revision that `nodes` is of.
    revision: u64,
    nodes: Vec<OutlineNode>,
    /// The file's positions of the nodes whose children do not show.
    folded: BTreeSet<usize>,
    search: String,
    /// The positions in `nodes` that get a row. It is `None` once it is out of date.
    rows: Option<Vec<usize>>,
}

/// What a row shows of its node.
struct Marks {
    is_selected: bool,
    is_hidden: bool,
    /// Whether it or one of its ancestors is hidden, by the user or by the file.
    is_unseen: bool,
}

impl Tree {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        self.renew(session);
        if self.nodes.is_empty() {
            return theme::hint(ui, "The scene has nothing in it. Drop a glTF file on the window, or use --scene.");
        }
        ui.horizontal(|ui| {
            let search = TextEdit::singleline(&mut self.search).hint_text("Find a node");
            if ui.add(search.desired_width(ui.available_width() - 84.0)).changed() {
                self.rows = None;
            }
            if ui.add_enabled(!session.host.model().hidden_nodes().is_empty(), Button::new("Show all")).clicked() {
                session.host.model_mut().set_hidden_nodes(BTreeSet::new());
                session.invalidate();
            }
        });
        theme::hint(ui, keys::native("Click to select, Ctrl+click to add, double-click to frame."));
        let rows = self.rows.take().unwrap_or_else(|| self.list_rows());
        let (selected, hidden) = (session.host.model().selected_nodes(), session.host.model().hidden_nodes().clone());
        let (unseen, folded_before) = (self.unseen(&hidden), self.folded.len());
        ui.spacing_mut().item_spacing = vec2(2.0, 1.0);
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, rows.len(), |ui, visible| {
            for &position in &rows[visible] {
                let index = self.nodes[position].index;
                let marks = Marks {
                    is_selected: selected.contains(&index),
                    is_hidden: hidden.contains(&index),
                    is_unseen: unseen[position] || session.host.model().is_invisible(index),
                };
                ui.push_id(index, |ui| ui.horizontal(|ui| self.show_row(ui, session, position, &marks)));
            }
        });
        self.rows = Some(rows).filter(|_| self.folded.len() == folded_before);
    }

    fn renew(&mut self, session: &Session) {
        if std::mem::replace(&mut self.revision, session.host.revision()) == self.revision {
            return;
        }
        let nodes = session.host.model().outline();
        if nodes != self.nodes {
            *self = Self { revision: self.revision, nodes, ..Self::default() };
        }
    }

    /// The nodes that match the search, or else those that no folded node holds.
    fn list_rows(&self) -> Vec<usize> {
        let search = self.search.trim().to_lowercase();
        let positions = 0..self.nodes.len();
        if !search.is_empty() {
            return positions.filter(|&position| self.nodes[position].name.to_lowercase().contains(&search)).collect();
        }
        let is_folded_away = self.below(&self.folded);
        positions.filter(|&position| !is_folded_away[position]).collect()
    }

    fn unseen(&self, hidden: &BTreeSet<usize>) -> Vec<bool> {
        self.nodes.iter().zip(self.below(hidden)).map(|(node, below)| below || hidden.contains(&node.index)).collect()
    }

    /// For each of `nodes`, whether one of its ancestors is among `chosen`.
    fn below(&self, chosen: &BTreeSet<usize>) -> Vec<bool> {
        let mut chosen_depth: Option<usize> = None;
        let is_below = |node: &OutlineNode| {
            let is_below = chosen_depth.is_some_and(|depth| node.depth > depth);
            if !is_below {
                chosen_depth = chosen.contains(&node.index).then_some(node.depth);
            }
            is_below
        };
        self.nodes.iter().map(is_below).collect()
    }

    fn show_row(&mut self, ui: &mut Ui, session: &mut Session, position: usize, marks: &Marks) {
        let OutlineNode { index, ref name, depth } = self.nodes[position];
        let mut is_shown = !marks.is_hidden;
        if ui.add(Checkbox::without_text(&mut is_shown)).on_hover_text("Show or hide it").changed() {
            let toggled = session.host.model().hidden_nodes() ^ &BTreeSet::from([index]);
            session.host.model_mut().set_hidden_nodes(toggled);
            session.invalidate();
        }
        if self.search.trim().is_empty() {
            ui.add_space(INDENT * depth.min(DEEPEST_INDENT) as f32);
            let has_children = self.nodes.get(position + 1).is_some_and(|next| next.depth > depth);
            let arrow = Button::new(if self.folded.contains(&index) { "▸" } else { "▾" }).frame(false);
            if ui.add_visible(has_children, arrow.min_size(vec2(14.0, ROW_HEIGHT))).clicked() {
                self.folded = &self.folded ^ &BTreeSet::from([index]);
            }
        }
        // A node with no name goes by its index.
        let label = if *name == index.to_string() { format!("node {name}") } else { name.clone() };
        let color = if marks.is_unseen { theme::FAINT.gamma_multiply(0.7) } else { theme::TEXT };
        let row = ui.add(Button::selectable(marks.is_selected, RichText::new(label).color(color)).truncate());
        if row.clicked() {
            let adds = ui.input(|input| input.modifiers.command);
            if !adds {
                session.host.model_mut().select_object(None);
            }
            session.host.model_mut().set_selected(index, !(adds && marks.is_selected));
            session.invalidate();
        }
        if row.double_clicked() {
            frame_selection(session);
        }
    }
}

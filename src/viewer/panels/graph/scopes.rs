//! Which scopes of the diagram are closed, so that each shows as one box.

use std::collections::{BTreeMap, HashMap};

use egui::{RichText, Ui};

use super::theme;
use crate::render::{CompiledGraph, PassId};

/// A graph with more passes than this starts with its scopes closed.
const MOST_OPEN: usize = 12;

/// The scopes that the user has opened or closed. They are held by name, so that they survive a reload.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Scopes {
    is_open: HashMap<String, bool>,
}

/// One box of the diagram: a pass, or passes of a closed scope that run one after another.
pub(super) struct Group {
    pub passes: Vec<PassId>,
    /// The scope that they stand for, if it is closed. Otherwise, the innermost one that could be closed around them.
    pub scope: Option<String>,
    pub is_closed: bool,
}

/// The scopes that a pass is in, outermost first.
fn around(pass: &str) -> impl Iterator<Item = &str> {
    // A pass that jess adds may quote other names after a colon.
    let name = pass.split(':').next().unwrap_or(pass);
    name.match_indices('/').map(|(end, _)| &name[..end])
}

/// Each scope that has more than one pass, and how many it has.
fn sizes(compiled: &CompiledGraph) -> BTreeMap<&str, usize> {
    let mut sizes = BTreeMap::new();
    let scopes = compiled.graph().passes().flat_map(|(_, pass)| around(&pass.name));
    scopes.for_each(|scope| *sizes.entry(scope).or_default() += 1);
    sizes.retain(|_, size| *size > 1);
    sizes
}

impl Scopes {
    pub fn set(&mut self, scope: &str, is_open: bool) {
        self.is_open.insert(scope.to_owned(), is_open);
    }

    /// A scope that holds nearly all of a graph starts open, or there would be nothing else to see.
    fn is_open(&self, compiled: &CompiledGraph, scope: &str, size: usize) -> bool {
        let all = compiled.order().len() + compiled.culled().len();
        self.is_open.get(scope).copied().unwrap_or(all <= MOST_OPEN || size * 4 > all * 3)
    }

    /// The boxes, in order. Only neighbours in that order share one, so the edges between boxes make no cycle.
    pub fn groups(&self, compiled: &CompiledGraph) -> Vec<Group> {
        let (sizes, mut groups) = (sizes(compiled), Vec::new());
        let scopes = |id: &PassId| around(&compiled.graph()[*id].name).filter(|scope| sizes.contains_key(scope));
        let closed = |id: &PassId| scopes(id).find(|scope| !self.is_open(compiled, scope, sizes[scope]));
        for passes in [compiled.order(), compiled.culled()] {
            for run in passes.chunk_by(|a, b| closed(a).is_some() && closed(a) == closed(b)) {
                let scope = closed(&run[0]).or_else(|| scopes(&run[0]).last()).map(str::to_owned);
                groups.push(Group { passes: run.to_vec(), scope, is_closed: closed(&run[0]).is_some() });
            }
        }
        groups
    }

    pub fn show(&mut self, ui: &mut Ui, compiled: &CompiledGraph) {
        let sizes = sizes(compiled);
        if sizes.is_empty() {
            return;
        }
        theme::heading(ui, "Scopes");
        theme::hint(ui, "A closed scope is a stack of boxes. A plus or a tick opens it, and a minus closes it.");
        ui.horizontal_wrapped(|ui| {
            for (&scope, &size) in &sizes {
                let mut is_open = self.is_open(compiled, scope, size);
                if ui.checkbox(&mut is_open, RichText::new(scope)).on_hover_text(format!("{size} passes")).changed() {
                    self.set(scope, is_open);
                }
            }
        });
        ui.horizontal(|ui| {
            for (label, is_open) in [("Open all", true), ("Close all", false)] {
                if ui.button(label).clicked() {
                    sizes.keys().for_each(|scope| self.set(scope, is_open));
                }
            }
        });
    }
}

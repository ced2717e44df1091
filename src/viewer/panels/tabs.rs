//! The bar that chooses a panel.

use egui::{Color32, FontId, Id, Rect, Sense, Ui, vec2};

use super::theme;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Tab {
    #[default]
    Parameters,
    Graph,
    Inspect,
    Probe,
    Timing,
    Scene,
    Compare,
}

/// The names are also those in the kept state, so a tab that is renamed has to be found by its old name too.
const TABS: [(Tab, &str); 7] = [
    (Tab::Parameters, "Parameters"),
    (Tab::Graph, "Graph"),
    (Tab::Inspect, "Inspect"),
    (Tab::Probe, "Probe"),
    (Tab::Timing, "Timing"),
    (Tab::Scene, "Scene"),
    (Tab::Compare, "Compare"),
];

impl Tab {
    pub fn name(self) -> &'static str {
        TABS[self as usize].1
    }

    pub fn named(name: &str) -> Option<Self> {
        TABS.into_iter().find(|&(_, known)| known == name).map(|(tab, _)| tab)
    }
}

/// Shows the bar, and returns the tab that was clicked.
pub(super) fn show(ui: &mut Ui, open: Tab) -> Option<Tab> {
    let (bar, _) = ui.allocate_exact_size(vec2(ui.available_width(), 28.0), Sense::hover());
    let painter = ui.painter();
    painter.hline(bar.x_range(), bar.bottom(), (1.0, theme::LINE));
    let lay_out =
        |name: &str| painter.layout_no_wrap(name.to_owned(), FontId::proportional(13.0), Color32::PLACEHOLDER);
    let labels = TABS.map(|(_, name)| lay_out(name));
    let padding = (bar.width() - labels.iter().map(|label| label.size().x).sum::<f32>()) / TABS.len() as f32;
    let (mut corner, mut clicked) = (bar.min, None);
    for ((tab, name), label) in TABS.into_iter().zip(labels) {
        let rect = Rect::from_min_size(corner, vec2(label.size().x + padding, bar.height()));
        corner = rect.right_top();
        let response = ui.interact(rect, Id::unique(name), Sense::click());
        let color = if tab == open || response.hovered() { theme::TEXT } else { theme::FAINT };
        painter.galley(rect.center() - label.size() / 2.0, label, color);
        if tab == open {
            painter.hline(rect.x_range(), bar.bottom(), (2.0, theme::VALUE));
        }
        clicked = clicked.or(response.clicked().then_some(tab));
    }
    ui.add_space(4.0);
    clicked
}

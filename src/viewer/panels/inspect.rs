//! The Inspect panel: any resource, at any version, mip or layer.
//!
//! It never shows a transient resource's own memory, which another resource may have taken by the end of a frame.
//! Instead it asks the host for a capture, and shows nothing until the plan that has that capture is running.

use std::sync::Arc;

use egui::{Align2, Button, ComboBox, RichText, ScrollArea, Slider, Ui};

use super::lens::{self, Readout};
use super::table::{Columns, Table};
use super::viewport::{Subject, Viewport, Zoom};
use super::{graph, overlay, theme};
use crate::gpu::target_format;
use crate::load::Loaded;
use crate::plan::scene::SceneTable;
use crate::plan::{ResourceKind, ResourcePart};
use crate::render::{CompiledGraph, Part, ResourceId, TargetDescription, TargetShape};
use crate::scene::Image;
use crate::technique::Capture;
use crate::viewer::display::{Lens, Slice};
use crate::viewer::session::Session;

const FACES: [&str; 6] = ["+X", "-X", "+Y", "-Y", "+Z", "-Z"];

pub(super) struct Inspector {
    pub zoom: Zoom,
    /// A target, a buffer or an image.
    chosen: Capture,
    /// It is `None` until the resource has been drawn once, since the first range is fitted to its values.
    lens: Option<Lens>,
    /// The chosen image, if an image is chosen, and the panel's own copy of it on the GPU.
    image: Option<(Arc<Image>, wgpu::Texture)>,
    readout: Readout,
    table: Table,
    /// Whether the list has yet to scroll to what was chosen.
    reveals_choice: bool,
}

impl Default for Inspector {
    fn default() -> Self {
        let (zoom, readout, table) = Default::default();
        Self { zoom, chosen: Capture::new("output"), lens: None, image: None, readout, table, reveals_choice: false }
    }
}

impl Inspector {
    pub fn choose(&mut self, resource: String, after: Option<String>) {
        *self = Self { zoom: self.zoom, reveals_choice: true, ..Self::default() };
        self.chosen = Capture { after, ..Capture::new(resource) };
    }

    pub fn browse(&mut self, session: &Session, by: isize) {
        let mut entries = session.host.loaded().map(|loaded| entries(loaded, session)).unwrap_or_default();
        if !entries.is_empty() {
            let position = entries.iter().position(|(name, _)| *name == self.chosen.resource).unwrap_or(0);
            let next = (position as isize + by).rem_euclid(entries.len() as isize);
            self.choose(entries.swap_remove(next as usize).0, None);
        }
    }

    pub fn forget_textures(&mut self) {
        self.image = None;
        self.readout = Readout::default();
    }

    /// Has the host capture what is being looked at, and nothing otherwise. A capture costs memory and stops fusion.
    pub fn keep_capture(&mut self, session: &mut Session, is_open: bool) {
        let Some(loaded) = session.host.loaded() else { return };
        let Some(graph) = loaded.compiled().map(|compiled| &compiled.graph) else { return };
        let resource = graph.graph().find_resource(&self.chosen.resource);
        match resource {
            Some(id) => self.fit_choice(session, graph, id),
            None if self.chosen_image(loaded).is_none() => self.choose("output".to_owned(), None),
            None => {}
        }
        let is_wanted = is_open && resource.is_some() && !self.is_output();
        session.keep_capture(is_wanted.then_some(&self.chosen));
    }

    /// Moves the choice to a mip, layer and pass that the resource has. A save may have taken the chosen ones away.
    fn fit_choice(&mut self, session: &Session, graph: &CompiledGraph, id: ResourceId) {
        let part = self.chosen.part;
        self.chosen.part = graph::storage(&graph.graph()[id], session).target().map_or(Part::default(), |target| {
            let mip = part.mip.unwrap_or(0).min(target.mips - 1);
            let layer = part.layer.unwrap_or(0).min(target.layers(mip) - 1);
            Part { mip: (target.mips > 1).then_some(mip), layer: (target.shape != TargetShape::Flat).then_some(layer) }
        });
        let part = self.chosen.part;
        self.chosen.after.take_if(|after| !writers(graph, id, part).any(|pass| pass == after));
    }

    fn is_output(&self) -> bool {
        self.chosen == Capture::new("output")
    }

    fn chosen_image<'a>(&self, loaded: &'a Loaded) -> Option<&'a Arc<Image>> {
        loaded.images().get(loaded.plan().images.iter().position(|image| image.name == self.chosen.resource)?)
    }

    fn capture(&self, loaded: &Loaded) -> Option<ResourcePart> {
        loaded.plan().captures.get(loaded.captures().iter().position(|capture| *capture == self.chosen)?).copied()
    }

    fn subject(&self, session: &Session) -> Subject {
        match (&self.image, session.host.loaded().and_then(|loaded| self.capture(loaded))) {
            _ if self.is_output() => Subject::Picture,
            (_, Some(capture)) => Subject::Resource(capture),
            (Some((_, texture)), _) => Subject::Texture(texture.clone()),
            _ => Subject::Nothing,
        }
    }

    pub fn shown(&self, session: &Session) -> Option<Slice> {
        self.subject(session).slice(session)
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.readout.text(), self.table.text())
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, loaded: &Loaded, graph: &CompiledGraph) {
        // The list keeps its height, so that it does not move under the mouse as the controls change.
        let height = (ui.available_height() - 290.0).max(70.0);
        let list = ScrollArea::vertical().id_salt("resources").min_scrolled_height(0.0).auto_shrink(false);
        let entries = entries(loaded, session);
        list.max_height(height.min(entries.len() as f32 * 22.0 + 4.0)).show(ui, |ui| self.show_list(ui, entries));
        ui.separator();
        ScrollArea::vertical().id_salt("controls").auto_shrink(false).show(ui, |ui| {
            let id = graph.graph().find_resource(&self.chosen.resource);
            if let Some(id) = id {
                self.show_version(ui, graph, id);
                if let Some(target) = graph::storage(&graph.graph()[id], session).target() {
                    self.show_part(ui, target);
                }
            }
            if let (Some(slice), Some(lens)) = (self.shown(session), &mut self.lens)
                && lens::show_controls(ui, lens, channels(&slice))
            {
                lens::fit(session, lens, &slice);
            }
            if let Some(id) = id {
                graph::resource_facts(ui, session, graph, id);
            }
            if self.shown(session).is_some() {
                theme::hint(ui, "Point at a texel for its value. The wheel magnifies, and a right drag slides.");
            }
        });
    }

    fn show_list(&mut self, ui: &mut Ui, entries: Vec<(String, String)>) {
        ui.spacing_mut().item_spacing.y = 2.0;
        for (name, summary) in entries {
            let is_chosen = name == self.chosen.resource;
            let summary = RichText::new(summary).small().color(if is_chosen { theme::TEXT } else { theme::FAINT });
            let entry = Button::selectable(is_chosen, name.as_str()).right_text(summary).truncate();
            let response = ui.add(entry.min_size(egui::vec2(ui.available_width() - 8.0, 0.0)));
            if is_chosen && std::mem::take(&mut self.reveals_choice) {
                response.scroll_to_me(None);
            }
            if response.clicked() {
                self.choose(name, None);
            }
        }
    }

    fn show_version(&mut self, ui: &mut Ui, graph: &CompiledGraph, id: ResourceId) {
        let label = |(after, previous): &(Option<String>, bool)| match after {
            Some(pass) => format!("after {pass}"),
            None => if *previous { "previous frame" } else { "final" }.to_owned(),
        };
        let mut version = (self.chosen.after.clone(), self.chosen.previous);
        let written = writers(graph, id, self.chosen.part).map(|pass| (Some(pass.to_owned()), false));
        let has_history = graph.graph().resources().any(|(_, resource)| resource.history_of() == Some(id));
        let versions = has_history.then_some((None, true)).into_iter().chain(written).chain([(None, false)]);
        theme::row(ui, "Version", |ui| {
            let menu = ComboBox::from_id_salt("version").width(ui.available_width() - 8.0).height(400.0).truncate();
            menu.selected_text(label(&version)).show_ui(ui, |ui| {
                versions.for_each(|choice| _ = ui.selectable_value(&mut version, choice.clone(), label(&choice)));
            });
        });
        (self.chosen.after, self.chosen.previous) = version;
    }

    fn show_part(&mut self, ui: &mut Ui, target: &TargetDescription) {
        let Part { mip, layer } = &mut self.chosen.part;
        ui.spacing_mut().slider_width = 180.0;
        if let Some(mip) = mip {
            theme::row(ui, "Mip", |ui| ui.add(Slider::new(mip, 0..=target.mips - 1)));
        }
        let Some(layer) = layer else { return };
        if target.shape == TargetShape::Cube {
            theme::row(ui, "Face", |ui| {
                (0..).zip(FACES).for_each(|(face, name)| _ = ui.selectable_value(layer, face, name))
            });
        } else {
            theme::row(ui, "Layer", |ui| ui.add(Slider::new(layer, 0..=target.layers(mip.unwrap_or(0)) - 1)));
        }
    }

    pub fn show_resource(&mut self, ui: &mut Ui, session: &mut Session, viewport: &mut Viewport) {
        let Some(loaded) = session.host.loaded().cloned() else { return };
        let image = self.chosen_image(&loaded);
        self.image.take_if(|(uploaded, _)| image.is_none_or(|image| !Arc::ptr_eq(image, uploaded)));
        if let Some(image) = image {
            let upload = || lens::upload(session.host.gpu(), image.size, image.format, &image.bytes);
            self.image.get_or_insert_with(|| (image.clone(), upload()));
        }
        let subject = self.subject(session);
        // A new capture is empty until a frame has been drawn, and that happens after the panels are laid out.
        let is_filled = session.has_drawn_plan();
        if let Subject::Resource(ResourcePart { resource, .. }) = subject
            && let ResourceKind::Buffer { description, element, .. } = &loaded.plan().resources[resource].kind
        {
            let buffer = session.host.renderer().buffer(resource);
            // A plan does not know the sizes that follow the scene.
            let declared = || description.elements(session.last_frame().size);
            let count = buffer.map_or_else(declared, |buffer| buffer.size() / u64::from(element.stride()));
            let columns = Columns::new(element, SceneTable::of(&loaded.plan().resources[resource]));
            return self.table.show(ui, session, buffer.filter(|_| is_filled), &columns, count);
        }
        if let Some(slice) = subject.slice(session).filter(|_| self.lens.is_none() && is_filled) {
            self.lens = Some(first_lens(session, &slice));
            ui.ctx().request_repaint();
        }
        let subject = if self.lens.is_some() { subject } else { Subject::Nothing };
        let title = match viewport.magnify(ui, session, subject, self.lens.unwrap_or_default(), &mut self.zoom) {
            Some(magnified) => {
                if is_filled {
                    self.readout.show(ui, session, viewport, &magnified, channels(&magnified.slice));
                }
                let [width, height] = magnified.slice.size();
                format!("{}   {width}x{height}", self.view_name())
            }
            None if session.host.is_building() || session.is_due() => format!("Capturing {}…", self.view_name()),
            None if let Some(errors) = session.refusal(&self.chosen) => errors.to_string(),
            None => format!("Mend the error to see {}", self.view_name()),
        };
        overlay::float(ui.ctx(), "title", viewport.rect(), Align2::RIGHT_BOTTOM, |ui| {
            ui.add(egui::Label::new(RichText::new(title).monospace()).extend());
        });
    }

    /// The chosen resource with its views, as a script would write it.
    fn view_name(&self) -> String {
        let Capture { resource, after, previous, part, .. } = &self.chosen;
        let after = after.as_ref().map(|pass| format!(":after(\"{pass}\")")).unwrap_or_default();
        format!("{resource}{after}{}{part}", if *previous { ":previous()" } else { "" })
    }
}

/// The name and a summary of each thing that can be inspected.
fn entries(loaded: &Loaded, session: &Session) -> Vec<(String, String)> {
    let resources = loaded.compiled().into_iter().flat_map(|compiled| compiled.graph.graph().resources());
    let mut declared: Vec<_> = resources.filter(|(_, resource)| resource.history_of().is_none()).collect();
    declared.sort_by_key(|(_, resource)| resource.name != "output");
    let images = loaded.plan().images.iter().zip(loaded.images());
    let images =
        images.map(|(source, image)| (source.name.clone(), format!("image {}x{}", image.size[0], image.size[1])));
    declared
        .into_iter()
        .map(|(_, resource)| (resource.name.clone(), graph::summary(resource, session)))
        .chain(images)
        .collect()
}

/// The names of the passes that write to a part of a resource.
fn writers(graph: &CompiledGraph, id: ResourceId, part: Part) -> impl Iterator<Item = &str> {
    let passes = graph.graph().passes().map(|(_, pass)| pass);
    let writes = move |write: &crate::render::Write| write.resource == id && write.part.overlaps(part);
    passes.filter(move |pass| pass.writes.iter().any(writes)).map(|pass| pass.name.as_str())
}

fn channels(slice: &Slice) -> usize {
    target_format(slice.texture.format()).map_or(4, |format| format.channels() as usize)
}

/// The lens that a resource is first shown with. Depth and integers would look flat from 0 to 1, so they are fitted.
fn first_lens(session: &Session, slice: &Slice) -> Lens {
    let Some(format) = target_format(slice.texture.format()) else { return Lens::default() };
    let mut lens = Lens::for_format(format);
    if format.is_depth() || format.is_uint() {
        lens::fit(session, &mut lens, slice);
    }
    lens
}

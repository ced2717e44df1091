//! The row of a texture slot: its thumbnail, its file and its colour space.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Duration;

use egui::{Button, ComboBox, Key, TextEdit, Ui};

use super::changes::Changes;
use super::row::{Click, Row};
use super::slots::{Filling, Slot};
use super::thumbnail::Thumbnails;
use crate::load::settings::COLOR_SPACE;
use crate::scene::Image;
use crate::source::windows_paths::canonicalize;
use crate::viewer::session::Session;

/// How often an open file chooser is asked for its answer.
const CHOOSER_POLL: Duration = Duration::from_millis(150);

#[derive(Default)]
pub(super) struct Textures {
    pub thumbnails: Thumbnails,
    /// A slot's name and its path, while that is being typed.
    draft: Option<(String, String)>,
    /// The slot that a file chooser is open for, and where its answer will come.
    chooser: Option<(String, Receiver<Option<PathBuf>>)>,
}

impl Textures {
    /// Takes the answer of the file chooser, if it has closed.
    pub fn update(&mut self, ui: &Ui, session: &mut Session, changes: &mut Changes) {
        let Some((name, answer)) = &self.chooser else { return };
        match answer.try_recv() {
            Err(TryRecvError::Empty) => return ui.ctx().request_repaint_after(CHOOSER_POLL),
            Ok(Some(path)) => changes.set_texture(session, name, Some(&path.to_string_lossy())),
            // rfd gives the same answer for a cancel as for a desktop that has no chooser.
            _ => session.notify("No file was chosen. You can also type its path"),
        }
        self.chooser = None;
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, changes: &mut Changes, slot: &Slot) {
        let Slot { name, origin, filling } = slot;
        let space_name = format!("{name}{COLOR_SPACE}");
        let settings = session.host.settings();
        let set = |wanted: &str| settings.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.as_str());
        let (file, has_space) = (set(name), set(&space_name).is_some());
        let help = format!("texture {name}: {}", describe(filling));
        let row = Row { name, help, origin: *origin, is_changed: file.is_some() || has_space, has_default: false };
        let ((), click) = row.show(ui, |ui| {
            ui.horizontal_top(|ui| {
                let mut chooses = self.thumbnails.show(ui, filling).on_hover_text(describe(filling)).clicked();
                ui.vertical(|ui| {
                    if let Some(typed) = self.path_field(ui, slot, file.unwrap_or_default()) {
                        changes.set_texture(session, name, Some(&*typed).filter(|typed| !typed.is_empty()));
                    }
                    ui.horizontal(|ui| {
                        chooses |= ui.add_enabled(self.chooser.is_none(), Button::new("Choose…")).clicked();
                        if let Some(space) = color_space(ui, filling) {
                            session.change(|host| host.set(&space_name, space));
                        }
                    });
                });
                if chooses && self.chooser.is_none() {
                    self.chooser = Some((name.clone(), choose(slot)));
                    ui.ctx().request_repaint();
                }
            });
        });
        if click == Some(Click::Reset) {
            changes.set_texture(session, name, None);
            session.change(|host| host.unset(&space_name));
        }
    }

    /// Returns a new path once the user leaves the field.
    fn path_field(&mut self, ui: &mut Ui, slot: &Slot, file: &str) -> Option<String> {
        // There is room for little more than the file's name, so the whole path shows only while it is edited.
        let short = Path::new(file).file_name().unwrap_or_default().to_string_lossy();
        let draft = self.draft.take_if(|(name, _)| *name == slot.name).map(|(_, text)| text);
        let was_edited = draft.is_some();
        let mut text = draft.unwrap_or_else(|| short.into_owned());
        let hint = match slot.filling {
            Filling::Image(source, _) => {
                source.path.file_name().map_or("built in".into(), |name| name.to_string_lossy())
            }
            Filling::Unused => "not in use".into(),
            _ => "path of an image".into(),
        };
        let size = [ui.available_width(), ui.spacing().interact_size.y];
        let mut field = ui.add_sized(size, TextEdit::singleline(&mut text).hint_text(hint));
        if !file.is_empty() {
            field = field.on_hover_text(file);
        }
        if !was_edited && !field.changed() {
            text = file.to_owned();
        }
        if field.has_focus() {
            self.draft = Some((slot.name.clone(), text));
            return None;
        }
        let is_cancelled = ui.input(|input| input.key_pressed(Key::Escape));
        (text != file && !is_cancelled).then(|| typed_path(&text))
    }
}

/// A path as people paste it: with spaces or quotes around it, or from `~`.
fn typed_path(text: &str) -> String {
    let text = text.trim();
    let unquoted = ['"', '\''].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text);
    match (unquoted.strip_prefix("~/"), std::env::home_dir()) {
        (Some(below), Some(home)) => home.join(below).to_string_lossy().into_owned(),
        _ => unquoted.to_owned(),
    }
}

fn describe(filling: &Filling) -> String {
    match filling {
        Filling::Image(_, image) => format!("{}, {}x{} {}", image.name, image.size[0], image.size[1], image.format),
        Filling::Solid(color) => format!("the colour {}", super::theme::numbers(color.map(f64::from))),
        Filling::Checker => "a checkerboard, since nothing fills it".to_owned(),
        Filling::Target(name) => format!("the target {name}"),
        Filling::Unused => "no pass that runs reads it".to_owned(),
    }
}

/// Returns the colour space that was chosen, as `--set` takes it.
fn color_space(ui: &mut Ui, filling: &Filling) -> Option<&'static str> {
    let Filling::Image(source, _) = filling else { return None };
    let has_extension = |wanted: &&str| source.path.extension().is_some_and(|found| found.eq_ignore_ascii_case(wanted));
    let holds_floats = ["hdr", "exr"].iter().any(has_extension);
    let (was_srgb, label) = (source.srgb && !holds_floats, |is_srgb| if is_srgb { "sRGB" } else { "Linear" });
    let mut is_srgb = was_srgb;
    ui.add_enabled_ui(!holds_floats, |ui| {
        let menu = ComboBox::from_id_salt("space").width(ui.available_width()).selected_text(label(was_srgb));
        let menu = menu.show_ui(ui, |ui| [true, false].map(|it| ui.selectable_value(&mut is_srgb, it, label(it))));
        let menu = menu.response.on_hover_text("sRGB for colours, linear for data such as normals and heights");
        menu.on_disabled_hover_text("A file of floats is always linear");
    });
    (is_srgb != was_srgb).then_some(if is_srgb { "srgb" } else { "linear" })
}

/// Opens the desktop's file chooser. Another thread waits for it, so the window goes on drawing.
fn choose(slot: &Slot) -> Receiver<Option<PathBuf>> {
    // Filters match by letter case on Linux, and cameras write names in capitals.
    let extensions = Image::EXTENSIONS.iter().flat_map(|extension| [extension.to_string(), extension.to_uppercase()]);
    let mut dialog = rfd::AsyncFileDialog::new()
        .set_title(format!("Choose an image for {}", slot.name.escape_debug()))
        .add_filter("Images", &extensions.collect::<Vec<_>>());
    let beside = if let Filling::Image(source, _) = slot.filling { source.path.parent() } else { None };
    if let Ok(folder) = canonicalize(&Path::new(".").join(beside.unwrap_or(Path::new("")))) {
        dialog = dialog.set_directory(folder);
    }
    // macOS needs the chooser to be opened from the main thread.
    let (picked, (sender, answer)) = (dialog.pick_file(), mpsc::channel());
    std::thread::spawn(move || sender.send(pollster::block_on(picked).map(|file| file.path().to_owned())));
    answer
}

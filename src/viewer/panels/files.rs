//! Files that are dropped on the window, and screenshots and recordings of it.

use std::path::{Path, PathBuf};

use egui::Ui;

use crate::host::{Host, Staging};
use crate::inspect::{PngAlpha, save_picture};
use crate::load::built::is_built_file;
use crate::record::has_ffmpeg;
use crate::render::TargetFormat;
use crate::scene::Image;
use crate::source::{Code, Diagnostic, Diagnostics, has_tail};
use crate::viewer::display::Slice;
use crate::viewer::session::Session;

/// Frames a second in a recording.
const VIDEO_RATE: f64 = 60.0;
const GIF_RATE: f64 = 25.0;

pub(super) fn take_dropped(ui: &Ui, session: &mut Session) {
    let paths: Vec<_> = ui.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
    for path in paths {
        let source = session.host.recipe().source.clone();
        session.change(|host| open(host, &path));
        if session.host.recipe().source != source {
            session.replace_technique();
        }
    }
}

fn open(host: &mut Host, path: &Path) -> Result<(), Diagnostics> {
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "gltf" | "glb" => {
            let allow_read = host.recipe().allow_read.clone();
            host.open_scene(Staging { allow_read, ..Staging::file(path) })
        }
        // The Parameters panel takes presets.
        "toml" => Ok(()),
        extension if Image::EXTENSIONS.contains(&extension) => {
            let has_high_range = matches!(extension, "hdr" | "exr");
            host.set(&texture_for(host, has_high_range)?, path.display())
        }
        extension if !matches!(extension, "jsl" | "luau" | "lua") && !is_built_file(path) => {
            let message = format!("{} is not a script, a built file, a model, an image or a preset", path.display());
            Err(Diagnostic::error(Code::Usage, message).into())
        }
        // The old technique's settings and extensions would be errors in the new one.
        _ => {
            host.configure(|recipe| {
                recipe.source = path.into();
                recipe.settings.clear();
                recipe.extensions.clear();
            })?;
            host.reset()
        }
    }
}

/// The texture slot for a dropped image: `environment` for an HDR image, or else the technique's only slot.
fn texture_for(host: &Host, has_high_range: bool) -> Result<String, Diagnostic> {
    let technique = host.loaded().and_then(|loaded| loaded.technique());
    let names = technique.map(|technique| technique.texture_names()).unwrap_or_default();
    let environment = names.iter().find(|name| has_high_range && has_tail(name, "environment"));
    match (environment, &names[..]) {
        (Some(name), _) | (_, [name]) => Ok(name.clone()),
        (_, []) => Err(Diagnostic::error(Code::Usage, "this technique has no texture for an image to replace")),
        _ => Err(Diagnostic::error(
            Code::Usage,
            format!("use --set NAME=FILE to say which texture: {}", names.join(", ")),
        )),
    }
}

/// Saves the picture, or the inspected resource, under the first free name in the working folder.
pub(super) fn save_screenshot(session: &mut Session, inspected: Option<Slice>, alpha: PngAlpha) {
    let Some(slice) = inspected.or_else(|| session.picture().cloned().map(Slice::from)) else {
        return session.notify("There is no picture to save");
    };
    let saved = session.host.gpu().read_texture(&slice.texture, slice.part).and_then(|pixels| {
        let path = free_name("screenshot", if fits_in_png(pixels.format) { "png" } else { "exr" });
        save_picture(&path, &pixels, alpha).map(|()| format!("saved {}", path.display()))
    });
    session.note(saved.unwrap_or_else(|error| error.to_string()));
}

/// Whether each channel is one byte. `Rgb10a2Unorm` also has four bytes for its four channels, but is finer.
fn fits_in_png(format: TargetFormat) -> bool {
    format.bytes() == format.channels() && format != TargetFormat::Rgb10a2Unorm
}

/// Stops recording, or starts under the first free name in the working folder.
pub(super) fn record(session: &mut Session, extension: Option<&str>) {
    if session.recording.is_on() {
        return session.stop_recording();
    }
    if session.recording.is_finishing() {
        return session.notify("The last recording is still being written");
    }
    if session.picture().is_none() {
        return session.notify("There is no picture to record");
    }
    let extension = extension.unwrap_or_else(|| if has_ffmpeg() { "mp4" } else { "gif" });
    let path = free_name("recording", extension);
    // The recording gets its name only when it ends. Until then an empty file keeps other viewers from taking it.
    match std::fs::File::create_new(&path) {
        Ok(_) => session.start_recording(path, if extension == "gif" { GIF_RATE } else { VIDEO_RATE }),
        Err(error) => session.note(format!("cannot write {}: {error}", path.display())),
    }
}

fn free_name(stem: &str, extension: &str) -> PathBuf {
    let mut names = (1..).map(|number| PathBuf::from(format!("{stem}-{number:03}.{extension}")));
    names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}

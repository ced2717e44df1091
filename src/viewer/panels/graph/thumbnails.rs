//! A small picture of each target as each pass left it. They are drawn in the background, from a copy of the frame.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use egui::{Color32, ColorImage, Context, Painter, Rect, Rgba, TextureHandle, TextureOptions, pos2};

use super::super::probe::background;
use crate::gpu::Thumbnail;
use crate::inspect::Pending;
use crate::source::Diagnostics;
use crate::viewer::session::Session;

/// The least time from one set of pictures to the start of the next.
const PAUSE: Duration = Duration::from_millis(300);

/// A pass, and a resource that it writes.
type Key = (String, String);

#[derive(Default)]
pub(super) struct Thumbnails {
    pictures: HashMap<Key, TextureHandle>,
    pending: Option<Pending<Vec<(Key, ColorImage)>>>,
    /// The host's revision and the count of frames when the latest job started.
    drawn: Option<(u64, u64)>,
    next_start: Option<Instant>,
    failure: Option<Diagnostics>,
}

impl Thumbnails {
    /// Keeps the pictures up with the frame. Nothing happens while it is not called.
    pub fn update(&mut self, context: &Context, session: &Session) {
        if let Some(pending) = &self.pending {
            let Some(result) = background::result(context, pending) else { return };
            // The picture that is running keeps at least half of the adapter's time.
            self.next_start = Some(Instant::now() + pending.started.elapsed().max(PAUSE));
            self.take(context, result);
        }
        let now = (session.host.revision(), session.frames());
        let is_new_plan = self.drawn.is_none_or(|(revision, _)| revision != now.0);
        let is_settling = session.is_due() && !session.clock.runs();
        if self.drawn == Some(now) || !session.has_drawn_plan() || (is_settling && !is_new_plan) {
            return;
        }
        let wait = self.next_start.and_then(|start| start.checked_duration_since(Instant::now()));
        if let Some(wait) = wait.filter(|_| session.is_due() && !is_new_plan) {
            return context.request_repaint_after(wait);
        }
        self.drawn = Some(now);
        let named = |thumbnail: Thumbnail| ((thumbnail.pass.clone(), thumbnail.resource.clone()), image(&thumbnail));
        match background::start(context, session, move |moment| {
            Ok(moment.thumbnails()?.into_iter().map(named).collect())
        }) {
            Ok(pending) => self.pending = Some(pending),
            Err(errors) => self.take(context, Err(errors)),
        }
    }

    fn take(&mut self, context: &Context, result: Result<Vec<(Key, ColorImage)>, Diagnostics>) {
        (self.pending, self.failure) = (None, result.as_ref().err().cloned());
        let load = |(key, image)| (key, context.load_texture("thumbnail", image, TextureOptions::LINEAR));
        self.pictures = result.into_iter().flatten().map(load).collect();
    }

    pub fn get(&self, pass: &str, resource: &str) -> Option<&TextureHandle> {
        self.pictures.get(&(pass.to_owned(), resource.to_owned()))
    }

    /// Why there are no pictures, if there are none.
    pub fn excuse(&self) -> Option<String> {
        match &self.failure {
            Some(errors) => Some(format!("No thumbnails: {errors}")),
            None => (self.pending.is_some() && self.pictures.is_empty()).then(|| "Drawing thumbnails…".to_owned()),
        }
    }
}

/// Paints a picture as large as fits in the middle of `room`.
pub(super) fn paint(painter: &Painter, picture: &TextureHandle, room: Rect) {
    let size = picture.resolution_vec2() * (room.size() / picture.resolution_vec2()).min_elem();
    let rect = Rect::from_center_size(room.center(), size.max(egui::Vec2::splat(2.0)));
    painter.image(picture.id(), rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
}

/// The colours that Inspect first shows a target in.
fn image(Thumbnail { format, pixels, .. }: &Thumbnail) -> ColorImage {
    let mut lens = crate::viewer::display::Lens::for_format(*format);
    if format.is_depth() || format.is_uint() {
        super::super::lens::fit_texels(&mut lens, pixels.values(), format.is_depth());
    }
    let ([low, high], channels) = (lens.range, format.channels().min(3) as usize);
    let color = |texel: [f64; 4]| {
        let [red, green, blue, _] = texel.map(|value| ((value as f32 - low) / (high - low)).clamp(0.0, 1.0));
        let byte = |level: f32| (level * 255.0).round() as u8;
        match channels {
            _ if texel[..channels].iter().any(|value| value.is_nan()) => Color32::MAGENTA,
            _ if texel[..channels].iter().any(|value| value.is_infinite()) => Color32::CYAN,
            1 => Color32::from_gray(byte(red)),
            2 => Color32::from_rgb(byte(red), byte(green), 0),
            _ if lens.is_light => Rgba::from_rgb(red, green, blue).into(),
            _ => Color32::from_rgb(byte(red), byte(green), byte(blue)),
        }
    };
    ColorImage::new(pixels.size.map(|side| side as usize), pixels.values().map(color).collect())
}

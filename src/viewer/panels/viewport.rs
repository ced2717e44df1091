//! The middle of the window: which texture shows there, where, and what the mouse does to it.

use egui::emath::GuiRounding;
use egui::{Event, MouseWheelUnit, Pos2, Rect, Response, Sense, Ui, Vec2};

use super::camera::{Camera, pans};
use super::routing::Router;
use crate::plan::ResourcePart;
use crate::render::Part;
use crate::viewer::blend::{Blended, Mix};
use crate::viewer::display::{Lens, Shown, Slice};
use crate::viewer::screen::Backdrop;
use crate::viewer::session::Session;

/// A touchpad scrolls this many points for one notch of a wheel.
const POINTS_PER_NOTCH: f32 = 40.0;
/// The most window pixels for one texel.
const LARGEST_SCALE: f32 = 128.0;

/// Names the texture to show. The texture itself is looked up later, since the frame that is drawn after the
/// layout may reallocate it.
#[derive(Clone, Default, PartialEq)]
pub(super) enum Subject {
    #[default]
    Nothing,
    Picture,
    Resource(ResourcePart),
    Texture(wgpu::Texture),
}

impl Subject {
    pub fn slice(&self, session: &Session) -> Option<Slice> {
        let (texture, part) = match self {
            Self::Nothing => return None,
            // Resource 0 is the plan's output, which is drawn to the picture.
            Self::Picture | Self::Resource(ResourcePart { resource: 0, .. }) => (session.picture()?, Part::default()),
            Self::Resource(target) => session.host.renderer().holder(*target)?,
            Self::Texture(texture) => (texture, Part::default()),
        };
        // Another scene may have left one of its tables without the part that was chosen.
        let has_part = part.mip.is_none_or(|mip| mip < texture.mip_level_count())
            && part.layer.is_none_or(|layer| layer < texture.depth_or_array_layers());
        has_part.then(|| Slice { texture: texture.clone(), part })
    }
}

/// How far a texture is magnified beyond fitting the viewport, and about which point.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Zoom {
    factor: f32,
    center: Vec2,
}

impl Default for Zoom {
    fn default() -> Self {
        Self { factor: 1.0, center: Vec2::splat(0.5) }
    }
}

impl Zoom {
    /// Fits the texture again, and says whether that changed anything.
    pub fn reset(&mut self) -> bool {
        std::mem::take(self) != Self::default()
    }

    /// Where the whole texture lies when it is shown in `area`. Magnified, it reaches past the edges.
    fn place(self, area: Rect, texels: [u32; 2]) -> Rect {
        let texels = Vec2::from(texels.map(|side| side as f32));
        let size = texels * (area.size() / texels).min_elem() * self.factor;
        Rect::from_min_size(area.center() - self.center * size, size)
    }
}

/// What the layout put in the viewport.
#[derive(Clone)]
pub struct Showing {
    /// The viewport's place, in the window's pixels.
    area: Rect,
    subject: Subject,
    lens: Lens,
    zoom: Zoom,
    /// It is set where the picture shows plainly, rather than to be magnified.
    mix: Option<Mix>,
}

impl Default for Showing {
    fn default() -> Self {
        Self { area: Rect::ZERO, subject: Subject::Nothing, lens: Lens::default(), zoom: Zoom::default(), mix: None }
    }
}

impl Showing {
    /// The size for the technique to draw at.
    pub fn size(&self) -> [u32; 2] {
        [self.area.width(), self.area.height()].map(|side| (side as u32).max(1))
    }

    pub fn resolve(&self, session: &Session) -> Option<Backdrop> {
        let slice = self.subject.slice(session)?;
        let pinned = session.comparison().and_then(|comparison| comparison.picture());
        if let Some(mix) = self.mix.filter(|_| pinned.is_some() || slice.size() != self.size()) {
            let pictures = [slice.texture.clone(), pinned.cloned().unwrap_or(slice.texture)];
            return Some(Backdrop::Pictures(Blended { pictures, mix, placement: fit(self.area, session.full_size()) }));
        }
        let placement = self.zoom.place(self.area, slice.size());
        Some(Backdrop::Texture(Shown { placement, slice, lens: self.lens, clip: self.area }))
    }
}

/// Where a picture lies in an area, both in pixels. One that has kept an earlier size is scaled to fit.
fn fit(area: Rect, size: [u32; 2]) -> Rect {
    Zoom::default().place(area, size).round_to_pixels(1.0)
}

/// What the mouse and the keys are doing to the picture.
#[derive(Default)]
pub(super) struct Hands {
    pub router: Router,
    pub camera: Camera,
    /// Whether the wheel has turned over the plain picture since this was last cleared.
    pub has_scrolled: bool,
}

pub(super) struct Viewport<'a> {
    showing: Showing,
    pixels_per_point: f32,
    hands: &'a mut Hands,
    /// Whether the technique gets the buttons and the wheel that it reads.
    pub offers_buttons: bool,
}

/// A magnified texture under the mouse.
pub(super) struct Magnified {
    pub slice: Slice,
    pub hovered: Option<[u32; 2]>,
    pub clicked: Option<[u32; 2]>,
    /// Where the whole texture lies, in points.
    placement: Rect,
}

impl Magnified {
    /// Where a texel of a texture of `size` lies, if that texture is stretched over this one.
    pub fn texel_rect(&self, [x, y]: [u32; 2], size: [u32; 2]) -> Rect {
        let texel = self.placement.size() / Vec2::from(size.map(|side| side as f32));
        Rect::from_min_size(self.placement.min + texel * Vec2::new(x as f32, y as f32), texel)
    }
}

impl<'a> Viewport<'a> {
    pub fn new(ui: &Ui, hands: &'a mut Hands) -> Self {
        let pixels_per_point = ui.pixels_per_point();
        // egui rounds the window's size in points, which may be a fraction of a pixel out.
        let area = (ui.max_rect() * pixels_per_point).round_to_pixels(1.0);
        Self { showing: Showing { area, ..Showing::default() }, pixels_per_point, hands, offers_buttons: true }
    }

    /// The viewport's place in the window, in points.
    pub fn rect(&self) -> Rect {
        self.showing.area / self.pixels_per_point
    }

    pub fn finish(self) -> Showing {
        self.showing
    }

    /// Where the technique's picture lies when it is shown plainly, in points.
    pub fn picture_rect(&self, session: &Session) -> Rect {
        fit(self.showing.area, session.full_size()) / self.pixels_per_point
    }

    /// Shows the technique's picture, mixed with the pinned one if there is one. The mouse moves the camera and
    /// selects objects.
    pub fn show_picture(&mut self, ui: &Ui, session: &mut Session) {
        (self.showing.subject, self.showing.mix) = (Subject::Picture, Some(Mix::default()));
        let (response, rect) = (self.interact(ui), self.picture_rect(session));
        self.hands.has_scrolled |= notches(&response) != 0.0;
        let notches = self.hands.router.route_mouse(&response, rect, self.offers_buttons, session);
        self.hands.camera.turn_wheel(notches, session);
        if self.hands.router.has_taken(&response) {
            return;
        }
        self.hands.camera.drag(&response, rect.height(), session);
        if let Some(position) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let uv = (position - rect.min) / rect.size();
            let ray = session.host.ray(session.full_size(), glam::Vec2::new(uv.x, uv.y));
            select(session, session.host.model().scene().pick(ray).map(|hit| hit.object));
        }
    }

    pub fn mix_with_pinned(&mut self, mix: Mix) {
        self.showing.mix = Some(mix);
    }

    /// Shows a texture that the wheel magnifies and panning slides. Plain dragging still orbits the camera.
    pub fn magnify(
        &mut self,
        ui: &Ui,
        session: &mut Session,
        subject: Subject,
        lens: Lens,
        zoom: &mut Zoom,
    ) -> Option<Magnified> {
        let (response, rect) = (self.interact(ui), self.rect());
        let slice = subject.slice(session)?;
        let before = zoom.place(rect, slice.size());
        let picture = zoom.place(rect, session.full_size());
        let notches = self.hands.router.route_mouse(&response, picture, self.offers_buttons, session);
        match self.hands.router.has_taken(&response) {
            true => {}
            false if pans(&response) => zoom.center -= response.drag_delta() / before.size(),
            false => self.hands.camera.drag(&response, rect.height(), session),
        }
        if let Some(position) = response.hover_pos().filter(|_| notches != 0.0) {
            let scale = before.width() * self.pixels_per_point / slice.size()[0] as f32;
            let change = 1.3_f32.powf(notches).min((LARGEST_SCALE / scale).max(1.0)).max(1.0 / zoom.factor);
            // The texel under the cursor stays under it.
            zoom.center += (position - rect.center()) / before.size() * (1.0 - 1.0 / change);
            zoom.factor *= change;
        }
        let margin = Vec2::splat((0.5 / zoom.factor).min(0.5));
        zoom.center = zoom.center.clamp(margin, Vec2::splat(1.0) - margin);
        self.showing = Showing { area: self.showing.area, subject, lens, zoom: *zoom, mix: None };
        let placement = zoom.place(rect, slice.size());
        // The cursor is at a pixel's corner, and the display samples at its centre.
        let centered = |position: Pos2| position + Vec2::splat(0.5 / self.pixels_per_point);
        let hovered = response.hover_pos().and_then(|position| texel_at(centered(position), placement, slice.size()));
        Some(Magnified { hovered, clicked: hovered.filter(|_| response.clicked()), slice, placement })
    }

    fn interact(&self, ui: &Ui) -> Response {
        ui.interact(self.rect(), egui::Id::unique("viewport"), Sense::CLICK | Sense::DRAG)
    }
}

fn texel_at(position: Pos2, placement: Rect, [width, height]: [u32; 2]) -> Option<[u32; 2]> {
    let uv = (position - placement.min) / placement.size();
    let texel =
        |along: f32, side: u32| (0.0..1.0).contains(&along).then(|| ((along * side as f32) as u32).min(side - 1));
    Some([texel(uv.x, width)?, texel(uv.y, height)?])
}

/// How far the wheel or a pinch has zoomed in. It reads the raw events, since egui would smooth them over
/// several frames, and a frame may be slow.
pub(super) fn notches(response: &Response) -> f32 {
    let notches = |event: &Event| match *event {
        Event::MouseWheel { unit: MouseWheelUnit::Point, delta, .. } => delta.y / POINTS_PER_NOTCH,
        Event::MouseWheel { delta, .. } => delta.y,
        Event::Zoom(factor) => factor.log(1.15),
        _ => 0.0,
    };
    if response.hovered() { response.ctx.input(|input| input.events.iter().map(notches).sum()) } else { 0.0 }
}

pub(super) fn select(session: &mut Session, object: Option<usize>) {
    let before = session.host.model().selection();
    if object.is_some() || !before.is_empty() {
        session.host.model_mut().select_object(object);
        session.invalidate();
    }
}

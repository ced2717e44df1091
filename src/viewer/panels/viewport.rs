//! The middle of the window: which texture shows there, where, and what the mouse does to it.

use egui::emath::GuiRounding;
use egui::{Event, MouseWheelUnit, PointerButton, Pos2, Rect, Response, Sense, Ui, Vec2};
use glam::Vec3;

use crate::plan::ResourcePart;
use crate::render::Part;
use crate::scene::{OrbitCamera, Sphere};
use crate::viewer::display::{Lens, Shown, Slice};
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
            Self::Resource(ResourcePart { resource, part }) => (session.host.renderer().texture(*resource)?, *part),
            Self::Texture(texture) => (texture, Part::default()),
        };
        Some(Slice { texture: texture.clone(), part })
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
}

impl Default for Showing {
    fn default() -> Self {
        Self { area: Rect::ZERO, subject: Subject::Nothing, lens: Lens::default(), zoom: Zoom::default() }
    }
}

impl Showing {
    /// The size for the technique to draw at.
    pub fn size(&self) -> [u32; 2] {
        [self.area.width(), self.area.height()].map(|side| (side as u32).max(1))
    }

    pub fn resolve(&self, session: &Session) -> Option<Shown> {
        let slice = self.subject.slice(session)?;
        Some(Shown { placement: self.zoom.place(self.area, slice.size()), slice, lens: self.lens, clip: self.area })
    }
}

pub(super) struct Viewport {
    showing: Showing,
    pixels_per_point: f32,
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

impl Viewport {
    pub fn new(ui: &Ui) -> Self {
        let pixels_per_point = ui.pixels_per_point();
        // egui rounds the window's size in points, which may be a fraction of a pixel out.
        let area = (ui.max_rect() * pixels_per_point).round_to_pixels(1.0);
        Self { showing: Showing { area, ..Showing::default() }, pixels_per_point }
    }

    /// The viewport's place in the window, in points.
    pub fn rect(&self) -> Rect {
        self.showing.area / self.pixels_per_point
    }

    pub fn finish(self) -> Showing {
        self.showing
    }

    /// Shows the technique's picture. The mouse moves the camera and selects objects.
    pub fn show_picture(&mut self, ui: &Ui, session: &mut Session) {
        self.showing.subject = Subject::Picture;
        let (response, rect) = (self.interact(ui, session), self.rect());
        let drag = glam::Vec2::from(<[f32; 2]>::from(response.drag_delta() / rect.height()));
        let notches = notches(&response);
        if drag != glam::Vec2::ZERO {
            move_camera(session, |camera| if pans(&response) { camera.pan(drag) } else { camera.orbit(drag) });
        }
        if notches != 0.0 {
            move_camera(session, |camera| camera.zoom(notches));
        }
        if let Some(position) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let uv = (position - rect.min) / rect.size();
            let ray = session.host.view(self.showing.size()).ray(glam::Vec2::new(uv.x, uv.y));
            select(session, session.host.model().scene().pick(ray).map(|hit| hit.object));
        }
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
        let (response, rect) = (self.interact(ui, session), self.rect());
        let slice = subject.slice(session)?;
        let (before, drag) = (zoom.place(rect, slice.size()), response.drag_delta());
        if pans(&response) {
            zoom.center -= drag / before.size();
        } else if drag != Vec2::ZERO {
            move_camera(session, |camera| camera.orbit(glam::Vec2::new(drag.x, drag.y) / rect.height()));
        }
        if let Some(position) = response.hover_pos().filter(|_| notches(&response) != 0.0) {
            let scale = before.width() * self.pixels_per_point / slice.size()[0] as f32;
            let change = 1.3_f32.powf(notches(&response)).min((LARGEST_SCALE / scale).max(1.0)).max(1.0 / zoom.factor);
            // The texel under the cursor stays under it.
            zoom.center += (position - rect.center()) / before.size() * (1.0 - 1.0 / change);
            zoom.factor *= change;
        }
        let margin = Vec2::splat((0.5 / zoom.factor).min(0.5));
        zoom.center = zoom.center.clamp(margin, Vec2::splat(1.0) - margin);
        self.showing = Showing { area: self.showing.area, subject, lens, zoom: *zoom };
        let placement = zoom.place(rect, slice.size());
        // The cursor is at a pixel's corner, and the display samples at its centre.
        let centered = |position: Pos2| position + Vec2::splat(0.5 / self.pixels_per_point);
        let hovered = response.hover_pos().and_then(|position| texel_at(centered(position), placement, slice.size()));
        Some(Magnified { hovered, clicked: hovered.filter(|_| response.clicked()), slice, placement })
    }

    fn interact(&self, ui: &Ui, session: &mut Session) -> Response {
        let response = ui.interact(self.rect(), egui::Id::unique("viewport"), Sense::CLICK | Sense::DRAG);
        if let Some(position) = response.hover_pos() {
            session.move_mouse(((position - self.rect().min) * self.pixels_per_point).into());
        }
        response
    }
}

fn texel_at(position: Pos2, placement: Rect, [width, height]: [u32; 2]) -> Option<[u32; 2]> {
    let uv = (position - placement.min) / placement.size();
    let texel =
        |along: f32, side: u32| (0.0..1.0).contains(&along).then(|| ((along * side as f32) as u32).min(side - 1));
    Some([texel(uv.x, width)?, texel(uv.y, height)?])
}

fn pans(response: &Response) -> bool {
    response.dragged() && (!response.dragged_by(PointerButton::Primary) || response.ctx.input(|it| it.modifiers.shift))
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

fn move_camera(session: &mut Session, change: impl FnOnce(&mut OrbitCamera)) {
    change(session.host.camera_mut());
    session.invalidate();
}

pub(super) fn select(session: &mut Session, object: Option<usize>) {
    let before = session.host.model().selection();
    if object.is_some() || !before.is_empty() {
        session.host.model_mut().select_object(object);
        session.invalidate();
    }
}

/// Frames what is selected, or else the scene.
pub(super) fn frame_selection(session: &mut Session) {
    let scene = session.host.model().scene();
    let selected = scene.objects.iter().filter(|object| object.selected);
    let spheres = selected.map(|object| scene.meshes[object.mesh].bounds.transformed(object.transform));
    let poles = |Sphere { center, radius }| Vec3::AXES.map(|axis| [center - axis * radius, center + axis * radius]);
    let points: Vec<_> = spheres.flat_map(poles).flatten().map(|point| point.to_array()).collect();
    let bounds = if points.is_empty() { scene.bounds } else { Sphere::around(&points) };
    move_camera(session, |camera| camera.frame(bounds));
}

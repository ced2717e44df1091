//! Scripts whose red channel tells which of them is running.

use std::io::Cursor;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use jess::gpu::Gpu;
use jess::host::{Frame, Host, Recipe, Reload, Source};
use jess::render::TargetFormat;

pub const SIZE: [u32; 2] = [8, 8];

/// A technique with these declarations, whose output has this red.
pub fn technique(declarations: &str, red: &str) -> String {
    format!(
        r#"local render = require("@jess/render")
local shader = require("@jess/shader")
return render.technique("test", function(graph)
{declarations}
graph:fullscreen("show", {{ color = graph.output, fragment = function(pixel)
return shader.vec4({red}, 0, 0, 1)
end }})
end)
"#
    )
}

pub fn solid(red: impl ToString) -> String {
    technique("", &red.to_string())
}

/// Shows the red byte of `picture.png`.
pub fn pictured() -> String {
    let image = r#"local picture = graph:image("picture", "./picture.png", { colorSpace = "linear" })"#;
    technique(image, "shader.round(picture:sample(pixel.uv).r * 255)")
}

/// Shows `level`, plus 10 with the option `boost`.
pub fn adjustable() -> String {
    let declarations = r#"local level = shader.parameter("level", 1)
local boost = if graph:option("boost", false) then 10 else 0"#;
    technique(declarations, "level + boost")
}

pub fn png(red: u8) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(4, 4, [red, 0, 0, 255].into()).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// Its output holds any red exactly.
pub fn recipe(source: impl Into<Source>) -> Recipe {
    let mut recipe = Recipe::new(source);
    (recipe.size, recipe.output) = (SIZE, Some(TargetFormat::Rgba32Float));
    recipe
}

pub fn in_memory(text: impl Into<String>) -> Recipe {
    recipe(Source::script("test.jsl", text))
}

pub fn red(host: &mut Host) -> f64 {
    red_at(host, SIZE)
}

pub fn red_at(host: &mut Host, size: [u32; 2]) -> f64 {
    host.render(&Frame::new(size)).unwrap();
    host.read_output().unwrap().get(size[0] / 2, size[1] / 2).unwrap()[0]
}

/// A host that hears of saves only through its wake-up call, as an idle window does.
pub struct Watching {
    pub host: Host,
    woken: Receiver<()>,
}

impl Watching {
    pub fn new(mut host: Host) -> Self {
        let (wake, woken) = mpsc::channel();
        host.watch(move || wake.send(()).unwrap_or(()));
        Self { host, woken }
    }

    /// Gives the first reload as well.
    pub fn start(gpu: &Gpu, source: impl Into<Source>) -> (Self, Reload) {
        let mut watching = Self::new(Host::new(gpu, recipe(source)));
        let first = watching.next();
        (watching, first)
    }

    #[track_caller]
    pub fn next(&mut self) -> Reload {
        loop {
            match self.host.poll() {
                Some(reload) => return reload,
                None => self.woken.recv_timeout(Duration::from_secs(60)).expect("a reload"),
            }
        }
    }

    /// Takes reloads until the picture is this one. A half-written file may fail on the way.
    #[track_caller]
    pub fn shows(&mut self, expected: impl Into<f64>) {
        let expected = expected.into();
        while !matches!(self.next(), Reload::Loaded { .. }) || red(&mut self.host) != expected {}
        assert!(!self.host.diagnostics().has_errors());
    }

    /// Takes reloads until one fails with this text.
    #[track_caller]
    pub fn fails(&mut self, text: &str) {
        while !matches!(self.next(), Reload::Failed(errors) if errors.to_string().contains(text)) {}
        assert!(self.host.diagnostics().to_string().contains(text));
    }

    /// The reloads that come before the files have been quiet for a while.
    pub fn settle(&mut self) -> Vec<Reload> {
        while self.woken.recv_timeout(Duration::from_millis(400)).is_ok() || self.host.is_building() {}
        std::iter::from_fn(|| self.host.poll()).collect()
    }
}

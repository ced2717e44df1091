//! The image comparison tolerates what drivers disagree on, and nothing else.

use image::{Rgba, RgbaImage};

use crate::gpu::device::gpu;
use crate::support::{Project, Ran};

/// A brown above row 40 and a blue below it, with a one-pixel line that is a little lighter down column 20.
const PICTURE: &str = r#"local shader = jess.shader
return shader.program({ fragment = function()
    local at = shader.floor(shader.fragCoord.xy)
    local color = shader.select(at.y:lt(40), shader.vec3(0.4, 0.2, 0.1), shader.vec3(0.1, 0.2, 0.6))
    return shader.vec4(color + shader.select(at.x:eq(20), 0.03, 0), 1)
end })"#;

struct Case {
    project: Project,
    golden: RgbaImage,
}

impl Case {
    fn new() -> Option<Self> {
        gpu()?;
        let project = Project::new();
        project.write("picture.jsl", PICTURE);
        project.jess(&["test", "--add", "png"]).succeeds();
        let golden = image::open(project.path("picture.png")).unwrap().into_rgba8();
        Some(Self { project, golden })
    }

    /// Runs it against a marked golden in which each pixel is what `change` makes of its place and colour.
    fn against(&self, change: impl Fn(u32, u32, [u8; 4]) -> [u8; 4]) -> Ran {
        let (width, height) = self.golden.dimensions();
        let changed = RgbaImage::from_fn(width, height, |x, y| Rgba(change(x, y, self.golden[(x, y)].0)));
        changed.save(self.project.path("picture.png")).unwrap();
        self.project.jess(&["test", "--adopt"])
    }

    fn open(&self, name: &str) -> RgbaImage {
        image::open(self.project.path(name)).unwrap().into_rgba8()
    }
}

#[test]
fn a_golden_gets_the_random_numbers_that_jess_render_does() {
    let Some(_) = gpu() else { return };
    let technique = "return jess.render.technique('dice', function(graph)
        local color = jess.shader.vec4(math.random(), math.random(), math.random(), 1)
        graph:fullscreen('fill', { color = graph.output, fragment = function() return color end })
    end)";
    let project = Project::new();
    project.write("dice.jsl", technique);
    project.jess(&["render", "dice.jsl", "--size", "8x8", "-o", "rendered.png"]).succeeds();
    project.jess(&["test", "--add", "png", "--size", "8x8"]).succeeds();
    let [rendered, golden] = ["rendered.png", "dice.png"].map(|name| image::open(project.path(name)).unwrap());
    assert!(rendered.into_rgba8() == golden.into_rgba8());
}

#[test]
fn rounding_and_a_few_pixels_across_an_edge_pass() {
    let Some(case) = Case::new() else { return };
    let noise = |x: u32, y: u32, channel: u8| channel.saturating_add_signed(((x * 7 + y * 3) % 5) as i8 - 2);
    case.against(|x, y, color| color.map(|channel| noise(x, y, channel))).succeeds();
    case.against(|x, y, color| if y == 40 && x % 50 == 0 { case.golden[(x, 39)].0 } else { color }).succeeds();

    let before = case.open("picture.png");
    case.project.jess(&["test", "--bless"]).succeeds();
    assert!(case.open("picture.png") == before, "blessing leaves a golden that passes alone");
}

#[test]
fn a_changed_hue_fails_although_the_brightness_is_the_same() {
    let Some(case) = Case::new() else { return };
    case.against(|_, _, [red, green, blue, alpha]| [red + 4, green - 1, blue - 4, alpha]).fails(1, "36864 of 36864");
}

#[test]
fn a_lost_line_fails_and_leaves_pictures_that_show_it() {
    let Some(case) = Case::new() else { return };
    let ran = case.against(|x, y, color| if x == 20 { case.golden[(19, y)].0 } else { color });
    assert!(ran.stderr.contains("picture.actual.png and picture.diff.png"), "{ran:?}");
    ran.fails(1, "the picture differs from picture.png in 144 of 36864 pixels, most at 20,");
    assert!(case.open("picture.actual.png") == case.golden);
    let diff = case.open("picture.diff.png");
    assert!(diff.enumerate_pixels().all(|(x, _, pixel)| (pixel[0] > 128 && pixel[1] == 0) == (x == 20)));

    case.project.jess(&["test", "--bless"]).succeeds();
    assert!(case.open("picture.png") == case.golden);
    assert!(!case.project.path("picture.actual.png").exists() && !case.project.path("picture.diff.png").exists());
}

#[test]
fn so_do_a_short_gap_in_a_line_a_moved_edge_and_one_wrong_pixel() {
    let Some(case) = Case::new() else { return };
    case.against(|x, y, color| if x == 20 && (5..8).contains(&y) { case.golden[(19, y)].0 } else { color })
        .fails(1, "in 3 of");
    case.against(|x, y, color| if y == 40 { case.golden[(x, 39)].0 } else { color }).fails(1, "in 256 of");
    case.against(|x, y, color| if (x, y) == (100, 40) { [255; 4] } else { color }).fails(1, "most at 100,40");
    case.against(|x, y, [red, green, blue, _]| [red, green, blue, if x + y == 0 { 250 } else { 255 }])
        .fails(1, "most at 0,0");
}

#[test]
fn a_golden_is_drawn_at_its_own_size_and_a_damaged_one_is_reported() {
    let Some(case) = Case::new() else { return };
    std::fs::remove_file(case.project.path("picture.png")).unwrap();
    case.project.jess(&["test", "--add", "png", "--size", "33x47"]).succeeds();
    assert_eq!(case.open("picture.png").dimensions(), (33, 47));
    case.project.jess(&["test"]).succeeds();
    case.project.write("picture.png", "not a picture");
    case.project.jess(&["test"]).fails(1, "cannot read picture.png");
}

#[test]
fn an_image_that_the_technique_samples_is_never_blessed_over() {
    let Some(case) = Case::new() else { return };
    let technique = r#"return jess.render.technique("t", function(graph)
        local source = graph:image("source", "./picture.png")
        graph:fullscreen("a", { color = graph.output, fragment = function(pixel) return source:sample(pixel.uv).bgra end })
    end)"#;
    case.project.write("picture.jsl", technique);
    case.project.jess(&["test", "--bless"]).succeeds();
    assert!(case.open("picture.png") == case.golden);
}

#[test]
fn a_unit_tests_golden_is_made_by_blessing_and_keeps_clear_of_the_techniques() {
    let Some(case) = Case::new() else { return };
    let unit = |size: u32| {
        let render = format!("test.render(require('./picture'), {{ size = {{ {size}, 8 }} }})");
        let body = format!("test.case('small', function()\ntest.golden({render}, 'picture')\nend)");
        case.project.write("units.jsl", format!("local test = require('@jess/test')\n{body}"));
    };
    unit(8);
    case.project.jess(&["test", "units.jsl"]).fails(1, "units.jsl:3:6 (units): there is no golden units.picture.png");
    assert!(case.project.jess(&["test", "--bless"]).succeeds().contains("wrote   units.picture.png"));
    assert!(case.open("picture.png") == case.golden);
    assert_eq!(case.project.jess(&["test"]).summary(), "2 passed, 0 failed");
    unit(9);
    case.project.jess(&["test", "units.jsl"]).fails(1, "the picture is 9x8, but units.picture.png is 8x8");
}

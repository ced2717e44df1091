//! A golden knows which adapter drew it, and a family of adapters may have its own.

use std::fs;

use image::{Rgba, RgbaImage};

use super::units;
use crate::gpu::device::gpu;
use crate::support::Project;

const STRIPES: &str = "local shader = jess.shader
return shader.program({ fragment = function()
    return shader.vec4(shader.vec3(if shader.fragCoord.x % 4 < 2 then 0.1 else 0.6), 1)
end })";

const ELSEWHERE: &str = "other: Some GPU, 1.0, vulkan";

fn blessed() -> Option<Project> {
    gpu()?;
    let project = Project::new();
    project.write("stripes.jsl", STRIPES);
    project.jess(&["test", "--add", "png", "--size", "32x32"]).succeeds();
    Some(project)
}

fn stamp(project: &Project, name: &str) -> String {
    let png = png::Decoder::new(std::io::Cursor::new(fs::read(project.path(name)).unwrap())).read_info().unwrap();
    png.info().uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == "jess adapter").unwrap().text.clone()
}

/// Rewrites a golden as if the adapter of `stamp` had drawn what `change` makes of it.
fn forge(project: &Project, name: &str, stamp: &str, change: impl Fn(&mut RgbaImage)) {
    let mut picture = image::open(project.path(name)).unwrap().into_rgba8();
    change(&mut picture);
    let mut encoder = png::Encoder::new(fs::File::create(project.path(name)).unwrap(), 32, 32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.add_text_chunk("jess golden".into(), String::new()).unwrap();
    encoder.add_text_chunk("jess adapter".into(), stamp.into()).unwrap();
    encoder.write_header().unwrap().write_image_data(&picture).unwrap();
}

/// What another choice of mip does: two neighbours trade a little colour.
fn filter_a_little(picture: &mut RgbaImage) {
    picture[(9, 9)][0] += 12;
    picture[(10, 9)][0] -= 12;
}

fn blacken(picture: &mut RgbaImage) {
    picture.pixels_mut().for_each(|pixel| *pixel = Rgba([0, 0, 0, 255]));
}

#[test]
fn only_another_adapter_may_filter_differently() {
    let Some(project) = blessed() else { return };
    let ours = stamp(&project, "stripes.png");
    forge(&project, "stripes.png", &ours, filter_a_little);
    project.jess(&["test"]).fails(1, "the picture differs from stripes.png in 2 of 1024 pixels");
    forge(&project, "stripes.png", ELSEWHERE, |_| {});
    project.jess(&["test"]).succeeds();
}

#[test]
fn a_low_tolerance_holds_on_every_adapter() {
    let Some(project) = blessed() else { return };
    let golden = |label, options| {
        format!("test.golden(test.render(require('./stripes'), {{ size = {{ 32, 32 }} }}), '{label}', {options})")
    };
    project.write("u.jsl", units(&[("usual", &golden("a", "nil")), ("low", &golden("b", "{ tolerance = 1 }"))]));
    project.jess(&["test", "--bless"]).succeeds();
    for name in ["u.a.png", "u.b.png"] {
        forge(&project, name, ELSEWHERE, filter_a_little);
    }
    let ran = project.jess(&["test", "u.jsl"]);
    assert_eq!(ran.summary(), "1 passed, 1 failed");
    ran.fails(1, "the picture differs from u.b.png");
}

#[test]
fn a_family_gets_a_golden_of_its_own_and_the_shared_one_stays() {
    let Some(project) = blessed() else { return };
    let family = stamp(&project, "stripes.png").split_once(':').unwrap().0.to_owned();
    let own = format!("stripes@{family}.png");
    forge(&project, "stripes.png", ELSEWHERE, filter_a_little);
    project.jess(&["test", "--bless-family"]).succeeds();
    assert!(!project.path(&own).exists(), "a golden that travels needs no second");

    forge(&project, "stripes.png", ELSEWHERE, blacken);
    let shared = fs::read(project.path("stripes.png")).unwrap();
    project.jess(&["test"]).fails(1, &format!("({ELSEWHERE}). If only that explains it, --bless-family keeps"));
    assert!(project.jess(&["test", "--bless-family"]).succeeds().contains(&format!("wrote   {own}")));
    assert!(!project.path("stripes.actual.png").exists());
    assert!(!project.jess(&["test"]).succeeds().contains("unused"));

    project.write("stripes.jsl", STRIPES.replace("0.6", "0.9"));
    project.jess(&["test"]).fails(1, &format!("the picture differs from {own}"));
    project.jess(&["test", "--bless"]).succeeds();
    project.jess(&["test"]).succeeds();
    assert!(fs::read(project.path("stripes.png")).unwrap() == shared);
}

#[test]
fn the_family_that_drew_the_shared_golden_replaces_it() {
    let Some(project) = blessed() else { return };
    project.write("stripes.jsl", STRIPES.replace("0.6", "0.9"));
    assert!(project.jess(&["test", "--bless-family"]).succeeds().contains("wrote   stripes.png"));
}

#[test]
fn a_file_of_the_users_with_a_familys_name_is_neither_compared_nor_replaced() {
    let Some(project) = blessed() else { return };
    let own = format!("stripes@{}.png", stamp(&project, "stripes.png").split_once(':').unwrap().0);
    project.jess(&["render", "stripes.jsl", "--size", "8x8", "-o", &own]).succeeds();
    let before = fs::read(project.path(&own)).unwrap();
    project.jess(&["test"]).succeeds();
    forge(&project, "stripes.png", ELSEWHERE, blacken);
    project.jess(&["test", "--bless-family"]).fails(1, &format!("--bless leaves {own} alone"));
    assert!(fs::read(project.path(&own)).unwrap() == before);
}

#[test]
fn an_exr_golden_records_its_adapter_too() {
    let Some(project) = blessed() else { return };
    let case = |level: f32| {
        let fill = format!("graph:fullscreen('a', {{ fragment = function() return jess.shader.vec4({level}) end }})");
        let image = format!(
            "test.render(function(graph) {fill} graph:fullscreen('b', {{ color = graph.output, fragment = function() return jess.shader.vec4(1) end }}) end, {{ target = 'a' }})"
        );
        project.write("u.jsl", units(&[("light", &format!("test.golden({image}, 'light')"))]));
    };
    case(4.0);
    project.jess(&["test", "--bless"]).succeeds();
    case(8.0);
    assert!(project.jess(&["test", "--bless-family"]).succeeds().contains("wrote   u.light.exr"));
}

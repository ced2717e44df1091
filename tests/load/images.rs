//! Which images a script may name, and what their numbers mean.

use jess::host::{Loader, Recipe};
use jess::source::Code;
use jess::technique::Capabilities;

use crate::gpu::device::gpu;
use crate::support::Project;

fn showing(path: &str) -> String {
    format!(
        r#"return require("@jess/render").technique("t", function(graph)
            local picture = graph:image("picture", "{path}")
            graph:fullscreen("show", {{ color = graph.output, fragment = function(pixel) return picture:sample(pixel.uv) end }})
        end)"#
    )
}

/// A folder with a project in it, and a picture outside that.
fn with_secret() -> Project {
    let home = Project::new();
    home.write("project/.luaurc", "{}");
    image::RgbaImage::new(1, 1).save(home.path("secret.png")).unwrap();
    home
}

fn codes(recipe: &Recipe) -> Vec<Code> {
    Loader::new(Capabilities::default()).check(recipe).iter().map(|fault| fault.code).collect()
}

#[test]
fn an_image_outside_the_project_is_refused_whether_or_not_it_exists() {
    let home = with_secret();
    let absolute = home.path("secret.png").display().to_string().replace('\\', "/");
    for path in ["../secret.png", "../missing.png", &absolute] {
        assert_eq!(codes(&Recipe::new(home.write("project/t.jsl", showing(path)))), [Code::OutsideProject], "{path}");
    }
}

#[test]
fn the_user_can_name_it_or_allow_its_folder() {
    let home = with_secret();
    let mut recipe = Recipe::new(home.write("project/t.jsl", showing("../secret.png")));
    let mut set = Recipe::new(home.write("project/inside.jsl", showing("./inside.png")));
    set.settings.push(("picture".into(), home.path("secret.png").display().to_string()));
    assert_eq!(codes(&set), []);

    let mut loader = Loader::new(Capabilities::default());
    recipe.allow_read.push(home.path(""));
    assert!(loader.load(&recipe).is_ok());
    recipe.allow_read.clear();
    assert!(loader.load(&recipe).is_err(), "the cache outlived the permission");
}

#[test]
#[cfg(unix)]
fn a_link_does_not_lead_out() {
    let home = with_secret();
    for (link, target) in [("there.png", "secret.png"), ("dangling.png", "missing.png")] {
        std::os::unix::fs::symlink(home.path(target), home.path("project").join(link)).unwrap();
        let recipe = Recipe::new(home.write("project/t.jsl", showing(&format!("./{link}"))));
        assert_eq!(codes(&recipe), [Code::OutsideProject], "{link}");
    }
}

#[test]
fn a_linear_slot_keeps_the_numbers_of_a_16_bit_file_in_a_built_file_too() {
    let (Some(_), project) = (gpu(), Project::new()) else { return };
    let heights = image::ImageBuffer::<image::Luma<u16>, _>::from_vec(2, 1, vec![40000, 40001]).unwrap();
    heights.save(project.path("heights.png")).unwrap();
    project.write(
        "t.jsl",
        r#"local shader = require("@jess/shader")
        local heights = shader.texture("heights", { colorSpace = "linear" })
        return shader.program({ fragment = function()
            local function at(x) return shader.round(heights:load(shader.ivec2(x, 0)).r * 65535) - 40000 end
            return shader.vec4(at(0), at(1), 0, 1)
        end })"#,
    );
    project.jess(&["build", "t.jsl", "--set", "heights=heights.png", "-o", "t.jess"]).succeeds();
    for source in [&["t.jsl", "--set", "heights=heights.png"][..], &["t.jess"]] {
        let pixel = project.jess(&[&["render", "--size", "1x1", "--pixel", "0,0"], source].concat()).succeeds();
        assert!(pixel.trim().ends_with("0 1 0 1"), "{source:?}: {pixel}");
    }
}

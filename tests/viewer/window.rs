//! The window itself: its colours, its sizes, and what may go wrong under it.

use x11rb::protocol::xproto::ConnectionExt;

use super::desktop::{Desktop, Picture, Process, eventually};
use super::driver::{BARE, SPOT, VIEWPORT, Viewer, WITH_PANELS};
use super::*;
use crate::support::{Project, Ran, jess};

#[test]
fn a_half_is_188_and_a_grey_image_stays_128() {
    let project = Project::new();
    image::RgbImage::from_pixel(4, 4, [128; 3].into()).save(project.path("grey.png")).unwrap();
    let body = "local grey = graph:image('grey', './grey.png')
        local light = fill('light', {}, function(pixel) return grey:sample(pixel.uv) end)
        fill('show', { color = graph.output }, function(pixel) return shader.vec4(0.5, light:sample(pixel.uv).g, 0, 0) end)";
    project.write("main.jsl", technique(body));
    let Some(viewer) = Viewer::start(project, &format!("main.jsl {BARE}"), 1) else { return };
    viewer.expect("loaded");
    let [half, grey, _] = viewer.until("the picture", |picture| picture.at(SPOT)[0] > 100).at(SPOT);
    assert!(half.abs_diff(188) <= 1 && grey.abs_diff(128) <= 1, "{half} and {grey}");
}

#[test]
fn the_window_shows_what_render_writes() {
    let flags = "@jess/techniques/standard --size 320x240 --select 1 --eye 3,2,4 --fov 50";
    let Some(viewer) = Viewer::start(Project::new(), &format!("{flags} --no-ui"), 1) else { return };
    assert_eq!(viewer.expect("loaded")["revision"], 1);
    viewer.project.jess(&format!("render {flags} -o headless.png").split(' ').collect::<Vec<_>>()).succeeds();
    let headless = Picture::load(&viewer.project.path("headless.png"));
    let is_near = |(a, b): (&[u8; 3], &[u8; 3])| (0..3).all(|channel| a[channel].abs_diff(b[channel]) <= 1);
    viewer.until("the headless picture", |picture| picture.pixels.iter().zip(&headless.pixels).all(is_near));
}

#[test]
fn every_size_is_drawn_at_that_size() {
    let color = "shader.step(shader.vec2(3000, 240), shader.viewportSize), 1";
    let Some(viewer) = Viewer::open(&filled(color), WITH_PANELS) else { return };
    for (size, color) in [([3000, 1], [255, 0, 255]), ([1, 1], BLUE), ([1, 240], [0, 255, 255])] {
        viewer.resize(size);
        viewer.until(&format!("{size:?}"), |picture| picture.size == size && picture.is_all(color));
    }
    viewer.save("return (");
    viewer.expect("failed");
    (1..30).for_each(|step| viewer.resize([step * 31, 600 - step * 20]));
    viewer.resize([1, 1]);
    viewer.rests();
    viewer.close();
}

#[test]
fn it_is_sharp_on_a_dense_display() {
    let project = Project::new();
    project.write("main.jsl", filled("shader.floor(shader.fragCoord.xy) % 2, 0"));
    let Some(viewer) = Viewer::start(project, "main.jsl --size 1201x601", 2) else { return };
    let is_sharp =
        |picture: &Picture, [x, y]: [u32; 2]| picture.at([x, y]) == [x % 2, y % 2, 0].map(|odd| odd as u8 * 255);
    let picture = viewer.until("a checker", |picture| (0..400).all(|x| (0..532).all(|y| is_sharp(picture, [x, y]))));
    // The panel is as many points wide as ever.
    assert!(!is_sharp(&picture, [410, 301]) && !is_sharp(&picture, [101, 540]));
}

#[test]
fn the_panels_take_their_room_from_the_viewport_until_hidden() {
    let Some(viewer) = Viewer::open(&filled("1, 0, 0"), WITH_PANELS) else { return };
    viewer.until("the viewport", |picture| picture.find(RED).last() == Some(&VIEWPORT.map(|side| side - 1)));
    viewer.press("h");
    viewer.until("no panels", |picture| picture.is_all(RED));
    viewer.press("F1");
    viewer.until("the list of keys", |picture| picture.at([360, 257]) != RED);
    viewer.press("Escape");
    viewer.until("no list", |picture| picture.is_all(RED));
    viewer.press("ctrl+q");
    viewer.ends();
}

#[test]
fn a_hidden_window_rests_and_shows_the_saves_that_it_missed() {
    let moving = |color: &str| filled(&format!("shader.vec3({color}) * (shader.time + 1)"));
    let Some(viewer) = Viewer::open(&moving("1, 0, 0"), BARE) else { return };
    viewer.desktop.set_minimised(viewer.window, true);
    viewer.save("return (");
    viewer.expect("failed");
    viewer.save(&moving("0, 1, 0"));
    viewer.rests();
    viewer.desktop.set_minimised(viewer.window, false);
    viewer.expect("loaded");
    viewer.until("green", |picture| picture.is_all(GREEN));

    let cover = viewer.desktop.new_window();
    viewer.desktop.x.map_window(cover).unwrap().check().unwrap();
    viewer.rests();
    viewer.save(&moving("0, 0, 1"));
    viewer.desktop.x.destroy_window(cover).unwrap().check().unwrap();
    viewer.shows(BLUE);
    viewer.close();
}

#[test]
fn restarting_the_device_is_no_fault_and_keeps_the_settings() {
    let script = |blue| filled(&format!("0, shader.parameter('level', 0), {blue}"));
    let Some(viewer) = Viewer::open(&script(0), &format!("{WITH_PANELS} --set level=1")) else { return };
    viewer.shows(GREEN);
    for _ in 0..2 {
        viewer.press("shift+F5");
        viewer.expect("loaded");
        viewer.shows(GREEN);
    }
    viewer.save(&script(1));
    viewer.shows([0, 255, 255]);
    let log = viewer.stderr();
    assert!(log.matches("restarted the GPU device").count() == 2 && !log.contains("lost") && !log.contains("panicked"));
    viewer.close();
}

#[test]
fn with_no_display_it_names_the_command_that_needs_none() {
    let project = Project::new();
    let mut command = jess(&project.path(""));
    command.arg("view").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    if cfg!(target_os = "linux") {
        let ran = Ran::of(&mut command);
        assert!(!ran.stderr.contains(".rs:"), "{}", ran.stderr);
        ran.fails(1, "jess render");
    }
}

#[test]
fn with_no_vulkan_driver_it_says_what_to_install_and_does_not_use_gl() {
    let Some(desktop) = Desktop::start() else { return };
    let project = Project::new();
    let mut command = jess(&project.path(""));
    command.arg("view").env("DISPLAY", &desktop.name).env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    command.env_remove("WGPU_BACKEND").env_remove("WGPU_ADAPTER_NAME");
    command.envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, project.path("absent.json"))));
    let mut process = Process(command.stderr(std::fs::File::create(project.path("log")).unwrap()).spawn().unwrap());
    let status = eventually("the viewer to end", || process.0.try_wait().unwrap());
    let log = std::fs::read_to_string(project.path("log")).unwrap();
    assert!(status.code() == Some(1) && log.contains("install a Vulkan driver"), "{status}: {log}");
}

#[test]
fn a_name_that_matches_no_file_ends_it_at_once() {
    let project = Project::new();
    project.jess(&["view", "absent.jsl"]).fails(1, "absent.jsl");
    project.jess(&["view", "@jess/techniques/standart"]).fails(1, "standard");
    project.jess(&["view", "--scene", "absent.gltf"]).fails(1, "absent.gltf");
    project.jess(&["view", "@jess/techniques/standard", "--with", "absent.jsl"]).fails(1, "absent.jsl");
}

//! `--preset`, and the files that it reads.

use std::path::Path;

use image::{Rgb, RgbImage};
use jess::host::{Frame, Host, Staging};
use jess::preset::Preset;

use super::{project, run};
use crate::gpu::device::gpu;
use crate::support::Project;

/// Red is the texture's, green is `glow/strength` while the option `glow` is on, and blue is 1 if `label` is `a.png`.
const TUNED: &str = r#"local render, shader = require("@jess/render"), require("@jess/shader")
return render.technique("tuned", function(graph)
	local picture = shader.texture("picture", { default = 0 })
	local green = if graph:option("glow", true)
		then graph:scope("glow", function() return shader.parameter("strength", 0) end)
		else 0
	local blue = if graph:option("label", "") == "a.png" then 1 else 0
	graph:option("quality", "low", { "low", "high" })
	graph:fullscreen("show", {
		color = graph.output,
		fragment = function(pixel) return shader.vec4(picture:sample(pixel.uv).r, green, blue, 1) end,
	})
end)
"#;

fn tuned() -> Project {
    let project = project();
    project.write("work/tuned.jsl", TUNED);
    project
}

fn paint(project: &Project, name: &str, red: u8) {
    let path = project.write(name, []);
    RgbImage::from_pixel(2, 2, Rgb([red, 0, 0])).save_with_format(path, image::ImageFormat::Png).unwrap();
}

/// The red, green and blue that `jess render` gives, in hundredths.
#[track_caller]
fn rendered(project: &Project, arguments: &str) -> [u32; 3] {
    let line = run(project, &format!("render --size 2x2 --pixel 0,0 {arguments}")).succeeds();
    let mut channels = line.split(' ').map(|word| (word.parse::<f64>().unwrap() * 100.0).round() as u32);
    std::array::from_fn(|_| channels.next().unwrap())
}

/// The PNG that `jess render` writes of a scene.
#[track_caller]
fn picture(project: &Project, arguments: &str) -> Vec<u8> {
    run(project, &format!("render @jess/techniques/standard --size 48x32 -o out.png {arguments}")).succeeds();
    std::fs::read(project.path("out.png")).unwrap()
}

fn add_model(project: &Project, name: &str) {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/version-1/scene.gltf");
    project.write(name, std::fs::read(stored).unwrap());
}

#[test]
fn every_command_that_takes_set_takes_a_preset() {
    let project = project();
    project.write("good.toml", "version = 1\n[set]\ntint = [0, 1, 0]\n");
    project.write("bad.toml", "version = 1\n[set]\n  tnit = 1\n");
    let mut commands = vec!["check", "graph", "wgsl", "build -o chain.jess"];
    commands.extend(gpu().map(|_| ["render --pixel 0,0", "probe --pixel 0,0", "profile --frames 1"]).iter().flatten());
    for command in commands {
        run(&project, &format!("{command} chain.jsl --size 2x2 --preset good.toml")).succeeds();
        run(&project, &format!("{command} chain.jsl --size 2x2 --preset bad.toml")).fails(
            1,
            r#"bad.toml:3:3 (preset): no parameter, option or texture is named "tnit": did you mean "tint"?"#,
        );
    }
    run(&project, "view chain.jsl --preset none.toml").fails(1, "cannot read none.toml: no such file");
    if gpu().is_some() {
        assert_eq!(rendered(&project, "chain.jess"), [0, 100, 0]);
    }
}

#[test]
fn flags_beat_a_preset() {
    let Some(_) = gpu() else { return };
    let project = tuned();
    paint(&project, "work/red.png", 255);
    paint(&project, "dark.png", 0);
    project.write("work/p.toml", "version = 1\n[set]\npicture = 'red.png'\n[set.glow]\nstrength = 1.0\n");
    let with = |flags: &str| rendered(&project, &format!("work/tuned.jsl --preset work/p.toml {flags}"));
    assert_eq!(with(""), [100, 100, 0]);
    assert_eq!(with("--set strength=0"), [100, 0, 0]);
    assert_eq!(with("--set picture=dark.png"), [0, 100, 0]);
    // The option takes away a parameter that the preset sets, and that is no fault of the preset's.
    assert_eq!(with("--set glow=false"), [100, 0, 0]);
    run(&project, "check work/tuned.jsl --preset work/p.toml --set glow=false")
        .fails(0, "p.toml:5:1 (preset): warning");
}

#[test]
fn only_a_texture_takes_a_string_for_a_path() {
    let Some(_) = gpu() else { return };
    let project = tuned();
    paint(&project, "work/my images/café", 255);
    let text = "\u{feff}version = 1\r\n[set]\r\npicture = '..\\my images\\café'\r\nlabel = \"a.png\"\r\n";
    project.write("work/tuned.presets/P.TOML", text);
    assert_eq!(rendered(&project, "work/tuned.jsl --preset work/tuned.presets/P.TOML"), [100, 0, 100]);
}

#[test]
fn a_colour_space_can_be_set_for_a_slot_an_image_and_a_built_file() {
    let Some(_) = gpu() else { return };
    let project = tuned();
    paint(&project, "work/grey.png", 128);
    project.write("work/p.toml", "version = 1\n[set]\npicture = 'grey.png'\n'picture:colorSpace' = 'linear'\n");
    assert_eq!(rendered(&project, "work/tuned.jsl --preset work/p.toml")[0], 50);
    assert_eq!(rendered(&project, "work/tuned.jsl --preset work/p.toml --set picture:colorSpace=sRGB")[0], 22);
    let probed = run(&project, "probe work/tuned.jsl --preset work/p.toml --size 2x2 --pixel 0,0").succeeds();
    assert!(probed.contains("0.50"), "{probed}");

    let bound = TUNED.replace("color = graph", "bind = { picture = graph:image('grey', './grey.png') }, color = graph");
    project.write("work/bound.jsl", bound);
    run(&project, "build work/bound.jsl -o bound.jess").succeeds();
    assert_eq!(rendered(&project, "work/bound.jsl")[0], 22);
    assert_eq!(rendered(&project, "work/bound.jsl --set grey:colorSpace=linear")[0], 50);
    assert_eq!(rendered(&project, "work/bound.jsl --set picture:colorSpace=linear")[0], 50);
    assert_eq!(rendered(&project, "bound.jess --set grey:colorSpace=linear")[0], 50);
    run(&project, "check work/bound.jsl --set grey:colorSpace=liner").fails(1, r#"did you mean "linear"?"#);
}

#[test]
fn a_camera_at_map_coordinates_keeps_its_digits() {
    let Some(gpu) = gpu() else { return };
    let project = project();
    let mut gltf = crate::scene::builder::Gltf::triangle();
    gltf.json["nodes"][0]["translation"] = serde_json::json!([500_000, 0, 5_000_000]);
    let origin = gltf.model().scene().origin.z;
    project.write("far.glb", gltf.glb());
    let red = format!("jess.shader.vec4(jess.shader.cameraPosition.z + {})", origin - 5e6);
    project.write("eye.jsl", format!("return jess.shader.program({{ fragment = function() return {red} end }})"));
    // A 32-bit float would make these two points the same.
    let (eye, look_at) = ("500000,0,5000000.21", "500000,0,5000000.1");
    let flags = format!("--scene far.glb --eye {eye} --look-at {look_at}");
    project.write("p.toml", format!("version = 1\n[camera]\neye = [{eye}]\nlook-at = [{look_at}]\n"));
    for flags in [&flags, "--scene far.glb --preset p.toml"] {
        assert_eq!(rendered(&project, &format!("eye.jsl {flags}"))[0], 21, "{flags}");
    }

    let mut host = Host::load(&gpu, project.path("eye.jsl")).unwrap();
    host.open_scene(Staging::file(project.path("far.glb"))).unwrap();
    Preset::read(&project.path("p.toml")).unwrap().apply(&mut host).unwrap();
    Preset::of(&host).write(&project.path("saved.toml")).unwrap();
    assert_eq!(rendered(&project, "eye.jsl --preset saved.toml")[0], 21);
}

#[test]
fn a_scene_and_a_camera_draw_what_their_flags_draw() {
    let Some(_) = gpu() else { return };
    let project = project();
    add_model(&project, "work/scene.gltf");
    let scene = "[scene]\nfile = 'scene.gltf'\nanimation = 0\nselect = 'masked'\nhide = [0]\n";
    project.write(
        "work/p.toml",
        format!("version = 1\n[camera]\neye = [1, 2, 6.5]\nlook-at = [0, 0, 0]\nfov = 50\n{scene}"),
    );
    let flags = "--scene work/scene.gltf --animation 0 --select masked";
    let (camera, drawn) = ("--eye 1,2,6.5 --look-at 0,0,0 --fov 50", picture(&project, "--preset work/p.toml"));
    assert!(drawn == picture(&project, &format!("{flags} --hide 0 {camera}")));
    assert!(drawn != picture(&project, &format!("{flags} {camera}")));
    assert!(
        picture(&project, "--preset work/p.toml --camera 0")
            == picture(&project, &format!("{flags} --hide 0 --camera 0"))
    );

    // The names in a preset are those of its own model.
    project.write("work/vase.toml", "version = 1\n[scene]\nfile = '@jess/scene'\nselect = ['vase']\n");
    assert!(picture(&project, "--preset work/vase.toml") == picture(&project, "--select vase"));
    run(&project, "check chain.jsl --preset work/vase.toml --scene work/scene.gltf").succeeds();
}

#[test]
fn each_mistake_is_reported_at_its_place() {
    let project = tuned();
    let cases = [
        ("", "1:1 (preset): this is not a preset, since it has no version"),
        ("version = 2\nnovel = 1", "1:11 (preset): this preset has version 2, and this jess reads up to version 1"),
        ("version = '1'", "1:11 (preset): the version must be the number 1"),
        ("version = 1\n[set\n", "2:5 (preset): this is not valid TOML"),
        ("version = 1\n[camra]", "2:2 (preset): a preset has no key \"camra\": did you mean \"camera\"?"),
        ("version = 1\nset = 3", "2:7 (preset): \"set\" must be a table"),
        ("version = 1\n[camera]\nlook_at = [0, 0, 0]", "3:1 (preset): [camera] has no key \"look_at\": did you mean"),
        ("version = 1\n[camera]\neye = [0, 1]", "3:7 (preset): \"eye\" must be three numbers"),
        ("version = 1\n[camera]\neye = [0, 1, 2]\nfov = 200", "4:7 (preset): the field of view must be between"),
        ("version = 1\n[set]\n'é' = 1\nstrength = nan", "4:12 (preset): \"strength\" must be a finite number"),
        ("version = 1\n[set]\nstrength = [1, 2]", "3:1 (preset): cannot set the Float parameter \"glow/strength\""),
        ("version = 1\n[set]\nglow.strength = 1\n'glow/strength' = 2", "4:1 (preset): \"glow/strength\" is set twice"),
        ("version = 1\n[set]\nquality = 'hihg'", "3:1 (preset): option \"quality\" must be one of low, high"),
        ("version = 1\n[set]\npicture = 'none.png'", "3:1 (preset): cannot read work/none.png: no such file"),
        ("version = 1\n[scene]\nfile = 'none.glb'", "3:8 (preset): cannot read work/none.glb: no such file"),
        ("version = 1\n[scene]\nhide = [0, 'vaes']", "3:12 (preset): no node is named \"vaes\": did you mean"),
    ];
    for (text, message) in cases {
        project.write("work/p.toml", text);
        run(&project, "check work/tuned.jsl --preset work/p.toml").fails(1, &format!("work/p.toml:{message}"));
    }
}

#[test]
fn a_file_that_is_too_large_or_not_text_is_refused() {
    let project = project();
    let many: String = (0..5000).map(|index| format!("p{index} = 1\n")).collect();
    let cases = [
        (format!("version = 1\n#{}", "x".repeat(1 << 20)).into_bytes(), "larger than the limit of 1 MiB"),
        (format!("version = 1\n[set]\n{many}").into_bytes(), "at most 4096 settings"),
        (format!("version = 1\n[set]\ntint = {}", "[".repeat(100_000)).into_bytes(), "not valid TOML"),
        ("\u{feff}version = 1".encode_utf16().flat_map(u16::to_le_bytes).collect(), "is not UTF-8 text"),
    ];
    for (bytes, message) in cases {
        project.write("p.toml", bytes);
        run(&project, "check chain.jsl --preset p.toml").fails(1, message);
    }
    run(&project, "check chain.jsl --preset my~shaders").fails(1, "not a file");
}

#[test]
fn a_preset_names_only_files_of_its_project_unless_a_flag_allows_more() {
    let project = tuned();
    paint(&project, "private/red.png", 255);
    add_model(&project, "private/scene.gltf");
    let check = |flags: &str| run(&project, &format!("check work/tuned.jsl --preset work/p.toml {flags}"));
    for body in ["[set]\npicture = '../private/red.png'", "[scene]\nfile = '../private/scene.gltf'"] {
        project.write("work/p.toml", format!("version = 1\n{body}"));
        check("").fails(1, "it is outside the project");
        check("").fails(1, "add --allow-read private");
        check("--allow-read private").succeeds();
        check("--set picture=private/red.png --scene private/scene.gltf").succeeds();
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(project.path("private/red.png"), project.path("work/link.png")).unwrap();
        project.write("work/p.toml", "version = 1\n[set]\npicture = 'link.png'");
        check("").fails(1, "it is outside the project");
    }

    // The text of an option does not vouch for a file that the script names.
    let image = project.path("private/red.png").display().to_string();
    let bind = format!("bind = {{ picture = graph:image('red', [[{image}]]) }}, color = graph");
    project.write("work/tuned.jsl", TUNED.replace("color = graph", &bind));
    project.write("work/p.toml", format!("version = 1\n[set]\nlabel = '{image}'"));
    check("").fails(1, "it is outside the project");
}

#[test]
fn no_output_replaces_the_preset() {
    let project = project();
    project.write("p.toml", "version = 1\n");
    run(&project, "build chain.jsl --preset p.toml -o p.toml").fails(1, "this command reads it");
    run(&project, "render chain.jsl --preset p.toml --stats p.toml").fails(1, "cannot write p.toml");
    assert_eq!(std::fs::read_to_string(project.path("p.toml")).unwrap(), "version = 1\n");
}

#[test]
fn what_is_saved_is_plain_and_applies_as_it_was() {
    let Some(gpu) = gpu() else { return };
    let project = tuned();
    paint(&project, "work/red.png", 255);
    add_model(&project, "work/scene.gltf");
    let mut host = Host::load(&gpu, project.path("work/tuned.jsl")).unwrap();
    let mut staging = Staging::file(project.path("work/scene.gltf"));
    (staging.camera, staging.select, staging.hide) = (Some("0".into()), vec!["masked".into()], vec!["masked".into()]);
    host.open_scene(staging).unwrap();
    let red = project.path("work/red.png").display().to_string();
    for (name, value) in [("strength", "0.1"), ("label", "007"), ("glow", "true"), ("picture", &red)] {
        host.set(name, value).unwrap();
    }
    let (saved, path) = (Preset::of(&host), project.path("work/tuned.presets/a.toml"));
    saved.write(&path).unwrap();
    assert_eq!(
        std::fs::read_to_string(&path).unwrap(),
        "version = 1\n\n[set]\nglow = true\n\"glow/strength\" = 0.1\nlabel = \"007\"\npicture = \"../red.png\"\n\n\
         [camera]\nname = \"0\"\n\n[scene]\nfile = \"../scene.gltf\"\nselect = [\"masked\"]\nhide = [\"masked\"]\n"
    );

    // An open scene is not read again, so it may be gone.
    std::fs::write(project.path("work/scene.gltf"), "").unwrap();
    host.set("glow", false).unwrap();
    host.set("quality", "high").unwrap();
    host.model_mut().select_object(None);
    host.camera_mut().zoom(3.0);
    Preset::read(&path).unwrap().apply(&mut host).unwrap();
    assert_eq!(Preset::of(&host).to_toml(&project.path("work")), saved.to_toml(&project.path("work")));
    host.render(&Frame::new([2, 2])).unwrap();
    assert_eq!(host.read_output().unwrap().to_rgba8()[..3], [255, 89, 0]);
}

#[test]
fn a_preset_leaves_alone_the_tables_that_it_lacks() {
    let Some(gpu) = gpu() else { return };
    let project = tuned();
    let mut host = Host::load(&gpu, project.path("work/tuned.jsl")).unwrap();
    let mut apply = |text: &str| {
        Preset::parse(&format!("version = 1\n{text}"), Path::new("p.toml")).unwrap().apply(&mut host).unwrap();
        Preset::of(&host).staging.map(|staging| (staging.select, staging.fov_degrees.map(f32::round))).unwrap()
    };
    assert_eq!(apply("[scene]\nselect = 'vase'"), (vec!["vase".into()], None));
    assert_eq!(apply("[camera]\nfov = 60"), (vec!["vase".into()], Some(60.0)));
    assert_eq!(apply("[set]\nrenamed = 1"), (vec!["vase".into()], Some(60.0)));
    assert_eq!(apply("[scene]"), (vec![], Some(60.0)));
    assert_eq!(apply("[camera]"), (vec![], None));
}

#[test]
fn saving_over_a_preset_keeps_its_comments_and_nothing_else_is_replaced() {
    let Some(gpu) = gpu() else { return };
    let project = tuned();
    let mut host = Host::load(&gpu, project.path("work/tuned.jsl")).unwrap();
    host.set("strength", 2).unwrap();
    let save = |host: &Host, old: &str| {
        let path = project.write("p.toml", old);
        let mut preset = Preset::of(host);
        preset.staging = None;
        (preset.write(&path).map_err(|error| error.to_string()), std::fs::read_to_string(path).unwrap())
    };
    let old =
        "\u{feff}# Dusk\r\nversion = 1\r\n[set] # mine\r\n# Not more.\r\nstrength   = 1 # soft\r\nlabel = 'x'\r\n";
    assert_eq!(save(&host, old), (Ok(()), old.replace("1 # soft", "2 # soft").replace("label = 'x'\r\n", "")));
    let (_, text) = save(&host, "version = 1\n[set]\n# Slow.\nquality = 'high' # very\n");
    assert_eq!(text, "version = 1\n[set]\n\"glow/strength\" = 2\n\n# Slow.\n# quality = 'high' # very\n");

    host.set("glow", true).unwrap();
    let (_, text) = save(&host, "version = 1\n# The halo\n[set.glow]\nstrength = 1 # soft\n");
    assert_eq!(Preset::parse(&text, Path::new("p.toml")).unwrap().settings.len(), 2, "{text}");
    assert!(text.contains("# The halo\n\"glow/strength\" = 2 # soft\nglow = true\n"), "{text}");

    for other in ["[package]\nname = 'mine'\n", "version = 2\n", "version = 1\n[set\n"] {
        let (result, text) = save(&host, other);
        assert!(result.unwrap_err().contains("cannot be read as a preset"));
        assert_eq!(text, other);
    }
}

//! `--mouse` and `--press`, and input in built files and from Rust.

use jess::host::{Frame, Host, Input, Source};
use jess::shader::Button;

use super::run;
use crate::gpu::device::gpu;
use crate::support::Project;

/// Each of the three pixels of `values` holds four numbers.
const VALUES: &str = r#"local input = require("@jess/input")
local render = require("@jess/render")
local shader = require("@jess/shader")
return render.technique("values", function(graph)
	local values = graph:fullscreen("values", { format = "Rgba32Float", fragment = function()
		if shader.fragCoord.x < 1 then
			return shader.vec4(shader.mouse, input.mouseDelta)
		elseif shader.fragCoord.x < 2 then
			return shader.vec4(input.clickPosition, shader.deltaTime, shader.time)
		end
		local held = input.down("MouseLeft")
		return shader.vec4(shader.float(held), shader.float(input.pressed("MouseLeft")), shader.float(input.down("7")), 1)
	end })
	graph:fullscreen("unused", { fragment = function() return shader.vec4(shader.float(input.down("U"))) end })
	graph:fullscreen("show", { color = graph.output, fragment = function() return values:load(shader.ivec2(2, 0)) end })
end)
"#;

fn project() -> Option<Project> {
    gpu()?;
    let project = Project::new();
    project.write("values.jsl", VALUES);
    Some(project)
}

fn values(project: &Project, flags: &str) -> Vec<String> {
    let line = format!("render values.jsl --size 3x1 --target values --pixel 0,0 --pixel 1,0 --pixel 2,0 {flags}");
    run(project, &line).succeeds().lines().map(String::from).collect()
}

#[test]
fn a_button_goes_down_in_the_first_frame_and_stays_down() {
    let Some(project) = project() else { return };
    let flags = "--fps 4 --mouse -3,4.5 --press MouseLeft --press 7";
    assert_eq!(values(&project, flags), ["-3 4.5 0 0", "-3 4.5 0.25 0", "1 1 1 1"]);
    assert_eq!(values(&project, &format!("{flags} --frames 3")), ["-3 4.5 0 0", "-3 4.5 0.25 0.5", "1 0 1 1"]);
}

#[test]
fn only_a_mouse_button_makes_a_click() {
    let Some(project) = project() else { return };
    assert_eq!(values(&project, "--fps 1 --mouse 3,4 --press 7"), ["3 4 0 0", "0 0 1 0", "0 0 1 1"]);
}

#[test]
fn several_points_make_a_drag() {
    let Some(project) = project() else { return };
    let flags = "--fps 1 --press MouseLeft --mouse 10,10 --mouse 30,10 --mouse 30,50";
    assert_eq!(values(&project, &format!("{flags} --frames 5")), ["30 50 0 20", "10 10 1 4", "1 0 0 1"]);
    assert_eq!(values(&project, flags)[0], "10 10 0 0");
}

#[test]
fn the_probe_shows_what_input_gave() {
    let Some(project) = project() else { return };
    let line = "probe values.jsl --size 3x1 --pass values --pixel 2,0 --frames 2 --mouse 1,1 --press MouseLeft";
    let text = run(&project, line).succeeds().split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(text.contains("= Bool(true)") && text.contains("Vec4f(1, 0, 0, 1)"), "{text}");
}

#[test]
fn a_built_file_reads_input() {
    let Some(project) = project() else { return };
    run(&project, "build values.jsl -o values.jess").succeeds();
    let pixel = |flags: &str| run(&project, &format!("render values.jess --size 3x1 --pixel 0,0 {flags}")).succeeds();
    assert_eq!(pixel("--press MouseLeft"), "1 1 0 1\n");
    assert_eq!(pixel("--press 7"), "0 0 1 1\n");
}

#[test]
fn wrong_flags_are_explained() {
    let project = Project::new();
    run(&project, "render a.jsl -o a.png --press space").fails(2, "did you mean \"Space\"?");
    run(&project, "probe a.jsl --nan --press Ctrl").fails(2, "the viewer keeps Alt and Control");
    run(&project, "render a.jsl -o a.png --mouse 1").fails(2, "such as 10,20");
    run(&project, "render a.jsl -o a.png --mouse 1,nan").fails(2, "such as 10,20");
}

#[test]
fn an_embedder_passes_input_with_the_frame_and_learns_what_is_read() {
    let Some(gpu) = gpu() else { return };
    let mut host = Host::load(&gpu, Source::script("values.jsl", VALUES)).unwrap();
    let used = host.input_use();
    let read: Vec<_> = Button::ALL.iter().filter(|&&button| used.reads(button)).collect();
    assert_eq!(read, [&Button::MouseLeft, &Button::Num7]);
    assert!(used.mouse && used.mouse_delta && used.click_position && !used.wheel);

    let mut input = Input::default();
    input.press(Button::MouseLeft);
    for expected in [[1.0, 1.0, 0.0, 1.0], [1.0, 0.0, 0.0, 1.0]] {
        let mut frame = Frame::new([3, 1]);
        frame.input = input;
        host.render(&frame).unwrap();
        assert_eq!(host.read_output().unwrap().get(0, 0), Some(expected));
        input.next_frame();
    }
}

#[test]
fn the_types_and_the_manual_name_every_button() {
    let types = include_str!("../../lua/input.luau").split_once("type Button =").unwrap().1;
    let declared: Vec<_> = types.split_once("export type").unwrap().0.split('"').skip(1).step_by(2).collect();
    assert_eq!(declared, Button::ALL.iter().map(|button| button.name()).collect::<Vec<_>>());

    let manual = include_str!("../../docs/input.md");
    let is_in_a_range = |name: &str| name.len() == 1 || name[1..].parse::<u8>().is_ok();
    for name in declared.into_iter().filter(|name| !is_in_a_range(name)) {
        assert!(manual.contains(&format!("`{name}`")), "{name}");
    }
}

#[test]
fn each_button_is_told_from_the_others() {
    let Some(gpu) = gpu() else { return };
    let numbered = Button::ALL.iter().zip(1..);
    let terms = numbered.clone().map(|(name, number)| format!("if input.down('{name}') then sum += {number} end\n"));
    let script = format!(
        "local input = require('@jess/input')
        return jess.shader.program({{ fragment = function() local sum = 0 {} return jess.shader.vec4(sum / 255) end }})",
        terms.collect::<String>()
    );
    let mut host = Host::load(&gpu, Source::script("all.jsl", script)).unwrap();
    for (&button, number) in numbered {
        let mut frame = Frame::new([1, 1]);
        frame.input.press(button);
        host.render(&frame).unwrap();
        assert_eq!(host.read_output().unwrap().to_rgba8()[3], number, "{button}");
    }
}

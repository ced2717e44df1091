//! Recordings, decoded again and compared with the frames that went in.

use std::path::Path;
use std::process::Command;

use jess::record::Recorder;

use super::{json, run};
use crate::gpu::device::gpu;
use crate::support::{Project, Ran, jess};

type Rgb = [u8; 3];

/// At ten frames a second, each frame fills the top with the next of `COLORS`. The bottom stays orange.
const FLASHES: &str = r##"local color = require("@jess/color")
local shader = require("@jess/shader")
return shader.program({ fragment = function(pixel)
	local shown = color.hex("#ff8000")
	for index, hex in { "#ff0000", "#00ff00", "#0000ff", "#404040", "#ffffff" } do
		if pixel.uv.y < 0.5 and shader.round(shader.time * 10) == index - 1 then
			shown = color.hex(hex)
		end
	end
	return shader.vec4(shown, 0)
end })
"##;
const COLORS: [Rgb; 5] = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [64; 3], [255; 3]];
const ORANGE: Rgb = [255, 128, 0];

/// Thousands of colours. The left half moves, and one pixel is far from all the others.
const GRADIENT: &str = r#"local shader = require("@jess/shader")
return shader.program({ fragment = function(pixel)
	if shader.floor(shader.fragCoord.xy) == shader.vec2(100, 20) then
		return shader.vec4(0, 0, 1, 1)
	end
	return shader.vec4(shader.vec3(pixel.uv, if pixel.uv.x < 0.5 then shader.time else 0) ^ 2.2, 1)
end })
"#;

fn project() -> Option<Project> {
    gpu()?;
    let project = Project::new();
    project.write("flashes.jsl", FLASHES);
    project.write("gradient.jsl", GRADIENT);
    Some(project)
}

fn names_in(project: &Project) -> Vec<String> {
    let names = project.path("").read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = names.filter(|name| !name.ends_with(".jsl")).collect();
    names.sort();
    names
}

/// What a GIF shows in each frame, and for how many hundredths of a second.
fn decode_gif(path: &Path) -> Vec<(Vec<Rgb>, u16)> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(std::fs::File::open(path).unwrap()).unwrap();
    let mut screen = vec![[1, 2, 3]; usize::from(decoder.width()) * usize::from(decoder.height())];
    let mut frames = Vec::new();
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        assert_eq!((frame.buffer.len(), frame.dispose), (4 * screen.len(), gif::DisposalMethod::Keep));
        for (shown, &[red, green, blue, alpha]) in screen.iter_mut().zip(frame.buffer.as_chunks().0) {
            if alpha != 0 {
                *shown = [red, green, blue];
            }
        }
        frames.push((screen.clone(), frame.delay));
    }
    assert_eq!(decoder.repeat(), gif::Repeat::Infinite);
    frames
}

/// A video's stream as ffprobe describes it, and its frames as a player that follows its tags shows them.
fn decode_video(path: &Path) -> (serde_json::Value, Vec<Vec<Rgb>>) {
    let described = Ran::of(Command::new("ffprobe").args(["-show_streams", "-of", "json"]).arg(path)).succeeds();
    let stream = json(&described)["streams"][0].clone();
    let area = stream["width"].as_u64().unwrap() * stream["height"].as_u64().unwrap();
    let raw = "-sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgb24 -".split(' ');
    let bytes = Command::new("ffmpeg").arg("-i").arg(path).args(raw).output().unwrap().stdout;
    (stream, bytes.as_chunks().0.chunks(area as usize).map(<[_]>::to_vec).collect())
}

fn error(first: Rgb, second: Rgb) -> u8 {
    first.into_iter().zip(second).map(|(first, second)| first.abs_diff(second)).max().unwrap()
}

#[test]
fn a_gif_holds_every_frame_with_its_exact_colours() {
    let Some(project) = project() else { return };
    run(&project, "render flashes.jsl --size 3x2 --fps 10 --frames 6 -o new/Flashes.GIF").succeeds();
    let expected = COLORS.into_iter().chain([ORANGE]).map(|top| ([[top; 3], [ORANGE; 3]].concat(), 10));
    assert_eq!(decode_gif(&project.path("new/Flashes.GIF")), expected.collect::<Vec<_>>());
}

#[test]
fn a_gifs_delays_add_up_to_its_duration() {
    let Some(project) = project() else { return };
    let delays = |flags: &str| {
        run(&project, &format!("render flashes.jsl --size 2x2 -o a.gif {flags}")).succeeds();
        decode_gif(&project.path("a.gif")).into_iter().map(|(_, delay)| delay).collect::<Vec<_>>()
    };
    assert_eq!(delays("--fps 30 --frames 6"), [3, 4, 3, 3, 4, 3]);
    assert_eq!(delays("--fps 0.01 --frames 1"), [10_000]);
    assert_eq!(delays(""), [2; 150]);
}

#[test]
fn a_gif_of_many_colours_is_close_to_its_frames_and_its_still_parts_stay_still() {
    let Some(project) = project() else { return };
    for output in ["a.gif", "%d.png"] {
        run(&project, &format!("render gradient.jsl --size 128x96 --fps 4 --frames 3 -o {output}")).succeeds();
    }
    let frames = decode_gif(&project.path("a.gif"));
    assert_eq!(frames.len(), 3);
    for (index, (shown, _)) in frames.iter().enumerate() {
        let drawn = image::open(project.path(&format!("{index}.png"))).unwrap().into_rgb8();
        assert!(drawn[(0, 0)][2].abs_diff(64 * index as u8) < 6, "--fps sets the step of a sequence too");
        let errors: Vec<_> = drawn.pixels().zip(shown).map(|(drawn, &shown)| error(drawn.0, shown)).collect();
        let mean = errors.iter().map(|&error| f64::from(error)).sum::<f64>() / errors.len() as f64;
        // An even grid of 255 colours over this plane has steps of 16.
        assert!(mean < 8.0 && errors.iter().all(|&error| error < 32), "{mean} {:?}", errors.iter().max());
        assert_eq!(shown[20 * 128 + 100], [0, 0, 255]);
        assert!(shown.chunks(128).zip(frames[0].0.chunks(128)).all(|(row, first)| row[64..] == first[64..]));
    }
}

#[test]
fn a_video_holds_every_frame_in_tagged_colours_at_an_odd_size() {
    let Some(project) = project() else { return };
    for (name, codec) in [("a.mp4", "h264"), ("a.webm", "vp9")] {
        run(&project, &format!("render flashes.jsl --size 33x63 --fps 10 --frames 5 -o {name}")).succeeds();
        let (stream, frames) = decode_video(&project.path(name));
        let keys = ["codec_name", "r_frame_rate", "pix_fmt", "color_space", "color_primaries", "color_transfer"];
        assert_eq!(keys.map(|key| &stream[key]), [codec, "10/1", "yuv420p", "bt709", "bt709", "iec61966-2-1"]);
        assert_eq!([&stream["width"], &stream["height"]], [34, 64]);
        assert_eq!(frames.len(), 5);
        for (frame, top) in frames.iter().zip(COLORS) {
            let (first, last) = (frame[0], frame[frame.len() - 1]);
            assert!(
                error(first, top) <= 4 && error(last, ORANGE) <= 4,
                "{name} has {first:?} and {last:?} for {top:?}"
            );
        }
    }
    assert_eq!(names_in(&project), ["a.mp4", "a.webm"]);
}

#[test]
fn a_name_is_only_a_name() {
    let Some(project) = project() else { return };
    let names = ["-y.mp4", "100%d.gif", "a b;$(c)'.mp4", "pipe:1/%03d.webm"];
    for name in names {
        project
            .jess(&["render", "flashes.jsl", "--size", "1x1", "--frames", "2", &format!("--output={name}")])
            .succeeds();
        let copy = project.write("copy", std::fs::read(project.path(name)).unwrap());
        let count = if name.ends_with(".gif") { decode_gif(&copy).len() } else { decode_video(&copy).1.len() };
        assert_eq!(count, 2, "{name}");
    }
}

#[test]
fn a_captured_target_is_recorded_at_its_own_size() {
    let Some(project) = project() else { return };
    let fluid = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/fluid.jsl");
    project.jess(&["render", fluid, "--size", "24x12", "--frames", "2", "--target", "ink", "-o", "a.gif"]).succeeds();
    assert_eq!(decode_gif(&project.path("a.gif"))[1].0.len(), 12 * 6);
}

#[test]
fn what_cannot_be_recorded_is_refused_before_the_technique_loads() {
    let project = Project::new();
    run(&project, "render none.jsl -o a.gif --fps 60").fails(1, "a GIF can show at most 50 frames a second, not 60");
    run(&project, "render none.jsl -o a.gif --alpha").fails(1, "a recording has no alpha channel");
    run(&project, "render none.jsl -o a.avi").fails(1, "end it in .gif, .mp4 or .webm");
    for rate in ["0", "nan", "1001", "fast"] {
        run(&project, &format!("render none.jsl -o a.mp4 --fps {rate}")).fails(2, "from 0.01 to 1000");
    }
    let mut without_ffmpeg = jess(&project.path(""));
    without_ffmpeg.args(["render", "none.jsl", "-o", "a.webm"]).env("PATH", project.path(""));
    Ran::of(&mut without_ffmpeg).fails(1, "cannot record a.webm: a video needs ffmpeg, which is not on the PATH");
    assert!(names_in(&project).is_empty());
}

#[test]
fn a_recording_replaces_neither_an_input_nor_a_folder() {
    let Some(project) = project() else { return };
    run(&project, "build flashes.jsl -o built.jess").succeeds();
    let built = std::fs::read(project.path("built.jess")).unwrap();
    std::fs::hard_link(project.path("built.jess"), project.path("link.gif")).unwrap();
    run(&project, "render built.jess --size 2x2 -o link.gif").fails(1, "this command reads it");
    run(&project, "render flashes.jsl --size 2x2 --stats link.gif").fails(1, "is not a report");
    assert_eq!(std::fs::read(project.path("link.gif")).unwrap(), built);

    project.write("folder.gif/kept", "");
    run(&project, "render flashes.jsl --size 2x2 -o folder.gif").fails(1, "cannot write folder.gif: it is a folder");
}

/// Each stand-in for ffmpeg fails in its own way. None reads the frames, which are more than a pipe holds.
#[cfg(unix)]
#[test]
fn a_failure_of_ffmpeg_is_quoted_and_keeps_the_old_file() {
    let Some(project) = project() else { return };
    let flood = "i=0; while [ $i -lt 9000 ]; do echo 'some more of a very long story' >&2; i=$((i+1)); done";
    let cases = [
        (
            format!("echo \"Unknown encoder 'libx264'\" >&2; {flood}; exit 3"),
            "3): Unknown encoder 'libx264'; some more",
        ),
        ("exit 0".to_owned(), "ffmpeg stopped before the last frame"),
    ];
    project.write("old.mp4", "precious");
    for (script, message) in cases {
        let stand_in = project.write("bin/ffmpeg", format!("#!/bin/sh\n{script}\n"));
        Ran::of(Command::new("chmod").arg("+x").arg(stand_in)).succeeds();
        let mut command = jess(&project.path(""));
        command.args("render flashes.jsl --size 256x256 --frames 9 -o old.mp4".split(' '));
        Ran::of(command.env("PATH", project.path("bin"))).fails(1, message);
        assert_eq!(std::fs::read(project.path("old.mp4")).unwrap(), b"precious");
        assert_eq!(names_in(&project), ["bin", "old.mp4"]);
    }
}

#[test]
fn a_recorder_that_does_not_finish_leaves_the_old_file_and_nothing_else() {
    let (Some(gpu), project) = (gpu(), Project::new()) else { return };
    let mut host = jess::host::Host::load(&gpu, jess::host::Source::script("flashes.jsl", FLASHES)).unwrap();
    host.render(&jess::host::Frame::new([4, 4])).unwrap();
    let pixels = host.read_output().unwrap();
    for name in ["a.gif", "b.mp4"] {
        let path = project.write(name, "precious");
        let start = |size| Recorder::start(&path, size, 25.0);
        assert!(start([8193, 4]).err().unwrap().message.contains("1 to 8192 pixels, not 8193x4"));
        assert!(start([4, 4]).unwrap().finish().unwrap_err().message.contains("it has no frames"));
        assert!(start([4, 2]).unwrap().push(&pixels).unwrap_err().message.contains("it is 4x2, but a frame is 4x4"));

        let mut recorder = start([4, 4]).unwrap();
        recorder.push(&pixels).unwrap();
        std::thread::spawn(move || drop(recorder)).join().unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), b"precious");
    }
    assert_eq!(names_in(&project), ["a.gif", "b.mp4"]);
}

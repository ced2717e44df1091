//! `jess check --watch`, and what the tests of `jess test --watch` share with it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use super::{BROKEN, json};
use crate::support::{Project, jess};

/// A command that runs until it is dropped.
pub struct Watching {
    child: Child,
    lines: Receiver<String>,
    /// How the last line of a round starts.
    ending: &'static str,
}

impl Watching {
    pub fn start(command: &mut Command, ending: &'static str) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || BufReader::new(reader).lines().try_for_each(|line| sender.send(line.unwrap())));
        Self { child, lines, ending }
    }

    /// The lines of the next round, from stdout and stderr. The wait has an end only so that a fault cannot hang a run.
    #[track_caller]
    pub fn round(&self) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        while !lines.last().is_some_and(|line| line.starts_with(self.ending)) {
            let Ok(line) = self.lines.recv_timeout(Duration::from_secs(120)) else { panic!("only {lines:#?}") };
            lines.push(line);
        }
        lines
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// Saves as most editors do, by renaming another file over the old one.
pub fn save(project: &Project, name: &str, contents: impl AsRef<[u8]>) {
    fs::rename(project.write(".draft", contents), project.path(name)).unwrap();
}

fn check(project: &Project, arguments: &[&str]) -> Watching {
    let mut command = jess(&project.path(""));
    Watching::start(command.args(["check", "--watch", "--format", "short"]).args(arguments), "[watch] checked ")
}

#[track_caller]
fn ends_with(watching: &Watching, summary: &str) -> String {
    let lines = watching.round();
    assert_eq!([&lines[0], lines.last().unwrap()], ["[watch] checking", &format!("[watch] checked {summary}")]);
    lines[1..lines.len() - 1].join("\n")
}

#[test]
fn a_round_checks_only_what_a_save_reaches_and_prints_every_diagnostic() {
    let project = Project::new();
    project.write("my shaders/bröken.jsl", BROKEN);
    project.write("a.jsl", "print('a ran') return require('./helper')");
    project.write("b.jsl", "print('b ran') return {}");
    project.write("helper.luau", "return {}");
    let watching = check(&project, &[]);
    let first = ends_with(&watching, "3 files: 1 error, 0 warnings");
    let broken = first.strip_prefix("a ran\nb ran\n").unwrap();
    assert!(broken.contains("bröken.jsl:3:38 (bröken): dot(") && !broken.contains('\n'), "{broken}");

    project.write("notes.txt", "no script reads this");
    save(&project, "helper.luau", "error('two\\nlines')");
    let second = ends_with(&watching, "3 files: 2 errors, 0 warnings");
    let lines: Vec<_> = second.lines().collect();
    assert!(matches!(lines[..], ["a ran", new, old] if new.ends_with(": two lines") && old == broken), "{second}");

    fs::remove_file(project.path("my shaders/bröken.jsl")).unwrap();
    assert_eq!(ends_with(&watching, "2 files: 1 error, 0 warnings"), lines[1]);
}

#[test]
fn it_waits_for_a_folders_first_script_and_for_a_named_file() {
    let project = Project::new();
    fs::create_dir(project.path("empty")).unwrap();
    let watching = check(&project, &["empty", "later.jsl"]);
    assert!(ends_with(&watching, "1 file: 2 errors, 0 warnings").contains("error: there is no .jsl file in empty"));
    save(&project, "empty/first.jsl", "return {}");
    ends_with(&watching, "2 files: 1 error, 0 warnings");
    save(&project, "later.jsl", "return {}");
    ends_with(&watching, "2 files: 0 errors, 0 warnings");
}

#[test]
fn presets_images_and_scenes_are_watched() {
    let project = Project::new();
    project.write("slot.jsl", "local t = jess.shader.texture('t') return jess.shader.program({ fragment = function(p) return t:sample(p.uv) end })");
    project.write("t.png", "not a picture");
    project.write("look.toml", "[");
    let watching = check(&project, &["slot.jsl", "--set", "t=t.png", "--preset", "look.toml", "--scene", "s.gltf"]);
    assert!(ends_with(&watching, "1 file: 1 error, 0 warnings").contains("look.toml"));
    save(&project, "look.toml", "version = 1");
    ends_with(&watching, "1 file: 2 errors, 0 warnings");
    save(&project, "t.png", png([1, 2, 3]));
    assert!(ends_with(&watching, "1 file: 1 error, 0 warnings").contains("s.gltf"));
    save(&project, "s.gltf", "{");
    assert!(ends_with(&watching, "1 file: 1 error, 0 warnings").contains("line 1"));
}

#[test]
fn json_rounds_begin_and_end_with_objects() {
    let project = Project::new();
    project.write("broken.jsl", BROKEN);
    let mut command = jess(&project.path(""));
    let watching = Watching::start(command.args(["check", "--watch", "--format=json"]), r#"{"event":"end""#);
    let objects: Vec<_> = watching.round().iter().map(|line| json(line)).collect();
    assert_eq!(objects[0], json(r#"{"event":"begin"}"#));
    assert_eq!(objects[1]["line"], 3);
    assert_eq!(objects[2], json(r#"{"event":"end","files":1,"errors":1,"warnings":0}"#));
}

/// A picture of one pixel.
pub fn png(color: [u8; 3]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(1, 1, image::Rgb(color)).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

#[test]
fn a_saved_data_file_checks_the_scripts_that_read_it() {
    let project = Project::new();
    project.write("a.jsl", "print(buffer.tostring(require('@jess/render').read('./notes.txt'))) return {}");
    project.write("b.jsl", "print('b ran') return {}");
    let watching = check(&project, &[]);
    assert!(ends_with(&watching, "2 files: 1 error, 0 warnings").contains("no such file"));
    save(&project, "notes.txt", "first");
    assert_eq!(ends_with(&watching, "2 files: 0 errors, 0 warnings"), "first");
}

//! `jess view` on a desktop of its own.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::Value;
use x11rb::protocol::xproto::Window;

use super::desktop::{Desktop, PATIENCE, Picture, Process, eventually};
use crate::support::{Project, jess};

pub const BARE: &str = "--no-ui --size 320x240";
/// It leaves a viewport of `VIEWPORT`.
pub const WITH_PANELS: &str = "--size 720x514";
pub const VIEWPORT: [u32; 2] = [320, 480];
/// Inside the viewport with or without panels, and clear of all that floats over it.
pub const SPOT: [u32; 2] = [100, 150];

pub struct Viewer {
    process: Process,
    events: Receiver<Value>,
    pub window: Window,
    pub desktop: Desktop,
    pub project: Project,
}

impl Viewer {
    /// Opens a script as `main.jsl`, and waits for its first frame. It is `None` for a skip.
    pub fn open(script: &str, flags: &str) -> Option<Self> {
        let project = Project::new();
        project.write("main.jsl", script);
        Self::start(project, &format!("main.jsl {flags}"), 1).inspect(|viewer| _ = viewer.expect("loaded"))
    }

    /// Waits only for the window, on a display with `scale` pixels to the point.
    pub fn start(project: Project, arguments: &str, scale: u32) -> Option<Self> {
        Self::start_in(project, "", arguments, scale)
    }

    /// [`Self::start`] with a folder of the project as the working folder.
    pub fn start_in(project: Project, folder: &str, arguments: &str, scale: u32) -> Option<Self> {
        Self::start_with(project, folder, arguments, &[("WINIT_X11_SCALE_FACTOR", &scale.to_string())])
    }

    /// [`Self::start_in`] with these variables in the environment.
    pub fn start_with(project: Project, folder: &str, arguments: &str, variables: &[(&str, &str)]) -> Option<Self> {
        crate::gpu::device::gpu()?;
        let desktop = Desktop::start()?;
        let mut command = jess(&project.path(folder));
        command.args(["view", "--events"]).args(arguments.split(' ')).stdout(Stdio::piped());
        command.env("DISPLAY", &desktop.name).env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command.env("WINIT_X11_SCALE_FACTOR", "1").env("XDG_STATE_HOME", project.path(".state"));
        command.envs(variables.iter().copied());
        let mut process = Process(command.stderr(std::fs::File::create(project.path("log")).unwrap()).spawn().unwrap());
        let ((sender, events), lines) = (mpsc::channel(), BufReader::new(process.0.stdout.take()?).lines());
        let parse = |line: String| serde_json::from_str(&line).unwrap_or(Value::String(line));
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(parse(line))));
        let window = eventually("the window", || {
            let log = || std::fs::read_to_string(project.path("log")).unwrap();
            assert!(process.0.try_wait().unwrap().is_none(), "{}", log());
            desktop.visible_window()
        });
        desktop.xdotool(&format!("windowfocus {window}"));
        Some(Self { process, events, window, desktop, project })
    }

    pub fn stderr(&self) -> String {
        std::fs::read_to_string(self.project.path("log")).unwrap()
    }

    /// The next event, which has to be of this kind.
    #[track_caller]
    pub fn expect(&self, kind: &str) -> Value {
        let event = self.events.recv_timeout(PATIENCE).unwrap_or_default();
        assert!(event["event"] == kind, "expected {kind}, got {event}");
        event
    }

    /// Waits until the terminal has this text, and returns all that it has.
    #[track_caller]
    pub fn prints(&self, wanted: &str) -> String {
        eventually(&format!("a line with {wanted:?}"), || Some(self.stderr()).filter(|log| log.contains(wanted)))
    }

    /// Saves `main.jsl` in one step, so that no half of it loads.
    pub fn save(&self, script: &str) {
        std::fs::rename(self.project.write("saving", script), self.project.path("main.jsl")).unwrap();
    }

    pub fn picture(&self) -> Picture {
        self.desktop.picture(self.window)
    }

    #[track_caller]
    pub fn until(&self, what: &str, holds: impl Fn(&Picture) -> bool) -> Picture {
        eventually(what, || Some(self.picture()).filter(&holds))
    }

    #[track_caller]
    pub fn shows(&self, color: [u8; 3]) -> Picture {
        self.until(&format!("{color:?}"), |picture| picture.at(SPOT) == color)
    }

    /// The processor time that the process has had, in hundredths of a second.
    pub fn ticks(&self) -> u64 {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.process.0.id())).unwrap();
        let fields: Vec<_> = stat.rsplit(") ").next().unwrap().split(' ').collect();
        assert!(fields[0] != "Z", "the viewer has ended");
        fields[11..13].iter().map(|field| field.parse::<u64>().unwrap()).sum()
    }

    /// The memory that the process has resident, in MiB.
    pub fn resident_memory(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.0.id())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
        line.trim_end_matches("kB").trim().parse::<u64>().unwrap() / 1024
    }

    /// Waits for a whole second in which the process gets no processor time.
    #[track_caller]
    pub fn rests(&self) {
        eventually("the viewer to rest", || {
            let before = self.ticks();
            std::thread::sleep(Duration::from_secs(1));
            (self.ticks() == before).then_some(())
        });
    }

    pub fn press(&self, keys: &str) {
        self.desktop.xdotool(&format!("key {keys}"));
    }

    /// Moves the cursor, and goes on with more of xdotool's commands.
    pub fn point(&self, [x, y]: [u32; 2], then: &str) {
        self.desktop.xdotool(format!("mousemove --window {} {x} {y} {then}", self.window).trim_end());
    }

    pub fn click(&self, place: [u32; 2]) {
        self.point(place, "click 1");
    }

    /// Drags from one place to another, faster than any frame, and waits until `has_moved`.
    #[track_caller]
    pub fn drag(&self, button: u8, [from, to]: [[u32; 2]; 2], has_moved: impl Fn(&Picture) -> bool) {
        let [x, y] = to;
        self.point(from, &format!("mousedown {button} mousemove --window {} {x} {y} mouseup {button}", self.window));
        self.until("the drag", has_moved);
    }

    /// Copies the panel until its text has `wanted` in it.
    #[track_caller]
    pub fn copies(&self, wanted: &str) -> String {
        self.desktop.clear_clipboard();
        eventually(&format!("a copy with {wanted:?}"), || {
            self.press("ctrl+c");
            self.desktop.clipboard().filter(|text| text.contains(wanted))
        })
    }

    pub fn resize(&self, [width, height]: [u32; 2]) {
        self.desktop.xdotool(&format!("windowsize {} {width} {height}", self.window));
    }

    /// Asserts that the process ends with status 0.
    #[track_caller]
    pub fn ends(mut self) {
        let status = eventually("the viewer to end", || self.process.0.try_wait().unwrap());
        assert!(status.success(), "{status}");
    }

    #[track_caller]
    pub fn close(self) {
        self.desktop.close(self.window);
        self.ends();
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the viewer printed:\n{}", self.stderr());
        }
    }
}

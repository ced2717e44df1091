//! A virtual X display, and what a window manager or another program would do on it.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, ClientMessageEvent, ConnectionExt, CreateWindowAux, EventMask, ImageFormat, MapState, PropMode,
    SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, Window, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Asks until there is an answer.
#[track_caller]
pub fn eventually<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(40));
    }
}

/// A process that ends with its test.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        // A signal that can be caught lets Xvfb remove its socket.
        if matches!(self.0.try_wait(), Ok(None)) {
            Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status().ok();
        }
        self.0.wait().ok();
    }
}

#[derive(Clone, PartialEq)]
pub struct Picture {
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 3]>,
}

impl Picture {
    pub fn load(path: &Path) -> Self {
        let image = image::open(path).unwrap().into_rgb8();
        Self { size: image.dimensions().into(), pixels: image.pixels().map(|pixel| pixel.0).collect() }
    }

    pub fn at(&self, [x, y]: [u32; 2]) -> [u8; 3] {
        self.pixels[(y * self.size[0] + x) as usize]
    }

    /// The places that have a colour, row by row.
    pub fn find(&self, color: [u8; 3]) -> Vec<[u32; 2]> {
        let places = (0..).zip(&self.pixels).filter(|(_, pixel)| **pixel == color);
        places.map(|(index, _)| [index % self.size[0], index / self.size[0]]).collect()
    }

    pub fn is_all(&self, color: [u8; 3]) -> bool {
        self.pixels.iter().all(|pixel| *pixel == color)
    }
}

pub struct Desktop {
    pub name: String,
    pub x: RustConnection,
    root: Window,
    _server: Process,
}

impl Desktop {
    /// With no Xvfb or xdotool it reports a skip and gives `None`, or fails when `CI` is set.
    pub fn start() -> Option<Self> {
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-screen", "0", "3008x800x24", "-nolisten", "tcp"]);
        let has_input = Command::new("xdotool").arg("version").output();
        let mut server = match has_input.and_then(|_| server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()) {
            Ok(server) => Process(server),
            Err(error) => {
                assert!(std::env::var_os("CI").is_none(), "Xvfb or xdotool: {error}");
                let test = std::thread::current();
                // Unlike `eprintln!`, this is not captured when the test passes.
                writeln!(std::io::stderr(), "skipped {}: Xvfb or xdotool: {error}", test.name()?).ok();
                return None;
            }
        };
        let number = BufReader::new(server.0.stdout.take()?).lines().next().expect("Xvfb starts").unwrap();
        let name = format!(":{number}");
        let (x, screen) = RustConnection::connect(Some(&name)).unwrap();
        Some(Self { name, root: x.setup().roots[screen].root, x, _server: server })
    }

    pub fn xdotool(&self, words: &str) {
        assert!(Command::new("xdotool").env("DISPLAY", &self.name).args(words.split(' ')).status().unwrap().success());
    }

    pub fn visible_window(&self) -> Option<Window> {
        let attributes = |window| self.x.get_window_attributes(window).unwrap().reply();
        let windows = self.x.query_tree(self.root).unwrap().reply().unwrap().children;
        windows.into_iter().find(|&window| attributes(window).is_ok_and(|it| it.map_state == MapState::VIEWABLE))
    }

    pub fn picture(&self, window: Window) -> Picture {
        let size = self.x.get_geometry(window).unwrap().reply().expect("the window is open");
        let image = self.x.get_image(ImageFormat::Z_PIXMAP, window, 0, 0, size.width, size.height, !0).unwrap();
        let pixels = image.reply().unwrap().data.chunks(4).map(|bgr| [bgr[2], bgr[1], bgr[0]]).collect();
        Picture { size: [size.width.into(), size.height.into()], pixels }
    }

    fn atom(&self, name: &str) -> u32 {
        self.x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }

    fn tell(&self, window: Window, message: &str, data: [u32; 5]) {
        let event = ClientMessageEvent::new(32, window, self.atom(message), data);
        self.x.send_event(false, window, EventMask::NO_EVENT, event).unwrap().check().unwrap();
    }

    pub fn close(&self, window: Window) {
        self.tell(window, "WM_PROTOCOLS", [self.atom("WM_DELETE_WINDOW"), CURRENT_TIME, 0, 0, 0]);
    }

    pub fn set_minimised(&self, window: Window, is_minimised: bool) {
        let states = Vec::from_iter(is_minimised.then(|| self.atom("_NET_WM_STATE_HIDDEN")));
        self.x
            .change_property32(PropMode::REPLACE, window, self.atom("_NET_WM_STATE"), AtomEnum::ATOM, &states)
            .unwrap();
        if is_minimised { self.x.unmap_window(window) } else { self.x.map_window(window) }.unwrap().check().unwrap();
    }

    /// An unmapped window as large as the screen.
    pub fn new_window(&self) -> Window {
        let (window, class) = (self.x.generate_id().unwrap(), WindowClass::INPUT_OUTPUT);
        self.x.create_window(0, window, self.root, 0, 0, 3008, 800, 0, class, 0, &CreateWindowAux::new()).unwrap();
        window
    }

    fn next<T>(&self, what: &str, pick: impl Fn(Event) -> Option<T>) -> T {
        self.x.flush().unwrap();
        eventually(what, || std::iter::from_fn(|| self.x.poll_for_event().unwrap()).find_map(&pick))
    }

    pub fn clear_clipboard(&self) {
        self.x.set_selection_owner(NONE, self.atom("CLIPBOARD"), CURRENT_TIME).unwrap().check().unwrap();
    }

    pub fn clipboard(&self) -> Option<String> {
        let (window, clipboard) = (self.new_window(), self.atom("CLIPBOARD"));
        self.x.convert_selection(window, clipboard, self.atom("UTF8_STRING"), clipboard, CURRENT_TIME).unwrap();
        let answer =
            self.next("the clipboard", |event| if let Event::SelectionNotify(it) = event { Some(it) } else { None });
        let property = Some(answer.property).filter(|&property| property != NONE)?;
        let text = self.x.get_property(true, window, property, AtomEnum::ANY, 0, 1 << 20).unwrap().reply().unwrap();
        String::from_utf8(text.value).ok()
    }

    /// Plays a file manager's side of the XDND protocol.
    pub fn drop_file(&self, window: Window, path: &Path) {
        let (source, uris) = (self.new_window(), self.atom("text/uri-list"));
        self.x.set_selection_owner(source, self.atom("XdndSelection"), CURRENT_TIME).unwrap();
        self.tell(window, "XdndEnter", [source, 5 << 24, uris, 0, 0]);
        self.tell(window, "XdndPosition", [source, 0, 20 << 16 | 20, CURRENT_TIME, self.atom("XdndActionCopy")]);
        let asked =
            self.next(
                "a request for the file",
                |event| if let Event::SelectionRequest(it) = event { Some(it) } else { None },
            );
        let escaped = percent_encoding::utf8_percent_encode(path.to_str().unwrap(), percent_encoding::CONTROLS);
        let list = format!("file://{escaped}\r\n");
        self.x.change_property8(PropMode::REPLACE, asked.requestor, asked.property, uris, list.as_bytes()).unwrap();
        let answer = SelectionNotifyEvent {
            response_type: SELECTION_NOTIFY_EVENT,
            sequence: 0,
            time: asked.time,
            requestor: asked.requestor,
            selection: asked.selection,
            target: asked.target,
            property: asked.property,
        };
        self.x.send_event(false, asked.requestor, EventMask::NO_EVENT, answer).unwrap();
        self.tell(window, "XdndDrop", [source, 0, CURRENT_TIME, 0, 0]);
    }
}

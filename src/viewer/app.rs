//! The event loop: when to redraw, and what a redraw does.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};
use winit::window::{Window, WindowId};

use super::panels::{SLOW_BUILD, Workbench};
use super::refresh::Refresh;
use super::screen::Screen;
use super::session::Session;
use super::title::Title;
use super::{Event, Options, no_display};
use crate::source::Diagnostic;

/// A driver that is resetting refuses to open a device for a while, so it is asked this often and for this long.
const REOPEN_EVERY: Duration = Duration::from_secs(1);
const REOPEN_FOR: Duration = Duration::from_secs(30);

pub(super) struct App<'a> {
    options: Options,
    waker: EventLoopProxy<()>,
    listener: &'a mut dyn FnMut(Event),
    open: Option<Open>,
    fatal: Option<Diagnostic>,
}

struct Open {
    session: Session,
    workbench: Workbench,
    /// It is `None` from when a device is lost until another opens.
    screen: Option<Screen>,
    lost_at: Option<Instant>,
    window: Arc<Window>,
    title: Title,
    is_occluded: bool,
    next_redraw: Option<Instant>,
    /// How long the last redraw took, from its layout on.
    busy: Duration,
    refresh: Refresh,
}

impl<'a> App<'a> {
    pub fn new(options: Options, waker: EventLoopProxy<()>, listener: &'a mut dyn FnMut(Event)) -> Self {
        Self { options, waker, listener, open: None, fatal: None }
    }

    pub fn finish(self) -> Result<(), Diagnostic> {
        self.fatal.map_or(Ok(()), Err)
    }

    fn open(&self, event_loop: &ActiveEventLoop) -> Result<Open, Diagnostic> {
        let physical = |sides: [u32; 2]| Size::from(PhysicalSize::<u32>::from(sides.map(|side| side.min(16384))));
        let size = self.options.size.map_or(LogicalSize::new(1280, 720).into(), physical);
        let attributes = Window::default_attributes().with_title("jess").with_inner_size(size);
        let window = Arc::new(event_loop.create_window(attributes).map_err(|error| no_display(&error))?);
        let screen = Screen::open(event_loop, &window)?;
        let waker = self.waker.clone();
        let session = Session::new(screen.gpu(), &self.options, screen.size(), move || _ = waker.send_event(()));
        Ok(Open {
            session,
            workbench: Workbench::new(&self.options),
            screen: Some(screen),
            lost_at: None,
            title: Title::new(&window),
            is_occluded: false,
            next_redraw: Some(Instant::now()),
            busy: Duration::ZERO,
            refresh: Refresh::default(),
            window,
        })
    }

    fn fail(&mut self, event_loop: &ActiveEventLoop, error: Diagnostic) {
        self.fatal = Some(error);
        event_loop.exit();
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.open.is_none() {
            match self.open(event_loop) {
                Ok(open) => self.open = Some(open),
                Err(error) => self.fail(event_loop, error),
            }
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        let Some(open) = &mut self.open else { return };
        if open.session.poll() {
            open.window.request_redraw();
        } else {
            // A redraw now would only hold up a quick build. One is needed if the build proves slow.
            let due = Instant::now() + SLOW_BUILD;
            open.next_redraw = Some(open.next_redraw.map_or(due, |sooner| sooner.min(due)));
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = self.open.as_mut().filter(|_| !event_loop.exiting()) else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => match open.redraw(event_loop) {
                Ok(()) if open.workbench.wants_to_quit() => event_loop.exit(),
                Ok(()) => {}
                Err(error) => self.fail(event_loop, error),
            },
            event => open.take_input(&event),
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(open) = &mut self.open else { return };
        open.session.take_events().into_iter().for_each(&mut *self.listener);
        if open.next_redraw.take_if(|due| *due <= Instant::now()).is_some() {
            open.window.request_redraw();
        }
        event_loop.set_control_flow(open.next_redraw.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// Writes what is still unwritten. It also drops the window's surface, which has to happen while the display is
    /// still connected.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        let Some(mut open) = self.open.take() else { return };
        open.workbench.close(&mut open.session);
        open.session.finish_recording();
        open.session.take_events().into_iter().for_each(&mut *self.listener);
    }
}

impl Open {
    fn take_input(&mut self, event: &WindowEvent) {
        if let WindowEvent::Occluded(occluded) = event {
            self.is_occluded = *occluded;
        }
        if self.screen.as_mut().is_some_and(|screen| screen.gui.take_input(&self.window, event)) {
            self.window.request_redraw();
        }
    }

    fn is_hidden(&self) -> bool {
        let size = self.window.inner_size();
        self.is_occluded || size.width == 0 || size.height == 0 || self.window.is_minimized() == Some(true)
    }

    /// Draws the window, and schedules the next redraw. A hidden window needs none: showing it brings an event.
    fn redraw(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Diagnostic> {
        let started = Instant::now();
        self.next_redraw = None;
        if self.is_hidden() {
            self.session.clock.interrupt();
            return Ok(());
        }
        self.title.start_redraw();
        self.recover(event_loop)?;
        // wgpu and egui both panic if the device is lost in the middle of their work.
        let wait = match catch_unwind(AssertUnwindSafe(|| self.draw())) {
            Ok(wait) => wait?,
            Err(_) if self.screen.as_ref().is_some_and(|screen| screen.gpu().wait().is_err()) => Duration::ZERO,
            Err(panic) => resume_unwind(panic),
        };
        self.next_redraw = started.checked_add(wait);
        self.title.end_redraw(self.session.title());
        Ok(())
    }

    /// Runs the panels and the technique, presents them, and returns the time until the next redraw.
    fn draw(&mut self) -> Result<Duration, Diagnostic> {
        let Some(screen) = &mut self.screen else { return Ok(REOPEN_EVERY) };
        let started = Instant::now();
        let frame = match screen.acquire()? {
            Ok(frame) => frame,
            Err(retry_after) => return Ok(retry_after),
        };
        let acquiring = started.elapsed();
        let mut input = screen.gui.gather(&self.window, self.busy + acquiring);
        self.workbench.route_keys(screen.gui.context(), &mut input.events, &mut self.session);
        let (showing, painted) = screen.gui.run(&self.window, input, |ui| self.workbench.show(ui, &mut self.session));
        let drawing_since = Instant::now();
        let has_drawn = self.session.draw(showing.size());
        // The panels were laid out before this frame is drawn. If it is drawn, they need one more redraw to catch up.
        let is_behind = has_drawn || self.session.is_due();
        let wait = if is_behind { Duration::ZERO } else { painted.repaint_after };
        if screen.gpu().lost().is_none() {
            screen.present(frame, showing.resolve(&self.session), painted);
        }
        if screen.gpu().lost().is_some() {
            return Ok(Duration::ZERO);
        }
        if has_drawn {
            // A frame's work on the GPU shows up as a wait, either to present it or to acquire a later one.
            self.session.note_cost(acquiring + drawing_since.elapsed());
        }
        self.busy = started.elapsed() - acquiring;
        self.session.presented();
        let millihertz = || self.window.current_monitor()?.refresh_rate_millihertz();
        Ok(wait.max(self.refresh.frame_interval(started, millihertz)))
    }

    /// Replaces a lost device, and all that lived on it.
    fn recover(&mut self, event_loop: &ActiveEventLoop) -> Result<(), Diagnostic> {
        if let Some(cause) = self.screen.as_ref().and_then(|screen| screen.gpu().lost()) {
            // A window has one swap chain at a time, so the old one goes first.
            (self.screen, self.lost_at) = (None, Some(Instant::now()));
            self.workbench.forget_textures();
            self.session.lose_device(cause);
        }
        let Some(lost_at) = self.lost_at else { return Ok(()) };
        match Screen::open(event_loop, &self.window) {
            Ok(screen) => {
                self.session.use_device(screen.gpu());
                (self.screen, self.lost_at) = (Some(screen), None);
                Ok(())
            }
            Err(_) if lost_at.elapsed() < REOPEN_FOR => Ok(()),
            Err(error) => Err(error),
        }
    }
}

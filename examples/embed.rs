//! jess inside a program that has its own window, device, meshes and camera.
//!
//! `cargo run --example embed -- [FILE]`, then edit FILE and save it.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use jess::gpu::{Gpu, wgpu};
use jess::host::{Frame, Host, Reload, Report};
use jess::scene::glam::Mat4;
use jess::scene::{Material, Mesh, OrbitCamera, Scene};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

struct Game {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    host: Host,
    started: Instant,
}

impl Game {
    fn new(events: &ActiveEventLoop) -> Result<Self, Box<dyn Error>> {
        let window = Arc::new(events.create_window(Window::default_attributes().with_title("embedded jess"))?);
        let instance = wgpu::Instance::default();
        let surface = instance.create_surface(window.clone())?;
        let wanted = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&wanted))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;

        let file = std::env::args().nth(1).unwrap_or("@jess/techniques/standard".into());
        let mut host = Host::load(&Gpu::wrap(adapter, device, queue), file)?;
        let mut scene = Scene::default();
        let cube = scene.add_mesh(Mesh::cube());
        let copper = scene.add_material(Material::new([0.95, 0.4, 0.2, 1.0], 1.0, 0.4));
        scene.add_object(cube, copper, Mat4::IDENTITY);
        host.set_scene(scene);
        host.watch(|| ()); // A program that redraws only on demand would ask for a frame here.
        Ok(Self { window, surface, host, started: Instant::now() })
    }

    fn draw(&mut self) -> Result<(), Box<dyn Error>> {
        while let Some(reload) = self.host.poll() {
            if let Reload::Failed(errors) = reload {
                errors.iter().for_each(|error| eprintln!("{}", Report::Human.format(error)));
            }
        }
        let (gpu, size) = (self.host.gpu().clone(), self.window.inner_size());
        let config = self.surface.get_default_config(gpu.adapter(), size.width.max(1), size.height.max(1));
        if let Some(config) = config.as_ref().filter(|_| config != self.surface.get_configuration()) {
            self.surface.configure(gpu.device(), config);
        }
        use wgpu::CurrentSurfaceTexture::{Suboptimal, Success};
        let (Success(output) | Suboptimal(output)) = self.surface.get_current_texture() else { return Ok(()) };

        let time = self.started.elapsed().as_secs_f32();
        let scene = self.host.model_mut().scene_mut();
        scene.objects[0].transform = Mat4::from_rotation_y(time);
        let aspect = output.texture.width() as f32 / output.texture.height() as f32;
        let view = OrbitCamera::framing(scene.bounds).view(aspect, scene.bounds);

        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        self.host.record(&mut encoder, &Frame::onto(&output.texture).through(view).at(time))?;
        gpu.queue().submit([encoder.finish()]);
        gpu.queue().present(output);
        Ok(())
    }
}

struct App(Result<Option<Game>, Box<dyn Error>>);

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.0 = Game::new(events).map(Some).inspect_err(|_| events.exit());
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.0) {
            (WindowEvent::CloseRequested, _) => events.exit(),
            (WindowEvent::RedrawRequested, Ok(Some(game))) => {
                game.draw().unwrap_or_else(|error| eprintln!("{error}"));
                game.window.request_redraw();
            }
            _ => {}
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut app = App(Ok(None));
    EventLoop::new()?.run_app(&mut app)?;
    app.0.map(drop).map_err(|error| error.to_string().into())
}

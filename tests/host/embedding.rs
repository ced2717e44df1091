//! A program with its own encoder, textures, meshes and camera.

use jess::gpu::{Gpu, wgpu};
use jess::host::{Frame, Host, Loader, Recipe, Source, Staging};
use jess::lua::Scripts;
use jess::render::Part;
use jess::scene::glam::{Mat4, Vec3};
use jess::scene::{Material, Mesh, Scene, View};
use jess::technique::Capabilities;

use super::fixtures::*;
use crate::gpu::device::gpu;

pub fn texture(gpu: &Gpu, format: wgpu::TextureFormat) -> wgpu::Texture {
    use wgpu::TextureUsages as Usages;
    gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: Usages::RENDER_ATTACHMENT | Usages::COPY_SRC | Usages::TEXTURE_BINDING,
        view_formats: &[],
    })
}

/// Records into an encoder of the program's, and gives the red that the texture then holds.
pub fn red_onto(host: &mut Host, output: &wgpu::Texture) -> f64 {
    let gpu = host.gpu().clone();
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    host.record(&mut encoder, &Frame::onto(output)).unwrap();
    gpu.queue().submit([encoder.finish()]);
    gpu.read_pixel(output, Part::default(), [0, 0]).unwrap()[0]
}

#[test]
fn the_output_follows_the_format_of_the_callers_texture() {
    use wgpu::TextureFormat::*;
    let Some(gpu) = gpu() else { return };
    let mut host = Host::new(&gpu, Source::script("test.jsl", solid(0.25)));
    for format in [Rgba16Float, Bgra8UnormSrgb, Bgra8Unorm, Rgb10a2Unorm] {
        let red = red_onto(&mut host, &texture(&gpu, format));
        assert!((red - 0.25).abs() < 0.005, "{format:?} holds {red}");
    }
    assert_eq!(host.counters().compiles, 4);
    let refusal = host.render(&Frame::onto(&texture(&gpu, Rg16Sint))).unwrap_err();
    assert_eq!(refusal.to_string(), "cannot draw to a texture of format Rg16Sint");
}

#[test]
fn a_texture_of_the_default_format_costs_no_compile() {
    let Some(gpu) = gpu() else { return };
    let output = texture(&gpu, wgpu::TextureFormat::Bgra8UnormSrgb);
    let mut host = Host::load(&gpu, Source::script("test.jsl", adjustable())).unwrap();
    for boost in [false, true, false] {
        host.set("boost", boost).unwrap();
        red_onto(&mut host, &output);
    }
    assert_eq!(host.counters().compiles, 2);
}

#[test]
fn a_watching_host_with_no_technique_records_nothing() {
    let Some(gpu) = gpu() else { return };
    let mut watching = Watching::new(Host::new(&gpu, Source::script("test.jsl", "error('broken')")));
    assert_eq!(red_onto(&mut watching.host, &texture(&gpu, wgpu::TextureFormat::Rgba8Unorm)), 0.0);
    watching.fails("broken");
}

#[test]
fn saves_show_after_going_back_from_a_format_that_was_refused() {
    let (Some(gpu), project) = (gpu(), crate::support::Project::new()) else { return };
    let mut watching = Watching::new(Host::new(&gpu, project.write("main.jsl", solid(1))));
    let output = texture(&gpu, wgpu::TextureFormat::Rgba16Float);
    assert_eq!(red_onto(&mut watching.host, &output), 1.0);
    assert!(watching.host.render(&Frame::onto(&texture(&gpu, wgpu::TextureFormat::R32Uint))).is_err());
    assert_eq!(red_onto(&mut watching.host, &output), 1.0);
    project.write("main.jsl", solid(2));
    watching.shows(2);
}

#[test]
fn a_scene_that_was_still_opening_does_not_replace_the_programs_own() {
    let Some(gpu) = gpu() else { return };
    let (mut watching, _) = Watching::start(&gpu, Source::script("test.jsl", solid(1)));
    for staging in [Staging::default(), Staging::file("missing.glb")] {
        watching.host.open_scene(staging).unwrap();
        while watching.host.is_building() {
            std::thread::yield_now();
        }
        watching.host.set_scene(Scene::default());
        assert!(watching.host.poll().is_none() && watching.host.model().scene().objects.is_empty());
    }
    watching.host.open_scene(Staging::default()).unwrap();
    watching.next();
    assert!(!watching.host.model().scene().objects.is_empty());
}

#[test]
fn the_last_pass_runs_as_compute_only_onto_an_output_that_allows_it() {
    let Some(gpu) = gpu() else { return };
    for storage_output in [false, true] {
        let mut recipe = in_memory(solid(3));
        (recipe.compute, recipe.storage_output) = (Some(true), storage_output);
        let mut host = Host::load(&gpu, recipe).unwrap();
        let is_compute = host.loaded().unwrap().plan().passes[0].shader.module.stages.compute;
        assert_eq!((is_compute, red(&mut host)), (storage_output, 3.0));
    }
}

#[test]
fn a_host_loaded_on_one_thread_draws_on_another() {
    let Some(gpu) = gpu() else { return };
    let mut host = std::thread::spawn(move || Host::load(&gpu, in_memory(solid(3)))).join().unwrap().unwrap();
    assert_eq!(red(&mut host), 3.0);
}

#[test]
fn one_hosts_output_is_anothers_import() {
    let Some(gpu) = gpu() else { return };
    let shared = texture(&gpu, wgpu::TextureFormat::Rgba16Float);
    red_onto(&mut Host::new(&gpu, Source::script("first.jsl", solid(3))), &shared);

    let import = r#"local given = graph:import("given", { format = "Rgba16Float" })"#;
    let mut host = Host::load(&gpu, in_memory(technique(import, "given:sample(pixel.uv).r + 1"))).unwrap();
    let (mut frame, imports) = (Frame::new(SIZE), [("given", &shared)]);
    frame.imports = &imports;
    host.render(&frame).unwrap();
    assert_eq!(host.read_output().unwrap().get(0, 0).unwrap()[0], 4.0);
}

#[test]
fn the_programs_meshes_are_drawn_through_its_camera() {
    let Some(gpu) = gpu() else { return };
    let shader = r#"local shader = require("@jess/shader")
return shader.program({
vertex = function(vertex) return shader.viewProjection * shader.model * shader.vec4(vertex.position, 1), {} end,
fragment = function() return shader.vec4(7) end,
})"#;
    let mut host = Host::load(&gpu, in_memory(shader)).unwrap();
    let mut scene = Scene::default();
    let left_half =
        Mesh::new([[-1.0, -1.0, 0.5], [0.0, -1.0, 0.5], [0.0, 1.0, 0.5], [-1.0, 1.0, 0.5]], [0, 1, 2, 0, 2, 3]);
    let (mesh, material) = (scene.add_mesh(left_half.unwrap()), scene.add_material(Material::default()));
    scene.add_object(mesh, material, Mat4::IDENTITY);
    host.set_scene(scene);

    let frame =
        Frame::new(SIZE).through(View { view: Mat4::IDENTITY, projection: Mat4::IDENTITY, near: 0.0, far: 1.0 });
    let covered = |host: &mut Host| {
        host.render(&frame).unwrap();
        [1, 6].map(|x| host.read_output().unwrap().get(x, 4).unwrap()[0] == 7.0)
    };
    assert_eq!(covered(&mut host), [true, false]);
    host.model_mut().scene_mut().objects[0].transform = Mat4::from_translation(Vec3::X);
    assert_eq!(covered(&mut host), [false, true]);
}

#[test]
fn modules_may_be_in_memory_and_what_they_print_is_kept() {
    let (Some(gpu), mut scripts) = (gpu(), Scripts::default()) else { return };
    scripts.insert("pack/value.luau", "print('loading', 6) return 6");
    let source = Source::script("pack/main.jsl", solid(r#"require("./value")"#)).with_scripts(scripts);
    let mut host = Host::load(&gpu, recipe(source)).unwrap();
    assert_eq!((red(&mut host), host.take_printed()), (6.0, vec!["loading\t6".to_owned()]));
}

#[test]
fn a_technique_that_is_already_made_runs_in_another_format() {
    let Some(gpu) = gpu() else { return };
    let loaded =
        Loader::new(Capabilities::default()).load(&Recipe::new(Source::script("a.jsl", adjustable()))).unwrap();
    let mut host = Host::load(&gpu, recipe(Source::technique((**loaded.technique().unwrap()).clone()))).unwrap();
    host.set("level", 9).unwrap();
    assert_eq!(red(&mut host), 9.0);
}

#[test]
fn the_last_good_technique_moves_to_a_new_device() {
    let (Some(_), project) = (gpu(), crate::support::Project::new()) else { return };
    let lost = Gpu::open().unwrap();
    let (mut watching, _) = Watching::start(&lost, project.write("main.jsl", adjustable()));
    watching.host.set("level", 5).unwrap();
    project.write("main.jsl", "error('broken')");
    watching.fails("broken");

    lost.device().destroy();
    assert!(watching.host.render(&Frame::new(SIZE)).and(lost.wait().map_err(Into::into)).is_err());
    watching.host.set_gpu(&Gpu::open().unwrap()).unwrap();
    assert_eq!(red(&mut watching.host), 5.0);
    project.write("main.jsl", adjustable().replace("level + boost", "level * 2"));
    watching.shows(10);
}

#[test]
fn a_reset_that_fails_loses_no_setting() {
    let Some(gpu) = gpu() else { return };
    let mut recipe = in_memory(adjustable().replace("else 0", "else error('needs boost')"));
    recipe.settings.push(("boost".into(), "true".into()));
    let mut host = Host::load(&gpu, recipe).unwrap();
    host.set("level", 5).unwrap();
    let settings = host.settings();
    assert!(host.reset().unwrap_err().to_string().contains("needs boost"));
    assert_eq!((host.settings(), red(&mut host)), (settings, 15.0));
}

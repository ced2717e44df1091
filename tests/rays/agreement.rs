//! A ray through each pixel finds the object, depth and surface that a mesh pass draws there.

use std::sync::Arc;

use jess::gpu::{Gpu, wgpu};
use jess::host::{Frame, Host, Recipe};
use jess::scene::glam::{Mat4, Vec2, vec2, vec3};
use jess::scene::{AlphaMode, ColorSpace, Image, Material, Mesh, Model, Scene, Texture};
use jess::shader::{Filter, Wrap};
use jess::technique::Capture;

use crate::gpu::device::gpu;
use crate::scene::conformance::assets;

const SIDE: u32 = 96;

fn host(gpu: &Gpu) -> Host {
    let mut recipe = Recipe::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/rays/both.jsl"));
    let names = ["drawnPlace", "drawnColor", "drawnShape", "tracedPlace", "tracedColor", "tracedShape"];
    recipe.captures = names.map(Capture::new).into();
    Host::load(gpu, recipe).unwrap()
}

/// Shows a model from a little to one side. A ray samples mip 0, so the mesh pass is made to do the same.
fn show(host: &mut Host, mut model: Model) {
    for it in &mut model.scene_mut().materials {
        let maps = [
            &mut it.base_color_texture,
            &mut it.metallic_roughness_texture,
            &mut it.normal_texture,
            &mut it.occlusion_texture,
            &mut it.emissive_texture,
        ];
        maps.into_iter().flatten().for_each(|texture| (texture.mip, texture.minify) = (None, texture.magnify));
    }
    host.set_scene(model);
    host.camera_mut().orbit(Vec2::new(0.013, 0.007));
}

/// Draws a frame, and gives how many pixels show something, or else how the two pictures differ.
fn compare(host: &mut Host, time: f32) -> Result<usize, String> {
    host.render(&Frame::new([SIDE; 2]).at(time)).map_err(|errors| errors.to_string())?;
    let [place, color, shape, traced_place, traced_color, traced_shape] =
        std::array::from_fn(|index| host.read_capture(index).unwrap().values().collect::<Vec<_>>());
    let near = |a: &[f64], b: &[f64], tolerance: f64| a.iter().zip(b).all(|(a, b)| (a - b).abs() <= tolerance);
    let (mut covered, mut objects, mut depths, mut surfaces) = (0, 0, 0, 0);
    for pixel in (0..place.len()).filter(|&pixel| place[pixel][0] + traced_place[pixel][0] > 0.0) {
        covered += 1;
        if place[pixel][0] != traced_place[pixel][0] {
            objects += 1;
        } else if !near(&place[pixel][1..2], &traced_place[pixel][1..2], 2e-3) {
            depths += 1;
        } else if !(near(&color[pixel], &traced_color[pixel], 0.04)
            && near(&shape[pixel], &traced_shape[pixel], 0.04)
            && near(&place[pixel][2..], &traced_place[pixel][2..], 0.04))
        {
            surfaces += 1;
        }
    }
    // A rasteriser rounds each vertex to a part of a pixel, which moves the edges of triangles and of texels.
    if objects + depths > 2 + covered / 100 || surfaces > 2 + covered / 50 {
        return Err(format!(
            "of {covered} pixels, {objects} differ in object, {depths} in depth, {surfaces} in surface"
        ));
    }
    Ok(covered)
}

#[test]
fn on_the_built_in_scene_within_the_default_limits() {
    let Some(best) = gpu() else { return };
    let (device, queue) =
        pollster::block_on(best.adapter().request_device(&wgpu::DeviceDescriptor::default())).unwrap();
    let mut host = host(&Gpu::wrap(best.adapter().clone(), device, queue));
    show(&mut host, Model::builtin());
    let whole = compare(&mut host, 0.0).unwrap();
    assert!(whole > 1000, "{whole}");

    host.model_mut().play(Some("spin")).unwrap();
    for time in [0.7, 1.9, 3.0] {
        compare(&mut host, time).unwrap();
    }
    host.model_mut().hide("plinth").unwrap();
    assert!(compare(&mut host, 3.0).unwrap() < whole * 3 / 4);
}

/// Squares with every kind of sampler, mask and transform, and a click that finds the same.
#[test]
fn on_masks_samplers_and_mirrored_or_flattened_objects() {
    let Some(gpu) = gpu() else { return };
    let mut square =
        Mesh::new([[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]], [0, 1, 2, 0, 2, 3])
            .unwrap();
    square.uvs[0] = [[-0.6, 1.7], [1.7, 1.7], [1.7, -0.6], [-0.6, -0.6]].into();
    square.colors = [[1.0, 0.5, 1.0, 1.0], [1.0; 4], [0.2, 1.0, 1.0, 0.4], [1.0; 4]].into();
    let image = |[width, height]: [u32; 2]| {
        let texel = |at: u32| [at * 37 % 256, at * 91 % 256, 255 * (at % 2), 255 * u32::from(!at.is_multiple_of(3))];
        let bytes = (0..width * height).flat_map(texel).map(|channel| channel as u8).collect();
        Arc::new(Image::from_rgba8("test", [width, height], ColorSpace::Srgb, bytes).unwrap())
    };
    let mut scene = Scene::default();
    let (square, ball) = (scene.add_mesh(square), scene.add_mesh(Mesh::sphere(12)));
    for (column, wrap) in [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror].into_iter().enumerate() {
        for (row, (filter, size)) in
            [(Filter::Linear, [4, 4]), (Filter::Nearest, [2, 8]), (Filter::Linear, [2, 2])].into_iter().enumerate()
        {
            let (mut material, mut texture) = (Material::new([1.0; 4], 0.0, 1.0), Texture::new(image(size)));
            (texture.wrap, texture.magnify) = ([wrap, Wrap::Repeat], filter);
            material.base_color_texture = Some(texture);
            (material.alpha, material.double_sided) = (AlphaMode::Mask(0.5), row == 1);
            let material = scene.add_material(material);
            // The second column is mirrored, and the third shows its back.
            let turn = [Mat4::IDENTITY, Mat4::from_scale(vec3(-1.0, 1.0, 1.0)), Mat4::from_rotation_y(3.0)][column];
            let place = vec3(column as f32, row as f32, 0.0) * 2.1;
            scene.add_object(square, material, Mat4::from_translation(place) * turn);
        }
    }
    let plain = scene.add_material(Material::default());
    scene.add_object(ball, plain, Mat4::from_translation(vec3(2.0, 2.0, -1.0)) * Mat4::from_scale(vec3(3.0, 2.0, 0.5)));
    let mut host = host(&gpu);
    show(&mut host, scene.clone().into());
    assert!(compare(&mut host, 0.0).unwrap() > 1000);

    let (drawn, view) = (host.read_capture(0).unwrap(), host.view([SIDE; 2]));
    let pixels = (0..SIDE * SIDE).map(|index| (index % SIDE, index / SIDE));
    let wrong = pixels.filter(|&(x, y)| {
        let picked = scene.pick(view.ray((vec2(x as f32, y as f32) + 0.5) / SIDE as f32));
        picked.map_or(0, |hit| hit.object + 1) as f64 != drawn.get(x, y).unwrap()[0]
    });
    // A click takes the nearest texel, where the picture filters.
    assert!(wrong.count() < 200);

    scene.objects.truncate(1);
    scene.objects[0].transform = Mat4::from_scale(vec3(1.0, 1.0, 0.0));
    scene.fit_bounds();
    show(&mut host, scene.into());
    assert!(compare(&mut host, 0.0).unwrap() > 300);
}

#[test]
fn on_every_sample_that_opens_at_rest_and_posed() {
    let (Some(assets), Some(gpu)) = (assets(), gpu()) else { return };
    let files = walkdir::WalkDir::new(assets).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let (mut host, mut faults, mut covered) = (host(&gpu), Vec::new(), 0);
    for path in files.filter(|path| path.extension().is_some_and(|end| end == "gltf" || end == "glb")) {
        let Ok(model) = Model::load(&path) else { continue };
        let seconds = model.animations().last().map(|(name, seconds)| (name.to_owned(), seconds));
        show(&mut host, model);
        let mut outcomes = vec![compare(&mut host, 0.0)];
        if let Some((name, seconds)) = seconds {
            host.model_mut().play(Some(&name)).unwrap();
            outcomes.extend([0.3, 0.6].map(|share| compare(&mut host, seconds * share)));
        }
        for (pose, outcome) in outcomes.into_iter().enumerate() {
            match outcome {
                Ok(pixels) => covered += pixels,
                Err(fault) => faults.push(format!("{}, pose {pose}: {fault}", path.display())),
            }
        }
    }
    assert!(faults.is_empty() && covered > 0, "{}", faults.join("\n"));
}

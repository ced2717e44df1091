//! What material extensions cost, and that they last through edits and built files. `tests/lua/scene/materials.jsl`
//! has their values.

use jess::gpu::{Gpu, wgpu};
use jess::host::{Frame, Host, Loader, Recipe};
use jess::plan::ResourceKind;
use jess::scene::glam::Mat4;
use jess::scene::{ColorSpace, Image, Material, MaterialFactor, MaterialMap, Mesh, Scene, Texture};
use jess::technique::Capabilities;

use crate::gpu::device::gpu;
use crate::support::Project;

/// Draws the sum of some fields of the surface, from a mesh pass that has `draw`.
fn script(draw: &str, fields: &str) -> String {
    format!(
        r#"local gltf, shader = require("@jess/gltf"), require("@jess/shader")
        return require("@jess/render").technique("t", function(graph)
            graph:mesh("draw", {{ color = graph.output, draw = {draw}, vertex = gltf.vertex, fragment = function(pixel)
                local surface, sum = gltf.surface(pixel), shader.vec3(0)
                for _, name in {fields} do sum += surface[name] or 0 end
                return shader.vec4(sum, 1)
            end }})
        end)"#
    )
}

fn cube(material: Material) -> Scene {
    let mut scene = Scene::default();
    let (cube, material) = (scene.add_mesh(Mesh::cube()), scene.add_material(material));
    scene.add_object(cube, material, Mat4::IDENTITY);
    scene.fit_bounds();
    scene
}

fn solid(color: [u8; 4]) -> Option<Texture> {
    Some(Texture::new(Image::from_rgba8("solid", [1, 1], ColorSpace::Srgb, color.to_vec()).unwrap()))
}

fn center(host: &mut Host) -> [f64; 4] {
    host.render(&Frame::new([5, 5])).unwrap();
    host.read_output().unwrap().get(2, 2).unwrap()
}

#[test]
fn a_scene_binds_only_the_fields_and_arrays_that_it_has() {
    let project = Project::new();
    let recipe = Recipe::new(project.write("t.jsl", script("nil", "{ 'sheenColor', 'clearcoat' }")));
    let named = |material: &Material| {
        let mut loader = Loader::new(Capabilities::default());
        loader.set_scene(&cube(material.clone()));
        let source = loader.load(&recipe).unwrap().plan().passes[0].shader.module.source.clone();
        ["sheenColorFactor", "extensionColorMaps", "clearcoatFactor", "extensionDataMaps"].map(|it| source.contains(it))
    };
    let mut material = Material::default();
    assert_eq!(named(&material), [false; 4]);
    material.set_factor(MaterialFactor::SheenColor, &[1.0]);
    assert_eq!(named(&material), [true, false, false, false]);
    material.set_texture(MaterialMap::SheenColor, solid([0; 4]));
    assert_eq!(named(&material), [true, true, false, false]);
}

#[test]
fn a_row_of_the_materials_grows_only_by_what_is_read() {
    let project = Project::new();
    let fields = |read: &str| {
        let text = format!(
            r#"local scene, shader = require("@jess/scene"), require("@jess/shader")
            return shader.program({{ fragment = function() return shader.vec4(scene.materials:load(0).{read}) end }})"#
        );
        let loaded = Loader::new(Capabilities::default()).load(&Recipe::new(project.write("t.jsl", text))).unwrap();
        let table = loaded.plan().resources.iter().find(|resource| resource.name == "scene.materials").unwrap();
        let ResourceKind::Buffer { element, .. } = &table.kind else { panic!("it is not a buffer") };
        element.fields().len()
    };
    // Nine factors, four fields for each of the five core maps, `doubleSided` and `maskPlace`.
    assert_eq!((fields("roughnessFactor"), fields("ior")), (31, 32));
}

#[test]
fn every_map_has_a_feature_and_all_fit_the_default_limits() {
    let (Some(best), project) = (gpu(), Project::new()) else { return };
    let asks: String = (MaterialMap::ALL.iter().filter(|map| map.extension().is_some()))
        .map(|map| format!("assert(require('@jess/render').sceneUses('{}Texture'))\n", map.name()))
        .collect();
    let all = "(function() local names = {} for name, value in surface do
        if value.type == 'Float' or value.type == 'Vec3f' then table.insert(names, name) end
    end table.sort(names) return names end)()";
    let recipe = Recipe::new(project.write("all.jsl", asks + &script("nil", all)));
    Loader::new(Capabilities::default()).load(&recipe).unwrap();

    let (device, queue) =
        pollster::block_on(best.adapter().request_device(&wgpu::DeviceDescriptor::default())).unwrap();
    let mut material = Material::default();
    MaterialMap::ALL.iter().for_each(|&map| material.set_texture(map, solid([200, map as u8, 255, 255])));
    let recipe = Recipe::new(project.write("t.jsl", script("nil", all)));
    let mut host = Host::load(&Gpu::wrap(best.adapter().clone(), device, queue), recipe).unwrap();
    // With this many materials, their factors come from a table.
    let mut scene = cube(material.clone());
    scene.materials.resize(300, material);
    host.set_scene(scene);
    assert_eq!(center(&mut host), [1.0; 4]);
}

#[test]
fn edits_reach_the_next_frame_of_a_script_and_of_its_built_file() {
    let (Some(gpu), project) = (gpu(), Project::new()) else { return };
    project.write("t.jsl", script("{ transmissive = false }", "{ 'sheenColor' }"));
    project.jess(&["build", "t.jsl", "-o", "t.jess"]).succeeds();
    for file in ["t.jsl", "t.jess"] {
        let mut host = Host::load(&gpu, Recipe::new(project.path(file))).unwrap();
        host.set_scene(cube(Material::default()));
        let mut after = |edit: &dyn Fn(&mut Material)| {
            edit(&mut host.model_mut().scene_mut().materials[0]);
            center(&mut host)[..3].to_vec()
        };
        assert_eq!(after(&|_| {}), [0.0; 3], "{file}");
        assert_eq!(after(&|it| it.set_factor(MaterialFactor::SheenColor, &[1.0])), [1.0; 3], "{file}");
        assert_eq!(after(&|it| it.set_texture(MaterialMap::SheenColor, solid([255, 0, 0, 0]))), [1.0, 0.0, 0.0]);
        // This map comes first in the array, and moves the sheen's to another layer.
        assert_eq!(after(&|it| it.set_texture(MaterialMap::Specular, solid([0, 255, 0, 0]))), [1.0, 0.0, 0.0]);
        assert_eq!(after(&|it| it.set_texture(MaterialMap::SheenColor, solid([0, 0, 255, 0]))), [0.0, 0.0, 1.0]);
        assert_eq!(after(&|it| it.set_factor(MaterialFactor::Transmission, &[0.5])), [0.0; 3], "{file}");
        assert_eq!(after(&|it| it.set_factor(MaterialFactor::Transmission, &[0.0])), [0.0, 0.0, 1.0], "{file}");
    }
}

//! Selecting, picking, the built-in scene, and scenes built by hand.

use jess::scene::glam::{Mat4, Vec3, vec2, vec3};
use jess::scene::{Material, Mesh, Model, OrbitCamera, Ray, Scene};
use serde_json::json;

use super::builder::*;

fn selected(model: &Model) -> Vec<usize> {
    let objects = model.scene().objects.iter().enumerate();
    objects.filter(|(_, object)| object.selected).map(|(index, _)| index).collect()
}

#[test]
fn selecting_takes_descendants_and_namesakes() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"] = json!([
        { "name": "body", "mesh": 0, "children": [1, 2] },
        { "name": "wheel", "mesh": 0 },
        { "name": "wheel", "mesh": 0 },
        { "mesh": 0 },
        { "name": "marker" },
    ]);
    for (name, expected) in [("body", &[0, 1, 2][..]), ("wheel", &[1, 2]), ("2", &[2]), ("3", &[3])] {
        let (mut model, mut reloaded) = (gltf.model(), gltf.model());
        model.select(name).unwrap();
        model.selection().iter().for_each(|name| reloaded.select(name).unwrap());
        assert_eq!([selected(&model), selected(&reloaded)], [expected; 2]);
    }
    let mut model = gltf.model();
    assert_eq!(model.select("weel").unwrap_err().message, "no node is named \"weel\": did you mean \"wheel\"?");
    assert!(model.select("marker").unwrap_err().message.contains("draws nothing"));
    model.select("body").unwrap();
    model.select_object(Some(3));
    assert_eq!((selected(&model), model.node_name(3)), (vec![3], Some("3")));
    model.select_object(None);
    assert!(selected(&model).is_empty());
}

#[test]
fn picking_finds_the_nearest_face_that_shows() {
    let mut scene = Scene::default();
    let (cube, plane) = (scene.add_mesh(Mesh::cube()), scene.add_mesh(Mesh::plane()));
    let material = scene.add_material(Material::default());
    scene.add_object(cube, material, Mat4::from_scale(vec3(-1.0, 2.0, 1.0)));
    scene.add_object(plane, material, Mat4::from_translation(Vec3::Y * -5.0));
    scene.add_object(cube, material, Mat4::ZERO);
    let hit =
        |scene: &Scene, origin, direction| scene.pick(Ray { origin, direction }).map(|hit| (hit.object, hit.distance));
    assert_eq!(hit(&scene, vec3(0.5, 10.0, 0.25), Vec3::NEG_Y), Some((0, 8.0)));
    assert_eq!(hit(&scene, vec3(1.2, 10.0, 0.25), Vec3::NEG_Y), None);
    assert_eq!(hit(&scene, vec3(0.5, -9.0, 0.25), Vec3::Y), Some((0, 7.0)));
    scene.materials[0].double_sided = true;
    assert_eq!(hit(&scene, vec3(0.5, -9.0, 0.25), Vec3::Y), Some((1, 4.0)));
}

#[test]
fn a_ray_through_a_pixel_meets_what_is_drawn_there() {
    let model = Model::builtin();
    let scene = model.scene();
    let view = OrbitCamera::framing(scene.bounds).view(1.5, scene.bounds);
    let mirror = (0..).find(|&object| model.node_name(object).unwrap() == "mirror").unwrap();
    let clip = (view.projection * view.view).project_point3(scene.objects[mirror].transform.w_axis.truncate());
    assert_eq!(scene.pick(view.ray(vec2(0.5 + clip.x / 2.0, 0.5 - clip.y / 2.0))).unwrap().object, mirror);
}

#[test]
fn generated_meshes_are_light_and_face_the_way_of_their_normals() {
    let model = Model::builtin();
    super::fuzz::assert_sound(&model);
    assert!(corners(&model).len() / 3 < 15_000);
    let shapes = [Mesh::cube(), Mesh::plane(), Mesh::sphere(0)];
    for (index, mesh) in model.scene().meshes.iter().map(|mesh| &**mesh).chain(&shapes).enumerate() {
        for triangle in mesh.indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| Vec3::from(mesh.positions[index as usize]));
            assert!((b - a).cross(c - a).dot(mesh.normals[triangle[0] as usize].into()) > -1e-6, "mesh {index}");
        }
    }
}

#[test]
fn a_scene_built_by_hand_has_normals_and_bounds() {
    assert_eq!(Mesh::new(TRIANGLE, [0, 1, 3]).unwrap_err().message, "index 3 is out of range for 3 vertices");
    assert_eq!(Mesh::new(TRIANGLE, [0, 1]).unwrap_err().message, "2 indices do not make whole triangles");
    assert_near(&Mesh::new(TRIANGLE, [0, 1, 2]).unwrap().normals, &[[0.0, 0.0, 1.0]; 3]);

    let mut scene = Scene::default();
    let (ball, material) = (scene.add_mesh(Mesh::sphere(8)), scene.add_material(Material::default()));
    scene.add_object(ball, material, Mat4::from_translation(Vec3::X * 4.0));
    scene.add_object(ball, material, Mat4::from_translation(Vec3::X * 8.0));
    assert!(scene.bounds.center.abs_diff_eq(Vec3::X * 6.0, 1e-5) && (scene.bounds.radius - 3.0).abs() < 1e-5);
    scene.objects.pop();
    scene.fit_bounds();
    assert!(scene.bounds.center.abs_diff_eq(Vec3::X * 4.0, 1e-5) && (scene.bounds.radius - 1.0).abs() < 1e-5);
}

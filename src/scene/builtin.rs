//! The scene that shows when no model is named: a still life on a tiled plinth.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use glam::{Mat4, Quat, Vec2, Vec3, vec2, vec3};

use super::animation::{Animation, Channel, Interpolation, Keys, Property};
use super::rig::{Node, Placement, Rig, Transform};
use super::shapes::{cut_corners, lathe, rounded_cube, tube};
use super::{ColorSpace, Image, Material, Mesh, Model, Scene, Texture};

impl Model {
    /// A still life made in code. Its nodes are `plinth`, `vase`, `pedestal`, `knot`, `mirror`, `ball`, `block`,
    /// `lamp` and `bulb`, and its animation `spin` turns the knot.
    pub fn builtin() -> Self {
        static STILL_LIFE: LazyLock<Model> = LazyLock::new(Model::still_life);
        STILL_LIFE.clone()
    }

    fn still_life() -> Self {
        let mut life = StillLife::default();
        let paint = |[r, g, b]: [f32; 3], roughness| Material::new([r, g, b, 1.0], 0.0, roughness);
        let metal = |color, roughness| Material { metallic: 1.0, ..paint(color, roughness) };
        let tiled = Material { base_color_texture: Some(Texture::new(tiles())), ..paint([1.0; 3], 0.35) };
        let glowing = Material { emissive: [24.0, 11.0, 3.0], ..paint([0.9, 0.8, 0.7], 0.4) };

        life.add("plinth", disc(1.0, 0.09, 64), tiled, at(0.0, -0.09, 0.0, 1.0));
        life.add("vase", vase(), paint([0.006, 0.11, 0.14], 0.12), at(-0.45, 0.0, -0.22, 1.0));
        life.add("pedestal", disc(0.27, 0.26, 32), paint([0.55, 0.5, 0.43], 0.8), at(0.24, 0.0, -0.32, 1.0));
        let knot = life.add("knot", trefoil(), metal([1.0, 0.72, 0.29], 0.24), at(0.24, 0.53, -0.32, 0.105));
        life.add("mirror", Mesh::sphere(40), metal([0.92, 0.93, 0.95], 0.04), at(0.06, 0.2, 0.36, 0.2));
        life.add("ball", Mesh::sphere(28), paint([0.5, 0.03, 0.015], 0.45), at(0.48, 0.115, 0.55, 0.115));
        let askew = Transform { rotation: Quat::from_rotation_y(-0.3), ..at(0.68, 0.135, 0.02, 0.135) };
        life.add("block", rounded_cube(0.16), paint([0.03, 0.06, 0.3], 0.6), askew);
        let lamp = life.add("lamp", disc(0.1, 0.05, 24), metal([0.93, 0.52, 0.36], 0.35), at(-0.48, 0.0, 0.42, 1.0));
        let bulb = life.add("bulb", Mesh::sphere(24), glowing, at(0.0, 0.125, 0.0, 0.09));

        life.rig.nodes[bulb].parent = Some(lamp);
        life.rig.animations.push(spin(knot));
        Self::assemble(life.scene, life.rig, Vec::new())
    }
}

#[derive(Default)]
struct StillLife {
    scene: Scene,
    rig: Rig,
}

impl StillLife {
    fn add(&mut self, name: &str, mesh: Mesh, material: Material, transform: Transform) -> usize {
        let (mesh, material) = (self.scene.add_mesh(mesh), self.scene.add_material(material));
        let node = self.scene.add_object(mesh, material, Mat4::IDENTITY);
        self.rig.nodes.push(Node { name: name.to_owned(), transform, ..Node::default() });
        self.rig.material_names.push(name.to_owned());
        self.rig.order.push(node);
        self.rig.placements.push(Placement { node, instance: Mat4::IDENTITY, deformer: None });
        node
    }
}

fn at(x: f32, y: f32, z: f32, scale: f32) -> Transform {
    Transform { translation: vec3(x, y, z), scale: Vec3::splat(scale), ..Transform::default() }
}

/// A cylinder with bevelled rims, standing on the origin.
fn disc(radius: f32, height: f32, segments: u32) -> Mesh {
    let bevel = 0.014;
    let top = [(0.0, 0.0), (radius - bevel * 1.2, 0.0), (radius - bevel, 0.0), (radius, bevel), (radius, bevel * 1.2)];
    let upper = top.iter().map(|&(radius, drop)| vec2(radius, height - drop));
    let profile: Vec<_> = upper.chain(top.iter().rev().map(|&point| Vec2::from(point))).collect();
    lathe(&profile, segments, |position, _| vec2(position.x, position.z) * 0.5 + 0.5)
}

fn vase() -> Mesh {
    let inside = [(0.0, 0.7), (0.045, 0.72), (0.05, 0.92), (0.11, 1.02)];
    let outside = [(0.135, 1.0), (0.065, 0.9), (0.065, 0.72), (0.27, 0.55), (0.25, 0.26), (0.12, 0.04), (0.16, 0.0)];
    let outline: Vec<_> = inside.into_iter().chain(outside).chain([(0.0, 0.0)]).map(Vec2::from).collect();
    lathe(&cut_corners(&cut_corners(&outline)), 32, |position, turns| vec2(turns, 1.0 - position.y))
}

fn trefoil() -> Mesh {
    let curve = |along: f32| {
        let angle = along * TAU;
        let [once, twice] = [angle, 2.0 * angle].map(Vec2::from_angle);
        vec3(once.y + 2.0 * twice.y, 2.0 * twice.x - once.x, (3.0 * angle).sin())
    };
    tube(curve, 0.52, [120, 12])
}

/// One turn about the vertical in eight seconds.
fn spin(node: usize) -> Animation {
    let times = [0.0, 2.0, 4.0, 6.0, 8.0];
    let values = times.iter().flat_map(|time| Quat::from_rotation_y(time / 8.0 * TAU).to_array()).collect();
    let keys = Keys { interpolation: Interpolation::Linear, times: times.into(), values };
    Animation::new("spin".to_owned(), vec![Channel { node, property: Property::Rotation, keys }], Vec::new())
}

/// Pale and slate tiles, laid diagonally inside a plain border.
fn tiles() -> Image {
    const SIZE: u32 = 512;
    let (pale, slate, grout) = (vec3(196.0, 184.0, 164.0), vec3(138.0, 132.0, 126.0), vec3(58.0, 54.0, 50.0));
    let ramp = |distance: f32| (distance * SIZE as f32 / 2.0 + 0.5).clamp(0.0, 1.0);
    let texel = |index: u32| {
        let point = (vec2((index % SIZE) as f32, (index / SIZE) as f32) + 0.5) / SIZE as f32 * 2.0 - 1.0;
        let cell = vec2(point.x + point.y, point.x - point.y) * 2.8;
        let tile = if (cell.floor().element_sum() as i32) % 2 == 0 { pale } else { slate };
        let to_joint = (cell - cell.round()).abs().min_element() / 4.0;
        let past_border = point.length() - 0.9;
        let (color, to_edge) = if past_border > 0.0 { (pale, past_border) } else { (tile, to_joint.min(-past_border)) };
        grout.lerp(color, ramp(to_edge - 0.003)).extend(255.0).to_array().map(|channel| channel as u8)
    };
    let bytes = (0..SIZE * SIZE).flat_map(texel).collect();
    Image { name: "tiles".to_owned(), size: [SIZE; 2], format: ColorSpace::Srgb.format(), bytes }
}

//! The tables that have a row for each object, material or light. An empty one has one blank row.

use glam::{Mat3, Mat4};

use super::geometry::{self, triangle_count};
use super::maps::Places;
use crate::gpu::scene::objects::Placed;
use crate::gpu::scene::{GpuScene, materials};
use crate::plan::scene::MaterialField;
use crate::render::SceneRows;
use crate::scene::{AlphaMode, Light, LightKind};
use crate::shader::{Constant, Element};

/// The bits of an object's `flags`, as `lua/scene.luau` and built files know them.
const HIDDEN: u32 = 1;
const SELECTED: u32 = 2;
const DOUBLE_SIDED: u32 = 4;
const MASKED: u32 = 8;
const BLENDED: u32 = 16;
const TRANSMISSIVE: u32 = 32;

/// A table's bytes, which are written one field at a time.
struct Writer<'a> {
    element: &'a Element,
    count: usize,
    bytes: Vec<u8>,
}

impl Writer<'_> {
    /// Sets a field in every row, if the element has it.
    fn column<T: Into<Constant>>(&mut self, name: &str, value: impl Fn(usize) -> T) {
        let Some(field) = self.element.fields().iter().find(|field| field.name == name) else { return };
        for (row, bytes) in self.bytes.chunks_mut(self.element.stride() as usize).take(self.count).enumerate() {
            value(row).into().write_to(&mut bytes[field.offset as usize..]);
        }
    }
}

pub(super) fn table(scene: &GpuScene, rows: SceneRows, element: &Element) -> Vec<u8> {
    let count = scene.row_counts().of(rows) as usize;
    let writer = Writer { element, count, bytes: vec![0; count.max(1) * element.stride() as usize] };
    match rows {
        SceneRows::Objects if count == 0 => Writer { count: 1, ..writer }.of_hidden_object(),
        SceneRows::Objects => writer.of_objects(scene),
        SceneRows::Materials => writer.of_materials(scene),
        SceneRows::Lights => writer.of_lights(&scene.tables.lights),
    }
}

impl Writer<'_> {
    fn of_hidden_object(mut self) -> Vec<u8> {
        self.column("flags", |_| HIDDEN);
        self.bytes
    }

    fn of_objects(mut self, scene: &GpuScene) -> Vec<u8> {
        let (placed, transforms) = (&scene.objects.placed, &scene.objects.transforms);
        let mesh = |row: usize| placed[row].mesh as usize;
        let spheres: Vec<_> =
            (0..self.count).map(|row| scene.mesh_bounds(mesh(row)).transformed(transforms[row])).collect();
        let previous = |row: usize| scene.tables.last_transforms.get(row).unwrap_or(&transforms[row]);
        let starts = geometry::starts(scene);
        self.column("model", |row| transforms[row].to_cols_array_2d());
        self.column("previousModel", |row| previous(row).to_cols_array_2d());
        self.column("normalMatrix", |row| normal_matrix(&transforms[row]).to_cols_array_2d());
        self.column("center", |row| spheres[row].center.to_array());
        self.column("radius", |row| spheres[row].radius);
        self.column("material", |row| placed[row].material);
        self.column("mesh", |row| placed[row].mesh);
        self.column("firstTriangle", |row| starts[mesh(row)]);
        self.column("triangleCount", |row| triangle_count(&scene.meshes[mesh(row)]));
        self.column("flags", |row| flags(scene, &placed[row]));
        self.bytes
    }

    fn of_materials(mut self, scene: &GpuScene) -> Vec<u8> {
        let places = Places::of(&scene.materials);
        for (field, name, _) in MaterialField::all() {
            self.column(&name, |row| {
                let material = &scene.materials[row];
                match field {
                    MaterialField::Slot(slot) => materials::value(material, slot),
                    MaterialField::DoubleSided => f32::from(material.double_sided).into(),
                    MaterialField::Place(map) => places.place(material, map).into(),
                    MaterialField::Size(map) => places.size(material, map).into(),
                    MaterialField::MaskPlace => places.mask_place(material).into(),
                }
            });
        }
        self.bytes
    }

    fn of_lights(mut self, lights: &[Light]) -> Vec<u8> {
        // A light that is no spot gets a cone that holds every direction, so one formula serves all kinds.
        let described = |row: usize| match lights[row].kind {
            LightKind::Directional => (1u32, [-1.0, -2.0]),
            LightKind::Point => (2, [-1.0, -2.0]),
            LightKind::Spot { inner, outer } => (3, [inner.cos(), outer.cos()]),
        };
        self.column("kind", |row| described(row).0);
        self.column("innerCos", |row| described(row).1[0]);
        self.column("outerCos", |row| described(row).1[1]);
        self.column("position", |row| lights[row].transform.w_axis.truncate().to_array());
        self.column("direction", |row| lights[row].direction().to_array());
        self.column("color", |row| lights[row].color);
        self.column("intensity", |row| if lights[row].hidden { 0.0 } else { lights[row].intensity });
        self.column("range", |row| lights[row].range.unwrap_or(0.0));
        self.bytes
    }
}

pub(super) fn flags(scene: &GpuScene, object: &Placed) -> u32 {
    let material = &scene.materials[object.material as usize];
    let bits = [
        (object.hidden, HIDDEN),
        (object.selected, SELECTED),
        (material.double_sided, DOUBLE_SIDED),
        (matches!(material.alpha, AlphaMode::Mask(_)), MASKED),
        (material.alpha == AlphaMode::Blend, BLENDED),
        (material.is_transmissive(), TRANSMISSIVE),
    ];
    bits.into_iter().filter(|(is_set, _)| *is_set).map(|(_, bit)| bit).sum()
}

/// The same as `objects.wgsl` gives mesh passes.
fn normal_matrix(transform: &Mat4) -> Mat3 {
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_mat4(*transform);
    let cofactors = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let volume = x.dot(cofactors.x_axis);
    if volume.abs() < 1e-30 { cofactors } else { cofactors * volume.recip() }
}

//! What the shown nodes draw: shared meshes, instances and skins.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Mat4;
use gltf::json::mesh::Semantic;
use gltf::json::{self, Accessor, Index, Root};

use super::accessor::Elements;
use super::file::File;
use super::geometry::{Shape, attribute};
use super::materials::{self, Images};
use super::nodes::affine;
use super::{Result, Within, extension, get};
use crate::scene::deform::Deformable;
use crate::scene::rig::{Deformer, Joint, Placement, Rig, Transform, unit_quaternion};
use crate::scene::{Material, Object, Scene};

/// Nodes, primitives and instances multiply, so a small file can ask for any number of objects.
const MAX_OBJECTS: usize = 1 << 22;

/// One primitive of a mesh.
struct Part {
    /// A position in [`Drawing::shapes`].
    shape: usize,
    material: Option<Index<json::Material>>,
}

/// The work that the shown nodes need. Primitives made of the same accessors are one shape, so they draw together.
pub(super) struct Drawing<'a> {
    pub shapes: Vec<Shape<'a>>,
    parts: BTreeMap<Index<json::Mesh>, Vec<Part>>,
    nodes: Vec<(usize, Index<json::Mesh>)>,
}

impl<'a> Drawing<'a> {
    pub fn plan(root: &'a Root, shown: &[usize]) -> Result<Self> {
        let nodes: Vec<_> = shown.iter().filter_map(|&node| Some((node, root.nodes[node].mesh?))).collect();
        let mut parts: BTreeMap<_, _> = nodes.iter().map(|&(_, mesh)| (mesh, Vec::new())).collect();
        let (mut shapes, mut known) = (Vec::new(), BTreeMap::new());
        for (&mesh, parts) in &mut parts {
            let primitives = get(&root.meshes, mesh, "mesh")?.primitives.iter().enumerate();
            for (index, primitive) in primitives.filter(|(_, each)| attribute(each, Semantic::Positions).is_some()) {
                let mapped = primitive.material.map(|material| materials::mapped_uv_set(root, material));
                let mapped_uv_set = mapped.transpose().within("mesh", mesh)?.flatten();
                let place = (mesh.value(), index);
                let morphing = primitive.targets.as_ref().map(|_| place);
                let mode = super::known(&primitive.mode, "mode").map(|mode| mode as u8).ok();
                let key = (&primitive.attributes, primitive.indices, mode, mapped_uv_set, morphing);
                let shape = *known.entry(key).or_insert_with(|| {
                    shapes.push(Shape { primitive, mapped_uv_set, place });
                    shapes.len() - 1
                });
                parts.push(Part { shape, material: primitive.material });
            }
        }
        Ok(Self { shapes, parts, nodes })
    }

    pub fn materials(&self) -> BTreeSet<Index<json::Material>> {
        self.parts.values().flatten().filter_map(|part| part.material).collect()
    }

    /// Makes the scene, and ties each of its objects to the rig. Posing then gives them their transforms.
    pub fn build(&self, file: &File, shapes: &[Arc<Deformable>], images: &Images, rig: &mut Rig) -> Result<Scene> {
        let scene = Scene { meshes: shapes.iter().map(|shape| shape.mesh.clone()).collect(), ..Scene::default() };
        let (materials, skins) = Default::default();
        let mut builder = Builder { file, shapes, images, scene, placements: &mut rig.placements, materials, skins };
        for (node, mesh) in &self.nodes {
            builder.add_node(*node, &self.parts[mesh]).within("node", node)?;
        }
        Ok(builder.scene)
    }
}

struct Builder<'a> {
    file: &'a File<'a>,
    shapes: &'a [Arc<Deformable>],
    images: &'a Images,
    scene: Scene,
    placements: &'a mut Vec<Placement>,
    materials: BTreeMap<(Option<Index<json::Material>>, bool), usize>,
    skins: BTreeMap<Index<json::Skin>, Arc<[Joint]>>,
}

impl Builder<'_> {
    fn add_node(&mut self, node: usize, parts: &[Part]) -> Result<()> {
        let source = &self.file.root.nodes[node];
        let instances = instances(self.file, source)?;
        let count = instances.len().saturating_mul(parts.len());
        if count > MAX_OBJECTS - self.scene.objects.len() {
            return Err(format!("the scene has more objects than the limit of {MAX_OBJECTS}"));
        }
        self.file.reserve(count, size_of::<Object>() + size_of::<Placement>())?;
        let skin = source.skin.map(|skin| self.skin(skin)).transpose()?;
        let shapes = self.shapes;
        for part in parts.iter().filter(|part| !shapes[part.shape].mesh.indices.is_empty()) {
            let shape = &shapes[part.shape];
            let material = self.material(part.material, shape.mesh.normals.is_empty())?;
            let mut deformer = self.deformer(shape, skin.clone())?;
            // Other nodes may draw the same shape at rest, or in another pose.
            let mesh = if deformer.is_some() { self.scene.add_mesh(shape.mesh.clone()) } else { part.shape };
            for &instance in &instances {
                self.scene.objects.push(Object::new(mesh, material, Mat4::IDENTITY));
                self.placements.push(Placement { node, instance, deformer: deformer.take() });
            }
        }
        Ok(())
    }

    /// Points and lines that have no normals cannot be lit, so they get an unlit copy of their material.
    fn material(&mut self, index: Option<Index<json::Material>>, unlit: bool) -> Result<usize> {
        Ok(match self.materials.entry((index, unlit)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                let read = |index| materials::material(self.file.root, index, self.images);
                let material: Material = index.map(read).transpose()?.unwrap_or_default();
                *new.insert(self.scene.add_material(Material { unlit: unlit || material.unlit, ..material }))
            }
        })
    }

    fn deformer(&self, shape: &Arc<Deformable>, skin: Option<Arc<[Joint]>>) -> Result<Option<Deformer>> {
        let skin = skin.filter(|_| !shape.influences.is_empty());
        if skin.is_none() && shape.targets.is_empty() {
            return Ok(None);
        }
        self.file.reserve(shape.mesh.positions.len(), size_of::<[f32; 10]>())?;
        if let Some(count) = skin.as_ref().map(|joints| joints.len()) {
            let sets = shape.influences.iter();
            let mut used = sets.flat_map(|set| set.joints.as_flattened().iter().zip(set.weights.as_flattened()));
            if let Some((joint, _)) = used.find(|&(&joint, &weight)| weight != 0.0 && joint as usize >= count) {
                return Err(format!("its mesh uses joint {joint}, but its skin has {count}"));
            }
        }
        Ok(Some(Deformer { rest: shape.clone(), skin }))
    }

    fn skin(&mut self, index: Index<json::Skin>) -> Result<Arc<[Joint]>> {
        Ok(match self.skins.entry(index) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                new.insert(joints(self.file, get(&self.file.root.skins, index, "skin")?).within("skin", index)?).clone()
            }
        })
    }
}

fn joints(file: &File, skin: &json::Skin) -> Result<Arc<[Joint]>> {
    let matrices = match skin.inverse_bind_matrices {
        Some(index) => Elements::read(file, index, 16..=16)?.vectors(0.0).into_iter().map(affine).collect(),
        None => vec![Mat4::IDENTITY; skin.joints.len()],
    };
    if matrices.len() < skin.joints.len() {
        return Err(format!("it has {} joints but {} inverse bind matrices", skin.joints.len(), matrices.len()));
    }
    let joint = |(&node, inverse_bind): (&Index<json::Node>, _)| {
        get(&file.root.nodes, node, "node").map(|_| Joint { node: node.value(), inverse_bind })
    };
    skin.joints.iter().zip(matrices).map(joint).collect()
}

/// The transforms that `EXT_mesh_gpu_instancing` gives a node, or else just the identity.
fn instances(file: &File, node: &json::Node) -> Result<Vec<Mat4>> {
    const NAME: &str = "EXT_mesh_gpu_instancing";
    #[derive(serde::Deserialize)]
    struct Instancing {
        attributes: BTreeMap<String, Index<Accessor>>,
    }
    let instancing: Option<Instancing> =
        extension(NAME, node.extensions.as_ref().and_then(|all| all.others.get(NAME)))?;
    let attributes = instancing.map(|instancing| instancing.attributes).unwrap_or_default();
    let Some(&first) = attributes.values().next() else { return Ok(vec![Mat4::IDENTITY]) };
    let count = Elements::read(file, first, 1..=16)?.len();
    file.reserve(count, size_of::<Transform>() + size_of::<Mat4>())?;
    let mut transforms = vec![Transform::default(); count];
    let mut apply = |name: &str, width, set: fn(&mut Transform, [f32; 4])| {
        let Some(&index) = attributes.get(name) else { return Ok(()) };
        let values = Elements::read(file, index, width..=width).and_then(|values| values.expect_len(count));
        let values = values.within("instance attribute", name)?.vectors(0.0);
        transforms.iter_mut().zip(values).for_each(|(transform, value)| set(transform, value));
        Ok::<_, String>(())
    };
    apply("TRANSLATION", 3, |transform, [x, y, z, _]| transform.translation = [x, y, z].into())?;
    apply("ROTATION", 4, |transform, rotation| transform.rotation = unit_quaternion(rotation))?;
    apply("SCALE", 3, |transform, [x, y, z, _]| transform.scale = [x, y, z].into())?;
    Ok(transforms.into_iter().map(Transform::matrix).collect())
}

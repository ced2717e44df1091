//! Makes the scene's objects from the shown nodes, with their instances, skins and morphs.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Mat4;
use gltf::json::{self, Index};

use super::accessor::Elements;
use super::faults::{Result, Within, invalid};
use super::file::File;
use super::instances;
use super::nodes::{affine, name_or_index};
use super::shapes::{Drawing, Finish, Part};
use super::textures::Images;
use crate::scene::animation::Property;
use crate::scene::deform::{Deformable, Deformer, Joint};
use crate::scene::rig::{Look, Placement, Rig, Varied};
use crate::scene::{Material, Object, Scene};
use crate::source::{Code, Diagnostic};

/// Nodes, primitives and instances multiply, so a small file can ask for any number of objects.
const MAX_OBJECTS: usize = 1 << 22;
/// The same goes for nodes, primitives and variants.
const MAX_LOOKS: usize = 1 << 22;

/// Makes the scene, and ties each of its objects to the rig. Posing then gives the objects their transforms.
pub(super) fn build(
    file: &File,
    drawing: &Drawing,
    shapes: &[Arc<Deformable>],
    images: &Images,
    rig: &mut Rig,
) -> Result<Scene> {
    let channels = rig.animations.iter().flat_map(|animation| &animation.channels);
    let morphing_nodes = channels
        .filter(|channel| matches!(channel.property, Property::Weights | Property::Weight(_)))
        .map(|channel| channel.node)
        .collect();
    let mut builder = Builder {
        file,
        drawing,
        shapes,
        images,
        rig,
        scene: Scene { meshes: shapes.iter().map(|shape| shape.mesh.clone()).collect(), ..Scene::default() },
        morphing_nodes,
        materials: BTreeMap::new(),
        skins: BTreeMap::new(),
        still_morphs: BTreeMap::new(),
        looks: 0,
    };
    for (node, mesh) in &drawing.nodes {
        builder.add_node(*node, &drawing.parts[mesh])?;
    }
    let Builder { scene, materials, rig, .. } = builder;
    if rig.animations.iter().any(|animation| !animation.adjustments.is_empty()) {
        for (source, position) in materials.into_iter().filter_map(|((source, _), position)| Some((source?, position)))
        {
            rig.copies.materials.entry(source.value()).or_default().push((position, scene.materials[position].clone()));
        }
    }
    Ok(scene)
}

struct Builder<'a> {
    file: &'a File<'a>,
    drawing: &'a Drawing<'a>,
    shapes: &'a [Arc<Deformable>],
    images: &'a Images,
    rig: &'a mut Rig,
    scene: Scene,
    /// The nodes whose morph weights some animation changes.
    morphing_nodes: BTreeSet<usize>,
    /// The position in the scene of each of the file's materials, and of its unlit copy.
    materials: BTreeMap<(Option<Index<json::Material>>, bool), usize>,
    /// The joints of each skin, or `None` for a damaged one.
    skins: BTreeMap<Index<json::Skin>, Option<Arc<[Joint]>>>,
    /// The deformers that nothing moves, by their shape and the bits of their weights. Nodes share them.
    still_morphs: BTreeMap<(usize, Vec<u32>), usize>,
    /// How many looks the variants have given the objects so far.
    looks: usize,
}

impl Builder<'_> {
    fn add_node(&mut self, node: usize, parts: &[Part]) -> Result<()> {
        let file = self.file;
        let source = &file.document.nodes[node];
        let instances = instances::read(file, source).within("node", node);
        let instances = file.warnings.tolerate(instances, "drawn once, without its instances")?.flatten();
        let instances = instances.unwrap_or_else(|| vec![Mat4::IDENTITY]);
        let count = instances.len().saturating_mul(parts.len());
        if count > MAX_OBJECTS - self.scene.objects.len() {
            let message = format!("node {node}: the scene has more objects than the limit of {MAX_OBJECTS}");
            return Err(Diagnostic::error(Code::SizeLimit, message));
        }
        file.reserve(count, size_of::<Object>() + size_of::<Placement>()).within("node", node)?;

        let skin = source.skin.map(|skin| self.skin(skin)).transpose()?.flatten();
        let shapes = self.shapes;
        for part in parts.iter().filter(|part| !shapes[part.own.shape].mesh.indices.is_empty()) {
            self.add_part(node, part, &instances, skin.as_ref()).within("node", node)?;
        }
        Ok(())
    }

    fn add_part(&mut self, node: usize, part: &Part, instances: &[Mat4], skin: Option<&Arc<[Joint]>>) -> Result<()> {
        self.looks += part.variants.len();
        if self.looks > MAX_LOOKS {
            let message = format!("the variants replace more materials than the limit of {MAX_LOOKS}");
            return Err(Diagnostic::error(Code::SizeLimit, message));
        }
        // Variants nearly always share one shape, and so one deformer.
        let mut deformers = BTreeMap::new();
        let mut look = |Finish { shape, material }| -> Result<Look> {
            let material = self.material(material, self.shapes[shape].mesh.normals.is_empty());
            let deformer = match deformers.entry(shape) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => *new.insert(self.deformer(node, shape, skin.cloned())?),
            };
            Ok(Look { mesh: deformer.map_or(shape, |deformer| self.rig.deformers[deformer].mesh), material })
        };
        let own = look(part.own)?;
        let looks = part.variants.iter().map(|(&variant, &finish)| Ok((variant, look(finish)?)));
        let looks = looks.collect::<Result<BTreeMap<_, _>>>()?;

        let first = self.scene.objects.len();
        for &instance in instances {
            self.scene.objects.push(Object::new(own.mesh, own.material, Mat4::IDENTITY));
            self.rig.placements.push(Placement { node, instance, deformer: deformers[&part.own.shape] });
        }
        if !looks.is_empty() {
            self.rig.varied.push(Varied { objects: first..self.scene.objects.len(), own, looks });
        }
        Ok(())
    }

    /// Points and lines that have no normals cannot be lit, so they get an unlit copy of their material.
    fn material(&mut self, index: Option<Index<json::Material>>, unlit: bool) -> usize {
        *self.materials.entry((index, unlit)).or_insert_with(|| {
            let material = index.map(|index| self.drawing.materials.finish(index, self.images)).unwrap_or_default();
            let name = |index: Index<_>| {
                name_or_index(
                    self.file.document.materials.get(index).ok().and_then(|it| it.name.as_ref()),
                    index.value(),
                )
            };
            self.rig.material_names.push(index.map(name).unwrap_or_default());
            self.scene.add_material(Material { unlit: unlit || material.unlit, ..material })
        })
    }

    /// The position in the rig of what skins or morphs a shape on a node, if anything does.
    fn deformer(&mut self, node: usize, shape: usize, skin: Option<Arc<[Joint]>>) -> Result<Option<usize>> {
        let rest = &self.shapes[shape];
        let skin = skin.filter(|_| !rest.influences.is_empty());
        if skin.is_none() && rest.targets.is_empty() {
            return Ok(None);
        }
        let position = self.rig.deformers.len();
        if skin.is_none() && !self.morphing_nodes.contains(&node) {
            let weights = self.rig.nodes[node].weights.iter().map(|weight| weight.to_bits()).collect();
            let shared = *self.still_morphs.entry((shape, weights)).or_insert(position);
            if shared != position {
                return Ok(Some(shared));
            }
        }
        // A deformed mesh has at least its own positions, normals and tangents.
        self.file.reserve(rest.mesh.positions.len(), size_of::<[f32; 10]>())?;
        if let Some(joints) = &skin
            && let Some(joint) = rest.joints_in_use().find(|&joint| joint as usize >= joints.len())
        {
            let fault = invalid(format!("node {node}: its mesh uses joint {joint}, but its skin has {}", joints.len()));
            self.file.warnings.add(fault, "such joints move nothing");
        }
        // Other nodes may draw the same shape at rest, or in another pose, so the deformer gets a mesh of its own.
        let mesh = self.scene.add_mesh(rest.mesh.clone());
        self.rig.deformers.push(Deformer { node, mesh, rest: rest.clone(), skin });
        Ok(Some(position))
    }

    fn skin(&mut self, index: Index<json::Skin>) -> Result<Option<Arc<[Joint]>>> {
        if !self.skins.contains_key(&index) {
            let skin = self.file.document.skins.get(index);
            let joints = skin.and_then(|skin| joints(self.file, skin).within("skin", index));
            self.skins.insert(index, self.file.warnings.tolerate(joints, "drawn without the skin")?);
        }
        Ok(self.skins[&index].clone())
    }
}

fn joints(file: &File, skin: &json::Skin) -> Result<Arc<[Joint]>> {
    let count = skin.joints.len();
    let matrices = match skin.inverse_bind_matrices.map(|index| Elements::open(file, index, 16..=16)).transpose()? {
        Some(matrices) if matrices.len() < count => {
            return Err(invalid(format!("it has {count} joints but {} inverse bind matrices", matrices.len())));
        }
        Some(matrices) => matrices.vectors(0..count as u32, 0.0)?.into_iter().map(affine).collect(),
        None => vec![Mat4::IDENTITY; count],
    };
    let joint = |(&node, inverse_bind)| Ok(Joint { node: file.document.node_position(node)?, inverse_bind });
    skin.joints.iter().zip(matrices).map(joint).collect()
}

//! From a glTF primitive to an indexed mesh that has the attributes its material needs.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use gltf::json::mesh::{self, Mode, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index};

use super::accessor::Elements;
use super::file::File;
use super::{Result, Within, known};
use crate::scene::build::{check_indices, corner_tangents, vertex_normals};
use crate::scene::deform::{Deformable, Influences, MorphTarget};
use crate::scene::{Mesh, Primitive, Sphere};

/// A primitive to read.
pub(super) struct Shape<'a> {
    pub primitive: &'a mesh::Primitive,
    /// The UV set of its normal map, if it has one.
    pub mapped_uv_set: Option<usize>,
    /// Its mesh, and its position there, for messages.
    pub place: (usize, usize),
}

impl Shape<'_> {
    pub fn read(&self, file: &File) -> Result<Arc<Deformable>> {
        let (mesh, primitive) = self.place;
        self.complete(file).map(Arc::new).within("primitive", primitive).within("mesh", mesh)
    }

    fn complete(&self, file: &File) -> Result<Deformable> {
        let mut geometry = Geometry::read(file, self.primitive)?;
        let triangles = geometry.mesh.primitive == Primitive::Triangles && !geometry.mesh.indices.is_empty();
        let flat = triangles && geometry.mesh.normals.is_empty();
        if flat {
            geometry.flatten(file)?;
        }
        if let Some(set) = self.mapped_uv_set.filter(|_| triangles && geometry.mesh.tangents.is_empty()) {
            geometry.add_tangents(file, set)?;
        }
        let Geometry { mut mesh, targets, influences } = geometry;
        mesh.bounds = Sphere::around(&mesh.positions);
        Ok(Deformable { mesh: Arc::new(mesh), targets, influences, flat })
    }
}

pub(super) fn attribute(primitive: &mesh::Primitive, semantic: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

struct Geometry {
    mesh: Mesh,
    targets: Vec<MorphTarget>,
    influences: Vec<Influences>,
}

impl Geometry {
    fn read(file: &File, primitive: &mesh::Primitive) -> Result<Self> {
        let positions = attribute(primitive, Semantic::Positions).ok_or("it has no POSITION")?;
        let positions = Elements::read(file, positions, 3..=3).and_then(Elements::expect_finite);
        let positions = positions.within("attribute", "POSITION")?.vectors(0.0);
        let vertices = Vertices { file, primitive, count: positions.len() };
        let listed = match primitive.indices {
            Some(index) => Elements::read(file, index, 1..=1)?.integers()?,
            None => (0..positions.len() as u32).collect(),
        };
        check_indices(&listed, positions.len())?;
        let (kind, indices) = assemble(known(&primitive.mode, "mode")?, listed);
        let uvs = |set| vertices.attribute(Semantic::TexCoords(set), 2..=2, 0.0);
        let mesh = Mesh {
            primitive: kind,
            indices: indices.into(),
            positions: positions.into(),
            normals: vertices.attribute(Semantic::Normals, 3..=3, 0.0)?.into(),
            tangents: vertices.attribute(Semantic::Tangents, 3..=4, 1.0)?.into(),
            uvs: [uvs(0)?.into(), uvs(1)?.into()],
            colors: vertices.attribute(Semantic::Colors(0), 3..=4, 1.0)?.into(),
            extra: vertices.extra().collect::<Result<_>>()?,
            bounds: Sphere::default(),
        };
        Ok(Self { mesh, targets: vertices.targets()?, influences: vertices.influences()? })
    }

    /// Gives each triangle its own corners, and their normal. glTF says to ignore supplied tangents then.
    fn flatten(&mut self, file: &File) -> Result<()> {
        let corners = self.mesh.indices.clone();
        self.mesh.tangents = Arc::default();
        self.reindex(file, &corners, (0..corners.len() as u32).collect())?;
        self.mesh.normals = vertex_normals(&self.mesh.positions, &self.mesh.indices).into();
        Ok(())
    }

    /// Adds tangents, splitting the vertices whose corners disagree on them.
    fn add_tangents(&mut self, file: &File, uv_set: usize) -> Result<()> {
        let Mesh { indices, positions, normals, uvs, .. } = &self.mesh;
        if uvs[uv_set].is_empty() {
            return Ok(());
        }
        let (mut sources, mut tangents, mut made) = (Vec::new(), Vec::new(), HashMap::new());
        let corners = indices.iter().zip(corner_tangents(indices, positions, normals, &uvs[uv_set]));
        let indices = corners.map(|(&source, tangent)| {
            *made.entry((source, tangent.map(f32::to_bits))).or_insert_with(|| {
                sources.push(source);
                tangents.push(tangent);
                sources.len() as u32 - 1
            })
        });
        let indices = indices.collect();
        self.reindex(file, &sources, indices)?;
        self.mesh.tangents = tangents.into();
        Ok(())
    }

    /// Replaces the vertices by copies of those that `sources` lists.
    fn reindex(&mut self, file: &File, sources: &[u32], indices: Arc<[u32]>) -> Result<()> {
        fn copy<T: Copy, List: AsRef<[T]> + FromIterator<T>>(list: &mut List, sources: &[u32]) {
            *list = sources.iter().filter_map(|&source| list.as_ref().get(source as usize).copied()).collect();
        }
        let Self { mesh, targets, influences } = self;
        file.reserve(sources.len(), 72 + 16 * mesh.extra.len() + 36 * targets.len() + 32 * influences.len())?;
        mesh.indices = indices;
        copy(&mut mesh.positions, sources);
        copy(&mut mesh.normals, sources);
        copy(&mut mesh.colors, sources);
        mesh.uvs.iter_mut().for_each(|uvs| copy(uvs, sources));
        mesh.extra.values_mut().for_each(|values| copy(values, sources));
        for MorphTarget { positions, normals, tangents } in targets {
            [positions, normals, tangents].into_iter().for_each(|offsets| copy(offsets, sources));
        }
        for Influences { joints, weights } in influences {
            copy(joints, sources);
            copy(weights, sources);
        }
        Ok(())
    }
}

/// Reads accessors that have an element for each of a primitive's vertices.
struct Vertices<'a> {
    file: &'a File<'a>,
    primitive: &'a mesh::Primitive,
    count: usize,
}

impl Vertices<'_> {
    fn read<const N: usize>(
        &self,
        index: Option<Index<Accessor>>,
        widths: RangeInclusive<usize>,
        padding: f32,
    ) -> Result<Vec<[f32; N]>> {
        let Some(index) = index else { return Ok(Vec::new()) };
        Ok(Elements::read(self.file, index, widths)?.expect_len(self.count)?.vectors(padding))
    }

    fn attribute<const N: usize>(
        &self,
        name: Semantic,
        widths: RangeInclusive<usize>,
        padding: f32,
    ) -> Result<Vec<[f32; N]>> {
        self.read(attribute(self.primitive, name.clone()), widths, padding).within("attribute", name.to_string())
    }

    fn extra(&self) -> impl Iterator<Item = Result<(String, Arc<[[f32; 4]]>)>> {
        self.primitive.attributes.keys().filter_map(|name| match name {
            Checked::Valid(name @ (Semantic::Extras(_) | Semantic::Colors(1..) | Semantic::TexCoords(2..))) => {
                Some(self.attribute(name.clone(), 1..=4, 0.0).map(|values| (name.to_string(), values.into())))
            }
            _ => None,
        })
    }

    fn targets(&self) -> Result<Vec<MorphTarget>> {
        let offsets = |index| self.read(index, 3..=3, 0.0);
        let read = |target: &mesh::MorphTarget| {
            let (positions, normals) = (offsets(target.positions)?, offsets(target.normals)?);
            Ok(MorphTarget { positions, normals, tangents: offsets(target.tangents)? })
        };
        let targets = self.primitive.targets.iter().flatten().enumerate();
        targets.map(|(index, target)| read(target).within("morph target", index)).collect()
    }

    fn influences(&self) -> Result<Vec<Influences>> {
        let read = |(set, joints)| {
            let weights = self.attribute(Semantic::Weights(set), 4..=4, 0.0)?;
            if weights.len() != self.count {
                return Err(format!("it has JOINTS_{set} but no WEIGHTS_{set}"));
            }
            let joints = Elements::read(self.file, joints, 4..=4)?.expect_len(self.count)?.integers()?;
            Ok(Influences { joints: joints.as_chunks().0.to_vec(), weights })
        };
        (0..).map_while(|set| Some((set, attribute(self.primitive, Semantic::Joints(set))?))).map(read).collect()
    }
}

/// Turns strips, loops and fans into plain lists, and drops an unfinished last primitive.
fn assemble(mode: Mode, mut listed: Vec<u32>) -> (Primitive, Vec<u32>) {
    if mode == Mode::LineLoop && listed.len() > 1 {
        listed.push(listed[0]);
    }
    let whole = |corners: usize| listed[..listed.len() - listed.len() % corners].to_vec();
    let threes = listed.windows(3);
    match mode {
        Mode::Points => (Primitive::Points, listed),
        Mode::Lines => (Primitive::Lines, whole(2)),
        Mode::LineStrip | Mode::LineLoop => (Primitive::Lines, listed.windows(2).flatten().copied().collect()),
        Mode::Triangles => (Primitive::Triangles, whole(3)),
        Mode::TriangleStrip => (
            Primitive::Triangles,
            threes.enumerate().flat_map(|(n, three)| [three[0], three[1 + n % 2], three[2 - n % 2]]).collect(),
        ),
        Mode::TriangleFan => (Primitive::Triangles, threes.flat_map(|three| [three[1], three[2], listed[0]]).collect()),
    }
}

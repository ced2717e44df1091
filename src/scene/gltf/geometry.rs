//! From a glTF primitive to an indexed mesh that has the attributes its material needs.
//!
//! A mesh holds only the vertices that its indices use. Its size then follows that of its own indices, however large
//! the accessors that it shares with other primitives.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Mat2, Vec2};
use gltf::json::mesh::Mode;
use gltf::json::{Accessor, Index};

use super::accessor::Elements;
use super::document;
use super::draco::{Compression, Decoded};
use super::faults::{Result, Within, inside, known};
use super::file::File;
use super::vertices::{Vertices, open_attribute};
use crate::scene::build::{check_indices, corner_tangents, vertex_normals};
use crate::scene::deform::Deformable;
use crate::scene::{Mesh, Primitive, Sphere};

/// A primitive to read.
pub(super) struct Shape<'a> {
    pub primitive: &'a document::Primitive,
    pub positions: Index<Accessor>,
    pub normal_mapping: Option<NormalMapping>,
    /// Where the primitive is in the file, for messages.
    pub place: String,
}

/// The coordinates at which a normal map is sampled. Generated tangents follow them.
#[derive(Clone, Copy)]
pub(super) struct NormalMapping {
    pub uv_set: usize,
    /// How the texture's transform turns or mirrors the coordinates.
    pub turn: Mat2,
}

impl Shape<'_> {
    pub fn read(&self, file: &File) -> Result<Arc<Deformable>> {
        let located = |fault| inside(&self.place, fault);
        let draco = self.draco(file)?;
        let (mut mesh, mut vertices) = self.outline(file, draco.as_ref()).map_err(located)?;
        let is_surface = mesh.primitive == Primitive::Triangles && !mesh.indices.is_empty();

        mesh.normals = vertices.attribute("NORMAL", 3..=3, 0.0)?.into();
        let is_flat = is_surface && mesh.normals.is_empty();
        if is_flat {
            // Each triangle gets corners of its own. glTF says to ignore the file's tangents then.
            let (corners, count) = (mesh.indices.clone(), mesh.indices.len() as u32);
            reindex(file, &mut mesh, &mut vertices, &corners, (0..count).collect()).map_err(located)?;
            mesh.normals = vertex_normals(&mesh.positions, &mesh.indices).into();
        } else {
            mesh.tangents = vertices.attribute("TANGENT", 3..=4, 1.0)?.into();
        }
        mesh.uvs = [
            vertices.attribute("TEXCOORD_0", 2..=2, 0.0)?.into(),
            vertices.attribute("TEXCOORD_1", 2..=2, 0.0)?.into(),
        ];
        if let Some(mapping) = self.normal_mapping.filter(|_| is_surface && mesh.tangents.is_empty()) {
            add_tangents(file, &mut mesh, &mut vertices, mapping).map_err(located)?;
        }

        // No more vertices will be split, so the rest can be read in its final order.
        mesh.colors = vertices.attribute("COLOR_0", 3..=4, 1.0)?.into();
        mesh.extra = vertices.extra()?;
        mesh.bounds = Sphere::around(&mesh.positions);
        let (targets, influences) = (vertices.targets(is_flat)?, vertices.influences()?);
        Ok(Arc::new(Deformable::new(mesh, targets, influences, is_flat)))
    }

    /// Decodes the primitive's Draco stream, if it has one. A damaged one gives way to a plain copy of its data.
    fn draco(&self, file: &File) -> Result<Option<Decoded>> {
        let decode = |compression: Compression| compression.decode(file, self.primitive, self.positions);
        let decoded = Compression::of(self.primitive).and_then(|it| it.map(decode).transpose());
        let decoded = decoded.map_err(|fault| inside(&self.place, fault));
        if file.document.accessors.get(self.positions).is_ok_and(|positions| positions.buffer_view.is_some()) {
            return Ok(file.warnings.tolerate(decoded, "its uncompressed data is used")?.flatten());
        }
        decoded
    }

    /// The indices and the positions, which are all that a mesh cannot do without.
    fn outline<'a>(&'a self, file: &'a File, draco: Option<&'a Decoded>) -> Result<(Mesh, Vertices<'a>)> {
        let positions =
            open_attribute(file, draco, "POSITION", self.positions, 3..=3).within("attribute", "POSITION")?;
        let count = positions.len();
        let listed = match (draco, self.primitive.indices) {
            (Some(draco), _) => file.reserve(draco.indices.len(), size_of::<u32>()).map(|()| draco.indices.clone())?,
            (None, Some(index)) => {
                let indices = Elements::open(file, index, 1..=1)?;
                indices.integers::<1>(indices.all())?.into_flattened()
            }
            (None, None) => file.reserve(count, size_of::<u32>()).map(|()| positions.all().collect())?,
        };
        check_indices(&listed, count)?;
        let mode = draco.map_or_else(|| known(&self.primitive.mode, "mode"), |draco| Ok(draco.mode))?;
        let (primitive, mut indices) = assemble(mode, listed);
        let sources = keep_used_vertices(&mut indices);

        let used = || sources.iter().copied();
        let positions = positions.expect_finite(used()).and_then(|positions| positions.vectors(used(), 0.0));
        let positions = positions.within("attribute", "POSITION")?.into();
        let mesh = Mesh { primitive, indices: indices.into(), positions, ..Mesh::default() };
        Ok((mesh, Vertices { file, primitive: self.primitive, draco, place: &self.place, count, sources }))
    }
}

/// Renumbers the indices so that they skip no vertex, and returns the old number of each vertex that is left.
fn keep_used_vertices(indices: &mut [u32]) -> Vec<u32> {
    let Some(&last) = indices.iter().max() else { return Vec::new() };
    // One bit for each vertex says whether it is used.
    let mut words = vec![0_u64; last as usize / 64 + 1];
    for &index in &*indices {
        words[index as usize / 64] |= 1 << (index % 64);
    }
    let (mut used, mut used_before_word) = (Vec::new(), Vec::with_capacity(words.len()));
    for (position, &word) in words.iter().enumerate() {
        used_before_word.push(used.len() as u32);
        if word != 0 {
            used.extend((0..64).filter(|bit| (word >> bit) & 1 == 1).map(|bit| position as u32 * 64 + bit));
        }
    }
    if used.len() <= last as usize {
        for index in indices {
            let (word, lower_bits) = (*index as usize / 64, (1 << (*index % 64)) - 1);
            *index = used_before_word[word] + (words[word] & lower_bits).count_ones();
        }
    }
    used
}

/// Adds MikkTSpace's tangents, splitting the vertices whose corners disagree on them.
fn add_tangents(file: &File, mesh: &mut Mesh, vertices: &mut Vertices, mapping: NormalMapping) -> Result<()> {
    let uvs: Vec<_> = mesh.uvs[mapping.uv_set].iter().map(|&uv| (mapping.turn * Vec2::from(uv)).to_array()).collect();
    if uvs.is_empty() {
        return Ok(());
    }
    let corners = mesh.indices.iter().zip(corner_tangents(&mesh.indices, &mesh.positions, &mesh.normals, &uvs));
    let (mut originals, mut tangents, mut made) = (Vec::new(), Vec::new(), HashMap::new());
    let indices = corners.map(|(&original, tangent)| {
        *made.entry((original, tangent.map(f32::to_bits))).or_insert_with(|| {
            originals.push(original);
            tangents.push(tangent);
            originals.len() as u32 - 1
        })
    });
    let indices = indices.collect();
    reindex(file, mesh, vertices, &originals, indices)?;
    mesh.tangents = tangents.into();
    Ok(())
}

/// Replaces the vertices that have been read so far by copies of those that `originals` lists.
fn reindex(
    file: &File,
    mesh: &mut Mesh,
    vertices: &mut Vertices,
    originals: &[u32],
    indices: Arc<[u32]>,
) -> Result<()> {
    fn copies<T: Copy, List: FromIterator<T>>(values: &[T], originals: &[u32]) -> List {
        originals.iter().filter_map(|&original| values.get(original as usize).copied()).collect()
    }
    // A vertex has at most a position, a normal, a tangent and two UVs by now.
    file.reserve(originals.len(), size_of::<[f32; 14]>())?;
    mesh.indices = indices;
    mesh.positions = copies(&mesh.positions, originals);
    mesh.normals = copies(&mesh.normals, originals);
    for uvs in &mut mesh.uvs {
        *uvs = copies(uvs, originals);
    }
    vertices.sources = copies(&vertices.sources, originals);
    Ok(())
}

/// Turns strips, loops and fans into plain lists, and drops an unfinished last primitive.
fn assemble(mode: Mode, mut listed: Vec<u32>) -> (Primitive, Vec<u32>) {
    let count = listed.len();
    match mode {
        Mode::Lines => listed.truncate(count - count % 2),
        Mode::Triangles => listed.truncate(count - count % 3),
        Mode::LineLoop if count > 1 => listed.push(listed[0]),
        _ => {}
    }
    let threes = listed.windows(3);
    match mode {
        Mode::Points => (Primitive::Points, listed),
        Mode::Lines => (Primitive::Lines, listed),
        Mode::LineStrip | Mode::LineLoop => (Primitive::Lines, listed.windows(2).flatten().copied().collect()),
        Mode::Triangles => (Primitive::Triangles, listed),
        Mode::TriangleStrip => {
            // Every other triangle of a strip is listed clockwise, so two of its corners are swapped.
            let triangle = |(position, three): (usize, &[u32])| match position % 2 {
                0 => [three[0], three[1], three[2]],
                _ => [three[0], three[2], three[1]],
            };
            (Primitive::Triangles, threes.enumerate().flat_map(triangle).collect())
        }
        Mode::TriangleFan => (Primitive::Triangles, threes.flat_map(|three| [three[1], three[2], listed[0]]).collect()),
    }
}

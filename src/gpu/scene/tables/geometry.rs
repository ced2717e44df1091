//! The triangles and vertices of all meshes, in one buffer of uvec4.
//!
//! A mesh is one record for each triangle, which holds the addresses of its three vertices, and then four records for
//! each vertex. `lua/scene.luau` and built files know this layout.

use std::sync::Arc;

use half::f16;
use rayon::prelude::*;

use super::store::Store;
use crate::gpu::device::Device;
use crate::gpu::scene::GpuScene;
use crate::scene::{Mesh, Primitive};
use crate::source::Diagnostic;

type Record = [u32; 4];

const VERTEX_RECORDS: u32 = 4;

#[derive(Default)]
pub(super) struct Geometry {
    written: Written,
}

/// For each mesh in a buffer, the record that it starts at and the shape that was written there.
#[derive(Default)]
pub(super) struct Written(Vec<(u32, Arc<Mesh>)>);

impl Written {
    /// Writes the meshes that differ from those held, each run of neighbours at once. The meshes lie end to end, and
    /// `records` makes those of the one at a position in the list.
    pub fn update<T: bytemuck::Pod + Send>(
        &mut self,
        device: &Device,
        store: &Store,
        meshes: Vec<(u32, Arc<Mesh>)>,
        records: impl Fn(usize, u32, &Mesh) -> Vec<T> + Sync,
    ) {
        let is_held = |position: usize| {
            let (start, mesh) = &meshes[position];
            self.0.get(position).is_some_and(|held| held.0 == *start && Arc::ptr_eq(&held.1, mesh))
        };
        let stale: Vec<_> = (0..meshes.len()).filter(|&position| !is_held(position)).collect();
        for run in stale.chunk_by(|a, b| a + 1 == *b) {
            let parts: Vec<_> = run.par_iter().map(|&it| records(it, meshes[it].0, &meshes[it].1)).collect();
            store.write(device, meshes[run[0]].0, &parts.concat());
        }
        self.0 = meshes;
    }
}

/// Lines and points have none.
pub(super) fn triangle_count(mesh: &Mesh) -> u32 {
    if mesh.primitive == Primitive::Triangles { (mesh.indices.len() / 3) as u32 } else { 0 }
}

/// The positions of the meshes that have triangles and that some object uses, in order.
pub(super) fn used_meshes(scene: &GpuScene) -> Vec<usize> {
    let mut is_used = vec![false; scene.meshes.len()];
    scene.objects.placed.iter().for_each(|object| is_used[object.mesh as usize] = true);
    (0..is_used.len()).filter(|&mesh| is_used[mesh] && triangle_count(&scene.meshes[mesh]) > 0).collect()
}

/// The used meshes in their present shapes.
pub(super) fn posed(scene: &GpuScene, used: &[usize]) -> Vec<Arc<Mesh>> {
    used.par_iter().map(|&mesh| scene.posed_mesh(mesh).clone()).collect()
}

fn record_count(mesh: &Mesh) -> u64 {
    u64::from(triangle_count(mesh)) + u64::from(VERTEX_RECORDS) * mesh.positions.len() as u64
}

/// The address of each mesh's first triangle.
pub(super) fn starts(scene: &GpuScene) -> Vec<u32> {
    let (mut starts, mut end) = (vec![0; scene.meshes.len()], 0);
    for mesh in used_meshes(scene) {
        // A buffer too long for such an address is refused before anything reads it.
        starts[mesh] = end as u32;
        end += record_count(&scene.meshes[mesh]);
    }
    starts
}

pub(super) fn bytes(scene: &GpuScene) -> u64 {
    let records: u64 = used_meshes(scene).into_iter().map(|mesh| record_count(&scene.meshes[mesh])).sum();
    records.max(1) * size_of::<Record>() as u64
}

impl Geometry {
    pub fn fill(&mut self, device: &Device, scene: &GpuScene, store: &mut Store) -> Result<(), Diagnostic> {
        if store.reserve_buffer(device, bytes(scene))? {
            self.written = Written::default();
        }
        let (used, starts) = (used_meshes(scene), starts(scene));
        let meshes = used.iter().map(|&mesh| starts[mesh]).zip(posed(scene, &used)).collect();
        self.written.update(device, store, meshes, |_, start, mesh| records(start, mesh));
        Ok(())
    }
}

fn records(start: u32, mesh: &Mesh) -> Vec<Record> {
    let first_vertex = start + triangle_count(mesh);
    let last = (mesh.positions.len() as u32).saturating_sub(1);
    let address = |vertex: u32| first_vertex + VERTEX_RECORDS * vertex.min(last);
    let triangles = mesh.indices.as_chunks().0.iter().map(|&[a, b, c]| [address(a), address(b), address(c), 0]);
    triangles.chain((0..mesh.positions.len()).flat_map(|index| vertex(mesh, index))).collect()
}

fn vertex(mesh: &Mesh, index: usize) -> [Record; VERTEX_RECORDS as usize] {
    fn bits<const N: usize>(attribute: &[[f32; N]], index: usize) -> [u32; N] {
        attribute.get(index).map_or([0; N], |value| value.map(f32::to_bits))
    }
    let color = mesh.colors.get(index).unwrap_or(&[1.0; 4]);
    let [red, green, blue, alpha] = color.map(|channel| u32::from(f16::from_f32(channel).to_bits()));
    let ([x, y, z], [nx, ny, nz]) = (bits(&mesh.positions, index), bits(&mesh.normals, index));
    let ([u, v], [u1, v1]) = (bits(&mesh.uvs[0], index), bits(&mesh.uvs[1], index));
    [[x, y, z, red | (green << 16)], [nx, ny, nz, blue | (alpha << 16)], bits(&mesh.tangents, index), [u, v, u1, v1]]
}

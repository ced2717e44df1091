//! The rows that have a name, looked up again for each scene.
//!
//! The answer is a texture, since a stage may have 16 of those and only 8 buffers. Its texels, row by row, are the first
//! position that matches, the number that do, and then one bit for each position.

use wgpu::TextureUsages;

use super::store::Store;
use crate::gpu::device::{Device, utility};
use crate::gpu::scene::GpuScene;
use crate::render::SceneRows;
use crate::source::Diagnostic;

/// As `lua/scene.luau` and built files know it.
const WIDTH: usize = 256;

pub(super) fn fill(
    device: &Device,
    scene: &GpuScene,
    rows: SceneRows,
    name: &str,
    store: &mut Store,
) -> Result<(), Diagnostic> {
    // A program may have taken rows out of the scene that it loaded.
    let mut found = scene.tables.names.rows(rows, name);
    found.retain(|&row| row < scene.row_counts().of(rows) as usize);
    let mut words = vec![0u32; (3 + found.last().map_or(0, |last| last / 32)).next_multiple_of(WIDTH)];
    (words[0], words[1]) = (found.first().map_or(0, |&first| first as u32), found.len() as u32);
    found.iter().for_each(|row| words[2 + row / 32] |= 1 << (row % 32));

    let (size, usage) = ([WIDTH, words.len() / WIDTH], TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST);
    let descriptor = utility::flat_texture("", size.map(|side| side as u32), wgpu::TextureFormat::R32Uint, usage);
    let texture = store.texture(device, descriptor)?;
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * WIDTH as u32), ..Default::default() };
    device.queue.write_texture(texture.as_image_copy(), bytemuck::cast_slice(&words), layout, texture.size());
    device.count().bytes_uploaded += 4 * words.len() as u64;
    Ok(())
}

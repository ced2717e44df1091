//! Buffer views under `EXT_meshopt_compression`, or its Khronos successor.

use bytemuck::{Pod, cast_slice, cast_slice_mut, pod_collect_to_vec};
use gltf::json::buffer::View;
use gltf::json::{Buffer, Index};
use serde::Deserialize;

use super::document::extension;
use super::faults::{Result, invalid};
use super::file::File;

/// No stream expands by more than this, so a larger count is damage.
const MAX_RATIO: usize = 1024;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Compression {
    buffer: Index<Buffer>,
    #[serde(default)]
    byte_offset: u64,
    byte_length: u64,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

impl Compression {
    pub fn of(view: &View) -> Result<Option<Self>> {
        let all = view.extensions.as_ref().map(|all| &all.others);
        Ok(extension("EXT_meshopt_compression", all)?.or(extension("KHR_meshopt_compression", all)?))
    }

    /// The decoder aborts the process on a count or stride that its format does not allow, so both are checked first.
    pub fn decode(&self, file: &File) -> Result<Vec<u8>> {
        let &Self { count, byte_stride: stride, mode, .. } = self;
        let encoded = file.slice(self.buffer, self.byte_offset, self.byte_length)?;
        if count.saturating_mul(stride) > encoded.len().saturating_mul(MAX_RATIO) {
            let length = encoded.len();
            return Err(invalid(format!("{length} compressed bytes cannot hold {count} elements of {stride}")));
        }
        file.reserve(count, stride)?;
        let is_whole_triangles = count.is_multiple_of(3);
        let decoded = match (mode, stride) {
            (Mode::Attributes, _) => attributes(encoded, count, stride),
            (Mode::Triangles, 2) if is_whole_triangles => {
                Some(bytes(meshopt::decode_index_buffer::<u16>(encoded, count)))
            }
            (Mode::Triangles, 4) if is_whole_triangles => {
                Some(bytes(meshopt::decode_index_buffer::<u32>(encoded, count)))
            }
            (Mode::Indices, 2) => Some(bytes(meshopt::decode_index_sequence::<u16>(encoded, count))),
            (Mode::Indices, 4) => Some(bytes(meshopt::decode_index_sequence::<u32>(encoded, count))),
            _ => None,
        };
        let unfit = || invalid(format!("meshopt's {mode:?} cannot be {count} elements of {stride} bytes"));
        let decoded = decoded.ok_or_else(unfit)?;
        self.unfilter(decoded.map_err(|_| invalid("its meshopt data is damaged"))?)
    }

    fn unfilter(&self, data: Vec<u8>) -> Result<Vec<u8>> {
        fn apply<T: Pod>(data: &[u8], filter: fn(&mut [T])) -> Vec<u8> {
            let mut elements = pod_collect_to_vec(data);
            filter(&mut elements);
            cast_slice_mut(&mut elements).to_vec()
        }
        Ok(match (self.filter, self.byte_stride) {
            (Filter::None, _) => data,
            (Filter::Octahedral, 4) => apply(&data, meshopt::decode_filter_oct::<i8>),
            (Filter::Octahedral, 8) => apply(&data, meshopt::decode_filter_oct::<i16>),
            (Filter::Quaternion, 8) => apply(&data, meshopt::decode_filter_quat),
            (Filter::Color, 4) => apply(&data, meshopt::decode_filter_color::<i8>),
            (Filter::Color, 8) => apply(&data, meshopt::decode_filter_color::<i16>),
            (Filter::Exponential, 4..) => apply(&data, meshopt::decode_filter_exp::<1>),
            (filter, stride) => {
                return Err(invalid(format!("meshopt's {filter:?} filter cannot have a stride of {stride}")));
            }
        })
    }
}

/// Decodes vertices, if the format allows their stride. The decoder takes the stride from the size of a type, so each
/// allowed stride has a type here.
fn attributes(encoded: &[u8], count: usize, stride: usize) -> Option<meshopt::Result<Vec<u8>>> {
    #[derive(Clone)]
    struct Words<const N: usize>([u32; N]);

    impl<const N: usize> Default for Words<N> {
        fn default() -> Self {
            Self([0; N])
        }
    }

    fn decode<const N: usize>(encoded: &[u8], count: usize) -> meshopt::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(count * N * 4);
        for vertex in meshopt::decode_vertex_buffer::<Words<N>>(encoded, count)? {
            bytes.extend_from_slice(cast_slice(&vertex.0));
        }
        Ok(bytes)
    }

    macro_rules! by_words {
        ($($words:literal)*) => {
            match (stride / 4, stride % 4) {
                $(($words, 0) => Some(decode::<$words>(encoded, count)),)*
                _ => None,
            }
        };
    }
    by_words!(
        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
        33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
    )
}

fn bytes<T: Pod>(decoded: meshopt::Result<Vec<T>>) -> meshopt::Result<Vec<u8>> {
    decoded.map(|elements| cast_slice(&elements).to_vec())
}

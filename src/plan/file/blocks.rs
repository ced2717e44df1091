//! How the manifest and each blob lie in a file.
//!
//! From version 4, each is a block: a length, and that many bytes. A block that is shorter than what it holds is a raw
//! DEFLATE stream. Web hosts do not compress a kind of file that they do not know, so the file does that itself.

use std::borrow::Cow;

use super::stored::Opened;

/// The most bytes that the blocks of one file may hold, once inflated.
pub(super) const MOST_BYTES: u64 = 8 << 30;
const LEVEL: u8 = 6;

/// Whether a file is written for its size, or for the time that writing takes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Packing {
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    Small,
    Quick,
}

/// What a block holds for `bytes`, which are texels of `stride` bytes each. Anything but an image has a stride of 1.
pub(super) fn pack(bytes: &[u8], stride: usize, packing: Packing) -> Cow<'_, [u8]> {
    let deflate = || miniz_oxide::deflate::compress_to_vec(&to_planes(bytes, stride), LEVEL);
    // A small gain, as for a JPEG, is not worth inflating at every load.
    let is_worth_it = |deflated: &Vec<u8>| deflated.len() < bytes.len() - bytes.len() / 16;
    (packing == Packing::Small).then(deflate).filter(is_worth_it).map_or(Cow::Borrowed(bytes), Cow::Owned)
}

/// The part of a file that has not been read yet.
pub(super) struct Reader<'a> {
    pub rest: &'a [u8],
    has_blocks: bool,
    room: u64,
}

impl<'a> Reader<'a> {
    pub fn new(version: u32, rest: &'a [u8]) -> Self {
        Self { rest, has_blocks: version >= 4, room: MOST_BYTES }
    }

    pub fn length(&mut self) -> Opened<u64> {
        take_array(&mut self.rest).map(u64::from_le_bytes)
    }

    /// The next part, which is `length` bytes in texels of `stride`.
    pub fn part(&mut self, length: u64, stride: usize) -> Opened<Cow<'a, [u8]>> {
        let stored = if self.has_blocks { self.length()? } else { length };
        let bytes = take(&mut self.rest, stored)?;
        if stored == length {
            return Ok(bytes.into());
        }
        let too_large = || format!("it claims to hold more than the limit of {} GiB", MOST_BYTES >> 30);
        self.room = self.room.checked_sub(length).ok_or_else(too_large)?;
        let length = usize::try_from(length).map_err(|_| "a part of it is too large for this machine")?;
        let planes = miniz_oxide::inflate::decompress_to_vec_with_limit(bytes, length).ok();
        let planes = planes.filter(|planes| planes.len() == length).ok_or("a part of it does not inflate")?;
        Ok(from_planes(planes, stride).into())
    }
}

/// The first byte of every texel, then the second, and so on. Each is stored as its step from the texel before, since
/// neighbours in a picture are alike.
fn to_planes(bytes: &[u8], stride: usize) -> Cow<'_, [u8]> {
    if stride == 1 {
        return bytes.into();
    }
    let plane = |offset: usize| {
        let step = move |before: &mut u8, texel: &[u8]| {
            Some(texel[offset].wrapping_sub(std::mem::replace(before, texel[offset])))
        };
        bytes.chunks_exact(stride).scan(0, step)
    };
    (0..stride).flat_map(plane).collect()
}

fn from_planes(planes: Vec<u8>, stride: usize) -> Vec<u8> {
    if stride == 1 {
        return planes;
    }
    let mut bytes = vec![0; planes.len()];
    for (offset, plane) in planes.chunks_exact(planes.len() / stride).enumerate() {
        let mut value = 0_u8;
        for (texel, &step) in bytes.chunks_exact_mut(stride).zip(plane) {
            value = value.wrapping_add(step);
            texel[offset] = value;
        }
    }
    bytes
}

fn take<'a>(bytes: &mut &'a [u8], length: u64) -> Opened<&'a [u8]> {
    let taken = usize::try_from(length).ok().and_then(|length| bytes.split_off(..length));
    taken.ok_or_else(|| "it ends too soon".into())
}

pub(super) fn take_array<const N: usize>(bytes: &mut &[u8]) -> Opened<[u8; N]> {
    take(bytes, N as u64).map(|taken| std::array::from_fn(|index| taken[index]))
}

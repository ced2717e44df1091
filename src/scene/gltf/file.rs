//! The bytes behind a glTF: its buffers, their views, and the files that it names.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use gltf::json::buffer::View;
use gltf::json::{Buffer, Index, Root};
use percent_encoding::percent_decode_str;

use super::meshopt::Compression;
use super::{Result, Within, get};
use crate::scene::files::read_file;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Buffers and compressed views are read when first needed, so an unused or fallback buffer may be missing.
pub(super) struct File<'a> {
    pub path: &'a Path,
    pub root: &'a Root,
    binary: Option<&'a [u8]>,
    buffers: Vec<OnceLock<Result<Vec<u8>>>>,
    decompressed: Vec<OnceLock<Result<Option<Vec<u8>>>>>,
    paths: Mutex<BTreeSet<PathBuf>>,
    max_bytes: u64,
    reserved: AtomicU64,
}

impl<'a> File<'a> {
    pub fn new(path: &'a Path, root: &'a Root, binary: Option<&'a [u8]>, max_bytes: u64) -> Self {
        let buffers = vec![OnceLock::new(); root.buffers.len()];
        let decompressed = vec![OnceLock::new(); root.buffer_views.len()];
        Self { path, root, binary, buffers, decompressed, paths: Mutex::default(), max_bytes, reserved: 0.into() }
    }

    /// The other files that were read or missed.
    pub fn into_paths(self) -> BTreeSet<PathBuf> {
        self.paths.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// Counts memory against the limit, before it is allocated.
    pub fn reserve(&self, count: usize, bytes_each: usize) -> Result<()> {
        let bytes = count.saturating_mul(bytes_each) as u64;
        let add = |reserved: u64| reserved.checked_add(bytes).filter(|&total| total <= self.max_bytes);
        match self.reserved.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add) {
            Ok(_) => Ok(()),
            Err(_) => Err(format!("the model needs more memory than the limit of {} MiB", self.max_bytes >> 20)),
        }
    }

    /// What a data URI holds, or the file that a relative one names.
    pub fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        if let Some(data) = uri.strip_prefix("data:") {
            let (kind, payload) = data.split_once(',').ok_or("its data URI has no comma")?;
            let payload = Cow::from(percent_decode_str(payload));
            return match kind.ends_with(";base64") {
                true => BASE64.decode(payload).map_err(|error| format!("its data URI is not base64 ({error})")),
                false => Ok(payload.into_owned()),
            };
        }
        if uri.contains("://") {
            return Err(format!("cannot read {uri}: only data URIs and paths to files are supported"));
        }
        let relative = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        let path = self.path.parent().unwrap_or(Path::new("")).join(relative);
        self.paths.lock().unwrap_or_else(PoisonError::into_inner).insert(path.clone());
        self.reserve(path.metadata().map_or(0, |file| file.len() as usize), 1)?;
        read_file(&path).map_err(|error| error.message)
    }

    /// A view's bytes, decompressed, and the distance between its elements if they are interleaved.
    pub fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>)> {
        let view = get(&self.root.buffer_views, index, "buffer view")?;
        let decompress = || Compression::of(view)?.map(|compression| compression.decode(self)).transpose();
        let bytes = match self.decompressed[index.value()].get_or_init(decompress) {
            Ok(Some(bytes)) => Ok(&bytes[..]),
            Ok(None) => self.slice(view.buffer, view.byte_offset.map_or(0, |offset| offset.0), view.byte_length.0),
            Err(cause) => Err(cause.clone()),
        };
        Ok((bytes.within("buffer view", index)?, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }

    pub fn slice(&self, buffer: Index<Buffer>, offset: u64, length: u64) -> Result<&[u8]> {
        let bytes = self.buffer(buffer)?;
        let end = offset.saturating_add(length);
        if end > bytes.len() as u64 {
            return Err(format!("it ends at byte {end}, but buffer {buffer} has {}", bytes.len()));
        }
        Ok(&bytes[offset as usize..end as usize])
    }

    fn buffer(&self, index: Index<Buffer>) -> Result<&[u8]> {
        let buffer = get(&self.root.buffers, index, "buffer")?;
        let bytes = match &buffer.uri {
            Some(uri) => {
                self.buffers[index.value()].get_or_init(|| self.fetch(uri)).as_deref().map_err(String::clone)?
            }
            None => self.binary.filter(|_| index.value() == 0).ok_or_else(|| format!("buffer {index} has no data"))?,
        };
        if (bytes.len() as u64) < buffer.byte_length.0 {
            let file = buffer.uri.as_deref().filter(|uri| !uri.starts_with("data:"));
            let name = file.map_or_else(|| format!("buffer {index}"), str::to_owned);
            return Err(format!("{name} is cut short: it has {} of {} bytes", bytes.len(), buffer.byte_length.0));
        }
        Ok(bytes)
    }
}

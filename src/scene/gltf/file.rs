//! The bytes behind a glTF: its buffers, their views, and the files that it names.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use gltf::json::buffer::View;
use gltf::json::{Buffer, Index};

use super::document::Document;
use super::faults::{Result, Warnings, Within, invalid};
use super::meshopt::Compression;
use super::store::Store;
use super::uri::{self, Content};
use crate::source::{Code, Diagnostic};

/// Buffers and compressed views are read when first needed, so an unused or fallback buffer may be missing.
pub(super) struct File<'a> {
    pub document: &'a Document,
    pub warnings: &'a Warnings,
    /// The binary chunk of a GLB.
    binary: Option<&'a [u8]>,
    store: &'a Store<'a>,
    /// For each buffer, the first one that has its URI. Only that one holds the bytes.
    first_buffers: Vec<usize>,
    buffers: Vec<OnceLock<Result<Vec<u8>>>>,
    /// For each view, its bytes if it is compressed.
    decompressed: Vec<OnceLock<Result<Option<Vec<u8>>>>>,
    max_bytes: u64,
    reserved: AtomicU64,
}

impl<'a> File<'a> {
    pub fn new(
        document: &'a Document,
        binary: Option<&'a [u8]>,
        store: &'a Store<'a>,
        warnings: &'a Warnings,
        max_bytes: u64,
    ) -> Self {
        Self {
            document,
            warnings,
            binary,
            store,
            first_buffers: document.buffers.first_alike(|buffer| buffer.uri.as_ref()),
            buffers: vec![OnceLock::new(); document.buffers.len()],
            decompressed: vec![OnceLock::new(); document.views.len()],
            max_bytes,
            reserved: AtomicU64::new(0),
        }
    }

    /// Counts memory against the limit, before it is allocated.
    pub fn reserve(&self, count: usize, bytes_each: usize) -> Result<()> {
        let bytes = count.saturating_mul(bytes_each) as u64;
        let add = |reserved: u64| reserved.checked_add(bytes).filter(|&total| total <= self.max_bytes);
        if self.reserved.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add).is_err() {
            let message = format!("the model needs more memory than the limit of {} MiB", self.max_bytes >> 20);
            return Err(Diagnostic::error(Code::SizeLimit, message));
        }
        Ok(())
    }

    /// How many more bytes may be reserved.
    pub fn room(&self) -> u64 {
        self.max_bytes - self.reserved.load(Ordering::Relaxed)
    }

    /// What a data URI holds, or the file that any other URI names.
    pub fn fetch(&self, uri: &str, content: Content) -> Result<Vec<u8>> {
        if uri::is_data(uri) {
            return uri::decode_data(uri);
        }
        self.store.read(uri, content, |length| self.reserve(length, 1))
    }

    /// A view's bytes, decompressed, and the distance between its elements if they are interleaved.
    pub fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>)> {
        let view = self.document.views.get(index)?;
        let decompress = || Compression::of(view)?.map(|compression| compression.decode(self)).transpose();
        let bytes = match self.decompressed[index.value()].get_or_init(decompress) {
            Ok(Some(bytes)) => Ok(&bytes[..]),
            Ok(None) => self.slice(view.buffer, view.byte_offset.unwrap_or_default().0, view.byte_length.0),
            Err(fault) => Err(fault.clone()),
        };
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0);
        Ok((bytes.within("buffer view", index)?, stride))
    }

    pub fn slice(&self, buffer: Index<Buffer>, offset: u64, length: u64) -> Result<&[u8]> {
        let bytes = self.buffer(buffer)?;
        let end = offset.saturating_add(length);
        if end > bytes.len() as u64 {
            return Err(invalid(format!("it ends at byte {end}, but buffer {buffer} has {}", bytes.len())));
        }
        Ok(&bytes[offset as usize..end as usize])
    }

    fn buffer(&self, index: Index<Buffer>) -> Result<&[u8]> {
        let buffer = self.document.buffers.get(index)?;
        let bytes = match (&buffer.uri, self.binary) {
            (Some(uri), _) => {
                let fetched =
                    self.buffers[self.first_buffers[index.value()]].get_or_init(|| self.fetch(uri, Content::Buffer));
                fetched.as_deref().map_err(Clone::clone)?
            }
            (None, Some(binary)) if index.value() == 0 => binary,
            (None, _) => return Err(invalid(format!("buffer {index} has no data"))),
        };
        let (length, promised) = (bytes.len() as u64, buffer.byte_length.0);
        if length < promised {
            let file = buffer.uri.as_ref().filter(|uri| !uri::is_data(uri));
            let name = file.cloned().unwrap_or_else(|| format!("buffer {index}"));
            return Err(invalid(format!("{name} is cut short: it has {length} of {promised} bytes")));
        }
        Ok(bytes)
    }
}

//! Decoded images, kept from one load to the next.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::plan::ImageSource;
use crate::scene::{ColorSpace, Image};
use crate::source::{Diagnostic, Diagnostics};

/// Images that the latest plan does not use are kept up to this many bytes, since an option may bring them back.
const SPARE_BYTES: usize = 256 << 20;

struct Entry {
    path: PathBuf,
    srgb: bool,
    image: Arc<Image>,
}

/// A cache of decoded images, with the most recently used first.
#[derive(Default)]
pub(crate) struct Images {
    entries: Vec<Entry>,
    pub decoded: u64,
}

impl Images {
    /// The images in order, or an error at the declaration of each that cannot be read.
    pub fn load(&mut self, sources: &[ImageSource], max_size: u32) -> Result<Vec<Arc<Image>>, Diagnostics> {
        let mut missing: Vec<_> = sources.iter().filter(|source| self.position(source).is_none()).collect();
        missing.sort_by_key(|source| (&source.path, source.srgb));
        missing.dedup_by_key(|source| (&source.path, source.srgb));
        let results: Vec<_> = missing.par_iter().map(|source| decode(source, max_size)).collect();
        let mut errors = Diagnostics::default();
        for (source, result) in missing.into_iter().zip(results) {
            match result {
                Ok(image) => {
                    self.decoded += 1;
                    self.insert(source, Arc::new(image));
                }
                Err(error) => errors.push(error),
            }
        }
        let images = sources.iter().filter_map(|source| self.take_to_front(source)).collect();
        self.trim(sources);
        if errors.is_empty() { Ok(images) } else { Err(errors) }
    }

    pub fn insert(&mut self, source: &ImageSource, image: Arc<Image>) {
        self.entries.push(Entry { path: source.path.clone(), srgb: source.srgb, image });
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.entries.iter().map(|entry| &*entry.path)
    }

    pub fn forget(&mut self, changed: impl Fn(&Path) -> bool) {
        self.entries.retain(|entry| !changed(&entry.path));
    }

    fn position(&self, source: &ImageSource) -> Option<usize> {
        self.entries.iter().position(|entry| entry.is(source))
    }

    fn take_to_front(&mut self, source: &ImageSource) -> Option<Arc<Image>> {
        let position = self.position(source)?;
        self.entries[..=position].rotate_right(1);
        Some(self.entries[0].image.clone())
    }

    fn trim(&mut self, used: &[ImageSource]) {
        let mut spare = 0;
        self.entries.retain(|entry| {
            used.iter().any(|source| entry.is(source)) || {
                spare += entry.image.bytes.len();
                spare <= SPARE_BYTES
            }
        });
    }
}

impl Entry {
    fn is(&self, source: &ImageSource) -> bool {
        self.path == source.path && self.srgb == source.srgb
    }
}

fn decode(source: &ImageSource, max_size: u32) -> Result<Image, Diagnostic> {
    let space = if source.srgb { ColorSpace::Srgb } else { ColorSpace::Linear };
    Image::load(&source.path, space, max_size).map_err(|error| error.at(source.origin.clone()))
}

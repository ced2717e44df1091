//! Where the files of a model come from: the disk, or a pack that an earlier load made of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use super::faults::Result;
use super::uri::{Content, Neighborhood};
use crate::scene::files::read_file;
use crate::source::{Code, Diagnostic};

/// A model's files as they were read, by the URIs that name them. The glTF or GLB itself has the empty one.
pub(crate) type Pack = BTreeMap<String, Arc<[u8]>>;

pub(super) enum Store<'a> {
    Disk {
        neighborhood: Neighborhood<'a>,
        /// The files that were read or missed.
        paths: Mutex<BTreeSet<PathBuf>>,
        /// Gains each file that is read, if a pack is wanted.
        pack: Option<Mutex<Pack>>,
    },
    Packed(&'a Pack),
}

impl<'a> Store<'a> {
    pub fn disk(neighborhood: Neighborhood<'a>, packs: bool) -> Self {
        Self::Disk { neighborhood, paths: Mutex::default(), pack: packs.then(Mutex::default) }
    }

    /// The file that a URI names. `reserve` may refuse its length before it is read.
    pub fn read(&self, uri: &str, content: Content, reserve: impl Fn(usize) -> Result<()>) -> Result<Vec<u8>> {
        match self {
            Self::Disk { neighborhood, paths, pack } => {
                let path = neighborhood.locate(uri, content)?;
                paths.lock().unwrap_or_else(PoisonError::into_inner).insert(path.clone());
                reserve(path.metadata().map_or(0, |file| file.len() as usize))?;
                let bytes = read_file(&path)?;
                if let Some(pack) = pack {
                    pack.lock().unwrap_or_else(PoisonError::into_inner).insert(uri.into(), bytes[..].into());
                }
                Ok(bytes)
            }
            Self::Packed(pack) => {
                let bytes = packed(pack, uri)?;
                reserve(bytes.len()).map(|()| bytes.to_vec())
            }
        }
    }

    /// The files that were read or missed on the disk, and the pack of `model` with those that were read.
    pub fn finish(self, model: Vec<u8>) -> (BTreeSet<PathBuf>, Pack) {
        let Self::Disk { paths, pack, .. } = self else { return Default::default() };
        let mut pack = pack.map(|pack| pack.into_inner().unwrap_or_else(PoisonError::into_inner));
        if let Some(pack) = &mut pack {
            pack.insert(String::new(), model.into());
        }
        (paths.into_inner().unwrap_or_else(PoisonError::into_inner), pack.unwrap_or_default())
    }
}

pub(super) fn packed<'a>(pack: &'a Pack, uri: &str) -> Result<&'a [u8]> {
    let missing = || Diagnostic::error(Code::CannotRead, format!("cannot read \"{uri}\": the built file lacks it"));
    pack.get(uri).map(|bytes| &bytes[..]).ok_or_else(missing)
}

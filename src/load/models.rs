//! A technique's own models, kept from one load to the next.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::plan::ModelSource;
use crate::scene::{Model, ModelLoader, Pack, Scene};
use crate::source::{Diagnostic, Diagnostics, ReadScope};

/// How many models that the latest plan does not use are kept, since an option may bring them back.
const SPARE_MODELS: usize = 4;

/// A model at rest, with the files that a built file keeps of it.
pub(crate) struct OwnModel {
    pub scene: Arc<Scene>,
    pub pack: Pack,
    /// The files that were read or missed, starting with the model's own. One from a built file has none.
    pub paths: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

impl OwnModel {
    fn new(model: &Model, pack: Pack, paths: Vec<PathBuf>) -> Arc<Self> {
        Arc::new(Self { scene: Arc::new(model.scene().clone()), pack, paths, warnings: model.warnings().to_vec() })
    }

    /// The model that a built file holds.
    pub fn unpack(source: &ModelSource, pack: Pack, max_image_size: u32) -> Result<Arc<Self>, Diagnostic> {
        let name = format!("model \"{}\"", source.name);
        let model = ModelLoader::new().max_image_size(max_image_size).unpack(&name, &pack)?;
        Ok(Self::new(&model, pack, Vec::new()))
    }
}

/// A cache of models, with the most recently used first.
#[derive(Default)]
pub(super) struct Models {
    entries: Vec<Arc<OwnModel>>,
    /// The files of the models that failed in the latest load, which have to be watched too.
    failed: Vec<PathBuf>,
}

impl Models {
    /// The models in order, or an error at the declaration of each that cannot be read or lies outside `scope`.
    pub fn load(
        &mut self,
        sources: &[ModelSource],
        scope: Option<&ReadScope>,
        max_image_size: u32,
    ) -> Result<Arc<[Arc<OwnModel>]>, Diagnostics> {
        self.failed.clear();
        let (mut models, mut errors) = (Vec::new(), Diagnostics::default());
        for source in sources {
            match self.get(&source.path, scope, max_image_size) {
                Ok(model) => models.push(model),
                Err(error) => errors.push(error.at(source.origin.clone())),
            }
        }
        self.entries.truncate(sources.len() + SPARE_MODELS);
        if errors.is_empty() { Ok(models.into()) } else { Err(errors) }
    }

    fn get(
        &mut self,
        path: &Path,
        scope: Option<&ReadScope>,
        max_image_size: u32,
    ) -> Result<Arc<OwnModel>, Diagnostic> {
        scope.map_or(Ok(()), |scope| scope.check(path)).inspect_err(|_| self.failed.push(path.to_owned()))?;
        // Another script, with a wider scope, may have filled the cache.
        let is_wanted = |known: &Arc<OwnModel>| {
            known.paths.first().is_some_and(|first| first == path)
                && scope.is_none_or(|scope| known.paths.iter().all(|path| scope.contains(path)))
        };
        let model = match self.entries.iter().position(is_wanted) {
            Some(position) => self.entries.remove(position),
            None => {
                let mut paths = Vec::new();
                let packed = ModelLoader::new().max_image_size(max_image_size).pack(path, scope, &mut paths);
                let (model, pack) = packed.inspect_err(|_| self.failed.append(&mut paths))?;
                OwnModel::new(&model, pack, paths)
            }
        };
        self.entries.insert(0, model.clone());
        Ok(model)
    }

    #[cfg(feature = "viewer")]
    pub fn borrow(&mut self, models: &[Arc<OwnModel>]) {
        self.entries.extend_from_slice(models);
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.entries.iter().flat_map(|model| &model.paths).chain(&self.failed).map(PathBuf::as_path)
    }

    pub fn forget(&mut self, changed: impl Fn(&Path) -> bool) {
        self.entries.retain(|model| !model.paths.iter().any(|path| changed(path)));
    }
}

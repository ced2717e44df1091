//! Turns the origins of one run into the protocol's locations.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use lsp_types::{Location, Uri};

use super::job::Job;
use super::text::Text;
use super::uri;
use crate::source::SourceOrigin;
use crate::source::scope::resolve;

/// What the names of built-in modules start with.
pub(super) const BUILTIN: &str = "@jess/";
/// What their URIs start with, for an editor that asks the server for their text.
pub(super) const BUILTIN_URI: &str = "jess:/";
/// The folder into which `jess new` copies them.
const COPIES: &str = ".jess";

pub(super) struct File {
    pub uri: Uri,
    /// A built-in module has none.
    pub key: Option<PathBuf>,
    pub text: Text,
}

#[derive(Clone)]
pub(super) struct Place {
    pub file: Rc<File>,
    pub bytes: Range<usize>,
}

impl Place {
    pub fn location(&self) -> Location {
        Location { uri: self.file.uri.clone(), range: self.file.text.range(self.bytes.clone()) }
    }
}

pub(super) struct Places<'a> {
    job: &'a Job,
    /// A file of the project whose copies of the built-in modules are used.
    near: &'a Path,
    files: HashMap<String, Option<Rc<File>>>,
}

impl<'a> Places<'a> {
    pub fn new(job: &'a Job, near: &'a Path) -> Self {
        Self { job, near, files: HashMap::new() }
    }

    /// An origin has no place if the editor cannot show its file.
    pub fn of(&mut self, origin: &SourceOrigin) -> Option<Place> {
        let (name, text) = (&origin.file.name, origin.file.text.as_deref()?);
        if !self.files.contains_key(name) {
            self.files.insert(name.clone(), self.file(Path::new(name), || Text::new(text)));
        }
        let file = self.files[name].clone()?;
        Some(Place { bytes: file.text.token(origin.line, origin.column), file })
    }

    /// The first line of a file.
    pub fn top_of(&self, path: &Path) -> Option<Place> {
        let file = self.file(path, || self.job.text(path).unwrap_or_else(|| Text::new("")))?;
        Some(Place { bytes: file.text.token(1, 0), file })
    }

    fn file(&self, path: &Path, text: impl FnOnce() -> Text) -> Option<Rc<File>> {
        if let Some(name) = path.to_string_lossy().replace('\\', "/").strip_prefix(BUILTIN) {
            return Some(Rc::new(File { uri: self.builtin(name)?, key: None, text: text() }));
        }
        let key = resolve(path);
        let (uri, text) = match self.job.documents.with_key(&key) {
            Some(document) => (document.uri.clone(), document.text.clone()),
            None => (uri::from_path(if path.is_absolute() { path } else { &key }), text()),
        };
        Some(Rc::new(File { uri, key: Some(key), text }))
    }

    fn builtin(&self, name: &str) -> Option<Uri> {
        if self.job.settings.has_builtin_uris {
            return Some(Uri(format!("{BUILTIN_URI}{name}")));
        }
        let mut copies = self.near.ancestors().skip(1).map(|folder| folder.join(COPIES).join(name));
        copies.find(|copy| copy.is_file()).map(|copy| uri::from_path(&copy))
    }
}

/// An origin, and then the calls that led there.
pub(super) fn chain(origin: &SourceOrigin) -> impl Iterator<Item = &SourceOrigin> {
    std::iter::once(origin).chain(origin.callers())
}

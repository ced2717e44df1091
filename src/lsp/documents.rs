//! The documents that the editor has open. Their text stands in for their files in every run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::Uri;

use super::text::Text;
use super::uri;
use crate::source::scope::resolve;

#[derive(Clone)]
pub(super) struct Document {
    /// As the editor spells it.
    pub uri: Uri,
    pub path: PathBuf,
    /// The path with its links resolved, by which a file is known however it is reached.
    pub key: PathBuf,
    pub version: i32,
    pub text: Text,
    pub role: Role,
    is_untitled: bool,
    /// When it was last changed, among all documents.
    serial: u64,
}

/// Whether a file is run by itself. A workspace may hold Luau for other programs, which would fail under jess.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// A technique or a file of tests, which is always run.
    Entry,
    /// A module that uses jess. It is run by itself only if no entry file requires it.
    Helper,
    /// It is run only by the files that require it.
    Unknown,
}

impl Role {
    pub fn of(path: &Path, text: &str) -> Self {
        let uses_jess = ["@jess", "jess.shader", "jess.render"].iter().any(|sign| text.contains(sign));
        match extension(path).as_str() {
            "jsl" => Self::Entry,
            "luau" | "lua" if uses_jess && text.contains(".technique(") => Self::Entry,
            "luau" | "lua" if uses_jess => Self::Helper,
            _ => Self::Unknown,
        }
    }
}

/// A path's extension, in lower case.
pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(super) fn is_script(path: &Path) -> bool {
    matches!(extension(path).as_str(), "jsl" | "luau" | "lua")
}

impl Document {
    /// Whether the file is a case of `jess test`, so that its annotations count.
    pub fn is_case(&self) -> bool {
        self.is_untitled || extension(&self.path) == "jsl"
    }
}

/// A clone is a cheap snapshot.
#[derive(Clone, Default)]
pub(super) struct Documents {
    by_uri: BTreeMap<String, Arc<Document>>,
    changes: u64,
}

impl Documents {
    /// Gives the new document's key. One that has no file yet is taken to lie in `folder`. One that is neither a file
    /// nor untitled, such as an old version in a diff, is ignored.
    pub fn open(&mut self, uri: Uri, version: i32, text: &str, folder: &Path) -> Option<PathBuf> {
        // Neovim's name for a buffer with no file is `file://`.
        let is_untitled = uri.0.starts_with("untitled:") || uri.0 == "file://";
        let path =
            if is_untitled { folder.join(format!("untitled-{}.luau", self.changes)) } else { uri::to_path(&uri)? };
        let (key, text) = (resolve(&path), Text::new(text));
        Some(self.put(Document { uri, path, key, version, text, role: Role::Unknown, is_untitled, serial: 0 }))
    }

    /// Gives the document's key, if it is open.
    pub fn change(&mut self, uri: &Uri, version: i32, change: impl FnOnce(Text) -> Text) -> Option<PathBuf> {
        let old = Document::clone(self.get(uri)?);
        Some(self.put(Document { version, text: change(old.text), ..old }))
    }

    fn put(&mut self, document: Document) -> PathBuf {
        self.changes += 1;
        let (key, role) = (document.key.clone(), Role::of(&document.path, &document.text.content));
        self.by_uri.insert(document.uri.0.clone(), Arc::new(Document { role, serial: self.changes, ..document }));
        key
    }

    /// Gives the document's key, if it was open.
    pub fn close(&mut self, uri: &Uri) -> Option<PathBuf> {
        Some(self.by_uri.remove(&uri.0)?.key.clone())
    }

    pub fn get(&self, uri: &Uri) -> Option<&Arc<Document>> {
        self.by_uri.get(&uri.0)
    }

    /// If a file is open under several names, the one that was changed last counts.
    pub fn with_key(&self, key: &Path) -> Option<&Arc<Document>> {
        self.all().filter(|document| document.key == key).max_by_key(|document| document.serial)
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<Document>> {
        self.by_uri.values()
    }
}

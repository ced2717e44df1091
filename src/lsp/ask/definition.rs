//! Go to definition, for what luau-lsp cannot follow: names in strings, and `.jsl` and `@jess` modules.

use std::path::Path;
use std::sync::Arc;

use lsp_types::{Location, Range};

use super::context::{is_required, kind_named, names_at, token_at};
use super::insight::Insight;
use crate::lsp::documents::{Document, extension};
use crate::lsp::job::Job;
use crate::lsp::places::{BUILTIN, Places};
use crate::lsp::text::Tokens;
use crate::lua::{Vm, with_stack};

/// An error is advice for the user.
pub(super) fn definition(
    job: &Job,
    document: &Document,
    cursor: usize,
    insight: impl FnOnce() -> Arc<Insight>,
) -> Result<Vec<Location>, String> {
    let tokens = Tokens::new(&document.text.content);
    let Some(index) = token_at(&tokens, cursor) else { return Ok(Vec::new()) };
    if let Some((request, _)) = tokens.inside(index).filter(|_| is_required(&tokens, index)) {
        return module(job, &document.path, &tokens.text[request]);
    }
    if kind_named(&tokens, index).is_none() {
        return Ok(Vec::new());
    }
    let mut locations: Vec<_> =
        names_at(&insight(), &tokens, index).iter().filter_map(|it| it.location.clone()).collect();
    locations.dedup();
    Ok(locations)
}

/// It does not run the document, so it works while that has errors.
fn module(job: &Job, from: &Path, request: &str) -> Result<Vec<Location>, String> {
    let (scripts, _) = job.scripts(None);
    let found = with_stack(|| Vm::new(&scripts, from, &job.settings.allow_read).ok()?.locate(from, request));
    let is_ours = |path: &Path| path.starts_with(BUILTIN) || extension(path) == "jsl";
    let Some(path) = found.filter(|path| is_ours(path) || !job.settings.is_beside_luau_lsp) else {
        return Ok(Vec::new());
    };
    let advice =
        || format!("{request} is built into jess. For a copy to open, run `jess new . --editor-only` in the project.");
    let place = Places::new(job, from).top_of(&path).ok_or_else(advice)?;
    Ok(vec![Location { uri: place.file.uri.clone(), range: Range::default() }])
}

//! Keeps what the editor shows in step with the reports.

use std::collections::{BTreeMap, HashSet};

use lsp_types::{CodeAction, CodeActionKind, Diagnostic, PublishDiagnosticsParams, Range, Uri, WorkspaceEdit};

use super::report::Finding;
use super::schedule::Schedule;
use crate::lsp::documents::Documents;

/// What was last sent for each URI that is open or has diagnostics.
#[derive(Default)]
pub(in crate::lsp) struct Published(BTreeMap<String, (Option<i32>, Vec<Diagnostic>)>);

impl Published {
    /// The notifications that bring the editor up to date.
    pub fn update(&mut self, schedule: &Schedule, documents: &Documents) -> Vec<PublishDiagnosticsParams> {
        let known = self.0.keys().chain(documents.all().map(|document| &document.uri.0));
        let mut wanted: BTreeMap<String, Vec<Diagnostic>> = known.map(|uri| (uri.clone(), Vec::new())).collect();
        for finding in distinct_findings(schedule) {
            wanted.entry(finding.uri.0.clone()).or_default().push(finding.diagnostic.clone());
        }
        let in_doubt: HashSet<_> = schedule.findings(false).map(|finding| &finding.uri).collect();

        let mut changes = Vec::new();
        for (uri, diagnostics) in wanted {
            let uri = Uri(uri);
            let document = documents.get(&uri);
            let version = document.map(|document| document.version);
            let (shown_version, shown) = self.0.get(&uri.0).map_or((None, &[][..]), |last| (last.0, &last.1));
            // Faults that may still be there stay until their run has ended, so that they do not flicker.
            let would_flicker = diagnostics.is_empty() && in_doubt.contains(&uri);
            let is_checked = document.is_none_or(|document| schedule.has_checked(&document.key));
            if would_flicker || diagnostics == shown && (version == shown_version || !is_checked) {
                continue;
            }
            if document.is_none() && diagnostics.is_empty() {
                self.0.remove(&uri.0);
            } else {
                self.0.insert(uri.0.clone(), (version, diagnostics.clone()));
            }
            changes.push(PublishDiagnosticsParams { uri, version, diagnostics });
        }
        changes
    }
}

/// Several entry files may meet the same fault in a module.
fn distinct_findings(schedule: &Schedule) -> impl Iterator<Item = &Finding> {
    let mut seen = HashSet::new();
    schedule.findings(true).filter(move |it| seen.insert((&it.uri, it.diagnostic.range, &it.diagnostic.message)))
}

impl Schedule {
    /// The quick fixes of the diagnostics on some lines.
    pub fn quick_fixes(&self, uri: &Uri, range: Range) -> Vec<CodeAction> {
        let is_near = |Finding { uri: own, diagnostic, .. }: &&Finding| {
            own == uri && diagnostic.range.start.line <= range.end.line && range.start.line <= diagnostic.range.end.line
        };
        let action = |finding: &Finding| {
            let (title, edit) = finding.fix.clone()?;
            Some(CodeAction {
                title,
                kind: Some(CodeActionKind::QuickFix),
                diagnostics: Some(vec![finding.diagnostic.clone()]),
                is_preferred: Some(true),
                edit: Some(WorkspaceEdit { changes: Some([(uri.clone(), vec![edit])].into()), ..Default::default() }),
                ..Default::default()
            })
        };
        distinct_findings(self).filter(is_near).filter_map(action).collect()
    }
}

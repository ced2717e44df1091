//! Runs one entry file, and places its faults where their author can act on them.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, Location, TextEdit, Uri};

use super::fixes::{self, Advice};
use crate::lsp::job::{Job, Ran};
use crate::lsp::places::{Place, Places, chain};
use crate::lsp::text::Tokens;
use crate::lua::observer::{Notes, Stamp};
use crate::source::scope::resolve;
use crate::source::{Code, Diagnostic, other_places};

/// How many of the files that a run looked at are watched for changes.
const MOST_FILES: usize = 4096;

pub(in crate::lsp) struct Report {
    pub findings: Vec<Finding>,
    /// The keys of the files that the run read, or looked for in vain.
    pub reached: BTreeSet<PathBuf>,
    /// Those of them that are not open, as they were then.
    stamps: Vec<(PathBuf, Option<Stamp>)>,
}

pub(in crate::lsp) struct Finding {
    pub uri: Uri,
    pub diagnostic: lsp_types::Diagnostic,
    /// The title and the edit of its quick fix.
    pub fix: Option<(String, TextEdit)>,
}

impl Report {
    pub fn check(job: &Job, entry: &Path) -> Self {
        Self::of(job, entry, job.run(entry, None))
    }

    /// The report for a run that has panicked.
    pub fn bug(job: &Job, entry: &Path) -> Self {
        let faults = Diagnostic::bug("checking this file stopped unexpectedly").into();
        Self::of(job, entry, Ran { faults, notes: Notes::default() })
    }

    fn of(job: &Job, entry: &Path, Ran { faults, notes }: Ran) -> Self {
        let mut report = Self { findings: Vec::new(), reached: [entry.to_owned()].into(), stamps: Vec::new() };
        for (path, stamp) in notes.files.into_iter().take(MOST_FILES) {
            let key = resolve(&path);
            if job.documents.with_key(&key).is_none() {
                report.stamps.push((path, stamp));
            }
            report.reached.insert(key);
        }
        let is_gone = job.documents.with_key(entry).is_none() && !entry.exists();
        if job.is_cancelled() || is_gone || faults.is_empty() {
            return report;
        }
        let mut places = Places::new(job, entry);
        let Some(top) = places.top_of(entry) else { return report };
        let is_wanted = |fault: &&Diagnostic| fault.code != Code::Syntax || !job.settings.is_beside_luau_lsp;
        let placed: Vec<_> = faults.iter().filter(is_wanted).flat_map(|it| place(job, &mut places, &top, it)).collect();
        let mut tokens = HashMap::new();
        for (fault, place, related) in placed.iter().take_while(|_| !job.is_cancelled()) {
            let tokens = tokens.entry(&place.file.uri).or_insert_with(|| Tokens::new(&place.file.text.content));
            report.findings.push(finding(fault, place, related.clone(), fixes::advise(fault, tokens, &place.bytes)));
        }
        report
    }

    /// Whether a file that the run read from the disk is no longer what it was.
    pub fn is_outdated(&self) -> bool {
        self.stamps.iter().any(|(path, stamp)| Stamp::of(path) != *stamp)
    }
}

type Related = Vec<DiagnosticRelatedInformation>;

/// The places at which a fault is shown: the innermost that is in a file of the user's, and then the innermost call
/// in each other open document, up to an open technique. A fault with no such place is shown at `top`, which is the
/// start of the file that was run.
fn place<'a>(
    job: &Job,
    places: &mut Places,
    top: &Place,
    fault: &'a Diagnostic,
) -> Vec<(&'a Diagnostic, Place, Related)> {
    let mut shown: Vec<Place> = Vec::new();
    for place in fault.origin.iter().flat_map(chain).filter_map(|origin| places.of(origin)) {
        let Some(key) = &place.file.key else { continue };
        let is_new = shown.iter().all(|other| other.file.key != place.file.key);
        let is_open = job.documents.with_key(key).is_some();
        // A technique's mistakes would otherwise be repeated in every test of it.
        let is_last = is_open && place.file.text.content.contains(".technique(");
        if shown.is_empty() || is_new && is_open {
            shown.push(place);
        }
        if is_last {
            break;
        }
    }
    if shown.is_empty() {
        shown.push(top.clone());
    }

    let mut related = Related::new();
    let own = fault.origin.iter().map(|origin| (origin, "the fault is here"));
    for (origin, message) in own.chain(other_places(fault)) {
        let (location, message) = match places.of(origin) {
            Some(place) => (place.location(), message.to_owned()),
            // The editor cannot open this file, so the message has to name it.
            None => (shown[0].location(), format!("{message}: {}:{}", origin.file.name, origin.line)),
        };
        related.push(DiagnosticRelatedInformation { location, message });
    }
    if shown[0].file.uri != top.file.uri && related.iter().all(|other| other.location.uri != top.file.uri) {
        related.push(DiagnosticRelatedInformation { location: top.location(), message: "when this file runs".into() });
    }
    let at = |place: Place| {
        let location: Location = place.location();
        let repeats =
            |other: &DiagnosticRelatedInformation| other.location == location && other.message.ends_with(" here");
        (fault, place, related.iter().filter(|other| !repeats(other)).cloned().collect())
    };
    shown.into_iter().map(at).collect()
}

fn finding(fault: &Diagnostic, place: &Place, related: Related, advice: Advice) -> Finding {
    let text = &place.file.text;
    let help = fault.help.as_ref().map_or(String::new(), |help| format!("\nhelp: {help}"));
    let diagnostic = lsp_types::Diagnostic {
        range: text.range(advice.culprit.unwrap_or(place.bytes.clone())),
        severity: Some(if fault.is_error() { DiagnosticSeverity::Error } else { DiagnosticSeverity::Warning }),
        code: Some(fault.code.name().into()),
        source: Some("jess".into()),
        message: format!("{}{help}", fault.message).into(),
        related_information: Some(related).filter(|related| !related.is_empty()),
        ..Default::default()
    };
    let fix = advice.fix.map(|fix| (fix.title, TextEdit { range: text.range(fix.bytes), new_text: fix.text }));
    Finding { uri: place.file.uri.clone(), diagnostic, fix }
}

//! The `--~ error 17: text` comments of a case, and how they are matched with the faults that it has.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::source::{Code, Diagnostic, Diagnostics, Severity, SourceFile, SourceOrigin};

const MARK: &str = "--~";
const FORM: &str = "write `--~ error: text` or `--~ warning: text`, with an optional column before the colon";

pub(super) struct Annotations {
    file: Arc<SourceFile>,
    expected: Vec<Annotation>,
    malformed: Vec<Diagnostic>,
}

struct Annotation {
    /// Where the comment itself is.
    origin: SourceOrigin,
    severity: Severity,
    column: Option<u32>,
    text: String,
    /// Whether any test of the file has had this fault.
    met: bool,
}

impl Annotations {
    /// Finds the annotations of a file. It searches the text and not the tokens, since a case may be meant not to parse.
    pub fn find(file: &Arc<SourceFile>) -> Self {
        let (mut expected, mut malformed) = (Vec::new(), Vec::new());
        for (text, line) in file.text.as_deref().unwrap_or_default().lines().zip(1..) {
            let mut pieces = text.split(MARK);
            let mut column = 1 + pieces.next().map_or(0, |code| code.chars().count());
            for comment in pieces {
                let origin = SourceOrigin::in_file(file.clone(), line, column as u32);
                match Annotation::parse(comment, &origin) {
                    Some(annotation) => expected.push(annotation),
                    None => malformed.push(
                        Diagnostic::error(Code::BadTest, "cannot read this annotation").at(origin).with_help(FORM),
                    ),
                }
                column += MARK.len() + comment.chars().count();
            }
        }
        // The most specific annotations come first, so that a vague one cannot take the fault that they need.
        expected.sort_by_key(|annotation| Reverse((annotation.text.len(), annotation.column.is_some())));
        Self { file: file.clone(), expected, malformed }
    }

    pub fn is_empty(&self) -> bool {
        self.expected.is_empty() && self.malformed.is_empty()
    }

    /// The faults of one test that no annotation expects. Each annotation excuses one of them.
    pub fn unexpected(&mut self, faults: Diagnostics) -> Diagnostics {
        let mut faults: Vec<_> = faults.into_iter().collect();
        for annotation in &mut self.expected {
            if let Some(index) = faults.iter().position(|fault| annotation.expects(fault)) {
                faults.remove(index);
                annotation.met = true;
            }
        }
        faults.into_iter().map(|fault| self.escalate(fault)).collect()
    }

    /// An error for each annotation that no test has met, and for each that is malformed.
    pub fn unmet(&self) -> Vec<Diagnostic> {
        let unmet = self.expected.iter().filter(|annotation| !annotation.met).map(|annotation| {
            let Annotation { severity, text, .. } = annotation;
            let article = if *severity == Severity::Error { "an" } else { "a" };
            let place = annotation.column.map_or("on this line".into(), |column| format!("at column {column}"));
            Diagnostic::error(
                Code::TestFailed,
                format!("expected {article} {severity} {place} that says \"{text}\", but there is none"),
            )
            .at(annotation.origin.clone())
        });
        let mut errors: Vec<_> = unmet.chain(self.malformed.iter().cloned()).collect();
        errors.sort_by_key(|error| error.origin.as_ref().map(|origin| (origin.line, origin.column)));
        errors
    }

    /// Turns an unexpected warning into an error, if the file expects any warning.
    fn escalate(&self, fault: Diagnostic) -> Diagnostic {
        if fault.is_error() || self.expected.iter().all(|annotation| annotation.severity == Severity::Error) {
            return fault;
        }
        let place = places(&fault).find(|place| place.file.name == self.file.name).or(fault.origin.as_ref());
        Diagnostic::error(Code::TestFailed, format!("unexpected warning: {}", fault.message))
            .at(place.cloned())
            .with_help("a file with a `--~ warning` must annotate every warning")
    }
}

impl Annotation {
    fn parse(comment: &str, origin: &SourceOrigin) -> Option<Self> {
        let (head, text) = comment.split_once(':')?;
        let (severity, column) = match head.split_whitespace().collect::<Vec<_>>()[..] {
            [severity] => (severity, None),
            [severity, column] => (severity, Some(column.parse().ok()?)),
            _ => return None,
        };
        let severity = [Severity::Error, Severity::Warning].into_iter().find(|known| known.to_string() == severity)?;
        let text = Some(text.trim()).filter(|text| !text.is_empty())?.to_owned();
        Some(Self { origin: origin.clone(), severity, column, text, met: false })
    }

    /// Whether this annotation describes a fault. A fault that has no place may be expected on any line.
    fn expects(&self, fault: &Diagnostic) -> bool {
        let is_here = |place: &SourceOrigin| {
            place.file.name == self.origin.file.name
                && place.line == self.origin.line
                && self.column.is_none_or(|column| column == place.column.max(1))
        };
        let is_placed = if fault.origin.is_some() { places(fault).any(is_here) } else { self.column.is_none() };
        is_placed && fault.severity == self.severity && fault.message.contains(&self.text)
    }
}

/// A fault's own place, and then the calls that led there.
fn places(fault: &Diagnostic) -> impl Iterator<Item = &SourceOrigin> {
    fault.origin.iter().flat_map(|origin| std::iter::once(origin).chain(origin.callers()))
}

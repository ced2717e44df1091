//! Diagnostics as people and tools read them.

use annotate_snippets::renderer::{DEFAULT_ERROR_STYLE, DEFAULT_WARNING_STYLE, Style};
use annotate_snippets::{Annotation, AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use serde_json::{Value, json};

use super::{Diagnostic, SourceOrigin, token};

/// Recursion can leave thousands of calls. Those nearest the fault, and the author's, say enough.
const CALLS_SHOWN: usize = 6;

/// How a diagnostic is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Report {
    /// The first line, the source line with a caret, the other places involved, the calls that led
    /// there, and help.
    Human,
    /// The same, with a terminal's colours.
    Colored,
    /// Only `file:line:column (owner): message`.
    Short,
    /// One JSON object on one line.
    Json,
}

impl Report {
    /// The diagnostic in this form, with no newline at the end.
    pub fn format(self, diagnostic: &Diagnostic) -> String {
        match self {
            Self::Human => headline(diagnostic) + &details(diagnostic, &Renderer::plain()),
            Self::Colored => {
                let style = if diagnostic.is_error() { DEFAULT_ERROR_STYLE } else { DEFAULT_WARNING_STYLE };
                let style = Style::bold(style);
                format!("{style}{}{style:#}{}", headline(diagnostic), details(diagnostic, &Renderer::styled()))
            }
            Self::Short => headline(diagnostic),
            Self::Json => diagnostic_json(diagnostic).to_string(),
        }
    }
}

/// What [`Report::Json`] prints, for placing inside other JSON.
pub(crate) fn diagnostic_json(diagnostic: &Diagnostic) -> Value {
    let place = |origin: Option<&SourceOrigin>, message: &str| {
        json!({
            "file": origin.map(|origin| &origin.file.name),
            "line": origin.map(|origin| origin.line),
            "column": origin.map(|origin| origin.column.max(1)),
            "endLine": origin.map(|origin| origin.end().0),
            "endColumn": origin.map(|origin| origin.end().1),
            "owner": origin.map(|origin| &origin.file.owner),
            "message": message,
        })
    };
    let mut object = place(diagnostic.origin.as_ref(), &diagnostic.message);
    object["severity"] = diagnostic.severity.to_string().into();
    object["code"] = diagnostic.code.name().into();
    object["related"] = other_places(diagnostic).map(|(origin, message)| place(Some(origin), message)).collect();
    object["help"] = diagnostic.help.as_deref().into();
    object
}

/// The first line. Names and `error()` messages come from scripts, so control characters in them are replaced.
fn headline(diagnostic: &Diagnostic) -> String {
    let prefix = if diagnostic.origin.is_none() && diagnostic.is_error() { "error: " } else { "" };
    let text = format!("{prefix}{diagnostic}");
    let printable = |letter: char| match letter {
        '\t' => ' ',
        _ if letter.is_control() => char::REPLACEMENT_CHARACTER,
        _ => letter,
    };
    text.lines().next().unwrap_or_default().chars().map(printable).collect()
}

fn details(diagnostic: &Diagnostic, renderer: &Renderer) -> String {
    let mut elements: Vec<Element> = Vec::new();
    elements.extend(
        diagnostic.origin.as_ref().and_then(|origin| quote(origin, AnnotationKind::Primary, "")).map(Into::into),
    );
    for (origin, message) in other_places(diagnostic) {
        match quote(origin, AnnotationKind::Context, message) {
            Some(snippet) => elements.push(snippet.path(&origin.file.name).into()),
            None => {
                let place = Origin::path(&origin.file.name).line(origin.line as usize);
                elements.push(place.char_column(origin.column.max(1) as usize).into());
                elements.push(Level::NOTE.message(message).into());
            }
        }
    }
    elements.extend(diagnostic.message.split_once('\n').map(|(_, rest)| Level::NOTE.message(rest).into()));
    elements.extend(diagnostic.help.as_ref().map(|help| Level::HELP.message(help).into()));
    if elements.is_empty() {
        return String::new();
    }
    let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
    format!("\n{}", renderer.render(&[Group::with_level(level).elements(elements)]).trim_end())
}

/// The calls that led to the fault, then each related place with the outermost call that led to it.
pub(crate) fn other_places(diagnostic: &Diagnostic) -> impl Iterator<Item = (&SourceOrigin, &str)> {
    let mut calls: Vec<_> = diagnostic.origin.iter().flat_map(SourceOrigin::callers).collect();
    calls.dedup_by(|a, b| (a.line, a.column, &a.file.name) == (b.line, b.column, &b.file.name));
    if calls.len() > CALLS_SHOWN {
        calls.drain(CALLS_SHOWN / 2..calls.len() - CALLS_SHOWN / 2);
    }
    let related = diagnostic.related.iter().flat_map(|related| {
        let call = related.origin.callers().last().filter(|call| call.file.name != related.origin.file.name);
        std::iter::once((&related.origin, &*related.message)).chain(call.map(|call| (call, "through this call")))
    });
    calls.into_iter().map(|call| (call, "called from here")).chain(related)
}

fn quote<'a>(origin: &'a SourceOrigin, kind: AnnotationKind, label: &'a str) -> Option<Snippet<'a, Annotation<'a>>> {
    let line = origin.source_line()?.trim_start_matches('\u{feff}');
    let annotation = kind.span(token(line, origin.column)).label((!label.is_empty()).then_some(label));
    Some(Snippet::source(line).line_start(origin.line as usize).annotation(annotation))
}

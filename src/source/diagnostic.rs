use std::fmt;

use super::{Code, SourceOrigin};

/// Whether a diagnostic stops the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// The work goes on.
    Warning,
    /// The work is refused.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// Another place that a diagnostic involves.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Related {
    /// The place.
    pub origin: SourceOrigin,
    /// Its part in the fault.
    pub message: String,
}

/// One fault, in its author's terms. It prints as `file:line:column (owner): message`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it stops the work.
    pub severity: Severity,
    /// What kind of fault it is.
    pub code: Code,
    /// One line that starts in lower case.
    pub message: String,
    /// Where the fault lies. Without one, the message names the file or flag at fault.
    pub origin: Option<SourceOrigin>,
    /// The other places involved.
    pub related: Vec<Related>,
    /// What to write instead.
    pub help: Option<String>,
}

impl Diagnostic {
    /// An error with no place yet.
    pub fn error(code: Code, message: impl Into<String>) -> Self {
        let (severity, message) = (Severity::Error, message.into());
        Self { severity, code, message, origin: None, related: Vec::new(), help: None }
    }

    /// A warning with no place yet.
    pub fn warning(code: Code, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    /// The error for a broken invariant. `what` says what was found, as in "the probe's results were not kept".
    pub(crate) fn bug(what: impl fmt::Display) -> Self {
        Self::error(Code::Internal, format!("{what}: this is a bug in jess"))
    }

    /// Places the fault, unless it has a place already.
    #[must_use]
    pub fn at(mut self, origin: impl Into<Option<SourceOrigin>>) -> Self {
        self.origin = self.origin.or(origin.into());
        self
    }

    /// Adds another place involved, if it is known.
    #[must_use]
    pub fn with_related(mut self, origin: impl Into<Option<SourceOrigin>>, message: impl Into<String>) -> Self {
        self.related.extend(origin.into().map(|origin| Related { origin, message: message.into() }));
        self
    }

    /// Says what to write instead.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Whether it stops the work.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(origin) = &self.origin {
            write!(f, "{origin}: ")?;
        }
        if !self.is_error() {
            write!(f, "{}: ", self.severity)?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

/// Everything that was wrong with one piece of work. It prints one diagnostic a line.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    /// Adds a diagnostic. If the same message is already there for the same place, that one stays,
    /// with the higher severity of the two.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        fn identity(Diagnostic { origin, message, .. }: &Diagnostic) -> (Option<(u32, u32, &str)>, &str) {
            (origin.as_ref().map(|origin| (origin.line, origin.column, origin.file.name.as_str())), message)
        }
        match self.0.iter_mut().find(|known| identity(known) == identity(&diagnostic)) {
            Some(known) => known.severity = known.severity.max(diagnostic.severity),
            None => self.0.push(diagnostic),
        }
    }

    /// Whether any of them stops the work.
    pub fn has_errors(&self) -> bool {
        self.0.iter().any(Diagnostic::is_error)
    }
}

impl std::ops::Deref for Diagnostics {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl<D: Into<Diagnostic>> Extend<D> for Diagnostics {
    fn extend<I: IntoIterator<Item = D>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.push(diagnostic.into()));
    }
}

impl<D: Into<Diagnostic>> FromIterator<D> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = D>>(diagnostics: I) -> Self {
        let mut all = Self::default();
        all.extend(diagnostics);
        all
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.iter().map(Diagnostic::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for Diagnostics {}

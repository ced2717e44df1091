use std::fmt;
use std::sync::Arc;

/// A file that origins point into.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceFile {
    /// The package or subsystem that the file belongs to.
    pub owner: String,
    /// The path as messages print it.
    pub name: String,
    /// The text that ran, kept so that a message quotes it even after the file has changed.
    pub text: Option<String>,
}

impl SourceFile {
    /// A file to share between its origins.
    pub fn new(owner: impl Into<String>, name: impl Into<String>, text: Option<String>) -> Arc<Self> {
        Arc::new(Self { owner: owner.into(), name: name.into(), text })
    }
}

/// The place where something was declared. It prints as `file:line:column (owner)`.
#[derive(Clone, Eq)]
#[non_exhaustive]
pub struct SourceOrigin {
    /// The file, with its owner.
    pub file: Arc<SourceFile>,
    /// Counts from 1.
    pub line: u32,
    /// Counts characters from 1. It is 0 where only the line is known.
    pub column: u32,
    /// The call that led here, where that helps an author find their own part in it.
    pub caller: Option<Arc<SourceOrigin>>,
    /// The variable that takes the value which is made here.
    pub(crate) variable: Option<Arc<str>>,
}

/// A place is the same whichever variable takes its value.
impl PartialEq for SourceOrigin {
    fn eq(&self, other: &Self) -> bool {
        (self.line, self.column, &self.file, &self.caller) == (other.line, other.column, &other.file, &other.caller)
    }
}

impl SourceOrigin {
    /// An origin in a file whose text is not at hand.
    pub fn new(owner: impl Into<String>, file: impl Into<String>, line: u32, column: u32) -> Self {
        Self::in_file(SourceFile::new(owner, file, None), line, column)
    }

    /// An origin in a shared file.
    pub fn in_file(file: Arc<SourceFile>, line: u32, column: u32) -> Self {
        Self { file, line, column, caller: None, variable: None }
    }

    /// The same place, reached from `caller`.
    #[must_use]
    pub fn called_from(mut self, caller: impl Into<Arc<SourceOrigin>>) -> Self {
        self.caller = Some(caller.into());
        self
    }

    /// The same place, as one whose value goes to a variable.
    #[cfg(feature = "lua")]
    pub(crate) fn naming(self, variable: Option<Arc<str>>) -> Self {
        Self { variable, ..self }
    }

    /// The calls that led here, innermost first.
    pub fn callers(&self) -> impl Iterator<Item = &SourceOrigin> {
        std::iter::successors(self.caller.as_deref(), |origin| origin.caller.as_deref())
    }

    /// This place or, if it is in one of jess's own modules, the innermost call in the user's files that led here.
    pub(crate) fn in_script(&self) -> &Self {
        let mut chain = std::iter::once(self).chain(self.callers());
        chain.find(|origin| !origin.file.name.starts_with("@jess/")).unwrap_or(self)
    }

    /// The line and column just past the token that the origin points at. Where only the line is known, that is
    /// the end of the line. Where the file's text is not at hand, it is one column past the start.
    pub fn end(&self) -> (u32, u32) {
        let start = self.column.max(1);
        let column = self.source_line().map_or(start, |line| {
            let line = line.trim_start_matches('\u{feff}');
            line[..super::token(line, self.column).end].chars().count() as u32 + 1
        });
        (self.line, column.max(start.saturating_add(1)))
    }

    /// The text of the origin's line, without its ending.
    pub fn source_line(&self) -> Option<&str> {
        self.file.text.as_deref()?.lines().nth(self.line.checked_sub(1)? as usize)
    }
}

impl fmt::Display for SourceOrigin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let SourceFile { owner, name, .. } = &*self.file;
        write!(f, "{name}:{}:{} ({owner})", self.line, self.column.max(1))
    }
}

impl fmt::Debug for SourceOrigin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.owner)
    }
}

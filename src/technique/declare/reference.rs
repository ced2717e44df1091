use std::hash::{Hash, Hasher};

use crate::source::{Code, Diagnostic, SourceOrigin, did_you_mean};

/// A name that is looked up from its scope outward: `a/b/name`, then `a/name`, then `name`. Two
/// are equal when their names and scopes are.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reference {
    /// The name as it was written.
    pub name: String,
    /// The prefix in force where it was written: empty, or ending in `/`.
    pub scope: String,
    /// Where it was written.
    pub origin: Option<SourceOrigin>,
}

impl Reference {
    /// A name written inside a scope.
    pub fn new(name: impl Into<String>, scope: impl Into<String>, origin: Option<SourceOrigin>) -> Self {
        Self { name: name.into(), scope: scope.into(), origin }
    }

    /// What `find` gives for the innermost full name that it knows.
    pub(in crate::technique) fn resolve<T>(&self, find: impl Fn(&str) -> Option<T>) -> Option<T> {
        let ends = self.scope.rmatch_indices('/').map(|(slash, _)| slash + 1).chain([0]);
        ends.into_iter().find_map(|end| find(&format!("{}{}", &self.scope[..end], self.name)))
    }

    /// The error for a reference that found no `noun` among `names`.
    pub(in crate::technique) fn unknown<'a>(&self, noun: &str, names: impl Iterator<Item = &'a str>) -> Diagnostic {
        let message = format!("no {noun} is named \"{}\"{}", self.name, did_you_mean(&self.name, names));
        Diagnostic::error(Code::UnknownName, message).at(self.origin.clone())
    }
}

impl From<&str> for Reference {
    fn from(name: &str) -> Self {
        Self::new(name, "", None)
    }
}

impl PartialEq for Reference {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.scope) == (&other.name, &other.scope)
    }
}

impl Eq for Reference {}

impl Hash for Reference {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.name, &self.scope).hash(state);
    }
}

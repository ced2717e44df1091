//! Finds out which names would do at some place in a script.
//!
//! Wherever jess meets a name that it does not know, it looks through the right ones for a suggestion. So a tool puts
//! a made-up name at that place, runs the script, and learns those. Completion then needs no lists of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What each made-up name starts with.
const PREFIX: &str = "_jess_inquiry_";
const MOST_ANSWERS: usize = 1000;

/// The answers so far to each open inquiry, by its name. A script runs on a thread of its own, so they are global.
static OPEN: Mutex<BTreeMap<String, BTreeSet<String>>> = Mutex::new(BTreeMap::new());

fn open() -> MutexGuard<'static, BTreeMap<String, BTreeSet<String>>> {
    OPEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A made-up name, which is valid as a Luau identifier.
#[doc(hidden)]
pub struct Inquiry(String);

impl Inquiry {
    pub fn open() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let name = format!("{PREFIX}{}", COUNT.fetch_add(1, Ordering::Relaxed));
        open().insert(name.clone(), BTreeSet::new());
        Self(name)
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    /// The names that would have done in its place.
    pub fn answers(&self) -> BTreeSet<String> {
        open().get(&self.0).cloned().unwrap_or_default()
    }
}

impl Drop for Inquiry {
    fn drop(&mut self) {
        open().remove(&self.0);
    }
}

/// If a name ends in that of an inquiry, gives that.
pub(super) fn inquiry_in(name: &str) -> Option<&str> {
    name.find(PREFIX).map(|start| &name[start..])
}

pub(super) fn answer<S: AsRef<str>>(inquiry: &str, names: impl IntoIterator<Item = S>) {
    let names: Vec<_> = names.into_iter().take(MOST_ANSWERS).map(|name| name.as_ref().to_owned()).collect();
    if let Some(answers) = open().get_mut(inquiry).filter(|answers| answers.len() < MOST_ANSWERS) {
        answers.extend(names);
    }
}

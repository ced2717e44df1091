//! What the runs through a document have shown of it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::Location;

use super::names::{Name, NameKind, names};
use crate::lsp::job::{Job, Ran};
use crate::lsp::places::{Places, chain};
use crate::lua::observer::{Seen, SpotKind};
use crate::source::Code;

/// How many entry files are run to answer a question about a module.
const MOST_ENTRIES: usize = 8;

#[derive(Clone, Default)]
pub(in crate::lsp) struct Insight {
    /// The text that its bytes refer to.
    pub(super) text: Arc<str>,
    pub(super) facts: Vec<Fact>,
    pub(super) names: Vec<Placed>,
    /// Whether a run ended in an error, and so may not have reached all of the document.
    pub(super) has_errors: bool,
}

/// A spot that a run has reached, and its distinct values.
#[derive(Clone)]
pub(super) struct Fact {
    pub kind: SpotKind,
    pub bytes: Range<usize>,
    pub values: Vec<Seen>,
}

#[derive(Clone)]
pub(super) struct Placed {
    pub name: Name,
    /// Where it is declared, or else the nearest call that led there and that the editor can show.
    pub location: Option<Location>,
    /// If the document itself declares it, the byte of that call's name.
    pub at: Option<usize>,
}

impl Insight {
    /// Runs entry files, until what is known of the document `key` is enough.
    pub(super) fn gather(job: &Job, key: &Path, entries: &[PathBuf], is_enough: impl Fn(&Self) -> bool) -> Self {
        let mut insight = Self { text: job.text(key).map(|text| text.content).unwrap_or_default(), ..Self::default() };
        for entry in entries.iter().take(MOST_ENTRIES) {
            let ran = job.run(entry, Some(key));
            let is_slow = ran.has(Code::TimeLimit);
            insight.add(job, key, ran);
            if is_slow || job.is_cancelled() || is_enough(&insight) {
                break;
            }
        }
        insight
    }

    fn add(&mut self, job: &Job, key: &Path, Ran { faults, notes }: Ran) {
        self.has_errors |= faults.has_errors();
        let spots = notes.spots.into_iter().zip(notes.values).filter(|(_, values)| !values.is_empty());
        self.merge(spots.map(|(spot, values)| Fact { kind: spot.kind, bytes: spot.bytes, values }), true);

        let mut places = Places::new(job, key);
        let techniques = notes.techniques.iter().take_while(|_| !job.is_cancelled());
        let placed = techniques.flat_map(|(technique, options)| names(technique, options)).map(|name| {
            let own = name.origin.as_ref().and_then(|origin| places.of(origin));
            let at = own.filter(|place| place.file.key.as_deref() == Some(key)).map(|place| place.bytes.start);
            let location = name.origin.iter().flat_map(chain).find_map(|origin| places.of(origin));
            Placed { location: location.map(|place| place.location()), at, name }
        });
        self.names.extend(placed);
        let mut seen = HashSet::new();
        self.names.retain(|it| seen.insert((it.name.kind, it.name.name.clone(), it.location.clone())));
    }

    /// Adds facts. Those for a spot that has values already are dropped, unless `joins` is set.
    fn merge(&mut self, facts: impl Iterator<Item = Fact>, joins: bool) {
        let identity = |fact: &Fact| (std::mem::discriminant(&fact.kind), fact.bytes.clone());
        let known: HashMap<_, _> = self.facts.iter().map(identity).zip(0usize..).collect();
        for fact in facts {
            let Some(&index) = known.get(&identity(&fact)) else {
                self.facts.push(fact);
                continue;
            };
            let values = &mut self.facts[index].values;
            let new: Vec<_> = fact.values.into_iter().filter(|value| joins && !values.contains(value)).collect();
            values.extend(new);
        }
    }

    /// Fills in what an error kept the runs from reaching, from an earlier text. Hints then stay while a line is
    /// half typed.
    pub(super) fn fill_from(&mut self, earlier: &Self) {
        let edit = Edit::between(&earlier.text, &self.text);
        let facts = earlier.facts.iter().filter_map(|fact| {
            let kind = match fact.kind {
                SpotKind::Declaration(end) => SpotKind::Declaration(edit.byte(end).unwrap_or(0)),
                SpotKind::Operator(at) => SpotKind::Operator(edit.range(at..at + 1)?.start),
                kind => kind,
            };
            let bytes = match kind {
                // Only its keyword has to be as it was.
                SpotKind::Loop => edit.range(fact.bytes.start..fact.bytes.start + 1)?,
                _ => edit.range(fact.bytes.clone())?,
            };
            Some(Fact { kind, bytes, values: fact.values.clone() })
        });
        let loops: HashSet<_> = self.of_kind(SpotKind::Loop).map(|fact| fact.bytes.start).collect();
        self.merge(facts.filter(|fact| fact.kind != SpotKind::Loop || !loops.contains(&fact.bytes.start)), false);

        let known: HashSet<_> = self.names.iter().map(|it| (it.name.kind, it.name.name.clone())).collect();
        let missing = earlier.names.iter().filter(|it| !known.contains(&(it.name.kind, it.name.name.clone())));
        self.names.extend(missing.map(|it| Placed { at: it.at.and_then(|at| edit.byte(at)), ..it.clone() }));
    }

    pub(super) fn of_kind(&self, kind: SpotKind) -> impl Iterator<Item = &Fact> {
        self.facts.iter().filter(move |fact| fact.kind == kind)
    }

    /// The variable, field or call that ends at a byte.
    pub(super) fn value_ending_at(&self, end: usize) -> Option<&Fact> {
        let is_value = |fact: &&Fact| matches!(fact.kind, SpotKind::Value | SpotKind::Declaration(_));
        self.facts.iter().filter(is_value).find(|fact| fact.bytes.end == end)
    }

    pub(super) fn named(&self, kind: NameKind) -> impl Iterator<Item = &Placed> {
        self.names.iter().filter(move |placed| placed.name.kind == kind)
    }

    /// The resources that are among some values.
    pub(super) fn resources(&self, values: &[Seen]) -> Vec<&Placed> {
        let is_seen =
            |it: &&Placed| values.iter().any(|value| matches!(value, Seen::Resource(name) if *name == it.name.name));
        self.named(NameKind::Resource).filter(is_seen).collect()
    }
}

/// The one stretch in which two texts differ.
struct Edit {
    old: Range<usize>,
    new_end: usize,
}

impl Edit {
    fn between(old: &str, new: &str) -> Self {
        let start = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
        let ends = old.as_bytes()[start..].iter().rev().zip(new.as_bytes()[start..].iter().rev());
        let kept = ends.take_while(|(old, new)| old == new).count();
        Self { old: start..old.len() - kept, new_end: new.len() - kept }
    }

    /// Where a byte of the old text is now, unless it lay within the stretch.
    fn byte(&self, byte: usize) -> Option<usize> {
        if byte <= self.old.start { Some(byte) } else { Some(byte.checked_sub(self.old.end)? + self.new_end) }
    }

    fn range(&self, bytes: Range<usize>) -> Option<Range<usize>> {
        if bytes.end <= self.old.start {
            return Some(bytes);
        }
        let start = bytes.start.checked_sub(self.old.end)? + self.new_end;
        Some(start..start + bytes.len())
    }
}

//! What can follow a dot: the swizzles of a vector, and those fields of a table that hold shader values.

use std::ops::Range;

use lsp_types::CompletionItemKind;

use super::repair::{parses, repair};
use super::{Completion, Offer};
use crate::lsp::ask::insight::Insight;
use crate::lsp::ask::values::shader_types;
use crate::lsp::text::Tokens;
use crate::lua::observer::Seen;
use crate::shader::{Swizzle, Type};

const LETTERS: [&str; 2] = ["xyzw", "rgba"];

impl Completion<'_> {
    pub(super) fn members(&self, tokens: &Tokens, dot: usize, word: Range<usize>) -> Option<Vec<Offer>> {
        let last = dot.checked_sub(1).filter(|&last| tokens.ends_chain(last))?;
        let base = tokens.span(&(tokens.chain_start(last)?..dot));
        let values = self
            .run_to(tokens, base.clone(), word.end)
            .or_else(|| self.recall(&tokens.text[base.clone()], base.start))?;
        let mut offers = swizzles(&values, &tokens.text[word]);
        for value in &values {
            let Seen::Fields(fields) = value else { continue };
            for (name, ty) in fields {
                if offers.iter().all(|offer| offer.label != *name) {
                    offers.push(field(name.clone(), ty.to_string()));
                }
            }
        }
        Some(offers)
    }

    /// The values of the expression at the bytes `base`, from a text without the dot and the word after it.
    fn run_to(&self, tokens: &Tokens, base: Range<usize>, word_end: usize) -> Option<Vec<Seen>> {
        let next = tokens.word(tokens.first_from(word_end));
        let is_assigned = next.ends_with('=') && !matches!(next, "==" | "~=" | "<=" | ">=");
        // A call makes a statement of it. That fails when it runs, but only after the value has been seen.
        let endings: &[&str] = if is_assigned { &["._"] } else { &["", "()"] };
        let repaired =
            |ending: &&str| repair(self.job, &self.replaced(base.end..word_end, ending), base.end + ending.len());
        let (text, end) = match endings.iter().find_map(repaired) {
            Some(text) => (text, base.end),
            None => self.alone_on_its_line(base)?,
        };
        let insight = self.run(&text, |insight| insight.value_ending_at(end).is_some());
        Some(insight.value_ending_at(end)?.values.clone())
    }

    /// The text with nothing on the expression's line but a use of it, and the byte at which it then ends.
    fn alone_on_its_line(&self, base: Range<usize>) -> Option<(String, usize)> {
        let text = &self.document.text.content;
        let start = text[..base.start].rfind('\n').map_or(0, |at| at + 1);
        let end = text[base.end..].find('\n').map_or(text.len(), |at| base.end + at);
        let line = format!("local _={}", &text[base]);
        Some((self.replaced(start..end, &line), start + line.len())).filter(|(text, _)| parses(text))
    }

    /// The values that the nearest expression with the same spelling had in an earlier text.
    fn recall(&self, written: &str, near: usize) -> Option<Vec<Seen>> {
        let Insight { facts, text, .. } = self.earlier?;
        let alike = facts.iter().filter(|fact| text.get(fact.bytes.clone()) == Some(written));
        Some(alike.min_by_key(|fact| (fact.bytes.start > near, fact.bytes.start.abs_diff(near)))?.values.clone())
    }
}

fn field(label: String, detail: String) -> Offer {
    Offer { text: label.clone(), label, detail: Some(detail), kind: CompletionItemKind::Field }
}

/// A Vec4f has 680 swizzles. So those offered are the runs of letters in order, and `typed` with one more letter.
/// Where the value has several types, they are those of the widest, and say if they do not suit all.
fn swizzles(values: &[Seen], typed: &str) -> Vec<Offer> {
    let vectors = shader_types(values)
        .filter_map(|ty| if let Type::Vector(scalar, width) = ty { Some((scalar, width)) } else { None });
    let mut vectors: Vec<_> = vectors.collect();
    vectors.sort_by_key(|&(_, width)| width);
    let (Some(&(narrow_scalar, narrowest)), Some(&(scalar, width))) = (vectors.first(), vectors.last()) else {
        return Vec::new();
    };
    let mut words: Vec<String> = Vec::new();
    for letters in LETTERS.map(|letters| &letters[..usize::from(width)]) {
        for length in 1..=letters.len() {
            words.extend((0..=letters.len() - length).map(|start| letters[start..start + length].to_owned()));
        }
        if !typed.is_empty() && typed.chars().all(|letter| letters.contains(letter)) {
            let longer = letters.chars().map(|letter| format!("{typed}{letter}"));
            let more: Vec<_> =
                std::iter::once(typed.to_owned()).chain(longer).filter(|it| !words.contains(it)).collect();
            words.extend(more);
        }
    }
    words.retain(|word| word.len() <= 4);
    let offer = |word: String| {
        let ty = Type::of(scalar, word.len() as u8);
        let suits_all = Swizzle::parse(&word).is_some_and(|swizzle| swizzle.lanes().all(|lane| lane < narrowest));
        let caveat = format!("{ty}, but not of a {}", Type::of(narrow_scalar, narrowest));
        field(word, if suits_all { ty.to_string() } else { caveat })
    };
    words.into_iter().map(offer).collect()
}

//! Inlay hints.

use std::ops::Range;

use lsp_types::{InlayHint, InlayHintKind};

use super::insight::{Fact, Insight};
use super::values::{Time, constants, shader_types, types};
use crate::lsp::text::{Kind, Text, Tokens};
use crate::lua::observer::SpotKind;

/// The bytes of the longest constant that is shown. Hover shows the others.
const LONGEST_VALUE: usize = 48;
const MOST_HINTS: usize = 5000;

struct Hint {
    at: usize,
    label: String,
    side: Side,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    /// A type that is written against the name before it.
    AfterName,
    /// A type before a name that has an annotation already.
    BeforeName,
    /// A remark after the code.
    Apart,
}

pub(super) fn hints(insight: &Insight, text: &Text, bytes: Range<usize>) -> Vec<InlayHint> {
    let tokens = Tokens::new(&text.content);
    let mut hints = Vec::new();
    for fact in &insight.facts {
        let index = tokens.first_from(fact.bytes.start);
        match fact.kind {
            SpotKind::Declaration(end) if tokens.bytes(index) == fact.bytes && tokens.word(index) != "_" => {
                hints.extend(type_hint(insight, &tokens, index, fact));
                hints.extend(value_hint(&tokens, index, end, fact));
            }
            SpotKind::Condition => hints.extend(branch_hint(&tokens, index, fact)),
            SpotKind::Loop => hints.extend(loop_hint(&tokens, index, fact)),
            _ => {}
        }
    }
    hints.retain(|hint| bytes.start <= hint.at && hint.at <= bytes.end);
    hints.sort_by_key(|hint| hint.at);
    let convert = |Hint { at, label, side }| InlayHint {
        position: text.position(at),
        label: label.into(),
        kind: (side != Side::Apart).then_some(InlayHintKind::Type),
        padding_left: Some(side == Side::Apart),
        padding_right: Some(side == Side::BeforeName),
        text_edits: None,
        tooltip: None,
        data: None,
    };
    hints.into_iter().take(MOST_HINTS).map(convert).collect()
}

/// The type of a variable that holds a shader value, or the format of one that holds a target.
fn type_hint(insight: &Insight, tokens: &Tokens, name: usize, Fact { bytes, values, .. }: &Fact) -> Option<Hint> {
    let label = if shader_types(values).next().is_some() {
        types(values)?
    } else {
        let mut formats: Vec<_> = insight.resources(values).iter().map(|placed| placed.name.detail.clone()).collect();
        formats.sort();
        formats.dedup();
        Some(formats.join(" | ")).filter(|label| !label.is_empty())?
    };
    Some(match tokens.word(name + 1) {
        ":" => Hint { at: bytes.start, label, side: Side::BeforeName },
        _ => Hint { at: bytes.end, label: format!(": {label}"), side: Side::AfterName },
    })
}

/// The value of a local that is always the same, unless its statement spells that out.
fn value_hint(tokens: &Tokens, name: usize, end: usize, fact: &Fact) -> Option<Hint> {
    let [value] = <[String; 1]>::try_from(constants(&fact.values)?).ok()?;
    let is_alone = matches!(tokens.word_before(name, 1), "local" | "const") && tokens.word(name + 1) != ",";
    let after = tokens.first_from(end);
    let equals = (name..after).find(|&index| tokens.word(index) == "=")?;
    let is_spelled_out = (equals + 1..after).all(|index| is_literal(tokens, index));
    let is_shown = is_alone && !is_spelled_out && value.len() <= LONGEST_VALUE;
    is_shown.then(|| Hint { at: end, label: format!("= {value}"), side: Side::Apart })
}

/// Whether a token is one that `-1`, `"text"` or `shader.vec3(0, 1, 0)` is made of.
fn is_literal(tokens: &Tokens, index: usize) -> bool {
    let word = tokens.word(index);
    let is_constructor = ["vec", "ivec", "uvec", "hvec", "mat", "float", "half", "int", "uint", "bool"]
        .iter()
        .any(|it| word.starts_with(it));
    match word {
        "shader" | "." | "(" | ")" | "," | "true" | "false" => true,
        "-" => matches!(tokens.word_before(index, 1), "=" | "(" | ","),
        _ if tokens.is(index, Kind::Name) => is_constructor && tokens.word(index + 1) == "(",
        _ => tokens.is(index, Kind::Number) || tokens.is(index, Kind::String) && !word.starts_with('`'),
    }
}

fn branch_hint(tokens: &Tokens, first: usize, fact: &Fact) -> Option<Hint> {
    let then = tokens.first_from(fact.bytes.end);
    let is_branch = matches!(tokens.word_before(first, 1), "if" | "elseif") && tokens.word(then) == "then";
    is_branch.then(|| time_hint(tokens, then, Time::of_condition(&fact.values)))
}

fn loop_hint(tokens: &Tokens, keyword: usize, fact: &Fact) -> Option<Hint> {
    let opens_body = |&index: &usize| {
        matches!(tokens.word(index), "do" | "repeat") && tokens.parent(index) == tokens.parent(keyword)
    };
    matches!(tokens.word(keyword), "for" | "while" | "repeat").then_some(())?;
    Some(time_hint(tokens, (keyword..tokens.count()).find(opens_body)?, Time::of_loop(&fact.values)))
}

fn time_hint(tokens: &Tokens, after: usize, time: Time) -> Hint {
    Hint { at: tokens.bytes(after).end, label: time.label().into(), side: Side::Apart }
}

//! Tells from the tokens round a string or a key what it names.

use super::insight::{Insight, Placed};
use super::names::NameKind;
use crate::lsp::text::{Kind, Tokens};
use crate::source::has_tail;

/// The token under the cursor or, where the cursor is just past a word or string, that.
pub(super) fn token_at(tokens: &Tokens, cursor: usize) -> Option<usize> {
    let is_word = |&index: &usize| !tokens.is(index, Kind::Symbol);
    let under = tokens.at(cursor);
    under.filter(is_word).or(under).or_else(|| tokens.at(cursor.checked_sub(1)?).filter(is_word))
}

/// If a token starts an argument, gives the token that names the function, and the argument's position from 0.
pub(super) fn argument(tokens: &Tokens, index: usize) -> Option<(usize, usize)> {
    if tokens.is(index, Kind::String) && tokens.is(index.wrapping_sub(1), Kind::Name) {
        return Some((index - 1, 0));
    }
    let opener = tokens.parent(index).filter(|&opener| tokens.word(opener) == "(")?;
    let commas = (opener..index).filter(|&at| tokens.word(at) == "," && tokens.parent(at) == Some(opener)).count();
    matches!(tokens.word_before(index, 1), "(" | ",").then_some((opener.checked_sub(1)?, commas))
}

/// If a token is where a field of a table starts, gives the table's opening brace.
pub(super) fn table_of_key(tokens: &Tokens, index: usize) -> Option<usize> {
    let first = if tokens.is(index, Kind::String) && tokens.word_before(index, 1) == "[" { index - 1 } else { index };
    let starts_field = matches!(tokens.word_before(first, 1), "{" | "," | ";");
    let is_key = !tokens.is(first, Kind::String) && starts_field;
    tokens.parent(first).filter(|&brace| is_key && tokens.word(brace) == "{")
}

/// The key of the field whose value starts at a token.
pub(super) fn key_of<'a>(tokens: &Tokens<'a>, value: usize) -> Option<&'a str> {
    let is_field = tokens.word_before(value, 1) == "=" && table_of_key(tokens, value.checked_sub(2)?).is_some();
    is_field.then(|| tokens.word_before(value, 2))
}

pub(super) fn is_required(tokens: &Tokens, index: usize) -> bool {
    argument(tokens, index).is_some_and(|(name, position)| (tokens.word(name), position) == ("require", 0))
}

/// What kind of thing a string or a key refers to, if it is one that a technique declares.
pub(super) fn kind_named(tokens: &Tokens, index: usize) -> Option<NameKind> {
    if let Some(table) = table_of_key(tokens, index) {
        return matches!(key_of(tokens, table)?, "bind" | "set").then_some(NameKind::Setting);
    }
    tokens.inside(index)?;
    let call = argument(tokens, index).map(|(name, position)| (tokens.word(name), position));
    match (call, key_of(tokens, index)) {
        (Some(("after" | "findPass" | "setProgram", 0)), _) | (_, Some("before")) => Some(NameKind::Pass),
        (Some(("find" | "intercept", 0) | ("read", 1)), _) | (_, Some("target")) => Some(NameKind::Resource),
        (Some(("parameter", 0)), _) => Some(NameKind::Setting),
        _ => None,
    }
}

/// What a token declares or refers to. A call in a loop or a function can declare several things.
pub(super) fn names_at<'a>(insight: &'a Insight, tokens: &Tokens, index: usize) -> Vec<&'a Placed> {
    let first_argument =
        argument(tokens, index).filter(|&(_, position)| position == 0 && tokens.is(index, Kind::String));
    let call = tokens.bytes(first_argument.map_or(index, |(name, _)| name)).start;
    let declared: Vec<_> = insight.names.iter().filter(|placed| placed.at == Some(call)).collect();
    let reference = kind_named(tokens, index).zip(tokens.spelling(index));
    let Some((kind, bytes)) = reference.filter(|_| declared.is_empty()) else { return declared };
    // A test's `target` may end in views, as in `bloom:mip(2)`.
    let written = &tokens.text[bytes];
    let name = if kind == NameKind::Resource { written.split(':').next().unwrap_or(written) } else { written };
    let mut found: Vec<_> = insight.named(kind).filter(|placed| has_tail(&placed.name.name, name)).collect();
    let rank = |placed: &Placed| (placed.at.is_none(), placed.name.name != name);
    let best = found.iter().map(|placed| rank(placed)).min();
    found.retain(|placed| Some(rank(placed)) == best);
    found
}

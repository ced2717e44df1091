//! Finishes a half-typed line, so that its file parses.

use mlua::chunk::Compiler;

use crate::lsp::job::Job;
use crate::lsp::text::Tokens;
use crate::lua::with_stack;

/// What a line may still lack once its brackets are closed.
const ENDINGS: [&str; 9] = ["", ",", " then", " then end", " do", " do end", ",0 do end", " end", " then 0 else 0"];

pub(super) fn parses(text: &str) -> bool {
    with_stack(|| Compiler::new().set_optimization_level(0).compile(text).is_ok())
}

/// A text that parses, and that is the same up to the byte `cursor`.
pub(super) fn repair(job: &Job, text: &str, cursor: usize) -> Option<String> {
    let tokens = Tokens::new(text);
    let line_end = text[cursor..].find('\n').map_or(text.len(), |at| cursor + at);
    let last = tokens.first_from(line_end).checked_sub(1)?;
    let mut additions = Vec::new();
    for last in [last, tokens.first_from(cursor).checked_sub(1)?] {
        let (at, closers) = (tokens.bytes(last).end.max(cursor), closers(&tokens, last));
        for addition in ENDINGS.map(|ending| (at, format!("{closers}{ending} "))) {
            if !additions.contains(&addition) {
                additions.push(addition);
            }
        }
    }
    let candidates = additions.iter().map(|(at, addition)| [&text[..*at], addition, &text[*at..]].concat());
    candidates.take_while(|_| !job.is_cancelled()).find(|text| parses(text))
}

/// What closes the brackets round a token that are never closed.
fn closers(tokens: &Tokens, last: usize) -> String {
    let open = std::iter::successors(tokens.parent(last), |&opener| tokens.parent(opener));
    let closer = |opener: usize| match tokens.word(opener) {
        _ if tokens.partner(opener).is_some() => None,
        "(" => Some(')'),
        "{" => Some('}'),
        "[" => Some(']'),
        _ => None,
    };
    open.map_while(closer).collect()
}

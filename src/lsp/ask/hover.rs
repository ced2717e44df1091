//! Hover.

use lsp_types::{Contents, Hover, MarkupContent, MarkupKind};

use super::context::{names_at, token_at};
use super::insight::{Fact, Insight, Placed};
use super::values::{Time, code_block, constants, short_list, types};
use crate::lsp::text::{Kind, Text, Tokens};
use crate::lua::observer::SpotKind;

/// How many of the things that one call declares are described.
const MOST_DESCRIBED: usize = 6;

pub(super) fn hover(insight: &Insight, text: &Text, cursor: usize) -> Option<Hover> {
    let tokens = Tokens::new(&text.content);
    let index = token_at(&tokens, cursor)?;
    let value = describe_names(names_at(insight, &tokens, index))
        .or_else(|| describe_control(insight, &tokens, index))
        .or_else(|| describe_value(insight, &tokens, index))?;
    let contents = Contents::MarkupContent(MarkupContent { kind: MarkupKind::Markdown, value });
    Some(Hover { contents, range: Some(text.range(tokens.bytes(index))) })
}

fn describe_names(names: Vec<&Placed>) -> Option<String> {
    let mut parts: Vec<_> = names.iter().take(MOST_DESCRIBED).map(|placed| placed.name.description.clone()).collect();
    if names.len() > MOST_DESCRIBED {
        parts.push(format!("and {} more", names.len() - MOST_DESCRIBED));
    }
    (!parts.is_empty()).then(|| parts.join("\n\n"))
}

fn describe_control(insight: &Insight, tokens: &Tokens, index: usize) -> Option<String> {
    let starting = |kind, index| insight.of_kind(kind).find(|fact| fact.bytes.start == tokens.bytes(index).start);
    let words = match tokens.word(index) {
        "if" | "elseif" => match Time::of_condition(&starting(SpotKind::Condition, index + 1)?.values) {
            Time::Load => "This branch is decided at **load time**. Only the arm that is taken reaches a shader.",
            Time::Gpu => "This branch is decided on the **GPU**, since its condition is a Bool.",
            Time::Both => "This branch is decided at **load time** in some uses, and on the **GPU** in others.",
        },
        "for" | "while" | "repeat" => match Time::of_loop(&starting(SpotKind::Loop, index)?.values) {
            Time::Load => "This loop runs at **load time**. In a shader, it is unrolled.",
            Time::Gpu => "This loop runs on the **GPU**, since a shader value decides when it ends.",
            Time::Both => "This loop runs at **load time** for some turns or uses, and on the **GPU** for others.",
        },
        _ => return None,
    };
    Some(words.into())
}

fn describe_value(insight: &Insight, tokens: &Tokens, index: usize) -> Option<String> {
    let (word, bytes) = (tokens.word(index), tokens.bytes(index));
    if let Some(fact) = insight.of_kind(SpotKind::Operator(bytes.start)).next() {
        return describe_fact(insight, &format!("… {word} …"), fact);
    }
    let ending_in =
        |label: &str, last: usize| describe_fact(insight, label, insight.value_ending_at(tokens.bytes(last).end)?);
    match word {
        "(" | "[" => ending_in(if word == "(" { "(…)" } else { "[…]" }, tokens.partner(index)?),
        ")" | "]" => ending_in(if word == ")" { "(…)" } else { "[…]" }, index),
        // On the name of a function, the result of the call is what is of interest.
        _ if tokens.is(index, Kind::Name) => ending_in(word, index).or_else(|| {
            ending_in(&format!("{word}(…)"), tokens.partner(index + 1).filter(|_| tokens.word(index + 1) == "(")?)
        }),
        _ => None,
    }
}

fn describe_fact(insight: &Insight, label: &str, Fact { values, .. }: &Fact) -> Option<String> {
    let Some(types) = types(values) else { return describe_names(insight.resources(values)) };
    let Some(constants) = constants(values) else { return Some(code_block(&format!("{label}: {types}"))) };
    let note =
        if constants.len() == 1 { "Known at load time." } else { "Known at load time, and differs from use to use." };
    Some(format!("{}\n{note}", code_block(&format!("{label}: {types} = {}", short_list(constants)))))
}

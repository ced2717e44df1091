//! Turns the suggestion in a diagnostic into an edit.
//!
//! A suggestion exists only as words, so this is the one place that reads a message. `tests/lsp/fixes.rs` applies a
//! fix of each kind, which keeps the two in step. Where the words could mean several places, there is no fix.

use std::ops::Range;

use crate::lsp::text::{Kind, Tokens};
use crate::source::{Diagnostic, did_you_mean};

#[derive(Default)]
pub(super) struct Advice {
    /// The bytes of a misspelt word or a whole annotation, which say more than the token that the fault points at.
    pub culprit: Option<Range<usize>>,
    pub fix: Option<Fix>,
}

pub(super) struct Fix {
    pub title: String,
    pub bytes: Range<usize>,
    pub text: String,
}

/// `place` is where the fault is shown.
pub(super) fn advise(fault: &Diagnostic, tokens: &Tokens, place: &Range<usize>) -> Advice {
    let site = Site { tokens, at: tokens.first_from(place.start), message: &fault.message };
    if let Some(annotation) = tokens.text[place.start..].lines().next().filter(|rest| rest.starts_with("--~")) {
        return Advice { culprit: Some(place.start..place.start + annotation.len()), fix: None };
    }
    if let Some(fix) = site.spelling() {
        let is_in_call = site.near().any(|index| tokens.bytes(index).contains(&fix.bytes.start));
        return Advice { culprit: is_in_call.then(|| fix.bytes.clone()), fix: Some(fix) };
    }
    let is_own_place = fault.origin.as_ref().is_some_and(|origin| origin.file.text.as_deref() == Some(tokens.text));
    let help = fault.help.as_deref().filter(|_| is_own_place).unwrap_or_default();
    let fix = site.missing_require().or_else(|| site.colon()).or_else(|| site.conversion(help));
    Advice { culprit: None, fix: fix.or_else(|| site.fourth_component(help)) }
}

struct Site<'a> {
    tokens: &'a Tokens<'a>,
    /// The token that the fault points at.
    at: usize,
    message: &'a str,
}

fn between<'a>(text: &'a str, before: &str, after: &str) -> Option<&'a str> {
    text.rsplit_once(before)?.1.strip_suffix(after)
}

impl Site<'_> {
    /// The tokens of the operation at fault, with its operands.
    fn near(&self) -> Range<usize> {
        let Self { tokens, at, .. } = *self;
        let chain = || Some(tokens.chain_start(at)?..tokens.chain_end(at)?.max(at + 2));
        let sides = || tokens.sides(at).map(|[left, right]| left.start..right.end);
        if tokens.is(at, Kind::Name) { chain() } else { sides() }.unwrap_or(at..at + 1)
    }

    /// For `did you mean "x"?` and `did you mean shader.x?`.
    fn spelling(&self) -> Option<Fix> {
        let (said, meant) = self.message.rsplit_once(": did you mean ")?;
        let meant = meant.strip_suffix('?')?.trim_matches('"');
        let tokens = self.tokens;
        let is_culprit = |&index: &usize| {
            let Some(word) = tokens.spelling(index).map(|bytes| &tokens.text[bytes]) else { return false };
            let is_named = said.contains(&format!("\"{word}\"")) || meant.strip_prefix("./") == Some(word);
            let is_bare = meant.strip_prefix("shader.") == Some(word) && tokens.word_before(index, 1) != ".";
            let stem = word.trim_end_matches(".jsl").trim_end_matches(".luau").trim_end_matches(".lua");
            is_named && word != meant && (is_bare || !did_you_mean(stem, [meant]).is_empty())
        };
        // A table of options may be written far from the call that takes it.
        let only = |found: Vec<usize>| if let [only] = found[..] { Some(only) } else { None };
        let near: Vec<_> = self.near().filter(is_culprit).collect();
        let index = match near[..] {
            _ if near.contains(&self.at) => self.at,
            [] => only((0..tokens.count()).filter(is_culprit).collect())?,
            _ => only(near)?,
        };
        let is_name = |text: &str| text.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.".contains(letter));
        let fits = if tokens.is(index, Kind::Name) { is_name(meant) } else { !meant.contains(['"', '\'', '\\', '\n']) };
        let (title, bytes) = (format!("Change to {meant}"), tokens.spelling(index)?);
        fits.then(|| Fix { title, bytes, text: meant.to_owned() })
    }

    /// For `write local shader = require("@jess/shader")`. The line goes before the first statement.
    fn missing_require(&self) -> Option<Fix> {
        let line = format!("local {}", between(self.message, "is not defined: write local ", "")?);
        let start = self.tokens.bytes(0).start;
        let ending = if self.tokens.text.contains("\r\n") { "\r\n" } else { "\n" };
        Some(Fix { title: format!("Add {line}"), bytes: start..start, text: line + ending })
    }

    /// For `x is a method: call it with a colon`.
    fn colon(&self) -> Option<Fix> {
        let (method, _) = self.message.split_once(" is a method: call it with a colon")?;
        let is_there = self.tokens.word(self.at) == method && self.tokens.word_before(self.at, 1) == ".";
        is_there.then(|| Fix {
            title: "Call with a colon".into(),
            bytes: self.tokens.bytes(self.at - 1),
            text: ":".into(),
        })
    }

    /// For `use .xyz of the Vec4f` and `convert the Vec2i with shader.vec2(...)`.
    fn conversion(&self, help: &str) -> Option<Fix> {
        let swizzle = help.strip_prefix("use .").and_then(|rest| rest.split_once(" of the "));
        let constructor = between(help, "convert the ", "(...)").and_then(|rest| rest.split_once(" with "));
        let ty = swizzle.map(|(_, ty)| ty).or(constructor.map(|(ty, _)| ty))?;
        let extent = self.operand_of_type(ty)?;
        let bytes = self.tokens.span(&extent);
        let written = &self.tokens.text[bytes.clone()];
        let is_chain = self.tokens.chain_end(extent.start) == Some(extent.end);
        let (title, text) = match (swizzle, constructor) {
            (Some((letters, _)), _) if is_chain => (format!("Use .{letters}"), format!("{written}.{letters}")),
            (Some((letters, _)), _) => (format!("Use .{letters}"), format!("({written}).{letters}")),
            (_, Some((_, function))) => (format!("Convert with {function}"), format!("{function}({written})")),
            (None, None) => return None,
        };
        Some(Fix { title, bytes, text })
    }

    /// The operand that has a type in a message such as `dot(Vec3f, Vec4f) is invalid` or `Vec3f * Vec4f is invalid`.
    fn operand_of_type(&self, ty: &str) -> Option<Range<usize>> {
        let (operation, _) = self.message.split_once(" is invalid")?;
        let (tokens, word) = (self.tokens, self.tokens.word(self.at));
        let (types, operands) = match operation.split_once('(') {
            Some((name, types)) if name == word && tokens.word_before(self.at, 1) != ":" => {
                (types.trim_end_matches(')').split_once(", ")?, tokens.arguments(self.at)?)
            }
            Some(_) => return None,
            None => {
                (operation.split_once(&format!(" {} ", word.trim_end_matches('=')))?, tokens.sides(self.at)?.into())
            }
        };
        let [left, right] = <[_; 2]>::try_from(operands).ok()?;
        // The left side of a compound assignment is its target.
        if types.1 == ty { Some(right) } else { (types.0 == ty && !word.ends_with('=')).then_some(left) }
    }

    /// For `add an alpha` and `add a w`, where the value at fault is made in its `return`.
    fn fourth_component(&self, help: &str) -> Option<Fix> {
        let (advice, _) = help.split_once(": shader.vec4(")?;
        let keyword = (0..self.at).rfind(|&index| self.tokens.word(index) == "return")?;
        let extent = self.tokens.expression_from(keyword + 1, 0).filter(|extent| extent.contains(&self.at))?;
        let bytes = self.tokens.span(&extent);
        let text = format!("shader.vec4({}, 1)", &self.tokens.text[bytes.clone()]);
        Some(Fix { title: format!("Add {} of 1", advice.strip_prefix("add ")?), bytes, text })
    }
}

//! Splits any text into Luau's tokens, and finds how they nest.
//!
//! The rewrite's lexer needs a text that Luau has accepted. This one takes a string with no closing quote to end with
//! its line, and leaves a bracket that is never closed without a partner.

use std::ops::Range;

const KEYWORDS: [&str; 21] = [
    "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "if", "in", "local", "nil", "not", "or",
    "repeat", "return", "then", "true", "until", "while",
];
/// Each comes before those that it starts with.
const LONG_SYMBOLS: [&str; 17] =
    ["...", "..=", "//=", "..", "//", "==", "~=", "<=", ">=", "+=", "-=", "*=", "/=", "%=", "^=", "::", "->"];
/// How many open brackets a closing token looks past for its partner.
const MOST_UNCLOSED: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::lsp) enum Kind {
    Name,
    Keyword,
    Number,
    String,
    Symbol,
}

struct Token {
    kind: Kind,
    bytes: Range<usize>,
    /// The innermost bracket or block that is open here, by its first token.
    parent: Option<usize>,
    /// The other end of a bracket or block.
    partner: Option<usize>,
}

/// Tokens are named by their index. Any index may be asked about, so that callers need not check for the ends.
pub(in crate::lsp) struct Tokens<'a> {
    pub text: &'a str,
    list: Vec<Token>,
    comments: Vec<Range<usize>>,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let (mut tokens, mut start) = (Self { text, list: Vec::new(), comments: Vec::new() }, 0);
        loop {
            let rest = text[start..].trim_start();
            start = text.len() - rest.len();
            let Some((kind, length)) = next_token(rest) else { break };
            let bytes = start..start + length;
            match kind {
                Some(kind) => tokens.list.push(Token { kind, bytes, parent: None, partner: None }),
                None => tokens.comments.push(bytes),
            }
            start += length;
        }
        tokens.nest();
        tokens
    }

    fn nest(&mut self) {
        let mut open: Vec<usize> = Vec::new();
        for index in 0..self.list.len() {
            let openers: &[&str] = match self.word(index) {
                ")" => &["("],
                "}" => &["{"],
                "]" => &["["],
                "end" => &["function", "do", "if"],
                "until" => &["repeat"],
                _ => &[],
            };
            let is_partner = |opener: usize| openers.contains(&self.word(opener));
            let mut depths = (0..open.len()).rev().take(if openers.is_empty() { 0 } else { MOST_UNCLOSED });
            let found = depths.find(|&depth| is_partner(open[depth]) || self.is(open[depth], Kind::Keyword));
            if let Some(depth) = found.filter(|&depth| is_partner(open[depth])) {
                self.list[open[depth]].partner = Some(index);
                self.list[index].partner = Some(open[depth]);
                open.truncate(depth);
            }
            self.list[index].parent = open.last().copied();
            match self.word(index) {
                "(" | "{" | "[" | "function" | "do" | "repeat" => open.push(index),
                "if" if !self.expects_value(index) => open.push(index),
                _ => {}
            }
        }
    }

    /// Whether the token before this one calls for an expression.
    fn expects_value(&self, index: usize) -> bool {
        let before = index.wrapping_sub(1);
        match self.word(before) {
            "return" | "and" | "or" | "not" | "in" | "if" | "elseif" | "while" | "until" => true,
            ")" | "}" | "]" | ";" | "..." | "?" => false,
            _ => self.is(before, Kind::Symbol),
        }
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub fn is(&self, index: usize, kind: Kind) -> bool {
        self.list.get(index).is_some_and(|token| token.kind == kind)
    }

    pub fn bytes(&self, index: usize) -> Range<usize> {
        self.list.get(index).map_or(self.text.len()..self.text.len(), |token| token.bytes.clone())
    }

    pub fn word(&self, index: usize) -> &'a str {
        &self.text[self.bytes(index)]
    }

    /// The text of the token that lies `steps` before this one.
    pub fn word_before(&self, index: usize, steps: usize) -> &'a str {
        self.word(index.wrapping_sub(steps))
    }

    pub fn parent(&self, index: usize) -> Option<usize> {
        self.list.get(index)?.parent
    }

    pub fn partner(&self, index: usize) -> Option<usize> {
        self.list.get(index)?.partner
    }

    /// The first token that starts at or after a byte.
    pub fn first_from(&self, byte: usize) -> usize {
        self.list.partition_point(|token| token.bytes.start < byte)
    }

    /// The token that holds a byte.
    pub fn at(&self, byte: usize) -> Option<usize> {
        self.first_from(byte + 1).checked_sub(1).filter(|&index| self.bytes(index).contains(&byte))
    }

    pub fn is_in_comment(&self, cursor: usize) -> bool {
        self.comments.iter().any(|comment| comment.start < cursor && cursor <= comment.end)
    }

    /// The bytes between the quotes of a string, and whether it has its closing quote.
    pub fn inside(&self, index: usize) -> Option<(Range<usize>, bool)> {
        let (word, bytes) = (self.word(index), self.bytes(index));
        let quote = word.chars().next().filter(|quote| "\"'`".contains(*quote))?;
        let is_closed = word.len() > 1 && word.ends_with(quote);
        Some((bytes.start + 1..bytes.end - usize::from(is_closed), is_closed))
    }

    /// The bytes of a name, or those between the quotes of a string.
    pub fn spelling(&self, index: usize) -> Option<Range<usize>> {
        if self.is(index, Kind::Name) { Some(self.bytes(index)) } else { Some(self.inside(index)?.0) }
    }
}

/// The kind and length of the token that a text starts with. A comment has no kind.
fn next_token(rest: &str) -> Option<(Option<Kind>, usize)> {
    let first = rest.chars().next()?;
    let until = |ends: fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
    if let Some(comment) = rest.strip_prefix("--") {
        let length = long_string(comment).map_or_else(|| until(|letter| "\r\n".contains(letter)), |length| length + 2);
        return Some((None, length));
    }
    let (kind, length) = match first {
        '"' | '\'' | '`' => (Kind::String, quoted_string(rest, first)),
        '[' if let Some(length) = long_string(rest) => (Kind::String, length),
        '0'..='9' => (Kind::Number, number(rest)),
        '.' if rest[1..].starts_with(|letter: char| letter.is_ascii_digit()) => (Kind::Number, number(rest)),
        _ if is_in_word(first) => {
            let length = until(|letter| !is_in_word(letter));
            (if KEYWORDS.contains(&&rest[..length]) { Kind::Keyword } else { Kind::Name }, length)
        }
        _ => {
            let long = LONG_SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol));
            (Kind::Symbol, long.map_or(first.len_utf8(), |symbol| symbol.len()))
        }
    };
    Some((Some(kind), length))
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn number(rest: &str) -> usize {
    let is_sign = |at: usize, letter: char| "+-".contains(letter) && rest[..at].ends_with(['e', 'E']);
    let end = rest.char_indices().find(|&(at, letter)| !is_in_word(letter) && letter != '.' && !is_sign(at, letter));
    end.map_or(rest.len(), |(at, _)| at)
}

fn quoted_string(rest: &str, quote: char) -> usize {
    let mut is_escaped = false;
    for (at, letter) in rest.char_indices().skip(1) {
        match letter {
            '\r' if is_escaped => {}
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '\r' | '\n' => return at,
            _ if letter == quote => return at + 1,
            _ => {}
        }
    }
    rest.len()
}

/// The length of the `[[...]]` or `[==[...]==]` that a text starts with, if it starts with one.
fn long_string(rest: &str) -> Option<usize> {
    let after = rest.strip_prefix('[')?;
    let level = after.len() - after.trim_start_matches('=').len();
    let body = after[level..].strip_prefix('[')?;
    let closer = format!("]{}]", "=".repeat(level));
    Some(body.find(&closer).map_or(rest.len(), |at| at + 2 * closer.len()))
}

//! A module's tokens, one at a time, without whitespace or comments.

use std::ops::Range;

use full_moon::LuaVersion;
use full_moon::tokenizer::{InterpolatedStringKind, Lexer, LexerResult, TokenType};

/// Syntax that Luau accepts but the rewrite does not know, and the byte at which it starts.
pub(in crate::lua::syntax) struct Unfollowed {
    pub at: usize,
}

pub(in crate::lua::syntax) type Result<T> = std::result::Result<T, Unfollowed>;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::lua::syntax) enum Kind {
    /// An identifier. That includes words such as `type` and `continue`, which Luau does not reserve.
    Name,
    Number,
    String,
    /// A reserved word, an operator or punctuation.
    Symbol,
    /// A part of an interpolated string that an expression follows.
    OpenInterpolation,
    /// The last part of an interpolated string.
    ClosedInterpolation,
    EndOfFile,
    /// Something that the lexer cannot read.
    Broken,
}

#[derive(Clone, Copy)]
pub(in crate::lua::syntax) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// Gives up at this token.
    pub fn unfollowed(self) -> Unfollowed {
        Unfollowed { at: self.start }
    }
}

pub(in crate::lua::syntax) struct Tokens<'a> {
    text: &'a str,
    lexer: Lexer,
    /// The token that `take` gives next.
    pub current: Token<'a>,
    /// The token after `current`.
    pub following: Token<'a>,
    /// The byte at which the last token that was taken ends.
    pub end: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        // The lexer rejects a CRLF that is escaped in a string. This stand-in leaves every token at its byte.
        let mut lexer = Lexer::new_lazy(&text.replace("\r\n", "\n "), LuaVersion::luau());
        let (current, following) = (read(&mut lexer, text), read(&mut lexer, text));
        Self { text, lexer, current, following, end: 0 }
    }

    pub fn take(&mut self) -> Token<'a> {
        let taken = self.current;
        self.current = std::mem::replace(&mut self.following, read(&mut self.lexer, self.text));
        self.end = taken.range().end;
        taken
    }

    pub fn text(&self, bytes: Range<usize>) -> &'a str {
        &self.text[bytes]
    }

    /// Whether the current token is this word or symbol.
    pub fn is(&self, text: &str) -> bool {
        self.current.text == text
    }

    /// Takes the current token if it is this word or symbol, and says whether it was.
    pub fn skip(&mut self, text: &str) -> bool {
        let is_there = self.is(text);
        if is_there {
            self.take();
        }
        is_there
    }

    pub fn expect(&mut self, text: &str) -> Result<Token<'a>> {
        if self.is(text) { Ok(self.take()) } else { self.unfollowed() }
    }

    pub fn name(&mut self) -> Result<Token<'a>> {
        if self.current.kind == Kind::Name { Ok(self.take()) } else { self.unfollowed() }
    }

    /// Gives up at the current token.
    pub fn unfollowed<T>(&self) -> Result<T> {
        Err(self.current.unfollowed())
    }
}

fn read<'a>(lexer: &mut Lexer, text: &'a str) -> Token<'a> {
    let broken = |start| Token { kind: Kind::Broken, text: "", start };
    loop {
        let token = match lexer.process_next() {
            Some(LexerResult::Ok(token)) => token,
            Some(LexerResult::Recovered(token, _)) => return broken(token.start_position().bytes()),
            Some(LexerResult::Fatal(errors)) => {
                return broken(errors.first().map_or(text.len(), |error| error.position().bytes()));
            }
            None => return Token { kind: Kind::EndOfFile, text: "", start: text.len() },
        };
        let kind = match token.token_type() {
            TokenType::Identifier { .. } => Kind::Name,
            TokenType::Number { .. } => Kind::Number,
            TokenType::StringLiteral { .. } => Kind::String,
            TokenType::Symbol { .. } => Kind::Symbol,
            TokenType::InterpolatedString {
                kind: InterpolatedStringKind::Begin | InterpolatedStringKind::Middle,
                ..
            } => Kind::OpenInterpolation,
            TokenType::InterpolatedString { .. } => Kind::ClosedInterpolation,
            TokenType::Eof => Kind::EndOfFile,
            other if other.is_trivia() => continue,
            _ => Kind::Broken,
        };
        let start = token.start_position().bytes();
        return text.get(start..token.end_position().bytes()).map_or(broken(start), |text| Token { kind, text, start });
    }
}

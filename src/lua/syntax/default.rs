//! Finds the literals that give a parameter or an option its default.

use std::ops::Range;

use super::position::Positions;
use super::rewrite::tokens::{Kind, Token, Tokens};

/// The constructors of `@jess/shader` whose arguments are the components of their result.
const CONSTRUCTORS: &str = "float int uint vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 mat2 mat3 mat4";

/// A matrix of vectors of scalars is as deep as constructors go.
const DEEPEST: usize = 3;

/// The second argument of a call such as `shader.parameter("tint", shader.vec3(1, 0.5, 0))`.
pub(crate) struct WrittenDefault {
    pub form: Form,
    /// The bytes of each literal. A number's include its sign.
    pub literals: Vec<Range<usize>>,
    /// The line and column of every other call that is written with the same function, name and default.
    pub twins: Vec<(u32, u32)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    /// A number, a string or a boolean by itself.
    Bare,
    /// Numbers in one list or one constructor.
    Flat,
    /// Numbers in constructors within a constructor.
    Nested,
    /// The string of `color.hex("#ff8800")`.
    Hex,
}

impl WrittenDefault {
    /// The default of the call whose function is named at this place. It is `None` if the default is computed.
    pub fn find(text: &str, line: u32, column: u32) -> Option<Self> {
        let (tokens, positions) = (all_tokens(text), Positions::new(text));
        let place = |token: &Token| positions.at(token.start);
        let start = tokens.iter().position(|token| (place(token).line, place(token).column) == (line, column))?;
        let mut reader = Reader { tokens: &tokens, next: start + 1, literals: Vec::new() };
        reader.expect("(")?;
        reader.skip_argument()?;
        let form = reader.default()?;
        let call = &tokens[start..reader.next];
        reader.expect(",").or_else(|| reader.expect(")"))?;

        let is_same = |other: &[Token]| other.iter().zip(call).all(|(a, b)| unquoted(a) == unquoted(b));
        let twins = tokens.windows(call.len()).filter(|other| other[0].start != call[0].start && is_same(other));
        // Calls that compute the name may be written alike and still declare different things.
        let twins = twins.filter(|_| call[2].kind == Kind::String && call[3].text == ",");
        let twins = twins.map(|other| (place(&other[0]).line, place(&other[0]).column)).collect();
        Some(Self { form, literals: reader.literals, twins })
    }
}

fn all_tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Tokens::new(text);
    std::iter::repeat_with(|| tokens.take())
        .take_while(|it| !matches!(it.kind, Kind::EndOfFile | Kind::Broken))
        .collect()
}

fn unquoted<'a>(token: &Token<'a>) -> &'a str {
    token.text.trim_matches(['"', '\''])
}

struct Reader<'a> {
    tokens: &'a [Token<'a>],
    next: usize,
    literals: Vec<Range<usize>>,
}

impl<'a> Reader<'a> {
    fn take_if(&mut self, holds: impl Fn(&Token) -> bool) -> Option<Token<'a>> {
        let token = *self.tokens.get(self.next).filter(|token| holds(token))?;
        self.next += 1;
        Some(token)
    }

    fn expect(&mut self, text: &str) -> Option<Token<'a>> {
        self.take_if(|token| token.text == text)
    }

    /// Moves past the comma that ends an argument.
    fn skip_argument(&mut self) -> Option<()> {
        let mut depth = 0u32;
        loop {
            match self.take_if(|_| true)?.text {
                "(" | "{" | "[" => depth += 1,
                ")" | "}" | "]" => depth = depth.checked_sub(1)?,
                "," if depth == 0 => return Some(()),
                _ => {}
            }
        }
    }

    fn default(&mut self) -> Option<Form> {
        if let Some(word) = self.take_if(|it| it.kind == Kind::String || matches!(it.text, "true" | "false")) {
            self.literals.push(word.range());
            return Some(Form::Bare);
        }
        self.numbers(0)
    }

    /// Reads a number, or a list or a constructor of them.
    fn numbers(&mut self, depth: usize) -> Option<Form> {
        let sign = self.expect("-");
        if let Some(number) = self.take_if(|token| token.kind == Kind::Number) {
            self.literals.push(sign.unwrap_or(number).start..number.range().end);
            return Some(Form::Bare);
        }
        if sign.is_some() || depth == DEEPEST {
            return None;
        }
        if self.expect("{").is_some() {
            return self.list("}", depth);
        }
        let mut function = self.take_if(|token| token.kind == Kind::Name)?;
        while self.expect(".").is_some() {
            function = self.take_if(|token| token.kind == Kind::Name)?;
        }
        self.expect("(")?;
        if function.text == "hex" && depth == 0 {
            let digits = self.take_if(|token| token.kind == Kind::String)?;
            self.literals.push(digits.range());
            return self.expect(")").map(|_| Form::Hex);
        }
        CONSTRUCTORS.split(' ').find(|name| *name == function.text).and_then(|_| self.list(")", depth))
    }

    fn list(&mut self, closing: &str, depth: usize) -> Option<Form> {
        let mut form = Form::Flat;
        loop {
            if self.numbers(depth + 1)? != Form::Bare {
                form = Form::Nested;
            }
            let has_comma = self.expect(",").or_else(|| self.expect(";")).is_some();
            if self.expect(closing).is_some() {
                return Some(form);
            }
            if !has_comma {
                return None;
            }
        }
    }
}

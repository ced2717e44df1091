//! Finds the extents of expressions among tokens. An extent is a range of token indices, and is never empty.

use std::ops::Range;

use super::tokens::{Kind, Tokens};

/// How tightly a binary operator binds.
fn binding(word: &str) -> Option<u8> {
    Some(match word {
        "or" => 1,
        "and" => 2,
        "==" | "~=" | "<" | "<=" | ">" | ">=" => 3,
        ".." => 4,
        "+" | "-" => 5,
        "*" | "/" | "//" | "%" => 6,
        "^" => 7,
        _ => return None,
    })
}

impl Tokens<'_> {
    pub fn span(&self, extent: &Range<usize>) -> Range<usize> {
        self.bytes(extent.start).start..self.bytes(extent.end - 1).end
    }

    /// Whether a token can be the last of a chain, such as `a.b[c]:d(e)`.
    pub fn ends_chain(&self, index: usize) -> bool {
        self.is(index, Kind::Name) || matches!(self.word(index), ")" | "]")
    }

    /// The first token of the chain that ends at this one.
    pub fn chain_start(&self, mut last: usize) -> Option<usize> {
        loop {
            if matches!(self.word(last), ")" | "]") {
                let opener = self.partner(last)?;
                if !self.ends_chain(opener.wrapping_sub(1)) {
                    return Some(opener);
                }
                last = opener - 1;
            } else if !self.is(last, Kind::Name) {
                return self.is(last, Kind::Number).then_some(last);
            } else if matches!(self.word_before(last, 1), "." | ":") {
                last = last.checked_sub(2)?;
            } else {
                return Some(last);
            }
        }
    }

    /// The token after the chain or number that starts at this one.
    pub fn chain_end(&self, first: usize) -> Option<usize> {
        let mut end = match self.word(first) {
            "(" => self.partner(first)? + 1,
            _ => (self.is(first, Kind::Name) || self.is(first, Kind::Number)).then_some(first + 1)?,
        };
        loop {
            end = match self.word(end) {
                "." | ":" if self.is(end + 1, Kind::Name) => end + 2,
                "(" | "[" | "{" => self.partner(end)? + 1,
                _ => return Some(end),
            };
        }
    }

    /// The expression that starts at a token, up to an operator that binds no more tightly than `limit`.
    pub fn expression_from(&self, first: usize, limit: u8) -> Option<Range<usize>> {
        let mut next = first;
        loop {
            while matches!(self.word(next), "-" | "#" | "not") {
                next += 1;
            }
            next = self.chain_end(next)?;
            if binding(self.word(next)).is_none_or(|binding| binding <= limit) {
                return Some(first..next);
            }
            next += 1;
        }
    }

    /// The two sides of a binary operator, or of a compound assignment.
    pub fn sides(&self, operator: usize) -> Option<[Range<usize>; 2]> {
        let mut start = self.chain_start(operator.checked_sub(1)?)?;
        let Some(own) = binding(self.word(operator)) else {
            return Some([start..operator, self.expression_from(operator + 1, 0)?]);
        };
        while binding(self.word_before(start, 1)).is_some_and(|binding| binding >= own) {
            match self.chain_start(start.wrapping_sub(2)) {
                Some(earlier) => start = earlier,
                // The operator is a minus sign.
                None => start -= 1,
            }
        }
        Some([start..operator, self.expression_from(operator + 1, own)?])
    }

    /// The arguments of the call whose name is this token.
    pub fn arguments(&self, name: usize) -> Option<Vec<Range<usize>>> {
        let closer = self.partner(name + 1).filter(|_| self.word(name + 1) == "(")?;
        let commas = (name + 2..closer).filter(|&at| self.word(at) == "," && self.parent(at) == Some(name + 1));
        let bounds: Vec<_> = std::iter::once(name + 1).chain(commas).chain([closer]).collect();
        Some(bounds.windows(2).map(|pair| pair[0] + 1..pair[1]).filter(|extent| !extent.is_empty()).collect())
    }
}

//! Marks operators and literals.

use super::operand::{Form, Operand};
use super::rewriter::{Marker, Rewriter};
use super::tokens::{Kind, Result, Token};
use crate::lua::observer::SpotKind;

/// Each marker nests a call, and Luau limits nesting. So in a chain of `..`, only this many at its end are marked.
const MARKED_CONCATENATIONS: u8 = 16;

/// Each binary operator, and how tightly it binds on its left and on its right.
const BINARY_OPERATORS: [(&str, u8, u8); 16] = [
    ("or", 1, 1),
    ("and", 2, 2),
    ("==", 3, 3),
    ("~=", 3, 3),
    ("<", 3, 3),
    ("<=", 3, 3),
    (">", 3, 3),
    (">=", 3, 3),
    ("..", 5, 4),
    ("+", 6, 6),
    ("-", 6, 6),
    ("*", 7, 7),
    ("/", 7, 7),
    ("//", 7, 7),
    ("%", 7, 7),
    ("^", 10, 9),
];
/// How tightly `not`, `-` and `#` bind their operand.
const UNARY_BINDING: u8 = 8;

impl Rewriter<'_> {
    /// Marks expressions that are separated by commas, and gives the last.
    pub fn expressions(&mut self) -> Result<Operand> {
        loop {
            let operand = self.expression()?;
            if !self.tokens.skip(",") {
                return Ok(operand);
            }
        }
    }

    pub fn expression(&mut self) -> Result<Operand> {
        self.operators_above(0)
    }

    /// Marks an expression up to the first operator that binds no more tightly than `limit`.
    pub fn operators_above(&mut self, limit: u8) -> Result<Operand> {
        let mut left = if matches!(self.tokens.current.text, "not" | "-" | "#") { self.unary()? } else { self.cast()? };
        while let Some((operator, on_left, on_right)) = BINARY_OPERATORS.into_iter().find(|row| self.tokens.is(row.0))
            && on_left > limit
        {
            if matches!(operator, "and" | "or") {
                left = self.logical(left, on_right)?;
                continue;
            }
            let token = self.tokens.take();
            let right = self.operators_above(on_right)?;
            left = Operand::new(left.start..right.end, self.binary(token, left, right));
            if token.text != ".." {
                self.watch(SpotKind::Operator(token.start), left.range());
            }
        }
        Ok(left)
    }

    fn binary(&mut self, operator: Token, left: Operand, right: Operand) -> Form {
        let at = operator.start;
        match operator.text {
            "==" | "~=" | "<" | "<=" | ">" | ">=" => self.comparison(operator, left, right),
            ".." => self.concatenation(at, left, right),
            _ if left.form == Form::Number && right.form == Form::Number => Form::Number,
            _ => {
                self.mark(Marker::One, at, left.start..right.end, right.range());
                Form::Single
            }
        }
    }

    fn concatenation(&mut self, at: usize, left: Operand, right: Operand) -> Form {
        let length = if let Form::Concatenation(length) = right.form { length } else { 0 };
        if length < MARKED_CONCATENATIONS {
            self.mark(Marker::One, at, left.start..right.end, right.range());
        }
        Form::Concatenation(length.saturating_add(1))
    }

    fn unary(&mut self) -> Result<Operand> {
        let operator = self.tokens.take();
        let operand = self.operators_above(UNARY_BINDING)?;
        let whole = operator.start..operand.end;
        let form = match operator.text {
            "not" => self.negation(operator, operand),
            "#" => {
                let site = self.site(operator.start, whole.clone());
                self.wrap_in("_jess_whole", &site, operand.range());
                Form::Plain
            }
            "-" if operand.form == Form::Number => Form::Number,
            _ => {
                self.mark(Marker::One, operator.start, whole.clone(), operand.range());
                Form::Single
            }
        };
        Ok(Operand::new(whole, form))
    }

    /// Marks an expression with no operator, and steps over a `:: type` after it.
    fn cast(&mut self) -> Result<Operand> {
        let start = self.tokens.current.start;
        let form = self.simple_expression()?;
        if self.tokens.skip("::") {
            self.tokens.skip_type()?;
        }
        Ok(Operand::new(start..self.tokens.end, form))
    }

    fn simple_expression(&mut self) -> Result<Form> {
        let literal = match (self.tokens.current.kind, self.tokens.current.text) {
            (Kind::Number, _) => Form::Number,
            (Kind::String | Kind::ClosedInterpolation, _) | (_, "nil") => Form::Plain,
            (_, "true" | "false") => Form::Plain,
            (_, "...") => Form::Multiple,
            (Kind::OpenInterpolation, _) => return self.interpolation().map(|()| Form::Plain),
            (_, "{") => return self.table().map(|()| Form::Table),
            (_, "if") => return self.if_expression().map(|()| Form::Single),
            (_, "function" | "@") => {
                let start = self.tokens.current.start;
                self.tokens.skip_attributes()?;
                self.tokens.expect("function")?;
                self.function(None)?;
                self.note_age(start);
                return Ok(Form::Plain);
            }
            _ => {
                let chain = self.chain()?;
                return Ok(self.read(&chain).form);
            }
        };
        self.tokens.take();
        Ok(literal)
    }

    fn interpolation(&mut self) -> Result<()> {
        while self.tokens.current.kind == Kind::OpenInterpolation {
            self.tokens.take();
            self.expression()?;
        }
        if self.tokens.current.kind != Kind::ClosedInterpolation {
            return self.tokens.unfollowed();
        }
        self.tokens.take();
        Ok(())
    }

    pub fn table(&mut self) -> Result<()> {
        let start = self.tokens.expect("{")?.start;
        while !self.tokens.is("}") {
            self.field()?;
            if !self.tokens.skip(",") && !self.tokens.skip(";") {
                break;
            }
        }
        self.tokens.expect("}")?;
        self.note_age(start);
        Ok(())
    }

    /// Marks the table or function that has just ended. Its age says whether a GPU body may freely change it.
    fn note_age(&mut self, start: usize) {
        self.edits.open(start, " _jess_new(");
        self.edits.close(self.tokens.end, ")");
    }

    fn field(&mut self) -> Result<()> {
        if !self.tokens.is("[") {
            if self.tokens.following.text != "=" {
                return self.expression().map(drop);
            }
            let (name, _) = (self.tokens.name()?, self.tokens.take());
            return self.expression().map(|value| self.name_last_site(value.range(), name.text));
        }
        let at = self.tokens.take().start;
        let key = self.expression()?;
        self.check_plain(key);
        self.tokens.expect("]")?;
        self.tokens.expect("=")?;
        let value = self.expression()?;
        // A key that is no literal may be nil, which is an error at this field.
        if key.may_be_shader_value() {
            let site = self.site(at, at..value.end);
            self.wrap_in("_jess_key", &site, key.range());
            self.wrap(Marker::One, &site, value.range());
        }
        Ok(())
    }
}

//! Marks operators and literals.

use super::operand::{Form, Operand};
use super::rewriter::{Marker, Rewriter};
use super::tokens::{Kind, Result};
use crate::lua::syntax::site::Guard;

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

    /// Marks the condition of `if`, `while` and the like, which `keyword` names.
    pub fn condition(&mut self, keyword: &'static str) -> Result<Operand> {
        let condition = self.expression()?.single();
        self.guard_truth(condition, keyword, None);
        Ok(condition)
    }

    /// Guards an expression whose truth `keyword` tests. The site is the byte `at`, or else the expression itself.
    fn guard_truth(&mut self, operand: Operand, keyword: &'static str, at: Option<usize>) {
        if let Some(start) = operand.tested_from() {
            let site = self.site(at.unwrap_or(start), start..operand.end, Some(Guard::Condition(keyword)));
            self.wrap(Marker::Guard, &site, start..operand.end);
        }
    }

    /// Marks an expression up to the first operator that binds no more tightly than `limit`.
    fn operators_above(&mut self, limit: u8) -> Result<Operand> {
        let mut left = if matches!(self.tokens.current.text, "not" | "-" | "#") { self.unary()? } else { self.cast()? };
        while let Some((operator, on_left, on_right)) = BINARY_OPERATORS.into_iter().find(|row| self.tokens.is(row.0))
            && on_left > limit
        {
            let at = self.tokens.take().start;
            let right = self.operators_above(on_right)?;
            left = Operand::new(left.start..right.end, self.binary(operator, at, left, right));
        }
        Ok(left)
    }

    fn binary(&mut self, operator: &'static str, at: usize, left: Operand, right: Operand) -> Form {
        match operator {
            "and" | "or" => {
                self.guard_truth(left, operator, Some(at));
                Form::Logical(right.tested_from())
            }
            "==" | "~=" => self.equality(operator, at, left, right),
            "<" | "<=" | ">" | ">=" => self.ordering(operator, at, left, right),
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

    /// The guard needs both operands, so `a ~= b` becomes `equal(site, a, b) ~= true`.
    fn equality(&mut self, operator: &'static str, at: usize, left: Operand, right: Operand) -> Form {
        let always_legal = left.form == Form::NilOrString || right.form == Form::NilOrString;
        if !always_legal && (left.may_be_shader_value() || right.may_be_shader_value()) {
            let site = self.site(at, left.start..right.end, Some(Guard::Comparison(operator)));
            self.edits.replace(at, operator.len() as u8, ",");
            self.wrap(Marker::Equal, &site, left.start..right.end);
            self.edits.close(right.end, format_args!("{operator}true "));
        }
        Form::Plain
    }

    fn ordering(&mut self, operator: &'static str, at: usize, left: Operand, right: Operand) -> Form {
        let site = self.site(at, left.start..right.end, Some(Guard::Comparison(operator)));
        if left.may_be_shader_value() {
            self.wrap(Marker::Guard, &site, left.range());
        }
        // A number on the right needs a marker only if the left has none to note the site.
        if right.form != Form::Number || !left.may_be_shader_value() {
            self.wrap(Marker::Guard, &site, right.range());
        }
        Form::Plain
    }

    fn unary(&mut self) -> Result<Operand> {
        let operator = self.tokens.take();
        let operand = self.operators_above(UNARY_BINDING)?;
        let whole = operator.start..operand.end;
        let form = match operator.text {
            "not" => {
                self.guard_truth(operand, "not", Some(operator.start));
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
            (Kind::String | Kind::ClosedInterpolation, _) | (_, "nil") => Form::NilOrString,
            (_, "true" | "false") => Form::Plain,
            (_, "...") => Form::Multiple,
            (Kind::OpenInterpolation, _) => return self.interpolation().map(|()| Form::NilOrString),
            (_, "{") => return self.table().map(|()| Form::Plain),
            (_, "if") => return self.if_expression().map(|()| Form::Single),
            (_, "function" | "@") => {
                self.tokens.skip_attributes()?;
                self.tokens.expect("function")?;
                return self.function(None).map(|()| Form::Plain);
            }
            _ => {
                let chain = self.chain()?;
                return Ok(self.read(&chain).form);
            }
        };
        self.tokens.take();
        Ok(literal)
    }

    fn if_expression(&mut self) -> Result<()> {
        let mut keyword = "if";
        while self.tokens.skip(keyword) {
            self.condition(keyword)?;
            self.tokens.expect("then")?;
            self.expression()?;
            keyword = "elseif";
        }
        self.tokens.expect("else")?;
        self.expression().map(drop)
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
        self.tokens.expect("{")?;
        while !self.tokens.is("}") {
            self.field()?;
            if !self.tokens.skip(",") && !self.tokens.skip(";") {
                break;
            }
        }
        self.tokens.expect("}").map(drop)
    }

    fn field(&mut self) -> Result<()> {
        if !self.tokens.is("[") {
            if self.tokens.following.text == "=" {
                self.tokens.name()?;
                self.tokens.take();
            }
            return self.expression().map(drop);
        }
        let at = self.tokens.take().start;
        let key = self.expression()?;
        self.tokens.expect("]")?;
        self.tokens.expect("=")?;
        let value = self.expression()?;
        // A key that is no literal may be nil, which is an error at this field.
        if key.may_be_shader_value() {
            self.mark(Marker::One, at, at..value.end, value.range());
        }
        Ok(())
    }
}

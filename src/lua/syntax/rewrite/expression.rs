//! Marks expressions.

use std::ops::Range;

use full_moon::ast::luau::{IfExpression, InterpolatedString};
use full_moon::ast::punctuated::Punctuated;
use full_moon::ast::{
    BinOp, Call, Expression, Field, FunctionArgs, Index, Prefix, Suffix, TableConstructor, UnOp, Var,
};
use full_moon::node::Node;
use full_moon::tokenizer::{Symbol, TokenReference, TokenType};

use super::rewriter::{Marker, Rewriter, end, end_of_type, start};
use crate::lua::syntax::site::Guard;

/// Each marker nests a call, of which Luau allows only so many. Longer chains of `..` share their last sites.
const MARKED_CONCATENATIONS: u8 = 16;

/// What the syntax alone says of an expression's value.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// Made of number literals.
    Number,
    /// `nil` or a string, which any value may be compared with.
    NilOrString,
    /// Anything else that cannot be a shader value.
    Plain,
    /// A chain of this many `..`.
    Concatenation(u8),
    /// One value of any kind.
    Single,
    /// Any number of values.
    Multiple,
}

/// An expression that has been marked, by its bytes in the original text.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub start: usize,
    pub end: usize,
    form: Form,
}

impl Operand {
    fn between(first: &TokenReference, last: &TokenReference, form: Form) -> Self {
        Self { start: start(first), end: end(last), form }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    /// The marker that keeps all its values.
    pub fn marker(self) -> Marker {
        if self.form == Form::Multiple { Marker::Many } else { Marker::One }
    }

    fn needs_guard(self) -> bool {
        matches!(self.form, Form::Single | Form::Multiple)
    }
}

impl Rewriter<'_> {
    /// Gives the last of them.
    pub(super) fn expressions(&mut self, expressions: &Punctuated<Expression>) -> Option<Operand> {
        expressions.iter().fold(None, |_, expression| Some(self.expression(expression)))
    }

    pub(super) fn expression(&mut self, expression: &Expression) -> Operand {
        match expression {
            Expression::Number(token) => Operand::between(token, token, Form::Number),
            Expression::String(token) => Operand::between(token, token, Form::NilOrString),
            Expression::Symbol(token) => Operand::between(token, token, symbol_form(token)),
            Expression::Var(variable) => self.variable(variable),
            Expression::FunctionCall(call) => self.chain(call.prefix(), call.suffixes()),
            Expression::BinaryOperator { lhs, binop, rhs } => self.binary(lhs, binop, rhs),
            Expression::UnaryOperator { unop, expression } => self.unary(unop, expression),
            Expression::TableConstructor(table) => self.table(table),
            Expression::IfExpression(choice) => self.if_expression(choice),
            Expression::InterpolatedString(string) => self.interpolation(string),
            Expression::Parentheses { contained, expression } => {
                let (open, close) = contained.tokens();
                Operand::between(open, close, self.single(expression).form)
            }
            Expression::TypeAssertion { expression, type_assertion } => {
                Operand { end: end_of_type(type_assertion.cast_to()), ..self.expression(expression) }
            }
            Expression::Function(function) => {
                self.function(function.body(), None);
                let attribute = function.attributes().next().map(|attribute| attribute.at_sign());
                Operand::between(
                    attribute.unwrap_or(function.function_token()),
                    function.body().end_token(),
                    Form::Plain,
                )
            }
            other => {
                let first = other.tokens().map(start).min().unwrap_or(0);
                Operand { start: first, end: end_of_type(other), form: Form::Single }
            }
        }
    }

    fn single(&mut self, expression: &Expression) -> Operand {
        let operand = self.expression(expression);
        Operand { form: if operand.form == Form::Multiple { Form::Single } else { operand.form }, ..operand }
    }

    /// Marks an expression whose truth `keyword` tests. The site is the byte `at`, or else the expression itself.
    pub(super) fn condition(&mut self, expression: &Expression, keyword: &'static str, at: Option<usize>) -> Operand {
        // Guarding the operands of a chain of `and` and `or`, rather than its result, keeps the chain flat.
        if let Expression::BinaryOperator { lhs, binop: binop @ (BinOp::And(_) | BinOp::Or(_)), rhs } = expression {
            let left = self.logical_left(lhs, binop);
            let right = self.condition(rhs, keyword, at);
            return Operand { start: left.start, end: right.end, form: Form::Plain };
        }
        let operand = self.single(expression);
        if operand.needs_guard() {
            let site = self.site(at.unwrap_or(operand.start), operand.range(), Some(Guard::Condition(keyword)));
            self.wrap(Marker::Guard, &site, operand.range());
        }
        operand
    }

    fn logical_left(&mut self, left: &Expression, operator: &BinOp) -> Operand {
        let keyword = if matches!(operator, BinOp::And(_)) { "and" } else { "or" };
        self.condition(left, keyword, Some(start(operator.token())))
    }

    fn binary(&mut self, left: &Expression, operator: &BinOp, right: &Expression) -> Operand {
        let logical = matches!(operator, BinOp::And(_) | BinOp::Or(_));
        let left = if logical { self.logical_left(left, operator) } else { self.single(left) };
        let right = self.single(right);
        let at = start(operator.token());
        let form = match operator {
            _ if logical => Form::Single,
            BinOp::TwoEqual(_) => self.equality("==", at, left, right),
            BinOp::TildeEqual(_) => self.equality("~=", at, left, right),
            BinOp::LessThan(_) => self.ordering("<", at, left, right),
            BinOp::LessThanEqual(_) => self.ordering("<=", at, left, right),
            BinOp::GreaterThan(_) => self.ordering(">", at, left, right),
            BinOp::GreaterThanEqual(_) => self.ordering(">=", at, left, right),
            BinOp::TwoDots(_) => self.concatenation(at, left, right),
            _ if left.form == Form::Number && right.form == Form::Number => Form::Number,
            _ => {
                self.mark(Marker::One, at, left.start..right.end, right.range());
                Form::Single
            }
        };
        Operand { start: left.start, end: right.end, form }
    }

    fn concatenation(&mut self, at: usize, left: Operand, right: Operand) -> Form {
        let length = if let Form::Concatenation(length) = right.form { length } else { 0 };
        if length < MARKED_CONCATENATIONS {
            self.mark(Marker::One, at, left.start..right.end, right.range());
        }
        Form::Concatenation(length.saturating_add(1))
    }

    /// The guard needs both operands, so its marker does the comparing.
    fn equality(&mut self, operator: &'static str, at: usize, left: Operand, right: Operand) -> Form {
        let always_legal = left.form == Form::NilOrString || right.form == Form::NilOrString;
        if !always_legal && (left.needs_guard() || right.needs_guard()) {
            let site = self.site(at, left.start..right.end, Some(Guard::Comparison(operator)));
            self.edits.replace(at, operator.len(), ",");
            self.wrap(Marker::Equal, &site, left.start..right.end);
            self.edits.close(right.end, format!("{operator}true "));
        }
        Form::Plain
    }

    fn ordering(&mut self, operator: &'static str, at: usize, left: Operand, right: Operand) -> Form {
        let site = self.site(at, left.start..right.end, Some(Guard::Comparison(operator)));
        if left.needs_guard() {
            self.wrap(Marker::Guard, &site, left.range());
        }
        if right.form != Form::Number || !left.needs_guard() {
            self.wrap(Marker::Guard, &site, right.range());
        }
        Form::Plain
    }

    fn unary(&mut self, operator: &UnOp, operand: &Expression) -> Operand {
        let at = start(operator.token());
        if matches!(operator, UnOp::Not(_)) {
            return Operand { start: at, end: self.condition(operand, "not", Some(at)).end, form: Form::Plain };
        }
        let operand = self.single(operand);
        if operand.form == Form::Number && matches!(operator, UnOp::Minus(_)) {
            return Operand { start: at, ..operand };
        }
        self.mark(Marker::One, at, at..operand.end, operand.range());
        Operand { start: at, end: operand.end, form: Form::Single }
    }

    fn if_expression(&mut self, choice: &IfExpression) -> Operand {
        self.condition(choice.condition(), "if", None);
        self.expression(choice.if_expression());
        for branch in choice.else_if_expressions().into_iter().flatten() {
            self.condition(branch.condition(), "elseif", None);
            self.expression(branch.expression());
        }
        let last = self.expression(choice.else_expression());
        Operand { start: start(choice.if_token()), end: last.end, form: Form::Single }
    }

    fn interpolation(&mut self, string: &InterpolatedString) -> Operand {
        for segment in string.segments() {
            self.expression(&segment.expression);
        }
        let first = string.segments().next().map_or(string.last_string(), |segment| &segment.literal);
        Operand::between(first, string.last_string(), Form::NilOrString)
    }

    fn table(&mut self, table: &TableConstructor) -> Operand {
        for field in table.fields() {
            match field {
                Field::ExpressionKey { brackets, key, value, .. } => {
                    let (at, key, value) = (start(brackets.tokens().0), self.single(key), self.single(value));
                    if key.needs_guard() {
                        self.mark(Marker::One, at, at..value.end, value.range());
                    }
                }
                Field::NameKey { value, .. } => drop(self.expression(value)),
                Field::NoKey(value) => drop(self.expression(value)),
                _ => {}
            }
        }
        let (open, close) = table.braces().tokens();
        Operand::between(open, close, Form::Plain)
    }

    pub(super) fn variable(&mut self, variable: &Var) -> Operand {
        match variable {
            Var::Expression(chain) => self.chain(chain.prefix(), chain.suffixes()),
            Var::Name(name) => self.name(name),
            _ => unreachable!("a variable is a name or a chain"),
        }
    }

    fn name(&mut self, name: &TokenReference) -> Operand {
        if let TokenType::Identifier { identifier } = name.token_type() {
            self.scopes.read(identifier, start(name));
        }
        Operand::between(name, name, Form::Single)
    }

    /// Marks a name or a parenthesis, and the indexes and calls that follow it.
    pub(super) fn chain<'s>(&mut self, prefix: &Prefix, suffixes: impl Iterator<Item = &'s Suffix>) -> Operand {
        let mut chain = match prefix {
            Prefix::Expression(expression) => self.expression(expression),
            Prefix::Name(name) => self.name(name),
            _ => unreachable!("a chain starts with a name or a parenthesis"),
        };
        // A call points at the name that it calls, or at its arguments where there is none.
        let mut name = matches!(prefix, Prefix::Name(_)).then_some(chain.start);
        for suffix in suffixes {
            (chain.end, chain.form, name) = match suffix {
                Suffix::Index(Index::Dot { name, .. }) => {
                    self.mark(Marker::One, start(name), chain.start..end(name), chain.range());
                    (end(name), Form::Single, Some(start(name)))
                }
                Suffix::Index(Index::Brackets { brackets, expression }) => {
                    let ((open, close), key) = (brackets.tokens(), self.single(expression));
                    self.mark(Marker::One, start(open), chain.start..end(close), key.range());
                    (end(close), Form::Single, None)
                }
                Suffix::Call(Call::AnonymousCall(arguments)) => {
                    (self.call(chain.range(), name, arguments), Form::Multiple, None)
                }
                Suffix::Call(Call::MethodCall(method)) => {
                    let callee = chain.start..method.type_instantiation().map_or(end(method.name()), end_of_type);
                    (self.call(callee, Some(start(method.name())), method.args()), Form::Multiple, None)
                }
                type_arguments => (end_of_type(type_arguments), Form::Single, name),
            };
        }
        chain
    }

    /// Gives the byte at which the call ends.
    fn call(&mut self, callee: Range<usize>, name: Option<usize>, arguments: &FunctionArgs) -> usize {
        let only = match arguments {
            FunctionArgs::Parentheses { parentheses, arguments } => {
                let ((open, close), last) = (parentheses.tokens(), self.expressions(arguments));
                let site = self.site(name.unwrap_or(start(open)), callee.start..end(close), None);
                match last {
                    Some(last) => self.wrap(last.marker(), &site, last.range()),
                    None => self.edits.close(end(open), format!("{}({site})", Marker::Many.name())),
                }
                return end(close);
            }
            FunctionArgs::String(string) => Operand::between(string, string, Form::NilOrString),
            FunctionArgs::TableConstructor(table) => self.table(table),
            _ => unreachable!("arguments are a list, a string or a table"),
        };
        // Luau wants a call's parenthesis on its callee's line.
        self.edits.close(callee.end, "(");
        self.mark(Marker::One, name.unwrap_or(only.start), callee.start..only.end, only.range());
        self.edits.close(only.end, ")");
        only.end
    }
}

fn symbol_form(token: &TokenReference) -> Form {
    if token.is_symbol(Symbol::Ellipsis) {
        Form::Multiple
    } else if token.is_symbol(Symbol::Nil) {
        Form::NilOrString
    } else {
        Form::Plain
    }
}

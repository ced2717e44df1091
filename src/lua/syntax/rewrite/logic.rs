//! Marks comparisons, `not`, `and`, `or` and `if` expressions. `flow/branches.luau` defines their markers.

use super::operand::{Form, Operand};
use super::rewriter::{NOW, Rewriter};
use super::tokens::{Result, Token};
use crate::lua::observer::SpotKind;

/// A chain of `and` or of `or`.
pub(super) struct Logical {
    /// The edit that opens its marker. What uses the chain's result may change that marker.
    edit: usize,
    /// The chains among its operands.
    inner: Vec<usize>,
}

impl Rewriter<'_> {
    /// `a < b` becomes `less(site, a, b)`.
    pub fn comparison(&mut self, operator: Token, left: Operand, right: Operand) -> Form {
        let marker = match operator.text {
            "==" => "_jess_equal",
            "~=" => "_jess_unequal",
            "<" => "_jess_less",
            "<=" => "_jess_at_most",
            ">" => "_jess_greater",
            _ => "_jess_at_least",
        };
        let site = self.site(operator.start, left.start..right.end);
        self.edits.replace(operator, ",");
        // Luau orders only operands of one type and one metamethod, so there a check of the left is enough.
        if matches!(operator.text, "==" | "~=") {
            self.check_compared(left, right);
            self.check_plain(right);
        } else if right.form != Form::Number {
            self.check_compared(left, right);
        }
        self.wrap_in(marker, &site, left.start..right.end);
        self.truth_form()
    }

    pub fn negation(&mut self, keyword: Token, operand: Operand) -> Form {
        self.only_tested(operand);
        let site = self.site(keyword.start, keyword.start..operand.end);
        self.edits.replace(keyword, format_args!(" _jess_not({site},"));
        self.edits.close(operand.end, ")");
        self.truth_form()
    }

    /// The form of a comparison or a `not`. Quick code has checked its operands, so there it gives a boolean.
    fn truth_form(&self) -> Form {
        if self.edits.is_muted { Form::Plain } else { Form::Single }
    }

    /// Marks an expression of which only the truth counts, and gives it with its site.
    pub fn condition(&mut self) -> Result<(Operand, String)> {
        let condition = self.expression()?;
        self.only_tested(condition);
        self.watch(SpotKind::Condition, condition.range());
        Ok((condition, self.site(condition.start, condition.range())))
    }

    fn only_tested(&mut self, operand: Operand) {
        self.check_plain(operand);
        let mut pending = Vec::from_iter(chain_of(operand));
        while let Some(chain) = pending.pop() {
            self.edits.change(self.logicals[chain].edit, &format!(" _jess_truth({NOW},"));
            pending.append(&mut self.logicals[chain].inner);
        }
    }

    /// Marks the rest of a chain of `and` or of `or`, whose operands bind more tightly than `binding`.
    ///
    /// `a and b` becomes `value(now, and(site, a) and b)`. On a Bool, the inner marker opens a GPU branch and lets
    /// Luau go on to `b`. The outer one closes the branches that have opened since `now`.
    pub fn logical(&mut self, first: Operand, binding: u8) -> Result<Operand> {
        let keyword = self.tokens.current.text;
        let (mut last, mut inner) = (first, Vec::from_iter(chain_of(first)));
        while self.tokens.is(keyword) {
            let site = self.site(self.tokens.current.start, last.range());
            self.tokens.take();
            if let Some(chain) = chain_of(last).filter(|_| keyword == "or") {
                self.edits.change(self.logicals[chain].edit, &format!(" _jess_maybe({NOW},"));
            }
            self.wrap_in(if keyword == "or" { "_jess_or" } else { "_jess_and" }, &site, last.range());
            self.check_plain(last);
            let previous = last.start;
            last = self.operators_above(binding)?;
            self.count_operand(last.start, previous);
            inner.extend(chain_of(last));
        }
        if self.edits.is_muted {
            return Ok(Operand::new(first.start..last.end, Form::Single));
        }
        self.logicals.push(Logical { edit: self.edits.next(), inner });
        self.wrap_in("_jess_value", NOW, first.start..last.end);
        Ok(Operand::new(first.start..last.end, Form::Logical(self.logicals.len() - 1)))
    }

    /// `if c then a else b` becomes `chosen(now, test(site, c) and arm(opened(), a) or arm(nil, b))`.
    pub fn if_expression(&mut self) -> Result<()> {
        let opener = format!(" _jess_chosen({NOW},");
        let (mut before, mut previous) = (opener.as_str(), self.tokens.current.start);
        while self.tokens.is("if") && before.ends_with(',') || self.tokens.is("elseif") {
            let keyword = self.tokens.take();
            let (condition, site) = self.condition()?;
            if keyword.text == "elseif" {
                self.count_operand(condition.start, previous);
            }
            previous = keyword.start;
            self.edits.replace(keyword, format_args!("{before}_jess_test({site},"));
            self.edits.replace(self.tokens.expect("then")?, ")and _jess_arm(_jess_opened(),");
            let value = self.expression()?;
            self.count_operand(value.start, previous);
            before = ")or ";
        }
        self.edits.replace(self.tokens.expect("else")?, ")or _jess_arm(nil,");
        let last = self.expression()?;
        self.count_operand(last.start, previous);
        self.edits.close(last.end, "))");
        Ok(())
    }
}

fn chain_of(operand: Operand) -> Option<usize> {
    if let Form::Logical(chain) = operand.form { Some(chain) } else { None }
}

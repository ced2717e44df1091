//! Regions: the functions and the outermost loops. One that is quick gets almost no markers (see `runtime/quick.rs`).

use std::ops::Range;

use super::control::Exits;
use super::operand::{Form, Operand};
use super::rewriter::Rewriter;
use super::tokens::{Result, Token};
use crate::lua::syntax::site::Region;

/// Quick code keeps no journal, so it must not run within a stage, or after a merge that it would have to respect.
const ENTRY: &str = " if _jess_flow.staged[1] then _jess_slow() end ";

impl Rewriter<'_> {
    /// Marks a region that starts at the byte `start`.
    fn region<T>(&mut self, start: usize, mark: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (outer, was_muted) = (self.region.replace(self.regions.len()), self.edits.is_muted);
        self.edits.is_muted |= self.quick.contains(&start);
        let (index, line) = (self.regions.len(), self.positions.line(start));
        self.regions.push(Region { start, lines: line..=line, is_quick: self.edits.is_muted });
        let result = mark(self);
        self.regions[index].lines = line..=self.positions.line(self.tokens.end);
        (self.region, self.edits.is_muted) = (outer, was_muted);
        result
    }

    /// Marks the body of a function, whose signature has just ended.
    pub fn function_region(&mut self, mark: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (start, was_in_loop) = (self.tokens.end, std::mem::take(&mut self.is_in_loop));
        // A loop may start at the very next byte, so the function goes by the byte before.
        let marked = self.region(start - 1, |this| {
            if this.edits.is_muted {
                this.edits.unmuted(|edits| edits.close(start, ENTRY));
            }
            mark(this)
        });
        self.is_in_loop = was_in_loop;
        marked
    }

    pub fn loop_region(&mut self, keyword: Token, mark: fn(&mut Self, Token) -> Result<Exits>) -> Result<Exits> {
        if self.is_in_loop || self.edits.is_muted {
            return mark(self, keyword).inspect(|_| self.watch_loop(keyword));
        }
        self.is_in_loop = true;
        let exits = self.region(keyword.start, |this| mark(this, keyword));
        self.is_in_loop = false;
        self.watch_loop(keyword);
        if !self.quick.contains(&keyword.start) {
            return exits;
        }
        let site = self.site(keyword.start, keyword.start..self.tokens.end);
        self.edits.open(keyword.start, format_args!("{ENTRY}_jess_at({site})"));
        exits.map(|_| Exits::default())
    }

    /// In quick code, checks an operand that Luau would use without asking it: as a truth, a key or the target of a store.
    pub fn check_plain(&mut self, operand: Operand) {
        if operand.may_be_shader_value() || matches!(operand.form, Form::Concatenation(_)) {
            self.wrap_if_quick("_jess_plain", operand.range());
        }
    }

    /// The same for an operand that is compared with `other`. Luau would also turn a Bool from the metamethod of two
    /// tables into `true`.
    pub fn check_compared(&mut self, operand: Operand, other: Operand) {
        let may_have_metatable = |operand: Operand| !matches!(operand.form, Form::Number | Form::Table | Form::Plain);
        if may_have_metatable(operand) && may_have_metatable(other) {
            self.wrap_if_quick("_jess_compared", operand.range());
        } else {
            self.check_plain(operand);
        }
    }

    /// In quick code, makes the bytes of `operand` the argument of a call to `check`.
    pub fn wrap_if_quick(&mut self, check: &str, operand: Range<usize>) {
        if self.edits.is_muted {
            self.edits.unmuted(|edits| {
                edits.open(operand.start, format_args!(" {check}("));
                edits.close(operand.end, ")");
            });
        }
    }
}

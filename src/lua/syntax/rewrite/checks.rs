//! Marks assertions, and the lines that coverage counts. `shader/assertion.rs` and `shader/lines.rs` define the markers.

use super::control::Exits;
use super::rewriter::{IS_STAGED, Rewriter};
use super::tokens::{Kind, Result, Token};

impl Rewriter<'_> {
    /// Whether the next statement only declares a type, and so never runs.
    pub fn is_at_type(&self) -> bool {
        let Token { kind, text, .. } = self.tokens.following;
        matches!(self.tokens.current.text, "type" | "export") && (kind == Kind::Name || text == "function")
    }

    /// Marks what never runs.
    pub fn uncounted<T>(&mut self, mark: impl FnOnce(&mut Self) -> T) -> T {
        let lines = self.lines.take();
        let result = mark(self);
        self.lines = lines;
        result
    }

    /// Marks a statement, and counts its runs.
    pub fn counted_statement(&mut self) -> Result<Exits> {
        let start = self.tokens.current.start;
        let is_assertion = self.tokens.is("assert") && self.tokens.following.text == "(";
        let exits = self.statement()?;
        // These tell which nodes were made for the condition, so that the program can leave them out.
        if is_assertion {
            self.edits.open(start, format_args!(" do local _jess_nodes={IS_STAGED} and _jess_begin_assertion();"));
            self.edits.close(self.tokens.end, " if _jess_nodes then _jess_end_assertion(_jess_nodes) end end ");
        }
        if let Some(counter) = self.counter(start) {
            self.edits.open(start, format_args!(" do {counter} end "));
        }
        Ok(exits)
    }

    /// Counts the runs of the operand that has just ended, unless it starts on the line of the byte `counted`. This is
    /// for an operand that may be left out though the rest of its statement runs.
    pub fn count_operand(&mut self, start: usize, counted: usize) {
        if self.lines.is_some()
            && self.positions.line(start) != self.positions.line(counted)
            && let Some(counter) = self.counter(start)
        {
            self.edits.open(start, format_args!("({counter}or "));
            self.edits.close(self.tokens.end, ")");
        }
    }

    fn counter(&mut self, at: usize) -> Option<String> {
        let lines = self.lines.as_mut()?;
        lines.push(self.positions.line(at));
        Some(format!("_jess_line({})", lines.len()))
    }
}

//! Marks `if`, loops and exits. `flow/branches.luau`, `flow/loops.luau` and `flow/exits.luau` define their markers.
//!
//! Under a GPU condition, Luau must go on after an exit, to the other arm. So `break`, `continue` and `return` become
//! calls, which note the exit. The statements after them then run only while no exit has been taken.

use super::rewriter::{IS_LIVE, Rewriter};
use super::tokens::{Result, Token};

/// The ways in which a statement can leave the block that holds it.
#[derive(Clone, Copy, Default)]
pub(super) struct Exits {
    pub breaks: bool,
    pub continues: bool,
    pub returns: bool,
}

impl Exits {
    pub fn any(self) -> bool {
        self.breaks || self.continues || self.returns
    }

    pub fn add(&mut self, other: Self) {
        self.breaks |= other.breaks;
        self.continues |= other.continues;
        self.returns |= other.returns;
    }

    /// Those of a loop that has this body.
    fn past_loop(self) -> Self {
        Self { returns: self.returns, ..Self::default() }
    }
}

impl Rewriter<'_> {
    /// The local `go` says whether an arm has been chosen, and `branch` is the innermost GPU branch that the
    /// statement has opened. After an arm that is under a Bool, `go` is false again, so the next arm runs too.
    pub fn if_statement(&mut self, mut keyword: Token) -> Result<Exits> {
        let mut exits = Exits::default();
        let mut arm_end = " if _jess_branch then _jess_go=_jess_else(_jess_branch) end end ".to_owned();
        let (_, site) = self.condition()?;
        self.edits.replace(keyword, format_args!(" do local _jess_go,_jess_branch=_jess_if({site},nil,"));
        loop {
            self.edits.replace(self.tokens.expect("then")?, ")if _jess_go then ");
            exits.add(self.block(&[])?);
            if !self.tokens.is("elseif") {
                break;
            }
            let is_first = keyword.text == "if";
            let previous = keyword.start;
            keyword = Token { text: "elseif", kind: keyword.kind, start: self.tokens.take().start };
            let (condition, site) = self.condition()?;
            self.count_operand(condition.start, previous);
            let test = format_args!("if not _jess_go then _jess_go,_jess_branch=_jess_if({site},_jess_branch,");
            self.edits.replace(keyword, format_args!("{arm_end}{test}"));
            if is_first {
                arm_end += "end ";
            }
        }
        if self.tokens.is("else") {
            self.edits.replace(self.tokens.take(), format_args!("{arm_end}if not _jess_go then "));
            exits.add(self.block(&[])?);
            arm_end = " end ".into();
        }
        let last = format_args!("{arm_end}if _jess_branch then _jess_endif(_jess_branch) end end");
        self.edits.replace(self.tokens.expect("end")?, last);
        Ok(exits)
    }

    /// `while c do` becomes `for loop in while(site) do if holds(site, loop, c) then`.
    pub fn while_loop(&mut self, keyword: Token) -> Result<Exits> {
        let (condition, test) = self.condition()?;
        self.edits.replace(self.tokens.expect("do")?, ")then ");
        let exits = self.block(&[])?;
        self.edits.replace(self.tokens.expect("end")?, " end end");
        let site = self.site(keyword.start, keyword.start..self.tokens.end);
        let is_endless = self.tokens.text(condition.range()) == "true" && !exits.breaks && !exits.returns;
        let header =
            format_args!(" for _jess_loop in _jess_while({site},{is_endless})do if _jess_holds({test},_jess_loop,");
        self.edits.replace(keyword, header);
        Ok(exits.past_loop())
    }

    /// The condition sees the locals of the body, so it becomes the body's last statement.
    pub fn repeat_loop(&mut self, keyword: Token) -> Result<Exits> {
        let scope = self.scopes.enter_block();
        let block = self.open_statements()?;
        let until = self.tokens.expect("until")?;
        let (condition, test) = self.condition()?;
        let (mut open, mut rejoin) = (block.open, String::new());
        // A `continue` goes on at the condition, which Luau lets read only the locals from before it.
        if let Some((at, outer)) = block.first_continue {
            self.edits.open(at, " _jess_skippable(_jess_loop);");
            rejoin = " end ".repeat(open - outer) + " _jess_rejoin(_jess_loop)";
            open = outer;
        }
        self.edits.replace(until, format_args!("{rejoin} if {IS_LIVE} then _jess_until({test},_jess_loop,"));
        self.edits.close(condition.end, format_args!("){}", " end".repeat(open + 2) + " "));
        let site = self.site(keyword.start, keyword.start..until.range().end);
        self.edits.replace(keyword, format_args!(" for _jess_loop in _jess_while({site})do "));
        self.scopes.leave_block(scope, &mut self.edits);
        Ok(block.exits.past_loop())
    }

    pub fn for_loop(&mut self, keyword: Token) -> Result<Exits> {
        let names = self.annotated_names()?;
        if self.tokens.is("=") { self.numeric_loop(keyword, &names) } else { self.generic_loop(keyword, &names) }
    }

    /// `for i = a, b do` becomes `for loop, i in for(site, has exits, a, b, 1) do`.
    fn numeric_loop(&mut self, keyword: Token, names: &[Token]) -> Result<Exits> {
        let equals = self.tokens.take();
        self.expression()?;
        self.tokens.expect(",")?;
        self.expressions()?;
        // If the loop has a step of its own, the marker ignores this one.
        self.edits.close(self.tokens.end, ",1)");
        self.tokens.expect("do")?;
        let exits = self.block(names)?;
        self.tokens.expect("end")?;
        let site = self.site(keyword.start, keyword.start..self.tokens.end);
        self.edits.replace(keyword, "for _jess_loop,");
        self.edits.replace(equals, format_args!(" in _jess_for({site},{},", exits.any()));
        Ok(exits.past_loop())
    }

    /// Luau still drives the loop. If it has exits, markers begin and end each turn.
    fn generic_loop(&mut self, keyword: Token, names: &[Token]) -> Result<Exits> {
        self.tokens.expect("in")?;
        let first = self.tokens.current.start;
        let last = self.expressions()?;
        let opener = self.tokens.expect("do")?;
        let exits = self.block(names)?;
        let end = self.tokens.expect("end")?;
        let site = self.site(keyword.start, keyword.start..self.tokens.end);
        self.wrap_in("_jess_in", &site, first..last.end);
        if exits.any() {
            self.edits.replace(keyword, format_args!(" do local _jess_loop=_jess_each({site}) for"));
            self.edits.replace(opener, "do _jess_turn(_jess_loop);");
            self.edits.replace(end, " if _jess_ended(_jess_loop) then break end end _jess_done(_jess_loop) end");
        }
        Ok(exits.past_loop())
    }

    /// Marks a `break` or a `continue`.
    pub fn loop_exit(&mut self, keyword: Token) -> Exits {
        let site = self.site(keyword.start, keyword.range());
        self.edits.replace(keyword, format_args!(" _jess_{}({site},_jess_loop)", keyword.text));
        Exits { breaks: keyword.text == "break", continues: keyword.text == "continue", returns: false }
    }

    /// A function whose only `return` is its last statement keeps that.
    pub fn return_statement(&mut self, keyword: Token) -> Result<Exits> {
        let is_bare = self.is_at_end_of_block() || self.tokens.is(";");
        if !is_bare {
            self.expressions()?;
        }
        let is_call = !self.edits.is_muted && self.scopes.note_return();
        if is_bare && !self.scopes.is_in_block() {
            let site = self.site(keyword.start, keyword.range());
            self.edits.open(keyword.start, format_args!(" _jess_idle({site});"));
        }
        if is_call {
            let site = self.site(keyword.start, keyword.start..self.tokens.end);
            let comma = if is_bare { "" } else { "," };
            self.edits.replace(keyword, format_args!(" _jess_return({site},_jess_call{comma}"));
            self.edits.close(self.tokens.end, ")");
        }
        Ok(Exits { returns: is_call, ..Exits::default() })
    }
}

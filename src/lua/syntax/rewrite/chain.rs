//! Marks a name or a parenthesis, and the indexes and calls that follow it, as in `a.b[c]:d(e)`.

use std::ops::Range;

use super::operand::{Form, Operand};
use super::rewriter::{Marker, Rewriter};
use super::tokens::{Kind, Result, Token};

/// A chain whose last step is not marked yet, since only what follows tells whether it is read or assigned to.
pub(super) struct Chain<'a> {
    pub operand: Operand,
    pub last: Step<'a>,
}

pub(super) enum Step<'a> {
    /// The name that starts a chain.
    Name(Token<'a>),
    /// `.name` or `[key]`. `at` is the byte of its site, and `marked` is what its marker goes round.
    Index {
        at: usize,
        marked: Range<usize>,
    },
    Call,
    /// A parenthesis, or explicit type arguments.
    Other,
}

impl<'a> Rewriter<'a> {
    pub fn chain(&mut self) -> Result<Chain<'a>> {
        let mut chain = self.chain_start()?;
        // A call's site is the name that it calls, if there is one.
        let mut name = matches!(chain.last, Step::Name(_)).then_some(chain.operand.start);
        while self.chain_goes_on() {
            let so_far = self.read(&chain).range();
            let step = match self.tokens.current.text {
                "." => {
                    self.tokens.take();
                    let at = self.tokens.name()?.start;
                    name = Some(at);
                    Step::Index { at, marked: so_far }
                }
                "[" => {
                    let at = self.tokens.take().start;
                    let key = self.expression()?;
                    self.tokens.expect("]")?;
                    name = None;
                    Step::Index { at, marked: key.range() }
                }
                "<" => {
                    self.tokens.skip_generics()?;
                    Step::Other
                }
                ":" => {
                    self.tokens.take();
                    name = Some(self.tokens.name()?.start);
                    self.tokens.skip_generics()?;
                    self.call(so_far.start..self.tokens.end, name.take())?;
                    Step::Call
                }
                _ => {
                    self.call(so_far, name.take())?;
                    Step::Call
                }
            };
            let form = if matches!(step, Step::Call) { Form::Multiple } else { Form::Single };
            chain = Chain { operand: Operand::new(chain.operand.start..self.tokens.end, form), last: step };
        }
        Ok(chain)
    }

    /// Marks the last step of a chain whose value is read.
    pub fn read(&mut self, chain: &Chain) -> Operand {
        match &chain.last {
            Step::Name(name) => self.scopes.read(name.text, name.start),
            Step::Index { at, marked } => self.mark(Marker::One, *at, chain.operand.range(), marked.clone()),
            Step::Call | Step::Other => {}
        }
        chain.operand
    }

    fn chain_start(&mut self) -> Result<Chain<'a>> {
        if !self.tokens.is("(") {
            let name = self.tokens.name()?;
            return Ok(Chain { operand: Operand::new(name.range(), Form::Single), last: Step::Name(name) });
        }
        let start = self.tokens.take().start;
        let inside = self.expression()?;
        self.tokens.expect(")")?;
        let form = if inside.may_be_shader_value() { Form::Single } else { inside.form };
        Ok(Chain { operand: Operand::new(start..self.tokens.end, form), last: Step::Other })
    }

    fn chain_goes_on(&self) -> bool {
        match self.tokens.current.text {
            "." | "[" | ":" | "(" | "{" => true,
            // Explicit type arguments, as in `f<<T>>(x)`.
            "<" => self.tokens.following.text == "<",
            _ => self.tokens.current.kind == Kind::String,
        }
    }

    /// Marks a call's arguments. Its site is the byte `name`, or else the start of the arguments.
    fn call(&mut self, callee: Range<usize>, name: Option<usize>) -> Result<()> {
        let first = self.tokens.current;
        let at = name.unwrap_or(first.start);
        if self.tokens.skip("(") {
            let last = if self.tokens.is(")") { None } else { Some(self.expressions()?) };
            self.tokens.expect(")")?;
            let site = self.site(at, callee.start..self.tokens.end, None);
            match last {
                Some(last) => self.wrap(last.marker(), &site, last.range()),
                None => self.edits.close(first.range().end, format_args!("{}({site})", Marker::Many.name())),
            }
            return Ok(());
        }
        if first.kind == Kind::String {
            self.tokens.take();
        } else {
            self.table()?;
        }
        // A marked string or table needs parentheses, and Luau wants the first on the callee's line.
        let end = self.tokens.end;
        self.edits.close(callee.end, "(");
        self.mark(Marker::One, at, callee.start..end, first.start..end);
        self.edits.close(end, ")");
        Ok(())
    }
}

//! Marks statements.

use super::chain::{Chain, Step};
use super::operand::Operand;
use super::rewriter::{Marker, Rewriter};
use super::tokens::{Kind, Result, Token};
use crate::lua::syntax::site::Guard;

const COMPOUND_ASSIGNMENTS: [&str; 8] = ["+=", "-=", "*=", "/=", "//=", "%=", "^=", "..="];

impl<'a> Rewriter<'a> {
    /// Marks a whole file, which Luau runs as a function.
    pub fn module(&mut self) -> Result<()> {
        self.scopes.enter_function();
        self.statements()?;
        let entry = self.scopes.leave_function();
        self.edits.open(0, entry);
        if self.tokens.current.kind == Kind::EndOfFile { Ok(()) } else { self.tokens.unfollowed() }
    }

    /// Marks a function, from just after its name. A method passes that name, which is where its `self` is declared.
    pub fn function(&mut self, method: Option<Token>) -> Result<()> {
        self.scopes.enter_function();
        if let Some(method) = method {
            self.scopes.declare("self", method.start);
        }
        self.tokens.skip_generics()?;
        self.tokens.expect("(")?;
        while !self.tokens.skip(")") {
            if self.tokens.skip("...") {
                self.tokens.skip_annotation()?;
            } else {
                let parameter = self.annotated_name()?;
                self.declare(&[parameter]);
                self.tokens.skip(",");
            }
        }
        self.tokens.skip_annotation()?;
        let signature_end = self.tokens.end;
        self.statements()?;
        let entry = self.scopes.leave_function();
        self.edits.close(signature_end, entry);
        self.tokens.expect("end").map(drop)
    }

    /// Marks a block whose first locals are `names`.
    fn block(&mut self, names: &[Token]) -> Result<()> {
        let scope = self.scopes.enter_block();
        self.declare(names);
        self.statements()?;
        self.scopes.leave_block(scope);
        Ok(())
    }

    fn do_block(&mut self, names: &[Token]) -> Result<()> {
        self.tokens.expect("do")?;
        self.block(names)?;
        self.tokens.expect("end").map(drop)
    }

    fn statements(&mut self) -> Result<()> {
        let mut is_separated = true;
        while !self.is_at_end_of_block() {
            let first = self.tokens.current;
            self.statement()?;
            // The statement before may now end in a marker, which a parenthesis would call.
            if first.text == "(" && !is_separated {
                self.edits.open(first.start, ";");
            }
            is_separated = self.tokens.skip(";");
        }
        Ok(())
    }

    fn is_at_end_of_block(&self) -> bool {
        self.tokens.current.kind == Kind::EndOfFile
            || matches!(self.tokens.current.text, "end" | "else" | "elseif" | "until")
    }

    fn statement(&mut self) -> Result<()> {
        self.tokens.skip_attributes()?;
        match self.tokens.current.text {
            "if" => return self.if_statement(),
            "do" => return self.do_block(&[]),
            _ if self.tokens.is("(") || self.tokens.current.kind == Kind::Name => return self.chain_statement(),
            _ => {}
        }
        let keyword = self.tokens.take();
        match keyword.text {
            "local" => self.locals(),
            "function" => self.named_function(),
            "while" => self.while_loop(keyword),
            "repeat" => self.repeat_loop(keyword),
            "for" => self.for_loop(keyword),
            "break" => Ok(()),
            "return" if self.is_at_end_of_block() || self.tokens.is(";") => Ok(()),
            "return" => self.expressions().map(drop),
            _ => Err(keyword.unfollowed()),
        }
    }

    /// A call, an assignment, or a statement that starts with a word that Luau does not reserve.
    fn chain_statement(&mut self) -> Result<()> {
        let chain = self.chain()?;
        match (&chain.last, self.tokens.current.text) {
            (Step::Call, _) => Ok(()),
            (_, "=" | ",") => self.assignment(chain),
            (_, operator) if COMPOUND_ASSIGNMENTS.contains(&operator) => self.compound_assignment(&chain),
            (Step::Name(word), next) => match (word.text, next) {
                ("continue", _) => Ok(()),
                ("const", _) => self.locals(),
                ("type", _) => self.type_declaration(),
                ("export", "type") => {
                    self.tokens.take();
                    self.type_declaration()
                }
                _ => Err(word.unfollowed()),
            },
            _ => self.tokens.unfollowed(),
        }
    }

    fn type_declaration(&mut self) -> Result<()> {
        // A type function never runs. Marking it does no harm, and finds its end.
        if self.tokens.skip("function") {
            return self.named_function();
        }
        self.tokens.name()?;
        self.tokens.skip_generics()?;
        self.tokens.expect("=")?;
        self.tokens.skip_type()
    }

    fn declare(&mut self, names: &[Token]) {
        names.iter().for_each(|name| self.scopes.declare(name.text, name.start));
    }

    fn annotated_name(&mut self) -> Result<Token<'a>> {
        let name = self.tokens.name()?;
        self.tokens.skip_annotation()?;
        Ok(name)
    }

    fn annotated_names(&mut self) -> Result<Vec<Token<'a>>> {
        let mut names = vec![self.annotated_name()?];
        while self.tokens.skip(",") {
            names.push(self.annotated_name()?);
        }
        Ok(names)
    }

    /// Marks what follows `local` or `const`.
    fn locals(&mut self) -> Result<()> {
        if self.tokens.skip("function") {
            let name = self.tokens.name()?;
            self.declare(&[name]);
            return self.function(None);
        }
        let names = self.annotated_names()?;
        if self.tokens.skip("=") {
            self.expressions()?;
        }
        self.declare(&names);
        Ok(())
    }

    fn named_function(&mut self) -> Result<()> {
        self.tokens.name()?;
        while self.tokens.skip(".") {
            self.tokens.name()?;
        }
        let method = if self.tokens.skip(":") { Some(self.tokens.name()?) } else { None };
        self.function(method)
    }

    fn assignment(&mut self, first: Chain<'a>) -> Result<()> {
        let mut targets = vec![first];
        while self.tokens.skip(",") {
            targets.push(self.chain()?);
        }
        self.tokens.expect("=")?;
        let last = self.expressions()?;
        // The stores happen after the last value is computed. They share the site of the first target that is a field.
        let field = targets.iter().find_map(|target| match target.last {
            Step::Index { at, .. } => Some((target.operand.start, at)),
            _ => None,
        });
        if let Some((start, at)) = field {
            self.mark(last.marker(), at, start..last.end, last.range());
        }
        targets.iter().for_each(|target| self.guard_assignment(target, last.end));
        Ok(())
    }

    fn compound_assignment(&mut self, target: &Chain) -> Result<()> {
        let start = self.read(target).start;
        let at = self.tokens.take().start;
        let value = self.expression()?;
        self.mark(Marker::One, at, start..value.end, value.range());
        self.guard_assignment(target, value.end);
        Ok(())
    }

    /// If the target is an upvalue, adds a statement at the byte `end` that checks its new value.
    fn guard_assignment(&mut self, target: &Chain, end: usize) {
        let Step::Name(name) = target.last else { return };
        let Some(upvalue) = self.scopes.upvalue(name.text) else { return };
        let guard = Guard::Assignment { name: name.text.into(), declared: self.positions.at(upvalue.declared) };
        let site = self.site(name.start, name.range(), Some(guard));
        self.edits.close(end, format_args!(";{}({site},{},{})", Marker::Guard.name(), name.text, upvalue.serial));
    }

    fn if_statement(&mut self) -> Result<()> {
        let mut keyword = "if";
        while self.tokens.skip(keyword) {
            self.condition(keyword)?;
            self.tokens.expect("then")?;
            self.block(&[])?;
            keyword = "elseif";
        }
        if self.tokens.skip("else") {
            self.block(&[])?;
        }
        self.tokens.expect("end").map(drop)
    }

    fn while_loop(&mut self, keyword: Token) -> Result<()> {
        let condition = self.condition("while")?;
        self.do_block(&[])?;
        self.mark_loop(keyword, self.tokens.end, condition);
        Ok(())
    }

    fn repeat_loop(&mut self, keyword: Token) -> Result<()> {
        // The condition sees the locals of the body.
        let scope = self.scopes.enter_block();
        self.statements()?;
        let end = self.tokens.expect("until")?.range().end;
        let condition = self.condition("until")?;
        self.mark_loop(keyword, end, condition);
        self.scopes.leave_block(scope);
        Ok(())
    }

    fn for_loop(&mut self, keyword: Token) -> Result<()> {
        let names = self.annotated_names()?;
        if !self.tokens.skip("=") {
            self.tokens.expect("in")?;
        }
        let last = self.expressions()?;
        self.do_block(&names)?;
        self.mark_loop(keyword, self.tokens.end, last);
        Ok(())
    }

    /// A loop is a site, for when its operands are wrong or it runs past the time limit.
    fn mark_loop(&mut self, keyword: Token, end: usize, operand: Operand) {
        self.mark(operand.marker(), keyword.start, keyword.start..end, operand.range());
    }
}

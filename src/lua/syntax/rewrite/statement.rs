//! Marks statements.

use super::chain::Step;
use super::control::Exits;
use super::operand::Form;
use super::rewriter::{IS_LIVE, Rewriter};
use super::scopes::Home;
use super::tokens::{Kind, Result, Token};
use crate::lua::observer::SpotKind;

const COMPOUND_ASSIGNMENTS: [&str; 8] = ["+=", "-=", "*=", "/=", "//=", "%=", "^=", "..="];

/// Statements that have been marked, but for the `end` of each `if` that was put round them.
#[derive(Default)]
pub(super) struct OpenBlock {
    pub exits: Exits,
    /// How many `end`s they need.
    pub open: usize,
    /// The byte of the first statement that holds a `continue`, and how many of the `if`s lie round that.
    pub first_continue: Option<(usize, usize)>,
}

impl<'a> Rewriter<'a> {
    /// Marks a whole file, which Luau runs as a function.
    pub fn module(&mut self) -> Result<()> {
        self.scopes.enter_function();
        let entry = self.function_body()?;
        self.edits.open(0, entry);
        if self.lines.is_some() {
            self.edits.open(0, "_jess_count_lines();");
        }
        if self.tokens.current.kind == Kind::EndOfFile { Ok(()) } else { self.tokens.unfollowed() }
    }

    /// Marks a function, from just after its name. A method passes that name, which is where its `self` is declared.
    pub fn function(&mut self, method: Option<Token>) -> Result<()> {
        self.scopes.enter_function();
        let mut parameters = Vec::from_iter(method.map(|method| Token { text: "self", ..method }));
        self.tokens.skip_generics()?;
        self.tokens.expect("(")?;
        while !self.tokens.skip(")") {
            if self.tokens.skip("...") {
                self.tokens.skip_annotation()?;
            } else {
                parameters.push(self.annotated_name()?);
                self.tokens.skip(",");
            }
        }
        self.tokens.skip_annotation()?;
        let signature_end = self.tokens.end;
        self.declare(&parameters, Home::After(signature_end));
        self.function_region(|this| this.function_body().map(|entry| this.edits.close(signature_end, entry)))?;
        self.tokens.expect("end").map(drop)
    }

    /// Marks the statements of the function that has been entered, and gives those that it must start with.
    fn function_body(&mut self) -> Result<String> {
        self.statements()?;
        if self.scopes.returns_early() {
            self.edits.close(self.tokens.end, " return _jess_results(_jess_call) ");
        }
        Ok(self.scopes.leave_function(&mut self.edits))
    }

    /// Marks a block whose first locals are `names`.
    pub fn block(&mut self, names: &[Token]) -> Result<Exits> {
        let scope = self.scopes.enter_block();
        self.declare(names, Home::After(self.tokens.end));
        let exits = self.statements()?;
        self.scopes.leave_block(scope, &mut self.edits);
        Ok(exits)
    }

    fn statements(&mut self) -> Result<Exits> {
        let block = self.open_statements()?;
        self.edits.close(self.tokens.end, " end ".repeat(block.open));
        Ok(block.exits)
    }

    /// Marks statements. An exit is only a call, so what follows one is put within an `if`, which is left open.
    pub fn open_statements(&mut self) -> Result<OpenBlock> {
        let mut block = OpenBlock::default();
        let (mut is_separated, mut may_have_left) = (true, false);
        while !self.is_at_end_of_block() {
            if may_have_left {
                self.edits.close(self.tokens.end, format_args!(" if {IS_LIVE} then "));
                block.open += 1;
                is_separated = true;
            }
            let first = self.tokens.current;
            let exits = if self.is_at_type() { self.uncounted(Self::statement)? } else { self.counted_statement()? };
            // The statement before may now end in a marker, which a parenthesis would call.
            if first.text == "(" && !is_separated {
                self.edits.unmuted(|edits| edits.open(first.start, ";"));
            }
            if exits.continues {
                block.first_continue.get_or_insert((first.start, block.open));
            }
            block.exits.add(exits);
            may_have_left = exits.any();
            is_separated = self.tokens.skip(";");
        }
        Ok(block)
    }

    pub fn is_at_end_of_block(&self) -> bool {
        self.tokens.current.kind == Kind::EndOfFile
            || matches!(self.tokens.current.text, "end" | "else" | "elseif" | "until")
    }

    pub fn statement(&mut self) -> Result<Exits> {
        let start = self.tokens.current.start;
        self.tokens.skip_attributes()?;
        if self.tokens.is("(") || self.tokens.current.kind == Kind::Name {
            return self.chain_statement(start);
        }
        let keyword = self.tokens.take();
        match keyword.text {
            "local" => self.locals(start, true)?,
            "function" => self.function_statement(start)?,
            "do" => {
                let exits = self.block(&[])?;
                return self.tokens.expect("end").map(|_| exits);
            }
            "if" => return self.if_statement(keyword),
            "while" => return self.loop_region(keyword, Self::while_loop),
            "repeat" => return self.loop_region(keyword, Self::repeat_loop),
            "for" => return self.loop_region(keyword, Self::for_loop),
            "break" => return Ok(self.loop_exit(keyword)),
            "return" => return self.return_statement(keyword),
            _ => return Err(keyword.unfollowed()),
        }
        Ok(Exits::default())
    }

    /// A call, an assignment, or a statement that starts with a word that Luau does not reserve.
    fn chain_statement(&mut self, start: usize) -> Result<Exits> {
        let chain = self.chain()?;
        let marked = match (&chain.last, self.tokens.current.text) {
            (Step::Call, _) => Ok(()),
            (_, "=" | ",") => self.assignment(chain),
            (_, operator) if COMPOUND_ASSIGNMENTS.contains(&operator) => self.compound_assignment(chain),
            (Step::Name(word), next) => match (word.text, next) {
                ("continue", _) => return Ok(self.loop_exit(*word)),
                ("const", _) => self.locals(start, false),
                ("type", _) => self.type_declaration(),
                ("export", "type") => {
                    self.tokens.take();
                    self.type_declaration()
                }
                _ => Err(word.unfollowed()),
            },
            _ => self.tokens.unfollowed(),
        };
        marked.map(|()| Exits::default())
    }

    fn type_declaration(&mut self) -> Result<()> {
        // A type function never runs. Marking it does no harm, and finds its end.
        if self.tokens.skip("function") {
            self.tokens.name()?;
            return self.function(None);
        }
        self.tokens.name()?;
        self.tokens.skip_generics()?;
        self.tokens.expect("=")?;
        self.tokens.skip_type()
    }

    fn declare(&mut self, names: &[Token], home: Home) {
        names.iter().for_each(|name| self.scopes.declare(*name, home));
        if let Home::After(end) = home {
            self.watch_names(SpotKind::Declaration(end), names);
        }
    }

    fn annotated_name(&mut self) -> Result<Token<'a>> {
        let name = self.tokens.name()?;
        self.tokens.skip_annotation()?;
        Ok(name)
    }

    pub fn annotated_names(&mut self) -> Result<Vec<Token<'a>>> {
        let mut names = vec![self.annotated_name()?];
        while self.tokens.skip(",") {
            names.push(self.annotated_name()?);
        }
        Ok(names)
    }

    /// Marks what follows `local` or `const`, in a statement that begins at the byte `start`.
    fn locals(&mut self, start: usize, may_change: bool) -> Result<()> {
        let home = if may_change { Home::Before(start) } else { Home::Constant };
        if self.tokens.skip("function") {
            let name = self.tokens.name()?;
            self.declare(&[name], home);
            self.function(None)?;
            self.edits.close(self.tokens.end, format_args!(" do _jess_new({}) end", name.text));
            return Ok(());
        }
        let names = self.annotated_names()?;
        let texts: Vec<_> = names.iter().map(|name| Some(name.text)).collect();
        let values = if self.tokens.skip("=") { self.named_expressions(&texts)? } else { Vec::new() };
        self.watch_names(SpotKind::Declaration(self.tokens.end), &names);
        for (position, name) in names.into_iter().enumerate() {
            self.scopes.declare(name, home);
            match values.get(position) {
                Some(value) if value.form == Form::Table => self.scopes.note_table(name.text),
                Some(value) if self.tokens.text(value.range()) == r#"require("@jess/shader")"# => {
                    self.scopes.note_shader_module(name.text);
                }
                _ => {}
            }
        }
        Ok(())
    }
}

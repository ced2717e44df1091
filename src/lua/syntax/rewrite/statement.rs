//! Marks statements.

use full_moon::ast::punctuated::Punctuated;
use full_moon::ast::{
    Assignment, Block, CompoundAssignment, Expression, FunctionBody, GenericFor, If, Index, LastStmt, NumericFor,
    Parameter, Prefix, Repeat, Stmt, Suffix, Var, While,
};
use full_moon::tokenizer::TokenReference;

use super::expression::Operand;
use super::rewriter::{Marker, Rewriter, end, end_of_type, start};
use crate::lua::syntax::site::Guard;

impl Rewriter<'_> {
    pub(super) fn block(&mut self, block: &Block) {
        let scope = self.scopes.enter_block();
        self.statements(block);
        self.scopes.leave_block(scope);
    }

    /// `receiver` is the name of a method, which stands for its `self`.
    pub(super) fn function(&mut self, body: &FunctionBody, receiver: Option<&TokenReference>) {
        self.scopes.enter_function();
        if let Some(receiver) = receiver {
            self.scopes.declare("self".into(), start(receiver));
        }
        for parameter in body.parameters() {
            if let Parameter::Name(name) = parameter {
                self.declare(name);
            }
        }
        self.statements(body.block());
        let signature_end = body.return_type().map_or(end(body.parameters_parentheses().tokens().1), end_of_type);
        let entry = self.scopes.leave_function();
        self.edits.close(signature_end, entry);
    }

    fn statements(&mut self, block: &Block) {
        let mut separated = true;
        for (statement, semicolon) in block.stmts_with_semicolon() {
            let guarded = self.statement(statement);
            // The statement before may now end in a marker, which a parenthesis would call.
            if let Some(parenthesis) = opening_parenthesis(statement).filter(|_| !separated) {
                self.edits.open(parenthesis, ";");
            }
            separated = semicolon.is_some();
            if let Some((at, guards)) = guarded {
                self.edits.close(at, guards);
            }
        }
        if let Some(LastStmt::Return(statement)) = block.last_stmt() {
            self.expressions(statement.returns());
        }
    }

    /// Gives the guards to run after an assignment, and the byte at which it ends.
    fn statement(&mut self, statement: &Stmt) -> Option<(usize, String)> {
        match statement {
            Stmt::Assignment(assignment) => return self.assignment(assignment),
            Stmt::CompoundAssignment(assignment) => return Some(self.compound_assignment(assignment)),
            Stmt::LocalAssignment(local) => self.locals(local.names(), local.expressions()),
            Stmt::ConstAssignment(local) => self.locals(local.names(), local.expressions()),
            Stmt::LocalFunction(local) => self.local_function(local.name(), local.body()),
            Stmt::ConstFunction(local) => self.local_function(local.name(), local.body()),
            Stmt::FunctionDeclaration(function) => self.function(function.body(), function.name().method_name()),
            Stmt::FunctionCall(call) => drop(self.chain(call.prefix(), call.suffixes())),
            Stmt::Do(statement) => self.block(statement.block()),
            Stmt::If(statement) => self.if_statement(statement),
            Stmt::While(statement) => self.while_loop(statement),
            Stmt::Repeat(statement) => self.repeat_loop(statement),
            Stmt::NumericFor(statement) => self.numeric_for(statement),
            Stmt::GenericFor(statement) => self.generic_for(statement),
            // Types and type functions never run.
            _ => {}
        }
        None
    }

    fn declare(&mut self, name: &TokenReference) {
        self.scopes.declare(name.token().to_string(), start(name));
    }

    fn locals(&mut self, names: &Punctuated<TokenReference>, values: &Punctuated<Expression>) {
        self.expressions(values);
        names.iter().for_each(|name| self.declare(name));
    }

    fn local_function(&mut self, name: &TokenReference, body: &FunctionBody) {
        self.declare(name);
        self.function(body, None);
    }

    fn assignment(&mut self, assignment: &Assignment) -> Option<(usize, String)> {
        let fields: Vec<_> = assignment.variables().iter().filter_map(|target| self.field_target(target)).collect();
        let last = self.expressions(assignment.expressions())?;
        if let Some(&(first, key)) = fields.first() {
            self.mark(last.marker(), key, first..last.end, last.range());
        }
        let guards = assignment.variables().iter().map(|target| self.assignment_guard(target)).collect();
        Some((last.end, guards))
    }

    /// Marks all of a target but its last index, and gives the bytes at which it and that index's key start.
    fn field_target(&mut self, target: &Var) -> Option<(usize, usize)> {
        let Var::Expression(target) = target else { return None };
        let suffixes: Vec<_> = target.suffixes().collect();
        let (last, object) = suffixes.split_last()?;
        let object = self.chain(target.prefix(), object.iter().copied());
        match last {
            Suffix::Index(Index::Dot { name, .. }) => Some((object.start, start(name))),
            Suffix::Index(Index::Brackets { brackets, expression }) => {
                self.expression(expression);
                Some((object.start, start(brackets.tokens().0)))
            }
            _ => None,
        }
    }

    fn compound_assignment(&mut self, assignment: &CompoundAssignment) -> (usize, String) {
        let target = self.variable(assignment.lhs());
        let value = self.expression(assignment.rhs());
        self.mark(Marker::One, start(assignment.compound_operator().token()), target.start..value.end, value.range());
        (value.end, self.assignment_guard(assignment.lhs()))
    }

    /// The statement that checks a new value of an upvalue; nothing for any other target.
    fn assignment_guard(&mut self, target: &Var) -> String {
        let Var::Name(token) = target else { return String::new() };
        let name = token.token().to_string();
        let Some(upvalue) = self.scopes.upvalue(&name) else { return String::new() };
        let guard = Guard::Assignment { name: name.clone(), declared: self.positions.at(upvalue.declared) };
        let site = self.site(start(token), start(token)..end(token), Some(guard));
        format!(";{}({site},{name},{})", Marker::Guard.name(), upvalue.serial)
    }

    fn if_statement(&mut self, statement: &If) {
        self.condition(statement.condition(), "if", None);
        self.block(statement.block());
        for branch in statement.else_if().into_iter().flatten() {
            self.condition(branch.condition(), "elseif", None);
            self.block(branch.block());
        }
        if let Some(block) = statement.else_block() {
            self.block(block);
        }
    }

    fn while_loop(&mut self, statement: &While) {
        let condition = self.condition(statement.condition(), "while", None);
        self.mark_loop(statement.while_token(), statement.end_token(), condition);
        self.block(statement.block());
    }

    fn repeat_loop(&mut self, statement: &Repeat) {
        let scope = self.scopes.enter_block();
        self.statements(statement.block());
        let condition = self.condition(statement.until(), "until", None);
        self.mark_loop(statement.repeat_token(), statement.until_token(), condition);
        self.scopes.leave_block(scope);
    }

    fn numeric_for(&mut self, statement: &NumericFor) {
        self.expression(statement.start());
        let limit = self.expression(statement.end());
        let last = statement.step().map_or(limit, |step| self.expression(step));
        self.mark_loop(statement.for_token(), statement.end_token(), last);
        let scope = self.scopes.enter_block();
        self.declare(statement.index_variable());
        self.statements(statement.block());
        self.scopes.leave_block(scope);
    }

    fn generic_for(&mut self, statement: &GenericFor) {
        if let Some(last) = self.expressions(statement.expressions()) {
            self.mark_loop(statement.for_token(), statement.end_token(), last);
        }
        let scope = self.scopes.enter_block();
        statement.names().iter().for_each(|name| self.declare(name));
        self.statements(statement.block());
        self.scopes.leave_block(scope);
    }

    /// A loop is a site, for when its operands are wrong or it runs past the time limit.
    fn mark_loop(&mut self, first: &TokenReference, last: &TokenReference, operand: Operand) {
        self.mark(operand.marker(), start(first), start(first)..end(last), operand.range());
    }
}

fn opening_parenthesis(statement: &Stmt) -> Option<usize> {
    fn prefix(target: &Var) -> Option<&Prefix> {
        if let Var::Expression(target) = target { Some(target.prefix()) } else { None }
    }
    let prefix = match statement {
        Stmt::FunctionCall(call) => call.prefix(),
        Stmt::Assignment(assignment) => prefix(assignment.variables().iter().next()?)?,
        Stmt::CompoundAssignment(assignment) => prefix(assignment.lhs())?,
        _ => return None,
    };
    let Prefix::Expression(expression) = prefix else { return None };
    let Expression::Parentheses { contained, .. } = &**expression else { return None };
    Some(start(contained.tokens().0))
}

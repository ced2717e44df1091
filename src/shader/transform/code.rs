//! A short way to write generated code.

use crate::shader::{Constant, Declaration, Expression, ExpressionId, ExpressionKind, Operation, Program, Type};

/// Adds values to one body of a program.
pub(crate) struct Emitter<'a> {
    pub program: &'a mut Program,
    scope: Option<ExpressionId>,
}

impl<'a> Emitter<'a> {
    /// Writes in the innermost open body, or else outside all of them.
    pub fn new(program: &'a mut Program) -> Self {
        let scope = program.open.last().map(|body| body.opener);
        Self::within(program, scope)
    }

    pub(super) fn within(program: &'a mut Program, scope: Option<ExpressionId>) -> Self {
        Self { program, scope }
    }

    /// Adds a node that is no statement.
    pub fn value(&mut self, expression: impl Into<Expression>) -> ExpressionId {
        self.program.insert(expression.into(), self.scope, None)
    }

    pub fn literal(&mut self, constant: impl Into<Constant>) -> ExpressionId {
        self.value(constant.into())
    }

    /// Reads a declaration, which is added unless the program has it.
    pub fn read(&mut self, declaration: &Declaration) -> ExpressionId {
        let id = self.program.declare_once(declaration);
        self.value(id)
    }

    pub fn apply<const N: usize>(&mut self, operation: Operation, operands: [ExpressionId; N]) -> ExpressionId {
        self.value(Expression::apply(operation, operands))
    }

    /// An operation on a value and then a constant.
    pub fn with(&mut self, operation: Operation, value: ExpressionId, constant: impl Into<Constant>) -> ExpressionId {
        let constant = self.literal(constant);
        self.apply(operation, [value, constant])
    }

    pub fn construct<const N: usize>(&mut self, ty: Type, parts: [ExpressionId; N]) -> ExpressionId {
        self.value(Expression::construct(ty, parts))
    }

    pub fn bitcast(&mut self, ty: Type, value: ExpressionId) -> ExpressionId {
        self.value(Expression::new(ExpressionKind::Bitcast(ty), [value]))
    }

    pub fn swizzle(&mut self, vector: ExpressionId, letters: &str) -> ExpressionId {
        self.value(Expression::swizzle(vector, letters))
    }
}

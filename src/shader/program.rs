//! The arena.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::control::{OpenBody, Stages};
use super::{
    Constant, Declaration, DeclarationId, DeclarationKind, Expression, ExpressionId, ExpressionKind, Type,
    ValidationError, ValidationErrorKind, typing,
};
use crate::source::SourceOrigin;

/// Declarations, an arena of expressions, and the stages that read them.
///
/// Building never fails: [`Program::validate`] reports what was wrong. A clone accepts the ids of
/// its original.
#[derive(Clone, Debug)]
pub struct Program {
    /// Tells this program's ids from another's.
    identity: u32,
    /// Shared between clones until one changes, since most only change declarations.
    pub(super) nodes: Arc<Vec<Node>>,
    pub(super) declarations: Vec<Declaration>,
    pub(super) errors: BTreeMap<ExpressionId, ValidationError>,
    pub(super) stages: Stages,
    /// The bodies being built, outermost first.
    pub(super) open: Vec<OpenBody>,
    /// The same program with each kind of its checks, by [`Twin`](super::Twin). A copy of its nodes has none.
    pub(super) twins: [Option<Arc<Program>>; 2],
    /// The Floats that a script's front end knows to hold whole numbers.
    #[cfg(feature = "lua")]
    pub(super) wholes: super::QuickMap<ExpressionId, Option<ExpressionId>>,
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub expression: Expression,
    pub ty: Option<Type>,
    pub scope: Option<ExpressionId>,
    /// The value of arithmetic on constants.
    pub value: Option<Box<Constant>>,
    pub origin: Option<SourceOrigin>,
}

impl Default for Program {
    fn default() -> Self {
        Self::new()
    }
}

impl Program {
    /// An empty program.
    pub fn new() -> Self {
        static PROGRAMS: AtomicU32 = AtomicU32::new(1);
        Self::with_identity(PROGRAMS.fetch_add(1, Ordering::Relaxed))
    }

    /// An empty program whose ids are known by their index alone, for a script that has only one.
    #[cfg(feature = "lua")]
    pub(crate) fn arena() -> Self {
        // Nodes are large, so growing from nothing would copy megabytes. Pages that stay unused cost nothing.
        Self { nodes: Arc::new(Vec::with_capacity(1 << 14)), ..Self::with_identity(0) }
    }

    fn with_identity(identity: u32) -> Self {
        Self {
            identity,
            nodes: Arc::default(),
            declarations: Vec::new(),
            errors: BTreeMap::new(),
            stages: Stages::default(),
            open: Vec::new(),
            twins: [None, None],
            #[cfg(feature = "lua")]
            wholes: Default::default(),
        }
    }

    /// Adds a declaration. Push its id to read it.
    pub fn declare(&mut self, declaration: Declaration) -> DeclarationId {
        self.declarations.push(declaration);
        DeclarationId { index: self.declarations.len() as u32 - 1, program: self.identity }
    }

    /// Declares a uniform value.
    pub fn parameter(&mut self, name: &str, default: impl Into<Constant>) -> DeclarationId {
        self.declare(Declaration::parameter(name, default))
    }

    /// Declares a uniform value, and records where.
    pub fn parameter_at(&mut self, name: &str, default: impl Into<Constant>, origin: SourceOrigin) -> DeclarationId {
        self.declare(Declaration::parameter(name, default).at(origin))
    }

    /// Declares a vertex attribute.
    pub fn vertex_input(&mut self, name: &str, ty: Type) -> DeclarationId {
        self.declare(Declaration::new(name, DeclarationKind::VertexInput(ty)))
    }

    /// Declares a vertex attribute, and records where.
    pub fn vertex_input_at(&mut self, name: &str, ty: Type, origin: SourceOrigin) -> DeclarationId {
        self.declare(Declaration::new(name, DeclarationKind::VertexInput(ty)).at(origin))
    }

    /// Declares a varying. A program with no vertex stage has one written for it: the Vec2f `uv`.
    pub fn varying(&mut self, name: &str, ty: Type) -> DeclarationId {
        self.declare(Declaration::new(name, DeclarationKind::Varying(ty)))
    }

    /// Declares a varying, and records where.
    pub fn varying_at(&mut self, name: &str, ty: Type, origin: SourceOrigin) -> DeclarationId {
        self.declare(Declaration::new(name, DeclarationKind::Varying(ty)).at(origin))
    }

    /// Adds a value or statement to the innermost open body.
    pub fn push(&mut self, expression: impl Into<Expression>) -> ExpressionId {
        self.push_at(expression, None)
    }

    /// Adds a value or statement, and records where it was written.
    pub fn push_at(
        &mut self,
        expression: impl Into<Expression>,
        origin: impl Into<Option<SourceOrigin>>,
    ) -> ExpressionId {
        let (expression, origin) = (expression.into(), origin.into());
        if expression.kind.is_structure() {
            let id = self.poison(ValidationErrorKind::PushedStructure, origin);
            self.note_statement(id);
            return id;
        }
        self.push_any(expression, origin)
    }

    /// Adds a node of any kind, including those that only the program's methods make.
    pub(crate) fn push_any(&mut self, expression: Expression, origin: Option<SourceOrigin>) -> ExpressionId {
        if let Err((kind, related)) = self.check_place(&expression) {
            let id = self.insert_error(ValidationError { kind, origin, related }, &[]);
            self.note_statement(id);
            return id;
        }
        let is_statement = self.is_statement(&expression);
        let id = self.insert(expression, self.open.last().map(|body| body.opener), origin);
        if is_statement {
            self.note_statement(id);
        }
        id
    }

    /// Adds a node that stands for a front end's own mistake, reported if a stage reads it.
    pub(crate) fn poison(&mut self, kind: ValidationErrorKind, origin: Option<SourceOrigin>) -> ExpressionId {
        self.insert_error(ValidationError { kind, origin, related: None }, &[])
    }

    pub(super) fn insert_error(&mut self, error: ValidationError, operands: &[ExpressionId]) -> ExpressionId {
        let id = self.insert(Expression::new(ExpressionKind::Poison, operands), None, error.origin.clone());
        self.errors.insert(id, error);
        id
    }

    /// Types a node whose operands are known to be visible from `scope`, and adds it.
    pub(super) fn insert(
        &mut self,
        expression: Expression,
        scope: Option<ExpressionId>,
        origin: Option<SourceOrigin>,
    ) -> ExpressionId {
        let id = self.id(self.nodes.len());
        let (ty, value) = match typing::infer(self, &expression, scope) {
            Ok(typed) => typed.map_or((None, None), |(ty, value)| (Some(ty), value.map(Box::new))),
            Err(kind) => {
                self.errors.insert(id, ValidationError { kind, origin: origin.clone(), related: None });
                (None, None)
            }
        };
        let scope = scope.filter(|_| value.is_none() && !self.is_timeless(&expression));
        self.append(Node { expression, ty, scope, value, origin })
    }

    pub(super) fn append(&mut self, node: Node) -> ExpressionId {
        Arc::make_mut(&mut self.nodes).push(node);
        self.id(self.nodes.len() - 1)
    }

    fn id(&self, index: usize) -> ExpressionId {
        ExpressionId { index: index as u32, program: self.identity }
    }

    /// Whether a node means the same wherever it is made, so that any body may read it.
    fn is_timeless(&self, Expression { kind, operands }: &Expression) -> bool {
        match kind {
            ExpressionKind::Literal(_) | ExpressionKind::Semantic(_) => true,
            ExpressionKind::Construct(_) => operands.iter().all(|&part| self.known(part).is_some()),
            ExpressionKind::Declared(id) => {
                !self.declaration(*id).is_some_and(|declared| matches!(declared.kind, DeclarationKind::Varying(_)))
            }
            _ => false,
        }
    }

    pub(super) fn node(&self, id: ExpressionId) -> Option<&Node> {
        self.nodes.get(id.index()).filter(|_| id.program == self.identity)
    }

    /// The number of nodes, live or not.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Whether it has no nodes.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// A node's type, unless it or an operand of it is wrong.
    pub fn ty(&self, id: ExpressionId) -> Option<Type> {
        self.node(id)?.ty
    }

    /// A node's value, if it is a literal or arithmetic on them.
    pub fn constant(&self, id: ExpressionId) -> Option<Constant> {
        self.known(id).copied()
    }

    pub(super) fn known(&self, id: ExpressionId) -> Option<&Constant> {
        let node = self.node(id)?;
        match &node.expression.kind {
            ExpressionKind::Literal(constant) if node.ty.is_some() => Some(constant),
            _ => node.value.as_deref(),
        }
    }

    /// Where a node was written.
    pub fn origin(&self, id: ExpressionId) -> Option<&SourceOrigin> {
        self.node(id)?.origin.as_ref()
    }

    /// The script's variable that holds a node's value, or that a `Get` reads.
    pub(crate) fn variable_name(&self, id: ExpressionId) -> Option<&str> {
        let named = match (&self[id].kind, &self[id].operands[..]) {
            (ExpressionKind::Get, &[read]) => read,
            _ => id,
        };
        self.origin(named)?.variable.as_deref()
    }

    /// The stage, function, `when` or `loop` whose body a node was made in.
    pub fn scope(&self, id: ExpressionId) -> Option<ExpressionId> {
        self.node(id)?.scope
    }

    /// The bodies around a node, innermost first.
    pub(crate) fn scopes(&self, id: ExpressionId) -> impl Iterator<Item = ExpressionId> {
        std::iter::successors(self.scope(id), |&scope| self.scope(scope))
    }

    /// A declaration, unless the id is another program's.
    pub fn declaration(&self, id: DeclarationId) -> Option<&Declaration> {
        self.declarations.get(id.index as usize).filter(|_| id.program == self.identity)
    }

    /// For filling in what binding reveals. The declaration's type must stay as it is.
    pub(crate) fn declaration_mut(&mut self, id: DeclarationId) -> &mut Declaration {
        &mut self.declarations[id.index as usize]
    }

    /// Every declaration, in order.
    pub fn declarations(&self) -> impl Iterator<Item = (DeclarationId, &Declaration)> {
        (0..).map(|index| DeclarationId { index, program: self.identity }).zip(&self.declarations)
    }

    /// The declaration that a node reads, if that is all it does.
    pub(crate) fn declared(&self, id: ExpressionId) -> Option<&Declaration> {
        match self.node(id)?.expression.kind {
            ExpressionKind::Declared(declaration) => self.declaration(declaration),
            _ => None,
        }
    }

    /// The mistakes in the nodes past the first `count`, whether or not a stage reads them.
    #[cfg(feature = "lua")]
    pub(crate) fn mistakes_since(&self, count: usize) -> impl Iterator<Item = &ValidationError> {
        self.errors.range(ExpressionId { index: count as u32, program: 0 }..).map(|(_, error)| error)
    }

    /// The mistakes that leave a node with no type.
    #[cfg(feature = "lua")]
    pub(crate) fn mistakes_behind(&self, id: ExpressionId) -> impl Iterator<Item = &ValidationError> {
        self.reach([id], true).into_iter().filter_map(|id| self.errors.get(&id))
    }

    /// The nodes that the stages reach, in arena order.
    pub fn live(&self) -> Vec<ExpressionId> {
        self.reach(self.stages.finishes().map(|(_, finish)| finish), true)
    }

    /// The nodes that `roots` reach, in arena order, with or without the functions that they call.
    pub(crate) fn reach(&self, roots: impl IntoIterator<Item = ExpressionId>, into_calls: bool) -> Vec<ExpressionId> {
        let mut pending = vec![0u64; self.len().div_ceil(64)];
        let mark = |pending: &mut [u64], id: ExpressionId| pending[id.index() / 64] |= 1 << (id.index() % 64);
        roots.into_iter().for_each(|root| mark(&mut pending, root));
        let mut reached = Vec::new();
        for word in (0..pending.len()).rev() {
            while let Some(bit) = pending[word].checked_ilog2() {
                pending[word] ^= 1 << bit;
                let id = self.id(word * 64 + bit as usize);
                let Node { expression, scope, .. } = &self.nodes[id.index()];
                let skipped = usize::from(!into_calls && matches!(expression.kind, ExpressionKind::Call));
                expression.operands.iter().skip(skipped).chain(scope).for_each(|&read| mark(&mut pending, read));
                reached.push(id);
            }
        }
        reached.reverse();
        reached
    }
}

/// Panics on an id that is past this program's last.
impl std::ops::Index<ExpressionId> for Program {
    type Output = Expression;

    fn index(&self, id: ExpressionId) -> &Expression {
        &self.nodes[id.index()].expression
    }
}

/// Panics on an id that is past this program's last.
impl std::ops::Index<DeclarationId> for Program {
    type Output = Declaration;

    fn index(&self, id: DeclarationId) -> &Declaration {
        &self.declarations[id.index as usize]
    }
}

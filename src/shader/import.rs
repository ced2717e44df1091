//! Copying nodes from one program into another.

use std::collections::HashMap;

use super::control::Stages;
use super::{Declaration, DeclarationId, Expression, ExpressionId, ExpressionKind, Formula, Program};

/// Copies nodes of `source`, in arena order, typing each afresh.
pub(crate) struct Importer<'a> {
    source: &'a Program,
    expressions: HashMap<ExpressionId, ExpressionId>,
    declarations: HashMap<DeclarationId, DeclarationId>,
}

impl<'a> Importer<'a> {
    pub fn new(source: &'a Program) -> Self {
        Self { source, expressions: HashMap::new(), declarations: HashMap::new() }
    }

    /// Makes later copies read `to` where the source reads `id`. Aliasing the node that opens a
    /// stage puts the copies of its body in another body.
    pub fn alias(&mut self, id: ExpressionId, to: ExpressionId) {
        self.expressions.insert(id, to);
    }

    /// The copy of a node, or its alias.
    pub fn copied(&self, id: ExpressionId) -> ExpressionId {
        self.expressions[&id]
    }

    /// The copy of a declaration: an equal one that `into` has, or else a new one.
    pub fn declaration(&mut self, into: &mut Program, id: DeclarationId) -> DeclarationId {
        *self.declarations.entry(id).or_insert_with(|| into.declare_once(&self.source[id]))
    }

    /// Copies a node whose operands and scope have been copied or aliased.
    pub fn copy(&mut self, into: &mut Program, id: ExpressionId) -> ExpressionId {
        let source = self.source;
        let operands = source[id].operands.iter().map(|&operand| self.copied(operand)).collect();
        let copy = match (source.errors.get(&id), &source[id].kind) {
            (Some(error), _) => into.insert_error(error.clone(), operands),
            (None, kind) => {
                let kind = match *kind {
                    ExpressionKind::Declared(declaration) => {
                        ExpressionKind::Declared(self.declaration(into, declaration))
                    }
                    _ => kind.clone(),
                };
                into.insert(
                    Expression { kind, operands },
                    source.scope(id).map(|scope| self.copied(scope)),
                    source.origin(id).cloned(),
                )
            }
        };
        self.alias(id, copy);
        copy
    }

    /// Gives `into` the source's stages, once their nodes are copied.
    pub fn copy_stages(&mut self, into: &mut Program) {
        let Stages { finish, varyings, workgroup } = &self.source.stages;
        let varyings = varyings.iter().map(|&varying| self.declaration(into, varying)).collect();
        into.stages = Stages {
            finish: finish.map(|finish| finish.map(|finish| self.copied(finish))),
            varyings,
            workgroup: *workgroup,
        };
    }

    /// Starts a program with the declarations that `nodes` read, in their order.
    fn start(&mut self, nodes: &[ExpressionId]) -> Program {
        let read = nodes.iter().filter_map(|&id| match self.source[id].kind {
            ExpressionKind::Declared(declaration) if self.source.ty(id).is_some() => Some(declaration),
            _ => None,
        });
        let mut declarations: Vec<_> = read.chain(self.source.stages.varyings.iter().copied()).collect();
        declarations.sort_unstable();
        declarations.dedup();
        let mut program = Program::new();
        self.declarations.extend(declarations.into_iter().map(|id| (id, program.declare(self.source[id].clone()))));
        program
    }
}

impl Program {
    /// The declaration that equals this one but for its origin, which is added if there is none.
    pub(crate) fn declare_once(&mut self, declaration: &Declaration) -> DeclarationId {
        let identity = |d: &Declaration| (d.tag, d.per_draw, d.noun(), d.ty());
        let known = self
            .declarations()
            .find(|(_, known)| known.name == declaration.name && identity(known) == identity(declaration));
        known.map(|(id, _)| id).unwrap_or_else(|| self.declare(declaration.clone()))
    }

    /// A copy that holds only what the stages reach.
    pub(crate) fn compacted(&self) -> Program {
        self.rebuilt(|_, _| None)
    }

    /// Swaps the stages for others, so that one arena can hold the nodes of many programs.
    pub(crate) fn replace_stages(&mut self, stages: Stages) -> Stages {
        std::mem::replace(&mut self.stages, stages)
    }

    /// A copy of the live code in which each parameter of `values` is its formula instead.
    /// Ids of this program mean nothing in the copy, so bind by name or tag afterwards.
    pub(crate) fn substituted(&self, values: &[(DeclarationId, &Formula)]) -> Program {
        self.rebuilt(|into, id| {
            let value = values.iter().find(|value| self[id].kind == ExpressionKind::Declared(value.0))?;
            Some(value.1.push_onto(into, self.origin(id).cloned()))
        })
    }

    /// A copy of the live code. Where `replace` gives a node of the copy, that stands for the
    /// original.
    pub(crate) fn rebuilt(
        &self,
        mut replace: impl FnMut(&mut Program, ExpressionId) -> Option<ExpressionId>,
    ) -> Program {
        let live = self.live();
        let mut importer = Importer::new(self);
        importer.expressions.reserve(live.len());
        let mut program = importer.start(&live);
        for id in live {
            match replace(&mut program, id) {
                Some(replacement) => importer.alias(id, replacement),
                None => drop(importer.copy(&mut program, id)),
            }
        }
        importer.copy_stages(&mut program);
        program
    }
}

//! Copying nodes from one program into another.

use std::sync::Arc;

use super::hash::QuickMap;
use super::program::Node;
use super::{Declaration, DeclarationId, DeclarationKind, Expression, ExpressionId, ExpressionKind, Formula, Program};

/// Copies nodes of `source`, in arena order.
pub(crate) struct Importer<'a> {
    source: &'a Program,
    expressions: QuickMap<ExpressionId, ExpressionId>,
    declarations: QuickMap<DeclarationId, DeclarationId>,
    /// Set while no node has been aliased. Until then a copy has the type and value of its original, and is not typed
    /// again.
    is_verbatim: bool,
}

impl<'a> Importer<'a> {
    pub fn new(source: &'a Program) -> Self {
        Self { source, expressions: QuickMap::default(), declarations: QuickMap::default(), is_verbatim: true }
    }

    /// Makes later copies read `to` where the source reads `id`. Aliasing the node that opens a
    /// stage puts the copies of its body in another body.
    pub fn alias(&mut self, id: ExpressionId, to: ExpressionId) {
        self.is_verbatim = false;
        self.expressions.insert(id, to);
    }

    /// The copy of a node, or its alias.
    pub fn copied(&self, id: ExpressionId) -> ExpressionId {
        self.expressions[&id]
    }

    /// The copy of a declaration: an equal one that `into` has, or else a new one.
    pub fn declaration(&mut self, into: &mut Program, id: DeclarationId) -> DeclarationId {
        let declaration = &self.source[id];
        *self.declarations.entry(id).or_insert_with(|| match declaration.kind {
            // Each piece of workgroup memory is separate, even where two have one name.
            DeclarationKind::Shared(..) => into.declare(declaration.clone()),
            _ => into.declare_once(declaration),
        })
    }

    /// Copies a node whose operands and scope have been copied or aliased.
    pub fn copy(&mut self, into: &mut Program, id: ExpressionId) -> ExpressionId {
        let source = self.source;
        let Node { expression, ty, scope, value, origin } = &source.nodes[id.index()];
        let mut operands = expression.operands.clone();
        if matches!(expression.kind, ExpressionKind::Finish { .. }) {
            // A statement that nothing needs has been left out.
            operands = operands.iter().copied().filter(|operand| self.expressions.contains_key(operand)).collect();
        }
        operands.iter_mut().for_each(|operand| *operand = self.copied(*operand));
        let copy = match source.errors.get(&id) {
            Some(error) => into.insert_error(error.clone(), &operands),
            None => {
                let kind = match expression.kind {
                    ExpressionKind::Declared(declaration) => {
                        ExpressionKind::Declared(self.declaration(into, declaration))
                    }
                    _ => expression.kind.clone(),
                };
                let (expression, origin) = (Expression { kind, operands }, origin.clone());
                let scope = scope.map(|scope| self.copied(scope));
                if self.is_verbatim {
                    into.append(Node { expression, ty: *ty, scope, value: value.clone(), origin })
                } else {
                    into.insert(expression, scope, origin)
                }
            }
        };
        self.expressions.insert(id, copy);
        copy
    }

    /// Gives `into` the source's stages, once their nodes are copied.
    pub fn copy_stages(&mut self, into: &mut Program) {
        let stages = &self.source.stages;
        stages.finishes().for_each(|(stage, finish)| _ = into.stages.set_finish(stage, Some(self.copied(finish))));
        into.stages.varyings = stages.varyings.iter().map(|&varying| self.declaration(into, varying)).collect();
        into.stages.workgroup = stages.workgroup;
        into.stages.vertex_may_store = stages.vertex_may_store;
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

    /// An empty program with the declarations that `nodes` read, in their order. The map takes their ids in this
    /// program to their ids in the new one.
    fn start(&self, nodes: &[ExpressionId]) -> (Program, QuickMap<DeclarationId, DeclarationId>) {
        let read = nodes.iter().filter_map(|&id| match self[id].kind {
            ExpressionKind::Declared(declaration) if self.ty(id).is_some() => Some(declaration),
            _ => None,
        });
        let mut declarations: Vec<_> = read.chain(self.stages.varyings.iter().copied()).collect();
        declarations.sort_unstable();
        declarations.dedup();
        let mut program = Program::new();
        Arc::make_mut(&mut program.nodes).reserve(nodes.len());
        let copies = declarations.into_iter().map(|id| (id, program.declare(self[id].clone()))).collect();
        (program, copies)
    }

    /// Swaps the stages for others, so that one arena can hold the nodes of many programs.
    #[cfg(feature = "lua")]
    pub(crate) fn replace_stages(&mut self, stages: super::control::Stages) -> super::control::Stages {
        std::mem::replace(&mut self.stages, stages)
    }

    /// A copy of the live code in which each parameter of `values` is its formula instead.
    /// Ids of this program mean nothing in the copy, so bind by name or tag afterwards.
    pub(crate) fn substituted(&self, values: &[(DeclarationId, &Formula)]) -> Program {
        // A replaced parameter must not lend its default and range to a formula's of the same name.
        let mut source = self.clone();
        for parameter in values.iter().flat_map(|value| value.1.parameters()).filter(|parameter| !parameter.per_draw) {
            let is_namesake = |id: DeclarationId| self[id].name == parameter.name && self[id].ty() == parameter.ty();
            if let Some(&(replaced, _)) = values.iter().find(|value| is_namesake(value.0)) {
                source.declaration_mut(replaced).clone_from(parameter);
            }
        }
        source.rebuilt(|into, id| {
            let value = values.iter().find(|value| self[id].kind == ExpressionKind::Declared(value.0))?;
            Some(value.1.push_onto(into, self.origin(id).cloned()))
        })
    }

    /// A copy of the live code. Where `replace` gives a node of the copy, that stands for the
    /// original.
    pub(crate) fn rebuilt(&self, replace: impl FnMut(&mut Program, ExpressionId) -> Option<ExpressionId>) -> Program {
        self.copy_of(self.live(), replace)
    }

    /// Like [`Self::rebuilt`], for the nodes `live` in their order.
    pub(super) fn copy_of(
        &self,
        live: Vec<ExpressionId>,
        mut replace: impl FnMut(&mut Program, ExpressionId) -> Option<ExpressionId>,
    ) -> Program {
        let (mut program, declarations) = self.start(&live);
        let mut importer = Importer { declarations, ..Importer::new(self) };
        importer.expressions.reserve(live.len());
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

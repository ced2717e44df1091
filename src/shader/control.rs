//! Opening and ending bodies: stages, functions, conditions and loops.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::error::MAX_DEPTH;
use super::{
    DeclarationId, Expression, ExpressionId, ExpressionKind, Program, Type, Usage, ValidationError, ValidationErrorKind,
};
use crate::source::SourceOrigin;

/// A stage of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Stage {
    Vertex,
    Fragment,
    Compute,
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["vertex", "fragment", "compute"][*self as usize])
    }
}

/// A function of one program, ready to call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Function(pub(super) ExpressionId);

#[derive(Clone, Debug, Default)]
pub(crate) struct Stages {
    /// Each stage's `Finish`. The vertex stage's results are the position and then the varyings.
    finish: [Option<ExpressionId>; 3],
    pub varyings: Vec<DeclarationId>,
    pub workgroup: [u32; 3],
    /// Whether the vertex stage may store. Only the probe's reports do, on a device that allows it.
    pub vertex_may_store: bool,
    /// What the stages' live code uses. It is worked out when it is first needed.
    pub usage: OnceLock<Arc<Usage>>,
}

impl Stages {
    pub fn finish(&self, stage: Stage) -> Option<ExpressionId> {
        self.finish[stage as usize]
    }

    /// Sets or removes a stage's `Finish`, and returns the one that the stage had before.
    pub fn set_finish(&mut self, stage: Stage, finish: Option<ExpressionId>) -> Option<ExpressionId> {
        self.usage.take();
        std::mem::replace(&mut self.finish[stage as usize], finish)
    }

    pub fn finishes(&self) -> impl Iterator<Item = (Stage, ExpressionId)> + use<> {
        let stages = [Stage::Vertex, Stage::Fragment, Stage::Compute];
        stages.into_iter().zip(self.finish).filter_map(|(stage, finish)| Some((stage, finish?)))
    }
}

#[derive(Clone, Debug)]
pub(super) struct OpenBody {
    pub opener: ExpressionId,
    /// The position, among the open bodies, of the stage or function that this one is or is in.
    base: usize,
    /// On a stage or function: the statements of all its bodies.
    statements: Vec<ExpressionId>,
}

impl Program {
    /// Opens the body of a stage, which statements need. The next `set_vertex`, `set_fragment` or
    /// `set_compute` ends it.
    pub fn begin_stage(&mut self, origin: Option<SourceOrigin>) {
        let opener = self.insert(ExpressionKind::Stage.into(), None, origin);
        self.open_base(opener, Vec::new());
    }

    /// Sets the vertex stage's clip position, and the value of each varying.
    pub fn set_vertex(&mut self, position: ExpressionId, varyings: &[(DeclarationId, ExpressionId)]) {
        let results = [position].into_iter().chain(varyings.iter().map(|varying| varying.1)).collect();
        self.set_stage(Stage::Vertex, results);
        self.stages.varyings = varyings.iter().map(|varying| varying.0).collect();
    }

    /// Sets the fragment stage's value for each colour target.
    pub fn set_fragment(&mut self, colors: &[ExpressionId]) {
        self.set_stage(Stage::Fragment, colors.to_vec());
    }

    /// Makes the open body a compute stage.
    pub fn set_compute(&mut self, workgroup: [u32; 3]) {
        self.set_stage(Stage::Compute, Vec::new());
        self.stages.workgroup = workgroup;
    }

    /// Whether it has a stage.
    pub fn has_stage(&self, stage: Stage) -> bool {
        self.stages.finish(stage).is_some()
    }

    /// A fragment stage's colours, or a vertex stage's position and then its varyings' values.
    pub fn results(&self, stage: Stage) -> &[ExpressionId] {
        self.stages.finish(stage).map_or(&[], |finish| self.finished(finish).0)
    }

    /// The varyings that the vertex stage writes, with their values.
    pub fn varyings(&self) -> Vec<(DeclarationId, ExpressionId)> {
        self.stages.varyings.iter().copied().zip(self.results(Stage::Vertex).iter().skip(1).copied()).collect()
    }

    /// The size of a compute program's workgroup.
    pub fn workgroup(&self) -> Option<[u32; 3]> {
        self.has_stage(Stage::Compute).then_some(self.stages.workgroup)
    }

    /// Takes a stage off the program and opens its body again, to append to it, and returns its
    /// results. With no such stage, it opens an empty body.
    pub(crate) fn reopen(&mut self, stage: Stage) -> Vec<ExpressionId> {
        let finish = self.stages.set_finish(stage, None);
        let Some((finish, opener)) = finish.and_then(|finish| Some((finish, self.scope(finish)?))) else {
            self.begin_stage(None);
            return Vec::new();
        };
        let (results, statements) = self.finished(finish);
        let results = results.to_vec();
        self.open_base(opener, statements.to_vec());
        results
    }

    /// Opens the body of a function, and returns its arguments. It may begin inside another body,
    /// but can read only what was made outside all of them.
    pub fn begin_function(
        &mut self,
        name: &str,
        arguments: &[Type],
        origin: Option<SourceOrigin>,
    ) -> Vec<ExpressionId> {
        let opener = self.insert(ExpressionKind::Function(name.into(), arguments.into()).into(), None, origin);
        self.open_base(opener, Vec::new());
        (0..arguments.len())
            .map(|index| self.insert(ExpressionKind::Argument(index).into(), Some(opener), None))
            .collect()
    }

    /// Ends the open function.
    pub fn end_function(&mut self, results: &[ExpressionId]) -> Function {
        Function(self.finish(results.to_vec(), true))
    }

    /// Calls a function, and returns its results.
    pub fn call(
        &mut self,
        function: Function,
        arguments: &[ExpressionId],
        origin: Option<SourceOrigin>,
    ) -> Vec<ExpressionId> {
        let results = self.node(function.0).map_or(0, |_| self.finished(function.0).0.len());
        let call =
            self.push_at(Expression::new(ExpressionKind::Call, [&[function.0], arguments].concat()), origin.clone());
        (0..results)
            .map(|index| self.push_at(Expression::new(ExpressionKind::Result(index), [call]), origin.clone()))
            .collect()
    }

    /// Opens a body that runs if `condition` holds, until [`Program::otherwise`] or [`Program::end`].
    pub fn begin_when(&mut self, condition: ExpressionId, origin: Option<SourceOrigin>) {
        self.begin_nested(Expression::new(ExpressionKind::When, [condition]), origin);
    }

    /// Ends the open `when`, and opens a body that runs if its condition does not hold.
    pub fn otherwise(&mut self) {
        match self.open.last().map(|body| body.opener) {
            Some(when) if matches!(self[when].kind, ExpressionKind::When | ExpressionKind::Poison) => {
                self.open.pop();
                self.begin_nested(Expression::new(ExpressionKind::Otherwise, [when]), self.origin(when).cloned());
            }
            _ => self.note_unbalanced(),
        }
    }

    /// Opens a body that runs `count` times, until [`Program::end`], and returns the Int that
    /// counts them from 0.
    pub fn begin_loop(&mut self, count: ExpressionId, origin: Option<SourceOrigin>) -> ExpressionId {
        let opener = self.begin_nested(Expression::new(ExpressionKind::Loop, [count]), origin.clone());
        // The counter is read inside the loop's body, so using it after the loop is caught like any other escape.
        self.insert(Expression::new(ExpressionKind::Get, [opener]), Some(opener), origin)
    }

    /// Ends the open `when` or `loop`.
    pub fn end(&mut self) {
        match self.open.last() {
            Some(body) if !matches!(self[body.opener].kind, ExpressionKind::Stage | ExpressionKind::Function(..)) => {
                self.open.pop();
            }
            _ => self.note_unbalanced(),
        }
    }

    /// How many bodies are open.
    #[cfg(feature = "lua")]
    pub(crate) fn depth(&self) -> usize {
        self.open.len()
    }

    /// Gives up on the bodies past `depth`, after the script that was filling them has failed.
    #[cfg(feature = "lua")]
    pub(crate) fn abandon(&mut self, depth: usize) {
        self.open.truncate(depth);
    }

    /// The statements that the open stage or function has so far.
    #[cfg(feature = "lua")]
    pub(crate) fn statements(&self) -> &[ExpressionId] {
        self.visible().first().map_or(&[], |base| &base.statements)
    }

    /// Forgets the statements of the open stage or function past the first `count`.
    #[cfg(feature = "lua")]
    pub(super) fn truncate_statements(&mut self, count: usize) {
        if let Some(base) = self.open.last().map(|body| body.base) {
            self.open[base].statements.truncate(count);
        }
    }

    /// Runs `add` as if `scope`, a body of the open stage or function, were the innermost open one.
    #[cfg(feature = "lua")]
    pub(super) fn within<T>(&mut self, scope: Option<ExpressionId>, add: impl FnOnce(&mut Self) -> T) -> T {
        let Some(base) = self.open.last().map(|body| body.base) else { return add(self) };
        let inner = self.open.split_off(base + 1);
        let chain: Vec<_> = std::iter::successors(scope, |&body| self.scope(body)).collect();
        self.open.extend(chain.into_iter().rev().skip(1).map(|opener| OpenBody {
            opener,
            base,
            statements: Vec::new(),
        }));
        let result = add(self);
        self.open.truncate(base + 1);
        self.open.extend(inner);
        result
    }

    /// The node that opened the innermost open body.
    #[cfg(feature = "lua")]
    pub(crate) fn innermost(&self) -> Option<ExpressionId> {
        self.open.last().map(|body| body.opener)
    }

    /// A `Finish` node's results and statements.
    pub(crate) fn finished(&self, finish: ExpressionId) -> (&[ExpressionId], &[ExpressionId]) {
        let Expression { kind, operands } = &self[finish];
        operands.split_at(if let ExpressionKind::Finish { results, .. } = kind { *results } else { 0 })
    }

    /// Makes a node run whether or not anything reads it.
    pub(crate) fn note_statement(&mut self, id: ExpressionId) {
        if let Some(base) = self.open.last().map(|body| body.base) {
            self.open[base].statements.push(id);
        }
    }

    pub(super) fn is_statement(&self, expression: &Expression) -> bool {
        use ExpressionKind::{Break, Check, Continue, Loop, Otherwise, Set, When};
        matches!(expression.kind, Set | Break | Continue | When | Otherwise | Loop | Check(_))
            || self.has_effects(expression)
    }

    pub(super) fn has_effects(&self, Expression { kind, operands }: &Expression) -> bool {
        let callee = operands.first().filter(|_| matches!(kind, ExpressionKind::Call));
        kind.is_effect()
            || callee.is_some_and(|&finish| matches!(self[finish].kind, ExpressionKind::Finish { effects: true, .. }))
    }

    /// Checks that a node may be made in the innermost open body. A fault comes with the other
    /// place that it involves.
    pub(super) fn check_place(
        &self,
        expression: &Expression,
    ) -> Result<(), (ValidationErrorKind, Option<SourceOrigin>)> {
        expression.operands.iter().try_for_each(|&operand| self.check_visible(operand))?;
        let what = || expression.kind.name();
        let in_loop = || {
            self.visible()
                .iter()
                .any(|body| matches!(self[body.opener].kind, ExpressionKind::Loop | ExpressionKind::Poison))
        };
        let fault = match expression.kind {
            ExpressionKind::Break | ExpressionKind::Continue if !in_loop() => {
                ValidationErrorKind::OutsideLoop { what: what() }
            }
            ExpressionKind::When | ExpressionKind::Loop if self.visible().len() == MAX_DEPTH + 1 => {
                ValidationErrorKind::TooDeep
            }
            _ if self.open.is_empty() && self.needs_body(expression) => {
                ValidationErrorKind::OutsideStage { what: what() }
            }
            _ => return Ok(()),
        };
        Err((fault, None))
    }

    /// Whether it matters where a node runs. One that is made outside any stage runs wherever it is read.
    fn needs_body(&self, expression: &Expression) -> bool {
        let is_subgroup = |id: ExpressionId| matches!(self[id].kind, ExpressionKind::Subgroup(_));
        match expression.kind {
            ExpressionKind::Variable | ExpressionKind::Subgroup(_) => true,
            _ if self.is_statement(expression) => true,
            ExpressionKind::Call => self.reach(expression.operands.first().copied(), true).into_iter().any(is_subgroup),
            _ => false,
        }
    }

    pub(crate) fn check_visible(&self, id: ExpressionId) -> Result<(), (ValidationErrorKind, Option<SourceOrigin>)> {
        let node = self.node(id).ok_or((ValidationErrorKind::ForeignExpression, None))?;
        let is_function = matches!(node.expression.kind, ExpressionKind::Finish { .. });
        match node.scope {
            Some(scope) if !is_function && !self.visible().iter().rev().any(|body| body.opener == scope) => {
                Err((ValidationErrorKind::Escaped, self.origin(id).or(self.origin(scope)).cloned()))
            }
            _ => Ok(()),
        }
    }

    /// The open bodies whose values the next node may read.
    pub(super) fn visible(&self) -> &[OpenBody] {
        &self.open[self.open.last().map_or(0, |body| body.base)..]
    }

    fn open_base(&mut self, opener: ExpressionId, statements: Vec<ExpressionId>) {
        self.open.push(OpenBody { opener, base: self.open.len(), statements });
    }

    fn begin_nested(&mut self, expression: Expression, origin: Option<SourceOrigin>) -> ExpressionId {
        let opener = self.push_any(expression, origin);
        let base = self.open.last().map_or(0, |body| body.base);
        self.open.push(OpenBody { opener, base, statements: Vec::new() });
        opener
    }

    fn note_unbalanced(&mut self) {
        let id = self.poison(ValidationErrorKind::UnbalancedBody, None);
        self.note_statement(id);
    }

    fn set_stage(&mut self, stage: Stage, results: Vec<ExpressionId>) {
        if self.open.is_empty() {
            self.begin_stage(None);
        }
        let finish = self.finish(results, false);
        self.stages.set_finish(stage, Some(finish));
    }

    fn finish(&mut self, mut results: Vec<ExpressionId>, is_function: bool) -> ExpressionId {
        let opens = |kind: &ExpressionKind| {
            if is_function { matches!(kind, ExpressionKind::Function(..)) } else { *kind == ExpressionKind::Stage }
        };
        let Some(opener) = self.open.last().map(|body| body.opener).filter(|&opener| opens(&self[opener].kind)) else {
            self.open.clear();
            return self.poison(ValidationErrorKind::UnbalancedBody, None);
        };
        let origin = self.origin(opener).cloned();
        for result in &mut results {
            if let Err((kind, related)) = self.check_visible(*result) {
                *result = self.insert_error(ValidationError { kind, origin: origin.clone(), related }, &[]);
            }
        }
        let statements = self.open.pop().map(|body| body.statements).unwrap_or_default();
        let effects = statements.iter().any(|&statement| self.has_effects(&self[statement]));
        let kind = ExpressionKind::Finish { results: results.len(), effects };
        self.insert(Expression::new(kind, [results, statements].concat()), Some(opener), origin)
    }
}

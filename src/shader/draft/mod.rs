//! Lets a front end go back and add to code that it has passed.
//!
//! Only when two paths meet is it known which values differ between them. Each of those needs a variable that is
//! declared before the paths part, and set at the end of each. An arena only grows, so such nodes are appended, and a
//! [`Draft`] notes where they belong. [`Draft::compact`] puts them there.

mod checks;

use std::ops::Range;
use std::sync::Arc;

use super::error::MAX_DEPTH;
use super::hash::QuickMap;
use super::{Expression, ExpressionId, ExpressionKind, Operation, Program, Twin};

/// The most nodes that the arms of a branch may hold, for both to be computed in place of the branch.
const CHEAP_NODES: usize = 12;

/// A moment in the building of a program. It counts the points of its draft from 0.
#[derive(Clone, Copy)]
pub(crate) struct Point(pub usize);

#[derive(Clone, Copy)]
struct Moment {
    nodes: usize,
    statements: usize,
    depth: usize,
    /// The innermost open body.
    scope: Option<ExpressionId>,
}

/// One node of a function, with its operands and scope as positions within that function.
pub(crate) type Trait = (ExpressionKind, Vec<usize>);

#[derive(Default)]
pub(crate) struct Draft {
    moments: Vec<Moment>,
    /// The nodes that belong at an earlier point.
    placed: QuickMap<ExpressionId, Point>,
    /// The statements that run only if something needs them.
    optional: QuickMap<ExpressionId, ()>,
    /// For each node, whether it is placed or optional. Most programs have no such node, and this tells so quickly.
    is_noted: Vec<bool>,
    /// For each variable, the optional statements that set it. A statement may need others in the same way.
    sets: QuickMap<ExpressionId, Vec<ExpressionId>>,
    /// The nodes that were made for checks alone, in order. No two ranges touch.
    aside: Vec<Range<usize>>,
    /// For each [`Twin`], whether any program may have one.
    has_checks: [bool; 2],
}

impl Draft {
    /// The point that `program` has reached.
    pub fn point(&mut self, program: &Program) -> Point {
        self.moments.push(Moment {
            nodes: program.len(),
            statements: program.statements().len(),
            depth: program.depth(),
            scope: program.open.last().map(|body| body.opener),
        });
        Point(self.moments.len() - 1)
    }

    /// Adds nodes at an earlier point of the open stage or function.
    pub fn revisit<T>(&mut self, program: &mut Program, point: Point, add: impl FnOnce(&mut Program) -> T) -> T {
        let first = program.len();
        let result = program.within(self.moments[point.0].scope, add);
        (first..program.len()).for_each(|index| self.place(ExpressionId::in_arena(index), point));
        result
    }

    /// Closes the bodies that were opened since a point.
    pub fn close(&self, program: &mut Program, point: Point) {
        program.abandon(self.moments[point.0].depth);
    }

    /// Ends the first arm of the branch that began at a point, and opens an optional second.
    pub fn otherwise(&mut self, program: &mut Program, point: Point) {
        program.abandon(self.moments[point.0].depth + 1);
        program.otherwise();
        program.innermost().into_iter().for_each(|opener| self.make_optional(program, opener));
    }

    /// Drops the statements that were made since a point. The nodes stay, but nothing runs them.
    pub fn roll_back(&self, program: &mut Program, point: Point) {
        self.close(program, point);
        program.truncate_statements(self.moments[point.0].statements);
    }

    /// Whether code at a point can read a value.
    pub fn can_read(&self, program: &Program, point: Point, value: ExpressionId) -> bool {
        let Moment { nodes, scope, .. } = self.moments[point.0];
        let mut open = std::iter::successors(scope, |&body| program.scope(body));
        value.index() < nodes && program.scope(value).is_none_or(|home| open.any(|body| body == home))
    }

    /// Lets a `When` or `Otherwise` be left out if nothing in its body is needed.
    pub fn make_optional(&mut self, program: &Program, opener: ExpressionId) {
        if program[opener].kind != ExpressionKind::Poison {
            self.optional.insert(opener, ());
            self.note(opener);
        }
    }

    /// Lets a statement that sets a variable be left out if nothing reads that variable.
    pub fn tie(&mut self, variable: ExpressionId, set: ExpressionId) {
        self.optional.insert(set, ());
        self.note(set);
        self.sets.entry(variable).or_default().push(set);
    }

    /// If the optional branch that began at a point holds only a little harmless arithmetic, moves that out of it.
    pub fn hoist(&mut self, program: &mut Program, point: Point) {
        let Moment { nodes, scope, .. } = self.moments[point.0];
        let mut since: Vec<_> = self.own_nodes(program, nodes).take(4 * CHEAP_NODES + 1).collect();
        if since.len() > 4 * CHEAP_NODES {
            return;
        }
        let is_inside = |id: &ExpressionId| program.scope(*id).is_some_and(|home| home.index() >= nodes);
        let is_arm = |id: &ExpressionId| {
            matches!(program[*id].kind, ExpressionKind::When | ExpressionKind::Otherwise)
                && self.optional.contains_key(id)
        };
        since.retain(|id| !is_arm(id));
        let inside: Vec<_> = since.iter().copied().filter(is_inside).collect();
        // A node that is aside stays in the branch, and so must whatever reads it.
        let can_move = |&id: &ExpressionId| {
            is_harmless(&program[id])
                && program[id].operands.iter().all(|read| !is_inside(read) || inside.contains(read))
        };
        if inside.len() <= CHEAP_NODES && inside.iter().all(can_move) {
            let outside = (nodes..program.len()).map(ExpressionId::in_arena).filter(|id| !is_inside(id) && !is_arm(id));
            let moved: Vec<_> = outside.chain(inside.iter().copied()).collect();
            inside.into_iter().for_each(|id| program.move_into(id, scope));
            // The branch may stay, to set a variable to one of these.
            moved.into_iter().for_each(|id| self.place(id, point));
        }
    }

    /// A copy of a program that holds only what its stages need, each node where it belongs. Its checks go to its twins.
    pub fn compact(&self, program: &Program) -> Program {
        let live = program.live();
        let twin = |twin: Twin| {
            let has_checks = self.has_checks[twin as usize] && live.iter().any(|&id| program.is_check_of(id, twin));
            has_checks.then(|| Arc::new(self.copy(program, live.clone(), Some(twin))))
        };
        let twins = [Twin::Asserting, Twin::Counting].map(|kind| (kind, twin(kind)));
        let mut copy = self.copy(program, live, None);
        twins.into_iter().for_each(|(kind, twin)| copy.set_twin(kind, twin));
        copy
    }

    fn copy(&self, program: &Program, mut live: Vec<ExpressionId>, twin: Option<Twin>) -> Program {
        let is_noted = |id: &ExpressionId| self.is_noted.get(id.index()).is_some_and(|&is| is);
        if live.iter().any(is_noted) {
            let needed = self.needed(program, twin);
            live.retain(|id| needed[id.index()]);
            // A node that was placed at a point follows the nodes from before that point.
            let mut placed: Vec<_> = live.extract_if(.., |id| is_noted(id) && self.placed.contains_key(id)).collect();
            placed.sort_by_cached_key(|id| (self.placed[id].0, *id));
            let mut rest = live.into_iter().peekable();
            live = Vec::new();
            for id in placed {
                let nodes = self.moments[self.placed[&id].0].nodes;
                live.extend(std::iter::from_fn(|| rest.next_if(|next| next.index() < nodes)));
                live.push(id);
            }
            live.extend(rest);
        }
        program.copy_of(live, |_, _| None)
    }

    /// For each node, whether the stages need it.
    fn needed(&self, program: &Program, twin: Option<Twin>) -> Vec<bool> {
        let mut needed = vec![false; program.len()];
        let mut pending: Vec<_> = program.stages.finishes().map(|(_, finish)| finish).collect();
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut needed[id.index()], true) {
                continue;
            }
            let Expression { kind, operands } = &program[id];
            match kind {
                ExpressionKind::Finish { .. } => {
                    let is_wanted = |id| twin.is_some_and(|twin| program.is_check_of(id, twin));
                    pending
                        .extend(operands.iter().filter(|&&read| !self.optional.contains_key(&read) || is_wanted(read)));
                }
                _ => pending.extend_from_slice(operands),
            }
            if matches!(kind, ExpressionKind::Variable) || self.is_noted.get(id.index()) == Some(&true) {
                pending.extend(self.sets.get(&id).into_iter().flatten());
            }
            if let Some(scope) = program.scope(id).filter(|scope| !needed[scope.index()]) {
                pending.push(scope);
            }
        }
        needed
    }

    fn place(&mut self, id: ExpressionId, point: Point) {
        self.placed.insert(id, point);
        self.note(id);
    }

    fn note(&mut self, id: ExpressionId) {
        self.is_noted.resize(self.is_noted.len().max(id.index() + 1), false);
        self.is_noted[id.index()] = true;
    }
}

/// Whether computing a node costs little, and can neither fail nor make a NaN, where its result is not wanted.
fn is_harmless(Expression { kind, operands }: &Expression) -> bool {
    use Operation::{
        Abs, Add, All, Any, BitAnd, BitNot, BitOr, Equal, Greater, GreaterEqual, Less, LessEqual, Max, Min, Multiply,
        Negate, NotEqual, Select, Subtract,
    };
    match kind {
        ExpressionKind::Apply(operation) => [
            [Add, Subtract, Multiply, Negate, Abs, Min, Max].as_slice(),
            &[Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual],
            &[BitAnd, BitOr, BitNot, All, Any, Select],
        ]
        .iter()
        .any(|group| group.contains(operation)),
        ExpressionKind::Get => operands.len() == 1,
        _ => matches!(kind, ExpressionKind::Construct(_) | ExpressionKind::Swizzle(_)),
    }
}

impl Program {
    /// How many more bodies may be opened within the innermost.
    pub(crate) fn room_to_nest(&self) -> usize {
        (MAX_DEPTH + 1).saturating_sub(self.visible().len())
    }

    /// Notes that a Float holds a whole number, and so may stand for an integer. `integer` is the same as an Int.
    pub(crate) fn mark_whole(&mut self, float: ExpressionId, integer: Option<ExpressionId>) {
        if self.known(float).is_none() {
            self.wholes.insert(float, integer);
        }
    }

    pub(crate) fn is_whole(&self, float: ExpressionId) -> bool {
        self.wholes.contains_key(&float)
    }

    /// The Int that was computed beside a whole Float, if there is one.
    pub(crate) fn integer_beside(&self, float: ExpressionId) -> Option<ExpressionId> {
        *self.wholes.get(&float)?
    }

    /// Adds a node with no type and no mistake. The front end must refuse whatever reads it.
    pub(crate) fn push_unknown(&mut self) -> ExpressionId {
        self.insert(ExpressionKind::Poison.into(), None, None)
    }

    /// What a function does. Two functions with equal traits are interchangeable.
    pub(crate) fn traits(&self, function: super::Function) -> Vec<Trait> {
        // Coverage's marks are left out, so that measuring it changes no WGSL.
        let counts = |id: &&ExpressionId| !self.is_check_of(**id, Twin::Counting);
        let parts = self[function.0].operands.iter().filter(counts).copied().chain(self.scope(function.0));
        let mut nodes = self.reach(parts, false);
        nodes.push(function.0);
        // A declaration is read by one node, made at its first use. Like a function that is called, it stands for itself.
        nodes.retain(|&id| self.declared(id).is_none());
        let position = |id: &ExpressionId| nodes.binary_search(id).unwrap_or(nodes.len() + id.index());
        let describe = |&id: &ExpressionId| {
            (
                self[id].kind.clone(),
                self[id].operands.iter().filter(counts).chain(&self.scope(id)).map(position).collect(),
            )
        };
        nodes.iter().map(describe).collect()
    }

    fn move_into(&mut self, id: ExpressionId, scope: Option<ExpressionId>) {
        Arc::make_mut(&mut self.nodes)[id.index()].scope = scope;
    }
}

//! What a program's live code takes from outside, and does with it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::wgsl::Stages;
use super::{DeclarationId, ExpressionId, ExpressionKind, Feature, Program, Semantic, Stage, TextureOperation};

/// What a node with no operands takes from outside the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Leaf {
    Semantic(Semantic),
    Declared(DeclarationId),
}

/// How live code uses one source. A texture or buffer with no access is only measured.
#[derive(Clone, Debug, Default)]
pub(crate) struct Use {
    pub stages: Stages,
    /// The first leaf that names it.
    pub leaf: Option<ExpressionId>,
    /// The first sample or gather.
    pub sampled: Option<ExpressionId>,
    /// The first load or atomic.
    pub loaded: Option<ExpressionId>,
    /// The first store or atomic.
    pub stored: Option<ExpressionId>,
    /// The fields that atomics update.
    pub atomic_fields: BTreeSet<usize>,
    /// For a sampler, the textures that it samples.
    pub textures: BTreeSet<Leaf>,
}

/// The code of one stage or function, without the functions that it calls.
#[derive(Clone, Debug)]
pub(crate) struct Unit {
    pub finish: ExpressionId,
    /// `None` for a function.
    pub stage: Option<Stage>,
    /// The stages that run it.
    pub stages: Stages,
    /// In the order to compute them: first those made outside any stage.
    pub nodes: Vec<ExpressionId>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Usage {
    /// A function comes before its callers, and the stages come last, in pipeline order.
    pub units: Vec<Unit>,
    /// Semantics in their order, and then declarations in theirs.
    pub sources: BTreeMap<Leaf, Use>,
    pub discards: bool,
    pub writes_depth: bool,
    pub has_barrier: bool,
    pub has_subgroup_operation: bool,
    /// The optional features that it needs, each with the first node that does.
    pub features: BTreeMap<Feature, ExpressionId>,
}

impl Stages {
    pub(crate) fn of(stage: Stage) -> Self {
        Self { vertex: stage == Stage::Vertex, fragment: stage == Stage::Fragment, compute: stage == Stage::Compute }
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.vertex |= other.vertex;
        self.fragment |= other.fragment;
        self.compute |= other.compute;
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Stage> {
        let flags = [(self.vertex, Stage::Vertex), (self.fragment, Stage::Fragment), (self.compute, Stage::Compute)];
        flags.into_iter().filter_map(|(has, stage)| has.then_some(stage))
    }
}

impl Program {
    /// What a leaf reads.
    pub(crate) fn source(&self, id: ExpressionId) -> Option<Leaf> {
        match self[id].kind {
            ExpressionKind::Declared(declaration) => Some(Leaf::Declared(declaration)),
            ExpressionKind::Semantic(semantic) => Some(Leaf::Semantic(semantic)),
            _ => None,
        }
    }

    /// A source's name, as its author wrote it.
    pub(crate) fn source_name(&self, source: Leaf) -> &str {
        match source {
            Leaf::Semantic(semantic) => semantic.name(),
            Leaf::Declared(declaration) => &self[declaration].name,
        }
    }

    /// Surveys the live code, passing over whatever is wrong in it.
    pub(crate) fn usage(&self) -> Arc<Usage> {
        self.stages.usage.get_or_init(|| Arc::new(self.survey())).clone()
    }

    fn survey(&self) -> Usage {
        let units = self.units();
        let mut usage = Usage::default();
        for unit in &units {
            for &id in &unit.nodes {
                let Some(ty) = self.ty(id) else { continue };
                usage.note(self, id, unit.stages);
                if ty.has_halves() {
                    usage.need(Feature::Halves, self, id);
                }
            }
        }
        Usage { units, ..usage }
    }

    fn units(&self) -> Vec<Unit> {
        let mut called = BTreeMap::<ExpressionId, Stages>::new();
        let unit = |finish, stage, stages, called: &mut BTreeMap<ExpressionId, Stages>| {
            let mut within = self.reach([finish], false);
            let mut nodes = Vec::with_capacity(within.len());
            nodes.extend(within.extract_if(.., |&mut id| self.scope(id).is_none()));
            nodes.extend(within);
            for &call in
                nodes.iter().filter(|&&id| matches!(self[id].kind, ExpressionKind::Call) && self.ty(id).is_some())
            {
                called.entry(self[call].operands[0]).or_default().add(stages);
            }
            Unit { finish, stage, stages, nodes }
        };
        let stages: Vec<_> = self
            .stages
            .finishes()
            .map(|(stage, finish)| unit(finish, Some(stage), Stages::of(stage), &mut called))
            .collect();
        let mut units = Vec::new();
        // A function comes before its callers in the arena. So once the latest one is taken, all of its callers have
        // been seen.
        while let Some((finish, stages)) = called.pop_last() {
            units.push(unit(finish, None, stages, &mut called));
        }
        units.reverse();
        units.extend(stages);
        units
    }
}

impl Usage {
    /// Whether the threads past `threadCount` end at once. A barrier or a subgroup operation involves them too.
    pub fn spare_threads_leave(&self) -> bool {
        !self.has_barrier && !self.has_subgroup_operation
    }

    fn note(&mut self, program: &Program, id: ExpressionId, stages: Stages) {
        let expression = &program[id];
        if let Some(source) = program.source(id) {
            let used = self.sources.entry(source).or_default();
            used.stages.add(stages);
            used.leaf.get_or_insert(id);
        }
        self.discards |= matches!(expression.kind, ExpressionKind::Discard);
        self.writes_depth |= matches!(expression.kind, ExpressionKind::WriteDepth);
        self.has_barrier |= matches!(expression.kind, ExpressionKind::Barrier | ExpressionKind::WorkgroupBarrier);
        self.has_subgroup_operation |= matches!(expression.kind, ExpressionKind::Subgroup(_));
        if let Some(feature) = program.feature_of(id) {
            self.need(feature, program, id);
        }
        if !matches!(
            expression.kind,
            ExpressionKind::Texture(..)
                | ExpressionKind::Load(_)
                | ExpressionKind::Store(_)
                | ExpressionKind::Atomic(..)
        ) {
            return;
        }
        let Some(source) = program.source(expression.operands[0]) else { return };
        let used = self.sources.entry(source).or_default();
        let first = |slot: &mut Option<ExpressionId>| *slot = slot.or(Some(id));
        match expression.kind {
            ExpressionKind::Texture(TextureOperation::Sample | TextureOperation::Gather(_), _) => {
                first(&mut used.sampled);
                if let Some(sampler) = program.source(expression.operands[1]) {
                    self.sources.entry(sampler).or_default().textures.insert(source);
                }
            }
            ExpressionKind::Texture(TextureOperation::Load, _) | ExpressionKind::Load(_) => first(&mut used.loaded),
            ExpressionKind::Texture(TextureOperation::Store, _) | ExpressionKind::Store(_) => first(&mut used.stored),
            ExpressionKind::Atomic(_, field) => {
                first(&mut used.loaded);
                first(&mut used.stored);
                used.atomic_fields.insert(field);
            }
            _ => {}
        }
    }

    fn need(&mut self, feature: Feature, program: &Program, id: ExpressionId) {
        let first = self.features.entry(feature).or_insert(id);
        // A bare number has no origin, so a later node is the better one to point at.
        if program.origin(*first).is_none() {
            *first = id;
        }
    }

    /// The first store to the texture or buffer that an access names.
    pub fn store_to(&self, program: &Program, access: ExpressionId) -> Option<ExpressionId> {
        self.sources.get(&program.source(*program[access].operands.first()?)?)?.stored
    }
}

//! What is left of a program without its names and its constants. Programs with equal outlines can run as one, which
//! takes the constants that differ between them from uniforms.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use super::Emitter;
use crate::shader::{
    Constant, Declaration, DeclarationId, DeclarationKind, Element, ExpressionId, ExpressionKind, Leaf, Program,
    Sampler, Scalar, TextureType, Type,
};

/// The constants that are part of an outline, so that programs which differ in one of them have different outlines.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fixed {
    None,
    /// A driver regroups arithmetic on constant Floats, which changes its rounding, and `fract(sin(x))` magnifies that
    /// into another picture. It also unrolls a loop only if its count is a constant.
    FloatsAndLoopCounts,
    All,
}

/// A program's live code, numbered in the order that a walk back from its results meets it. The arena's own order
/// would not do: a value that an earlier pass has read already comes first there.
#[derive(Default, PartialEq, Eq)]
pub(crate) struct Outline {
    kinds: Vec<ExpressionKind>,
    /// The numbers of what the stages, and then each node, refer to.
    links: Vec<u32>,
    declarations: Vec<Interface>,
    fixed: Vec<Constant>,
    workgroup: [u32; 3],
}

/// Among the links, stands for a scope or a predecessor that a node lacks.
const NO_LINK: u32 = u32::MAX;

/// Outlines that differ seldom have the same links, and a list of numbers is far quicker to hash than the kinds are.
impl Hash for Outline {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.links, &self.fixed).hash(state);
    }
}

/// What one program has in the gaps of its outline, in the outline's order.
#[derive(Default)]
pub(crate) struct Particulars {
    pub declarations: Vec<DeclarationId>,
    pub constants: Vec<(ExpressionId, Constant)>,
}

/// All of a declaration that shows in WGSL.
#[derive(PartialEq, Eq)]
struct Interface {
    /// Only where the renderer finds it by its name.
    name: Option<String>,
    per_draw: bool,
    kind: InterfaceKind,
}

#[derive(PartialEq, Eq)]
enum InterfaceKind {
    Parameter(Type),
    Texture { ty: TextureType, storage_format: Option<String>, mipmapped: bool },
    Sampler(Option<Sampler>),
    Buffer(Element),
    Shared(Element, u32),
    VertexInput(Type),
    Varying(Type),
}

impl Declaration {
    /// Whether what fills it is found by its name, which therefore has to stay.
    pub(crate) fn is_found_by_name(&self) -> bool {
        self.per_draw || matches!(self.kind, DeclarationKind::VertexInput(_))
    }

    fn interface(&self) -> Interface {
        let kind = match self.kind.clone() {
            DeclarationKind::Parameter { default, .. } => InterfaceKind::Parameter(default.ty()),
            DeclarationKind::Texture { ty, storage_format, mipmapped, .. } => {
                InterfaceKind::Texture { ty, storage_format, mipmapped }
            }
            DeclarationKind::Sampler(state) => InterfaceKind::Sampler(state),
            DeclarationKind::Buffer(element) => InterfaceKind::Buffer(element),
            DeclarationKind::Shared(element, count) => InterfaceKind::Shared(element, count),
            DeclarationKind::VertexInput(ty) => InterfaceKind::VertexInput(ty),
            DeclarationKind::Varying(ty) => InterfaceKind::Varying(ty),
        };
        Interface { name: self.is_found_by_name().then(|| self.name.clone()), per_draw: self.per_draw, kind }
    }
}

/// Gives each node a number when it is first met.
struct Walk<'a> {
    program: &'a Program,
    met: Vec<ExpressionId>,
    numbers: Vec<Option<u32>>,
    /// Several nodes may read one declaration or semantic. They all get the number of the first.
    sources: BTreeMap<Leaf, ExpressionId>,
}

impl Walk<'_> {
    fn number(&mut self, id: ExpressionId) -> u32 {
        let id = self.program.source(id).map_or(id, |source| *self.sources.entry(source).or_insert(id));
        *self.numbers[id.index()].get_or_insert_with(|| {
            self.met.push(id);
            self.met.len() as u32 - 1
        })
    }
}

impl Program {
    /// The outline of a valid program.
    pub(crate) fn outline(&self, fixed: Fixed) -> (Outline, Particulars) {
        let mut walk =
            Walk { program: self, met: Vec::new(), numbers: vec![None; self.len()], sources: BTreeMap::new() };
        let (mut outline, mut particulars) = (Outline::default(), Particulars::default());
        outline.workgroup = self.stages.workgroup;
        for (stage, finish) in self.stages.finishes() {
            outline.links.extend([stage as u32, walk.number(finish)]);
        }
        let predecessors = self.predecessors();
        while let Some(&id) = walk.met.get(outline.kinds.len()) {
            let (kind, operands) = (&self[id].kind, &self[id].operands);
            if let Some(constant) = self.constant(id) {
                outline.kinds.push(ExpressionKind::Literal(Constant::zero(constant.ty())));
                let is_float = constant.ty().scalar().is_some_and(Scalar::is_float);
                let stays = fixed == Fixed::All || is_float && fixed == Fixed::FloatsAndLoopCounts;
                outline.fixed.extend(stays.then_some(constant));
                particulars.constants.push((id, constant));
            } else if let &ExpressionKind::Declared(declaration) = kind {
                // No valid program has a node of this kind, so it can stand for the next of the declarations.
                outline.kinds.push(ExpressionKind::Poison);
                outline.declarations.push(self[declaration].interface());
                particulars.declarations.push(declaration);
            } else {
                outline.kinds.push(kind.clone());
                outline.links.push(operands.len() as u32);
                let linked = operands.iter().copied().map(Some).chain([self.scope(id), predecessors[id.index()]]);
                outline.links.extend(linked.map(|linked| linked.map_or(NO_LINK, |linked| walk.number(linked))));
                if let ExpressionKind::Subgroup(operation) = kind
                    && operation.needs_constant_lane()
                {
                    outline.fixed.extend(self.constant(operands[1]));
                }
                if *kind == ExpressionKind::Loop && fixed == Fixed::FloatsAndLoopCounts {
                    outline.fixed.extend(self.constant(operands[0]));
                }
            }
        }
        // The vertex stage's results are the varyings' values, in this order.
        let position = |varying| particulars.declarations.iter().position(|read| read == varying);
        outline
            .links
            .extend(self.stages.varyings.iter().map(|varying| position(varying).map_or(NO_LINK, |at| at as u32)));
        (outline, particulars)
    }

    /// For each node of a stage or function, the one that runs just before it there. Its operands alone do not say
    /// whether a load comes before a store or after it.
    fn predecessors(&self) -> Vec<Option<ExpressionId>> {
        let mut predecessors = vec![None; self.len()];
        for unit in &self.usage().units {
            let in_order = unit.nodes.iter().filter(|&&id| self.scope(id).is_some() && self.source(id).is_none());
            let mut latest = None;
            for &id in in_order {
                predecessors[id.index()] = latest.replace(id);
            }
        }
        predecessors
    }

    /// A copy of a valid program in which each of some constants is read from a parameter of the name beside it. The
    /// parameter's value has to be [`as_uniform`] of the constant.
    pub(crate) fn with_constants_as_parameters(&self, names: &BTreeMap<ExpressionId, String>) -> Program {
        self.rebuilt(|into, id| {
            let (constant, mut code) = (self.constant(id)?, Emitter::within(into, None));
            // A constant that stays must not be computed from one that does not.
            let Some(name) = names.get(&id) else { return Some(code.literal(constant)) };
            let held = as_uniform(constant);
            let value = code.read(&Declaration::parameter(name, held));
            Some(if held.ty() == constant.ty() { value } else { code.construct(constant.ty(), [value]) })
        })
    }
}

/// A constant as a uniform buffer holds it. That has no Bools, so they become UInts. Halves become Floats, as no
/// parameter is a Half.
pub(crate) fn as_uniform(constant: Constant) -> Constant {
    match constant.ty().lanes() {
        Some((Scalar::Bool, width)) => Constant::from_bits(Type::of(Scalar::UInt, width), constant.bits().to_vec()),
        Some((Scalar::Half, width)) => Constant::from_bits(Type::of(Scalar::Float, width), constant.bits().to_vec()),
        _ => constant,
    }
}

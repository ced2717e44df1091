//! Values that stand outside any program.

use super::semantic::Supply;
use super::{
    Constant, Declaration, DeclarationKind, Expression, ExpressionId, ExpressionKind, Program, Semantic, Type,
    evaluate, typing,
};
use crate::source::SourceOrigin;

/// The values that a [`Formula`] may read.
pub trait Uniforms {
    /// A parameter's current value, by its full name. `None` stands for its default.
    fn parameter(&self, name: &str) -> Option<Constant>;
    /// A semantic's current value.
    fn semantic(&self, semantic: Semantic) -> Constant;
}

/// A value made outside any stage, with all that it reads. It can fill a parameter of any program,
/// and if it is [uniform](Formula::is_uniform) the CPU can evaluate it.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    /// The last is the value.
    pub(crate) steps: Vec<FormulaStep>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum FormulaStep {
    Read(Declaration),
    /// The operands are positions of earlier steps.
    Compute {
        kind: ExpressionKind,
        operands: Vec<usize>,
        ty: Type,
    },
}

impl From<Constant> for Formula {
    fn from(constant: Constant) -> Self {
        Self {
            steps: vec![FormulaStep::Compute {
                kind: ExpressionKind::Literal(constant),
                operands: Vec::new(),
                ty: constant.ty(),
            }],
        }
    }
}

impl Formula {
    /// The formula of a node. It is `None` if the node is wrong, was made inside a stage, or calls
    /// a function.
    pub fn of(program: &Program, value: ExpressionId) -> Option<Self> {
        program.ty(value).filter(|ty| ty.is_value())?;
        if let Some(constant) = program.constant(value) {
            return Some(constant.into());
        }
        let nodes = program.reach([value], true);
        let step = |&id: &ExpressionId| {
            let Expression { kind, operands } = &program[id];
            let operands = operands.iter().map(|operand| nodes.binary_search(operand).ok()).collect::<Option<_>>()?;
            let step = match program.declared(id) {
                Some(declaration) => FormulaStep::Read(declaration.clone()),
                None => FormulaStep::Compute { kind: kind.clone(), operands, ty: program.ty(id)? },
            };
            program.scope(id).is_none().then_some(step)
        };
        Some(Self { steps: nodes.iter().map(step).collect::<Option<_>>()? })
    }

    /// Its type.
    pub fn ty(&self) -> Type {
        match self.steps.last() {
            Some(FormulaStep::Read(declaration)) => declaration.ty(),
            Some(FormulaStep::Compute { ty, .. }) => *ty,
            None => Type::Void,
        }
    }

    /// How many nodes it holds.
    #[cfg(feature = "lua")]
    pub(crate) fn steps(&self) -> usize {
        self.steps.len()
    }

    /// Its value, if it reads nothing.
    pub fn constant(&self) -> Option<Constant> {
        match self.steps[..] {
            [FormulaStep::Compute { kind: ExpressionKind::Literal(constant), .. }] => Some(constant),
            _ => None,
        }
    }

    /// Whether it is arithmetic on constants, parameters and the frame's semantics alone.
    pub fn is_uniform(&self) -> bool {
        self.steps.iter().all(|step| match step {
            FormulaStep::Read(declaration) => {
                matches!(declaration.kind, DeclarationKind::Parameter { .. }) && !declaration.per_draw
            }
            FormulaStep::Compute { kind: ExpressionKind::Semantic(semantic), .. } => semantic.supply() == Supply::Frame,
            FormulaStep::Compute { kind, .. } => kind.is_arithmetic() || kind.is_leaf(),
        })
    }

    /// Whether it is uniform, has a value, and reads only earlier steps. One from a damaged file may not be.
    #[cfg(feature = "gpu")]
    pub(crate) fn is_sound(&self) -> bool {
        let reads_back = |(position, step): (usize, &FormulaStep)| match step {
            FormulaStep::Read(_) => true,
            FormulaStep::Compute { operands, .. } => operands.iter().all(|&operand| operand < position),
        };
        self.is_uniform() && self.ty().shape().is_some() && self.steps.iter().enumerate().all(reads_back)
    }

    /// The parameters that it reads.
    #[doc(hidden)]
    pub fn parameters(&self) -> impl Iterator<Item = &Declaration> {
        self.steps.iter().filter_map(|step| match step {
            FormulaStep::Read(declaration @ Declaration { kind: DeclarationKind::Parameter { .. }, .. }) => {
                Some(declaration)
            }
            _ => None,
        })
    }

    /// The semantics that it reads.
    #[doc(hidden)]
    pub fn semantics(&self) -> impl Iterator<Item = Semantic> {
        self.steps.iter().filter_map(|step| match step {
            FormulaStep::Compute { kind: ExpressionKind::Semantic(semantic), .. } => Some(*semantic),
            _ => None,
        })
    }

    /// Its value now, or zero if it is not uniform.
    #[doc(hidden)]
    pub fn evaluate(&self, uniforms: &dyn Uniforms) -> Constant {
        self.try_evaluate(uniforms).unwrap_or(Constant::zero(self.ty()))
    }

    /// Types are checked again on the way, since the formula may come from a damaged file.
    fn try_evaluate(&self, uniforms: &dyn Uniforms) -> Option<Constant> {
        // An array has no value of its own: indexing it picks one of its parts.
        let mut values: Vec<Option<Constant>> = Vec::with_capacity(self.steps.len());
        for step in &self.steps {
            let value = |at: usize| *values.get(at)?;
            let next = match step {
                FormulaStep::Read(Declaration { name, kind: DeclarationKind::Parameter { default, .. }, .. }) => {
                    Some(uniforms.parameter(name).unwrap_or(*default))
                }
                FormulaStep::Read(_) => None,
                FormulaStep::Compute { kind: ExpressionKind::Literal(constant), .. } => Some(*constant),
                FormulaStep::Compute { kind: ExpressionKind::Semantic(semantic), .. } => {
                    Some(uniforms.semantic(*semantic))
                }
                FormulaStep::Compute { kind, operands, .. } => match (kind, self.array_parts(operands)) {
                    (ExpressionKind::Index, Some(parts)) => {
                        let index = *value(*operands.get(1)?)?.bits().first()? as usize;
                        value(*parts.get(index).or(parts.last())?)
                    }
                    _ => operands
                        .iter()
                        .map(|&at| value(at))
                        .collect::<Option<Vec<_>>>()
                        .and_then(|operands| compute(kind, &operands)),
                },
            };
            values.push(next);
        }
        values.pop()?
    }

    fn array_parts(&self, operands: &[usize]) -> Option<&[usize]> {
        match self.steps.get(*operands.first()?)? {
            FormulaStep::Compute { kind: ExpressionKind::Construct(Type::Array { .. }), operands, .. } => {
                Some(operands)
            }
            _ => None,
        }
    }

    /// Adds it to a program, outside any stage.
    pub(crate) fn push_onto(&self, program: &mut Program, origin: Option<SourceOrigin>) -> ExpressionId {
        let mut ids: Vec<ExpressionId> = Vec::new();
        for step in &self.steps {
            let expression = match step {
                FormulaStep::Read(declaration) => program.declare_once(declaration).into(),
                FormulaStep::Compute { kind, operands, .. } => {
                    Expression::new(kind.clone(), operands.iter().map(|&at| ids[at]).collect::<Vec<_>>())
                }
            };
            ids.push(program.insert(expression, None, origin.clone()));
        }
        ids[ids.len() - 1]
    }
}

fn compute(kind: &ExpressionKind, operands: &[Constant]) -> Option<Constant> {
    let types: Vec<_> = operands.iter().map(Constant::ty).collect();
    let ty = typing::arithmetic(kind, &types).ok()?;
    types.iter().chain([&ty]).all(|ty| ty.shape().is_some()).then(|| evaluate::unchecked(kind, operands, ty))
}

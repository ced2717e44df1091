//! How a row of the table of operations is read.

mod helpers;
mod math;
mod table;

pub(super) use math::{from_half, to_half};
pub use table::Operation;

use super::{Constant, Scalar, Type};

/// All that is known about one operation.
struct Row {
    name: &'static str,
    /// The component types that the generic operands may have. In one call, they all have the same one.
    scalars: &'static [Scalar],
    operands: &'static [Shape],
    result: Shape,
    fold: Fold,
    spelling: Spelling,
    /// What messages say it takes, where the shapes do not say it well.
    expected: Option<&'static str>,
    /// The result for matrix operands, which the shapes do not describe.
    matrices: Option<fn(Type, Type) -> Option<Type>>,
    /// Why WGSL refuses some constant operands, even beside others that are not constant.
    refusal: Option<Refusal>,
}

type Refusal = fn(&[Option<&Constant>]) -> Option<&'static str>;

/// The types that an operand or result can have.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// A generic scalar or vector. A scalar spreads to the width of the others.
    Any,
    /// A generic vector.
    Vector,
    /// A generic vector of three components.
    Triple,
    /// A generic scalar.
    One,
    /// As wide as the others, with this component type. A scalar spreads.
    Wide(Scalar),
    /// A matrix.
    Matrix,
    Exactly(Type),
}

/// How an operation is computed on constants. Every Int, UInt, Float and Half is exact as an `f64`, so the work is done in
/// those, and the result is rounded or wrapped afterwards.
enum Fold {
    /// Component by component.
    Lanes(fn([f64; 4]) -> f64),
    /// Component by component, on bits. The flag says whether they are an Int's.
    Bits(fn([u32; 4], bool) -> u32),
    /// On all the components at once, after spreading.
    Whole(fn(&[Vec<f64>]) -> Vec<f64>),
    /// On the operands as they are.
    Typed(fn(&[Constant]) -> Vec<f64>),
    /// A derivative, which needs the neighbouring pixels.
    Derivative,
}

enum Spelling {
    /// A WGSL function of the same name.
    Builtin,
    /// An operator that spreads scalars by itself.
    Infix,
    /// `$0` to `$3` are the operands, `$T` is the result's type, and `$F` is a Float type of the same width.
    Text(&'static str),
    /// The same, chosen by the component type.
    ByScalar(fn(Scalar) -> &'static str),
    /// A function that the module defines: its name and text, for the result's type.
    Helper(fn(Type) -> (&'static str, &'static str)),
}

impl Row {
    const fn spelled(self, spelling: Spelling) -> Self {
        Self { spelling, ..self }
    }

    const fn expecting(self, expected: &'static str) -> Self {
        Self { expected: Some(expected), ..self }
    }

    const fn with_matrices(self, matrices: fn(Type, Type) -> Option<Type>) -> Self {
        Self { matrices: Some(matrices), ..self }
    }

    const fn refusing(self, refusal: Refusal) -> Self {
        Self { refusal: Some(refusal), ..self }
    }

    /// The component type and width that the generic shapes take from these operands.
    fn generic(&self, types: &[Type]) -> (Scalar, u8) {
        let given = || self.operands.iter().zip(types).filter_map(|(&shape, ty)| Some((shape, ty.shape()?)));
        let scalar = given().find(|(shape, _)| shape.is_generic()).map_or(self.scalars[0], |(_, (scalar, ..))| scalar);
        let width =
            given().filter(|(shape, _)| !matches!(shape, Shape::Exactly(_))).map(|(_, (_, rows, _))| rows).max();
        (scalar, width.unwrap_or(1))
    }
}

impl Shape {
    fn is_generic(self) -> bool {
        matches!(self, Self::Any | Self::Vector | Self::Triple | Self::One)
    }

    fn ty(self, (scalar, width): (Scalar, u8)) -> Type {
        match self {
            Self::Any => Type::of(scalar, width),
            Self::Vector => Type::Vector(scalar, width),
            Self::Triple => Type::Vector(scalar, 3),
            Self::One => Type::Scalar(scalar),
            Self::Wide(scalar) => Type::of(scalar, width),
            Self::Matrix => Type::Matrix(width),
            Self::Exactly(ty) => ty,
        }
    }

    fn accepts(self, generic: (Scalar, u8), ty: Type) -> bool {
        ty == self.ty(generic) || matches!(self, Self::Any | Self::Wide(_)) && ty == self.ty((generic.0, 1))
    }
}

impl Operation {
    /// Its name in scripts and messages: WGSL's, or an operator's symbol.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// How many operands it takes.
    pub fn arity(self) -> usize {
        self.row().operands.len()
    }

    /// The type that it gives for these operands, if it takes them.
    pub fn result(self, types: &[Type]) -> Option<Type> {
        let row = self.row();
        if let (Some(matrices), &[a @ Type::Matrix(_), b] | &[a, b @ Type::Matrix(_)]) = (row.matrices, types) {
            return matrices(a, b);
        }
        let generic = row.generic(types);
        let fits = types.len() == row.operands.len()
            && row.scalars.contains(&generic.0)
            && row.operands.iter().zip(types).all(|(shape, &ty)| shape.accepts(generic, ty));
        fits.then(|| row.result.ty(generic))
    }

    /// Whether it compares neighbouring pixels, and so needs the fragment stage.
    pub fn is_derivative(self) -> bool {
        matches!(self.row().fold, Fold::Derivative)
    }

    /// The type for a bare number at `position`, given the types of the operands that have one.
    #[cfg(feature = "lua")]
    pub(crate) fn literal_scalar(self, position: usize, types: &[Option<Type>]) -> Scalar {
        let row = self.row();
        match row.operands.get(position) {
            Some(Shape::Wide(scalar)) => *scalar,
            Some(Shape::Exactly(ty)) => ty.scalar().unwrap_or(Scalar::Float),
            _ => {
                let mut generic = row.operands.iter().zip(types).filter(|(shape, _)| shape.is_generic());
                generic
                    .find_map(|(_, ty)| ty.as_ref()?.scalar())
                    .filter(|&scalar| scalar != Scalar::Bool)
                    .unwrap_or(row.scalars[0])
            }
        }
    }

    pub(super) fn expected(self) -> String {
        let row = self.row();
        if let Some(expected) = row.expected {
            return expected.into();
        }
        let kind = match row.scalars {
            [Scalar::Float] => "32-bit float",
            [Scalar::Float, Scalar::Half] => "float",
            [Scalar::Bool] => "Bool",
            [Scalar::Float, Scalar::Half, Scalar::Int] => "float or Int",
            [Scalar::Float, ..] => "numeric",
            [_, _] => "integer",
            _ => "integer or Bool",
        };
        let article = if kind.starts_with('i') { "an" } else { "a" };
        match row.operands {
            [Shape::Any] => format!("{article} {kind} scalar or vector"),
            [Shape::Vector] => format!("{article} {kind} vector"),
            [Shape::Matrix] => "a matrix".into(),
            [Shape::Exactly(_), ..] => {
                let types: Vec<_> = row.operands.iter().map(|shape| shape.ty((Scalar::Float, 1)).to_string()).collect();
                format!("{}({})", row.name, types.join(", "))
            }
            shapes => {
                format!("{} {kind} scalars or vectors of one type and size", ["two", "three", "four"][shapes.len() - 2])
            }
        }
    }

    pub(super) fn check_constants(self, operands: &[Option<&Constant>]) -> Result<(), &'static str> {
        self.row().refusal.and_then(|refusal| refusal(operands)).map_or(Ok(()), Err)
    }

    /// Each component of the result, for well-typed operands.
    pub(super) fn fold(self, operands: &[Constant], result: Type) -> Vec<f64> {
        let row = self.row();
        let lanes = 0..result.components();
        let bits =
            |lane: usize| std::array::from_fn(|at| operands.get(at).map_or(0, |c| c.bits()[lane % c.bits().len()]));
        let scalar = |at: usize| operands.get(at).and_then(|operand| operand.ty().scalar()).unwrap_or(Scalar::Float);
        match row.fold {
            Fold::Lanes(fold) => lanes
                .map(bits)
                .map(|bits: [u32; 4]| fold(std::array::from_fn(|at| scalar(at).decode(bits[at]))))
                .collect(),
            Fold::Bits(fold) => {
                let mask = if scalar(0) == Scalar::Bool { 1 } else { u32::MAX };
                lanes.map(|lane| scalar(0).decode(fold(bits(lane), scalar(0) == Scalar::Int) & mask)).collect()
            }
            Fold::Whole(fold) => {
                let generic = row.generic(&operands.iter().map(Constant::ty).collect::<Vec<_>>());
                let spread = |(shape, operand): (&Shape, &Constant)| {
                    operand.numbers().cycle().take(shape.ty(generic).components()).collect()
                };
                fold(&row.operands.iter().zip(operands).map(spread).collect::<Vec<_>>())
            }
            Fold::Typed(fold) => fold(operands),
            Fold::Derivative => lanes.map(|_| 0.0).collect(),
        }
    }

    /// Writes its WGSL for well-typed operands, and gives the text of a function that this needs defined.
    pub(super) fn spell(
        self,
        text: &mut String,
        types: &[Type],
        operands: &[&str],
        result: Type,
    ) -> Option<&'static str> {
        let row = self.row();
        let generic = row.generic(types);
        let spread = |text: &mut String, at: usize| match row.operands[at].ty(generic) {
            wide if wide != types[at] => text.extend([&wide.wgsl(), "(", operands[at], ")"]),
            _ => text.push_str(operands[at]),
        };
        let call = |text: &mut String, name: &str| {
            for at in 0..operands.len() {
                text.extend(if at == 0 { [name, "("] } else { [", ", ""] });
                spread(text, at);
            }
            text.push(')');
        };
        let fill = |text: &mut String, template: &str| {
            let mut pieces = template.split('$');
            text.extend(pieces.next());
            for piece in pieces {
                match piece[..1].parse() {
                    Ok(at) => spread(text, at),
                    Err(_) if piece.starts_with('F') => text.push_str(&Type::of(Scalar::Float, generic.1).wgsl()),
                    Err(_) => text.push_str(&result.wgsl()),
                }
                text.push_str(&piece[1..]);
            }
        };
        match row.spelling {
            Spelling::Builtin => call(text, row.name),
            Spelling::Infix => {
                [operands[0], " ", row.name, " ", operands[1]].iter().for_each(|piece| text.push_str(piece))
            }
            Spelling::Text(template) => fill(text, template),
            Spelling::ByScalar(choose) => fill(text, choose(generic.0)),
            Spelling::Helper(choose) => {
                let (name, definition) = choose(result);
                call(text, name);
                return Some(definition);
            }
        }
        None
    }
}

use std::fmt;

use super::{Scalar, Stage, Type};
use crate::source::{Code, Diagnostic, SourceOrigin};

/// How deep `when` and `loop` bodies may nest. WGSL allows 127 levels of statements, and each body
/// takes two.
pub(super) const MAX_DEPTH: usize = 60;

/// One mistake in a program. It prints as `file:line:column (owner): message`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ValidationError {
    /// What is wrong.
    pub kind: ValidationErrorKind,
    /// The expression or declaration at fault.
    pub origin: Option<SourceOrigin>,
    /// The other place involved, for the kinds that have two.
    pub related: Option<SourceOrigin>,
}

/// What is wrong with a program.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ValidationErrorKind {
    /// A declaration has no name.
    EmptyName { kind: &'static str },
    /// Two declarations of one kind have one name.
    DuplicateName { kind: &'static str, name: String },
    /// A declaration has a type that its kind cannot.
    DeclarationType { kind: &'static str, name: String, ty: Type, expected: &'static str },
    /// An operand belongs to another program.
    ForeignExpression,
    /// A declaration belongs to another program.
    ForeignDeclaration,
    /// An operation does not take these types.
    InvalidOperands { operation: String, operands: Vec<Type>, expected: String },
    /// A swizzle names a component that is not there.
    InvalidSwizzle { letters: String, ty: Type },
    /// A literal is NaN or infinite.
    NonFiniteLiteral,
    /// A number cannot be a value of the type that its place calls for.
    DoesNotFit { number: f64, scalar: Scalar },
    /// Constant operands that WGSL would reject while compiling.
    ConstantArithmetic { operation: String, fault: String },
    /// Something is used in a stage that does not have it.
    WrongStage { what: String, stage: Stage, advice: &'static str },
    /// The fragment stage reads a varying that the vertex stage does not write.
    VaryingNotWritten { name: String },
    /// The vertex stage writes a varying twice.
    VaryingWrittenTwice { name: String },
    /// The vertex stage writes another type than was declared.
    VaryingType { name: String, found: Type, expected: Type },
    /// The clip position is no Vec4f.
    PositionType { found: Type },
    /// A fragment output has a type that no target takes.
    OutputType { index: usize, found: Type },
    /// The program has no stage.
    NoStage,
    /// The program has both a compute stage and a raster one.
    MixedStages,
    /// A workgroup has a side of zero.
    EmptyWorkgroup,
    /// A value is used outside the body that made it.
    Escaped,
    /// A statement is made where there is no stage or function to run it.
    OutsideStage { what: String },
    /// A break or continue has no loop around it.
    OutsideLoop { what: String },
    /// A body was ended that was not open, or is left open.
    UnbalancedBody,
    /// A node that opens or ends a body, an argument or a poison was pushed by hand.
    PushedStructure,
    /// Bodies nest deeper than WGSL allows.
    TooDeep,
    /// A derivative is under a condition that varies by pixel.
    VaryingDerivative { what: String },
    /// A sample that chooses its own mip is under a condition that varies by pixel.
    VaryingSample,
    /// A barrier is under a condition that varies by thread.
    VaryingBarrier,
    /// A subgroup operation is under a condition that varies within a subgroup.
    VaryingSubgroup { what: String },
    /// The distance or mask of a shuffle varies within a subgroup.
    VaryingShuffle { what: String },
    /// A texture is both stored to and accessed in a way that storage textures cannot be.
    StoredAndSampled { name: String },
}

impl ValidationErrorKind {
    fn code(&self) -> Code {
        match self {
            Self::DuplicateName { .. } => Code::DuplicateName,
            Self::DeclarationType { .. } | Self::InvalidOperands { .. } | Self::InvalidSwizzle { .. } => {
                Code::ShaderType
            }
            Self::NonFiniteLiteral | Self::DoesNotFit { .. } | Self::ConstantArithmetic { .. } => Code::ShaderConstant,
            Self::ForeignExpression
            | Self::ForeignDeclaration
            | Self::Escaped
            | Self::OutsideStage { .. }
            | Self::OutsideLoop { .. }
            | Self::UnbalancedBody
            | Self::PushedStructure => Code::ShaderScope,
            Self::WrongStage { .. } | Self::NoStage | Self::MixedStages => Code::ShaderStage,
            Self::EmptyName { .. }
            | Self::VaryingNotWritten { .. }
            | Self::VaryingWrittenTwice { .. }
            | Self::VaryingType { .. }
            | Self::PositionType { .. }
            | Self::OutputType { .. }
            | Self::EmptyWorkgroup => Code::ShaderInterface,
            Self::TooDeep => Code::SizeLimit,
            Self::VaryingDerivative { .. }
            | Self::VaryingSample
            | Self::VaryingBarrier
            | Self::VaryingSubgroup { .. }
            | Self::VaryingShuffle { .. } => Code::ShaderUniformity,
            Self::StoredAndSampled { .. } => Code::Access,
        }
    }

    fn related_label(&self) -> &'static str {
        match self {
            Self::DuplicateName { .. } => "first declared here",
            Self::Escaped => "the value is made here",
            Self::VaryingDerivative { .. }
            | Self::VaryingSample
            | Self::VaryingBarrier
            | Self::VaryingSubgroup { .. } => "this is what varies",
            _ => "stored to here",
        }
    }

    fn help(&self) -> Option<String> {
        Some(match self {
            Self::InvalidOperands { operands, .. } => return mismatch_help(operands),
            Self::OutputType { found: Type::VEC3F, .. } => "add an alpha: shader.vec4(color, 1)".into(),
            Self::OutputType { found, .. } | Self::PositionType { found } if found.has_halves() => {
                "convert it with shader.vec4(...)".into()
            }
            Self::PositionType { found: Type::VEC3F } => "add a w: shader.vec4(position, 1)".into(),
            Self::DoesNotFit { number, scalar } if number.fract().abs() > 0.0 && !scalar.is_float() => {
                "convert the integer first: shader.float(value)".into()
            }
            _ => return None,
        })
    }
}

/// The swizzle or conversion that would make a pair of operands alike.
fn mismatch_help(operands: &[Type]) -> Option<String> {
    let [a, b] = operands else { return None };
    let ((a_scalar, a_width), (b_scalar, b_width)) = (a.lanes()?, b.lanes()?);
    if a_scalar != b_scalar {
        let keeps_first = a_scalar.is_float() && b_scalar != Scalar::Float;
        let (other, width, scalar) = if keeps_first { (b, b_width, a_scalar) } else { (a, a_width, b_scalar) };
        return Some(format!("convert the {other} with shader.{}(...)", Type::of(scalar, width).constructor()));
    }
    let (narrow, wide) = if a_width < b_width { (a_width, b) } else { (b_width, a) };
    (narrow > 1 && a != b).then(|| format!("use .{} of the {wide}", &"xyzw"[..narrow.into()]))
}

impl fmt::Display for ValidationErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::EmptyName { kind } => write!(f, "a {kind} needs a name"),
            Self::DuplicateName { kind, name } => write!(f, "{kind} \"{name}\" is declared twice"),
            Self::DeclarationType { kind, name, ty, expected } => write!(f, "{kind} \"{name}\" is {ty}: expected {expected}"),
            Self::ForeignExpression => f.write_str("an operand belongs to another program"),
            Self::ForeignDeclaration => f.write_str("this is not declared in this program"),
            Self::InvalidOperands { operation, operands, expected } => {
                let types: Vec<_> = operands.iter().map(Type::to_string).collect();
                match &types[..] {
                    [a, b] if operation.len() == 1 => write!(f, "{a} {operation} {b}")?,
                    _ => write!(f, "{operation}({})", types.join(", "))?,
                }
                write!(f, " is invalid: expected {expected}")
            }
            Self::InvalidSwizzle { letters, ty } => match ty {
                Type::Vector(_, width) => {
                    write!(f, "swizzle .{letters} is invalid: a {ty} has only {}", &"xyzw"[..usize::from(*width).min(4)])
                }
                _ => write!(f, "swizzle .{letters} is invalid: a {ty} is not a vector"),
            },
            Self::NonFiniteLiteral => f.write_str("a literal must be finite: WGSL cannot write NaN or infinity"),
            Self::DoesNotFit { number, scalar } => {
                let number = if number.abs() < 1e16 { format!("{number}") } else { format!("{number:e}") };
                write!(f, "{number} does not fit {}", match scalar {
                    Scalar::Bool => "a Bool: write true or false",
                    Scalar::Int => "an Int, which is a whole number from -2147483648 to 2147483647",
                    Scalar::UInt => "a UInt, which is a whole number from 0 to 4294967295",
                    Scalar::Float => "a Float, which is finite and at most 3.4e38",
                    Scalar::Half => "a Half, which is finite and at most 65504",
                })
            }
            Self::ConstantArithmetic { operation, fault } => write!(f, "{operation} {fault}"),
            Self::WrongStage { what, stage, advice } => write!(f, "{what} in the {stage} stage: {advice}"),
            Self::VaryingNotWritten { name } => {
                write!(f, "varying \"{name}\" is read by the fragment stage but never written by the vertex stage")
            }
            Self::VaryingWrittenTwice { name } => write!(f, "varying \"{name}\" is written twice"),
            Self::VaryingType { name, found, expected } => {
                write!(f, "varying \"{name}\" is written as {found}: expected {expected}")
            }
            Self::PositionType { found } => write!(f, "the clip position is {found}: expected Vec4f"),
            Self::OutputType { index, found } => write!(f, "fragment output {index} is {found}: expected Vec4f"),
            Self::NoStage => f.write_str("a program needs a vertex, fragment or compute stage"),
            Self::MixedStages => f.write_str("a compute program cannot have a vertex or fragment stage"),
            Self::EmptyWorkgroup => f.write_str("every side of a workgroup must be at least 1"),
            Self::Escaped => f.write_str(
                "this value is used outside the body that made it: pass it through a shader.var, a varying or an argument",
            ),
            Self::OutsideStage { what } => write!(f, "{what} is outside any stage: call it from a stage's function"),
            Self::OutsideLoop { what } => write!(f, "{what} is outside any shader.loop"),
            Self::UnbalancedBody => f.write_str("every when, loop and function must end before the body around it"),
            Self::PushedStructure => f.write_str("this kind of node cannot be pushed: the program's own methods make it"),
            Self::TooDeep => write!(f, "when and loop bodies nest deeper than the limit of {MAX_DEPTH}"),
            Self::VaryingDerivative { what } => {
                write!(f, "{what} is under a condition that varies by pixel: compute it before the condition")
            }
            Self::VaryingSample => f.write_str(
                "sample is under a condition that varies by pixel: the texture has mips, so choose one, as in sample(uv, { level = 0 })",
            ),
            Self::VaryingBarrier => f.write_str(
                "barrier is under a condition that varies by thread: move it out, so that the whole workgroup reaches it",
            ),
            Self::VaryingSubgroup { what } => write!(
                f,
                "{what} is under a condition that varies within a subgroup: move it out, and choose its argument by that condition instead"
            ),
            Self::VaryingShuffle { what } => {
                write!(f, "the second argument of {what} varies within a subgroup: use subgroupShuffle")
            }
            Self::StoredAndSampled { name } => write!(
                f,
                "texture \"{name}\" is stored to, so it can only be loaded, with no level: read a copy through previous() or after(pass)"
            ),
        }
    }
}

impl fmt::Display for ValidationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Diagnostic::from(self.clone()).fmt(f)
    }
}

impl std::error::Error for ValidationError {}

impl From<ValidationError> for Diagnostic {
    fn from(ValidationError { kind, origin, related }: ValidationError) -> Self {
        let mut diagnostic =
            Self::error(kind.code(), kind.to_string()).at(origin).with_related(related, kind.related_label());
        diagnostic.help = kind.help();
        diagnostic
    }
}

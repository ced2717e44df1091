//! The ways to access a texture, and what each takes.

use super::typing::{Expected, is_index};
use super::{DeclarationKind, Dimension, ExpressionId, Program, SampleKind, Scalar, TextureType, Type};

/// An access to a texture. The operands that follow the texture are listed in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureOperation {
    /// A filtered read (a sampler; coordinates from 0 to 1, or a direction).
    Sample,
    /// One channel of the four texels that a linear sample would blend (a sampler; coordinates).
    Gather(u8),
    /// One texel (integer coordinates, or Floats to truncate).
    Load,
    /// Sets one texel, unless it is out of range (coordinates; a value).
    Store,
    /// The size in texels, as Floats.
    Size,
    /// The number of layers, as a UInt.
    Layers,
    /// The number of mips, as a UInt.
    Levels,
}

/// An optional argument of an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureArgument {
    /// The layer of an array, or for a store the face of a cube.
    Layer,
    /// The mip.
    Level,
    /// Added to the mip that the fragment stage chooses.
    Bias,
    /// The coordinates' change along the screen's x, which with `Dy` chooses the mip.
    Dx,
    /// The coordinates' change along the screen's y.
    Dy,
    /// The depth to compare with, at mip 0. The result is the share of texels that pass.
    Compare,
    /// The sample of a multisampled texture.
    Sample,
}

impl TextureOperation {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Sample => "sample",
            Self::Gather(_) => "gather",
            Self::Load => "load",
            Self::Store => "store",
            Self::Size => "size",
            Self::Layers => "layerCount",
            Self::Levels => "levelCount",
        }
    }

    /// The optional arguments that it can take.
    pub(crate) fn arguments(self) -> &'static [TextureArgument] {
        use TextureArgument::{Bias, Compare, Dx, Dy, Layer, Level, Sample};
        match self {
            Self::Sample => &[Layer, Level, Bias, Dx, Dy, Compare],
            Self::Gather(_) => &[Layer, Compare],
            Self::Load => &[Layer, Level, Sample],
            Self::Store => &[Layer],
            Self::Size => &[Level],
            Self::Layers | Self::Levels => &[],
        }
    }

    /// Whether, with these arguments, it needs the fragment stage's derivatives to choose a mip.
    pub(crate) fn needs_derivatives(self, arguments: &[TextureArgument]) -> bool {
        self == Self::Sample
            && arguments.iter().all(|argument| matches!(argument, TextureArgument::Layer | TextureArgument::Bias))
    }
}

impl TextureArgument {
    pub(crate) fn name(self) -> &'static str {
        ["layer", "level", "bias", "dx", "dy", "compare", "sample"][self as usize]
    }
}

impl TextureType {
    /// How many coordinates address it, not counting a layer.
    pub(crate) fn axes(self, operation: TextureOperation) -> u8 {
        match (self.dimension, operation) {
            (Dimension::Cube, TextureOperation::Store | TextureOperation::Size) => 2,
            (Dimension::Cube | Dimension::D3, _) => 3,
            _ => 2,
        }
    }

    pub(crate) fn texel(self) -> Type {
        match self.kind {
            SampleKind::Float => Type::VEC4F,
            SampleKind::Depth => Type::FLOAT,
            SampleKind::UInt => Type::VEC4U,
        }
    }
}

pub(super) fn infer(
    program: &Program,
    operation: TextureOperation,
    arguments: &[TextureArgument],
    operands: &[ExpressionId],
    types: &[Type],
) -> Result<Type, Expected> {
    let (fixed, optional) = types.split_at(types.len().saturating_sub(arguments.len()));
    let Some(&Type::Texture(texture)) = fixed.first() else { return Err("a texture".into()) };
    let has = |argument| arguments.contains(&argument);
    check_texture(texture, operation)?;
    let result = check_fixed(texture, operation, &fixed[1..])?;
    for (position, (&argument, &ty)) in arguments.iter().zip(optional).enumerate() {
        if !operation.arguments().contains(&argument) || arguments[..position].contains(&argument) {
            return Err(format!("no {}", argument.name()));
        }
        check_argument(texture, operation, argument, ty)?;
    }
    check_combination(texture, operation, arguments)?;
    if matches!(operation, TextureOperation::Sample | TextureOperation::Gather(_)) {
        let compares = matches!(program.declared(operands[1]).map(|sampler| &sampler.kind), Some(DeclarationKind::Sampler(Some(state))) if state.compare.is_some());
        if compares != has(TextureArgument::Compare) {
            return Err("a comparison sampler and a compare value together, or neither".into());
        }
    }
    Ok(result)
}

fn check_texture(texture: TextureType, operation: TextureOperation) -> Result<(), &'static str> {
    let TextureType { dimension, kind, multisampled } = texture;
    Err(match operation {
        TextureOperation::Size => return Ok(()),
        TextureOperation::Load if dimension == Dimension::Cube => {
            "a texture that is not a cube: sample it, or load from one layer"
        }
        TextureOperation::Load => return Ok(()),
        _ if multisampled => "a texture that is not multisampled",
        TextureOperation::Sample | TextureOperation::Gather(_) if kind == SampleKind::UInt => {
            "a float or depth texture: integers cannot be filtered, so use load"
        }
        TextureOperation::Gather(_) if dimension == Dimension::D3 => "a 2D, array or cube texture",
        TextureOperation::Gather(channel) if channel >= texture.texel().components() as u8 => {
            "a channel that the texture has"
        }
        TextureOperation::Store if kind == SampleKind::Depth => "a colour texture: depth is written by drawing",
        TextureOperation::Layers if dimension != Dimension::D2Array => "an array texture",
        _ => return Ok(()),
    })
}

fn check_fixed(texture: TextureType, operation: TextureOperation, operands: &[Type]) -> Result<Type, Expected> {
    let axes = texture.axes(operation);
    let (point, texel, name, ty) =
        (Type::of(Scalar::Float, axes), texture.texel(), operation.name(), Type::Texture(texture));
    let is_texel = |at: Type| matches!(at, Type::Vector(scalar, width) if width == axes && scalar != Scalar::Bool);
    match (operation, operands) {
        (TextureOperation::Sample, &[Type::Sampler, at]) if at == point => Ok(texel),
        (TextureOperation::Gather(_), &[Type::Sampler, at]) if at == point => Ok(Type::VEC4F),
        (TextureOperation::Sample | TextureOperation::Gather(_), _) => Err(format!("{name}({ty}, Sampler, {point})")),
        (TextureOperation::Load, &[at]) if is_texel(at) => Ok(texel),
        (TextureOperation::Load, _) => Err(format!("{name}({ty}, Vec{axes}i)")),
        (TextureOperation::Store, &[at, value])
            if is_texel(at) && value.lanes().map(|lanes| lanes.0) == texel.scalar() =>
        {
            Ok(Type::Void)
        }
        (TextureOperation::Store, _) => Err(format!("{name}({ty}, Vec{axes}i, {texel})")),
        (TextureOperation::Size, []) => Ok(point),
        (_, []) => Ok(Type::UINT),
        _ => Err(format!("{name}({ty})")),
    }
}

fn check_argument(
    texture: TextureType,
    operation: TextureOperation,
    argument: TextureArgument,
    ty: Type,
) -> Result<(), Expected> {
    let expected = match argument {
        TextureArgument::Level if operation == TextureOperation::Sample && !is_index(ty) => Type::FLOAT,
        TextureArgument::Layer | TextureArgument::Level | TextureArgument::Sample if is_index(ty) => ty,
        TextureArgument::Layer | TextureArgument::Level | TextureArgument::Sample => Type::INT,
        TextureArgument::Bias | TextureArgument::Compare => Type::FLOAT,
        TextureArgument::Dx | TextureArgument::Dy => Type::of(Scalar::Float, texture.axes(operation)),
    };
    if ty == expected { Ok(()) } else { Err(format!("{} to be {expected}", argument.name())) }
}

fn check_combination(
    texture: TextureType,
    operation: TextureOperation,
    arguments: &[TextureArgument],
) -> Result<(), &'static str> {
    use TextureArgument::{Bias, Compare, Dx, Dy, Layer, Level, Sample};
    let has = |argument| arguments.contains(&argument);
    let is_depth = texture.kind == SampleKind::Depth;
    let layered = texture.dimension == Dimension::D2Array
        || texture.dimension == Dimension::Cube && operation == TextureOperation::Store;
    let rules = [
        (has(Layer) && !layered, "no layer, since the texture is not an array"),
        (!has(Layer) && layered && operation.arguments().contains(&Layer), "a layer, as in { layer = 0 }"),
        (has(Sample) && !texture.multisampled, "no sample, since the texture is not multisampled"),
        (!has(Sample) && texture.multisampled && operation == TextureOperation::Load, "a sample, as in { sample = 0 }"),
        (has(Level) && texture.multisampled, "no level, since the texture is multisampled"),
        (has(Dx) != has(Dy), "dx and dy together"),
        (
            [Level, Bias, Dx, Compare].into_iter().filter(|&argument| has(argument)).count() > 1,
            "only one of level, bias, compare, and dx with dy",
        ),
        (has(Compare) && !is_depth, "a depth texture to compare with"),
        ((has(Bias) || has(Dx)) && is_depth, "a level instead, since the texture is a depth one"),
    ];
    rules.into_iter().find(|rule| rule.0).map_or(Ok(()), |rule| Err(rule.1))
}

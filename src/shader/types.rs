use std::fmt;

/// The type of one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scalar {
    /// True or false.
    Bool,
    /// A signed 32-bit integer.
    Int,
    /// An unsigned 32-bit integer.
    UInt,
    /// A 32-bit float.
    Float,
    /// A 16-bit float. It needs the feature `shader-f16`.
    Half,
}

impl Scalar {
    /// Whether it is a Float or a Half.
    pub fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::Half)
    }

    /// The bytes that it takes in a buffer.
    pub(super) fn bytes(self) -> u32 {
        if self == Self::Half { 2 } else { 4 }
    }
}

/// How a texture is addressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dimension {
    /// By two coordinates.
    D2,
    /// By two coordinates and a layer.
    D2Array,
    /// By a direction.
    Cube,
    /// By three coordinates.
    D3,
}

/// What a texture's texels read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SampleKind {
    /// A Vec4f.
    Float,
    /// A Float.
    Depth,
    /// A Vec4u.
    UInt,
}

/// The type of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureType {
    /// How it is addressed.
    pub dimension: Dimension,
    /// What its texels read as.
    pub kind: SampleKind,
    /// Whether its samples are loaded one by one.
    pub multisampled: bool,
}

impl TextureType {
    /// A texture with one sample a texel.
    pub const fn new(dimension: Dimension, kind: SampleKind) -> Self {
        Self { dimension, kind, multisampled: false }
    }
}

/// The type of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// One component.
    Scalar(Scalar),
    /// Two to four components.
    Vector(Scalar, u8),
    /// A square, column-major matrix of Floats, two to four wide.
    Matrix(u8),
    /// A fixed number of scalars, vectors or matrices. Make one with [`Type::array`].
    Array {
        /// The element's component type.
        scalar: Scalar,
        /// The element's rows: 1 for a scalar.
        rows: u8,
        /// The element's columns: 1 unless it is a matrix.
        columns: u8,
        /// The number of elements.
        length: u32,
    },
    /// A texture.
    Texture(TextureType),
    /// A sampler.
    Sampler,
    /// A storage buffer, or workgroup memory.
    Buffer,
    /// What a statement gives.
    Void,
}

#[allow(missing_docs)]
impl Type {
    pub const BOOL: Self = Self::Scalar(Scalar::Bool);
    pub const INT: Self = Self::Scalar(Scalar::Int);
    pub const UINT: Self = Self::Scalar(Scalar::UInt);
    pub const FLOAT: Self = Self::Scalar(Scalar::Float);
    pub const HALF: Self = Self::Scalar(Scalar::Half);
    pub const VEC2F: Self = Self::Vector(Scalar::Float, 2);
    pub const VEC3F: Self = Self::Vector(Scalar::Float, 3);
    pub const VEC4F: Self = Self::Vector(Scalar::Float, 4);
    pub const VEC3U: Self = Self::Vector(Scalar::UInt, 3);
    pub const VEC4U: Self = Self::Vector(Scalar::UInt, 4);
    pub const MAT2F: Self = Self::Matrix(2);
    pub const MAT3F: Self = Self::Matrix(3);
    pub const MAT4F: Self = Self::Matrix(4);
    pub const TEXTURE_2D: Self = Self::Texture(TextureType::new(Dimension::D2, SampleKind::Float));
}

impl Type {
    /// A scalar for a width of 1, and otherwise a vector.
    pub const fn of(scalar: Scalar, width: u8) -> Self {
        if width == 1 { Self::Scalar(scalar) } else { Self::Vector(scalar, width) }
    }

    /// An array of this type, if it is a scalar, vector or matrix.
    pub fn array(self, length: u32) -> Option<Self> {
        let (scalar, rows, columns) = self.shape()?;
        Some(Self::Array { scalar, rows, columns, length })
    }

    /// The component type, rows and columns of a scalar, vector or matrix.
    pub fn shape(self) -> Option<(Scalar, u8, u8)> {
        match self {
            Self::Scalar(scalar) => Some((scalar, 1, 1)),
            Self::Vector(scalar, width @ 2..=4) => Some((scalar, width, 1)),
            Self::Matrix(width @ 2..=4) => Some((Scalar::Float, width, width)),
            _ => None,
        }
    }

    /// The component type of a scalar, vector or matrix.
    pub fn scalar(self) -> Option<Scalar> {
        self.shape().map(|(scalar, ..)| scalar)
    }

    /// The component type and width of a scalar or vector.
    pub fn lanes(self) -> Option<(Scalar, u8)> {
        self.shape().filter(|shape| shape.2 == 1).map(|(scalar, rows, _)| (scalar, rows))
    }

    /// The number of components of a scalar, vector or matrix, and otherwise 0.
    pub fn components(self) -> usize {
        self.shape().map_or(0, |(_, rows, columns)| usize::from(rows * columns))
    }

    /// What indexing gives, and the number of valid indices.
    pub fn indexed(self) -> Option<(Self, u32)> {
        match self {
            Self::Vector(scalar, width) => Some((Self::Scalar(scalar), width.into())),
            Self::Matrix(width) => Some((Self::Vector(Scalar::Float, width), width.into())),
            Self::Array { scalar, rows, columns: 1, length } => Some((Self::of(scalar, rows), length)),
            Self::Array { columns, length, .. } => Some((Self::Matrix(columns), length)),
            _ => None,
        }
    }

    /// The type and number of an array's items.
    pub(crate) fn items(self) -> Option<(Self, u32)> {
        self.indexed().filter(|_| matches!(self, Self::Array { .. }))
    }

    /// Whether it is a Half, or is made of them.
    pub(crate) fn has_halves(self) -> bool {
        matches!(self, Self::HALF | Self::Vector(Scalar::Half, _) | Self::Array { scalar: Scalar::Half, .. })
    }

    /// Whether a variable can hold it.
    pub fn is_value(self) -> bool {
        self.shape().is_some() || matches!(self, Self::Array { .. })
    }

    /// The name of its constructor in scripts, such as `uvec3`.
    pub(crate) fn constructor(self) -> String {
        match self {
            Self::Vector(scalar, width) => format!("{}vec{width}", ["b", "i", "u", "", "h"][scalar as usize]),
            Self::Matrix(width) => format!("mat{width}"),
            _ => self.to_string().to_lowercase(),
        }
    }

    /// Its alignment and size in a buffer, by WGSL's rules. Bools have none.
    pub fn layout(self) -> Option<(u32, u32)> {
        if let Some((item, length)) = self.items() {
            let (align, size) = item.layout()?;
            return Some((align, size.next_multiple_of(align).checked_mul(length).filter(|&size| size > 0)?));
        }
        let (scalar, rows, columns) = self.shape().filter(|shape| shape.0 != Scalar::Bool)?;
        let column = scalar.bytes() * u32::from(rows);
        let align = column.next_power_of_two();
        Some((align, if columns == 1 { column } else { align * u32::from(columns) }))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Scalar(scalar) => write!(f, "{scalar:?}"),
            Self::Vector(scalar, width) => write!(f, "Vec{width}{}", ['b', 'i', 'u', 'f', 'h'][scalar as usize]),
            Self::Matrix(width) => write!(f, "Mat{width}f"),
            Self::Array { .. } => self.indexed().map_or(Ok(()), |(element, length)| write!(f, "{element}[{length}]")),
            Self::Texture(TextureType { dimension, kind, multisampled }) => {
                let kind = ["", "Depth", "UInt"][kind as usize];
                let dimension = ["2D", "2DArray", "Cube", "3D"][dimension as usize];
                write!(f, "{kind}Texture{dimension}{}", if multisampled { "Multisampled" } else { "" })
            }
            Self::Sampler | Self::Buffer | Self::Void => write!(f, "{self:?}"),
        }
    }
}

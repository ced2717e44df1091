use std::fmt;

use super::operation::{from_half, to_half};
use super::{Scalar, Type};

/// A scalar, vector or matrix known on the CPU. Two are equal when their bits are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Constant {
    ty: Type,
    /// Column after column, with no padding. The unused tail is zero.
    bits: [u32; 16],
}

impl Constant {
    /// Zero, or false, in every component.
    pub fn zero(ty: Type) -> Self {
        Self { ty, bits: [0; 16] }
    }

    /// From each component's bits, column after column. Missing components are zero.
    pub fn from_bits(ty: Type, bits: impl IntoIterator<Item = u32>) -> Self {
        let mut constant = Self::zero(ty);
        constant.bits[..ty.components()].iter_mut().zip(bits).for_each(|(slot, bits)| *slot = bits);
        constant
    }

    /// From one number for each component, or one for all. It is `None` for another count, and
    /// where a number does not fit the type: a fraction as an integer, or 1e39 as a Float.
    pub fn from_numbers(ty: Type, numbers: &[f64]) -> Option<Self> {
        let scalar = ty.scalar()?;
        if numbers.len() != ty.components() && (numbers.len() != 1 || ty.lanes().is_none()) {
            return None;
        }
        let mut constant = Self::zero(ty);
        for (slot, &number) in constant.bits[..ty.components()].iter_mut().zip(numbers.iter().cycle()) {
            *slot = scalar.encode(number);
            let held = scalar.decode(*slot);
            if !(if scalar.is_float() { held.is_finite() } else { held == number }) {
                return None;
            }
        }
        Some(constant)
    }

    /// Its type.
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// Each component's bits, column after column. A Bool is 0 or 1, and a Half has the bits of the Float that
    /// equals it.
    pub fn bits(&self) -> &[u32] {
        &self.bits[..self.ty.components()]
    }

    /// Each component as a number, column after column.
    pub fn numbers(&self) -> impl Iterator<Item = f64> + Clone {
        let scalar = self.ty.scalar().unwrap_or(Scalar::Float);
        self.bits().iter().map(move |&bits| scalar.decode(bits))
    }

    /// Writes it at the start of `bytes` as a buffer holds it, with a matrix's columns padded.
    ///
    /// # Panics
    /// If `bytes` is shorter than the type's size.
    pub fn write_to(&self, bytes: &mut [u8]) {
        for (offset, &bits) in Self::offsets(self.ty).zip(self.bits()) {
            if self.ty.has_halves() {
                let half = to_half(Scalar::Half.decode(bits)) as u16;
                bytes[offset..offset + 2].copy_from_slice(&half.to_le_bytes());
            } else {
                bytes[offset..offset + 4].copy_from_slice(&bits.to_le_bytes());
            }
        }
    }

    /// Reads what [`Constant::write_to`] writes. Components past the end of `bytes` are zero.
    pub fn read_from(ty: Type, bytes: &[u8]) -> Self {
        let component = |offset: usize| {
            let bytes = bytes.get(offset..)?;
            if ty.has_halves() {
                bytes.first_chunk().map(|&half| Scalar::Float.encode(from_half(u16::from_le_bytes(half).into())))
            } else {
                bytes.first_chunk().copied().map(u32::from_le_bytes)
            }
        };
        Self::from_bits(ty, Self::offsets(ty).map_while(component))
    }

    fn offsets(ty: Type) -> impl Iterator<Item = usize> {
        let (bytes, rows) = ty.shape().map_or((4, 1), |(scalar, rows, _)| (scalar.bytes() as usize, usize::from(rows)));
        (0..ty.components()).map(move |index| bytes * (index / rows * rows.next_power_of_two() + index % rows))
    }
}

impl Scalar {
    /// The bits of a number in this type, converted as WGSL converts a float.
    pub(crate) fn encode(self, number: f64) -> u32 {
        match self {
            Self::Bool => (number != 0.0).into(),
            Self::Int => (number as i32).cast_unsigned(),
            Self::UInt => number as u32,
            Self::Float => (number as f32).to_bits(),
            Self::Half => (from_half(to_half(number)) as f32).to_bits(),
        }
    }

    pub(crate) fn decode(self, bits: u32) -> f64 {
        match self {
            Self::Int => bits.cast_signed().into(),
            Self::Bool | Self::UInt => bits.into(),
            Self::Float | Self::Half => f32::from_bits(bits).into(),
        }
    }
}

macro_rules! conversions {
    ($($rust:ty => $ty:expr, |$value:ident| $bits:expr;)*) => {$(
        impl From<$rust> for Constant {
            fn from($value: $rust) -> Self {
                Self::from_bits($ty, $bits)
            }
        }
    )*};
}

conversions! {
    bool => Type::BOOL, |value| [value.into()];
    i32 => Type::INT, |value| [value.cast_unsigned()];
    u32 => Type::UINT, |value| [value];
    f32 => Type::FLOAT, |value| [value.to_bits()];
    [f32; 2] => Type::VEC2F, |value| value.map(f32::to_bits);
    [f32; 3] => Type::VEC3F, |value| value.map(f32::to_bits);
    [f32; 4] => Type::VEC4F, |value| value.map(f32::to_bits);
    [[f32; 2]; 2] => Type::MAT2F, |value| value.into_iter().flatten().map(f32::to_bits);
    [[f32; 3]; 3] => Type::MAT3F, |value| value.into_iter().flatten().map(f32::to_bits);
    [[f32; 4]; 4] => Type::MAT4F, |value| value.into_iter().flatten().map(f32::to_bits);
}

/// The components between commas, as `--set` takes them.
impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, number) in self.numbers().enumerate() {
            f.write_str(if index == 0 { "" } else { "," })?;
            match self.ty.scalar() {
                Some(Scalar::Bool) => write!(f, "{}", number != 0.0)?,
                Some(Scalar::Float | Scalar::Half) => write!(f, "{}", number as f32)?,
                _ => write!(f, "{number}")?,
            }
        }
        Ok(())
    }
}

impl std::hash::Hash for Constant {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.ty.hash(state);
        self.bits().iter().for_each(|&bits| state.write_u32(bits));
    }
}

impl fmt::Debug for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({self})", self.ty)
    }
}

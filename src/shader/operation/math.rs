//! The rules and formulas that are too long for a row of the table. Matrices are column after column.

use crate::shader::{Constant, Scalar, Type};

pub fn sum_type(a: Type, b: Type) -> Option<Type> {
    (a == b).then_some(a)
}

pub fn product_type(a: Type, b: Type) -> Option<Type> {
    match (a, b) {
        (matrix, Type::FLOAT) | (Type::FLOAT, matrix) => Some(matrix),
        (Type::Matrix(size), vector) | (vector, Type::Matrix(size)) if vector == Type::Vector(Scalar::Float, size) => {
            Some(vector)
        }
        _ => sum_type(a, b),
    }
}

/// Whether some component of a known operand passes `test`.
fn any(operand: &Option<&Constant>, test: impl Fn(f64) -> bool) -> bool {
    operand.iter().flat_map(|operand| operand.numbers()).any(test)
}

/// Whether some pair of components of two known operands passes `test`.
fn any_pair(operands: &[Option<&Constant>], test: impl Fn(f64, f64) -> bool) -> bool {
    let [Some(a), Some(b), ..] = operands else { return false };
    a.numbers().cycle().zip(b.numbers().cycle()).take(4).any(|(a, b)| test(a, b))
}

pub fn zero_divisor(operands: &[Option<&Constant>]) -> Option<&'static str> {
    let divisor = operands[1].filter(|divisor| !divisor.ty().scalar().is_some_and(Scalar::is_float));
    any(&divisor, |divisor| divisor == 0.0).then_some("divides an integer by zero")
}

pub fn crossed_bounds(operands: &[Option<&Constant>]) -> Option<&'static str> {
    any_pair(&operands[1..], |low, high| low > high).then_some("has a low bound above its high bound")
}

pub fn equal_edges(operands: &[Option<&Constant>]) -> Option<&'static str> {
    any_pair(operands, |low, high| low == high).then_some("has equal edges: use step")
}

pub fn large_exponent(operands: &[Option<&Constant>]) -> Option<&'static str> {
    any(&operands[1], |exponent| exponent > 128.0).then_some("has an exponent above 128")
}

pub fn long_shift(operands: &[Option<&Constant>]) -> Option<&'static str> {
    any(&operands[1], |count| count >= 32.0).then_some("shifts by 32 bits or more")
}

pub fn long_bit_range(operands: &[Option<&Constant>]) -> Option<&'static str> {
    any_pair(&operands[operands.len() - 2..], |offset, count| offset + count > 32.0).then_some("reaches past bit 31")
}

/// A product of UInts can be too wide for an `f64` to hold exactly, so it is wrapped as an integer first.
fn product(scalar: Option<Scalar>, a: f64, b: f64) -> f64 {
    if scalar == Some(Scalar::UInt) { (a as u32).wrapping_mul(b as u32).into() } else { a * b }
}

pub fn multiply(operands: &[Constant]) -> Vec<f64> {
    let [a, b] = [0, 1].map(|at| operands[at].numbers().collect::<Vec<_>>());
    match (operands[0].ty(), operands[1].ty()) {
        (Type::Matrix(size), Type::Matrix(_) | Type::Vector(..)) => {
            let (rows, size) = (transpose(&a), size.into());
            b.chunks(size).flat_map(|column| rows.chunks(size).map(|row| dot(row, column))).collect()
        }
        (Type::Vector(..), Type::Matrix(size)) => b.chunks(size.into()).map(|column| dot(&a, column)).collect(),
        (ty, _) => {
            (0..a.len().max(b.len())).map(|lane| product(ty.scalar(), a[lane % a.len()], b[lane % b.len()])).collect()
        }
    }
}

/// What is left of `a` after a quotient that is rounded toward zero.
pub fn remainder(operands: &[Constant]) -> Vec<f64> {
    left_over(operands, f64::trunc)
}

/// What is left of `a` after a quotient that is rounded down.
pub fn modulo(operands: &[Constant]) -> Vec<f64> {
    left_over(operands, f64::floor)
}

/// The GPU rounds the quotient and the product to Floats. That can change the result by a whole divisor: 1 / 0.1 is
/// just under 10, but exactly 10 as a Float.
fn left_over(operands: &[Constant], whole: fn(f64) -> f64) -> Vec<f64> {
    let float = operands[0].ty().scalar().filter(|scalar| scalar.is_float());
    let held = |number: f64| float.map_or(number, |float| float.decode(float.encode(number)));
    let lanes = operands[0].ty().components().max(operands[1].ty().components());
    let pairs = operands[0].numbers().cycle().zip(operands[1].numbers().cycle()).take(lanes);
    pairs.map(|(a, b)| a - held(b * whole(held(a / b)))).collect()
}

pub fn typed_dot(operands: &[Constant]) -> Vec<f64> {
    vec![multiply(operands).into_iter().sum()]
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn scale(a: &[f64], by: f64) -> Vec<f64> {
    a.iter().map(|a| a * by).collect()
}

pub fn add_scaled(a: &[f64], b: &[f64], by: f64) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + b * by).collect()
}

pub fn cross(a: &[f64], b: &[f64]) -> Vec<f64> {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]).into()
}

pub fn normalize(a: &[f64]) -> Vec<f64> {
    scale(a, dot(a, a).sqrt().recip())
}

pub fn distance(operands: &[Vec<f64>]) -> Vec<f64> {
    let between = add_scaled(&operands[0], &operands[1], -1.0);
    vec![dot(&between, &between).sqrt()]
}

pub fn refract(operands: &[Vec<f64>]) -> Vec<f64> {
    let (incident, normal, ratio) = (&operands[0], &operands[1], operands[2][0]);
    let cosine = dot(incident, normal);
    let remainder = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
    if remainder < 0.0 {
        return vec![0.0; incident.len()];
    }
    add_scaled(&scale(incident, ratio), normal, -(ratio * cosine + remainder.sqrt()))
}

pub fn smoothstep([low, high, a, _]: [f64; 4]) -> f64 {
    let t = ((a - low) / (high - low)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The power of two that leaves a fraction from a half up to one.
pub fn exponent(a: f64) -> f64 {
    if a == 0.0 { 0.0 } else { a.abs().log2().floor() + 1.0 }
}

pub fn transpose(matrix: &[f64]) -> Vec<f64> {
    let size = matrix.len().isqrt();
    (0..matrix.len()).map(|at| matrix[at % size * size + at / size]).collect()
}

fn cofactor(matrix: &[f64], at: usize) -> f64 {
    let size = matrix.len().isqrt();
    let (column, row) = (at / size, at % size);
    let minor: Vec<_> = (0..matrix.len())
        .filter(|other| other / size != column && other % size != row)
        .map(|other| matrix[other])
        .collect();
    determinant(&minor) * if (column + row) % 2 == 0 { 1.0 } else { -1.0 }
}

pub fn determinant(matrix: &[f64]) -> f64 {
    match matrix {
        [only] => *only,
        [a, b, c, d] => a * d - b * c,
        _ => (0..matrix.len().isqrt()).map(|row| matrix[row] * cofactor(matrix, row)).sum(),
    }
}

pub fn inverse(matrix: &[f64]) -> Vec<f64> {
    let cofactors: Vec<_> = (0..matrix.len()).map(|at| cofactor(matrix, at)).collect();
    scale(&transpose(&cofactors), determinant(matrix).recip())
}

pub fn look_at(operands: &[Vec<f64>]) -> Vec<f64> {
    let eye = &operands[0];
    let back = normalize(&add_scaled(eye, &operands[1], -1.0));
    let right = normalize(&cross(&operands[2], &back));
    let up = cross(&back, &right);
    let rows = [right, up, back].into_iter().flat_map(|axis| [axis[0], axis[1], axis[2], -dot(&axis, eye)]);
    transpose(&rows.chain([0.0, 0.0, 0.0, 1.0]).collect::<Vec<_>>())
}

pub fn orthographic(operands: &[Vec<f64>]) -> Vec<f64> {
    let [left, right, bottom, top, near, far] = std::array::from_fn(|at| operands[at][0]);
    let (width, height, depth) = (right - left, top - bottom, near - far);
    let shift = [-(right + left) / width, -(top + bottom) / height, near / depth, 1.0];
    [[2.0 / width, 0.0, 0.0, 0.0], [0.0, 2.0 / height, 0.0, 0.0], [0.0, 0.0, 1.0 / depth, 0.0], shift].concat()
}

pub fn perspective(operands: &[Vec<f64>]) -> Vec<f64> {
    let [angle, aspect, near, far] = std::array::from_fn(|at| operands[at][0]);
    let (focal, depth) = ((angle / 2.0).tan().recip(), far / (near - far));
    [[focal / aspect, 0.0, 0.0, 0.0], [0.0, focal, 0.0, 0.0], [0.0, 0.0, depth, -1.0], [0.0, 0.0, near * depth, 0.0]]
        .concat()
}

pub fn shift_right([a, by, ..]: [u32; 4], signed: bool) -> u32 {
    if signed { a.cast_signed().wrapping_shr(by).cast_unsigned() } else { a.wrapping_shr(by) }
}

pub fn extract_bits([a, offset, count, _]: [u32; 4], signed: bool) -> u32 {
    match count.min(32u32.saturating_sub(offset)) {
        0 => 0,
        count => shift_right([a << (32 - offset - count), 32 - count, 0, 0], signed),
    }
}

pub fn insert_bits([a, new, offset, count]: [u32; 4], _signed: bool) -> u32 {
    let offset = offset.min(32);
    let mask = (((1u64 << count.min(32)) - 1) << offset) as u32;
    a & !mask | new.wrapping_shl(offset) & mask
}

/// Joins equal fields into a UInt, the first in the lowest bits.
pub fn pack(lanes: &[f64], encode: fn(f64) -> f64) -> Vec<f64> {
    let range = (32.0 / lanes.len() as f64).exp2();
    vec![lanes.iter().rev().fold(0.0, |packed, &lane| packed * range + encode(lane).rem_euclid(range))]
}

pub fn unpack(packed: &[f64], fields: u32, signed: bool, decode: fn(f64) -> f64) -> Vec<f64> {
    let (width, scalar) = (32 / fields, if signed { Scalar::Int } else { Scalar::UInt });
    (0..fields)
        .map(|field| decode(scalar.decode(extract_bits([packed[0] as u32, field * width, width, 0], signed))))
        .collect()
}

pub fn packed_dot(operands: &[Vec<f64>], signed: bool) -> Vec<f64> {
    let [a, b] = [0, 1].map(|at| unpack(&operands[at], 4, signed, |byte| byte));
    vec![dot(&a, &b)]
}

/// The bits of the nearest half float, as a number.
pub fn to_half(a: f64) -> f64 {
    let power = a.abs().log2().floor().max(-14.0);
    let steps = (a.abs() / (power - 10.0).exp2()).round_ties_even();
    ((power + 14.0) * 1024.0 + steps).min(31744.0) + if a.is_sign_negative() { 32768.0 } else { 0.0 }
}

pub fn from_half(bits: f64) -> f64 {
    let (sign, power, steps) =
        (if bits < 32768.0 { 1.0 } else { -1.0 }, (bits % 32768.0 / 1024.0).floor(), bits % 1024.0);
    sign * match power {
        0.0 => steps * (-24f64).exp2(),
        31.0 if steps == 0.0 => f64::INFINITY,
        31.0 => f64::NAN,
        _ => (1024.0 + steps) * (power - 25.0).exp2(),
    }
}

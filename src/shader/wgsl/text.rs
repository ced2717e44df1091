//! How types, constants and names are spelled.

use std::collections::HashSet;
use std::fmt::Write;

use crate::shader::{Constant, InputSemantic, SampleKind, Scalar, Semantic, TextureType, Type};

impl Type {
    pub(in crate::shader) fn wgsl(self) -> String {
        let scalar = |scalar: Scalar| ["bool", "i32", "u32", "f32", "f16"][scalar as usize];
        match self {
            Self::Scalar(one) => scalar(one).into(),
            Self::Vector(of, width) => {
                [["vec2<", "vec3<", "vec4<"][usize::from(width.clamp(2, 4)) - 2], scalar(of), ">"].concat()
            }
            Self::Matrix(width) => format!("mat{width}x{width}<f32>"),
            Self::Texture(texture) => sampled_texture(texture),
            _ => self
                .indexed()
                .map_or_else(String::new, |(element, length)| format!("array<{}, {length}>", element.wgsl())),
        }
    }
}

pub fn dimension(texture: TextureType) -> &'static str {
    ["2d", "2d_array", "cube", "3d"][texture.dimension as usize]
}

fn sampled_texture(texture: TextureType) -> String {
    let shape = format!("{}{}", if texture.multisampled { "multisampled_" } else { "" }, dimension(texture));
    match texture.kind {
        SampleKind::Float => format!("texture_{shape}<f32>"),
        SampleKind::UInt => format!("texture_{shape}<u32>"),
        SampleKind::Depth => format!("texture_depth_{shape}"),
    }
}

pub fn write<const N: usize>(text: &mut String, pieces: [&str; N]) {
    pieces.into_iter().for_each(|piece| text.push_str(piece));
}

/// Several times as fast as `write!`, which every line would otherwise call.
pub fn write_whole(text: &mut String, number: usize) {
    if number >= 10 {
        write_whole(text, number / 10);
    }
    text.push(char::from(b'0' + (number % 10) as u8));
}

pub fn literal(constant: &Constant) -> String {
    let mut text = String::new();
    write_literal(&mut text, constant);
    text
}

pub fn write_literal(text: &mut String, constant: &Constant) {
    let ty = constant.ty();
    if ty.components() == 1 {
        return write_component(text, ty, constant.numbers().next().unwrap_or_default());
    }
    let is_splat = ty.lanes().is_some() && constant.bits().windows(2).all(|pair| pair[0] == pair[1]);
    text.push_str(&ty.wgsl());
    for (position, number) in constant.numbers().take(if is_splat { 1 } else { 16 }).enumerate() {
        text.push_str(if position == 0 { "(" } else { ", " });
        write_component(text, ty, number);
    }
    text.push(')');
}

fn write_component(text: &mut String, ty: Type, number: f64) {
    // Writing to a string cannot fail.
    _ = match ty.scalar() {
        Some(Scalar::Bool) => write!(text, "{}", number != 0.0),
        Some(Scalar::UInt) => write!(text, "{}u", number as u32),
        // A minus is an operator, and 2147483648i is out of range before it applies.
        Some(Scalar::Int) if number == f64::from(i32::MIN) => write!(text, "i32({number})"),
        Some(Scalar::Int) => write!(text, "{}i", number as i32),
        Some(Scalar::Half) => write!(text, "{:?}h", number as f32),
        // Printed with their shortest digits, the largest Floats would be out of range, so they are printed in full.
        _ if number.abs() > 3.4e38 => write!(text, "{number:e}"),
        _ => write!(text, "{:?}", number as f32),
    };
}

/// Opens a loop that runs `count` times at most. Backends rely on every loop's ending, so this is the only way that one
/// is written. `count` is an Int that does not change, and nothing else assigns to `counter`.
pub fn counted_loop(counter: &str, count: &str) -> String {
    format!("for (var {counter} = 0i; {counter} < {count}; {counter}++) {{")
}

/// Widens a value to the four channels that a target or storage texture takes.
pub fn widened(value: &str, ty: Type) -> String {
    let Some((scalar, width @ 1..=3)) = ty.lanes() else { return value.into() };
    let rest = ["0", "0", "0", "1"][width.into()..].join(", ");
    format!("{}({value}, {rest})", Type::of(scalar, 4).wgsl())
}

pub fn structure(name: &str, members: impl IntoIterator<Item = String>) -> String {
    let mut text = ["struct ", name, " {\n"].concat();
    members.into_iter().for_each(|member| write(&mut text, ["    ", &member, ",\n"]));
    text + "}"
}

pub fn snake_case(name: &str) -> String {
    name.chars()
        .flat_map(|letter| letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase()))
        .collect()
}

/// A semantic's name in the semantics block.
pub fn semantic_member(semantic: Semantic) -> String {
    let (question, button) = match semantic {
        Semantic::Input(InputSemantic::Down(button)) => ("down", button),
        Semantic::Input(InputSemantic::Pressed(button)) => ("pressed", button),
        _ => return snake_case(semantic.name()),
    };
    format!("{question}_{}", snake_case(button.name()).trim_start_matches('_'))
}

/// Makes identifiers from authors' names. The prefix keeps them from WGSL's own words.
#[derive(Default)]
pub struct Identifiers(HashSet<String>);

impl Identifiers {
    pub fn has(&self, identifier: &str) -> bool {
        self.0.contains(identifier)
    }

    /// A scope's prefix is dropped, so that an effect used twice gives the same text twice.
    pub fn claim(&mut self, prefix: &str, name: &str) -> String {
        let tail = name.rsplit('/').next().unwrap_or(name);
        let plain: String =
            tail.chars().take(64).map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' }).collect();
        let mut identifier = [prefix, "_", &plain].concat();
        while self.0.contains(&identifier) {
            identifier += &format!("_{}", self.0.len());
        }
        self.0.insert(identifier.clone());
        identifier
    }
}

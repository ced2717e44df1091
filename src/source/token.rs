//! What a column points at.

use std::ops::Range;

/// The bytes of the token that starts at a column, or of the whole line where no column is known.
pub(crate) fn token(line: &str, column: u32) -> Range<usize> {
    let Some(skipped) = (column as usize).checked_sub(1) else {
        return line.len() - line.trim_start().len()..line.trim_end().len().max(line.len() - line.trim_start().len());
    };
    let start = line.char_indices().nth(skipped).map_or(line.len(), |(index, _)| index);
    let rest = &line[start..];
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let until = |ends: &dyn Fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
    let length = match rest.chars().next() {
        None => 0,
        Some(digit) if digit.is_ascii_digit() => until(&|letter| !is_word(letter) && letter != '.'),
        Some(letter) if is_word(letter) => until(&|letter| !is_word(letter)),
        Some(quote @ ('"' | '\'' | '`')) => rest[1..].find(quote).map_or(rest.len(), |inside| inside + 2),
        Some(sign) if "=~<>+-*/%^.".contains(sign) => {
            let doubled = usize::from("/.".contains(sign) && rest[1..].starts_with(sign));
            1 + doubled + usize::from(rest[1 + doubled..].starts_with('='))
        }
        Some(other) => other.len_utf8(),
    };
    start..start + length
}

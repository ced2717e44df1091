//! WGSL without the names that a technique gave its resources and parameters.

use std::collections::HashMap;
use std::fmt::Write;

/// The letters that the lowering puts before the name of a parameter, texture, sampler, buffer or workgroup memory.
/// No word of WGSL's own has one of them by itself before an underscore.
const PREFIXES: &[u8] = b"ptsbw";

/// The text with each such name replaced by a number, in the order of their first uses. Two modules that give the same
/// text differ only in those names, so they compile to the same pipeline.
pub(super) fn nameless(source: &str) -> String {
    let (mut text, mut numbers, mut copied) = (String::with_capacity(source.len()), HashMap::new(), 0);
    for (underscore, _) in source.match_indices('_') {
        let [.., before, prefix] = source.as_bytes()[..underscore] else { continue };
        if underscore < copied || !PREFIXES.contains(&prefix) || before.is_ascii_alphanumeric() {
            continue;
        }
        let start = underscore - 1;
        let length =
            source[start..].bytes().take_while(|&letter| letter.is_ascii_alphanumeric() || letter == b'_').count();
        let next = numbers.len();
        let number = *numbers.entry(&source[start..start + length]).or_insert(next);
        // Writing to a string cannot fail.
        _ = write!(text, "{}${number}", &source[copied..start]);
        copied = start + length;
    }
    text + &source[copied..]
}

#[cfg(test)]
mod tests {
    use super::nameless;

    #[test]
    fn only_authors_names_go_and_distinct_ones_stay_distinct() {
        let text = "var b_a_t_x: array<Element_b_a_t_x>; let lights_0 = f_blur(t_a, s_a, t_b, t_a, input.a_uv);";
        assert_eq!(nameless(text), "var $0: array<Element_$0>; let lights_0 = f_blur($1, $2, $3, $1, input.a_uv);");
    }
}

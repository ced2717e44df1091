//! Makes a message from Luau fit to print.

/// Longer messages are cut to this many bytes.
pub(crate) const LONGEST_MESSAGE: usize = 4096;

/// A message from Luau, with nothing in it that would move a terminal's cursor.
pub(crate) fn one_line(message: &str) -> String {
    let message = &message[..message.floor_char_boundary(LONGEST_MESSAGE)];
    let visible = |letter: char| match letter {
        '\n' | '\t' => " ".to_owned(),
        _ if letter.is_control() => letter.escape_default().to_string(),
        _ => letter.to_string(),
    };
    message.chars().map(visible).collect()
}

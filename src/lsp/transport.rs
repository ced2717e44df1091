//! Reads the protocol's messages.
//!
//! `lsp_server` has a reader too, but it allocates whatever length a header names, and gives up for good at the first
//! body that is not valid JSON. An editor sends such a body when a document holds half of a surrogate pair.

use std::io::{self, BufRead, Read};

use lsp_server::Message;

const LONGEST_MESSAGE: u64 = 64 << 20;
const LONGEST_HEADER: u64 = 4096;

/// The next message, or why it was skipped. At the end of the input there is none. After an error, the start of the
/// next message cannot be found.
pub(super) fn read(input: &mut impl BufRead) -> io::Result<Option<Result<Message, String>>> {
    let Some(length) = read_headers(input)? else { return Ok(None) };
    let mut body = input.take(length);
    if length > LONGEST_MESSAGE {
        io::copy(&mut body, &mut io::sink())?;
        return Ok(Some(Err(format!("it is longer than the limit of {} MiB", LONGEST_MESSAGE >> 20))));
    }
    let mut bytes = Vec::new();
    body.read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    let message = serde_json::from_str(&text).or_else(|_| serde_json::from_str(&without_lone_surrogates(&text)));
    Ok(Some(message.map_err(|error| error.to_string())))
}

/// Gives the length of the body.
fn read_headers(input: &mut impl BufRead) -> io::Result<Option<u64>> {
    let wrong = || io::Error::new(io::ErrorKind::InvalidData, "expected a Content-Length header");
    let mut length = None;
    loop {
        let mut line = String::new();
        if input.take(LONGEST_HEADER).read_line(&mut line)? == 0 {
            return Ok(None);
        }
        match line.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => length = value.trim().parse().ok(),
            Some((name, _)) if name.eq_ignore_ascii_case("Content-Type") => {}
            None if line.trim().is_empty() => return length.map(Some).ok_or_else(wrong),
            _ => return Err(wrong()),
        }
    }
}

/// JSON in which each `\uD800` to `\uDFFF` that is not half of a pair has become the replacement character.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut fixed, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        fixed += &rest[..at];
        rest = &rest[at..];
        let (length, is_lone) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, false),
            (Some(0xd800..0xe000), _) => (6, true),
            _ => (rest.ceil_char_boundary(2), false),
        };
        fixed += if is_lone { "\\ufffd" } else { &rest[..length] };
        rest = &rest[length..];
    }
    fixed + rest
}

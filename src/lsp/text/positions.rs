//! Converts between bytes and the protocol's positions, which count UTF-16 code units.

use std::ops::Range;
use std::sync::Arc;

use lsp_types::Position;

const BOM: char = '\u{feff}';

/// A text as jess runs it, which is without its byte order mark.
#[derive(Clone)]
pub(in crate::lsp) struct Text {
    pub content: Arc<str>,
    /// Whether the editor counts a byte order mark as the first character.
    has_bom: bool,
    line_starts: Vec<usize>,
}

impl Text {
    pub fn new(text: &str) -> Self {
        let content = text.strip_prefix(BOM).unwrap_or(text);
        // To the protocol, though not to Luau, a carriage return by itself ends a line too.
        let ends = content.match_indices(['\n', '\r']).filter(|&(at, _)| !content[at..].starts_with("\r\n"));
        let line_starts = std::iter::once(0).chain(ends.map(|(at, _)| at + 1)).collect();
        Self { content: content.into(), has_bom: content.len() < text.len(), line_starts }
    }

    /// The same text with a range replaced.
    pub fn edited(&self, range: lsp_types::Range, new: &str) -> Self {
        let start = self.byte(range.start);
        let text = Self::new(&[&self.content[..start], new, &self.content[self.byte(range.end).max(start)..]].concat());
        let removes_bom = range.start == Position::default() && range.end > range.start;
        Self { has_bom: text.has_bom || self.has_bom && !removes_bom, ..text }
    }

    pub fn position(&self, byte: usize) -> Position {
        let byte = self.content.floor_char_boundary(byte);
        let line = self.line_starts.partition_point(|&start| start <= byte) - 1;
        let units = self.content[self.line_starts[line]..byte].encode_utf16().count();
        Position { line: line as u32, character: (units + self.hidden_units(line)) as u32 }
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp_types::Range {
        lsp_types::Range { start: self.position(bytes.start), end: self.position(bytes.end) }
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn byte(&self, Position { line, character }: Position) -> usize {
        let Some(&start) = self.line_starts.get(line as usize) else { return self.content.len() };
        let mut units = self.hidden_units(line as usize);
        for (offset, letter) in self.content[start..].char_indices() {
            units += letter.len_utf16();
            if units > character as usize || matches!(letter, '\r' | '\n') {
                return start + offset;
            }
        }
        self.content.len()
    }

    /// The bytes of the token at one of jess's lines and columns, or of the whole line if the column is 0.
    pub fn token(&self, line: u32, column: u32) -> Range<usize> {
        let skipped = self.content.split_inclusive('\n').take((line as usize).saturating_sub(1));
        let start: usize = skipped.map(str::len).sum();
        let token = crate::source::token(self.content[start..].lines().next().unwrap_or_default(), column);
        start + token.start..start + token.end
    }

    fn hidden_units(&self, line: usize) -> usize {
        usize::from(self.has_bom && line == 0)
    }
}

//! Lines and columns of the bytes of a text.

/// A line and a column. Both count from 1, and the column counts characters.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Position {
    pub line: u32,
    pub column: u32,
}

/// Characters are counted ahead of time, up to each multiple of this many bytes.
const BLOCK: usize = 64;

/// Finds any byte's position without walking its line, which may be the whole file.
pub(super) struct Positions<'a> {
    bytes: &'a [u8],
    line_starts: Vec<usize>,
    /// How many characters come before each block of bytes.
    characters: Vec<usize>,
}

impl<'a> Positions<'a> {
    pub fn new(text: &'a str) -> Self {
        let bytes = text.as_bytes();
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let mut characters = vec![0];
        for block in bytes.chunks(BLOCK) {
            characters.push(characters[characters.len() - 1] + count_characters(block));
        }
        Self { bytes, line_starts, characters }
    }

    pub fn line(&self, byte: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= byte) as u32
    }

    pub fn at(&self, byte: usize) -> Position {
        let line = self.line(byte);
        let before =
            |byte: usize| self.characters[byte / BLOCK] + count_characters(&self.bytes[byte - byte % BLOCK..byte]);
        Position { line, column: (before(byte) - before(self.line_starts[line as usize - 1])) as u32 + 1 }
    }
}

/// In UTF-8, a byte of the form `10xxxxxx` continues a character, and every other byte starts one.
fn count_characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
}

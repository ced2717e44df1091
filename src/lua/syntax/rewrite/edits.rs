//! Changes to a text. They are made from the innermost expression outward, and applied all at once.

use std::fmt::{Display, Write};
use std::ops::Range;

use super::tokens::Token;

struct Edit {
    at: usize,
    /// Among edits at one byte, closing text goes innermost first, and then opening text outermost first.
    order: i32,
    /// How many bytes of the original it replaces.
    removes: u8,
    is_muted: bool,
    /// Where its text lies in [`Edits::texts`].
    text: Range<usize>,
}

#[derive(Default)]
pub(super) struct Edits {
    edits: Vec<Edit>,
    /// The texts of all edits, end to end. A dense module has about one edit for each of its bytes.
    texts: String,
    /// While this is set, edits change nothing.
    pub is_muted: bool,
}

impl Edits {
    /// Inserts text that belongs to what starts at the byte `at`.
    pub fn open(&mut self, at: usize, text: impl Display) {
        self.push(at, -(self.edits.len() as i32), 0, text);
    }

    /// Inserts text that belongs to what ends at the byte `at`.
    pub fn close(&mut self, at: usize, text: impl Display) {
        self.push(at, i32::MIN + self.edits.len() as i32, 0, text);
    }

    /// Replaces a keyword or symbol.
    pub fn replace(&mut self, token: Token, text: impl Display) {
        self.push(token.start, i32::MAX, token.text.len() as u8, text);
    }

    pub fn unmuted(&mut self, edit: impl FnOnce(&mut Self)) {
        let was_muted = std::mem::take(&mut self.is_muted);
        edit(self);
        self.is_muted = was_muted;
    }

    /// The number of the edit that is made next.
    pub fn next(&self) -> usize {
        self.edits.len()
    }

    /// Gives an edit another text.
    pub fn change(&mut self, edit: usize, text: &str) {
        self.edits[edit].text = self.texts.len()..self.texts.len() + text.len();
        self.texts.push_str(text);
    }

    fn push(&mut self, at: usize, order: i32, removes: u8, text: impl Display) {
        let start = self.texts.len();
        write!(self.texts, "{text}").expect("writing to a String cannot fail");
        self.edits.push(Edit { at, order, removes, is_muted: self.is_muted, text: start..self.texts.len() });
    }

    pub fn apply(mut self, original: &str) -> String {
        self.edits.sort_unstable_by_key(|edit| (edit.at, edit.order));
        let mut text = String::with_capacity(original.len() + self.texts.len());
        let mut copied = 0;
        for edit in self.edits.into_iter().filter(|edit| !edit.is_muted) {
            text.push_str(&original[copied..edit.at]);
            text.push_str(&self.texts[edit.text]);
            copied = edit.at + usize::from(edit.removes);
        }
        text + &original[copied..]
    }
}

//! Changes to a text, made from the innermost expression outward and applied at once.

struct Edit {
    at: usize,
    /// Among edits at one byte, closing text goes innermost first, and then opening text outermost first.
    order: isize,
    removes: usize,
    text: String,
}

#[derive(Default)]
pub(super) struct Edits(Vec<Edit>);

impl Edits {
    /// Inserts text that belongs to what starts at the byte `at`.
    pub fn open(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at, 0, text);
    }

    /// Inserts text that belongs to what ends at the byte `at`.
    pub fn close(&mut self, at: usize, text: impl Into<String>) {
        self.0.push(Edit { at, order: isize::MIN + self.0.len() as isize, removes: 0, text: text.into() });
    }

    /// Replaces a token that starts no expression.
    pub fn replace(&mut self, at: usize, removes: usize, text: impl Into<String>) {
        self.0.push(Edit { at, order: -(self.0.len() as isize), removes, text: text.into() });
    }

    pub fn apply(mut self, original: &str) -> String {
        self.0.sort_unstable_by_key(|edit| (edit.at, edit.order));
        let mut text = String::with_capacity(original.len() * 3);
        let mut copied = 0;
        for edit in &self.0 {
            text.push_str(&original[copied..edit.at]);
            text.push_str(&edit.text);
            copied = edit.at + edit.removes;
        }
        text + &original[copied..]
    }
}

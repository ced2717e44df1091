//! What the rewrite remembers of an expression that it has passed.

use std::ops::Range;

use super::rewriter::Marker;

/// What the syntax alone says of an expression's value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// Made of number literals.
    Number,
    /// A table's constructor.
    Table,
    /// Anything else that cannot be a shader value.
    Plain,
    /// A chain of this many `..`.
    Concatenation(u8),
    /// A chain of `and` or of `or`, by its number among the module's chains.
    Logical(usize),
    /// One value of any kind.
    Single,
    /// Any number of values.
    Multiple,
}

/// An expression that has been marked, by its bytes in the original text.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub start: usize,
    pub end: usize,
    pub form: Form,
}

impl Operand {
    pub fn new(bytes: Range<usize>, form: Form) -> Self {
        Self { start: bytes.start, end: bytes.end, form }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    /// The marker that keeps all its values.
    pub fn marker(self) -> Marker {
        if self.form == Form::Multiple { Marker::Many } else { Marker::One }
    }

    pub fn may_be_shader_value(self) -> bool {
        matches!(self.form, Form::Logical(_) | Form::Single | Form::Multiple)
    }
}

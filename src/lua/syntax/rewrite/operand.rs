//! What the rewrite remembers of an expression that it has passed.

use std::ops::Range;

use super::rewriter::Marker;

/// What the syntax alone says of an expression's value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// Made of number literals.
    Number,
    /// `nil` or a string, which any value may be compared with.
    NilOrString,
    /// Anything else that cannot be a shader value.
    Plain,
    /// A chain of this many `..`.
    Concatenation(u8),
    /// `and` or `or`. If its last operand may be a shader value, this is the byte at which that starts.
    Logical(Option<usize>),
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

    /// The same expression where only its first value counts.
    pub fn single(self) -> Self {
        if self.form == Form::Multiple { Self { form: Form::Single, ..self } } else { self }
    }

    /// The marker that keeps all its values.
    pub fn marker(self) -> Marker {
        if self.form == Form::Multiple { Marker::Many } else { Marker::One }
    }

    pub fn may_be_shader_value(self) -> bool {
        matches!(self.form, Form::Logical(_) | Form::Single | Form::Multiple)
    }

    /// Where the part starts that needs a guard if this is a condition. That part runs to the expression's end.
    ///
    /// In a chain of `and` and `or` it is the last operand, since the others have guards already. A guard round
    /// the whole chain would nest once for each operator, and Luau limits nesting.
    pub fn tested_from(self) -> Option<usize> {
        match self.form {
            Form::Logical(last) => last,
            _ => self.may_be_shader_value().then_some(self.start),
        }
    }
}

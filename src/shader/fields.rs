//! Which fields of a buffer a program loads, so that the buffer can do without the others.

use std::sync::Arc;

use super::{DeclarationId, DeclarationKind, Element, ExpressionId, ExpressionKind, Leaf, Program};

impl Program {
    /// The names of the fields that live code loads from a buffer, some more than once.
    pub(crate) fn loaded_fields(&self, buffer: DeclarationId) -> Vec<String> {
        self.loads(buffer).map(|(_, name)| name.to_owned()).collect()
    }

    /// Gives a buffer that is only loaded from another element, which must have all of [`Self::loaded_fields`].
    pub(crate) fn replace_element(&mut self, buffer: DeclarationId, element: &Element) {
        let position = |name: &str| element.fields().iter().position(|field| field.name == name);
        let moved: Vec<_> = self.loads(buffer).filter_map(|(load, name)| Some((load, position(name)?))).collect();
        for (load, field) in moved {
            Arc::make_mut(&mut self.nodes)[load.index()].expression.kind = ExpressionKind::Load(field);
        }
        self.declaration_mut(buffer).kind = DeclarationKind::Buffer(element.clone());
    }

    fn loads(&self, buffer: DeclarationId) -> impl Iterator<Item = (ExpressionId, &str)> {
        self.live().into_iter().filter_map(move |id| {
            let ExpressionKind::Load(field) = self[id].kind else { return None };
            let field = self[buffer].element()?.fields().get(field)?;
            (self.source(*self[id].operands.first()?)? == Leaf::Declared(buffer)).then_some((id, field.name.as_str()))
        })
    }
}

use super::Type;

/// One field of a buffer's element.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Field {
    /// Empty when the element is one plain value.
    pub name: String,
    /// A numeric scalar, vector or matrix.
    pub ty: Type,
    /// Bytes from the start of the element.
    pub offset: u32,
}

/// What a buffer holds at each index, laid out by WGSL's rules.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    fields: Vec<Field>,
    stride: u32,
}

impl Element {
    /// One plain value. It is `None` for a type that no buffer can hold.
    pub fn plain(ty: Type) -> Option<Self> {
        Self::structure([(String::new(), ty)])
    }

    /// Named fields, which sort by name. It is `None` with no field, a repeated name, or a type
    /// that no buffer can hold.
    pub fn structure(fields: impl IntoIterator<Item = (String, Type)>) -> Option<Self> {
        let mut named: Vec<_> = fields.into_iter().collect();
        named.sort_by(|a, b| a.0.cmp(&b.0));
        if named.is_empty() || named.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return None;
        }
        let (mut fields, mut end, mut widest) = (Vec::new(), 0u32, 4);
        for (name, ty) in named {
            let (align, size) = ty.layout()?;
            let offset = end.next_multiple_of(align);
            fields.push(Field { name, ty, offset });
            (end, widest) = (offset + size, widest.max(align));
        }
        Some(Self { fields, stride: end.next_multiple_of(widest) })
    }

    /// The fields, sorted by name.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// Whether it is one value with no name.
    pub fn is_plain(&self) -> bool {
        matches!(&self.fields[..], [field] if field.name.is_empty())
    }

    /// Bytes from one element to the next.
    pub fn stride(&self) -> u32 {
        self.stride
    }
}

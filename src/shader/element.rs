use super::{Constant, Type};

/// One field of a buffer's element.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Field {
    /// Empty when the element is one plain value.
    pub name: String,
    /// A numeric scalar, vector or matrix, or an array of them.
    pub ty: Type,
    /// Bytes from the start of the element.
    pub offset: u32,
}

impl Field {
    /// The type of its value or, for an array, of each item.
    pub fn item_type(&self) -> Type {
        self.ty.items().map_or(self.ty, |(item, _)| item)
    }

    /// Where its value or, for an array, each item lies, in bytes from the start of the element.
    pub fn offsets(&self) -> impl ExactSizeIterator<Item = usize> + use<> {
        let (align, size) = self.item_type().layout().unwrap_or((4, 4));
        let (start, stride) = (self.offset as usize, size.next_multiple_of(align) as usize);
        (0..self.ty.items().map_or(1, |(_, length)| length as usize)).map(move |item| start + item * stride)
    }

    /// Reads its value or, for an array, each item from the bytes of one element.
    pub fn read(&self, element: &[u8]) -> impl Iterator<Item = Constant> {
        self.offsets().map(move |offset| Constant::read_from(self.item_type(), element.get(offset..).unwrap_or(&[])))
    }
}

/// What a buffer holds at each index, laid out by WGSL's rules.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    fields: Vec<Field>,
    stride: u32,
}

impl Element {
    /// The most bytes that one element can take.
    pub const MOST_BYTES: u32 = 1 << 20;

    /// One plain value. It is `None` for a type that no buffer can hold.
    pub fn plain(ty: Type) -> Option<Self> {
        Self::structure([(String::new(), ty)])
    }

    /// Named fields, which sort by name. It is `None` with no field, a repeated name, a type
    /// that no buffer can hold, or more than [`Self::MOST_BYTES`] in all.
    pub fn structure(fields: impl IntoIterator<Item = (String, Type)>) -> Option<Self> {
        let mut named: Vec<_> = fields.into_iter().collect();
        named.sort_by(|a, b| a.0.cmp(&b.0));
        if named.is_empty() || named.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return None;
        }
        let (mut fields, mut end, mut widest) = (Vec::new(), 0u32, 1);
        for (name, ty) in named {
            let (align, size) = ty.layout()?;
            let offset = end.next_multiple_of(align);
            fields.push(Field { name, ty, offset });
            (end, widest) = (offset.checked_add(size).filter(|&end| end <= Self::MOST_BYTES)?, widest.max(align));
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

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};

const INLINE: usize = 4;

/// A list that needs no allocation while it is as short as nearly every list of operands is.
#[derive(Clone)]
pub struct Few<T>(Items<T>);

#[derive(Clone)]
enum Items<T> {
    /// The items past the length are copies of the first.
    Inline([T; INLINE], u8),
    Heap(Vec<T>),
}

impl<T> Default for Few<T> {
    fn default() -> Self {
        Self(Items::Heap(Vec::new()))
    }
}

impl<T: Copy> FromIterator<T> for Few<T> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut items = items.into_iter();
        let Some(first) = items.next() else { return Self::default() };
        let (mut inline, mut length) = ([first; INLINE], 1);
        while let Some(item) = items.next() {
            if length == INLINE {
                return Self::spilled(inline, item, &mut items);
            }
            inline[length] = item;
            length += 1;
        }
        Self(Items::Inline(inline, length as u8))
    }
}

impl<T> Few<T> {
    #[cold]
    fn spilled(first: [T; INLINE], next: T, rest: &mut impl Iterator<Item = T>) -> Self {
        Self(Items::Heap(first.into_iter().chain([next]).chain(rest).collect()))
    }
}

impl<T> Deref for Few<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match &self.0 {
            Items::Inline(items, length) => &items[..usize::from(*length)],
            Items::Heap(items) => items,
        }
    }
}

impl<T> DerefMut for Few<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.0 {
            Items::Inline(items, length) => &mut items[..usize::from(*length)],
            Items::Heap(items) => items,
        }
    }
}

impl<T> AsRef<[T]> for Few<T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<'a, T> IntoIterator for &'a Few<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: PartialEq> PartialEq for Few<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Eq> Eq for Few<T> {}

impl<T: Hash> Hash for Few<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}

impl<T: fmt::Debug> fmt::Debug for Few<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

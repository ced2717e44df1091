/// The few values that were used last. They are found by a test, since they have no key that could be hashed.
pub(crate) struct Recent<T, const CAPACITY: usize>(Vec<T>);

impl<T, const CAPACITY: usize> Default for Recent<T, CAPACITY> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T, const CAPACITY: usize> Recent<T, CAPACITY> {
    /// Finding a value counts as using it.
    pub fn find(&mut self, wanted: impl Fn(&T) -> bool) -> Option<&T> {
        let position = self.0.iter().position(wanted)?;
        self.0[..=position].rotate_right(1);
        self.0.first()
    }

    pub fn insert(&mut self, value: T) {
        self.0.truncate(CAPACITY - 1);
        self.0.insert(0, value);
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

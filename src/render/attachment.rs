/// What an attachment is cleared to. It has to fit the target's format.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "gpu", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum ClearValue {
    /// For float and normalised formats.
    Color([f32; 4]),
    /// For integer formats; every channel gets it.
    Uint(u32),
    /// For depth formats, within `0.0..=1.0`. Stencil clears to zero with it.
    Depth(f32),
}

/// What an attachment holds when its pass starts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "gpu", derive(serde::Serialize, serde::Deserialize))]
pub enum LoadOp {
    /// One value everywhere.
    Clear(ClearValue),
    /// What the previous writer stored.
    Load,
    /// Anything: the pass replaces it.
    DontCare,
}

/// What becomes of an attachment when its pass ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "gpu", derive(serde::Serialize, serde::Deserialize))]
pub enum StoreOp {
    /// Later passes may read or load it.
    #[default]
    Store,
    /// Nothing may read or load it.
    Discard,
}

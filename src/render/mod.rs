//! The render graph IR.

mod attachment;
mod format;
mod resource;

pub use attachment::{ClearValue, LoadOp, StoreOp};
pub use format::TargetFormat;
pub use resource::{
    BufferCount, BufferDescription, Part, Residency, TargetDescription, TargetShape, TargetSize, Usages,
};

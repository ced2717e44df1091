//! glTF, images and cameras, as CPU data.

mod camera;
mod data;

pub use camera::View;
pub use data::*;

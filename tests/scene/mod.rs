//! Tests of `jess::scene`.

mod animation;
pub mod builder;
mod camera;
pub mod conformance;
mod damage;
mod draco;
mod extensions;
mod float_images;
mod fuzz;
mod geometry;
mod images;
mod ktx;
mod lights;
mod loading;
mod materials;
mod model;
mod origin;
mod pictures;
mod pointers;
mod reach;
mod sharing;
pub mod variants;
mod warnings;

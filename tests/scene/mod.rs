//! Tests of `jess::scene`.

mod animation;
mod builder;
mod camera;
mod conformance;
mod damage;
mod float_images;
mod fuzz;
mod geometry;
mod images;
mod loading;
mod materials;
mod model;
mod pictures;
mod reach;
mod sharing;
mod warnings;

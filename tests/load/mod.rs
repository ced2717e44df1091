mod build;
mod images;
mod reuse;

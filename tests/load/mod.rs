mod build;
mod images;
mod models;
mod reuse;

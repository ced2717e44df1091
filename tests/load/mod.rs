mod build;
mod images;

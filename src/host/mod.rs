//! What the viewer, the commands and embedders share: loading, caching and reloading.

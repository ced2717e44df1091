//! Tests of `@jess/scene` that need a scene which changes, or a second device. `tests/lua/scene/` has the others.

mod agreement;
mod captures;
mod changes;
mod materials;

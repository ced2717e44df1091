//! One file for each row of the table in `docs/performance.md`.

mod crowd;
mod effects;
mod escape;
mod frame;
mod fusion;
mod graph;
mod lowering;
mod luau;
mod memory;
mod objects;
mod pbr_copy;
mod primitives;
mod rays;
mod reload;
mod shading;
mod startup;
mod typing;
mod whole;

type Row = fn(&jess::gpu::Gpu) -> crate::Outcome;

/// `startup` is first, since the others use its answer.
pub const ALL: [(&str, Row); 18] = [
    ("startup", startup::run),
    ("frame", frame::run),
    ("objects", objects::run),
    ("crowd", crowd::run),
    ("whole", whole::run),
    ("shading", shading::run),
    ("rays", rays::run),
    ("escape", escape::run),
    ("fusion", fusion::run),
    ("effects", effects::run),
    ("scan", primitives::scan),
    ("sort", primitives::sort),
    ("lowering", lowering::run),
    ("luau", luau::run),
    ("graph", graph::run),
    ("reload", reload::run),
    ("typing", typing::run),
    ("memory", memory::run),
];

const FULL_HD: [u32; 2] = [1920, 1080];

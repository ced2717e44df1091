//! Makes `instanceIndex` count the copies of one object, in a mesh pass that has `instances`.

use crate::shader::{Emitter, ExpressionKind, Importer, Operation, Program, Semantic, ValidationError};

/// The GPU numbers the instances of all objects in one run, in which each object starts at a multiple of `count`.
pub(super) fn number_copies(program: &Program, count: u32) -> Result<Program, Vec<ValidationError>> {
    program.validate()?;
    Ok(program.rewritten(|code: &mut Emitter, _: &Importer, id| {
        (program[id].kind == ExpressionKind::Semantic(Semantic::InstanceIndex)).then(|| {
            let instance = code.value(Semantic::InstanceIndex);
            code.with(Operation::Remainder, instance, count.max(1))
        })
    }))
}

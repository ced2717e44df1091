//! Wraps a lone program in a technique that shows it.

use std::sync::Arc;

use super::{Attachment, Bind, Bound, Handle, Over, PassSpec, PassWork, TargetSpec, Technique};
use crate::plan::DrawSet;
use crate::render::{TargetDescription, TargetFormat, TargetSize};
use crate::shader::{Leaf, Program, SampleKind, Scalar, Semantic, Stage, Type};
use crate::source::SourceOrigin;

impl Technique {
    /// A technique of one pass, named as it is: fullscreen if the program has no vertex stage, and
    /// otherwise over the scene with depth. Texture slots without a default show a checkerboard.
    /// The first colour, or the first texture that a compute program stores to, is the output.
    pub fn from_program(name: &str, program: Arc<Program>, output: TargetFormat, origin: Option<SourceOrigin>) -> Self {
        let mut technique = Self::with_output(name, output).at(origin.clone());
        technique.fills_with_checker = true;
        let work = match (program.has_stage(Stage::Compute), program.has_stage(Stage::Vertex)) {
            (true, _) => PassWork::Compute(Over::Resource(technique.output())),
            (_, true) => PassWork::Mesh(DrawSet::All),
            _ => PassWork::Fullscreen,
        };
        let mut spec = PassSpec::new(work, program.clone(), origin.clone());

        let (usage, mut free_output) = (program.usage(), Some(technique.output()));
        let mut target = |name: &str, format: TargetFormat| -> Option<Handle> {
            let spec = TargetSpec::new(TargetDescription::new(format, TargetSize::Viewport(1.0)));
            let shown = free_output.take_if(|_| format == TargetFormat::Rgba16Float);
            let add = if format.is_depth() { Self::add_depth_target } else { Self::add_target };
            shown.or_else(|| add(&mut technique, name, spec, origin.clone()).ok())
        };
        if matches!(work, PassWork::Mesh(_)) || usage.writes_depth {
            // Not `depth`, which `sceneDepth` would then read while the pass writes it.
            let reads_depth = usage.sources.contains_key(&Leaf::Semantic(Semantic::SceneDepth));
            spec.depth =
                target(if reads_depth { "ownDepth" } else { "depth" }, TargetFormat::Depth32Float).map(Attachment::new);
        }
        for (index, &result) in program.results(Stage::Fragment).iter().enumerate() {
            let format = holding(program.ty(result).unwrap_or(Type::VEC4F));
            spec.colors.extend(target(&format!("color{index}"), format).map(Attachment::new));
        }
        for (&source, _) in usage.sources.iter().filter(|(_, used)| used.stored.is_some()) {
            let Leaf::Declared(id) = source else { continue };
            let Type::Texture(ty) = program[id].ty() else { continue };
            let format = holding(if ty.kind == SampleKind::UInt { Type::VEC4U } else { Type::VEC4F });
            let bind = |handle| Bind::new(&program[id].name, Bound::Resource(handle), None);
            spec.bind.extend(target(&program[id].name, format).map(bind));
        }
        spec.keep = free_output.is_some();
        // The technique is new and the name is not empty, so this cannot fail.
        let _ = technique.add_pass(if name.is_empty() { "main" } else { name }, spec);
        technique
    }
}

/// The format for a fragment output. A Float or Vec2f is left to fail against four channels, as it
/// would in any pass that shows it.
fn holding(ty: Type) -> TargetFormat {
    match ty.lanes() {
        Some((Scalar::UInt, 1)) => TargetFormat::R32Uint,
        Some((Scalar::UInt, 2)) => TargetFormat::Rg32Uint,
        Some((Scalar::UInt, _)) => TargetFormat::Rgba32Uint,
        _ => TargetFormat::Rgba16Float,
    }
}

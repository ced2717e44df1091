//! Runs fullscreen passes as compute, which is far faster on a GPU with little raster hardware.

use std::sync::Arc;

use super::{blend, texel};
use crate::plan::{Attachment, Capabilities, RasterState, Threads, Work};
use crate::render::{ClearValue, LoadOp, Residency, StoreOp, TargetDescription, TargetFormat, TargetShape};
use crate::shader::{
    Compare, Constant, Declaration, Emitter, Expression, ExpressionId, Operation, Raster, Tag, TextureOperation, Type,
};
use crate::technique::declare::OUTPUT;
use crate::technique::declare::view::texture_type;
use crate::technique::programs::{self, Earlier};
use crate::technique::resolved::{Location, ResolvedPass, ResolvedTechnique, Slot, SlotAccess};

/// Converts each pass whose program, attachments and formats allow it.
pub(super) fn convert(
    resolved: &mut ResolvedTechnique,
    capabilities: &Capabilities,
    earlier: &Earlier,
    storage_output: bool,
) {
    for position in 0..resolved.passes.len() {
        let pass = &resolved.passes[position];
        let is_storable = |color: &Attachment<Location>| {
            let is_ours = resolved.resources[color.target.resource].residency != Residency::Imported;
            (is_ours || color.target.resource == OUTPUT && storage_output)
                && resolved.target(&color.target).is_some_and(|target| can_store(target, capabilities))
        };
        if pass.colors.iter().all(|color| is_storable(color) && !accumulates(resolved, color))
            && let Some(converted) = converted(resolved, pass, texel::for_store, capabilities, earlier)
        {
            resolved.passes[position] = converted;
        }
    }
}

/// Whether it blends into a target that the next frame builds on. The blending hardware rounds in its own way, and that
/// difference would grow from frame to frame.
fn accumulates(resolved: &ResolvedTechnique, color: &Attachment<Location>) -> bool {
    let resource = color.target.resource;
    let mut reads = resolved.passes.iter().flat_map(ResolvedPass::reads);
    color.blend.is_some()
        && (resolved.resources[resource].residency == Residency::Persistent
            || reads.any(|at| at.resource == resource && at.previous))
}

pub(super) fn can_store(target: &TargetDescription, capabilities: &Capabilities) -> bool {
    target.samples == 1 && !matches!(target.shape, TargetShape::Volume(_)) && capabilities.format(target.format).store
}

/// Makes a colour exact in a format, since a store and a draw may round differently.
pub(super) type Convert = fn(&mut Emitter, ExpressionId, TargetFormat) -> ExpressionId;

/// A pass as compute, if shader code can do all that the raster hardware does for it, and the device allows that code.
pub(super) fn converted(
    resolved: &ResolvedTechnique,
    pass: &ResolvedPass,
    convert: Convert,
    capabilities: &Capabilities,
    earlier: &Earlier,
) -> Option<ResolvedPass> {
    let RasterState { depth_compare, depth_bias, stencil, alpha_to_coverage, wireframe, .. } = pass.state;
    let needs_hardware = pass.writes_depth() || depth_bias != 0 || stencil.is_some() || alpha_to_coverage || wireframe;
    let is_simple = pass.work == Some(Work::Fullscreen) && pass.camera.is_none() && !needs_hardware;
    let first = &pass.colors.first().filter(|_| is_simple)?.target;

    let mut slots = pass.slots.clone();
    let mut bind = |at: &Location, name: String, access| {
        let texture = Declaration::texture(name, texture_type(resolved.target(at)?, at.part));
        slots.push(Slot::new(at.clone(), access));
        Some(Declaration { tag: Some(Tag::Slot(slots.len() - 1)), ..texture })
    };
    let mut attachments = Attachments { colors: Vec::new(), depth: None, convert };
    for attached in &pass.colors {
        let at = Some(&attached.target).filter(|_| attached.store == StoreOp::Store)?;
        // The program stores every texel that does not keep what it had, so nothing needs clearing.
        let load = attached.load.filter(|load| *load == LoadOp::Load).unwrap_or(LoadOp::DontCare);
        let texture = bind(at, resolved.label(at), SlotAccess::Store(load))?;
        attachments.colors.push(Color { attached, texture, format: resolved.target(at)?.format });
    }
    if let Some(Attachment { target: at, .. }) = pass.depth.as_ref().filter(|_| depth_compare != Compare::Always) {
        let texture = bind(at, format!("{}:tested", resolved.label(at)), SlotAccess::Read)?;
        attachments.depth = Some((texture, comparison(depth_compare)?));
    }

    let extent = TargetDescription { shape: TargetShape::Flat, ..*resolved.target(first)? };
    let mut converted = ResolvedPass {
        work: Some(Work::Compute(Threads::Texels(extent, first.part.mip.unwrap_or(0)))),
        program: Arc::new(pass.program.as_compute(&attachments)?),
        slots,
        colors: Vec::new(),
        depth: None,
        state: RasterState::default(),
        lowered: None,
        ..pass.clone()
    };
    programs::finish(&mut converted, &resolved.resources, false, capabilities, earlier).is_ok().then_some(converted)
}

fn comparison(compare: Compare) -> Option<Operation> {
    Some(match compare {
        Compare::Less => Operation::Less,
        Compare::Equal => Operation::Equal,
        Compare::LessEqual => Operation::LessEqual,
        Compare::Greater => Operation::Greater,
        Compare::NotEqual => Operation::NotEqual,
        Compare::GreaterEqual => Operation::GreaterEqual,
        Compare::Never | Compare::Always => return None,
    })
}

/// A pass's attachments, as the textures of its compute program.
struct Attachments<'a> {
    colors: Vec<Color<'a>>,
    depth: Option<(Declaration, Operation)>,
    convert: Convert,
}

struct Color<'a> {
    attached: &'a Attachment<Location>,
    texture: Declaration,
    format: TargetFormat,
}

impl Raster for Attachments<'_> {
    fn test(&self, code: &mut Emitter, texel: ExpressionId) -> Option<ExpressionId> {
        let (texture, comparison) = self.depth.as_ref()?;
        let (far_plane, depth) = (code.literal(1.0), load(code, texture, texel));
        Some(code.apply(*comparison, [far_plane, depth]))
    }

    fn draw(&self, code: &mut Emitter, texel: ExpressionId, outputs: &[ExpressionId]) {
        for (color, mut value) in self.colors.iter().zip(outputs.iter().copied()) {
            if !color.attached.overwrites() {
                let under = color.cleared(code).unwrap_or_else(|| load(code, &color.texture, texel));
                value = blend::blended(code, color.attached, color.format, value, under);
            }
            let value = (self.convert)(code, value, color.format);
            color.store(code, texel, value);
        }
    }

    fn pass_over(&self, code: &mut Emitter, texel: ExpressionId) {
        for color in &self.colors {
            if let Some(cleared) = color.cleared(code) {
                color.store(code, texel, cleared);
            }
        }
    }
}

impl Color<'_> {
    /// What every texel starts as, unless the pass continues from what the target holds.
    fn cleared(&self, code: &mut Emitter) -> Option<ExpressionId> {
        let value = match self.attached.load? {
            LoadOp::Load => return None,
            LoadOp::Clear(value) => value,
            LoadOp::DontCare => ClearValue::default_for(self.format),
        };
        let value = code.literal(match value {
            ClearValue::Color(channels) => channels.into(),
            ClearValue::Uint(value) => Constant::from_bits(Type::VEC4U, [value; 4]),
            ClearValue::Depth(_) => return None,
        });
        Some(texel::stored(code, value, self.format))
    }

    fn store(&self, code: &mut Emitter, texel: ExpressionId, value: ExpressionId) {
        let texture = code.read(&self.texture);
        code.program.push(Expression::texture(TextureOperation::Store, [texture, texel, value], []));
    }
}

fn load(code: &mut Emitter, texture: &Declaration, texel: ExpressionId) -> ExpressionId {
    let texture = code.read(texture);
    code.program.push(Expression::texture(TextureOperation::Load, [texture, texel], []))
}

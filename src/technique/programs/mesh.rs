//! What a mesh pass adds to its program, and what it can tell from it.

use crate::plan::{MaterialMap, MaterialSlot};
use crate::shader::Operation::{Divide, Greater, Less, Multiply, Select};
use crate::shader::{
    Constant, Declaration, DeclarationKind, Emitter, Expression, ExpressionId, ExpressionKind, Operation, Program,
    Semantic, Stage, Tag, Type, wgsl,
};
use crate::source::Diagnostic;
use crate::technique::resolved::Lowered;

pub(super) fn lower(program: &Program, jitter: bool, material_table: bool) -> Result<Lowered, Vec<Diagnostic>> {
    let mut program = program.clone();
    let frustum_cull = is_seen_through_camera(&program);
    if jitter {
        add_jitter(&mut program);
    }
    let (mut masked, options) =
        (program.clone(), wgsl::Options { objects: true, material_table, ..Default::default() });
    let module = super::lower(program, options)?;
    add_alpha_mask(&mut masked);
    Ok(Lowered { module, masked: Some(super::lower(masked, options)?), frustum_cull })
}

/// Whether the clip position is the camera's matrices, times `model`, times the position input.
/// Only then is an object whose bounds miss the frustum sure to draw nothing.
fn is_seen_through_camera(program: &Program) -> bool {
    let is = |id: ExpressionId, semantic| program[id].kind == ExpressionKind::Semantic(semantic);
    let mut factors = Vec::new();
    let mut pending = Vec::from_iter(program.results(Stage::Vertex).first().copied());
    // Shared operands could make the flattened product far longer than the program.
    for _ in 0..32 {
        let Some(id) = pending.pop() else { break };
        match (&program[id].kind, &program[id].operands[..]) {
            (ExpressionKind::Apply(Multiply), &[left, right]) => pending.extend([right, left]),
            // `model` and `view` are affine, so the w that `vec4(product.xyz, 1)` drops is 1.
            _ if let Some(point) = as_point(program, id).and_then(|xyz| first_three_of(program, xyz))
                && factors
                    .iter()
                    .any(|&factor| is(factor, Semantic::Projection) || is(factor, Semantic::ViewProjection)) =>
            {
                pending.push(point);
            }
            _ => factors.push(id),
        }
    }
    let [ref camera @ .., model, point] = factors[..] else { return false };
    let is_camera = match *camera {
        [both] => is(both, Semantic::ViewProjection),
        [projection, view] => is(projection, Semantic::Projection) && is(view, Semantic::View),
        _ => false,
    };
    let input = as_point(program, point).and_then(|position| program.declared(position));
    let is_position =
        input.is_some_and(|input| input.name == "position" && matches!(input.kind, DeclarationKind::VertexInput(_)));
    pending.is_empty() && is_camera && is(model, Semantic::Model) && is_position
}

/// The `xyz` of `vec4(xyz, 1)`.
fn as_point(program: &Program, id: ExpressionId) -> Option<ExpressionId> {
    let (ExpressionKind::Construct(Type::VEC4F), &[xyz, w]) = (&program[id].kind, &program[id].operands[..]) else {
        return None;
    };
    (program.constant(w) == Some(1.0.into())).then_some(xyz)
}

/// The `v` of `v.xyz`.
fn first_three_of(program: &Program, id: ExpressionId) -> Option<ExpressionId> {
    matches!(program[id].kind, ExpressionKind::Swizzle(swizzle) if swizzle.lanes().eq([0, 1, 2]))
        .then(|| program[id].operands[0])
}

/// Moves the clip position by the `jitter` semantic, if it comes from the camera's projection.
pub(super) fn add_jitter(program: &mut Program) {
    let is_projection = |id: ExpressionId| {
        matches!(program[id].kind, ExpressionKind::Semantic(Semantic::Projection | Semantic::ViewProjection))
    };
    // Variables hide where a value came from, so look at the whole stage if it reads one.
    let mut sources = program.reach(program.results(Stage::Vertex).first().copied(), true);
    if sources.iter().any(|&id| program[id].kind == ExpressionKind::Get) {
        sources = program.live();
    }
    if !sources.into_iter().any(is_projection) {
        return;
    }
    let varyings = program.varyings();
    let position = program.reopen(Stage::Vertex)[0];
    let mut code = Emitter::new(program);
    let (pixels, size) = (code.value(Semantic::Jitter), code.value(Semantic::ViewportSize));
    let share = code.apply(Divide, [pixels, size]);
    let offset = code.with(Multiply, share, [2.0, -2.0]);
    let (w, zero) = (code.swizzle(position, "w"), code.literal([0.0, 0.0]));
    let offset = code.apply(Multiply, [offset, w]);
    let offset = code.construct(Type::VEC4F, [offset, zero]);
    let position = code.apply(Operation::Add, [position, offset]);
    program.set_vertex(position, &varyings);
}

/// Discards where the base colour's alpha, times the vertex colour's, is under the cutoff.
fn add_alpha_mask(program: &mut Program) {
    let mut varyings = program.varyings();
    let position = program.reopen(Stage::Vertex)[0];
    let mut code = Emitter::new(program);
    let packed = mask_coordinates(&mut code);
    let varying =
        Declaration { tag: Some(Tag::Generated(0)), ..Declaration::new("mask", DeclarationKind::Varying(Type::VEC3F)) };
    varyings.push((program.declare(varying.clone()), packed));
    program.set_vertex(position, &varyings);
    program.discard_where(|code| is_masked(code, &varying));
}

fn is_masked(code: &mut Emitter, varying: &Declaration) -> ExpressionId {
    let packed = code.read(varying);
    let (uv, vertex_alpha) = (code.swizzle(packed, "xy"), code.swizzle(packed, "z"));
    let texture = material(code, MaterialSlot::Texture(MaterialMap::BaseColor));
    let sampler = Declaration {
        tag: Some(Tag::Generated(0)),
        per_draw: true,
        ..Declaration::new("mask", DeclarationKind::Sampler(None))
    };
    let sampler = code.read(&sampler);
    let (texel, factor) =
        (code.value(Expression::sample(texture, sampler, uv)), material(code, MaterialSlot::BaseColorFactor));
    let color = code.apply(Multiply, [texel, factor]);
    let alpha = code.swizzle(color, "w");
    let (alpha, cutoff) = (code.apply(Multiply, [alpha, vertex_alpha]), material(code, MaterialSlot::AlphaCutoff));
    code.apply(Less, [alpha, cutoff])
}

/// Where the base colour is sampled, and then the vertex colour's alpha.
fn mask_coordinates(code: &mut Emitter) -> ExpressionId {
    let (first, second) = (attribute(code, "uv", Type::VEC2F), attribute(code, "uv1", Type::VEC2F));
    let set = material(code, MaterialSlot::UvSet(MaterialMap::BaseColor));
    let is_second = code.with(Greater, set, 0.5);
    let (uv, one) = (code.apply(Select, [is_second, second, first]), code.literal(1.0));
    let (uv, transform) =
        (code.construct(Type::VEC3F, [uv, one]), material(code, MaterialSlot::Transform(MaterialMap::BaseColor)));
    let uv = code.apply(Multiply, [transform, uv]);
    let color = attribute(code, "color", Type::VEC4F);
    let (uv, alpha) = (code.swizzle(uv, "xy"), code.swizzle(color, "w"));
    code.construct(Type::VEC3F, [uv, alpha])
}

/// Tagged, so that it cannot clash with an input of the same name and another type.
fn attribute(code: &mut Emitter, name: &str, ty: Type) -> ExpressionId {
    let mut input = Declaration::new(name, DeclarationKind::VertexInput(ty));
    let clashes = |known: &Declaration| known.name == name && known.noun() == input.noun() && known.ty() != ty;
    input.tag = code.program.declarations().any(|(_, known)| clashes(known)).then_some(Tag::Generated(0));
    code.read(&input)
}

fn material(code: &mut Emitter, slot: MaterialSlot) -> ExpressionId {
    let (name, ty) = slot.signature();
    let declaration = match ty {
        Type::Texture(ty) => {
            let kind =
                DeclarationKind::Texture { ty, default: None, storage_format: None, mipmapped: true, linear: false };
            Declaration::new(name, kind)
        }
        _ => Declaration::parameter(name, Constant::zero(ty)),
    };
    code.read(&Declaration { per_draw: true, ..declaration })
}

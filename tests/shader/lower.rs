use jess::shader::wgsl::{self, BindingKind};
use jess::shader::{
    Atomic, Constant, DeclarationKind, Element, Expression, ExpressionKind, Operation, Program, Semantic, Type,
};

use super::Build;
use crate::support::golden;

fn lit() -> Program {
    let mut p = Program::new();
    let [position, normal, uv] = [("position", Type::VEC3F), ("normal", Type::VEC3F), ("uv", Type::VEC2F)]
        .map(|(name, ty)| p.leaf(name, DeclarationKind::VertexInput(ty)));
    let [model, view, projection] =
        [Semantic::Model, Semantic::View, Semantic::Projection].map(|semantic| p.push(semantic));
    let [zero, one] = [0.0, 1.0].map(|number: f32| p.literal(number));
    let point = p.make(Type::VEC4F, &[position, one]);
    let clip = [model, view, projection]
        .into_iter()
        .fold(point, |point, matrix| p.apply(Operation::Multiply, &[matrix, point]));
    let varyings = [(p.varying("normal", Type::VEC3F), normal), (p.varying("uv", Type::VEC2F), uv)];
    p.set_vertex(clip, &varyings);

    let [normal, uv] = varyings.map(|(varying, _)| p.push(varying));
    let [texture, sampler] = p.sampled("diffuse");
    let (direction, ambient) = (p.uniform("lightDirection", [0.0, 1.0, 0.0]), p.uniform("ambient", 0.1));
    let base = p.push(Expression::sample(texture, sampler, uv));
    let normal = p.apply(Operation::Normalize, &[normal]);
    let facing = p.apply(Operation::Dot, &[normal, direction]);
    let facing = p.apply(Operation::Max, &[facing, zero]);
    let light = p.apply(Operation::Add, &[facing, ambient]);
    let rgb = p.push(Expression::swizzle(base, "rgb"));
    let color = p.apply(Operation::Multiply, &[rgb, light]);
    let color = p.apply(Operation::Clamp, &[color, zero, one]);
    let alpha = p.push(Expression::swizzle(base, "a"));
    let color = p.make(Type::VEC4F, &[color, alpha]);
    p.set_fragment(&[color]);
    p
}

fn block<'a>(module: &'a wgsl::WgslModule, name: &str) -> Vec<(&'a str, u32, u32)> {
    let BindingKind::Uniforms(block) = &module.bindings.iter().find(|binding| binding.name == name).unwrap().kind
    else {
        panic!()
    };
    block.members.iter().map(|member| (member.name.as_str(), member.offset, member.size)).collect()
}

#[test]
fn a_lit_surface_lowers_to_the_same_bytes_and_reports_its_interface() {
    let module = lit().wgsl();
    golden("shader/golden/lit.wgsl", &module.source);
    assert_eq!(module, lit().wgsl());
    let bindings: Vec<_> = module
        .bindings
        .iter()
        .map(|binding| (binding.group.number(), binding.binding, binding.name.as_str()))
        .collect();
    assert_eq!(bindings, [(0, 0, "semantics"), (1, 0, "parameters"), (1, 1, "diffuse"), (1, 2, "diffuse")]);
    assert_eq!(block(&module, "semantics"), [("model", 0, 64), ("view", 64, 64), ("projection", 128, 64)]);
    assert_eq!(block(&module, "parameters"), [("lightDirection", 0, 12), ("ambient", 12, 4)]);
    let attributes: Vec<_> =
        module.attributes.iter().map(|attribute| (attribute.name.as_str(), attribute.location)).collect();
    assert_eq!(attributes, [("position", 0), ("normal", 1), ("uv", 2)]);
}

#[test]
fn an_object_array_takes_over_the_per_object_semantics() {
    let mut options = wgsl::Options::default();
    options.objects = true;
    let module = wgsl::lower_with(&lit().validate().unwrap(), &options);
    assert_eq!(block(&module, "semantics"), [("view", 0, 64), ("projection", 64, 64)]);
    assert_eq!(module.object_location, Some(3));
    assert!(module.source.contains("objects[input.object].model") && module.source.contains("@invariant"));
}

#[test]
fn uniforms_are_padded_as_wgsl_pads_them() {
    let mut p = Program::new();
    let types = [Type::FLOAT, Type::VEC3F, Type::FLOAT, Type::MAT3F, Type::VEC2F, Type::VEC3F, Type::MAT2F];
    let mut sum = p.literal(0.0);
    for (name, ty) in ["a", "b", "c", "d", "e", "f", "g"].into_iter().zip(types) {
        let value = p.uniform(name, Constant::zero(ty));
        let number =
            p.apply(if matches!(ty, Type::Matrix(_)) { Operation::Determinant } else { Operation::Length }, &[value]);
        sum = p.apply(Operation::Add, &[sum, number]);
    }
    p.uniform("unread", 1.0);
    p.show(sum);
    let expected =
        [("a", 0, 4), ("b", 16, 12), ("c", 28, 4), ("d", 32, 48), ("e", 80, 8), ("f", 96, 12), ("g", 112, 16)];
    assert_eq!(block(&p.wgsl(), "parameters"), expected);
}

#[test]
fn any_names_stay_distinct() {
    let mut p = Program::new();
    let names = ["target", "filter", "_", "__x", "e0", "größe", "gr__e", "a b", "a_b", "a_b_8", "x/a b", "\"*/\n", "/"];
    let values = names.map(|name| p.uniform(name, 1.0));
    let sum = values.into_iter().reduce(|a, b| p.apply(Operation::Add, &[a, b])).unwrap();
    p.show(sum);
    assert_eq!(block(&p.wgsl(), "parameters").iter().map(|member| member.0).collect::<Vec<_>>(), names);
}

#[test]
fn the_pass_inputs_bind() {
    let mut p = Program::new();
    let (sampler, uv) =
        (p.leaf("linear", DeclarationKind::Sampler(None)), p.leaf("uv", DeclarationKind::Varying(Type::VEC2F)));
    let samples = [Semantic::SceneColor, Semantic::SceneDepth, Semantic::PreviousPass].map(|input| {
        let texture = p.push(input);
        p.push(Expression::sample(texture, sampler, uv))
    });
    let sum = samples.into_iter().reduce(|a, b| p.apply(Operation::Add, &[a, b])).unwrap();
    p.show(sum);
    let module = p.wgsl();
    let names: Vec<_> = module.bindings.iter().map(|binding| (binding.group.number(), binding.name.as_str())).collect();
    assert_eq!(names, [(0, "sceneColor"), (0, "sceneDepth"), (0, "previousPass"), (1, "linear")]);
    assert_eq!(
        module.bindings[3].kind,
        BindingKind::Sampler { state: None, textures: [1, 2, 3].map(|number| (wgsl::BindGroup::Frame, number)).into() }
    );
}

#[test]
fn control_flow_functions_and_memory_lower() {
    let mut p = Program::new();
    let element = Element::structure([("total".into(), Type::UINT), ("at".into(), Type::VEC3F)]).unwrap();
    let bins = p.leaf("bins", DeclarationKind::Buffer(element));
    let shared = p.leaf("tile", DeclarationKind::Shared(Element::plain(Type::UINT).unwrap(), 64));

    let [x] = p.begin_function("scramble", &[Type::UINT], None)[..] else { panic!() };
    let (local, three) = (p.push(Semantic::LocalId), p.literal(3u32));
    let lane = p.push(Expression::swizzle(local, "x"));
    let (mixed, odd) = (p.apply(Operation::BitXor, &[x, lane]), p.apply(Operation::Greater, &[x, three]));
    let scramble = p.end_function(&[mixed, odd]);

    p.begin_stage(None);
    let total = p.push(Expression::new(ExpressionKind::Variable, [three]));
    let count = p.uniform("count", 4);
    let counter = p.begin_loop(count, None);
    let loaded = p.push(Expression::new(ExpressionKind::Load(0), [shared, counter]));
    let [mixed, odd] = p.call(scramble, &[loaded], None)[..] else { panic!() };
    p.begin_when(odd, None);
    p.push(ExpressionKind::Break);
    p.otherwise();
    p.push(Expression::new(ExpressionKind::Set, [total, mixed]));
    p.end();
    p.end();
    p.push(ExpressionKind::Barrier);
    let total = p.push(Expression::new(ExpressionKind::Get, [total]));
    p.push(Expression::new(ExpressionKind::Atomic(Atomic::Add, 1), [bins, three, total]));
    p.set_compute([64, 1, 1]);

    let module = p.wgsl();
    golden("shader/golden/compute.wgsl", &module.source);
    assert_eq!((module.workgroup, module.workgroup_bytes), (Some([64, 1, 1]), 256));
}

#[test]
fn two_hundred_thousand_operations_need_no_stack() {
    let small_stack = std::thread::Builder::new().stack_size(128 << 10);
    let lowered = small_stack.spawn(|| {
        let mut p = Program::new();
        let first = p.uniform("x", 1.0);
        let last = (0..200_000).fold(first, |value, _| p.apply(Operation::Sin, &[value]));
        p.show(last);
        p.fold_constants().unwrap();
        wgsl::lower(&p.validate().unwrap()).source
    });
    assert!(lowered.unwrap().join().unwrap().contains("let e199999 = sin(e199998);"));
}

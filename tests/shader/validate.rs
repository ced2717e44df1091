use jess::shader::{
    Constant, DeclarationKind, Expression, ExpressionId, ExpressionKind, Operation, Program, Semantic, Type,
    ValidationErrorKind,
};
use jess::source::SourceOrigin;

use super::Build;

fn at(line: u32) -> SourceOrigin {
    SourceOrigin::new("com.example.viewer", "shaders/lit.jsl", line, 5)
}

fn faults(build: impl FnOnce(&mut Program) -> ExpressionId) -> Vec<String> {
    let mut p = Program::new();
    p.begin_stage(None);
    let value = build(&mut p);
    p.show(value);
    p.messages()
}

#[test]
fn one_bad_dot_is_one_located_error() {
    let mut p = Program::new();
    let (a, b) = (p.literal([1.0; 3]), p.literal([1.0; 4]));
    let dot = p.push_at(Expression::apply(Operation::Dot, [a, b]), at(12));
    let downstream = (0..5).fold(dot, |value, _| p.apply(Operation::Cross, &[value, dot]));
    p.set_vertex(downstream, &[]);
    p.set_fragment(&[downstream]);
    let errors = p.validate().unwrap_err();
    assert!(matches!(errors[..], [ref error] if matches!(error.kind, ValidationErrorKind::InvalidOperands { .. })));
    assert_eq!(
        errors[0].to_string(),
        "shaders/lit.jsl:12:5 (com.example.viewer): dot(Vec3f, Vec4f) is invalid: expected two float vectors of the same size"
    );
    assert_eq!((p.origin(dot), p.origin(a)), (Some(&at(12)), None));
}

#[test]
fn independent_errors_are_all_collected() {
    let mut p = Program::new();
    let [texture, sampler] = p.sampled("diffuse");
    let position = p.leaf("position", DeclarationKind::VertexInput(Type::VEC3F));
    let uv = p.leaf("uv", DeclarationKind::Varying(Type::VEC2F));
    let clip = p.literal([0.0; 4]);
    p.set_vertex(clip, &[]);
    let outputs = [
        position,
        p.push(Expression::sample(texture, sampler, position)),
        p.push(Expression::sample(texture, sampler, uv)),
    ];
    p.set_fragment(&outputs);
    let expected = [
        "sample(Texture2D, Sampler, Vec3f) is invalid: expected sample(Texture2D, Sampler, Vec2f)",
        "vertex input \"position\" is read in the fragment stage: pass it through a varying",
        "fragment output 0 is Vec3f: expected Vec4f",
        "varying \"uv\" is read by the fragment stage but never written by the vertex stage",
    ];
    assert_eq!(p.messages(), expected);
}

#[test]
fn what_no_stage_reads_is_neither_checked_nor_lowered() {
    let mut p = Program::new();
    let (vector, x) = (p.literal([1.0; 3]), p.uniform("x", 1.0));
    p.apply(Operation::Dot, &[vector, x]);
    p.apply(Operation::Tan, &[x]);
    p.show(x);
    assert!(!p.wgsl().source.contains("tan"));
}

#[test]
fn declarations_are_checked_where_they_stand() {
    let mut p = Program::new();
    p.parameter_at("", 1.0, at(1));
    p.parameter_at("flag", true, at(2));
    p.vertex_input_at("frame", Type::MAT3F, at(3));
    p.varying_at("uv", Type::VEC2F, at(4));
    p.varying_at("uv", Type::VEC2F, at(5));
    let one = p.literal(1.0);
    p.show(one);
    let errors = p.validate().unwrap_err();
    let found: Vec<_> =
        errors.iter().map(|error| (error.origin.as_ref().unwrap().line, error.kind.to_string())).collect();
    let expected = [
        (1, "a parameter needs a name"),
        (2, "parameter \"flag\" is Bool: expected a number, vector or matrix, since no uniform buffer can hold a Bool"),
        (3, "vertex input \"frame\" is Mat3f: expected a Float, Int or UInt, or a vector of them"),
        (5, "varying \"uv\" is declared twice"),
    ];
    assert_eq!(found, expected.map(|(line, text)| (line, text.to_owned())));
    assert_eq!(errors[3].related, Some(at(4)));
}

#[test]
fn ids_of_another_program_are_refused() {
    let mut other = Program::new();
    let (parameter, varying) = (other.parameter("x", 1.0), other.varying("v", Type::FLOAT));
    let value = other.push(parameter);
    assert_eq!(faults(|p| p.apply(Operation::Sin, &[value])), ["an operand belongs to another program"]);
    assert_eq!(faults(|p| p.push(parameter)), ["this is not declared in this program"]);
    let mut p = Program::new();
    let one = p.literal(1.0);
    p.set_vertex(value, &[(varying, one)]);
    assert_eq!(p.messages(), ["an operand belongs to another program", "this is not declared in this program"]);
}

#[test]
fn the_stage_interface_is_checked() {
    assert_eq!(Program::new().messages(), ["a program needs a vertex, fragment or compute stage"]);
    let mut p = Program::new();
    let [texture, sampler] = p.sampled("height");
    let varying = p.varying("uv", Type::VEC2F);
    let (read, point) = (p.push(varying), p.literal([0.0; 3]));
    let sample = p.push(Expression::sample(texture, sampler, read));
    p.set_vertex(point, &[(varying, sample), (varying, read)]);
    p.set_compute([1; 3]);
    let expected = [
        "varying \"uv\" is read in the vertex stage: only the fragment stage has it",
        "sample is used in the vertex stage: only the fragment stage can choose a mip, so give one, as in sample(uv, { level = 0 })",
        "a compute program cannot have a vertex or fragment stage",
        "the clip position is Vec3f: expected Vec4f",
        "varying \"uv\" is written as Vec4f: expected Vec2f",
        "varying \"uv\" is written twice",
    ];
    assert_eq!(p.messages(), expected);
}

#[test]
fn constants_that_wgsl_would_reject_are_rejected_first() {
    let cases: [(Operation, Constant, Constant, &str); 6] = [
        (Operation::Add, i32::MAX.into(), 1.into(), "`+` of these constants overflows an Int"),
        (Operation::Divide, i32::MIN.into(), (-1).into(), "`/` of these constants overflows an Int"),
        (Operation::Remainder, 1u32.into(), 0u32.into(), "`%` divides an integer by zero"),
        (Operation::Divide, 1.0.into(), 0.0.into(), "`/` of these constants is not finite"),
        (Operation::Multiply, 1e30.into(), 1e30.into(), "`*` of these constants is not finite"),
        (Operation::Add, f32::NAN.into(), 1.0.into(), "a literal must be finite: WGSL cannot write NaN or infinity"),
    ];
    for (operation, a, b, expected) in cases {
        let build = |p: &mut Program| {
            let operands = [p.literal(a), p.literal(b)];
            p.apply(operation, &operands)
        };
        assert_eq!(faults(build), [expected]);
    }
}

#[test]
fn bodies_must_balance() {
    let unbalanced = ["every when, loop and function must end before the body around it"];
    let ends_nothing = |p: &mut Program| {
        p.end();
        p.literal(1.0)
    };
    let leaves_open = |p: &mut Program| {
        let facing = p.push(Semantic::FrontFacing);
        p.begin_when(facing, None);
        p.literal(1.0)
    };
    assert_eq!(faults(ends_nothing), unbalanced);
    assert_eq!(faults(leaves_open), unbalanced);

    let mut p = Program::new();
    p.push(ExpressionKind::Discard);
    let one = p.literal(1.0);
    p.show(one);
    assert_eq!(p.messages(), ["discard is outside any stage: call it from a stage's function"]);
}

#[test]
fn nesting_stops_where_wgsl_would() {
    let nested = |depth: usize| {
        let mut p = Program::new();
        p.begin_stage(None);
        let facing = p.push(Semantic::FrontFacing);
        (0..depth).for_each(|_| p.begin_when(facing, None));
        p.push(ExpressionKind::Discard);
        (0..depth).for_each(|_| p.end());
        p.set_fragment(&[]);
        p
    };
    assert_eq!(nested(60).wgsl().source.matches("if front_facing").count(), 60);
    assert_eq!(nested(200).messages(), ["when and loop bodies nest deeper than the limit of 60"]);
}

#[test]
fn nodes_that_only_the_programs_methods_make_cannot_be_pushed() {
    use ExpressionKind::*;
    for kind in [Poison, Finish { results: 3, effects: true }, Stage, Argument(0), When, Otherwise, Loop] {
        let messages = faults(|p| {
            let pushed = p.push(kind);
            p.push(Expression::new(Call, [pushed]))
        });
        assert_eq!(messages, ["this kind of node cannot be pushed: the program's own methods make it"]);
    }
}

use jess::shader::{
    Constant, Expression, ExpressionId, ExpressionKind, Formula, Operation, Program, Semantic, Type, Uniforms,
};

use super::Build;

fn folded(build: impl FnOnce(&mut Program) -> ExpressionId) -> String {
    let mut p = Program::new();
    p.begin_stage(None);
    let value = build(&mut p);
    p.show(value);
    p.fold_constants().unwrap();
    p.wgsl().source.split("fn fragment_main").nth(1).unwrap().into()
}

#[test]
fn constant_arithmetic_becomes_a_literal_in_place() {
    let mut p = Program::new();
    let (vector, two) = (p.literal([1.0, 2.0, 3.0]), p.literal(2.0));
    let doubled = p.apply(Operation::Multiply, &[vector, two]);
    let color = p.make(Type::VEC4F, &[doubled, two]);
    p.set_fragment(&[color]);
    assert!(p.wgsl().source.contains(" * 2.0"), "lowering alone folds nothing");
    p.fold_constants().unwrap();
    assert_eq!(p[color], Expression::literal([2.0, 4.0, 6.0, 2.0]));
    assert!(p.wgsl().source.contains("output.color0 = vec4<f32>(2.0, 4.0, 6.0, 2.0);"));
}

#[test]
fn identities_vanish() {
    use Operation::{Add, Divide, Multiply, Subtract};
    let steps = [
        (Multiply, 1.0, false),
        (Multiply, 1.0, true),
        (Divide, 1.0, false),
        (Add, 0.0, false),
        (Add, 0.0, true),
        (Subtract, 0.0, false),
    ];
    let text = folded(|p| {
        let x = p.uniform("x", [0.0; 4]);
        steps.into_iter().fold(x, |x, (operation, number, first)| {
            let number = p.literal(number as f32);
            p.apply(operation, &if first { [number, x] } else { [x, number] })
        })
    });
    assert!(text.contains("output.color0 = parameters.p_x;"), "{text}");
}

#[test]
fn what_only_looks_like_an_identity_stays() {
    let (matrix, vector) = (Constant::zero(Type::MAT4F), Constant::from([1.0; 4]));
    let ones = Constant::from_numbers(Type::MAT4F, &[1.0; 16]).unwrap();
    let cases = [
        (matrix, Operation::Multiply, vector, false),
        (vector, Operation::Multiply, ones, false),
        (2.0.into(), Operation::Multiply, vector, false),
        (vector, Operation::Subtract, 0.0.into(), true),
        (vector, Operation::Divide, 1.0.into(), true),
    ];
    for (default, operation, constant, constant_first) in cases {
        let text = folded(|p| {
            let (x, constant) = (p.uniform("x", default), p.literal(constant));
            p.apply(operation, &if constant_first { [constant, x] } else { [x, constant] })
        });
        assert!(text.contains(&format!(" {} ", operation.name())), "{text}");
    }
}

#[test]
fn a_repeated_expression_is_computed_once_wherever_the_first_has_run() {
    let sines = |outer_first: bool| {
        let text = folded(|p| {
            let sine = |p: &mut Program| {
                let time = p.push(Semantic::Time);
                p.apply(Operation::Sin, &[time])
            };
            let (first, zero) = (if outer_first { sine(p) } else { p.literal(0.0) }, p.literal(0.0));
            let result = p.push(Expression::new(ExpressionKind::Variable, [first]));
            let x = p.uniform("x", 0.0);
            let condition = p.apply(Operation::Less, &[x, zero]);
            p.begin_when(condition, None);
            for end in [Program::otherwise, Program::end] {
                let again = sine(p);
                p.push(Expression::new(ExpressionKind::Set, [result, again]));
                end(p);
            }
            let (result, after) = (p.push(Expression::new(ExpressionKind::Get, [result])), sine(p));
            p.apply(Operation::Add, &[result, after])
        });
        text.matches("sin(").count()
    };
    assert_eq!((sines(true), sines(false)), (1, 3));
}

#[test]
fn an_invalid_program_is_left_alone() {
    let mut p = Program::new();
    let one = p.literal(1.0);
    let sum = p.apply(Operation::Add, &[one, one]);
    let wrong = p.make(Type::VEC3F, &[sum]);
    p.set_fragment(&[wrong]);
    assert_eq!(p.fold_constants().unwrap_err().len(), 1);
    assert_eq!(p[sum], Expression::apply(Operation::Add, [one, one]));
}

#[test]
fn a_formula_follows_its_parameters_and_semantics() {
    struct At(Option<i32>);
    impl Uniforms for At {
        fn parameter(&self, name: &str) -> Option<Constant> {
            self.0.filter(|_| name == "pick").map(Constant::from)
        }

        fn semantic(&self, _: Semantic) -> Constant {
            10.0.into()
        }
    }
    let mut p = Program::new();
    let (time, pick, two) = (p.push(Semantic::Time), p.uniform("pick", 1), p.literal(2.0));
    let table = p.make(Type::FLOAT.array(2).unwrap(), &[time, two]);
    let picked = p.push(Expression::new(ExpressionKind::Index, [table, pick]));
    let product = p.apply(Operation::Multiply, &[picked, time]);
    let formula = Formula::of(&p, product).unwrap();
    assert!(formula.is_uniform());
    assert_eq!([None, Some(0)].map(|pick| formula.evaluate(&At(pick))), [20.0.into(), 100.0.into()]);

    let pixel = p.push(Semantic::FragCoord);
    assert!(!Formula::of(&p, pixel).unwrap().is_uniform());
    p.begin_stage(None);
    let inside = p.apply(Operation::Sin, &[time]);
    assert_eq!(Formula::of(&p, inside), None);
}

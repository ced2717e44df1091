//! An index that is proven to be in range is in range. Random integer arithmetic is run on the CPU to check that.

use fastrand::Rng;
use jess::shader::Operation::{
    Add, BitAnd, Clamp, Divide, Less, Max, Min, Mod, Multiply, Remainder, Select, ShiftRight, Subtract,
};
use jess::shader::{
    Constant, Expression, ExpressionId, ExpressionKind, Formula, Program, Semantic, Type, Uniforms, wgsl,
};

use super::Build;

const LENGTH: u32 = 8;
const INPUTS: [(&str, Type); 4] = [("i0", Type::INT), ("i1", Type::INT), ("u0", Type::UINT), ("u1", Type::UINT)];

/// Small numbers, and those beside the places where arithmetic wraps.
fn bits(rng: &mut Rng) -> u32 {
    let base: u32 = rng.choice([0, 0, 0, 0, 28, 1 << 16, 1 << 30, 1 << 31]).unwrap();
    base.wrapping_add_signed(if base == 0 { rng.i32(-2..=9) } else { rng.i32(-4..=4) })
}

struct Inputs([u32; 4]);

impl Uniforms for Inputs {
    fn parameter(&self, name: &str) -> Option<Constant> {
        INPUTS
            .iter()
            .zip(self.0)
            .find(|(input, _)| input.0 == name)
            .map(|(input, bits)| Constant::from_bits(input.1, [bits]))
    }

    fn semantic(&self, semantic: Semantic) -> Constant {
        Constant::zero(semantic.ty())
    }
}

fn integer(p: &mut Program, inputs: &[ExpressionId], rng: &mut Rng, ty: Type, depth: u32) -> ExpressionId {
    if depth == 0 || rng.u8(..5) == 0 {
        let input = inputs[rng.usize(..2) + if ty == Type::INT { 0 } else { 2 }];
        return if rng.bool() { input } else { p.literal(Constant::from_bits(ty, [bits(rng)])) };
    }
    let operation = rng.choice([Add, Subtract, Multiply, Divide, Remainder, Mod, Min, Max, BitAnd]).unwrap();
    let choice = rng.u8(..13);
    let mut next = |p: &mut Program, ty| integer(p, inputs, rng, ty, depth - 1);
    let (operation, operands) = match choice {
        0 => {
            let other = next(p, if ty == Type::INT { Type::UINT } else { Type::INT });
            return p.make(ty, &[other]);
        }
        1 => (ShiftRight, vec![next(p, ty), next(p, Type::UINT)]),
        2 => (Clamp, vec![next(p, ty), next(p, ty), next(p, ty)]),
        3 => (Select, vec![p.apply(Less, &inputs[..2]), next(p, ty), next(p, ty)]),
        _ => (operation, vec![next(p, ty), next(p, ty)]),
    };
    p.apply(operation, &operands)
}

#[test]
fn no_input_takes_a_proven_index_out_of_range() {
    let mut proven = 0;
    for seed in 0..crate::support::cases(10000) {
        let (mut rng, mut p) = (Rng::with_seed(seed), Program::new());
        let inputs = INPUTS.map(|(name, ty)| p.uniform(name, Constant::zero(ty)));
        let ty = if rng.bool() { Type::INT } else { Type::UINT };
        let index = integer(&mut p, &inputs, &mut rng, ty, 1 + seed as u32 % 3);
        let list = p.make(Type::FLOAT.array(LENGTH).unwrap(), &[]);
        let item = p.push(Expression::new(ExpressionKind::Index, [list, index]));
        p.set_fragment(&[item]);
        let Ok(module) = p.validate().map(|valid| wgsl::lower(&valid)) else { continue };
        if !module.proven().stays_in_range || p.constant(index).is_some() {
            continue;
        }
        proven += 1;
        let formula = Formula::of(&p, index).unwrap();
        for _ in 0..100 {
            let inputs = Inputs([(); 4].map(|()| bits(&mut rng)));
            let value = formula.evaluate(&inputs);
            assert!(value.bits()[0] < LENGTH, "seed {seed}: {value} from {:?}\n{}", inputs.0, module.source);
        }
    }
    assert!(proven > 200, "only {proven} indices were proven");
}

//! Writes several turns of a tight loop in one. Counting and testing would otherwise be a fifth of its work, and
//! NVIDIA's Vulkan driver does not do this by itself for a loop with a `break`, as its CUDA compiler does.

use crate::shader::{ExpressionId, ExpressionKind, Operation, Program};

/// A loop with fewer turns than this is left to the driver, which may unroll all of it.
const LEAST_TURNS: u32 = 64;
/// In a larger body, the counting hardly shows.
const MOST_NODES: usize = 24;

/// How a loop is unrolled.
#[derive(Clone, Copy)]
pub struct Unrolled<'a> {
    pub body: &'a [ExpressionId],
    /// How many times the body is written.
    pub copies: u32,
    /// How many times those copies run.
    pub rounds: u32,
}

impl<'a> Unrolled<'a> {
    /// It is `None` unless `opener` opens a tight loop whose count is a constant. `later` has the nodes that follow it.
    pub fn of(program: &Program, opener: ExpressionId, later: &'a [ExpressionId]) -> Option<Self> {
        let count = program.constant(program[opener].operands[0])?.bits()[0];
        // The largest Int stands for a loop that has no count, and a negative Int has bits above that.
        let copies = (2..=4).rfind(|&copies| count.is_multiple_of(copies));
        let copies = copies.filter(|_| (LEAST_TURNS..i32::MAX.cast_unsigned()).contains(&count))?;
        let is_inside = |id: &&ExpressionId| program.scopes(**id).any(|scope| scope == opener);
        let body = &later[..later.iter().take(MOST_NODES + 1).take_while(is_inside).count()];
        let is_tight = body.len() <= MOST_NODES && body.iter().all(|&id| is_cheap(&program[id].kind));
        is_tight.then_some(Self { body, copies, rounds: count / copies })
    }
}

/// Whether a node takes only a few instructions. `continue` is left out, since it would skip the later copies too.
fn is_cheap(kind: &ExpressionKind) -> bool {
    use ExpressionKind::{Apply, Bitcast, Break, Construct, Get, Otherwise, Set, Swizzle, When};
    use Operation::{
        Abs, Add, BitAnd, BitNot, BitOr, BitXor, Dot, Equal, Fma, Greater, GreaterEqual, Less, LessEqual, Max, Min,
        Multiply, Negate, NotEqual, Select, ShiftLeft, ShiftRight, Subtract,
    };
    matches!(
        kind,
        Apply(Add | Subtract | Multiply | Negate | Fma | Dot | Abs | Min | Max | Select)
            | Apply(Less | LessEqual | Greater | GreaterEqual | Equal | NotEqual)
            | Apply(BitAnd | BitOr | BitXor | BitNot | ShiftLeft | ShiftRight)
            | Construct(_)
            | Bitcast(_)
            | Swizzle(_)
            | Get
            | Set
            | When
            | Otherwise
            | Break
    )
}

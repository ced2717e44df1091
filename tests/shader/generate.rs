//! Random programs with control flow.
//!
//! Values that feed others are exact on any GPU: integers, and Floats kept to small multiples of a
//! quarter. An operation that rounds only reaches the output. So two runs of one program can be
//! compared closely, even though it branches on what it computes.

use fastrand::Rng;
use jess::shader::ExpressionKind as Kind;
use jess::shader::{
    Atomic, Compare, Constant, Declaration, DeclarationKind, Dimension, Element, Expression, ExpressionId, Function,
    Operation, Program, SampleKind, Sampler, Scalar, Semantic, Stage, Subgroup, TextureArgument, TextureOperation,
    TextureType, Type,
};

use super::Build;

/// How many Vec4u elements a runnable program writes at most.
pub const SLOTS: u32 = 256;

const SCALARS: [Scalar; 4] = [Scalar::Float, Scalar::Int, Scalar::UInt, Scalar::Bool];

pub struct Generator {
    rng: Rng,
    p: Program,
    /// Whether it keeps to what a lone compute thread can run with one buffer and its parameters.
    runnable: bool,
    stage: Stage,
    values: Vec<ExpressionId>,
    variables: Vec<(ExpressionId, Type)>,
    functions: Vec<(Function, Vec<Type>)>,
    loops: usize,
    depth: usize,
    output: ExpressionId,
    /// The component type written to each slot so far.
    slots: Vec<Scalar>,
}

/// A compute program for one thread, and the type of each slot that it may write.
pub fn runnable(seed: u64) -> (Program, Vec<Scalar>) {
    let mut this = Generator::new(seed, true);
    this.stage(Stage::Compute, 60);
    this.p.set_compute([1; 3]);
    (this.p, this.slots)
}

/// A program that uses anything, and may well be invalid.
pub fn any(seed: u64) -> Program {
    let mut this = Generator::new(seed, false);
    if seed.is_multiple_of(3) {
        this.stage(Stage::Compute, 14);
        this.p.set_compute([4, 2, 1]);
        return this.p;
    }
    let mut varyings = Vec::new();
    if seed % 3 == 1 {
        this.stage(Stage::Vertex, 6);
        for name in ["first", "second"] {
            let ty = Type::of(SCALARS[this.rng.usize(..3)], this.rng.u8(1..=4));
            varyings.push((this.p.varying(name, ty), this.value(ty)));
        }
        let position = this.value(Type::VEC4F);
        this.p.set_vertex(position, &varyings);
    }
    this.values = varyings.iter().map(|varying| this.p.push(varying.0)).collect();
    this.variables.clear();
    this.stage(Stage::Fragment, 12);
    let types = [Type::VEC4F, Type::UINT, Type::VEC2F];
    let colors: Vec<_> = types[..this.rng.usize(..=3)].iter().map(|&ty| this.value(ty)).collect();
    this.p.set_fragment(&colors);
    this.p
}

impl Generator {
    fn new(seed: u64, runnable: bool) -> Self {
        let mut p = Program::new();
        let output = p.leaf("output", DeclarationKind::Buffer(Element::plain(Type::VEC4U).unwrap()));
        let (values, variables, functions, slots) = Default::default();
        Self {
            rng: Rng::with_seed(seed),
            p,
            runnable,
            stage: Stage::Compute,
            values,
            variables,
            functions,
            loops: 0,
            depth: 0,
            output,
            slots,
        }
    }

    fn stage(&mut self, stage: Stage, statements: usize) {
        self.stage = stage;
        self.functions.clear();
        self.p.begin_stage(None);
        (0..statements).for_each(|_| self.statement());
        for (variable, _) in self.variables.clone() {
            let value = self.push(Kind::Get, &[variable]);
            self.observe(value);
        }
    }

    fn push(&mut self, kind: Kind, operands: &[ExpressionId]) -> ExpressionId {
        self.p.push(Expression::new(kind, operands))
    }

    fn ty(&mut self) -> Type {
        match self.rng.u8(..8) {
            0 => Type::Matrix(self.rng.u8(2..=4)),
            1 if !self.runnable => Type::of(Scalar::Half, self.rng.u8(1..=4)),
            _ => Type::of(SCALARS[self.rng.usize(..4)], self.rng.u8(1..=4)),
        }
    }

    fn constant(&mut self, ty: Type) -> Constant {
        let (scalar, neutral) = (ty.scalar().unwrap(), self.rng.u8(..10));
        let mut bits = || match (scalar, self.rng.u8(..8)) {
            (Scalar::Float | Scalar::Half, _) if neutral < 2 => f32::from(neutral).to_bits(),
            (_, _) if neutral < 2 => neutral.into(),
            (Scalar::Float | Scalar::Half, _) => (self.rng.i32(-20..=20) as f32 / 4.0).to_bits(),
            (Scalar::Bool, _) => self.rng.u32(..2),
            (_, 0) => self.rng.choice([0x8000_0000, 0x7fff_ffff, u32::MAX]).unwrap(),
            (_, 1) => self.rng.u32(..),
            (Scalar::Int, _) => self.rng.i32(-9..=9) as u32,
            _ => self.rng.u32(..20),
        };
        Constant::from_bits(ty, (0..ty.components()).map(|_| bits()).collect::<Vec<_>>())
    }

    fn value(&mut self, ty: Type) -> ExpressionId {
        let known: Vec<_> = self.values.iter().copied().filter(|&value| self.p.ty(value) == Some(ty)).collect();
        let constant = self.constant(ty);
        match (self.rng.u8(..6), self.rng.choice(known)) {
            (0..=2, Some(value)) => value,
            (3, _) if ty.layout().is_some() && ty.scalar() != Some(Scalar::Half) => {
                self.p.uniform(&format!("p{}", self.p.len()), constant)
            }
            _ => self.p.literal(constant),
        }
    }

    fn operation(&mut self) {
        let operation = *self.rng.choice(Operation::ALL).unwrap();
        if operation.is_derivative() && self.stage != Stage::Fragment {
            return;
        }
        let fitting = (0..2000).find_map(|_| {
            let base = self.ty();
            let (scalar, width, _) = base.shape().unwrap();
            let near = [
                base,
                base,
                base,
                base,
                Type::Scalar(scalar),
                Type::of(SCALARS[self.rng.usize(..4)], width),
                Type::UINT,
            ];
            let types: Vec<_> = (0..operation.arity()).map(|_| self.rng.choice(near).unwrap()).collect();
            operation.result(&types).map(|_| types)
        });
        let rounds = self.runnable && fitting.as_ref().is_some_and(|types| rounds(operation, types));
        let mut operands: Vec<_> = fitting.into_iter().flatten().map(|ty| self.value(ty)).collect();
        if rounds {
            operands = operands.into_iter().map(|operand| self.in_every_domain(operand)).collect();
        }
        if self.runnable && operation == Operation::Clamp {
            operands[2] = self.p.apply(Operation::Max, &operands[1..]);
        }
        let result = self.p.apply(operation, &operands);
        self.observe(result);
        if !rounds {
            self.keep(result);
        }
    }

    /// A Float between 0 and 1, where nearly every function has a value and no steep slope.
    fn in_every_domain(&mut self, value: ExpressionId) -> ExpressionId {
        if !matches!(self.p.ty(value).and_then(Type::lanes), Some((Scalar::Float, _))) {
            return value;
        }
        let [quarter, span, start] =
            [0.25, 0.75, 0.125 + self.rng.u8(..64) as f32 / 1024.0].map(|number| self.p.literal(number));
        let value = self.p.apply(Operation::Multiply, &[value, quarter]);
        let value = self.p.apply(Operation::Fract, &[value]);
        self.p.apply(Operation::Fma, &[value, span, start])
    }

    /// Lets later code use a value, once it is small and exact again.
    fn keep(&mut self, mut value: ExpressionId) {
        match self.p.ty(value).and_then(Type::shape) {
            Some((Scalar::Float, _, 1)) => {
                let [low, high, four, quarter] = [-30.0, 30.0, 4.0, 0.25].map(|number: f32| self.p.literal(number));
                value = self.p.apply(Operation::Clamp, &[value, low, high]);
                value = self.p.apply(Operation::Multiply, &[value, four]);
                value = self.p.apply(Operation::Floor, &[value]);
                value = self.p.apply(Operation::Multiply, &[value, quarter]);
            }
            Some((Scalar::Float, ..)) if self.runnable => return,
            None => return,
            _ => {}
        }
        self.values.extend(self.p.ty(value).map(|_| value));
    }

    /// Writes a value to a slot of its own.
    fn observe(&mut self, value: ExpressionId) {
        let Some((scalar, width, columns)) = self.p.ty(value).and_then(Type::shape) else { return };
        if self.stage == Stage::Vertex || self.slots.len() == SLOTS as usize {
            return;
        }
        if columns > 1 {
            let column = self.p.literal(self.rng.u32(..u32::from(columns)));
            let column = self.push(Kind::Index, &[value, column]);
            return self.observe(column);
        }
        let ty = Type::of(Scalar::UInt, width);
        let bits = self.push(
            if matches!(scalar, Scalar::Bool | Scalar::Half) { Kind::Construct(ty) } else { Kind::Bitcast(ty) },
            &[value],
        );
        let padding = self.p.literal(0u32);
        let wide = self.p.make(Type::VEC4U, &[bits, padding, padding, padding][..5 - usize::from(width)]);
        let slot = self.p.literal(self.slots.len() as u32);
        self.push(Kind::Store(0), &[self.output, slot, wide]);
        self.slots.push(scalar);
    }

    fn reshape(&mut self) {
        let (from, to) = (self.ty(), self.ty());
        let value = self.value(from);
        let index = self.value(Type::UINT);
        let two = self.p.literal(2u32);
        let index = self.p.apply(Operation::Remainder, &[index, two]);
        let result = match self.rng.u8(..6) {
            0 | 1 => self.p.make(to, &[value]),
            2 => self.p.push(Expression::swizzle(value, self.rng.choice(["y", "yx", "zzx", "abgr"]).unwrap())),
            3 => self.push(Kind::Index, &[value, index]),
            4 => {
                let other = self.value(from);
                let table = self.p.make(from.array(2).unwrap(), &[value, other]);
                self.push(Kind::Index, &[table, index])
            }
            _ => {
                let parts: Vec<_> =
                    (0..to.components()).map(|_| self.value(Type::Scalar(to.scalar().unwrap()))).collect();
                self.p.make(to, &parts)
            }
        };
        self.observe(result);
        self.keep(result);
    }

    fn statement(&mut self) {
        let may_nest = self.depth < 3;
        match self.rng.u8(..if self.runnable { 18 } else { 29 }) {
            0 | 1 => self.reshape(),
            2 => {
                let ty = self.ty();
                let first = self.value(ty);
                let variable = self.push(Kind::Variable, &[first]);
                self.variables.push((variable, ty));
            }
            3..=5 => self.use_variable(),
            6 | 7 if may_nest => self.when(),
            8 if may_nest => self.repeat(),
            9 if may_nest => self.call(),
            18..=22 => self.texture(),
            23 | 24 => self.memory(),
            25 | 26 => {
                let semantic = self.p.push(*self.rng.choice(Semantic::ALL).unwrap());
                self.keep(semantic);
            }
            27 => match self.stage {
                Stage::Compute => drop(self.p.push(Kind::Barrier)),
                Stage::Fragment if self.rng.bool() => drop(self.p.push(Kind::Discard)),
                Stage::Fragment => {
                    let depth = self.value(Type::FLOAT);
                    self.push(Kind::WriteDepth, &[depth]);
                }
                _ => {
                    let input = self.p.leaf(&format!("a{}", self.p.len()), DeclarationKind::VertexInput(Type::VEC4F));
                    self.keep(input);
                }
            },
            28 if self.stage != Stage::Vertex => self.subgroup(),
            _ => self.operation(),
        }
    }

    /// Tries operands at random until they are well typed.
    fn subgroup(&mut self) {
        let operation = *self.rng.choice(Subgroup::ALL).unwrap();
        for _ in 0..100 {
            let (ty, lane) = (self.ty(), Type::Scalar(SCALARS[self.rng.usize(1..3)]));
            let operands = [self.value(ty), self.value(lane)];
            let result = self.push(Kind::Subgroup(operation), &operands[..1 + usize::from(operation.takes_lane())]);
            if self.p.ty(result).is_some() {
                self.observe(result);
                return self.keep(result);
            }
        }
    }

    fn use_variable(&mut self) {
        let Some((variable, ty)) = self.rng.choice(self.variables.clone()) else { return };
        let (mut operands, mut ty) = (vec![variable], ty);
        if let Some((element, length)) = ty.indexed().filter(|_| self.rng.bool()) {
            operands.push(self.p.literal(self.rng.u32(..length)));
            ty = element;
        }
        let now = self.push(Kind::Get, &operands);
        self.values.push(now);
        operands.push(self.value(ty));
        self.push(Kind::Set, &operands);
    }

    fn body(&mut self, first: &[ExpressionId]) {
        let (values, variables) = (self.values.len(), self.variables.len());
        self.values.extend(first);
        self.depth += 1;
        (0..self.rng.usize(..6)).for_each(|_| self.statement());
        self.depth -= 1;
        self.values.truncate(values);
        self.variables.truncate(variables);
    }

    fn when(&mut self) {
        let ty = Type::Scalar(SCALARS[self.rng.usize(..3)]);
        let operands = [self.value(ty), self.value(ty)];
        let condition = self.p.apply(Operation::Less, &operands);
        self.p.begin_when(condition, None);
        self.body(&[]);
        if self.loops > 0 && self.rng.bool() {
            self.p.push(if self.rng.bool() { Kind::Break } else { Kind::Continue });
        }
        if self.rng.bool() {
            self.p.otherwise();
            self.body(&[]);
        }
        self.p.end();
    }

    fn repeat(&mut self) {
        let most = if self.rng.bool() { self.p.literal(3) } else { self.p.literal(3u32) };
        let count = self.value(self.p.ty(most).unwrap());
        let count = self.p.apply(Operation::Min, &[count, most]);
        let counter = self.p.begin_loop(count, None);
        self.loops += 1;
        self.body(&[counter]);
        self.loops -= 1;
        self.p.end();
    }

    fn call(&mut self) {
        if self.functions.is_empty() || self.rng.bool() {
            let types: Vec<_> = (0..self.rng.usize(..3)).map(|_| self.ty()).collect();
            let arguments = self.p.begin_function("helper", &types, None);
            let outer = (
                std::mem::replace(&mut self.values, arguments),
                std::mem::take(&mut self.variables),
                std::mem::take(&mut self.loops),
            );
            self.depth += 1;
            (0..4).for_each(|_| self.statement());
            self.depth -= 1;
            let results = self.values[self.values.len().saturating_sub(self.rng.usize(..3))..].to_vec();
            self.functions.push((self.p.end_function(&results), types));
            (self.values, self.variables, self.loops) = outer;
        }
        let (function, types) = self.rng.choice(self.functions.clone()).unwrap();
        let arguments: Vec<_> = types.into_iter().map(|ty| self.value(ty)).collect();
        for result in self.p.call(function, &arguments, None) {
            self.observe(result);
            self.values.push(result);
        }
    }

    /// Tries accesses at random until one is well typed.
    fn texture(&mut self) {
        use TextureArgument::{Bias, Dx, Dy, Layer, Level, Sample};
        use TextureOperation as Op;
        let dimension = self.rng.choice([Dimension::D2, Dimension::D2Array, Dimension::Cube, Dimension::D3]).unwrap();
        let kind = self.rng.choice([
            SampleKind::Float,
            SampleKind::UInt,
            if dimension == Dimension::D3 { SampleKind::Float } else { SampleKind::Depth },
        ]);
        let ty = TextureType {
            dimension,
            kind: kind.unwrap(),
            multisampled: dimension == Dimension::D2 && self.rng.u8(..3) == 0,
        };
        let name = format!("t{}", self.p.len());
        let texture = self.p.leaf(&name, Declaration::texture("", ty).kind);
        let mut state = Sampler::default();
        state.compare = (ty.kind == SampleKind::Depth && self.rng.bool()).then_some(Compare::Less);
        let sampler = self.p.leaf(&name, DeclarationKind::Sampler(Some(state)));
        let operation = self
            .rng
            .choice([
                Op::Sample,
                Op::Sample,
                Op::Sample,
                Op::Gather(0),
                Op::Gather(2),
                Op::Load,
                Op::Load,
                Op::Size,
                Op::Layers,
                Op::Levels,
            ])
            .unwrap();
        for _ in 0..100 {
            let axes = self.rng.u8(2..=3);
            let mut operands = vec![texture];
            let texel = Type::of(SCALARS[self.rng.usize(..3)], axes);
            match operation {
                Op::Sample | Op::Gather(_) => operands.extend([sampler, self.value(Type::of(Scalar::Float, axes))]),
                Op::Load => operands.push(self.value(texel)),
                _ => {}
            }
            let sets: [&[TextureArgument]; 6] =
                [&[], &[Level], &[Bias], &[Dx, Dy], &[TextureArgument::Compare], &[Sample]];
            let mut arguments = Vec::new();
            for argument in self.rng.choice(sets).unwrap().iter().copied().chain(self.rng.bool().then_some(Layer)) {
                let ty = if matches!(argument, Dx | Dy) {
                    Type::of(Scalar::Float, axes)
                } else {
                    Type::Scalar(SCALARS[self.rng.usize(..3)])
                };
                arguments.push((argument, self.value(ty)));
            }
            let result = self.p.push(Expression::texture(operation, operands.clone(), arguments.clone()));
            if self.p.ty(result).is_none() {
                continue;
            }
            let is_plain = arguments.iter().all(|argument| argument.0 == Layer) && ty.kind != SampleKind::Depth;
            if operation == Op::Load && is_plain && self.stage != Stage::Vertex {
                operands.push(result);
                self.p.push(Expression::texture(Op::Store, operands, arguments));
            }
            self.observe(result);
            return self.keep(result);
        }
    }

    fn memory(&mut self) {
        let types = [
            Type::UINT,
            Type::INT,
            Type::VEC3F,
            Type::MAT3F,
            Type::VEC2F,
            Type::MAT2F,
            Type::HALF,
            Type::of(Scalar::Half, 3),
        ];
        let fields: Vec<_> =
            (0..self.rng.usize(1..4)).map(|field| (format!("f{field}"), self.rng.choice(types).unwrap())).collect();
        let element = if self.rng.bool() { Element::plain(fields[0].1) } else { Element::structure(fields) }.unwrap();
        let is_shared = self.stage == Stage::Compute && self.rng.bool();
        let kind = if is_shared {
            DeclarationKind::Shared(element.clone(), 8)
        } else {
            DeclarationKind::Buffer(element.clone())
        };
        let memory = self.p.leaf(&format!("b{}", self.p.len()), kind);
        for _ in 0..3 {
            let field = self.rng.usize(..element.fields().len());
            let (ty, index_type) = (element.fields()[field].ty, Type::Scalar(SCALARS[self.rng.usize(1..3)]));
            let operands = [memory, self.value(index_type), self.value(ty), self.value(ty)];
            let result = match (
                self.rng.u8(..if self.stage == Stage::Vertex { 2 } else { 5 }),
                *self.rng.choice(Atomic::ALL).unwrap(),
            ) {
                (0, _) => self.push(Kind::Load(field), &operands[..2]),
                (1, _) => self.push(Kind::Count, &operands[..1]),
                (2 | 3, atomic) if ty.components() == 1 => self.push(
                    Kind::Atomic(atomic, field),
                    &operands[..if atomic == Atomic::CompareExchange { 4 } else { 3 }],
                ),
                _ => self.push(Kind::Store(field), &operands[..3]),
            };
            self.observe(result);
            self.keep(result);
        }
    }
}

/// Whether an operation on small multiples of a quarter can give what a Float cannot hold exactly.
fn rounds(operation: Operation, types: &[Type]) -> bool {
    use Operation::*;
    let is_exact = matches!(
        operation,
        Add | Subtract
            | Multiply
            | Negate
            | Less
            | LessEqual
            | Greater
            | GreaterEqual
            | Equal
            | NotEqual
            | Select
            | Abs
            | Sign
            | Min
            | Max
            | Clamp
            | Saturate
            | Floor
            | Ceil
            | Round
            | Trunc
            | Fract
            | ModfFract
            | FrexpFract
            | FrexpExponent
            | Mix
            | Step
            | Fma
            | QuantizeToF16
            | Dot
            | Cross
            | Reflect
            | FaceForward
            | Transpose
    );
    let gives_floats = operation.result(types).and_then(Type::scalar) == Some(Scalar::Float);
    !is_exact && (gives_floats || types[0].scalar() == Some(Scalar::Float))
}

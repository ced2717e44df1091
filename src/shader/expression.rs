use std::fmt;

use super::{
    Check, Constant, DeclarationId, Few, Operation, Semantic, Subgroup, TextureArgument, TextureOperation, Type,
};

/// Names a node of one program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ExpressionId {
    pub(super) index: u32,
    pub(super) program: u32,
}

/// Only the index is hashed, since a map seldom holds the ids of two programs.
impl std::hash::Hash for ExpressionId {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u32(self.index);
    }
}

impl ExpressionId {
    /// Its position in the arena.
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// The node at a position of a [`Program::arena`](super::Program::arena).
    #[cfg(feature = "lua")]
    pub(crate) fn in_arena(index: usize) -> Self {
        Self { index: index as u32, program: 0 }
    }
}

/// One node: a value to compute or a statement to run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expression {
    /// What it does.
    pub kind: ExpressionKind,
    /// What it reads, in the order that its kind gives.
    pub operands: Few<ExpressionId>,
}

/// What a node does. Each kind's operands are listed in brackets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ExpressionKind {
    /// A constant.
    Literal(Constant),
    /// Whatever was declared.
    Declared(DeclarationId),
    /// A value that the renderer provides.
    Semantic(Semantic),
    /// An operator or built-in function (its arguments).
    Apply(Operation),
    /// Splats, joins or converts, as WGSL's constructors do (the parts). With none, it is zero.
    Construct(Type),
    /// The same bits as another type (a value).
    Bitcast(Type),
    /// Some components (a vector).
    Swizzle(Swizzle),
    /// A component, column or element (a vector, matrix or array; an integer).
    Index,
    /// An access to a texture (the texture; what the operation lists; one for each argument).
    Texture(TextureOperation, Vec<TextureArgument>),
    /// One field of an element, or zero out of range (a buffer; an index). Where the field is an array, this
    /// and the next two kinds take one more operand to mean one item of it, and an atomic must.
    Load(usize),
    /// Sets one field of an element, unless it is out of range (a buffer; an index; a value).
    Store(usize),
    /// Updates one integer field and gives its old value (a buffer; an index; for a
    /// compare-exchange, the expected value; a value).
    Atomic(Atomic, usize),
    /// The number of elements, as a UInt (a buffer).
    Count,
    /// A variable (its first value). Only `Get` and `Set` take it.
    Variable,
    /// A variable's value at this point (the variable; perhaps an index into it).
    Get,
    /// Changes a variable (the variable; perhaps an index into it; a value).
    Set,
    /// Leaves the innermost loop.
    Break,
    /// Starts the innermost loop's next round.
    Continue,
    /// Drops the fragment.
    Discard,
    /// Replaces the fragment's depth (a Float).
    WriteDepth,
    /// Waits for the whole workgroup, whose stores are then visible to each other.
    Barrier,
    /// The same for stores to workgroup memory alone.
    WorkgroupBarrier,
    /// Shares values between the threads of a subgroup (a value; for some, an integer).
    Subgroup(Subgroup),
    /// What only tests and the probe run.
    #[doc(hidden)]
    Check(Check),
    /// Opens a stage's body. [`Program`](super::Program)'s methods make this kind and those below.
    Stage,
    /// Opens a function's body: its name and the types of its arguments.
    Function(String, Vec<Type>),
    /// One argument of the function around it.
    Argument(usize),
    /// Opens a body that runs if a condition holds (a Bool).
    When,
    /// Opens a body that runs if it does not (the `When`).
    Otherwise,
    /// Opens a body that runs a number of times (an integer). `Get` gives the Int that counts them.
    Loop,
    /// Ends a stage or function (its results; its statements).
    Finish {
        /// How many of the operands are results.
        results: usize,
        /// Whether running it matters even when no result is read.
        effects: bool,
    },
    /// Runs a function (its `Finish`; its arguments).
    Call,
    /// One result (a `Call`).
    Result(usize),
    /// Stands for something that was wrong.
    Poison,
}

/// An atomic update.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Atomic {
    Add,
    Sub,
    Min,
    Max,
    And,
    Or,
    Xor,
    Exchange,
    CompareExchange,
}

impl Atomic {
    /// Every update.
    pub const ALL: &[Self] = &[
        Self::Add,
        Self::Sub,
        Self::Min,
        Self::Max,
        Self::And,
        Self::Or,
        Self::Xor,
        Self::Exchange,
        Self::CompareExchange,
    ];
}

/// Its name in scripts, such as `atomicAdd`.
impl fmt::Display for Atomic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "atomic{self:?}")
    }
}

/// One to four components of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swizzle([Option<u8>; 4]);

impl Swizzle {
    /// Reads letters from `xyzw`, or from `rgba`.
    pub fn parse(letters: &str) -> Option<Self> {
        let from = |set: &str| {
            let mut lanes = [None; 4];
            for (position, letter) in letters.chars().enumerate() {
                *lanes.get_mut(position)? = Some(set.find(letter)? as u8);
            }
            lanes[0].map(|_| Self(lanes))
        };
        from("xyzw").or_else(|| from("rgba"))
    }

    /// The components, from 0.
    pub fn lanes(self) -> impl Iterator<Item = u8> {
        self.0.into_iter().flatten()
    }
}

impl fmt::Display for Swizzle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lanes().try_for_each(|lane| f.write_str(["x", "y", "z", "w"][usize::from(lane % 4)]))
    }
}

impl ExpressionKind {
    /// Whether it is a name or number, which takes no line of its own in the WGSL.
    pub(crate) fn is_leaf(&self) -> bool {
        matches!(self, Self::Literal(_) | Self::Declared(_) | Self::Semantic(_) | Self::Argument(_))
    }

    /// Whether its value follows from its operands' values alone.
    pub(crate) fn is_arithmetic(&self) -> bool {
        match self {
            Self::Apply(operation) => !operation.is_derivative(),
            _ => matches!(self, Self::Construct(_) | Self::Bitcast(_) | Self::Swizzle(_) | Self::Index),
        }
    }

    /// Whether it is sound only where a program's own methods put it.
    pub(super) fn is_structure(&self) -> bool {
        let opens = matches!(self, Self::Stage | Self::Function(..) | Self::When | Self::Otherwise | Self::Loop);
        opens || matches!(self, Self::Argument(_) | Self::Finish { .. } | Self::Poison)
    }

    /// Whether it changes something outside its own function.
    pub(crate) fn is_effect(&self) -> bool {
        matches!(
            self,
            Self::Store(_)
                | Self::Atomic(..)
                | Self::Texture(TextureOperation::Store, _)
                | Self::Discard
                | Self::WriteDepth
                | Self::Barrier
                | Self::WorkgroupBarrier
        )
    }

    /// What messages call it.
    pub(crate) fn name(&self) -> String {
        let word = match self {
            Self::Apply(operation) => operation.name(),
            Self::Texture(operation, _) => operation.name(),
            Self::Subgroup(operation) => operation.name(),
            Self::Construct(Type::Array { .. }) => "array",
            Self::Construct(ty) => return ty.constructor(),
            Self::Atomic(atomic, _) => return atomic.to_string(),
            Self::Semantic(semantic) => semantic.name(),
            Self::Bitcast(_) => "bitcast",
            Self::Swizzle(_) => "swizzle",
            Self::Index => "index",
            Self::Load(_) => "load",
            Self::Store(_) => "store",
            Self::Count => "count",
            Self::Variable => "var",
            Self::Get => "get",
            Self::Set => "set",
            Self::Break => "breakLoop",
            Self::Continue => "continueLoop",
            Self::Discard => "discard",
            Self::WriteDepth => "writeDepth",
            Self::Barrier => "barrier",
            Self::WorkgroupBarrier => "workgroupBarrier",
            Self::Check(_) => "assert",
            Self::When | Self::Otherwise => "when",
            Self::Loop => "loop",
            Self::Call | Self::Result(_) => "call",
            Self::Stage | Self::Function(..) | Self::Finish { .. } => "body",
            Self::Literal(_) | Self::Declared(_) | Self::Argument(_) | Self::Poison => "value",
        };
        word.to_owned()
    }
}

impl Expression {
    /// A node of any kind.
    pub fn new(kind: ExpressionKind, operands: impl AsRef<[ExpressionId]>) -> Self {
        Self { kind, operands: operands.as_ref().iter().copied().collect() }
    }

    /// A constant.
    pub fn literal(constant: impl Into<Constant>) -> Self {
        ExpressionKind::Literal(constant.into()).into()
    }

    /// An operator or built-in function.
    pub fn apply(operation: Operation, operands: impl AsRef<[ExpressionId]>) -> Self {
        Self::new(ExpressionKind::Apply(operation), operands)
    }

    /// A constructor or conversion.
    pub fn construct(ty: Type, parts: impl AsRef<[ExpressionId]>) -> Self {
        Self::new(ExpressionKind::Construct(ty), parts)
    }

    /// A swizzle such as `"xy"` or `"rgb"`. Other letters make the program invalid.
    pub fn swizzle(vector: ExpressionId, letters: &str) -> Self {
        Self::new(ExpressionKind::Swizzle(Swizzle::parse(letters).unwrap_or(Swizzle([None; 4]))), [vector])
    }

    /// A sample at the mip that the fragment stage chooses.
    pub fn sample(texture: ExpressionId, sampler: ExpressionId, uv: ExpressionId) -> Self {
        Self::texture(TextureOperation::Sample, [texture, sampler, uv], [])
    }

    /// Any access to a texture: the operands that `operation` lists, then its optional arguments.
    pub fn texture(
        operation: TextureOperation,
        operands: impl AsRef<[ExpressionId]>,
        arguments: impl IntoIterator<Item = (TextureArgument, ExpressionId)>,
    ) -> Self {
        let (names, values): (Vec<_>, Vec<_>) = arguments.into_iter().unzip();
        Self::new(ExpressionKind::Texture(operation, names), [operands.as_ref(), &values].concat())
    }
}

impl From<ExpressionKind> for Expression {
    fn from(kind: ExpressionKind) -> Self {
        Self { kind, operands: Few::default() }
    }
}

impl From<Constant> for Expression {
    fn from(constant: Constant) -> Self {
        Self::literal(constant)
    }
}

impl From<Semantic> for Expression {
    fn from(semantic: Semantic) -> Self {
        ExpressionKind::Semantic(semantic).into()
    }
}

impl From<DeclarationId> for Expression {
    fn from(declaration: DeclarationId) -> Self {
        ExpressionKind::Declared(declaration).into()
    }
}

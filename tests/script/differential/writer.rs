//! Writes one random Luau module, and keeps track of the names in scope as it goes.
//!
//! The module returns `make(shader, tools, emit)`. That declares some shared state and helpers, and returns a function
//! of three numbers with three results. `emit(x)` is an effect outside Luau: on the GPU it stores to a buffer.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Number,
    /// A number that no other statement may assign, such as the one that ends a `while`.
    Fixed,
    /// The counter of a `for` over whole numbers.
    Counter,
    /// A counter that goes from 1 to at most 3 between plain bounds, so that it can index a `List`.
    Index,
    Flag,
    Vector,
    /// A `shader.var`.
    Variable,
    /// A table whose fields change, perhaps through an alias. Its name always means the same table.
    Object,
    /// A table whose fields never change. Its name may be given any other record.
    Record,
    /// A table with no alias. Its fields change, and its name may be given a new table.
    Owned,
    /// A table that keeps its `value` elsewhere, through `__index` and `__newindex`.
    Proxy,
    /// A list of three numbers.
    List,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Results {
    Nothing,
    Number,
    TwoNumbers,
    Flag,
    Record,
}

#[derive(Clone)]
pub(super) struct Callee {
    pub name: String,
    pub parameters: Vec<Kind>,
    pub results: Results,
    /// About how many statements one call runs.
    pub cost: u32,
}

/// What surrounds the statement being written.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub results: Results,
    pub can_break: bool,
    pub can_break_loop: bool,
    /// The most times that the loops of this function run the statement.
    pub turns: u32,
    pub depth: usize,
}

pub(super) struct Writer {
    pub random: Rng,
    pub names: Vec<(String, Kind)>,
    pub callees: Vec<Callee>,
    pub context: Context,
    pub statements_left: u32,
    pub cost: u32,
    pub has_metatables: bool,
    /// Whether vectors, and `shader.when`, `loop`, `var`, `select` and `func`, are mixed in.
    pub has_primitives: bool,
    /// Whether objects and records are confused, so that a write may tell a merged table from its original.
    pub is_daring: bool,
    text: String,
    names_made: u32,
}

pub(super) fn module(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut writer = Writer {
        statements_left: random.u32(2..24),
        has_metatables: random.bool(),
        has_primitives: random.u32(..3) == 0,
        is_daring: random.u32(..12) == 0,
        random,
        names: Vec::new(),
        callees: Vec::new(),
        context: Context { results: Results::TwoNumbers, can_break: false, can_break_loop: false, turns: 1, depth: 0 },
        cost: 0,
        text: String::new(),
        names_made: 0,
    };
    writer.nested("return function(shader, tools, emit)", Writer::shared_state_and_main);
    writer.line("end");
    writer.text
}

impl Writer {
    fn shared_state_and_main(&mut self) {
        for _ in 0..self.random.u32(..4) {
            self.declaration();
        }
        if self.one_in(4) {
            let (name, value) = (self.fresh("global"), self.constant());
            self.line(&format!("{name} = {value}"));
            self.names.push((name, Kind::Number));
        }
        for _ in 0..self.random.u32(..3).min(self.statements_left / 6) {
            self.callee();
        }
        self.nested("local function main(a, b, c)", |writer| {
            writer.names.extend(["a", "b", "c"].map(|name| (name.to_owned(), Kind::Number)));
            writer.statement();
            for callee in 0..writer.callees.len() {
                writer.call_statement(callee);
            }
            while writer.statements_left > 0 {
                writer.statement();
            }
            let (first, second) = (writer.number(2), writer.checksum());
            writer.line(&format!("return {first}, {second}"));
        });
        self.line("end");
        self.nested("return function(a, b, c)", |writer| {
            writer.line("local first, second = main(a, b, c)");
            let shared = writer.checksum();
            writer.line(&format!("return first, second, {shared}"));
        });
        self.line("end");
    }

    /// A weighted sum of everything in scope.
    fn checksum(&self) -> String {
        let terms = self.names.iter().flat_map(|(name, kind)| match kind {
            Kind::Flag => vec![format!("(if {name} then 1 else 0)")],
            Kind::Object | Kind::Record | Kind::Owned | Kind::Vector => vec![format!("{name}.x"), format!("{name}.y")],
            Kind::List => (1..=3).map(|index| format!("{name}[{index}]")).collect(),
            Kind::Proxy => vec![format!("{name}.value")],
            Kind::Variable => vec![format!("{name}:get()")],
            Kind::Number | Kind::Fixed | Kind::Counter | Kind::Index => vec![name.clone()],
        });
        let weighted: Vec<_> = terms.zip(1..).map(|(term, weight)| format!("{term} * {weight}")).collect();
        if weighted.is_empty() { "0".into() } else { weighted.join(" + ") }
    }

    pub fn line(&mut self, line: &str) {
        self.text += &format!("{}{line}\n", "\t".repeat(self.context.depth));
    }

    /// Writes a heading, and then a scope under it. The caller writes the `end`.
    pub fn nested(&mut self, heading: &str, body: impl FnOnce(&mut Self)) {
        self.line(heading);
        let (names, callees, context) = (self.names.len(), self.callees.len(), self.context);
        self.context.depth += 1;
        body(self);
        self.names.truncate(names);
        self.callees.truncate(callees);
        self.context = context;
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        self.names_made += 1;
        format!("{stem}{}", self.names_made)
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    /// One of the names in scope that has one of these kinds.
    pub fn name(&mut self, kinds: &[Kind]) -> Option<String> {
        let fitting: Vec<_> = self.names.iter().filter(|(_, kind)| kinds.contains(kind)).collect();
        self.random.choice(fitting).map(|(name, _)| name.clone())
    }
}

//! Writes the statements of a stage or function.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::Stages;
use super::bindings::{Bindings, Reading};
use super::text::{self, Identifiers};
use super::unroll::Unrolled;
use crate::shader::usage::Unit;
use crate::shader::{Expression, ExpressionId, ExpressionKind, Few, Leaf, Program, Type, ValidProgram};

/// Comes between a line's code and the index of its node, where lines are marked.
pub const MARK: char = '\0';

pub struct Writer<'a> {
    pub(super) valid: &'a ValidProgram<'a>,
    pub(super) program: &'a Program,
    pub(super) bindings: &'a Bindings,
    values: Values,
    /// Functions that WGSL lacks.
    helpers: BTreeSet<&'static str>,
    /// Only an entry point has the stage's inputs, so a function reads one through a private variable. The key is the
    /// input's text in the entry point, and the value is the variable, its type, and the stages that must set it.
    carried: BTreeMap<String, (String, Type, Stages)>,
    names: Identifiers,
    text: String,
    /// The bodies open in `text`, within the unit's own.
    open: Vec<ExpressionId>,
    next_name: usize,
    /// The name that the node being written takes from the script, if it takes one.
    lent: Option<&'a str>,
    /// Whether a discard only sets a flag until the stage ends. WGSL says that a discarded pixel goes on giving its
    /// neighbours derivatives, but naga ends it at once.
    pub(super) defers_discard: bool,
    /// See [`Options::threads_fit_stores`](super::Options::threads_fit_stores).
    pub(super) threads_fit_stores: bool,
    marks_lines: bool,
}

/// The text that stands for each node written so far, all in one string.
struct Values {
    text: String,
    spans: Vec<Range<usize>>,
}

impl Values {
    fn get(&self, id: ExpressionId) -> &str {
        &self.text[self.spans[id.index()].clone()]
    }

    fn set(&mut self, id: ExpressionId, write: impl FnOnce(&mut String)) {
        let start = self.text.len();
        write(&mut self.text);
        self.spans[id.index()] = start..self.text.len();
    }
}

impl<'a> Writer<'a> {
    pub fn new(valid: &'a ValidProgram<'a>, bindings: &'a Bindings, marks_lines: bool) -> Self {
        Self {
            valid,
            program: valid.program,
            bindings,
            values: Values {
                text: String::with_capacity(valid.program.len() * 8),
                spans: vec![0..0; valid.program.len()],
            },
            helpers: BTreeSet::new(),
            carried: BTreeMap::new(),
            names: Identifiers::default(),
            text: String::new(),
            open: Vec::new(),
            next_name: 0,
            lent: None,
            defers_discard: valid.usage.discards && valid.program.needs_neighbors_after_discard(),
            threads_fit_stores: false,
            marks_lines,
        }
    }

    /// The sections that the bodies turned out to need.
    pub fn globals(self) -> Vec<String> {
        let depth = self.valid.usage.writes_depth.then_some(("frag_depth", Type::FLOAT));
        let private = self
            .carried
            .values()
            .map(|(name, ty, _)| (name.as_str(), *ty))
            .chain(depth)
            .chain(self.defers_discard.then_some(("discarded", Type::BOOL)));
        let lines: Vec<_> = private.map(|(name, ty)| format!("var<private> {name}: {};", ty.wgsl())).collect();
        (!lines.is_empty())
            .then(|| lines.join("\n"))
            .into_iter()
            .chain(self.helpers.into_iter().map(str::to_owned))
            .collect()
    }

    pub fn function(&mut self, unit: &Unit) -> String {
        let program = self.program;
        let Some(ExpressionKind::Function(name, arguments)) =
            program.scope(unit.finish).map(|opener| &program[opener].kind)
        else {
            return String::new();
        };
        let name = self.names.claim("f", name);
        let arguments: Vec<_> = arguments.iter().enumerate().map(|(at, ty)| format!("a{at}: {}", ty.wgsl())).collect();
        let types: Vec<_> = program.finished(unit.finish).0.iter().map(|&result| self.ty(result).wgsl()).collect();
        let tuple = format!("Results_{name}");
        let body = self.body(unit, Vec::new(), |results| match results {
            [] => Vec::new(),
            [one] => vec![format!("return {one};")],
            _ => vec![format!("return {tuple}({});", results.join(", "))],
        });
        let header = format!("fn {name}({})", arguments.join(", "));
        self.values.set(unit.finish, |text| text.push_str(&name));
        match &types[..] {
            [] => format!("{header} {body}"),
            [one] => format!("{header} -> {one} {body}"),
            _ => {
                let members = types.iter().enumerate().map(|(at, ty)| format!("r{at}: {ty}"));
                format!("{}\n\n{header} -> {tuple} {body}", text::structure(&tuple, members))
            }
        }
    }

    /// A unit between braces: the lines `first`, its nodes, then the lines that `last` makes of its results.
    pub fn body(&mut self, unit: &Unit, mut first: Vec<String>, last: impl FnOnce(&[String]) -> Vec<String>) -> String {
        (self.text, self.next_name) = (String::with_capacity(unit.nodes.len() * 32) + "{\n", 0);
        let needed = |stages: &Stages| stages.iter().any(|stage| Some(stage) == unit.stage);
        first.extend(
            self.carried
                .iter()
                .filter(|(_, carried)| needed(&carried.2))
                .map(|(value, (name, ..))| format!("{name} = {value};")),
        );
        first.iter().for_each(|line| self.line(line));
        let mut nodes = &unit.nodes[..];
        while let Some(&id) = nodes.split_off_first() {
            let is_loop = self.program[id].kind == ExpressionKind::Loop;
            match if is_loop { Unrolled::of(self.program, id, nodes) } else { None } {
                Some(unrolled) => {
                    self.write_unrolled(unit, id, unrolled);
                    nodes = &nodes[unrolled.body.len()..];
                }
                None => self.write_node(unit, id, None),
            }
        }
        self.lent = None;
        let results: Vec<_> =
            self.program.finished(unit.finish).0.iter().map(|&result| self.value(result).to_owned()).collect();
        last(&results).iter().for_each(|line| self.line(line));
        std::mem::take(&mut self.text) + "}"
    }

    /// `rounds` replaces the count of a loop that is unrolled.
    fn write_node(&mut self, unit: &Unit, id: ExpressionId, rounds: Option<u32>) {
        // An `else` takes over from its `if`, which is therefore left open.
        let Expression { kind, operands } = &self.program[id];
        let home = if *kind == ExpressionKind::Otherwise { Some(operands[0]) } else { self.program.scope(id) };
        while self.open.last().is_some_and(|&open| Some(open) != home) {
            self.open.pop();
            self.line("}");
        }
        self.lent = self.program.variable_name(id);
        let start = self.text.len();
        // Literals and arithmetic are most of any program, so they are written with no string of their own.
        match kind {
            ExpressionKind::Literal(constant) => self.values.set(id, |text| text::write_literal(text, constant)),
            kind if kind.is_arithmetic() || matches!(kind, ExpressionKind::Apply(_)) => self.arithmetic(id),
            ExpressionKind::Loop => self.open_loop(id, rounds),
            _ => {
                let value = self.node(unit, id);
                self.values.set(id, |text| text.push_str(&value));
            }
        }
        if self.marks_lines {
            let lines = self.text.split_off(start);
            self.text += &lines.replace('\n', &format!("{MARK}{}\n", id.index()));
        }
    }

    fn open_loop(&mut self, id: ExpressionId, rounds: Option<u32>) {
        let counter = self.fresh_name();
        let count = rounds.map_or_else(|| self.as_int(self.program[id].operands[0]), |rounds| format!("{rounds}i"));
        self.line(&text::counted_loop(&counter, &count));
        self.open.push(id);
        self.values.set(id, |text| text.push_str(&counter));
    }

    fn write_unrolled(&mut self, unit: &Unit, opener: ExpressionId, Unrolled { body, copies, rounds }: Unrolled) {
        self.write_node(unit, opener, Some(rounds));
        let round = self.value(opener).to_owned();
        for copy in 0..copies {
            self.values.set(opener, |text| text.push_str(&format!("{round} * {copies}i + {copy}i")));
            body.iter().for_each(|&id| self.write_node(unit, id, None));
        }
    }

    pub(super) fn line(&mut self, line: &str) {
        self.pieces([line]);
    }

    fn pieces<const N: usize>(&mut self, pieces: [&str; N]) {
        self.indent();
        pieces.into_iter().for_each(|piece| self.text.push_str(piece));
        self.text.push('\n');
    }

    fn indent(&mut self) {
        (0..=self.open.len()).for_each(|_| self.text.push_str("    "));
    }

    pub(super) fn value(&self, id: ExpressionId) -> &str {
        self.values.get(id)
    }

    pub(super) fn ty(&self, id: ExpressionId) -> Type {
        self.program.ty(id).unwrap_or(Type::Void)
    }

    pub(super) fn fresh_name(&mut self) -> String {
        let mut name = String::new();
        write_name(&mut name, &mut self.next_name);
        name
    }

    /// The next name, such as `height_3`, if the script lends one that hides nothing of the module's.
    fn lent_name(&mut self) -> Option<String> {
        let lent = self.lent?.trim_matches('_');
        let is_plain = lent.starts_with(|first: char| first.is_ascii_alphabetic())
            && lent.len() <= 64
            && lent.bytes().all(|letter| letter.is_ascii_alphanumeric() || letter == b'_');
        let mut name = [lent, "_"].concat();
        text::write_whole(&mut name, self.next_name);
        let is_taken = match name.split('_').next() {
            Some("t" | "s" | "b" | "w") => self.bindings.text.iter().any(|section| section.contains(&name)),
            Some("f") => self.names.has(&name),
            prefix => matches!(prefix, Some("carried" | "Results")),
        };
        (is_plain && !is_taken).then(|| {
            self.next_name += 1;
            name
        })
    }

    /// Writes `let` or `var` with a new name, and returns the name.
    pub(super) fn define(&mut self, keyword: &str, value: &str) -> String {
        let name = self.lent_name().unwrap_or_else(|| self.fresh_name());
        self.pieces([keyword, " ", &name, " = ", value, ";"]);
        name
    }

    /// Writes what any other node needs, and returns the text that stands for it afterwards.
    fn node(&mut self, unit: &Unit, id: ExpressionId) -> String {
        let Expression { kind, operands } = &self.program[id];
        let value = match kind {
            ExpressionKind::Declared(declaration) => return self.read(unit, Leaf::Declared(*declaration)),
            ExpressionKind::Semantic(semantic) => return self.read(unit, Leaf::Semantic(*semantic)),
            ExpressionKind::Argument(position) => return format!("a{position}"),
            ExpressionKind::Variable => return self.define("var", &self.list(operands)),
            ExpressionKind::Get => self.place(operands),
            ExpressionKind::Call => return self.call(operands),
            ExpressionKind::Result(position) => {
                let several = self.program.finished(self.program[operands[0]].operands[0]).0.len() > 1;
                return self.value(operands[0]).to_owned()
                    + &if several { format!(".r{position}") } else { String::new() };
            }
            ExpressionKind::Subgroup(operation) => self.subgroup(*operation, operands),
            ExpressionKind::Texture(operation, arguments) => return self.texture(id, *operation, arguments),
            ExpressionKind::Load(_) | ExpressionKind::Store(_) | ExpressionKind::Atomic(..) | ExpressionKind::Count => {
                return self.memory(id);
            }
            _ => {
                self.statement(id);
                return String::new();
            }
        };
        self.define("let", &value)
    }

    fn read(&mut self, unit: &Unit, source: Leaf) -> String {
        let mut carry = |text: &str, ty| {
            if unit.stage.is_some() {
                return text.to_owned();
            }
            let carried = self
                .carried
                .entry(text.into())
                .or_insert_with(|| (self.names.claim("carried", text), ty, Stages::default()));
            carried.2.add(unit.stages);
            carried.0.clone()
        };
        match &self.bindings.access[&source] {
            Reading::Global(text) => text.clone(),
            Reading::Entry(text, ty) => carry(text, *ty),
            Reading::Object(member) => format!("objects[{}].{member}", carry("input.object", Type::UINT)),
        }
    }

    fn list(&self, operands: &[ExpressionId]) -> String {
        operands.iter().map(|&operand| self.value(operand)).collect::<Vec<_>>().join(", ")
    }

    /// A value or variable, with its index if there is one.
    fn place(&self, operands: &[ExpressionId]) -> String {
        self.value(operands[0]).to_owned()
            + &operands.get(1).map_or_else(String::new, |&index| format!("[{}]", self.value(index)))
    }

    fn call(&mut self, operands: &[ExpressionId]) -> String {
        let call = format!("{}({})", self.value(operands[0]), self.list(&operands[1..]));
        if self.program.finished(operands[0]).0.is_empty() {
            self.line(&(call + ";"));
            return String::new();
        }
        self.define("let", &call)
    }

    fn arithmetic(&mut self, id: ExpressionId) {
        let program = self.program;
        let Expression { kind, operands } = &program[id];
        let (ty, types) = (self.ty(id), operands.iter().map(|&operand| self.ty(operand)).collect::<Few<_>>());
        // WGSL computes on literals by other rules than the GPU's: with 64 bits, and without wrapping.
        let is_literal = |operand: &ExpressionId| matches!(program[*operand].kind, ExpressionKind::Literal(_));
        let only_joins =
            matches!(kind, ExpressionKind::Construct(_)) && (types.len() != 1 || types[0].scalar() == ty.scalar());
        let first =
            (!only_joins && operands.iter().all(is_literal)).then(|| self.define("let", &self.list(&operands[..1])));
        self.indent();
        match self.lent_name() {
            Some(name) => self.values.set(id, |text| text.push_str(&name)),
            None => self.values.set(id, |text| write_name(text, &mut self.next_name)),
        }
        let mut values: Few<_> = operands.iter().map(|&operand| self.values.get(operand)).collect();
        first.iter().for_each(|first| values[0] = first);
        let text = &mut self.text;
        text::write(text, ["let ", self.values.get(id), " = "]);
        match kind {
            ExpressionKind::Apply(operation) => self.helpers.extend(operation.spell(text, &types, &values, ty)),
            ExpressionKind::Bitcast(_) => text::write(text, ["bitcast<", &ty.wgsl(), ">(", values[0], ")"]),
            ExpressionKind::Swizzle(swizzle) => {
                text::write(text, [values[0], "."]);
                text.extend(swizzle.lanes().map(|lane| ['x', 'y', 'z', 'w'][usize::from(lane)]));
            }
            ExpressionKind::Index => text::write(text, [values[0], "[", values[1], "]"]),
            _ => text::write(text, [&ty.wgsl(), "(", &parts(ty, types.first(), &values), ")"]),
        }
        text.push_str(";\n");
    }

    fn statement(&mut self, id: ExpressionId) {
        let Expression { kind, operands } = &self.program[id];
        let line = match kind {
            ExpressionKind::Set => format!(
                "{} = {};",
                self.place(&operands[..operands.len() - 1]),
                self.value(operands[operands.len() - 1])
            ),
            ExpressionKind::Break => "break;".into(),
            ExpressionKind::Continue => "continue;".into(),
            ExpressionKind::Discard if self.defers_discard => "discarded = true;".into(),
            ExpressionKind::Discard => "discard;".into(),
            ExpressionKind::WriteDepth => format!("frag_depth = {};", self.value(operands[0])),
            ExpressionKind::Barrier => self.barrier(),
            ExpressionKind::WorkgroupBarrier => "workgroupBarrier();".into(),
            ExpressionKind::When => format!("if {} {{", self.value(operands[0])),
            ExpressionKind::Otherwise => {
                self.open.pop();
                "} else {".into()
            }
            _ => return,
        };
        self.line(&line);
        if matches!(kind, ExpressionKind::When | ExpressionKind::Otherwise) {
            self.open.push(id);
        }
    }

    /// An Int, or a UInt as the nearest Int.
    fn as_int(&self, id: ExpressionId) -> String {
        match self.program.constant(id) {
            _ if self.ty(id) == Type::INT => self.value(id).into(),
            Some(count) => text::literal(&i32::try_from(count.bits()[0]).unwrap_or(i32::MAX).into()),
            None => format!("i32(min({}, {}u))", self.value(id), i32::MAX),
        }
    }
}

/// Writes the next of `e0`, `e1` and so on.
fn write_name(text: &mut String, next: &mut usize) {
    text.push('e');
    text::write_whole(text, *next);
    *next += 1;
}

/// What a constructor of `ty` takes, where WGSL's would not convert the first by itself.
fn parts(ty: Type, first: Option<&Type>, values: &[&str]) -> String {
    match (ty, first) {
        (Type::Vector(scalar, _), Some(&Type::Scalar(from))) if from != scalar => {
            format!("{}({})", Type::Scalar(scalar).wgsl(), values[0])
        }
        (Type::Matrix(size), Some(&Type::Matrix(from))) if from != size => {
            let column = |column| format!("{}[{column}].{}", values[0], &"xyzw"[..size.into()]);
            (0..size).map(column).collect::<Vec<_>>().join(", ")
        }
        _ => values.join(", "),
    }
}

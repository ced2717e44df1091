//! Random expressions.
//!
//! Every number is a small multiple of 1/4, and every divisor a power of two. So f32 and f64 arithmetic are both exact,
//! no condition hangs on rounding, and results are compared with no tolerance.
//!
//! Luau leaves open whether `x + f()` reads `x` before or after `f` changes it. So a call with effects appears only
//! where the order is certain.

use super::writer::{Kind, Results, Writer};

impl Writer {
    pub fn constant(&mut self) -> String {
        self.pick(&["0", "1", "2", "3", "5", "7", "0.5", "1.25", "(-1)", "(-2.5)", "(-4)"]).into()
    }

    /// A place that holds a number, and may be assigned.
    pub fn place(&mut self) -> Option<String> {
        let field = self.pick(&["x", "y"]);
        let special = match self.random.u32(..8) {
            0..=2 => self.name(&[Kind::Object, Kind::Owned]).map(|table| format!("{table}.{field}")),
            3 => self.name(&[Kind::Proxy]).map(|proxy| format!("{proxy}.value")),
            4 => self.name(&[Kind::List]).map(|list| {
                let index = self.name(&[Kind::Index]).unwrap_or(self.random.u32(1..=3).to_string());
                format!("{list}[{index}]")
            }),
            _ => None,
        };
        special.or_else(|| self.name(&[Kind::Number]))
    }

    fn atom(&mut self) -> String {
        let field = self.pick(&["x", "y"]);
        let special = match self.random.u32(..12) {
            0 => Some(self.constant()),
            1 | 2 => self.name(&[Kind::Fixed, Kind::Counter, Kind::Index]),
            3 => self.name(&[Kind::Counter, Kind::Index]).map(|counter| format!("({counter} / 4)")),
            4 | 5 => self.name(&[Kind::Record, Kind::Vector]).map(|record| format!("{record}.{field}")),
            6 => self.name(&[Kind::Variable]).map(|variable| format!("{variable}:get()")),
            7 if self.one_in(3) => self.name(&[Kind::List]).map(|list| format!("math.max(table.unpack({list}))")),
            _ => None,
        };
        special.or_else(|| self.place()).unwrap_or_else(|| self.constant())
    }

    pub fn number(&mut self, depth: u32) -> String {
        if depth == 0 || self.one_in(3) {
            return self.atom();
        }
        let (left, right) = (self.number(depth - 1), self.number(depth - 1));
        match self.random.u32(..14) {
            0..=2 => format!("({left} + {right})"),
            3 | 4 => format!("({left} - {right})"),
            5 => format!("(math.floor({left} % 4) * {right})"),
            6 => format!("({left} % {})", self.pick(&["2", "8", "-4"])),
            7 => format!("({left} // {})", self.pick(&["2", "-2"])),
            8 => format!("math.{}({left})", self.pick(&["floor", "ceil", "round", "abs", "sign"])),
            9 => format!("math.{}({left}, {right})", self.pick(&["min", "max"])),
            10 => self.pick(&["math.clamp(?, -2, 5)", "math.fmod(?, 4)", "(-?)", "(? * 3)"]).replace('?', &left),
            11 if self.has_primitives => {
                let operation = self.pick(&["band", "bor", "bxor", "lshift", "rshift"]);
                format!("shader.float(bit32.{operation}(math.floor({left} % 16), 3))")
            }
            _ => self.choice(depth - 1, &left, &right),
        }
    }

    /// A number that is fit to be stored: however often a loop stores it, it stays small.
    pub fn bounded(&mut self) -> String {
        match self.random.u32(..8) {
            0 | 1 => self.constant(),
            2 | 3 => self.atom(),
            4 => format!("{} + {}", self.atom(), self.constant()),
            5 => {
                let (left, right) = (self.atom(), self.atom());
                self.choice(1, &left, &right)
            }
            _ => format!("{} % 16 - 6", self.number(2)),
        }
    }

    fn choice(&mut self, depth: u32, left: &str, right: &str) -> String {
        let condition = self.condition(depth);
        match self.random.u32(..5) {
            0 | 1 => format!("({condition} and {left} or {right})"),
            2 if self.has_primitives => format!("shader.select({condition}, {left}, {right})"),
            2 => {
                let (second, last) = (self.condition(0), self.constant());
                format!("(if {condition} then {left} elseif {second} then {right} else {last})")
            }
            _ => format!("(if {condition} then {left} else {right})"),
        }
    }

    pub fn condition(&mut self, depth: u32) -> String {
        if let Some(flag) = self.name(&[Kind::Flag]).filter(|_| self.one_in(4)) {
            return flag;
        }
        if depth > 0 && self.has_metatables && self.one_in(12) {
            return format!("({} {} {})", self.record(0), self.pick(&["<", ">"]), self.record(0));
        }
        if let Some(vector) = self.name(&[Kind::Vector]).filter(|_| depth > 0 && self.one_in(8)) {
            return format!("({vector} {} {})", self.pick(&["==", "~="]), self.vector());
        }
        if depth == 0 || self.random.bool() {
            let operator = self.pick(&["<", "<", "<=", ">", ">", ">=", "==", "~="]);
            let right = if self.random.bool() { self.constant() } else { self.atom() };
            return format!("({} {operator} {right})", self.number(depth));
        }
        let (left, right) = (self.condition(depth - 1), self.condition(depth - 1));
        match self.random.u32(..8) {
            0 | 1 => format!("({left} and {right})"),
            2 | 3 => format!("({left} or {right})"),
            4 | 5 => format!("(not {left})"),
            6 => format!("({left} {} {right})", self.pick(&["==", "~="])),
            _ => format!("({left} and {right} or {})", self.condition(0)),
        }
    }

    /// A condition whose right side may have effects, which must happen only if that side runs.
    pub fn lazy_condition(&mut self) -> String {
        let left = self.condition(1);
        let right = match self.random.u32(..6) {
            0 => self.call(Results::Flag),
            1 => self.call(Results::Number).map(|call| format!("{call} > 1")),
            2 if self.one_in(2) => Some(format!("emit({}) > 1", self.bounded())),
            _ => None,
        };
        match right {
            Some(right) => format!("({left} {} {right})", self.pick(&["and", "or"])),
            None => left,
        }
    }

    fn vector(&mut self) -> String {
        let new = format!("shader.vec2({}, {})", self.atom(), self.constant());
        match (self.name(&[Kind::Vector]), self.random.u32(..4)) {
            (Some(old), 0) => old,
            (Some(old), 1) => format!("({old} + shader.vec2(1, -0.5))"),
            (Some(old), 2) => format!("(if {} then -{old} else {new})", self.condition(0)),
            _ => new,
        }
    }

    pub fn new_table(&mut self) -> String {
        if let Some(table) = self.name(&[Kind::Object, Kind::Record, Kind::Owned]).filter(|_| self.one_in(8)) {
            return format!("table.clone({table})");
        }
        let (x, y) = (self.bounded(), self.bounded());
        if self.has_metatables { format!("tools.pair({x}, {y})") } else { format!("{{ x = {x}, y = {y} }}") }
    }

    pub fn object(&mut self) -> String {
        if self.is_daring && self.one_in(3) {
            return self.record(1);
        }
        self.name(&[Kind::Object]).filter(|_| !self.one_in(3)).unwrap_or_else(|| self.new_table())
    }

    pub fn record(&mut self, depth: u32) -> String {
        if depth == 0 || self.random.bool() {
            let kinds: &[Kind] = if self.is_daring { &[Kind::Record, Kind::Object] } else { &[Kind::Record] };
            return self.name(kinds).filter(|_| !self.one_in(3)).unwrap_or_else(|| self.new_table());
        }
        let (left, right) = (self.record(0), self.record(0));
        if self.has_metatables && self.one_in(3) {
            format!("({left} + {right})")
        } else {
            let condition = self.condition(0);
            match self.random.u32(..3) {
                0 if self.has_primitives => format!("shader.select({condition}, {left}, {right})"),
                1 => format!("({condition} and {left} or {right})"),
                _ => format!("(if {condition} then {left} else {right})"),
            }
        }
    }

    /// A call of some callee in scope that has these results.
    pub fn call(&mut self, results: Results) -> Option<String> {
        let fitting: Vec<_> = (0..self.callees.len()).filter(|&index| self.callees[index].results == results).collect();
        let callee = self.random.choice(fitting)?;
        self.call_of(callee)
    }

    /// A call of one callee, unless the loops around it would make that too costly.
    pub fn call_of(&mut self, callee: usize) -> Option<String> {
        let (callee, turns) = (self.callees[callee].clone(), self.context.turns);
        if turns > 1 && callee.cost * turns > 100 {
            return None;
        }
        self.cost += callee.cost * turns;
        let arguments: Vec<_> = callee.parameters.iter().map(|&kind| self.initial(kind)).collect();
        if self.one_in(10) {
            let arguments = [vec![callee.name], arguments].concat();
            return Some(format!("{}({})", self.pick(&["tools.forward", "tools.protect"]), arguments.join(", ")));
        }
        Some(format!("{}({})", callee.name, arguments.join(", ")))
    }

    /// What a new name of this kind starts as.
    pub fn initial(&mut self, kind: Kind) -> String {
        match kind {
            Kind::Flag if self.random.bool() => self.random.bool().to_string(),
            Kind::Flag => self.condition(1),
            Kind::Vector => self.vector(),
            Kind::Object => self.object(),
            Kind::Record => self.record(1),
            Kind::Owned => self.new_table(),
            Kind::Proxy => format!("tools.proxy({})", self.bounded()),
            Kind::List => format!("{{ {}, {}, {} }}", self.bounded(), self.constant(), self.bounded()),
            Kind::Variable => format!("shader.var({})", self.bounded()),
            Kind::Number | Kind::Fixed | Kind::Counter | Kind::Index => self.bounded(),
        }
    }
}

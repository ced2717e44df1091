//! Random declarations, assignments and calls.

use super::writer::{Callee, Context, Kind, Results, Writer};

const ALL_RESULTS: [Results; 6] =
    [Results::Nothing, Results::Number, Results::Number, Results::TwoNumbers, Results::Flag, Results::Record];

impl Writer {
    pub fn statement(&mut self) {
        self.statements_left = self.statements_left.saturating_sub(1);
        self.cost += self.context.turns;
        let can_nest = self.statements_left > 0 && self.context.depth < 8;
        match self.random.u32(..24) {
            0..=3 if can_nest => self.branch(),
            4..=7 if can_nest && self.context.turns <= 16 => self.any_loop(),
            8 if can_nest => self.callee(),
            9..=11 => self.conditional_exit(),
            12..=14 if !self.callees.is_empty() => {
                let callee = self.random.usize(..self.callees.len());
                self.call_statement(callee);
            }
            15..=17 => self.declaration(),
            18 => {
                let value = self.bounded();
                self.line(&format!("emit({value})"));
            }
            _ => self.assignment(),
        }
    }

    pub fn block(&mut self) {
        self.statement();
        while self.statements_left > 0 && !self.one_in(3) {
            self.statement();
        }
    }

    pub fn declaration(&mut self) {
        let is_in_function = self.context.depth > 1;
        let (stem, kind) = match self.random.u32(..14) {
            0 | 1 => ("flag", Kind::Flag),
            2..=4 => ("object", Kind::Object),
            5 | 6 => ("record", Kind::Record),
            7 => ("owned", Kind::Owned),
            8 => self.pick(&[("proxy", Kind::Proxy), ("list", Kind::List), ("list", Kind::List)]),
            9 if self.has_primitives && is_in_function => ("variable", Kind::Variable),
            10 if self.has_primitives => ("vector", Kind::Vector),
            _ => ("number", Kind::Number),
        };
        let mut name = self.fresh(stem);
        if is_in_function && matches!(kind, Kind::Number | Kind::Flag | Kind::Record) && self.one_in(5) {
            let (condition, first, second) = (self.condition(1), self.initial(kind), self.initial(kind));
            self.line(&format!("local {name}"));
            self.line(&format!("if {condition} then {name} = {first} else {name} = {second} end"));
        } else if self.one_in(6) {
            let value = self.initial(kind);
            self.line(&format!("local {name} = {{ inner = {value} }}"));
            name += ".inner";
        } else {
            let value = self.initial(kind);
            self.line(&format!("local {name} = {value}"));
        }
        self.names.push((name, kind));
    }

    fn assignment(&mut self) {
        let special = match self.random.u32(..16) {
            0 | 1 => self.name(&[Kind::Flag]).map(|flag| format!("{flag} = {}", self.initial(Kind::Flag))),
            2 | 3 => self.name(&[Kind::Record]).map(|record| format!("{record} = {}", self.record(1))),
            4 => self.name(&[Kind::Owned]).map(|owned| format!("{owned} = {}", self.new_table())),
            5 => self.name(&[Kind::Variable]).map(|variable| format!("{variable}:set({})", self.bounded())),
            6 => self.name(&[Kind::Object, Kind::Owned]).map(|table| match self.has_metatables {
                true => format!("{table}:push({})", self.bounded()),
                false => format!("{table}.x, {table}.y = {table}.y, {table}.x"),
            }),
            7 | 8 => self.simultaneous_assignment(),
            9 => self.name(&[Kind::Vector]).map(|vector| format!("{vector} = {}", self.initial(Kind::Vector))),
            10 => self.name(&[Kind::Object]).map(|object| format!("rawset({object}, \"y\", {})", self.bounded())),
            _ => None,
        };
        let line = special.unwrap_or_else(|| match (self.place(), self.random.u32(..8)) {
            (None, _) => format!("emit({})", self.bounded()),
            (Some(place), 0..=2) => format!("{place} = {}", self.bounded()),
            (Some(place), 3 | 4) => format!("{place} {} {}", self.pick(&["+=", "-="]), self.constant()),
            (Some(place), 5) => format!("{place} {}", self.pick(&["*= -1", "//= 2", "%= 4"])),
            (Some(place), _) => format!("{place} += {} % 8", self.number(1)),
        });
        self.line(&line);
    }

    /// The first place has no alias, so that the two cannot be one field reached through aliases.
    fn simultaneous_assignment(&mut self) -> Option<String> {
        let (first, second) = (self.name(&[Kind::Number])?, self.place()?);
        let change = self.pick(&["", " % 4", " + 1"]);
        (first != second).then(|| format!("{first}, {second} = {second}, {first}{change}"))
    }

    pub fn callee(&mut self) {
        let (name, results) = (self.fresh("callee"), self.pick(&ALL_RESULTS));
        let kinds = [Kind::Number, Kind::Number, Kind::Number, Kind::Flag, Kind::Object, Kind::Record];
        let parameters: Vec<_> = (0..self.random.u32(..3)).map(|_| self.pick(&kinds)).collect();
        let names: Vec<_> = parameters.iter().map(|_| self.fresh("given")).collect();
        let (heading, ending) = if self.has_primitives && self.random.bool() {
            (format!("local {name} = shader.func(\"{name}\", function({})", names.join(", ")), "end)")
        } else {
            (format!("local function {name}({})", names.join(", ")), "end")
        };
        let outer_cost = std::mem::replace(&mut self.cost, 1);
        // Half of the statements are kept for the code that calls it.
        let kept = self.statements_left / 2;
        self.statements_left -= kept;
        self.nested(&heading, |writer| {
            writer.names.extend(names.into_iter().zip(parameters.iter().copied()));
            writer.context = Context { results, can_break: false, can_break_loop: false, turns: 1, ..writer.context };
            writer.block();
            writer.final_return();
        });
        self.line(ending);
        self.statements_left += kept;
        let cost = std::mem::replace(&mut self.cost, outer_cost);
        self.callees.push(Callee { name, parameters, results, cost });
        if self.context.depth > 1 {
            self.call_statement(self.callees.len() - 1);
        }
    }

    pub fn call_statement(&mut self, callee: usize) {
        let results = self.callees[callee].results;
        let Some(mut call) = self.call_of(callee) else { return self.assignment() };
        let kinds: &[Kind] = match results {
            Results::Nothing => return self.line(&call),
            Results::Number => &[Kind::Number],
            Results::TwoNumbers => &[Kind::Number, Kind::Number],
            Results::Flag => &[Kind::Flag],
            Results::Record => &[Kind::Record],
        };
        if kinds.len() == 1 && self.one_in(4) {
            call = format!("if {} then {call} else {}", self.condition(0), self.initial(kinds[0]));
        }
        let names: Vec<_> = kinds.iter().map(|_| self.fresh("result")).collect();
        self.line(&format!("local {} = {call}", names.join(", ")));
        self.names.extend(names.into_iter().zip(kinds.iter().copied()));
    }
}

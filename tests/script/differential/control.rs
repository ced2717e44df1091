//! Random branches, loops and exits. No loop takes more than four turns.

use super::writer::{Kind, Results, Writer};

impl Writer {
    pub fn branch(&mut self) {
        let condition = self.lazy_condition();
        if self.has_primitives && self.one_in(3) {
            self.nested(&format!("shader.when({condition}, function()"), Self::primitive_body);
            if self.random.bool() {
                self.nested("end, function()", Self::primitive_body);
            }
            return self.line("end)");
        }
        self.nested(&format!("if {condition} then"), Self::arm);
        while self.one_in(4) {
            let condition = self.lazy_condition();
            self.nested(&format!("elseif {condition} then"), Self::arm);
        }
        if self.random.bool() {
            self.nested("else", Self::arm);
        }
        self.line("end");
    }

    fn arm(&mut self) {
        self.block();
        if self.one_in(4) {
            let exit = self.exit();
            self.line(&exit);
        }
    }

    /// The body of a `shader.when` or `shader.loop` is a function of its own, which a `return` leaves.
    fn primitive_body(&mut self) {
        self.context.results = Results::Nothing;
        self.context.can_break = false;
        self.block();
    }

    pub fn conditional_exit(&mut self) {
        let (condition, exit) = (self.lazy_condition(), self.exit());
        self.line(&format!("if {condition} then {exit} end"));
    }

    fn exit(&mut self) -> String {
        if self.context.can_break_loop && self.random.bool() {
            self.pick(&["shader.breakLoop()", "shader.continueLoop()"]).into()
        } else if self.context.can_break && !self.one_in(4) {
            self.pick(&["break", "break", "continue"]).into()
        } else {
            self.return_statement()
        }
    }

    fn return_statement(&mut self) -> String {
        let results = self.context.results;
        if let Some(call) = self.one_in(5).then(|| self.call(results)).flatten() {
            return format!("return {call}");
        }
        match results {
            Results::Nothing => "return".into(),
            Results::Number => format!("return {}", self.bounded()),
            Results::TwoNumbers => format!("return {}, {}", self.bounded(), self.bounded()),
            Results::Flag => format!("return {}", self.initial(Kind::Flag)),
            Results::Record => format!("return {}", self.record(1)),
        }
    }

    /// Ends a function, sometimes with a branch that returns from both arms.
    pub fn final_return(&mut self) {
        if self.context.results == Results::Nothing {
            return;
        }
        let mut line = self.return_statement();
        if self.one_in(4) {
            line = format!("if {} then {line} else {} end", self.condition(1), self.return_statement());
        }
        self.line(&line);
    }

    pub fn any_loop(&mut self) {
        let name = self.fresh("turn");
        match self.random.u32(..10) {
            0..=3 => self.numeric_for(name),
            4 => {
                let items = self.initial(Kind::List);
                let (items, item) = (self.pick(&["?", "ipairs(?)"]).replace('?', &items), self.fresh("item"));
                self.nested(&format!("for {name}, {item} in {items} do"), |writer| {
                    writer.names.push((item, Kind::Fixed));
                    writer.loop_body(name, Kind::Index);
                });
                self.line("end");
            }
            5 if self.has_primitives => self.primitive_loop(name),
            _ => self.open_loop(name),
        }
    }

    fn loop_body(&mut self, counter: String, kind: Kind) {
        self.names.push((counter, kind));
        self.context.can_break = true;
        self.context.turns *= 4;
        self.block();
    }

    fn numeric_for(&mut self, name: String) {
        let value = self.number(1);
        let (bounds, kind) = self.pick(&[
            ("1, 3", Kind::Index),
            ("1, 2", Kind::Index),
            ("3, 1, -1", Kind::Index),
            ("0, 3", Kind::Counter),
            ("-2, 4, 2", Kind::Counter),
            ("1, 0", Kind::Counter),
            ("0, 1, 0.5", Kind::Fixed),
            ("1, ? % 4", Kind::Counter),
            ("0, math.floor(? % 4)", Kind::Counter),
            ("math.floor(? % 4), 1, -1", Kind::Counter),
            ("? % 4, 3", Kind::Fixed),
            ("0, 3, 1 + ? % 2", Kind::Fixed),
            ("0, ? % 4 - 2, if ? > 1 then 1 else -1", Kind::Counter),
        ]);
        self.nested(&format!("for {name} = {} do", bounds.replace('?', &value)), |writer| writer.loop_body(name, kind));
        self.line("end");
    }

    /// A `while` or a `repeat`. Its first statement counts the turns, so that no `continue` skips that.
    fn open_loop(&mut self, name: String) {
        self.line(&format!("local {name} = 0"));
        self.names.push((name.clone(), Kind::Fixed));
        let (form, condition) = (self.random.u32(..6), self.lazy_condition());
        let heading = match form {
            0 => format!("while {name} < 3 do"),
            1 => format!("while {name} < 4 and {condition} do"),
            2 => format!("while {name} < {} % 4 do", self.number(1)),
            3 => "while true do".into(),
            _ => "repeat".into(),
        };
        let mut ending = String::from("end");
        self.nested(&heading, |writer| {
            writer.line(&format!("{name} += 1"));
            match form {
                3 => writer.line(&format!("if {name} > 3 or {condition} then break end")),
                4 => ending = format!("until {name} >= 3 or {condition}"),
                5 => {
                    let (inner, value) = (writer.fresh("inner"), writer.bounded());
                    writer.line(&format!("local {inner} = {value}"));
                    ending = format!("until {inner} > 2 or {name} >= 3");
                    writer.names.push((inner, Kind::Number));
                }
                _ => {}
            }
            writer.loop_body(name, Kind::Fixed);
        });
        self.line(&ending);
    }

    fn primitive_loop(&mut self, name: String) {
        let count = if self.random.bool() { "3".into() } else { format!("shader.int({} % 4)", self.number(1)) };
        self.nested(&format!("shader.loop({count}, function({name})"), |writer| {
            writer.names.push((format!("shader.float({name})"), Kind::Counter));
            writer.context.can_break_loop = true;
            writer.context.turns *= 4;
            writer.primitive_body();
        });
        self.line("end)");
    }
}

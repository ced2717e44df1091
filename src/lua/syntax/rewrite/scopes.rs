//! Which function declared each local, and what each function must do on entry.

use crate::lua::syntax::site::{GlobalRead, Variables};

struct Local {
    name: String,
    /// The byte at which its name was declared.
    declared: usize,
    /// How many functions enclose the one that declares it.
    depth: usize,
}

/// A function whose body is being marked.
struct OpenFunction {
    index: u32,
    first_local: usize,
    needs_frame: bool,
    needs_serial: bool,
}

/// A local that belongs to an enclosing function.
pub(super) struct Upvalue {
    pub declared: usize,
    /// The local that holds the serial of the last GPU body begun before that function was entered.
    pub serial: String,
}

#[derive(Default)]
pub(super) struct Scopes {
    locals: Vec<Local>,
    open: Vec<OpenFunction>,
    functions: u32,
    pub variables: Variables,
}

impl Scopes {
    pub fn enter_function(&mut self) {
        let first_local = self.locals.len();
        self.open.push(OpenFunction { index: self.functions, first_local, needs_frame: false, needs_serial: false });
        self.functions += 1;
    }

    /// Ends the current function, and gives the statements that it must start with.
    pub fn leave_function(&mut self) -> String {
        let function = self.open.pop().expect("functions are entered before they are left");
        self.locals.truncate(function.first_local);
        let mut entry = String::new();
        if function.needs_frame {
            entry += &format!(" local _jess_frame=_jess_enter({});", function.index);
        }
        if function.needs_serial {
            entry += &format!(" local _jess_serial{}=_jess_serial();", self.open.len());
        }
        entry
    }

    /// The local that holds the current function's frame.
    pub fn frame(&mut self) -> &'static str {
        self.open.last_mut().expect("all code is in a function").needs_frame = true;
        "_jess_frame"
    }

    /// Gives the number of locals so far, for `leave_block` to go back to.
    pub fn enter_block(&self) -> usize {
        self.locals.len()
    }

    pub fn leave_block(&mut self, block: usize) {
        self.locals.truncate(block);
    }

    pub fn declare(&mut self, name: &str, declared: usize) {
        self.variables.locals.insert(name.to_owned());
        self.locals.push(Local { name: name.to_owned(), declared, depth: self.open.len() - 1 });
    }

    /// Notes that a variable is read, if it is a global.
    pub fn read(&mut self, name: &str, at: usize) {
        if let Some(function) = self.open.last().filter(|_| self.locals.iter().all(|local| local.name != name)) {
            self.variables.global_reads.push(GlobalRead { name: name.to_owned(), at, function: function.index });
        }
    }

    /// The local of an enclosing function that a name means, if it means one.
    pub fn upvalue(&mut self, name: &str) -> Option<Upvalue> {
        let local = self.locals.iter().rfind(|local| local.name == name)?;
        (local.depth + 1 < self.open.len()).then(|| {
            self.open[local.depth].needs_serial = true;
            Upvalue { declared: local.declared, serial: format!("_jess_serial{}", local.depth) }
        })
    }
}

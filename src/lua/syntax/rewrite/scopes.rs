//! Which function declared each local, and what each function must do on entry.

use super::edits::Edits;
use super::tokens::Token;
use crate::lua::syntax::site::{GlobalRead, Variables};

/// Where a local's birth can be declared. A birth is a second local, which tells apart the runs of one declaration.
#[derive(Clone, Copy)]
pub(super) enum Home {
    /// Before the statement that starts at this byte.
    Before(usize),
    /// After the header that ends at this byte.
    After(usize),
    /// It needs none, since it cannot be assigned to.
    Constant,
}

struct Local {
    name: String,
    /// The byte at which its name was declared.
    declared: usize,
    home: Home,
    /// How many functions enclose the one that declares it.
    depth: usize,
    is_assigned: bool,
    /// Whether another function uses it.
    is_captured: bool,
}

/// A function whose body is being marked.
#[derive(Default)]
struct OpenFunction {
    index: u32,
    first_local: usize,
    needs_frame: bool,
    /// How many of its blocks are open, besides its own body.
    blocks: usize,
    returns_early: bool,
}

/// What an assignment to a name changes.
pub(super) enum Assigned {
    /// A local, by the name of its birth.
    Local(String),
    Constant,
    Global,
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
        self.open.push(OpenFunction { index: self.functions, first_local: self.locals.len(), ..Default::default() });
        self.functions += 1;
    }

    /// Ends the current function, and gives the statements that it must start with.
    pub fn leave_function(&mut self, edits: &mut Edits) -> String {
        let function = self.open.pop().expect("functions are entered before they are left");
        self.drop_locals(function.first_local, edits);
        let mut entry = String::new();
        if function.needs_frame {
            entry += &format!(" local _jess_frame=_jess_enter({});", function.index);
        }
        if function.returns_early {
            entry += " local _jess_call=_jess_now();";
        }
        entry
    }

    fn function(&mut self) -> &mut OpenFunction {
        self.open.last_mut().expect("all code is in a function")
    }

    /// The local that holds the current function's frame.
    pub fn frame(&mut self) -> &'static str {
        self.function().needs_frame = true;
        "_jess_frame"
    }

    /// Notes a `return`. Says whether it, or an earlier one of its function, is within a block.
    pub fn note_return(&mut self) -> bool {
        let function = self.function();
        function.returns_early |= function.blocks > 0;
        function.returns_early
    }

    pub fn returns_early(&mut self) -> bool {
        self.function().returns_early
    }

    pub fn is_in_block(&mut self) -> bool {
        self.function().blocks > 0
    }

    /// Gives the number of locals so far, for `leave_block` to go back to.
    pub fn enter_block(&mut self) -> usize {
        self.function().blocks += 1;
        self.locals.len()
    }

    pub fn leave_block(&mut self, block: usize, edits: &mut Edits) {
        self.function().blocks -= 1;
        self.drop_locals(block, edits);
    }

    /// Ends the locals past the first `kept`. Only now is it known which of them need a birth.
    fn drop_locals(&mut self, kept: usize, edits: &mut Edits) {
        for local in self.locals.drain(kept..).filter(|local| local.is_assigned) {
            let birth = format_args!(" local _jess_{}=_jess_born({});", local.declared, local.is_captured);
            match local.home {
                Home::Before(at) => edits.open(at, birth),
                Home::After(at) => edits.close(at, birth),
                Home::Constant => {}
            }
        }
    }

    pub fn declare(&mut self, name: Token, home: Home) {
        self.variables.locals.insert(name.text.to_owned());
        let (name, declared, depth) = (name.text.to_owned(), name.start, self.open.len());
        self.locals.push(Local { name, declared, home, depth, is_assigned: false, is_captured: false });
    }

    /// The local that a name means here, if it means one.
    fn resolve(&mut self, name: &str) -> Option<&mut Local> {
        let local = self.locals.iter_mut().rfind(|local| local.name == name)?;
        local.is_captured |= local.depth < self.open.len();
        Some(local)
    }

    /// Notes that a variable is read, and says whether it is a global.
    pub fn read(&mut self, name: &str, at: usize) -> bool {
        let is_global = self.resolve(name).is_none();
        if is_global {
            let function = self.function().index;
            self.variables.global_reads.push(GlobalRead { name: name.to_owned(), at, function });
        }
        is_global
    }

    /// Notes that a variable may be assigned to.
    pub fn assign(&mut self, name: &str) -> Assigned {
        match self.resolve(name) {
            Some(Local { home: Home::Constant, .. }) => Assigned::Constant,
            Some(local) => {
                local.is_assigned = true;
                Assigned::Local(format!("_jess_{}", local.declared))
            }
            None => Assigned::Global,
        }
    }
}

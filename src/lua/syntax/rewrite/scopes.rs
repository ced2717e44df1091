//! Which function declared each local, and what each function must do on entry.

use super::edits::Edits;
use super::rewriter::NOW;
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
    /// Whether its first value is a table. It can then hold a vector only if it is assigned to.
    is_table: bool,
    /// Whether it was declared as `require("@jess/shader")`.
    is_shader_module: bool,
    /// The edits that end the marker of each `name.x = ` and `name[i] = `. They get its place, if they could need it.
    parts: Vec<usize>,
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

impl Local {
    /// The arguments that stand for it: its birth, its name, and a function that reads or writes it.
    fn place(&self) -> String {
        let Self { name, declared, .. } = self;
        format!(
            "_jess_{declared},\"{name}\",function(_jess_set,_jess_to)if _jess_set then {name}=_jess_to end return {name} end"
        )
    }
}

/// The arguments that stand for a global. The function is never called. It keeps Luau from taking it for a constant.
fn global_place(name: &str) -> String {
    format!("_jess_globals,\"{name}\",function(){name}=nil end")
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
            entry += &format!(" local _jess_f=_jess_enter({});", function.index);
        }
        if function.returns_early {
            entry += &format!(" local _jess_call={NOW};");
        }
        entry
    }

    fn function(&mut self) -> &mut OpenFunction {
        self.open.last_mut().expect("all code is in a function")
    }

    /// The local that holds the current function's frame.
    pub fn frame(&mut self) -> &'static str {
        self.function().needs_frame = true;
        "_jess_f"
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
        for local in self.locals.drain(kept..) {
            let is_constant = matches!(local.home, Home::Constant);
            if is_constant || !local.is_assigned && (local.is_table || local.parts.is_empty()) {
                continue;
            }
            let place = format!(",{})", local.place());
            local.parts.iter().for_each(|&edit| edits.change(edit, &place));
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
        self.locals.push(Local {
            name,
            declared,
            home,
            depth,
            is_assigned: false,
            is_table: false,
            is_shader_module: false,
            parts: Vec::new(),
            is_captured: false,
        });
    }

    /// The local that a name means here, if it means one.
    fn resolve(&mut self, name: &str) -> Option<&mut Local> {
        let local = self.locals.iter_mut().rfind(|local| local.name == name)?;
        local.is_captured |= local.depth < self.open.len();
        Some(local)
    }

    pub fn is_global(&self, name: &str) -> bool {
        self.locals.iter().all(|local| local.name != name)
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

    /// Notes that a local which has just been declared starts as a table.
    pub fn note_table(&mut self, name: &str) {
        self.resolve(name).into_iter().for_each(|local| local.is_table = true);
    }

    /// Notes that a local which has just been declared is `@jess/shader`.
    pub fn note_shader_module(&mut self, name: &str) {
        self.resolve(name).into_iter().for_each(|local| local.is_shader_module = true);
    }

    pub fn is_shader_module(&self, name: &str) -> bool {
        let local = self.locals.iter().rfind(|local| local.name == name);
        local.is_some_and(|local| local.is_shader_module && !local.is_assigned)
    }

    /// Notes an assignment to a variable, and gives the arguments that stand for it.
    pub fn assign(&mut self, name: &str) -> String {
        let Some(local) = self.resolve(name) else { return global_place(name) };
        local.is_assigned = true;
        local.place()
    }

    /// Notes an assignment to a part of a variable, and ends its marker at the byte `at`.
    pub fn assign_part(&mut self, name: &str, at: usize, edits: &mut Edits) {
        match self.resolve(name) {
            Some(local) => {
                local.parts.push(edits.next());
                edits.close(at, ")");
            }
            None => edits.close(at, format_args!(",{})", global_place(name))),
        }
    }
}

//! Marks a name or a parenthesis, and the indexes and calls that follow it, as in `a.b[c]:d(e)`.

use std::ops::Range;

use super::operand::{Form, Operand};
use super::rewriter::{Marker, Rewriter};
use super::tokens::{Kind, Result, Token};
use crate::lua::observer::SpotKind;
use crate::shader::{Operation, Swizzle};

/// A chain whose last step is not marked yet, since only what follows tells whether it is read or assigned to.
pub(super) struct Chain<'a> {
    pub operand: Operand,
    pub last: Step<'a>,
    /// The step before the last, if the last is an index, or a field that could be a swizzle. It is not marked yet either.
    pub holder: Option<Box<Chain<'a>>>,
}

impl<'a> Chain<'a> {
    /// The variable or field that it ends in.
    pub fn name(&self) -> Option<&'a str> {
        match self.last {
            Step::Name(name) | Step::Index(Index { key: Key::Name(name), .. }) => Some(name.text),
            _ => None,
        }
    }
}

pub(super) enum Step<'a> {
    /// The name that starts a chain.
    Name(Token<'a>),
    /// `.name` or `[key]`.
    Index(Index<'a>),
    Call,
    /// A parenthesis, or explicit type arguments.
    Other,
}

pub(super) struct Index<'a> {
    /// The byte of its site.
    pub at: usize,
    /// The bytes of what is indexed.
    pub base: Range<usize>,
    /// The dot or the opening bracket.
    pub opener: Token<'a>,
    pub key: Key<'a>,
}

pub(super) enum Key<'a> {
    Name(Token<'a>),
    /// An expression, and the bracket that closes it.
    Computed(Operand, Token<'a>),
}

/// Luau calls these built-ins without looking at the global, unless the global is hidden in a marker.
const REPLACED_BUILTINS: [&str; 9] =
    ["assert", "getmetatable", "rawequal", "rawget", "rawset", "setmetatable", "tonumber", "type", "typeof"];

impl<'a> Rewriter<'a> {
    pub fn chain(&mut self) -> Result<Chain<'a>> {
        let mut chain = self.chain_start()?;
        // A call's site is the name that it calls, if there is one.
        let mut name = matches!(chain.last, Step::Name(_)).then_some(chain.operand.start);
        while self.chain_goes_on() {
            let so_far = chain.operand.range();
            let is_part =
                self.tokens.is("[") || self.tokens.is(".") && Swizzle::parse(self.tokens.following.text).is_some();
            let holder = if is_part {
                if let Some(earlier) = chain.holder.take() {
                    self.read(&earlier);
                }
                Some(Box::new(chain))
            } else {
                self.read(&chain);
                None
            };
            let step = match self.tokens.current.text {
                "." => {
                    let (opener, key) = (self.tokens.take(), self.tokens.name()?);
                    name = Some(key.start);
                    Step::Index(Index { at: key.start, base: so_far.clone(), opener, key: Key::Name(key) })
                }
                "[" => {
                    let opener = self.tokens.take();
                    let key = self.expression()?;
                    self.check_plain(key);
                    let key = Key::Computed(key, self.tokens.expect("]")?);
                    name = None;
                    Step::Index(Index { at: opener.start, base: so_far.clone(), opener, key })
                }
                "<" => {
                    self.tokens.skip_generics()?;
                    Step::Other
                }
                ":" => {
                    self.tokens.take();
                    name = Some(self.tokens.name()?.start);
                    self.tokens.skip_generics()?;
                    self.call(so_far.start..self.tokens.end, name.take())?;
                    Step::Call
                }
                _ => {
                    self.call(so_far.clone(), name.take())?;
                    Step::Call
                }
            };
            let form = if matches!(step, Step::Call) { Form::Multiple } else { Form::Single };
            chain = Chain { operand: Operand::new(so_far.start..self.tokens.end, form), last: step, holder };
        }
        Ok(chain)
    }

    /// Marks the last step of a chain whose value is read.
    pub fn read(&mut self, chain: &Chain) -> Operand {
        if let Some(holder) = &chain.holder {
            self.read(holder);
        }
        let whole = chain.operand.range();
        match &chain.last {
            Step::Name(name) => {
                if self.scopes.read(name.text, name.start) && REPLACED_BUILTINS.contains(&name.text) {
                    self.wrap_if_quick("_jess_plain", whole.clone());
                    self.mark(Marker::One, name.start, whole.clone(), whole);
                }
            }
            // `a[b]` becomes `index(site, a, b)`, since a table must not be indexed by a shader value.
            Step::Index(Index { at, opener, key: Key::Computed(key, closer), .. }) if key.form != Form::Number => {
                let site = self.site(*at, whole.clone());
                self.edits.open(whole.start, format_args!(" _jess_index({site},"));
                self.edits.replace(*opener, ",");
                self.edits.replace(*closer, ")");
            }
            // Unmarked, a call of these is Luau's fast one. On a shader value, that falls back to ours.
            Step::Index(Index { base, .. })
                if matches!(self.tokens.text(base.clone()), "math" | "bit32")
                    && self.scopes.is_global(self.tokens.text(base.clone())) => {}
            // This read cannot fail and makes no value, so nothing would ask for its site.
            Step::Index(Index { base, key: Key::Name(key), .. })
                if self.scopes.is_shader_module(self.tokens.text(base.clone())) && is_shader_function(key.text) => {}
            Step::Index(Index { at, base, .. }) => self.mark(Marker::One, *at, whole, base.clone()),
            Step::Call | Step::Other => {}
        }
        self.watch(SpotKind::Value, chain.operand.range());
        chain.operand
    }

    fn chain_start(&mut self) -> Result<Chain<'a>> {
        if !self.tokens.is("(") {
            let name = self.tokens.name()?;
            return Ok(Chain {
                operand: Operand::new(name.range(), Form::Single),
                last: Step::Name(name),
                holder: None,
            });
        }
        let start = self.tokens.take().start;
        let inside = self.expression()?;
        self.tokens.expect(")")?;
        let form = if inside.form == Form::Multiple { Form::Single } else { inside.form };
        Ok(Chain { operand: Operand::new(start..self.tokens.end, form), last: Step::Other, holder: None })
    }

    fn chain_goes_on(&self) -> bool {
        match self.tokens.current.text {
            "." | "[" | ":" | "(" | "{" => true,
            // Explicit type arguments, as in `f<<T>>(x)`.
            "<" => self.tokens.following.text == "<",
            _ => self.tokens.current.kind == Kind::String,
        }
    }

    /// Marks a call's arguments. Its site is the byte `name`, or else the start of the arguments.
    fn call(&mut self, callee: Range<usize>, name: Option<usize>) -> Result<()> {
        let first = self.tokens.current;
        let at = name.unwrap_or(first.start);
        if self.tokens.skip("(") {
            let last = if self.tokens.is(")") { None } else { Some(self.expressions()?) };
            self.tokens.expect(")")?;
            let site = self.site(at, callee.start..self.tokens.end);
            match last {
                Some(last) => self.wrap(last.marker(), &site, last.range()),
                None => self.edits.close(first.range().end, format_args!("{}({site})", Marker::Many.name())),
            }
            return Ok(());
        }
        if first.kind == Kind::String {
            self.tokens.take();
        } else {
            self.table()?;
        }
        // A marked string or table needs parentheses, and Luau wants the first on the callee's line.
        let end = self.tokens.end;
        self.edits.close(callee.end, "(");
        self.mark(Marker::One, at, callee.start..end, first.start..end);
        self.edits.close(end, ")");
        Ok(())
    }
}

/// Whether `@jess/shader` is sure to have a function of this name. The operations with shorter names are operators,
/// and methods such as `lt`.
fn is_shader_function(name: &str) -> bool {
    matches!(name, "float" | "int" | "vec2" | "vec3" | "vec4" | "ivec2")
        || name.len() > 2 && Operation::ALL.iter().any(|operation| operation.name() == name)
}

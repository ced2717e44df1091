//! The call-site rewrite, which gives Luau the columns it does not keep.
//!
//! The last operand of each call, operator and index is wrapped in a marker: a function that notes a site and passes
//! its arguments on. So when the operation runs, the site last noted is its own. `a + b * c` becomes
//! `a + at(frame + 1, b * at(frame + 0, c))`, where `frame` is a local that each function takes on entry and that
//! stands for the calls that led there. The same pass guards conditions, comparisons and assignments to upvalues.
//!
//! Text is only added within a line, so Luau's own line numbers stay true. `markers.luau` defines the markers.

mod edits;
mod expression;
mod scopes;
mod statement;

use std::ops::{Range, RangeInclusive};

use full_moon::LuaVersion;
use full_moon::node::Node;
use full_moon::tokenizer::TokenReference;

use self::edits::Edits;
pub(crate) use self::scopes::Names;
use self::scopes::Scopes;
use crate::lua::syntax::position::{Position, Positions};

/// What a site's guard checks.
#[derive(Debug)]
pub(crate) enum Guard {
    /// A value whose truth this keyword tests.
    Condition(&'static str),
    /// The operands of this operator.
    Comparison(&'static str),
    /// The new value of a local of an enclosing function.
    Assignment { name: String, declared: Position },
}

/// A place where something runs.
#[derive(Debug)]
pub(crate) struct Site {
    pub position: Position,
    /// The bytes of the whole operation.
    pub extent: Range<usize>,
    /// The lines on which Luau may report a failure of this operation.
    pub lines: RangeInclusive<u32>,
    pub guard: Option<Guard>,
}

/// A module's text with its markers, and the sites that they number.
pub(crate) struct Rewritten {
    pub text: String,
    pub sites: Vec<Site>,
    pub names: Names,
}

/// Adds the markers to a module. Luau must have accepted it: that bounds the depth of this recursion.
pub(crate) fn rewrite(text: &str) -> Result<Rewritten, String> {
    // The parser rejects a CRLF that is escaped in a string. This stand-in leaves every token at its byte.
    let parsed = full_moon::parse_fallible(&text.replace("\r\n", "\n "), LuaVersion::luau());
    if let Some(error) = parsed.errors().first() {
        return Err(format!("line {} uses syntax that jess cannot follow", error.range().0.line()));
    }
    let mut rewriter = Rewriter {
        positions: Positions::new(text),
        edits: Edits::default(),
        scopes: Scopes::default(),
        sites: Vec::new(),
    };
    rewriter.scopes.enter_function();
    rewriter.block(parsed.ast().nodes());
    let entry = rewriter.scopes.leave_function();
    rewriter.edits.open(0, entry);
    Ok(Rewritten { text: rewriter.edits.apply(text), sites: rewriter.sites, names: rewriter.scopes.names })
}

/// The markers that take a site and the values to pass on.
#[derive(Clone, Copy)]
enum Marker {
    One,
    Many,
    Guard,
    Equal,
}

impl Marker {
    fn name(self) -> &'static str {
        match self {
            Self::One => "_jess_at",
            Self::Many => "_jess_many",
            Self::Guard => "_jess_guard",
            Self::Equal => "_jess_equal",
        }
    }
}

struct Rewriter<'a> {
    positions: Positions<'a>,
    edits: Edits,
    scopes: Scopes,
    sites: Vec<Site>,
}

impl Rewriter<'_> {
    /// Numbers a site at the byte `at`, for the operation that covers `extent`, and gives the Luau that names it.
    fn site(&mut self, at: usize, extent: Range<usize>, guard: Option<Guard>) -> String {
        let lines = self.positions.line(extent.start)..=self.positions.line(extent.end);
        self.sites.push(Site { position: self.positions.at(at), extent, lines, guard });
        format!("{}+{}", self.scopes.frame(), self.sites.len() - 1)
    }

    fn wrap(&mut self, marker: Marker, site: &str, operand: Range<usize>) {
        self.edits.open(operand.start, format!(" {}({site},", marker.name()));
        self.edits.close(operand.end, ")");
    }

    /// Makes `operand` note a new site.
    fn mark(&mut self, marker: Marker, at: usize, extent: Range<usize>, operand: Range<usize>) {
        let site = self.site(at, extent, None);
        self.wrap(marker, &site, operand);
    }
}

fn start(token: &TokenReference) -> usize {
    token.token().start_position().bytes()
}

fn end(token: &TokenReference) -> usize {
    token.token().end_position().bytes()
}

/// Where a type ends. The parser's own `end_position` misses some closing brackets.
fn end_of_type(node: &impl Node) -> usize {
    node.tokens().map(end).max().unwrap_or(0)
}

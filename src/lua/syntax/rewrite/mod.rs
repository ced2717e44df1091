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
mod rewriter;
mod scopes;
mod statement;

use full_moon::LuaVersion;

use self::edits::Edits;
use self::rewriter::Rewriter;
use self::scopes::Scopes;
use super::position::Positions;
use super::site::{Site, Variables};

/// A module's text with its markers, and the sites that they number.
pub(crate) struct Rewritten {
    pub text: String,
    pub sites: Vec<Site>,
    pub variables: Variables,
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
    Ok(Rewritten { text: rewriter.edits.apply(text), sites: rewriter.sites, variables: rewriter.scopes.variables })
}

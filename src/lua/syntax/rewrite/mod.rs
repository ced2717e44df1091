//! The call-site rewrite, which gives Luau the columns that it does not keep.
//!
//! The last operand of each call, operator and index is wrapped in a marker: a function that notes a site and passes
//! its arguments on. So when the operation runs, the site last noted is its own. `a + b * c` becomes
//! `a + at(frame + 1, b * at(frame + 0, c))`, where `frame` is a local that each function takes on entry and that
//! stands for the calls that led there.
//!
//! The same pass lets Luau's own control flow run on shader values. Conditions, comparisons, loops, exits and
//! assignments call the markers of `shader/flow`, which can run both arms of a branch, or a loop's body again.
//!
//! Text is only added within a line, so Luau's own line numbers stay true. `markers.luau` defines the markers.
//!
//! The rewrite walks the tokens once, by Luau's grammar, and builds no syntax tree. full_moon's tree takes up to a
//! thousand times the size of its text, which is more than a script's memory limit. The walk need not check the
//! syntax, since Luau has compiled the text already.

mod assignment;
mod chain;
mod checks;
mod control;
mod edits;
mod expression;
mod logic;
mod operand;
mod regions;
mod rewriter;
mod scopes;
mod spots;
mod statement;
pub(super) mod tokens;
mod types;

use std::collections::BTreeSet;

use self::rewriter::Rewriter;
use self::tokens::Unfollowed;
use super::check::SyntaxError;
use super::site::{Region, Site, Variables};
use crate::lua::observer::Spot;

/// The markers that only a tool wants. An ordinary run has none of them.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Extras {
    /// Whether the module's values are noted, for an editor.
    pub spots: bool,
    /// Whether its statements are counted, for coverage.
    pub lines: bool,
}

/// A module's text with its markers, and the sites that they number.
pub(super) struct Rewritten {
    pub text: String,
    pub sites: Vec<Site>,
    pub regions: Vec<Region>,
    pub variables: Variables,
    pub spots: Vec<Spot>,
    pub lines: Vec<u32>,
}

/// Adds the markers to a module, or says why it cannot. Luau must have accepted the text, since only Luau's limit on
/// nesting bounds the depth of this recursion.
pub(super) fn rewrite(text: &str, quick: &BTreeSet<usize>, extras: Extras) -> Result<Rewritten, SyntaxError> {
    let mut rewriter = Rewriter::new(text, quick);
    rewriter.spots = extras.spots.then(Vec::new);
    rewriter.lines = extras.lines.then(Vec::new);
    if let Err(Unfollowed { at }) = rewriter.module() {
        let message = "jess cannot follow this syntax".into();
        return Err(SyntaxError { position: rewriter.positions.at(at), message });
    }
    Ok(Rewritten {
        text: rewriter.edits.apply(text),
        sites: rewriter.sites,
        regions: rewriter.regions,
        variables: rewriter.scopes.variables,
        spots: rewriter.spots.unwrap_or_default(),
        lines: rewriter.lines.unwrap_or_default(),
    })
}

/// The lines of a valid module that coverage counts.
#[cfg(feature = "cli")]
pub(crate) fn statement_lines(text: &str) -> Vec<u32> {
    let extras = Extras { lines: true, ..Extras::default() };
    rewrite(text, &BTreeSet::new(), extras).map(|rewritten| rewritten.lines).unwrap_or_default()
}

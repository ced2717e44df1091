//! The state of a rewrite, and the ways to add a marker.

use std::collections::BTreeSet;
use std::ops::Range;

use super::edits::Edits;
use super::logic::Logical;
use super::scopes::Scopes;
use super::tokens::Tokens;
use crate::lua::observer::Spot;
use crate::lua::syntax::position::Positions;
use crate::lua::syntax::site::{Region, Site};

// These read the run's state with no call, since each call costs an interrupt. The keys are in brackets because Luau
// reads a chain of dots from a global only once.
/// Luau that gives the run's clock.
pub(super) const NOW: &str = "_jess_flow.run['clock']";
/// Luau that gives whether the current path has taken no exit.
pub(super) const IS_LIVE: &str = "not _jess_flow.run['dead']";
/// Luau that is true whenever a frame is open.
pub(super) const IS_STAGED: &str = "_jess_flow.staged[1]";

/// The markers that take a site and the values to pass on.
#[derive(Clone, Copy)]
pub(super) enum Marker {
    /// Passes on one value.
    One,
    /// Passes on any number of values.
    Many,
}

impl Marker {
    pub fn name(self) -> &'static str {
        match self {
            Self::One => "_jess_at",
            Self::Many => "_jess_many",
        }
    }
}

pub(super) struct Rewriter<'a> {
    pub tokens: Tokens<'a>,
    pub positions: Positions<'a>,
    pub edits: Edits,
    pub scopes: Scopes,
    pub sites: Vec<Site>,
    /// The spots so far, if the module is to have any.
    pub spots: Option<Vec<Spot>>,
    /// The line of each statement that is counted so far, if they are.
    pub lines: Option<Vec<u32>>,
    pub logicals: Vec<Logical>,
    pub regions: Vec<Region>,
    /// The innermost open region.
    pub region: Option<usize>,
    /// Whether a loop of the current function is open.
    pub is_in_loop: bool,
    /// The starts of the regions that are to be quick.
    pub quick: &'a BTreeSet<usize>,
}

impl<'a> Rewriter<'a> {
    pub fn new(text: &'a str, quick: &'a BTreeSet<usize>) -> Self {
        let (edits, scopes, sites, logicals, regions, region, is_in_loop) = Default::default();
        Self {
            tokens: Tokens::new(text),
            positions: Positions::new(text),
            edits,
            scopes,
            sites,
            spots: None,
            lines: None,
            logicals,
            regions,
            region,
            is_in_loop,
            quick,
        }
    }

    /// Numbers a site at the byte `at`, for the operation that covers `extent`, and gives the Luau that names it.
    pub fn site(&mut self, at: usize, extent: Range<usize>) -> String {
        let lines = self.positions.line(extent.start)..=self.positions.line(extent.end);
        self.sites.push(Site { position: self.positions.at(at), extent, lines, variable: None, region: self.region });
        format!("{}+{}", self.scopes.frame(), self.sites.len() - 1)
    }

    /// Puts a marker round the bytes of `operand`.
    pub fn wrap(&mut self, marker: Marker, site: &str, operand: Range<usize>) {
        self.wrap_in(marker.name(), site, operand);
    }

    /// Makes the bytes of `operand` the last argument of a call to `marker`.
    pub fn wrap_in(&mut self, marker: &str, arguments: &str, operand: Range<usize>) {
        self.edits.open(operand.start, format_args!(" {marker}({arguments},"));
        self.edits.close(operand.end, ")");
    }

    /// Numbers a site, and puts its marker round `operand`.
    pub fn mark(&mut self, marker: Marker, at: usize, extent: Range<usize>, operand: Range<usize>) {
        let site = self.site(at, extent);
        self.wrap(marker, &site, operand);
    }
}

//! The state of a rewrite, and the ways to add a marker.

use std::ops::Range;

use super::edits::Edits;
use super::scopes::Scopes;
use super::tokens::Tokens;
use crate::lua::syntax::position::Positions;
use crate::lua::syntax::site::{Guard, Site};

/// The markers that take a site and the values to pass on.
#[derive(Clone, Copy)]
pub(super) enum Marker {
    /// Passes on one value.
    One,
    /// Passes on any number of values.
    Many,
    /// Passes on one value, after the site's guard has checked it.
    Guard,
    /// Compares two values, after the site's guard has checked them.
    Equal,
}

impl Marker {
    pub fn name(self) -> &'static str {
        match self {
            Self::One => "_jess_at",
            Self::Many => "_jess_many",
            Self::Guard => "_jess_guard",
            Self::Equal => "_jess_equal",
        }
    }
}

pub(super) struct Rewriter<'a> {
    pub tokens: Tokens<'a>,
    pub positions: Positions<'a>,
    pub edits: Edits,
    pub scopes: Scopes,
    pub sites: Vec<Site>,
}

impl<'a> Rewriter<'a> {
    pub fn new(text: &'a str) -> Self {
        let (edits, scopes, sites) = Default::default();
        Self { tokens: Tokens::new(text), positions: Positions::new(text), edits, scopes, sites }
    }

    /// Numbers a site at the byte `at`, for the operation that covers `extent`, and gives the Luau that names it.
    pub fn site(&mut self, at: usize, extent: Range<usize>, guard: Option<Guard>) -> String {
        let lines = self.positions.line(extent.start)..=self.positions.line(extent.end);
        self.sites.push(Site { position: self.positions.at(at), extent, lines, guard });
        format!("{}+{}", self.scopes.frame(), self.sites.len() - 1)
    }

    /// Puts a marker round the bytes of `operand`.
    pub fn wrap(&mut self, marker: Marker, site: &str, operand: Range<usize>) {
        self.edits.open(operand.start, format_args!(" {}({site},", marker.name()));
        self.edits.close(operand.end, ")");
    }

    /// Numbers a site with no guard, and puts its marker round `operand`.
    pub fn mark(&mut self, marker: Marker, at: usize, extent: Range<usize>, operand: Range<usize>) {
        let site = self.site(at, extent, None);
        self.wrap(marker, &site, operand);
    }
}

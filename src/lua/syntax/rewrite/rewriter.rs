//! The state of a rewrite, and the ways to add a marker.

use std::ops::Range;

use full_moon::node::Node;
use full_moon::tokenizer::TokenReference;

use super::edits::Edits;
use super::scopes::Scopes;
use crate::lua::syntax::position::Positions;
use crate::lua::syntax::site::{Guard, Site};

/// The markers that take a site and the values to pass on.
#[derive(Clone, Copy)]
pub(super) enum Marker {
    One,
    Many,
    Guard,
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
    pub positions: Positions<'a>,
    pub edits: Edits,
    pub scopes: Scopes,
    pub sites: Vec<Site>,
}

impl Rewriter<'_> {
    /// Numbers a site at the byte `at`, for the operation that covers `extent`, and gives the Luau that names it.
    pub fn site(&mut self, at: usize, extent: Range<usize>, guard: Option<Guard>) -> String {
        let lines = self.positions.line(extent.start)..=self.positions.line(extent.end);
        self.sites.push(Site { position: self.positions.at(at), extent, lines, guard });
        format!("{}+{}", self.scopes.frame(), self.sites.len() - 1)
    }

    pub fn wrap(&mut self, marker: Marker, site: &str, operand: Range<usize>) {
        self.edits.open(operand.start, format!(" {}({site},", marker.name()));
        self.edits.close(operand.end, ")");
    }

    /// Makes `operand` note a new site.
    pub fn mark(&mut self, marker: Marker, at: usize, extent: Range<usize>, operand: Range<usize>) {
        let site = self.site(at, extent, None);
        self.wrap(marker, &site, operand);
    }
}

pub(super) fn start(token: &TokenReference) -> usize {
    token.token().start_position().bytes()
}

pub(super) fn end(token: &TokenReference) -> usize {
    token.token().end_position().bytes()
}

/// Where a type ends. The parser's own `end_position` misses some closing brackets.
pub(super) fn end_of_type(node: &impl Node) -> usize {
    node.tokens().map(end).max().unwrap_or(0)
}

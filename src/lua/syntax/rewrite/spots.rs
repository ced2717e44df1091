//! Marks the spots of a module that an editor asks about. `lua/watch.luau` defines the markers.
//!
//! Other modules have no spots, and then nothing here changes their text.

use std::ops::Range;

use super::rewriter::Rewriter;
use super::tokens::Token;
use crate::lua::observer::{Spot, SpotKind};

impl Rewriter<'_> {
    /// Numbers a spot, if the module has them.
    fn spot(&mut self, kind: SpotKind, bytes: Range<usize>) -> Option<usize> {
        let spots = self.spots.as_mut()?;
        spots.push(Spot { kind, bytes });
        Some(spots.len() - 1)
    }

    /// Notes the value of an expression that has been marked.
    pub fn watch(&mut self, kind: SpotKind, bytes: Range<usize>) {
        if let Some(spot) = self.spot(kind, bytes.clone()) {
            self.wrap_in("_jess_see", &spot.to_string(), bytes);
        }
    }

    /// Notes the values that variables have after the statement or header that has just ended.
    pub fn watch_names(&mut self, kind: SpotKind, names: &[Token]) {
        // The `self` of a method is not written anywhere.
        for name in names.iter().filter(|name| name.text != "self") {
            if let Some(spot) = self.spot(kind, name.range()) {
                self.edits.close(self.tokens.end, format_args!(" do _jess_see({spot},{}) end ", name.text));
            }
        }
    }

    /// Gives the loop that has just ended markers of its own, which note where it runs.
    pub fn watch_loop(&mut self, keyword: Token) {
        if let Some(spot) = self.spot(SpotKind::Loop, keyword.start..self.tokens.end) {
            let markers = format_args!(" do local _jess_for,_jess_while,_jess_in=_jess_see_loop({spot}) ");
            self.edits.open(keyword.start, markers);
            self.edits.close(self.tokens.end, " end ");
        }
    }
}
